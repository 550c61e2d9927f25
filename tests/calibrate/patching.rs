//! The diff applies, and gives the model that was measured.

#[path = "kernels/after.rs"]
mod after;
#[path = "kernels/before.rs"]
mod before;

use crate::{fit, measure, numbers, options};
use cyclecast::{
    calibrate::{Error, Measurements, Options, Sources, calibrate},
    interpret::Arguments,
    model,
};
use fastrand::Rng;
use std::{fs, process::Command};

const PATH: &str = "tests/calibrate/kernels/before.rs";
const BEFORE: &str = include_str!("kernels/before.rs");
const AFTER: &str = include_str!("kernels/after.rs");

/// The old model's arguments, and the new model's value.
fn draw(random: &mut Rng) -> (Arguments, u64) {
    let (kind, [a, b, c, d, e]) = (random.usize(..3), [(); 5].map(|()| random.u64(..20)));
    let mut arguments = Arguments::new(before::kernel::MODEL);
    arguments
        .parse("kind", ["small", "medium", "large"][kind])
        .unwrap();
    for (name, value) in ["a", "b", "c", "d", "e"].into_iter().zip([a, b, c, d, e]) {
        arguments.set(name, value).unwrap();
    }
    let kind = [after::Kind::Small, after::Kind::Medium, after::Kind::Large][kind];
    (arguments, after::kernel(kind, a, b, c, d, e))
}

fn measurements() -> Measurements {
    let (mut random, mut measurements) = (
        Rng::with_seed(1),
        Measurements::new(Arguments::new(before::kernel::MODEL)),
    );
    for (arguments, cycles) in (0..300).map(|_| draw(&mut random)) {
        measurements.push(&arguments, cycles as f64).unwrap();
    }
    measurements
}

/// What `git apply` makes of a file.
pub fn applied(path: &str, text: &str, diff: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    fs::write(folder.path().join("change.diff"), diff).unwrap();
    let mut git = Command::new("git");
    let output = git
        .args(["-c", "core.autocrlf=false", "apply", "change.diff"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}\n{diff}");
    fs::read_to_string(file).unwrap()
}

/// Twice the old model, which factors in its body alone can give.
fn doubled() -> Measurements {
    let mut random = Rng::with_seed(1);
    let mut measurements = Measurements::new(Arguments::new(before::kernel::MODEL));
    for (arguments, _) in (0..300).map(|_| draw(&mut random)) {
        let cycles = 2 * arguments.evaluate().unwrap();
        measurements.push(&arguments, cycles as f64).unwrap();
    }
    measurements
}

fn diff_with(measurements: &Measurements, source: Option<&str>) -> String {
    let sources = Sources::load(before::kernel::MODEL, |_| source.map(str::to_owned));
    calibrate(
        measurements,
        &Options {
            sources,
            ..Options::default()
        },
    )
    .unwrap()
    .diff
}

#[test]
fn every_kind_of_site_becomes_what_was_planted() {
    let calibration = fit(&measurements(), &[]);
    assert!(
        applied(PATH, BEFORE, &calibration.diff) == AFTER,
        "{}{}",
        calibration.report(),
        calibration.diff
    );
    let mut random = Rng::with_seed(2);
    for (arguments, cycles) in (0..100).map(|_| draw(&mut random)) {
        assert_eq!(calibration.predict(&arguments), Ok(cycles));
    }
}

#[test]
fn a_source_file_keeps_its_line_ends() {
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(
        applied(
            PATH,
            &saved(BEFORE),
            &diff_with(&measurements(), Some(&saved(BEFORE)))
        ),
        saved(AFTER)
    );
}

#[test]
fn without_its_file_only_the_body_changes() {
    let diff = diff_with(&doubled(), None);
    assert_eq!(
        diff,
        diff_with(&doubled(), Some(AFTER)),
        "a file that has changed is not used"
    );
    let patched = applied(PATH, BEFORE, &diff);
    assert!(patched.contains("ENTRY: u64 = 20") && patched != BEFORE);
}

mod prices;

/// Its constant has the same name, and must not be touched.
mod neighbour {
    pub const LANES: u64 = 4;
}

const LANES: u64 = 4;

#[model]
const fn spread(a: u64, b: u64, c: u64) -> u64 {
    cost!(prices::BY_PARITY[a % 2] * a, "table");
    cost!(prices::ALSO_A_SIZE, "size");
    for _ in 0..b {
        cost!(LANES, "lanes");
    }
    cost!(5 * (c / LANES), "vectors");
}

#[test]
fn a_constant_changes_wherever_it_is_unless_it_is_more_than_a_cost() {
    let truth = |[a, b, c]: [u64; 3]| {
        ([7, 2][a as usize % 2] * a + 30 + 11 * b + 6 * (c / neighbour::LANES)) as f64
    };
    let diff = fit(
        &measure(spread::MODEL, (50, 1..=prices::ALSO_A_SIZE), truth),
        &[],
    )
    .diff;
    let added: Vec<_> = diff
        .lines()
        .filter_map(|line| Some(line.strip_prefix('+')?.trim()))
        .collect();
    let expected = [
        "++ b/tests/calibrate/patching.rs",
        "cost!(30, \"size\");",
        "cost!(11, \"lanes\");",
        "cost!(6 * (c / LANES), \"vectors\");",
        "++ b/tests/calibrate/patching/prices.rs",
        "pub const BY_PARITY: [u8; 2] = [7, 2];",
    ];
    assert_eq!(added, expected);
}

#[model]
const fn stream(bytes: u64) -> u64 {
    cost!(bytes, "stream");
}

#[test]
fn a_factor_may_be_a_fraction() {
    let calibration = fit(
        &measure(stream::MODEL, (50, 1..=40), |[bytes]| {
            (bytes * 7 / 4) as f64
        }),
        &[],
    );
    assert!(
        calibration.diff.contains("+    cost!(bytes * 7 / 4, "),
        "{}",
        calibration.diff
    );
    assert_eq!(calibration.predict(&numbers(stream::MODEL, &[5])), Ok(8));
    assert_eq!(calibration.after.worst_percent, 0.0);
}

#[model]
const fn narrow(n: u64) -> u64 {
    const STEP: u8 = 9;
    cost!(STEP * n);
}

#[test]
fn a_value_must_fit_its_type() {
    let measurements = measure(narrow::MODEL, (9, 1..=9), |[n]| (300 * n) as f64);
    let error = calibrate(&measurements, &options(narrow::MODEL, &[])).unwrap_err();
    assert!(
        matches!(
            error,
            Error::TooLarge {
                value: 300,
                max: 255,
                ..
            }
        ),
        "{error}"
    );
}
