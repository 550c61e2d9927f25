//! Shows a model: its loop tree, its formula, and its cost over ranges of arguments.
//!
//! ```
//! use cyclecast::{explain::Formula, interpret::Arguments, model};
//!
//! #[model]
//! const fn cholesky(n: u32, lanes: u32) -> u64 {
//!     cost!(20);
//!     for i in 0..n {
//!         for _ in 0..i {
//!             cost!(3 * lanes);
//!         }
//!     }
//! }
//!
//! let mut arguments = Arguments::new(cholesky::MODEL);
//! arguments.set("lanes", 2_u32)?;
//! assert_eq!(Formula::of(&arguments)?.to_string(), "20 + 3 * n * (n - 1)");
//! # Ok::<(), cyclecast::interpret::InterpretError>(())
//! ```

mod catalogue;
mod explanation;
mod formula;
mod sweep;
mod sweep_report;

pub use catalogue::{Catalogue, Entry, UnknownModel};
pub use explanation::Explanation;
pub use formula::Formula;
pub use sweep::{MAX_POINTS, Sweep, SweepError, Swept};

use crate::{Value, interpret::Json};

/// A value as JSON.
fn json(value: &Value) -> serde_json::Value {
    serde_json::to_value(Json(value, str::to_owned)).expect("every key is a text")
}
