//! Drops the casts of values that are integers already, which would hide them from closed forms.
//!
//! A macro does not know the type of `chip.rows`, so `step_by(chip.rows as usize)` might truncate a
//! float. It does not if the function also uses `chip.rows` where only an integer will do.

use cyclecast_ir::{Adapter, Node, Op, Pending};

const AS_INTEGER: Op = Op::Pending(Pending::Adapt(Adapter::Integer));

pub fn drop_needless(body: &mut Node) {
    if body.any(&|op| matches!(op, Op::Pending(Pending::Cast(_)))) {
        let uses = body.walk().filter(|node| node.op == AS_INTEGER);
        let integers = Vec::from_iter(uses.filter_map(|node| place(&node.args[0])).cloned());
        drop_casts_of(&integers, body);
    }
}

/// The variable, the constant or the field of one that a node reads. Each has one type throughout.
fn place(node: &Node) -> Option<&Node> {
    if node.op == Op::Pending(Pending::Adapt(Adapter::Read)) {
        return place(&node.args[0]);
    }
    let is_place = matches!(node.op, Op::Local(_) | Op::Constant(_))
        || matches!(node.op, Op::Field(_)) && place(&node.args[0]).is_some();
    is_place.then_some(node)
}

fn drop_casts_of(integers: &[Node], node: &mut Node) {
    if matches!(node.op, Op::Pending(Pending::Cast(_)))
        && let Some(place) = place(&node.args[0]).filter(|it| integers.contains(it))
    {
        (node.op, node.args) = (AS_INTEGER, vec![place.clone()]);
    }
    for arg in &mut node.args {
        drop_casts_of(integers, arg);
    }
}
