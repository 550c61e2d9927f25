//! An enum as a number.

use cyclecast::{DataType, model};

#[model]
const fn kernel(input: DataType) -> u64 {
    cost!(input);
}

fn main() {}
