//! Which nodes grow with which divisors, and which divisors share a capacity.
//!
//! This only guides the rules in `products`. A wrong link costs time or strength, and never
//! soundness, so divisors may share the 64 bits of a set.

use crate::{
    description::{Binary, FloatBinary, FloatUnary},
    plan::graph::{Graph, Id, Node, Range},
};
use smallvec::SmallVec;

/// The most factors that a product is taken apart into.
pub(super) const MAX_FACTORS: usize = 40;

/// The rules are recursive, so they take no node apart that is further than this from a leaf.
pub(super) const MAX_HEIGHT: u32 = 64;

/// Two sums that both have more terms than this are not multiplied out.
const MAX_SHORT_TERMS: f32 = 4.0;

/// Whether a node is a finite number from 0 up, as every integer is.
pub(super) fn is_size(graph: &Graph, id: Id) -> bool {
    let range = graph.range(id).float();
    range.low >= 0.0 && range.high.is_finite() && !range.may_be_nan
}

/// How a node is made of its operands, as far as a product with it can be taken apart.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Product(Id, Id),
    /// A quotient of floats.
    Ratio(Id, Id),
    /// A conversion that keeps the value.
    Same(Id),
    Sum(Id, Id),
    Min(Id, Id),
    Max(Id, Id),
    Select(Id, Id, Id),
    /// The first operand, less something.
    Difference(Id, Id),
    /// A quotient that is rounded down.
    Floor(Id, Id),
    /// A quotient that is rounded up.
    Ceil(Id, Id),
    Other,
}

impl Shape {
    #[inline(always)]
    pub fn of(graph: &Graph, id: Id) -> Self {
        match graph[id] {
            _ if graph.height(id) > MAX_HEIGHT => Self::Other,
            Node::Binary(Binary::Mul, a, b) => Self::Product(a, b),
            Node::Binary(Binary::Add, a, b) => Self::Sum(a, b),
            Node::Binary(Binary::Min, a, b) => Self::Min(a, b),
            Node::Binary(Binary::Max, a, b) => Self::Max(a, b),
            Node::Binary(Binary::Sub | Binary::SaturatingSub, a, b) => Self::Difference(a, b),
            Node::Binary(Binary::Div, a, b) => Self::Floor(a, b),
            Node::Binary(Binary::DivCeil, a, b) => Self::Ceil(a, b),
            Node::Select(test, a, b) if !graph.is_float(id) || is_size(graph, id) => {
                Self::Select(test, a, b)
            }
            Node::ToFloat(a) => Self::Same(a),
            Node::ToInteger(a) | Node::FloatUnary(FloatUnary::Ceil, a) if !is_size(graph, a) => {
                Self::Other
            }
            Node::ToInteger(a) if matches!(graph[a], Node::FloatUnary(FloatUnary::Ceil, _)) => {
                Self::Same(a)
            }
            Node::FloatUnary(FloatUnary::Ceil, a) => Self::Ceil(a, Id::ONE),
            Node::FloatBinary(operator, a, b)
                if [a, b, id].iter().all(|&it| is_size(graph, it)) =>
            {
                match operator {
                    FloatBinary::Mul => Self::Product(a, b),
                    FloatBinary::Div => Self::Ratio(a, b),
                    FloatBinary::Add => Self::Sum(a, b),
                    FloatBinary::Min => Self::Min(a, b),
                    FloatBinary::Max => Self::Max(a, b),
                    FloatBinary::Sub | FloatBinary::Rem | FloatBinary::Powi | FloatBinary::Powf => {
                        Self::Other
                    }
                }
            }
            Node::Number(_)
            | Node::Float(_)
            | Node::Variable(_)
            | Node::Index(_)
            | Node::Unknown
            | Node::UnknownFloat
            | Node::Binary(..)
            | Node::Unary(..)
            | Node::Less(..)
            | Node::Equal(..)
            | Node::Not(_)
            | Node::FloatBinary(..)
            | Node::FloatUnary(..)
            | Node::FloatTest(..)
            | Node::ToInteger(_)
            | Node::Select(..)
            | Node::Series(..)
            | Node::Item(..)
            | Node::Loop(_)
            | Node::Call(_) => Self::Other,
        }
    }
}

/// A product of nodes, each to a power that is not 0, in order of the nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Factors(pub SmallVec<[(Id, i8); 12]>);

impl Factors {
    pub fn of(graph: &Graph, id: Id) -> Self {
        let mut factors = Self::default();
        factors.multiply(graph, id, 1);
        factors
    }

