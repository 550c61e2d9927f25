//! `plan --instances`: a line for each instance of a file.

use super::{Args, subject::Subject};
use crate::{commands::Outcome, input, model::Assignment, output};
use anyhow::{Context, Result, bail};
use cyclecast::{
    Amount, Target,
    plan::{Named, Plan, PlanError},
    report::{Cell, Table},
};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor},
};
use serde_json::Value;
use std::{
    collections::BTreeMap,
    fmt,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

/// Fields of an instance that say something about it, unless the models have such a parameter.
const NOTES: [&str; 7] = [
    "name",
    "target",
    "count",
    "candidates",
    "optimum",
    "best_known",
    "poplibs_seconds",
];
/// As much as the main thread has, so that a model plans alike on any thread.
const STACK_BYTES: usize = 8 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Instances {
    problem: Option<String>,
    /// The target of each instance that names none.
    target: Option<String>,
    instances: Vec<Fields>,
}

/// An instance's fields in the order of the file, which is the order of its variables.
struct Fields(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an instance, as an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

impl Fields {
    fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|it| it.0 == name).map(|it| &it.1)
    }
}

#[derive(Serialize)]
struct Line {
    name: String,
    cost: Option<Vec<Amount>>,
    plan: Option<Vec<u64>>,
    /// Only where there are alternatives, whose variables may differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    named: Option<Named>,
    /// Present, and false, only if the time budget ended the search.
    #[serde(skip_serializing_if = "Option::is_none")]
    optimal: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gap: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gaps: Option<Vec<Amount>>,
    /// How often the instance occurs, if the file says.
    #[serde(skip)]
    count: Option<u64>,
    #[serde(skip)]
    found: Option<Plan>,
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
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, value)| format!("{name}: {}", written(value)));
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        other => other.to_string(),
    }
}

