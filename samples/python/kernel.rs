//! Kernels for a small chip. Every figure is made up.

use cyclecast::{Param, helper, model};

#[derive(Clone, Copy, Param)]
pub struct Chip {
    pub cores: u32,
    pub bytes_per_cycle: f64,
    pub scratch_bytes: u32,
}

pub const SMALL: Chip = Chip {
    cores: 4,
    bytes_per_cycle: 12.8,
    scratch_bytes: 65_536,
};

#[derive(Clone, Copy, Param)]
pub enum Width {
    Byte,
    Word,
}

#[helper]
pub const fn size(width: Width) -> u32 {
    match width {
        Width::Byte => 1,
        Width::Word => 4,
    }
}

/// Scales each row of a matrix.
#[model]
pub const fn scale(rows: u32, vectors: u32) -> u64 {
    require!(vectors > 0, "a row needs a vector");
    cost!(18, "entry");
    #[split(6)]
    'row: for _ in 0..rows {
        cost!(14, "start");
        cost!(7 * vectors, "multiply");
    }
}

/// The scratch memory that `stream` takes, with two buffers.
#[model(unit = "bytes")]
pub const fn buffers(tile: u32, width: Width) -> u64 {
    cost!(2 * tile * size(width));
}

/// Streams an array through the scratch memory, a tile at a time.
#[model]
pub const fn stream(chip: &Chip, elements: u64, tile: u32, width: Width) -> u64 {
    let bytes = tile * size(width);
    require!(
        2 * bytes <= chip.scratch_bytes,
        "two tiles of {bytes} bytes do not fit"
    );
    #[split(chip.cores)]
    'tile: for _ in 0..elements.div_ceil(tile) {
        cost!(200, "start");
        cost!((bytes as f64 / chip.bytes_per_cycle).ceil() as u64, "load");
        cost!(tile / 2, "compute");
    }
}
