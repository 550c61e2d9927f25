//! The time from a `.rs` file to an answer, as a whole process, and the memory that loading keeps.
//!
//! The peer is what a user would do without `--file`: rebuild a program with the same models, of which
//! `language` times the compiler's part.

use cyclecast::load::Library;
use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

/// A module as users write them, of 50 lines. `NUMBER` stands for its number.
const MODULE: &str = include_str!("module.txt");
const RELOADS: usize = 500;

fn source(lines: usize) -> String {
    let modules = 0..lines / MODULE.lines().count();
    modules
        .map(|number| MODULE.replace("NUMBER", &number.to_string()))
        .collect()
}

/// The least and the median time of the command, in milliseconds.
fn milliseconds(words: &str, file: Option<&Path>, runs: usize) -> [f64; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cyclecast-timed"));
    command.args(words.split(' ')).stdout(Stdio::null());
    command.args(
        file.into_iter()
            .flat_map(|file| [Path::new("--file"), file]),
    );
    let mut times = Vec::from_iter((0..runs).map(|_| {
        let start = Instant::now();
        assert!(command.status().unwrap().success());
        start.elapsed().as_secs_f64() * 1e3
    }));
    times.sort_by(f64::total_cmp);
    [times[0], times[runs / 2]]
}

/// The memory that the process holds, where Linux tells it.
fn resident_kilobytes() -> Option<i64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmRSS"))?;
    line.split_whitespace().nth(1)?.parse().ok()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kernels.rs");
    let row =
        |name: &str, [least, median]: [f64; 2]| println!("{name:<32}{least:>9.1}{median:>9.1}");
    println!(
        "{:<32}{:>9}{:>9}",
        "milliseconds to explain", "least", "median"
    );
    let transpose = "explain block_transpose input=half side=16 blocks=40 z=64";
    row("a built-in model", milliseconds(transpose, None, 100));
    for (lines, runs) in [
        (50, 100),
        (500, 100),
        (5000, 20),
        (100_000, 3),
        (500_000, 1),
    ] {
        fs::write(&file, source(lines)).unwrap();
        let words = "explain layer_0 chip=SMALL rows=100 columns=4096 element=half";
        row(
            &format!("{lines} lines"),
            milliseconds(words, Some(&file), runs),
        );
    }
    let estimators = cyclecast_tests::root().join("estimators");
    row(
        "all of `estimators/`",
        milliseconds(transpose, Some(&estimators), 20),
    );

    let text = source(500);
    let reload = || {
        (0..RELOADS).for_each(|_| drop(Library::parse("kernels.rs", &text).unwrap()));
        resident_kilobytes()
    };
    if let (Some(before), Some(after)) = (reload(), reload()) {
        println!(
            "\n{RELOADS} more loads of 500 lines keep {} kB",
            after - before
        );
    }
}
