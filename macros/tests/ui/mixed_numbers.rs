//! Integers and floats with no conversion between them.

use cyclecast::model;

#[model]
const fn kernel(bytes: u64, rate: f64) -> f64 {
    cost!(bytes / rate);
    cost!(rate * 2);
    for _ in 0..rate {
        cost!(1);
    }
}

fn main() {}
