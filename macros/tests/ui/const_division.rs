//! Division by zero in a constant.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(64 / n);
}

const _: u64 = kernel(0);

fn main() {}
