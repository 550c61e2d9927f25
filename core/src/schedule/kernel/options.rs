//! What the assembly cannot tell: how often loops run, which way branches go, and on what.

use crate::schedule::{IssueModel, MemoryOptions, WaveOptions};
use serde::Serialize;
use std::collections::BTreeMap;

/// The way that a conditional branch goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// To its target.
    Taken,
    /// On to the next instruction.
    NotTaken,
}

/// Trips per entry of loops, each named by its label or by the line of its head.
///
/// A label's leading dot may be left out. A loop that is not named runs once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trips(BTreeMap<String, u64>);

impl Trips {
    /// The trips given for a loop. Its line wins over its label, which other loops may share.
    pub fn of(&self, label: &str, line: u32) -> Option<u64> {
        Self::keys(label, line)
            .iter()
            .find_map(|key| self.0.get(key))
            .copied()
    }

    pub(super) fn keys(label: &str, line: u32) -> [String; 3] {
        [
            line.to_string(),
            label.to_owned(),
            label.trim_start_matches('.').to_owned(),
        ]
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}

impl<S: Into<String>> FromIterator<(S, u64)> for Trips {
    fn from_iter<I: IntoIterator<Item = (S, u64)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, trips)| (name.into(), trips))
                .collect(),
        )
    }
}

/// What to assume of the hardware and of the launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Timing {
    /// The rules for each wave's issue stalls.
    pub observer: IssueModel,
    /// Changes to the target's figures of memory.
    #[serde(skip)]
    pub memory: MemoryOptions,
    /// The waves, where the kernel does not show them.
    #[serde(skip)]
    pub waves: WaveOptions,
}

/// How to analyse a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The hardware and the launch.
    pub timing: Timing,
    /// They give the totals, and the path goes through the loops that they name where it can.
    pub trips: Trips,
    /// Conditional branches, by line, that always go one way. Others take the longest path.
    pub directions: BTreeMap<u32, Direction>,
}
