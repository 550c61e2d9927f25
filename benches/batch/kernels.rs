//! Models of several shapes. Both this benchmark and the Python package's load this file.

use cyclecast::model;

#[model]
pub const fn scale(rows: u32, vectors: u32) -> u64 {
    cost!(18, "entry");
    #[split(6)]
    for _ in 0..rows {
        cost!(14 + 7 * vectors, "row");
    }
}

#[model]
pub const fn gemm(n: u32, tile: u32) -> u64 {
    let tiles = n.div_ceil(tile);
    #[split(132)]
    for _ in 0..tiles * tiles {
        cost!(400, "prologue");
        for _ in 0..n.div_ceil(32) {
            cost!((tile * tile / 64).max(30 + 2 * tile), "step");
        }
    }
}

#[model]
pub const fn copy(bytes: u32, burst: u32) -> u64 {
    require!(burst > 0);
    if bytes % 8 == 0 {
        cost!(20 + bytes / 8);
    } else if bytes < burst {
        cost!(12 + bytes);
    } else {
        cost!(35 + 3 * (bytes / burst) + bytes % burst);
    }
}

#[model(unit = "ns")]
pub const fn roofline(bytes: u32, intensity: u32) -> f64 {
    let transfer = bytes as f64 / 12.8;
    let compute = (bytes * intensity) as f64 / 512.0;
    cost!(650.0 + transfer.max(compute));
}

#[model]
pub const fn cholesky(n: u32, lanes: u32) -> u64 {
    for i in 0..n {
        for j in 0..i {
            cost!(5 + j * lanes);
        }
    }
}

#[model]
pub const fn tree(leaves: u32, fan_in: u32) -> u64 {
    let mut left = leaves;
    while left > 1 {
        cost!(30 + left);
        left = left.div_ceil(fan_in + 1);
    }
}

#[model]
pub const fn banks(stride: u32, lanes: u32) -> u64 {
    for lane in 0..lanes {
        cost!(1 + (lane * stride) % 32 / 8);
    }
}
