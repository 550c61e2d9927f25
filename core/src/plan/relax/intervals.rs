//! Interval arithmetic, written to a tape. A plan's optimality rests on this file.
//!
//! **The idea.** A region gives each variable a range. Each node then gets a low end and a high end
//! from the ends of its operands. The search drops a region if a condition's high end is 0, or if
//! the low ends of the objectives cannot beat the best plan. Only the ends that something needs
//! are written.
//!
//! **The law.** At each candidate of the region that meets every condition, each node that the model
//! evaluates lies between its ends. Nothing is promised of other candidates, or of a node in a
//! branch that is not taken, except that its low end is finite and neither end is NaN.
//!
//! **The rules**, for `a` in `a₀..=a₁` and `b` in `b₀..=b₁`:
//!
//! | Node | Low end | High end |
//! |---|---|---|
//! | `a + b`, `a * b`, `min`, `max` | On `a₀` and `b₀` | On `a₁` and `b₁` |
//! | `a - b`, `a / b`, `a.div_ceil(b)` | On `a₀` and `b₁` | On `a₁` and `b₀` |
//! | `a - a / b` | On `a₀` and `b₀` | On `a₁` and `b₁` |
//! | `a % b` | `a₀ - a₁ / b₀ * b₁` | `a₁ - a₀ / b₁ * b₀`, and below `b₁` |
//! | `a < b` | `a₁ < b₀` | `a₀ < b₁` |
//! | `a == b` | `a₁ <= b₀ && b₁ <= a₀` | `a₀ <= b₁ && b₀ <= a₁` |
//! | `if c { a } else { b }` | The least of the branches that `c` may take | The greatest |
//! | A loop | The trips that surely run, in pieces | The trips that may run |
//! | An opaque call | The corner that its trends give, if the model surely calls it | The other corner |
//! | Any other | Its operator's own interval rule | The same |
//!
//! A difference of integers stops at 0, and a divisor counts as at least 1. Integers of 2^52 and
//! more are rounded outwards. Floats need no margin: rounding keeps order, so the model's own
//! operation on the ends bounds its result. Their rules above are used only on finite operands,
//! and for `*` and `/` only on those that are not negative.
//!
//! Two more sets of rules tighten these ends. `narrow` works backwards from the conditions, and
//! `products` cancels the factors of a product.

use super::{
    kernels::{Corner, Pieces, Rule},
    links::{Factors, Links, is_size},
    tape::{Code, GREATEST},
    writer::{Register, Writer, outwards},
};
use crate::{
    description::{Binary, Combine, FloatBinary, FloatTest, FloatUnary, Trend},
    plan::graph::{
        Call,
        End::{self, High, Low},
        Graph, Id, Loop, Memo, Node,
    },
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many pieces the trips of a loop are bounded in, over a region.
const PIECES: u64 = 64;
/// The same at a single candidate, where a piece of one trip is exact.
const PIECES_AT_POINTS: u64 = 1 << 14;

/// A bound that was rounded to the nearest `f64` so many times, and so may be a little too high.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub register: Register,
    pub roundings: u32,
}

/// Both ends of a node, as far as they have been written.
pub(super) type Ends = [Option<Register>; 2];

pub(super) struct Intervals<'g> {
    pub graph: &'g Graph,
    pub writer: Writer<'g>,
    /// The ends of each variable that is an input. The others keep their whole ranges.
    pub variables: Vec<Ends>,
    pub known: Vec<Ends>,
    /// The ends that the conditions demand of each node, or nothing if they demand none.
    pub demanded: Vec<Ends>,
    /// 0 where a condition that has been checked cannot hold.
    pub alive: Register,
    pub links: Links,
    /// The low ends of products, and how many more may be taken apart.
    pub products: FxHashMap<Factors, Estimate>,
    pub fuel: usize,
    /// Whether every lane is a single candidate.
    pub is_at_points: bool,
}

impl<'g> Intervals<'g> {
    pub fn new(graph: &'g Graph, writer: Writer<'g>, is_at_points: bool) -> Self {
        Self {
            graph,
            variables: vec![[None; 2]; graph.variables.len()],
            known: vec![[None; 2]; graph.len()],
            demanded: Vec::new(),
            alive: writer.one,
            writer,
            links: Links::default(),
            products: FxHashMap::default(),
            fuel: 0,
            is_at_points,
        }
    }

    #[inline]
    pub fn end(&mut self, id: Id, end: End) -> Register {
        match self.known[id.at()][end as usize] {
            Some(known) => known,
            None => self.write(id, end),
        }
    }

    pub fn both(&mut self, id: Id) -> [Register; 2] {
        [self.end(id, Low), self.end(id, High)]
    }

    /// Rules out the lanes where a condition cannot hold.
    pub fn check(&mut self, condition: Id) {
        let may_hold = self.end(condition, High);
        self.alive = self.writer.and(self.alive, may_hold);
    }

