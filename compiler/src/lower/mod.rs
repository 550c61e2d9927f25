//! Replaces each loop by its closed form, where it has one.

mod casts;
mod close;
mod decide;
mod edge;
mod facts;
mod fold;
mod hoist;
mod loops;
mod polynomial;
mod prices;
mod split;
mod trend;

#[cfg(test)]
mod tests;

pub use fold::neutral;

use crate::function::Function;
use cyclecast_ir::{Form, LevelKind, Node, Op};
use decide::Maxima;
use fold::Fold;
use loops::Lowerer;

/// A closed form that adds no more nodes than this reads as well as its loops.
const MAX_GROWTH: usize = 40;

/// Gives a function its expressions, none of which has a `For` left.
pub fn function(function: &mut Function) {
    let mut parsed = std::mem::replace(&mut function.definition.cost, 0.into());
    casts::drop_needless(&mut parsed);
    prices::mark(&mut parsed, function);
    let parsed = parsed.simplified();
    let (cost, running) = Lowerer::lower(parsed.clone(), function, Some(Maxima::Settled));
    let is_contested = parsed.any(&|op| matches!(op, Op::Max(_)));
    let undecided = is_contested
        .then(|| undecided(parsed.clone(), function, running.len()))
        .flatten();
    let is_long =
        cost.size() > parsed.size() + MAX_GROWTH || cost.any(&|op| matches!(op, Op::Series(..)));
    let nest = is_long.then(|| Lowerer::lower(parsed, function, None).0.unmarked());
    let definition = &mut function.definition;
    for (id, level) in definition.levels.iter_mut().enumerate() {
        if let LevelKind::Loop(form @ (Form::Open | Form::List)) = &mut level.kind {
            *form = match running.iter().find(|(own, _)| own.index() == id) {
                None => Form::Closed,
                Some((_, Form::Open)) => *form,
                Some(&(_, other)) => other,
            };
        }
    }
    definition.estimator = hoist::all(cost.clone().unmarked(), &mut definition.variables);
    (definition.cost, definition.undecided, definition.nest) = (cost, undecided, nest);
}

/// The cost with no winner of a `#[parallel]` settled, if that leaves more loops running.
fn undecided(parsed: Node, function: &mut Function, running_if_settled: usize) -> Option<Node> {
    let sizes = (
        function.definition.faults.len(),
        function.definition.variables.len(),
    );
    let (cost, running) = Lowerer::lower(parsed, function, Some(Maxima::Open));
    if running.len() > running_if_settled {
        return Some(cost);
    }
    function.definition.faults.truncate(sizes.0);
    function.definition.variables.truncate(sizes.1);
    None
}
