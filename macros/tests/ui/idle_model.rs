//! A model with no cost.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    let _vectors = n / 4;
}

fn main() {}
