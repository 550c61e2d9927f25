//! Evaluates a model from its description, on arguments that are given by name.
//!
//! ```
//! use cyclecast::{DataType, Target, estimators::block_transpose, interpret::Arguments};
//!
//! let mut arguments = Arguments::new(block_transpose::MODEL);
//! arguments.set("target", Target::MK2)?.set("input", DataType::Half)?;
//! arguments.set("side", 16_u32)?.parse("blocks", "40")?.parse("z", "64")?;
//! assert_eq!(arguments.evaluate()?, block_transpose(&Target::MK2, DataType::Half, 16, 40, 64));
//!
//! let tree = arguments.breakdown()?.tree();
//! assert_eq!((tree.children[0].name.as_str(), tree.children[0].inclusive), ("supervisor", 18));
//! # Ok::<(), cyclecast::interpret::InterpretError>(())
//! ```

mod arguments;
mod breakdown;
mod error;
#[cfg(any(feature = "explain", feature = "plan"))]
mod json;
mod show;
mod tally;
pub mod text;

pub use crate::description::eval::MAX_STEPS;
#[cfg(feature = "batch")]
pub(crate) use arguments::leaves;
pub use arguments::{Arguments, Input};
pub use breakdown::{Breakdown, HiddenArm, Part};
pub use error::InterpretError;
#[cfg(any(feature = "explain", feature = "plan"))]
pub(crate) use json::Json;

use crate::{Amount, Model, Value, description::eval::Machine};

/// The value of a model or a helper, given a value of the right type for each parameter.
pub fn value(model: &Model, arguments: Vec<Value>) -> Result<Value, InterpretError> {
    Machine::with(())
        .evaluate(model, arguments)
        .map_err(|stop| InterpretError::stopped(*stop, model))
}

/// The same, for one that gives a number.
pub(crate) fn amount(model: &Model, arguments: Vec<Value>) -> Result<Amount, InterpretError> {
    let value = value(model, arguments)?;
    let amount = value
        .float()
        .map(Amount::Fraction)
        .or(value.number().map(Amount::Whole));
    amount.ok_or_else(|| InterpretError::NoNumber(model.name.clone()))
}
