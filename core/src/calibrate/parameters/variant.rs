//! The model with other values for the numbers that are fitted.

use super::{Holder, Parameters, Source};
use crate::{
    Amount, Model, Value,
    calibrate::{
        design::{Count, Counts, Term},
        measurements::cost_along,
        unknown::{Notation, Unknown},
    },
    description::{Definition, LevelId, eval::Machine},
    interpret::{Arguments, Breakdown, InterpretError, value},
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Slopes are taken over this part of a value. Over much less, they would see the single steps of
/// a `ceil` and not its trend.
const SLOPE_STEP: f64 = 0.01;

pub struct Variant {
    values: Vec<f64>,
    /// With its constants changed, and those of all that it calls.
    model: Model,
    /// The inputs that change, each with the part that does and its value.
    inputs: Vec<(usize, Vec<usize>, f64)>,
    /// Why a constant can no longer be computed.
    failure: Option<InterpretError>,
}

/// Gives functions the constants that some values of the unknowns imply.
struct Relinker<'a> {
    parameters: &'a Parameters,
    values: &'a [f64],
    functions: FxHashMap<Model, Model>,
    /// The value of each formula that has changed.
    formulas: FxHashMap<Model, Option<Value>>,
    failure: Option<InterpretError>,
}

impl Parameters {
    pub(super) fn variant(&self, values: &[f64]) -> Variant {
        let mut relinker = Relinker {
            parameters: self,
            values,
            functions: FxHashMap::default(),
            formulas: FxHashMap::default(),
            failure: None,
        };
        let inputs = self.slots.iter().filter_map(|slot| match slot.holder {
            Holder::Input(input) => {
                Some((input, slot.part.clone(), relinker.number(&slot.source)?))
            }
            Holder::Constant(..) => None,
        });
        Variant {
            inputs: inputs.collect(),
            values: values.to_vec(),
            model: relinker.function(&self.model),
            failure: relinker.failure,
        }
    }
}

impl Relinker<'_> {
    /// A slot's number, unless it stays as it is.
    fn number(&mut self, source: &Source) -> Option<f64> {
        let (formula, part) = match source {
            Source::Unknown(id) => return Some(self.values[*id]),
            Source::Formula(formula, part) => (formula, part),
        };
        if !self.formulas.contains_key(formula) {
            let changed = Some(self.function(formula)).filter(|changed| changed != formula);
            let result = changed
                .map(|changed| value(&changed, Vec::new()))
                .transpose();
            self.failure = self.failure.take().or(result.clone().err());
            self.formulas
                .insert(formula.clone(), result.unwrap_or(None));
        }
        let whole = self.formulas[formula].as_ref()?;
        let number = part.iter().fold(whole, |value, &at| &value.parts()[at]);
        number
            .float()
            .or(number.number().map(|number| number as f64))
    }

    fn function(&mut self, function: &Model) -> Model {
        if let Some(relinked) = self.functions.get(function) {
            return relinked.clone();
        }
        let callees: Vec<_> = function
            .callees
            .iter()
            .map(|callee| Some(self.function(callee.as_ref()?)))
            .collect();
        let mut changed = (callees != function.callees).then(|| Definition {
            callees,
            ..Definition::clone(function)
        });
        for slot in &self.parameters.slots {
            if let Holder::Constant(owner, constant) = &slot.holder
                && owner == function
                && let Some(number) = self.number(&slot.source)
            {
                let definition = changed.get_or_insert_with(|| Definition::clone(function));
                set(
                    &mut definition.constants[constant.index()].value,
                    &slot.part,
                    number,
                );
            }
        }
        let relinked = changed.map_or(function.clone(), Model::from);
        self.functions.insert(function.clone(), relinked.clone());
        relinked
    }
}

