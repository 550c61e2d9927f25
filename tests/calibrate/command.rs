//! The `calibrate` command, and its sample.

use crate::{disturbance, patching::applied};
use cyclecast_tests::{cyclecast, root};
use fastrand::Rng;
use serde_json::Value;
use std::{fmt::Write, fs};

const SAMPLE: &str = "samples/calibrate/block_transpose.csv";
const SOURCE: &str = "estimators/src/estimators/movement.rs";

fn printed(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn the_sample_is_what_its_readme_says() {
    let (mut random, mut text) = (
        Rng::with_seed(5),
        "Synthetic: not measured\ninput,side,blocks,z,cycles\n".to_owned(),
    );
    for _ in 0..80 {
        let (input, z_step, grain, per_grain) = random
            .choice([("float", 8, 2, 12), ("half", 16, 4, 26)])
            .unwrap();
        let (side, blocks, z): (u64, u64, u64) = (
            4 << random.u32(..3),
            1 << random.u32(..7),
            16 << random.u32(..3),
        );
        let cycles =
            18 + 6 * (41 + blocks.div_ceil(6) * (5 + z / z_step * (3 + side / grain * per_grain)));
        writeln!(
            text,
            "{input},{side},{blocks},{z},{:.0}",
            cycles as f64 * disturbance(&mut random, 0.01)
        )
        .unwrap();
    }
    if std::env::var_os("UPDATE_SAMPLES").is_some() {
        fs::write(root().join(SAMPLE), &text).unwrap();
    }
    assert_eq!(fs::read_to_string(root().join(SAMPLE)).unwrap(), text);
}

#[test]
fn the_printed_report_applies_as_a_patch() {
    let text = printed(&mut cyclecast!("calibrate", "block_transpose", SAMPLE));
    assert!(
        text.contains("supervisor + 6 * entry") && text.contains("Measure next"),
        "{text}"
    );
    let patched = applied(
        SOURCE,
        &fs::read_to_string(root().join(SOURCE)).unwrap(),
        &text,
    );
    assert!(patched.contains("[26, 12]") && patched.contains("cost!(41, \"entry\")"));
}

#[test]
fn json_a_diff_and_a_plot_come_from_standard_input() {
    let folder = tempfile::tempdir().unwrap();
    let [diff, svg] = ["fit.diff", "fit.svg"].map(|name| folder.path().join(name));
    let mut command = cyclecast!(
        "calibrate",
        "block_transpose",
        "-",
        "--fix",
        "supervisor",
        "--json",
        "--diff",
        &diff,
        "--svg",
        &svg
    );
    let json: Value = serde_json::from_str(&printed(
        command.write_stdin(fs::read(root().join(SAMPLE)).unwrap()),
    ))
    .unwrap();
    assert_eq!(
        (&json["costs"][0]["status"], &json["rows"]["held_out"]),
        (&"held".into(), &16.into())
    );
    assert_eq!(json["diff"], fs::read_to_string(diff).unwrap());
    assert_eq!(
        fs::read_to_string(svg).unwrap().matches("<circle").count(),
        160
    );
}

#[test]
fn a_value_serves_all_files_unless_one_has_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let [half, float] = [("half.csv", 396), ("float.csv", 564)].map(|(name, cycles)| {
        let path = folder.path().join(name);
        fs::write(&path, format!("z,cycles\n16,{cycles}\n")).unwrap();
        path
    });
    let mut command = cyclecast!(
        "calibrate",
        "block_transpose",
        &half,
        "input=half",
        &float,
        "input=float",
        "side=4",
        "blocks=1",
        "--json"
    );
    let json: Value = serde_json::from_str(&printed(&mut command)).unwrap();
    assert_eq!(json["before"]["worst_percent"], 0.0, "{json:#}");
}

#[test]
fn bad_input_is_refused_and_nothing_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy.csv");
    fs::copy(root().join(SAMPLE), &copy).unwrap();
    cyclecast!("calibrate", "block_transpose", &copy, "--diff", &copy)
        .assert()
        .code(2);
    cyclecast!("calibrate", "block_transpose", "no such file")
        .assert()
        .code(2);
    cyclecast!("calibrate", "block_transpose", "side=4")
        .assert()
        .code(2);
    cyclecast!("calibrate", "gather", SAMPLE).assert().code(2);
    cyclecast!("calibrate", "block_transpose", SAMPLE, "--fix", "nothing")
        .assert()
        .code(2);
}

const DMA_ROWS: &str = "samples/calibrate/dma.csv";
const DMA_MODEL: &str = "samples/calibrate/dma.rs";

#[test]
fn the_sample_of_transfers_is_what_its_readme_says() {
    let (mut random, mut text) = (
        Rng::with_seed(6),
        "Synthetic: not measured\nbytes,cycles\n".to_owned(),
    );
    for _ in 0..80 {
        let bytes = random.u64(1..8) << random.u32(5..18);
        let cycles = (650.0 + bytes as f64 / 12.8) * disturbance(&mut random, 0.01);
        writeln!(text, "{bytes},{cycles:.1}").unwrap();
    }
    if std::env::var_os("UPDATE_SAMPLES").is_some() {
        fs::write(root().join(DMA_ROWS), &text).unwrap();
    }
    assert_eq!(fs::read_to_string(root().join(DMA_ROWS)).unwrap(), text);
}

#[test]
fn a_chip_is_fitted_from_a_constant_or_from_nothing() {
    let run = |words: &[&str]| -> Value {
        let mut command = cyclecast!(
            "calibrate",
            "transfer",
            DMA_ROWS,
            "--file",
            DMA_MODEL,
            "--fit",
            "latency,rate",
            "--json"
        );
        printed(command.args(words)).parse().unwrap()
    };
    for (words, has_diff) in [(&["chip=SMALL"][..], true), (&[], false)] {
        let json = run(words);
        for (name, planted) in [("latency", 650.0), ("rate", 12.8)] {
            assert!(
                (json["parameters"][name].as_f64().unwrap() / planted - 1.0).abs() < 0.01,
                "{json:#}"
            );
        }
        let diff = json["diff"].as_str().unwrap();
        assert_eq!(!diff.is_empty(), has_diff);
        if has_diff {
            let patched = applied(
                DMA_MODEL,
                &fs::read_to_string(root().join(DMA_MODEL)).unwrap(),
                diff,
            );
            assert!(patched.contains(&format!("latency: {},", json["parameters"]["latency"])));
        }
    }
}
