//! Reads measurements from CSV and JSON Lines.

use super::Measurements;
use crate::{
    Estimates, Param, Value,
    calibrate::CalibrateError,
    description::Type,
    interpret::{Arguments, InterpretError, text},
    sheet::{Row, Sheet},
    suggest::plain,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value as Json;
use std::{borrow::Cow, ops::Range};

/// What a measurement may be called, besides the model's unit.
const MEASURED: [&str; 4] = ["cycles", "measured", "measuredcycles", "cyclecount"];

/// What a column or a key gives.
#[derive(Clone, PartialEq)]
enum Meaning {
    Measured,
    Inputs(Type, Range<usize>),
}

/// A key, which is copied only if it has an escape.
#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Measurements {
    /// Adds the rows of a CSV or JSON Lines file, which messages call `name`.
    ///
    /// Columns or keys are named after the parameters, and the measurement is `cycles`, `measured`
    /// or the model's unit. Others are ignored.
    pub fn read(&mut self, name: &str, text: &str) -> Result<(), CalibrateError> {
        let text = text.trim_start_matches('\u{feff}');
        let read = match is_json(text) {
            true => self.read_json_lines(name, text),
            false => self.read_sheet(name, text),
        };
        read.map_err(|(line, problem)| CalibrateError::Read {
            place: if line == 0 {
                name.to_owned()
            } else {
                format!("{name}:{line}")
            },
            problem,
        })
    }

    fn meaning(&self, name: &str) -> Result<Option<Meaning>, InterpretError> {
        let is_measured =
            || MEASURED.contains(&&*plain(name)) || plain(name) == plain(&self.model().unit);
        match self.defaults.locate(name) {
            Ok((ty, inputs)) => Ok(Some(Meaning::Inputs(ty.clone(), inputs))),
            Err(InterpretError::Unknown { .. }) => Ok(is_measured().then_some(Meaning::Measured)),
            Err(error) => Err(error),
        }
    }

    /// The name to suggest for the measurement.
    fn measured_name(&self) -> String {
        let unit = self.model().unit.clone();
        if self.meaning(&unit) == Ok(Some(Meaning::Measured)) {
            unit
        } else {
            "measured".to_owned()
        }
    }

    /// The known columns. A struct comes before its fields, which may then change it.
    fn columns(&self, header: &[String]) -> Result<Vec<(usize, Meaning)>, String> {
        let mut columns = Vec::<(usize, Meaning)>::new();
        for (column, name) in header.iter().enumerate().filter(|(_, name)| is_name(name)) {
            let Some(meaning) = self.meaning(name).map_err(|error| error.to_string())? else {
                continue;
            };
            if let Some((earlier, _)) = columns.iter().find(|(_, other)| *other == meaning) {
                return Err(format!(
                    "the columns `{}` and `{name}` give the same thing: remove or rename one",
                    header[*earlier]
                ));
            }
            columns.push((column, meaning));
        }
        let listed = || {
            header
                .iter()
                .map(|name| format!("`{}`", name.escape_debug()))
                .join(", ")
        };
        if columns
            .iter()
            .all(|(_, meaning)| *meaning != Meaning::Measured)
        {
            return Err(format!(
                "no column is named `{}`: the header has {}",
                self.measured_name(),
                listed()
            ));
        }
        let is_given = |at| {
            columns.iter().any(|(_, meaning)| matches!(meaning, Meaning::Inputs(_, inputs) if inputs.contains(&at)))
        };
        let inputs = self.defaults.inputs().iter().enumerate();
        let missing = inputs.filter(|&(at, input)| input.value.is_none() && !is_given(at));
        let missing = missing
            .map(|(_, input)| format!("`{}`", input.name))
            .join(", ");
        if !missing.is_empty() {
            return Err(format!(
                "there is no column, and no value for all rows, for {missing}: the header has {}",
                listed()
            ));
        }
        columns.sort_by_key(|(_, meaning)| meaning.order());
        Ok(columns)
    }

    fn read_sheet(&mut self, name: &str, text: &str) -> Result<(), (u64, String)> {
        // Every cell near the top is tried, and a full search for each would take most of a small job.
        let parts = self
            .defaults
            .inputs()
            .iter()
            .flat_map(|input| input.name.split('.'));
        let words: FxHashSet<_> = parts
            .chain(MEASURED)
            .chain([&*self.model().unit])
            .map(plain)
            .collect();
        let is_known = |name: &str| {
            is_name(name)
                && name.split('.').all(|part| words.contains(&plain(part)))
                && self.meaning(name) != Ok(None)
        };
        let sheet = Sheet::new(text, is_known).ok_or_else(|| {
            let parameters = self
                .model()
                .parameters
                .iter()
                .map(|parameter| &*parameter.name);
            let names = parameters.chain([&*self.measured_name()]).join("`, `");
            (0, format!("there is no header that names any of `{names}`"))
        })?;
        let columns = self
            .columns(sheet.header())
            .map_err(|problem| (0, problem))?;
        let names = sheet.header().iter().enumerate();
        let unread = names.filter(|&(at, name)| {
            !name.is_empty() && columns.iter().all(|&(column, _)| column != at)
        });
        self.ignored.extend(unread.map(|(_, name)| name.clone()));
        let mut arguments = self.defaults.clone();
        sheet.read(|row| {
            let mut measured = f64::NAN;
            self.reset(&mut arguments);
            for &(column, ref meaning) in columns
                .iter()
                .filter(|&&(column, _)| !row.text(column).is_empty())
            {
                let read = match meaning {
                    Meaning::Measured => row.real(column).map(|value| measured = value),
                    Meaning::Inputs(ty, inputs) => {
                        cell(row, column, ty).map(|value| self.give(&mut arguments, inputs, &value))
                    }
                };
                read.map_err(|problem| {
                    format!("in the column `{}`, {problem}", sheet.header()[column])
                })?;
            }
            self.add(&arguments, measured, (name, row.line))
                .map_err(|error| error.to_string())
        })
    }

    fn read_json_lines(&mut self, name: &str, text: &str) -> Result<(), (u64, String)> {
        let (mut arguments, mut meanings) = (self.defaults.clone(), FxHashMap::default());
        let lines = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim().is_empty());
        for (line, text) in lines {
            let measured = self.json_row(text, &mut arguments, &mut meanings);
            let added = measured.and_then(|measured| {
                self.add(&arguments, measured, (name, line))
                    .map_err(|error| error.to_string())
            });
            added.map_err(|problem| (line, problem))?;
        }
        let unread = meanings
            .into_iter()
            .filter(|(name, meaning)| meaning.is_none() && name != "args");
        self.ignored.extend(unread.map(|(name, _)| name));
        Ok(())
    }

    /// Sets the arguments, and gives the measurement.
    fn json_row(
        &self,
        text: &str,
        arguments: &mut Arguments,
        meanings: &mut FxHashMap<String, Option<Meaning>>,
    ) -> Result<f64, String> {
        let object: FxHashMap<Key, Json> = serde_json::from_str(text).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            format!(
                "each line must be one JSON object: {cause} at column {}",
                error.column()
            )
        })?;
        let mut open = object
            .iter()
            .map(|(key, value)| (&*key.0, value))
            .collect_vec();
        let mut known = Vec::new();
        while let Some((key, value)) = open.pop() {
            if !meanings.contains_key(key) {
                meanings.insert(
                    key.to_owned(),
                    self.meaning(key).map_err(|error| error.to_string())?,
                );
            }
            match (&meanings[key], value) {
                (Some(meaning), _) => known.push((meaning.clone(), key, value)),
                (None, Json::Object(inner)) if ["args", "arguments"].contains(&key) => {
                    open.extend(inner.iter().map(|(key, value)| (&**key, value)))
                }
                (None, _) => {}
            }
        }
        known.sort_unstable_by_key(|(meaning, key, _)| (meaning.order(), *key));
        if let Some(pair) = known.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(format!(
                "the keys `{}` and `{}` give the same thing: remove or rename one",
                pair[0].1, pair[1].1
            ));
        }
        self.reset(arguments);
        let mut measured = None;
        for (meaning, key, json) in known {
            let read = match (meaning, json) {
                (Meaning::Measured, _) => json_number(json).map(|value| measured = Some(value)),
                (Meaning::Inputs(..), Json::Null) => Ok(()),
                (Meaning::Inputs(ty, inputs), _) => {
                    json_value(json, &ty).map(|value| self.give(arguments, &inputs, &value))
                }
            };
            read.map_err(|problem| format!("at the key `{key}`, {problem}"))?;
        }
        measured.ok_or_else(|| format!("there is no key `{}`", self.measured_name()))
    }

    fn reset(&self, arguments: &mut Arguments) {
        for (at, default) in self.defaults.inputs().iter().enumerate() {
            match &default.value {
                Some(value) => drop(arguments.store(at, value)),
                None => arguments.clear(at),
            }
        }
    }

    /// A target's name does not say whose estimates are wanted, so those stay.
    fn give(&self, arguments: &mut Arguments, inputs: &Range<usize>, value: &Value) {
        arguments.store(inputs.start, value);
        for at in inputs.clone().filter(|_| inputs.len() > 1) {
            let default = &self.defaults.inputs()[at];
            if let Some(estimates) = default
                .value
                .as_ref()
                .filter(|_| default.ty == *Estimates::TYPE)
            {
                arguments.store(at, estimates);
            }
        }
    }
}

