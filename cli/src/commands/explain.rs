//! The `explain` command.

use super::Outcome;
use crate::{
    model::{Assignment, Chip},
    output,
};
use anyhow::{Context, Result};
use cyclecast::{
    explain::{Catalogue, Explanation},
    interpret::Arguments,
};
use std::path::PathBuf;

/// Show a model's total, its loop tree and its formula
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cyclecast explain block_transpose input=half side=16 blocks=40 z=64
  cyclecast explain block_transpose input=half side=16")]
pub struct Args {
    /// A name from `cyclecast models`
    model: String,
    /// Its arguments. Leave some out to get the formula in those alone
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<Assignment>,
    #[command(flatten)]
    chip: Chip,
    /// Write folded stacks, for a flame graph
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: output::Format,
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let mut arguments = Arguments::new(catalogue.find(&args.model)?);
    args.chip.apply(&args.values, &mut arguments)?;
    let explanation = Explanation::of(&arguments)?;
    output::write_text(args.folded.as_deref(), output::Kind::Folded, || {
        let missing = || {
            format!(
                "folded stacks need a value for {}",
                explanation.open.join(", ")
            )
        };
        Ok(explanation.tree.as_ref().with_context(missing)?.folded())
    })?;
    args.page.write(|| explanation.report())?;
    args.format.print(&explanation, || explanation.report())?;
    Ok(Outcome::Success)
}
