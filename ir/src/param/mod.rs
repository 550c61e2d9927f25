//! The types that models take, and how generated code and the interpreter see them.

pub mod class;
mod impls;

use crate::Type;
#[cfg(feature = "std")]
use crate::Value;
use core::fmt;

/// A type that a model can take: unsigned integers, `f64`, `bool`, slices, arrays, tuples,
/// references, and structs and fieldless enums with `#[derive(Param)]`. An `f32` can be cast, and a
/// `str` can pass through to an opaque function. With `std`, a model that is not `const` can take a `Vec`.
///
/// ```
/// use cyclecast::{Param, model};
///
/// #[derive(Clone, Copy, Param)]
/// enum Access { Aligned, Unaligned }
///
/// #[derive(Clone, Copy, Param)]
/// struct Load { access: Access, words: u16 }
///
/// #[model]
/// const fn load(load: Load) -> u64 {
///     cost!(load.words * if load.access == Access::Aligned { 1 } else { 3 });
/// }
///
/// assert_eq!(load(Load { access: Access::Unaligned, words: 40_000 }), 120_000);
/// ```
#[diagnostic::on_unimplemented(
    message = "a model cannot use a value of type `{Self}`",
    label = "not a type that models know",
    note = "models take unsigned integers, `f64`, `bool`, slices, arrays and tuples",
    note = "for a struct or fieldless enum of your own, add `#[derive(cyclecast::Param)]`"
)]
pub trait Param {
    /// The type, as data.
    const TYPE: &'static Type;

    #[doc(hidden)]
    type Class: class::Class;

    /// The value, as data.
    #[cfg(feature = "std")]
    fn to_value(&self) -> Value;
}

/// A constant that a model mentions, whatever its type.
pub trait Constant: Sync {
    /// Its type.
    fn ty(&self) -> &'static Type;

    /// Its value.
    #[cfg(feature = "std")]
    fn value(&self) -> Value;
}

impl<T: Param + Sync> Constant for T {
    fn ty(&self) -> &'static Type {
        T::TYPE
    }

    #[cfg(feature = "std")]
    fn value(&self) -> Value {
        self.to_value()
    }
}

impl fmt::Debug for dyn Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a constant {}", self.ty())
    }
}

/// Holds what the references in an opaque function's arguments point to.
#[cfg(feature = "std")]
pub type Arena = bumpalo::Bump;

/// Rebuilds a typed argument, so that the interpreter can call an opaque function. A boolean or a
/// variant may come as its number, and a struct as a list of its fields.
#[cfg(feature = "std")]
pub trait FromValue<'v>: Sized {
    /// The typed value, whose references point into the arena.
    fn from_value(value: &'v Value, arena: &'v Arena) -> Option<Self>;
}

/// What can be given for a parameter by name: any [`Param`], or a plain literal such as `5000`,
/// which Rust takes for an `i32`.
#[cfg(feature = "std")]
pub trait Argument {
    /// The value, as data. A negative number is a float, which no integer parameter takes.
    fn into_value(self) -> Value;
}

#[cfg(feature = "std")]
impl<T: Param> Argument for T {
    fn into_value(self) -> Value {
        self.to_value()
    }
}

#[cfg(feature = "std")]
impl Argument for i32 {
    fn into_value(self) -> Value {
        u64::try_from(self).map_or(Value::Float(self.into()), Value::Number)
    }
}

#[cfg(feature = "std")]
impl Argument for Value {
    fn into_value(self) -> Value {
        self
    }
}
