//! What an observer says of an instruction.

use serde::Serialize;
use std::fmt;

/// Why an instruction cannot issue yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The matrix unit has passes left.
    MatrixBusy,
    /// A matrix instruction is still reading A and B from the registers.
    MatrixOperands,
    /// The instruction needs hardware that a matrix instruction is using.
    SharedUnit,
    /// A scaled matrix instruction issues in two parts: its scales, then the product.
    ScaleLoad,
    /// A memory instruction reads its registers only after earlier vector results are written.
    VectorToMemory,
    /// A scalar instruction waits for a vector instruction to write its scalar result.
    VectorToScalar,
    /// A conditional branch waits for the result before it.
    BranchCondition,
    /// A transcendental runs at a fraction of the full rate.
    Transcendental,
    /// A lane swap writes two registers, one in each slot.
    LaneSwap,
    /// An LDS instruction sends its data one register in each slot.
    LdsData,
    /// The instruction buffer refills after a taken branch.
    TakenBranch,
    /// The wave sleeps after `s_sleep`.
    Sleep,
    /// A rule of your own observer.
    Other,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MatrixBusy => "matrix unit busy",
            Self::MatrixOperands => "matrix operand read",
            Self::SharedUnit => "shares the matrix unit",
            Self::ScaleLoad => "scale load",
            Self::VectorToMemory => "memory after vector",
            Self::VectorToScalar => "scalar after vector",
            Self::BranchCondition => "branch condition",
            Self::Transcendental => "transcendental",
            Self::LaneSwap => "lane swap",
            Self::LdsData => "LDS data",
            Self::TakenBranch => "taken branch",
            Self::Sleep => "sleep",
            Self::Other => "other",
        })
    }
}

/// What issuing an instruction now would cost. The default costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Slots until the hardware lets it issue.
    pub stall: u32,
    /// Why it stalls.
    pub cause: Option<Cause>,
    /// The line of the instruction that it stalls behind.
    pub blame: Option<u32>,
    /// Slots of waiting for memory, a barrier or other waves. They are no part of `stall`. An
    /// analysis fills them in from its simulation, and a merge from its queues.
    pub wait: u32,
    /// Wait states that must be put before it, because the hardware does not check for them.
    pub nops: u32,
    /// How many of A and B are the registers that the last matrix instruction had there.
    pub reused: u8,
}

impl Status {
    /// A stall behind the instruction on line `blame`. No slots is no stall.
    #[inline]
    pub fn stalled(slots: u32, cause: Cause, blame: u32) -> Self {
        Self {
            stall: slots,
            cause: (slots > 0).then_some(cause),
            blame: (slots > 0).then_some(blame),
            ..Self::default()
        }
    }

    /// The larger of each cost, with the cause of the longer stall. A tie goes to `self`.
    #[inline]
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        Self {
            wait: self.wait.max(other.wait),
            nops: self.nops.max(other.nops),
            reused: self.reused.max(other.reused),
            ..if other.stall > self.stall {
                other
            } else {
                self
            }
        }
    }
}
