use cyclecast::{Param, helper, model, opaque};

#[model]
const fn identity(n: u64) -> u64 {
    cost!(n);
}

#[model]
const fn narrow(n: u8) -> u64 {
    cost!(n);
}

#[model(unit = "ns")]
const fn transfer(bytes: u64, latency: u32, rate: f64) -> f64 {
    cost!(latency, "latency");
    cost!(bytes as f64 / rate, "transfer");
}

#[derive(Clone, Copy, Param)]
struct Layer {
    size: u32,
    is_dense: bool,
}

#[model]
const fn network(layers: &[Layer], padding: (u8, u8), batch: u32) -> u64 {
    for layer in layers {
        cost!(batch * (layer.size + padding.0 + padding.1) * (1 + layer.is_dense as u32));
    }
}

#[helper]
const fn is_aligned(n: u32) -> bool {
    n % 4 == 0
}

/// It has no closed form, and nothing bounds it.
#[model]
const fn scrambled(seed: u64, trips: u64) -> u64 {
    let mut state = seed;
    for _ in 0..trips {
        state = (state % 1_000_003 * 48_271 + 11) % 2_147_483_647;
    }
    cost!(state + 1);
}

#[opaque]
const fn secret(n: u32) -> u64 {
    n as u64
}

#[model]
const fn secretive(n: u32) -> u64 {
    cost!(secret(n));
}
