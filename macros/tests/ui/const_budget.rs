//! A kernel over its budget.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    cost!(3 * n);
}

const _: () = assert!(kernel(40) <= 100, "the kernel is over its budget");

fn main() {}
