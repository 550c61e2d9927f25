//! A slip of the hand.

use cyclecast::model;

#[model]
const fn kernel(columns: u32) -> u64 {
    cost!(colums * 2);
}

fn main() {}
