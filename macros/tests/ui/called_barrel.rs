//! A barrel in a barrel, through a call.

use cyclecast::model;

#[model]
const fn worker() -> u64 {
    #[barrel(6)]
    {
        cost!(1);
    }
}

#[model]
const fn kernel(n: u32) -> u64 {
    #[barrel(6)]
    for _ in 0..n {
        worker();
    }
}

fn main() {}
