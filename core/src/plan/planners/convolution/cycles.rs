//! The cycles of a convolution, in the phases of PopLibs' planner.

use super::{
    shape::{ConvField, ConvShape, ConvSplit, Rearrangement},
    tile::{Tile, tile},
    vertex::{ConvMethod, weights_per_unit},
};
use crate::{
    Estimates, Target,
    estimators::{
        Amp, FanIns, Grains, HorizontalMac, MacKernel, Rows, Slic, TWO_STAGES, VerticalMac,
        WeightLoads, Window, add_in_place, amp_1x1, amp_nx1, cast, dynamic_slice, horizontal_mac,
        outer_product, reduce_in_stages, slic, vertical_mac, zero_outputs,
    },
    helper, model,
    plan::planners::exchange,
};

/// A convolution on the tiles of an IPU.
#[model]
pub fn convolution_cycles(target: &Target, shape: &ConvShape, split: &ConvSplit) -> u64 {
    let tile = tile(target, shape, split);
    let steps = split.si * split.so;
    let rate = target.exchange_bytes_per_cycle;
    let is_poplibs = target.estimates == Estimates::Poplibs;
    let partials = shape.vertex.vertex_partials;
    let (bytes, sum_bytes) = (shape.r#type.bytes(), partials.bytes());
    // Neighbouring tiles differ in their output channels, so they receive the same inputs.
    let is_paired = target.shares_exchange_bus && split.po % 2 == 0;
    let input_exchange = exchange(
        bytes * received(tile.operands.inputs, split.po),
        rate,
        is_paired,
    );
    let weight_bytes = bytes * received(tile.operands.weights, tile.sharing_weights);
    let stored_weights = shape.stored_weights.div_ceil(tile.count);
    if shape.floor > 0 {
        require!(
            shape.floor <= tile.count * steps * compute(target, shape, tile),
            "PopLibs rejects a plan that multiplies faster than it expects"
        );
    }

    if split.broadcast {
        'broadcast: {
            cost!(
                rearrange(target, shape.input_copy, tile.copied.inputs),
                "rearrange inputs"
            );
            cost!(input_exchange, "receive inputs");
        }
    }
    if shape.is_sliced_badly && steps > 1 {
        'rearrangement: {
            cost!(
                exchange(bytes * stored_weights, rate, false),
                "receive weights"
            );
            cost!(stored_weights, "copy");
        }
    }
    'serial_split: for _ in 0..steps {
        if steps > 1 {
            'dynamic_slice: {
                if split.si > 1 {
                    dynamic_slice(
                        target,
                        shape.r#type,
                        1,
                        shape.stored_inputs.div_ceil(tile.count * steps),
                    );
                }
                dynamic_slice(target, shape.r#type, 1, stored_weights.div_ceil(steps));
            }
        }
        'transform: {
            if shape.input_copy.pieces > 0 && !split.broadcast {
                cost!(
                    rearrange(target, shape.input_copy, tile.copied.inputs),
                    "inputs"
                );
            }
            if shape.weight_copy.pieces > 0 {
                cost!(
                    rearrange(target, shape.weight_copy, tile.copied.weights),
                    "weights"
                );
            }
            if shape.output_copy.pieces > 0 {
                cost!(
                    rearrange(target, shape.output_copy, tile.copied_outputs),
                    "outputs"
                );
            }
        }
        'exchange: {
            if !split.broadcast {
                cost!(input_exchange, "inputs");
            }
            cost!(exchange(weight_bytes, rate, false), "weights");
            if is_poplibs || tile.depth > 1 {
                cost!(exchange(sum_bytes * tile.sums, rate, false), "partials");
            }
            if tile.depth >= TWO_STAGES {
                let fan_ins = FanIns::of(tile.depth);
                let left = tile.sums.div_ceil(fan_ins.first);
                let last = if fan_ins.third > 1 {
                    left.div_ceil(fan_ins.second)
                } else {
                    0
                };
                cost!(
                    exchange(sum_bytes * left, rate, false)
                        + exchange(sum_bytes * last, rate, false),
                    "later stages"
                );
            }
        }
        if shape.kernel_multiple > 1 {
            'tile_level_transform: {
                cost!(
                    exchange(bytes * tile.zeros.inputs, rate, is_paired),
                    "zeros in the inputs"
                );
                cost!(
                    exchange(bytes * tile.zeros.weights, rate, false),
                    "zeros in the weights"
                );
            }
        }
        compute(target, shape, tile);
        // With `si`, a cast that no reduction includes waits until after the last step.
        if tile.depth > 1 || split.si == 1 {
            'reduction: {
                reduce_in_stages(target, partials, shape.r#type, tile.results, tile.depth);
            }
        }
        if split.so > 1 {
            'dynamic_update: {
                // PopLibs divides the outputs of one step by the steps.
                dynamic_slice(
                    target,
                    partials,
                    1,
                    tile.results.div_ceil(if is_poplibs { steps } else { 1 }),
                );
            }
        }
        if split.si > 1 {
            'add_in_place: {
                add_in_place(target, partials, tile.results);
            }
        }
    }
    if split.si > 1 {
        'output_cast: {
            cast(target, tile.results, 8 / sum_bytes, 8 / bytes);
        }
    }
}

