//! Finds what binds when nothing fits, and the arithmetic that rules candidates out unasked.

use super::{
    Obstacle, PlanError,
    branch::{Branching, Candidate, Kept, Wanted},
    bridge::{self, Constraint, Specialised},
    clock::{Clock, WORK_PER_LOOK},
    graph::{Evaluator, Graph, Id, Node},
    solve::{Aim, Pricing, Problem, Solver},
};
use crate::{
    ErrorKind, Failure,
    description::{Binary, Interval},
};
use itertools::Itertools;

/// The most work, in steps of a tape, that goes into finding a candidate that fails one check, and
/// into all such.
const WORK_PER_CHECK: u64 = 100_000;
const WORK_FOR_CHECKS: u64 = 10 * WORK_PER_CHECK;
/// What it takes to write a tape, for each node.
const WORK_PER_NODE: u64 = 60;

/// The limit or the constraint that rules out every candidate of a problem that has no plan. It may
/// give nothing if the problem comes no closer to a plan than a `rival` does.
pub(super) fn find(
    problem: &Problem,
    clock: &mut Clock,
    rival: Option<&Obstacle>,
) -> Result<Option<Obstacle>, PlanError> {
    let goals = &problem.statement.goals;
    let mut aim = Aim {
        objectives: [0][..].into(),
        limits: goals.iter().map(|_| None).collect(),
    };
    for (position, goal) in goals.iter().enumerate() {
        let Some(most) = goal.most else { continue };
        aim.objectives[0] = position;
        aim.limits[position] = match rival {
            Some(Obstacle::Limit { model, least, .. }) if *model == goal.model.name => Some(*least),
            _ => None,
        };
        let Some(closest) = least(problem, &aim, clock, most)? else {
            break;
        };
        let least = problem.amount(position, closest.cost[0]);
        if least > most {
            let (model, closest) = (
                goal.model.name.to_owned(),
                problem.space.describe(&closest.values),
            );
            return Ok(Some(Obstacle::Limit {
                model,
                most,
                least,
                closest,
            }));
        }
        aim.limits[position] = Some(most);
    }
    match rival {
        Some(Obstacle::Limit { .. }) => Ok(None),
        _ => constraint(problem, clock).map(Some),
    }
}

/// The best candidate for an aim. If time runs out, the best so far does, as long as none that is
/// left can be within `most`.
fn least(
    problem: &Problem,
    aim: &Aim,
    clock: &mut Clock,
    most: crate::Amount,
) -> Result<Option<Candidate>, PlanError> {
    for pricing in [Pricing::Graph, Pricing::Models] {
        let mut solver = Solver {
            kept: Kept::new(Wanted::Best(1)),
            clock,
            pricing,
            regions: 0,
            waiting: None,
        };
        let unseen = solver.solve(problem, aim)?;
        let best = solver.kept.into_plans().pop();
        if unseen
            .is_some_and(|it| best.is_none() || problem.amount(aim.objectives[0], it[0]) <= most)
        {
            return Err(PlanError::OutOfTime);
        }
        match best {
            Some(best) if !problem.confirms(aim, &best.cost, &best.values)? => {}
            best => return Ok(best),
        }
    }
    Ok(None)
}

/// Each part of each constraint of some models, once, in the order that the models check them.
fn constraints(
    problem: &Problem,
    models: impl Iterator<Item = usize>,
    assumed: &[Interval],
) -> (Graph, Vec<Constraint>) {
    let Specialised {
        graph, constraints, ..
    } = bridge::specialise(&problem.space, models, assumed);
    let parts = constraints.iter().flat_map(|it| {
        graph.conjuncts(it.holds).map(|holds| Constraint {
            holds,
            error: it.error.clone(),
        })
    });
    let parts = parts.unique_by(|it| it.holds).collect();
    (graph, parts)
}

