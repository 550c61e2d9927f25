//! Finds the costs that explain the rows, and says which of them the rows determine.

mod groups;
mod quadratic;
mod robust;
mod rounding;
mod structure;

pub(super) use quadratic::Quadratic;
pub(super) use robust::{Fit, loss, noise_of};
pub(super) use structure::Structure;

use super::{
    Status,
    design::Design,
    unknown::{Rewrite, Role, Unknown},
};
use itertools::Itertools;
use robust::{MIN_NOISE, Problem};

/// One row in this many is kept out of the fit, to test it.
const TEST_SHARE: usize = 5;
/// A loss that grows by less has not changed: it is two deviations.
const SLACK: f64 = 2.0;
/// Counts are exact, so a cost is a mix of others only if no more than rounding lies outside them.
const MIN_PIVOT: f64 = 1e-11;

/// A fit, and what is known of each unknown.
pub(super) struct Solution {
    pub fit: Fit,
    pub fitted_rows: Vec<usize>,
    pub test_rows: Vec<usize>,
    pub outliers: usize,
    /// Least squares on the fitted rows that are no outliers.
    pub quadratic: Quadratic,
    pub structure: Structure,
    /// The relative deviation of those rows, if there are more of them than of free costs.
    pub deviation: Option<f64>,
    pub statuses: Vec<Status>,
    /// The errors of the unknowns that have no slope to take one from.
    pub errors: Vec<(usize, f64)>,
    /// What to write for each unknown.
    pub new: Vec<Rewrite>,
}

struct Solver<'a> {
    design: &'a Design,
    unknowns: &'a [Unknown],
    fitted_rows: Vec<usize>,
    test_rows: Vec<usize>,
    statuses: Vec<Status>,
    fit: Fit,
}

/// The rows to fit to, and those to test on.
pub(super) fn split(rows: usize) -> [Vec<usize>; 2] {
    let mut fitted = (0..rows).collect_vec();
    fastrand::Rng::with_seed(0).shuffle(&mut fitted);
    let tested = fitted.split_off(rows - rows / TEST_SHARE);
    // In order, they are read much faster.
    [fitted, tested].map(|rows| rows.into_iter().sorted_unstable().collect())
}

impl Solution {
    /// What some rows say of the free unknowns, near a fit. See [`Structure::of`] for `min_pivot`.
    pub fn around(
        design: &Design,
        fit: Fit,
        [fitted_rows, test_rows]: [Vec<usize>; 2],
        (free, min_pivot): (&[bool], f64),
    ) -> Self {
        let (mut point, mut inliers, mut squares) = (design.at(&fit.costs), 0_usize, 0.0);
        let quadratic = Quadratic::sum(&fit.costs, &fitted_rows, |row, gradient| {
            let residual = point.gradient(row, gradient);
            let counts = !fit.is_outlier(residual);
            if counts {
                inliers += 1;
                squares += residual * residual;
            }
            (residual, counts.into())
        });
        let structure = Structure::of(&quadratic, free, min_pivot);
        let mut statuses = free
            .iter()
            .map(|&free| if free { Status::Fitted } else { Status::Held })
            .collect_vec();
        structure
            .repeats
            .iter()
            .for_each(|&(id, _)| statuses[id] = Status::Unused);
        structure
            .groups(free.len())
            .into_iter()
            .flatten()
            .for_each(|id| statuses[id] = Status::Grouped);
        let spare_rows = inliers.saturating_sub(structure.basis.len());
        Self {
            outliers: fitted_rows.len() - inliers,
            deviation: (spare_rows > 0).then(|| (squares / spare_rows as f64).sqrt()),
            fit,
            fitted_rows,
            test_rows,
            quadratic,
            structure,
            statuses,
            errors: Vec::new(),
            new: Vec::new(),
        }
    }

