//! Loops with no end.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    while n > 0 {
        cost!(1);
    }
    loop {
        cost!(1);
    }
}

fn main() {}
