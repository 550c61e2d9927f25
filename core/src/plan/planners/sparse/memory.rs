//! The temporary memory of a sparse layer: that of its largest phase.

use super::{
    layer::{SparseFc, SparseSplit},
    tile::*,
};
use crate::{Target, model};

/// The temporary memory of a tile of a sparse fully connected layer, at its peak.
#[model(unit = bytes)]
pub fn sparse_fc_memory(target: &Target, layer: &SparseFc, split: SparseSplit) -> u64 {
    let (division, pz) = (layer.divided(target, split), split.pz);
    let Division { x, y, tile, values } = division;
    let index = layer.index_bytes(target, &division, false);

    #[parallel]
    'peak: {
        'forward: {
            product_memory(layer, tile, (x, y), pz, values + index, 0);
        }
        if layer.grad_a {
            'grad_a: {
                let index = layer.index_bytes(target, &division, true);
                let transposed = if layer.block > 1 { values } else { 0 };
                product_memory(layer, tile, (y, x), pz, values + index, transposed);
            }
        }
        if layer.grad_w {
            grad_w_memory(layer, split, tile, (x, y), index);
        }
    }
}

#[model(unit = bytes)]
const fn product_memory(
    layer: &SparseFc,
    tile: Tile,
    sides: (Side, Side),
    pz: u64,
    bucket: u64,
    transposed: u64,
) -> u64 {
    let (outputs, inputs) = sides;
    let (size, casts) = (layer.r#type.bytes(), layer.r#type != layer.partials);
    let elements = dense(layer, tile, outputs);
    let partials = elements * layer.partials.bytes();
    // Otherwise the sums go straight to the result.
    let held = if casts || pz > 1 { partials } else { 0 };

    #[parallel]
    'peak: {
        'compute: {
            cost!(fetched(layer, tile, inputs), "dense operand");
            cost!(held, "partials");
            cost!(transposed, "transposed blocks");
            cost!((pz - 1).max(2) * bucket, "buckets");
        }
        if inputs.parts > 1 {
            'reduce: {
                cost!(held + partials, "partials");
                cost!(elements.div_ceil(inputs.parts) * size, "result");
            }
        } else if casts {
            cost!(held + elements * size, "cast");
        }
    }
}

#[model(unit = bytes)]
const fn grad_w_memory(
    layer: &SparseFc,
    split: SparseSplit,
    tile: Tile,
    sides: (Side, Side),
    index: u64,
) -> u64 {
    let (x, y) = sides;
    let (size, casts) = (layer.r#type.bytes(), layer.r#type != layer.partials);
    let values = tile.blocks * layer.block * layer.block;
    let fetched = fetched(layer, tile, x) + fetched(layer, tile, y);
    let operands = if split.amp {
        (dense(layer, tile, x) + dense(layer, tile, y)) * size
    } else {
        fetched
    };

    #[parallel]
    'peak: {
        if split.amp {
            cost!(fetched + operands, "transpose");
        }
        'exchange: {
            if split.r#move {
                cost!(operands, "dense operands");
                cost!(2 * (values * layer.partials.bytes() + index), "buckets");
            } else {
                cost!(2 * operands, "dense operands");
                cost!(if casts { index } else { 0 }, "index");
            }
        }
        if casts {
            cost!(index + values * size, "cast");
        }
    }
}
