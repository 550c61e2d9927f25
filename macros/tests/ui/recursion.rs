//! A model that calls itself.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(1);
    if n > 0 {
        kernel(n - 1);
    }
}

fn main() {}