    /// Multiplies by a power of a node, taken apart into its own factors. It gives how many times
    /// the model rounds a float in making the node of those.
    pub fn multiply(&mut self, graph: &Graph, id: Id, power: i8) -> u32 {
        self.take_apart(
            graph,
            id,
            power,
            &mut MAX_FACTORS.saturating_sub(self.degree()),
        )
    }

    fn take_apart(&mut self, graph: &Graph, id: Id, power: i8, room: &mut usize) -> u32 {
        let rounds = u32::from(graph.is_float(id));
        let (a, b, other) = match Shape::of(graph, id) {
            Shape::Same(a) => return rounds + self.take_apart(graph, a, power, room),
            Shape::Product(a, b) if *room > 1 => (a, b, power),
            Shape::Ratio(a, b) if *room > 1 => (a, b, -power),
            _ => {
                self.raise(id, power);
                return 0;
            }
        };
        *room -= 1;
        rounds + self.take_apart(graph, a, power, room) + self.take_apart(graph, b, other, room)
    }

    /// Multiplies by a power of a node, as it is.
    pub fn raise(&mut self, id: Id, power: i8) {
        match self.0.binary_search_by_key(&id, |factor| factor.0) {
            _ if id == Id::ONE => {}
            Ok(at) if self.0[at].1 == -power => drop(self.0.remove(at)),
            Ok(at) => self.0[at].1 += power,
            Err(at) => self.0.insert(at, (id, power)),
        }
    }

    /// Whether no product of some of them can overflow an `f64`.
    pub fn is_moderate(&self, graph: &Graph) -> bool {
        let sizes = self.0.iter().map(|&(id, power)| {
            let size = match graph.range(id) {
                Range::Float(it) if power < 0 => it.high.max(it.low.recip()),
                range => range.float().high,
            };
            (0..power.unsigned_abs())
                .map(|_| size.max(1.0))
                .product::<f64>()
        });
        sizes.product::<f64>() < 1e280
    }

    pub fn degree(&self) -> usize {
        self.0.iter().map(|it| it.1.unsigned_abs() as usize).sum()
    }
}

/// The divisors that a factor grows with, and those that it falls with.
#[derive(Clone, Copy, Default)]
pub(super) struct Trends {
    pub up: u64,
    pub down: u64,
}

impl Trends {
    pub fn with(self, other: Self) -> Self {
        Self {
            up: self.up | other.up,
            down: self.down | other.down,
        }
    }

    /// Whether a divisor of one cancels in the other.
    pub fn cancels(self, other: Self) -> bool {
        self.up & other.down != 0 || self.down & other.up != 0
    }
}

/// A product of integers that has a limit, as in `require!(p * q <= tiles)`.
#[derive(Clone)]
pub(super) struct Capacity {
    /// Nodes whose product is at most `most`.
    pub factors: SmallVec<[Id; 8]>,
    pub most: u64,
    /// The factors that are divisors.
    pub divisors: u64,
}

#[derive(Default)]
pub(super) struct Links {
    /// For each node, its bit if it is a divisor, and its trends.
    nodes: Vec<(u64, Trends)>,
    /// For each node, about how many terms it has when it is multiplied out.
    terms: Vec<f32>,
    pub capacities: Vec<Capacity>,
}

