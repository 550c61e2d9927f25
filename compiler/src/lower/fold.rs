//! Local simplification and substitution. No rewrite here loses a check that could fail, moves an
//! assignment, or changes a bit of a float.

use cyclecast_ir::*;

/// The value of a loop with no trips.
pub fn neutral(combine: Combine, kind: NumberKind) -> Node {
    kind.of(match combine {
        Combine::Sum | Combine::Max => 0.into(),
        Combine::Min => u64::MAX.into(),
        Combine::Product => 1.into(),
    })
}

/// The values of two stretches of a loop, as one.
pub fn join(combine: Combine, kind: NumberKind, both: [Node; 2]) -> Node {
    let (on_integers, on_floats) = combine.operator();
    match (combine, kind) {
        (Combine::Sum, _) => Op::Sum(kind).of(both),
        (Combine::Max, _) => Op::Max(kind).of(both),
        (Combine::Min | Combine::Product, NumberKind::Integer) => {
            Op::Binary(on_integers, Check::TOTAL).of(both)
        }
        (Combine::Min | Combine::Product, NumberKind::Float) => Op::FloatBinary(on_floats).of(both),
    }
}

pub trait Fold: Sized {
    /// Simplifies the root, whose operands are simple already.
    fn folded(self) -> Node;

    /// Rewrites each operand, and then simplifies the root.
    fn map_args(self, rewrite: impl FnMut(Node) -> Node) -> Node;

    /// Replaces each outermost node for which `rule` has a replacement.
    fn replaced(self, rule: &impl Fn(&Node) -> Option<Node>) -> Node;

    /// The value, after the checks in this node's operands.
    fn becomes(self, value: Node) -> Node;

    /// Simplifies the whole tree, from its leaves up.
    fn simplified(self) -> Node {
        self.map_args(Node::simplified)
    }

    fn substituted(self, var: Var, value: &Node) -> Node {
        self.replaced(&|node| (node.op == Op::Local(var)).then(|| value.clone().at(node.span.0)))
    }

    /// A cost as a plain number, without the marks that say which level each part belongs to.
    fn unmarked(self) -> Node {
        let node = self.map_args(Node::unmarked);
        if let Op::Site(_) | Op::Written(_) = node.op {
            take(node, 0)
        } else if let Op::Enter(_) | Op::Trip(_) = node.op {
            0.into()
        } else if let Op::Barrel(kind) = node.op {
            Node {
                op: Op::Times(kind),
                ..node
            }
            .folded()
        } else if let Op::Max(NumberKind::Integer) = node.op {
            Node {
                op: Op::Binary(Binary::Max, Check::NONE),
                ..node
            }
            .folded()
        } else {
            node
        }
    }

    /// The value of a node whose checks have been made elsewhere.
    fn unchecked(self) -> Node {
        let mut node = self.map_args(Node::unchecked);
        if let Op::Binary(_, check) | Op::Unary(_, check) = &mut node.op {
            *check = Check::NONE;
        } else if let Op::Fit(..) = node.op {
            return take(node, 0);
        } else if node.op == Op::Let(Var::DISCARD) && !node.args[0].assigns() {
            return take(node, 1);
        }
        node
    }
}

impl Fold for Node {
    fn map_args(mut self, rewrite: impl FnMut(Node) -> Node) -> Node {
        self.args = self.args.into_iter().map(rewrite).collect();
        self.folded()
    }

    fn replaced(mut self, rule: &impl Fn(&Node) -> Option<Node>) -> Node {
        fn replace(node: &mut Node, rule: &impl Fn(&Node) -> Option<Node>) -> bool {
            if let Some(replacement) = rule(node) {
                *node = replacement;
                return true;
            }
            let changed = node
                .args
                .iter_mut()
                .fold(false, |changed, arg| replace(arg, rule) | changed);
            if changed {
                *node = std::mem::replace(node, 0.into()).folded();
            }
            changed
        }
        replace(&mut self, rule);
        self
    }

