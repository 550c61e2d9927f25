//! Why there is no plan.

use crate::{Amount, Failure, interpret::InterpretError};

/// A problem that is stated wrongly, or that has no plan.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// A name or a value is wrong or missing.
    #[error(transparent)]
    Arguments(#[from] InterpretError),
    /// A pin names no variable.
    #[error("there is no variable `{name}` to pin: {advice}")]
    UnknownVariable {
        /// The name that was given.
        name: String,
        /// A suggestion, or the names that there are.
        advice: String,
    },
    /// Every candidate is ruled out.
    #[error("nothing fits: {0}")]
    NothingFits(Obstacle),
    /// The time budget ended, or the search was stopped, before any plan was found.
    #[error("the time budget ended before any plan was found")]
    OutOfTime,
    /// [`Search::verify`](super::Search::verify) found a fault.
    #[error("{0}")]
    Unsound(String),
}

impl PlanError {
    pub(super) fn invalid(name: &str, problem: impl Into<String>) -> Self {
        let (name, problem) = (name.to_owned(), problem.into());
        InterpretError::Invalid { name, problem }.into()
    }
}

/// The first constraint or limit that no candidate meets, of those that meet the ones before it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// A model is above its limit.
    #[error(
        "`{model}` is limited to {most}, and the closest candidate ({closest}) needs {least}, which is {} more",
        least.saturating_sub(*most)
    )]
    Limit {
        /// The model.
        model: String,
        /// The limit.
        most: Amount,
        /// Its least value.
        least: Amount,
        /// Where it has that value, as `name=value`.
        closest: String,
    },
    /// The candidates are outside a model's domain.
    #[error("{error}; {}", match missed_by {
        Some(gap) => format!("the closest candidate ({closest}) misses that by {gap}"),
        None => format!("one such candidate is ({closest})"),
    })]
    Constraint {
        /// The `require!`, or the other check that fails.
        error: Failure,
        /// How far apart its sides are at best, if it is a comparison.
        missed_by: Option<u64>,
        /// The candidate, as `name=value`.
        closest: String,
    },
    /// A search over alternatives was given none.
    #[error("there is no alternative to try")]
    NoAlternative,
}

impl Obstacle {
    /// Orders obstacles by how near their closest candidate comes to being a plan.
    pub(super) fn distance(&self) -> (u8, Amount) {
        match *self {
            Self::Limit { most, least, .. } => (0, least.saturating_sub(most)),
            Self::Constraint { missed_by, .. } => (1, missed_by.unwrap_or(u64::MAX).into()),
            Self::NoAlternative => (2, Amount::default()),
        }
    }
}
