//! The planners on the recorded instances, and on awkward shapes, beside an exhaustive search in C++.
//!
//! One thread, and nothing kept between instances: each time covers stating the problem, deriving
//! its bounds and searching. Each side's time is its best of several runs. A word on the command
//! line picks the problems whose names hold it.
//!
//! | Variable | Path of |
//! |---|---|
//! | `PLAN_EXHAUSTIVE` | a program that takes `TARGETS INSTANCES REPEATS`, and prints `cost`, `plan` and `ms` for each |
//! | `PLAN_MATMUL` | one that takes `M K N MAX_SERIAL`, and prints the same |
//! | `PLAN_INSTANCES` | a folder of instances to use in place of the recorded ones |

use cyclecast::{
    Target,
    plan::{Ranking, planners::Problem},
    report::{Cell, Table},
};
use cyclecast_tests::instances::{self, Instance};
use serde::Deserialize;
use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

/// How long each instance is repeated for.
const PATIENCE: Duration = Duration::from_millis(100);
/// The most candidates of a multiply that the peer is asked to try.
const MAX_CANDIDATES: u64 = 2_000_000_000;

#[derive(Deserialize)]
struct Peer {
    cost: Option<Vec<u64>>,
    plan: Option<Vec<u64>>,
    ms: f64,
}

fn main() {
    let word = env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let folder = env::var_os("PLAN_INSTANCES").map_or_else(instances::folder, PathBuf::from);
    let is_wanted = |name: &str| word.as_ref().is_none_or(|word| name.contains(word));
    for problem in instances::PROBLEMS
        .into_iter()
        .filter(|it| is_wanted(it.name()))
    {
        println!("{}", compare(problem, &folder));
    }
    if is_wanted("awkward") {
        println!("{}", awkward());
    }
}

/// The best time in milliseconds.
fn time(mut plan: impl FnMut() -> Ranking) -> (f64, Ranking) {
    let (begun, mut best) = (Instant::now(), Duration::MAX);
    loop {
        let start = Instant::now();
        let ranking = plan();
        best = best.min(start.elapsed());
        if begun.elapsed() > PATIENCE.max(3 * best) {
            return (best.as_secs_f64() * 1e3, ranking);
        }
    }
}

fn run(command: &mut Command) -> Vec<Peer> {
    let output = command.output().expect("the peer runs");
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    lines
        .map(|line| line.expect("the peer prints JSON"))
        .collect()
}

fn peers(problem: Problem, folder: &Path, instances: &[Instance]) -> Vec<Peer> {
    if problem != Problem::Matmul {
        let repeats = match problem {
            Problem::Pooling => "1",
            _ => "50",
        };
        let files = [
            folder.join("targets.json"),
            instances::file(folder, problem),
        ];
        let peer = env::var_os("PLAN_EXHAUSTIVE");
        return peer.map_or(Vec::new(), |it| {
            run(Command::new(it).args(files).arg(repeats))
        });
    }
    let Some(peer) = env::var_os("PLAN_MATMUL") else {
        return Vec::new();
    };
    let small = instances
        .iter()
        .take_while(|it| it.candidates.is_some_and(|it| it < MAX_CANDIDATES));
    let shapes = small.map(|it| ["m", "k", "n", "max_serial"].map(|name| &it.fields[name]));
    shapes
        .flat_map(|shape| run(Command::new(&peer).args(shape)))
        .collect()
}

fn compare(problem: Problem, folder: &Path) -> Table {
    let instances = instances::read(folder, problem);
    let peers = peers(problem, folder, &instances);
    let mut table = Table::new([problem.name(), "regions", "µs", "exhaustive µs", "ratio"]);
    let mut push = |name: &str, regions: u64, ours: f64, theirs: Option<f64>| {
        let micros = |ms: f64| Cell::from((ms * 1e3).round() as u64);
        let (peer, ratio) = (theirs.map(micros), theirs.map(|theirs| theirs / ours));
        table.push([
            name.to_owned().into(),
            regions.into(),
            micros(ours),
            peer.into(),
            ratio.into(),
        ]);
    };
    let (mut regions, mut ours, mut theirs) = (0, 0.0, 0.0);
    for (position, instance) in instances.iter().enumerate() {
        let target = instance.target.poplibs();
        let (ms, ranking) = time(|| instance.search(&target).top(1).expect("a sound problem"));
        let peer = peers.get(position);
        if let Some(peer) = peer {
            let best = ranking.plans.first();
            assert_eq!(
                best.map(|plan| plan.cost()),
                peer.cost.as_deref(),
                "{}",
                instance.name
            );
            assert_eq!(
                best.map(|plan| plan.values()),
                peer.plan.as_deref(),
                "{}",
                instance.name
            );
        }
        if peer.is_some() || peers.is_empty() {
            (regions, ours) = (regions + ranking.regions, ours + ms);
            theirs += peer.map_or(0.0, |peer| peer.ms);
        }
        push(
            &instance.name,
            ranking.regions,
            ms,
            peer.map(|peer| peer.ms),
        );
    }
    push(
        "total",
        regions,
        ours,
        (!peers.is_empty()).then_some(theirs),
    );
    table
}

/// Primes, sizes of 1, huge sizes, and layers that nothing fits.
fn awkward() -> Table {
    let mut table = Table::new(["awkward shapes", "regions", "µs", "cycles"]);
    for line in include_str!("awkward.txt").lines() {
        let mut words = line.split(' ');
        let problem = words.next().and_then(Problem::named).expect("a problem");
        let fields: Vec<_> = words.filter_map(|word| word.split_once('=')).collect();
        let search = || problem.search(&Target::MK2, fields.iter().copied());
        let (ms, ranking) = time(|| search().and_then(|it| it.top(1)).expect("a sound problem"));
        let cycles = ranking.plans.first().map(|plan| plan.cost()[0]);
        table.push([
            line.to_owned().into(),
            ranking.regions.into(),
            ((ms * 1e3) as u64).into(),
            cycles.into(),
        ]);
    }
    table
}