/// The elements that a tile must be sent. Those that several tiles need start evenly spread over them.
#[helper]
const fn received(elements: u64, tiles: u64) -> u64 {
    elements - elements / tiles
}

#[model]
const fn rearrange(target: &Target, copy: Rearrangement, bytes: u64) -> u64 {
    cost!((5 * bytes).div_ceil(copy.bytes_per_five_cycles), "copy");
    if copy.is_exchanged {
        exchange(bytes, target.exchange_bytes_per_cycle, false);
    }
}

#[helper]
impl ConvField {
    /// Under a dilated input, a weight reaches one output in so many.
    pub(super) const fn spacing(self, method: ConvMethod) -> u64 {
        match method {
            ConvMethod::Amp => self.input_dilation / self.input_dilation.gcd(self.stride),
            ConvMethod::Hmac => self.input_dilation,
            ConvMethod::Slic | ConvMethod::Vmac | ConvMethod::OuterProduct => 1,
        }
    }
}

/// The vertex of the busiest tile.
#[model]
const fn compute(target: &Target, shape: &ConvShape, tile: Tile) -> u64 {
    let (vertex, input, partials) = (shape.vertex, shape.r#type, shape.vertex.vertex_partials);
    let (outer, middle, inner) = (tile.outer, tile.middle, tile.inner);
    let grains = Grains {
        groups: tile.groups,
        inputs: tile.inputs,
        outputs: tile.outputs,
    };
    let kernel = Window {
        height: outer.weights * middle.weights,
        width: inner.weights,
    };
    let rows = Rows {
        count: tile.batch
            * outer.outputs.div_ceil(shape.outer.spacing(vertex.method))
            * middle.outputs.div_ceil(shape.middle.spacing(vertex.method)),
        width: inner.outputs.div_ceil(shape.inner.spacing(vertex.method)),
    };
    let outputs = tile.batch * outer.outputs * middle.outputs * inner.outputs;
    let is_one_row = kernel.height == 1 && outer.outputs * middle.outputs == 1;
    let is_pointwise = shape.allows_pointwise && is_one_row;

    match vertex.method {
        ConvMethod::Amp => {
            let amp = Amp {
                input,
                partials,
                units: vertex.units,
                output_grain: vertex.go,
                loads: WeightLoads::Narrow,
            };
            let stacked = weights_per_unit(input) / vertex.gi;
            if stacked == 1 && is_pointwise {
                amp_1x1(target, amp, grains, rows.width);
            } else {
                let kernel = Window {
                    height: outer.weights,
                    width: middle.weights * inner.weights,
                };
                zero_outputs(target, tile.groups * tile.outputs, outputs * vertex.go);
                amp_nx1(target, amp, grains, kernel, stacked, rows);
            }
        }
        ConvMethod::Slic => {
            require!(
                tile.inputs == 1,
                "SLIC needs one grain of input channels on a tile"
            );
            require!(
                tile.outputs == 1,
                "SLIC needs one grain of output channels on a tile"
            );
            let variant = Slic {
                partials,
                chains: vertex.units,
                group_grain: vertex.gg,
                stride: shape.inner.stride,
            };
            slic(target, variant, tile.groups, kernel, rows);
        }
        ConvMethod::Hmac => {
            let is_pointwise = input != partials && is_pointwise;
            let kernels = if is_pointwise {
                MacKernel::Pointwise
            } else {
                MacKernel::Any
            };
            let variant = HorizontalMac {
                input,
                partials,
                input_grain: vertex.gi,
                output_grain: vertex.go,
                kernels,
            };
            if !(is_pointwise && tile.inputs == 1) {
                zero_outputs(
                    target,
                    tile.groups * tile.outputs,
                    rows.count * inner.outputs * vertex.go,
                );
            }
            horizontal_mac(target, variant, grains, kernel.height * kernel.width, rows);
        }
        ConvMethod::Vmac => {
            // PopLibs counts the sums of one sample and one group.
            let sums = if target.estimates == Estimates::Poplibs {
                outer.outputs * middle.outputs * inner.outputs
            } else {
                outputs * vertex.gg
            };
            vertical_mac(
                target,
                VerticalMac {
                    partials,
                    group_grain: vertex.gg,
                },
                grains,
                kernel,
                outputs,
                sums,
            );
        }
        ConvMethod::OuterProduct => {
            require!(
                tile.batch == 1,
                "the outer product needs one sample on a tile"
            );
            require!(
                tile.inputs == 1,
                "the outer product needs one input channel on a tile"
            );
            require!(
                kernel.height * kernel.width == 1,
                "the outer product needs one weight on a tile"
            );
            require!(
                outer.outputs * middle.outputs == 1,
                "the outer product needs one row on a tile"
            );
            #[barrel(target.workers)]
            'worker: {
                outer_product(
                    input,
                    tile.groups * tile.outputs,
                    vertex.go,
                    inner.outputs.div_ceil(target.workers),
                );
            }
        }
    }
}
