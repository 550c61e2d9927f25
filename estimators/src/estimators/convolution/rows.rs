//! How workers share rows of outputs.
//!
//! Of `n` outputs in all, worker `i` of `w` takes those from `i * n / w` up to `(i + 1) * n / w`. The
//! ends of rows cut its share into *runs*, and each run fills and drains the pipeline.

use crate::{Param, Target, helper, model};

/// The outputs of a tile, for one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct Rows {
    /// The rows of all samples.
    pub count: u32,
    /// The outputs in a row.
    pub width: u32,
}

/// The cycles of a worker's run of outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub(super) struct RunCycles {
    /// For each output.
    pub output: u32,
    /// Besides those, for a run of one output.
    pub single: u32,
    /// For a run of several that is too short for the pipelined loop.
    pub short: u32,
    /// For any other run.
    pub long: u32,
    /// The fewest outputs that the pipelined loop takes.
    pub pipelined: u32,
}

#[helper]
impl RunCycles {
    pub(super) const fn overhead(self, outputs: u32) -> u32 {
        if outputs == 0 {
            0
        } else if outputs == 1 {
            self.single
        } else if outputs < self.pipelined {
            self.short
        } else {
            self.long
        }
    }

    /// The cycles of all runs of one worker.
    pub(super) const fn of_worker(self, target: &Target, rows: Rows, worker: u32) -> u64 {
        let (from, to) = (worker * rows.count, (worker + 1) * rows.count);
        let row_ends = to / target.workers - from / target.workers;
        let start = from % target.workers * rows.width / target.workers;
        let end = to % target.workers * rows.width / target.workers;
        let outputs = row_ends * rows.width + end - start;
        let overhead = if row_ends == 0 {
            self.overhead(outputs)
        } else {
            let whole_rows = (row_ends - 1) * self.overhead(rows.width);
            self.overhead(rows.width - start) + whole_rows + self.overhead(end)
        };
        outputs * self.output + overhead
    }

    /// The cycles of the worker that takes longest.
    pub(super) const fn of_slowest(self, target: &Target, rows: Rows) -> u64 {
        (0..target.workers)
            .map(|worker| self.of_worker(target, rows, worker))
            .max()
            .unwrap()
    }
}

/// The runs of the slowest worker.
///
/// The last worker has the most outputs, in the fewest runs that could hold them. The loops count
/// that much, which a planner can bound well, and the last cost is what the slowest takes beyond it.
#[model]
pub(super) const fn runs(target: &Target, rows: Rows, cycles: RunCycles) -> u64 {
    let (overhead, outputs) = (cycles.single.min(cycles.long), rows.count * rows.width);
    #[split(target.workers)]
    'run: for _ in 0..rows.count {
        cost!(overhead, "fill and drain");
    }
    #[split(target.workers)]
    'output: for _ in 0..outputs {
        cost!(cycles.output, "multiply");
    }
    let counted = overhead * rows.count.div_ceil(target.workers)
        + cycles.output * outputs.div_ceil(target.workers);
    cost!(
        cycles.of_slowest(target, rows).saturating_sub(counted),
        "cut and short runs"
    );
}
