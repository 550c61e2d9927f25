//! Writes a tape. It folds constants, shares equal steps, rounds outwards where an integer may be
//! too large to be exact, and at the end drops what no output needs.

use super::tape::{Code, EXACT, Kernel, Lanes, Step, Tape, Wired};
use crate::plan::graph::{End, Range};
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;

/// How many slots are tried for a step that has been written before.
const PROBES: usize = 8;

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
    /// How many steps read it, up to a few.
    reads: u8,
    /// The place of the step that writes it.
    step: u32,
}

impl Facts {
    /// Those of a register that no step writes.
    fn new(most: f64, is_constant: bool) -> Self {
        Self {
            most,
            is_constant,
            reads: 0,
            step: u32::MAX,
        }
    }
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
    /// A hash table of the places of steps, each plus 1. Where two collide, the older is forgotten.
    written: Vec<u32>,
    pub zero: Register,
    pub one: Register,
}

impl<'g> Writer<'g> {
    /// A writer with an input for each of these greatest values, and room for about so many steps.
    pub fn new(inputs: impl Iterator<Item = f64>, room: usize) -> Self {
        let mut facts = Vec::with_capacity(room + room / 4);
        facts.extend(
            [0.0]
                .into_iter()
                .chain(inputs)
                .map(|most| Facts::new(most, false)),
        );
        let unset = Register(NonZeroU32::MAX);
        let mut writer = Self {
            inputs: facts.len() - 1,
            steps: Vec::with_capacity(room),
            facts,
            kernels: Vec::new(),
            constants: FxHashMap::with_capacity_and_hasher(room / 8, Default::default()),
            written: vec![0; (4 * room).next_power_of_two()],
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
            self.facts.push(Facts::new(number, true));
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
    #[inline(always)]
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
        self.find_or_push(code, registers, Self::most_of(code, numbers))
    }

    fn find_or_push(&mut self, code: Code, operands: [u32; 4], most: f64) -> Register {
        let [a, b, c, d] = operands.map(u64::from);
        let key = (a | b << 16 | c << 32 | d << 44 | (code as u64) << 58)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (first, mask) = ((key >> 32 ^ key >> 48) as usize, self.written.len() - 1);
        let mut slot = first & mask;
        for probe in (1..=PROBES).map(|it| it % PROBES) {
            let Some(known) = self
                .steps
                .get((self.written[slot] as usize).wrapping_sub(1))
            else {
                break;
            };
            if known.operands == operands && known.code == code {
                return self.input(known.result as usize - 1);
            }
            slot = (first + probe) & mask;
        }
        self.written[slot] = self.steps.len() as u32 + 1;
        operands.iter().for_each(|&it| self.read(it));
        self.push(code, operands, most)
    }

    #[inline(always)]
    fn read(&mut self, register: u32) {
        let reads = &mut self.facts[register as usize].reads;
        *reads = reads.saturating_add(1);
    }

    /// The most that an operation gives, from the most of each operand.
    #[inline(always)]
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
            step: self.steps.len() as u32,
            ..Facts::new(most, false)
        });
        self.steps.push(Step {
            code,
            operands,
            result: result.0.get(),
        });
        result
    }

    pub fn kernel(&mut self, kernel: impl Kernel + 'g, operands: &[Register]) -> Register {
        operands.iter().for_each(|it| self.read(it.0.get()));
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

    /// A step joined with the one that writes an operand of it, if no other step reads that.
    #[inline]
    fn fused(&self, step: Step) -> Step {
        let [x, y, ..] = step.operands;
        if !matches!(step.code, Code::Add | Code::Mul | Code::Down | Code::Up) {
            return step;
        }
        for (first, other) in [(x, y), (y, x)] {
            let facts = self.facts[first as usize];
            let Some(only) = self
                .steps
                .get(facts.step as usize)
                .filter(|_| facts.reads == 1)
            else {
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
            return Step {
                code,
                operands,
                ..step
            };
        }
        step
    }

    /// The tape. A register is used again once its last reader has run, so that all stay in the
    /// processor's nearest cache.
    pub fn finish(mut self, outputs: &[Register]) -> Tape<'g> {
        const UNPLACED: u32 = u32::MAX;
        outputs.iter().for_each(|it| self.read(it.0.get()));
        let (mut places, mut initial) =
            (vec![UNPLACED; self.facts.len()], vec![0.0; 1 + self.inputs]);
        (0..)
            .zip(&mut places[..=self.inputs])
            .for_each(|(at, place)| *place = at);
        for (&bits, register) in self
            .constants
            .iter()
            .filter(|it| self.facts[it.1.at()].reads > 0)
        {
            places[register.at()] = initial.len() as u32;
            initial.push(f64::from_bits(bits));
        }
        // The free places are a stack. To take from it with no branch is several times as quick.
        let mut free: Vec<u32> = (initial.len() as u32..)
            .take(self.steps.len() + 2)
            .collect();
        free.reverse();
        let (mut top, mut lowest) = (free.len() - 1, free.len() - 1);
        let place = |register: &mut u32, places: &mut [u32], free: &[u32], top: &mut usize| {
            let place = &mut places[*register as usize];
            let is_new = *place == UNPLACED;
            *place = std::hint::select_unpredictable(is_new, free[*top], *place);
            (*register, *top) = (*place, *top - usize::from(is_new));
        };
        let mut outputs = Vec::from_iter(outputs.iter().map(|it| it.0.get()));
        outputs
            .iter_mut()
            .for_each(|it| place(it, &mut places, &free, &mut top));
        let mut first = self.steps.len();
        for at in (0..self.steps.len()).rev() {
            let result = places[self.steps[at].result as usize];
            if result == UNPLACED {
                continue;
            }
            let mut step = Step {
                result,
                ..self.fused(self.steps[at])
            };
            (lowest, top) = (lowest.min(top), top + 1);
            free[top] = result;
            match step.code {
                Code::Kernel => self.kernels[step.operands[0] as usize]
                    .1
                    .iter_mut()
                    .for_each(|it| place(it, &mut places, &free, &mut top)),
                _ => step
                    .operands
                    .iter_mut()
                    .for_each(|it| place(it, &mut places, &free, &mut top)),
            }
            first -= 1;
            self.steps[first] = step;
        }
        self.steps.drain(..first);
        initial.resize(initial.len() + free.len() - lowest, 0.0);
        Tape {
            steps: self.steps,
            registers: initial.into_iter().map(Lanes::splat).collect(),
            kernels: self.kernels,
            outputs,
            scratch: Vec::new(),
        }
    }
}
