//! `return`.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    if n == 0 {
        return 0;
    }
    cost!(n);
}

fn main() {}
