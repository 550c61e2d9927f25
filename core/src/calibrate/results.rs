//! What a calibration found.

use super::{Verdict, subject::Subject, unknown::Rewrite};
use crate::{
    Amount, Model,
    interpret::{Arguments, InterpretError},
};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

/// New costs for a model, and how well they do. See the [module](super) for an example.
#[derive(Debug, Serialize)]
pub struct Calibration {
    /// The model's name.
    pub model: String,
    /// Whether there is a diff, and if not, why. With no diff, every cost keeps its old value.
    pub verdict: Verdict,
    /// The estimate for each of [`Options::fit`](super::Options::fit), by the name that was given. It
    /// has none unless the verdict is a success and the rows determine it.
    pub parameters: BTreeMap<String, Option<Amount>>,
    /// What became of the rows.
    pub rows: RowCounts,
    /// Each number that the model's sites are made of, in the order of the sites, or else each
    /// parameter that was fitted.
    pub costs: Vec<Cost>,
    /// The costs that the rows cannot tell apart.
    pub groups: Vec<Group>,
    /// The old model's error on the rows that were kept out of the fit, or on all if none were.
    pub before: Accuracy,
    /// The patched model's error on the same rows.
    pub after: Accuracy,
    /// The error of the fit itself, with no rounding and with the sums of groups fitted too.
    pub unrounded: Accuracy,
    /// The rows that the patched model misses most, the worst first.
    pub worst: Vec<Miss>,
    /// The first of the rows that could not be used.
    pub skipped: Vec<Skipped>,
    /// What to measure next, the most useful first.
    pub next: Vec<Suggestion>,
    /// The changes as a unified diff, for `git apply` or `patch -p1`. It is empty if there are none.
    pub diff: String,
    /// The columns or keys of the measurements that name nothing in the model.
    pub ignored_columns: Vec<String>,
    /// The files that could not be read, or that have changed since the model was compiled.
    pub missing_sources: Vec<String>,
    /// The names of the costs that stay as they are for that reason.
    pub not_in_diff: Vec<String>,
    #[serde(skip)]
    pub(super) original: Model,
    #[serde(skip)]
    pub(super) subject: Box<dyn Subject>,
    #[serde(skip)]
    pub(super) new: Vec<Rewrite>,
    /// Measured, before and after, for some of the rows.
    #[serde(skip)]
    pub(super) points: Vec<(Use, [f64; 3])>,
}

impl Calibration {
    /// What the patched model gives for some arguments. It is exact below 2^53.
    pub fn predict(&self, arguments: &Arguments) -> Result<u64, InterpretError> {
        let whole = self.predict_amount(arguments)?.whole();
        whole.ok_or_else(|| InterpretError::Fractional(self.model.clone()))
    }

    /// The same for any model, such as one that returns `f64`.
    pub fn predict_amount(&self, arguments: &Arguments) -> Result<Amount, InterpretError> {
        self.subject.predict(&self.new, arguments)
    }
}

/// How many rows served for what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RowCounts {
    /// Those in the fit.
    pub fitted: usize,
    /// Those among them that lie so far off that they have next to no weight.
    pub outliers: usize,
    /// Those kept out of the fit, to test it.
    pub held_out: usize,
    /// Those that could not be used.
    pub skipped: usize,
}

/// A number in the model's source, or a factor on a term that has none to change.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cost {
    /// The name of its constant or its site, with more where two would be alike.
    pub name: String,
    /// The names of the sites that use it.
    pub sites: Vec<String>,
    /// Where it is written. This is empty for a parameter that comes from no constant.
    pub file: String,
    /// Its line there.
    pub line: u32,
    /// The term that it multiplies, if it is a factor.
    pub factor_on: Option<String>,
    /// What the source has. A factor has 1.
    pub old: Amount,
    /// What the patched source has.
    pub new: f64,
    /// The estimate before rounding, if the rows give one.
    pub fitted: Option<f64>,
    /// Its standard error, if there are rows to spare.
    pub uncertainty: Option<f64>,
    /// Whether the fit is held at 0 because the rows ask for less. The model then counts something
    /// that does not happen, or misses an overlap.
    pub wants_negative: bool,
    /// What the rows say of it.
    pub status: Status,
}

