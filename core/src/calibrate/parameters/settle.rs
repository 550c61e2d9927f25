//! Decides which of the values that the search found the rows determine.

use super::{
    Parameters,
    search::{Search, Trial},
    variant::Slopes,
};
use crate::calibrate::{
    CalibrateError, Measurements, Status,
    advice::advise,
    fit::{Fit, Solution, split},
    rows::Rows,
    subject::{Estimate, Subject},
    unknown::{Rewrite, Unknown, old_values, shortest_near},
};
use itertools::Itertools;

/// A loss that grows by less has not changed. It is three deviations, as the search takes any
/// chance to follow the noise.
const SLACK: f64 = 4.5;
/// A value that could as well be this many times greater or smaller has no bound on that side.
const FAR: f64 = 64.0;
/// An unknown whose variance others multiply by this much moves in step with them.
const MAX_INFLATION: f64 = 100.0;
/// What [`Solution::around`] takes for rounding: slopes are measured over steps, which are coarse
/// for whole numbers.
const MIN_PIVOTS: [f64; 2] = [1e-7, 1e-4];

/// A search that has ended, and what has been decided so far.
struct Settler<'a> {
    parameters: &'a Parameters,
    measurements: &'a Measurements,
    /// In order, the measurements that are kept out of the fit.
    held_out: &'a [usize],
    search: Search<'a>,
    best: Trial,
    statuses: Vec<Status>,
    /// The error of each threshold, which has no slope to take one from.
    errors: Vec<(usize, f64)>,
}

impl Parameters {
    pub fn fit(self, measurements: &Measurements) -> Result<Estimate, CalibrateError> {
        let usable = (0..measurements.len())
            .filter(|&row| measurements.flaw(row).is_none())
            .collect_vec();
        if usable.is_empty() {
            // This says why.
            Rows::count(
                measurements,
                0..measurements.len(),
                &mut Slopes::new(&self, &old_values(&self.unknowns)),
            )?;
        }
        let [mut fitted, mut held_out] =
            split(usable.len()).map(|rows| rows.into_iter().map(|at| usable[at]).collect_vec());
        // A simulator has no noise, and each row of a trace measures one loop alone.
        fitted.extend(held_out.extract_if(.., |&mut row| measurements.routes(row).is_some()));
        let settle = |fitted: &[usize], held_out: &[usize]| {
            let (search, best) = Search::run(&self, measurements, fitted);
            let statuses = vec![Status::Fitted; self.unknowns.len()];
            Settler {
                parameters: &self,
                measurements,
                held_out,
                search,
                best,
                statuses,
                errors: Vec::new(),
            }
            .finish()
        };
        let (mut rows, mut solution, mut has_open_group) = settle(&fitted, &held_out)?;
        // A row that alone shows some number is not kept out.
        let is_news = |&&at: &&usize| {
            rows.design
                .mentions(at)
                .any(|id| solution.statuses[id] == Status::Unused)
        };
        let news = solution
            .test_rows
            .iter()
            .filter(is_news)
            .map(|&at| rows.usable[at])
            .collect_vec();
        if !news.is_empty() {
            fitted.extend(held_out.extract_if(.., |row| news.binary_search(row).is_ok()));
            (rows, solution, has_open_group) = settle(&fitted, &held_out)?;
        }
        let mut advice = advise(
            &mut Slopes::new(&self, &solution.fit.costs),
            measurements,
            &rows.usable,
            &solution,
        );
        // Slopes are too coarse to tell this, but only an input that the rows keep the same could help.
        let could_vary = measurements
            .open_inputs()
            .into_iter()
            .any(|at| !measurements.varies(at) && !self.fits_input(at));
        advice
            .within_reach
            .iter_mut()
            .for_each(|within| *within &= could_vary);
        Ok(Estimate {
            subject: Box::new(self),
            rows,
            solution,
            advice,
            has_open_group,
        })
    }
}

