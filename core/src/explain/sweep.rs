//! A model's cost over every combination of some inputs' values.

use super::json;
use crate::{
    Amount, Argument, Failure, Value,
    description::Type,
    interpret::{Arguments, InterpretError, text},
    report::{Cell, Mark, Plot, Series, Table},
};
use itertools::Itertools;
use serde::{Serialize, Serializer};

/// The most combinations that a sweep may have.
pub const MAX_POINTS: usize = 1_000_000;
/// The most lines that a plot may have.
const MAX_SERIES: usize = 14;

/// The inputs to vary, and values for the others.
///
/// ```
/// use cyclecast::{estimators::ctc_alpha, explain::Sweep, interpret::Arguments};
///
/// let mut sweep = Sweep::new(Arguments::new(ctc_alpha::MODEL));
/// sweep.parse("steps", "1")?.parse("symbols", "10..=30:10")?.parse("final_blank", "false")?;
/// assert_eq!(sweep.run()?.costs, [440, 880, 1320].map(|cost| Ok(cost.into())));
/// # Ok::<(), cyclecast::explain::SweepError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    arguments: Arguments,
    axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
struct Axis {
    name: String,
    /// The first input that it sets.
    input: usize,
    values: Vec<Value>,
    presets: Vec<(String, Value)>,
}

/// A sweep cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// A name or a value is wrong or missing.
    #[error(transparent)]
    Arguments(#[from] InterpretError),
    /// It is too large.
    #[error(
        "the sweep has more than {MAX_POINTS} points: give a range a step, as in `0..=1e9:1e6`"
    )]
    TooLarge,
    /// It has nothing to put on a plot's axis, or too many lines.
    #[error(
        "a plot needs a range of numbers, and at most {MAX_SERIES} combinations of the other ranges"
    )]
    Unplottable,
}

impl Sweep {
    /// A sweep that varies nothing yet.
    pub fn new(arguments: Arguments) -> Self {
        Self {
            arguments,
            axes: Vec::new(),
        }
    }

    /// The values of the inputs that do not vary.
    pub fn arguments(&mut self) -> &mut Arguments {
        &mut self.arguments
    }

    /// Varies an input. Those that are added later vary faster.
    pub fn vary(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item: Argument>,
    ) -> Result<&mut Self, SweepError> {
        self.vary_values(name, values.into_iter().map(Argument::into_value))
    }

    /// Varies an input over `1..=64`, `0..4096:64`, `half,float` or, for all variants, `all`.
    /// A single value fixes it.
    pub fn parse(&mut self, name: &str, values: &str) -> Result<&mut Self, SweepError> {
        let (ty, _) = self.arguments.locate(name)?;
        let is_one = matches!(ty, Type::List { .. } | Type::Tuple(_) | Type::Text)
            && !values.starts_with(['[', '(']);
        let invalid = |problem| InterpretError::Invalid {
            name: name.to_owned(),
            problem,
        };
        if matches!(ty, Type::Number { .. } | Type::Float) {
            text::not_grouped(values).map_err(invalid)?;
        }
        let mut all = Vec::new();
        for item in if is_one {
            vec![values]
        } else {
            text::separated(values).collect()
        } {
            all.extend(
                expanded(ty, item)
                    .map_err(invalid)?
                    .take(MAX_POINTS + 1 - all.len()),
            );
        }
        match &all[..] {
            [] => Err(invalid(format!("`{values}` holds no value")).into()),
            [value] if !values.contains("..") => {
                self.arguments.set_value(name, value.clone())?;
                Ok(self)
            }
            _ => self.vary_values(name, all),
        }
    }

