//! Searches for the values with the least loss.
//!
//! The steps are Levenberg and Marquardt's, on the logarithms of the values. A sum of products and
//! quotients is convex in those, so a start that is far off does no harm. Slopes say nothing of an
//! arm of a maximum that never counts, of a threshold, or of the jumps of a whole number. So the
//! search also scans each value over many magnitudes, starts again from other values, and walks
//! along each whole number while the others follow.

use super::Parameters;
use crate::{
    calibrate::{
        Measurements,
        fit::{Fit, Quadratic, loss, noise_of},
    },
    description::eval::Machine,
    interpret::{Arguments, InterpretError},
};
use fastrand::Rng;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

/// The search is made on about this many rows for each unknown, and finished on all.
const SAMPLE_ROWS: usize = 100;
/// The residual of a row that has no value. It is worse than any other.
const OUTSIDE: f64 = 100.0;
/// No step multiplies a value by more than `e` to this power.
const MAX_STEP: f64 = 3.0;
const MAX_ITERATIONS: usize = 60;
/// A search that is far from its end takes the noise to be at least this.
const COARSE_NOISE: f64 = 0.05;
/// The starts end when this many have met the best.
const CONFIRMATIONS: usize = 6;
/// After this many calls and trips, which take some seconds, nothing optional is begun.
const BUDGET: u64 = 60_000_000;
/// How far a walk goes in each direction.
const WALK: usize = 40;

/// Some values, and how they do.
#[derive(Clone)]
pub struct Trial {
    pub fit: Fit,
    residuals: Vec<f64>,
    /// The calls and trips that the rows took.
    steps: u64,
}

impl Trial {
    /// By how much it does better than another, at the lesser noise of the two.
    pub fn gain_over(&self, other: &Self) -> f64 {
        let noise = self.fit.noise.min(other.fit.noise);
        loss(&other.residuals, noise) - loss(&self.residuals, noise)
    }
}

pub struct Search<'a> {
    parameters: &'a Parameters,
    measurements: &'a Measurements,
    rows: Vec<usize>,
    /// The unknowns that may move.
    pub free: Vec<usize>,
    arguments: Arguments,
    machine: Machine,
    spent: u64,
}

impl<'a> Search<'a> {
    /// The best values for some rows, and the search, to go on with.
    pub fn run(
        parameters: &'a Parameters,
        measurements: &'a Measurements,
        rows: &[usize],
    ) -> (Self, Trial) {
        let (mut sample, unknowns) = (rows.to_vec(), &parameters.unknowns);
        Rng::with_seed(3).shuffle(&mut sample);
        sample.truncate(SAMPLE_ROWS * (unknowns.len() + 1));
        let mut search = Self {
            parameters,
            measurements,
            rows: sample,
            free: (0..unknowns.len()).collect(),
            arguments: measurements.arguments(0),
            machine: Machine::with(()),
            spent: 0,
        };
        let old = search.trial(
            unknowns.iter().map(|unknown| unknown.old).collect(),
            u64::MAX,
        );
        let mut best = search.explore(&old);
        if search.rows.len() < rows.len() {
            search.rows = rows.to_vec();
            let noise = best.fit.noise;
            best = search.trial(best.fit.costs, u64::MAX);
            best.fit.noise = noise;
            best = search.refine(best);
            // The sample may have lacked the few rows that show some number.
            if rows.len() <= 20 * SAMPLE_ROWS * unknowns.len() {
                search.polish(&mut best);
            }
        }
        (search, best)
    }

