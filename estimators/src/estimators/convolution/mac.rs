//! The vertices that do without the matrix unit.

use super::{Grains, Rows, Window, float_bit, floats};
use crate::{DataType, Param, Target, helper, model};

/// The rows that are left once each worker has as many whole ones, cut evenly among the workers.
#[derive(Clone, Copy, Param)]
struct Leftover {
    /// The pieces that each such row is cut into.
    cuts: u32,
    /// The pieces that a worker takes.
    pieces: u32,
}

#[helper]
const fn leftover(target: &Target, rows: u32) -> Leftover {
    let left = rows % target.workers;
    let common = left.gcd(target.workers);
    Leftover {
        cuts: target.workers / common,
        pieces: left / common,
    }
}

/// Which kernels a horizontal MAC vertex takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum MacKernel {
    /// Any.
    Any,
    /// One weight, with one row of outputs. PopLibs has this for half inputs and float partials.
    Pointwise,
}

/// A variant of the horizontal MAC vertex, which takes dot products along the input channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct HorizontalMac {
    /// The type of the inputs and the weights.
    pub input: DataType,
    /// The type of the partial sums.
    pub partials: DataType,
    /// The input channels in a grain.
    pub input_grain: u32,
    /// The output channels in a grain.
    pub output_grain: u32,
    /// Which kernels it takes.
    pub kernels: MacKernel,
}

#[helper]
impl HorizontalMac {
    /// One dot product, or with half partials two that run together.
    const fn dot_product(self) -> u64 {
        let (is_float, has_float_partials) = floats(self.input, self.partials);
        let (lanes, channels) = (
            if is_float { 2 } else { 4 },
            if has_float_partials { 1 } else { 2 },
        );
        let overhead = 4 * channels + 2 + is_float as u32;
        // Short of a whole vector, an input and a weight cannot be loaded at once.
        let width = self.input_grain.gcd(lanes);
        if width == lanes {
            overhead + self.input_grain / width
        } else {
            overhead + channels + 2 * (self.input_grain / width)
        }
    }

    /// The cycles that a worker saves on each weight by keeping its state.
    const fn kept_state(self, ty: DataType) -> u32 {
        if self.kernels == MacKernel::Pointwise {
            15
        } else if ty == DataType::Half {
            6
        } else {
            0
        }
    }
}

/// The horizontal MAC vertex, without the [zeroing](super::zero_outputs()) of its outputs.
#[model]
pub const fn horizontal_mac(
    target: &Target,
    vertex: HorizontalMac,
    grains: Grains,
    weights: u32,
    rows: Rows,
) -> u64 {
    let (is_float, has_float_partials) = floats(vertex.input, vertex.partials);
    let entry = if is_float { 58 } else { 65 };

    cost!(
        if vertex.kernels == MacKernel::Pointwise {
            entry - 10
        } else {
            entry
        },
        "supervisor"
    );
    #[barrel(target.workers)]
    'worker: {
        cost!(if has_float_partials { 9 } else { 10 }, "set up zeroing");
        cost!(vertex.kept_state(vertex.partials), "set up state");
    }
    'group: for _ in 0..grains.groups {
        cost!(23, "overhead");
        'input: for _ in 0..grains.inputs {
            cost!(15, "overhead");
            'output: for _ in 0..grains.outputs {
                cost!(10, "overhead");
                horizontal_mac_workers(target, vertex, weights, rows);
            }
        }
    }
}

/// The workers of [`horizontal_mac()`], for one grain of inputs and one of outputs.
#[model]
pub const fn horizontal_mac_workers(
    target: &Target,
    vertex: HorizontalMac,
    weights: u32,
    rows: Rows,
) -> u64 {
    require!(
        rows.width > 0 && vertex.input_grain > 0,
        "there must be something to multiply"
    );
    let products = vertex
        .output_grain
        .div_ceil(2 >> float_bit(vertex.partials));
    let (per_row, overhead) = if vertex.kernels == MacKernel::Any {
        (19, 7)
    } else if products == 1 {
        (14, 2)
    } else {
        (13, 7)
    };
    let per_output = overhead + products * vertex.dot_product();
    // Each piece of a row is rounded up, so a worker may get a few outputs more than its share.
    let left = leftover(target, rows.count);
    let rounded = left.pieces * (rows.width + left.cuts - 1) / left.cuts;
    let extra = rounded.saturating_sub((left.pieces * rows.width).div_ceil(left.cuts));

    #[barrel(target.workers)]
    'worker: {
        cost!(16, "entry");
        'weight: for _ in 0..weights {
            cost!(16 - vertex.kept_state(vertex.input), "overhead");
            #[split(target.workers)]
            'row: for _ in 0..rows.count {
                cost!(per_row, "overhead");
            }
            #[split(target.workers)]
            'output: for _ in 0..rows.count * rows.width {
                cost!(per_output, "multiply");
            }
            cost!(extra * per_output, "rounding");
        }
    }
}

