//! Fits of numbers that only decide a condition, and so have no slope.

use crate::{
    cost,
    loaded::{Case, Noise},
};

#[test]
fn a_threshold_is_found_between_two_rows() {
    let text = "#[model] const fn kernel(bytes: u64, cache: u64, near: f64, far: f64) -> f64 {
        cost!(bytes as f64 / if bytes <= cache { near } else { far });
    }";
    let arguments = "bytes=1000..=1000000 cache=«4096|65536» near=«10|64» far=«10|9»";
    for seed in 0..4 {
        let calibration = Case {
            noise: Noise::Plain,
            seed,
            ..Case::new(text, arguments, &["cache", "near", "far"])
        }
        .run();
        let cache = cost(&calibration, "cache");
        assert!(
            (cache.new - 65536.0).abs() <= 2.0 * cache.uncertainty.unwrap()
                && cache.uncertainty < Some(7000.0),
            "{}",
            calibration.report()
        );
    }
}

#[test]
fn a_threshold_is_found_with_the_cost_that_it_switches_on() {
    let text = "#[model] const fn kernel(bytes: u64, ranks: u64, hop: f64, rate: f64, eager: u64, handshake: f64) -> f64 {
        let chunk = bytes.div_ceil(ranks);
        for _ in 0..2 * (ranks - 1) {
            cost!(hop + chunk as f64 / rate);
            if chunk > eager { cost!(handshake); }
        }
    }";
    let starts = [
        (64, 100),
        (1024, 9000),
        (1 << 20, 500),
        (1 << 24, 0),
        (4, 1),
    ];
    for (seed, (eager, handshake)) in (0..10).zip(starts.into_iter().cycle()) {
        let arguments = format!(
            "bytes=256..=100000000 ranks=2..=64 hop=«900|1500» rate=«20|12.5» eager=«{eager}|16384» handshake=«{handshake}|700»"
        );
        let calibration = Case {
            noise: if seed % 2 == 0 {
                Noise::None
            } else {
                Noise::Plain
            },
            rows: 80,
            seed,
            ..Case::new(text, &arguments, &["hop", "rate", "eager", "handshake"])
        }
        .run();
        let [eager, handshake] = ["eager", "handshake"].map(|name| cost(&calibration, name));
        assert!(
            (eager.new - 16384.0).abs() <= 3.0 * eager.uncertainty.unwrap_or(0.0)
                && (handshake.new - 700.0).abs() < 100.0,
            "seed {seed}: {}",
            calibration.report()
        );
    }
}
