//! Evaluates a model at many points, about as fast as its compiled function would.
//!
//! ```
//! use cyclecast::{batch::Points, interpret::Arguments, model};
//!
//! #[model]
//! const fn copy(words: u32, lanes: u32) -> u64 {
//!     cost!(4 + words.div_ceil(lanes));
//! }
//!
//! let mut arguments = Arguments::new(copy::MODEL);
//! arguments.set("words", 100)?;
//! let mut points = Points::new(arguments, 3);
//! points.vary("lanes", vec![8_u64, 0, 50])?;
//!
//! let costs = points.amounts()?;
//! assert_eq!(costs[0], Ok(17.into()));
//! assert!(costs[1].as_ref().is_err_and(|failure| failure.rule().contains("divides by zero")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Sweeps and calibration are what read rows and add points.
#![cfg_attr(not(feature = "calibrate"), allow(dead_code))]

mod block;
mod column;
mod evaluate;
mod points;
pub(crate) mod rows;

pub use column::Column;
pub use evaluate::BatchError;
pub use points::Points;
