//! The states after a stage, of which only those that no other beats are kept.

use super::layout::{Better, Carried};
use crate::{
    description::{FloatInterval, Interval},
    plan::{branch::beats, graph::Range},
};
use itertools::Itertools;
use std::cmp::Ordering;

/// How many of the states before it each is compared with.
const NEIGHBOURS: usize = 16;
/// How many states show which numbers differ most among them.
const SAMPLE: usize = 256;

/// The state that one extends, and the place of its own value in the variable's domain.
pub(super) type Link = (u32, u32);

/// Whether a state stays that can at best tie with another, but would then be the lesser plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ties {
    Ignored,
    Broken,
}

impl Carried {
    /// A number that is least where the value is best.
    #[inline]
    pub fn key(self, value: Range) -> u64 {
        let bits = match value {
            Range::Whole(interval) => interval.low,
            Range::Float(interval) if self.better == Better::Neither => interval.low.to_bits(),
            Range::Float(interval) => Range::float_key(interval.low),
        };
        if self.better == Better::Higher {
            !bits
        } else {
            bits
        }
    }

    #[inline]
    pub fn value(self, key: u64, is_float: bool) -> Range {
        let bits = if self.better == Better::Higher {
            !key
        } else {
            key
        };
        match is_float {
            true => FloatInterval::point(f64::from_bits(bits)).into(),
            false => Interval::point(bits).into(),
        }
    }
}

#[derive(Default)]
pub(super) struct States {
    /// The key of each carried node, end to end.
    pub keys: Vec<u64>,
    pub links: Vec<Link>,
}

impl States {
    pub fn len(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub fn keys_of(&self, state: usize, width: usize) -> &[u64] {
        &self.keys[state * width..][..width]
    }

    pub fn keep(&mut self, kept: &[usize], width: usize) {
        let keys = kept.iter().flat_map(|&it| self.keys_of(it, width));
        *self = Self {
            keys: keys.copied().collect(),
            links: kept.iter().map(|&it| self.links[it]).collect(),
        };
    }

    /// Drops most of the states that `depth` others beat. `order` compares two as plans.
    ///
    /// They are sorted by the numbers that differ least, so those that differ only in the other two
    /// are neighbours, and each is beaten by the last that was kept if it is by any.
    pub fn thin(
        &mut self,
        carried: &[Carried],
        (depth, ties): (usize, Ties),
        order: impl Fn(Link, Link) -> Ordering,
    ) {
        let width = carried.len();
        let sample = (0..self.len()).step_by(self.len() / SAMPLE + 1);
        let variety = |at: usize| {
            sample
                .clone()
                .map(|it| self.keys[it * width + at])
                .unique()
                .count()
        };
        let columns = (0..width)
            .sorted_by_cached_key(|&at| (carried[at].better != Better::Neither, variety(at)))
            .collect_vec();
        let fixed = columns.partition_point(|&at| carried[at].better == Better::Neither);
        let deciding = columns[fixed..]
            .iter()
            .positions(|&at| carried[at].is_deciding);
        let deciding = match ties {
            Ties::Ignored => u64::MAX,
            Ties::Broken => deciding.fold(0, |bits, at| bits | 1 << at),
        };
        let rows = (0..self.len()).flat_map(|it| columns.iter().map(move |at| it * width + at));
        let rows = Vec::from_iter(rows.map(|at| self.keys[at]));
        let row = |state: usize| &rows[state * width..][..width];
        let order = |a: usize, b: usize| order(self.links[a], self.links[b]);

        let mut kept = Vec::<usize>::new();
        let all = (0..self.len())
            .sorted_unstable_by(|&a, &b| row(a).cmp(row(b)).then_with(|| order(a, b)));
        for state in all {
            let (own, keys) = row(state).split_at(fixed);
            let near = kept.iter().rev().take(NEIGHBOURS * depth);
            let mut better = near
                .take_while(|&&it| row(it)[..fixed] == *own)
                .filter(|&&it| beats(&row(it)[fixed..], keys, deciding, || order(it, state)));
            if better.nth(depth - 1).is_none() {
                kept.push(state);
            }
        }
        self.keep(&kept, width);
    }
}
