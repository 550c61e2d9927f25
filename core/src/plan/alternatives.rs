//! Runs a search over its alternatives, which share the plans that are kept. A plain search is one
//! alternative.

use super::{
    Obstacle, PlanError,
    branch::{Candidate, Kept, Keys, Wanted},
    clock::Clock,
    names::{Members, describe, fields, locate},
    obstacle,
    solve::{Pricing, Problem, Solver, key, least},
    statement::Statement,
};
use crate::{Amount, Value, description::Type, interpret::text, suggest::advice};
use itertools::Itertools;
use std::{collections::BTreeMap, sync::Arc};

/// The work of opening an alternative, in steps of a tape.
const WORK_TO_OPEN: u64 = 50_000;

/// What is known of each alternative before it is opened.
#[derive(Default)]
pub(super) struct Least {
    /// A lower bound on its first objective.
    pub floors: Vec<u64>,
    /// The least by which its plans pass a limit. Unless that is 0, it is opened only to tell how
    /// close a plan comes if nothing fits.
    pub excesses: Vec<u64>,
}

/// Alternatives that are built when they are opened.
pub(super) struct Alternatives {
    pub least: Least,
    /// The type of what tells them apart, and its value for each.
    pub ty: &'static Type,
    pub choice: Box<dyn Fn(usize) -> Value + Send + Sync>,
    pub build: Box<dyn Fn(usize) -> Result<Statement, PlanError> + Send + Sync>,
}

impl Alternatives {
    /// The variables that a choice has: its fields, or itself if it is no struct.
    pub fn members(&self) -> impl Members<'_> {
        let whole = (!matches!(self.ty, Type::Record { .. })).then_some(("choice", self.ty));
        fields(self.ty).chain(whole)
    }

    /// The value of each of those.
    pub fn values(&self, alternative: usize) -> Vec<Value> {
        match (self.choice)(alternative) {
            Value::Record(_, parts) => parts.to_vec(),
            whole => vec![whole],
        }
    }

    /// The choice as `name=value`.
    pub fn describe(&self, alternative: usize) -> String {
        describe(self.members().map(|it| it.0).zip(self.values(alternative)))
    }

    /// Drops the alternatives that a pin rules out, and tells if it is a pin of the choice.
    fn pin(&self, left: &mut Vec<usize>, name: &str, written: &str) -> Result<bool, PlanError> {
        let Some((path, ty)) = locate(self.members(), name)? else {
            return Ok(false);
        };
        let wanted = text::parse(ty, written).or_else(|problem| match ty {
            Type::Enum { .. } => text::number(written)
                .map(Value::Number)
                .map_err(|_| problem),
            _ => Err(problem),
        });
        let wanted = wanted.map_err(|problem| PlanError::invalid(name, problem))?;
        let own = |alternative: usize| {
            let first = self.values(alternative).swap_remove(path[0]);
            path[1..]
                .iter()
                .try_fold(first, |whole, &at| whole.parts().get(at).cloned())
        };
        let is_wanted = |own: Value| {
            own == wanted || own.number().is_some_and(|it| Some(it) == wanted.number())
        };
        let matching = left
            .iter()
            .copied()
            .filter(|&it| own(it).is_some_and(is_wanted))
            .collect_vec();
        if matching.is_empty() {
            let others = left
                .iter()
                .filter_map(|&it| Some(own(it)?.to_string()))
                .unique()
                .take(12)
                .join(" or ");
            return Err(PlanError::invalid(
                name,
                format!("it cannot be pinned to {written}: it can take {others}"),
            ));
        }
        *left = matching;
        Ok(true)
    }
}

/// What a run found.
pub(super) struct Found {
    /// The least first, each with the problem of its alternative.
    pub plans: Vec<(Candidate, Arc<Problem>)>,
    /// If the run was stopped, the least cost, by objective, that a plan which it did not see may have.
    pub unseen: Option<Keys>,
    pub regions: u64,
}

