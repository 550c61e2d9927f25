//! A model as a formula that a person can read.
//!
//! The specialised model is multiplied out, so that like terms meet, and then factored again. What
//! is no sum or product, such as `ceil(n / 6)`, is an atom.
//!
//! That is the shortest form of most models, but not of all. So the model is also written with its
//! sums left in their brackets and, if its closed form is too long to read, with its loops as sums.

mod cases;
mod conditions;
mod naming;
mod polynomial;
mod print;
mod sign;
mod translate;
mod written;

use crate::{
    Model,
    interpret::{Arguments, InterpretError},
    symbolic::{Loops, Term, Terms, specialise_for_reading},
};
use itertools::Itertools;
use std::fmt;
use translate::Brackets;

/// A closed form is given while it is no more than this many times as long as the model's source.
const MAX_GROWTH: usize = 3;
/// A formula of this length is easy to read, in whichever form.
const SHORT: usize = 120;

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
        let closed = Self::shortest(arguments, Loops::Closed)?;
        if closed.len() <= SHORT.max(MAX_GROWTH * source_length(arguments.model())) {
            return Ok(closed);
        }
        Ok(std::cmp::min_by_key(
            closed,
            Self::shortest(arguments, Loops::AsWritten)?,
            Self::len,
        ))
    }

    fn shortest(arguments: &Arguments, loops: Loops) -> Result<Self, InterpretError> {
        let mut terms = Terms::default();
        let inputs = arguments
            .inputs()
            .iter()
            .enumerate()
            .map(|(position, input)| match &input.value {
                Some(value) => terms.constant(value),
                None => terms.add(Term::Input(position)),
            });
        let inputs = inputs.collect_vec();
        let reading = specialise_for_reading(&mut terms, arguments.model(), &inputs, loops);
        if let Term::Fail(failure) = &terms[reading.value] {
            return Err((**failure).clone().into());
        }
        let expanded = translate::formula(&terms, &reading, arguments, Brackets::MultipliedOut);
        if expanded.len() <= SHORT {
            return Ok(expanded);
        }
        Ok(std::cmp::min_by_key(
            expanded,
            translate::formula(&terms, &reading, arguments, Brackets::Kept),
            Self::len,
        ))
    }

    fn len(&self) -> usize {
        self.to_string().len()
    }
}

/// The characters of a model and of all that it calls, without their indentation.
fn source_length(model: &Model) -> usize {
    let (mut family, mut visited) = (vec![model], 0);
    while let Some(&next) = family.get(visited) {
        let callees = next
            .callees
            .iter()
            .flatten()
            .filter(|callee| !family.contains(callee))
            .unique();
        family.extend(callees.collect_vec());
        visited += 1;
    }
    family
        .iter()
        .flat_map(|model| model.source.lines())
        .map(|line| line.trim().len() + 1)
        .sum()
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
