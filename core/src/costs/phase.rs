//! The phases that costs are reported by.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A stage of an operation. All but the last two are those of PopLibs' convolution planner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    /// Copying operands to the tiles, ahead of the serial splits.
    Broadcast,
    /// Rearranging weights, ahead of the serial splits.
    Rearrangement,
    /// Taking one split's operands.
    DynamicSlice,
    /// Regrouping, transposing and padding.
    Transform,
    /// Moving operands between tiles.
    Exchange,
    /// Padding within a tile.
    TileLevelTransform,
    /// Casting operands.
    InputsCast,
    /// The operation's own vertices.
    Compute,
    /// Summing partial results.
    Reduction,
    /// Storing one split's result.
    DynamicUpdate,
    /// Adding up the results of the splits.
    AddInPlace,
    /// Casting the result.
    OutputCast,
    /// Clearing partial results.
    Zero,
    /// Whatever no rule names.
    Unknown,
}

impl Phase {
    /// Every phase, in the order of reports and of PopLibs' estimates file.
    pub const ALL: [Self; 14] = [
        Self::Broadcast,
        Self::Rearrangement,
        Self::DynamicSlice,
        Self::Transform,
        Self::Exchange,
        Self::TileLevelTransform,
        Self::InputsCast,
        Self::Compute,
        Self::Reduction,
        Self::DynamicUpdate,
        Self::AddInPlace,
        Self::OutputCast,
        Self::Zero,
        Self::Unknown,
    ];

    /// Whether PopLibs plans this phase's cycles for all serial splits together.
    pub(super) fn covers_all_splits(self) -> bool {
        matches!(
            self,
            Self::Broadcast | Self::Rearrangement | Self::OutputCast
        )
    }

    pub(super) fn lifetime(self) -> Lifetime {
        match self {
            Self::Broadcast | Self::Rearrangement | Self::TileLevelTransform | Self::AddInPlace => {
                Lifetime::Lasting
            }
            Self::InputsCast | Self::OutputCast => Lifetime::Omitted,
            _ => Lifetime::Temporary,
        }
    }
}

/// How a phase's memory enters the total.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lifetime {
    /// It is held throughout, so it is added.
    Lasting,
    /// The next phase reuses it, so only the largest counts.
    Temporary,
    /// PopLibs leaves it out.
    Omitted,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
