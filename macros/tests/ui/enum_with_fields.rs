//! An enum that is more than a choice.

use cyclecast::Param;

#[derive(Clone, Copy, Param)]
enum Access {
    Dense,
    Strided(u32),
}

fn main() {}