impl Settler<'_> {
    /// The rows, the solution, and whether a group is off.
    fn finish(mut self) -> Result<(Rows, Solution, bool), CalibrateError> {
        let unknowns = &self.parameters.unknowns;
        // In logarithms, a value only ever nears 0.
        for id in 0..unknowns.len() {
            let at_zero = self.search.with(&self.best, id, 0.0);
            if at_zero.gain_over(&self.best) > -0.01 {
                self.best = at_zero;
            }
        }
        let (mut rows, mut solution) = self.linearised()?;
        for (id, unknown) in unknowns.iter().enumerate() {
            let showing = solution
                .fitted_rows
                .iter()
                .filter(|&&row| rows.design.mentions(row).contains(&id));
            let (value, is_rare) = (
                self.best.fit.costs[id],
                showing.count() * 10 < solution.fitted_rows.len(),
            );
            // A rate that might as well be infinite has a slope, but no estimate.
            if is_rare
                || !self.is_harmless(id, 0.0)
                    && unknown.clamped(value * FAR) > value
                    && self.is_harmless(id, value * FAR)
            {
                // A row that lies within a step of a threshold only looks like a slope.
                let has_slope =
                    solution.quadratic.gram[(id, id)] > 0.0 && !self.search.is_flat(&self.best, id);
                self.bound(id, has_slope);
            }
        }
        if self.search.free.len() < unknowns.len() {
            (rows, solution) = self.linearised()?;
        }

        let grouped = self
            .search
            .free
            .iter()
            .copied()
            .filter(|&id| is_grouped(&solution, id))
            .collect_vec();
        let has_open_group = !grouped.is_empty() && !self.hold(&grouped, Status::Grouped);
        for id in self.search.free.clone() {
            if !has_open_group && solution.is_unclear(id, &unknowns[id]) {
                self.hold(&[id], Status::Unclear);
            }
        }
        let first = solution;
        (rows, solution) =
            match self.best.fit.costs == first.fit.costs && self.statuses == first.statuses {
                true => (rows, first),
                false => self.linearised()?,
            };
        for id in 0..unknowns.len() {
            solution.statuses[id] = if grouped.contains(&id) {
                Status::Grouped
            } else {
                self.statuses[id]
            };
        }
        solution.errors = self.errors;
        let new = unknowns
            .iter()
            .enumerate()
            .map(|(id, unknown)| match solution.statuses[id] {
                _ if has_open_group => Rewrite::Number(unknown.old),
                // The others do not make up for this rounding, so it goes by the error with them held.
                Status::Fitted if solution.quadratic.gram[(id, id)] > 0.0 => {
                    let error = solution.deviation.unwrap_or(0.0)
                        / solution.quadratic.gram[(id, id)].sqrt();
                    solution.nearest(id, unknown, solution.fit.costs[id], 2.0 * error)
                }
                _ => Rewrite::Number(solution.fit.costs[id]),
            });
        solution.new = new.collect();
        Ok((rows, solution, has_open_group))
    }

    fn linearised(&self) -> Result<(Rows, Solution), CalibrateError> {
        let (fit, measurements): (&Fit, _) = (&self.best.fit, self.measurements);
        let rows = Rows::count(
            measurements,
            0..measurements.len(),
            &mut Slopes::new(self.parameters, &fit.costs),
        )?;
        let (tested, fitted) = (0..rows.usable.len())
            .partition(|&at| self.held_out.binary_search(&rows.usable[at]).is_ok());
        let min_pivot =
            MIN_PIVOTS[usize::from(self.parameters.unknowns.iter().any(Unknown::is_whole))];
        let free = (0..fit.costs.len())
            .map(|id| self.search.free.contains(&id))
            .collect_vec();
        let solution = Solution::around(
            &rows.design,
            fit.clone(),
            [fitted, tested],
            (&free, min_pivot),
        );
        Ok((rows, solution))
    }

    /// Whether another value for an unknown would explain the rows as well.
    fn is_harmless(&mut self, id: usize, value: f64) -> bool {
        self.best
            .gain_over(&self.search.with(&self.best, id, value))
            <= SLACK
    }

    /// Gives some unknowns their old values for good, if the others can make up for that.
    fn hold(&mut self, ids: &[usize], status: Status) -> bool {
        let (mut trial, free) = (self.best.clone(), self.search.free.clone());
        for &id in ids {
            trial = self
                .search
                .with(&trial, id, self.parameters.unknowns[id].old);
        }
        self.search.free.retain(|id| !ids.contains(id));
        let trial = self.search.refine(trial);
        let is_harmless = self.best.gain_over(&trial) <= SLACK + ids.len() as f64 / 2.0;
        if is_harmless {
            self.best = trial;
            ids.iter().for_each(|&id| self.statuses[id] = status);
        } else {
            self.search.free = free;
        }
        is_harmless
    }

    /// Finds the range in which an unknown that few rows show explains them all. With one end, it
    /// lies in an arm of a maximum that never counts. With two and no slope, it is a threshold.
    fn bound(&mut self, id: usize, has_slope: bool) {
        let (unknown, value) = (&self.parameters.unknowns[id], self.best.fit.costs[id]);
        let mut is_harmless = |value: f64| self.is_harmless(id, value);
        let mut error = None;
        let far = [value / FAR, if value == 0.0 { FAR } else { value * FAR }]
            .map(|far| unknown.clamped(far));
        let is_open = far.map(|far| (far != value || far == 0.0) && is_harmless(far));
        let (status, value) = match is_open {
            [false, false] if has_slope => return,
            [false, false] => {
                let [low, high] = far.map(|far| unknown.bisect([value, far], &mut is_harmless));
                let error = *error.insert((high - low).abs() / 2.0);
                let middle = shortest_near(low.midpoint(high), error / 2.0);
                let mut choices = [unknown.old, unknown.clamped(middle)].into_iter();
                (
                    Status::Fitted,
                    choices.find(|&choice| is_harmless(choice)).unwrap_or(value),
                )
            }
            _ if !is_harmless(unknown.old) => (
                Status::Bounded,
                unknown.bisect([value, unknown.old], is_harmless),
            ),
            [true, true] if !has_slope => (Status::Unused, unknown.old),
            _ => (Status::Hidden, unknown.old),
        };
        self.errors.extend(error.map(|error| (id, error)));
        self.best = self.search.with(&self.best, id, value);
        self.statuses[id] = status;
        self.search.free.retain(|&own| own != id);
    }
}

/// Whether others can stand in for an unknown, exactly or to within the noise.
fn is_grouped(solution: &Solution, id: usize) -> bool {
    let alone = solution.deviation.unwrap_or(0.0) / solution.quadratic.gram[(id, id)].sqrt();
    let is_lost = |error: f64| {
        error > solution.fit.costs[id].abs() / 2.0 && (error / alone).powi(2) > MAX_INFLATION
    };
    solution.statuses[id] == Status::Grouped || solution.uncertainty(id).is_some_and(is_lost)
}
