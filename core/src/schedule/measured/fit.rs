//! Fits the latency and the bandwidth of memory to one measured loop.
//!
//! One total cannot tell the two apart, so the time of each instruction counts too: latency shows
//! at waits, and bandwidth at loads that cannot issue. The time is not smooth in either figure, so
//! the search tries a grid and then looks closer.

use crate::schedule::{MemorySystem, Prediction, simulate::PEAK_BYTES_PER_CLOCK};
use itertools::{Itertools, iproduct};

const LATENCIES: [u32; 9] = [32, 48, 70, 100, 140, 200, 300, 450, 700];
const BANDWIDTHS: [u32; 6] = [8, 16, 24, 32, 48, 64];
/// A slot of error in the total counts this many times one at a single instruction.
const TOTAL_WEIGHT: f64 = 4.0;
/// Doubling a figure costs this share of the time, so one that the loop does not depend on stays.
const CHANGE_WEIGHT: f64 = 0.04;
/// The factors by which the best figures so far are varied.
const REFINEMENTS: [f64; 4] = [1.2, 1.1, 1.04, 1.015];

/// The figures near `start` that best give a loop's measured time, in all and for each instruction.
pub(super) fn memory(
    start: MemorySystem,
    total: f64,
    steps: &[f64],
    predict: impl Fn(MemorySystem) -> Prediction,
) -> MemorySystem {
    let with = |(slots, bytes_per_clock)| {
        let mut memory = start;
        (memory.vmem.slots, memory.vmem.bytes_per_clock) = (slots, bytes_per_clock);
        memory
    };
    let given = (start.vmem.slots, start.vmem.bytes_per_clock);
    let misfit = |figures: (u32, u32)| {
        let prediction = predict(with(figures));
        let pairs = prediction.steps.iter().zip(steps);
        let by_step: f64 = pairs
            .map(|(step, measured)| (step.slots - measured).abs())
            .sum();
        let doublings =
            |new: u32, old: u32| (f64::from(new.max(1)) / f64::from(old.max(1))).log2().abs();
        let change = doublings(figures.0, given.0) + doublings(figures.1, given.1);
        by_step
            + TOTAL_WEIGHT * (prediction.predicted_slots - total).abs()
            + CHANGE_WEIGHT * change * total
    };
    let best_of = |trials: Vec<(u32, u32)>| {
        let scored = trials
            .into_iter()
            .unique()
            .map(|figures| (misfit(figures), figures));
        scored
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(given, |best| best.1)
    };
    let mut best = best_of(
        std::iter::once(given)
            .chain(iproduct!(LATENCIES, BANDWIDTHS))
            .collect(),
    );
    for factor in REFINEMENTS {
        let near = |figure: u32| {
            [1.0, factor, 1.0 / factor].map(|by| ((f64::from(figure) * by).round() as u32).max(1))
        };
        let bandwidths =
            near(best.1).map(|bandwidth| bandwidth.min(PEAK_BYTES_PER_CLOCK.max(given.1)));
        best = best_of(iproduct!(near(best.0), bandwidths).collect());
    }
    with(best)
}
