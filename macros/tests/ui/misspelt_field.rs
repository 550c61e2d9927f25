//! A field that the struct lacks.

use cyclecast::{Target, model};

#[model]
const fn kernel(target: &Target) -> u64 {
    cost!(target.worker);
}

fn main() {}
