//! A tiled loop with a short last tile.

use cyclecast::model;

/// `n` elements, in tiles that each cost a start and their vectors.
#[model]
pub const fn tiled(n: u64, tile: u32) -> u64 {
    for start in (0..n).step_by(tile) {
        cost!(60 + 5 * tile.min(n - start).div_ceil(16));
    }
}
