//! Sums a loop's body over its trips without running them, or finds the dearest trip.
//!
//! What does not depend on the index moves out of the loop. A comparison that does, and that is
//! linear in it, changes its outcome at one trip at most: the range is cut there, and each piece
//! gets the body with that outcome written in. In the end each piece has a body that is fixed, and
//! is multiplied by the piece's length, or is a polynomial, and becomes a `Series`.
//!
//! A closed form is made of the same nodes as a body, so the loop around it closes in turn.
//!
//! A closed form fails exactly if some trip would. A piece with no trips is skipped, and a linear
//! check that holds at both ends of a piece holds between them.

use super::{
    decide::{Maxima, Step, assuming, next_step},
    facts::{Algebra, Facts},
    fold::{Fold, join, unless_empty},
    polynomial::{Slope, degree, slope},
    trend::direction,
};
use crate::function::{Lets, fresh};
use cyclecast_ir::{Binary::*, *};

/// A loop whose body has no `For` left. Its index counts from 0.
#[derive(Clone)]
pub struct Loop {
    pub index: Var,
    pub combine: Combine,
    pub kind: NumberKind,
    pub trips: Node,
    pub body: Node,
}

/// What may be spent on a closed form.
#[derive(Clone, Copy)]
pub struct Budget {
    /// The nodes that it may add. Each comparison can double them.
    size: usize,
    /// The nodes that may be visited to find it.
    work: usize,
}

impl Budget {
    pub const LOOP: Self = Self {
        size: 8_000,
        work: 500_000,
    };
    /// Less, as there are mostly few shares, and looking at each is cheap.
    pub const SHARES: Self = Self {
        size: 1_500,
        work: 40_000,
    };
}

/// The cost of a loop that carries no state, given that it has at least one trip.
pub fn closed_form(
    it: &Loop,
    (maxima, budget): (Maxima, Budget),
    variables: &mut Vec<Variable>,
) -> Option<Node> {
    let Loop {
        index,
        combine,
        kind,
        ref trips,
        ref body,
    } = *it;
    // Writing out a variable, or moving a comparison, could take it past an assignment.
    if body.mentions(index) && body.any(&|op| matches!(op, Op::LetMut(_))) {
        return None;
    }
    let (work, algebra) = (budget.work + body.size(), Algebra::default());
    let mut closer = Closer {
        index,
        combine,
        kind,
        maxima,
        variables,
        algebra,
        work,
    };
    let body = closer.inlined(body.clone())?;
    let facts = Facts::of(
        closer
            .algebra
            .claim(&Node::from(index).less(trips.clone()), true),
    );
    let allowance = budget.size + body.size();
    let piece = Piece {
        start: 0.into(),
        end: trips.clone(),
        facts,
    };
    closer
        .close(&piece, body)
        .filter(|closed| closed.size() <= allowance)
}

/// Some consecutive trips, of which there is at least one.
#[derive(Clone)]
struct Piece {
    start: Node,
    end: Node,
    /// What holds at each of them.
    facts: Facts,
}

impl Piece {
    fn trips(&self) -> Node {
        Sub.of(self.end.clone(), self.start.clone())
    }

    fn last(&self) -> Node {
        before(self.end.clone())
    }
}

/// One less than a count. It is checked because the estimator may try a piece that has no trips.
fn before(count: Node) -> Node {
    Op::Binary(Sub, Check::TOTAL)
        .of([count, 1.into()])
        .simplified()
}

/// Where a comparison changes its outcome.
struct Cut {
    /// The first trip with the other outcome, or the end of the piece.
    at: Node,
    /// The outcome before it.
    first: bool,
}

struct Closer<'a> {
    index: Var,
    combine: Combine,
    kind: NumberKind,
    maxima: Maxima,
    variables: &'a mut Vec<Variable>,
    algebra: Algebra,
    work: usize,
}

