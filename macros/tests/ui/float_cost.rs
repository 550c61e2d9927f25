//! A float as a cost.

use cyclecast::model;

#[model]
const fn kernel(density: f64) -> u64 {
    cost!(1.5);
    cost!(density);
}

fn main() {}
