//! The `schedule` command.

mod assumptions;
mod traces;

pub use assumptions::Assumptions;

use super::Outcome;
use crate::{
    assembly::Opening,
    input,
    output::{self, Format},
};
use anyhow::{Context, Result, bail};
use cyclecast::{
    report::{Report, Section, Table},
    schedule::{
        Analysis, Difference, Error, Linear, MemoryFigures, Options, Program, Source, Trips,
        UnknownOpcode,
    },
};
use serde::Serialize;
use std::{
    io::Write,
    path::{Path, PathBuf},
};

/// Predict the time of each loop of AMD GPU assembly, and say what bounds it
#[derive(clap::Args)]
#[command(after_help = "Example:
  cyclecast schedule samples/amdgpu/gemm_f16.gfx950.s --trips .LBB0_2=64
  cyclecast schedule samples/amdgpu/tensile_style.s --listing --timeline loops.json
  cyclecast schedule samples/amdgpu/tensile_style.s --waves 2 --vmem-slots 200
  cyclecast schedule samples/amdgpu/tensile_prefetch.s --diff samples/amdgpu/tensile_style.s --trips label_LoopBeginL=32 --fail-above 5
  cyclecast schedule --measured samples/amdgpu/synthetic_trace --arch gfx950")]
pub struct Args {
    /// Assembly, a code object, an offload bundle or the output of `llvm-objdump -d`; `-` is
    /// standard input
    #[arg(required_unless_present = "measured")]
    file: Option<PathBuf>,
    /// Run the listing once from top to bottom, ignoring branches
    #[arg(long, conflicts_with_all = ["trips", "branch", "folded", "measured"])]
    linear: bool,
    /// Compare with a rocprofv3 thread trace: its folder, or its statistics CSV
    #[arg(long, value_name = "DIR", conflicts_with_all = ["trips", "branch", "folded", "timeline"])]
    measured: Option<PathBuf>,
    /// Fit the latency and the bandwidth of memory to the trace's main loop
    #[arg(long, requires = "measured")]
    fit: bool,
    /// Compare each loop's predicted time with that in an earlier file
    #[arg(long, value_name = "OLD", conflicts_with_all = ["linear", "measured", "branch", "listing", "folded", "timeline"])]
    diff: Option<PathBuf>,
    /// Exit with 1 if a loop's time grew by more than this, or a loop is new
    #[arg(long, value_name = "PERCENT", value_parser = output::percent, allow_negative_numbers = true, requires = "diff")]
    fail_above: Option<f64>,
    /// Also print every instruction with its time, stall and wait
    #[arg(long)]
    listing: bool,
    /// How many idle gaps, waits, loads and stalls to list for each loop
    #[arg(long, value_name = "N", default_value_t = 8)]
    top: usize,
    /// Write the annotated listing, or the rows of --diff, as CSV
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
    opening: Opening,
    #[command(flatten)]
    format: Format,
    #[command(flatten, next_help_heading = "Assumptions")]
    assumptions: Assumptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.assumptions.check()?;
    match (&args.file, &args.measured, &args.diff) {
        (Some(new), _, Some(old)) => {
            return args.with_program(new, |new| args.with_program(old, |old| args.diff(old, new)));
        }
        (Some(file), Some(trace), _) => {
            args.with_program(file, |program| args.measured(trace, Some(program)))?
        }
        (None, Some(trace), _) => args.measured(trace, None)?,
        (Some(file), ..) if args.linear => {
            args.with_program(file, |program| args.linear(program))?
        }
        (Some(file), ..) => args.with_program(file, |program| args.loops(program))?,
        (None, None, _) => bail!("give a file or --measured"),
    }
    Ok(Outcome::Success)
}

fn analyse<'p>(program: &'p Program<'p>, options: &Options) -> Result<Analysis<'p>> {
    Analysis::new(program, options).with_context(|| program.file().to_owned())
}

/// Any other instruction takes about the one slot that it is given.
fn knows_every_product(program: &Program, unknown: &[UnknownOpcode]) -> Result<()> {
    match unknown.iter().find(|it| it.opcode.contains("mfma")) {
        Some(UnknownOpcode { opcode, line, .. }) => bail!(
            "{}: line {line}: {} has no `{opcode}`, so the time cannot be predicted",
            program.file(),
            program.gpu().arch
        ),
        None => Ok(()),
    }
}

