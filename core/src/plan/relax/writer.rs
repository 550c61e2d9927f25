//! Writes a tape. It folds constants, shares equal steps, rounds outwards where an integer may be
//! too large to be exact, and at the end drops what no output needs.

use super::tape::{Code, EXACT, Kernel, Lanes, Step, Tape, Wired};
use crate::plan::graph::{End, Range};
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;

/// An input, a constant or the result of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Register(NonZeroU32);

impl Register {
    fn at(self) -> usize {
        self.0.get() as usize
    }
}

#[derive(Clone, Copy)]
struct Facts {
    /// The most that it holds, or what it always holds if it is a constant.
    most: f64,
    is_constant: bool,
}

/// An end of a range as an `f64`, rounded outwards.
#[inline]
pub(crate) fn outwards(range: Range, end: End) -> f64 {
    match (range, end) {
        (Range::Whole(it), End::Low) => integer(it.low, end),
        (Range::Whole(it), End::High) => integer(it.high, end),
        (Range::Float(it), End::Low) => it.low,
        (Range::Float(it), End::High) => it.high,
    }
}

/// An integer as an `f64` that is no nearer to the other end.
#[inline]
pub(crate) fn integer(number: u64, end: End) -> f64 {
    match end {
        _ if number >> f64::MANTISSA_DIGITS == 0 => number as i64 as f64,
        End::Low => (number as f64).next_down(),
        End::High => (number as f64).next_up(),
    }
}

pub(super) struct Writer<'g> {
    inputs: usize,
    steps: Vec<Step>,
    facts: Vec<Facts>,
    kernels: Vec<Wired<'g>>,
    constants: FxHashMap<u64, Register>,
    written: FxHashMap<(u64, u64), Register>,
    pub zero: Register,
    pub one: Register,
}

impl<'g> Writer<'g> {
    /// A writer with an input for each of these greatest values, and room for about so many steps.
    pub fn new(inputs: impl Iterator<Item = f64>, room: usize) -> Self {
        let mut facts = Vec::with_capacity(2 * room);
        facts.extend([0.0].into_iter().chain(inputs).map(|most| Facts {
            most,
            is_constant: false,
        }));
        let unset = Register(NonZeroU32::MAX);
        let mut writer = Self {
            inputs: facts.len() - 1,
            steps: Vec::with_capacity(room),
            facts,
            kernels: Vec::new(),
            constants: FxHashMap::with_capacity_and_hasher(room / 4, Default::default()),
            written: FxHashMap::with_capacity_and_hasher(room, Default::default()),
            zero: unset,
            one: unset,
        };
        writer.zero = writer.constant(0.0);
        writer.one = writer.constant(1.0);
        writer
    }

    pub fn input(&self, position: usize) -> Register {
        Register(NonZeroU32::MIN.saturating_add(position as u32))
    }

    fn next(&self) -> Register {
        self.input(self.facts.len() - 1)
    }

    pub fn constant(&mut self, number: f64) -> Register {
        let next = self.next();
        let register = *self.constants.entry(number.to_bits()).or_insert(next);
        if register == next {
            self.facts.push(Facts {
                most: number,
                is_constant: true,
            });
        }
        register
    }

    #[inline]
    pub fn as_constant(&self, register: Register) -> Option<f64> {
        let facts = self.facts[register.at()];
        facts.is_constant.then_some(facts.most)
    }

    /// The most that a register of numbers from 0 up may hold.
    #[inline]
    pub fn most(&self, register: Register) -> f64 {
        self.facts[register.at()].most
    }

    /// Notes that a register holds no more than this, in any region that has a plan.
    #[inline]
    pub fn note_most(&mut self, register: Register, most: f64) {
        let facts = &mut self.facts[register.at()];
        if !facts.is_constant && most < facts.most {
            facts.most = most;
        }
    }

    /// The result of an operation as it is, with no rounding outwards.
    pub fn apply<const N: usize>(&mut self, code: Code, operands: [Register; N]) -> Register {
        let mut numbers = [0.0; 4];
        let (mut registers, mut are_constant) = ([0; 4], true);
        for (at, operand) in operands.into_iter().enumerate() {
            let facts = self.facts[operand.at()];
            (registers[at], numbers[at]) = (operand.0.get(), facts.most);
            are_constant &= facts.is_constant;
        }
        if are_constant {
            return self.constant(code.fold(numbers));
        }
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let [a, b, c, d] = registers;
        let (key, next) = ((pair(a, b), pair(c, d << 5 | code as u32)), self.next());
        let result = *self.written.entry(key).or_insert(next);
        if result == next {
            self.push(code, registers, Self::most_of(code, numbers));
        }
        result
    }

