//! From lines to counts, before any loop is known.

mod counters;
mod graph;
mod record;
mod shared;
mod steps;
mod tile;

pub(super) use graph::{Graph, NodeId};
pub use record::Vertex;
pub(super) use record::{Record, Vertices};
pub use shared::Keep;
pub(super) use steps::{Effect, Meaning, Step};

use super::{
    error::Fault,
    read::{Line, Sink},
    site::Sites,
};
use shared::Shared;
use tile::Tile;

/// Counts the lines of all tiles.
pub(super) struct Counter<'a> {
    tiles: Vec<Option<Tile>>,
    shared: Shared<'a>,
}

/// All that was counted.
pub(super) struct Counted {
    pub graph: Graph,
    /// By step.
    pub effects: Vec<Option<Effect>>,
    /// The context and the node that each number of a head stands for.
    pub heads: Vec<(u8, NodeId)>,
    /// By number.
    pub tiles: Vec<TileCounts>,
}

#[derive(Debug)]
pub(super) struct TileCounts {
    pub number: u32,
    /// In order, with no split left out.
    pub records: Vec<Record>,
}

impl<'a> Counter<'a> {
    pub fn new(sites: &'a Sites, keep: Keep) -> Self {
        let shared = Shared::new(sites, keep);
        Self {
            tiles: Vec::new(),
            shared,
        }
    }

    /// The split and the step of a context's latest line.
    pub fn latest(&self, tile: u32, context: u8) -> Option<(u64, &Step)> {
        let tile = self.tile(tile)?;
        Some((
            tile.split(),
            self.shared.steps.get(tile.at[usize::from(context)]),
        ))
    }

    pub fn finish(mut self) -> Result<Counted, Fault> {
        let mut tiles = Vec::new();
        for (number, tile) in (0..).zip(self.tiles) {
            let records = tile.map(|tile| tile.finish(&mut self.shared)).transpose()?;
            tiles.extend(records.map(|records| TileCounts { number, records }));
        }
        let heads = self.shared.steps.heads();
        let (graph, effects) = self.shared.steps.finish();
        Ok(Counted {
            graph,
            effects,
            heads,
            tiles,
        })
    }

    fn tile(&self, number: u32) -> Option<&Tile> {
        self.tiles.get(number as usize)?.as_ref()
    }

    #[cold]
    fn add_tile(&mut self, line: &Line) -> Result<(), Fault> {
        let number = line.tile as usize;
        self.tiles
            .resize_with(self.tiles.len().max(number + 1), || None);
        self.tiles[number] = Some(Tile::new(line, &mut self.shared)?);
        Ok(())
    }
}

impl Sink for Counter<'_> {
    #[inline(always)]
    fn take(&mut self, line: &Line) -> Result<(), Fault> {
        match self.tiles.get_mut(line.tile as usize) {
            Some(Some(tile)) => tile.count(line, &mut self.shared),
            _ => self.add_tile(line),
        }
    }

    fn clock(&self, tile: u32) -> Option<u64> {
        self.tile(tile).map(|tile| tile.clock)
    }
}
