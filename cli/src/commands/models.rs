//! The `models` command.

use super::Outcome;
use crate::output;
use anyhow::{Result, ensure};
use cyclecast::explain::{Catalogue, Entry};

/// List the models, with their parameters and docs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cyclecast models transpose")]
pub struct Args {
    /// List only those with this word in their name or docs
    word: Option<String>,
    #[command(flatten)]
    format: output::Format,
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let word = args.word.unwrap_or_default();
    let entries = catalogue.search(&word);
    let unavailable = catalogue
        .library()
        .into_iter()
        .flat_map(|it| it.unavailable());
    let unavailable: Vec<_> = unavailable
        .filter(|(path, _)| path.contains(&word))
        .collect();
    for (path, error) in &unavailable {
        eprintln!("warning: `{path}` cannot run: {error}");
    }
    if entries.is_empty() && unavailable.is_empty() {
        ensure!(!word.is_empty(), "no function there has `#[model]`");
        // Its error has a suggestion.
        catalogue.find(&word)?;
    }
    args.format.print(&entries, || Entry::report(&entries))?;
    Ok(Outcome::Success)
}
