//! Calibration of generated and built-in models, and of randomly planted costs.

use crate::{
    disturbance, fit,
    generated::{ALL, Kind},
    measure, new_values, numbers, options,
};
use cyclecast::{
    calibrate::{Error, Measurements, calibrate},
    estimators,
    interpret::Arguments,
    model,
};
use fastrand::Rng;

#[test]
fn a_model_that_is_right_stays_as_it_is() {
    let (mut random, mut checked) = (Rng::with_seed(4), 0);
    for generated in ALL {
        let points = (0..60).map(|_| {
            let [a, b, c] = [(); 3].map(|()| random.u64(..14));
            let kind = [Kind::Red, Kind::Green, Kind::Blue][random.usize(..3)];
            let list: Vec<_> = (0..random.usize(..5)).map(|_| random.u16(..9)).collect();
            let mut arguments = Arguments::new(generated.model);
            arguments
                .set("a", a)
                .unwrap()
                .set("b", b)
                .unwrap()
                .set("c", c)
                .unwrap();
            arguments
                .set("kind", kind)
                .unwrap()
                .set("list", &list[..])
                .unwrap();
            let value = arguments.amount().ok();
            (arguments, value)
        });
        let points: Vec<_> = points.collect();
        let mut measurements = Measurements::new(Arguments::new(generated.model));
        for (arguments, value) in &points {
            if let Some(value) = value.filter(|value| value.as_f64() > 0.0) {
                measurements.push(arguments, value.as_f64()).unwrap();
            }
        }
        if measurements.is_empty() {
            continue;
        }
        let calibration = fit(&measurements, &[]);
        assert!(
            calibration
                .costs
                .iter()
                .all(|cost| cost.new == cost.old.as_f64()),
            "{}{}",
            generated.model.source,
            calibration.report()
        );
        for (arguments, value) in &points {
            assert_eq!(
                calibration.predict_amount(arguments).ok(),
                *value,
                "{}",
                generated.model.source
            );
        }
        checked += 1;
    }
    assert!(checked > ALL.len() / 2);
}

#[test]
fn every_built_in_model_can_be_taken_apart() {
    for &model in estimators::ALL {
        let outcome = calibrate(
            &Measurements::new(Arguments::new(model)),
            &options(model, &[]),
        );
        assert!(matches!(outcome, Err(Error::NoRows(_))), "{}", model.name);
    }
}

#[model]
const fn roofline(a: u64, b: u64, c: u64, d: u64) -> u64 {
    cost!(1);
    for _ in 0..d {
        #[parallel]
        {
            cost!(1 + 1 * a);
            cost!(1 + 1 * b);
            cost!(1 * c);
        }
    }
}

#[test]
fn three_rivals_are_found_among_noise_and_outliers() {
    let seeds = std::env::var("CYCLECAST_SEEDS").map_or(6, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let costs = [20..200, 5..60, 4..12, 5..60, 4..12, 6..14].map(|range| random.u64(range));
        let truth = |[a, b, c, d]: [u64; 4]| {
            let rivals = [
                costs[1] + costs[2] * a,
                costs[3] + costs[4] * b,
                costs[5] * c,
            ];
            (costs[0] + d * rivals.into_iter().max().unwrap()) as f64
        };
        let exact = fit(&measure(roofline::MODEL, (400, 1..=40), truth), &[]);
        assert_eq!(
            new_values(&exact),
            costs.map(|cost| cost as f64),
            "{seed}: {}",
            exact.report()
        );
        let noisy = fit(
            &measure(roofline::MODEL, (400, 1..=40), |at| {
                truth(at) * disturbance(&mut random, 0.02)
            }),
            &[],
        );
        let errors = (0..300).map(|_| {
            let at = [(); 4].map(|()| random.u64(1..=40));
            (noisy.predict(&numbers(roofline::MODEL, &at)).unwrap() as f64 / truth(at) - 1.0).abs()
        });
        assert!(
            errors.sum::<f64>() / 300.0 < 0.01,
            "{seed} {costs:?}: {}",
            noisy.report()
        );
    }
}
