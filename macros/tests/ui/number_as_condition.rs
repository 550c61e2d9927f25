//! A number as a condition.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    if n {
        cost!(1);
    }
}

fn main() {}
