//! Solves one statement: it specialises the goals, branches on their bounds and prices them.

use super::{
    PlanError,
    branch::{Axis, Branching, Kept, Keys, Least, Price, Task},
    bridge::{self, Specialised},
    clock::{Clock, Progress, Turn, WORK_PER_LOOK},
    derived,
    graph::{End, Evaluator, Graph, Id, Node, Range},
    parts::{InParts, Layout},
    relax::Question,
    space::Space,
    stages::{InStages, Stages},
    statement::Statement,
};
use crate::{
    Amount, Failure, Value,
    description::{Binary, FloatBinary, FloatTest, Interval, Type},
    interpret::InterpretError,
};
use smallvec::SmallVec;
use std::cell::LazyCell;

/// The most values of a variable that are tried, to see if all divide a number.
const MAX_DIVISORS: u64 = 2048;

/// The work, in steps of a tape, after which a search looks for parts. It takes about a millisecond.
const FIRST_TURN: u64 = 3 * WORK_PER_LOOK;
/// How many times as much work a search in parts or in stages gets as the plain one.
const SHARE: u64 = 4;
/// Parts mostly end a search before its turns are this long, and stages would only hold them up.
const PARTS_HEAD_START: u64 = 8 * FIRST_TURN;

/// A statement with its space.
#[derive(Debug)]
pub(super) struct Problem {
    pub statement: Statement,
    pub space: Space,
}

/// How candidates are priced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pricing {
    /// On the graph, which has the models' values but may miss a failure of theirs. So the plans
    /// that are kept must be [confirmed](Problem::confirms).
    Graph,
    /// By the models themselves.
    Models,
}

/// What is minimised, and what is limited.
pub(super) struct Aim {
    pub objectives: SmallVec<[usize; 4]>,
    /// One for each goal.
    pub limits: SmallVec<[Option<Amount>; 4]>,
}

/// A number that orders as a cost does.
pub(super) fn key(cost: Amount) -> u64 {
    match cost {
        Amount::Whole(number) => number,
        Amount::Fraction(float) => Range::float_key(float),
    }
}

impl Problem {
    pub fn new(statement: Statement) -> Result<Self, PlanError> {
        let space = statement.space()?;
        Ok(Self { statement, space })
    }

    pub fn aim(&self) -> Aim {
        Aim {
            objectives: self.statement.objectives[..].into(),
            limits: self.statement.goals.iter().map(|goal| goal.most).collect(),
        }
    }

    /// The cost of a goal that a key stands for.
    pub fn amount(&self, goal: usize, key: u64) -> Amount {
        match bridge::is_float(&self.statement.goals[goal].model) {
            true => Amount::Fraction(f64::from_bits(key)),
            false => Amount::Whole(key),
        }
    }

    /// The cost of each objective, and its gap above the least that a plan not yet seen may have.
    pub fn costs(&self, keys: &[u64], unseen: &[u64]) -> [Vec<Amount>; 2] {
        let amounts = |keys: &[u64]| {
            let pairs = self.statement.objectives.iter().zip(keys);
            pairs
                .map(|(&goal, &key)| self.amount(goal, key))
                .collect::<Vec<_>>()
        };
        let costs = amounts(keys);
        let gaps = costs
            .iter()
            .zip(amounts(unseen))
            .map(|(cost, least)| cost.saturating_sub(least));
        let gaps = gaps.collect();
        [costs, gaps]
    }

    /// The value of one of the space's models, from its description.
    pub fn interpret(
        &self,
        model: usize,
        values: &[u64],
    ) -> Result<Result<Amount, Failure>, PlanError> {
        match bridge::evaluate(
            self.space.binding(model).0,
            self.space.arguments(model, values),
        ) {
            Err(InterpretError::Domain(error)) => Ok(Err(error)),
            other => Ok(Ok(other?)),
        }
    }

