//! A slip of the hand, and a missing `!`.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cots!(n);
    cost(n);
}

fn main() {}