impl Variant {
    /// What the sites at the ends of some routes cost, or else the whole model. The arguments get
    /// this variant's values.
    pub fn amount(
        &self,
        machine: &mut Machine,
        arguments: &mut Arguments,
        routes: Option<&[Vec<LevelId>]>,
    ) -> Result<Amount, InterpretError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        for (input, part, number) in &self.inputs {
            let own = &arguments.inputs()[*input];
            if let Some(mut value) = own.value.clone().or_else(|| super::first_guess(&own.ty)) {
                set(&mut value, part, *number);
                arguments.store(*input, &value);
            }
        }
        if let Some(routes) = routes {
            return Ok(cost_along(
                &Breakdown::of(&self.model, arguments.values()?)?,
                routes,
            ));
        }
        let value = machine.evaluate(&self.model, arguments.values()?);
        let value = value.map_err(|stop| InterpretError::stopped(*stop, &self.model))?;
        let amount = value
            .float()
            .map(Amount::Fraction)
            .or(value.number().map(Amount::Whole));
        amount.ok_or_else(|| InterpretError::NoNumber(self.model.name.clone()))
    }
}

/// Replaces a number inside a value.
fn set(value: &mut Value, part: &[usize], number: f64) {
    match (value, part) {
        (Value::Number(own), []) => *own = number as u64,
        (Value::Float(own), []) => *own = number,
        (Value::List(parts) | Value::Record(_, parts), [at, rest @ ..]) if *at < parts.len() => {
            set(&mut Arc::make_mut(parts)[*at], rest, number);
        }
        // A shorter list lacks it.
        _ => {}
    }
}

impl Unknown {
    /// The nearest value that its type holds.
    pub(super) fn clamped(&self, value: f64) -> f64 {
        match self.notation {
            Notation::Integer(max) => value.round().clamp(0.0, max as f64),
            Notation::Float | Notation::Convertible(_) => value,
        }
    }

    /// The values a small step towards 0 and away from it. They do not cross it.
    pub(super) fn around(&self, value: f64) -> [f64; 2] {
        let step = match self.is_whole() {
            true => (value * SLOPE_STEP).round().max(1.0),
            false => self.size(value) * SLOPE_STEP,
        };
        // A divisor must not become 0.
        let lower = if value.abs() > step.abs() {
            value - step
        } else {
            value
        };
        [lower, self.clamped(value + step)]
    }

    /// A value, or what to try in its place if it is 0, from which no factor leads anywhere.
    pub(super) fn size(&self, value: f64) -> f64 {
        [value, self.old]
            .into_iter()
            .find(|&size| size != 0.0)
            .unwrap_or(1.0)
    }
}

/// Each row as a linear function of the unknowns, near some values.
pub struct Slopes {
    centre: Variant,
    /// For each unknown, the model on either side.
    sides: Vec<[Variant; 2]>,
    machine: Machine,
    scratch: Option<Arguments>,
    counts: Counts,
}

impl Slopes {
    pub fn new(parameters: &Parameters, values: &[f64]) -> Self {
        let sides = parameters.unknowns.iter().enumerate().map(|(id, unknown)| {
            unknown.around(values[id]).map(|side| {
                let mut values = values.to_vec();
                values[id] = side;
                parameters.variant(&values)
            })
        });
        Self {
            centre: parameters.variant(values),
            sides: sides.collect(),
            machine: Machine::with(()),
            scratch: None,
            counts: Counts::default(),
        }
    }
}

impl Count for Slopes {
    fn unknowns(&self) -> usize {
        self.sides.len()
    }

    fn count(
        &mut self,
        given: &Arguments,
        routes: Option<&[Vec<LevelId>]>,
    ) -> Result<&Counts, InterpretError> {
        // This spares a copy of every name for each row.
        let arguments = self.scratch.get_or_insert_with(|| given.clone());
        for (at, input) in given.inputs().iter().enumerate() {
            if let Some(value) = &input.value {
                arguments.store(at, value);
            }
        }
        let mut at = |variant: &Variant| {
            variant
                .amount(&mut self.machine, arguments, routes)
                .map(Amount::as_f64)
        };
        let centre = at(&self.centre)?;
        self.counts.terms.clear();
        self.counts.offset = centre;
        for (id, sides) in self.sides.iter().enumerate() {
            let value = self.centre.values[id];
            let [low, high] = sides
                .each_ref()
                .map(|side| at(side).map_or((value, centre), |amount| (side.values[id], amount)));
            if low.1 != high.1 {
                let times = (high.1 - low.1) / (high.0 - low.0);
                self.counts.terms.push(Term {
                    id: id as u32,
                    times,
                });
                self.counts.offset -= times * value;
            }
        }
        Ok(&self.counts)
    }

    fn steps(&self) -> u64 {
        self.machine.steps * (2 * self.sides.len() as u64 + 1)
    }
}