    /// Evaluates rows until they have taken some steps. Those that are left have no value.
    fn trial(&mut self, values: Vec<f64>, limit: u64) -> Trial {
        let (variant, mut steps) = (self.parameters.variant(&values), 0_u64);
        let mut residuals = Vec::with_capacity(self.rows.len());
        for &row in &self.rows {
            self.measurements.change(&mut self.arguments, row);
            let amount = variant.amount(
                &mut self.machine,
                &mut self.arguments,
                self.measurements.routes(row),
            );
            steps = steps.saturating_add(self.machine.steps.max(1));
            if steps > limit || matches!(amount, Err(InterpretError::TooLong(_))) {
                residuals.clear();
                break;
            }
            let residual = amount.map_or(OUTSIDE, |amount| {
                (amount.as_f64() / self.measurements.measured[row]).ln()
            });
            residuals.push(if residual.abs() < OUTSIDE {
                residual
            } else {
                OUTSIDE
            });
        }
        residuals.resize(self.rows.len(), OUTSIDE);
        self.spent = self.spent.saturating_add(steps.min(limit));
        Trial {
            fit: Fit {
                costs: values,
                noise: 1.0,
            },
            residuals,
            steps,
        }
    }

    /// Other values, at the noise of a trial. They are given up if they take far longer.
    fn near(&mut self, trial: &Trial, values: Vec<f64>) -> Trial {
        let mut near = self.trial(
            values,
            trial.steps.saturating_mul(30).saturating_add(100_000),
        );
        near.fit.noise = trial.fit.noise;
        near
    }

    /// A trial with one value changed.
    pub fn with(&mut self, trial: &Trial, id: usize, value: f64) -> Trial {
        let mut values = trial.fit.costs.clone();
        values[id] = self.parameters.unknowns[id].clamped(value);
        self.near(trial, values)
    }

    fn explore(&mut self, old: &Trial) -> Trial {
        let (mut random, mut met) = (Rng::with_seed(1), 1);
        let mut best = self.improve(old.clone());
        for start in 0..16 + 8 * self.free.len() {
            if met == CONFIRMATIONS || self.spent > BUDGET {
                break;
            }
            // Plain numbers are a start that owes nothing to a bad guess.
            let (found, plain) = (
                &best.fit.costs,
                old.fit
                    .costs
                    .iter()
                    .map(|old| 8_f64.copysign(*old))
                    .collect_vec(),
            );
            let (from, spread) = [
                (found, 2.0),
                (&plain, 2.0),
                (&old.fit.costs, 4.0),
                (found, 6.0),
            ][start % 4];
            let stirred = from
                .iter()
                .zip(&self.parameters.unknowns)
                .map(|(&value, unknown)| {
                    let value = if value == 0.0 { 1.0 } else { value }
                        * (spread * (2.0 * random.f64_inclusive() - 1.0)).exp();
                    unknown.clamped(if unknown.is_whole() {
                        value.max(1.0)
                    } else {
                        value
                    })
                });
            let trial = self.near(&best, stirred.collect());
            let trial = self.improve(trial);
            match trial.gain_over(&best) {
                1.0.. => (best, met) = (trial, 1),
                -1.0.. => met += 1,
                _ => {}
            }
        }
        self.polish(&mut best);
        for id in self.free.clone() {
            if self.is_flat(&best, id) && self.leap(&mut best, id) {
                best = self.refine(best);
                self.polish(&mut best);
            }
        }
        best
    }

    /// Descends from a start, and again for as long as a coarse scan finds a way on.
    fn improve(&mut self, mut start: Trial) -> Trial {
        start.fit.noise = 1.0;
        let mut best = self.descend(start, None, MAX_ITERATIONS);
        for _ in 0..4 {
            let mut coarse = best.clone();
            coarse.fit.noise = best.fit.noise.max(COARSE_NOISE);
            if !self.scan(&mut coarse) {
                break;
            }
            match self.descend(coarse, None, MAX_ITERATIONS) {
                next if next.gain_over(&best) > 0.5 => best = next,
                _ => break,
            }
        }
        best
    }

    /// Improves a trial that is close.
    pub fn refine(&mut self, mut trial: Trial) -> Trial {
        trial.fit.noise = trial.fit.noise.max(0.01);
        self.descend(trial, None, MAX_ITERATIONS)
    }

    fn polish(&mut self, best: &mut Trial) {
        for _ in 0..MAX_ITERATIONS {
            let mut has_moved = self.scan(best);
            for id in self.free.clone() {
                has_moved |= self.parameters.unknowns[id].is_whole() && self.walk(best, id);
            }
            if !has_moved {
                break;
            }
            *best = self.descend(best.clone(), None, MAX_ITERATIONS);
        }
    }

