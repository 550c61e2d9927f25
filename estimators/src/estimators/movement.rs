//! Vertices that move data: gathering, zeroing, casting, reducing and transposing.

use super::float_bit;
use crate::{DataType, Estimates, Param, Target, model};

/// Gathers a sparse matrix's values by index.
#[model]
pub const fn gather(target: &Target, input: DataType, indices: u32) -> u64 {
    /// The cycles for 0 to 3 elements that fill no vector, for half and for float. After any vectors
    /// they cost less, as the worker that takes them has one vector fewer.
    const REMAINDER: [[[u8; 4]; 2]; 2] = [
        [[0, 10, 10, 14], [0, 5, 5, 9]],
        [[0, 5, 0, 0], [0, 2, 0, 0]],
    ];
    let float = float_bit(input);
    let (lanes, per_vector) = (4 >> float, [5, 3][float]);
    let vectors = indices / lanes;

    cost!(18, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(23, "entry");
        #[split(target.workers)]
        'vector: for _ in 0..vectors {
            cost!(per_vector, "gather");
        }
        cost!(vectors.min(1) * [3, 2][float], "fill the pipeline");
        cost!(
            REMAINDER[float][vectors.min(1)][indices % lanes],
            "remainder"
        );
    }
}

/// How a sparse matrix holds its non-zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum Sparsity {
    /// One by one.
    Element,
    /// In square blocks.
    Block,
}

/// Zeroes the partial sums ahead of a sparse multiply. `count` is one worker's share of them.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// use cyclecast::{DataType, Target, estimators::*};
///
/// assert_eq!(zero_partials(&Target::MK2, DataType::Float, Sparsity::Element, 1000), 3090);
/// assert_eq!(zero_partials(&Target::MK2.poplibs(), DataType::Float, Sparsity::Element, 1000), 6000);
/// ```
#[model]
pub const fn zero_partials(
    target: &Target,
    partials: DataType,
    sparsity: Sparsity,
    count: u32,
) -> u64 {
    let lanes = 4 >> float_bit(partials);

    #[barrel(target.workers)]
    'worker: {
        if target.estimates == Estimates::Poplibs {
            cost!(count, "PopLibs returns the count");
        } else {
            cost!(if sparsity == Sparsity::Block { 3 } else { 5 }, "entry");
            'vector: for vector in 0..count.div_ceil(lanes) {
                if vector == 0 {
                    cost!(10, "set up");
                }
                cost!(1, "store");
            }
        }
    }
}

/// Casts elements, given how many a load takes and how many a store takes.
#[model]
pub const fn cast(target: &Target, elements: u32, load_lanes: u32, store_lanes: u32) -> u64 {
    let lanes = load_lanes.min(store_lanes);
    require!(lanes > 0, "a vector holds at least one element");

    #[barrel(target.workers)]
    'worker: {
        cost!(26, "entry");
        #[split(target.workers)]
        'vector: for _ in 0..elements.div_ceil(lanes) {
            cost!(1, "load and store");
        }
    }
}

/// Sums `depth` partial results into each of `outputs`.
///
/// A last round with idle workers is priced as a short one if any outputs fill no vector, so a few
/// more outputs can cost less.
#[model]
pub const fn reduce(
    target: &Target,
    partials: DataType,
    output: DataType,
    outputs: u32,
    depth: u32,
) -> u64 {
    let float = float_bit(partials);
    let (lanes, per_vector, per_piece) = (8 >> float, [8, 6][float], [11, 13][float]);
    let store = float_bit(output);
    // Outputs that fill no vector go in pieces of 4, 2 and 1.
    let left = outputs % lanes;
    let pieces = left - left / 2 - left / 4;
    let jobs = outputs / lanes + pieces;
    let short_rounds = (jobs % target.workers).min(1) & left.min(1);

    #[barrel(target.workers)]
    'worker: {
        cost!(32, "entry");
        'round: for _ in 0..jobs.div_ceil(target.workers) - short_rounds {
            cost!(per_vector + store, "start and store");
            'partial: for _ in 0..depth {
                cost!(3, "accumulate");
            }
        }
        'short_round: for _ in 0..short_rounds {
            cost!(per_piece, "start and store");
            'partial: for _ in 0..depth {
                cost!(2, "accumulate");
            }
        }
    }
}

/// Transposes `count` matrices that lie end to end, in square grains of 4 halves or 2 floats.
#[model]
#[inline(always)]
pub const fn transpose(
    target: &Target,
    input: DataType,
    count: u32,
    rows: u32,
    columns: u32,
) -> u64 {
    let float = float_bit(input);
    let (grain, per_grain) = (4 >> float, 4 - float);
    require!(
        count > 0 && rows > 0 && columns > 0,
        "there must be something to transpose"
    );
    require!(
        rows % grain == 0 && columns % grain == 0,
        "the sides must be whole grains"
    );

    cost!(7, "supervisor");
    // The first two grains of a run fill and drain the pipeline, and are in its overhead.
    #[barrel(target.workers)]
    'worker: {
        if columns > grain {
            cost!(29, "entry");
            #[split(target.workers)]
            'matrix: for _ in 0..count {
                cost!(18, "overhead");
                'row: for _ in 0..rows / grain {
                    cost!(12, "overhead");
                    'grain: for _ in 2..columns / grain {
                        cost!(per_grain, "transpose");
                    }
                }
            }
        } else if rows > grain {
            cost!(27, "entry");
            #[split(target.workers)]
            'column: for _ in 0..count {
                cost!(35, "overhead");
                'grain: for _ in 2..rows / grain {
                    cost!(per_grain, "transpose");
                }
            }
        } else {
            cost!(17, "entry");
            // Each worker fills and drains a pipeline of its own.
            'grain: for grain in 0..count.div_ceil(target.workers) {
                match grain {
                    0 => cost!(12, "fill"),
                    1 => cost!(8, "drain"),
                    _ => cost!(per_grain, "transpose"),
                }
            }
        }
    }
}

/// Transposes blocks ahead of the weight-gradient multiply.
#[model]
pub const fn block_transpose(
    target: &Target,
    input: DataType,
    side: u32,
    blocks: u32,
    z: u32,
) -> u64 {
    let float = float_bit(input);
    let (z_step, grain, per_grain) = (16 >> float, 4 >> float, [23, 12][float]);
    require!(z % z_step == 0, "z must fill whole steps");

    cost!(18, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(34, "entry");
        #[split(target.workers)]
        'block: for _ in 0..blocks {
            cost!(3, "overhead");
            'z: for _ in 0..z / z_step {
                cost!(3, "overhead");
                'grain: for _ in 0..side / grain {
                    cost!(per_grain, "transpose");
                }
            }
        }
    }
}
