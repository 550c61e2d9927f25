//! A slip of the hand.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    #[barel(6)]
    for _ in 0..n {
        cost!(1);
    }
}

fn main() {}
