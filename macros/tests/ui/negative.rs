//! A negative number, and a signed parameter.

use cyclecast::model;

#[model]
const fn kernel(n: i32) -> u64 {
    cost!(n + -1);
}

fn main() {}
