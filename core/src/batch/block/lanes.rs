//! A number at each point of a block, and the loops over those, which the compiler vectorises.

use crate::description::Interval;
use multiversion::multiversion;
use std::rc::Rc;

/// The points in a block. With fewer, walking the nodes takes longer than the arithmetic, and with
/// more, the operands leave the first-level cache.
pub const BLOCK: usize = 1024;

/// It is aligned so that no vector straddles two cache lines.
#[repr(align(64))]
struct Buffer([u64; BLOCK]);

/// An integer, a condition, a variant or the bits of a float, in each lane.
#[derive(Clone)]
pub struct Lanes {
    /// Without one, every lane has the one number in the range.
    buffer: Option<Rc<Buffer>>,
    /// Where the live lanes lie.
    pub range: Interval,
}

impl From<u64> for Lanes {
    fn from(number: u64) -> Self {
        Self::all(number)
    }
}

impl Lanes {
    pub const ZERO: Self = Self::all(0);
    pub const ONE: Self = Self::all(1);

    const fn all(number: u64) -> Self {
        Self {
            buffer: None,
            range: Interval::point(number),
        }
    }

    /// The number that every lane is known to have.
    pub fn same(&self) -> Option<u64> {
        self.buffer.is_none().then_some(self.range.low)
    }

    pub fn is(&self, number: u64) -> bool {
        self.same() == Some(number)
    }

    #[inline]
    pub fn at(&self, lane: usize) -> u64 {
        self.buffer.as_ref().map_or(self.range.low, |it| it.0[lane])
    }

    pub fn copy_to(&self, out: &mut [u64]) {
        match &self.buffer {
            Some(buffer) => out.copy_from_slice(&buffer.0[..out.len()]),
            None => out.fill(self.range.low),
        }
    }
}

/// Makes lanes, in buffers that it uses again once nothing else refers to them.
#[derive(Default)]
pub struct Pool {
    buffers: Vec<Rc<Buffer>>,
    /// How many lanes are in use.
    pub width: usize,
}

impl Pool {
    /// The lanes that `fill` writes, which also gives their range.
    #[inline(never)]
    pub fn filled(&mut self, fill: &mut dyn FnMut(&mut [u64]) -> Interval) -> Lanes {
        let free = self.buffers.iter().position(|it| Rc::strong_count(it) == 1);
        let free = free.unwrap_or_else(|| {
            self.buffers.push(Rc::new(Buffer([0; BLOCK])));
            self.buffers.len() - 1
        });
        let buffer = &mut self.buffers[free];
        let range = fill(&mut Rc::get_mut(buffer).expect("it is free").0[..self.width]);
        let buffer = (range.low != range.high).then(|| buffer.clone());
        Lanes { buffer, range }
    }

    /// The lanes that `fill` writes.
    pub fn measured(&mut self, mut fill: impl FnMut(&mut [u64])) -> Lanes {
        self.filled(&mut |out| {
            fill(out);
            extent(out)
        })
    }

    /// A function of each lane, whose results lie in this range.
    pub fn map(&mut self, a: &Lanes, range: Interval, f: impl Fn(u64) -> u64 + Copy) -> Lanes {
        match (range.as_point(), &a.buffer) {
            (Some(number), _) => number.into(),
            (None, None) => f(a.range.low).into(),
            (None, Some(a)) => self.filled(&mut |out| {
                map(out, &a.0, f);
                range
            }),
        }
    }

    /// The same for two operands.
    pub fn zip(
        &mut self,
        [a, b]: [&Lanes; 2],
        range: Interval,
        f: impl Fn(u64, u64) -> u64 + Copy,
    ) -> Lanes {
        let (left, right) = (a.range.low, b.range.low);
        match (range.as_point(), &a.buffer, &b.buffer) {
            (Some(number), ..) => number.into(),
            (None, _, None) => self.map(a, range, move |a| f(a, right)),
            (None, None, _) => self.map(b, range, move |b| f(left, b)),
            (None, Some(a), Some(b)) => self.filled(&mut |out| {
                zip(out, &a.0, &b.0, f);
                range
            }),
        }
    }

    /// The second operand where the first holds, and the third elsewhere.
    pub fn select(&mut self, test: &Lanes, then: &Lanes, otherwise: &Lanes) -> Lanes {
        let range = then.range.hull(otherwise.range);
        let (yes, no) = (then.range.low, otherwise.range.low);
        match (&test.buffer, &then.buffer, &otherwise.buffer) {
            (None, ..) => if test.is(0) { otherwise } else { then }.clone(),
            (_, Some(a), Some(b)) if Rc::ptr_eq(a, b) => Lanes {
                range,
                ..then.clone()
            },
            (_, _, None) => self.zip([test, then], range, move |test, yes| pick(test, yes, no)),
            (_, None, _) => self.zip([test, otherwise], range, move |test, no| {
                pick(test, yes, no)
            }),
            (Some(test), Some(then), Some(otherwise)) => self.filled(&mut |out| {
                select(out, &test.0, &then.0, &otherwise.0);
                range
            }),
        }
    }

