//! Overflow in a constant.

use cyclecast::model;

#[model]
const fn kernel(n: u64) -> u64 {
    for _ in 0..n {
        cost!(n);
    }
}

const _: u64 = kernel(1 << 32);

fn main() {}
