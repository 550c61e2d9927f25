//! The counts of finished splits, packed until the loops are known.

use super::steps::StepCount;
use crate::trace::{Names, Trips};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range, sync::Arc};

/// What one tile did in one or more splits that follow each other.
#[derive(Debug)]
pub(in crate::trace) struct Record {
    pub splits: Range<u64>,
    /// From the first line's cycle to just after the last line's.
    pub span: Range<u64>,
    pub cycles: u64,
    pub vertices: Vec<Vertex>,
    /// Most counts are small, so variable-length numbers take a sixth of the memory.
    packed: Box<[u8]>,
}

/// A context's entries into a loop, since its head was known. Any earlier entry made one trip.
#[derive(Serialize, Deserialize)]
pub(in crate::trace) struct HeadCount {
    /// The number of the loop and the context.
    pub head: u32,
    pub entries: u64,
    pub trips: Trips,
}

type Unpacked = (Vec<StepCount>, Vec<HeadCount>);

impl Record {
    pub(super) fn new(
        splits: Range<u64>,
        span: Range<u64>,
        vertices: Vec<Vertex>,
        counted: &Unpacked,
    ) -> Self {
        let packed = postcard::to_allocvec(counted).expect("numbers can be packed");
        let cycles = vertices.iter().map(|vertex| vertex.cycles).sum();
        Self {
            splits,
            span,
            cycles,
            vertices,
            packed: packed.into(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.vertices) + self.packed.len()
    }

    pub fn is_finished(&self) -> bool {
        self.vertices.iter().all(|vertex| vertex.unfinished == 0)
    }

    pub fn unpack(&self) -> Unpacked {
        postcard::from_bytes(&self.packed).expect("what was packed can be unpacked")
    }
}

/// The runs of one vertex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Vertex {
    /// The label of its entry, or the first label of a trace that has no entry.
    #[serde(serialize_with = "str::serialize")]
    pub label: Arc<str>,
    /// The first split that ran it.
    pub first_split: u64,
    /// How many splits ran it.
    pub runs: u64,
    /// Their cycles.
    pub cycles: u64,
    /// The cycles of the shortest run.
    pub shortest: u64,
    /// The cycles of the longest.
    pub longest: u64,
    /// How many of the runs the trace does not show to their end.
    pub unfinished: u64,
}

/// Its short name, and where to find it.
impl fmt::Display for Vertex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            first_split,
            cycles,
            ..
        } = self;
        let name = Names::Short.label(&self.label);
        write!(f, "`{name}` ({cycles} cycles, from split {first_split})")
    }
}

/// Sums the runs of each vertex.
#[derive(Default)]
pub(in crate::trace) struct Vertices(FxHashMap<Arc<str>, Vertex>);

impl Vertices {
    pub fn add(&mut self, vertex: Vertex) {
        let sum = self.0.entry(vertex.label.clone()).or_insert(Vertex {
            runs: 0,
            cycles: 0,
            unfinished: 0,
            ..vertex
        });
        sum.first_split = sum.first_split.min(vertex.first_split);
        sum.runs += vertex.runs;
        sum.cycles += vertex.cycles;
        sum.shortest = sum.shortest.min(vertex.shortest);
        sum.longest = sum.longest.max(vertex.longest);
        sum.unfinished += vertex.unfinished;
    }

    /// The vertices of some records, in the order that they first ran.
    pub fn of<'r>(records: impl IntoIterator<Item = &'r Record>) -> Vec<Vertex> {
        let mut sum = Self::default();
        for vertex in records.into_iter().flat_map(|record| &record.vertices) {
            sum.add(vertex.clone());
        }
        sum.into_list()
    }

    /// In the order that they first ran.
    pub fn into_list(self) -> Vec<Vertex> {
        let mut list: Vec<_> = self.0.into_values().collect();
        list.sort_by(|a, b| (a.first_split, &a.label).cmp(&(b.first_split, &b.label)));
        list
    }
}
