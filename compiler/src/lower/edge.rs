//! Edge tiles: loops that cut a length into tiles, of which the last may be short.
//!
//! Such a loop has `length.div_ceil(tile)` trips, and its body asks how long this tile is, as in
//! `tile.min(length - start)`. That comparison has one outcome for every whole tile, and the other
//! for the short one. With the outcomes written in, the size of a whole tile no longer depends on
//! the index, whatever the body does with it, and the short tile is a single trip.

use super::{
    close::{Budget, Loop},
    facts::{Algebra, Facts, Polynomial},
    fold::{Fold, join, neutral, unless_empty},
    loops::Lowerer,
};
use crate::function::Lets;
use cyclecast_ir::{Binary::*, *};

/// The most nodes that a body may have, as it is written twice.
const MAX_SIZE: usize = 8_000;

/// A loop, taken apart into its whole tiles and its short one.
pub struct Tiles {
    /// What the rest refer to.
    pub lets: Lets,
    /// How many are whole.
    pub whole: Node,
    pub whole_body: Node,
    /// The length of the short one, or 0.
    pub rest: Node,
    /// It does not depend on the index.
    pub short_body: Node,
}

impl Lowerer<'_> {
    /// The closed form of a loop over tiles.
    pub fn tiled(&mut self, it: &Loop) -> Option<Node> {
        let Tiles {
            lets,
            whole,
            whole_body,
            rest,
            short_body,
        } = self.tiles(it)?;
        let form = (it.combine, it.kind);
        let whole = self.closed(
            &Loop {
                trips: whole,
                body: whole_body,
                ..it.clone()
            },
            Budget::LOOP,
        )?;
        let short = rest
            .is_positive()
            .choose(short_body, neutral(it.combine, it.kind));
        let both = lets.around(join(it.combine, it.kind, [whole, short]));
        // With no trips, the length may not even be one.
        Some(
            match self.definitions.resolved(&it.trips).op {
                Op::Binary(DivCeil, _) => both,
                _ => unless_empty(form, it.trips.is_positive(), both),
            }
            .simplified(),
        )
    }

    /// The two kinds of trip, if the body tells them apart.
    pub fn tiles(&mut self, it: &Loop) -> Option<Tiles> {
        let trips = self.definitions.resolved(&it.trips).clone().unchecked();
        let (length, tile) = match (trips.op, &trips.args[..]) {
            (Op::Binary(DivCeil, _), [length, tile]) => (length.clone(), tile.clone()),
            // As in `(n + tile - 1) / tile`.
            (Op::Binary(Div, _), [padded, tile]) => (
                Add.of(Sub.of(padded.clone(), tile.clone()), 1.into()),
                tile.clone(),
            ),
            _ => return None,
        };
        if !self.closes_loops() || !it.body.mentions(it.index) || it.body.size() > MAX_SIZE {
            return None;
        }
        let mut algebra = Algebra::new(self.definitions.clone());
        // There are trips, so the end of `start..end` lies above its start.
        let (end, start) = match self.definitions.resolved(&length) {
            Node {
                op: Op::Binary(SaturatingSub, _),
                args,
                ..
            } => (algebra.polynomial(&args[0])?, algebra.polynomial(&args[1])?),
            _ => (algebra.polynomial(&length)?, Polynomial::default()),
        };
        let (size, index) = (
            algebra.polynomial(&tile)?,
            algebra.polynomial(&it.index.into())?,
        );
        let left = end.minus(&start)?.minus(&index.times(&size)?)?;

        let mut lets = Lets::default();
        let [length, tile] = [(length, "length"), (tile, "tile")]
            .map(|(node, name)| self.atom(node, &mut lets, name));
        let whole = self.atom(
            Div.of(length.clone(), tile.clone()),
            &mut lets,
            "whole_tiles",
        );
        let rest = self.atom(Rem.of(length, tile.clone()), &mut lets, "short_tile");

        let one = Polynomial::constant(1);
        let mut settler = Settler {
            facts: Facts::of([left.minus(&size)?]),
            known: (size.clone(), tile),
            algebra,
            moving: index,
            end,
            has_settled: false,
        };
        // The tile may be known to be longer than the whole.
        settler.has_settled = settler.facts.imply(&Polynomial::constant(-1));
        let whole_body = match settler.has_settled {
            true => neutral(it.combine, it.kind),
            false => settler.settle(it.body.clone()),
        };
        // Both `left` and `rest` are the length of the short tile.
        let short = settler.algebra.polynomial(&rest)?;
        let is_short =
            |length: &Polynomial| Some([length.minus(&one)?, size.minus(length)?.minus(&one)?]);
        settler.facts = Facts::of([is_short(&left)?, is_short(&short)?].concat());
        settler.moving = settler.moving.plus(&short)?;
        settler.known = (left, rest.clone());
        let short_body = settler
            .settle(it.body.clone())
            .substituted(it.index, &whole);
        settler.has_settled.then_some(Tiles {
            lets,
            whole,
            whole_body,
            rest,
            short_body,
        })
    }
}

