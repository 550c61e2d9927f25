//! What a search gives.

use super::{
    PlanError,
    branch::{Candidate, Found},
    space::Space,
};
use crate::{
    Model, Param, Value,
    description::{Type, Unit},
    interpret::{Arguments, Breakdown},
    report::{Cell, Chart, Report, Table, Tree},
    runtime::{Arena, FromValue},
};
use serde::Serialize;
use std::{fmt, ops::Index, sync::Arc};

/// A value for each variable, and what that costs. It displays as `name=value`, and
/// `plan["name"]` is a variable's number.
#[derive(Clone)]
pub struct Plan {
    candidate: Candidate,
    gap: Option<u64>,
    space: Arc<Space>,
}

impl Plan {
    /// The value of each objective.
    pub fn cost(&self) -> &[u64] {
        &self.candidate.cost
    }

    /// The number of each variable, in the order in which they were made free.
    pub fn values(&self) -> &[u64] {
        &self.candidate.values
    }

    /// Each variable's name and value.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Value)> {
        let pairs = self.space.variables.iter().zip(self.values()).enumerate();
        pairs.map(|(at, (variable, &number))| (self.space.label(at), variable.value(number)))
    }

    /// A parameter or a field as its own type, which may be an enum, or a struct of variables.
    pub fn get<T: Param + for<'v> FromValue<'v>>(&self, name: &str) -> Result<T, PlanError> {
        let (ty, value) = self.space.value(name, self.values())?;
        let are_numbers = matches!((ty, T::TYPE), (Type::Number { .. }, Type::Number { .. }));
        let typed = T::from_value(&value, &Arena::new()).filter(|_| are_numbers || ty == T::TYPE);
        typed.ok_or_else(|| PlanError::invalid(name, format!("`{value}` is not a `{}`", T::TYPE)))
    }

    /// If the time budget ended the search, by how much a plan that it did not see may beat this
    /// one's first objective. `None` means that the search was complete.
    pub fn gap(&self) -> Option<u64> {
        self.gap
    }

    /// What each loop and site adds to the first objective.
    pub fn breakdown(&self) -> Result<Breakdown, PlanError> {
        Ok(self.space.arguments(0, self.values()).breakdown()?)
    }

    /// The same for any model of the search.
    pub fn breakdown_of(&self, model: &'static Model) -> Result<Breakdown, PlanError> {
        let arguments = self.arguments(|own| (own.name, own.file) == (model.name, model.file));
        let absent = || PlanError::invalid(model.name, "it is no model of this search");
        Ok(arguments.ok_or_else(absent)?.breakdown()?)
    }

    fn arguments(&self, is_wanted: impl Fn(&Model) -> bool) -> Option<Arguments> {
        let model = self.space.models().position(is_wanted)?;
        Some(self.space.arguments(model, self.values()))
    }
}

impl Index<&str> for Plan {
    type Output = u64;

    /// Panics if no variable has the name.
    fn index(&self, name: &str) -> &u64 {
        match self.space.find(name) {
            Ok(variable) => &self.values()[variable],
            Err(_) => panic!("there is no variable `{name}` in the plan {self}"),
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.space.describe(self.values()))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plan({self}, cost {:?})", self.cost())
    }
}

/// The best plans of a search.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// The best first. There are none if nothing fits.
    pub plans: Vec<Plan>,
    /// How many regions of candidates the search took bounds of.
    pub regions: u64,
    objectives: Vec<&'static str>,
}

impl Ranking {
    pub(super) fn new(found: Found, space: &Arc<Space>, objectives: &[usize]) -> Self {
        let plans = found.best.into_iter().map(|candidate| Plan {
            gap: found
                .unseen
                .map(|least| candidate.cost[0].saturating_sub(least)),
            candidate,
            space: Arc::clone(space),
        });
        let names = objectives
            .iter()
            .filter_map(|&goal| Some(space.models().nth(goal)?.name));
        Self {
            plans: plans.collect(),
            regions: found.regions,
            objectives: names.collect(),
        }
    }

