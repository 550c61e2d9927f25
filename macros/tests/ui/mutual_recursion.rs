//! Two models that call each other.

use cyclecast::model;

#[model]
const fn other(n: u32) -> u64 {
    kernel(n);
}

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(1);
    other(n);
}

fn main() {}
