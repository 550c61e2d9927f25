//! Multiplies whose non-zeros are square blocks.
//!
//! The tables here have a row for each size of block. Its columns are half input with half
//! partials, half with float, float with half, and float with float.

use super::{Buckets, SparseWork, grad_w_supervisor, search_buckets, skip_buckets};
use crate::{DataType, Param, Target, estimators::float_bit, helper, model};

/// The sizes of block that have codelets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum BlockSize {
    /// 4 by 4.
    X4,
    /// 8 by 8.
    X8,
    /// 16 by 16.
    X16,
}

impl BlockSize {
    /// The size with these sides, if it has codelets.
    ///
    /// ```
    /// # extern crate cyclecast_estimators as cyclecast;
    /// use cyclecast::estimators::BlockSize;
    ///
    /// assert_eq!(BlockSize::new(8, 8), Some(BlockSize::X8));
    /// assert_eq!(BlockSize::new(4, 8), None);
    /// ```
    pub const fn new(rows: u32, columns: u32) -> Option<Self> {
        match (rows, columns) {
            (4, 4) => Some(Self::X4),
            (8, 8) => Some(Self::X8),
            (16, 16) => Some(Self::X16),
            _ => None,
        }
    }
}

/// The blocks of a sparse matrix, and the type that their products are summed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct Blocks {
    /// Their size.
    pub size: BlockSize,
    /// The type of both operands.
    pub input: DataType,
    /// The type of the partial sums.
    pub partials: DataType,
}

/// Whether workers keep the output's pointer from one block of a row to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum RowPointer {
    /// They load it each time, as in the activation gradient.
    Reloaded,
    /// They keep it, as in the forward pass.
    Retained,
}

/// The column of the tables for these types.
#[helper]
#[inline(always)]
const fn types(blocks: Blocks) -> u64 {
    2 * float_bit(blocks.input) + float_bit(blocks.partials)
}

/// The conv units that work on these types.
#[helper]
#[inline(always)]
const fn conv_units(target: &Target, blocks: Blocks) -> u64 {
    let units = &target.conv_units;
    [
        units.half_half,
        units.half_float,
        units.float_float,
        units.float_float,
    ][types(blocks)]
}

#[derive(Clone, Copy, Param)]
struct Multiply {
    entry: u8,
    /// The overhead of a block, for a `z` of 0, 1, 2 and more.
    per_block: [u8; 4],
    per_z: u8,
}

const MULTIPLY: [[Multiply; 4]; 4] = {
    const fn of(entry: u8, [one, two, other]: [u8; 3], per_z: u8) -> Multiply {
        Multiply {
            entry,
            per_block: [other, one, two, other],
            per_z,
        }
    }
    let (large, large_half) = (of(23, [24, 25, 24], 4), of(22, [22, 23, 22], 4));
    [
        [
            of(26, [15, 16, 17], 2),
            of(26, [17, 18, 19], 2),
            of(26, [15, 16, 17], 4),
            of(26, [14; 3], 4),
        ],
        [
            of(23, [19, 20, 20], 4),
            of(20, [22, 23, 23], 4),
            of(23, [19, 20, 20], 8),
            of(23, [22, 22, 23], 8),
        ],
        [large_half, large, large_half, large],
        // 16 by 16 in two passes.
        [large; 4],
    ]
};

/// The forward pass or the activation gradient. `work` is the slowest worker's.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// use cyclecast::{DataType, Target, estimators::*};
///
/// let buckets = Buckets { count: 1, matching: 1, subgroups: 1 };
/// let blocks = Blocks { size: BlockSize::X4, input: DataType::Half, partials: DataType::Float };
/// let work = SparseWork { x: 1, y: &[1], z: 4 };
/// assert_eq!(block_multiply(&Target::MK2, buckets, work, blocks, RowPointer::Reloaded), 481);
/// ```
#[model]
#[inline(always)]
pub const fn block_multiply(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    blocks: Blocks,
    pointer: RowPointer,
) -> u64 {
    /// The 64-bit words in a block, by size and then for half and float.
    const WORDS: [[u8; 2]; 3] = [[4, 8], [16, 32], [64, 128]];
    let (large, units) = (blocks.size == BlockSize::X16, conv_units(target, blocks));
    require!(
        (units % 8 == 0 && 0 < units && units <= 16)
            || !large
            || blocks.partials == DataType::Float,
        "16x16 blocks with half partials need 8 or 16 conv units"
    );
    let second_pass = (large & (units == 8)) as u64;
    let codelet = &MULTIPLY[blocks.size as u64 + second_pass][types(blocks)];
    let per_block = codelet.per_block[work.z.min(3)];
    let words = WORDS[blocks.size as usize][float_bit(blocks.input)];
    let retained = pointer as u64;

    'supervisor: {
        cost!(42, "entry");
        skip_buckets(buckets, 33);
        search_buckets(buckets, 46, 56);
    }
    #[barrel(target.workers)]
    'worker: {
        cost!(codelet.entry, "entry");
    }
    'x: for _ in 0..work.x {
        cost!(retained, "keep the pointer");
        'row: for count in work.y {
            'block: for _ in 0..count {
                cost!(3 + words, "load the weights");
                'pass: for _ in 0..1 + second_pass {
                    cost!(12, "run the workers");
                    #[barrel(target.workers)]
                    'worker: {
                        cost!(per_block - 3 * retained, "overhead");
                        'z: for _ in 0..work.z {
                            cost!(codelet.per_z, "multiply");
                        }
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy, Param)]
struct GradW {
    entry: u8,
    per_x: u8,
    per_block: u16,
    per_z: u8,
}

