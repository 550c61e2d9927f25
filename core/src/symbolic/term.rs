//! One node of the graph.

use crate::{
    Failure, Model,
    description::{
        Binary, Combine, Field, FloatBinary, FloatTest, FloatUnary, NumberKind, Shared, Unary,
    },
};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// A term's place in [`Terms`](super::Terms). Its operands come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub u32);

impl Id {
    /// The number 0, and a condition that never holds.
    pub const ZERO: Self = Self(0);
    /// The number 1, and a condition that always holds.
    pub const ONE: Self = Self(1);
}

/// Conditions and variants are numbers here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Number(u64),
    /// The bits of an `f64`.
    Float(u64),
    Text(std::sync::Arc<str>),
    /// What the caller left open, by a number of its choosing.
    Input(usize),
    /// The index of a loop or a variable of a [`Run`], by how many such are open around it.
    Index(usize),
    /// No arguments that reach this term are in the domain.
    Fail(Box<Failure>),
    Binary(Binary, Id, Id),
    Unary(Unary, Id),
    Less(Id, Id),
    Equal(Id, Id),
    Not(Id),
    /// It rounds as the model does, so floats are never regrouped.
    FloatBinary(FloatBinary, Id, Id),
    FloatUnary(FloatUnary, Id),
    FloatTest(FloatTest, Id, Id),
    ToFloat(Id),
    ToInteger(Id),
    Select(Id, Id, Id),
    /// `Select` of the second or 0, where the second's polynomial is 0 anyway unless the first holds.
    /// In a graph for a planner, the second is an integer.
    Guard(Id, Id),
    /// A sum whose body is a polynomial of at most this degree in the index.
    Series(Span, usize),
    Loop(Span, Combine),
    /// The last state of a loop that carries some, as a tuple.
    Run(Box<Run>),
    /// A list or a tuple.
    List(Vec<Id>),
    Record(Box<Fields>, Box<[Id]>),
    Len(Id),
    Item(Id, Id),
    Slice(Id, Id, Id),
    /// A field, by its position and its name.
    Field(Id, usize, Box<str>),
    /// A call of an opaque function.
    Apply(Box<Model>, Box<[Id]>),
}

/// A body over the indices `start..end`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub index: Id,
    pub start: Id,
    pub end: Id,
    pub body: Id,
    pub kind: NumberKind,
}

/// A loop that goes on while a condition holds of its variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    pub test: Id,
    pub variables: Vec<Carried>,
}

/// A variable of a [`Run`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Carried {
    pub name: String,
    /// What stands for it inside the loop.
    pub own: Id,
    pub first: Id,
    /// Its value after a trip.
    pub next: Id,
}

/// The fields of a struct, of which only the names count.
#[derive(Clone, Debug)]
pub(crate) struct Fields(pub Shared<[Field]>);

impl Fields {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|field| &*field.name)
    }
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.0, &*other.0) || self.names().eq(other.names())
    }
}

impl Eq for Fields {}

impl Hash for Fields {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Term {
    pub fn record(fields: &Shared<[Field]>, parts: impl IntoIterator<Item = Id>) -> Self {
        Self::Record(Fields(fields.clone()).into(), parts.into_iter().collect())
    }

    /// The items of a list or the fields of a struct, if they are written out.
    pub fn parts(&self) -> Option<&[Id]> {
        if let Self::List(parts) = self {
            Some(parts)
        } else if let Self::Record(_, parts) = self {
            Some(parts)
        } else {
            None
        }
    }

    pub fn operands(&self) -> SmallVec<[Id; 4]> {
        use Term::*;
        match *self {
            Number(_) | Float(_) | Text(_) | Input(_) | Index(_) | Fail(_) => [][..].into(),
            Unary(_, a)
            | Not(a)
            | FloatUnary(_, a)
            | ToFloat(a)
            | ToInteger(a)
            | Len(a)
            | Field(a, ..) => [a][..].into(),
            Binary(_, a, b)
            | Less(a, b)
            | Equal(a, b)
            | FloatBinary(_, a, b)
            | FloatTest(_, a, b)
            | Guard(a, b)
            | Item(a, b) => [a, b][..].into(),
            Select(a, b, c) | Slice(a, b, c) => [a, b, c][..].into(),
            Series(span, _) | Loop(span, _) => [span.start, span.end, span.body][..].into(),
            Run(ref run) => run
                .variables
                .iter()
                .flat_map(|it| [it.first, it.next])
                .chain([run.test])
                .collect(),
            List(ref parts) => parts[..].into(),
            Record(_, ref parts) | Apply(_, ref parts) => parts[..].into(),
        }
    }
}
