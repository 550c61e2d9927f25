//! What the fit finds, and what it declines to say.

use crate::{cost, disturbance, fit, measure, new_values, numbers, options};
use cyclecast::{
    calibrate::{Error, Status, Verdict, calibrate},
    model,
};
use fastrand::Rng;

#[model]
const fn nest(a: u64, b: u64, c: u64) -> u64 {
    require!(c != 99, "c is not 99");
    cost!(10, "entry");
    'outer: for _ in 0..a {
        cost!(4, "overhead");
        'middle: for _ in 0..b {
            cost!(4, "overhead");
            for _ in 0..c {
                cost!(1, "body");
            }
        }
    }
    if a > 1000 {
        cost!(77, "spill");
    }
}

fn true_nest([a, b, c]: [u64; 3]) -> f64 {
    (37 + a * (9 + b * (2 + c * 3))) as f64
}

#[model]
const fn overlap(a: u64, b: u64, c: u64) -> u64 {
    cost!(1, "entry");
    for _ in 0..c {
        #[parallel]
        {
            cost!(a, "load");
            {
                cost!(1, "start");
                for _ in 0..b {
                    cost!(1, "compute");
                }
            }
        }
    }
}

#[model]
const fn twins(n: u64, m: u64) -> u64 {
    cost!(18, "supervisor");
    #[barrel(6)]
    {
        cost!(34, "entry");
        cost!(2 * n, "first");
        cost!(3 * m, "second");
    }
}

#[test]
fn planted_costs_come_back_exactly_at_any_scale() {
    for range in [1..=9, 200..=1000] {
        let calibration = fit(&measure(nest::MODEL, (60, range), true_nest), &[]);
        assert_eq!(new_values(&calibration), [37.0, 9.0, 2.0, 3.0, 77.0]);
        assert_eq!(cost(&calibration, "spill").status, Status::Unused);
        assert_eq!(
            (calibration.rows.held_out, calibration.after.worst_percent),
            (12, 0.0)
        );
    }
}

#[test]
fn noise_and_outliers_leave_unseen_rows_within_a_percent() {
    for (seed, rows) in (0..12).zip([60, 200, 3000].into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        let calibration = fit(
            &measure(nest::MODEL, (rows, 1..=12), |at| {
                true_nest(at) * disturbance(&mut random, 0.02)
            }),
            &[],
        );
        let errors = (0..200).map(|_| {
            let at = [(); 3].map(|()| random.u64(1..=16));
            (calibration.predict(&numbers(nest::MODEL, &at)).unwrap() as f64 / true_nest(at) - 1.0)
                .abs()
        });
        assert!(
            errors.sum::<f64>() / 200.0 < 0.01,
            "{}",
            calibration.report()
        );
        let body = cost(&calibration, "body");
        assert!((body.fitted.unwrap() - 3.0).abs() < 4.0 * body.uncertainty.unwrap());
        assert!(calibration.after.median_percent < calibration.before.median_percent / 10.0);
    }
}

#[test]
fn outliers_alone_change_nothing_and_are_the_worst_rows() {
    let mut random = Rng::with_seed(1);
    let calibration = fit(
        &measure(nest::MODEL, (200, 1..=20), |at| {
            true_nest(at) * disturbance(&mut random, 0.0)
        }),
        &[],
    );
    assert_eq!(new_values(&calibration)[..4], [37.0, 9.0, 2.0, 3.0]);
    assert!(calibration.rows.outliers > 0 && calibration.worst[0].percent.abs() > 50.0);
}

#[test]
fn no_cost_goes_below_zero() {
    let calibration = fit(
        &measure(nest::MODEL, (80, 3..=9), |[a, b, c]| {
            (a * b * c * 3 - 20) as f64
        }),
        &[],
    );
    assert_eq!(cost(&calibration, "entry").fitted, Some(0.0));
    assert!(
        cost(&calibration, "entry").wants_negative && !cost(&calibration, "body").wants_negative
    );
    assert!(
        calibration
            .report()
            .to_string()
            .contains("ask for a negative cost")
    );
}

