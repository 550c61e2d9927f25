//! Claims about a parameter that does not exist.

use cyclecast::opaque;

#[opaque(increasing(m))]
fn bits(n: u64) -> u64 {
    n.count_ones().into()
}

fn main() {}
