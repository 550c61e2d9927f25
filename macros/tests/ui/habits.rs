use cyclecast::model;

#[model(unit = "flops")]
const fn kernel(n: u32) -> u64 {
    let _double = |n| 2 * n;
    cost!(n);
    0
}

fn main() {}
