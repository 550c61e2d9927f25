//! A double-buffered pipeline: a DMA engine fetches one tile while the core works on the last.
//!
//! Every figure is made up.
//!
//! ```sh
//! cyclecast explain stream --file samples/models/pipeline.rs chip=NPU bytes=1000000 tile=4096
//! cyclecast plan stream --file samples/models/pipeline.rs chip=NPU bytes=1000000 tile=1..=1000000
//! ```

use cyclecast::{Param, helper, model};

/// A core with a scratchpad and a DMA engine.
#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// The bytes in the scratchpad.
    pub sram: u32,
    /// The cycles that a transfer takes to start.
    pub dma_latency: u32,
    /// The bytes that it then moves in a cycle.
    pub dma_bandwidth: f64,
    /// The bytes that the core works through in a cycle.
    pub throughput: u32,
}

/// A small accelerator.
pub const NPU: Chip = Chip {
    sram: 131_072,
    dma_latency: 650,
    dma_bandwidth: 12.8,
    throughput: 12,
};

#[helper]
impl Chip {
    /// The cycles to fetch so many bytes.
    pub const fn fetch(&self, bytes: u64) -> u64 {
        self.dma_latency + (bytes as f64 / self.dma_bandwidth).ceil() as u64
    }

    /// The cycles to work through them.
    pub const fn compute(&self, bytes: u64) -> u64 {
        bytes.div_ceil(self.throughput)
    }
}

/// Streams `bytes` through two buffers of `tile` bytes each.
#[model]
pub const fn stream(chip: &Chip, bytes: u64, tile: u32) -> u64 {
    require!(tile <= bytes, "a tile must be no larger than the data");
    require!(
        2 * tile <= chip.sram,
        "two tiles must fit in {chip.sram} bytes"
    );

    cost!(chip.fetch(tile), "first fetch");
    'steady: for start in (tile..bytes).step_by(tile) {
        #[parallel]
        'overlap: {
            cost!(chip.fetch(tile.min(bytes - start)), "fetch");
            cost!(chip.compute(tile), "compute");
        }
    }
    cost!(chip.compute((bytes - 1) % tile + 1), "last compute");
}
