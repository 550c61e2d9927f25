//! The counts of one view of a trace.

use super::{
    Activity, CONTEXTS, Counts, Error, InstructionActivity, Names, Splits, Tiles, Trace,
    Unfinished, Vertex, View,
    count::{TileCounts, Vertices},
    names,
    tally::Tally,
};
use crate::report::{Kind, Tree};
use itertools::Itertools;
use serde::Serialize;
use std::{cmp::Reverse, ops::Range, sync::Arc};

/// What the tiles and splits of a [`View`] did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// What was asked for.
    #[serde(flatten)]
    pub view: View,
    /// The tile shown, unless all are.
    pub tile: Option<u32>,
    /// The most splits that a tile in view ran.
    pub split_count: u64,
    /// All contexts together. For one tile, the cycles are its time.
    #[serde(flatten)]
    pub total: Counts,
    /// The clock from the first line to just after the last, with any time between splits.
    pub span: Range<u64>,
    /// The vertices that ran, in order.
    pub vertices: Vec<Vertex>,
    /// The vertices of the whole trace, also those that are out of view.
    #[serde(skip)]
    pub trace_vertices: Arc<[Vertex]>,
    /// Set if the trace ends inside a split in view, so that the figures are too low.
    pub unfinished: Option<Unfinished>,
    /// The contexts that ran, in order.
    pub contexts: Vec<Context>,
    /// All workers together.
    pub workers: Activity,
    /// The cycles of the chosen splits on every tile of the trace that ran them.
    pub spread: Spread,
}

/// What one hardware context did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Context {
    /// 0 is the supervisor, and 1 to 6 are the workers.
    pub context: u8,
    /// Its counts and loops.
    #[serde(flatten)]
    pub activity: Activity,
}

/// How cycles are spread over tiles.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// The sum over tiles.
    pub total: u64,
    /// The fastest tile's cycles.
    pub min: u64,
    /// The middle tile's. Of two in the middle, the faster.
    pub median: u64,
    /// The slowest tile's.
    pub max: u64,
    /// Each tile, by number.
    pub tiles: Vec<TileCycles>,
}

/// One tile's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct TileCycles {
    /// Its number.
    pub tile: u32,
    /// Its cycles.
    pub cycles: u64,
}

impl Trace {
    /// Sums the tiles and splits of a view.
    pub fn profile(&self, view: View) -> Result<Profile, Error> {
        let spread = self.spread(view.splits)?;
        let tile = match view.tiles {
            Tiles::Slowest => spread.slowest().next().map(|slowest| slowest.tile),
            Tiles::One(number) => Some(number),
            Tiles::All => None,
        };
        let tiles = match tile {
            Some(number) => std::slice::from_ref(self.tile(number)?),
            None => &self.tiles,
        };
        let split_count = tiles.iter().map(TileCounts::splits).max().unwrap_or(0);
        let records: Vec<_> = tiles
            .iter()
            .map(|tile| tile.records(view.splits))
            .flatten_ok()
            .try_collect()?;
        if let (Splits::One(split), []) = (view.splits, &records[..]) {
            return Err(Error::NoSplit {
                split,
                last: split_count - 1,
            });
        }
        let span = records
            .iter()
            .map(|record| record.span.clone())
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let vertices = Vertices::of(records.iter().copied());
        let each = Tally::by_context(records, &self.program);
        let contexts = (0..).zip(&each).filter(|(_, tally)| !tally.is_empty());
        let contexts = contexts
            .map(|(context, tally)| Context {
                context,
                activity: tally.activity(&self.program),
            })
            .collect_vec();
        Ok(Profile {
            view,
            tile,
            split_count,
            total: contexts.iter().map(|context| context.activity.total).sum(),
            span: span.unwrap_or_default(),
            vertices,
            trace_vertices: Arc::clone(&self.vertices),
            unfinished: self.unfinished(view)?,
            contexts,
            workers: Tally::sum(&each[1..]).activity(&self.program),
            spread,
        })
    }

