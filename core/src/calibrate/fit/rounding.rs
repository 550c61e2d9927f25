//! From fitted values to what the source can hold: whole numbers, and fractions as factors.

use super::Solution;
use crate::calibrate::{
    Status,
    costs::{Role, Unknown},
    source::Rewrite,
};
use itertools::Itertools;

const MAX_DENOMINATOR: u64 = 1000;

impl Solution {
    /// Settles one cost after another, and lets the rest make up for each. The heaviest go first.
    pub(super) fn round(&mut self, unknowns: &[Unknown]) {
        let (mut costs, statuses) = (self.fit.costs.clone(), self.statuses.clone());
        let mut free = statuses
            .iter()
            .map(|status| matches!(status, Status::Fitted | Status::Grouped))
            .collect_vec();
        let kept =
            statuses.iter().zip(unknowns).zip(&costs).map(
                |((status, unknown), &cost)| match status {
                    Status::Held | Status::AtMost => nearest(unknown, cost, 0.0),
                    _ => nearest(unknown, unknown.old as f64, 0.0),
                },
            );
        self.new = kept.collect();
        for id in statuses
            .iter()
            .positions(|&status| status == Status::Fitted)
        {
            if self.is_unclear(id, unknowns[id].old as f64) {
                (self.statuses[id], free[id], costs[id]) =
                    (Status::Unclear, false, unknowns[id].old as f64);
            }
        }
        let weight = |id: usize| self.quadratic.gram[(id, id)];
        let order = self
            .statuses
            .iter()
            .positions(|&status| status == Status::Fitted);
        let order = order.sorted_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        let mut has_moved = self.statuses != statuses;
        for id in order {
            if has_moved {
                self.quadratic.minimise(&mut costs, &free);
            }
            self.new[id] = nearest(
                &unknowns[id],
                costs[id],
                self.uncertainty(id).unwrap_or(0.0),
            );
            has_moved = (self.new[id].value() - costs[id]).abs() > 1e-9;
            (free[id], costs[id]) = (false, self.new[id].value());
        }
    }

    /// Whether the rows neither contradict the old value nor give a useful new one.
    fn is_unclear(&self, id: usize, old: f64) -> bool {
        let fitted = self.fit.costs[id];
        self.uncertainty(id).is_some_and(|error| {
            (fitted - old).abs() < 2.0 * error && 2.0 * error > fitted.max(old).max(1.0) / 2.0
        })
    }
}

/// The nearest whole number, or for a factor the simplest fraction that is within its error.
pub(super) fn nearest(unknown: &Unknown, value: f64, error: f64) -> Rewrite {
    let above = |below: u64| (value * below as f64).round() as u64;
    match unknown.role {
        Role::Term | Role::Part => Rewrite::Number(above(1)),
        Role::WholeFactor => Rewrite::Scale(above(1), 1),
        Role::Factor => {
            let is_near = |&below: &u64| {
                (above(below) as f64 / below as f64 - value).abs()
                    <= (2.0 * error).max(value * 2e-3)
            };
            let below = (1..MAX_DENOMINATOR)
                .find(is_near)
                .unwrap_or(MAX_DENOMINATOR);
            Rewrite::Scale(above(below), below)
        }
    }
}
