//! Fits parameters, fields and constants, on which a model may depend in any way.
//!
//! The model is only ever evaluated, by the interpreter, with other values for these numbers. So
//! whatever the language has can be fitted through. Around the best values each row is then taken
//! to be linear in them, which gives the standard errors, the groups and the advice just as it does
//! for costs.

mod numbers;
mod search;
mod select;
mod settle;
mod variant;

use super::{
    CalibrateError, Measurements,
    diff::{Change, Edit},
    rows::Rows,
    subject::Subject,
    unknown::{Rewrite, Unknown},
};
use crate::{
    Amount, Model,
    description::{ConstantId, eval::Machine},
    interpret::{Arguments, InterpretError},
};
pub(super) use numbers::first_guess;
use variant::Variant;

/// The numbers to fit.
#[derive(Debug)]
pub(super) struct Parameters {
    model: Model,
    unknowns: Vec<Unknown>,
    /// For each that a struct literal takes from its `..BASE`, the name of the field to add.
    new_fields: Vec<Option<String>>,
    /// Each place where the model reads one of them, or what may be computed from one.
    slots: Vec<Slot>,
}

/// A number inside an input or a constant.
#[derive(Clone, Debug)]
struct Slot {
    holder: Holder,
    /// The positions of the fields and items that lead to it.
    part: Vec<usize>,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Unknown(usize),
    /// A part of the value of a constant's formula.
    Formula(Model, Vec<usize>),
}

#[derive(Clone, Debug, PartialEq)]
enum Holder {
    Input(usize),
    Constant(Model, ConstantId),
}

impl Parameters {
    fn rewritten(&self, new: &[Rewrite]) -> Variant {
        self.variant(&new.iter().map(|new| new.value()).collect::<Vec<_>>())
    }
}

impl Subject for Parameters {
    fn unknowns(&self) -> &[Unknown] {
        &self.unknowns
    }

    fn fits_input(&self, input: usize) -> bool {
        let is_it = |slot: &Slot| {
            slot.holder == Holder::Input(input)
                && slot.part.is_empty()
                && matches!(slot.source, Source::Unknown(_))
        };
        self.slots.iter().any(is_it)
    }

    /// A row outside the model's domain gives 0.
    fn predictions(
        &self,
        new: &[Rewrite],
        measurements: &Measurements,
        rows: &Rows,
    ) -> Result<Vec<f64>, CalibrateError> {
        let (variant, mut machine) = (self.rewritten(new), Machine::with(()));
        let mut arguments = measurements.arguments(0);
        let predicted = rows.usable.iter().map(|&row| {
            measurements.change(&mut arguments, row);
            let amount = variant.amount(&mut machine, &mut arguments, measurements.routes(row));
            amount.map_or(0.0, Amount::as_f64)
        });
        Ok(predicted.collect())
    }

    fn predict(&self, new: &[Rewrite], arguments: &Arguments) -> Result<Amount, InterpretError> {
        self.rewritten(new)
            .amount(&mut Machine::with(()), &mut arguments.clone(), None)
    }

    fn edits(&self, new: &[Rewrite]) -> Vec<Edit> {
        let all = self.unknowns.iter().zip(new).zip(&self.new_fields);
        let edits = all
            .filter(|((unknown, new), _)| new.value() != unknown.old)
            .filter_map(|((unknown, &new), field)| {
                let mut edit = unknown.edit(new)?;
                if let (Some(field), Change::Number(number)) = (field, &edit.change) {
                    edit = Edit::before(&edit.extent, &format!("{field}: {number}, "));
                }
                Some(edit)
            });
        edits.collect()
    }
}
