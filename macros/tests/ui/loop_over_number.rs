//! Loops over a number, and over an open range.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    for _ in n {
        cost!(1);
    }
    for _ in 0.. {
        cost!(1);
    }
}

fn main() {}
