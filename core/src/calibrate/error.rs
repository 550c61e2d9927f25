//! Why a model could not be calibrated.

use crate::interpret::InterpretError;

/// Bad measurements, or a request that the model cannot meet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CalibrateError {
    /// An argument is wrong or missing, or the model gave no value.
    #[error(transparent)]
    Model(#[from] InterpretError),
    /// A file does not hold measurements of the model.
    #[error("{place}: {problem}")]
    Read {
        /// The file, and the line if one is to blame.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// There is nothing to fit to.
    #[error("no measurement can be used: {0}")]
    NoRows(String),
    /// A cost cannot be held as asked.
    #[error("cannot hold `{name}` fixed: {problem}")]
    Hold {
        /// The name that was given.
        name: String,
        /// Why not.
        problem: String,
    },
    /// A name cannot be fitted as a parameter.
    #[error("cannot fit `{name}`: {problem}")]
    Fit {
        /// The name that was given.
        name: String,
        /// Why not.
        problem: String,
    },
    /// The model is too large.
    #[error("`{model}` has more than {limit} {what}, which is the limit for calibration")]
    TooMany {
        /// Its name.
        model: String,
        /// What it has too many of.
        what: &'static str,
        /// The most that it may have.
        limit: usize,
    },
    /// The type of a number in the source is too narrow for its new value.
    #[error(
        "{place}: `{name}` should be {value}, and its type ends at {max}: give it a wider type"
    )]
    TooLarge {
        /// Its file and line.
        place: String,
        /// The cost.
        name: String,
        /// The new value.
        value: u64,
        /// The greatest that the type holds.
        max: u64,
    },
}
