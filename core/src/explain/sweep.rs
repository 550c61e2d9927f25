//! A model's cost over every combination of some inputs' values.

use super::json;
use crate::{
    Amount, Argument, Failure, Value,
    batch::{
        Points,
        rows::{Reader, Unread},
    },
    description::Type,
    interpret::{Arguments, InterpretError, text},
    report::{Cell, Mark, Plot, Series, Table},
};
use itertools::Itertools;
use serde::{Serialize, Serializer};
use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

/// The most combinations that a sweep may have, unless its file alone has more rows.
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
    rows: Option<Rows>,
}

/// The rows of a file, each of which is combined with the axes.
#[derive(Clone, Debug)]
struct Rows {
    points: Points<'static>,
    /// What they gave. An empty text stands where a row gave nothing.
    columns: Vec<Axis>,
}

#[derive(Clone, Debug)]
struct Axis {
    name: String,
    inputs: Range<usize>,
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
    /// A file does not hold rows of the model's arguments.
    #[error("{place}: {problem}")]
    Read {
        /// The file, and the line if one is to blame.
        place: String,
        /// What is wrong there.
        problem: String,
    },
}

impl Sweep {
    /// A sweep that varies nothing yet.
    pub fn new(arguments: Arguments) -> Self {
        Self {
            arguments,
            axes: Vec::new(),
            rows: None,
        }
    }

    /// The values of the inputs that do not vary.
    pub fn arguments(&mut self) -> &mut Arguments {
        &mut self.arguments
    }

    /// Varies an input. Those that are added later vary faster. A field that is given after its
    /// struct holds for each value of the struct.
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
        let invalid = |problem| InterpretError::invalid(name, problem);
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
                self.forget(name)?
                    .arguments
                    .set_value(name, value.clone())?;
                Ok(self)
            }
            _ => self.vary_values(name, all),
        }
    }

    /// Drops the axes that a new value for a name replaces.
    fn forget(&mut self, name: &str) -> Result<&mut Self, InterpretError> {
        let (_, inputs) = self.arguments.locate(name)?;
        self.axes
            .retain(|axis| axis.inputs.start < inputs.start || axis.inputs.end > inputs.end);
        Ok(self)
    }

    fn vary_values(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<&mut Self, SweepError> {
        self.forget(name)?;
        let (ty, inputs) = self.arguments.locate(name)?;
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
            .map_err(|it| InterpretError::invalid(name, it))?;
        if values.len() > room {
            return Err(SweepError::TooLarge);
        }
        let axis = Axis {
            values,
            ..Axis::new(name, ty, inputs)
        };
        if let Some(first) = axis.values.first() {
            self.arguments.set_value(name, first.clone())?;
        }
        self.axes.push(axis);
        Ok(self)
    }

    /// Takes the rows of a CSV or JSON Lines file, which messages call `name`, as the slowest axis.
    ///
    /// Columns or keys are named after the parameters. It gives the others, which it ignores. The
    /// values that were given before this call serve where a row has none.
    pub fn read_rows(&mut self, name: &str, text: &str) -> Result<BTreeSet<String>, SweepError> {
        let mut points = Points::new(self.arguments.clone(), 0);
        let (mut columns, nothing) = (Vec::<Axis>::new(), Value::Text("".into()));
        let reader = Reader {
            defaults: &self.arguments,
            is_measured: false,
        };
        let ignored = reader.read(name, text, &mut |row| {
            for (heading, value) in &row.cells {
                let known = columns.iter().position(|it| it.inputs == heading.inputs);
                let at = known.unwrap_or_else(|| {
                    columns.push(Axis::new(
                        &heading.name,
                        &heading.ty,
                        heading.inputs.clone(),
                    ));
                    columns.len() - 1
                });
                columns[at].values.resize(points.len(), nothing.clone());
                columns[at].values.push(value.clone());
            }
            points.push(&row.arguments)
        });
        let ignored =
            ignored.map_err(|Unread { place, problem }| SweepError::Read { place, problem })?;
        let unfit = |problem| SweepError::Read {
            place: name.to_owned(),
            problem,
        };
        if points.is_empty() {
            return Err(unfit("there are no rows".to_owned()));
        }
        for column in &mut columns {
            column.values.resize(points.len(), nothing.clone());
            let covers = |axis: &&Axis| column.inputs.clone().all(|it| axis.inputs.contains(&it));
            if let Some(axis) = self.axes.iter().find(covers) {
                let (column, axis) = (&column.name, &axis.name);
                return Err(unfit(format!(
                    "the rows give `{column}`, so `{axis}` cannot vary too"
                )));
            }
        }
        columns.sort_by_key(|it| (it.inputs.start, Reverse(it.inputs.end)));
        self.rows = Some(Rows { points, columns });
        Ok(ignored)
    }

    /// Evaluates every combination.
    pub fn run(&self) -> Result<Swept, SweepError> {
        let mut points = match &self.rows {
            Some(rows) => rows.points.clone(),
            None => Points::new(self.arguments.clone(), 1),
        };
        let most = MAX_POINTS.max(points.len());
        for axis in &self.axes {
            points.cross(&axis.name, axis.values.clone())?;
            if points.len() > most {
                return Err(SweepError::TooLarge);
            }
        }
        Ok(Swept {
            costs: points.amounts()?,
            sweep: self.clone(),
        })
    }

    /// The file's columns, and then the axes.
    fn shown(&self) -> impl Iterator<Item = &Axis> {
        self.rows
            .iter()
            .flat_map(|rows| &rows.columns)
            .chain(&self.axes)
    }

    /// The value of each of those, at each point.
    fn points(&self) -> impl Iterator<Item = Vec<&Value>> {
        let rows = self.rows.as_ref().map_or(1, |rows| rows.points.len());
        (0..rows).flat_map(move |row| {
            let axes = self.axes.iter().map(|axis| &axis.values);
            axes.multi_cartesian_product().map(move |point| {
                let columns = self.rows.iter().flat_map(|rows| &rows.columns);
                columns.map(|it| &it.values[row]).chain(point).collect()
            })
        })
    }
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
        (Type::Float, Some((start, rest))) => {
            Ok(Box::new(text::float_range(start, rest)?.map(Value::Float)))
        }
        _ if one.is_ok() || item != "all" => one,
        (Type::Enum { variants, .. }, _) => {
            let values: Vec<_> = variants.iter().cloned().map(Value::Variant).collect();
            Ok(Box::new(values.into_iter()))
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
    /// One with no values yet.
    fn new(name: &str, ty: &Type, inputs: Range<usize>) -> Self {
        let presets = match ty {
            Type::Record { presets, .. } => presets.all(),
            _ => Vec::new(),
        };
        Self {
            name: name.to_owned(),
            inputs,
            values: Vec::new(),
            presets: presets
                .into_iter()
                .map(|(name, value)| (name.to_lowercase(), value))
                .collect(),
        }
    }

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
            Value::Text(text) if text.is_empty() => Cell::Empty,
            Value::Text(text) => Cell::from(&*text),
            other => other.to_string().into(),
        }
    }
}

