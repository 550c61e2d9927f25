//! Too few arguments for another model.

use cyclecast::model;

#[model]
const fn inner(rows: u32, columns: u32) -> u64 {
    cost!(rows * columns);
}

#[model]
const fn kernel(n: u32) -> u64 {
    inner(n);
}

fn main() {}
