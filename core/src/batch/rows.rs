//! Reads rows of a model's arguments from CSV and JSON Lines.

use crate::{
    Value,
    description::Type,
    interpret::{Arguments, InterpretError, leaves, text},
    sheet::{self, Sheet},
    suggest::{are_alike, plain},
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value as Json;
use std::{borrow::Cow, cmp::Reverse, collections::BTreeSet, ops::Range, rc::Rc};

/// What a measurement may be called, besides the model's unit.
const MEASURED: [&str; 4] = ["cycles", "measured", "measuredcycles", "cyclecount"];
/// The keys whose objects hold more keys.
const WRAPPERS: [&str; 2] = ["args", "arguments"];

/// Reads files whose columns or keys are named after a model's parameters and fields.
pub(crate) struct Reader<'a> {
    /// The values that serve where a row gives none.
    pub defaults: &'a Arguments,
    /// Whether each row must also have a measurement.
    pub is_measured: bool,
}

/// One row of a file.
pub(crate) struct Row {
    pub arguments: Arguments,
    /// What the row itself gave.
    pub cells: Vec<(Rc<Heading>, Value)>,
    /// NaN if it has no measurement.
    pub measured: f64,
    pub line: u64,
}

/// A column or a key that names a parameter or a field.
pub(crate) struct Heading {
    pub name: String,
    pub ty: Type,
    pub inputs: Range<usize>,
    /// Those of its inputs that have no value of their own for all rows.
    replaced: Vec<Option<usize>>,
}

/// What is wrong with a file.
pub(crate) struct Unread {
    /// The file, and the line if one is to blame.
    pub place: String,
    pub problem: String,
}

/// What a column or a key gives.
#[derive(Clone)]
enum Meaning {
    Measured,
    Inputs(Rc<Heading>),
}

/// A key, which is copied only if it has an escape.
#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// The names that mean nothing to the model, or else a line, which may be 0, and its problem.
type Read = Result<BTreeSet<String>, (u64, String)>;
type Visit<'f> = &'f mut dyn FnMut(&Row) -> Result<(), InterpretError>;