impl Swept {
    fn rows(&self) -> impl Iterator<Item = (Vec<&Value>, Result<Amount, &Failure>)> {
        self.sweep
            .points()
            .zip(self.costs.iter().map(|cost| cost.as_ref().copied()))
    }

    fn unit(&self) -> String {
        self.sweep.arguments.model().unit.to_string()
    }

    /// The model.
    pub fn model(&self) -> &crate::Model {
        self.sweep.arguments.model()
    }

    /// A row for each combination.
    pub fn table(&self) -> Table {
        let refused = self
            .costs
            .iter()
            .any(Result::is_err)
            .then(|| "refused".to_owned());
        let names = self.sweep.shown().map(|axis| axis.name.clone());
        let mut table = Table::new(names.chain([self.unit()]).chain(refused));
        for (point, cost) in self.rows() {
            let reason = cost.err().map(|error| error.reason().into());
            table.push(
                self.sweep
                    .shown()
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
        let axes = self.sweep.shown().collect_vec();
        let numeric = axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| matches!(axis.values[..], [Value::Number(_), ..]));
        let (along, axis) = numeric
            .rev()
            .max_by_key(|(_, axis)| {
                axis.values
                    .iter()
                    .filter_map(Value::number)
                    .unique()
                    .count()
            })
            .ok_or(SweepError::Unplottable)?;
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
            if line == MAX_SERIES {
                return Err(SweepError::Unplottable);
            }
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
            let arguments = self.sweep.shown().zip(point);
            let arguments: serde_json::Value = arguments
                .filter(|(_, value)| !matches!(value, Value::Text(text) if text.is_empty()))
                .map(|(axis, value)| (&*axis.name, json(&axis.shown(value))))
                .collect();
            let mut row =
                serde_json::json!({"arguments": arguments, "cost": cost.ok(), "refused": null});
            if let Err(failure) = cost {
                (row["refused"], row["line"]) = (failure.reason().into(), failure.line().into());
            }
            row
        }))
    }
}
