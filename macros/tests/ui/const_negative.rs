//! A negative difference in a constant.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(n - 1);
}

const _: u64 = kernel(0);

fn main() {}
