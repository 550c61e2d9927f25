//! The `schedule` command.

use super::Outcome;
use crate::{
    input,
    output::{self, Format},
};
use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, value_parser};
use cyclecast::{
    report::{Report, Section, Table},
    schedule::{
        Analysis, CostFunction, Direction, Error, Gpu, IssueModel, Linear, Measurement,
        MemoryTimes, Options, Program, Queue, Timing,
    },
};
use serde::Serialize;
use std::{
    io::Write,
    path::{Path, PathBuf},
};

/// Predict the issue slots and stalls of AMD GPU assembly, loop by loop
#[derive(clap::Args)]
#[command(after_help = "Example:
  cyclecast schedule samples/amdgpu/gemm_f16.gfx950.s --trips .LBB0_2=64
  cyclecast schedule samples/amdgpu/tensile_style.s --listing --timeline loops.json
  cyclecast schedule --measured samples/amdgpu/synthetic_trace --arch gfx950")]
pub struct Args {
    /// Assembly or the output of `llvm-objdump -d`; `-` is standard input
    #[arg(required_unless_present = "measured")]
    file: Option<PathBuf>,
    #[command(flatten)]
    assumptions: Assumptions,
    /// Run the listing once from top to bottom, ignoring branches
    #[arg(long, conflicts_with_all = ["trips", "branch", "folded", "measured"])]
    linear: bool,
    /// Compare with a rocprofv3 thread trace: its folder, or its statistics CSV
    #[arg(long, value_name = "DIR", conflicts_with_all = ["trips", "branch", "folded", "timeline"])]
    measured: Option<PathBuf>,
    /// Also print every instruction with its slot and stall
    #[arg(long)]
    listing: bool,
    /// How many stalls to list for each loop
    #[arg(long, value_name = "N", default_value_t = 8)]
    top: usize,
    /// Write the annotated listing as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a timeline that Perfetto opens
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Write the loop tree as folded stacks, for flame graphs
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: Format,
}

/// What the assembly cannot tell.
#[derive(clap::Args)]
pub struct Assumptions {
    /// gfx90a, gfx942 or gfx950 [default: the file's]
    #[arg(long)]
    pub arch: Option<Gpu>,
    /// Trips per entry of a loop, named by its label or the line of its head [default: 1]
    #[arg(long, value_name = "LOOP=N", value_parser = parse_trips, value_delimiter = ',')]
    trips: Vec<(String, u64)>,
    /// Fix a branch's way, as LINE=taken or LINE=not-taken [default: the longest path]
    #[arg(long, value_name = "LINE=WAY", value_parser = parse_branch, value_delimiter = ',')]
    branch: Vec<(u32, Direction)>,
    #[command(flatten)]
    observers: Observers,
}

impl Assumptions {
    pub fn options(&self) -> Options {
        Options {
            timing: self.observers.timing(),
            trips: self.trips.iter().cloned().collect(),
            directions: self.branch.iter().copied().collect(),
        }
    }
}

#[derive(clap::Args)]
struct Observers {
    /// The rules for issue stalls
    #[arg(long, value_enum, default_value = "hardware", ignore_case = true)]
    observer: ObserverName,
    /// Use the observer that rocRoller runs beside this cost function
    #[arg(
        long,
        value_enum,
        value_name = "NAME",
        conflicts_with = "observer",
        ignore_case = true
    )]
    rocroller_cost: Option<CostName>,
    /// Slots that a vector memory request takes, for estimated waits
    #[arg(long, value_name = "N", default_value_t = MemoryTimes::DEFAULT.vmem.slots)]
    vmem_slots: u32,
    /// Vector memory requests that may be in flight
    #[arg(long, value_name = "N", default_value_t = MemoryTimes::DEFAULT.vmem.depth, value_parser = value_parser!(u8).range(1..=64))]
    vmem_queue: u8,
    /// Slots that an LDS or scalar memory request takes, for estimated waits
    #[arg(long, value_name = "N", default_value_t = MemoryTimes::DEFAULT.lds.slots)]
    lds_slots: u32,
    /// LDS and scalar memory requests that may be in flight
    #[arg(long, value_name = "N", default_value_t = MemoryTimes::DEFAULT.lds.depth, value_parser = value_parser!(u8).range(1..=64))]
    lds_queue: u8,
}