    fn becomes(self, value: Node) -> Node {
        self.args
            .into_iter()
            .rfold(value, |value, arg| match arg.op {
                Op::Signed(_) => arg.becomes(value),
                _ => arg.then(value).folded(),
            })
    }

    fn folded(mut self) -> Node {
        if self.args.is_empty() && !matches!(self.op, Op::Sum(_)) {
            return self;
        }
        let span = self.span.0;
        // A check comes out of an operand, where it would hide that operand from every rule.
        let strict = match self.op {
            Op::Binary(..) | Op::Less | Op::Equal => 2,
            Op::If | Op::Guard(_) | Op::Times(_) | Op::Not | Op::Require(_) => 1,
            _ => 0,
        };
        if let Some(at) = self.args[..strict]
            .iter()
            .position(|arg| arg.op == Op::Let(Var::DISCARD))
            && (at == 0 || !self.assigns())
        {
            let [check, value] = std::mem::replace(&mut self.args[at], 0.into()).into_args();
            self.args[at] = value;
            return check.then(self.folded());
        }
        let node = rewritten(self);
        if span == SpanId::default() {
            node
        } else {
            node.at(span)
        }
    }
}

fn take(mut node: Node, position: usize) -> Node {
    node.args.swap_remove(position)
}

fn rewritten(node: Node) -> Node {
    use {NumberKind::*, Op::Pending as Later};
    let operand = |position: usize| node.args.get(position).map(|arg| arg.op);
    let is_same = || node.args[0] == node.args[1] && !node.assigns();
    match (node.op, operand(0), operand(1)) {
        (Op::Let(var), ..) => fold_let(node, var),
        (Op::If, ..) => fold_if(node),
        (Op::Sum(kind), ..) => fold_sum(node, kind),
        (Op::Binary(operator, _), ..) => {
            let identity = operator.identity(node.args[0].int(), node.args[1].int());
            let identity = identity.or_else(|| operator.on_equals().filter(|_| is_same()));
            by_identity(node, identity)
        }
        (Op::Times(Integer), ..) => {
            let identity = Binary::Mul.identity(node.args[0].int(), node.args[1].int());
            by_identity(node, identity)
        }
        (Op::Times(Float), Some(Op::Int(1)), _) | (Op::Guard(_), Some(Op::Bool(true)), _) => {
            take(node, 1)
        }
        (Op::Not, Some(Op::Bool(flag)), _) => (!flag).into(),
        (Op::Not, Some(Op::Not), _) => take(take(node, 0), 0),
        (Op::Less, Some(Op::Int(a)), Some(Op::Int(b))) => (a < b).into(),
        (Op::Equal, Some(Op::Int(a)), Some(Op::Int(b))) => (a == b).into(),
        (Op::Less, _, right) if right == Some(Op::Int(0)) || is_same() => {
            node.becomes(false.into())
        }
        (Op::Require(_), Some(Op::Bool(true)), _) => 0.into(),
        (Op::Guard(kind), Some(Op::Bool(false)), _) => kind.zero(),
        (Op::Guard(kind) | Op::Barrel(kind) | Op::Times(kind), ..) if node.args[1].is_zero() => {
            node.becomes(kind.zero())
        }
        (Op::Max(_), ..) if node.args[0].is_zero() => take(node, 1),
        (Op::Max(_), ..) if node.args[1].is_zero() => take(node, 0),
        (Op::ToFloat, Some(Op::Int(_)), _) => Float.of(take(node, 0)),
        (Op::Amount(_), Some(Op::Float(float)), _) if runtime::is_amount(float) => take(node, 0),
        (
            Later(Pending::Adapt(Adapter::Read | Adapter::Follow)),
            Some(Op::Int(_) | Op::Float(_) | Op::Bool(_)),
            _,
        )
        | (
            Later(Pending::Adapt(Adapter::Integer | Adapter::Few) | Pending::Cast(_)),
            Some(Op::Int(_)),
            _,
        ) => take(node, 0),
        (
            Op::Field(Member {
                position: Some(at), ..
            }),
            Some(Op::Tuple),
            _,
        ) if (at as usize) < node.args[0].args.len() && !node.assigns() => {
            let mut tuple = take(node, 0);
            let part = tuple.args.remove(at as usize);
            tuple.becomes(part)
        }
        (Op::Series(index, _, kind) | Op::Loop(index, Combine::Sum, kind), ..)
            if !node.args[2].mentions(index) && node.args[2].carried().is_empty() =>
        {
            let [start, end, body] = node.into_args();
            Op::Times(kind)
                .of([Binary::Sub.of(end, start).folded(), body])
                .folded()
        }
        // No rule applies, which is always safe.
        _ => node,
    }
}

