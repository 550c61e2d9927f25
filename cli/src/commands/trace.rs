//! The `trace` command.

use super::Outcome;
use crate::{
    input::Source,
    output::{self, Format},
    traces,
};
use anyhow::{Context, Result};
use cyclecast::trace::{
    Difference, Json, Keep, Layout, Names, Options, Profile, Splits, Tiles, Trace, View,
};
use std::{num::NonZeroUsize, path::PathBuf};

/// Find the loops in a CISS simulator trace, and where its cycles go
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cyclecast trace samples/trace/conv.trace.gz
  cyclecast trace samples/trace/conv.trace.gz --all-tiles --all-splits --timeline timeline.json
  cyclecast trace samples/trace/conv-wide.trace.gz --diff samples/trace/conv.trace.gz")]
pub struct Args {
    /// The trace: text, gzip or zstd, or - for standard input
    file: PathBuf,
    /// Sum all tiles, in place of showing the slowest
    #[arg(long)]
    all_tiles: bool,
    /// Show this tile, in place of the slowest
    #[arg(long, value_name = "N", conflicts_with = "all_tiles")]
    tile: Option<u32>,
    /// Sum all serial splits, in place of showing one
    #[arg(long)]
    all_splits: bool,
    /// Show this serial split; each entry into a vertex starts one [default: 0]
    #[arg(long, value_name = "N", conflicts_with = "all_splits")]
    split: Option<u64>,
    /// Show labels as the trace prints them
    #[arg(long)]
    full_names: bool,
    /// Show each worker's loops, in place of their sum
    #[arg(long)]
    each_worker: bool,
    /// How many stalling instructions, slow tiles or changes to list
    #[arg(long, value_name = "N", default_value_t = Layout::default().top)]
    top: usize,
    /// Add a row for every tile, split, context and loop, whatever the view
    #[arg(long, conflicts_with = "diff")]
    rows: bool,
    /// Show what changed since this earlier trace
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// Exit with 1 if the cycles of any split grew by more than this since the earlier trace
    #[arg(long, value_name = "PERCENT", value_parser = output::percent, allow_negative_numbers = true, requires = "diff")]
    fail_above: Option<f64>,
    /// Write the rows as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write folded stacks, for flame graphs
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,
    /// Write a timeline in the Chrome trace format, for Perfetto
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Plot the cycles of each tile
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<Outcome> {
    let source = match args.timeline {
        Some(_) => Source::repeatable(&args.file)?,
        None => Source::new(&args.file),
    };
    let keep = if args.rows || args.csv.is_some() {
        Keep::EverySplit
    } else {
        args.keep()
    };
    let later = args.read(source, keep)?;
    let earlier = args
        .diff
        .as_deref()
        .map(|path| args.read(Source::new(path), args.keep()));
    let earlier = earlier.transpose()?;
    let view = match &earlier {
        Some(earlier) if args.fail_above.is_some() => args.gated_view(earlier, &later)?,
        _ => args.view(),
    };
    let profile = later.profile(view)?;
    let before = earlier
        .as_ref()
        .map(|earlier| earlier.profile(view))
        .transpose()?;
    let difference = before.map(|before| Difference::between(&before, &profile, args.names()));
    for input in earlier.iter().chain([&later]) {
        input.warn_if_cut()?;
    }
    let Input { source, trace } = &later;
    args.write_files(source, trace, &profile)?;
    args.page.write(|| match &difference {
        Some(difference) => difference.report(usize::MAX),
        None => profile.report(args.layout()),
    })?;
    match &difference {
        Some(difference) => args
            .format
            .print(difference, || difference.report(args.top))?,
        None => args.print(trace, &profile)?,
    }
    Ok(match (difference, args.fail_above) {
        (Some(difference), Some(limit)) if difference.percent() > limit => {
            eprintln!(
                "the cycles grew by {:.2}% on {}, which is above {limit}%",
                difference.percent(),
                profile.heading()
            );
            Outcome::Finding
        }
        _ if args.gates_each_split() && view.splits == Splits::All => {
            eprintln!(
                "the trace has splits that the earlier one lacks: to judge their sum, add --all-splits"
            );
            Outcome::Finding
        }
        _ => Outcome::Success,
    })
}

/// A trace, and where it came from.
struct Input {
    source: Source,
    trace: Trace,
}

impl Input {
    fn profile(&self, view: View) -> Result<Profile> {
        self.trace.profile(view).with_context(|| self.source.name())
    }

