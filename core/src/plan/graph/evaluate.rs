//! Plain interval arithmetic on the graph, in all 64 bits. On a candidate it gives exact values.

use super::{Fold, Graph, Id, Loop, Node, Range};
use crate::{
    description::{Binary, Combine, FloatBinary, FloatInterval, Interval},
    runtime::{Samples, arithmetic_sum},
};

/// The most trips that one evaluation runs. The interpreter takes over beyond them.
const MAX_TRIPS: u64 = 1 << 22;

impl Graph {
    /// Where a node lies, given where its operands do. Its owner places a variable or a loop.
    #[inline(always)]
    pub fn rule(&self, node: Node, range: impl Fn(Id) -> Range) -> Range {
        let (whole, float) = (|id| range(id).whole(), |id| range(id).float());
        match node {
            Node::Number(number) => Interval::point(number).into(),
            Node::Float(number) => FloatInterval::point(number).into(),
            Node::Variable(_) | Node::Index(_) | Node::Loop(_) | Node::Unknown => {
                Interval::ANY.into()
            }
            Node::UnknownFloat => FloatInterval::ANY.into(),
            Node::Binary(operator, a, b) => operator.interval(whole(a), whole(b)).into(),
            Node::Unary(operator, a) => operator.interval(whole(a)).into(),
            Node::Less(a, b) => whole(a).less(whole(b)).into(),
            Node::Equal(a, b) => whole(a).equal(whole(b)).into(),
            Node::Not(a) => whole(a).equal(Interval::point(0)).into(),
            Node::FloatBinary(operator, a, b) => match (range(a), range(b)) {
                (a, b) if a.is_point() && b.is_point() => {
                    FloatInterval::point(operator.apply(a.float().low, b.float().low)).into()
                }
                (a, b) => operator.interval(a.float(), b.float()).into(),
            },
            Node::FloatUnary(operator, a) => match range(a) {
                a if a.is_point() => FloatInterval::point(operator.apply(a.float().low)).into(),
                a => operator.interval(a.float()).into(),
            },
            Node::FloatTest(test, a, b) => test.interval(float(a), float(b)).into(),
            Node::ToFloat(a) => float(a).into(),
            Node::ToInteger(a) => float(a).to_integer().unwrap_or(Interval::ANY).into(),
            Node::Select(test, then, otherwise) => match whole(test) {
                Interval { low: 1.., .. } => range(then),
                Interval { high: 0, .. } => range(otherwise),
                _ => range(then).hull(range(otherwise)),
            },
            Node::Series(first, last, trips) => {
                let [first, last, trips] = [first, last, trips].map(whole);
                let low = arithmetic_sum(first.low, last.low, trips.low);
                let high = arithmetic_sum(first.high, last.high, trips.high);
                Interval::new(low.unwrap_or(u64::MAX), high.unwrap_or(u64::MAX)).into()
            }
            Node::Item(table, index) => self.tables[table as usize].range(whole(index)),
            Node::Call(at) => self.calls[at as usize].range(range),
        }
    }
}

