//! Parameters with no one type.

use cyclecast::model;

#[model]
fn kernel(rows: impl Into<u64>, shape: &dyn Send) -> u64 {
    cost!(rows + shape);
}

fn main() {}
