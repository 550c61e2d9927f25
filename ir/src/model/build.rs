//! Short ways to build nodes, for the compiler.

use super::{Adapter, Aside, Check, Node, NumberKind, Op, Pending, SpanId, Var};
use crate::Binary;

impl Binary {
    /// The operation, on operands for which it cannot fail.
    pub fn of(self, left: Node, right: Node) -> Node {
        Op::Binary(self, Check::NONE).of([left, right])
    }
}

impl Pending {
    /// The node with these operands.
    pub fn of(self, args: impl IntoIterator<Item = Node>) -> Node {
        Op::Pending(self).of(args)
    }
}

impl NumberKind {
    /// No cost.
    pub fn zero(self) -> Node {
        self.of(0.into())
    }

    /// An integer as a number of this kind.
    pub fn of(self, integer: Node) -> Node {
        match (self, integer.int()) {
            (Self::Integer, _) => integer,
            (Self::Float, Some(number)) => Op::Float(number as f64).of([]),
            (Self::Float, None) => Op::ToFloat.of([integer]),
        }
    }
}

impl Node {
    /// The node, with the place where a wrong type is reported.
    #[must_use]
    pub fn at(mut self, span: SpanId) -> Self {
        self.span = Aside(span);
        self
    }

    /// The same value, with another Rust type.
    #[must_use]
    pub fn adapted(self, adapter: Adapter) -> Self {
        let span = self.span.0;
        Pending::Adapt(adapter).of([self]).at(span)
    }

    /// `self < other`
    #[must_use]
    pub fn less(self, other: Self) -> Self {
        Op::Less.of([self, other])
    }

    /// `0 < self`
    #[must_use]
    pub fn is_positive(&self) -> Self {
        Self::from(0).less(self.clone())
    }

    /// `if self { then } else { otherwise }`
    #[must_use]
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        Op::If.of([self, then, otherwise])
    }

    /// `self && other`
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        self.choose(other, false.into())
    }

    /// `self || other`
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        self.choose(true.into(), other)
    }

    /// Runs this node's checks and assignments, and then gives `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Op::Let(Var::DISCARD).of([self, next])
    }

    /// Whether it is a plain zero, of either kind.
    pub fn is_zero(&self) -> bool {
        matches!(self.op, Op::Int(0) | Op::Float(0.0))
    }

    /// Whether it costs nothing to evaluate again, and then gives the same.
    pub fn is_atom(&self) -> bool {
        matches!(
            self.op,
            Op::Int(_) | Op::Float(_) | Op::Bool(_) | Op::Local(_)
        )
    }

    /// How many of the nodes from here down have such an operator.
    pub fn count(&self, test: &impl Fn(&Op) -> bool) -> usize {
        let inner: usize = self.args.iter().map(|arg| arg.count(test)).sum();
        inner + usize::from(test(&self.op))
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.count(&|_| true)
    }

    /// Its operands.
    ///
    /// # Panics
    ///
    /// If it does not have `N` of them.
    pub fn into_args<const N: usize>(self) -> [Self; N] {
        self.args
            .try_into()
            .expect("an operator has a fixed number of operands")
    }
}
