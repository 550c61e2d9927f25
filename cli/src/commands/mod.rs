//! One module for each command: its arguments, and `run`.

mod calibrate;
mod compare;
mod completions;
mod costs;
mod draft;
mod explain;
mod export;
mod hazards;
mod models;
mod plan;
mod schedule;
mod sweep;
mod trace;

pub use calibrate::diff_root;

use crate::model;
use anyhow::Result;
use cyclecast::explain::Catalogue;
use std::path::PathBuf;

/// How a command ended, when its input was good.
pub enum Outcome {
    /// Exit status 0.
    Success,
    /// Exit status 1: a hazard, a threshold passed, or no plan.
    Finding,
}

// A command that takes models. A doc comment here would replace the command's own help.
#[derive(clap::Args)]
pub struct WithModels<Args: clap::Args> {
    /// Load the models of a .rs file or a crate's folder. It needs no Rust toolchain
    #[arg(short = 'f', long = "file", value_name = "PATH")]
    models_file: Option<PathBuf>,
    #[command(flatten)]
    args: Args,
}

impl<Args: clap::Args> WithModels<Args> {
    fn run(
        self,
        catalogue: Catalogue,
        run: fn(Args, &Catalogue) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Some(path) = &self.models_file else {
            return run(self.args, &catalogue);
        };
        let library = model::load(path)?;
        run(self.args, &catalogue.with_library(library.clone()))
            .map_err(|error| model::with_reason(error, &library))
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    Models(WithModels<models::Args>),
    Explain(WithModels<explain::Args>),
    Sweep(WithModels<sweep::Args>),
    Plan(WithModels<plan::Args>),
    Trace(trace::Args),
    Costs(costs::Args),
    Schedule(schedule::Args),
    Hazards(hazards::Args),
    Draft(draft::Args),
    Compare(WithModels<compare::Args>),
    Calibrate(WithModels<calibrate::Args>),
    Export(WithModels<export::Args>),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, catalogue: Catalogue) -> Result<Outcome> {
        match self {
            Self::Models(args) => args.run(catalogue, models::run),
            Self::Explain(args) => args.run(catalogue, explain::run),
            Self::Sweep(args) => args.run(catalogue, sweep::run),
            Self::Plan(args) => args.run(catalogue, plan::run),
            Self::Trace(args) => trace::run(args),
            Self::Costs(args) => costs::run(args),
            Self::Schedule(args) => schedule::run(args),
            Self::Hazards(args) => hazards::run(args),
            Self::Draft(args) => draft::run(args),
            Self::Compare(args) => args.run(catalogue, compare::run),
            Self::Calibrate(args) => args.run(catalogue, calibrate::run),
            Self::Export(args) => args.run(catalogue, export::run),
            Self::Completions(args) => completions::run::<crate::Cli>(args),
        }
    }
}
