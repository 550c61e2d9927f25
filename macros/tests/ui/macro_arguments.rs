//! Macros with the wrong arguments.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    require!(n > 0);
    cost!();
    cost!(n, 3);
}

fn main() {}
