//! A trace that has been read: its loops, and the counts of each tile.

use super::{
    Error, Fault, Keep, Lines, Loop, Splits, Vertex,
    count::{Counter, Record, TileCounts, Vertices},
    program::Program,
    read::{self, Blocks, ReadAt},
    site::Sites,
};
use std::{io::Read, num::NonZeroUsize, sync::Arc};

/// How to read a trace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Which splits can be viewed alone.
    pub keep: Keep,
    /// The most threads to use. By default, one for each core. The result is the same.
    pub threads: Option<NonZeroUsize>,
}

/// The loops and counts of a whole trace. See the [module](super) for an example.
#[derive(Debug)]
pub struct Trace {
    pub(super) program: Program,
    /// By number.
    pub(super) tiles: Vec<TileCounts>,
    pub(super) vertices: Arc<[Vertex]>,
    lines: Lines,
}

impl Trace {
    /// Reads a trace and keeps every split. The reader needs no buffer.
    pub fn read(reader: impl Read + Send) -> Result<Self, Error> {
        Self::read_with(reader, Options::default())
    }

    /// Reads a trace.
    pub fn read_with(mut reader: impl Read + Send, options: Options) -> Result<Self, Error> {
        Self::analyse(&Blocks::of_stream(&mut reader), options)
    }

    /// Reads a trace from bytes that the threads need not take turns at, which is faster.
    pub fn read_at(bytes: impl ReadAt, options: Options) -> Result<Self, Error> {
        Self::analyse(&Blocks::of_bytes(&bytes), options)
    }

    /// Not generic, so that the hot loops are compiled once, in this crate.
    fn analyse(blocks: &Blocks<'_>, options: Options) -> Result<Self, Error> {
        let sites = Sites::default();
        let mut counter = Counter::new(&sites, options.keep);
        let lines = read::read(blocks, options.threads, &sites, &mut counter)?;
        if lines.trace_lines == 0 {
            let prefixed = |line| Error::Line {
                line,
                fault: Fault::Prefixed,
            };
            return Err(lines
                .first_prefixed_line
                .map_or(Error::NoTraceLines, prefixed));
        }
        let line = lines.trace_lines + lines.noise_lines;
        let counted = counter
            .finish()
            .map_err(|fault| Error::Line { line, fault })?;
        let program = Program::new(&counted, &sites.lock())?;
        Ok(Self {
            program,
            vertices: Vertices::of(counted.tiles.iter().flat_map(|tile| &tile.records)).into(),
            tiles: counted.tiles,
            lines,
        })
    }

    /// How many lines were read, and whether the last was cut off.
    pub fn lines(&self) -> Lines {
        self.lines
    }

    /// The loops that ran. Each comes just before those inside it, and siblings go by address.
    pub fn loops(&self) -> &[Loop] {
        &self.program.loops
    }

    /// The number of each tile, in order, with how many splits it ran.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (u32, u64)> {
        self.tiles.iter().map(|tile| (tile.number, tile.splits()))
    }

    /// The vertices of all tiles and splits, in the order that they first ran.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The most splits that a tile ran.
    pub fn split_count(&self) -> u64 {
        self.tiles.iter().map(TileCounts::splits).max().unwrap_or(0)
    }

    /// The cycles of all tiles and splits.
    pub fn cycles(&self) -> u64 {
        self.tiles
            .iter()
            .flat_map(|tile| &tile.records)
            .map(|record| record.cycles)
            .sum()
    }

    pub(super) fn tile(&self, number: u32) -> Result<&TileCounts, Error> {
        let index = self.tiles.binary_search_by_key(&number, |tile| tile.number);
        index
            .map(|index| &self.tiles[index])
            .map_err(|_| Error::NoTile(number))
    }
}

impl TileCounts {
    pub fn splits(&self) -> u64 {
        self.records.last().map_or(0, |record| record.splits.end)
    }

    /// None if the tile has no such split.
    pub fn records(&self, splits: Splits) -> Result<&[Record], Error> {
        let Splits::One(split) = splits else {
            return Ok(&self.records);
        };
        match self.records.get(
            self.records
                .partition_point(|record| record.splits.end <= split),
        ) {
            None => Ok(&[]),
            Some(record) if record.splits == (split..split + 1) => Ok(std::slice::from_ref(record)),
            Some(_) => Err(Error::NotKept(split)),
        }
    }
}
