//! Finds the comparisons in a loop's body that depend on its index, and settles them.

use super::fold::Fold;
use cyclecast_ir::*;

/// Whether a closed form may rest on which of two costs is greater at which trip.
#[derive(Clone, Copy, PartialEq)]
pub enum Maxima {
    Settled,
    /// It must stay true whatever the amounts of the sites are.
    Open,
}

/// What must happen before the loop for the body's first such comparison to be settled.
pub enum Step {
    /// Branch on this condition: the comparison itself, or one that guards it.
    Decide(Node),
    /// Evaluate this `let`, which the comparison or its guard uses.
    Bind(Var, Node),
    /// It depends on the index of a loop inside.
    Stuck,
}

impl Step {
    fn mentions(&self, var: Var) -> bool {
        match self {
            Self::Decide(node) | Self::Bind(_, node) => node.mentions(var),
            Self::Stuck => false,
        }
    }
}

/// The next step, or nothing if no comparison depends on the index. Every trip reaches what the
/// step names, so doing it before the loop raises no error that the loop would not.
pub fn next_step(node: &Node, index: Var, maxima: Maxima) -> Option<Step> {
    let inner = |position: usize| next_step(&node.args[position], index, maxima);
    match node.op {
        Op::If | Op::Guard(_) => inner(0).or_else(|| {
            let guards = (1..node.args.len()).any(|branch| inner(branch).is_some());
            guards.then(|| Step::Decide(node.args[0].clone()))
        }),
        Op::Let(var) => inner(0).or_else(|| match inner(1)? {
            step if step.mentions(var) => Some(Step::Bind(var, node.args[0].clone())),
            step => Some(step),
        }),
        Op::Series(own, ..) | Op::Loop(own, ..) => match (0..3).find_map(inner)? {
            step if step.mentions(own) => Some(Step::Stuck),
            step => Some(step),
        },
        Op::Require(_) => inner(0),
        Op::While(..) | Op::LetMut(_) => node.mentions(index).then_some(Step::Stuck),
        // Every other node evaluates all its operands.
        _ => (0..node.args.len()).find_map(inner).or_else(|| {
            let (left, right) = compared(node, maxima)?;
            node.mentions(index).then(|| Step::Decide(left.less(right)))
        }),
    }
}

/// The operands of the `left < right` on which a node's result turns.
fn compared(node: &Node, maxima: Maxima) -> Option<(Node, Node)> {
    let operand = |position: usize| node.args[position].clone();
    match node.op {
        Op::Less | Op::Equal | Op::Binary(Binary::Min | Binary::Max, _) => {
            Some((operand(0), operand(1)))
        }
        Op::Binary(Binary::SaturatingSub, _) => Some((operand(1), operand(0))),
        Op::Max(NumberKind::Integer) if maxima == Maxima::Settled => {
            Some((operand(0).unmarked(), operand(1).unmarked()))
        }
        _ => None,
    }
}

/// The node, given that a condition has been evaluated with this outcome.
pub fn assuming(node: Node, condition: &Node, holds: bool, maxima: Maxima) -> Node {
    node.replaced(&|node| {
        if node == condition {
            return Some(holds.into());
        }
        let (Op::Less, [low, high]) = (&condition.op, &condition.args[..]) else {
            return None;
        };
        let (left, right) = compared(node, maxima)?;
        let settled = if (&left, &right) == (low, high) {
            settle(node, if holds { Order::Below } else { Order::AtLeast })
        } else if (&left, &right) == (high, low) {
            settle(node, if holds { Order::Above } else { Order::AtMost })
        } else {
            None
        };
        // The operands are free of the condition, but a cost's marks may not be.
        settled.map(|node| assuming(node.folded(), condition, holds, maxima))
    })
}

/// How the left of what [`compared`] gives relates to the right.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Below,
    AtMost,
    AtLeast,
    Above,
}

fn settle(node: &Node, order: Order) -> Option<Node> {
    use Order::*;
    let operand = |position: usize| node.args[position].clone();
    let rising = matches!(order, Below | AtMost);
    Some(match (&node.op, order) {
        (Op::Less | Op::Max(_), AtMost) => return None,
        (Op::Less, _) => rising.into(),
        (Op::Equal, Below | Above) => false.into(),
        (Op::Equal, AtMost) => !operand(0).less(operand(1)).folded(),
        (Op::Equal, AtLeast) => !operand(1).less(operand(0)).folded(),
        (Op::Binary(Binary::Min, _), _) => operand(usize::from(!rising)),
        (Op::Binary(Binary::SaturatingSub, _), _) if rising => {
            Binary::Sub.of(operand(0), operand(1))
        }
        (Op::Binary(Binary::SaturatingSub, _), _) => 0.into(),
        _ => operand(usize::from(rising)),
    })
}
