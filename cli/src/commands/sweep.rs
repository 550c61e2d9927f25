//! The `sweep` command.

use super::Outcome;
use crate::{
    claims, input,
    model::{Assignment, Chip},
    output,
};
use anyhow::Result;
use cyclecast::{
    explain::{Catalogue, Sweep},
    interpret::Arguments,
};
use std::path::{Path, PathBuf};

/// Tabulate or plot a model over ranges or rows of its arguments
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cyclecast sweep block_transpose input=half,float side=16 blocks=40 z=16..=128:16
  cyclecast sweep block_transpose --rows samples/calibrate/block_transpose.csv")]
pub struct Args {
    /// A name from `cyclecast models`
    model: String,
    /// Each a value, a range (1..=64, or 0..4096:64 with a step), a list (half,float) or `all`
    #[arg(value_name = "NAME=VALUES")]
    values: Vec<Assignment>,
    /// Evaluate each row of a CSV or JSON Lines file, whose columns are named after the parameters
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    chip: Chip,
    /// Write the table as CSV, in place of printing it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Write a plot of the cost against the longest range, in place of printing the table
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: output::Format,
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let mut sweep = Sweep::new(Arguments::new(catalogue.find(&args.model)?));
    for Assignment { name, value } in &args.values {
        sweep.parse(name, value)?;
    }
    args.chip.complete(sweep.arguments())?;
    if let Some(path) = &args.rows {
        let ignored = sweep.read_rows(&input::name(path), &input::read_text(path)?)?;
        if !ignored.is_empty() {
            let names: Vec<_> = ignored
                .iter()
                .map(|it| it.escape_debug().to_string())
                .collect();
            eprintln!("ignored, as they name no parameter: {}", names.join(", "));
        }
    }
    let swept = sweep.run()?;
    output::write_text(args.svg.as_deref(), output::Kind::Svg, || {
        Ok(swept.plot()?.svg()?)
    })?;
    args.page.write(|| {
        let typed = args
            .values
            .iter()
            .map(|it| format!("{}={}", it.name, it.value));
        let report = swept
            .report()
            .made_from("arguments", Vec::from_iter(typed).join(" "));
        output::with_arguments(report, &Arguments::new(swept.model()), &args.chip)
    })?;
    let write_csv = |path: &Path| {
        output::write_file(path, output::Kind::Csv, |out| {
            Ok(swept.table().write_csv(out)?)
        })
    };
    args.csv.as_deref().map(write_csv).transpose()?;
    if args.format.json && claims::standard_output_is_free() {
        output::print_json(&swept)?;
    } else if args.csv.is_none() && args.svg.is_none() && args.page.html.is_none() {
        output::print(swept.table())?;
    }
    Ok(Outcome::Success)
}