/// A variant of the vertical MAC vertex, whose vectors run across groups. Its inputs are halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct VerticalMac {
    /// The type of the partial sums.
    pub partials: DataType,
    /// The groups in a grain: 4, 8 or 16.
    pub group_grain: u32,
}

/// The vertical MAC vertex, for one output channel with `outputs` in all samples.
///
/// Each worker has `sums` partial sums of its own, one for each output of each group in a grain.
#[model]
pub const fn vertical_mac(
    target: &Target,
    vertex: VerticalMac,
    grains: Grains,
    kernel: Window,
    outputs: u32,
    sums: u32,
) -> u64 {
    require!(grains.outputs == 1, "the vertex takes one output channel");
    cost!(100 + float_bit(vertex.partials), "supervisor");
    'group: for _ in 0..grains.groups {
        cost!(32, "overhead");
        vertical_mac_zero(vertex.partials, sums);
        'input: for _ in 0..grains.inputs {
            cost!(24, "overhead");
            vertical_mac_workers(target, vertex, kernel, outputs);
        }
        vertical_mac_sum(target, vertex, sums);
    }
}

/// The workers of [`vertical_mac()`], for one input channel.
#[model]
pub const fn vertical_mac_workers(
    target: &Target,
    vertex: VerticalMac,
    kernel: Window,
    outputs: u32,
) -> u64 {
    require!(
        matches!(vertex.group_grain, 4 | 8 | 16),
        "a grain has 4, 8 or 16 groups"
    );
    require!(kernel.width > 0, "there must be something to multiply");
    let (float, eights) = (float_bit(vertex.partials), vertex.group_grain / 8);
    let (entry, per_row) = if eights > 0 && float == 0 {
        (1 + 12 * eights, 25 * eights)
    } else {
        (18 + float, 13 + 2 * float)
    };
    let per_weight = if eights > 0 { 3 * eights } else { 2 };
    let left = leftover(target, outputs);

    #[barrel(target.workers)]
    'worker: {
        cost!(entry, "entry");
        'kernel_row: for _ in 0..kernel.height {
            'output: for _ in 0..outputs / target.workers {
                cost!(per_row, "load and store sums");
                cost!(per_weight * (kernel.width - 1), "multiply");
            }
            'piece: for _ in 0..left.pieces {
                cost!(per_row, "load and store sums");
                cost!(per_weight * ((kernel.width - 1) / left.cuts), "multiply");
            }
        }
    }
}

/// Zeroes the partial sums of a worker of [`vertical_mac()`].
#[model]
pub const fn vertical_mac_zero(partials: DataType, sums: u32) -> u64 {
    cost!(4, "entry");
    'vector: for _ in 0..sums.div_ceil(4 >> float_bit(partials)) {
        cost!(1, "store");
    }
}

/// Adds up the partial sums of the workers of [`vertical_mac()`].
#[model]
pub const fn vertical_mac_sum(target: &Target, vertex: VerticalMac, sums: u32) -> u64 {
    let float = float_bit(vertex.partials);
    let per_grain = 7 + 2 * float + (1 + float) * (target.workers - 1);
    cost!(10 - float, "entry");
    cost!(
        per_grain * sums.div_ceil(target.workers) / vertex.group_grain,
        "add"
    );
}

/// One worker multiplies `width` inputs by each weight of `grains` of `grain` channels.
#[model]
pub const fn outer_product(input: DataType, grains: u32, grain: u32, width: u32) -> u64 {
    let float = float_bit(input);
    let lanes = 4 >> float;
    // The pipelined loop needs three whole vectors, and a stride that fits its field.
    let is_pipelined = grain % lanes == 0 && grain / lanes >= 3 && grain / lanes < 511;

    cost!(25, "entry");
    'grain: for _ in 0..grains {
        cost!(10 + float, "overhead");
        'input: for _ in 0..width {
            if is_pipelined {
                cost!(3 + grain / lanes, "multiply vectors");
            } else {
                cost!(10 + grain * (5 - float) / 2, "multiply elements");
            }
        }
    }
}
