//! Tests what an author has added to a goal against the model itself.

use super::{PlanError, solve::Problem};
use crate::{Amount, Failure};
use itertools::Itertools;

/// How many candidates may be drawn for each that is wanted, as many are outside the domain.
const DRAWS_PER_SAMPLE: usize = 50;

/// Gives how many candidates were in the models' domains. `floor` is that of the problem's
/// alternative, with its choice.
pub(super) fn verify(
    problem: &Problem,
    floor: Option<(u64, String)>,
    samples: usize,
) -> Result<usize, PlanError> {
    let (mut random, mut tested) = (fastrand::Rng::with_seed(0), 0);
    let statement = &problem.statement;
    for _ in 0..samples.saturating_mul(DRAWS_PER_SAMPLE) {
        // Small values come up as often as large ones, as a product of splits must fit.
        let values = problem.space.variables.iter().map(|variable| {
            let last = variable.domain.last_index().unwrap_or(0);
            let reach = last >> random.u32(..=last.checked_ilog2().unwrap_or(0));
            variable.domain.value(random.u64(..=reach))
        });
        let values = values.collect_vec();
        let costs = (0..statement.goals.len()).map(|goal| agrees(problem, goal, &values));
        let costs: Vec<_> = costs.try_collect()?;
        let Some(costs) = costs.into_iter().collect::<Option<Vec<_>>>() else {
            continue;
        };
        let is_plan = costs
            .iter()
            .zip(&statement.goals)
            .all(|(&cost, goal)| goal.most.is_none_or(|most| cost <= most));
        let first = costs[statement.objectives[0]];
        if let Some((floor, choice)) = floor.as_ref().filter(|it| is_plan && first < it.0.into()) {
            let candidate = problem.space.describe(&values);
            return Err(PlanError::Unsound(format!(
                "the floor of {choice} is {floor}, but {candidate} costs {first}"
            )));
        }
        tested += 1;
        if tested == samples {
            break;
        }
    }
    Ok(tested)
}

/// Tests a goal at a candidate, and gives its value if that is in its domain.
fn agrees(problem: &Problem, goal: usize, values: &[u64]) -> Result<Option<Amount>, PlanError> {
    let (truth, own) = (
        problem.interpret(goal, values)?,
        &problem.statement.goals[goal],
    );
    let unsound = |what: &str, result: &Result<Amount, Failure>| {
        let [result, truth] = [result, &truth].map(|it| match it {
            Ok(value) => format!("gives {value}"),
            Err(error) => format!("fails ({error})"),
        });
        let (model, candidate) = (&own.model.name, problem.space.describe(values));
        Err(PlanError::Unsound(format!(
            "at {candidate}, {what} {result} but `{model}` {truth}"
        )))
    };
    let value = truth.as_ref().ok().copied();
    if own.compiled.is_some() {
        let compiled = problem.price(goal, values)?;
        if compiled.as_ref().ok() != value.as_ref() {
            return unsound("the compiled function", &compiled);
        }
    }
    if let (Some((floor, model)), Some(value)) =
        (problem.statement.floor(goal).zip(own.floor.as_ref()), value)
    {
        let least = problem.interpret(floor, values)?;
        if !least.as_ref().is_ok_and(|&least| least <= value) {
            return unsound(&format!("the lower bound `{}`", model.name), &least);
        }
    }
    Ok(value)
}