#[test]
fn both_sides_of_a_maximum_are_found_from_a_blind_start() {
    for [load, start, compute] in [[3, 20, 2], [9, 5, 4], [40, 300, 25]] {
        let truth = |[a, b, c]: [u64; 3]| (50 + c * (load * a).max(start + compute * b)) as f64;
        let calibration = fit(&measure(overlap::MODEL, (120, 1..=30), truth), &[]);
        assert_eq!(
            new_values(&calibration),
            [50, load, start, compute].map(|cost| cost as f64)
        );
    }
}

#[model]
const fn ramp(n: u64, m: u64) -> u64 {
    let flat = 4 * m;
    for i in 0..n {
        #[parallel]
        {
            cost!(flat, "flat");
            cost!(2 * i, "rising");
        }
        if i == 0 {
            cost!(1, "fill");
        }
    }
}

#[test]
fn the_trip_where_a_maximum_changes_sides_moves_with_the_costs() {
    let truth = |[n, m]: [u64; 2]| (33 + (0..n).map(|i| (3 * m).max(7 * i)).sum::<u64>()) as f64;
    assert_eq!(
        new_values(&fit(&measure(ramp::MODEL, (60, 1..=30), truth), &[])),
        [3.0, 7.0, 33.0]
    );
}

#[test]
fn a_side_that_is_never_the_dearest_gets_no_value() {
    let calibration = fit(
        &measure(overlap::MODEL, (80, 1..=30), |[_, b, c]| {
            (50 + c * (200 + 7 * b)) as f64
        }),
        &[],
    );
    assert_eq!(new_values(&calibration), [50.0, 1.0, 200.0, 7.0]);
    assert_eq!(
        (
            cost(&calibration, "load").status,
            cost(&calibration, "load").fitted
        ),
        (Status::Hidden, None)
    );
}

#[test]
fn one_of_the_costs_that_cannot_be_told_apart_takes_the_change() {
    let measurements = measure(twins::MODEL, (40, 1..=50), |[n, m]| {
        (18 + 6 * (40 + 5 * n + 4 * m)) as f64
    });
    let calibration = fit(&measurements, &[]);
    assert_eq!(new_values(&calibration), [18.0, 40.0, 5.0, 4.0]);
    let [group] = &calibration.groups[..] else {
        panic!("{}", calibration.report())
    };
    assert_eq!(group.sums[0].to_string(), "supervisor + 6 * entry");
    assert!((group.sums[0].fitted - 258.0).abs() < 1e-6 && !group.separable);
    assert_eq!(
        new_values(&fit(&measurements, &["supervisor"])),
        [18.0, 40.0, 5.0, 4.0]
    );
    assert_eq!(
        new_values(&fit(&measurements, &["Entry=39"])),
        [24.0, 39.0, 5.0, 4.0]
    );
}

#[test]
fn a_group_reaches_any_sum_and_stays_if_its_sum_is_right() {
    for sum in [0, 5, 17, 78, 222, 223, 4001] {
        let truth = |[n, m]: [u64; 2]| (sum + 6 * (5 * n + 4 * m)) as f64;
        let new = new_values(&fit(&measure(twins::MODEL, (40, 1..=50), truth), &[]));
        assert_eq!(
            [new[0] + 6.0 * new[1], new[2], new[3]],
            [sum as f64, 5.0, 4.0]
        );
        assert!(sum != 222 || new[..2] == [18.0, 34.0]);
    }
}

#[test]
fn noise_around_a_right_model_changes_nothing() {
    let verdicts = (0..40).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let right = |[n, m]: [u64; 2]| twins(n, m) as f64 * disturbance(&mut random, 0.03);
        fit(&measure(twins::MODEL, (60, 1..=50), right), &[]).verdict
    });
    assert!(
        verdicts
            .filter(|&verdict| verdict == Verdict::Agrees)
            .count()
            >= 37
    );
}