#[derive(Clone, Copy, ValueEnum)]
enum ObserverName {
    #[value(alias = "default")]
    Hardware,
    RocrollerMfma,
    RocrollerCoexec,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum CostName {
    None,
    Uniform,
    MinNops,
    WaitCntNop,
    LinearWeighted,
    LinearWeightedSimple,
    LinearWeightedSimpleStreamK,
}

impl Observers {
    fn timing(&self) -> Timing {
        let cost = self.rocroller_cost.map(|name| match name {
            CostName::None => CostFunction::None,
            CostName::Uniform => CostFunction::Uniform,
            CostName::MinNops => CostFunction::MinNops,
            CostName::WaitCntNop => CostFunction::WaitCntNop,
            CostName::LinearWeighted => CostFunction::LinearWeighted,
            CostName::LinearWeightedSimple => CostFunction::LinearWeightedSimple,
            CostName::LinearWeightedSimpleStreamK => CostFunction::LinearWeightedSimpleStreamK,
        });
        let named = match self.observer {
            ObserverName::Hardware => IssueModel::Hardware,
            ObserverName::RocrollerMfma => IssueModel::RocrollerMfma,
            ObserverName::RocrollerCoexec => IssueModel::RocrollerCoexec,
        };
        let memory = MemoryTimes {
            vmem: Queue {
                slots: self.vmem_slots,
                depth: self.vmem_queue,
            },
            lds: Queue {
                slots: self.lds_slots,
                depth: self.lds_queue,
            },
        };
        Timing {
            observer: cost.map_or(named, IssueModel::of_rocroller),
            memory,
        }
    }
}

fn parse_trips(text: &str) -> Result<(String, u64)> {
    let (name, trips) = text.rsplit_once('=').context("expected LOOP=N")?;
    Ok((
        name.trim().to_owned(),
        trips.trim().parse().context("N must be a whole number")?,
    ))
}

fn parse_branch(text: &str) -> Result<(u32, Direction)> {
    let (line, direction) = match text.split_once('=') {
        Some((line, "taken")) => (line, Direction::Taken),
        Some((line, "not-taken")) => (line, Direction::NotTaken),
        _ => bail!("expected LINE=taken or LINE=not-taken"),
    };
    Ok((
        line.parse().context("LINE must be a line number")?,
        direction,
    ))
}

pub fn run(args: Args) -> Result<Outcome> {
    let source = args
        .file
        .as_deref()
        .map(|file| input::read_text(file).map(|text| (input::name(file), text)));
    let source = source.transpose()?;
    let parse = source.as_ref().map(|(name, text)| {
        Program::parse_named(name, text, args.assumptions.arch).context(name.clone())
    });
    match (&args.measured, parse.transpose()?) {
        (Some(path), program) => args.measured(path, program.as_ref())?,
        (None, Some(program)) if args.linear => args.linear(&program)?,
        (None, Some(program)) => args.loops(&program)?,
        (None, None) => bail!("give a file or --measured"),
    }
    Ok(Outcome::Success)
}

impl Args {
    fn loops(&self, program: &Program) -> Result<()> {
        let options = self.assumptions.options();
        let analysis =
            Analysis::new(program, &options).with_context(|| program.file().to_owned())?;
        write(&self.timeline, output::Kind::Timeline, |out| {
            analysis.write_timeline(out)
        })?;
        write(&self.folded, output::Kind::Folded, |out| {
            out.write_all(analysis.tree().folded().as_bytes())
        })?;
        self.show(
            &analysis,
            || analysis.report(self.top),
            || analysis.listing(),
        )
    }

