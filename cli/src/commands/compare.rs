//! The `compare` command.

use super::Outcome;
use crate::{
    input::Source,
    model::{Assignment, Chip},
    output,
    traces::OneRun,
};
use anyhow::{Context, Result};
use cyclecast::{compare::Comparison, explain::Catalogue, interpret::Arguments};
use std::path::PathBuf;

/// Set a model beside a CISS trace, and rank its loops by their share of the error
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cyclecast compare block_transpose samples/trace/transpose-v2.trace.gz input=half side=8 blocks=12 z=48")]
pub struct Args {
    /// A name from `cyclecast models`
    model: String,
    /// The trace: text, gzip or zstd, or - for standard input
    file: PathBuf,
    /// The model's arguments. One that is named after a loop takes the trace's trips if left out
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<Assignment>,
    #[command(flatten)]
    run: OneRun,
    #[command(flatten)]
    chip: Chip,
    /// Exit with 1 if the total of any split is off by more than this, either way
    #[arg(long, value_name = "PERCENT", value_parser = output::percent, allow_negative_numbers = true)]
    fail_above: Option<f64>,
    /// How many loops to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Write every loop as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: output::Format,
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let mut arguments = Arguments::new(catalogue.find(&args.model)?);
    args.chip.apply(&args.values, &mut arguments)?;
    let comparison = match args.fail_above {
        Some(_) => worst_split(&args.run, &arguments, &Source::new(&args.file))?,
        None => {
            let source = Source::repeatable(&args.file)?;
            Comparison::new(&arguments, &args.run.profile(&source)?)?
        }
    };
    let report = || output::with_arguments(comparison.report(args.top), &arguments, &args.chip);
    args.page.write(report)?;
    if let Some(path) = &args.csv {
        output::write_file(path, output::Kind::Csv, |out| {
            Ok(comparison.table().write_csv(out)?)
        })?;
    }
    args.format.print(&comparison, report)?;
    Ok(match args.fail_above {
        Some(limit) if !comparison.is_within(limit) => {
            eprintln!(
                "the model is off by {:+.2}% in split {}, which is more than {limit}%",
                comparison.percent,
                comparison.split.unwrap_or(0)
            );
            Outcome::Finding
        }
        _ => Outcome::Success,
    })
}

/// The comparison with the split that the model misses most.
fn worst_split(run: &OneRun, arguments: &Arguments, source: &Source) -> Result<Comparison> {
    let mut worst = None::<Comparison>;
    run.for_each_split(source, |profile| {
        let comparison = Comparison::new(arguments, &profile)?;
        if worst
            .as_ref()
            .is_none_or(|worst| !comparison.is_within(worst.percent.abs()))
        {
            worst = Some(comparison);
        }
        Ok(())
    })?;
    worst.context("the trace has no split")
}
