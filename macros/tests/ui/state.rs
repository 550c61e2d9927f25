//! State that cannot be carried.

use cyclecast::model;

#[model]
const fn fixed(n: u32) -> u64 {
    let left = n;
    left /= 2;
    cost!(left);
}

#[model]
const fn shared(n: u32) -> u64 {
    let mut left = n;
    #[split(4)]
    for _ in 0..n {
        cost!(left);
        left /= 2;
    }
}

fn main() {}