    /// The plans with the breakdowns of the best, or nothing if there is no plan.
    pub fn summary(&self) -> Result<Option<Summary<'_>>, PlanError> {
        let Some(best) = self.plans.first() else {
            return Ok(None);
        };
        let memory = best.arguments(|model| model.unit == Unit::Bytes);
        let memory = memory.map(|arguments| arguments.breakdown()).transpose()?;
        Ok(Some(Summary {
            objectives: &self.objectives,
            variables: best.variables().map(|(name, _)| name).collect(),
            best: Line::of(best),
            optimal: best.gap.is_none(),
            gap: best.gap.unwrap_or(0),
            breakdown: best.breakdown()?.tree(),
            memory: memory.map(|breakdown| breakdown.tree()),
            top: self.plans.iter().map(Line::of).collect(),
            ranking: self,
        }))
    }
}

#[derive(Debug, Serialize)]
struct Line<'a> {
    cost: &'a [u64],
    plan: &'a [u64],
}

impl<'a> Line<'a> {
    fn of(plan: &'a Plan) -> Self {
        Self {
            cost: plan.cost(),
            plan: plan.values(),
        }
    }
}

/// A [`Ranking`] as a report, or as the JSON that [`costs`](crate::costs) reads as its planned side.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    objectives: &'a [&'static str],
    variables: Vec<&'a str>,
    #[serde(flatten)]
    best: Line<'a>,
    optimal: bool,
    gap: u64,
    breakdown: Tree,
    memory: Option<Tree>,
    top: Vec<Line<'a>>,
    #[serde(skip)]
    ranking: &'a Ranking,
}

impl Summary<'_> {
    /// A table of the plans, and the breakdowns of the best.
    pub fn report(&self) -> Report {
        let mut plans = Table::new(self.variables.iter().chain(self.objectives).copied());
        for plan in &self.ranking.plans {
            let values = plan.variables().map(|(_, value)| match value {
                Value::Number(number) => Cell::from(number),
                other => other.to_string().into(),
            });
            plans.push(values.chain(plan.cost().iter().map(|&cost| cost.into())));
        }
        let (name, cost) = (self.objectives[0], self.best.cost[0]);
        let verdict = match self.optimal {
            true => "The plan is optimal for the model. Its costs are predictions.".to_owned(),
            false => format!(
                "Time ran out. No plan has `{name}` below {}, so the gap is at most {} ({:.1}%).",
                cost - self.gap,
                self.gap,
                100.0 * self.gap as f64 / cost.max(1) as f64
            ),
        };
        let report = Report::new(format!("{name}: {}", self.ranking.plans[0]))
            .table(plans)
            .note(verdict)
            .chart(Chart::new(self.breakdown.clone(), name))
            .table(abridged(&self.breakdown).table());
        let memory = self
            .memory
            .iter()
            .filter(|memory| **memory != self.breakdown);
        memory.fold(report, |report, memory| {
            report.table(memory.table().titled("Memory, in bytes"))
        })
    }
}

/// The most rows of a breakdown in a report, unless its first levels alone have more.
const MAX_ROWS: usize = 48;

/// The tree down to the greatest depth that fits a screen.
fn abridged(tree: &Tree) -> Tree {
    fn cut(level: &mut Tree, depth: usize) {
        if let Some(below) = depth.checked_sub(1) {
            level
                .children
                .iter_mut()
                .for_each(|child| cut(child, below));
        } else {
            (level.own, level.children) = (level.inclusive, Vec::new());
        }
    }
    let mut depths: Vec<_> = tree.walk().map(|(depth, _)| depth).collect();
    depths.sort_unstable();
    let mut abridged = tree.clone();
    if let Some(too_deep) = depths.get(MAX_ROWS) {
        cut(&mut abridged, (too_deep - 1).max(1));
    }
    abridged
}
