//! Works backwards from the conditions, to narrow the variables and the nodes between.
//!
//! A condition demands ends of its operands: `a <= b` demands that `a` is at most the high end of
//! `b`. Each node passes what is demanded of it on to its own operands. If `a * b` is at most `h`,
//! then `a` is at most `h` over the low end of `b`.
//!
//! A condition in a branch demands something only in the lanes where that branch is surely taken.
//! In the others it demands `0..=infinity`, and each rule passes that on unchanged.

use super::{
    intervals::{Ends, Intervals},
    tape::Code,
    writer::{Register, outwards},
};
use crate::{
    description::Binary,
    plan::graph::{
        End::{self, High, Low},
        Id, Node,
    },
};

impl Intervals<'_> {
    /// Narrows what the conditions constrain, and some nodes to given ranges. Ends that are written
    /// afterwards use that.
    pub(super) fn narrow(&mut self, conditions: &[Id], ranges: &[(Id, [Register; 2])]) {
        let nodes = conditions.iter().chain(ranges.iter().map(|it| &it.0));
        let Some(last) = nodes.max().map(|it| Id(it.0 + 1)) else {
            return;
        };
        let mut demands = vec![[None; 2]; self.graph.len()];
        for &(id, ends) in ranges {
            demands[id.at()] = ends.map(Some);
            let own = self.both(id);
            self.known[id.at()] = [Low, High].map(|end| {
                Some(
                    self.writer
                        .tighter(own[end as usize], ends[end as usize], end),
                )
            });
        }
        for &condition in conditions {
            self.require(&mut demands, condition, true, self.writer.one);
        }
        for id in (0..last.0).rev().map(Id) {
            for end in [Low, High] {
                if let Some(demand) = demands[id.at()][end as usize] {
                    self.pass_on(&mut demands, id, end, demand);
                }
            }
        }
        for id in (0..last.0).map(Id) {
            let Node::Variable(variable) = self.graph[id] else {
                continue;
            };
            let demands = std::mem::take(&mut demands[id.at()]);
            if demands == [None; 2] {
                continue;
            }
            let [low, high] = [Low, High].map(|end| {
                let own = self.end(id, end);
                demands[end as usize].map_or(own, |demand| self.writer.tighter(own, demand, end))
            });
            self.variables[variable as usize] = [Some(low), Some(high)];
            let is_left = self.writer.apply(Code::AtMost, [low, high]);
            self.alive = self.writer.and(self.alive, is_left);
        }
        self.known.fill([None; 2]);
        self.demanded = demands;
    }

    /// Rules out the lanes where a node has no value left, and gives its ends.
    pub(super) fn check_range(&mut self, id: Id) -> [Register; 2] {
        let ends = self.both(id);
        let is_left = self.writer.apply(Code::AtMost, ends);
        self.alive = self.writer.and(self.alive, is_left);
        ends
    }

    /// Demands that a condition has this truth, in the lanes where `gate` is 1.
    fn require(&mut self, demands: &mut [Ends], condition: Id, truth: bool, gate: Register) {
        let (graph, one) = (self.graph, self.writer.one);
        // Demands that the first is at most the second, less a margin.
        let mut order = |own: &mut Self, a: Id, b: Id, margin: Register| {
            let (low, high) = (own.end(a, Low), own.end(b, High));
            let (low, high) = (
                own.writer.add(low, margin, Low),
                own.writer.sub(high, margin, High),
            );
            own.demand_where(demands, a, High, high, gate);
            own.demand_where(demands, b, Low, low, gate);
        };
        let zero = self.writer.zero;
        match (graph[condition], truth) {
            (Node::Not(inner), _) => self.require(demands, inner, !truth, gate),
            (Node::Less(a, b), true) => order(self, a, b, one),
            (Node::Less(a, b), false) => order(self, b, a, zero),
            (Node::Equal(a, b), true) => match graph.divisibility(condition) {
                Some((a, b)) if graph.range(a).whole().low > 0 => order(self, b, a, zero),
                Some(_) => {}
                None => {
                    order(self, a, b, zero);
                    order(self, b, a, zero);
                }
            },
            (Node::Select(test, then, otherwise), _) => {
                let wrong = if truth { Id::ZERO } else { Id::ONE };
                for (branch, other, taken) in [(then, otherwise, true), (otherwise, then, false)] {
                    if other == wrong {
                        self.require(demands, test, taken, gate);
                        self.require(demands, branch, truth, gate);
                    } else if graph.as_number(branch).is_none() {
                        let surely = self.test(test, Low, !taken);
                        let gate = self.writer.and(gate, surely);
                        self.require(demands, branch, truth, gate);
                    }
                }
            }
            // To demand nothing is always sound.
            _ => {}
        }
    }

    /// Demands an end of a node, in the lanes where `gate` is not 0.
    fn demand_where(
        &mut self,
        demands: &mut [Ends],
        id: Id,
        end: End,
        to: Register,
        gate: Register,
    ) {
        let nothing = match end {
            Low => self.writer.zero,
            High => self.writer.constant(f64::INFINITY),
        };
        let to = self.writer.pick(gate, to, nothing);
        self.demand(demands, id, end, to);
    }

    fn demand(&mut self, demands: &mut [Ends], id: Id, end: End, to: Register) {
        let range = self.graph.range(id);
        let is_met = self.writer.as_constant(to).is_some_and(|to| match end {
            Low => to <= outwards(range, Low),
            High => to >= outwards(range, High),
        });
        if !is_met && !range.is_point() {
            let demand = &mut demands[id.at()][end as usize];
            *demand = Some(demand.map_or(to, |earlier| self.writer.tighter(earlier, to, end)));
        }
    }

    /// Passes a demand on an end of a node on to its operands.
    fn pass_on(&mut self, demands: &mut [Ends], id: Id, end: End, to: Register) {
        use Binary::*;
        let (operator, a, b) = match self.graph[id] {
            Node::Binary(operator, a, b) => (operator, a, b),
            Node::Select(test, then, otherwise) => {
                for (branch, is_opposite) in [(then, false), (otherwise, true)] {
                    let surely = self.test(test, Low, is_opposite);
                    self.demand_where(demands, branch, end, to, surely);
                }
                return;
            }
            _ => return,
        };
        match (operator, end) {
            (Add | Mul | Min | Max, _) => {
                for (own, other) in [(a, b), (b, a)] {
                    if !self.graph.range(own).is_point() {
                        self.pass_on_commuting(demands, operator, [own, other], end, to);
                    }
                }
            }
            (Sub | SaturatingSub, _) => {
                // A difference of at least 0 may be one that the model never takes.
                let gate = if end == Low { to } else { self.writer.one };
                let (x, y) = (self.end(a, !end), self.end(b, end));
                let (first, second) = (self.writer.add(to, y, end), self.writer.sub(x, to, !end));
                self.demand_where(demands, a, end, first, gate);
                self.demand_where(demands, b, !end, second, gate);
            }
            (Div | DivCeil, _) => self.pass_on_quotient(demands, operator, [a, b], end, to),
            (Rem | SaturatingAdd | SaturatingMul | Pow | Shl | Shr, _) => {}
            (And | Or | Xor | Gcd | Lcm, _) => {}
        }
    }

    fn pass_on_commuting(
        &mut self,
        demands: &mut [Ends],
        operator: Binary,
        [own, other]: [Id; 2],
        end: End,
        to: Register,
    ) {
        let mut gate = self.writer.one;
        let to = match (operator, end) {
            (Binary::Add, _) => {
                let other = self.end(other, !end);
                self.writer.sub(to, other, end)
            }
            (Binary::Mul, Low) => {
                let other = self.end(other, High);
                self.writer.divide(Code::DivCeil, to, other, end)
            }
            (Binary::Mul, High) => {
                let low = self.end(other, Low);
                if self.graph.range(other).whole().low == 0 {
                    gate = low;
                }
                self.writer.divide(Code::Div, to, low, end)
            }
            (Binary::Min, Low) | (Binary::Max, High) => to,
            _ => return,
        };
        self.demand_where(demands, own, end, to, gate);
    }

    /// A quotient `q` has `q * b <= a < (q + 1) * b` if it is rounded down, and
    /// `(q - 1) * b < a <= q * b` if it is rounded up.
    fn pass_on_quotient(
        &mut self,
        demands: &mut [Ends],
        operator: Binary,
        [a, b]: [Id; 2],
        end: End,
        to: Register,
    ) {
        let (x, y, one) = (self.end(a, !end), self.end(b, end), self.writer.one);
        let (times, x) = match (operator == Binary::Div, end) {
            (true, High) => (self.writer.add(to, one, High), self.writer.add(x, one, Low)),
            (false, Low) => (self.writer.sub(to, one, Low), self.writer.sub(x, one, High)),
            (true, Low) | (false, High) => (to, x),
        };
        let dividend = self.writer.mul(times, y, end);
        self.demand(demands, a, end, dividend);
        let (code, gate) = match end {
            Low => (Code::Div, times),
            High => (Code::DivCeil, one),
        };
        let divisor = self.writer.divide(code, x, times, !end);
        self.demand_where(demands, b, !end, divisor, gate);
    }
}
