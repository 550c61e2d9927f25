//! Costs where only a value belongs.

use cyclecast::helper;

#[helper]
const fn words(bytes: u32) -> u32 {
    cost!(1);
    bytes / 4
}

fn main() {}
