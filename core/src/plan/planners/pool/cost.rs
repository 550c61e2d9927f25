//! The cost of pooling from its shape alone. It equals that of [`pool`](crate::estimators::pool)
//! on the work list of the same tile, and builds no list.

use super::shape::{PoolShape, PoolSplit};
use crate::{
    Param, Target,
    estimators::{Pass, PoolOp, pool_stores},
    helper, model,
};

/// The most rows that a work list can count.
const MAX_ROWS: u64 = u16::MAX as u64;

/// A tile's part of a pooling layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct PoolTile {
    /// Its groups of channels.
    pub groups: u64,
    /// The 64-bit vectors in a group.
    pub vectors: u64,
    /// Its lines of outputs, over all its samples.
    pub lines: u64,
    /// The outputs in a line.
    pub width: u64,
}

/// A pass of a pooling layer, split over tiles.
#[model]
pub const fn pooling(target: &Target, shape: &PoolShape, split: PoolSplit) -> u64 {
    let (groups, vectors) = (
        pool_groups(target, shape, split),
        vectors(shape, split.group),
    );
    let samples = shape.batch.div_ceil(split.pb);
    let depth = shape.field[0].div_ceil(split.pd);
    let height = shape.field[1].div_ceil(split.ph);
    let width = shape.field[2].div_ceil(split.pw);
    let tile = PoolTile {
        groups,
        vectors,
        lines: samples * depth * height,
        width,
    };
    require!(
        is_listable(target, tile),
        "a work list has at most 65535 rows"
    );

    receive(target, shape, split);
    // A smaller tile can be slower.
    #[parallel]
    'compute: {
        pooling_vertex(target, shape, tile);
        if shape.field[0] % depth != 0 {
            smaller(
                target,
                shape,
                PoolTile {
                    lines: tile.lines - samples * height,
                    ..tile
                },
            );
        }
        if shape.field[1] % height != 0 {
            smaller(
                target,
                shape,
                PoolTile {
                    lines: tile.lines - samples * depth,
                    ..tile
                },
            );
        }
        if shape.field[2] % width != 0 {
            smaller(
                target,
                shape,
                PoolTile {
                    width: width - 1,
                    ..tile
                },
            );
        }
    }
}

/// No more than [`pooling()`]: the last worker of the largest tile, whose share is the largest, if
/// that starts at the start of a line.
#[model]
pub(super) const fn pooling_floor(target: &Target, shape: &PoolShape, split: PoolSplit) -> u64 {
    let (groups, lanes) = (pool_groups(target, shape, split), 8 / shape.r#type.bytes());
    let lines = shape.batch.div_ceil(split.pb)
        * shape.field[0].div_ceil(split.pd)
        * shape.field[1].div_ceil(split.ph);
    require!(lines <= MAX_ROWS, "a work list has at most 65535 rows");
    let outputs = lines * shape.field[2].div_ceil(split.pw);
    let rows = lines.div_ceil(target.workers);
    let elements = outputs
        .div_ceil(target.workers)
        .div_ceil(shape.dilation)
        .max(rows);
    // What is cleared is the outputs, less what is left of a division by the vectors.
    let stores = outputs.saturating_sub(7) / target.workers;

    receive(target, shape, split);
    cost!(13, "supervisor");
    #[barrel(6)]
    'worker: {
        cost!(28 + groups * (4 + stores), "clear");
        pool_share(
            shape,
            groups,
            (groups * split.group).div_ceil(lanes),
            rows,
            elements,
        );
    }
}

/// A tile's groups of channels, for a split that fits.
#[helper]
const fn pool_groups(target: &Target, shape: &PoolShape, split: PoolSplit) -> u64 {
    let tiles = split.pc * split.pb * split.pd * split.ph * split.pw;
    require!(tiles <= target.tiles, "the splits must fit the tiles");
    let all = shape.channels.div_ceil(split.group);
    let groups = all.div_ceil(split.pc);
    require!(
        groups * (split.pc - 1) < all,
        "`pc` must leave no tile without a group"
    );
    groups
}

#[helper]
const fn vectors(shape: &PoolShape, group: u32) -> u64 {
    let bytes = group * shape.r#type.bytes();
    require!(bytes % 8 == 0, "a group must fill whole vectors");
    bytes / 8
}

#[model]
const fn receive(target: &Target, shape: &PoolShape, split: PoolSplit) -> u64 {
    let bytes = pooling_memory(shape, split);
    cost!(bytes / target.exchange_bytes_per_cycle, "exchange");
    if split.group != shape.input_grouping {
        cost!(bytes / 4, "transform");
    }
}

