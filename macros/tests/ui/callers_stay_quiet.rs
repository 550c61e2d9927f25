//! Several mistakes are reported at once, and none at the callers.

use cyclecast::model;

#[model]
const fn kernel(n: u32) -> u64 {
    let spare = n + 1;
    while n > 0 {}
    return 3;
}

#[model]
const fn caller(n: u32) -> u64 {
    kernel(n);
}

const CYCLES: u64 = caller(3) + kernel(4);

fn main() {
    let _ = (CYCLES, kernel::checked(1), kernel::MODEL);
}
