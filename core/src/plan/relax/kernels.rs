//! The steps of a tape that go lane by lane: rare operators, opaque calls and loops.
//!
//! The first operand of each is 0 in the lanes that it may skip.

use super::{
    tape::{EXACT, GREATEST, Kernel, LANES, Lanes, Tape, by_lane},
    writer::{integer, outwards},
};
use crate::{
    description::{FloatInterval, Interval},
    plan::graph::{Call, End, Graph, Id, Memo, Range},
};
use smallvec::SmallVec;

/// An end of any node, by the graph's own rule. It reads both ends of each operand.
pub(super) struct Rule<'g> {
    pub graph: &'g Graph,
    pub id: Id,
    pub operands: SmallVec<[Id; 4]>,
    pub end: End,
}

impl Kernel for Rule<'_> {
    fn run(&mut self, lanes: &[Lanes]) -> Lanes {
        let graph = self.graph;
        by_lane(|lane| {
            let range = |id| {
                let at = 2 * self.operands.iter().take_while(|&&it| it != id).count();
                let (low, high) = (lanes[at + 1].0[lane], lanes[at + 2].0[lane]);
                match graph.range(id) {
                    Range::Whole(_) => Interval::new(low as u64, high.max(low) as u64).into(),
                    Range::Float(own) if low <= high => FloatInterval { low, high, ..own }.into(),
                    own @ Range::Float(_) => own,
                }
            };
            let range = match lanes[0].0[lane] {
                0.0 => graph.range(self.id),
                _ => graph.rule(graph[self.id], range),
            };
            outwards(range, self.end)
        })
    }
}

/// An end of an opaque call on integers. It reads the corner at which the call has that end.
pub(super) struct Corner<'g> {
    pub call: &'g Call,
    pub end: End,
}

impl Kernel for Corner<'_> {
    fn run(&mut self, lanes: &[Lanes]) -> Lanes {
        let (declared, open) = (outwards(self.call.declared, self.end), &lanes[1..]);
        let mut words = SmallVec::<[u64; 4]>::from_elem(0, open.len());
        let mut last = None;
        by_lane(|lane| {
            if lanes[0].0[lane] == 0.0 {
                return declared;
            }
            let mut is_same = true;
            for (word, argument) in words.iter_mut().zip(open) {
                let own = argument.0[lane] as u64;
                is_same &= std::mem::replace(word, own) == own;
            }
            *last.insert(last.filter(|_| is_same).unwrap_or_else(|| {
                let answer = self.call.answer(&words);
                answer.map_or(declared, |it| integer(it, self.end))
            }))
        })
    }
}

/// An end of a loop. It cuts the trips into pieces, and bounds the body on each.
///
/// It reads the first index and the one after the last, and then both ends of each captured node.
pub(super) struct Pieces<'g> {
    /// Takes the ends of the index and of the captured nodes to that end of the body.
    pub body: Tape<'g>,
    /// Whether the trips add up. Otherwise the greatest counts.
    pub is_sum: bool,
    pub is_float: bool,
    pub end: End,
    pub most_pieces: u64,
    pub memo: Memo,
}

impl Kernel for Pieces<'_> {
    fn run(&mut self, lanes: &[Lanes]) -> Lanes {
        let unknown = match self.end {
            End::Low => 0.0,
            End::High => f64::INFINITY,
        };
        let mut memo = std::mem::take(&mut self.memo);
        let result = by_lane(|lane| {
            if lanes[0].0[lane] == 0.0 || lanes[2].0[lane] >= EXACT {
                return unknown;
            }
            let key: SmallVec<[u64; 16]> =
                lanes[1..].iter().map(|it| it.0[lane].to_bits()).collect();
            let bits = memo.get(&key, || Some(self.total(&key).to_bits()));
            bits.map_or(unknown, f64::from_bits)
        });
        self.memo = memo;
        result
    }
}

impl Pieces<'_> {
    fn total(&mut self, operands: &[u64]) -> f64 {
        let [start, end] = [operands[0], operands[1]].map(f64::from_bits);
        for (at, &bits) in operands[2..].iter().enumerate() {
            *self.body.input(2 + at) = Lanes::splat(f64::from_bits(bits));
        }
        let trips = (end - start).max(0.0) as u64;
        let length = trips.div_ceil(self.most_pieces).max(1);
        let (mut totals, step) = ([0.0_f64; LANES], length as f64);
        for run in 0..trips.div_ceil(length * LANES as u64) {
            let base = start + (run * length * LANES as u64) as f64;
            let after = by_lane(|lane| end.min(base + (lane + 1) as f64 * step)).0;
            let first = by_lane(|lane| end.min(base + lane as f64 * step)).0;
            *self.body.input(0) = by_lane(|lane| first[lane].min(end - 1.0));
            *self.body.input(1) = by_lane(|lane| after[lane] - 1.0);
            self.body.run();
            for (lane, (total, &body)) in totals.iter_mut().zip(self.body.output(0)).enumerate() {
                let count = after[lane] - first[lane];
                *total = match self.is_sum {
                    _ if count == 0.0 || body == 0.0 => *total,
                    true => *total + count * body,
                    false => total.max(body),
                };
            }
        }
        let total = match self.is_sum {
            true => totals.iter().sum(),
            false => totals.into_iter().fold(0.0, f64::max),
        };
        // Our sum rounds once for each piece, and a model's sum of floats once for each trip.
        let error = (trips as f64 + 2.0 * LANES as f64) * f64::EPSILON;
        match self.end {
            _ if total < EXACT && !self.is_float => total,
            End::Low if self.is_float => total.min(f64::MAX) * (1.0 - error).max(0.0),
            End::Low => (total * (1.0 - error)).clamp(0.0, GREATEST).floor(),
            End::High => total * (1.0 + error),
        }
    }
}
