//! The fit itself: Gauss-Newton steps on Cauchy's loss, whose width follows the noise down.

use super::Quadratic;
use crate::calibrate::design::Design;
use fastrand::Rng;
use itertools::Itertools;

/// Cauchy's loss at this many deviations keeps 95% of the efficiency of least squares.
const WIDTH: f64 = 2.385;
/// Less noise than this is rounding.
pub const MIN_NOISE: f64 = 1e-7;
/// A row that is off by this many deviations, and by this much, is an outlier.
const OUTLIER: (f64, f64) = (5.0, 1e-3);
const MAX_ITERATIONS: usize = 60;
/// The search for the best of several minima ends when it has met the best this often.
const CONFIRMATIONS: usize = 4;

/// Costs, and the relative deviation of the rows around them.
#[derive(Clone)]
pub struct Fit {
    pub costs: Vec<f64>,
    pub noise: f64,
}

impl Fit {
    /// The loss of other costs on other rows, at this fit's noise.
    pub fn loss_of(&self, design: &Design, costs: &[f64]) -> f64 {
        let mut point = design.at(costs);
        loss(
            &(0..design.len())
                .map(|row| point.residual(row))
                .collect_vec(),
            self.noise,
        )
    }

    /// The loss of some predictions, each with its measurement, at this fit's noise.
    pub fn loss_of_pairs(&self, pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
        let residuals = pairs.map(|(predicted, measured)| (predicted / measured).max(1e-9).ln());
        loss(&residuals.collect_vec(), self.noise)
    }

    /// How much a row counts in a step of least squares on the loss.
    pub fn weight(&self, residual: f64) -> f64 {
        1.0 / (1.0 + (residual / (WIDTH * self.noise)).powi(2))
    }

    pub fn is_outlier(&self, residual: f64) -> bool {
        residual.abs() > (OUTLIER.0 * self.noise).max(OUTLIER.1)
    }
}

/// Some rows, and the costs that may move.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub design: &'a Design,
    pub rows: &'a [usize],
    pub free: &'a [bool],
}

/// How to descend.
#[derive(Clone, Copy)]
struct Pace {
    softness: Option<i32>,
    iterations: usize,
    /// The most that the loss narrows in a step. If it narrowed at once, rows that are only late
    /// to be fitted would pass for outliers.
    narrowing: f64,
}

impl Pace {
    const CAREFUL: Self = Self {
        softness: None,
        iterations: MAX_ITERATIONS,
        narrowing: 3.0,
    };
}

/// In units of the variance, so that it is half a chi-square where the noise is normal.
pub fn loss(residuals: &[f64], noise: f64) -> f64 {
    let terms = residuals
        .iter()
        .map(|residual| (residual / (WIDTH * noise)).powi(2).ln_1p());
    terms.sum::<f64>() * WIDTH * WIDTH / 2.0
}

/// The median's estimate of the deviation, past the rows that so many unknowns could fit exactly.
pub fn noise_of(residuals: &[f64], unknowns: usize) -> f64 {
    const MEDIAN_OF_NORMAL: f64 = 0.6745;
    let sizes = residuals.iter().map(|residual| residual.abs()).collect();
    (nth(sizes, (residuals.len() + unknowns) / 2) / MEDIAN_OF_NORMAL).max(MIN_NOISE)
}

fn nth(mut values: Vec<f64>, position: usize) -> f64 {
    let position = position.min(values.len() - 1);
    *values.select_nth_unstable_by(position, f64::total_cmp).1
}

