//! A barrel in a barrel.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    #[barrel(6)]
    for _ in 0..n {
        #[barrel(6)]
        {
            cost!(1);
        }
    }
}

fn main() {}