const GRAD_W: [[GradW; 4]; 3] = {
    const fn of(entry: u8, per_x: u8, per_block: u16, per_z: u8) -> GradW {
        GradW {
            entry,
            per_x,
            per_block,
            per_z,
        }
    }
    let (medium_half, medium_float) = (of(26, 9, 113, 24), of(24, 7, 208, 48));
    let (large_half, large_float) = (of(27, 9, 441, 96), of(27, 9, 505, 96));
    [
        [
            of(26, 9, 29, 6),
            of(26, 9, 33, 6),
            of(26, 9, 29, 6),
            of(27, 9, 45, 12),
        ],
        [medium_half, medium_half, medium_float, medium_float],
        [large_half, large_float, large_half, large_float],
    ]
};

/// The weight gradient, by vector instructions. `work` is the slowest worker's.
#[model]
#[inline(always)]
pub const fn block_multiply_grad_w(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    blocks: Blocks,
) -> u64 {
    let narrows = (blocks.input == DataType::Float) & (blocks.partials == DataType::Half);
    require!(
        !narrows || blocks.size != BlockSize::X8,
        "8x8 blocks of float need float partials"
    );
    let codelet = &GRAD_W[blocks.size as usize][types(blocks)];

    grad_w_supervisor(buckets);
    #[barrel(target.workers)]
    'worker: {
        cost!(codelet.entry, "entry");
        'x: for _ in 0..work.x {
            cost!(codelet.per_x, "overhead");
            'row: for count in work.y {
                'block: for _ in 0..count {
                    cost!(codelet.per_block, "overhead");
                    'z: for _ in 0..work.z {
                        cost!(codelet.per_z, "multiply");
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy, Param)]
struct Amp {
    entry: u8,
    /// What the supervisor takes to load the weights and run the workers.
    run: u8,
    /// What a worker takes for a step of `z`, and how much more for the first.
    per_step: u8,
    first_step: u8,
}

const AMP: [[Amp; 4]; 4] = {
    const fn of(entry: u8, run: u8, per_step: u8, first_step: u8) -> Amp {
        Amp {
            entry,
            run,
            per_step,
            first_step,
        }
    }
    let (small_float, medium_half, medium_float) =
        (of(5, 16, 19, 1), of(5, 24, 23, 4), of(5, 24, 31, 2));
    let (twice_half, twice_float) = (of(5, 49, 56, 2), of(6, 49, 60, 2));
    [
        [of(5, 16, 14, 1), of(5, 16, 15, 2), small_float, small_float],
        [medium_half, medium_half, medium_float, medium_float],
        [of(5, 40, 28, 4); 4],
        // 16 by 16 in two passes.
        [twice_half, twice_float, twice_half, twice_float],
    ]
};

/// The weight gradient, on the matrix unit. `work` is the whole tile's.
#[model]
#[inline(always)]
pub const fn block_multiply_grad_w_amp(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    blocks: Blocks,
) -> u64 {
    let (large, float) = (blocks.size == BlockSize::X16, float_bit(blocks.input));
    require!(!(large & (float == 1)), "16x16 blocks need half input");
    require!(work.x > 0 && work.z > 0, "there must be a row and a column");
    let second_pass = (conv_units(target, blocks) == 4 && large) as u64;
    let codelet = &AMP[blocks.size as u64 + second_pass][types(blocks)];
    let steps = work.z.div_ceil(16 >> float);

    grad_w_supervisor(buckets);
    cost!(15, "first of x");
    #[barrel(target.workers)]
    'worker: {
        cost!(codelet.entry, "entry");
    }
    'x: for _ in 0..work.x {
        cost!(8, "overhead");
        'row: for count in work.y {
            require!(count > 0, "every row has at least one block");
            cost!(22, "first block");
            'block: for _ in 0..count {
                cost!(21, "overhead and first step");
                #[barrel(target.workers)]
                'worker: {
                    cost!(codelet.first_step, "first step");
                }
                'z: for _ in 0..steps {
                    cost!(4 + codelet.run, "load weights and run");
                    #[barrel(target.workers)]
                    'worker: {
                        cost!(codelet.per_step, "multiply");
                    }
                }
            }
        }
    }
}