fn by_identity(node: Node, identity: Option<Identity>) -> Node {
    match identity {
        None => node,
        Some(Identity::Left) => take(node, 0),
        Some(Identity::Right) => take(node, 1),
        Some(Identity::Number(number)) => node.becomes(number.into()),
    }
}

fn fold_let(mut node: Node, var: Var) -> Node {
    let (value, body) = (&node.args[0], &node.args[1]);
    if var == Var::DISCARD || !body.mentions(var) {
        if !value.has_effect() {
            return take(node, 1);
        }
        node.op = Op::Let(Var::DISCARD);
    } else if value.is_atom() {
        let [value, body] = node.into_args();
        return body.substituted(var, &value);
    } else if body.op == Op::Local(var) {
        return take(node, 0);
    }
    node
}

fn fold_if(node: Node) -> Node {
    let [test, then, otherwise] = &node.args[..] else {
        return node;
    };
    match (test.op, then.op, otherwise.op) {
        (Op::Bool(true), ..) => take(node, 1),
        (Op::Bool(false), ..) => take(node, 2),
        (_, Op::Bool(true), Op::Bool(false)) => take(node, 0),
        (Op::Not, ..) => {
            let [test, then, otherwise] = node.into_args();
            take(test, 0).choose(otherwise, then).folded()
        }
        (_, Op::Int(_) | Op::Float(_), other) if then.op == other => {
            let [test, then, _] = node.into_args();
            test.then(then).folded()
        }
        (Op::Less, _, Op::Int(0))
            if test.args[0].is_zero() && test.args[1] == *then && !then.assigns() =>
        {
            take(node, 1)
        }
        _ => node,
    }
}

/// Integers add up in any order. Floats keep theirs.
fn fold_sum(node: Node, kind: NumberKind) -> Node {
    let (mut constant, mut terms) = (0_u64, Vec::new());
    for arg in node.args {
        let is_flat = arg.op == Op::Sum(kind) && (kind == NumberKind::Integer || terms.is_empty());
        for term in if is_flat { arg.args } else { vec![arg] } {
            match term.int().and_then(|number| constant.checked_add(number)) {
                Some(sum) => constant = sum,
                None if term.is_zero() => {}
                None => terms.push(term),
            }
        }
    }
    if constant > 0 || terms.is_empty() {
        terms.insert(0, kind.of(constant.into()));
    }
    match terms.len() {
        1 => terms.swap_remove(0),
        _ => Op::Sum(kind).of(terms),
    }
}

/// A loop's cost, which may assume that it has trips, given whether it has.
pub fn unless_empty((combine, kind): (Combine, NumberKind), has_trips: Node, cost: Node) -> Node {
    // A guard promises a formula that is 0 without trips. One that looks at the last trip is not.
    let is_last_trip = |op: &Op| matches!(op, Op::Binary(Binary::Sub, Aside(Some(FaultId::TOTAL))));
    if combine == Combine::Sum && (cost.op == Op::Times(kind) || !cost.any(&is_last_trip)) {
        Op::Guard(kind).of([has_trips, cost])
    } else {
        has_trips.choose(cost, neutral(combine, kind))
    }
}
