//! One array for a whole network, with a tile for each layer in a list. All figures are made up.

use cyclecast::{Param, model};

const BUFFER_BYTES: u64 = 131_072;

/// A layer as a GEMM of pixels `m`, filters `n` and window `k`, which occurs `count` times.
#[derive(Clone, Copy, Param)]
pub struct Layer {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    pub count: u32,
}

/// The part of a layer that the buffer holds.
#[derive(Clone, Copy, Param)]
pub struct Tile {
    pub m: u32,
    pub n: u32,
    pub k: u32,
}

/// The array.
#[derive(Clone, Copy, Param)]
pub struct Array {
    pub rows: u32,
    pub columns: u32,
}

/// The compute cycles of one tile.
#[model]
pub const fn folds(tile: &Tile, array: &Array) -> u64 {
    'row_fold: for _ in 0..tile.k.div_ceil(array.rows) {
        'column_fold: for _ in 0..tile.n.div_ceil(array.columns) {
            cost!(array.rows, "load");
            cost!(tile.m, "stream");
            cost!(array.rows + array.columns - 2, "skew");
        }
    }
}

/// One layer. A tile's operands load while the one before it computes.
#[model]
pub const fn tiled(layer: &Layer, tile: &Tile, array: &Array) -> u64 {
    require!(
        tile.m * tile.k + tile.k * tile.n + 4 * tile.m * tile.n <= BUFFER_BYTES,
        "the tile must fit the buffer"
    );
    let load = (tile.k * (tile.m + tile.n)).div_ceil(32);
    'output: for _ in 0..layer.count * layer.m.div_ceil(tile.m) * layer.n.div_ceil(tile.n) {
        'step: for _ in 0..layer.k.div_ceil(tile.k) {
            cost!(folds(tile, array).max(load), "compute");
        }
        cost!((tile.m * tile.n).div_ceil(32), "store");
    }
}

/// All layers, on an array of at most 4096 PEs.
#[model]
pub const fn cycles(layers: &[Layer], array: &Array, tiles: &[Tile]) -> u64 {
    require!(array.rows * array.columns <= 4096, "the array must fit");
    for i in 0..layers.len() {
        tiled(&layers[i], &tiles[i], array);
    }
}

/// The weights that stay on the chip, a tile of them for each layer.
#[model(unit = bytes)]
pub const fn resident(tiles: &[Tile]) -> u64 {
    for tile in tiles {
        cost!(tile.k * tile.n);
    }
}
