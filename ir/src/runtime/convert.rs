//! Moves values between their declared types and a model, where every number is a `u64`.
//!
//! Several functions here return their argument. Their bounds put a clear error on the user's
//! token, where the bare `as u64` that follows would accept floats and negative numbers.

use crate::param::{
    Param,
    class::{Class, Compound, Float, Integer, IntegerRef, Scalar, ScalarRef},
};
use core::{marker::PhantomData, mem::ManuallyDrop};

/// An unsigned integer of at most 64 bits.
#[diagnostic::on_unimplemented(
    message = "expected an integer, found `{Self}`",
    label = "a model's integers are unsigned, and at most 64 bits",
    note = "convert a float with `.ceil() as u64`, or let the model return `f64`",
    note = "for anything else, choose a number with `if` or `match`"
)]
pub trait Number: Copy {
    /// The greatest value.
    const MAX: u64;
}

/// A type that `==` and `as` work on.
#[diagnostic::on_unimplemented(
    message = "a model cannot compare or cast a `{Self}`",
    label = "only numbers, `bool` and enums with `#[derive(cyclecast::Param)]` can be",
    note = "compare fields one by one"
)]
pub trait Discrete: Copy {}

#[diagnostic::do_not_recommend]
impl Discrete for bool {}

#[diagnostic::do_not_recommend]
impl Discrete for f64 {}

/// Checks that a value is a number.
#[inline(always)]
pub const fn number<T: Number>(value: T) -> T {
    value
}

/// Checks that a value can be cast to a number.
#[inline(always)]
pub const fn discrete<T: Discrete>(value: T) -> T {
    value
}

/// Checks that two values can be compared.
#[inline(always)]
pub const fn comparable<T: Discrete>(left: T, right: T) -> (T, T) {
    (left, right)
}

/// The type that a `T` has inside a model.
pub type Wide<T> = <<T as Param>::Class as Class>::Wide<T>;

/// A value on its way into a model. `ManuallyDrop` lets a `const fn` take it apart.
pub struct Read<T, Class>(ManuallyDrop<T>, PhantomData<Class>);

/// Starts to read a value.
#[inline(always)]
pub const fn read<T: Param>(value: T) -> Read<T, T::Class> {
    Read(ManuallyDrop::new(value), PhantomData)
}

/// A parameter or field of type `T`, which a model is about to fill.
pub struct Slot<T, Class>(PhantomData<(T, Class)>);

/// The slot of a parameter.
#[inline(always)]
pub const fn slot<T: Param>() -> Slot<T, T::Class> {
    Slot(PhantomData)
}

/// The slot of the field that `project` picks. The function is never called.
#[inline(always)]
pub const fn field_slot<Record, T: Param>(_project: fn(Record) -> T) -> Slot<T, T::Class> {
    slot()
}

/// The slot of a place that a model assigns to.
#[inline(always)]
pub const fn slot_of<T: Param>(_place: &T) -> Slot<T, T::Class> {
    slot()
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Number for $integer {
            const MAX: u64 = <$integer>::MAX as u64;
        }

        #[diagnostic::do_not_recommend]
        impl Discrete for $integer {}

        impl Read<$integer, Integer> {
            /// The value inside a model.
            #[inline(always)]
            pub const fn wide(self) -> u64 {
                ManuallyDrop::into_inner(self.0) as u64
            }
        }

        impl Read<&$integer, IntegerRef> {
            /// The value inside a model.
            #[inline(always)]
            pub const fn wide(self) -> u64 {
                *ManuallyDrop::into_inner(self.0) as u64
            }
        }

        impl Slot<$integer, Integer> {
            /// The declared type's value, which it is known to have.
            #[inline(always)]
            pub const fn fitted(self, wide: u64) -> $integer {
                wide as $integer
            }

            /// The declared type's value, if it has one.
            #[inline(always)]
            pub const fn narrow(self, wide: u64) -> Option<$integer> {
                if wide <= <$integer as Number>::MAX { Some(wide as $integer) } else { None }
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize);

macro_rules! unchanged {
    ($function:ident: $($class:ident)*) => {$(
        impl<T> Read<T, $class> {
            /// The value itself.
            #[inline(always)]
            pub const fn $function(self) -> T {
                ManuallyDrop::into_inner(self.0)
            }
        }
    )*};
}

unchanged!(wide: Float Scalar Compound);
// Reading has followed references to these already, so the user's `*` has nothing left to do.
unchanged!(followed: Integer Float Scalar);

impl<T: Copy> Read<&T, ScalarRef> {
    /// The value inside a model.
    #[inline(always)]
    pub const fn wide(self) -> T {
        *ManuallyDrop::into_inner(self.0)
    }
}

impl<T: Copy> Read<&T, Compound> {
    /// What the user's `*` gives.
    #[inline(always)]
    pub const fn followed(self) -> T {
        *ManuallyDrop::into_inner(self.0)
    }
}

macro_rules! always_fit {
    ($($class:ident)*) => {$(
        impl<T> Slot<T, $class> {
            /// The value itself.
            #[inline(always)]
            pub const fn fitted(self, value: T) -> T {
                value
            }

            /// The value itself, as only numbers can fail to fit.
            #[inline(always)]
            pub const fn narrow(self, value: T) -> Option<T> {
                Some(value)
            }
        }
    )*};
}

always_fit!(Float Scalar Compound);

// A macro cannot tell a float from what else `as u64` and `==` take.
macro_rules! exact {
    ($($class:ident)*) => {$(
        impl<T> Read<T, $class> {
            /// Whether `as u64` keeps its whole part.
            #[inline(always)]
            pub const fn casts(self) -> bool {
                true
            }

            /// Whether it equals another, given whether their casts do.
            #[inline(always)]
            pub const fn equals(self, _: &T, casts_are_equal: bool) -> bool {
                casts_are_equal
            }
        }
    )*};
}

exact!(Integer Scalar);

impl Read<f64, Float> {
    /// Whether `as u64` keeps its whole part.
    #[inline(always)]
    pub const fn casts(self) -> bool {
        crate::to_integer(self.wide()).is_some()
    }

    /// Whether it equals another.
    #[inline(always)]
    pub const fn equals(self, other: &f64, _: bool) -> bool {
        self.wide() == *other
    }
}
