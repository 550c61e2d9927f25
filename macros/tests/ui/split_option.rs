//! A way to share trips that does not exist.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    #[split(4, round_robbin)]
    for i in 0..n {
        cost!(i);
    }
}

fn main() {}