impl Closer<'_> {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.checked_sub(work)?;
        Some(())
    }

    fn moves(&self, node: &Node) -> bool {
        node.mentions(self.index)
    }

    fn at(&self, node: &Node, trip: &Node) -> Node {
        node.clone().substituted(self.index, trip)
    }

    /// Writes out each variable that depends on the index. Its `let` stays for its checks.
    fn inlined(&mut self, mut node: Node) -> Option<Node> {
        if !self.moves(&node) {
            return Some(node);
        }
        if let Op::Let(var) = node.op
            && self.moves(&node.args[0])
        {
            let [value, body] = node.into_args();
            let value = self.inlined(value)?;
            self.spend(value.size() * body.count(&|op| *op == Op::Local(var)))?;
            let body = self.inlined(body.substituted(var, &value.clone().unchecked()))?;
            return Some(value.then(body).folded());
        }
        node.args = node
            .args
            .into_iter()
            .map(|arg| self.inlined(arg))
            .collect::<Option<_>>()?;
        Some(node.folded())
    }

    fn close(&mut self, piece: &Piece, mut body: Node) -> Option<Node> {
        self.spend(body.size())?;
        let (adds, kind) = (self.combine == Combine::Sum, self.kind);
        if !self.moves(&body) {
            return Some(match (self.combine, kind) {
                (Combine::Sum, _) => Op::Times(kind).of([piece.trips(), body]),
                (Combine::Max | Combine::Min, _) => body,
                (Combine::Product, NumberKind::Integer) => {
                    Op::Binary(Pow, Check::TOTAL).of([body, piece.trips()])
                }
                (Combine::Product, NumberKind::Float) => {
                    Op::FloatBinary(FloatBinary::Powi).of([body, kind.of(piece.trips())])
                }
            });
        }
        let is_extreme = matches!(self.combine, Combine::Max | Combine::Min);
        if is_extreme && direction(&body, self.index).is_some() {
            return Some(self.at_ends(piece, &body));
        }
        let distributes = adds || self.combine == Combine::Max;
        match body.op {
            Op::Let(_) | Op::If | Op::Guard(_) | Op::Times(_) | Op::Barrel(_)
                if !self.moves(&body.args[0])
                    && (distributes || matches!(body.op, Op::Let(_) | Op::If)) =>
            {
                let inner = body.args.split_off(1).into_iter();
                body.args.extend(
                    inner
                        .map(|arg| self.close(piece, arg))
                        .collect::<Option<Vec<_>>>()?,
                );
                return Some(body);
            }
            _ => {}
        }
        let Some(step) = next_step(&body, self.index, self.maxima) else {
            return self.polynomial(piece, body);
        };
        match (&body.op, step) {
            (Op::Sum(_), _) if adds => self.terms(piece, body.args),
            (Op::Let(_), _) if adds && !body.args[1].is_zero() => {
                let [checked, rest] = body.into_args();
                self.terms(piece, vec![checked.then(kind.zero()), rest])
            }
            (_, Step::Decide(test)) if self.moves(&test) => self.compare(piece, &test, body),
            (_, Step::Decide(test)) => self.branch(piece, &test, body),
            (_, Step::Bind(var, value)) => {
                let outer = {
                    let name = self.variables.get(var.index()).map(|it| it.name.clone());
                    fresh(self.variables, &name.unwrap_or_default())
                };
                let body = body.replaced(&|node| {
                    let is_it = node.op == Op::Let(var) && node.args[0] == value;
                    is_it.then(|| node.args[1].clone().substituted(var, &outer.into()))
                });
                Some(Op::Let(outer).of([value, self.close(piece, body)?]))
            }
            (_, Step::Stuck) => None,
        }
    }

    /// Sums each term by itself, so that a comparison doubles only the term that has it.
    fn terms(&mut self, piece: &Piece, terms: Vec<Node>) -> Option<Node> {
        let (index, maxima, sum) = (self.index, self.maxima, Op::Sum(self.kind));
        let is_smooth = |term: &Node| next_step(term, index, maxima).is_none();
        let runs = terms.chunk_by(|a, b| is_smooth(a) && is_smooth(b));
        let sums = runs.map(|run| self.close(piece, sum.of(run.to_vec()).folded()));
        Some(sum.of(sums.collect::<Option<Vec<_>>>()?))
    }

    /// Closes a body that has no comparison left.
    fn polynomial(&mut self, piece: &Piece, body: Node) -> Option<Node> {
        if piece
            .facts
            .pin(&self.algebra.polynomial(&self.index.into())?)
        {
            let trip = self.at(&body, &piece.start);
            // A guard may count on a formula that is 0 without trips.
            return Some(match self.combine {
                Combine::Sum => Op::Times(self.kind).of([piece.trips(), trip]),
                Combine::Max | Combine::Min | Combine::Product => trip,
            });
        }
        match (self.combine, degree(&body, self.index)?) {
            (Combine::Sum, degree) => Some(Op::Series(self.index, degree as u8, self.kind).of([
                piece.start.clone(),
                piece.end.clone(),
                body,
            ])),
            (Combine::Max | Combine::Min, ..=1) => Some(self.at_ends(piece, &body)),
            (Combine::Max | Combine::Min | Combine::Product, _) => None,
        }
    }

    /// The extreme of a body that has it at the first trip or at the last.
    fn at_ends(&self, piece: &Piece, body: &Node) -> Node {
        join(
            self.combine,
            self.kind,
            [&piece.start, &piece.last()].map(|end| self.at(body, end)),
        )
    }

    /// The outcome of a condition, if it is the same throughout a piece and follows from its facts.
    fn outcome(&mut self, piece: &Piece, condition: &Node) -> Option<bool> {
        let mut follows = |holds| {
            self.algebra
                .claim(condition, holds)
                .is_some_and(|claim| piece.facts.imply(&claim))
        };
        [true, false].into_iter().find(|&holds| follows(holds))
    }

    /// Closes the body for a piece in which a condition has one outcome.
    fn given(&mut self, piece: &Piece, condition: &Node, holds: bool, body: Node) -> Option<Node> {
        let piece = Piece {
            facts: piece.facts.and(self.algebra.claim(condition, holds)),
            ..piece.clone()
        };
        self.close(&piece, assuming(body, condition, holds, self.maxima))
    }

    /// Closes the body for a condition that is the same at every trip.
    fn branch(&mut self, piece: &Piece, condition: &Node, body: Node) -> Option<Node> {
        let test = self.at(condition, &piece.start);
        if let Some(holds) = self.outcome(piece, condition) {
            return Some(
                test.then(self.close(piece, assuming(body, condition, holds, self.maxima))?),
            );
        }
        let then = self.given(piece, condition, true, body.clone())?;
        Some(test.choose(then, self.given(piece, condition, false, body)?))
    }

    fn compare(&mut self, piece: &Piece, test: &Node, body: Node) -> Option<Node> {
        let (Op::Less, [left, right]) = (&test.op, &test.args[..]) else {
            return None;
        };
        degree(left, self.index).zip(degree(right, self.index))?;
        let rate = slope(left, self.index)?.minus(slope(right, self.index)?);
        let mut lets = Lets::default();
        for side in [left, right]
            .into_iter()
            .filter(|side| self.moves(side) && side.has_effect())
        {
            lets.check(self.at(side, &piece.last()));
        }
        if (rate.up.is_zero() && rate.down.is_zero()) || self.outcome(piece, test).is_some() {
            return Some(lets.around(self.branch(piece, test, body)?));
        }
        let cut = self.cut(piece, [left, right], rate, &mut lets)?;
        let at = lets.atom(cut.at.simplified(), self.variables, "cut");
        let early = Piece {
            end: at.clone(),
            ..piece.clone()
        };
        let late = Piece {
            start: at,
            ..piece.clone()
        };
        let mut close = |piece: Piece, outcome| {
            let cost = self.given(&piece, test, outcome, body.clone())?;
            Some(unless_empty(
                (self.combine, self.kind),
                piece.start.less(piece.end),
                cost,
            ))
        };
        let pieces = [close(early, cut.first)?, close(late, !cut.first)?];
        Some(lets.around(join(self.combine, self.kind, pieces)))
    }

    /// Where `left < right` changes, given the slope of `left - right`.
    fn cut(
        &mut self,
        piece: &Piece,
        [left, right]: [&Node; 2],
        rate: Slope,
        lets: &mut Lets,
    ) -> Option<Cut> {
        let (start, end) = (piece.start.clone(), piece.end.clone());
        let is_index = |side: &Node| side.op == Op::Local(self.index);
        if is_index(left) && !self.moves(right) {
            let at = Max.of(start, Min.of(right.clone(), end));
            return Some(Cut { at, first: true });
        }
        if is_index(right) && !self.moves(left) {
            let next = match left.int().and_then(|number| number.checked_add(1)) {
                Some(next) => Min.of(next.into(), end),
                None => Add.of(Min.of(left.clone(), piece.last()), 1.into()),
            };
            return Some(Cut {
                at: Max.of(start, next),
                first: false,
            });
        }
        let (first, rate) = match (rate.up, rate.down) {
            (up, down) if down.is_zero() => (true, up),
            (up, down) if up.is_zero() => (false, down),
            _ => return None,
        };
        let [left, right] = [left, right].map(|side| self.at(side, &start));
        let [left, right, rate] = [(left, "left"), (right, "right"), (rate, "rate")]
            .map(|(node, name)| lets.atom(node, self.variables, name));
        let (holds, never) = (left.clone().less(right.clone()), piece.trips());
        let leading = if first {
            let closing = DivCeil.of(SaturatingSub.of(right, left), rate.clone());
            rate.is_positive().choose(
                Min.of(closing, never.clone()),
                holds.choose(never, 0.into()),
            )
        } else {
            let steps = Min.of(
                Div.of(Sub.of(left, right), rate.clone()),
                before(never.clone()),
            );
            holds.choose(
                0.into(),
                rate.is_positive().choose(Add.of(steps, 1.into()), never),
            )
        };
        Some(Cut {
            at: Add.of(start, leading),
            first,
        })
    }
}
