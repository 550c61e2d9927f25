//! Calls of opaque functions, at a candidate or at the corners of a region.

use super::node::{End, Id, Range};
use crate::{
    Value,
    description::{FloatInterval, Interval, Trend},
};
use smallvec::SmallVec;
use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

/// Gives nothing if it refuses its arguments.
type Function = Rc<dyn Fn(&[Value]) -> Option<Value>>;

/// An argument that depends on the variables.
pub(crate) struct Open {
    /// Its place among all the arguments.
    pub position: usize,
    pub node: Id,
    pub trend: Trend,
    pub is_float: bool,
}

impl Open {
    /// The end of this argument at which the result has this end.
    pub fn corner(&self, end: End) -> End {
        match self.trend {
            Trend::Increasing | Trend::Unknown => end,
            Trend::Decreasing => !end,
        }
    }
}

/// A call that gives a number.
pub(crate) struct Call {
    function: Function,
    pub open: Vec<Open>,
    /// The condition under which the model makes the call. The function may panic elsewhere.
    pub reached: Id,
    /// What its type and its `bounds` say of the result.
    pub declared: Range,
    arguments: RefCell<Vec<Value>>,
    answers: RefCell<Memo>,
}

impl Call {
    /// `arguments` has a node, or else a constant, for each parameter.
    pub fn new(
        function: Function,
        arguments: impl Iterator<Item = (Result<(Id, bool), Value>, Trend)>,
        reached: Id,
        declared: Range,
    ) -> Self {
        let mut open = Vec::new();
        let values = arguments.enumerate().map(|(position, (argument, trend))| {
            let node = argument.map(|(node, is_float)| {
                open.push(Open {
                    position,
                    node,
                    trend,
                    is_float,
                })
            });
            node.err().unwrap_or(Value::Number(0))
        });
        Self {
            function,
            arguments: RefCell::new(values.collect()),
            open,
            reached,
            declared,
            answers: RefCell::default(),
        }
    }

    /// The same call, on other nodes.
    pub fn on(&self, new: impl Fn(Id) -> Id) -> Self {
        let open = self.open.iter().map(|it| Open {
            node: new(it.node),
            ..*it
        });
        Self {
            function: Rc::clone(&self.function),
            open: open.collect(),
            reached: new(self.reached),
            declared: self.declared,
            arguments: self.arguments.clone(),
            answers: RefCell::default(),
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = Id> {
        self.open.iter().map(|it| it.node).chain([self.reached])
    }

    /// The result for these open arguments. Floats come and go as their bits. A corner need not be
    /// in the model's domain, so the function may refuse it.
    #[inline]
    pub fn answer(&self, open: &[u64]) -> Option<u64> {
        self.answers.borrow_mut().get(open, || {
            let mut arguments = self.arguments.borrow_mut();
            for (argument, &word) in self.open.iter().zip(open) {
                arguments[argument.position] = match argument.is_float {
                    true => Value::Float(f64::from_bits(word)),
                    false => Value::Number(word),
                };
            }
            let result = catch_unwind(AssertUnwindSafe(|| (self.function)(&arguments))).ok()??;
            let float = || result.float().filter(|it| !it.is_nan()).map(f64::to_bits);
            result.number().or_else(float)
        })
    }

    /// Where the result lies. The function is called only if the model is sure to call it, and each
    /// argument with no trend has one value.
    pub fn range(&self, range: impl Fn(Id) -> Range) -> Range {
        let is_ordered = |it: &Open| match (range(it.node), it.trend) {
            (range, Trend::Unknown) => range.is_point(),
            (range, Trend::Increasing | Trend::Decreasing) => !range.float().may_be_nan,
        };
        if range(self.reached).whole().low == 0 || !self.open.iter().all(is_ordered) {
            return self.declared;
        }
        let [low, high] = [End::Low, End::High].map(|end| {
            let corner = self.open.iter().map(|it| {
                let ends = match range(it.node) {
                    Range::Whole(it) => [it.low, it.high],
                    Range::Float(it) => [it.low.to_bits(), it.high.to_bits()],
                };
                ends[it.corner(end) as usize]
            });
            self.answer(&corner.collect::<SmallVec<[u64; 4]>>())
        });
        match (self.declared, low.zip(high)) {
            (Range::Whole(it), _) => {
                Interval::new(low.unwrap_or(it.low), high.unwrap_or(it.high)).into()
            }
            (Range::Float(_), Some((low, high))) => {
                FloatInterval::new(f64::from_bits(low), f64::from_bits(high)).into()
            }
            (Range::Float(_), None) => self.declared,
        }
    }
}

/// Recent results of a function of a few words. Neighbouring regions share most of their corners.
#[derive(Default)]
pub(crate) struct Memo {
    /// For each slot: whether it is filled, the result, and the key.
    words: Vec<u64>,
    misses: usize,
}

impl Memo {
    /// The bits of a slot's number at first, and once the table has proved too small.
    const BITS: [u32; 2] = [9, 13];

    /// The result for a key, which always has the same length.
    #[inline]
    pub fn get(&mut self, key: &[u64], compute: impl FnOnce() -> Option<u64>) -> Option<u64> {
        let width = key.len() + 2;
        let bits = Self::BITS[usize::from(self.misses > 1 << (Self::BITS[0] + 3))];
        if self.words.len() != width << bits {
            self.words = vec![0; width << bits];
        }
        let mix = |hash: u64, &word: &u64| {
            (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let slot = (key.iter().fold(0, mix) >> (u64::BITS - bits)) as usize;
        let (head, known) = self.words[slot * width..][..width].split_at_mut(2);
        if head[0] == 0 || known.iter().zip(key).any(|(a, b)| a != b) {
            self.misses += 1;
            head.copy_from_slice(&[1, compute()?]);
            known.copy_from_slice(key);
        }
        Some(head[1])
    }
}
