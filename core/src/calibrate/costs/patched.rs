//! Fits a model's costs, and gives the model with its new ones.

use super::{Costs, Counter};
use crate::{
    Amount, Failure,
    calibrate::{
        CalibrateError, Measurements, Status,
        advice::advise,
        design::{Count, Design},
        diff::{Edit, is_operand},
        fit::Solution,
        rows::Rows,
        subject::{Estimate, Subject},
        unknown::{Notation, Rewrite, Unknown},
    },
    description::{FaultId, NumberKind},
    interpret::{Arguments, InterpretError},
};
use itertools::Itertools;

/// Fractions are tried on about this many rows.
const TRIAL_ROWS: usize = 200;

impl Costs {
    /// `held` has the value of each unknown that must not move.
    pub fn fit(
        self,
        measurements: &Measurements,
        held: &[Option<f64>],
    ) -> Result<Estimate, CalibrateError> {
        let rows = Rows::count(
            measurements,
            0..measurements.len(),
            &mut Counter::new(&self),
        )?;
        let mut solution = Solution::find(&rows.design, &self.unknowns, held);
        let advice = advise(
            &mut Counter::new(&self),
            measurements,
            &rows.usable,
            &solution,
        );
        let has_open_group = solution.settle_groups(&self.unknowns, &advice.within_reach);
        self.try_fractions(&mut solution, measurements, &rows)?;
        Ok(Estimate {
            subject: Box::new(self),
            rows,
            solution,
            advice,
            has_open_group,
        })
    }

    /// The fit takes a fraction of an amount to be exact, but the model rounds it down. So each
    /// fraction is tried against its simple neighbours, as the model would work them out.
    fn try_fractions(
        &self,
        solution: &mut Solution,
        measurements: &Measurements,
        rows: &Rows,
    ) -> Result<(), CalibrateError> {
        let Solution {
            fit,
            fitted_rows,
            statuses,
            new,
            ..
        } = solution;
        let trial = fitted_rows
            .iter()
            .step_by(fitted_rows.len().div_ceil(TRIAL_ROWS));
        let loss = |new: &[Rewrite]| -> Result<f64, CalibrateError> {
            let chosen = trial.clone().map(|&row| rows.usable[row]);
            let design = Rows::count(measurements, chosen, &mut self.counter(new))?.design;
            Ok(fit.loss_of(&design, &values(new)))
        };
        for id in statuses
            .iter()
            .positions(|&status| status == Status::Fitted)
        {
            if !matches!(new[id], Rewrite::Scale(_, 2..)) {
                continue;
            }
            let mut best = (loss(new)?, new[id]);
            for fraction in neighbours(fit.costs[id]) {
                new[id] = fraction;
                let loss = loss(new)?;
                // One that is barely better is no reason to leave a simpler one.
                if loss < best.0 - 1.0 {
                    best = (loss, fraction);
                }
            }
            new[id] = best.1;
        }
        Ok(())
    }

    fn counter(&self, new: &[Rewrite]) -> Counter<'_> {
        Counter::rounding(self, new.iter().map(|&new| fraction(new)).collect())
    }
}

impl Subject for Costs {
    fn unknowns(&self) -> &[Unknown] {
        &self.unknowns
    }

    fn predictions(
        &self,
        new: &[Rewrite],
        measurements: &Measurements,
        rows: &Rows,
    ) -> Result<Vec<f64>, CalibrateError> {
        let mut predicted = match new.iter().any(|&new| fraction(new).is_some()) {
            true => Rows::count(
                measurements,
                rows.usable.iter().copied(),
                &mut self.counter(new),
            )?
            .design
            .values(&values(new)),
            false => rows.design.values(&values(new)),
        };
        if self.model.kind() == NumberKind::Integer {
            predicted
                .iter_mut()
                .for_each(|value| *value = value.round());
        }
        Ok(predicted)
    }

    fn predict(&self, new: &[Rewrite], arguments: &Arguments) -> Result<Amount, InterpretError> {
        let mut design = Design::new(new.len());
        design.push(self.counter(new).count(arguments, None)?, 1.0);
        match (self.model.kind(), design.values(&values(new))[0]) {
            (NumberKind::Float, total) => Ok(Amount::Fraction(total)),
            (NumberKind::Integer, total) if total < u64::MAX as f64 => {
                Ok(Amount::Whole(total.round() as u64))
            }
            (NumberKind::Integer, _) => Err(Failure::new(&self.model, FaultId::TOTAL).into()),
        }
    }

    fn edits(&self, new: &[Rewrite]) -> Vec<Edit> {
        let all = || self.unknowns.iter().zip(new);
        let is_changed = |(unknown, new): &(&Unknown, &Rewrite)| new.value() != unknown.old;
        let (converted, plain): (Vec<_>, Vec<_>) = all()
            .filter(is_changed)
            .partition(|(it, _)| matches!(it.notation, Notation::Convertible(_)));
        let mut edits = plain
            .into_iter()
            .filter_map(|(unknown, &new)| unknown.edit(new))
            .collect_vec();
        let is_converted = |term: &(_, _)| {
            converted
                .iter()
                .any(|(it, _)| it.extent.as_ref() == Some(&term.0))
        };
        for term in self
            .integer_sums
            .iter()
            .filter(|sum| sum.iter().any(is_converted))
            .flatten()
        {
            let (extent, text) = term;
            let own = converted
                .iter()
                .find(|(it, _)| it.extent.as_ref() == Some(extent));
            match own {
                Some((unknown, new)) => edits.extend(unknown.edit(**new)),
                // The term may have edits inside it.
                None if is_operand(text) => edits.push(Edit::after(extent, " as f64")),
                None => edits.extend([Edit::before(extent, "("), Edit::after(extent, ") as f64")]),
            }
        }
        edits
    }
}

fn values(new: &[Rewrite]) -> Vec<f64> {
    new.iter().map(|new| new.value()).collect()
}

fn fraction(new: Rewrite) -> Option<(u64, u64)> {
    match new {
        Rewrite::Scale(above, below @ 2..) => Some((above, below)),
        Rewrite::Scale(..) | Rewrite::Number(_) => None,
    }
}

/// The fractions on either side of a value, the simplest first.
fn neighbours(value: f64) -> impl Iterator<Item = Rewrite> {
    let around = move |below: u64| [0, 1].map(|up| ((value * below as f64) as u64 + up, below));
    let fractions = (1..=10).chain([16, 20, 32]).flat_map(around);
    let reduced = fractions.unique_by(|&(above, below)| (above as f64 / below as f64).to_bits());
    reduced.map(|(above, below)| Rewrite::Scale(above, below))
}