    /// `held` has the value of each unknown that must not move.
    pub fn find(design: &Design, unknowns: &[Unknown], held: &[Option<f64>]) -> Self {
        let [fitted_rows, test_rows] = split(design.len());
        let guess = unknowns
            .iter()
            .zip(held)
            .map(|(unknown, held)| held.unwrap_or(unknown.old))
            .collect_vec();
        let free = held.iter().map(Option::is_none).collect_vec();
        let fit = Problem {
            design,
            rows: &fitted_rows,
            free: &free,
        }
        .solve(&guess);
        let statuses = free
            .iter()
            .map(|&free| if free { Status::Fitted } else { Status::Held })
            .collect();
        Solver {
            design,
            unknowns,
            fitted_rows,
            test_rows,
            statuses,
            fit,
        }
        .finish()
    }

    /// The rows that were kept out of the fit, or all if none were.
    pub fn tested_rows(&self) -> &[usize] {
        match self.test_rows.is_empty() {
            true => &self.fitted_rows,
            false => &self.test_rows,
        }
    }

    /// How many rows it takes to fit so many and to test on so many.
    pub fn rows_for(fitted: usize, tested: usize) -> usize {
        (fitted * TEST_SHARE)
            .div_ceil(TEST_SHARE - 1)
            .max(tested * TEST_SHARE)
    }

    /// Whether the fit would take a cost below 0, by more than rounding, if it were allowed to.
    pub fn wants_negative(&self, id: usize, unknown: &Unknown) -> bool {
        let least = match unknown.is_whole() {
            true => 0.01,
            false => self.uncertainty(id).unwrap_or(0.0).max(self.resolution(id)),
        };
        let Structure {
            basis, variances, ..
        } = &self.structure;
        let at = basis.iter().position(|&own| own == id);
        let mut members = self.structure.sum(id).into_iter();
        members.all(|(member, _)| self.fit.costs[member] == 0.0)
            && at.is_some_and(|at| self.quadratic.slope[id] * variances[at] > least)
    }

    /// The change in an unknown that would move the rows by no more than the rounding of floats.
    pub fn resolution(&self, id: usize) -> f64 {
        let mean_square = self.quadratic.gram[(id, id)] / self.fitted_rows.len() as f64;
        if mean_square > 0.0 {
            MIN_NOISE / mean_square.sqrt()
        } else {
            0.0
        }
    }

    /// The standard error of one of the basis, or of its group's sum.
    pub fn uncertainty(&self, id: usize) -> Option<f64> {
        if let Some(&(_, error)) = self.errors.iter().find(|&&(own, _)| own == id) {
            return Some(error);
        }
        let at = self.structure.basis.iter().position(|&own| own == id)?;
        Some(self.structure.variances[at].sqrt() * self.deviation?)
    }
}

