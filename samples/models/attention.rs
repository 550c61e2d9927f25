//! Causal attention, tiled as in flash attention. Every figure is made up.
//!
//! A block of queries attends only to the keys up to its own, so late blocks have more work.
//! They are dealt to the cores in turn: with contiguous shares, the last core would get nearly
//! twice the mean.
//!
//! ```sh
//! cyclecast explain attention --file samples/models/attention.rs chip=CHIP tokens=8192 head=128 block=64
//! cyclecast plan attention --file samples/models/attention.rs chip=CHIP tokens=8192 head=128 block=8..=512:8
//! ```

use cyclecast::{Param, model};

/// A chip whose cores each have a matrix unit and a vector unit. Its rates are for one core and cycle.
#[derive(Clone, Copy, Param)]
pub struct Chip {
    /// The cores.
    pub cores: u32,
    /// The bytes in a core's scratchpad.
    pub sram: u32,
    /// The multiply-accumulates of the matrix unit.
    pub macs: u32,
    /// The exponentials of the vector unit.
    pub exponentials: u32,
    /// The bytes that come from memory.
    pub bandwidth: u32,
}

/// Sixteen cores with 192 KiB each.
pub const CHIP: Chip = Chip {
    cores: 16,
    sram: 192 * 1024,
    macs: 2048,
    exponentials: 16,
    bandwidth: 32,
};

/// One head of size `head` over so many `tokens`, in blocks of `block` queries and keys.
#[model]
pub const fn attention(chip: &Chip, tokens: u32, head: u32, block: u32) -> u64 {
    // Queries, keys, values and outputs are halves. The scores are floats.
    let (operand, scores) = (2 * block * head, block * block);
    let bytes = 4 * operand + 4 * scores;
    require!(bytes <= chip.sram, "the blocks take {bytes} bytes");

    #[split(chip.cores, round_robin)]
    'query: for query in 0..tokens.div_ceil(block) {
        cost!(operand.div_ceil(chip.bandwidth), "load queries");
        'key: for _ in 0..=query {
            #[parallel]
            'overlap: {
                cost!(
                    (2 * operand).div_ceil(chip.bandwidth),
                    "load keys and values"
                );
                'compute: {
                    cost!((2 * scores * head).div_ceil(chip.macs), "two matmuls");
                    cost!(scores.div_ceil(chip.exponentials), "softmax");
                }
            }
        }
        cost!(operand.div_ceil(chip.bandwidth), "store");
    }
}
