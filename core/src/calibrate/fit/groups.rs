//! Gives a group of costs the sums that the rows ask for, by changing few of them.
//!
//! Where no arguments tell the costs apart, every way to share out a sum gives the same model. The
//! other costs were fitted beside the new sum, so leaving the old one could make the model worse.

use super::{SLACK, Solution};
use crate::calibrate::unknown::Unknown;
use itertools::Itertools;

/// The least variance of a row that counts. Less is the rounding of floats.
const MIN_VARIANCE: f64 = 1e-12;

impl Solution {
    /// Settles each group, once the other costs are rounded. `separable` marks the costs that other
    /// arguments would tell apart. A guess among those would be wrong at those arguments, so they
    /// stay. Gives whether the rows disagree with any that stay.
    pub fn settle_groups(&mut self, unknowns: &[Unknown], separable: &[bool]) -> bool {
        let groups = self.structure.groups(unknowns.len());
        let mut costs = self.new.iter().map(|new| new.value()).collect_vec();
        // Until it is settled, a group is taken to be right.
        for &id in groups.iter().flatten() {
            costs[id] = self.fit.costs[id];
        }
        let mut is_any_open = false;
        for group in groups {
            let weight = |id: usize| self.quadratic.gram[(id, id)];
            let lightest_first = group
                .iter()
                .copied()
                .sorted_by(|&a, &b| weight(a).total_cmp(&weight(b)))
                .collect_vec();
            let moving = self.keep_old_values(unknowns, &lightest_first, &mut costs);
            if moving.is_empty() {
                continue;
            }
            if group.iter().any(|&id| separable[id]) {
                is_any_open = true;
                continue;
            }
            for (at, &id) in moving.iter().enumerate().rev() {
                costs = self.best_with(&costs, &moving[..=at]);
                // Lighter costs can always add what is missing, but cannot go below 0.
                let lighter = lightest_first
                    .split(|&other| other == id)
                    .next()
                    .unwrap_or_default();
                let loss = |value: f64| {
                    let mut trial = costs.clone();
                    trial[id] = value;
                    self.quadratic.at(&self.best_with(&trial, lighter))
                };
                if unknowns[id].is_whole()
                    && !unknowns[id].role.is_factor()
                    && loss(costs[id].floor()) + self.slack() < loss(costs[id].round())
                {
                    costs[id] = costs[id].floor();
                }
                self.write(unknowns, id, &mut costs);
            }
            // A lighter cost can make up for the rounding of a heavier one.
            for &id in lightest_first.iter().rev() {
                let (mut trial, kept) = (self.best_with(&costs, &[id]), self.new[id]);
                self.write(unknowns, id, &mut trial);
                if self.quadratic.at(&trial) < self.quadratic.at(&costs) - self.slack() {
                    costs = trial;
                } else {
                    self.new[id] = kept;
                }
            }
        }
        is_any_open
    }

    /// Puts back the old value of each cost that the rest can make up for, and gives that rest.
    fn keep_old_values(
        &self,
        unknowns: &[Unknown],
        group: &[usize],
        costs: &mut Vec<f64>,
    ) -> Vec<usize> {
        let limit = self.quadratic.at(&self.best_with(costs, group)) + self.slack();
        let mut moving = group.to_vec();
        for &id in group {
            let others = moving
                .iter()
                .copied()
                .filter(|&other| other != id)
                .collect_vec();
            let mut trial = costs.clone();
            trial[id] = unknowns[id].old;
            let trial = self.best_with(&trial, &others);
            if self.quadratic.at(&trial) <= limit {
                (*costs, moving) = (trial, others);
            }
        }
        moving
    }

    /// The best costs, if only some may move.
    fn best_with(&self, costs: &[f64], moving: &[usize]) -> Vec<f64> {
        let mut free = vec![false; costs.len()];
        moving.iter().for_each(|&id| free[id] = true);
        let mut costs = costs.to_vec();
        self.quadratic.minimise(&mut costs, &free);
        costs
    }

    /// Rounds a cost, and makes that its new value.
    fn write(&mut self, unknowns: &[Unknown], id: usize, costs: &mut [f64]) {
        self.new[id] = self.nearest(id, &unknowns[id], costs[id], 0.0);
        costs[id] = self.new[id].value();
    }

    /// How much the sum of squares may grow and not have changed.
    fn slack(&self) -> f64 {
        let noise = SLACK * self.deviation.unwrap_or(0.0).powi(2);
        noise.max(MIN_VARIANCE * self.fitted_rows.len() as f64)
    }
}