impl Links {
    /// The links among the nodes of a cone.
    pub fn new(graph: &Graph, cone: &[Id]) -> Self {
        let (mut nodes, mut next) = (vec![(0, Trends::default()); graph.len()], 1_u64);
        let is_quotient = |id: &&Id| {
            matches!(
                graph[**id],
                Node::Binary(Binary::Div | Binary::DivCeil, ..) | Node::FloatBinary(..)
            )
        };
        for &id in cone.iter().filter(is_quotient) {
            let (Shape::Floor(_, b) | Shape::Ceil(_, b) | Shape::Ratio(_, b)) =
                Shape::of(graph, id)
            else {
                continue;
            };
            if graph.range(b).is_point() {
                continue;
            }
            for (divisor, _) in Factors::of(graph, b).0 {
                if !graph.range(divisor).is_point() {
                    if nodes[divisor.at()].0 == 0 {
                        (nodes[divisor.at()].0, next) = (next, next.rotate_left(1));
                    }
                    nodes[id.at()].1.down |= nodes[divisor.at()].0;
                }
            }
        }
        let mut terms = vec![1.0; graph.len()];
        for &id in cone {
            let (shape, of) = (Shape::of(graph, id), |id: Id| terms[id.at()]);
            terms[id.at()] = match shape {
                Shape::Product(a, b) => of(a) * of(b),
                Shape::Sum(a, b) | Shape::Select(_, a, b) | Shape::Min(a, b) | Shape::Max(a, b) => {
                    of(a) + of(b)
                }
                Shape::Floor(a, _) | Shape::Ceil(a, _) | Shape::Ratio(a, _) => of(a),
                Shape::Same(a) | Shape::Difference(a, _) => of(a),
                Shape::Other => 1.0,
            };
            let of = |id: Id| nodes[id.at()].1;
            let inherited = match shape {
                Shape::Product(a, b) | Shape::Sum(a, b) | Shape::Select(_, a, b) => {
                    of(a).with(of(b))
                }
                Shape::Min(a, b) | Shape::Max(a, b) => of(a).with(of(b)),
                Shape::Floor(a, _) | Shape::Ceil(a, _) | Shape::Ratio(a, _) => of(a),
                Shape::Same(a) | Shape::Difference(a, _) => of(a),
                Shape::Other => Trends::default(),
            };
            let (bit, trends) = &mut nodes[id.at()];
            *trends = trends.with(inherited).with(Trends { up: *bit, down: 0 });
        }
        Self {
            nodes,
            terms,
            capacities: Vec::new(),
        }
    }

    /// The factor with the most terms, if to multiply it out with the others would make too many.
    pub fn too_long(&self, factors: &Factors) -> Option<(Id, i8)> {
        let terms = |it: &(Id, i8)| {
            self.terms
                .get(it.0.at())
                .copied()
                .filter(|_| it.1 > 0)
                .unwrap_or(1.0)
        };
        let mut long = factors.0.iter().filter(|it| terms(it) > MAX_SHORT_TERMS);
        let first = long.next()?;
        Some(
            *[first, long.next()?]
                .into_iter()
                .max_by(|a, b| terms(a).total_cmp(&terms(b)))?,
        )
    }

    /// A node's bit, or 0 if it is no divisor.
    pub fn bit(&self, id: Id) -> u64 {
        self.nodes.get(id.at()).map_or(0, |it| it.0)
    }

    #[inline]
    pub fn trends(&self, (id, power): (Id, i8)) -> Trends {
        let (bit, trends) = self.nodes.get(id.at()).copied().unwrap_or_default();
        match power > 0 {
            true => trends,
            false => Trends { up: 0, down: bit },
        }
    }

    /// Notes the capacities that a condition sets: each product in a sum that has a limit.
    pub fn note_capacities(&mut self, graph: &Graph, condition: Id) {
        let (sum, most) = match graph[condition] {
            Node::Not(test) if let Node::Less(most, sum) = graph[test] => (sum, most),
            Node::Less(sum, most) | Node::Equal(sum, most) => (sum, most),
            _ => return,
        };
        self.limit(graph, sum, graph.range(most).whole().high, 8);
    }

    fn limit(&mut self, graph: &Graph, id: Id, mut most: u64, depth: u32) {
        let low = |id| graph.range(id).whole().low;
        match graph[id] {
            _ if depth == 0 || most >= graph.range(id).whole().high => {}
            Node::Binary(Binary::Add, a, b) => {
                self.limit(graph, a, most.saturating_sub(low(b)), depth - 1);
                self.limit(graph, b, most.saturating_sub(low(a)), depth - 1);
            }
            Node::Binary(Binary::Mul, ..) => {
                let mut factors = graph.chain(id, MAX_FACTORS);
                factors.retain(|factor| {
                    let number = graph.as_number(*factor);
                    most /= number.unwrap_or(1).max(1);
                    number.is_none()
                });
                if let [only] = factors[..] {
                    return self.limit(graph, only, most, depth - 1);
                }
                // A factor's own bound must not need the capacity.
                let is_simple = |id| graph.height(id) <= 2 && self.trends((id, 1)).down == 0;
                if factors.iter().any(|&it| !is_simple(it) && low(it) == 0) {
                    return;
                }
                factors.retain(|it| is_simple(*it));
                let divisors = factors.iter().fold(0, |all, &it| all | self.bit(it));
                let is_new = self.capacities.iter().all(|it| it.factors != factors);
                if divisors.count_ones() > 1 && is_new {
                    self.capacities.push(Capacity {
                        factors,
                        most,
                        divisors,
                    });
                }
            }
            _ => {}
        }
    }
}
