//! What the two fits, of costs and of parameters, have in common.

use super::{
    CalibrateError, Measurements,
    advice::Advice,
    diff::Edit,
    fit::Solution,
    rows::Rows,
    unknown::{Rewrite, Unknown},
};
use crate::{
    Amount,
    interpret::{Arguments, InterpretError},
};
use std::fmt::Debug;

/// A model in which some numbers can be given other values.
pub(super) trait Subject: Debug + Send + Sync {
    fn unknowns(&self) -> &[Unknown];

    /// Whether an input is among the unknowns, so that its value in the rows is only a first guess.
    fn fits_input(&self, _input: usize) -> bool {
        false
    }

    /// The value of each row, exactly as the patched model would give it.
    fn predictions(
        &self,
        new: &[Rewrite],
        measurements: &Measurements,
        rows: &Rows,
    ) -> Result<Vec<f64>, CalibrateError>;

    /// The same for any arguments.
    fn predict(&self, new: &[Rewrite], arguments: &Arguments) -> Result<Amount, InterpretError>;

    /// The changes to the source that give these values.
    fn edits(&self, new: &[Rewrite]) -> Vec<Edit>;
}

/// What a fit found, before it is judged.
pub(super) struct Estimate {
    pub subject: Box<dyn Subject>,
    pub rows: Rows,
    pub solution: Solution,
    pub advice: Advice,
    /// Whether the rows disagree with numbers that stay because the rows cannot tell them apart.
    pub has_open_group: bool,
}