    /// The most that an operation gives, from the most of each operand.
    fn most_of(code: Code, most: [f64; 4]) -> f64 {
        use Code::*;
        let most = match code {
            Add | Mul | MulFloor | MulCeil | Sqrt | Min | Max | Down | Up => code.fold(most),
            MulAdd | AddDown | MulDown | MulUp => code.fold(most),
            Sub | Div | DivCeil => most[0],
            Less | AtMost => 1.0,
            IfAtMost => most[2],
            Pick => most[1].max(most[2]),
            LeastOf | GreatestOf => most[2].max(most[3]),
            Minus | Ratio | Kernel => f64::INFINITY,
        };
        if most.is_nan() { f64::INFINITY } else { most }
    }

    fn push(&mut self, code: Code, operands: [u32; 4], most: f64) -> Register {
        let result = self.next();
        self.facts.push(Facts {
            most,
            is_constant: false,
        });
        self.steps.push(Step {
            code,
            operands,
            result: result.0.get(),
        });
        result
    }

    pub fn kernel(&mut self, kernel: impl Kernel + 'g, operands: &[Register]) -> Register {
        let operands = operands.iter().map(|it| it.0.get()).collect();
        self.kernels.push((Box::new(kernel), operands));
        let number = self.kernels.len() as u32 - 1;
        self.push(Code::Kernel, [number, 0, 0, 0], f64::INFINITY)
    }

    /// Moves a result on integers towards an end, if it may be too large to be exact.
    pub fn rounded(&mut self, register: Register, end: End) -> Register {
        match end {
            _ if self.most(register) < EXACT => register,
            End::Low => self.apply(Code::Down, [register]),
            End::High => self.apply(Code::Up, [register]),
        }
    }

    /// A sum, with no rounding outwards. So is the product.
    pub fn plus(&mut self, a: Register, b: Register) -> Register {
        match (a == self.zero, b == self.zero) {
            (true, _) => b,
            (_, true) => a,
            _ => self.apply(Code::Add, [a.min(b), a.max(b)]),
        }
    }

    pub fn times(&mut self, a: Register, b: Register) -> Register {
        match (a == self.one, b == self.one) {
            (true, _) => b,
            (_, true) => a,
            _ => self.apply(Code::Mul, [a.min(b), a.max(b)]),
        }
    }

    /// A bound towards `end` on a sum of integers. The three after it are of the same kind.
    pub fn add(&mut self, a: Register, b: Register, end: End) -> Register {
        let sum = self.plus(a, b);
        self.rounded(sum, end)
    }

    pub fn sub(&mut self, a: Register, b: Register, end: End) -> Register {
        if a == self.zero || b == self.zero {
            return a;
        }
        let difference = self.apply(Code::Sub, [a, b]);
        self.rounded(difference, end)
    }

    pub fn mul(&mut self, a: Register, b: Register, end: End) -> Register {
        let product = self.times(a, b);
        self.rounded(product, end)
    }

    /// By [`Code::Div`] or [`Code::DivCeil`].
    pub fn divide(&mut self, code: Code, a: Register, b: Register, end: End) -> Register {
        if b == self.one || a == self.zero {
            return a;
        }
        let a = self.rounded(a, end);
        match self.as_constant(b) {
            Some(divisor) if divisor < EXACT && (divisor as u64).is_power_of_two() => {
                let scale = self.constant(divisor.recip());
                let code = match code == Code::Div {
                    true => Code::MulFloor,
                    false => Code::MulCeil,
                };
                self.apply(code, [a, scale])
            }
            _ => self.apply(code, [a, b]),
        }
    }

    pub fn min(&mut self, a: Register, b: Register) -> Register {
        match a == b {
            true => a,
            false => self.apply(Code::Min, [a.min(b), a.max(b)]),
        }
    }

    pub fn max(&mut self, a: Register, b: Register) -> Register {
        match a == b {
            true => a,
            false => self.apply(Code::Max, [a.min(b), a.max(b)]),
        }
    }

