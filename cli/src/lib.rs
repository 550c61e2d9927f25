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

mod assembly;
mod claims;
mod commands;
mod input;
mod model;
mod output;
mod traces;
mod unique_keys;

use clap::{CommandFactory, FromArgMatches, Parser};
use cyclecast::{Model, estimators, explain::Catalogue, plan::planners};
use std::process::ExitCode;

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
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match cli.command.run(catalogue) {
        Ok(commands::Outcome::Success) => ExitCode::SUCCESS,
        Ok(commands::Outcome::Finding) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            if let Some((_, command)) = matches.subcommand() {
                output::Page::outdate(command, &format!("{error:#}"));
            }
            ExitCode::from(2)
        }
    }
}
