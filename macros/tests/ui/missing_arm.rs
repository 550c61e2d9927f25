//! A `match` that leaves a variant out.

use cyclecast::{DataType, model};

#[model]
const fn kernel(input: DataType) -> u64 {
    match input {
        DataType::Half => cost!(1),
        DataType::Float => cost!(2),
    }
}

fn main() {}
