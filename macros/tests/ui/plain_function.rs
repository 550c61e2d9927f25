//! A call to a function that is not `#[opaque]`.

use cyclecast::model;

const fn double(n: u64) -> u64 {
    2 * n
}

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(double(n));
}

fn main() {}
