//! The search's own form of its models: a graph of numbers that depend on the variables.
//!
//! A node has the model's value wherever the model evaluates it and stays in its domain. What it
//! has elsewhere is of no account. Conditions are nodes too, with the values 0 and 1.

mod call;
mod copy;
mod evaluate;
mod interest;
mod node;
mod table;

pub(super) use call::{Call, Memo};
pub(super) use copy::Copier;
pub(super) use evaluate::Evaluator;
pub(super) use interest::Interest;
pub(super) use node::{End, Fold, Id, Loop, Node, Range};
pub(super) use table::Table;

use crate::description::{Binary, Interval};
use smallvec::SmallVec;

/// What is known of a node without visiting any candidate.
#[derive(Clone, Copy)]
struct Facts {
    range: Range,
    /// A bit for each loop index that is free in it, by the depth of the loop.
    indices: u32,
    /// The longest path from it to a leaf.
    height: u32,
}

/// Nodes, each after its operands.
pub(super) struct Graph {
    nodes: Vec<Node>,
    facts: Vec<Facts>,
    /// The range of each variable.
    pub variables: Vec<Interval>,
    pub loops: Vec<Loop>,
    pub calls: Vec<Call>,
    pub tables: Vec<Table>,
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.at()]
    }
}

impl Graph {
    /// A graph that has only [`Id::ZERO`] and [`Id::ONE`], with room for this many nodes.
    pub fn new(variables: Vec<Interval>, room: usize) -> Self {
        let mut graph = Self {
            nodes: Vec::with_capacity(room),
            facts: Vec::with_capacity(room),
            variables,
            loops: Vec::new(),
            calls: Vec::new(),
            tables: Vec::new(),
        };
        graph.number(0);
        graph.number(1);
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len() as u32).map(Id)
    }

    /// Where a node lies for every candidate.
    #[inline]
    pub fn range(&self, id: Id) -> Range {
        self.facts[id.at()].range
    }

    #[inline]
    pub fn is_float(&self, id: Id) -> bool {
        matches!(self.range(id), Range::Float(_))
    }

    /// Whether a node depends on the index of a loop around it.
    #[inline]
    pub fn is_in_loop(&self, id: Id) -> bool {
        self.facts[id.at()].indices != 0
    }

    pub fn height(&self, id: Id) -> u32 {
        self.facts[id.at()].height
    }

    #[inline]
    pub fn as_number(&self, id: Id) -> Option<u64> {
        match self[id] {
            Node::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Visits a node's operands. Those of a loop are its ends and what its body reads from outside.
    #[inline(always)]
    pub fn operands(&self, node: Node, mut visit: impl FnMut(Id)) {
        if let Node::Loop(at) = node {
            let own = &self.loops[at as usize];
            let operands = [own.start, own.end].into_iter();
            operands.chain(own.captured.iter().copied()).for_each(visit);
        } else if let Node::Call(at) = node {
            self.calls[at as usize].operands().for_each(visit);
        } else {
            node.map(|id| {
                visit(id);
                id
            });
        }
    }

    pub fn add(&mut self, node: Node) -> Id {
        let (mut indices, mut height) = (0, 0);
        self.operands(node, |id| {
            indices |= self.facts[id.at()].indices;
            height = height.max(self.facts[id.at()].height + 1);
        });
        let range = match node {
            Node::Variable(variable) => self.variables[variable as usize].into(),
            Node::Index(depth) => {
                indices = 1 << depth;
                Interval::ANY.into()
            }
            Node::Call(at) => self.calls[at as usize].declared,
            Node::Loop(at) => {
                let own = &self.loops[at as usize];
                let ends = [own.start, own.end].map(|id| self.range(id).whole());
                own.fold.hull(ends, self.range(own.body))
            }
            _ => self.rule(node, |id| self.range(id)),
        };
        self.nodes.push(node);
        self.facts.push(Facts {
            range,
            indices,
            height,
        });
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn number(&mut self, number: u64) -> Id {
        self.add(Node::Number(number))
    }

    pub fn binary(&mut self, operator: Binary, a: Id, b: Id) -> Id {
        self.add(Node::Binary(operator, a, b))
    }

    /// The same value wherever the operator does not fail, in a form that has better bounds.
    pub fn simplified(&mut self, operator: Binary, a: Id, b: Id) -> Id {
        let (operator, number) = match (operator, self.as_number(b)) {
            (Binary::Shl, Some(bits @ ..64)) => (Binary::Mul, 1 << bits),
            (Binary::Shr, Some(bits @ ..64)) => (Binary::Div, 1 << bits),
            (Binary::And, Some(mask @ 2..)) if mask.wrapping_add(1).is_power_of_two() => {
                (Binary::Rem, mask + 1)
            }
            (Binary::Pow, Some(power @ 2..=4)) => {
                return (1..power).fold(a, |product, _| self.binary(Binary::Mul, product, a));
            }
            // In `x + y - 1`, the smaller term gives up the 1, so that the other can cancel.
            (Binary::Sub, Some(number)) if let Node::Binary(Binary::Add, x, y) = self[a] => {
                let range = |id| self.range(id).whole();
                let givers = [(x, y), (y, x)]
                    .into_iter()
                    .filter(|it| range(it.0).low >= number);
                let Some((giver, other)) = givers.min_by_key(|it| range(it.0).high) else {
                    return self.binary(operator, a, b);
                };
                let left = self.binary(Binary::Sub, giver, b);
                return self.binary(Binary::Add, other, left);
            }
            _ => return self.binary(operator, a, b),
        };
        let number = self.number(number);
        self.binary(operator, a, number)
    }

    /// The condition `a <= b`, on integers.
    pub fn at_most(&mut self, a: Id, b: Id) -> Id {
        let above = self.add(Node::Less(b, a));
        self.add(Node::Not(above))
    }

    /// Folds a body over the indices `start..end` of the loop at this depth.
    pub fn fold(&mut self, fold: Fold, depth: u32, [start, end]: [Id; 2], body: Id) -> Id {
        let (mut nodes, mut captured) = (Vec::new(), Vec::new());
        let (mut pending, mut seen) = (vec![body], rustc_hash::FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            if self.facts[id.at()].indices >> depth == 0 {
                captured.push(id);
            } else {
                nodes.push(id);
                self.operands(self[id], |operand| pending.push(operand));
            }
        }
        nodes.sort_unstable();
        let own = Loop {
            fold,
            depth,
            start,
            end,
            body,
            nodes,
            captured,
        };
        let is_plain = |&id: &Id| !matches!(self[id], Node::Loop(_) | Node::Call(_));
        if matches!(fold, Fold::Polynomial(..=1))
            && !self.is_float(body)
            && own.nodes.iter().all(is_plain)
        {
            let last = self.binary(Binary::Sub, end, Id::ONE);
            let [first, last] = [start, last].map(|index| self.trip(&own, index));
            let trips = self.binary(Binary::Sub, end, start);
            return self.add(Node::Series(first, last, trips));
        }
        self.loops.push(own);
        self.add(Node::Loop(self.loops.len() as u32 - 1))
    }

    /// A copy of a loop's body, at one index.
    fn trip(&mut self, own: &Loop, index: Id) -> Id {
        let mut copies = Vec::with_capacity(own.nodes.len());
        let copy = |copies: &[Id], id| own.nodes.binary_search(&id).map_or(id, |at| copies[at]);
        for &id in &own.nodes {
            copies.push(match self[id] {
                Node::Index(_) => index,
                node => self.add(node.map(|operand| copy(&copies, operand))),
            });
        }
        copy(&copies, own.body)
    }

    /// The nodes that some roots need, in order.
    pub fn cone(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let (mut is_needed, mut end) = (vec![false; self.len()], 0);
        for root in roots {
            is_needed[root.at()] = true;
            end = end.max(root.0 + 1);
        }
        let mut cone = Vec::with_capacity(end as usize);
        for id in (0..end).rev().map(Id) {
            if is_needed[id.at()] {
                cone.push(id);
                self.operands(self[id], |operand| is_needed[operand.at()] = true);
            }
        }
        cone.reverse();
        cone
    }

    /// The operands of a chain of one operator, such as the terms of a sum, up to `most` of them.
    pub fn chain(&self, id: Id, most: usize) -> SmallVec<[Id; 8]> {
        let (mut parts, mut pending) = (SmallVec::new(), SmallVec::<[Id; 8]>::from_slice(&[id]));
        while let Some(next) = pending.pop() {
            let operands = match (self[id], self[next]) {
                (Node::Binary(own, ..), Node::Binary(other, a, b)) if own == other => Some([b, a]),
                (Node::FloatBinary(own, ..), Node::FloatBinary(other, a, b)) if own == other => {
                    Some([b, a])
                }
                _ => None,
            };
            match operands.filter(|_| parts.len() + pending.len() + 1 < most) {
                Some(operands) => pending.extend(operands),
                None => parts.push(next),
            }
        }
        parts
    }

    /// The parts of `a && b && ..`, in order.
    pub fn conjuncts(&self, condition: Id) -> impl Iterator<Item = Id> {
        let mut pending = SmallVec::<[Id; 4]>::from_slice(&[condition]);
        std::iter::from_fn(move || {
            loop {
                let condition = pending.pop()?;
                match self[condition] {
                    Node::Select(a, b, Id::ZERO) => pending.extend([b, a]),
                    _ => return Some(condition),
                }
            }
        })
    }

    /// The dividend and the divisor of a condition `a % b == 0`.
    pub fn divisibility(&self, condition: Id) -> Option<(Id, Id)> {
        match self[condition] {
            Node::Equal(left, Id::ZERO) | Node::Equal(Id::ZERO, left)
                if let Node::Binary(Binary::Rem, a, b) = self[left] =>
            {
                Some((a, b))
            }
            _ => None,
        }
    }

    /// Rounds up each quotient that `is_exact`. That keeps its value, and raises its low end.
    pub fn round_up_exact_quotients(&mut self, is_exact: impl Fn(&Self, Id, Id) -> bool) {
        for id in self.ids() {
            if let Node::Binary(Binary::Div, a, b) = self[id]
                && is_exact(self, a, b)
            {
                self.nodes[id.at()] = Node::Binary(Binary::DivCeil, a, b);
            }
        }
    }
}
