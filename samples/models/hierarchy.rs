//! A matrix multiply on a memory hierarchy, in time and in energy. Every figure is made up.
//!
//! DRAM feeds a buffer, and the buffer feeds a grid of processing elements. At both levels the
//! output stays in place while the inputs pass, so a larger tile reads each input fewer times.
//!
//! ```sh
//! cyclecast explain energy --file samples/models/hierarchy.rs chip=CHIP size.m=512 size.n=3072 size.k=768 \
//!     tile.m=128 tile.n=256 grid.m=32 grid.n=32
//! cyclecast plan energy_delay --file samples/models/hierarchy.rs chip=CHIP size.m=512 size.n=3072 size.k=768 \
//!     tile.m=1..=512 tile.n=1..=3072 grid.m=1..=512 grid.n=1..=1024
//! ```

use cyclecast::{Param, helper, model};

/// A level of memory.
#[derive(Clone, Copy, Param)]
pub struct Memory {
    /// The words that it moves in a cycle.
    pub bandwidth: f64,
    /// The picojoules to move one.
    pub energy: f64,
}

/// The chip.
#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// The processing elements. Each does a multiply-accumulate in a cycle.
    pub pes: u32,
    /// The picojoules of a multiply-accumulate.
    pub mac_energy: f64,
    /// The words that the buffer holds.
    pub buffer_words: u32,
    /// The buffer on the chip.
    pub buffer: Memory,
    /// The memory off the chip.
    pub dram: Memory,
}

/// 1,024 elements behind a buffer of 64K words.
pub const CHIP: Chip = Chip {
    pes: 1024,
    mac_energy: 0.5,
    buffer_words: 65_536,
    buffer: Memory {
        bandwidth: 128.0,
        energy: 6.0,
    },
    dram: Memory {
        bandwidth: 16.0,
        energy: 200.0,
    },
};

/// An `m` by `k` matrix times a `k` by `n` one.
#[derive(Clone, Copy, Param)]
pub struct Size {
    /// The rows of the output.
    pub m: u32,
    /// Its columns.
    pub n: u32,
    /// The length of each dot product.
    pub k: u32,
}

/// The part of the output that a level works on at one time.
#[derive(Clone, Copy, Param)]
pub struct Tile {
    /// Its rows.
    pub m: u32,
    /// Its columns.
    pub n: u32,
}

/// The words that pass into and out of a level that works on one `tile` at a time.
#[helper]
const fn traffic(size: &Size, tile: &Tile) -> f64 {
    let left = size.m * size.k * size.n.div_ceil(tile.n);
    let right = size.k * size.n * size.m.div_ceil(tile.m);
    (left + right + size.m * size.n) as f64
}

/// The time, with transfers and arithmetic overlapped.
#[model]
pub const fn latency(chip: &Chip, size: &Size, tile: &Tile, grid: &Tile) -> f64 {
    require!(grid.m * grid.n <= chip.pes, "the grid must fit the chip");
    require!(
        tile.m % grid.m == 0 && tile.n % grid.n == 0,
        "the grid must divide the tile"
    );
    let words = tile.m * tile.n + 2 * (tile.m + tile.n);
    require!(words <= chip.buffer_words, "the tile takes {words} words");

    #[parallel]
    'slowest: {
        cost!(traffic(size, tile) / chip.dram.bandwidth, "DRAM");
        cost!(traffic(size, grid) / chip.buffer.bandwidth, "buffer");
        cost!(
            size.m.div_ceil(grid.m) * size.n.div_ceil(grid.n) * size.k,
            "arithmetic"
        );
    }
}

/// The energy.
#[model(unit = "pJ")]
pub const fn energy(chip: &Chip, size: &Size, tile: &Tile, grid: &Tile) -> f64 {
    cost!(traffic(size, tile) * chip.dram.energy, "DRAM");
    cost!(traffic(size, grid) * chip.buffer.energy, "buffer");
    cost!(
        (size.m * size.n * size.k) as f64 * chip.mac_energy,
        "arithmetic"
    );
}

/// Their product, which is the usual way to weigh one against the other.
#[model(unit = "pJ cycles")]
pub const fn energy_delay(chip: &Chip, size: &Size, tile: &Tile, grid: &Tile) -> f64 {
    cost!(energy(chip, size, tile, grid) * latency(chip, size, tile, grid));
}