/// What the rows say of a [`Cost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// They determine it.
    Fitted,
    /// It was held fixed: on request, as the 0 of an arm that costs nothing, or because another
    /// constant term of its site takes the change.
    Held,
    /// It is a named cost whose value is used elsewhere too, so it stays.
    Shared,
    /// They determine only the sum of its [`Group`]. If that is off and no arguments would tell
    /// the group apart, as few of its costs as can take the change. Otherwise it stays.
    Grouped,
    /// They are too noisy to show that it is wrong, or what it is, so it stays.
    Unclear,
    /// None of them pays it, so it stays.
    Unused,
    /// Something else under `#[parallel]` is always dearer, so it stays.
    Hidden,
    /// The same, but its old value would show. It becomes the most that would not.
    AtMost,
    /// The same for a parameter, which may have to grow. It becomes the nearest that would not show.
    Bounded,
}

/// Costs that always come in the same proportions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// Their names.
    pub costs: Vec<String>,
    /// What the rows do determine. There are fewer of these than costs.
    pub sums: Vec<Sum>,
    /// Whether other arguments were found that would tell some of them apart.
    pub separable: bool,
}

/// A weighted sum of the costs of a [`Group`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sum {
    /// Each cost's name and weight.
    pub terms: Vec<(String, f64)>,
    /// Its value in the source.
    pub old: f64,
    /// Its estimate.
    pub fitted: f64,
    /// The standard error of that.
    pub uncertainty: Option<f64>,
}

/// The size of the errors, as percentages of the measurements.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Accuracy {
    /// Their mean, which outliers enter.
    pub mean_percent: f64,
    /// Their median.
    pub median_percent: f64,
    /// The greatest.
    pub worst_percent: f64,
}

/// A row, and what is predicted for it.
#[derive(Clone, Debug, Serialize)]
pub struct Miss {
    /// Its file and line.
    pub place: String,
    /// Its arguments.
    pub arguments: Shown,
    /// What it served for.
    #[serde(rename = "use")]
    pub used: Use,
    /// Its measurement.
    pub measured: f64,
    /// The old model's value.
    pub before: f64,
    /// The patched model's.
    pub after: f64,
    /// That less the measurement, as a percentage of the measurement.
    pub percent: f64,
}

/// What a row served for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    /// The costs were fitted to it.
    Fitted,
    /// It was kept out of the fit, to test it.
    HeldOut,
    /// It lies so far from the fit that it has next to no weight, in the fit or in the test.
    Outlier,
}

/// A row that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// Its file and line.
    pub place: String,
    /// Why not.
    pub reason: String,
}

/// Arguments to measure.
#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    /// They lie in the model's domain.
    pub arguments: Shown,
    /// The names of the costs that it would show best.
    pub costs: Vec<String>,
}

/// Arguments that display as `name=value`, without what a target has the same in all rows.
#[derive(Clone, Debug)]
pub struct Shown {
    /// All of them.
    pub all: Arguments,
    pub(super) inputs: Vec<usize>,
}

impl Shown {
    pub(super) fn pairs(&self) -> impl Iterator<Item = (&str, &crate::Value)> {
        let inputs = self.inputs.iter().map(|&at| &self.all.inputs()[at]);
        inputs.filter_map(|input| Some((&*input.name, input.value.as_ref()?)))
    }
}

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.pairs().map(|(name, value)| {
            let text = value.to_string();
            (
                name,
                serde_json::from_str(&text).unwrap_or(serde_json::Value::String(text)),
            )
        }))
    }
}