impl Problem<'_> {
    /// The best fit from a first guess.
    pub fn solve(self, guess: &[f64]) -> Fit {
        let sample = self.sample();
        let mut fit = Problem {
            rows: &sample,
            ..self
        }
        .search(guess);
        if sample.len() < self.rows.len() {
            self.refine(&mut fit);
        }
        fit
    }

    /// Improves a fit that is close.
    pub fn refine(self, fit: &mut Fit) {
        fit.noise = fit.noise.max(0.01);
        self.descend(
            fit,
            Pace {
                narrowing: 100.0,
                ..Pace::CAREFUL
            },
        );
    }

    pub fn loss(self, fit: &Fit) -> f64 {
        loss(&self.residuals(&fit.costs, None), fit.noise)
    }

    /// Some rows at random, and enough others to show each unknown.
    fn sample(self) -> Vec<usize> {
        const EACH: usize = 30;
        let (size, mut random) = (20 * self.design.unknowns.max(50), Rng::with_seed(3));
        let mut seen = vec![0; self.design.unknowns];
        let rows = self.rows.iter().copied().filter(|&row| {
            let mentions = || self.design.mentions(row);
            let is_wanted =
                random.usize(..self.rows.len()) < size || mentions().any(|id| seen[id] < EACH);
            if is_wanted {
                mentions().for_each(|id| seen[id] += 1);
            }
            is_wanted
        });
        rows.collect()
    }

    /// A rival that is never the dearest has no gradient, so maxima need more than one start.
    fn search(self, guess: &[f64]) -> Fit {
        let starts = if self.design.has_choices() {
            (600 / self.design.unknowns).clamp(4, 40)
        } else {
            1
        };
        let mut random = Rng::with_seed(1);
        let (mut best, mut met) = (self.start(guess, || 1.0), 1);
        self.descend(&mut best, Pace::CAREFUL);
        for start in 1..starts {
            let spread = if start == 1 { 0.0 } else { 5.0 };
            let mut fit = self.start(guess, || ((random.f64_inclusive() - 0.5) * spread).exp());
            for power in [4, 16].into_iter().filter(|_| start % 2 == 1) {
                self.descend(
                    &mut fit,
                    Pace {
                        softness: Some(power),
                        iterations: 4,
                        narrowing: 1.5,
                    },
                );
            }
            self.descend(&mut fit, Pace::CAREFUL);
            let noise = best.noise.min(fit.noise);
            match self.loss(&Fit {
                noise,
                ..best.clone()
            }) - self.loss(&Fit {
                noise,
                ..fit.clone()
            }) {
                1.0.. => (best, met) = (fit, 1),
                -1.0.. => met += 1,
                _ => {}
            }
            if met == CONFIRMATIONS {
                break;
            }
        }
        best
    }

    /// The guess, stirred, made positive, and scaled to the measurements.
    fn start(self, guess: &[f64], mut stir: impl FnMut() -> f64) -> Fit {
        let mut costs = guess.to_vec();
        let free = self.free.iter().positions(|&free| free).collect_vec();
        free.iter()
            .for_each(|&id| costs[id] = if costs[id] > 0.0 { costs[id] } else { 0.5 } * stir());
        let excess = nth(self.residuals(&costs, None), self.rows.len() / 2);
        free.iter().for_each(|&id| costs[id] /= excess.exp());
        Fit { costs, noise: 0.5 }
    }

    fn residuals(self, costs: &[f64], softness: Option<i32>) -> Vec<f64> {
        let mut point = self.design.at(costs);
        point.softness = softness;
        self.rows.iter().map(|&row| point.residual(row)).collect()
    }

    fn descend(self, fit: &mut Fit, pace: Pace) {
        let mut residuals = self.residuals(&fit.costs, pace.softness);
        for _ in 0..pace.iterations {
            let noise = noise_of(&residuals, self.free.iter().filter(|&&free| free).count());
            fit.noise = noise.max(fit.noise / pace.narrowing);
            let quadratic = self.approximate(fit, pace.softness);
            let mut target = fit.costs.clone();
            quadratic.minimise(&mut target, self.free);
            let (step, before) = (quadratic.step_to(&target), loss(&residuals, fit.noise));
            let improved = (0..12).find_map(|halvings| {
                let costs = fit
                    .costs
                    .iter()
                    .zip(&step)
                    .map(|(cost, step)| (cost + step / f64::from(1 << halvings)).max(0.0));
                let costs = costs.collect_vec();
                let residuals = self.residuals(&costs, pace.softness);
                let gain = before - loss(&residuals, fit.noise);
                // A step that is lost in the rounding of the sum does no harm.
                (gain >= -1e-9 * before.max(1.0)).then_some((costs, residuals, gain))
            });
            let is_done =
                fit.noise == noise && improved.as_ref().is_none_or(|&(.., gain)| gain < 0.01);
            if let Some((costs, better, _)) = improved {
                (fit.costs, residuals) = (costs, better);
            }
            if is_done {
                break;
            }
        }
    }

    /// The loss near a fit. Each row asks for the step that would bring it to its measurement.
    fn approximate(self, fit: &Fit, softness: Option<i32>) -> Quadratic {
        let mut point = self.design.at(&fit.costs);
        point.softness = softness;
        Quadratic::sum(&fit.costs, self.rows, |row, gradient| {
            let residual = point.gradient(row, gradient);
            let (weight, excess) = (fit.weight(residual), -(-residual).exp_m1());
            (
                excess,
                if residual == 0.0 {
                    weight
                } else {
                    weight * residual / excess
                },
            )
        })
    }
}
