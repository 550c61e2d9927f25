//! Summing the partial results of tiles that share the input channels or the kernel.

use super::float_bit;
use crate::{
    DataType, Param, Target,
    estimators::{cast, reduce},
    helper, model,
};

/// The least depth that is reduced in two stages, which keeps the code of the exchange small.
pub const TWO_STAGES: u32 = 16;
/// The least that is reduced in three.
const THREE_STAGES: u32 = 125;

/// The first memory element of a tile, and the last.
const FIRST_ELEMENT_BYTES: u32 = 16 * 1024;
const LAST_ELEMENT_BYTES: u32 = 32 * 1024;

/// How many partial results are left after each stage of a reduction. After the last it is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct ReduceStages {
    /// After the first stage.
    pub first: u32,
    /// After the second.
    pub second: u32,
}

/// The depth to leave after the first of two stages, for the fewest messages in all.
#[helper]
const fn middle_depth(depth: u32) -> u32 {
    let root = depth.isqrt();
    root + (depth >= root * (root + 1)) as u32
}

/// The depth to the power of 2/3, rounded down. Six steps settle it for any depth up to 21,000.
#[helper]
const fn two_thirds_power(depth: u32) -> u64 {
    let mut power: u64 = depth / 5;
    for _ in 0..6 {
        power = (depth * depth * power).isqrt().isqrt();
    }
    power
}

#[helper]
impl ReduceStages {
    /// The stages in which a tile receives the fewest messages.
    pub const fn of(depth: u32) -> ReduceStages {
        if depth < TWO_STAGES {
            ReduceStages {
                first: 1,
                second: 1,
            }
        } else if depth < THREE_STAGES {
            ReduceStages {
                first: middle_depth(depth),
                second: 1,
            }
        } else {
            let low = two_thirds_power(depth);
            let high = low + 1;
            let (after_low, after_high) = (middle_depth(low), middle_depth(high));
            // A stage from `a` to `b` takes `a / b` messages. These are over a common denominator.
            let scale = low * high * after_low * after_high;
            let by_low = scale / low * depth + scale / after_low * low + scale * after_low;
            let by_high = scale / high * depth + scale / after_high * high + scale * after_high;
            if by_low < by_high {
                ReduceStages {
                    first: low,
                    second: after_low,
                }
            } else {
                ReduceStages {
                    first: high,
                    second: after_high,
                }
            }
        }
    }
}

/// How many partial results each stage of a reduction sums into one. A stage that is not needed has 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct FanIns {
    /// Of the first stage.
    pub first: u32,
    /// Of the second.
    pub second: u32,
    /// Of the third.
    pub third: u32,
}

#[helper]
impl FanIns {
    /// Those of [`ReduceStages::of`] this depth.
    pub const fn of(depth: u32) -> FanIns {
        require!(depth > 0, "there must be a partial result");
        let stages = ReduceStages::of(depth);
        let first = depth.div_ceil(stages.first);
        let left = depth.div_ceil(first);
        let second = left.div_ceil(stages.second);
        FanIns {
            first,
            second,
            third: left.div_ceil(second),
        }
    }
}

/// Where the partial results of [`reduce_contiguous()`] lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum Memory {
    /// Anywhere.
    Any,
    /// In interleaved memory, which doubles the width of a load.
    Interleaved,
}

/// Adds `depth` partial results that lie end to end to the tile's own. It takes whole vectors only.
#[model]
pub const fn reduce_contiguous(
    target: &Target,
    partials: DataType,
    output: DataType,
    memory: Memory,
    outputs: u32,
    depth: u32,
) -> u64 {
    let float = float_bit(partials);
    cost!(33, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(20, "entry");
        #[split(target.workers)]
        'vector: for _ in 0..outputs / (8 >> float) {
            cost!(9 - 2 * float + float_bit(output), "start and store");
            'partial: for _ in 0..depth {
                cost!(
                    if memory == Memory::Interleaved { 1 } else { 2 },
                    "accumulate"
                );
            }
        }
    }
}

/// One stage of a reduction. It uses the quicker vertex if what it receives can lie in one block,
/// which PopLibs keeps under a sixteenth of the memory.
#[model]
const fn reduce_stage(
    target: &Target,
    partials: DataType,
    output: DataType,
    outputs: u32,
    depth: u32,
) -> u64 {
    let float = float_bit(partials);
    let room = target.bytes_per_tile.saturating_sub(LAST_ELEMENT_BYTES) / 16;
    let most_bytes = room.saturating_sub(1) / FIRST_ELEMENT_BYTES * FIRST_ELEMENT_BYTES;
    let received = depth.saturating_sub(1);
    if most_bytes > 0
        && outputs % (8 >> float) == 0
        && received * outputs * (2 << float) <= most_bytes
    {
        reduce_contiguous(target, partials, output, Memory::Any, outputs, received);
    } else {
        reduce(target, partials, output, outputs, depth);
    }
}

/// A tile's part in summing `depth` partial results, in up to three stages. It ends with `outputs`.
#[model]
pub const fn reduce_in_stages(
    target: &Target,
    partials: DataType,
    output: DataType,
    outputs: u32,
    depth: u32,
) -> u64 {
    let fan_ins = FanIns::of(depth);
    if depth == 1 {
        if partials != output {
            cast(
                target,
                outputs,
                4 >> float_bit(partials),
                4 >> float_bit(output),
            );
        }
    } else if depth < TWO_STAGES {
        reduce_stage(target, partials, output, outputs, depth);
    } else {
        let first = (outputs * depth).div_ceil(fan_ins.first);
        let second = first.div_ceil(fan_ins.second);
        reduce_stage(target, partials, partials, first, fan_ins.first);
        if depth < THREE_STAGES {
            reduce_stage(target, partials, output, second, fan_ins.second);
        } else {
            reduce_stage(target, partials, partials, second, fan_ins.second);
            reduce_stage(
                target,
                partials,
                output,
                second.div_ceil(fan_ins.third),
                fan_ins.third,
            );
        }
    }
}
