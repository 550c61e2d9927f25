//! A function that Rust cannot evaluate in a constant.

use cyclecast::model;

#[model]
const fn kernel(area: f64) -> f64 {
    cost!(area.sqrt());
}

fn main() {}
