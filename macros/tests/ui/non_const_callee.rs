//! A const model that calls plain Rust which is not const.

use cyclecast::{model, opaque};

#[opaque]
fn root(n: u32) -> u64 {
    f64::from(n).sqrt() as u64
}

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(root(n));
}

fn main() {}
