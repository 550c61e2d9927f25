//! Lifts what is fixed out of the loops that must run.
//!
//! A body is split into terms, each a weight that depends on the index times a fixed coefficient.
//! Only the weights are summed trip by trip. For a list that usually leaves the sum of its items,
//! which the compiler vectorises. It could not find that itself, as checks pin the order of
//! additions and multiplications.

use super::fold::Fold;
use crate::function::Lets;
use cyclecast_ir::{NumberKind::Integer, *};

/// A body with more terms stays whole, as each term is a pass over the trips.
const MAX_TERMS: usize = 8;

pub fn all(node: Node, variables: &mut Vec<Variable>) -> Node {
    let node = node.map_args(|arg| all(arg, variables));
    let (&Op::Loop(index, Combine::Sum, Integer), [start, end, body]) = (&node.op, &node.args[..])
    else {
        return node;
    };
    if body.any(&|op| matches!(op, Op::Store(_) | Op::LetMut(_))) {
        return node;
    }
    let is_innermost = !body.any(&|op| matches!(op, Op::Loop(..)));
    let terms = with_checks_joined(
        Splitter {
            moving: vec![index],
            is_innermost,
        }
        .split(body),
    );
    if terms.len() > MAX_TERMS {
        return node;
    }
    let costs = terms.into_iter().map(
        |Term {
             weight,
             coefficient,
         }| {
            let sum = node.op.of([start.clone(), end.clone(), weight]).folded();
            if coefficient.int() == Some(1) {
                return sum;
            }
            let mut lets = Lets::default();
            let sum = lets.atom(sum, variables, "weight");
            lets.around(
                Op::Guard(Integer)
                    .of([sum.is_positive(), Op::Times(Integer).of([sum, coefficient])]),
            )
        },
    );
    Op::Sum(Integer).of(costs).simplified()
}

struct Term {
    weight: Node,
    /// It is evaluated only if some trip has a weight.
    coefficient: Node,
}

impl Term {
    fn moving(weight: Node) -> Self {
        Self {
            weight,
            coefficient: 1.into(),
        }
    }

    fn fixed(coefficient: Node) -> Self {
        Self {
            weight: 1.into(),
            coefficient,
        }
    }

    /// Whether later terms may count on this one's having passed.
    fn is_barrier(&self) -> bool {
        let requires = |op: &Op| matches!(op, Op::Require(_) | Op::Call(..) | Op::Apply(_));
        self.weight.any(&requires) || self.coefficient.any(&requires)
    }
}

struct Splitter {
    /// The index, and the variables that depend on it.
    moving: Vec<Var>,
    /// Only such a loop can be vectorised, which it is if it counts failures and never stops at one.
    is_innermost: bool,
}

impl Splitter {
    fn moves(&self, node: &Node) -> bool {
        node.any(&|op| matches!(op, Op::Local(var) if self.moving.contains(var)))
    }

    fn split(&mut self, node: &Node) -> Vec<Term> {
        if node.is_zero() {
            return Vec::new();
        }
        if !self.moves(node) {
            return vec![Term::fixed(node.clone())];
        }
        match node.op {
            Op::Sum(Integer) => merged(node.args.iter().flat_map(|arg| self.split(arg))),
            Op::Let(_) | Op::If | Op::Guard(Integer) | Op::Times(Integer) => self.split_under(node),
            Op::Require(_) if self.is_innermost && node.args.len() == 1 => vec![Term {
                weight: node.args[0].clone().choose(0.into(), 1.into()).folded(),
                coefficient: node.op.of([false.into()]),
            }],
            // To leave a term whole is always safe.
            _ => vec![Term::moving(node.clone())],
        }
    }

    /// Splits a node whose first operand governs the others.
    fn split_under(&mut self, node: &Node) -> Vec<Term> {
        let head = &node.args[0];
        let head_moves = self.moves(head);
        if let (Op::Let(var), true) = (&node.op, head_moves) {
            self.moving.push(*var);
        }
        let mut head_is_checked = !head.has_effect();
        let mut terms = Vec::new();
        for position in 1..node.args.len() {
            let under = |op: Op, inner: Node| {
                let mut args = vec![head.clone(), 0.into(), 0.into()];
                args[position] = inner;
                args.truncate(if op == Op::If { 3 } else { 2 });
                op.of(args).folded()
            };
            for Term {
                mut weight,
                mut coefficient,
            } in self.split(&node.args[position])
            {
                // A weight alone need not be 0 where a guard is false.
                let on_weight = if node.op == Op::Guard(Integer) {
                    Op::If
                } else {
                    node.op
                };
                let governs_weight = match node.op {
                    Op::Let(var) => weight.mentions(var),
                    Op::Times(Integer) => head_moves,
                    _ => head_moves || weight.has_effect(),
                };
                head_is_checked |= governs_weight || (!head_moves && weight.int() == Some(1));
                if governs_weight {
                    weight = under(on_weight, weight);
                }
                if !head_moves {
                    coefficient = under(node.op, coefficient);
                }
                terms.push(Term {
                    weight,
                    coefficient,
                });
            }
        }
        if !head_is_checked || head.any(&|op| matches!(op, Op::Require(_))) {
            let check = head.clone().then(0.into());
            terms.insert(
                0,
                if head_moves {
                    Term::moving(check)
                } else {
                    Term::fixed(check)
                },
            );
        }
        merged(terms)
    }
}

/// Saves a pass that only checks, by making its checks in the next that has to run.
fn with_checks_joined(mut terms: Vec<Term>) -> Vec<Term> {
    let mut at = 0;
    while let Some((term, later)) = terms[at..].split_first() {
        let next = later
            .iter()
            .position(|it| it.weight.int().is_none() || it.is_barrier());
        if let Some(next) = next.filter(|_| only_checks(&term.weight)) {
            let next = terms.remove(at + 1 + next);
            terms[at].weight = Op::Sum(Integer)
                .of([terms[at].weight.clone(), next.weight])
                .folded();
            terms[at].coefficient = next.coefficient;
        } else {
            at += 1;
        }
    }
    terms
}

fn only_checks(node: &Node) -> bool {
    match node.op {
        Op::Require(_) | Op::Int(0) => true,
        Op::Sum(Integer) => node.args.iter().all(only_checks),
        Op::Let(_) | Op::If | Op::Guard(Integer) => node.args[1..].iter().all(only_checks),
        _ => false,
    }
}

/// Joins terms that can share a pass.
fn merged(terms: impl IntoIterator<Item = Term>) -> Vec<Term> {
    let add = |sum: &mut Node, term| *sum = Op::Sum(Integer).of([sum.clone(), term]).folded();
    let mut merged: Vec<Term> = Vec::new();
    for term in terms {
        let reach = merged.iter().rposition(Term::is_barrier).unwrap_or(0);
        let earlier = &mut merged[reach..];
        if let Some(same) = earlier
            .iter_mut()
            .find(|earlier| earlier.weight == term.weight)
        {
            add(&mut same.coefficient, term.coefficient);
        } else if let Some(same) = earlier
            .iter_mut()
            .find(|earlier| earlier.coefficient == term.coefficient)
        {
            add(&mut same.weight, term.weight);
        } else {
            merged.push(term);
        }
    }
    merged
}
