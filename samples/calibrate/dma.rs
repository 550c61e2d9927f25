//! A DMA engine, whose figures are made up.

use cyclecast::{Param, model};

#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// Cycles until the first byte arrives.
    pub latency: u32,
    /// Bytes a cycle from then on.
    pub rate: f64,
}

pub const SMALL: Chip = Chip {
    latency: 400,
    rate: 16.0,
};

/// Copies some bytes.
#[model]
pub const fn transfer(chip: &Chip, bytes: u64) -> f64 {
    cost!(chip.latency, "latency");
    cost!(bytes as f64 / chip.rate, "transfer");
}
