//! Arithmetic on floats.
//!
//! Rust leaves the last bits of `powi`, and the sign of a zero from `min` and `max`, to the
//! optimiser, and it has no `floor` without `std`. So these are written out here, and give the same
//! bits in a constant, in the interpreter and in an exported header.

use super::{Binary, Spelling};

/// From here on, every float is whole.
const WHOLE: f64 = (1_u64 << 52) as f64;
/// The least float that no `u64` holds.
pub(super) const BEYOND_U64: f64 = 18_446_744_073_709_551_616.0;

/// `float as u64`, or `None` for NaN, a negative number or one too large.
///
/// ```
/// assert_eq!([2.9, -0.5].map(cyclecast_ir::to_integer), [Some(2), None]);
/// ```
#[inline(always)]
pub const fn to_integer(float: f64) -> Option<u64> {
    if float >= 0.0 && float < BEYOND_U64 {
        Some(float as u64)
    } else {
        None
    }
}

#[inline(always)]
const fn truncated(a: f64) -> f64 {
    if a.abs() < WHOLE {
        (a as i64 as f64).copysign(a)
    } else {
        a
    }
}

/// Declares the operators that a `const fn` can have, and those that need the system's library.
macro_rules! float_operators {
    ($(#[$docs:meta])* $enum:ident ($($operand:ident),*) {
        $($(#[$doc:meta])* $variant:ident $function:ident $spelling:expr => $value:expr;)*
    } system {
        $($(#[$system_doc:meta])* $system:ident $method:ident;)*
    }) => {
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "std", derive(serde::Serialize, serde::Deserialize))]
        pub enum $enum {
            $($(#[$doc])* $variant,)*
            $($(#[$system_doc])* $system,)*
        }

        float_operators!(
            @impl $enum ($($operand: f64),*) ($($operand),*)
            [$($variant $function $spelling => $value;)*] [$($system $method)*]
        );
    };
    (@impl $enum:ident $signature:tt $call:tt
        [$($variant:ident $function:ident $spelling:expr => $value:expr;)*] [$($system:ident $method:ident)*]
    ) => {
        impl $enum {
            /// Every operator of this kind.
            pub const ALL: &[Self] = &[$(Self::$variant,)* $(Self::$system,)*];

            $(
                #[doc(hidden)]
                #[inline(always)]
                pub const fn $function $signature -> f64 {
                    $value
                }
            )*

            /// How a model writes it.
            pub const fn spelling(self) -> Spelling {
                use Spelling::{Method, Symbol};
                match self {
                    $(Self::$variant => $spelling,)*
                    $(Self::$system => Method(stringify!($method)),)*
                }
            }

            /// The name of the function that generated code calls for it: ours, or that of `f64`
            /// if it [needs `std`](Self::needs_std).
            pub const fn function(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($function),)*
                    $(Self::$system => stringify!($method),)*
                }
            }

            /// Whether it is the system's, which no `const fn` can call.
            pub const fn needs_std(self) -> bool {
                matches!(self, $(Self::$system)|*)
            }

            float_operators!(@apply $signature $call [$($variant $function)*] [$($system $method)*]);
        }
    };
    (@apply ($($signature:tt)*) $call:tt [$($variant:ident $function:ident)*] [$($system:ident $method:ident)*]) => {
        /// Its result.
        #[cfg(feature = "std")]
        #[inline(always)]
        pub fn apply(self, $($signature)*) -> f64 {
            match self {
                $(Self::$variant => Self::$function $call,)*
                $(Self::$system => f64::$method $call,)*
            }
        }
    };
}

float_operators! {
    /// An operator on two floats. None fails.
    FloatBinary (a, b) {
        /// `a + b`
        Add plus Symbol("+") => a + b;
        /// `a - b`
        Sub minus Symbol("-") => a - b;
        /// `a * b`
        Mul times Symbol("*") => a * b;
        /// `a / b`
        Div over Symbol("/") => a / b;
        /// `a % b`
        Rem modulo Symbol("%") => a % b;
        /// `a.min(b)`, which passes over a NaN.
        Min least Method("min") => if b < a || a.is_nan() { b } else { a };
        /// `a.max(b)`, which passes over a NaN.
        Max greatest Method("max") => if a < b || a.is_nan() { b } else { a };
        /// `a.powi(b)`, by repeated squaring. `b` is a whole number that is not negative.
        Powi powi Method("powi") => {
            let (mut power, mut square, mut exponent) = (1.0, a, b as u64);
            while exponent > 0 {
                if exponent % 2 == 1 {
                    power *= square;
                }
                square *= square;
                exponent /= 2;
            }
            power
        };
    } system {
        /// `a.powf(b)`
        Powf powf;
    }
}

impl FloatBinary {
    /// The operator on floats that is spelt as one on integers is.
    pub fn of(operator: Binary) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|own| own.spelling() == operator.spelling())
    }
}

float_operators! {
    /// An operator on one float. None fails.
    FloatUnary (a) {
        /// `-a`
        Neg negated Symbol("-") => -a;
        /// `a.abs()`
        Abs abs Method("abs") => a.abs();
        /// `a.ceil()`
        Ceil ceil Method("ceil") => match truncated(a) {
            whole if whole < a => whole + 1.0,
            whole => whole,
        };
        /// `a.floor()`
        Floor floor Method("floor") => match truncated(a) {
            whole if a < whole => whole - 1.0,
            whole => whole,
        };
        /// `a.round()`, with halves away from 0.
        Round round Method("round") => match truncated(a) {
            whole if (a - whole).abs() >= 0.5 => whole + 1_f64.copysign(a),
            whole => whole,
        };
    } system {
        /// `a.sqrt()`
        Sqrt sqrt;
        /// `a.ln()`
        Ln ln;
        /// `a.log2()`
        Log2 log2;
        /// `a.exp()`
        Exp exp;
    }
}

operators! {
    /// A comparison of two floats. None holds of a NaN.
    FloatTest (a: f64, b: f64) (a, b) -> bool {
        /// `a < b`
        Less less Symbol("<") => a < b;
        /// `a <= b`
        AtMost at_most Symbol("<=") => a <= b;
        /// `a == b`
        Equal equal Symbol("==") => a == b;
    }
}

#[cfg(test)]
mod tests {
    use super::{FloatUnary, WHOLE};
    extern crate std;

    #[test]
    fn rounding_is_that_of_std() {
        let edges = [
            0.0,
            0.3,
            0.5,
            0.5_f64.next_down(),
            1.0,
            2.5,
            WHOLE - 0.5,
            WHOLE,
            1e300,
            f64::INFINITY,
        ];
        for a in edges.into_iter().flat_map(|a| [a, -a]) {
            let ours = [
                FloatUnary::ceil(a),
                FloatUnary::floor(a),
                FloatUnary::round(a),
            ];
            assert_eq!(
                ours.map(f64::to_bits),
                [a.ceil(), a.floor(), a.round()].map(f64::to_bits),
                "{a}"
            );
        }
    }
}
