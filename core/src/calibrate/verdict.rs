//! Decides whether the measurements support a diff.
//!
//! The diff is judged as it will be applied: rounded, and with only some of each group changed.

use super::{Accuracy, Status, fit::Solution, summary::Score, unknown::Unknown};
use crate::description::NumberKind;
use itertools::Itertools;
use serde::Serialize;
use std::fmt;

/// A model whose median error is above this percentage does not explain its rows.
const MAX_MEDIAN_PERCENT: f64 = 15.0;
/// A model whose mean error is below this percentage needs no change that rounding has taken away.
const NEGLIGIBLE_PERCENT: f64 = 0.5;
/// No kernel's costs are all wrong by one factor outside this range, but units differ by such factors.
const PLAUSIBLE_SCALES: std::ops::Range<f64> = 0.1..50.0;
/// Beyond this range, not even a chip whose figures are rough guesses is off on all rows alike.
const GUESSED_SCALES: std::ops::Range<f64> = 0.003..300.0;
/// A diff that keeps less of the range of the old values has set the loops' costs to nothing.
const MIN_RANGE_KEPT: f64 = 0.01;
/// Floats that differ by less than this part differ by rounding.
const EXACT_FLOATS: f64 = 1e-6;
/// Noisy rows test a fit only if at least this many were kept out of it.
const MIN_TEST_ROWS: usize = 2;
/// They must also outnumber the fitted costs by this factor, or the fit follows their noise.
const ROWS_PER_COST: usize = 2;

/// What the measurements say of a model. Only with [`Improves`](Self::Improves) is there a diff.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The diff predicts rows that it was not fitted to better than the old model does.
    Improves,
    /// The model is right already, to within the noise.
    Agrees,
    /// There are too few rows to fit the costs and to test the fit.
    TooFewRows {
        /// How many could be used.
        rows: usize,
        /// About how many it takes.
        needed: usize,
    },
    /// The rows follow the model, but at a very different scale.
    OtherUnit {
        /// The median of measured over predicted.
        scale: f64,
    },
    /// No costs make the model follow the rows.
    Unexplained {
        /// The median error of the best fit, as a percentage.
        median_percent: f64,
    },
    /// The rows are the same whatever the arguments, as when a timer sees only its own overhead.
    Constant,
    /// The rows disagree with a sum of costs that other arguments would tell apart, or they do not
    /// determine the parameters.
    Undetermined,
    /// Costs that the source can hold do no better than the old ones.
    NoImprovement {
        /// The error that the diff would have had.
        rejected: Accuracy,
    },
}

impl Verdict {
    /// Whether the model is right, or will be with the diff.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Improves | Self::Agrees)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Improves => f.write_str("the diff improves the model"),
            Self::Agrees => f.write_str("nothing changes, as the model agrees with the rows"),
            Self::TooFewRows { rows, needed } => write!(
                f,
                "no diff, as there are too few rows: it takes about {needed} to fit these costs and test them, and there are {rows}"
            ),
            Self::OtherUnit { scale } => {
                let (factor, way) = if scale < 1.0 { (scale.recip(), "smaller") } else { (scale, "larger") };
                write!(f, "no diff, as the measurements may be in another unit: they are about {factor:.0} times {way} than the model's values")
            }
            Self::Unexplained { median_percent } => write!(
                f,
                "no diff, as the model does not explain these rows: with the best costs, its median error is still {median_percent:.0}%"
            ),
            Self::Constant => f.write_str(
                "no diff, as the model does not explain these rows: they do not change with its arguments",
            ),
            Self::Undetermined => f.write_str(
                "no diff, as the rows do not determine what is to be fitted: vary more arguments, or fit fewer numbers",
            ),
            Self::NoImprovement { rejected } => write!(
                f,
                "no diff, as the rounded costs are no clear improvement: their median error is {:.1}%",
                rejected.median_percent
            ),
        }
    }
}

/// All that a verdict rests on.
pub(super) struct Evidence<'a> {
    pub score: &'a Score<'a>,
    pub solution: &'a Solution,
    pub unknowns: &'a [Unknown],
    /// How many costs the diff changes.
    pub changed: usize,
    /// Whether a group that other arguments would break up is off, and was left so.
    pub has_open_group: bool,
    /// Whether the unknowns are parameters, whose old values may be mere guesses.
    pub fits_parameters: bool,
}

