//! Benchmarks of `cyclecast::calibrate` with 50 sites, reading included, as a library and as a
//! command. Each size also prints its mean error on the true cost of unseen rows.

mod wide;

use criterion::{Criterion, SamplingMode};
use cyclecast::{
    calibrate::{Calibration, Measurements, Options, calibrate},
    interpret::Arguments,
};
use std::{
    cell::LazyCell,
    env, fs,
    process::{Command, ExitCode, Stdio},
    time::Duration,
};
use wide::wide as model;

fn fit(text: &str) -> Calibration {
    let mut measurements = Measurements::new(Arguments::new(model::MODEL));
    measurements.read("wide.csv", text).unwrap();
    calibrate(&measurements, &Options::default()).unwrap()
}

fn error_percent(calibration: &Calibration) -> f64 {
    const ROWS: usize = 1000;
    let (mut random, mut arguments) = (fastrand::Rng::with_seed(2), Arguments::new(model::MODEL));
    let errors = (0..ROWS).map(|_| {
        let values = wide::draw(&mut random);
        for (parameter, value) in model::MODEL.parameters.iter().zip(values) {
            arguments.set(&parameter.name, value).unwrap();
        }
        (calibration.predict(&arguments).unwrap() as f64 / wide::truth(values) - 1.0).abs()
    });
    errors.sum::<f64>() * 100.0 / ROWS as f64
}

fn size(criterion: &mut Criterion, rows: usize) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wide.csv");
    let text = LazyCell::new(|| {
        let text = wide::csv(rows);
        fs::write(&path, &text).unwrap();
        println!("\n{rows} rows: off by {:.3}%", error_percent(&fit(&text)));
        text
    });
    let mut group = criterion.benchmark_group(format!("{rows} rows"));
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("library", |bencher| {
        let text = &*text;
        bencher.iter(|| fit(text));
    });
    group.bench_function("command", |bencher| {
        LazyCell::force(&text);
        let mut command = Command::new(env::current_exe().unwrap());
        command
            .args(["calibrate", "wide"])
            .arg(&path)
            .stdout(Stdio::null());
        bencher.iter(|| assert!(command.status().unwrap().success()));
    });
}

fn main() -> ExitCode {
    // The program is also the command that it times.
    if env::args().skip(1).take(2).eq(["calibrate", "wide"]) {
        return cyclecast_cli::run(&[model::MODEL]);
    }
    let criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500));
    let mut criterion = criterion
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for rows in [300, 100_000, 1_000_000] {
        size(&mut criterion, rows);
    }
    ExitCode::SUCCESS
}
