//! The model with its new costs.

use super::{
    Error, Measurements, Status,
    costs::{Costs, Counter, Role},
    design::Design,
    fit::Solution,
    rows::Rows,
    source::{Edit, Rewrite},
};
use crate::interpret::{Arguments, InterpretError};
use itertools::Itertools;

/// Fractions are tried on about this many rows.
const TRIAL_ROWS: usize = 200;

#[derive(Debug)]
pub(super) struct Patched {
    pub costs: Costs,
    pub new: Vec<Rewrite>,
}

impl Patched {
    /// The fit takes a fraction of an amount to be exact, but the model rounds it down. So each
    /// fraction is tried against its simple neighbours, as the model would work them out.
    pub fn new(
        costs: Costs,
        solution: &Solution,
        measurements: &Measurements,
        rows: &Rows,
    ) -> Result<Self, Error> {
        let mut patched = Self {
            costs,
            new: solution.new.clone(),
        };
        let trial = solution
            .fitted_rows
            .iter()
            .step_by(solution.fitted_rows.len().div_ceil(TRIAL_ROWS));
        let loss = |patched: &Self| -> Result<f64, Error> {
            let chosen = trial.clone().map(|&row| rows.usable[row]);
            let design = Rows::count(measurements, chosen, patched.counter())?.design;
            Ok(solution.fit.loss_of(&design, &patched.values()))
        };
        for id in 0..patched.new.len() {
            let is_open = (patched.costs.unknowns[id].role, solution.statuses[id])
                == (Role::Factor, Status::Fitted);
            if !is_open || matches!(patched.new[id], Rewrite::Scale(_, 1)) {
                continue;
            }
            let mut best = (loss(&patched)?, patched.new[id]);
            for fraction in neighbours(solution.fit.costs[id]) {
                patched.new[id] = fraction;
                let loss = loss(&patched)?;
                // One that is barely better is no reason to leave a simpler one.
                if loss < best.0 - 1.0 {
                    best = (loss, fraction);
                }
            }
            patched.new[id] = best.1;
        }
        Ok(patched)
    }

    /// Gives a cost its old value again.
    pub fn revert(&mut self, id: usize) {
        self.new[id] = Rewrite::Number(self.costs.unknowns[id].old);
    }

    /// How many costs change.
    pub fn changed(&self) -> usize {
        let pairs = self.values().into_iter().zip(self.costs.old());
        pairs.filter(|(new, old)| new != old).count()
    }

    fn values(&self) -> Vec<f64> {
        self.new.iter().map(|new| new.value()).collect()
    }

    /// One that rounds down where the patched model divides.
    fn counter(&self) -> Counter<'_> {
        let mut counter = Counter::new(&self.costs);
        for (fraction, &new) in counter.fractions.iter_mut().zip(&self.new) {
            if let Rewrite::Scale(above, below @ 2..) = new {
                *fraction = Some((above, below));
            }
        }
        counter
    }

    pub fn predictions(&self, measurements: &Measurements, rows: &Rows) -> Result<Vec<f64>, Error> {
        let (counter, values) = (self.counter(), self.values());
        let predicted = match counter.fractions.iter().any(Option::is_some) {
            true => Rows::count(measurements, rows.usable.iter().copied(), counter)?
                .design
                .values(&values),
            false => rows.design.values(&values),
        };
        Ok(predicted.into_iter().map(f64::round).collect())
    }

    pub fn predict(&self, arguments: &Arguments) -> Result<u64, InterpretError> {
        let (mut counter, mut design) = (self.counter(), Design::new(self.new.len()));
        counter.count(arguments)?;
        design.push(&counter, 1.0);
        match design.values(&self.values())[0].round() {
            total if total < u64::MAX as f64 => Ok(total as u64),
            _ => Err(self.costs.model.faults[0].error().into()),
        }
    }

    pub fn edits(&self) -> Result<Vec<Edit<'_>>, Error> {
        let changed = self
            .costs
            .unknowns
            .iter()
            .zip(&self.new)
            .filter(|(unknown, new)| new.value() != unknown.old as f64);
        let edits = changed.map(|(unknown, &rewrite)| match rewrite {
            Rewrite::Number(value) if value > unknown.max => Err(Error::TooLarge {
                place: format!("{}:{}", unknown.file, unknown.extent.start.0),
                name: unknown.name.clone(),
                value,
                max: unknown.max,
            }),
            _ => Ok(Edit {
                extent: unknown.extent,
                text: &unknown.text,
                rewrite,
            }),
        });
        edits.collect()
    }
}

/// The fractions on either side of a value, the simplest first.
fn neighbours(value: f64) -> impl Iterator<Item = Rewrite> {
    let around = move |below: u64| [0, 1].map(|up| ((value * below as f64) as u64 + up, below));
    let fractions = (1..=10).chain([16, 20, 32]).flat_map(around);
    let reduced = fractions.map(|(above, below)| num_rational::Ratio::new(above, below).into_raw());
    reduced
        .unique()
        .map(|(above, below)| Rewrite::Scale(above, below))
}