    /// The value of a goal, by its compiled function if it has one.
    pub fn price(&self, goal: usize, values: &[u64]) -> Result<Result<Amount, Failure>, PlanError> {
        let Some((name, compiled)) = &self.statement.goals[goal].compiled else {
            return self.interpret(goal, values);
        };
        let value = self.space.reader(name)?.1(values);
        let mismatch = || PlanError::invalid(name, "the compiled function takes another type");
        let result = value.and_then(|value: Value| compiled(&value));
        Ok(result.ok_or_else(mismatch)?.map_err(Failure::from))
    }

    /// Whether the models agree that a candidate is a plan, with this cost.
    pub fn confirms(&self, aim: &Aim, cost: &[u64], values: &[u64]) -> Result<bool, PlanError> {
        for (goal, most) in aim.limits.iter().enumerate() {
            let claimed = aim.objectives.iter().zip(cost).find(|it| *it.0 == goal);
            let value = self
                .price(goal, values)?
                .ok()
                .filter(|&it| is_within(it, *most));
            if value.is_none_or(|value| claimed.is_some_and(|it| *it.1 != key(value))) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The graph, the conditions on a plan, and a node for each goal that is never above it.
    fn specialise(&self, Aim { objectives, limits }: &Aim) -> (Graph, Vec<Id>, Vec<Id>) {
        let goals = &self.statement.goals;
        let models = |goal: usize| {
            goals[goal]
                .is_derived
                .then_some(goal)
                .into_iter()
                .chain(self.statement.floor(goal))
        };
        let Specialised {
            mut graph,
            values,
            constraints,
        } = bridge::specialise(
            &self.space,
            (0..goals.len()).flat_map(models),
            &self.space.ranges(),
        );
        let mut values = values.into_iter();
        let floors = (0..goals.len()).map(|goal| {
            let own = values.by_ref().take(models(goal).count());
            let is_float = bridge::is_float(&goals[goal].model);
            own.fold(None, |most, value| {
                let value = match (graph.is_float(value), is_float) {
                    (false, true) => graph.add(Node::ToFloat(value)),
                    (true, false) => graph.add(Node::ToInteger(value)),
                    _ => value,
                };
                Some(most.map_or(value, |most| {
                    graph.add(match is_float {
                        true => Node::FloatBinary(FloatBinary::Max, most, value),
                        false => Node::Binary(Binary::Max, most, value),
                    })
                }))
            })
        });
        let floors: Vec<_> = floors.flatten().collect();
        let mut conditions = Vec::with_capacity(constraints.len() + limits.len());
        conditions.extend(constraints.iter().flat_map(|it| graph.conjuncts(it.holds)));
        for (goal, (&floor, &most)) in floors.iter().zip(limits).enumerate() {
            // The search itself drops a region where an objective overflows.
            let may_overflow = !objectives.contains(&goal) && !graph.is_float(floor);
            let most = most.or(may_overflow.then_some(Amount::Whole(u64::MAX - 1)));
            conditions.extend(most.map(|most| limit(&mut graph, floor, most)));
        }
        conditions.retain(|&it| graph.range(it).whole().low == 0);
        conditions.sort_unstable();
        conditions.dedup();

        let exact: Vec<_> = conditions
            .iter()
            .filter_map(|&it| graph.divisibility(it))
            .collect();
        graph.round_up_exact_quotients(|graph, a, b| match (graph.as_number(a), graph[b]) {
            _ if exact.contains(&(a, b)) => true,
            (Some(number), Node::Variable(variable)) => {
                let domain = &self.space.variables[variable as usize].domain;
                domain.last_index() < Some(MAX_DIVISORS)
                    && domain.iter().all(|it| number.is_multiple_of(it))
            }
            _ => false,
        });
        (graph, conditions, floors)
    }

    /// A task over all the variables.
    pub fn task<'a>(
        &'a self,
        graph: &'a Graph,
        conditions: &[Id],
        objectives: impl Iterator<Item = Id>,
    ) -> Task<'a> {
        let (mut inputs, mut axes) = (Vec::new(), Vec::new());
        let plan = self
            .space
            .variables
            .iter()
            .enumerate()
            .map(|(number, variable)| {
                variable.range().as_point().map_or_else(
                    || {
                        inputs.push(number);
                        axes.push(Axis {
                            domain: &variable.domain,
                            is_nominal: matches!(variable.ty, Type::Enum { .. } | Type::Bool),
                        });
                        Least::Axis(axes.len() - 1)
                    },
                    Least::Always,
                )
            });
        Task {
            graph,
            plan: plan.collect(),
            axes,
            question: Question {
                inputs,
                derived: Vec::new(),
                conditions: conditions.to_vec(),
                outputs: objectives.map(|it| (it, End::Low)).collect(),
            },
        }
    }
}

