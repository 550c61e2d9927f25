//! Convolution planning on the recorded layers, beside the times of PopLibs' planner.
//!
//! One thread, and nothing kept between layers: each time covers the transforms, stating the problem
//! and searching, and is the best CPU time of several runs. A word on the command line picks the layers whose
//! names hold it.
//!
//! PopLibs was timed on another machine, where an exhaustive pooling search took 159 ms. Its times
//! are scaled by what that search takes here. `PLAN_EXHAUSTIVE` is the path of that program, as for
//! the `plan` benchmark. Without it the times are not scaled.

use cpu_time::ThreadTime;
use cyclecast::{
    Target,
    report::{Cell, Table},
};
use cyclecast_tests::{
    convolution::{Layer, layers},
    instances,
};
use serde_json::Value;
use std::{
    env, fs,
    process::Command,
    time::{Duration, Instant},
};

const YARDSTICK: &str = "resnet50_stem_batch16";
const YARDSTICK_MS: f64 = 159.0;

/// How long each layer is repeated for.
const PATIENCE: Duration = Duration::from_millis(60);

/// The layers of ResNet-50 come first, and then those of other real networks.
const RESNET: usize = 23;
const REAL: usize = 56;

/// How much slower this machine is than the one that timed PopLibs.
fn scale() -> Option<f64> {
    let (program, folder) = (env::var_os("PLAN_EXHAUSTIVE")?, instances::folder());
    let mut file: Value =
        serde_json::from_slice(&fs::read(folder.join("pooling.json")).expect("a file"))
            .expect("JSON");
    file["instances"]
        .as_array_mut()
        .expect("instances")
        .retain(|it| it["name"] == YARDSTICK);
    let only = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&only, file.to_string()).expect("room for it");
    let output = Command::new(program)
        .arg(folder.join("targets.json"))
        .arg(only.path())
        .arg("7")
        .output();
    let line: Value =
        serde_json::from_slice(&output.expect("the yardstick runs").stdout).expect("JSON");
    Some(line["ms"].as_f64().expect("its time") / YARDSTICK_MS)
}

/// The best CPU time in seconds, the regions searched, and the cost unless nothing fits.
fn time(layer: &Layer, target: &Target) -> (f64, u64, Option<Vec<u64>>) {
    let (begun, mut best) = (Instant::now(), Duration::MAX);
    loop {
        let start = ThreadTime::now();
        let ranking = layer
            .convolution()
            .search(target)
            .and_then(|it| it.top(1))
            .expect("a sound layer");
        best = best.min(start.elapsed());
        if begun.elapsed() > PATIENCE.max(3 * best) {
            return (
                best.as_secs_f64(),
                ranking.regions,
                ranking.plans.first().map(|it| it.cost().to_vec()),
            );
        }
    }
}

/// Seconds, for PopLibs and for us with its estimates and with the corrected ones.
struct Times {
    poplibs: f64,
    ours: [f64; 2],
}

fn main() {
    let word = env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let scale = scale();
    let mut table = Table::new([
        "layer",
        "PopLibs µs",
        "regions",
        "µs",
        "ratio",
        "corrected µs",
        "corrected ratio",
    ]);
    let mut all = Vec::new();
    for layer in layers()
        .iter()
        .filter(|it| word.as_ref().is_none_or(|word| it.name.contains(word)))
    {
        let (same, regions, cost) = time(layer, &layer.target().poplibs());
        assert_eq!(
            cost.as_deref(),
            Some(&layer.optimum.cost[..]),
            "{}",
            layer.name
        );
        let (corrected, ..) = time(layer, &layer.target());
        let poplibs = layer.poplibs_seconds * scale.unwrap_or(1.0);
        let micros = |seconds: f64| Cell::from((seconds * 1e6) as u64);
        let ratio = |seconds: f64| Cell::from((poplibs / seconds) as u64);
        table.push([
            layer.name.clone().into(),
            micros(poplibs),
            regions.into(),
            micros(same),
            ratio(same),
            micros(corrected),
            ratio(corrected),
        ]);
        all.push(Times {
            poplibs,
            ours: [same, corrected],
        });
    }
    println!("{table}");
    match scale {
        Some(scale) => println!("PopLibs' times are scaled by {scale:.2}."),
        None => println!("PopLibs' times are from another machine, and not scaled."),
    }
    if word.is_none() {
        println!("{}", summary(&all));
    }
}

fn summary(all: &[Times]) -> Table {
    let total = |layers: &[Times], mode: usize| {
        layers.iter().map(|it| it.poplibs).sum::<f64>()
            / layers.iter().map(|it| it.ours[mode]).sum::<f64>()
    };
    let quantile = |layers: &[Times], mode: usize, share: f64| {
        let mut ratios: Vec<_> = layers.iter().map(|it| it.poplibs / it.ours[mode]).collect();
        ratios.sort_by(f64::total_cmp);
        ratios[((ratios.len() - 1) as f64 * share) as usize]
    };
    let mut table = Table::new(["times as fast", "PopLibs' estimates", "corrected"]);
    for (name, [same, corrected]) in [
        (
            "ResNet-50, in total",
            [0, 1].map(|mode| total(&all[..RESNET], mode)),
        ),
        (
            "real layers, in total",
            [0, 1].map(|mode| total(&all[..REAL], mode)),
        ),
        (
            "the median real layer",
            [0, 1].map(|mode| quantile(&all[..REAL], mode, 0.5)),
        ),
        (
            "the worst real layer",
            [0, 1].map(|mode| quantile(&all[..REAL], mode, 0.0)),
        ),
        (
            "the median synthetic layer",
            [0, 1].map(|mode| quantile(&all[REAL..], mode, 0.5)),
        ),
        (
            "the worst synthetic layer",
            [0, 1].map(|mode| quantile(&all[REAL..], mode, 0.0)),
        ),
    ] {
        table.push([
            name.to_owned().into(),
            (same as u64).into(),
            (corrected as u64).into(),
        ]);
    }
    table
}
