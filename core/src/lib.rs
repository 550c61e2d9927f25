//! Cost models for accelerator kernels, written once as the loop nests that they describe.
//!
//! ```
//! #[cyclecast::model]
//! const fn copy(words: u32) -> u64 {
//!     cost!(4, "entry");
//!     for _ in 0..words {
//!         cost!(2, "load and store");
//!     }
//! }
//!
//! const { assert!(copy(100) == 204) };
//! ```
//!
//! Each module is a job, and has a cargo feature of its name. All are on by default. With none, the
//! crate is the language and the estimators alone, and needs neither `std` nor a heap.

#![cfg_attr(not(feature = "interpret"), no_std)]

// Lets the path that generated code uses work in this crate too.
extern crate self as cyclecast;

pub use cyclecast_estimators::{ConvUnits, DataType, Estimates, Target, estimators};
#[doc(hidden)]
pub use cyclecast_ir::runtime;
pub use cyclecast_ir::{Amount, Error, ErrorKind, Model, Param};
#[cfg(feature = "interpret")]
pub use cyclecast_ir::{Argument, Failure, Value};
pub use cyclecast_macros::{Param, helper, model, opaque};

/// A model as data: its levels, its types and its expressions.
pub use cyclecast_ir as description;

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "calibrate")]
pub mod calibrate;
#[cfg(feature = "compare")]
pub mod compare;
#[cfg(feature = "costs")]
pub mod costs;
#[cfg(feature = "draft")]
pub mod draft;
#[cfg(feature = "explain")]
pub mod explain;
#[cfg(feature = "export")]
pub mod export;
#[cfg(feature = "interpret")]
pub mod interpret;
#[cfg(feature = "load")]
pub mod load;
#[cfg(feature = "mapping")]
pub mod mapping;
#[cfg(feature = "plan")]
pub mod plan;
#[cfg(feature = "interpret")]
pub mod report;
#[cfg(feature = "schedule")]
pub mod schedule;
#[cfg(feature = "trace")]
pub mod trace;

#[cfg(any(feature = "schedule", feature = "trace"))]
mod flow;
#[cfg(any(feature = "batch", feature = "schedule"))]
#[cfg_attr(not(feature = "explain"), allow(dead_code))]
mod sheet;
#[cfg(feature = "interpret")]
mod suggest;
#[cfg(any(feature = "explain", feature = "plan"))]
#[cfg_attr(
    not(all(feature = "explain", feature = "plan")),
    allow(dead_code, unused_imports)
)]
mod symbolic;
#[cfg(any(
    feature = "costs",
    feature = "mapping",
    feature = "schedule",
    feature = "trace"
))]
mod version;
