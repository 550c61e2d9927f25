//! One node of the graph, and the range that it lies in.

use crate::description::{
    Binary, Combine, FloatBinary, FloatInterval, FloatTest, FloatUnary, Interval, Unary,
};

/// A node's place in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub u32);

impl Id {
    /// The number 0, and a condition that never holds.
    pub const ZERO: Self = Self(0);
    /// The number 1, and a condition that always holds.
    pub const ONE: Self = Self(1);

    #[inline(always)]
    pub fn at(self) -> usize {
        self.0 as usize
    }
}

/// An operation. Loops, calls and tables are named by their places in the graph's lists.
///
/// Each match that gives a node its operands, its value or its bounds names every kind. Other matches
/// look for a pattern to gain from, and are sound on any node that they pass over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    Number(u64),
    Float(f64),
    Variable(u32),
    /// The index of a loop, by how many loops are around that one.
    Index(u32),
    /// An integer that only the interpreter can work out.
    Unknown,
    /// The same for a float.
    UnknownFloat,
    Binary(Binary, Id, Id),
    Unary(Unary, Id),
    Less(Id, Id),
    Equal(Id, Id),
    Not(Id),
    FloatBinary(FloatBinary, Id, Id),
    FloatUnary(FloatUnary, Id),
    FloatTest(FloatTest, Id, Id),
    ToFloat(Id),
    ToInteger(Id),
    /// A condition, the value if it holds, and the value otherwise.
    Select(Id, Id, Id),
    /// The sum of an arithmetic series: its first term, its last, and how many it has.
    Series(Id, Id, Id),
    /// An item of a table of constants.
    Item(u32, Id),
    Loop(u32),
    Call(u32),
}

impl Node {
    /// The same operation on other operands. A loop's and a call's are in the graph, and stay.
    #[inline(always)]
    pub fn map(self, mut new: impl FnMut(Id) -> Id) -> Self {
        use Node::*;
        match self {
            Number(_) | Float(_) | Variable(_) | Index(_) | Unknown | UnknownFloat => self,
            Loop(_) | Call(_) => self,
            Binary(operator, a, b) => Binary(operator, new(a), new(b)),
            Unary(operator, a) => Unary(operator, new(a)),
            Less(a, b) => Less(new(a), new(b)),
            Equal(a, b) => Equal(new(a), new(b)),
            Not(a) => Not(new(a)),
            FloatBinary(operator, a, b) => FloatBinary(operator, new(a), new(b)),
            FloatUnary(operator, a) => FloatUnary(operator, new(a)),
            FloatTest(test, a, b) => FloatTest(test, new(a), new(b)),
            ToFloat(a) => ToFloat(new(a)),
            ToInteger(a) => ToInteger(new(a)),
            Select(a, b, c) => Select(new(a), new(b), new(c)),
            Series(a, b, c) => Series(new(a), new(b), new(c)),
            Item(table, index) => Item(table, new(index)),
        }
    }
}

/// A body over the indices `start..end`.
pub(crate) struct Loop {
    pub fold: Fold,
    /// How many loops are around it.
    pub depth: u32,
    pub start: Id,
    pub end: Id,
    pub body: Id,
    /// The nodes that change with the index, in order.
    pub nodes: Vec<Id>,
    /// The nodes that those read, and that do not change with it.
    pub captured: Vec<Id>,
}

/// How the trips of a loop make its value. There is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    /// Trip by trip.
    Each(Combine),
    /// A sum whose body is a polynomial of at most this degree in the index.
    Polynomial(usize),
}

impl Fold {
    pub fn combine(self) -> Combine {
        match self {
            Self::Each(combine) => combine,
            Self::Polynomial(_) => Combine::Sum,
        }
    }

    /// Where a loop lies, given where its two ends do, and its body on every trip.
    pub fn hull(self, [start, end]: [Interval; 2], body: Range) -> Range {
        let trips = Binary::Sub.interval(end, start);
        match (self.combine(), body) {
            (Combine::Min | Combine::Max, _) => body,
            (Combine::Sum, Range::Whole(body)) => Binary::Mul.interval(trips, body).into(),
            (Combine::Product, Range::Whole(body)) => Binary::Pow.interval(body, trips).into(),
            // Rounding adds far less than a half, in as many trips as a loop may run.
            (Combine::Sum, Range::Float(body))
                if body.low >= 0.0 && !matches!(self, Self::Polynomial(2..)) =>
            {
                let times = FloatInterval::new(0.0, 1.5 * trips.high as f64);
                FloatBinary::Mul.interval(times, body).into()
            }
            (Combine::Sum | Combine::Product, Range::Float(_)) => FloatInterval::ANY.into(),
        }
    }
}

/// An end of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Low,
    High,
}

impl std::ops::Not for End {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Low => Self::High,
            Self::High => Self::Low,
        }
    }
}

/// Where a node's value lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Whole(Interval),
    Float(FloatInterval),
}

impl Range {
    #[inline(always)]
    pub fn whole(self) -> Interval {
        match self {
            Self::Whole(interval) => interval,
            Self::Float(_) => Interval::ANY,
        }
    }

    #[inline(always)]
    pub fn float(self) -> FloatInterval {
        match self {
            Self::Whole(interval) => interval.into(),
            Self::Float(interval) => interval,
        }
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => a.hull(b).into(),
            _ => self.float().hull(other.float()).into(),
        }
    }

    #[inline]
    pub fn is_point(self) -> bool {
        match self {
            Self::Whole(interval) => interval.low == interval.high,
            Self::Float(interval) => interval.low == interval.high && !interval.may_be_nan,
        }
    }

    /// An end of a cost, as a number that orders as the cost does: a float gives its bits.
    #[inline]
    pub fn key(self, end: End) -> u64 {
        match (self, end) {
            (Self::Whole(interval), End::Low) => interval.low,
            (Self::Whole(interval), End::High) => interval.high,
            (Self::Float(interval), End::Low) => Self::float_key(interval.low),
            (Self::Float(interval), End::High) => Self::float_key(interval.high),
        }
    }

    /// No cost is negative, so all that is counts as 0.
    #[inline]
    pub fn float_key(float: f64) -> u64 {
        if float > 0.0 { float.to_bits() } else { 0 }
    }
}

impl From<Interval> for Range {
    #[inline(always)]
    fn from(interval: Interval) -> Self {
        Self::Whole(interval)
    }
}

impl From<FloatInterval> for Range {
    #[inline(always)]
    fn from(interval: FloatInterval) -> Self {
        Self::Float(interval)
    }
}
