//! The README's model: a chip whose cores each take tiles of a vector. Every figure is made up.
//!
//! ```sh
//! cyclecast explain scale --file samples/models/scale.rs chip=SMALL n=100000 tile=512
//! cyclecast plan scale --file samples/models/scale.rs chip=SMALL n=100000 tile=1..=65536
//! ```

use cyclecast::{Param, model};

/// A chip with a scratchpad in each core.
#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// The cores that work side by side.
    pub cores: u32,
    /// The elements in a vector.
    pub lanes: u32,
    /// The bytes in a core's scratchpad.
    pub sram: u32,
}

/// Eight cores with 16 KiB each.
pub const SMALL: Chip = Chip {
    cores: 8,
    lanes: 16,
    sram: 16_384,
};

/// Scales `n` floats, `tile` at a time.
#[model]
pub const fn scale(chip: &Chip, n: u64, tile: u32) -> u64 {
    require!(4 * tile <= chip.sram, "a tile must fit the scratchpad");
    #[split(chip.cores)]
    'tile: for start in (0..n).step_by(tile) {
        cost!(60, "set up");
        cost!(5 * tile.min(n - start).div_ceil(chip.lanes), "multiply");
    }
}