    fn vary_values(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<&mut Self, SweepError> {
        let (ty, inputs) = self.arguments.locate(name)?;
        self.axes.retain(|axis| axis.input != inputs.start);
        let room = MAX_POINTS
            / self
                .axes
                .iter()
                .map(|axis| axis.values.len())
                .product::<usize>()
                .max(1);
        let values = values
            .into_iter()
            .take(room + 1)
            .map(|value| text::checked(ty, value));
        let values: Vec<_> = values
            .try_collect()
            .map_err(|problem| InterpretError::Invalid {
                name: name.to_owned(),
                problem,
            })?;
        if values.len() > room {
            return Err(SweepError::TooLarge);
        }
        let presets = if let Type::Record { presets, .. } = ty {
            presets.all()
        } else {
            Vec::new()
        };
        self.axes.push(Axis {
            presets: presets
                .into_iter()
                .map(|(name, value)| (name.to_lowercase(), value))
                .collect(),
            name: name.to_owned(),
            input: inputs.start,
            values,
        });
        Ok(self)
    }

    /// Evaluates every combination.
    pub fn run(&self) -> Result<Swept, SweepError> {
        let mut arguments = self.arguments.clone();
        let costs = points(&self.axes).map(|point| {
            let varied = self.axes.iter().map(|axis| axis.input).zip(point);
            for (input, value) in varied {
                arguments.store(input, value);
            }
            match arguments.amount() {
                Err(InterpretError::Domain(error)) => Ok(Err(error)),
                other => other.map(Ok),
            }
        });
        Ok(Swept {
            costs: costs.try_collect()?,
            sweep: self.clone(),
        })
    }
}

fn points(axes: &[Axis]) -> impl Iterator<Item = Vec<&Value>> {
    axes.iter()
        .map(|axis| &axis.values)
        .multi_cartesian_product()
}

/// The values that one item of a list stands for.
fn expanded(ty: &Type, item: &str) -> Result<Box<dyn Iterator<Item = Value>>, String> {
    let one = text::parse(ty, item).map(|value| Box::new(std::iter::once(value)) as _);
    match (ty, item.split_once("..")) {
        (Type::Number { .. }, Some((start, rest))) => {
            let (numbers, step) = text::range(start, rest)?;
            let step = usize::try_from(step).unwrap_or(usize::MAX);
            Ok(Box::new(numbers.step_by(step).map(Value::Number)))
        }
        _ if one.is_ok() || item != "all" => one,
        (Type::Enum { variants, .. }, _) => {
            Ok(Box::new(variants.to_vec().into_iter().map(Value::Variant)))
        }
        (Type::Bool, _) => Ok(Box::new([false, true].map(Value::Bool).into_iter())),
        (Type::Record { presets, .. }, _) => Ok(Box::new(
            presets
                .all()
                .into_iter()
                .map(|(_, value)| value)
                .collect_vec()
                .into_iter(),
        )),
        _ => one,
    }
}

/// The result of a [`Sweep`]. It serialises as a list of rows.
#[derive(Clone, Debug)]
pub struct Swept {
    /// For each combination, in order, the cost or why it is outside the domain.
    pub costs: Vec<Result<Amount, Failure>>,
    sweep: Sweep,
}

impl Axis {
    /// A preset by its name, and any other value as it is.
    fn shown(&self, value: &Value) -> Value {
        let preset = self.presets.iter().find(|(_, own)| own == value);
        preset.map_or_else(
            || value.clone(),
            |(name, _)| Value::Text(name.as_str().into()),
        )
    }

    fn cell(&self, value: &Value) -> Cell {
        match self.shown(value) {
            Value::Number(number) => number.into(),
            Value::Text(text) => Cell::from(&*text),
            other => other.to_string().into(),
        }
    }
}

impl Swept {
    fn rows(&self) -> impl Iterator<Item = (Vec<&Value>, Result<Amount, &Failure>)> {
        points(&self.sweep.axes).zip(self.costs.iter().map(|cost| cost.as_ref().copied()))
    }

    fn unit(&self) -> String {
        self.sweep.arguments.model().unit.to_string()
    }

    /// A row for each combination.
    pub fn table(&self) -> Table {
        let refused = self
            .costs
            .iter()
            .any(Result::is_err)
            .then(|| "refused".to_owned());
        let names = self.sweep.axes.iter().map(|axis| axis.name.clone());
        let mut table = Table::new(names.chain([self.unit()]).chain(refused));
        for (point, cost) in self.rows() {
            let reason = cost
                .err()
                .map(|error| format!("{} (line {})", error.reason(), error.line()).into());
            table.push(
                self.sweep
                    .axes
                    .iter()
                    .zip(point)
                    .map(|(axis, value)| axis.cell(value))
                    .chain([cost.ok().into()])
                    .chain(reason),
            );
        }
        table
    }

    /// The cost against the longest range of numbers, with a line for each combination of the others.
    pub fn plot(&self) -> Result<Plot, SweepError> {
        let axes = &self.sweep.axes;
        let numeric = axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| matches!(axis.values[..], [Value::Number(_), ..]));
        let (along, axis) = numeric
            .rev()
            .max_by_key(|(_, axis)| axis.values.len())
            .ok_or(SweepError::Unplottable)?;
        if self.costs.len() / axis.values.len() > MAX_SERIES {
            return Err(SweepError::Unplottable);
        }
        let mut series: Vec<Series> = Vec::new();
        for (point, cost) in self.rows() {
            let others = axes
                .iter()
                .zip(&point)
                .enumerate()
                .filter(|&(position, _)| position != along);
            let name = others
                .map(|(_, (axis, value))| format!("{}={}", axis.name, axis.cell(value)))
                .join(" ");
            let line = series
                .iter()
                .position(|series| series.name == name)
                .unwrap_or_else(|| {
                    series.push(Series {
                        name,
                        mark: Mark::Line,
                        points: Vec::new(),
                    });
                    series.len() - 1
                });
            series[line].points.extend(
                point[along]
                    .number()
                    .map(|x| (x as f64, cost.map_or(f64::NAN, Amount::as_f64))),
            );
        }
        for line in series.iter_mut().filter(|line| line.points.len() == 1) {
            line.mark = Mark::Dots;
        }
        Ok(Plot {
            title: format!("{}, predicted", self.sweep.arguments.model().name),
            x_label: axis.name.clone(),
            y_label: self.unit(),
            series,
            ..Plot::default()
        })
    }
}

impl Serialize for Swept {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows().map(|(point, cost)| {
            let arguments = self.sweep.axes.iter().zip(point);
            let arguments: serde_json::Value = arguments.map(|(axis, value)| (&*axis.name, json(&axis.shown(value)))).collect();
            serde_json::json!({"arguments": arguments, "cost": cost.ok(), "refused": cost.err().map(Failure::reason), "line": cost.err().map(Failure::line)})
        }))
    }
}
