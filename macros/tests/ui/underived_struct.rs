//! A struct that models cannot see into.

use cyclecast::model;

struct Shape {
    rows: u32,
}

#[model]
const fn kernel(shape: &Shape) -> u64 {
    cost!(shape.rows);
}

fn main() {}