impl Evidence<'_> {
    pub fn verdict(&self) -> Verdict {
        let Score {
            before,
            after,
            unrounded,
            ..
        } = self.score;
        let is_known = |status: &Status| matches!(status, Status::Fitted | Status::Bounded);
        let is_blind = self.fits_parameters && !self.solution.statuses.iter().any(is_known);
        if self.is_exact(before) && !is_blind {
            return Verdict::Agrees;
        }
        if let Some(scale) = self.other_scale() {
            return Verdict::OtherUnit { scale };
        }
        if let Some(needed) = self.rows_needed() {
            return Verdict::TooFewRows {
                rows: before.len(),
                needed,
            };
        }
        let [old, new, best] = self.score.accuracies(self.solution);
        // A few test rows say less of this than all rows do.
        let median_percent = self.accuracy_on_all(unrounded).median_percent;
        if median_percent > MAX_MEDIAN_PERCENT {
            return Verdict::Unexplained {
                median_percent: median_percent.max(best.median_percent),
            };
        }
        if is_blind || self.fits_parameters && self.has_open_group {
            return Verdict::Undetermined;
        }
        if self.is_constant() {
            return Verdict::Constant;
        }
        let tested = self.solution.tested_rows().iter().copied();
        let passes_test = self.gain(after, tested) > 0.0
            && (new.median_percent <= old.median_percent || new.mean_percent <= old.mean_percent);
        let is_better =
            self.is_exact(after) || passes_test && self.is_significant(after, self.changed);
        if is_better && self.accuracy_on_all(after).median_percent <= MAX_MEDIAN_PERCENT {
            return Verdict::Improves;
        }
        let is_close = self.accuracy_on_all(before).mean_percent <= NEGLIGIBLE_PERCENT;
        if is_close || !self.is_significant(unrounded, self.solution.structure.basis.len()) {
            Verdict::Agrees
        } else if self.has_open_group {
            Verdict::Undetermined
        } else {
            Verdict::NoImprovement { rejected: new }
        }
    }

    fn measured(&self) -> &[f64] {
        &self.score.rows.design.measured
    }

    fn is_exact(&self, predicted: &[f64]) -> bool {
        let tolerance = match self.score.measurements.model().kind() {
            NumberKind::Integer => 0.0,
            NumberKind::Float => EXACT_FLOATS,
        };
        let mut pairs = predicted.iter().zip(self.measured());
        pairs.all(|(predicted, measured)| (predicted - measured).abs() <= tolerance * measured)
    }

    fn accuracy_on_all(&self, predicted: &[f64]) -> Accuracy {
        self.score.accuracy(predicted, 0..predicted.len())
    }

    /// How much less the loss of some rows is than with the old costs. It is half a chi-square.
    fn gain(&self, predicted: &[f64], rows: impl Iterator<Item = usize> + Clone) -> f64 {
        let loss = |predicted: &[f64]| {
            let pairs = rows
                .clone()
                .map(|row| (predicted[row], self.measured()[row]));
            self.solution.fit.loss_of_pairs(pairs)
        };
        loss(&self.score.before) - loss(predicted)
    }

    /// Whether the gain is more than fitting so many costs to noise gives, by three deviations.
    fn is_significant(&self, predicted: &[f64], costs: usize) -> bool {
        let by_chance = costs as f64 / 2.0;
        self.gain(predicted, 0..predicted.len()) > by_chance + 3.0 * by_chance.sqrt()
    }

    /// Whether the diff would take away all that the old model's values vary by.
    fn is_constant(&self) -> bool {
        let range = |values: &[f64]| {
            let ends = values.iter().minmax_by(|a, b| a.total_cmp(b)).into_option();
            // A guess may be off by any factor.
            ends.map_or(0.0, |(least, most)| {
                (most - least) / if self.fits_parameters { *most } else { 1.0 }
            })
        };
        // A bound leaves as much of the range as the noise can hide.
        let kept = match self.solution.statuses.contains(&Status::Bounded) {
            true => MIN_RANGE_KEPT.max(4.0 * self.solution.fit.noise),
            false => MIN_RANGE_KEPT,
        };
        range(&self.score.after) < kept * range(&self.score.before)
    }

    /// How many rows it would take, if there are too few.
    fn rows_needed(&self) -> Option<usize> {
        let solution = self.solution;
        let (rows, unknown) = (self.measured().len(), solution.structure.basis.len());
        // A simulator has no noise, and each row of a trace measures one loop alone.
        let is_traced = self
            .score
            .rows
            .usable
            .iter()
            .all(|row| self.score.measurements.portions.contains_key(row));
        // Whole numbers that give a spare row exactly are no accident.
        let is_confirmed = rows > unknown && self.is_exact(&self.score.after);
        let is_tested = solution.test_rows.len() >= MIN_TEST_ROWS
            && solution.fitted_rows.len() >= ROWS_PER_COST * unknown;
        let open = solution
            .statuses
            .iter()
            .filter(|status| matches!(status, Status::Fitted | Status::Grouped | Status::Unclear));
        let needed = Solution::rows_for(ROWS_PER_COST * open.count(), MIN_TEST_ROWS);
        (!is_traced && !is_confirmed && !is_tested).then_some(needed.max(rows + 1))
    }

    /// The factor between the rows and the old model, if it is implausible and explains them.
    fn other_scale(&self) -> Option<f64> {
        let before = &self.score.before;
        let ratios = self
            .measured()
            .iter()
            .zip(before)
            .map(|(measured, old)| measured / old);
        let scale = ratios
            .sorted_unstable_by(f64::total_cmp)
            .nth(before.len() / 2)?;
        if PLAUSIBLE_SCALES.contains(&scale) || !scale.is_finite() {
            return None;
        }
        let explains = |predicted: &[f64]| {
            self.accuracy_on_all(predicted).median_percent <= MAX_MEDIAN_PERCENT
        };
        // A model whose costs are all 1 is only a first guess, as is a parameter that no constant
        // gives, and one cost has no proportions.
        let paid = self
            .unknowns
            .iter()
            .zip(&self.solution.statuses)
            .filter(|(_, status)| **status != Status::Unused);
        let paid = paid.map(|(unknown, _)| unknown).collect_vec();
        let has_proportions = paid.len() > 1
            && paid.iter().any(|it| it.old != 0.0 && it.old != 1.0)
            && paid.iter().all(|it| it.extent.is_some());
        let scaled = before.iter().map(|old| old * scale).collect_vec();
        // One parameter may govern most rows, so the others must be off by the same factor too.
        let is_uniform = || {
            let mut pairs = scaled.iter().zip(&self.score.unrounded);
            pairs.all(|(scaled, best)| (0.5..2.0).contains(&(scaled / best)))
        };
        let is_scaled = has_proportions
            && match self.fits_parameters {
                true => is_uniform() && (explains(&scaled) || !GUESSED_SCALES.contains(&scale)),
                false => explains(&scaled),
            };
        let is_rounded_away =
            scale < 1.0 && explains(&self.score.unrounded) && !explains(&self.score.after);
        (is_scaled || is_rounded_away).then_some(scale)
    }
}
