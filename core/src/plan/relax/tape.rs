//! A flat program that bounds many regions at once, one in each lane of its registers.
//!
//! Registers hold `f64`s, as processors multiply and divide many of those at a time. They are exact
//! on integers below [`EXACT`]. Above it, [`Code::Down`] and [`Code::Up`] move a bound outwards by
//! more than its rounding error.

use std::array::from_fn;

/// How many regions a tape bounds at once. Choosing a step's operation costs about as much as
/// carrying it out on this many.
pub(crate) const LANES: usize = 16;

/// Sums, products and rounded quotients of integers are exact below this.
pub(crate) const EXACT: f64 = (1_u64 << 52) as f64;
/// The greatest `f64` that a `u64` holds.
pub(crate) const GREATEST: f64 = (u64::MAX - 2047) as f64;
/// The most that the low end of an integer is. It shows an overflow, even if it is rounded down.
const OVERFLOW: f64 = 2.0 * GREATEST;

/// A number for each region.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn splat(number: f64) -> Self {
        Self([number; LANES])
    }
}

#[inline(always)]
fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn pick(test: bool, then: f64, otherwise: f64) -> f64 {
    if test { then } else { otherwise }
}

#[inline(always)]
fn down(a: f64) -> f64 {
    pick(a < EXACT, a, min(a * (1.0 - 2.0 * f64::EPSILON), OVERFLOW))
}

/// It also turns the NaN of `0 * infinity` into infinity.
#[inline(always)]
fn up(a: f64) -> f64 {
    pick(
        a < EXACT,
        a,
        min(a * (1.0 + 2.0 * f64::EPSILON), f64::INFINITY),
    )
}

/// Declares the operations, each once for constants and for lanes.
macro_rules! codes {
    ($($(#[$docs:meta])* $code:ident ($($operand:ident $position:literal),*) $value:expr;)*) => {
        /// An operation on up to four registers. A condition is 0 or 1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Code {
            $($(#[$docs])* $code,)*
            /// Runs the [`Kernel`] whose number is the first operand.
            Kernel,
        }

        impl Code {
            /// The result for constant operands.
            pub fn fold(self, operands: [f64; 4]) -> f64 {
                match self {
                    $(Self::$code => {
                        $(let $operand = operands[$position];)*
                        $value
                    })*
                    Self::Kernel => unreachable!("the tape runs kernels"),
                }
            }
        }

        impl Tape<'_> {
            #[inline(always)]
            fn run_steps(&mut self) {
                let registers = &mut self.registers[..];
                for step in &self.steps {
                    let result = step.result as usize;
                    match step.code {
                        $(Code::$code => {
                            $(let $operand = registers[step.operands[$position] as usize].0;)*
                            let mut lanes = [0.0; LANES];
                            let mut lane = 0;
                            while lane < LANES {
                                $(let $operand = $operand[lane];)*
                                lanes[lane] = $value;
                                lane += 1;
                            }
                            registers[result] = Lanes(lanes);
                        })*
                        Code::Kernel => {
                            let (kernel, operands) = &mut self.kernels[step.operands[0] as usize];
                            self.scratch.clear();
                            self.scratch.extend(operands.iter().map(|&it| registers[it as usize]));
                            registers[result] = kernel.run(&self.scratch);
                        }
                    }
                }
            }
        }
    };
}

codes! {
    Add (a 0, b 1) a + b;
    /// Stops at 0.
    Sub (a 0, b 1) max(a - b, 0.0);
    Minus (a 0, b 1) a - b;
    Mul (a 0, b 1) a * b;
    Ratio (a 0, b 1) a / b;
    Div (a 0, b 1) (a / max(b, 1.0)).floor();
    DivCeil (a 0, b 1) (a / max(b, 1.0)).ceil();
    MulFloor (a 0, b 1) (a * b).floor();
    MulCeil (a 0, b 1) (a * b).ceil();
    Sqrt (a 0) a.sqrt();
    Min (a 0, b 1) min(a, b);
    Max (a 0, b 1) max(a, b);
    Less (a 0, b 1) pick(a < b, 1.0, 0.0);
    AtMost (a 0, b 1) pick(a <= b, 1.0, 0.0);
    /// `b` where `a` is not 0, and `c` elsewhere.
    Pick (a 0, b 1, c 2) pick(a != 0.0, b, c);
    /// `c` if a condition that lies in `a..=b` holds, `d` if it does not, and else the lesser.
    LeastOf (a 0, b 1, c 2, d 3) min(pick(a != 0.0, c, d), pick(b != 0.0, c, d));
    /// The same, and else the greater.
    GreatestOf (a 0, b 1, c 2, d 3) max(pick(a != 0.0, c, d), pick(b != 0.0, c, d));
    Down (a 0) down(a);
    Up (a 0) up(a);
    MulAdd (a 0, b 1, c 2) a * b + c;
    AddDown (a 0, b 1) down(a + b);
    MulDown (a 0, b 1) down(a * b);
    MulUp (a 0, b 1) up(a * b);
    /// `c` where `a <= b`, and 0 elsewhere.
    IfAtMost (a 0, b 1, c 2) pick(a <= b, c, 0.0);
}

/// An operation that goes lane by lane.
pub(super) trait Kernel {
    fn run(&mut self, operands: &[Lanes]) -> Lanes;
}

/// A kernel, and the registers of its operands.
pub(super) type Wired<'g> = (Box<dyn Kernel + 'g>, Vec<u32>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub code: Code,
    pub operands: [u32; 4],
    pub result: u32,
}

/// The first register is unused, and the inputs follow it. Constants lie in registers too.
pub(crate) struct Tape<'g> {
    pub(super) steps: Vec<Step>,
    pub(super) registers: Vec<Lanes>,
    pub(super) kernels: Vec<Wired<'g>>,
    pub(super) outputs: Vec<u32>,
    pub(super) scratch: Vec<Lanes>,
}

impl Tape<'_> {
    /// About how many plain steps a run takes as long as.
    pub fn len(&self) -> usize {
        self.steps.len() + 3 * LANES * self.kernels.len()
    }

    #[inline]
    pub fn input(&mut self, position: usize) -> &mut Lanes {
        &mut self.registers[1 + position]
    }

    #[inline]
    pub fn output(&self, position: usize) -> &[f64; LANES] {
        &self.registers[self.outputs[position] as usize].0
    }

    /// Runs the steps with the widest vectors that the processor has. The baseline of x86-64
    /// cannot even round a vector, and takes several times as long.
    #[allow(unsafe_code)]
    pub fn run(&mut self) {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx512f")]
            fn with_avx512(tape: &mut Tape) {
                tape.run_steps();
            }
            #[target_feature(enable = "avx2")]
            fn with_avx2(tape: &mut Tape) {
                tape.run_steps();
            }
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: the processor has the feature that the function is compiled for.
                return unsafe { with_avx512(self) };
            } else if is_x86_feature_detected!("avx2") {
                // SAFETY: as above.
                return unsafe { with_avx2(self) };
            }
        }
        self.run_steps();
    }
}

/// Lanes from a function of the lane's number.
#[inline]
pub(super) fn by_lane(value: impl FnMut(usize) -> f64) -> Lanes {
    Lanes(from_fn(value))
}
