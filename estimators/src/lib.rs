//! The part of cyclecast that needs no operating system and no heap:
//! the description of a model, what generated code calls, the targets, and estimators for the
//! vertices of Graphcore's PopLibs.
//!
//! Depend on `cyclecast`, which re-exports all of it.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
// Lets the path that generated code uses work in this crate too.
extern crate self as cyclecast;

pub mod description;
mod error;
pub mod estimators;
mod param;
#[doc(hidden)]
pub mod runtime;
mod target;

pub use cyclecast_ir::Amount;
pub use cyclecast_macros::{Param, model, opaque};
pub use description::Model;
pub use error::{Error, ErrorKind};
pub use param::Param;
#[cfg(feature = "alloc")]
pub use param::Value;
pub use target::{ConvUnits, DataType, Estimates, Target};
