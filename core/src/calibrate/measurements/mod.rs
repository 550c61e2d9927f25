//! Arguments of a model, and what was measured for them.

mod trace;

pub(super) use trace::cost_along;

use super::CalibrateError;
use crate::{
    Model,
    batch::{
        Points,
        rows::{Reader, Unread},
    },
    description::{LevelId, NumberKind},
    interpret::{Arguments, InterpretError},
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Rows of arguments, each with a measurement. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct Measurements {
    defaults: Arguments,
    points: Points<'static>,
    pub(super) measured: Vec<f64>,
    /// Each row's name in `origins`, and its line there unless that is 0.
    places: Vec<(u32, u32)>,
    origins: Vec<String>,
    pub(super) portions: FxHashMap<usize, Portion>,
    /// The columns and keys that name nothing in the model.
    pub(super) ignored: BTreeSet<String>,
}

/// What a row measures, if that is not the whole model.
#[derive(Clone, Debug)]
pub(super) struct Portion {
    /// The calls that lead to each of its sites, and the site.
    pub routes: Vec<Vec<LevelId>>,
    /// Why the row cannot be used.
    pub flaw: Option<String>,
}

impl Measurements {
    /// No rows yet. The values that `defaults` has serve where a file gives none.
    pub fn new(defaults: Arguments) -> Self {
        Self {
            points: Points::new(defaults.clone(), 0),
            defaults,
            measured: Vec::new(),
            places: Vec::new(),
            origins: Vec::new(),
            portions: FxHashMap::default(),
            ignored: BTreeSet::new(),
        }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        self.defaults.model()
    }

    /// The values for the files and traces that are added from now on.
    pub fn defaults_mut(&mut self) -> &mut Arguments {
        &mut self.defaults
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.measured.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.measured.is_empty()
    }

    /// Adds a row.
    ///
    /// # Panics
    ///
    /// If the arguments are another model's.
    pub fn push(&mut self, arguments: &Arguments, measured: f64) -> Result<(), CalibrateError> {
        assert_eq!(
            arguments.model().name,
            self.model().name,
            "the arguments are another model's"
        );
        Ok(self.add(arguments, measured, ("", self.len() as u64 + 1))?)
    }

    /// Adds the rows of a CSV or JSON Lines file, which messages call `name`.
    ///
    /// Columns or keys are named after the parameters, and the measurement is `cycles`, `measured`
    /// or the model's unit. Others are ignored.
    pub fn read(&mut self, name: &str, text: &str) -> Result<(), CalibrateError> {
        let reader = Reader {
            defaults: &self.defaults.clone(),
            is_measured: true,
        };
        let ignored = reader.read(name, text, &mut |row| {
            self.add(&row.arguments, row.measured, (name, row.line))
        });
        let unread = |Unread { place, problem }| CalibrateError::Read { place, problem };
        self.ignored.extend(ignored.map_err(unread)?);
        Ok(())
    }

    fn add(
        &mut self,
        arguments: &Arguments,
        measured: f64,
        (origin, line): (&str, u64),
    ) -> Result<(), InterpretError> {
        self.points.push(arguments)?;
        if self.origins.last().is_none_or(|last| last != origin) {
            self.origins.push(origin.to_owned());
        }
        self.places
            .push((self.origins.len() as u32 - 1, line as u32));
        self.measured.push(measured);
        Ok(())
    }

    /// Where a row came from.
    pub(super) fn place(&self, row: usize) -> String {
        let (origin, line) = self.places[row];
        match (&*self.origins[origin as usize], line) {
            ("", _) => format!("row {line}"),
            (origin, 0) => origin.to_owned(),
            (origin, _) => format!("{origin}:{line}"),
        }
    }

    /// The routes to the sites that a row measures, unless it measures all.
    pub(super) fn routes(&self, row: usize) -> Option<&[Vec<LevelId>]> {
        self.portions.get(&row).map(|portion| &portion.routes[..])
    }

    /// Why a row cannot be used, whatever the model gives for it.
    pub(super) fn flaw(&self, row: usize) -> Option<String> {
        let (range, end) = match self.model().kind() {
            NumberKind::Integer => (1e-9..u64::MAX as f64, "2^64"),
            NumberKind::Float => (1e-100..1e100, "1e100"),
        };
        match self.measured[row] {
            _ if let Some(Portion {
                flaw: Some(flaw), ..
            }) = self.portions.get(&row) =>
            {
                Some(flaw.clone())
            }
            measured if measured.is_nan() => Some("it has no measurement".to_owned()),
            measured if range.contains(&measured) => None,
            measured => Some(format!(
                "a measurement must lie above 0 and below {end}, and this is {measured:?}"
            )),
        }
    }

    /// A row's arguments.
    pub(super) fn arguments(&self, row: usize) -> Arguments {
        self.points
            .at(row)
            .expect("each row was checked as it was added")
    }

    /// Turns one row's arguments into another's.
    pub(super) fn change(&self, arguments: &mut Arguments, row: usize) {
        self.points
            .move_to(row, arguments)
            .expect("each row was checked as it was added");
    }

    /// Whether the rows differ in an input.
    pub(super) fn varies(&self, input: usize) -> bool {
        self.points.varies(input)
    }

    /// The inputs that are worth showing or changing: all but what a chip keeps the same.
    pub(super) fn open_inputs(&self) -> Vec<usize> {
        let inputs = self.defaults.inputs();
        (0..inputs.len())
            .filter(|&at| self.varies(at) || !inputs[at].in_preset)
            .collect()
    }
}
