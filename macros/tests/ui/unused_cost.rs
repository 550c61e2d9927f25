//! PopLibs' `zeroPartialsCycles` computes its cycles, and then returns the count.

use cyclecast::model;

#[model]
const fn kernel(count: u32) -> u64 {
    let cycles = 5 + count.div_ceil(2);
    cost!(count);
}

fn main() {}
