//! The steps of a calibration, in order.

use super::{
    Calibration, Cost, Error, Group, Measurements, RowCounts, Shown, Sources, Suggestion, Verdict,
    advice::advise,
    costs::{Costs, Counter},
    fit::Solution,
    patched::Patched,
    rows::Rows,
    source,
    summary::Score,
    verdict::Evidence,
};
use itertools::Itertools;

/// How to calibrate.
#[derive(Clone, Debug)]
pub struct Options {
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
            fixed: Vec::new(),
            sources: Sources::default(),
            top: 5,
        }
    }
}

/// Costs to hold fixed. It parses from `NAME` or `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixed {
    /// A cost, a constant, a site, `level/site`, a line, or `file:line`.
    pub name: String,
    /// The value to give it in place of its old one. The name must then stand for one cost.
    pub value: Option<u64>,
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
pub fn calibrate(measurements: &Measurements, options: &Options) -> Result<Calibration, Error> {
    let (model, sources) = (measurements.model(), &options.sources);
    let costs = Costs::of(model, sources)?;
    let held = held(&costs, &options.fixed)?;
    let rows = Rows::count(measurements, 0..measurements.len(), Counter::new(&costs))?;
    let mut solution = Solution::find(&rows.design, &costs.unknowns, &held);
    let advice = advise(&costs, measurements, &rows.usable, &solution);
    let has_open_group = solution.settle_groups(&costs.unknowns, &advice.within_reach);
    let mut patched = Patched::new(costs, &solution, measurements, &rows)?;
    // A value that is too large for its type matters only if the diff is to be offered.
    let written = patched
        .edits()
        .map(|edits| source::diff(model, sources, &edits));
    let left = written.as_ref().map_or(&[][..], |(_, left)| left);
    let not_in_diff = patched
        .costs
        .unknowns
        .iter()
        .positions(|it| left.contains(&it.extent))
        .collect_vec();
    not_in_diff.iter().for_each(|&id| patched.revert(id));
    let mut score = Score {
        before: rows.design.values(&patched.costs.old()),
        after: patched.predictions(measurements, &rows)?,
        unrounded: rows.design.values(&solution.fit.costs),
        measurements,
        rows: &rows,
    };
    let evidence = Evidence {
        score: &score,
        solution: &solution,
        costs: &patched.costs,
        changed: patched.changed(),
        has_open_group,
    };
    let verdict = evidence.verdict();
    let diff = if verdict == Verdict::Improves {
        written?.0
    } else {
        (0..patched.new.len()).for_each(|id| patched.revert(id));
        score.after.clone_from(&score.before);
        String::new()
    };

    let [before, after, unrounded] = score.accuracies(&solution);
    let unknowns = &patched.costs.unknowns;
    let names = |ids: Vec<usize>| {
        ids.into_iter()
            .map(|id| unknowns[id].name.clone())
            .collect()
    };
    let next = advice.next.into_iter().map(|(arguments, ids)| Suggestion {
        arguments: Shown::of(measurements, arguments),
        costs: names(ids),
    });
    let files = source::family(model).into_iter().map(|model| model.file);
    Ok(Calibration {
        model: model.name,
        verdict,
        rows: RowCounts {
            fitted: solution.fitted_rows.len(),
            outliers: solution.outliers,
            held_out: solution.test_rows.len(),
            skipped: rows.skipped.len(),
        },
        costs: Cost::all(&patched, &solution),
        groups: Group::all(&patched.costs, &solution, &advice.within_reach),
        before,
        after,
        unrounded,
        worst: score.worst(&solution, options.top),
        skipped: rows
            .skipped(measurements)
            .take(options.top.max(1))
            .collect(),
        next: next.collect(),
        diff,
        ignored_columns: measurements.ignored.iter().cloned().collect(),
        missing_sources: files
            .unique()
            .filter(|&file| sources.get(source::File::Model(file)).is_none())
            .collect(),
        not_in_diff: names(not_in_diff),
        points: score.points(&solution),
        patched,
    })
}

/// For each unknown, the value that it is held at.
fn held(costs: &Costs, fixed: &[Fixed]) -> Result<Vec<Option<u64>>, Error> {
    let mut held = vec![None; costs.unknowns.len()];
    for Fixed { name, value } in fixed {
        let refuse = |problem| Error::Hold {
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
            held[id] = value.or(held[id]).or(Some(costs.unknowns[id].old));
        }
    }
    Ok(held)
}