/// The alternatives of a search that its pins leave.
pub(super) struct Run<'a> {
    /// What holds for all of them.
    shared: &'a Statement,
    alternatives: Option<&'a Alternatives>,
    /// In the order of their floors.
    order: Vec<usize>,
    /// The pins of variables inside them.
    pins: Vec<&'a (String, String)>,
    /// Why those pins have dropped the first that they did, unless some alternative has taken them.
    refusal: Result<Option<PlanError>, ()>,
}

impl<'a> Run<'a> {
    pub fn new(
        shared: &'a Statement,
        alternatives: Option<&'a Alternatives>,
    ) -> Result<Self, PlanError> {
        let (mut order, mut pins) = (vec![0], Vec::new());
        if let Some(all) = alternatives {
            order = (0..all.least.floors.len()).collect();
            for pin in shared.pins.iter().filter(|_| !all.least.floors.is_empty()) {
                if !all.pin(&mut order, &pin.0, &pin.1)? {
                    pins.push(pin);
                }
            }
            order.sort_by_key(|&it| all.least.floors[it]);
        }
        Ok(Self {
            shared,
            alternatives,
            order,
            pins,
            refusal: Ok(None),
        })
    }

    /// Builds an alternative, unless it cannot take the pins.
    fn open(&mut self, alternative: usize) -> Result<Option<Problem>, PlanError> {
        let Some(all) = self.alternatives else {
            return Problem::new(self.shared.clone()).map(Some);
        };
        let mut statement = (all.build)(alternative)?;
        statement.extend(self.shared);
        let mut problem = Problem::new(statement)?;
        let pinned = self
            .pins
            .iter()
            .try_for_each(|(name, value)| problem.space.pin(name, value));
        let pinned = pinned.map_err(|error| match error {
            PlanError::UnknownVariable { name, .. } => {
                let known = all.members().map(|it| it.0).chain(problem.space.labels());
                PlanError::UnknownVariable {
                    advice: advice(&name, known),
                    name,
                }
            }
            other => other,
        });
        match (pinned, &mut self.refusal) {
            (Ok(()), refusal) => *refusal = Err(()),
            (Err(error), Ok(first)) => return Ok(first.get_or_insert(error)).map(|_| None),
            (Err(_), Err(())) => return Ok(None),
        }
        Ok(Some(problem))
    }

    /// Each alternative in turn, built.
    pub fn each(
        &mut self,
        mut visit: impl FnMut(usize, Problem) -> Result<(), PlanError>,
    ) -> Result<(), PlanError> {
        for alternative in self.order.clone() {
            if let Some(problem) = self.open(alternative)? {
                visit(alternative, problem)?;
            }
        }
        self.check_pins()
    }

    fn excess(&self, alternative: usize) -> u64 {
        self.alternatives
            .map_or(0, |all| all.least.excesses[alternative])
    }

    fn check_pins(&self) -> Result<(), PlanError> {
        self.refusal.clone().ok().flatten().map_or(Ok(()), Err)
    }

    pub fn find(&mut self, wanted: Wanted, clock: &mut Clock) -> Result<Found, PlanError> {
        let found = self.search(wanted, clock, Pricing::Graph)?;
        for (Candidate { cost, values, .. }, problem) in &found.plans {
            if !problem.confirms(&problem.aim(), cost, values)? {
                return self.search(wanted, clock, Pricing::Models);
            }
        }
        Ok(found)
    }

