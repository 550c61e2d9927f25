//! The IPU as a [`Target`], and estimators for the vertices of Graphcore's PopLibs. They need no
//! operating system and no heap.
//!
//! Depend on `cyclecast`, which re-exports all of it.

#![no_std]

// A user's crate of models depends on `cyclecast`. That depends on this one, which stands in for it.
extern crate self as cyclecast;

pub mod estimators;
mod target;

#[doc(hidden)]
pub use cyclecast_ir::{Model, Param, runtime};
#[doc(hidden)]
pub use cyclecast_macros::{Param, helper, model};
pub use target::*;
