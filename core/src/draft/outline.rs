//! A draft before it is text, and its value.

use super::Error;
use crate::trace::nest::BARREL;
use serde::Serialize;

/// The most loops and launches in one draft.
pub(super) const MAX_LEVELS: usize = 10_000;

/// The deepest blocks. With a `#[label(..)]` inside them, they are within the language's 64 brackets.
pub(super) const MAX_DEPTH: usize = 60;

pub(super) struct Outline {
    pub name: String,
    /// The paragraphs of its doc comment. They hold no text from the input, which Markdown would read.
    pub docs: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    pub approximate: bool,
    /// One for each input.
    pub runs: Vec<Run>,
}

/// The trips per entry of one loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Parameter {
    /// Its name in Rust, which its loop has too.
    pub name: String,
    /// The loop's full name in the trace, or its name in the kernel.
    pub label: String,
    /// In a trace, the address of the loop's head, as the trace prints it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// In a kernel, the line of the loop's head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Its value in the first input.
    pub trips: u64,
}

/// Arguments whose total a test pins.
pub(super) struct Run {
    /// Where they come from.
    pub origin: String,
    pub trips: Vec<u64>,
    pub total: u64,
    pub measured: Option<u64>,
}

impl Run {
    pub fn new(
        origin: String,
        body: &[Statement],
        trips: Vec<u64>,
        measured: Option<u64>,
    ) -> Result<Self, Error> {
        let total = total(body, &trips).ok_or(Error::Overflow)?;
        Ok(Self {
            origin,
            trips,
            total,
            measured,
        })
    }
}

#[derive(Clone, Debug)]
pub(super) enum Statement {
    Comment(String),
    Cost {
        amount: u64,
        name: String,
    },
    Loop {
        parameter: usize,
        label: Option<String>,
        body: Vec<Self>,
    },
    /// A worker function, under a barrel.
    Workers {
        name: String,
        label: String,
        body: Vec<Self>,
    },
    If {
        condition: Condition,
        then: Vec<Self>,
        otherwise: Vec<Self>,
    },
    /// A loop whose trips are no parameter.
    Times {
        count: u64,
        body: Vec<Self>,
    },
}

/// All but `Runs` test the index of the loop directly around them.
#[derive(Clone, Copy, Debug)]
pub(super) enum Condition {
    First,
    Later,
    /// It holds in `part` of every `whole` trips of the loop, whose parameter this is.
    Share {
        parameter: usize,
        part: u64,
        whole: u64,
    },
    /// This parameter is above 0.
    Runs(usize),
}

impl Statement {
    pub fn when(condition: Condition, then: Vec<Self>) -> Self {
        Self::If {
            condition,
            then,
            otherwise: Vec::new(),
        }
    }
}

/// How deep blocks nest in some statements.
pub(super) fn depth(body: &[Statement]) -> usize {
    let depths = body.iter().map(|statement| match statement {
        Statement::Comment(_) | Statement::Cost { .. } => 0,
        Statement::Loop { body, .. }
        | Statement::Workers { body, .. }
        | Statement::Times { body, .. } => 1 + depth(body),
        Statement::If {
            then, otherwise, ..
        } => 1 + depth(then).max(depth(otherwise)),
    });
    depths.max().unwrap_or(0)
}

/// The cost of one pass through some statements. Nothing if it overflows.
pub(super) fn total(body: &[Statement], trips: &[u64]) -> Option<u64> {
    over(1, body, trips)
}

/// The cost of all the passes of one entry.
fn over(passes: u64, body: &[Statement], trips: &[u64]) -> Option<u64> {
    if passes == 0 {
        return Some(0);
    }
    body.iter().try_fold(0_u64, |sum, statement| {
        let cost = match statement {
            Statement::Comment(_) => 0,
            Statement::Cost { amount, .. } => amount.checked_mul(passes)?,
            Statement::Loop {
                parameter, body, ..
            } => over(trips[*parameter], body, trips)?.checked_mul(passes)?,
            Statement::Workers { body, .. } => over(passes, body, trips)?.checked_mul(BARREL)?,
            Statement::Times { count, body } => over(passes, body, trips)?.checked_mul(*count)?,
            Statement::If {
                condition,
                then,
                otherwise,
            } => {
                let holds = match *condition {
                    Condition::First => 1,
                    Condition::Later => passes - 1,
                    Condition::Share { part, whole, .. } => {
                        passes.checked_mul(part)?.div_ceil(whole)
                    }
                    Condition::Runs(parameter) => passes * u64::from(trips[parameter] > 0),
                };
                over(holds, then, trips)?.checked_add(over(passes - holds, otherwise, trips)?)?
            }
        };
        sum.checked_add(cost)
    })
}
