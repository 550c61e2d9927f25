//! The cycles of a sparse layer, by pass and by phase.

use super::{
    layer::{SparseFc, SparseSplit},
    multiply::{Multiply, Workers, multiply, multiply_grad_w},
    tile::*,
};
use crate::{
    Target,
    estimators::{
        Buckets, Pass, Sparsity, block_transpose, cast, reduce, transpose, zero_partials,
    },
    model,
    plan::planners::transfer::exchange,
};

/// A sparse fully connected layer, split over tiles: the forward pass and the gradients asked for.
#[model]
pub fn sparse_fc(target: &Target, layer: &SparseFc, split: SparseSplit) -> u64 {
    passes(target, layer, split, Workers::Each);
}

/// No more than [`sparse_fc()`].
#[model]
pub(super) fn sparse_fc_floor(target: &Target, layer: &SparseFc, split: SparseSplit) -> u64 {
    passes(target, layer, split, Workers::Least);
}

#[model]
fn passes(target: &Target, layer: &SparseFc, split: SparseSplit, workers: Workers) -> u64 {
    let _ = sparse_split(target, layer, split);
    let SparseSplit { px, py, pz, .. } = split;
    let division = layer.divided(target, split);
    let Division { x, y, tile, values } = division;
    let index = layer.index_bytes(target, &division, false);
    let buckets = Buckets {
        count: pz,
        matching: pz,
        subgroups: 1,
    };

    'forward: {
        'exchange: {
            send(target, fetched(layer, tile, y), px, tile.count);
            gather_buckets(target, split, values + index);
        }
        let work = Multiply {
            pass: Pass::Forward,
            pattern: layer.pattern(x.own, y.own),
            outputs: x.own,
            buckets,
        };
        product(target, layer, tile, x, y.parts, work, workers);
    }
    if layer.grad_a {
        'grad_a: {
            if layer.block > 1 {
                transpose(target, layer.r#type, tile.blocks, layer.block, layer.block);
            }
            'exchange: {
                send(
                    target,
                    fetched(layer, tile, x),
                    if px * pz == 1 { py } else { 1 },
                    tile.count,
                );
                gather_buckets(
                    target,
                    split,
                    values + layer.index_bytes(target, &division, true),
                );
            }
            let work = Multiply {
                pass: Pass::Backward,
                pattern: layer.pattern(y.own, x.own),
                outputs: y.own,
                buckets,
            };
            product(target, layer, tile, y, x.parts, work, workers);
        }
    }
    if layer.grad_w {
        grad_w(target, layer, split, tile, (x, y), index, workers);
    }
}

/// Sends bytes to a run of neighbouring tiles.
#[model]
const fn send(target: &Target, bytes: u64, run: u64, tiles: u64) -> u64 {
    let paired = target.shares_exchange_bus && (run == tiles || run % 2 == 0);
    exchange(bytes, target.exchange_bytes_per_cycle, paired);
}

/// Each part of the batch needs the buckets of all.
#[model]
const fn gather_buckets(target: &Target, split: SparseSplit, bucket: u64) -> u64 {
    if split.pz > 1 {
        let is_run = split.px == 1 && (split.py == 1 || split.pz % 2 == 0);
        exchange(
            split.pz * bucket,
            target.exchange_bytes_per_cycle,
            target.shares_exchange_bus && is_run,
        );
    }
}

/// Multiplies into the outputs, and sums the `depth` tiles' results for each.
#[model]
fn product(
    target: &Target,
    layer: &SparseFc,
    tile: Tile,
    outputs: Side,
    depth: u64,
    work: Multiply,
    workers: Workers,
) -> u64 {
    let partials = dense(layer, tile, outputs);
    zero(target, layer, partials);
    'compute: {
        multiply(target, layer, tile, work, workers);
    }
    if depth > 1 {
        'reduce: {
            exchange(
                partials * layer.partials.bytes(),
                target.exchange_bytes_per_cycle,
                false,
            );
            reduce(
                target,
                layer.partials,
                layer.r#type,
                partials.div_ceil(depth),
                depth,
            );
        }
    } else if layer.r#type != layer.partials {
        cast(
            target,
            partials,
            lanes(target, layer.partials),
            lanes(target, layer.r#type),
        );
    }
}

#[model]
const fn zero(target: &Target, layer: &SparseFc, partials: u64) -> u64 {
    let sparsity = if layer.block == 1 {
        Sparsity::Element
    } else {
        Sparsity::Block
    };
    zero_partials(
        target,
        layer.partials,
        sparsity,
        partials.div_ceil(target.workers),
    );
}

#[model]
fn grad_w(
    target: &Target,
    layer: &SparseFc,
    split: SparseSplit,
    tile: Tile,
    sides: (Side, Side),
    index: u64,
    workers: Workers,
) -> u64 {
    let ((x, y), SparseSplit { px, py, pz, .. }) = (sides, split);
    let (z, values) = (
        tile.grains * tile.grain,
        tile.blocks * layer.block * layer.block,
    );
    let (size, rate) = (layer.r#type.bytes(), target.exchange_bytes_per_cycle);

    'exchange: {
        let x_run = if pz == 1 && (px == 1 || !split.r#move) {
            py
        } else {
            1
        };
        let y_run = if split.r#move || py * pz == 1 { px } else { 1 };
        send(target, fetched(layer, tile, x), x_run, tile.count);
        send(target, fetched(layer, tile, y), y_run, tile.count);
        if pz > 1 {
            'rotate: for _ in 0..pz {
                if split.r#move {
                    exchange(values * layer.partials.bytes() + index, rate, false);
                } else {
                    send(target, dense(layer, tile, x) * size, pz, tile.count);
                    send(target, dense(layer, tile, y) * size, pz, tile.count);
                }
            }
        }
    }
    if split.amp {
        'transpose: {
            block_transpose(target, layer.r#type, layer.block, x.own, z);
            block_transpose(target, layer.r#type, layer.block, y.own, z);
        }
    }
    zero(target, layer, values);
    let pattern = layer.pattern(x.own.div_ceil(pz), y.own);
    'compute: for _ in 0..pz {
        multiply_grad_w(target, layer, pattern, z, split.amp, workers);
    }
    if layer.r#type != layer.partials {
        cast(
            target,
            values,
            lanes(target, layer.partials),
            lanes(target, layer.r#type),
        );
    }
}