/// A search for the candidate that has the least value of a node, of those that may meet some
/// conditions. `should_stop` hears of its work, and of the best so far.
fn minimise(
    problem: &Problem,
    graph: &Graph,
    (conditions, objective): (&[Id], Id),
    mut should_stop: impl FnMut(u64, Option<&Candidate>) -> Result<bool, PlanError>,
) -> Result<Option<Candidate>, PlanError> {
    let conditions = conditions.iter().copied().sorted().collect_vec();
    let task = problem.task(graph, &conditions, [objective].into_iter());
    let (inputs, mut evaluator) = (
        task.question.inputs.clone(),
        Evaluator::new(graph, &conditions, &[objective]),
    );
    let mut values = graph.variables.iter().map(|it| it.low).collect_vec();
    let mut price = |axes: &[u64], kept: &mut Kept| {
        inputs
            .iter()
            .zip(axes)
            .for_each(|(&variable, &value)| values[variable] = value);
        if evaluator.run(|variable| Interval::point(values[variable])) {
            kept.offer(&[evaluator.range(objective).whole().low], &values);
        }
        Ok(())
    };
    let (mut branching, mut kept) = (Branching::new(task), Kept::new(Wanted::Best(1)));
    loop {
        let before = branching.work;
        let is_done = branching.advance(&mut kept, &mut price, WORK_PER_LOOK / 32)?;
        if should_stop(branching.work - before, kept.plans().next())? || is_done {
            return Ok(kept.into_plans().pop());
        }
    }
}

/// Takes the constraints one by one, and looks for a candidate that meets all so far.
fn constraint(problem: &Problem, clock: &mut Clock) -> Result<Obstacle, PlanError> {
    // With the true ranges, a comparison that never holds would fold, and lose its sides.
    let (mut graph, constraints) = constraints(
        problem,
        0..problem.statement.goals.len(),
        &vec![Interval::ANY; problem.space.variables.len()],
    );
    let (mut witness, mut met) = (
        graph.variables.iter().map(|it| it.low).collect_vec(),
        Vec::new(),
    );
    let shortfalls = constraints
        .iter()
        .map(|it| shortfall(&mut graph, it.holds))
        .collect_vec();
    let mut evaluator =
        Evaluator::new(&graph, &[], &shortfalls.iter().map(|it| it.0).collect_vec());
    evaluator.run(|variable| Interval::point(witness[variable]));
    for (Constraint { holds, error }, (shortfall, is_measured)) in
        constraints.into_iter().zip(shortfalls)
    {
        if evaluator.range(shortfall).whole().low > 0 {
            let is_met = |best: Option<&Candidate>| best.is_some_and(|it| it.cost[0] == 0);
            let should_stop =
                |work, best: Option<&Candidate>| clock.spend(work, |_| {}).map(|()| is_met(best));
            let Some(closest) = minimise(problem, &graph, (&met, shortfall), should_stop)? else {
                break;
            };
            witness = closest.values;
            if closest.cost[0] > 0 {
                let (missed_by, closest) = (
                    is_measured.then_some(closest.cost[0]),
                    problem.space.describe(&witness),
                );
                return Ok(Obstacle::Constraint {
                    error,
                    missed_by,
                    closest,
                });
            }
            evaluator.run(|variable| Interval::point(witness[variable]));
        }
        met.push(holds);
    }
    // What is left is not in the graph: an overflow, or a check in a loop or an opaque function.
    let error = failure(problem, &witness)?
        .unwrap_or_else(|| bridge::overflow(&problem.statement.goals[0].model));
    Ok(Obstacle::Constraint {
        error,
        missed_by: None,
        closest: problem.space.describe(&witness),
    })
}

/// How the first goal that has no value for a candidate fails.
fn failure(problem: &Problem, values: &[u64]) -> Result<Option<Failure>, PlanError> {
    let goals = 0..problem.statement.goals.len();
    goals
        .map(|goal| problem.price(goal, values))
        .filter_map_ok(Result::err)
        .next()
        .transpose()
}