/// `shared` has the target and the values of the command, which hold for each instance.
pub(super) fn plan_each(
    args: &Args,
    subject: &Subject,
    shared: (Target, &[Assignment]),
    path: &Path,
) -> Result<Outcome> {
    let file: Instances = input::read_json(path, "a file of instances")?;
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    if let Some(other) = file
        .problem
        .filter(|name| plain(name) != plain(&args.problem))
    {
        bail!(
            "{} holds instances of `{other}`, and not of `{}`",
            input::name(path),
            args.problem
        );
    }
    let targets = args
        .targets
        .as_deref()
        .map(|path| input::read_json(path, "a file of targets"));
    let targets: BTreeMap<String, Target> = targets.transpose()?.unwrap_or_default();
    let named = |name: &str| find_target(name, &targets).map(|it| args.chip.adjusted(it));
    let default = file
        .target
        .as_deref()
        .map_or(Ok(shared.0), named)
        .with_context(|| input::name(path))?;

    let plan = |name: String, fields: &Fields| {
        let is_note = |(name, value): &(String, Value)| match &name[..] {
            "target" if value.as_str().is_some_and(|it| targets.contains_key(it)) => true,
            name => NOTES.contains(&name) && !subject.takes(name),
        };
        let (notes, own) = fields.0.iter().cloned().partition(is_note);
        let (notes, own) = (Fields(notes), Fields(own));
        let note = |name: &str| notes.get(name);
        let target = note("target").map_or(Ok(default), |it| named(&written(it)))?;
        let count =
            note("count").map(|it| written(it).parse().context("`count` is not a whole number"));
        let count = count.transpose()?;
        // The command's variables come first, and an instance's own value takes a value's place.
        let shared = shared
            .1
            .iter()
            .filter(|it| own.get(&it.name).is_none())
            .cloned();
        let own = own.0.iter().map(|(name, value)| Assignment {
            name: name.clone(),
            value: written(value),
        });
        let found = match subject
            .search(args, &target, &Vec::from_iter(shared.chain(own)))?
            .top(1)
        {
            Err(PlanError::OutOfTime) => None,
            ranking => Some(ranking?.plans.pop()),
        };
        anyhow::Ok(Line::new(name, count, found))
    };
    let lines = on_every_core(file.instances.len(), |position| {
        let fields = &file.instances[position];
        let name = fields.get("name").filter(|name| !name.is_null());
        let name = name.map_or_else(|| (position + 1).to_string(), written);
        plan(name.clone(), fields)
            .with_context(|| format!("{}, instance `{name}`", input::name(path)))
    })?;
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

/// The result of each job in order, or the error of the first that fails.
fn on_every_core<T: Send>(jobs: usize, run: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let results = taken
            .take_while(|&job| job < jobs)
            .map(|job| (job, run(job)));
        // Every earlier job has been taken, so none that is skipped could be the first to fail.
        Vec::from_iter(results.inspect(|it| {
            _ =
                it.1.is_err()
                    .then(|| next.fetch_max(jobs, Ordering::Relaxed))
        }))
    };
    let mut results = thread::scope(|scope| {
        let helpers = 1..thread::available_parallelism()
            .map_or(1, usize::from)
            .min(jobs);
        let helpers = helpers.map(|_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
        });
        let helpers = Vec::from_iter(helpers.flatten());
        let mut results = work();
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_by_key(|it| it.0);
    results.into_iter().map(|it| it.1).collect()
}

fn find_target(name: &str, given: &BTreeMap<String, Target>) -> Result<Target> {
    let target = given.get(name).copied().or_else(|| Target::named(name));
    target.with_context(|| {
        format!("the target `{name}` is not built in, and not in a `--targets` file")
    })
}

impl Line {
    /// Nothing is found if time ran out before any plan was.
    fn new(name: String, count: Option<u64>, found: Option<Option<Plan>>) -> Self {
        let best = found.as_ref().and_then(Option::as_ref);
        let gaps = best.and_then(Plan::gaps);
        Self {
            name,
            cost: best.map(|plan| plan.amounts().to_vec()),
            plan: best.map(|plan| plan.values().to_vec()),
            named: best.filter(|it| it.has_alternatives()).map(Plan::named),
            optimal: (found.is_none() || gaps.is_some()).then_some(false),
            gap: gaps.map(|it| it[0]),
            gaps: gaps.map(<[_]>::to_vec),
            count,
            found: found.flatten(),
        }
    }

    fn describe(&self) -> String {
        match (&self.found, &self.gaps) {
            (None, _) if self.optimal.is_some() => "time ran out".to_owned(),
            (None, _) => "nothing fits".to_owned(),
            (Some(plan), None) => plan.to_string(),
            (Some(plan), Some(gaps)) => {
                let gaps = Vec::from_iter(gaps.iter().map(Amount::to_string)).join(", ");
                format!("{plan}, within {gaps} of the optimum")
            }
        }
    }

    /// The sum of the first objective, with each instance as often as it occurs.
    fn total(lines: &[Self]) -> Option<Cell> {
        let costs = lines
            .iter()
            .map(|it| Some((it.cost.as_ref()?[0], it.count.unwrap_or(1))));
        let costs: Vec<_> = costs.collect::<Option<_>>()?;
        let whole = costs.iter().try_fold(0_i128, |sum, &(cost, count)| {
            sum.checked_add(i128::from(cost.whole()?).checked_mul(count.into())?)
        });
        let fraction = || {
            costs
                .iter()
                .map(|&(cost, count)| cost.as_f64() * count as f64)
                .sum()
        };
        Some(whole.map_or_else(|| Amount::Fraction(fraction()).into(), Cell::from))
    }

    fn table(lines: &[Self]) -> Table {
        let first = lines.iter().find_map(|it| it.found.as_ref());
        let objectives = Vec::from_iter(first.into_iter().flat_map(Plan::objectives));
        // A unit names its column, unless two objectives share it.
        let costs = Vec::from_iter(objectives.iter().map(|own| {
            match objectives.iter().filter(|it| it.unit == own.unit).count() {
                1 => own.unit.to_string(),
                _ => own.name.to_string(),
            }
        }));
        let has_counts = lines.iter().any(|it| it.count.is_some());
        let names = ["name"].into_iter().chain(has_counts.then_some("count"));
        let mut table = Table::new(
            names
                .chain(costs.iter().map(String::as_str))
                .chain(["plan"]),
        );
        for line in lines {
            let count = has_counts.then(|| line.count.unwrap_or(1).into());
            let costs = (0..costs.len()).map(|at| line.cost.as_ref().map(|cost| cost[at]).into());
            table.push(
                [line.name.clone().into()]
                    .into_iter()
                    .chain(count)
                    .chain(costs)
                    .chain([line.describe().into()]),
            );
        }
        if let Some(total) = Self::total(lines).filter(|_| lines.len() > 1) {
            table.push(
                ["total".into()]
                    .into_iter()
                    .chain(has_counts.then_some(Cell::Empty))
                    .chain([total]),
            );
            table.style().is_total = true;
        }
        table
    }
}