/// Writes into a body what holds for one kind of trip.
struct Settler {
    algebra: Algebra,
    facts: Facts,
    /// Its atoms are what differs from trip to trip.
    moving: Polynomial,
    /// Where the last tile ends. It is a `u64`, so what is no greater cannot overflow.
    end: Polynomial,
    /// This tile's length, and a node that gives it without the index.
    known: (Polynomial, Node),
    has_settled: bool,
}

impl Settler {
    fn settle(&mut self, node: Node) -> Node {
        if let Op::Let(var) = node.op {
            let (span, [value, body]) = (node.span.0, node.into_args());
            let value = self.settle(value);
            self.algebra.definitions.push(var, &value);
            let body = self.settle(body);
            self.algebra.definitions.pop();
            return Op::Let(var).of([value, body]).at(span).folded();
        }
        let mut node = node;
        node.args = node.args.into_iter().map(|arg| self.settle(arg)).collect();
        let node = self.compared(&node).unwrap_or(node);
        self.arithmetic(&node).unwrap_or(node).folded()
    }

    fn is_at_most(&self, low: &Polynomial, high: &Polynomial) -> bool {
        high.minus(low).is_some_and(|gap| self.facts.imply(&gap))
    }

    fn is_below(&self, low: &Polynomial, high: &Polynomial) -> bool {
        low.plus(&Polynomial::constant(1))
            .is_some_and(|next| self.is_at_most(&next, high))
    }

    /// A comparison that depends on the index, with its outcome.
    fn compared(&mut self, node: &Node) -> Option<Node> {
        if !matches!(
            node.op,
            Op::Less | Op::Equal | Op::Binary(Min | Max | SaturatingSub, _)
        ) {
            return None;
        }
        let (left, right) = (
            self.algebra.polynomial(&node.args[0])?,
            self.algebra.polynomial(&node.args[1])?,
        );
        if !left.shares_an_atom(&self.moving) && !right.shares_an_atom(&self.moving) {
            return None;
        }
        let [first, second] = [0, 1].map(|at| node.args[at].clone());
        let (rises, falls) = (
            self.is_at_most(&left, &right),
            self.is_at_most(&right, &left),
        );
        let settled = match node.op {
            Op::Less if falls => node.clone().becomes(false.into()),
            Op::Less if self.is_below(&left, &right) => node.clone().becomes(true.into()),
            Op::Equal if self.is_below(&left, &right) || self.is_below(&right, &left) => {
                node.clone().becomes(false.into())
            }
            Op::Binary(operator @ (Min | Max), _) if rises || falls => {
                match rises == (operator == Min) {
                    true => second.then(first).folded(),
                    false => first.then(second).folded(),
                }
            }
            Op::Binary(SaturatingSub, _) if falls => Sub.of(first, second),
            Op::Binary(SaturatingSub, _) if rises => node.clone().becomes(0.into()),
            _ => return None,
        };
        // What holds for any index says nothing of tiles.
        let holds_anyway =
            |gap: Option<Polynomial>| gap.is_some_and(|gap| Facts::of([]).imply(&gap));
        self.has_settled |= !holds_anyway(right.minus(&left)) && !holds_anyway(left.minus(&right));
        Some(settled)
    }

    /// Arithmetic on the index without a check that it cannot fail, or as the length that it comes to.
    fn arithmetic(&mut self, node: &Node) -> Option<Node> {
        let (Op::Binary(Add | Sub | Mul, _)
        | Op::Chain {
            negative: Some(_), ..
        }) = node.op
        else {
            return None;
        };
        let value = self.algebra.polynomial(node)?;
        let operands = node
            .args
            .iter()
            .filter_map(|arg| self.algebra.polynomial(arg));
        if !operands
            .collect::<Vec<_>>()
            .iter()
            .any(|it| it.shares_an_atom(&self.moving))
        {
            return None;
        }
        if value == self.known.0 {
            return Some(node.clone().becomes(self.known.1.clone()));
        }
        let Op::Binary(operator, _) = node.op else {
            return None;
        };
        let is_safe = match operator {
            Sub => self.facts.imply(&value),
            _ => self.is_at_most(&value, &self.end),
        };
        is_safe.then(|| Node {
            op: Op::Binary(operator, Check::NONE),
            ..node.clone()
        })
    }
}