    fn search(
        &mut self,
        wanted: Wanted,
        clock: &mut Clock,
        pricing: Pricing,
    ) -> Result<Found, PlanError> {
        let mut solver = Solver {
            kept: Kept::new(wanted),
            clock,
            pricing,
            regions: 0,
            waiting: None,
        };
        let (mut problems, mut unseen) = (BTreeMap::new(), None);
        let mut first: Option<Arc<Problem>> = None;
        for at in 0..self.order.len() {
            let alternative = self.order[at];
            if self.excess(alternative) > 0 {
                // If it alone takes the pins, they are not wrong, but nothing fits.
                if !self.pins.is_empty() && self.refusal.is_ok() {
                    self.open(alternative)?;
                }
                continue;
            }
            solver.kept.alternative = alternative;
            if let Some(floor) = first.as_ref().and_then(|first| self.floor(first, at)) {
                if floor[0] > solver.kept.most() {
                    break;
                } else if solver
                    .kept
                    .rules_out(&floor, |_| std::cmp::Ordering::Greater)
                {
                    continue;
                }
                let (best, first) = (solver.kept.plans().next(), first.as_ref());
                let spent = solver.clock.spend(WORK_TO_OPEN, |progress| {
                    if let Some((best, first)) = best.zip(first) {
                        [progress.cost, progress.gaps] = first.costs(&best.cost, &floor);
                    }
                });
                if spent.is_err() {
                    unseen = Some(floor);
                    break;
                }
            }
            let Some(problem) = self.open(alternative)?.map(Arc::new) else {
                continue;
            };
            let first = first.get_or_insert_with(|| Arc::clone(&problem));
            let kinds = |it: &Problem| {
                it.costs(&[0; 64], &[])
                    .map(|it| it.iter().map(|it| it.whole()).collect_vec())
            };
            if at > 0 && kinds(first) != kinds(&problem) {
                return Err(PlanError::invalid(
                    "alternatives",
                    "each must have the same kinds of objective",
                ));
            }
            solver.waiting = self.floor(first, at + 1);
            unseen = solver.solve(&problem, &problem.aim())?;
            if solver.kept.plans().any(|it| it.alternative == alternative) {
                problems.insert(alternative, problem);
            }
            if unseen.is_some() {
                let waiting = solver
                    .waiting
                    .take()
                    .filter(|it| it[0] <= solver.kept.most());
                unseen = least(unseen, waiting);
                break;
            }
        }
        self.check_pins()?;
        let plans = solver.kept.into_plans().into_iter().map(|candidate| {
            let problem = Arc::clone(&problems[&candidate.alternative]);
            (candidate, problem)
        });
        Ok(Found {
            plans: plans.collect(),
            unseen,
            regions: solver.regions,
        })
    }

    /// The least cost, by objective, of the alternative that is so far along the order.
    fn floor(&self, like: &Problem, at: usize) -> Option<Keys> {
        let (floor, objectives) = (
            self.alternatives?.least.floors[*self.order.get(at)?],
            &like.statement.objectives,
        );
        let mut keys = Keys::from_elem(0, objectives.len());
        keys[0] = match like.amount(objectives[0], 0) {
            Amount::Whole(_) => floor,
            Amount::Fraction(_) => key(super::relax::integer(floor, super::graph::End::Low).into()),
        };
        Some(keys)
    }

    /// What binds in the alternative that comes closest to a plan.
    pub fn obstacle(&mut self, clock: &mut Clock) -> Result<Obstacle, PlanError> {
        let mut closest = None;
        match (self.find_closest(&mut closest, clock), closest) {
            (Ok(()) | Err(PlanError::OutOfTime), Some(closest)) => Ok(closest),
            (all, _) => all.map(|()| Obstacle::NoAlternative),
        }
    }

    fn find_closest(
        &mut self,
        closest: &mut Option<Obstacle>,
        clock: &mut Clock,
    ) -> Result<(), PlanError> {
        for alternative in self
            .order
            .iter()
            .copied()
            .sorted_by_key(|&it| self.excess(it))
        {
            let least = (0, self.excess(alternative).into());
            if closest.as_ref().is_some_and(|it| it.distance() <= least) {
                break;
            }
            let Some(problem) = self.open(alternative)? else {
                continue;
            };
            let Some(mut own) = obstacle::find(&problem, clock, closest.as_ref())? else {
                continue;
            };
            if let (
                Some(all),
                Obstacle::Limit { closest, .. } | Obstacle::Constraint { closest, .. },
            ) = (self.alternatives, &mut own)
            {
                *closest = format!("{} {closest}", all.describe(alternative))
                    .trim()
                    .to_owned();
            }
            if closest
                .as_ref()
                .is_none_or(|it| own.distance() < it.distance())
            {
                *closest = Some(own);
            }
            clock.spend(WORK_TO_OPEN, |_| {})?;
        }
        self.check_pins()
    }
}
