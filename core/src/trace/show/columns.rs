//! The columns that a trace's tables share, and what each means.

use crate::{
    report::{Cell, Table},
    trace::{Counts, Names},
};

/// What a report shows of a profile.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Short or full labels.
    pub names: Names,
    /// Whether each worker has its own loop table, in place of one for their sum.
    pub each_worker: bool,
    /// How many rows a ranking has.
    pub top: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            names: Names::Short,
            each_worker: false,
            top: 10,
        }
    }
}

pub(super) const COUNT_COLUMNS: [&str; 6] = [
    "cycles",
    "stalls",
    "syncs",
    "instructions",
    "bundles",
    "overlap",
];

pub(super) fn count_cells(counts: Counts) -> [Cell; 6] {
    let Counts {
        cycles,
        stalls,
        syncs,
        instructions,
        bundles,
        overlap,
    } = counts;
    [cycles, stalls, syncs, instructions, bundles, overlap].map(Cell::from)
}

const MEANINGS: &[(&str, &str)] = &[
    (
        "context",
        "The supervisor, one worker, or all workers together.",
    ),
    (
        "first split",
        "Each entry into a vertex starts a serial split. They count from 0.",
    ),
    ("runs", "How many splits ran it, over the tiles."),
    (
        "cycles",
        "The cycles in which it issued or waited. The contexts add up to the tile's time.",
    ),
    (
        "stalls",
        "Time in which nothing issued, other than after a sync.",
    ),
    ("syncs", "Time spent waiting after a sync."),
    ("instructions", "Instructions that took a cycle."),
    (
        "bundles",
        "Instructions that issued in the cycle of the one before.",
    ),
    (
        "overlap",
        "Lines of the trace that follow a line of another context.",
    ),
    ("head", "The address at which each iteration starts."),
    ("entries", "How often it was entered from outside."),
    ("iterations", "How often its head issued."),
    ("trips", "Iterations for each entry, on average."),
    (
        "range",
        "The fewest and most iterations of an entry, if they differ.",
    ),
    ("overhead", "Own cycles for each iteration."),
    ("inclusive cycles", "With the loops within it."),
    (
        "own cycles",
        "Without the loops within it. So are the counts to the right.",
    ),
    ("share", "Its part of all cycles in view."),
    ("place", "The label, and the bytes past it."),
    ("executions", "How often it issued."),
    ("each", "Stall cycles for each execution."),
    ("of all stalls", "Its part of all stall cycles in view."),
    (
        "above median",
        "How much slower it is than the middle tile.",
    ),
];

/// A table whose columns have their meanings.
pub(super) fn table<'a>(header: impl IntoIterator<Item = &'a str>) -> Table {
    Table::new(header)
        .meanings(MEANINGS)
        .unit(["stalls", "syncs"], "cycles")
}
