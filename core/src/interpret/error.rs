//! Why a model could not be interpreted.

use crate::{
    Failure, Model,
    description::eval::{MAX_STEPS, Stop},
};

/// A wrong name or value, or a model that gave no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InterpretError {
    /// The arguments are outside the model's domain.
    #[error(transparent)]
    Domain(#[from] Failure),
    /// No input has this name.
    #[error("`{model}` has no parameter `{name}`: {advice}")]
    Unknown {
        /// The model.
        model: String,
        /// The name that was given.
        name: String,
        /// A suggestion, or the names that there are.
        advice: String,
    },
    /// Several structs have a field of this name.
    #[error("`{name}` could be any of {candidates}")]
    Ambiguous {
        /// The name that was given.
        name: String,
        /// The full names.
        candidates: String,
    },
    /// A value is not of its input's type.
    #[error("`{name}`: {problem}")]
    Invalid {
        /// The input.
        name: String,
        /// What is wrong with the value.
        problem: String,
    },
    /// Some inputs have no value.
    #[error("`{model}` needs a value for {inputs}")]
    Missing {
        /// The model.
        model: String,
        /// Each one's name and type.
        inputs: String,
    },
    /// The model's loops with no closed form have too many trips to interpret.
    #[error("`{0}` runs more than {MAX_STEPS} trips of loops that have no closed form")]
    TooLong(String),
    /// A whole number was asked of a model that returns `f64`.
    #[error("`{0}` returns `f64`, so its cost is an amount and no whole number")]
    Fractional(String),
    /// A cost was asked of a helper that returns something else.
    #[error("`{0}` returns no number")]
    NoNumber(String),
}

impl InterpretError {
    /// An input's value is wrong.
    pub fn invalid(name: &str, problem: String) -> Self {
        Self::Invalid {
            name: name.to_owned(),
            problem,
        }
    }

    /// Why an evaluation of this model stopped.
    pub(crate) fn stopped(stop: Stop, model: &Model) -> Self {
        match stop {
            Stop::Domain(failure) => failure.into(),
            Stop::TooLong => Self::TooLong(model.name.clone()),
        }
    }
}

impl From<crate::Error> for InterpretError {
    fn from(error: crate::Error) -> Self {
        Self::Domain(error.into())
    }
}
