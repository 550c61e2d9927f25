//! From fitted values to what the source can hold: whole numbers, short floats, and fractions as factors.

use super::Solution;
use crate::calibrate::{
    Status,
    unknown::{Rewrite, Role, Unknown, shortest_near},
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
                    Status::Held | Status::AtMost => Rewrite::Number(cost),
                    _ => Rewrite::Number(unknown.old),
                },
            );
        self.new = kept.collect();
        for id in statuses
            .iter()
            .positions(|&status| status == Status::Fitted)
        {
            if self.is_unclear(id, &unknowns[id]) {
                (self.statuses[id], free[id], costs[id]) =
                    (Status::Unclear, false, unknowns[id].old);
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
            self.new[id] = self.nearest(
                id,
                &unknowns[id],
                costs[id],
                self.uncertainty(id).unwrap_or(0.0),
            );
            has_moved = (self.new[id].value() - costs[id]).abs() > 1e-9 * costs[id];
            (free[id], costs[id]) = (false, self.new[id].value());
        }
    }

    /// Whether the rows neither contradict the old value nor give a useful new one.
    pub fn is_unclear(&self, id: usize, unknown: &Unknown) -> bool {
        let (fitted, old) = (self.fit.costs[id], unknown.old);
        let size = fitted
            .abs()
            .max(old.abs())
            .max(f64::from(u8::from(unknown.is_whole())));
        self.uncertainty(id)
            .is_some_and(|error| (fitted - old).abs() < 2.0 * error && 2.0 * error > size / 2.0)
    }

    /// The nearest whole number, a float with the digits that its error supports, or for a factor on
    /// integers the simplest fraction that is within its error.
    pub fn nearest(&self, id: usize, unknown: &Unknown, value: f64, error: f64) -> Rewrite {
        if !unknown.is_whole() {
            return Rewrite::Number(match (error / 10.0).max(self.resolution(id)) {
                tolerance if (value - unknown.old).abs() <= tolerance => unknown.old,
                tolerance => shortest_near(value, tolerance),
            });
        }
        if unknown.role != Role::Factor {
            return Rewrite::Number(value.round());
        }
        let above = |below: u64| (value * below as f64).round() as u64;
        let is_near = |&below: &u64| {
            (above(below) as f64 / below as f64 - value).abs() <= (2.0 * error).max(value * 2e-3)
        };
        let below = (1..MAX_DENOMINATOR)
            .find(is_near)
            .unwrap_or(MAX_DENOMINATOR);
        Rewrite::Scale(above(below), below)
    }
}