    fn linear(&self, program: &Program) -> Result<()> {
        let linear = Linear::new(program, self.assumptions.observers.timing());
        write(&self.timeline, output::Kind::Timeline, |out| {
            linear.write_timeline(out)
        })?;
        write(&self.csv, output::Kind::Csv, |out| {
            linear.listing().write_csv(out)
        })?;
        self.page.write(|| linear.report())?;
        self.format.print(&linear, || linear.report())
    }

    /// The trace holds its own code. A file beside it gives the target.
    fn measured(&self, path: &Path, program: Option<&Program>) -> Result<()> {
        let (name, measurement) = (input::name(path), read_measurement(path)?);
        let gpu = program.map(Program::gpu).or(self.assumptions.arch);
        let arch = gpu
            .map(|gpu| gpu.arch)
            .or_else(|| measurement.only_possible_arch());
        let arch = arch.ok_or(Error::NoTarget).context(name.clone())?;
        if let Some(other) = program.filter(|program| !measurement.is_of(program)) {
            eprintln!(
                "warning: {name} is not a trace of {}, so its own code is used",
                other.file()
            );
        }
        let observer = self.assumptions.observers.timing().observer;
        let comparison = measurement
            .compare(arch, || observer.observer(arch))
            .context(name.clone())?;
        self.show(
            &comparison,
            || comparison.report(&name, self.top),
            || comparison.listing(),
        )
    }

    fn show(
        &self,
        value: &impl Serialize,
        report: impl Fn() -> Report,
        listing: impl Fn() -> Table,
    ) -> Result<()> {
        write(&self.csv, output::Kind::Csv, |out| listing().write_csv(out))?;
        self.page
            .write(|| report().with(Section::Listing(listing())))?;
        self.format.print(value, || {
            if self.listing {
                report().table(listing())
            } else {
                report()
            }
        })
    }
}

/// Writes a file if it was asked for.
fn write(
    path: &Option<PathBuf>,
    kind: output::Kind,
    fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    path.as_ref().map_or(Ok(()), |path| {
        output::write_file(path, kind, |out| Ok(fill(out)?))
    })
}

/// Reads a statistics file, the folder of one dispatch, or a folder that holds one of those.
fn read_measurement(path: &Path) -> Result<Measurement> {
    if !path.is_dir() {
        let text = input::read_text(path)?;
        let read = match text.trim_start().starts_with('{') {
            true => Measurement::from_code_json,
            false => Measurement::from_statistics,
        };
        return read(&text).with_context(|| input::name(path));
    }
    let entries = path
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", path.display()))?;
    entries.sort();
    let named = |start: &str, inside: &str, end: &str| -> Vec<_> {
        let fits =
            |name: &str| name.starts_with(start) && name.contains(inside) && name.ends_with(end);
        entries
            .iter()
            .filter(|entry| {
                entry
                    .file_name()
                    .is_some_and(|name| fits(&name.to_string_lossy()))
            })
            .collect()
    };
    let code = path.join("code.json");
    if code.is_file() {
        let mut measurement = read_measurement(&code)?;
        for wave in named("se", "_wv", ".json") {
            let name = input::name(wave);
            let added = measurement.add_wave(&input::read_text(wave)?);
            if added.context(name.clone())? == 0 {
                eprintln!("warning: {name} holds no instruction, and was skipped");
            }
        }
        return Ok(measurement);
    }
    let choices = [named("ui_output", "", ""), named("stats", "", ".csv")];
    let Some(found) = choices.iter().find(|found| !found.is_empty()) else {
        bail!(
            "{} holds no code.json, ui_output* folder or stats*.csv",
            path.display()
        );
    };
    ensure!(
        found.len() == 1,
        "{} holds {} traces: name one, such as {}",
        path.display(),
        found.len(),
        found[0].display()
    );
    read_measurement(found[0])
}