    fn write(&mut self, id: Id, end: End) -> Register {
        let range = self.graph.range(id);
        let mut register = match range.is_point() {
            true => self.loosest(id, end),
            false => self.derive(id, end),
        };
        if let Some(demanded) = self.demanded.get(id.at()).and_then(|it| it[end as usize]) {
            register = self.writer.tighter(register, demanded, end);
        }
        if let (Low, Node::Binary(Binary::SaturatingAdd | Binary::SaturatingMul, ..)) =
            (end, self.graph[id])
        {
            let saturated = self.writer.constant(GREATEST);
            register = self.writer.min(register, saturated);
        }
        if end == High && !self.graph.is_float(id) && self.writer.most(register) > 1e100 {
            // So no high end of an integer reaches infinity.
            let most = self.loosest(id, end);
            register = self.writer.min(register, most);
        }
        if range.whole().high < u64::MAX {
            self.writer.note_most(register, outwards(range, High));
        }
        self.known[id.at()][end as usize] = Some(register);
        register
    }

    /// The end that holds for every candidate.
    fn loosest(&mut self, id: Id, end: End) -> Register {
        self.writer.constant(outwards(self.graph.range(id), end))
    }

    fn derive(&mut self, id: Id, end: End) -> Register {
        let graph = self.graph;
        match graph[id] {
            Node::Variable(variable) => {
                let input = self.variables[variable as usize][end as usize];
                input.unwrap_or_else(|| self.loosest(id, end))
            }
            Node::Number(_) | Node::Float(_) | Node::Index(_) => self.loosest(id, end),
            Node::Unknown | Node::UnknownFloat => self.loosest(id, end),
            Node::Binary(operator, a, b) => self.binary(id, operator, [a, b], end),
            Node::Less(..) | Node::Equal(..) | Node::Not(_) => self.test(id, end, false),
            Node::FloatBinary(operator, a, b) => self.float_binary(id, operator, [a, b], end),
            Node::FloatUnary(operator, a) => self.float_unary(id, operator, a, end),
            Node::FloatTest(test, a, b) if self.are_finite([a, b]) => {
                let (x, y) = (self.end(a, !end), self.end(b, end));
                match test {
                    FloatTest::Less => self.writer.apply(Code::Less, [x, y]),
                    FloatTest::AtMost => self.writer.apply(Code::AtMost, [x, y]),
                    FloatTest::Equal => self.by_rule(id, end),
                }
            }
            // An integer's ends are floats, and rounding to the nearest cannot pass them.
            Node::ToFloat(a) => self.end(a, end),
            Node::ToInteger(a) if is_size(graph, a) => {
                let float = self.end(a, end);
                let whole = self.writer.apply(Code::MulFloor, [float, self.writer.one]);
                self.writer.note_most(whole, graph.range(a).float().high);
                self.writer.rounded(whole, end)
            }
            Node::Select(test, then, otherwise) => self.select(test, [then, otherwise], end),
            Node::Series(first, last, trips) => {
                let [first, last, trips] = [first, last, trips].map(|it| self.end(it, end));
                let pair = self.writer.add(first, last, end);
                let (double, two) = (self.writer.mul(pair, trips, end), self.writer.constant(2.0));
                self.writer.divide(Code::Div, double, two, end)
            }
            Node::Loop(at) => self.fold(id, &graph.loops[at as usize], end),
            Node::Call(at) => self.call(id, &graph.calls[at as usize], end),
            Node::Unary(..) | Node::FloatTest(..) | Node::ToInteger(_) | Node::Item(..) => {
                self.by_rule(id, end)
            }
        }
    }

    fn by_rule(&mut self, id: Id, end: End) -> Register {
        let (graph, mut operands) = (self.graph, SmallVec::new());
        graph.operands(graph[id], |operand| operands.push(operand));
        let mut registers = vec![self.alive];
        registers.extend(operands.iter().flat_map(|&it| self.both(it)));
        let rule = Rule {
            graph,
            id,
            operands,
            end,
        };
        self.writer.kernel(rule, &registers)
    }