impl Solver<'_> {
    fn free(&self) -> Vec<bool> {
        self.statuses
            .iter()
            .map(|&status| status == Status::Fitted)
            .collect()
    }

    fn refit(&mut self) {
        Problem {
            design: self.design,
            rows: &self.fitted_rows,
            free: &self.free(),
        }
        .refine(&mut self.fit);
    }

    fn solution(&self) -> Solution {
        let rows = [self.fitted_rows.clone(), self.test_rows.clone()];
        Solution::around(
            self.design,
            self.fit.clone(),
            rows,
            (&self.free(), MIN_PIVOT),
        )
    }

    fn finish(mut self) -> Solution {
        let mut solution = self.solution();
        for step in [Self::take_back_news, Self::hold_spares, Self::bound_hidden] {
            if step(&mut self, &solution.structure) {
                self.refit();
                solution = self.solution();
            }
        }
        for id in self
            .statuses
            .iter()
            .positions(|&status| status != Status::Fitted)
        {
            solution.statuses[id] = self.statuses[id];
        }
        solution.round(self.unknowns);
        solution
    }

    /// Fits to the test rows that the others cannot stand in for.
    fn take_back_news(&mut self, structure: &Structure) -> bool {
        if structure.repeats.is_empty() {
            return false;
        }
        let (mut point, mut gradient) = (
            self.design.at(&self.fit.costs),
            vec![0.0; self.unknowns.len()],
        );
        let before = self.fitted_rows.len();
        self.fitted_rows
            .extend(self.test_rows.extract_if(.., |&mut row| {
                point.gradient(row, &mut gradient);
                structure.is_news(&gradient)
            }));
        self.fitted_rows.len() > before
    }

    /// Breaks up the groups that only the way of writing a site has made: the 0 of an arm that
    /// costs nothing, and all but the greatest of one site's constant terms.
    fn hold_spares(&mut self, structure: &Structure) -> bool {
        let (unknowns, mut any) = (self.unknowns, false);
        for group in structure.groups(unknowns.len()) {
            let terms = group
                .iter()
                .filter(|&&id| unknowns[id].role == Role::Term && unknowns[id].sites.len() == 1);
            let by_site = terms.into_group_map_by(|&&id| &unknowns[id].sites[0]);
            let lesser = by_site.into_values().flat_map(|ids| {
                ids.into_iter()
                    .sorted_by(|&&a, &&b| unknowns[a].old.total_cmp(&unknowns[b].old))
                    .rev()
                    .skip(1)
            });
            let zeros = group
                .iter()
                .filter(|&&id| unknowns[id].role == Role::Part && unknowns[id].old == 0.0);
            for &id in lesser.chain(zeros) {
                (self.statuses[id], self.fit.costs[id], any) =
                    (Status::Held, unknowns[id].old, true);
            }
        }
        any
    }

    /// Finds the costs under `#[parallel]` that might as well be 0, as others are dearer. Each keeps
    /// its old value, or as much of it as stays hidden.
    fn bound_hidden(&mut self, _: &Structure) -> bool {
        let free = self.free();
        let problem = Problem {
            design: self.design,
            rows: &self.fitted_rows,
            free: &free,
        };
        let (mut point, mut gradient) = (self.design.at(&self.fit.costs), vec![0.0; free.len()]);
        let mut wins = vec![0; free.len()];
        for &row in self
            .fitted_rows
            .iter()
            .filter(|_| self.design.has_choices())
        {
            point.gradient(row, &mut gradient);
            wins.iter_mut()
                .zip(&gradient)
                .for_each(|(wins, &part)| *wins += usize::from(part > 0.0));
        }
        let is_rare = |id: usize| {
            let chances = || {
                self.fitted_rows
                    .iter()
                    .filter(|&&row| self.design.mentions(row).contains(&id))
                    .count()
            };
            free[id]
                && self.design.contested[id]
                && wins[id] * 10 < self.fitted_rows.len()
                && wins[id] * 10 < chances()
        };
        let rare = (0..free.len()).filter(|&id| is_rare(id)).collect_vec();
        if rare.is_empty() {
            return false;
        }
        let (limit, fit) = (problem.loss(&self.fit) + SLACK, &mut self.fit);
        let mut accepts = |id: usize, cost: f64| {
            let before = std::mem::replace(&mut fit.costs[id], cost);
            let is_harmless = problem.loss(fit) <= limit;
            if !is_harmless {
                fit.costs[id] = before;
            }
            is_harmless
        };
        let hidden = rare
            .into_iter()
            .filter(|&id| accepts(id, 0.0))
            .collect_vec();
        let too_dear = hidden
            .iter()
            .copied()
            .filter(|&id| !accepts(id, self.unknowns[id].old))
            .collect_vec();
        hidden
            .iter()
            .for_each(|&id| self.statuses[id] = Status::Hidden);
        for id in too_dear {
            self.unknowns[id].bisect([0.0, self.unknowns[id].old], |cost| accepts(id, cost));
            self.statuses[id] = Status::AtMost;
        }
        !hidden.is_empty()
    }
}
