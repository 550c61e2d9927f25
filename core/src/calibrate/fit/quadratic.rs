//! Least squares near one set of costs, and its least value where no cost is negative.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

/// Rows are multiplied in batches that stay in the cache.
const BATCH: usize = 256;
/// Keeps a step out of the directions that no row cares about.
const RIDGE: f64 = 1e-12;

/// `slope · d + d · gram · d / 2`, for a step `d` from `origin`.
pub struct Quadratic {
    pub gram: DMatrix<f64>,
    pub slope: DVector<f64>,
    pub origin: Vec<f64>,
}

impl Quadratic {
    /// Adds up squares. `row` fills in a gradient, and gives a residual and its weight.
    pub fn sum(
        origin: &[f64],
        rows: &[usize],
        mut row: impl FnMut(usize, &mut [f64]) -> (f64, f64),
    ) -> Self {
        let size = origin.len();
        let (mut gram, mut slope) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for rows in rows.chunks(BATCH) {
            let (mut batch, mut residuals) =
                (DMatrix::zeros(size, rows.len()), DVector::zeros(rows.len()));
            for (at, (&id, gradient)) in rows
                .iter()
                .zip(batch.as_mut_slice().chunks_mut(size))
                .enumerate()
            {
                let (residual, weight) = row(id, gradient);
                let root = weight.sqrt();
                gradient.iter_mut().for_each(|part| *part *= root);
                residuals[at] = residual * root;
            }
            gram.gemm(1.0, &batch, &batch.transpose(), 1.0);
            slope.gemv(1.0, &batch, &residuals, 1.0);
        }
        Self {
            gram,
            slope,
            origin: origin.to_vec(),
        }
    }

    /// The Gram matrix of some unknowns, scaled to a unit diagonal, and the scale of each.
    pub fn normalised(&self, ids: &[usize]) -> (DMatrix<f64>, DVector<f64>) {
        let scales = DVector::from_iterator(
            ids.len(),
            ids.iter().map(|&id| self.gram[(id, id)].sqrt().recip()),
        );
        let entry = |i: usize, j: usize| self.gram[(ids[i], ids[j])] * scales[i] * scales[j];
        (DMatrix::from_fn(ids.len(), ids.len(), entry), scales)
    }

    pub fn step_to(&self, costs: &[f64]) -> DVector<f64> {
        DVector::from_iterator(
            costs.len(),
            costs
                .iter()
                .zip(&self.origin)
                .map(|(cost, origin)| cost - origin),
        )
    }

    /// Its value at some costs.
    pub fn at(&self, costs: &[f64]) -> f64 {
        let step = self.step_to(costs);
        self.slope.dot(&step) + step.dot(&(&self.gram * &step)) / 2.0
    }

    /// Moves the free costs to the least value, by Lawson and Hanson's active sets.
    pub fn minimise(&self, costs: &mut [f64], free: &[bool]) {
        let movable = (0..costs.len())
            .filter(|&id| free[id] && self.gram[(id, id)] > 0.0)
            .collect_vec();
        let mut moving = movable
            .iter()
            .copied()
            .filter(|&id| costs[id] > 0.0)
            .collect_vec();
        let slope_at = |costs: &[f64]| &self.gram * self.step_to(costs) + &self.slope;
        let mut released = None;
        for _ in 0..4 * movable.len() + 1 {
            let (gram, scales) = self.normalised(&moving);
            let Some(factors) =
                (gram + DMatrix::identity(moving.len(), moving.len()) * RIDGE).cholesky()
            else {
                return;
            };
            let downhill = -slope_at(costs).select_rows(&moving).component_mul(&scales);
            let step = factors.solve(&downhill).component_mul(&scales);
            let stops = moving
                .iter()
                .zip(&step)
                .filter(|&(&id, &step)| costs[id] + step < 0.0);
            let stop = stops
                .map(|(&id, step)| (costs[id] / -step, id))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            for (&id, step) in moving.iter().zip(&step) {
                costs[id] = (costs[id] + step * stop.map_or(1.0, |(share, _)| share)).max(0.0);
            }
            if let Some((_, id)) = stop {
                costs[id] = 0.0;
                moving.retain(|&other| other != id);
                // Only rounding sends a cost straight back.
                if released.take() == Some(id) {
                    return;
                }
                continue;
            }
            let slope = slope_at(costs);
            let pull = |id: usize| -slope[id] / self.gram[(id, id)].sqrt();
            let waiting = movable
                .iter()
                .copied()
                .filter(|id| !moving.contains(id) && pull(*id) > 0.0);
            released = waiting.max_by(|&a, &b| pull(a).total_cmp(&pull(b)));
            let Some(id) = released else { return };
            moving.push(id);
        }
    }
}