fn is_within(value: Amount, most: Option<Amount>) -> bool {
    value != u64::MAX && most.is_none_or(|most| value <= most)
}

/// The condition that a node is at most this.
fn limit(graph: &mut Graph, id: Id, most: Amount) -> Id {
    if graph.is_float(id) {
        let most = graph.add(Node::Float(most.as_f64()));
        return graph.add(Node::FloatTest(FloatTest::AtMost, id, most));
    }
    match most {
        Amount::Fraction(most) if most < 0.0 || most.is_nan() => Id::ZERO,
        _ => {
            let most = graph.number(most.whole().unwrap_or(most.as_f64() as u64));
            graph.at_most(id, most)
        }
    }
}

/// What a run keeps from one statement to the next.
pub(super) struct Solver<'a> {
    pub kept: Kept,
    pub clock: &'a mut Clock,
    pub pricing: Pricing,
    pub regions: u64,
    /// The least cost, by objective, of the statements that are yet to be solved.
    pub waiting: Option<Keys>,
}

impl Solver<'_> {
    /// Offers a problem's plans. If it is stopped, it gives the least cost, by objective, that a plan
    /// which it has not seen may have.
    pub fn solve(&mut self, problem: &Problem, aim: &Aim) -> Result<Option<Keys>, PlanError> {
        let (graph, conditions, floors) = problem.specialise(aim);
        let objectives = || aim.objectives.iter().map(|&it| floors[it]);
        let derived = derived::find(&graph, &conditions, objectives());
        let mut task = problem.task(&graph, &conditions, objectives());
        for (id, domain) in &derived {
            task.question.derived.push(*id);
            task.axes.push(Axis {
                domain,
                is_nominal: false,
            });
        }
        let (goals, pricing) = (&problem.statement.goals, self.pricing);
        let is_on_graph = |goal: usize| {
            pricing == Pricing::Graph && goals[goal].is_derived && goals[goal].compiled.is_none()
        };
        let needs_graph = (0..goals.len()).any(is_on_graph);
        let (inputs, mut evaluator) = (task.question.inputs.clone(), None);
        let mut values: Vec<_> = graph.variables.iter().map(|it| it.low).collect();
        let others = (0..goals.len()).filter(|goal| !aim.objectives.contains(goal));
        let order: SmallVec<[_; 4]> = aim.objectives.iter().copied().chain(others).collect();

        let mut price = |axes: &[u64], kept: &mut Kept| {
            inputs
                .iter()
                .zip(axes)
                .for_each(|(&variable, &value)| values[variable] = value);
            let mut certain = None;
            if needs_graph {
                let evaluator =
                    evaluator.get_or_insert_with(|| Evaluator::new(&graph, &conditions, &floors));
                if !evaluator.run(|variable| Interval::point(values[variable])) {
                    return Ok(());
                }
                certain = Some(&*evaluator).filter(|it| it.is_certain);
            }
            let mut cost = Keys::new();
            for &goal in &order {
                let range = certain
                    .filter(|_| is_on_graph(goal))
                    .map(|it| it.range(floors[goal]));
                let value = match range.filter(|it| it.is_point()) {
                    Some(range) => Some(problem.amount(goal, range.key(End::Low))),
                    None => problem.price(goal, &values)?.ok(),
                };
                match value.filter(|&it| is_within(it, aim.limits[goal])) {
                    Some(value) if !cost.is_empty() || key(value) <= kept.most() => {
                        cost.push(key(value))
                    }
                    _ => return Ok(()),
                }
            }
            kept.offer(&cost[..aim.objectives.len()], &values);
            Ok(())
        };
        let may_part = pricing == Pricing::Graph && goals.iter().all(|goal| goal.is_derived);
        self.search(problem, task, &mut price, may_part)
    }

    /// Runs a task to its end, or until the clock stops it. One that is not soon over is taken in parts
    /// and in stages, if it can be. As those may not pay, the plain search goes on too, with a share of the work.
    fn search(
        &mut self,
        problem: &Problem,
        task: Task,
        price: &mut Price,
        may_part: bool,
    ) -> Result<Option<Keys>, PlanError> {
        let mut plain = Branching::new(task);
        let mut turn = self.turn(problem, &mut plain, price, FIRST_TURN)?;
        let mut in_parts_unseen = None;
        if turn == Turn::Paused && may_part {
            let (task, wanted) = (plain.task.clone(), self.kept.wanted);
            let (layout, stages) = (Layout::of(&task), LazyCell::new(|| Stages::of(&task)));
            let mut in_parts = layout.as_ref().map(|it| InParts::new(it, wanted));
            let mut in_stages =
                LazyCell::new(|| stages.as_ref().map(|it| InStages::new(it, wanted)));
            let mut work = FIRST_TURN;
            while turn == Turn::Paused {
                let share = work.saturating_mul(SHARE);
                if let Some(search) = &mut in_parts {
                    turn = search.turn(&mut self.kept, price, self.clock, share)?;
                    in_parts.take_if(|_| turn == Turn::Failed);
                }
                if !turn.ends_search()
                    && (in_parts.is_none() || work >= PARTS_HEAD_START)
                    && let Some(search) = &mut *in_stages
                {
                    turn = search.turn(&mut self.kept, price, self.clock, share)?;
                    in_stages.take_if(|_| turn == Turn::Failed);
                }
                if !turn.ends_search() {
                    turn = self.turn(problem, &mut plain, price, work)?;
                }
                work = work.saturating_mul(2);
            }
            if let Some(InParts { root, .. }) = in_parts {
                in_parts_unseen = root.unseen(&self.kept);
                self.regions += root.regions;
            }
        }
        if turn == Turn::Paused {
            turn = self.turn(problem, &mut plain, price, u64::MAX)?;
        }
        self.regions += plain.regions;
        // Each search's bound holds for all that neither has seen.
        let mut unseen = (turn == Turn::Stopped)
            .then(|| plain.unseen(&self.kept))
            .flatten();
        for (own, other) in unseen
            .iter_mut()
            .flatten()
            .zip(in_parts_unseen.into_iter().flatten())
        {
            *own = other.max(*own);
        }
        Ok(unseen)
    }

    /// Runs the plain search for about so much work.
    fn turn(
        &mut self,
        problem: &Problem,
        branching: &mut Branching,
        price: &mut Price,
        work: u64,
    ) -> Result<Turn, PlanError> {
        let until = branching.work.saturating_add(work);
        while branching.work < until {
            let before = branching.work;
            if branching.advance(&mut self.kept, price, WORK_PER_LOOK)? {
                return Ok(Turn::Finished);
            }
            let (kept, waiting) = (&self.kept, &self.waiting);
            let update = |progress: &mut Progress| {
                let unseen = least(branching.unseen(kept), waiting.clone());
                if let Some((best, unseen)) = kept.plans().next().zip(unseen) {
                    [progress.cost, progress.gaps] = problem.costs(&best.cost, &unseen);
                }
            };
            if branching.work >= until {
                self.clock.note(update);
            }
            if self.clock.spend(branching.work - before, update).is_err() {
                return Ok(Turn::Stopped);
            }
        }
        Ok(Turn::Paused)
    }
}

/// The lesser of two bounds, in each objective.
pub(super) fn least(a: Option<Keys>, b: Option<Keys>) -> Option<Keys> {
    let all = a.into_iter().chain(b);
    all.reduce(|a, b| a.iter().zip(&b).map(|(a, b)| *a.min(b)).collect())
}
