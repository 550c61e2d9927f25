//! An index out of range in a constant.

use cyclecast::model;

#[model]
const fn kernel(rows: &[u32]) -> u64 {
    cost!(rows[2]);
}

const _: u64 = kernel(&[1, 2]);

fn main() {}
