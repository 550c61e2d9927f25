//! A number as a statement adds nothing.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(1);
    n * 2
}

fn main() {}
