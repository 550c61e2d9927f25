//! A ranking as a report, and as JSON.

use super::{Goal, Named, Plan, PlanError, Ranking, obstacle};
use crate::{
    Amount, Model, Value,
    interpret::Breakdown,
    report::{Cell, Chart, Mark, Plot, Report, Scale, Section, Series, Table, Tree},
};
use itertools::Itertools;
use serde::Serialize;

/// The most variables that a table of plans has a column for. With more, each has a row.
const MAX_COLUMNS: usize = 16;
/// The longest plan that a title spells out.
const MAX_TITLE: usize = 160;

impl Ranking {
    /// The plans with the breakdowns of the first, or nothing if there is no plan.
    pub fn summary(&self) -> Result<Option<Summary<'_>>, PlanError> {
        let Some(best) = self.plans.first() else {
            return Ok(None);
        };
        let (statement, space) = (&best.problem.statement, &best.problem.space);
        let memory = space.models().position(|model| model.unit == "bytes");
        let memory = memory.map(|model| best.breakdown_at(model)).transpose()?;
        let variables = best.variables().map(|it| it.0).collect_vec();
        let lines = self.plans.iter().map(|plan| Line {
            cost: plan.amounts(),
            plan: plan.values(),
            named: plan.has_alternatives().then(|| plan.named()),
        });
        let lines = lines.collect_vec();
        let limits =
            statement
                .goals
                .iter()
                .enumerate()
                .filter_map(|(goal, Goal { model, most, .. })| {
                    let value = best.problem.price(goal, best.own_values()).ok()?.ok()?;
                    Some(Limit {
                        model: &model.name,
                        most: (*most)?,
                        value,
                        unit: model.unit.to_string(),
                    })
                });
        let failures = obstacle::arithmetic(&best.problem)?
            .into_iter()
            .map(|(error, values)| Failure {
                model: error.model().to_owned(),
                reason: error.reason(),
                file: error.file().map(str::to_owned),
                line: error.line(),
                candidate: space.describe(&values),
            });
        let models = best.objectives().collect_vec();
        let gaps = best
            .gaps()
            .map_or_else(|| vec![Amount::default(); models.len()], <[_]>::to_vec);
        let breakdown = best.breakdown_at(statement.objectives[0])?;
        Ok(Some(Summary {
            objectives: models.iter().map(|model| &*model.name).collect(),
            units: models.iter().map(|model| model.unit.to_string()).collect(),
            variables,
            cost: best.amounts(),
            plan: best.values(),
            named: best.named(),
            optimal: best.gaps().is_none(),
            gap: gaps[0],
            gaps,
            limits: limits.collect(),
            failures: failures.collect(),
            breakdown: breakdown.tree(),
            memory: memory.as_ref().map(Breakdown::tree),
            sources: [breakdown].into_iter().chain(memory).collect(),
            front: self.is_front.then(|| lines.clone()),
            top: lines,
            models,
            plans: &self.plans,
        }))
    }
}

#[derive(Clone, Debug, Serialize)]
struct Line<'a> {
    cost: &'a [Amount],
    plan: &'a [u64],
    /// Only where there are alternatives, whose variables may differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    named: Option<Named>,
}

/// A limit, and what the first plan takes of it.
#[derive(Debug, Serialize)]
struct Limit<'a> {
    model: &'a str,
    unit: String,
    most: Amount,
    value: Amount,
}

/// Arithmetic that rules candidates out, and one of those.
#[derive(Debug, Serialize)]
struct Failure {
    model: String,
    reason: String,
    file: Option<String>,
    line: u32,
    candidate: String,
}

/// A [`Ranking`] as a report, or as the JSON that [`costs`](crate::costs) reads as its planned side.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    objectives: Vec<&'a str>,
    units: Vec<String>,
    variables: Vec<String>,
    cost: &'a [Amount],
    plan: &'a [u64],
    named: Named,
    optimal: bool,
    gap: Amount,
    gaps: Vec<Amount>,
    limits: Vec<Limit<'a>>,
    failures: Vec<Failure>,
    breakdown: Tree<Amount>,
    memory: Option<Tree<Amount>>,
    top: Vec<Line<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    front: Option<Vec<Line<'a>>>,
    /// The breakdowns that the trees come from, for their listings.
    #[serde(skip)]
    sources: Vec<Breakdown<Amount>>,
    #[serde(skip)]
    models: Vec<&'a Model>,
    #[serde(skip)]
    plans: &'a [Plan],
}

