//! `--file`, and the ways to give a chip.

use assert_cmd::Command;
use cyclecast_tests::{cyclecast, root};
use serde_json::Value;
use std::fs;

const STREAM: &str = "samples/models/stream.rs";

fn json(mut command: Command, words: &str) -> Value {
    let run = command
        .args(words.split(' '))
        .arg("--json")
        .assert()
        .success();
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

fn error(mut command: Command, words: &str) -> String {
    let run = command.args(words.split(' ')).assert().code(2).stdout("");
    String::from_utf8_lossy(&run.get_output().stderr).into()
}

#[test]
fn a_chip_is_a_constant_a_file_or_the_target() {
    for (chip, cycles) in [
        ("chip=SMALL", 1488),
        ("chip=large", 1332),
        ("chip=SMALL chip.cores=8", 1384),
        ("chip=@samples/models/chip.json", 712),
        ("chip=@samples/models/chip.json lanes=8", 744),
        ("--target SMALL", 1488),
        ("--target SMALL cores=8", 1384),
        ("--target samples/models/chip.json", 712),
    ] {
        let words = format!("stream elements=4096 -f {STREAM} {chip}");
        assert_eq!(
            json(cyclecast!("explain"), &format!("{words} tile=256"))["total"],
            cycles,
            "{chip}"
        );
        assert_eq!(
            json(cyclecast!("plan"), &format!("{words} tile=256..=256"))["cost"][0],
            cycles,
            "{chip}"
        );
        let swept = json(cyclecast!("sweep"), &format!("{words} tile=128,256")).to_string();
        assert!(swept.contains(&cycles.to_string()), "{chip}: {swept}");
    }
}

#[test]
fn a_targets_file_serves_as_a_value_too() {
    let words = "block_transpose input=half side=16 blocks=40 z=64";
    let totals = [
        "--target samples/target.json",
        "--target @samples/target.json",
        "target=@samples/target.json",
        "--target samples/target.json -f estimators",
    ]
    .map(|target| {
        json(cyclecast!("explain"), &format!("{words} {target}"))["total"]
            .as_u64()
            .unwrap()
    });
    assert_eq!(totals, [totals[0]; 4]);
}

#[test]
fn a_wrong_chip_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chip.json");
    for (text, words) in [
        (
            r#"{"cores": 8, "lanes": 16}"#,
            "`bytes_per_cycle: f64` is missing",
        ),
        (r#"{"cores": 8, "lane": 16}"#, "did you mean `lanes`"),
        (r#"{"cores": 8, "cores": 9}"#, "cores"),
        (r#"{"cores": -8}"#, "not a whole number"),
        ("cores = 8", "is not JSON"),
    ] {
        fs::write(&path, text).unwrap();
        let error = error(
            cyclecast!("explain", "stream", format!("chip=@{}", path.display())),
            &format!("-f {STREAM}"),
        );
        assert!(error.contains(words), "{error}");
    }
    assert!(
        error(
            cyclecast!("explain"),
            &format!("stream --target SMAL -f {STREAM}")
        )
        .contains("did you mean `SMALL`")
    );
}

#[test]
fn a_file_that_cannot_give_a_number_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let (path, stream) = (
        folder.path().join("k.rs"),
        fs::read_to_string(root().join(STREAM)).unwrap(),
    );
    let opaque = "#[opaque] fn g() -> u32 { 1 } #[model] fn matmul() -> u64 { cost!(g()); }";
    for (text, words, expected) in [
        (
            stream.replace("chip.cores", "chip.core"),
            "models",
            "k.rs:29:18",
        ),
        (
            stream.replace("chip.cores", "chip.core"),
            "explain gather",
            "k.rs:29:18",
        ),
        (
            stream.replace("cores: 16", "cores: other::CORES"),
            "explain stream chip=LARGE",
            "`LARGE` was not loaded",
        ),
        (stream.clone(), "explain straem", "did you mean `stream`"),
        (opaque.to_owned(), "plan matmul", "`#[opaque]`"),
        (
            "fn main() {}".to_owned(),
            "models",
            "no function there has `#[model]`",
        ),
    ] {
        fs::write(&path, text).unwrap();
        let error = error(cyclecast!(), &format!("{words} --file {}", path.display()));
        assert!(error.contains(expected), "{error}");
    }
    assert!(error(cyclecast!(), "models -f absent.rs").contains("cannot read absent.rs"));
    assert!(error(cyclecast!(), "models -f docs").contains("src/lib.rs"));
}

#[test]
fn the_file_may_be_standard_input() {
    let mut command = cyclecast!("explain");
    command.write_stdin("#[model] fn f(n: u32) -> u64 { cost!(2 * n); }");
    assert_eq!(json(command, "f n=4 -f -")["total"], 8);
}

#[test]
fn no_output_replaces_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.rs");
    fs::copy(root().join(STREAM), &path).unwrap();
    error(
        cyclecast!("sweep", "-f", &path, "--csv", &path),
        "stream chip=SMALL elements=8 tile=1,2",
    );
    assert_eq!(
        fs::read(path).unwrap(),
        fs::read(root().join(STREAM)).unwrap()
    );
}
