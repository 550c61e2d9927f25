//! Arithmetic on numbers that may be integers or floats.
//!
//! A macro does not know the type of a field or a constant, and a `const fn` can call no trait
//! method. So an operand is wrapped, and the wrapper has inherent methods for each kind.

use crate::{Binary, FloatBinary};

/// A number as a model holds it.
#[diagnostic::on_unimplemented(
    message = "expected a number, found `{Self}`",
    label = "a model's numbers are unsigned integers and `f64`",
    note = "choose a number with `if` or `match`, or convert one with `as`"
)]
pub trait Arithmetic: Copy {}

/// What `as f64` takes.
#[diagnostic::on_unimplemented(
    message = "expected a number, found `{Self}`",
    label = "a model's numbers are unsigned integers and `f64`",
    note = "choose a number with `if` or `match`"
)]
pub trait Real: Copy {}

macro_rules! marked {
    ($marker:ident: $($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl $marker for $ty {}
    )*};
}

marked!(Arithmetic: u64 f64);
marked!(Real: u64 f64 f32);

/// Checks that a value is a number.
#[inline(always)]
pub const fn arithmetic<T: Arithmetic>(value: T) -> T {
    value
}

/// Checks that a value can be cast to `f64`.
#[inline(always)]
pub const fn real<T: Real>(value: T) -> T {
    value
}

/// Whether a float can be a cost.
#[inline(always)]
pub const fn is_amount(float: f64) -> bool {
    float >= 0.0 && float < f64::INFINITY
}

/// The first operand of an operator.
pub struct Either<T>(T);

/// Wraps the first operand.
#[inline(always)]
pub const fn either<T: Arithmetic>(value: T) -> Either<T> {
    Either(value)
}

macro_rules! operators {
    ($($function:ident)*) => {
        impl Either<u64> {$(
            /// As [`Binary`] has it.
            #[inline(always)]
            pub const fn $function(self, other: u64) -> Option<u64> {
                Binary::$function(self.0, other)
            }
        )*}

        impl Either<f64> {$(
            /// As [`FloatBinary`] has it.
            #[inline(always)]
            pub const fn $function(self, other: f64) -> Option<f64> {
                Some(FloatBinary::$function(self.0, other))
            }
        )*}
    };
}

operators!(plus minus times over modulo least greatest);

impl Either<u64> {
    /// As a term of a chain of `+` and `-`, which no model has enough of to overflow.
    #[inline(always)]
    pub const fn signed(self) -> i128 {
        self.0 as i128
    }
}

impl Either<f64> {
    /// As a term of a chain of `+` and `-`.
    #[inline(always)]
    pub const fn signed(self) -> f64 {
        self.0
    }
}

/// The total of a chain of `+` and `-`.
pub struct Chain<T>(pub T);

impl Chain<i128> {
    /// Whether it is below what its type holds.
    #[inline(always)]
    pub const fn is_negative(&self) -> bool {
        self.0 < 0
    }

    /// The total, or 0 for a negative one, unless it overflows.
    #[inline(always)]
    pub const fn clamped(self) -> Option<u64> {
        match self.0 {
            ..0 => Some(0),
            total if total <= u64::MAX as i128 => Some(total as u64),
            _ => None,
        }
    }
}

impl Chain<f64> {
    /// Whether it is below what its type holds.
    #[inline(always)]
    pub const fn is_negative(&self) -> bool {
        false
    }

    /// The total.
    #[inline(always)]
    pub const fn clamped(self) -> Option<f64> {
        Some(self.0)
    }
}
