//! Users' own problems, beside OR-Tools CP-SAT.
//!
//! ```text
//! cargo bench --workspace --bench plan-peer -- [FOLDER] [WORD]
//! ```
//!
//! The folder has `problems.json` and the files of models, as `tests/plan/problems` does. If it also
//! has `cpsat/run.py`, that is the peer: given a problem's name, it prints the `cost`, whether that is
//! `proved`, and its CPU `seconds` in the solver alone. A word picks the problems whose names hold it.
//!
//! Our time is the CPU time of the whole process `cyclecast plan .. --file`, on one thread. It is the
//! best of several runs.

use cpu_time::ProcessTime;
use cyclecast::report::{Cell, Table};
use cyclecast_tests::problems::{self, Problem};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

const RUNS: usize = 5;

#[derive(Deserialize)]
struct Peer {
    cost: Option<Vec<u64>>,
    proved: bool,
    seconds: f64,
}

/// The seconds that the command takes to prove the recorded result.
fn ours(problem: &Problem, folder: &Path) -> f64 {
    let mut command = Command::new(env::current_exe().expect("its own path"));
    command.arg("plan").args(problem.words(folder));
    let runs = (0..RUNS).map(|_| {
        let output = command.output().expect("the command runs");
        let seconds: f64 = serde_json::from_slice(&output.stderr).expect("it prints its time");
        let printed: Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
        let front = printed["front"]
            .as_array()
            .map(|all| Value::from_iter(all.iter().map(|it| it["cost"].clone())));
        assert_eq!(printed["optimal"], true, "{}", problem.name);
        match front {
            Some(costs) => assert_eq!(costs, json!(problem.costs), "{}", problem.name),
            None => assert_eq!(printed["cost"], json!(problem.cost), "{}", problem.name),
        }
        seconds
    });
    runs.fold(f64::MAX, f64::min)
}

/// The seconds that the peer takes, if it has a model of the problem. With no proof, that is its limit.
fn peer(problem: &Problem, folder: &Path) -> Option<f64> {
    let script =
        Some(folder.join("cpsat/run.py")).filter(|it| it.exists() && problem.costs.is_none())?;
    let output = Command::new("python3")
        .arg("-B")
        .arg(script)
        .arg(&problem.name)
        .output()
        .expect("Python runs");
    let peer: Peer =
        serde_json::from_slice(&output.stdout).expect("the peer runs, given `pip install ortools`");
    assert!(
        !peer.proved || peer.cost == problem.cost,
        "{}",
        problem.name
    );
    Some(peer.seconds).filter(|&it| it > 0.0)
}

fn main() -> ExitCode {
    let words: Vec<_> = env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    // The benchmark is the command too, so that both come from one build.
    if words.first().is_some_and(|it| it == "plan") {
        let status = cyclecast_cli::run(&[]);
        eprintln!("{}", ProcessTime::now().as_duration().as_secs_f64());
        return status;
    }
    let (folders, words): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|it| it.contains(['/', '\\']));
    let folder = folders.first().map_or_else(problems::folder, PathBuf::from);
    let mut table = Table::new(["problem", "ms", "CP-SAT ms", "ratio", "recorded loop ms"]);
    let mut logarithms = Vec::new();
    for problem in problems::read(&folder)
        .iter()
        .filter(|it| words.iter().all(|word| it.name.contains(word)))
    {
        let (ours, theirs) = (ours(problem, &folder), peer(problem, &folder));
        let (ratio, ms) = (theirs.map(|it| it / ours), |seconds: Option<f64>| {
            Cell::from(seconds.map(|it| it * 1e3))
        });
        logarithms.extend(ratio.map(f64::ln));
        table.push([
            problem.name.clone().into(),
            ms(Some(ours)),
            ms(theirs),
            ratio.into(),
            ms(problem.loop_seconds),
        ]);
    }
    println!("{table}");
    if !logarithms.is_empty() {
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        println!(
            "The geometric mean of {} ratios is {mean:.1}.",
            logarithms.len()
        );
    }
    ExitCode::SUCCESS
}
