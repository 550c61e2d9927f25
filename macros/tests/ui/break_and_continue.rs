//! Leaving a loop early.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    for i in 0..n {
        if i == 3 {
            continue;
        }
        if i == 8 {
            break;
        }
        cost!(1);
    }
}

fn main() {}
