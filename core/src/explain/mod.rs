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

use crate::Value;

/// A value as JSON, in a form that `Arguments::parse` reads back.
fn json(value: &Value) -> serde_json::Value {
    match value {
        Value::Number(number) => (*number).into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Float(float) => (*float).into(),
        Value::Text(text) => (**text).into(),
        Value::Variant(variant) => (*variant.name).into(),
        Value::List(items) => items.iter().map(json).collect(),
        Value::Record(fields, parts) => fields
            .iter()
            .map(|field| &*field.name)
            .zip(parts.iter().map(json))
            .collect(),
    }
}