    /// The first unfinished split of a view. Any tile that is cut short may have been the slowest.
    fn unfinished(&self, view: View) -> Result<Option<Unfinished>, Error> {
        for tile in self
            .tiles
            .iter()
            .filter(|tile| view.tiles.may_show(tile.number))
        {
            let records = tile.records(view.splits)?;
            if let Some(record) = records.iter().find(|record| !record.is_finished()) {
                let split =
                    (record.splits.end - record.splits.start == 1).then_some(record.splits.start);
                return Ok(Some(Unfinished {
                    tile: tile.number,
                    split,
                }));
            }
        }
        Ok(None)
    }

    pub(super) fn spread(&self, splits: Splits) -> Result<Spread, Error> {
        let mut tiles = Vec::new();
        for tile in &self.tiles {
            let cycles = tile
                .records(splits)?
                .iter()
                .map(|record| record.cycles)
                .sum1();
            tiles.extend(cycles.map(|cycles| TileCycles {
                tile: tile.number,
                cycles,
            }));
        }
        let sorted = tiles
            .iter()
            .map(|tile| tile.cycles)
            .sorted_unstable()
            .collect_vec();
        let rank = |index: usize| sorted.get(index).copied().unwrap_or(0);
        let last = sorted.len().saturating_sub(1);
        Ok(Spread {
            total: sorted.iter().sum(),
            min: rank(0),
            median: rank(last / 2),
            max: rank(last),
            tiles,
        })
    }
}

impl Spread {
    /// The tiles, slowest first.
    pub fn slowest(&self) -> impl Iterator<Item = TileCycles> {
        self.tiles
            .iter()
            .copied()
            .sorted_by_key(|tile| Reverse(tile.cycles))
    }
}

impl Profile {
    /// What a context did, if it ran. 0 is the supervisor.
    pub fn context(&self, context: u8) -> Option<&Activity> {
        let found = self.contexts.iter().find(|each| each.context == context);
        found.map(|found| &found.activity)
    }

    /// The supervisor and the workers together, each if it ran.
    pub(super) fn sides(&self) -> impl Iterator<Item = (&'static str, &Activity)> {
        let workers = self.busiest_worker().map(|_| ("workers", &self.workers));
        self.context(0)
            .map(|supervisor| ("supervisor", supervisor))
            .into_iter()
            .chain(workers)
    }

    /// The instructions that stalled, the worst first. Waiting in a `sync` is no stall.
    pub fn stalls(&self) -> impl Iterator<Item = (&'static str, &InstructionActivity)> {
        let all = self.sides().flat_map(|(side, activity)| {
            activity.instructions.iter().map(move |each| (side, each))
        });
        all.filter(|(_, each)| each.counts.stalls > 0)
            .sorted_by_key(|(_, each)| Reverse(each.counts.stalls))
    }

    /// How much longer the busiest worker ran than the mean of all six, as a fraction of that mean.
    pub fn imbalance(&self) -> Option<f64> {
        let busiest = self.busiest_worker()?.activity.total.cycles as f64;
        let mean = self.workers.total.cycles as f64 / (CONTEXTS - 1) as f64;
        (mean > 0.0).then(|| busiest / mean - 1.0)
    }

    /// The worker with the most cycles. Of equals, the lowest.
    pub fn busiest_worker(&self) -> Option<&Context> {
        let workers = self.contexts.iter().filter(|each| each.context > 0);
        workers.min_by_key(|worker| Reverse(worker.activity.total.cycles))
    }

    /// The contexts and their loops, with cycles as the cost. [`Tree::folded`] makes a flame graph of it.
    pub fn tree(&self, names: Names) -> Tree {
        let name = match &self.vertices[..] {
            [vertex] => names.label(&vertex.label),
            vertices => format!("{} vertices", vertices.len()),
        };
        let contexts = self
            .contexts
            .iter()
            .map(|each| each.activity.tree(names::of_context(each.context), names));
        Tree {
            entries: self
                .vertices
                .iter()
                .map(|vertex| u128::from(vertex.runs))
                .sum(),
            inclusive: self.total.cycles,
            children: contexts.collect(),
            ..Tree::new(Kind::Function, name)
        }
    }
}
