//! Measurements from traces.

#[path = "../draft/drafts/conv.rs"]
mod drafted;

use crate::fit;
use cyclecast::{
    calibrate::{Measurements, Status},
    interpret::Arguments,
    trace::{Trace, View},
};
use cyclecast_tests::{
    ciss::{programs, simulate},
    cyclecast,
};
use serde_json::Value;

#[test]
fn a_draft_agrees_with_other_traces_of_its_program() {
    let mut measurements = Measurements::new(Arguments::new(drafted::conv::MODEL));
    for trips in [2, 3] {
        let settings = programs::conv_settings()
            .trips("tall_kernel", 1)
            .trips("ky", trips)
            .trips("field", 4 + trips);
        let text = simulate(&[programs::conv()], &settings).text();
        let profile = Trace::read(text.as_bytes())
            .unwrap()
            .profile(View::default())
            .unwrap();
        measurements.push_trace("run", &profile).unwrap();
    }
    let calibration = fit(&measurements, &[]);
    assert!(calibration.diff.is_empty(), "{}", calibration.report());
    assert_eq!(
        crate::cost(&calibration, "ky_loop repeat").status,
        Status::Fitted
    );
}

#[test]
fn a_constant_is_fitted_to_a_trace() {
    let trace = "samples/trace/transpose-v2.trace.gz";
    let draft = cyclecast!("draft", trace).output().unwrap().stdout;
    let text = String::from_utf8(draft)
        .unwrap()
        .replace("cost!(23,", "cost!(46.0 / RATE,")
        .replace("-> u64", "-> f64");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kernel.rs");
    std::fs::write(&file, format!("const RATE: f64 = 3.0;\n{text}")).unwrap();
    let mut command = cyclecast!(
        "calibrate",
        "transpose",
        trace,
        "--file",
        &file,
        "--fit",
        "RATE",
        "--diff"
    );
    let diff = String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap();
    assert!(
        diff.starts_with("--- a/kernel.rs") && diff.contains("+const RATE: f64 = 2.0;"),
        "{diff}"
    );
}

#[test]
fn one_trace_fits_each_loop_whose_trips_are_right() {
    let run = |z: &str| -> Value {
        let mut command = cyclecast!(
            "calibrate",
            "block_transpose",
            "samples/trace/transpose-v2.trace.gz",
            "input=half",
            "side=8",
            "blocks=12",
            z,
            "--json"
        );
        serde_json::from_slice(&command.assert().success().get_output().stdout).unwrap()
    };
    let right = run("z=48");
    assert!(
        right["before"]["worst_percent"].as_f64() > Some(5.0)
            && right["after"]["worst_percent"] == 0.0,
        "{right:#}"
    );
    assert!(
        run("z=96")["skipped"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("passes")
    );
}
