//! `plan --instances`: a line for each layer of a file.

use super::Args;
use crate::{commands::Outcome, input, output};
use anyhow::{Context, Result, bail};
use cyclecast::{
    Target,
    plan::{PlanError, Ranking, planners::Problem},
    report::Table,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::{collections::BTreeMap, path::Path};

/// Fields of an instance that say something about it, and are no part of its layer.
const NOTES: [&str; 5] = ["name", "target", "candidates", "optimum", "best_known"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Instances {
    problem: Option<String>,
    /// The target of each instance that names none.
    target: Option<String>,
    instances: Vec<Map<String, Value>>,
}

#[derive(Serialize)]
struct Line {
    name: String,
    cost: Option<Vec<u64>>,
    plan: Option<Vec<u64>>,
    /// Present, and false, only if the time budget ended the search.
    #[serde(skip_serializing_if = "Option::is_none")]
    optimal: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gap: Option<u64>,
    #[serde(skip)]
    described: String,
}

/// A JSON value as it would be typed.
fn written(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        // Some programs write 32 as `32.0`, which this shows without the point.
        Value::Number(number)
            if let Some(float) = number.as_f64()
                && number.is_f64() =>
        {
            float.to_string()
        }
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(written).collect::<Vec<_>>().join(", ")
        ),
        other => other.to_string(),
    }
}

pub(super) fn plan_each(args: &Args, problem: Problem, path: &Path) -> Result<Outcome> {
    let file: Instances = input::read_json(path, "a file of instances")?;
    if let Some(other) = file
        .problem
        .filter(|name| Problem::named(name) != Some(problem))
    {
        bail!(
            "{} holds instances of `{other}`, and not of `{}`",
            input::name(path),
            problem.name()
        );
    }
    let targets = args
        .targets
        .as_deref()
        .map(|path| input::read_json(path, "a file of targets"));
    let targets: BTreeMap<String, Target> = targets.transpose()?.unwrap_or_default();
    let default = match &file.target {
        Some(name) => {
            let target = find_target(name, &targets).with_context(|| input::name(path))?;
            args.chip.adjusted(target)
        }
        None => args.chip.target()?,
    };

    let lines = file.instances.iter().enumerate().map(|(position, fields)| {
        let name = fields
            .get("name")
            .filter(|name| !name.is_null())
            .map_or_else(|| (position + 1).to_string(), written);
        let plan = || {
            let target = match fields.get("target").map(written) {
                Some(name) => args.chip.adjusted(find_target(&name, &targets)?),
                None => default,
            };
            let fields = fields
                .iter()
                .filter(|(name, _)| !NOTES.contains(&name.as_str()));
            let search =
                problem.search(&target, fields.map(|(name, value)| (name, written(value))))?;
            match args.restricted(search).top(1) {
                Err(PlanError::OutOfTime) => anyhow::Ok(None),
                other => Ok(Some(other?)),
            }
        };
        let ranking =
            plan().with_context(|| format!("{}, instance `{name}`", input::name(path)))?;
        let mut line = Line::new(name, ranking.as_ref());
        if !args.format.json {
            line.described = describe(ranking.as_ref());
        }
        Ok(line)
    });
    let lines: Vec<_> = lines.collect::<Result<_>>()?;
    output::to_stdout(|out| {
        if !args.format.json {
            return Ok(write!(out, "{}", Line::table(&lines))?);
        }
        lines
            .iter()
            .try_for_each(|line| Ok(writeln!(out, "{}", serde_json::to_string(line)?)?))
    })?;
    Ok(Outcome::Success)
}

fn find_target(name: &str, given: &BTreeMap<String, Target>) -> Result<Target> {
    let target = given.get(name).copied().or_else(|| Target::named(name));
    target.with_context(|| {
        format!("the target `{name}` is not built in, and not in a `--targets` file")
    })
}

fn describe(ranking: Option<&Ranking>) -> String {
    match ranking.map(|ranking| ranking.plans.first()) {
        None => "time ran out".to_owned(),
        Some(None) => "nothing fits".to_owned(),
        Some(Some(plan)) => match plan.gap() {
            Some(gap) => format!("{plan}, within {gap} of the optimum"),
            None => plan.to_string(),
        },
    }
}

impl Line {
    /// There is no ranking if time ran out before any plan was found.
    fn new(name: String, ranking: Option<&Ranking>) -> Self {
        let best = ranking.and_then(|ranking| ranking.plans.first());
        let gap = best.and_then(|plan| plan.gap());
        Self {
            name,
            cost: best.map(|plan| plan.cost().to_vec()),
            plan: best.map(|plan| plan.values().to_vec()),
            optimal: (ranking.is_none() || gap.is_some()).then_some(false),
            gap,
            described: String::new(),
        }
    }

    fn table(lines: &[Self]) -> Table {
        let width = lines
            .iter()
            .flat_map(|line| &line.cost)
            .map(Vec::len)
            .max()
            .unwrap_or(1);
        let costs = ["cycles", "bytes", "tiles"].into_iter().take(width);
        let mut table = Table::new(["name"].into_iter().chain(costs).chain(["plan"]));
        for line in lines {
            let costs = (0..width).map(|at| line.cost.as_ref().map(|cost| cost[at]).into());
            let name = [line.name.clone().into()];
            table.push(
                name.into_iter()
                    .chain(costs)
                    .chain([line.described.clone().into()]),
            );
        }
        table
    }
}
