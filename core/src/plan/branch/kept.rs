//! The plans that a search keeps, and what they rule out.

use smallvec::SmallVec;
use std::{cmp::Ordering, collections::BTreeSet};

/// A number for each objective, which orders as its cost does.
pub(crate) type Keys = SmallVec<[u64; 4]>;

/// Ordered as plans are.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Candidate {
    pub cost: Keys,
    pub alternative: usize,
    pub values: Vec<u64>,
}

/// Which plans a search is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// So many of the least, which is at least 1.
    Best(usize),
    /// Those that fewer than `depth` others beat. To beat a plan is to be no worse in any objective,
    /// and either the lesser plan, or better in an objective that has a bit in `deciding`.
    Front { depth: usize, deciding: u64 },
}

impl Wanted {
    /// The Pareto front, with the least plan for each of its costs.
    pub const PARETO: Self = Self::Front {
        depth: 1,
        deciding: u64::MAX,
    };
}

pub(crate) struct Kept {
    pub wanted: Wanted,
    /// The alternative that is being searched.
    pub alternative: usize,
    best: BTreeSet<Candidate>,
    /// The last of the best, once there are enough of them.
    worst: Option<Candidate>,
    /// The front in order, each with how many beat it.
    front: Vec<(Candidate, usize)>,
}

/// Whether one cost beats another on a front. `order` compares the first plan with the second.
#[inline]
pub(crate) fn beats(a: &[u64], b: &[u64], deciding: u64, order: impl FnOnce() -> Ordering) -> bool {
    let mut is_decided = false;
    for (objective, (a, b)) in a.iter().zip(b).enumerate() {
        if a > b {
            return false;
        }
        is_decided |= a < b && deciding >> objective.min(63) & 1 == 1;
    }
    is_decided || order().is_le()
}

impl Kept {
    pub fn new(wanted: Wanted) -> Self {
        Self {
            wanted,
            alternative: 0,
            best: BTreeSet::new(),
            worst: None,
            front: Vec::new(),
        }
    }

    /// The least first.
    pub fn plans(&self) -> impl Iterator<Item = &Candidate> {
        self.best.iter().chain(self.front.iter().map(|it| &it.0))
    }

    pub fn len(&self) -> usize {
        self.best.len() + self.front.len()
    }

    pub fn into_plans(self) -> Vec<Candidate> {
        let front = self.front.into_iter().map(|it| it.0);
        self.best.into_iter().chain(front).collect()
    }

    /// The most that the first objective of a plan may be, whatever its others are.
    #[inline]
    pub fn most(&self) -> u64 {
        self.worst.as_ref().map_or(u64::MAX, |it| it.cost[0])
    }

    /// Whether no plan is wanted whose costs are at least these. `order` compares some values with
    /// the least that such a plan may have.
    #[inline]
    pub fn rules_out(&self, bounds: &[u64], order: impl Fn(&[u64]) -> Ordering) -> bool {
        let order = |own: &Candidate| {
            let alternatives = own.alternative.cmp(&self.alternative);
            alternatives.then_with(|| order(&own.values))
        };
        match self.wanted {
            Wanted::Best(_) => self.worst.as_ref().is_some_and(|worst| {
                let costs = worst.cost[..].cmp(bounds);
                costs.then_with(|| order(worst)).is_le()
            }),
            Wanted::Front { depth, deciding } => {
                let near = self.front.partition_point(|it| it.0.cost[0] <= bounds[0]);
                let near = self.front[..near].iter().rev().map(|it| &it.0);
                // On a Pareto front of two objectives, the last is the least in the second.
                let is_staircase = self.wanted == Wanted::PARETO && bounds.len() <= 2;
                let near = near.take(if is_staircase { 1 } else { usize::MAX });
                let mut better = near.filter(|it| beats(&it.cost, bounds, deciding, || order(it)));
                better.nth(depth - 1).is_some()
            }
        }
    }

    /// For each objective, how far its bound must rise to rule out a region with these bounds, if
    /// that is known. It only guides the branching.
    pub fn cutoffs(&self, bounds: &[u64], cutoffs: &mut [Option<u64>]) {
        cutoffs.fill(None);
        if let Some(worst) = &self.worst {
            for ((cutoff, &cost), &bound) in cutoffs.iter_mut().zip(&worst.cost).zip(bounds) {
                *cutoff = Some(cost);
                if bound < cost {
                    break;
                }
            }
        }
        for (Candidate { cost, .. }, _) in &self.front {
            let mut above = (0..bounds.len()).filter(|&it| cost[it] > bounds[it]);
            if let (Some(only), None) = (above.next(), above.next()) {
                cutoffs[only] = Some(cutoffs[only].map_or(cost[only], |it| it.min(cost[only])));
            }
        }
    }

    /// Whether a plan would be kept.
    #[inline]
    pub fn wants(&self, cost: &[u64], values: &[u64]) -> bool {
        !self.rules_out(cost, |own| own.cmp(values))
    }

    /// Keeps a plan, if it is wanted and new.
    pub fn offer(&mut self, cost: &[u64], values: &[u64]) {
        if !self.wants(cost, values) {
            return;
        }
        let new = Candidate {
            cost: cost.into(),
            alternative: self.alternative,
            values: values.to_vec(),
        };
        match self.wanted {
            Wanted::Best(count) => {
                self.best.insert(new);
                if self.best.len() > count {
                    self.best.pop_last();
                }
                if self.best.len() == count {
                    self.worst = self.best.last().cloned();
                }
            }
            Wanted::Front { depth, deciding } => {
                let Err(at) = self.front.binary_search_by(|it| it.0.cmp(&new)) else {
                    return;
                };
                let wins = |a: &Candidate, b: &Candidate| {
                    let order = || (a.alternative, &a.values).cmp(&(b.alternative, &b.values));
                    beats(&a.cost, &b.cost, deciding, order)
                };
                let beaten = self.front[..at]
                    .iter()
                    .filter(|it| wins(&it.0, &new))
                    .count();
                for (later, beaten) in &mut self.front[at..] {
                    *beaten += usize::from(wins(&new, later));
                }
                self.front.insert(at, (new, beaten));
                self.front.retain(|it| it.1 < depth);
            }
        }
    }
}
