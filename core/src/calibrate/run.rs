//! The steps of a calibration, in order.

use super::{
    CalibrateError, Calibration, Cost, Group, Measurements, RowCounts, Shown, Sources, Status,
    Suggestion, Verdict,
    costs::Costs,
    diff::diff,
    parameters::{Parameters, first_guess},
    subject::Estimate,
    summary::Score,
    unknown::{Notation, Rewrite, Role, Unknown},
    verdict::Evidence,
};
use crate::interpret::Arguments;
use itertools::Itertools;

/// How to calibrate.
#[derive(Clone, Debug)]
pub struct Options {
    /// The parameters, fields and constants to fit, in place of the costs. A name is as in `latency`,
    /// `chip.latency`, `LATENCY` or `RATES[1]`. The name of a list stands for all its items.
    pub fit: Vec<String>,
    /// The constants that structs were given as, such as `("chip", "SMALL")`, which the diff then
    /// changes. A struct that equals only one constant needs no entry.
    pub presets: Vec<(String, String)>,
    /// The costs that must not be fitted.
    pub fixed: Vec<Fixed>,
    /// The model's files.
    pub sources: Sources,
    /// How many of the worst rows, and of the skipped ones, to list.
    pub top: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fit: Vec::new(),
            presets: Vec::new(),
            fixed: Vec::new(),
            sources: Sources::default(),
            top: 5,
        }
    }
}

impl Options {
    /// Gives 1 to each input that is to be fitted and has no value yet, as a first guess.
    pub fn guess(&self, arguments: &mut Arguments) {
        for name in &self.fit {
            if let Ok((ty, inputs)) = arguments.locate(name)
                && let Some(guess) = first_guess(ty)
                && arguments.inputs()[inputs.start].value.is_none()
            {
                arguments.store(inputs.start, &guess);
            }
        }
    }
}

/// Costs to hold fixed. It parses from `NAME` or `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fixed {
    /// A cost, a constant, a site, `level/site`, a line, or `file:line`.
    pub name: String,
    /// The value to give it in place of its old one. The name must then stand for one cost.
    pub value: Option<f64>,
}

impl From<&str> for Fixed {
    fn from(text: &str) -> Self {
        let valued = text
            .rsplit_once('=')
            .and_then(|(name, value)| Some((name, Some(value.trim().parse().ok()?))));
        let (name, value) = valued.unwrap_or((text, None));
        Self {
            name: name.trim().to_owned(),
            value,
        }
    }
}

/// Fits a model's costs to measurements. See the [module](super) for an example.
pub fn calibrate(
    measurements: &Measurements,
    options: &Options,
) -> Result<Calibration, CalibrateError> {
    let estimate = match (&options.fit[..], &options.fixed[..]) {
        ([], fixed) => {
            let costs = Costs::of(measurements.model(), &options.sources)?;
            let held = held(&costs, fixed)?;
            costs.fit(measurements, &held)?
        }
        (_, []) => Parameters::select(measurements, options)?.fit(measurements)?,
        (_, [Fixed { name, .. }, ..]) => {
            let problem = "a fit of parameters leaves all else as it is".to_owned();
            return Err(CalibrateError::Hold {
                name: name.clone(),
                problem,
            });
        }
    };
    judge(estimate, measurements, options)
}

