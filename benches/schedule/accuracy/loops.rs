//! The predicted time of measured loops, beside that of the peers.

use crate::Result;
use cyclecast::{
    report::{Cell, Table},
    schedule::{Analysis, Loop, Options, PathOptions, Program, WaveOptions},
};
use serde::Deserialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// The figures of memory among which a fit chooses.
const LATENCIES: [u32; 9] = [90, 100, 110, 120, 130, 140, 150, 160, 180];
const BANDWIDTHS: [u32; 6] = [24, 32, 40, 48, 56, 64];

#[derive(Deserialize)]
struct Measured {
    family: String,
    arch: String,
    waves_per_simd: u32,
    waves_per_workgroup: Option<u32>,
    stagger: u8,
    slots: f64,
    quartiles: [f64; 2],
    #[serde(skip)]
    file: PathBuf,
}

impl Measured {
    fn predict(&self, vmem: PathOptions) -> Result<Loop> {
        let text = fs::read_to_string(&self.file)?;
        let program = Program::parse(&text, Some(self.arch.parse()?))?;
        let mut options = Options::default();
        options.timing.memory.vmem = vmem;
        options.timing.waves = WaveOptions {
            per_simd: Some(self.waves_per_simd),
            per_workgroup: self.waves_per_workgroup,
            stagger: Some(self.stagger),
            lds_bytes: None,
        };
        let mut kernel = Analysis::new(&program, &options)?.kernels.remove(0);
        Ok(kernel.body.loops.pop().ok_or("the listing has no loop")?)
    }

    fn error(&self, slots: f64) -> f64 {
        slots / self.slots - 1.0
    }

    /// llvm-mca's cycles, which are slots, for an iteration. It gives none if it hangs or fails.
    fn llvm_mca(&self, program: &OsStr) -> Result<Option<f64>> {
        const ITERATIONS: u32 = 20;
        let output = Command::new("timeout")
            .arg("10")
            .arg(program)
            .args([
                "-mtriple=amdgcn-amd-amdhsa",
                "-all-views=false",
                "-summary-view",
            ])
            .args([
                format!("-mcpu={}", self.arch),
                format!("-iterations={ITERATIONS}"),
            ])
            .arg(&self.file)
            .output()?;
        let text = String::from_utf8(output.stdout)?;
        let cycles = text
            .lines()
            .find_map(|line| line.strip_prefix("Total Cycles:"));
        let cycles = cycles
            .map(|cycles| cycles.trim().parse::<f64>())
            .transpose()?;
        Ok(cycles.map(|cycles| cycles / f64::from(ITERATIONS)))
    }
}

pub fn score(folder: &Path) -> Result<()> {
    let index = fs::read_to_string(folder.join("loops.json"))?;
    let mut loops: BTreeMap<String, Measured> = serde_json::from_str(&index)?;
    for (name, measured) in &mut loops {
        measured.file = folder.join(format!("{name}.s"));
    }
    let held_out = held_out(&Vec::from_iter(loops.values()))?;
    let methods = [
        "default",
        "held out",
        "fast memory",
        "slow memory",
        "lower bound",
        "issue",
        "issue x waves",
        "llvm-mca",
        "llvm-mca x waves",
    ];
    let mut table = Table::new(
        ["loop", "measured", "predicted", "bound"]
            .into_iter()
            .chain(methods),
    )
    .titled("Slots of an iteration, and each method's error");
    let mut errors = methods.map(|_| Vec::new());
    let mut bounds_that_hold = 0;
    for ((name, measured), held_out) in loops.iter().zip(held_out) {
        let timed = measured.predict(PathOptions::default())?;
        let (prediction, issue) = (&timed.body.prediction, timed.later.slots as f64);
        let mca = env::var_os("LLVM_MCA").map(|program| measured.llvm_mca(&program));
        let (mca, waves) = (
            mca.transpose()?.flatten(),
            f64::from(measured.waves_per_simd),
        );
        let row = [
            Some(prediction.predicted_slots),
            Some(held_out),
            prediction.range.map(|range| range.fast_memory_slots),
            prediction.range.map(|range| range.slow_memory_slots),
            Some(prediction.lower_bound_slots),
            Some(issue),
            Some(issue * waves),
            mca,
            mca.map(|slots| slots * waves),
        ];
        let row = row.map(|slots| slots.map(|slots| measured.error(slots)));
        for (all, error) in errors.iter_mut().zip(row) {
            all.extend(error.map(f64::abs));
        }
        bounds_that_hold += usize::from(prediction.lower_bound_slots <= measured.quartiles[0]);
        let start = [
            name.as_str().into(),
            measured.slots.into(),
            prediction.predicted_slots.into(),
            prediction.bound.to_string().into(),
        ];
        table.push(
            start
                .into_iter()
                .chain(row.map(|error| error.map(Cell::Percent).into())),
        );
    }
    let mut summary = Table::new(["method", "loops", "within 10%", "median error"]);
    for (method, mut errors) in methods
        .into_iter()
        .zip(errors)
        .filter(|(_, all)| !all.is_empty())
    {
        errors.sort_by(f64::total_cmp);
        let median = errors[errors.len() / 2].midpoint(errors[(errors.len() - 1) / 2]);
        let close = errors.iter().filter(|&&error| error <= 0.1).count();
        summary.push([
            method.into(),
            errors.len().into(),
            close.into(),
            Cell::Percent(median),
        ]);
    }
    println!("\n{table}\n{summary}");
    println!(
        "The lower bound is at most the lower quartile in {bounds_that_hold} of {}.\n",
        loops.len()
    );
    Ok(())
}

/// Each loop's slots with the one latency and one bandwidth that best fit the other families.
/// Every family has the same weight in a fit.
fn held_out(loops: &[&Measured]) -> Result<Vec<f64>> {
    let mut trials = Vec::new();
    for (slots, bandwidth) in LATENCIES
        .iter()
        .flat_map(|&slots| BANDWIDTHS.map(|it| (slots, it)))
    {
        let vmem = PathOptions {
            slots: Some(slots),
            bytes_per_clock: Some(bandwidth),
            ..PathOptions::default()
        };
        let times = loops
            .iter()
            .map(|it| Ok(it.predict(vmem)?.body.prediction.predicted_slots));
        trials.push((slots, bandwidth, times.collect::<Result<Vec<_>>>()?));
    }
    let size = |family: &str| loops.iter().filter(|it| it.family == family).count() as f64;
    let mut chosen = vec![0.0; loops.len()];
    for family in BTreeSet::from_iter(loops.iter().map(|it| &it.family)) {
        let misfit = |times: &[f64]| -> f64 {
            let others = loops
                .iter()
                .zip(times)
                .filter(|(it, _)| it.family != *family);
            others
                .map(|(it, &slots)| it.error(slots).abs() / size(&it.family))
                .sum()
        };
        let best = trials
            .iter()
            .min_by(|a, b| misfit(&a.2).total_cmp(&misfit(&b.2)));
        let (slots, bandwidth, times) = best.expect("there are trials");
        println!("Fitted without {family}: {slots} slots and {bandwidth} bytes a clock");
        for index in (0..loops.len()).filter(|&index| loops[index].family == *family) {
            chosen[index] = times[index];
        }
    }
    Ok(chosen)
}
