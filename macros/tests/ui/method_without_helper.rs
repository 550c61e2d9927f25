//! A method that is plain Rust.

use cyclecast::{Param, model};

#[derive(Clone, Copy, Param)]
enum Element {
    Half,
}

impl Element {
    const fn bytes(self) -> u32 {
        2
    }
}

#[model]
const fn kernel(ty: Element) -> u64 {
    cost!(ty.bytes());
}

fn main() {}