impl Meaning {
    fn order(&self) -> Option<(usize, std::cmp::Reverse<usize>)> {
        match self {
            Self::Measured => None,
            Self::Inputs(_, inputs) => Some((inputs.start, std::cmp::Reverse(inputs.end))),
        }
    }
}

/// A title above a header may start with a bracket too.
fn is_json(text: &str) -> bool {
    text.trim_start()
        .trim_start_matches('[')
        .trim_start()
        .starts_with('{')
}

/// A number would be taken for the field of a tuple struct.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
}

fn cell(row: &Row, column: usize, ty: &Type) -> Result<Value, String> {
    match ty {
        Type::Number { .. } => text::checked(ty, Value::Number(row.whole(column)?)),
        Type::Float => row.real(column).map(Value::Float),
        _ => text::parse(ty, row.text(column)),
    }
}

fn json_number(json: &Json) -> Result<f64, String> {
    let number = match json {
        Json::Null => Some(f64::NAN),
        Json::String(text) => text.trim().parse().ok(),
        _ => json.as_f64(),
    };
    number.ok_or_else(|| format!("`{json}` is not a number"))
}

fn json_value(json: &Json, ty: &Type) -> Result<Value, String> {
    match (json, ty) {
        (_, Type::Number { .. }) if let Some(number) = json.as_u64() => {
            text::checked(ty, Value::Number(number))
        }
        (Json::String(text), _) => text::parse(ty, text),
        // Data frames write a whole number as `8.0`.
        _ => text::parse(ty, json.to_string().trim_end_matches(".0")),
    }
}
