//! Tests of `cyclecast::calibrate`. All measurements here are synthetic.

mod command;
mod fitting;
#[path = "../generate/generated.rs"]
mod generated;
mod language;
mod loaded;
mod parameters;
mod patching;
mod properties;
mod reading;
mod thresholds;
mod traces;
mod verdicts;

use cyclecast::{
    Model,
    calibrate::{Calibration, Cost, Measurements, Options, Sources, calibrate},
    interpret::Arguments,
};
use cyclecast_tests::root;
use fastrand::Rng;
use std::ops::RangeInclusive;

fn options(model: &Model, fixed: &[&str]) -> Options {
    Options {
        sources: Sources::load(model, |file| {
            std::fs::read_to_string(root().join(file)).ok()
        }),
        fixed: fixed.iter().map(|&name| name.into()).collect(),
        ..Options::default()
    }
}

fn fit(measurements: &Measurements, fixed: &[&str]) -> Calibration {
    calibrate(measurements, &options(measurements.model(), fixed)).unwrap()
}

fn cost<'c>(calibration: &'c Calibration, name: &str) -> &'c Cost {
    let found = calibration.costs.iter().find(|cost| cost.name == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {}", calibration.report()))
}

fn new_values(calibration: &Calibration) -> Vec<f64> {
    calibration.costs.iter().map(|cost| cost.new).collect()
}

/// The arguments of a model that takes only numbers.
fn numbers(model: &Model, values: &[u64]) -> Arguments {
    let mut arguments = Arguments::new(model);
    for (parameter, &value) in model.parameters.iter().zip(values) {
        arguments.set(&parameter.name, value).unwrap();
    }
    arguments
}

/// Rows at random arguments.
fn measure<const N: usize>(
    model: &Model,
    (rows, range): (usize, RangeInclusive<u64>),
    mut measured: impl FnMut([u64; N]) -> f64,
) -> Measurements {
    let (mut random, mut measurements) =
        (Rng::with_seed(7), Measurements::new(Arguments::new(model)));
    for _ in 0..rows {
        let values = [(); N].map(|()| random.u64(range.clone()));
        measurements
            .push(&numbers(model, &values), measured(values))
            .unwrap();
    }
    measurements
}

/// A factor with this deviation, which is far off one time in twenty.
fn disturbance(random: &mut Rng, deviation: f64) -> f64 {
    let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    let outlier = random.choice([0.01, 0.5, 1.3, 2.0, 3.0, 50.0]).unwrap();
    (1.0 + deviation * normal) * if random.u32(..20) == 0 { outlier } else { 1.0 }
}
