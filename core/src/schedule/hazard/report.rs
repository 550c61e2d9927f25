//! One report, and the words for it.

use super::{Rule, Severity};
use crate::schedule::Origin;
use serde::Serialize;

/// An instruction that comes too soon after another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hazard<'a> {
    /// The wait or the wait states are missing directly before this line.
    pub line: u32,
    /// The instruction there.
    pub instruction: &'a str,
    /// An error or a warning.
    pub severity: Severity,
    /// How many wait states to add, once those of the hazards above it are in. 0 for a wait.
    pub missing: u32,
    /// How many the rule wants in all.
    pub needed: u32,
    /// How many the shortest path has as it is written.
    pub given: u32,
    /// The weakest `s_waitcnt` that would do, if a wait is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait: Option<String>,
    /// The rule.
    pub rule: Rule,
    /// The line of the load, of the earlier instruction, or of the start of the clause.
    pub after_line: u32,
    /// The instruction there.
    pub after: &'a str,
    /// More on where `instruction` is.
    #[serde(skip_serializing_if = "Origin::is_plain")]
    pub origin: Origin<'a>,
    /// More on where `after` is.
    #[serde(skip_serializing_if = "Origin::is_plain")]
    pub after_origin: Origin<'a>,
}

impl Hazard<'_> {
    /// Whether it is a warning only because the predicted stalls cover it.
    pub fn is_covered_by_stalls(&self) -> bool {
        self.severity != self.rule.severity()
    }

    /// What to add, and after what.
    pub(super) fn advice(&self) -> String {
        let remedy = match (&self.wait, self.missing, self.needed) {
            (Some(wait), ..) => format!("needs `{wait}` for"),
            (None, 1, 1) => "needs 1 wait state after".to_owned(),
            (None, missing, needed) => format!("lacks {missing} of {needed} wait states after"),
        };
        let place = place(self.after_line, &self.after_origin);
        format!("{remedy} {place}: {}", one_line(self.after))
    }
}

/// A wait that holds the wave for longer than it must.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StrictWait<'a> {
    /// Counted from 1.
    pub line: u32,
    /// As written.
    pub instruction: &'a str,
    /// The weakest that would do, or none if it can go.
    pub weakest: Option<String>,
    /// More on where it is.
    #[serde(skip_serializing_if = "Origin::is_plain")]
    pub origin: Origin<'a>,
}

/// Where an instruction is, in words.
pub(super) fn place(line: u32, origin: &Origin) -> String {
    let mut place = match origin.file {
        Some(file) => format!("{file}:{line}"),
        None => format!("line {line}"),
    };
    if let Some(written) = origin.in_macro {
        place += &format!(" (macro at {}:{})", written.file, written.line);
    }
    if let Some(address) = origin.address {
        place += &format!(" ({address:#x})");
    }
    one_line(&place)
}

/// Text with single spaces between its words, and no control characters.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}