/// A node that is 0 where a condition holds, and whether it says how far off it is elsewhere.
fn shortfall(graph: &mut Graph, condition: Id) -> (Id, bool) {
    let measure = match graph[condition] {
        Node::Not(test) if let Node::Less(most, value) = graph[test] => {
            graph.binary(Binary::SaturatingSub, value, most)
        }
        Node::Less(value, above) => {
            let next = graph.binary(Binary::SaturatingAdd, value, Id::ONE);
            graph.binary(Binary::SaturatingSub, next, above)
        }
        Node::Select(reached, condition, Id::ONE) => {
            let (inner, is_measured) = shortfall(graph, condition);
            return (
                graph.add(Node::Select(reached, inner, Id::ZERO)),
                is_measured,
            );
        }
        _ => return (graph.add(Node::Not(condition)), false),
    };
    (measure, true)
}

/// The ways in which candidates fail by arithmetic and not by a `require!`, each with one such
/// candidate. The search itself skips those unseen, so this looks for them, for a short while.
pub(super) fn arithmetic(problem: &Problem) -> Result<Vec<(Failure, Vec<u64>)>, PlanError> {
    // A model that is too slow to bound has a floor, which stands in for it here too.
    let statement = &problem.statement;
    let models = statement.goals.iter().enumerate().filter_map(|(at, goal)| {
        if goal.is_derived {
            Some(at)
        } else {
            statement.floor(at)
        }
    });
    let (mut graph, constraints) = constraints(problem, models, &problem.space.ranges());
    let is_stated = |it: &&Constraint| it.error.kind() == ErrorKind::Requirement;
    let mut wanted = Vec::new();
    for (at, own) in constraints
        .iter()
        .enumerate()
        .filter(|it| !is_stated(&it.1))
    {
        let mut conditions = constraints[..at].iter().map(|it| it.holds).collect_vec();
        conditions.push(graph.add(Node::Not(own.holds)));
        wanted.push(conditions);
    }
    // A sum or a product overflows where it saturates. One that others are made of is met there too.
    let saturated = graph.number(u64::MAX);
    let may_overflow = |graph: &Graph, id: Id| {
        let is_growing = matches!(
            graph[id],
            Node::Binary(Binary::Add | Binary::Mul | Binary::Pow | Binary::Shl, ..)
                | Node::Series(..)
                | Node::Loop(_)
        );
        is_growing
            && !graph.is_float(id)
            && !graph.is_in_loop(id)
            && graph.range(id).whole().high == u64::MAX
    };
    let mut outermost = graph
        .ids()
        .filter(|&id| may_overflow(&graph, id))
        .collect_vec();
    for id in outermost.clone() {
        graph.operands(graph[id], |operand| outermost.retain(|&it| it != operand));
    }
    for id in outermost {
        let mut conditions = constraints
            .iter()
            .map(|it| it.holds)
            .filter(|&it| it < id)
            .collect_vec();
        conditions.push(graph.at_most(saturated, id));
        wanted.push(conditions);
    }

    let (mut found, mut total) = (Vec::<(Failure, Vec<u64>)>::new(), 0);
    for conditions in wanted {
        total += WORK_PER_NODE * graph.len() as u64;
        let until = (total + WORK_PER_CHECK).min(WORK_FOR_CHECKS);
        let should_stop = |work, best: Option<&Candidate>| {
            total += work;
            Ok(best.is_some() || total >= until)
        };
        if let Some(Candidate { values, .. }) =
            minimise(problem, &graph, (&conditions, Id::ZERO), should_stop)?
            && let Ok(Some(error)) = failure(problem, &values)
            && error.kind() != ErrorKind::Requirement
            && found
                .iter()
                .all(|it| (it.0.line(), it.0.rule()) != (error.line(), error.rule()))
        {
            found.push((error, values));
        }
        if total >= WORK_FOR_CHECKS {
            break;
        }
    }
    Ok(found)
}