/// Writes the diff, tests it, and gathers the findings.
fn judge(
    estimate: Estimate,
    measurements: &Measurements,
    options: &Options,
) -> Result<Calibration, CalibrateError> {
    let Estimate {
        subject,
        rows,
        mut solution,
        advice,
        has_open_group,
    } = estimate;
    let (model, sources, unknowns) = (measurements.model(), &options.sources, subject.unknowns());
    let old = unknowns
        .iter()
        .map(|unknown| Rewrite::Number(unknown.old))
        .collect_vec();
    let inputs = measurements
        .open_inputs()
        .into_iter()
        .filter(|&at| !subject.fits_input(at))
        .collect_vec();
    let (whole_diff, left) = diff(model, sources, &subject.edits(&solution.new));
    let not_in_diff = unknowns
        .iter()
        .positions(|it| {
            it.extent.as_ref().is_some_and(|own| {
                left.iter()
                    .any(|it| (&it.file, it.start) == (&own.file, own.start))
            })
        })
        .collect_vec();
    not_in_diff
        .iter()
        .for_each(|&id| solution.new[id] = old[id]);
    for id in unknowns
        .iter()
        .positions(|unknown| unknown.role == Role::Shared)
    {
        solution.statuses[id] = Status::Shared;
    }
    let mut score = Score {
        before: subject.predictions(&old, measurements, &rows)?,
        after: subject.predictions(&solution.new, measurements, &rows)?,
        unrounded: rows.design.values(&solution.fit.costs),
        measurements,
        rows: &rows,
        inputs: &inputs,
    };
    let evidence = Evidence {
        score: &score,
        solution: &solution,
        unknowns,
        changed: unknowns
            .iter()
            .zip(&solution.new)
            .filter(|(unknown, new)| new.value() != unknown.old)
            .count(),
        has_open_group,
        fits_parameters: !options.fit.is_empty(),
    };
    let verdict = evidence.verdict();
    let parameters = unknowns
        .iter()
        .enumerate()
        .filter(|_| !options.fit.is_empty())
        .map(|(id, unknown)| {
            let is_known = verdict.is_success() && solution.statuses[id] == Status::Fitted;
            (
                unknown.name.clone(),
                is_known.then(|| unknown.amount(solution.new[id].value())),
            )
        });
    let parameters = parameters.collect();
    let text = if verdict == Verdict::Improves {
        unknowns
            .iter()
            .zip(&solution.new)
            .try_for_each(|(unknown, &new)| check_size(unknown, new, sources))?;
        match left.is_empty() {
            true => whole_diff,
            false => diff(model, sources, &subject.edits(&solution.new)).0,
        }
    } else {
        solution.new = old;
        score.after.clone_from(&score.before);
        String::new()
    };

    let [before, after, unrounded] = score.accuracies(&solution);
    let names = |ids: Vec<usize>| {
        ids.into_iter()
            .map(|id| unknowns[id].name.clone())
            .collect()
    };
    let next = advice.next.into_iter().map(|(arguments, ids)| Suggestion {
        arguments: Shown {
            all: arguments,
            inputs: inputs.clone(),
        },
        costs: names(ids),
    });
    Ok(Calibration {
        model: model.name.clone(),
        verdict,
        parameters,
        rows: RowCounts {
            fitted: solution.fitted_rows.len(),
            outliers: solution.outliers,
            held_out: solution.test_rows.len(),
            skipped: rows.skipped.len(),
        },
        costs: Cost::all(unknowns, &solution, sources),
        groups: match options.fit.is_empty() {
            true => Group::all(unknowns, &solution, &advice.within_reach),
            false => Group::of_parameters(unknowns, &solution, &advice.within_reach),
        },
        before,
        after,
        unrounded,
        worst: score.worst(&solution, options.top),
        skipped: rows
            .skipped(measurements)
            .take(options.top.max(1))
            .collect(),
        next: next.collect(),
        diff: text,
        ignored_columns: measurements.ignored.iter().cloned().collect(),
        missing_sources: sources.missing(model),
        not_in_diff: names(not_in_diff),
        points: score.points(&solution),
        original: model.clone(),
        new: solution.new,
        subject,
    })
}

fn check_size(unknown: &Unknown, new: Rewrite, sources: &Sources) -> Result<(), CalibrateError> {
    let (file, line) = unknown.place().unwrap_or_default();
    match unknown.notation {
        Notation::Integer(max) if new.value() > max as f64 => Err(CalibrateError::TooLarge {
            place: format!("{}:{line}", sources.path(file)),
            name: unknown.name.clone(),
            value: new.value() as u64,
            max,
        }),
        _ => Ok(()),
    }
}

/// For each unknown, the value that it is held at.
fn held(costs: &Costs, fixed: &[Fixed]) -> Result<Vec<Option<f64>>, CalibrateError> {
    let mut held = costs
        .unknowns
        .iter()
        .map(|it| (it.role == Role::Shared).then_some(it.old))
        .collect_vec();
    for Fixed { name, value } in fixed {
        let refuse = |problem| CalibrateError::Hold {
            name: name.clone(),
            problem,
        };
        let ids = costs.find(name).map_err(refuse)?;
        if value.is_some() && ids.len() > 1 {
            let names = ids
                .iter()
                .map(|&id| format!("`{}`", costs.unknowns[id].name))
                .join(", ");
            return Err(refuse(format!(
                "a value needs one cost, and this could be any of {names}"
            )));
        }
        for id in ids {
            let unknown = &costs.unknowns[id];
            match *value {
                Some(_) if unknown.role == Role::Shared => {
                    return Err(refuse("its value is used elsewhere too".to_owned()));
                }
                Some(value) if !(0.0..f64::MAX).contains(&value) => {
                    return Err(refuse("a cost is finite and not negative".to_owned()));
                }
                Some(value) if unknown.is_whole() && value.fract() != 0.0 => {
                    return Err(refuse("it must be a whole number".to_owned()));
                }
                _ => {}
            }
            held[id] = value.or(held[id]).or(Some(costs.unknowns[id].old));
        }
    }
    Ok(held)
}