    /// The better of two bounds on one end.
    pub fn tighter(&mut self, a: Register, b: Register, end: End) -> Register {
        match end {
            End::Low => self.max(a, b),
            End::High => self.min(a, b),
        }
    }

    /// Whether two conditions both hold.
    pub fn and(&mut self, a: Register, b: Register) -> Register {
        match a == b {
            true => a,
            false => self.times(a, b),
        }
    }

    pub fn pick(&mut self, test: Register, then: Register, otherwise: Register) -> Register {
        match self.as_constant(test) {
            _ if then == otherwise => then,
            Some(0.0) => otherwise,
            Some(_) => then,
            None => self.apply(Code::Pick, [test, then, otherwise]),
        }
    }

    /// How often each register is read, by the steps that some outputs need.
    fn reads(&self, outputs: &[Register]) -> Vec<u32> {
        let mut reads = vec![0; self.facts.len()];
        outputs.iter().for_each(|it| reads[it.at()] += 2);
        for step in self.steps.iter().rev() {
            if reads[step.result as usize] > 0 {
                let operands = match step.code {
                    Code::Kernel => &self.kernels[step.operands[0] as usize].1[..],
                    _ => &step.operands,
                };
                operands.iter().for_each(|&it| reads[it as usize] += 1);
            }
        }
        reads
    }

    /// Joins pairs of steps into one, where only the second reads the first.
    fn fuse(&mut self, reads: &mut [u32]) {
        let mut writers = vec![usize::MAX; self.facts.len()];
        for at in 0..self.steps.len() {
            let step = self.steps[at];
            writers[step.result as usize] = at;
            if reads[step.result as usize] == 0 || step.code == Code::Kernel {
                continue;
            }
            let [x, y, ..] = step.operands;
            for (first, other) in [(x, y), (y, x)] {
                let only = self.steps.get(writers[first as usize]);
                let Some(only) = only.filter(|_| reads[first as usize] == 1) else {
                    continue;
                };
                let code = match (only.code, step.code) {
                    (Code::Mul, Code::Add) => Code::MulAdd,
                    (Code::Add, Code::Down) => Code::AddDown,
                    (Code::Mul, Code::Down) => Code::MulDown,
                    (Code::Mul, Code::Up) => Code::MulUp,
                    (Code::AtMost, Code::Mul) if self.facts[other as usize].most <= 1.0 => {
                        Code::IfAtMost
                    }
                    _ => continue,
                };
                let operands = [only.operands[0], only.operands[1], other, 0];
                self.steps[at] = Step {
                    code,
                    operands,
                    ..step
                };
                reads[first as usize] = 0;
                break;
            }
        }
    }

    /// The tape. A register is used again once its last reader has run, so that all stay in the
    /// processor's nearest cache.
    pub fn finish(mut self, outputs: &[Register]) -> Tape<'g> {
        const UNPLACED: u32 = u32::MAX;
        let mut reads = self.reads(outputs);
        self.fuse(&mut reads);
        let mut places = vec![UNPLACED; self.facts.len()];
        let mut initial = Vec::with_capacity(64);
        for (register, facts) in self.facts.iter().enumerate() {
            if register <= self.inputs || (facts.is_constant && reads[register] > 0) {
                places[register] = initial.len() as u32;
                initial.push(facts.most);
            }
        }
        let mut free = Vec::new();
        let mut place = |register: u32, free: &mut Vec<u32>| {
            let place = &mut places[register as usize];
            if *place == UNPLACED {
                *place = free.pop().unwrap_or_else(|| {
                    initial.push(0.0);
                    initial.len() as u32 - 1
                });
            }
            *place
        };
        let outputs = outputs.iter().map(|it| place(it.0.get(), &mut free));
        let outputs = outputs.collect();
        self.steps.retain(|step| reads[step.result as usize] > 0);
        for step in self.steps.iter_mut().rev() {
            step.result = place(step.result, &mut free);
            free.push(step.result);
            let operands = match step.code {
                Code::Kernel => &mut self.kernels[step.operands[0] as usize].1[..],
                _ => &mut step.operands,
            };
            operands
                .iter_mut()
                .for_each(|it| *it = place(*it, &mut free));
        }
        Tape {
            steps: self.steps,
            registers: initial.into_iter().map(Lanes::splat).collect(),
            kernels: self.kernels,
            outputs,
            scratch: Vec::new(),
        }
    }
}
