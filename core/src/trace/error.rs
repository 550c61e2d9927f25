//! What can be wrong with a trace, and the limits that keep memory bounded.

use serde::Serialize;
use std::io;

/// The longest line of any kind.
pub(super) const MAX_LINE_BYTES: usize = 16 << 20;
/// Tile numbers lie below this. It is enough for 64 chips.
pub(super) const MAX_TILES: u32 = 1 << 17;
/// The most kinds of line. An instruction has one for each context and each way to reach it.
pub(super) const MAX_STEPS: usize = 1 << 23;
/// The most kinds of line when each tile counts its own.
pub(super) const MAX_COUNTERS: usize = 1 << 26;
/// The most text in distinct labels and mnemonics.
pub(super) const MAX_NAME_BYTES: usize = 64 << 20;
/// The most memory for the counts of splits that are kept apart.
pub(super) const MAX_SPLIT_BYTES: usize = 1 << 30;
/// The most cycles that the clocks may skip in all. Below it no sum can overflow.
pub(super) const MAX_SKIPPED_CYCLES: u64 = 1 << 62;

/// Why a trace could not be analysed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A line is wrong, or passes a limit.
    #[error("line {line}: {fault}")]
    Line {
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        fault: Fault,
    },
    /// The input holds nothing to count.
    #[error("no trace lines: no whole line has the form `t[TILE.CONTEXT]: 0xADDRESS ... @ CYCLE`")]
    NoTraceLines,
    /// Loops nest too deeply.
    #[error("loops nest deeper than the limit of {limit} at {address:#010x}", limit = crate::flow::MAX_DEPTH)]
    TooDeep {
        /// The head of the first loop past the limit.
        address: u64,
    },
    /// The view names a tile that printed nothing.
    #[error("the trace has no tile {0}")]
    NoTile(u32),
    /// The view names a split past the last.
    #[error("there is no split {split}: splits count from 0, and the last is {last}")]
    NoSplit {
        /// The split asked for.
        split: u64,
        /// The last split on the tiles in view.
        last: u64,
    },
    /// The view needs a split that [`Keep`](super::Keep) let go.
    #[error("split {0} was not kept apart when the trace was read")]
    NotKept(u64),
    /// The trace ends inside a split that must be whole.
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    /// A later trace lacks a tile or a split that the earlier one has, so it would seem faster.
    #[error(
        "tile {tile} ran {splits} splits here, and {earlier} in the earlier trace, so the two cannot be compared"
    )]
    Missing {
        /// The first such tile.
        tile: u32,
        /// How many splits it has. A tile that printed nothing has 0.
        splits: u64,
        /// How many it had.
        earlier: u64,
    },
    /// A second reading met other lines than the first.
    #[error("the trace changed between two readings")]
    Changed,
}

/// A split whose lines start inside its vertex, or end before that has returned and its workers have
/// exited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error(
    "the trace is cut: {} of tile {tile} is unfinished, as its lines start or end while the vertex runs",
    .split.map_or("a split".to_owned(), |split| format!("split {split}"))
)]
pub struct Unfinished {
    /// Its tile.
    pub tile: u32,
    /// Its number, if it was kept apart from the others.
    pub split: Option<u64>,
}

/// What is wrong with one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It starts as a trace line but lacks this part.
    #[error("malformed trace line: expected {0}")]
    Expected(&'static str),
    /// It names a context that no tile has.
    #[error("there is no context {0}: 0 is the supervisor, and 1 to 6 are the workers")]
    Context(u64),
    /// Its cycle lies before that of the tile's previous line.
    #[error("the tile's clock goes back from {from} to {to}")]
    ClockGoesBack {
        /// The cycle of the previous line.
        from: u64,
        /// The cycle of this line.
        to: u64,
    },
    /// It holds many lines, with only carriage returns between them.
    #[error("lines end in a lone carriage return: convert them to LF or CRLF")]
    CarriageReturn,
    /// It has other text ahead of `t[`, such as a time stamp, and no trace line is without.
    #[error("every trace line has other text ahead of `t[`: remove it")]
    Prefixed,
    /// It is too long.
    #[error("longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    TooLong,
    /// Its tile number is too high.
    #[error("tile {0} is over the limit of {MAX_TILES} tiles")]
    Tile(u64),
    /// The trace runs too much different code.
    #[error("over the limit of {MAX_STEPS} distinct instructions, stalls and jumps")]
    TooMuchCode,
    /// The tiles together run too much code.
    #[error(
        "over the limit of {MAX_COUNTERS} distinct instructions, summed over tiles and contexts"
    )]
    TooManyCounters,
    /// The trace holds too many different labels.
    #[error("over the limit of {} MiB of distinct labels", MAX_NAME_BYTES >> 20)]
    TooManyNames,
    /// Too many splits are kept apart.
    #[error("the counts of each split are over the limit of {} GiB", MAX_SPLIT_BYTES >> 30)]
    TooManySplits,
    /// The cycles no longer add up in 64 bits.
    #[error("the trace is over the limit of 2^62 cycles")]
    TooManyCycles,
}
