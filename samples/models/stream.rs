//! A made-up chip, and a kernel that streams an array through it.

use cyclecast::{Param, model};

/// Cores that share one DMA engine.
#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// How many cores it has.
    pub cores: u32,
    /// The elements that a core handles in a cycle.
    pub lanes: u32,
    /// The rate of the DMA engine.
    pub bytes_per_cycle: f64,
}

pub const SMALL: Chip = Chip {
    cores: 4,
    lanes: 8,
    bytes_per_cycle: 12.8,
};

pub const LARGE: Chip = Chip { cores: 16, ..SMALL };

/// Loads an array of words, and then works through it tile by tile.
#[model]
pub const fn stream(chip: &Chip, elements: u64, tile: u32) -> u64 {
    let bytes = 4 * elements;
    cost!((bytes as f64 / chip.bytes_per_cycle).ceil() as u64, "load");
    #[split(chip.cores)]
    'tile: for _ in 0..elements.div_ceil(tile) {
        cost!(20, "set up");
        cost!(tile.div_ceil(chip.lanes), "compute");
    }
}
