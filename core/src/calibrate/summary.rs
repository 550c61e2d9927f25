//! Turns a solution into the figures that users see.

use super::{
    Accuracy, Cost, Group, Measurements, Miss, Shown, Sources, Status, Sum, Use,
    fit::Solution,
    rows::Rows,
    unknown::{Unknown, old_values},
};
use itertools::Itertools;

/// A plot with more points would be a large file, and no clearer.
const MAX_POINTS: usize = 1000;

/// Each row's predictions.
pub(super) struct Score<'a> {
    pub measurements: &'a Measurements,
    /// The inputs that are worth showing.
    pub inputs: &'a [usize],
    pub rows: &'a Rows,
    pub before: Vec<f64>,
    pub after: Vec<f64>,
    pub unrounded: Vec<f64>,
}

impl Score<'_> {
    fn percent(&self, predicted: &[f64], row: usize) -> f64 {
        (predicted[row] / self.rows.design.measured[row] - 1.0) * 100.0
    }

    /// Before, after and unrounded.
    pub fn accuracies(&self, solution: &Solution) -> [Accuracy; 3] {
        [&self.before, &self.after, &self.unrounded]
            .map(|predicted| self.accuracy(predicted, solution.tested_rows().iter().copied()))
    }

    pub fn accuracy(&self, predicted: &[f64], rows: impl Iterator<Item = usize>) -> Accuracy {
        Accuracy::of(rows.map(|row| self.percent(predicted, row)))
    }

    fn use_of(&self, solution: &Solution, row: usize) -> Use {
        let residual = (self.unrounded[row] / self.rows.design.measured[row]).ln();
        match solution.test_rows.binary_search(&row) {
            _ if solution.fit.is_outlier(residual) => Use::Outlier,
            Ok(_) => Use::HeldOut,
            Err(_) => Use::Fitted,
        }
    }

    pub fn worst(&self, solution: &Solution, count: usize) -> Vec<Miss> {
        let (measured, usable) = (&self.rows.design.measured, &self.rows.usable);
        let missed =
            (0..usable.len()).filter(|&row| (self.after[row] / measured[row] - 1.0).abs() > 1e-12);
        let sizes = missed.map(|row| ((self.after[row] / measured[row]).max(1e-9).ln().abs(), row));
        let worst = sizes.k_largest_by(count.min(usable.len()), |a, b| a.0.total_cmp(&b.0));
        let misses = worst.map(|(_, row)| Miss {
            place: self.measurements.place(usable[row]),
            arguments: Shown {
                all: self.measurements.arguments(usable[row]),
                inputs: self.inputs.to_vec(),
            },
            used: self.use_of(solution, row),
            measured: measured[row],
            before: self.before[row],
            after: self.after[row],
            percent: self.percent(&self.after, row),
        });
        misses.collect()
    }

    pub fn points(&self, solution: &Solution) -> Vec<(Use, [f64; 3])> {
        let measured = &self.rows.design.measured;
        let rows = (0..measured.len()).step_by(measured.len().div_ceil(MAX_POINTS));
        rows.map(|row| {
            (
                self.use_of(solution, row),
                [measured[row], self.before[row], self.after[row]],
            )
        })
        .collect()
    }
}

impl Accuracy {
    fn of(percents: impl Iterator<Item = f64>) -> Self {
        let sizes = percents
            .map(f64::abs)
            .sorted_unstable_by(f64::total_cmp)
            .collect_vec();
        let count = sizes.len();
        Self {
            mean_percent: sizes.iter().sum::<f64>() / count as f64,
            median_percent: sizes[(count - 1) / 2].midpoint(sizes[count / 2]),
            worst_percent: sizes[count - 1],
        }
    }
}

impl Cost {
    pub(super) fn all(unknowns: &[Unknown], solution: &Solution, sources: &Sources) -> Vec<Self> {
        let costs = unknowns.iter().enumerate().map(|(id, unknown)| {
            let (file, line) = unknown.place().unwrap_or_default();
            let status = solution.statuses[id];
            let is_estimated = matches!(status, Status::Fitted | Status::Unclear);
            Self {
                name: unknown.name.clone(),
                sites: unknown
                    .levels()
                    .map(|(_, level)| level.name.clone())
                    .collect(),
                file: sources.path(file).to_owned(),
                line,
                factor_on: unknown.role.is_factor().then(|| unknown.text.clone()),
                old: unknown.amount(unknown.old),
                new: solution.new[id].value(),
                fitted: is_estimated.then_some(solution.fit.costs[id]),
                uncertainty: solution.uncertainty(id).filter(|_| is_estimated),
                wants_negative: solution.wants_negative(id, unknown),
                status,
            }
        });
        costs.collect()
    }
}

impl Group {
    /// Parameters combine in any way, so their group has no sums.
    pub(super) fn of_parameters(
        unknowns: &[Unknown],
        solution: &Solution,
        within_reach: &[bool],
    ) -> Vec<Self> {
        let ids = solution
            .statuses
            .iter()
            .positions(|&status| status == Status::Grouped)
            .collect_vec();
        let group = Self {
            costs: ids.iter().map(|&id| unknowns[id].name.clone()).collect(),
            sums: Vec::new(),
            separable: ids.iter().any(|&id| within_reach[id]),
        };
        Vec::from_iter((!ids.is_empty()).then_some(group))
    }

    pub(super) fn all(
        unknowns: &[Unknown],
        solution: &Solution,
        within_reach: &[bool],
    ) -> Vec<Self> {
        let (structure, old) = (&solution.structure, old_values(unknowns));
        let name = |id: usize| unknowns[id].name.clone();
        let sum = |&basic: &usize| {
            let terms = structure.sum(basic);
            let at = |values: &[f64]| terms.iter().map(|&(id, weight)| weight * values[id]).sum();
            Sum {
                terms: terms
                    .iter()
                    .map(|&(id, weight)| (name(id), weight))
                    .collect(),
                old: at(&old),
                fitted: at(&solution.fit.costs),
                uncertainty: solution.uncertainty(basic),
            }
        };
        let groups = structure.groups(old.len()).into_iter().map(|ids| Self {
            costs: ids.iter().copied().map(name).collect(),
            sums: ids
                .iter()
                .filter(|id| structure.basis.contains(id))
                .map(sum)
                .collect(),
            separable: ids.iter().any(|&id| within_reach[id]),
        });
        groups.collect()
    }
}
