//! Splitting what has no trips to count.

use cyclecast::model;

#[model]
const fn kernel(rows: &[u32]) -> u64 {
    #[split(6)]
    for row in rows {
        cost!(row);
    }
}

fn main() {}