#[test]
fn the_suggested_arguments_break_up_a_group() {
    let mut measurements = measure(nest::MODEL, (0, 0..=0), true_nest);
    for at in (1..20).map(|a| [a, 8, 8]) {
        measurements
            .push(&numbers(nest::MODEL, &at), true_nest(at))
            .unwrap();
    }
    let calibration = fit(&measurements, &[]);
    assert_eq!(
        calibration.groups[0].costs,
        ["outer/overhead", "middle/overhead", "body"]
    );
    assert!(calibration.groups[0].separable);
    for next in &calibration.next {
        assert!(
            next.arguments.to_string().ends_with(" b=8 c=8"),
            "the rows vary only `a`"
        );
    }
    let other = [3, 9, 7];
    measurements
        .push(&numbers(nest::MODEL, &other), true_nest(other))
        .unwrap();
    let calibration = fit(&measurements, &[]);
    for next in &calibration.next[..2] {
        let at = [0, 1, 2].map(|at| {
            next.arguments.all.inputs()[at]
                .value
                .as_ref()
                .unwrap()
                .number()
                .unwrap()
        });
        measurements
            .push(&next.arguments.all, true_nest(at))
            .unwrap();
    }
    assert_eq!(
        new_values(&fit(&measurements, &[]))[..4],
        [37.0, 9.0, 2.0, 3.0]
    );
}

#[test]
fn too_few_rows_change_nothing() {
    for rows in 1..4 {
        let calibration = fit(&measure(nest::MODEL, (rows, 2..=20), true_nest), &[]);
        assert!(
            calibration.diff.is_empty() && calibration.report().to_string().contains("too few")
        );
    }
}

#[test]
fn one_row_among_many_is_enough_for_its_own_cost() {
    let mut measurements = measure(nest::MODEL, (3000, 1..=20), true_nest);
    measurements
        .push(
            &numbers(nest::MODEL, &[2000, 1, 1]),
            true_nest([2000, 1, 1]) + 500.0,
        )
        .unwrap();
    assert_eq!(
        new_values(&fit(&measurements, &[])),
        [37.0, 9.0, 2.0, 3.0, 500.0]
    );
}

#[test]
fn a_cost_that_the_noise_drowns_stays() {
    let mut random = Rng::with_seed(3);
    let calibration = fit(
        &measure(nest::MODEL, (100, 100..=900), |at| {
            true_nest(at) * disturbance(&mut random, 0.02)
        }),
        &[],
    );
    assert_eq!(
        (
            cost(&calibration, "entry").status,
            cost(&calibration, "entry").new
        ),
        (Status::Unclear, 10.0)
    );
    assert_eq!(cost(&calibration, "body").new, 3.0);
}

#[test]
fn rows_that_cannot_be_used_are_listed() {
    let mut measurements = measure(nest::MODEL, (0, 0..=0), true_nest);
    measurements
        .read(
            "bad.csv",
            "a,b,c,cycles\n1,1,99,500\n1,1,1,0\n1,1,1,-4\n1,1,1,\n",
        )
        .unwrap();
    let error = calibrate(&measurements, &options(nest::MODEL, &[])).unwrap_err();
    assert!(
        matches!(&error, Error::NoRows(why) if why.contains("bad.csv:2") && why.contains("c is not 99"))
    );
    measurements
        .push(&numbers(nest::MODEL, &[1, 1, 1]), 51.0)
        .unwrap();
    let places: Vec<_> = fit(&measurements, &[])
        .skipped
        .into_iter()
        .map(|row| row.place)
        .collect();
    assert_eq!(places, ["bad.csv:2", "bad.csv:3", "bad.csv:4", "bad.csv:5"]);
}

#[test]
fn a_name_to_hold_must_be_known_and_clear() {
    let measurements = measure(nest::MODEL, (30, 1..=9), true_nest);
    let error = |name| {
        calibrate(&measurements, &options(nest::MODEL, &[name]))
            .unwrap_err()
            .to_string()
    };
    assert!(error("entyr").contains("did you mean `entry`"));
    assert!(error("overhead=3").contains("`outer/overhead`, `middle/overhead`"));
    assert_eq!(
        new_values(&fit(&measurements, &["overhead"]))[1..3],
        [4.0, 4.0]
    );
    let all = fit(&measurements, &["entry", "overhead", "body", "spill"]);
    assert!(all.diff.is_empty() && all.before == all.after);
}

#[test]
fn rows_that_ignore_the_arguments_give_no_diff() {
    let calibration = fit(&measure(nest::MODEL, (40, 1..=12), |[_, _, _]| 500.0), &[]);
    assert_eq!(
        (calibration.verdict, &*calibration.diff),
        (Verdict::Constant, "")
    );
}
