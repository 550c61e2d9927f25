//! The `cyclecast` command, as a library: your own models get it from a three-line `main`.
//!
//! ```no_run
//! #[cyclecast::model]
//! const fn copy(words: u32) -> u64 {
//!     cost!(4 + words);
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     cyclecast_cli::run(&[copy::MODEL])
//! }
//! ```

mod claims;
mod commands;
mod input;
mod model;
mod output;
mod traces;
mod unique_keys;

use clap::Parser;
use cyclecast::{Model, estimators, explain::Catalogue, plan::planners};
use std::{io, process::ExitCode};

/// Cycle estimators, planners and trace analysis for accelerator kernels.
#[derive(Parser)]
#[command(name = "cyclecast", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command on the process's arguments, with these models ahead of the built-in ones.
pub fn run(models: &[&'static Model]) -> ExitCode {
    let catalogue = Catalogue::new(
        models
            .iter()
            .chain(estimators::ALL)
            .chain(planners::ALL)
            .copied(),
    );
    match Cli::parse().command.run(&catalogue) {
        Ok(commands::Outcome::Success) => ExitCode::SUCCESS,
        Ok(commands::Outcome::Finding) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// The reader of our output left, as `head` does. That is no fault.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
