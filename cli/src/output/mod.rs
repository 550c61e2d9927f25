//! Writes results: text or JSON to standard output, and files that appear whole or not at all.

mod file;
mod kind;
mod origin;
mod stream;

pub use file::{replace_stale, write_file, write_text};
pub use kind::Kind;
pub use origin::{command, with_arguments};
pub use stream::{print, print_json, to_stdout};

use crate::claims;
use anyhow::{Result, ensure};
use cyclecast::report::Report;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The choice between a table and JSON, which every command offers.
#[derive(clap::Args)]
pub struct Format {
    /// Print JSON in place of tables
    #[arg(long)]
    pub json: bool,
}

impl Format {
    /// Prints the value as JSON, or else the report as text, unless a file went to standard output.
    pub fn print(&self, value: &impl Serialize, report: impl FnOnce() -> Report) -> Result<()> {
        if !claims::standard_output_is_free() {
            Ok(())
        } else if self.json {
            print_json(value)
        } else {
            print(origin::for_text(report()))
        }
    }
}

/// The offer of a report as a web page.
#[derive(clap::Args)]
pub struct Page {
    /// Write the report as one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl Page {
    /// Writes the page, if one was asked for.
    pub fn write(&self, report: impl FnOnce() -> Report) -> Result<()> {
        write_text(self.html.as_deref(), Kind::Page, || {
            Ok(origin::for_page(report()).html())
        })
    }

    /// Puts an error in place of the page of an earlier run, which would pass for this run's.
    /// It goes by the words of the command line, since those may be what is wrong.
    pub fn outdate(error: &str) {
        let words = claims::words();
        let apart = words.iter().skip_while(|word| *word != "--html").nth(1);
        let joined = || {
            words
                .iter()
                .find_map(|word| word.to_str()?.strip_prefix("--html="))
        };
        if let Some(path) = apart.map(Path::new).or_else(|| joined().map(Path::new)) {
            let page = origin::for_page(Report::new("The last run failed").verdict(error)).html();
            // The run's own error is the one to report.
            let _ = replace_stale(path, Kind::Page, &page);
        }
    }
}

/// Reads the value of `--fail-above`.
pub fn percent(text: &str) -> Result<f64> {
    let value: f64 = text.trim_end_matches('%').parse()?;
    ensure!(
        value.is_finite() && value >= 0.0,
        "a percentage is a finite number, 0 or more"
    );
    Ok(value)
}