impl Reader<'_> {
    /// Visits the rows of a file that messages call `name`. It gives the names that it ignored.
    pub fn read(&self, name: &str, text: &str, visit: Visit) -> Result<BTreeSet<String>, Unread> {
        let text = text.trim_start_matches('\u{feff}');
        let mut row = Row {
            arguments: self.defaults.clone(),
            cells: Vec::new(),
            measured: f64::NAN,
            line: 0,
        };
        let read = match is_json(text) {
            true => self.read_json_lines(text, &mut row, visit),
            false => self.read_sheet(text, &mut row, visit),
        };
        read.map_err(|(line, problem)| Unread {
            place: match line {
                0 => name.to_owned(),
                _ => format!("{name}:{line}"),
            },
            problem,
        })
    }

    fn meaning(&self, name: &str) -> Result<Option<Meaning>, InterpretError> {
        let unit = &self.defaults.model().unit;
        let is_measured = || MEASURED.contains(&&*plain(name)) || are_alike(name, unit);
        match self.defaults.locate(name) {
            Ok((ty, inputs)) => Ok(Some(Meaning::Inputs(Rc::new(Heading {
                name: name.to_owned(),
                ty: ty.clone(),
                inputs,
                replaced: self.defaults.replaced_by(name)?,
            })))),
            Err(InterpretError::Unknown { .. }) => {
                Ok((self.is_measured && is_measured()).then_some(Meaning::Measured))
            }
            Err(error) => Err(error),
        }
    }

    /// The name to suggest for the measurement, if there must be one.
    fn measured_name(&self) -> Option<&str> {
        let unit = &self.defaults.model().unit;
        self.is_measured.then(|| match self.meaning(unit) {
            Ok(Some(Meaning::Measured)) => unit,
            _ => "measured",
        })
    }

    /// The known columns. A struct comes before its fields, which may then change it.
    fn columns(&self, header: &[String]) -> Result<Vec<(usize, Meaning)>, String> {
        let mut columns = Vec::<(usize, Meaning)>::new();
        for (column, name) in header.iter().enumerate().filter(|(_, name)| is_name(name)) {
            let Some(meaning) = self.meaning(name).map_err(|error| error.to_string())? else {
                continue;
            };
            if let Some((earlier, _)) = columns
                .iter()
                .find(|(_, other)| other.order() == meaning.order())
            {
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
        if let Some(name) = self.measured_name()
            && columns.iter().all(|(_, meaning)| meaning.order().is_some())
        {
            return Err(format!(
                "no column is named `{name}`: the header has {}",
                listed()
            ));
        }
        let is_given = |at| {
            columns.iter().any(
                |(_, meaning)| matches!(meaning, Meaning::Inputs(it) if it.inputs.contains(&at)),
            )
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

    fn read_sheet(&self, text: &str, row: &mut Row, visit: Visit) -> Read {
        // Every cell near the top is tried, and a full search for each would take most of a small job.
        let (model, inputs) = (self.defaults.model(), self.defaults.inputs());
        let parts = inputs.iter().flat_map(|input| input.name.split('.'));
        let words: FxHashSet<_> = parts
            .chain(MEASURED)
            .chain([&*model.unit])
            .map(plain)
            .collect();
        let is_known = |name: &str| {
            is_name(name)
                && name.split('.').all(|part| words.contains(&plain(part)))
                && !matches!(self.meaning(name), Ok(None))
        };
        let sheet = Sheet::new(text, is_known).ok_or_else(|| {
            let parameters = model.parameters.iter().map(|parameter| &*parameter.name);
            let names = parameters.chain(self.measured_name()).join("`, `");
            (0, format!("there is no header that names any of `{names}`"))
        })?;
        let header = sheet.header();
        let columns = self.columns(header).map_err(|problem| (0, problem))?;
        sheet.read(|cells| {
            row.reset(self.defaults, cells.line);
            for &(column, ref meaning) in columns.iter().filter(|it| !cells.text(it.0).is_empty()) {
                let read = match meaning {
                    Meaning::Measured => cells.real(column).map(|value| row.measured = value),
                    Meaning::Inputs(it) => {
                        cell(cells, column, &it.ty).map(|value| row.give(it, value))
                    }
                };
                read.map_err(|problem| format!("in the column `{}`, {problem}", header[column]))?;
            }
            visit(row).map_err(|error| error.to_string())
        })?;
        let unread = header.iter().enumerate().filter(|&(at, name)| {
            !name.is_empty() && columns.iter().all(|&(column, _)| column != at)
        });
        Ok(unread.map(|(_, name)| name.clone()).collect())
    }

    fn read_json_lines(&self, text: &str, row: &mut Row, visit: Visit) -> Read {
        let mut meanings = FxHashMap::default();
        for (line, text) in (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty()) {
            row.reset(self.defaults, line);
            let read = self.json_row(text, row, &mut meanings);
            let visited = read.and_then(|()| visit(row).map_err(|error| error.to_string()));
            visited.map_err(|problem| (line, problem))?;
        }
        let unread = meanings
            .into_iter()
            .filter(|(name, meaning)| meaning.is_none() && !WRAPPERS.contains(&&**name));
        Ok(unread.map(|(name, _)| name).collect())
    }

    fn json_row(
        &self,
        text: &str,
        row: &mut Row,
        meanings: &mut FxHashMap<String, Option<Meaning>>,
    ) -> Result<(), String> {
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
                (None, Json::Object(inner)) if WRAPPERS.contains(&key) => {
                    open.extend(inner.iter().map(|(key, value)| (&**key, value)))
                }
                (None, _) => {}
            }
        }
        known.sort_unstable_by_key(|(meaning, key, _)| (meaning.order(), *key));
        if let Some(pair) = known
            .windows(2)
            .find(|pair| pair[0].0.order() == pair[1].0.order())
        {
            return Err(format!(
                "the keys `{}` and `{}` give the same thing: remove or rename one",
                pair[0].1, pair[1].1
            ));
        }
        for (meaning, key, json) in &known {
            let read = match (meaning, json) {
                (Meaning::Measured, _) => json_number(json).map(|value| row.measured = value),
                (Meaning::Inputs(_), Json::Null) => Ok(()),
                (Meaning::Inputs(it), _) => {
                    json_value(json, &it.ty).map(|value| row.give(it, value))
                }
            };
            read.map_err(|problem| format!("at the key `{key}`, {problem}"))?;
        }
        let has_measurement = matches!(known.first(), Some((Meaning::Measured, ..)));
        match (!has_measurement).then(|| self.measured_name()).flatten() {
            Some(name) => Err(format!("there is no key `{name}`")),
            None => Ok(()),
        }
    }
}

impl Row {
    fn reset(&mut self, defaults: &Arguments, line: u64) {
        for input in self.cells.drain(..).flat_map(|it| it.0.inputs.clone()) {
            match &defaults.inputs()[input].value {
                Some(value) => drop(self.arguments.store(input, value)),
                None => self.arguments.clear(input),
            }
        }
        (self.measured, self.line) = (f64::NAN, line);
    }

    fn give(&mut self, heading: &Rc<Heading>, value: Value) {
        for (input, leaf) in heading.replaced.iter().zip(leaves(&value)) {
            input.map(|input| self.arguments.store(input, leaf));
        }
        self.cells.push((heading.clone(), value));
    }
}

impl Meaning {
    /// The measurement comes first, and a struct before its fields.
    fn order(&self) -> Option<(usize, Reverse<usize>)> {
        match self {
            Self::Measured => None,
            Self::Inputs(it) => Some((it.inputs.start, Reverse(it.inputs.end))),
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

fn cell(row: &sheet::Row, column: usize, ty: &Type) -> Result<Value, String> {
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