fn value_cell(value: Value) -> Cell {
    match value {
        Value::Number(number) => number.into(),
        other => other.to_string().into(),
    }
}

impl Summary<'_> {
    /// The verdict, a table of the plans, and the breakdowns of the first.
    pub fn report(&self) -> Report {
        let (best, name, unit) = (
            self.plans[0].to_string(),
            self.objectives[0],
            &self.units[0],
        );
        let title = match &self.front {
            Some(_) => format!("{}: the Pareto front", self.objectives.join(" against ")),
            None if best.is_empty() || best.len() > MAX_TITLE => name.to_owned(),
            None => format!("{name}: {best}"),
        };
        let mut report = Report::new(title).verdict(self.verdict());
        if let Some(plot) = self.plot() {
            report = report.plot(plot);
        }
        report = self.tables().into_iter().fold(report, Report::table);
        report = self
            .meanings()
            .fold(report, |report, (name, meaning)| report.term(name, meaning));
        for Limit {
            model,
            unit,
            most,
            value,
        } in &self.limits
        {
            report = report.note(format!(
                "`{model}` is {value} {unit}, and is limited to {most}."
            ));
        }
        for Failure {
            model,
            reason,
            file,
            line,
            candidate,
        } in &self.failures
        {
            let file = file.as_deref().unwrap_or("line");
            report = report.note(format!(
                "Some candidates were left out by arithmetic, and not by a `require!`.\n\
                 In `{model}` ({file}:{line}), {reason}, as for {candidate}."
            ));
        }
        let first = if self.plans.len() > 1 {
            " of the first plan"
        } else {
            ""
        };
        report = report
            .chart(Chart::new(self.breakdown.clone(), unit))
            .table(
                self.breakdown
                    .table_in(unit)
                    .titled(format!("The {unit}{first}")),
            );
        if let Some(memory) = self
            .memory
            .as_ref()
            .filter(|memory| **memory != self.breakdown)
        {
            report = report.table(
                memory
                    .table_in("bytes")
                    .titled(format!("Memory{first}, in bytes")),
            );
        }
        for source in self
            .sources
            .iter()
            .dedup_by(|a, b| a.parts[0].model == b.parts[0].model)
        {
            let title = format!("The source of {}", source.parts[0].model.name);
            report = report.with(Section::Listing(source.listing().titled(title)));
        }
        report
    }

    fn verdict(&self) -> String {
        let costs = self.objectives.iter().zip(self.cost).zip(&self.units);
        if self.optimal {
            return match &self.front {
                Some(front) => format!(
                    "These {} plans are all that no other beats on every objective. Their costs are predictions.",
                    front.len()
                ),
                None => format!(
                    "The plan is optimal for the model, with {}. Its costs are predictions.",
                    costs
                        .map(|((name, cost), unit)| format!("`{name}` at {cost} {unit}"))
                        .format(" and ")
                ),
            };
        }
        let gaps = costs.zip(&self.gaps).map(|(((name, &cost), unit), &gap)| {
            let percent = 100.0 * gap.as_f64() / cost.as_f64().max(f64::MIN_POSITIVE);
            let least = cost.saturating_sub(gap);
            format!("`{name}` of at least {least} {unit}, a gap of {gap} ({percent:.1}%)")
        });
        let whose = match self.front {
            Some(_) => "The front may lack plans. Each that it lacks has",
            None => "A better plan would have",
        };
        format!(
            "The search was stopped before its end. {whose} {}.",
            gaps.format(", and ")
        )
    }

    /// How far a plan is behind the first, in the first objective that tells them apart.
    fn behind(&self, plan: &Plan) -> Cell {
        let pairs = plan.amounts().iter().zip(self.cost).zip(&self.objectives);
        let Some(((&own, &best), name)) = pairs.into_iter().find(|((own, best), _)| own != best)
        else {
            return "ties".into();
        };
        let more = own.saturating_sub(best);
        match 100.0 * more.as_f64() / best.as_f64() {
            percent if percent.is_finite() => format!("{percent:.2}% in {name}").into(),
            _ => format!("{more} in {name}").into(),
        }
    }

    /// The plans with their costs, and their variables if those fit beside them.
    fn tables(&self) -> Vec<Table> {
        let plans = self.plans.iter().map(|plan| plan.named().0).collect_vec();
        let names = plans
            .iter()
            .flatten()
            .map(|it| &it.0[..])
            .unique()
            .collect_vec();
        let value = |plan: &[(String, Value)], at: usize| {
            let own = plan.get(at).filter(|it| it.0 == names[at]);
            own.or_else(|| plan.iter().find(|it| it.0 == names[at]))
                .map(|it| value_cell(it.1.clone()))
                .into()
        };
        let is_wide = names.len() > MAX_COLUMNS && names.len() > plans.len();
        let has_runners_up = plans.len() > 1 && self.front.is_none();
        let first = if is_wide { &["plan"] } else { &names[..] };
        let header = first.iter().chain(&self.objectives).copied();
        let mut table = Table::new(header.chain(has_runners_up.then_some("behind by")));
        for (&name, unit) in self.objectives.iter().zip(&self.units) {
            table = table.unit([name], unit);
        }
        for (rank, (plan, own)) in self.plans.iter().zip(&plans).enumerate() {
            let first = (0..first.len()).map(|at| {
                if is_wide {
                    (rank + 1).into()
                } else {
                    value(own, at)
                }
            });
            let costs = plan.amounts().iter().copied().map(Cell::from);
            table.push(
                first
                    .chain(costs)
                    .chain((has_runners_up && rank > 0).then(|| self.behind(plan))),
            );
        }
        if !is_wide {
            return vec![table];
        }
        let ranks = (1..=plans.len()).map(|rank| format!("plan {rank}"));
        let mut variables = Table::new(["variable".to_owned()].into_iter().chain(ranks));
        for (at, &name) in names.iter().enumerate() {
            variables.push(
                [name.into()]
                    .into_iter()
                    .chain(plans.iter().map(|plan| value(plan, at))),
            );
        }
        vec![table, variables]
    }

    /// The first two objectives of a front.
    fn plot(&self) -> Option<Plot> {
        let front = self.front.as_ref().filter(|_| self.objectives.len() > 1)?;
        let points = front
            .iter()
            .map(|it| (it.cost[0].as_f64(), it.cost[1].as_f64()))
            .collect_vec();
        let ends = |axis: fn(&(f64, f64)) -> f64| points.iter().map(axis).minmax().into_option();
        let ends = [ends(|it| it.0)?, ends(|it| it.1)?];
        let is_spread =
            ends.iter().all(|it| it.0 > 0.0) && ends.iter().any(|it| it.1 > 30.0 * it.0);
        let [x_label, y_label] = [0, 1].map(|at| match (&self.objectives[at], &self.units[at]) {
            (name, unit) if name == unit => name.to_string(),
            (name, unit) => format!("{name} ({unit})"),
        });
        Some(Plot {
            title: "Each dot is a plan that no other beats".to_owned(),
            x_label,
            y_label,
            scale: if is_spread { Scale::Log } else { Scale::Linear },
            series: vec![Series {
                name: String::new(),
                mark: Mark::Dots,
                points,
            }],
        })
    }

    /// What the docs say of each objective and variable. The items of a list share one entry.
    fn meanings(&self) -> impl Iterator<Item = (String, String)> {
        let models = self.models.iter().map(|model| (&*model.name, &*model.docs));
        let meanings = self.plans[0].meanings().chain(models).map(|(name, docs)| {
            let parts = name
                .split('[')
                .map(|it| it.split_once(']').map_or(it, |it| it.1));
            let first = docs.split("\n\n").next().unwrap_or_default();
            (parts.format("[*]").to_string(), first.replace('\n', " "))
        });
        meanings
            .filter(|it| !it.1.is_empty())
            .unique_by(|it| it.0.clone())
    }
}