/// Evaluates some nodes of a graph, again and again.
pub(crate) struct Evaluator<'a> {
    graph: &'a Graph,
    /// The nodes that are not constant, in order, and whether each is a condition.
    steps: Vec<(Id, bool)>,
    ranges: Vec<Range>,
    trips_left: u64,
    /// Whether the last run showed that each condition holds, and met no sign of an overflow.
    pub is_certain: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(graph: &'a Graph, conditions: &[Id], outputs: &[Id]) -> Self {
        let cone = graph.cone(conditions.iter().chain(outputs).copied());
        let mut steps: Vec<_> = cone.into_iter().map(|id| (id, false)).collect();
        for condition in conditions {
            let at = steps.partition_point(|step| step.0 < *condition);
            steps[at].1 = true;
        }
        steps.retain(|&(id, is_condition)| is_condition || graph.as_number(id).is_none());
        Self {
            graph,
            steps,
            ranges: graph.ids().map(|id| graph.range(id)).collect(),
            trips_left: 0,
            is_certain: false,
        }
    }

    /// Gives each node the range that it has for every candidate.
    pub fn release(&mut self) {
        self.ranges.clear();
        self.ranges
            .extend(self.graph.ids().map(|id| self.graph.range(id)));
    }

    /// Gives a node that is unknown, or that no run evaluates, a range.
    pub fn hold(&mut self, id: Id, range: Range) {
        self.ranges[id.at()] = range;
    }

    /// How many trips of loops the last run took.
    pub fn trips_run(&self) -> u64 {
        MAX_TRIPS - self.trips_left
    }

    /// Where a node lay in the last run, if that went to its end.
    #[inline]
    pub fn range(&self, id: Id) -> Range {
        self.ranges[id.at()]
    }

    /// Evaluates the nodes for variables in these ranges. It stops at a condition that holds
    /// nowhere in them, and then gives `false`.
    pub fn run(&mut self, variables: impl Fn(usize) -> Interval) -> bool {
        let steps = std::mem::take(&mut self.steps);
        let holds = self.run_over(&steps, variables);
        self.steps = steps;
        holds
    }

    /// The same for other nodes, each with whether it is a condition. The rest keep their ranges.
    pub fn run_over(
        &mut self,
        steps: &[(Id, bool)],
        variables: impl Fn(usize) -> Interval,
    ) -> bool {
        (self.trips_left, self.is_certain) = (MAX_TRIPS, true);
        for &(id, is_condition) in steps {
            let range = match self.graph[id] {
                Node::Variable(variable) => variables(variable as usize).into(),
                Node::Unknown | Node::UnknownFloat => self.range(id),
                node => self.compute(node),
            };
            self.ranges[id.at()] = range;
            if is_condition {
                if range.whole().high == 0 {
                    return false;
                }
                self.is_certain &= range.whole().low > 0;
            }
        }
        true
    }

    #[inline(always)]
    fn compute(&mut self, node: Node) -> Range {
        let range = match node {
            Node::Loop(at) => self.fold(&self.graph.loops[at as usize]),
            _ => self.graph.rule(node, |id| self.ranges[id.at()]),
        };
        self.is_certain &= range.whole().low < u64::MAX;
        range
    }

    fn body(&mut self, own: &Loop, index: Interval) -> Range {
        for &id in &own.nodes {
            self.ranges[id.at()] = match self.graph[id] {
                Node::Index(_) => index.into(),
                node => self.compute(node),
            };
        }
        self.range(own.body)
    }

    #[inline(never)]
    fn fold(&mut self, own: &Loop) -> Range {
        let [start, end] = [own.start, own.end].map(|id| self.range(id).whole());
        let is_fixed = own.captured.iter().all(|&id| self.range(id).is_point());
        let ends = start.as_point().zip(end.as_point()).filter(|_| is_fixed);
        ends.and_then(|(start, end)| self.trips(own, start..end))
            .unwrap_or_else(|| {
                let last = end.high.saturating_sub(1).max(start.low);
                let body = self.body(own, Interval::new(start.low, last));
                own.fold.hull([start, end], body)
            })
    }

    /// The value of a loop whose operands are all known.
    fn trips(&mut self, own: &Loop, trips: std::ops::Range<u64>) -> Option<Range> {
        let is_float = self.graph.is_float(own.body);
        let (whole, float) = match own.fold {
            Fold::Polynomial(_) if is_float => return None,
            Fold::Polynomial(degree) => {
                let mut samples = Samples::new(trips.start, trips.end, degree);
                while let Some(index) = samples.next_index() {
                    let sample = self.body(own, Interval::point(index)).whole();
                    samples.push(sample.as_point()?.into());
                }
                return Some(Interval::point(samples.sum()?).into());
            }
            Fold::Each(Combine::Sum) => (Binary::Add, FloatBinary::Add),
            Fold::Each(Combine::Max) => (Binary::Max, FloatBinary::Max),
            Fold::Each(Combine::Min) => (Binary::Min, FloatBinary::Min),
            Fold::Each(Combine::Product) => (Binary::Mul, FloatBinary::Mul),
        };
        let count = trips.end.saturating_sub(trips.start);
        self.trips_left = self.trips_left.checked_sub(count)?;
        let trips = trips.map(|index| self.body(own, Interval::point(index)));
        trips.reduce(|total, trip| match trip {
            Range::Whole(trip) => whole.interval(total.whole(), trip).into(),
            Range::Float(trip) => float.interval(total.float(), trip).into(),
        })
    }
}
