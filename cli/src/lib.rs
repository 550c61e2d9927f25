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

use clap::Parser;
use cyclecast::{Model, estimators, explain::Catalogue, plan::planners};
use std::{ffi::OsString, io::Write, process::ExitCode};

// The Python package reads rows and writes diffs as the command does.
#[doc(hidden)]
pub use {commands::diff_root, input::read_text};

/// Cycle estimators, planners and trace analysis for accelerator kernels.
#[derive(Parser)]
#[command(name = "cyclecast", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command on the process's arguments, with these models ahead of the built-in ones.
pub fn run(models: &[&'static Model]) -> ExitCode {
    run_with(models, std::env::args_os().skip(1).collect()).into()
}

/// The same for a host whose arguments are not the command's. It takes the words after the
/// command's name, and gives the exit status. A process may run only one command.
pub fn run_with(models: &[&'static Model], words: Vec<OsString>) -> u8 {
    claims::set_words(&words);
    let name = std::env::args_os().next().filter(|_| !models.is_empty());
    let words = [name.unwrap_or("cyclecast".into())]
        .into_iter()
        .chain(words);
    let status = match Cli::try_parse_from(words) {
        Ok(cli) => execute(cli, models),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() {
                output::Page::outdate(error.to_string().lines().next().unwrap_or_default());
            }
            error.exit_code() as u8
        }
    };
    // Only a Rust `main` would do this by itself.
    let _ = std::io::stdout().flush();
    status
}

fn execute(cli: Cli, models: &[&'static Model]) -> u8 {
    let catalogue = Catalogue::new(
        models
            .iter()
            .chain(estimators::ALL)
            .chain(planners::ALL)
            .copied(),
    );
    match cli.command.run(catalogue) {
        Ok(commands::Outcome::Success) => 0,
        Ok(commands::Outcome::Finding) => 1,
        Err(error) => {
            eprintln!("error: {error:#}");
            output::Page::outdate(&format!("{error:#}"));
            2
        }
    }
}
