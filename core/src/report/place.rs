//! Places in source, assembly and traces.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Where a loop, a cost or an instruction is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Place {
    /// A line of source or of assembly.
    Line {
        /// The file's path.
        file: String,
        /// Counted from 1.
        line: u32,
    },
    /// An instruction in a trace.
    Address {
        /// Its address.
        address: u64,
    },
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { file, line } => write!(f, "{file}:{line}"),
            Self::Address { address } => write!(f, "{address:#010x}"),
        }
    }
}
