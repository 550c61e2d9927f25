//! What the commands that read simulator traces share.

use crate::input::Source;
use anyhow::{Context, Result, bail};
use cyclecast::trace::{Error, Keep, Options, Profile, Splits, Tiles, Trace, Vertex, View};
use std::io::Read;

/// A trace mostly shows itself within this many bytes.
const GLANCE_BYTES: u64 = 1 << 14;

/// Reads a trace, and warns of trace lines that were left out.
pub fn read(source: &Source, options: Options) -> Result<Trace> {
    let trace = match source.plain() {
        Some(file) => Trace::read_at(file, options),
        None => Trace::read_with(source.open()?, options),
    };
    let trace = trace.with_context(|| source.name())?;
    if let Some(line) = trace.lines().cut_off_line {
        eprintln!(
            "warning: {}: line {line} is cut off, and was left out",
            source.name()
        );
    }
    if let Some(line) = trace.lines().first_prefixed_line {
        eprintln!(
            "warning: {}: line {line} has other text ahead of a trace line, and all such lines were left out",
            source.name()
        );
    }
    Ok(trace)
}

/// The text of a repeatable source, unless it has trace lines. Only a trace may have any length.
pub fn other_text(source: &Source) -> Result<Option<String>> {
    fn is_trace(bytes: impl Read + Send) -> bool {
        let options = Options {
            keep: Keep::Split(0),
            threads: Some(std::num::NonZeroUsize::MIN),
        };
        !matches!(Trace::read_with(bytes, options), Err(Error::NoTraceLines))
    }
    if is_trace(source.open()?.take(GLANCE_BYTES)) {
        return Ok(None);
    }
    let text = source.text()?;
    Ok((text.len() as u64 <= GLANCE_BYTES || !is_trace(text.as_bytes())).then_some(text))
}

/// Refuses a trace whose last line is cut off. More splits may have followed it.
pub fn check_whole(source: &Source, trace: &Trace) -> Result<()> {
    match trace.lines().cut_off_line {
        Some(line) => bail!(
            "{}: the trace is cut in line {line}, so it cannot be judged as a whole",
            source.name()
        ),
        None => Ok(()),
    }
}

/// The choice of one split of one tile, which is what a model describes.
#[derive(clap::Args)]
pub struct OneRun {
    /// Use this tile of a trace, in place of the slowest
    #[arg(long, value_name = "N")]
    pub tile: Option<u32>,
    /// Use only this serial split; each entry into a vertex starts one
    #[arg(long, value_name = "N")]
    pub split: Option<u64>,
}

impl OneRun {
    fn tiles(&self) -> Tiles {
        self.tile.map_or(Tiles::Slowest, Tiles::One)
    }

    fn view(&self, split: u64) -> View {
        View {
            tiles: self.tiles(),
            splits: Splits::One(split),
        }
    }

    /// Reads a repeatable source, and gives the split that was named, or else the first of the
    /// dearest vertex. It says what else the trace holds.
    pub fn profile(&self, source: &Source) -> Result<Profile> {
        let keeping = |split| Options {
            keep: Keep::Split(split),
            threads: None,
        };
        let mut view = self.view(self.split.unwrap_or(0));
        let mut trace = read(source, keeping(self.split.unwrap_or(0)))?;
        let vertices = trace.vertices_by_cost(self.tiles());
        if let (None, [dearest, others @ ..]) = (self.split, &vertices[..]) {
            if dearest.first_split > 0 {
                trace = Trace::read_with(source.open()?, keeping(dearest.first_split))?;
                view = self.view(dearest.first_split);
            }
            if self.tile.is_none() && !others.is_empty() {
                // The slowest tile may run another vertex in this split.
                let slowest = trace.profile(view)?;
                if slowest
                    .vertices
                    .iter()
                    .any(|own| own.label != dearest.label)
                    && slowest.unfinished.is_none()
                {
                    view.tiles = trace.slowest_with(dearest)?.map_or(view.tiles, Tiles::One);
                }
            }
            if trace.split_count() > 1 || !others.is_empty() {
                note_the_rest(source, dearest, others);
            }
        }
        trace.profile(view).with_context(|| source.name())
    }

    /// Reads a trace, and hands over the split that was named, or else each split.
    pub fn for_each_split(
        &self,
        source: &Source,
        mut take: impl FnMut(Profile) -> Result<()>,
    ) -> Result<()> {
        let keep = self.split.map_or(Keep::EverySplit, Keep::Split);
        let trace = read(
            source,
            Options {
                keep,
                threads: None,
            },
        )?;
        let mut tiles = trace.tiles();
        let own = tiles.find(|&(tile, _)| Some(tile) == self.tile);
        let count = own.map_or(trace.split_count(), |(_, splits)| splits);
        for split in self.split.map_or(0..=count - 1, |split| split..=split) {
            take(
                trace
                    .profile(self.view(split))
                    .with_context(|| source.name())?,
            )?;
        }
        match self.split {
            Some(_) => Ok(()),
            None => check_whole(source, &trace),
        }
    }
}

fn note_the_rest(source: &Source, used: &Vertex, others: &[Vertex]) {
    let Vertex {
        runs,
        shortest,
        longest,
        ..
    } = used;
    let mut note = format!("only the first split of {used} is used");
    if *runs > 1 {
        note += &format!(". Its {runs} runs took from {shortest} to {longest} cycles");
    }
    if used.unfinished > 0 {
        note += ", and the trace is cut in some";
    }
    if !others.is_empty() {
        let others = Vec::from_iter(others.iter().map(Vertex::to_string));
        note += &format!(". The trace also ran {}", others.join(", "));
    }
    eprintln!(
        "note: {}: {note}. Choose with --split and --tile",
        source.name()
    );
}
