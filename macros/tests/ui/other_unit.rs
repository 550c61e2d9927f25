//! Adding flops to cycles.

use cyclecast::model;

#[model(unit = flops)]
const fn flops(n: u32) -> u64 {
    cost!(n);
}

#[model]
const fn kernel(n: u32) -> u64 {
    flops(n);
}

fn main() {}
