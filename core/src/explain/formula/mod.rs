//! A model as a formula that a person can read.
//!
//! The specialised model is multiplied out, so that like terms meet, and then factored again. What
//! is no sum or product, such as `ceil(n / 6)`, is an atom.

mod cases;
mod naming;
mod polynomial;
mod print;
mod sign;
mod translate;

use crate::{
    interpret::{Arguments, InterpretError},
    symbolic::{Term, Terms, specialise_on},
};
use std::fmt;

/// A model's value in its open inputs, for arguments in its domain.
///
/// `/` is exact, and rounding is written out. `[c]` is 1 if `c` holds and 0 otherwise. Long parts
/// that occur more than once are named on lines of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// The formula itself.
    pub expression: String,
    /// Names that it uses, each with its meaning, which may use those before it.
    pub definitions: Vec<(String, String)>,
}

impl Formula {
    /// The formula of a model. It is an error if the known arguments are outside the domain.
    pub fn of(arguments: &Arguments) -> Result<Self, InterpretError> {
        let mut terms = Terms::default();
        let inputs = arguments
            .inputs()
            .iter()
            .enumerate()
            .map(|(position, input)| match &input.value {
                Some(value) => terms.constant(value),
                None => terms.add(Term::Input(position)),
            });
        let inputs: Vec<_> = inputs.collect();
        let value = specialise_on(&mut terms, arguments.model(), &inputs).value;
        match &terms[value] {
            Term::Fail(failure) => Err((**failure).clone().into()),
            _ => Ok(translate::formula(&terms, value, arguments)),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.expression)?;
        self.definitions
            .iter()
            .try_for_each(|(name, meaning)| write!(f, "\n  where {name} = {meaning}"))
    }
}

impl serde::Serialize for Formula {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
