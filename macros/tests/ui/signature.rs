//! A wrong result.

use cyclecast::model;

#[model(unit = seconds)]
const fn kernel(n: u32) -> u32 {
    cost!(n);
}

fn main() {}
