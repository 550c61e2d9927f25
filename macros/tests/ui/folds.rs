//! Folds that are left unfinished.

use cyclecast::model;

#[model]
const fn kernel(sizes: &[u32]) -> u64 {
    cost!(sizes.iter().min());
    cost!(sizes.iter().map(|size| size + 1));
    cost!(sizes.iter().fold(0, |sum, size| sum + size));
}

fn main() {}
