//! A half-precision matrix multiply on a GPU, with wave quantisation and three levels of memory.
//!
//! Each block computes one tile of the output. The blocks run in waves of one for each
//! multiprocessor, so a last wave of one block takes nearly as long as a full one. Each step along
//! `k` takes as long as the slowest of the tensor cores, shared memory, the L2 cache and DRAM.
//!
//! Every figure is made up, though of the size of a data-centre GPU's.
//!
//! ```sh
//! cyclecast explain gemm --file samples/models/gpu_gemm.rs gpu=BIG m=4096 n=4096 k=4096 \
//!     tile.m=128 tile.n=128 tile.k=64
//! cyclecast plan gemm --file samples/models/gpu_gemm.rs gpu=BIG m=3000 n=5000 k=4096 \
//!     tile.m=16..=256:16 tile.n=16..=256:16 tile.k=16..=128:16
//! ```

use cyclecast::{Param, helper, model};

/// The bytes in a half-precision number.
const HALF: u64 = 2;

/// A GPU. Its rates are for one cycle.
#[derive(Clone, Copy, Param)]
pub struct Gpu {
    /// The multiprocessors.
    pub sms: u32,
    /// The bytes of shared memory in each.
    pub shared_bytes: u32,
    /// The multiply-accumulates that each does.
    pub macs: f64,
    /// The bytes that each reads from its shared memory.
    pub shared_bandwidth: f64,
    /// The bytes that the L2 cache gives to all of them.
    pub l2_bandwidth: f64,
    /// The bytes that DRAM gives to the cache.
    pub dram_bandwidth: f64,
    /// The cycles that the first load of a block takes.
    pub latency: u32,
}

/// A large GPU.
pub const BIG: Gpu = Gpu {
    sms: 132,
    shared_bytes: 228 * 1024,
    macs: 2048.0,
    shared_bandwidth: 128.0,
    l2_bandwidth: 5120.0,
    dram_bandwidth: 1900.0,
    latency: 600,
};

/// What a block multiplies in one step.
#[derive(Clone, Copy, Param)]
pub struct Tile {
    /// The rows of the output.
    pub m: u32,
    /// Its columns.
    pub n: u32,
    /// The depth of a step.
    pub k: u32,
}

#[helper]
impl Tile {
    /// The bytes of both operands in one step.
    pub const fn bytes(&self) -> u64 {
        HALF * (self.m + self.n) * self.k
    }
}

/// One wave of `blocks`, on an output that is `across` tiles wide.
#[model]
pub const fn wave(gpu: &Gpu, tile: &Tile, blocks: u32, across: u32, k: u32) -> f64 {
    // Blocks in one row or column of tiles share an operand, which comes from DRAM once.
    let (rows, columns) = (blocks.div_ceil(across), blocks.min(across));
    let distinct = HALF * (rows * tile.m + columns * tile.n) * tile.k;

    cost!(gpu.latency, "prologue");
    'step: for _ in 0..k.div_ceil(tile.k) {
        #[parallel]
        'slowest: {
            cost!((tile.m * tile.n * tile.k) as f64 / gpu.macs, "tensor cores");
            cost!(tile.bytes() as f64 / gpu.shared_bandwidth, "shared memory");
            cost!((blocks * tile.bytes()) as f64 / gpu.l2_bandwidth, "L2");
            cost!(distinct as f64 / gpu.dram_bandwidth, "DRAM");
        }
    }
    let output = HALF * blocks * tile.m * tile.n;
    cost!(output as f64 / gpu.dram_bandwidth, "store");
}

/// Multiplies an `m` by `k` matrix with a `k` by `n` one.
#[model]
pub const fn gemm(gpu: &Gpu, tile: &Tile, m: u32, n: u32, k: u32) -> f64 {
    let buffers = 2 * tile.bytes();
    require!(
        buffers <= gpu.shared_bytes,
        "two buffers take {buffers} bytes"
    );

    let across = n.div_ceil(tile.n);
    let blocks = m.div_ceil(tile.m) * across;
    'wave: for first in (0..blocks).step_by(gpu.sms) {
        wave(gpu, tile, gpu.sms.min(blocks - first), across, k);
    }
}
