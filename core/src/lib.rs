//! Cycle estimators, written once as the loop nests that they describe.

#![cfg_attr(not(feature = "std"), no_std)]

// Lets the path that generated code uses work in this crate too.
extern crate self as cyclecast;

#[cfg(feature = "std")]
pub use cyclecast_estimators::Value;
#[doc(hidden)]
pub use cyclecast_estimators::runtime;
pub use cyclecast_estimators::{
    Amount, ConvUnits, DataType, Error, ErrorKind, Estimates, Model, Param, Target, description,
    estimators, model, opaque,
};

#[cfg(feature = "std")]
pub mod calibrate;
#[cfg(feature = "std")]
pub mod compare;
#[cfg(feature = "std")]
pub mod costs;
#[cfg(feature = "std")]
pub mod draft;
#[cfg(feature = "std")]
pub mod explain;
#[cfg(feature = "std")]
mod flow;
#[cfg(feature = "std")]
pub mod interpret;
#[cfg(feature = "std")]
pub mod mapping;
#[cfg(feature = "std")]
pub mod plan;
#[cfg(feature = "std")]
pub mod report;
#[cfg(feature = "std")]
pub mod schedule;
#[cfg(feature = "std")]
mod sheet;
#[cfg(feature = "std")]
mod suggest;
#[cfg(feature = "std")]
mod symbolic;
#[cfg(feature = "std")]
pub mod trace;
#[cfg(feature = "std")]
mod version;
