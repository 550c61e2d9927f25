//! The `draft` command.

use super::{Outcome, schedule::Assumptions};
use crate::{
    assembly::{self, Opening},
    input::Source,
    output::{self, Format},
    traces::{self, OneRun},
};
use anyhow::{Context, Result, bail, ensure};
use cyclecast::{
    draft::Draft,
    schedule::{Analysis, Kernel, Measure, Options},
};
use std::path::PathBuf;

/// Write a model, with a test, from CISS traces or from AMD GPU assembly
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cyclecast draft samples/trace/transpose.trace.gz --name transpose
  cyclecast draft samples/amdgpu/gemm_f16.gfx950.s --name gemm --trips .LBB0_2=64")]
pub struct Args {
    /// Traces of one vertex, or one assembly file; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The model's name [default: the vertex's or the kernel's]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten, next_help_heading = "Traces")]
    run: OneRun,
    /// The function to draft [default: the file's only kernel]
    #[arg(long, value_name = "NAME", help_heading = "Assembly")]
    kernel: Option<String>,
    /// Count the predicted time among the other waves, in place of one wave's issue slots
    #[arg(long, help_heading = "Assembly")]
    predicted: bool,
    #[command(flatten, next_help_heading = "Assembly")]
    assumptions: Assumptions,
    #[command(flatten)]
    opening: Opening,
}

pub fn run(args: Args) -> Result<Outcome> {
    let draft = match &args.files[..] {
        [file] => {
            let source = Source::repeatable(file)?;
            match assembly::is_binary(&source)? || traces::other_text(&source)?.is_some() {
                true => args.of_assembly(&source)?,
                false => args.of_traces(&[source])?,
            }
        }
        files => {
            let sources = files.iter().map(|file| Source::repeatable(file));
            args.of_traces(&sources.collect::<Result<Vec<_>>>()?)?
        }
    };
    match args.format.json {
        true => output::print_json(&draft)?,
        false => output::print(&draft.source)?,
    }
    Ok(Outcome::Success)
}

impl Args {
    fn of_traces(&self, sources: &[Source]) -> Result<Draft> {
        let read = sources
            .iter()
            .map(|source| Ok((source.name(), self.run.profile(source)?)));
        let read = read.collect::<Result<Vec<_>>>()?;
        ensure!(
            self.kernel.is_none()
                && !self.predicted
                && self.assumptions.arch.is_none()
                && self.assumptions.options() == Options::default(),
            "{} is a trace, which takes no options for assembly",
            read[0].0
        );
        let traces = Vec::from_iter(read.iter().map(|(file, profile)| (file.as_str(), profile)));
        Ok(Draft::of_traces(self.name.as_deref(), &traces)?)
    }

    fn of_assembly(&self, source: &Source) -> Result<Draft> {
        let file = source.name();
        ensure!(
            self.run.tile.is_none() && self.run.split.is_none(),
            "{file} has no trace lines, so it has no tiles or splits"
        );
        let assembly = self.opening.open_source(source, self.assumptions.arch)?;
        let program = assembly.parse().with_context(|| {
            format!("{file} has no trace lines, and cannot be read as assembly")
        })?;
        self.assumptions.check()?;
        let analysis =
            Analysis::new(&program, &self.assumptions.options()).context(file.clone())?;
        let kernel = self.choose(&analysis.kernels).context(file.clone())?;
        let measure = if self.predicted {
            Measure::Predicted
        } else {
            Measure::Issue
        };
        Ok(Draft::of_kernel_in(
            measure,
            self.name.as_deref(),
            &analysis,
            kernel,
        )?)
    }

    fn choose<'k>(&self, kernels: &'k [Kernel]) -> Result<&'k Kernel> {
        const SHOWN: usize = 20;
        let mut chosen = kernels.iter().filter(|kernel| match &self.kernel {
            Some(name) => *name == kernel.name,
            None => kernel.ends_program || kernels.len() == 1,
        });
        if let (Some(kernel), None) = (chosen.next(), chosen.next()) {
            return Ok(kernel);
        }
        let names = Vec::from_iter(
            kernels
                .iter()
                .take(SHOWN)
                .map(|kernel| kernel.name.escape_debug().to_string()),
        );
        bail!(
            "name one of its {} functions with --kernel: {}",
            kernels.len(),
            names.join(", ")
        )
    }
}
