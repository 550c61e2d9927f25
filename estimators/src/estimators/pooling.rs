//! The pooling vertex.

use crate::{Estimates, Param, Target, helper, model};

/// How a window becomes one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum PoolOp {
    /// Its largest element.
    Max,
    /// Its sum or its mean.
    #[cfg_attr(feature = "serde", serde(alias = "sum"))]
    Average,
}

/// The direction of a pass through a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Pass {
    /// Activations.
    Forward,
    /// Gradients.
    Backward,
}

/// A pooling vertex, apart from its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct PoolVertex {
    /// What it computes.
    pub op: PoolOp,
    /// Its pass. A backward vertex reads the forward activations too.
    pub pass: Pass,
    /// The output positions that it initialises.
    pub outputs: u32,
    /// The groups of channels.
    pub groups: u32,
    /// The 64-bit vectors in each group.
    pub vectors: u32,
    /// The cycles that it takes to unpack each pointer.
    pub unpack: UnpackCycles,
}

/// What it costs to unpack the vertex's pointers, which depends on how Poplar laid them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct UnpackCycles {
    /// The input.
    pub input: u32,
    /// The output.
    pub output: u32,
    /// The workers' ends.
    pub ends: u32,
    /// The work list.
    pub work_list: u32,
}

impl UnpackCycles {
    /// What to assume before the layouts are known.
    pub const PLANNING: Self = Self {
        input: 2,
        output: 2,
        ends: 2,
        work_list: 2,
    };
}

/// The rows of work, and which worker takes which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct WorkList<'a> {
    /// For each worker, how many rows it and those before it take.
    pub ends: &'a [u16],
    /// The items of each row. An item's length is one less than the elements that it covers.
    pub rows: &'a [&'a [u16]],
    /// How a row holds an item.
    pub items: WorkItems,
}

/// How a row of a [`WorkList`] holds an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum WorkItems {
    /// As its length alone, which is all that a planner knows.
    Lengths,
    /// As the vertex does: two offsets, and then the length.
    Triples,
}

/// A pooling vertex on its work list. The slowest worker counts.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// use cyclecast::{Target, estimators::*};
///
/// let unpack = UnpackCycles::PLANNING;
/// let vertex = PoolVertex { op: PoolOp::Max, pass: Pass::Forward, outputs: 8, groups: 1, vectors: 2, unpack };
/// let work = WorkList { ends: &[1, 2, 2, 2, 2, 2], rows: &[&[3; 4], &[3; 4]], items: WorkItems::Lengths };
/// assert_eq!(pool(&Target::MK2, &vertex, work), 1759);
/// ```
#[model]
pub const fn pool(target: &Target, vertex: &PoolVertex, work: WorkList<'_>) -> u64 {
    require!(target.workers > 0, "a target has at least one worker");
    require!(
        vertex.groups > 0,
        "a vertex has at least one group of channels"
    );
    require!(
        work.ends.len() >= target.workers,
        "every worker needs an entry in `ends`"
    );
    let (share, extra) = pool_stores(target, vertex.outputs, vertex.vectors);

    cost!(13, "supervisor");
    // The assembly is written for six contexts, however many have work.
    #[barrel(6)]
    #[parallel]
    'worker: for worker in 0..target.workers {
        let first = if worker == 0 {
            0
        } else {
            work.ends[worker - 1]
        };
        let end = work.ends[worker];
        require!(
            first <= end && end <= work.rows.len(),
            "`ends` must rise, and stay within the rows"
        );

        cost!(
            24 + vertex.unpack.output + vertex.unpack.ends,
            "entry and exit"
        );
        'clear: for _ in 0..vertex.groups {
            cost!(4, "overhead");
            cost!(share + (worker < extra) as u64, "store");
        }
        if first < end {
            match work.items {
                WorkItems::Lengths => pool_rows(vertex, &work.rows[first..end], 1),
                WorkItems::Triples => pool_rows(vertex, &work.rows[first..end], 3),
            }
        }
    }
}

/// The vectors that each worker of a pooling vertex clears, and how many workers clear one more.
#[helper]
#[inline(always)]
pub const fn pool_stores(target: &Target, outputs: u64, vectors: u64) -> (u64, u64) {
    let share = outputs * vectors / target.workers;
    let extra = match target.estimates {
        Estimates::Corrected => outputs * vectors % target.workers,
        // PopLibs leaves the vectors out of this difference, which then mostly wraps.
        Estimates::Poplibs if outputs < share * target.workers => target.workers,
        Estimates::Poplibs => outputs - share * target.workers,
    };
    (share, extra)
}

/// One worker's rows, whose items are `width` numbers each.
#[model]
#[inline(always)] // So that `width` is a constant.
const fn pool_rows(vertex: &PoolVertex, rows: &[&[u16]], width: u8) -> u64 {
    let (next_group, start_run, per_element) = match (vertex.pass, vertex.op) {
        (Pass::Backward, _) => (6, 10, 5),
        (Pass::Forward, PoolOp::Max) => (4, 7, 3),
        (Pass::Forward, PoolOp::Average) => (4, 8, 3),
    };

    cost!(9 + 2 * vertex.unpack.work_list, "find the work list");
    if vertex.op == PoolOp::Average {
        cost!(1, "load the scale");
    }
    if vertex.pass == Pass::Backward {
        cost!(
            6 + vertex.unpack.output + vertex.unpack.input,
            "find the activations"
        );
    }
    'row: for row in rows {
        require!(row.len() % width == 0, "a row must hold whole triples");
        cost!(15, "overhead");
        'item: for item in row.chunks_exact(width) {
            cost!(23, "overhead");
            'group: for group in 0..vertex.groups {
                if group > 0 {
                    cost!(next_group, "move pointers");
                }
                cost!(2, "overhead");
                'vector: for _ in 0..vertex.vectors {
                    cost!(start_run, "overhead and first element");
                    'element: for _ in 0..item[width - 1] {
                        cost!(per_element, "pool");
                    }
                }
            }
        }
    }
}

/// The cost of one more vector, as a planner's rule of thumb.
#[model]
pub const fn pool_vector(op: PoolOp, pass: Pass) -> u64 {
    cost!(3, "pool");
    if op == PoolOp::Max && pass == Pass::Backward {
        cost!(2, "compare activations");
    }
}

/// The cost of one more row, as a planner's rule of thumb.
#[model]
pub const fn pool_row() -> u64 {
    cost!(30, "overhead");
}
