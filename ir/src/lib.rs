//! The one form of a model: its nodes, operators, types, values and errors, and what generated code
//! calls. Depend on `cyclecast`, which re-exports what users need.
//!
//! Without `std` this is only what a model's function needs, and uses no heap.

#![cfg_attr(not(feature = "std"), no_std)]

/// Keeps its contents only if this crate has untyped values. A `#[cfg]` in generated code would
/// test the features of the user's crate instead.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! with_values {
    ($($tokens:tt)*) => { $($tokens)* };
}

/// Drops its contents, as this crate has no untyped values.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! with_values {
    ($($tokens:tt)*) => {};
}

mod amount;
mod error;
#[cfg(feature = "std")]
pub mod eval;
#[cfg(feature = "std")]
mod model;
mod operator;
mod param;
#[doc(hidden)]
pub mod runtime;
mod shared;
mod types;
#[cfg(feature = "std")]
mod value;

pub use amount::Amount;
pub use error::{Error, ErrorKind};
#[cfg(feature = "std")]
pub use model::*;
pub use operator::{
    Binary, FloatBinary, FloatInterval, FloatTest, FloatUnary, Identity, Interval, Spelling, Unary,
    to_integer,
};
#[cfg(feature = "std")]
pub use param::Argument;
pub use param::{Constant, Param};
pub use shared::Shared;
pub use types::{Field, Presets, Type, Variant};
#[cfg(feature = "std")]
pub use value::Value;

/// The most trips that a loop with no closed form may have. A closed form has no limit.
pub const MAX_TRIPS: u64 = u32::MAX as u64;
/// The most values in a tuple that a model builds, with those of the tuples in it.
pub const MAX_TUPLE_PARTS: usize = 1000;
/// The highest degree of a polynomial that is summed in closed form.
pub const MAX_DEGREE: usize = 8;

/// A model as data, which only `std` can read.
#[cfg(not(feature = "std"))]
#[derive(Clone, Debug)]
pub struct Model;