    pub fn less(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        self.zip([a, b], a.range.less(b.range), |a, b| (a < b).into())
    }

    pub fn equal(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        self.zip([a, b], a.range.equal(b.range), |a, b| (a == b).into())
    }

    /// Where two conditions hold.
    pub fn both(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        match (a.same(), b.same()) {
            (Some(0), _) | (_, Some(1)) => a.clone(),
            (_, Some(0)) | (Some(1), _) => b.clone(),
            _ => self.zip([a, b], Interval::FLAG, |a, b| a & b),
        }
    }

    /// Where at least one holds.
    pub fn either(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        match (a.same(), b.same()) {
            (Some(1), _) | (_, Some(0)) => a.clone(),
            (_, Some(1)) | (Some(0), _) => b.clone(),
            _ => self.zip([a, b], Interval::FLAG, |a, b| a | b),
        }
    }

    /// Where the first holds and the second does not.
    pub fn unless(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        match b.is(0) {
            true => a.clone(),
            false => self.zip([a, b], Interval::FLAG, |a, b| a & !b),
        }
    }

    /// In how many lanes a condition holds.
    pub fn count(&self, test: &Lanes) -> usize {
        match &test.buffer {
            Some(buffer) => sum(&buffer.0[..self.width]) as usize,
            None => self.width * test.range.low as usize,
        }
    }

    /// The lanes in which a condition holds.
    pub fn positions(&self, test: &Lanes) -> Vec<usize> {
        let Some(buffer) = &test.buffer else {
            return (0..self.count(test)).collect();
        };
        // A branch on each lane would be mispredicted.
        let (mut lanes, mut found) = (vec![0; self.width], 0);
        for (lane, &flag) in buffer.0[..self.width].iter().enumerate() {
            lanes[found] = lane;
            found += usize::from(flag != 0);
        }
        lanes.truncate(found);
        lanes
    }

    pub fn any(&self, test: &Lanes) -> bool {
        test.at(0) != 0 || test.at(self.width - 1) != 0 || self.count(test) > 0
    }
}

#[inline(always)]
fn pick(test: u64, then: u64, otherwise: u64) -> u64 {
    std::hint::select_unpredictable(test != 0, then, otherwise)
}

// Each of these is compiled for several widths of vector, and the processor's own is chosen.

#[multiversion(targets = "simd")]
fn map(out: &mut [u64], a: &[u64], f: impl Fn(u64) -> u64) {
    for (out, &a) in out.iter_mut().zip(a) {
        *out = f(a);
    }
}

#[multiversion(targets = "simd")]
fn zip(out: &mut [u64], a: &[u64], b: &[u64], f: impl Fn(u64, u64) -> u64) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = f(a, b);
    }
}

#[multiversion(targets = "simd")]
fn select(out: &mut [u64], test: &[u64], then: &[u64], otherwise: &[u64]) {
    for (((out, &test), &then), &otherwise) in out.iter_mut().zip(test).zip(then).zip(otherwise) {
        *out = pick(test, then, otherwise);
    }
}

#[multiversion(targets = "simd")]
fn sum(flags: &[u64]) -> u64 {
    let mut sum = 0_u64;
    for &flag in flags {
        sum = sum.wrapping_add(flag);
    }
    sum
}

/// Copies the bits of some items, and gives their range.
#[multiversion(targets = "simd")]
pub fn copy<T>(items: &[T], out: &mut [u64], bits: impl Fn(&T) -> u64) -> Interval {
    // Most numbers have 32 bits, and only AVX-512 has a minimum for more.
    let (mut low, mut high, mut all) = (u32::MAX, 0, 0);
    for (out, item) in out.iter_mut().zip(items) {
        let narrow = bits(item) as u32;
        (low, high, all) = (low.min(narrow), high.max(narrow), all | bits(item));
        *out = narrow.into();
    }
    if all <= u32::MAX.into() {
        return Interval::new(low.into(), high.into());
    }
    for (out, item) in out.iter_mut().zip(items) {
        *out = bits(item);
    }
    extent(out)
}

#[multiversion(targets = "simd")]
fn extent(numbers: &[u64]) -> Interval {
    let (mut low, mut high) = (u64::MAX, 0);
    for &number in numbers {
        (low, high) = (low.min(number), high.max(number));
    }
    Interval::new(low, high)
}
