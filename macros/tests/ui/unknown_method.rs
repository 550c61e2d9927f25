//! A method that models lack.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(n.wrapping_mul(3));
}

fn main() {}