/// Says which options replace an assumption about the waves, if one had to be made.
fn with_hint(report: Report, mut sources: impl Iterator<Item = Source>) -> Report {
    match sources.any(|source| source == Source::Assumed) {
        true => report
            .note("Where waves were assumed, give --waves, or --lds-bytes and --workgroup-waves."),
        false => report,
    }
}

fn wave_sources<'a>(analysis: &'a Analysis) -> impl Iterator<Item = Source> + 'a {
    let kernels = analysis.kernels.iter();
    kernels.map(|kernel| kernel.body.prediction.residency.waves_from)
}

impl Args {
    fn with_program<T>(&self, file: &Path, then: impl FnOnce(&Program) -> Result<T>) -> Result<T> {
        then(&self.opening.open(file, self.assumptions.arch)?.program()?)
    }

    fn diff(&self, old: &Program, new: &Program) -> Result<Outcome> {
        let options = self.assumptions.options();
        let new = analyse(new, &options)?;
        // Trips name the loops of the later file. Their partners in the earlier one get the same.
        let old = analyse(
            old,
            &Options {
                trips: Trips::default(),
                ..options
            },
        )?;
        let difference = Difference::new(&old, &new);
        let report = || {
            with_hint(
                difference.report(),
                wave_sources(&old).chain(wave_sources(&new)),
            )
        };
        write(&self.csv, output::Kind::Csv, |out| {
            difference.table().write_csv(out)
        })?;
        self.page.write(report)?;
        self.format.print(&difference, report)?;
        let Some(limit) = self.fail_above else {
            return Ok(Outcome::Success);
        };
        let mut outcome = Outcome::Success;
        for change in difference.above(limit) {
            eprintln!("{change}, and the limit is {limit}%");
            outcome = Outcome::Finding;
        }
        if let (Outcome::Success, Some(unknown)) = (&outcome, new.not_understood.first()) {
            bail!(
                "{}: line {}: `{}` is not understood, so the change in time cannot be judged",
                difference.new_file,
                unknown.line,
                unknown.opcode
            );
        }
        Ok(outcome)
    }

    fn loops(&self, program: &Program) -> Result<()> {
        let analysis = analyse(program, &self.assumptions.options())?;
        write(&self.timeline, output::Kind::Timeline, |out| {
            analysis.write_timeline(out)
        })?;
        write(&self.folded, output::Kind::Folded, |out| {
            out.write_all(analysis.tree().folded().as_bytes())
        })?;
        self.show(
            &analysis,
            || with_hint(analysis.report(self.top), wave_sources(&analysis)),
            || analysis.listing(),
        )?;
        knows_every_product(program, &analysis.not_understood)
    }

    fn linear(&self, program: &Program) -> Result<()> {
        let linear = Linear::new(program, self.assumptions.timing());
        let source = linear.prediction.residency.waves_from;
        let report = || with_hint(linear.report(self.top), std::iter::once(source));
        write(&self.timeline, output::Kind::Timeline, |out| {
            linear.write_timeline(out)
        })?;
        self.show(&linear, report, || linear.listing())?;
        knows_every_product(program, &linear.not_understood)
    }

    /// The trace holds its own code. A file beside it gives the target.
    fn measured(&self, path: &Path, program: Option<&Program>) -> Result<()> {
        let (name, measurement) = (input::name(path), traces::read_measurement(path)?);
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
        let figures = if self.fit {
            MemoryFigures::Fitted
        } else {
            MemoryFigures::AsGiven
        };
        let comparison = measurement
            .compare_loops(arch, self.assumptions.timing(), figures)
            .context(name.clone())?;
        let report = || {
            let report = comparison.report(&name, self.top);
            match comparison.memory.filter(|_| self.fit) {
                Some(memory) => report.note(format!(
                    "To use the fit: --vmem-slots {} --vmem-bandwidth {}",
                    memory.vmem.slots, memory.vmem.bytes_per_clock
                )),
                None => report,
            }
        };
        self.show(&comparison, report, || comparison.listing())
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
            if self.listing || self.linear {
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