/// What a tile of a pooling layer receives.
#[model(unit = bytes)]
pub const fn pooling_memory(shape: &PoolShape, split: PoolSplit) -> u64 {
    let channels = shape.channels.div_ceil(split.group).div_ceil(split.pc) * split.group;
    let position = shape.batch.div_ceil(split.pb) * channels * shape.r#type.bytes();
    let depth = shape.field[0].div_ceil(split.pd);
    let height = shape.field[1].div_ceil(split.ph);
    let width = shape.field[2].div_ceil(split.pw);
    let windows =
        position * reach(shape, 0, depth) * reach(shape, 1, height) * reach(shape, 2, width);

    'exchange: {
        cost!(windows, "input");
        if shape.op == PoolOp::Max && shape.pass == Pass::Backward {
            cost!(
                windows + position * depth * height * width,
                "forward activations"
            );
        }
    }
}

/// What the windows of some outputs cover along an axis.
#[helper]
const fn reach(shape: &PoolShape, axis: usize, outputs: u64) -> u64 {
    let (kernel, step) = (shape.kernel[axis], shape.step[axis]);
    outputs * step + kernel.saturating_sub(step) - step.saturating_sub(kernel)
}

/// Whether a work list can hold the tile's rows. The end of each line or share ends a row.
#[helper]
const fn is_listable(target: &Target, tile: PoolTile) -> bool {
    tile.lines + target.workers <= MAX_ROWS
        || (0..target.workers)
            .map(|worker| rows_of(target, tile, worker))
            .sum::<u64>()
            <= MAX_ROWS
}

/// The first of a worker's outputs, and the end of them.
#[helper]
const fn outputs_of(target: &Target, tile: PoolTile, worker: u64) -> (u64, u64) {
    let outputs = tile.lines * tile.width;
    (
        worker * outputs / target.workers,
        (worker + 1) * outputs / target.workers,
    )
}

#[helper]
const fn rows_of(target: &Target, tile: PoolTile, worker: u64) -> u64 {
    let (first, end) = outputs_of(target, tile, worker);
    if first < end {
        end.div_ceil(tile.width) - first / tile.width
    } else {
        0
    }
}

/// A tile at the end of an axis, which counts only if it has a work list.
#[model]
const fn smaller(target: &Target, shape: &PoolShape, tile: PoolTile) -> u64 {
    if is_listable(target, tile) {
        pooling_vertex(target, shape, tile);
    }
}

/// The pooling vertex on a tile's outputs, which its workers share evenly.
#[model]
pub const fn pooling_vertex(target: &Target, shape: &PoolShape, tile: PoolTile) -> u64 {
    let (stores, extra) = pool_stores(target, tile.lines * tile.width / tile.vectors, tile.vectors);
    let per_line = tile.width.div_ceil(shape.dilation);

    cost!(13, "supervisor");
    #[barrel(6)]
    #[parallel]
    'worker: for worker in 0..target.workers {
        let (first, end) = outputs_of(target, tile, worker);
        cost!(
            28 + tile.groups * (4 + stores + (worker < extra) as u64),
            "clear"
        );
        if first < end {
            // A share is a first row, whole lines, and what is left.
            let head = (tile.width - first % tile.width).min(end - first);
            let (lines, tail) = (
                (end - first - head) / tile.width,
                (end - first - head) % tile.width,
            );
            let elements =
                head.div_ceil(shape.dilation) + lines * per_line + tail.div_ceil(shape.dilation);
            pool_share(
                shape,
                tile.groups,
                tile.groups * tile.vectors,
                1 + lines + tail.min(1),
                elements,
            );
        }
    }
}

/// A worker's rows, and the elements that a position of the window reaches in them. `vectors`
/// counts those of all groups. Only the gradient of a maximum runs the backward vertex.
#[model]
const fn pool_share(shape: &PoolShape, groups: u64, vectors: u64, rows: u64, elements: u64) -> u64 {
    let (entry, per_item, per_group, per_vector, per_element) = match (shape.op, shape.pass) {
        (PoolOp::Max, Pass::Backward) => (23, 17, 8, 5, 5),
        (PoolOp::Max, Pass::Forward) => (13, 19, 6, 4, 3),
        (PoolOp::Average, _) => (14, 19, 6, 5, 3),
    };
    let window = shape.kernel[0] * shape.kernel[1] * shape.kernel[2];

    cost!(entry, "entry");
    cost!(
        rows * (15 + window * (per_item + groups * per_group + vectors * per_vector)),
        "rows"
    );
    cost!(window * per_element * (vectors * elements), "pool");
}