    fn binary(&mut self, id: Id, operator: Binary, [a, b]: [Id; 2], end: End) -> Register {
        use Binary::*;
        match operator {
            Add | SaturatingAdd => {
                let (x, y) = (self.end(a, end), self.end(b, end));
                self.writer.add(x, y, end)
            }
            Sub | SaturatingSub => {
                let (x, y) = (self.end(a, end), self.subtrahend(a, b, end));
                self.writer.sub(x, y, end)
            }
            Mul if end == Low
                && let Some(low) = self.low_of_product(id) =>
            {
                low
            }
            Mul | SaturatingMul => {
                let (x, y) = (self.end(a, end), self.end(b, end));
                self.writer.mul(x, y, end)
            }
            Div | DivCeil => {
                let code = if operator == Div {
                    Code::Div
                } else {
                    Code::DivCeil
                };
                let (x, y) = (self.end(a, end), self.end(b, !end));
                let plain = self.writer.divide(code, x, y, end);
                match end {
                    Low => self.low_of_quotient(code, [a, b], plain),
                    High => plain,
                }
            }
            Rem => self.remainder(a, b, end),
            Min | Max | And | Or => {
                let are_flags = [a, b]
                    .iter()
                    .all(|&it| self.graph.range(it).whole().high <= 1);
                if matches!(operator, And | Or) && !are_flags {
                    return self.by_rule(id, end);
                }
                let (x, y) = (self.end(a, end), self.end(b, end));
                match matches!(operator, Min | And) {
                    true => self.writer.min(x, y),
                    false => self.writer.max(x, y),
                }
            }
            Pow | Shl | Shr | Xor | Gcd | Lcm => self.by_rule(id, end),
        }
    }

    /// What to take from an end of `a`, for that end of `a - b`.
    fn subtrahend(&mut self, a: Id, b: Id, end: End) -> Register {
        let (code, divisor) = match self.graph[b] {
            Node::Binary(Binary::Div, own, divisor) if own == a => (Code::Div, divisor),
            Node::Binary(Binary::DivCeil, own, divisor) if own == a => (Code::DivCeil, divisor),
            _ => return self.end(b, !end),
        };
        let (x, y) = (self.end(a, end), self.end(divisor, end));
        match self.writer.most(x).max(self.writer.most(y)).is_finite() {
            true => self.writer.divide(code, x, y, !end),
            false => self.end(b, !end),
        }
    }

    fn remainder(&mut self, a: Id, b: Id, end: End) -> Register {
        let (x, other) = (self.end(a, end), self.end(a, !end));
        let (y, divisor) = (self.end(b, end), self.end(b, !end));
        let quotient = self.writer.divide(Code::Div, other, y, !end);
        let whole = self.writer.mul(quotient, divisor, !end);
        let left = self.writer.sub(x, whole, end);
        if end == Low || (x, y) == (other, divisor) {
            return left;
        }
        let most = self.writer.sub(y, self.writer.one, end);
        self.writer.min(left, most)
    }

    fn are_finite<const N: usize>(&self, ids: [Id; N]) -> bool {
        let ranges = ids.map(|id| self.graph.range(id).float());
        ranges
            .iter()
            .all(|it| it.low.is_finite() && it.high.is_finite() && !it.may_be_nan)
    }

    fn float_binary(
        &mut self,
        id: Id,
        operator: FloatBinary,
        [a, b]: [Id; 2],
        end: End,
    ) -> Register {
        let are_sizes = is_size(self.graph, a) && is_size(self.graph, b);
        let (code, other) = match operator {
            _ if !self.are_finite([id, a, b]) => return self.by_rule(id, end),
            FloatBinary::Add => (Code::Add, end),
            FloatBinary::Sub => (Code::Minus, !end),
            FloatBinary::Min => (Code::Min, end),
            FloatBinary::Max => (Code::Max, end),
            FloatBinary::Mul if are_sizes => (Code::Mul, end),
            FloatBinary::Div if are_sizes => (Code::Ratio, !end),
            FloatBinary::Mul | FloatBinary::Div | FloatBinary::Rem => return self.by_rule(id, end),
            FloatBinary::Powi | FloatBinary::Powf => return self.by_rule(id, end),
        };
        let operands = [self.end(a, end), self.end(b, other)];
        let plain = self.writer.apply(code, operands);
        self.writer
            .note_most(plain, self.graph.range(id).float().high);
        match end {
            Low if let Some(low) = self.low_of_product(id) => self.writer.max(plain, low),
            Low | High => plain,
        }
    }

    fn float_unary(&mut self, id: Id, operator: FloatUnary, a: Id, end: End) -> Register {
        use FloatUnary::*;
        let (zero, one) = (self.writer.zero, self.writer.one);
        match operator {
            _ if !self.are_finite([id, a]) => self.by_rule(id, end),
            Neg => {
                let x = self.end(a, !end);
                self.writer.apply(Code::Minus, [zero, x])
            }
            Ceil | Floor => {
                let code = if operator == Ceil {
                    Code::MulCeil
                } else {
                    Code::MulFloor
                };
                let x = self.end(a, end);
                self.writer.apply(code, [x, one])
            }
            Sqrt => {
                let x = self.end(a, end);
                self.writer.apply(Code::Sqrt, [x])
            }
            Abs | Round | Ln | Log2 | Exp => self.by_rule(id, end),
        }
    }