    /// Scans each value in turn. It says whether any moved.
    fn scan(&mut self, best: &mut Trial) -> bool {
        let mut has_moved = false;
        for id in self.free.clone() {
            has_moved |= self.spent <= BUDGET && self.scan_one(best, id);
        }
        has_moved
    }

    /// Tries one value alone, at 0 and at ever greater distances.
    fn scan_one(&mut self, best: &mut Trial, id: usize) -> bool {
        let (from, unknown) = (best.clone(), &self.parameters.unknowns[id]);
        let size = unknown.size(from.fit.costs[id]);
        let factors = (-10..=10).map(|power| 2_f64.powf(f64::from(power) / 2.0).exp2());
        let up = factors.clone().map(|factor| size * factor).collect_vec();
        let down = factors
            .map(|factor| size / factor)
            .chain([0.0])
            .collect_vec();
        let mut has_moved = false;
        for values in [up, down] {
            for value in values
                .into_iter()
                .map(|value| unknown.clamped(value))
                .dedup()
            {
                let trial = self.with(&from, id, value);
                if trial.gain_over(best) > 0.5 {
                    (*best, has_moved) = (trial, true);
                } else if trial.residuals.iter().all(|&residual| residual == OUTSIDE)
                    && trial.steps > from.steps
                {
                    break;
                }
            }
        }
        has_moved
    }

    /// Whether no row changes with the least move of a value one way or the other, as at a threshold.
    pub fn is_flat(&mut self, trial: &Trial, id: usize) -> bool {
        let (unknown, value) = (&self.parameters.unknowns[id], trial.fit.costs[id]);
        let step = if unknown.is_whole() {
            1.0
        } else {
            value * 1e-6
        };
        let mut moves = [value - step, value + step].into_iter();
        moves.any(|other| {
            unknown.clamped(other) != value
                && self.with(trial, id, other).residuals == trial.residuals
        })
    }

    /// Puts a threshold at each magnitude, and lets the others follow. Where it is wrong, what it
    /// switches on has often been fitted to nothing, and then no change of one value shows a gain.
    fn leap(&mut self, best: &mut Trial, id: usize) -> bool {
        let unknowns = &self.parameters.unknowns;
        let mut from = best.clone();
        for other in self.free.clone() {
            if other != id && self.with(best, other, 0.0).gain_over(best) > -0.5 {
                from = self.with(&from, other, unknowns[other].size(0.0));
            }
        }
        let sizes = (-16..=16).map(|power| unknowns[id].size(0.0) * f64::from(power).exp2());
        let (mut last, mut has_moved) = (Vec::new(), false);
        for size in sizes.map(|size| unknowns[id].clamped(size)).dedup() {
            if self.spent > BUDGET {
                break;
            }
            let mut trial = self.with(&from, id, size);
            if std::mem::replace(&mut last, trial.residuals.clone()) == trial.residuals {
                continue;
            }
            trial.fit.noise = 1.0;
            trial = self.descend(trial, Some(id), 8);
            self.scan_one(&mut trial, id);
            trial = self.descend(trial, None, 8);
            if trial.gain_over(best) > 1.0 {
                (*best, has_moved) = (trial, true);
            }
        }
        has_moved
    }

    /// Steps a whole number away from its value, and lets the others make up for each step.
    fn walk(&mut self, best: &mut Trial, id: usize) -> bool {
        let (from, mut has_moved) = (best.clone(), false);
        for direction in [-1.0, 1.0] {
            let mut trial = from.clone();
            for _ in 0..WALK {
                let value = trial.fit.costs[id] + direction;
                if self.spent > BUDGET || self.parameters.unknowns[id].clamped(value) != value {
                    break;
                }
                trial = self.with(&trial, id, value);
                trial.fit.noise = from.fit.noise.max(COARSE_NOISE);
                trial = self.descend(trial, Some(id), 2);
                if trial.gain_over(best) > 0.01 {
                    (*best, has_moved) = (trial.clone(), true);
                }
            }
        }
        has_moved
    }