    fn warn_if_cut(&self) -> Result<()> {
        if self
            .trace
            .vertices()
            .iter()
            .any(|vertex| vertex.unfinished > 0)
            && let Some(unfinished) = self.profile(View::ALL)?.unfinished
        {
            eprintln!("warning: {}: {unfinished}", self.source.name());
        }
        Ok(())
    }

    fn check_finished(&self, view: View) -> Result<()> {
        if let Some(unfinished) = self.profile(view)?.unfinished {
            return Err(unfinished).context(self.source.name());
        }
        match view.splits {
            Splits::All => traces::check_whole(&self.source, &self.trace),
            Splits::One(_) => Ok(()),
        }
    }
}

impl Args {
    fn gates_each_split(&self) -> bool {
        self.fail_above.is_some() && self.split.is_none() && !self.all_splits
    }

    fn keep(&self) -> Keep {
        match self.gates_each_split() {
            true => Keep::EverySplit,
            false => Keep::Split(self.split.unwrap_or(0)),
        }
    }

    /// Checks that both traces are whole, and gives the view that the gate judges: the one that
    /// was named, or else the split that grew most. If there are new splits, it is the sum of all.
    fn gated_view(&self, earlier: &Input, later: &Input) -> Result<View> {
        let mut view = self.view();
        if self.gates_each_split() {
            view.splits = Splits::All;
        }
        earlier.check_finished(view)?;
        later.check_finished(view)?;
        let (old, new) = (&earlier.trace, &later.trace);
        new.check_covers(old, view)
            .with_context(|| later.source.name())?;
        if self.gates_each_split() && new.split_count() <= old.split_count() {
            view.splits = Splits::One(new.most_grown_split(old, view.tiles)?);
        }
        Ok(view)
    }

    fn names(&self) -> Names {
        if self.full_names {
            Names::Full
        } else {
            Names::Short
        }
    }

    fn layout(&self) -> Layout {
        Layout {
            names: self.names(),
            each_worker: self.each_worker,
            top: self.top,
        }
    }

    fn view(&self) -> View {
        View {
            tiles: if self.all_tiles {
                Tiles::All
            } else {
                self.tile.map_or(Tiles::Slowest, Tiles::One)
            },
            splits: if self.all_splits {
                Splits::All
            } else {
                Splits::One(self.split.unwrap_or(0))
            },
        }
    }

    fn read(&self, source: Source, keep: Keep) -> Result<Input> {
        let trace = traces::read(
            &source,
            Options {
                keep,
                threads: self.threads,
            },
        )?;
        Ok(Input { source, trace })
    }

    fn print(&self, trace: &Trace, profile: &Profile) -> Result<()> {
        let rows = self.rows.then(|| trace.rows()).transpose()?;
        self.format.print(
            &Json {
                trace,
                profile,
                top: self.top,
                rows,
            },
            || {
                let report = profile.report(self.layout());
                match rows {
                    Some(rows) => {
                        report.table(rows.table().titled("Every tile, split, context and loop"))
                    }
                    None => report,
                }
            },
        )
    }

    fn write_files(&self, source: &Source, trace: &Trace, profile: &Profile) -> Result<()> {
        if let Some(path) = &self.timeline {
            output::write_file(path, output::Kind::Timeline, |out| {
                Ok(trace.write_timeline(source.open()?, profile, self.names(), out)?)
            })?;
        }
        if let Some(path) = &self.csv {
            output::write_file(path, output::Kind::Csv, |out| {
                Ok(trace.rows()?.write_csv(out)?)
            })?;
        }
        if let Some(path) = &self.folded {
            output::write_file(path, output::Kind::Folded, |out| {
                Ok(out.write_all(profile.tree(self.names()).folded().as_bytes())?)
            })?;
        }
        if let Some(path) = &self.svg {
            output::write_file(path, output::Kind::Svg, |out| {
                Ok(out.write_all(profile.spread.plot().svg()?.as_bytes())?)
            })?;
        }
        Ok(())
    }
}
