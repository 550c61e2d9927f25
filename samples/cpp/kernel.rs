//! A made-up chip, and a kernel for it.

use cyclecast::{Param, helper, model};

/// A chip whose cores share one memory.
#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// How many cores it has.
    pub cores: u32,
    /// The elements that a core works on at once.
    pub lanes: u32,
}

/// The smallest chip.
pub const SMALL: Chip = Chip { cores: 4, lanes: 8 };

/// The cycles that it takes to start a tile.
const TILE_SETUP: u32 = 40;

/// The vectors that hold some elements.
#[helper]
pub const fn vectors(chip: &Chip, elements: u32) -> u32 {
    elements.div_ceil(chip.lanes)
}

/// Scales a buffer, one tile at a time on each core.
#[model]
pub const fn scale(chip: &Chip, elements: u32, tile: u32) -> u64 {
    require!(tile <= 1024, "a tile must fit a core's memory");
    cost!(100, "launch");
    #[split(chip.cores)]
    'tile: for _ in 0..elements.div_ceil(tile) {
        cost!(TILE_SETUP, "set up");
        'vector: for _ in 0..vectors(chip, tile) {
            cost!(3, "load, multiply and store");
        }
    }
}