    /// Follows the slopes, with one more unknown held if it is given. The loss narrows to the noise
    /// by degrees, or rows that are only late to be fitted would pass for outliers.
    fn descend(&mut self, mut trial: Trial, held: Option<usize>, iterations: usize) -> Trial {
        let mut damping = 1e-4;
        for _ in 0..iterations {
            let noise = noise_of(&trial.residuals, self.free.len());
            trial.fit.noise = noise.max(trial.fit.noise / 3.0);
            let is_narrow = trial.fit.noise == noise;
            let moving = self
                .free
                .iter()
                .copied()
                .filter(|&id| Some(id) != held && trial.fit.costs[id] != 0.0)
                .collect_vec();
            let quadratic = self.approximate(&trial, &moving);
            let (mut gain, mut tried) = (0.0, trial.fit.costs.clone());
            for _ in 0..8 {
                let values = self.step(&trial.fit.costs, &moving, &quadratic, damping);
                if values == trial.fit.costs {
                    break;
                }
                if values != std::mem::replace(&mut tried, values.clone()) {
                    let next = self.near(&trial, values);
                    gain = next.gain_over(&trial);
                    if gain > 0.0 {
                        (trial, damping) = (next, (damping / 100.0).max(1e-12));
                        break;
                    }
                }
                damping = (damping * 10.0).max(1e-4);
            }
            if gain <= 0.0 {
                damping = 1e-4;
            }
            if is_narrow && gain < 0.01 {
                break;
            }
        }
        trial
    }

    /// The loss near a trial, in the logarithms of some unknowns.
    fn approximate(&mut self, trial: &Trial, moving: &[usize]) -> Quadratic {
        let columns = moving.iter().map(|&id| {
            let value = trial.fit.costs[id];
            let [lower, higher] = self.parameters.unknowns[id].around(value);
            let other = if higher == value { lower } else { higher };
            (self.with(trial, id, other).residuals, (other / value).ln())
        });
        let columns = columns.collect_vec();
        let rows = (0..self.rows.len())
            .filter(|&row| trial.residuals[row] != OUTSIDE && !moving.is_empty())
            .collect_vec();
        Quadratic::sum(&vec![0.0; moving.len()], &rows, |row, gradient| {
            let residual = trial.residuals[row];
            for (slope, (others, step)) in gradient.iter_mut().zip(&columns) {
                *slope = if others[row] == OUTSIDE {
                    0.0
                } else {
                    (others[row] - residual) / step
                };
            }
            (residual, trial.fit.weight(residual) / rows.len() as f64)
        })
    }

    /// The values after a damped step. Whole numbers are rounded one by one, the smallest first, and
    /// the rest make up for each.
    fn step(
        &self,
        values: &[f64],
        moving: &[usize],
        quadratic: &Quadratic,
        damping: f64,
    ) -> Vec<f64> {
        let unknown = |at: usize| &self.parameters.unknowns[moving[at]];
        let key = |at: usize| {
            if unknown(at).is_whole() {
                values[moving[at]]
            } else {
                f64::INFINITY
            }
        };
        let order = (0..moving.len())
            .sorted_by(|&a, &b| key(a).total_cmp(&key(b)))
            .collect_vec();
        let (mut next, mut taken) = (values.to_vec(), DVector::zeros(moving.len()));
        for (done, &at) in order.iter().enumerate() {
            let open = &order[done..];
            let gram = quadratic.gram.select_rows(open).select_columns(open)
                + DMatrix::identity(open.len(), open.len()) * damping;
            let slope = (&quadratic.slope + &quadratic.gram * &taken).select_rows(open);
            let Some(factors) = gram.cholesky() else {
                break;
            };
            let (old, step) = (values[moving[at]], -factors.solve(&slope)[0]);
            let new = old * step.clamp(-MAX_STEP, MAX_STEP).exp();
            next[moving[at]] = unknown(at).clamped(if unknown(at).is_whole() {
                new.max(1.0)
            } else {
                new
            });
            taken[at] = (next[moving[at]] / old).ln();
        }
        next
    }
}
