//! Picks one path through a function, and one round each of its loops.
//!
//! The path is the longest: it passes the most code in loops, and then the most slots. So
//! it enters a loop that a guard could skip, and takes the dearer arm of an `if`. Loops whose
//! trips are given come before all that, as they are known to run.

use super::graph::{Graph, Region};
use itertools::Itertools;

/// Work in loops with given trips, then code in loops, then slots, in one number.
type Length = u128;
/// Trips count up to this many, so that a length cannot overflow.
const MAX_TRIPS: u64 = 1 << 28;

/// The paths of one loop, as blocks. Inner loops are passed from their head to an exit.
#[derive(Clone, Default)]
pub(super) struct LoopRoute {
    /// From its head to a branch back.
    pub round: Vec<usize>,
    /// The part of its parent's path that lies inside it. Empty if it is off that path.
    pub way_out: Vec<usize>,
    /// It leaves near its top, as `while` does, so even one trip is a round and then the way out.
    tests_first: bool,
    /// The loops directly inside.
    pub inner: Vec<usize>,
}

pub(super) struct Routes<'g> {
    graph: &'g Graph<'g>,
    /// From the function's entry to an end.
    pub through: Vec<usize>,
    /// The outermost loops.
    pub outer: Vec<usize>,
    pub loops: Vec<LoopRoute>,
}

impl<'g> Routes<'g> {
    /// `trips` gives those of a loop, or 0 if none are given.
    pub fn new(graph: &'g Graph<'g>, trips: impl Fn(usize) -> u64) -> Self {
        let order = topological_order(graph);
        let mut members = vec![Vec::new(); graph.forest.loops.len()];
        let mut lengths = graph
            .blocks
            .iter()
            .map(|block| block.range.len() as Length)
            .collect_vec();
        for &block in &order {
            for around in graph.loops_around(block) {
                members[around].push(block);
                lengths[graph.forest.loops[around].head] +=
                    (graph.blocks[block].range.len() as Length) << 32;
            }
        }
        let mut weights =
            Vec::from_iter(lengths.iter().zip(&graph.blocks).map(|(length, block)| {
                length - block.range.len() as Length + Length::from(block.slots)
            }));
        for (id, inner) in graph.forest.loops.iter().enumerate() {
            let work = Length::from(trips(id).min(MAX_TRIPS)) * (lengths[inner.head] >> 32);
            for around in graph.loops_around(inner.head) {
                weights[graph.forest.loops[around].head] += work << 64;
            }
        }
        let mut search = Search {
            graph,
            lengths: &weights,
            best: vec![None; order.len()],
        };
        let through = search.longest(&order, 0, |block| graph.blocks[block].leaves);
        let rounds = graph
            .forest
            .loops
            .iter()
            .zip(&members)
            .map(|(inner, members)| LoopRoute {
                round: search.longest(members, inner.head, |block| {
                    graph.successors[block].contains(&inner.head)
                }),
                ..LoopRoute::default()
            });
        let mut routes = Self {
            graph,
            through,
            outer: Vec::new(),
            loops: rounds.collect(),
        };
        for region in std::iter::once(None).chain((0..members.len()).map(Some)) {
            routes.find_ways_out(region, &lengths);
        }
        let off_path = (0..members.len()).filter(|&inner| routes.loops[inner].way_out.is_empty());
        for inner in off_path.sorted_by_key(|&inner| graph.forest.loops[inner].head) {
            routes.adopt(inner);
        }
        routes
    }

    /// The path of a function, or the round of a loop.
    pub fn path(&self, region: Region) -> &[usize] {
        region.map_or(&self.through, |inner| &self.loops[inner].round)
    }

    fn adopt(&mut self, inner: usize) {
        match self.graph.forest.loops[inner].parent {
            Some(parent) => self.loops[parent].inner.push(inner),
            None => self.outer.push(inner),
        }
    }

    fn find_ways_out(&mut self, region: Region, lengths: &[Length]) {
        let (graph, path) = (self.graph, self.path(region).to_vec());
        for (child, blocks) in &path
            .into_iter()
            .chunk_by(|&block| graph.child_holding(region, block))
        {
            let Some(child) = child else { continue };
            let (route, head) = (&mut self.loops[child], graph.forest.loops[child].head);
            route.way_out = blocks.collect();
            let length = |path: &[usize]| {
                let rest: Length = path[1..].iter().map(|&block| lengths[block]).sum();
                rest + graph.blocks[head].range.len() as Length
            };
            route.tests_first =
                route.way_out[0] == head && 2 * length(&route.way_out) <= length(&route.round);
            self.adopt(child);
        }
    }

    /// The blocks that run on a path of `region` when each inner loop makes one trip.
    pub fn unfold(&self, region: Region, path: &[usize], blocks: &mut Vec<usize>) {
        for &block in path {
            let inner = self
                .graph
                .headed_by(block)
                .filter(|&inner| Some(inner) != region);
            if let Some(inner) = inner.filter(|&inner| self.loops[inner].tests_first) {
                self.unfold(Some(inner), &self.loops[inner].round, blocks);
            }
            blocks.push(block);
        }
    }
}

fn topological_order(graph: &Graph) -> Vec<usize> {
    let blocks = 0..graph.blocks.len();
    let mut waiting = vec![0_usize; blocks.len()];
    for next in blocks.clone().flat_map(|block| graph.onward(block)) {
        waiting[next] += 1;
    }
    let mut ready = blocks.filter(|&block| waiting[block] == 0).collect_vec();
    let mut order = Vec::with_capacity(waiting.len());
    while let Some(block) = ready.pop() {
        order.push(block);
        for next in graph.onward(block) {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(next);
            }
        }
    }
    order
}

struct Search<'g> {
    graph: &'g Graph<'g>,
    lengths: &'g [Length],
    /// For each block that is reached, the longest way to it and the block before.
    best: Vec<Option<(Length, Option<usize>)>>,
}

impl Search<'_> {
    /// The longest path among `members`, which are in topological order, from `start` to a goal.
    /// Where no goal can be reached, as in an endless loop, it ends anywhere.
    fn longest(
        &mut self,
        members: &[usize],
        start: usize,
        is_goal: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        for &block in members {
            self.best[block] = None;
        }
        self.best[start] = Some((0, None));
        for &block in members {
            let Some((length, _)) = self.best[block] else {
                continue;
            };
            for next in self.graph.onward(block) {
                self.best[next] =
                    self.best[next].max(Some((length + self.lengths[next], Some(block))));
            }
        }
        let reached = members
            .iter()
            .copied()
            .filter(|&block| self.best[block].is_some());
        let end = reached.max_by_key(|&block| (is_goal(block), self.best[block]));
        let mut path = std::iter::successors(end, |&block| self.best[block]?.1).collect_vec();
        path.reverse();
        path
    }
}
