//! A loop with no cost.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(1);
    for _ in 0..n {
        for _ in 0..4 {}
    }
}

fn main() {}
