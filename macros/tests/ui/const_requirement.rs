//! A failed requirement in a constant.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    require!(n % 4 == 0, "n must fill whole vectors");
    cost!(n);
}

const _: u64 = kernel(5);

fn main() {}