    /// An end of a condition, or of its opposite.
    pub fn test(&mut self, id: Id, end: End, opposite: bool) -> Register {
        match (self.graph[id], opposite) {
            (Node::Not(inner), _) => self.test(inner, end, !opposite),
            (Node::Less(a, b), false) => {
                let operands = [self.end(a, !end), self.end(b, end)];
                self.writer.apply(Code::Less, operands)
            }
            (Node::Less(a, b), true) => self.at_most(b, a, end),
            (Node::Equal(a, b), false) => {
                let (up, down) = (self.at_most(a, b, end), self.at_most(b, a, end));
                self.writer.and(up, down)
            }
            (_, false) => self.end(id, end),
            (_, true) => {
                let holds = self.end(id, !end);
                self.writer.sub(self.writer.one, holds, end)
            }
        }
    }

    /// An end of the condition `a <= b`.
    fn at_most(&mut self, a: Id, b: Id, end: End) -> Register {
        if self.graph.range(a).whole().high <= self.graph.range(b).whole().low {
            return self.writer.one;
        }
        let operands = [self.end(a, !end), self.end(b, end)];
        self.writer.apply(Code::AtMost, operands)
    }

    fn select(&mut self, test: Id, branches: [Id; 2], end: End) -> Register {
        let [first, second] = branches.map(|it| self.graph.range(it));
        let is_below = |a, b| outwards(a, High) <= outwards(b, Low);
        // If one branch is never above the other, and one is constant, one end of the test decides.
        let deciding = match (is_below(first, second), is_below(second, first)) {
            (true, _) if first.is_point() || second.is_point() => Some(!end),
            (_, true) if first.is_point() || second.is_point() => Some(end),
            _ => None,
        };
        let test = match deciding {
            Some(deciding) => [self.end(test, deciding); 2],
            None => self.both(test),
        };
        let branches = branches.map(|it| self.end(it, end));
        self.choice(test, branches, end)
    }

    /// An end of what a condition chooses, given its two ends and that end of each branch.
    pub fn choice(&mut self, test: [Register; 2], branches: [Register; 2], end: End) -> Register {
        let ([surely, maybe], [then, otherwise]) = (test, branches);
        match end {
            _ if surely == maybe => self.writer.pick(surely, then, otherwise),
            Low => self
                .writer
                .apply(Code::LeastOf, [surely, maybe, then, otherwise]),
            High => self
                .writer
                .apply(Code::GreatestOf, [surely, maybe, then, otherwise]),
        }
    }

    fn fold(&mut self, id: Id, own: &'g Loop, end: End) -> Register {
        let graph = self.graph;
        let is_sum = own.fold.combine() == Combine::Sum;
        // Pieces bound only what never falls with a further trip.
        if !(is_sum || own.fold.combine() == Combine::Max)
            || !is_size(graph, id)
            || !is_size(graph, own.body)
        {
            return self.loosest(id, end);
        }
        let mut operands = vec![
            self.alive,
            self.end(own.start, !end),
            self.end(own.end, end),
        ];
        let is_open = |id: &Id| !graph.range(*id).is_point();
        let open: Vec<_> = own.captured.iter().copied().filter(is_open).collect();
        operands.extend(open.iter().flat_map(|&it| self.both(it)));

        let inputs = [operands[2]; 2]
            .into_iter()
            .chain(operands[3..].iter().copied());
        let writer = Writer::new(inputs.map(|it| self.writer.most(it)), 4 * own.nodes.len());
        let mut inner = Self::new(graph, writer, self.is_at_points);
        let index = own
            .nodes
            .iter()
            .filter(|&&it| matches!(graph[it], Node::Index(_)));
        for (at, &node) in index.map(|it| (0, it)).chain((1..).zip(&open)) {
            inner.known[node.at()] = [0, 1].map(|end| Some(inner.writer.input(2 * at + end)));
        }
        let body = inner.end(own.body, end);
        let pieces = Pieces {
            body: inner.writer.finish(&[body]),
            is_sum,
            is_float: graph.is_float(id),
            end,
            most_pieces: if self.is_at_points {
                PIECES_AT_POINTS
            } else {
                PIECES
            },
            memo: Memo::default(),
        };
        self.writer.kernel(pieces, &operands)
    }

    fn call(&mut self, id: Id, call: &'g Call, end: End) -> Register {
        if self.graph.is_float(id) || call.open.iter().any(|it| it.is_float) {
            return self.by_rule(id, end);
        }
        let reached = self.end(call.reached, Low);
        let mut operands = vec![self.writer.and(self.alive, reached)];
        for argument in &call.open {
            operands.push(self.end(argument.node, argument.corner(end)));
            if argument.trend == Trend::Unknown {
                let [low, high] = self.both(argument.node);
                let is_point = self.writer.apply(Code::AtMost, [high, low]);
                operands[0] = self.writer.and(operands[0], is_point);
            }
        }
        self.writer.kernel(Corner { call, end }, &operands)
    }
}
