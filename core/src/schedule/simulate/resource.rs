//! What time is spent on.

use serde::Serialize;
use std::fmt;

/// Something that takes time, and so may bound a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    /// The SIMD's matrix unit.
    Matrix,
    /// The SIMD's vector unit.
    Vector,
    /// The SIMD's turn at the scalar unit.
    Scalar,
    /// A wave's own pace: it issues one instruction in a slot, and has nops, branches and stalls.
    Issue,
    /// Queueing for LDS.
    LdsBandwidth,
    /// Waiting for LDS or scalar memory to answer.
    LdsLatency,
    /// Queueing for the path to memory.
    MemoryBandwidth,
    /// Waiting for memory to answer.
    MemoryLatency,
    /// A barrier's own time. Waiting there counts as whatever holds up the last wave to arrive.
    Barrier,
}

impl Resource {
    pub(super) const ALL: [Self; 9] = [
        Self::Matrix,
        Self::Vector,
        Self::Scalar,
        Self::Issue,
        Self::LdsBandwidth,
        Self::LdsLatency,
        Self::MemoryBandwidth,
        Self::MemoryLatency,
        Self::Barrier,
    ];

    /// Its name, with an article if it needs one.
    pub(crate) fn in_a_sentence(self) -> String {
        match self {
            Self::Matrix | Self::Vector | Self::Scalar => format!("the {self}"),
            _ => self.to_string(),
        }
    }

    /// What usually shortens a loop that this bounds.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Matrix => "Only fewer or faster matrix instructions gain much.",
            Self::Vector => "Use fewer vector instructions, or put them beside matrix ones.",
            Self::Scalar => "Move scalar arithmetic out of the loop.",
            Self::Issue => "Remove nops, stalls and branches, or fit more waves.",
            Self::LdsBandwidth => "Move fewer bytes through LDS, or spread its accesses out.",
            Self::LdsLatency => {
                "Read LDS or scalar memory further ahead of the wait, or fit more waves."
            }
            Self::MemoryBandwidth => {
                "Load fewer bytes for each iteration, or spread the loads out."
            }
            Self::MemoryLatency => "Load further ahead of the wait, or fit more waves.",
            Self::Barrier => "Use fewer barriers.",
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Matrix => "matrix unit",
            Self::Vector => "vector unit",
            Self::Scalar => "scalar unit",
            Self::Issue => "instruction issue",
            Self::LdsBandwidth => "LDS bandwidth",
            Self::LdsLatency => "LDS latency",
            Self::MemoryBandwidth => "memory bandwidth",
            Self::MemoryLatency => "memory latency",
            Self::Barrier => "barriers",
        })
    }
}
