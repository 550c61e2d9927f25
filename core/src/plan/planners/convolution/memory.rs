//! The temporary memory of a convolution, in the phases of PopLibs' planner.

use super::{
    shape::{ConvShape, ConvSplit},
    tile::tile,
    vertex::ConvMethod,
};
use crate::{Estimates, Target, estimators::TWO_STAGES, model};

/// What SLIC's second buffer of sums is offset by, to lie in another bank than the first.
const SLIC_OFFSET_BYTES: u64 = 200;

/// The peak temporary memory of a tile of a convolution.
#[model(unit = bytes)]
pub fn convolution_memory(target: &Target, shape: &ConvShape, split: &ConvSplit) -> u64 {
    let tile = tile(target, shape, split);
    let (method, is_corrected) = (
        shape.vertex.method,
        target.estimates == Estimates::Corrected,
    );
    let bytes = shape.r#type.bytes();
    let sum_bytes = shape.vertex.vertex_partials.bytes();
    let field = tile.batch * tile.outer.outputs * tile.middle.outputs * tile.inner.outputs;
    let grain_bytes = field * (shape.vertex.gg * shape.vertex.go * sum_bytes);
    let is_rearranged = shape.is_sliced_badly && split.si * split.so > 1;
    let rearranged = if is_rearranged {
        bytes * shape.stored_weights.div_ceil(tile.count)
    } else {
        0
    };

    if split.broadcast {
        cost!(
            tile.copied.inputs + bytes * tile.operands.inputs,
            "broadcast"
        );
    }
    if is_rearranged {
        cost!(rearranged, "rearrangement");
    }
    if split.si > 1 {
        cost!(sum_bytes * tile.results, "add_in_place");
    }
    #[parallel]
    'peak: {
        'multiply: {
            if shape.kernel_multiple > 1 {
                cost!(
                    bytes * (tile.zeros.inputs + tile.zeros.weights),
                    "tile_level_transform"
                );
            }
            'compute: {
                if !split.broadcast {
                    cost!(bytes * tile.operands.inputs, "inputs");
                }
                cost!(bytes * tile.operands.weights, "weights");
                cost!(sum_bytes * tile.sums, "partials");
                if method == ConvMethod::Slic {
                    cost!(grain_bytes + SLIC_OFFSET_BYTES, "second buffer");
                } else if method == ConvMethod::Vmac && is_corrected {
                    cost!(grain_bytes * target.workers, "workers' sums");
                }
            }
        }
        'transform: {
            // A copy holds its source and its result at once.
            let inputs = if split.broadcast {
                0
            } else {
                tile.copied.inputs
            };
            cost!(
                2 * inputs.max(tile.copied.weights).max(tile.copied_outputs),
                "copy"
            );
        }
        'reduction: {
            // PopLibs overlooks the last stage, which may be the only one.
            if tile.depth >= if is_corrected { 2 } else { TWO_STAGES } {
                cost!(sum_bytes * tile.results * tile.depth, "partials");
            }
        }
        cost!(rearranged, "rearrangement");
    }
}
