//! Finds products of variables that are worth branching on, as if they were variables.
//!
//! A tile may be the product of three factors, while the traffic to it depends on the product alone.
//! To cut the tile's range then settles in one step what cuts of its factors settle in many.

use super::{
    Domain,
    graph::{Graph, Id, Node},
};
use crate::description::Binary;
use std::collections::BTreeMap;

/// The most such products. Each takes lanes from the variables.
const MAX_DERIVED: usize = 16;

/// Whether a node is a product of variables, which has a value for every candidate.
fn is_product(graph: &Graph, id: Id) -> bool {
    let is_factor = |id| matches!(graph[id], Node::Variable(_)) || is_product(graph, id);
    let is_small = graph.height(id) <= 4 && graph.range(id).whole().high < u32::MAX.into();
    is_small && matches!(graph[id], Node::Binary(Binary::Mul, a, b) if is_factor(a) && is_factor(b))
}

/// The products that the objectives divide by and that must divide a constant, each with
/// the values that it may have. To branch on other products was measured to cost more than it saves.
pub(super) fn find(
    graph: &Graph,
    conditions: &[Id],
    objectives: impl Iterator<Item = Id>,
) -> Vec<(Id, Domain)> {
    let found = conditions.iter().filter_map(|&condition| {
        let (multiple, product) = graph.divisibility(condition)?;
        let multiple = u32::try_from(graph.as_number(multiple)?).ok()?;
        (multiple > 0 && is_product(graph, product)).then_some((product, multiple))
    });
    let mut found = BTreeMap::from_iter(found);
    if found.is_empty() || found.len() > MAX_DERIVED {
        return Vec::new();
    }
    let divisors = graph
        .cone(objectives)
        .into_iter()
        .filter_map(|id| match graph[id] {
            Node::Binary(Binary::Div | Binary::DivCeil, _, divisor) => found.remove_entry(&divisor),
            _ => None,
        });
    divisors
        .map(|(id, multiple)| (id, Domain::divisors(multiple)))
        .collect()
}
