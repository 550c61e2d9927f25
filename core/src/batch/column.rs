//! The values of one input.

use super::block::{Wide, bits, copy};
use crate::{
    Value,
    description::{Interval, Type},
    interpret::text,
};
use std::borrow::Cow;

/// The values that an input takes at many points. Numbers may be borrowed.
#[derive(Clone, Debug)]
pub enum Column<'a> {
    /// Integers.
    Whole(Cow<'a, [u64]>),
    /// Integers, of which a negative one serves only for a float.
    Signed(Cow<'a, [i64]>),
    /// Floats.
    Float(Cow<'a, [f64]>),
    /// Values of any type.
    Values(Vec<Value>),
}

macro_rules! from_numbers {
    ($($variant:ident $number:ty),*) => {$(
        impl From<Vec<$number>> for Column<'_> {
            fn from(numbers: Vec<$number>) -> Self {
                Self::$variant(numbers.into())
            }
        }

        impl<'a> From<&'a [$number]> for Column<'a> {
            fn from(numbers: &'a [$number]) -> Self {
                Self::$variant(numbers.into())
            }
        }
    )*};
}

from_numbers!(Whole u64, Signed i64, Float f64);

impl From<Vec<Value>> for Column<'_> {
    fn from(values: Vec<Value>) -> Self {
        Self::Values(values)
    }
}

impl Column<'_> {
    /// A value this many times.
    pub(super) fn filled(value: &Value, len: usize) -> Self {
        match *value {
            Value::Number(number) => vec![number; len].into(),
            Value::Float(float) => vec![float; len].into(),
            _ => vec![value.clone(); len].into(),
        }
    }

    /// Adds a value of the type that it was [`filled`](Self::filled) with.
    pub(super) fn push(&mut self, value: &Value) {
        match self {
            Self::Whole(numbers) => numbers.to_mut().extend(value.number()),
            Self::Float(floats) => floats.to_mut().extend(value.float()),
            Self::Values(values) => values.push(value.clone()),
            Self::Signed(_) => unreachable!("no value makes such a column"),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Whole(numbers) => numbers.len(),
            Self::Signed(numbers) => numbers.len(),
            Self::Float(floats) => floats.len(),
            Self::Values(values) => values.len(),
        }
    }

    /// One value, if it is of the type.
    pub(super) fn get(&self, ty: &Type, at: usize) -> Result<Value, String> {
        match self {
            Self::Whole(numbers) => text::checked(ty, Value::Number(numbers[at])),
            Self::Signed(numbers) => text::integer(ty, numbers[at].into()),
            Self::Float(floats) => text::checked(ty, Value::Float(floats[at])),
            Self::Values(values) => Ok(values[at].clone()),
        }
    }

    /// The same as a column of this type. Whether its integers fit is left to be checked as they
    /// are read, which saves a pass over memory.
    pub(super) fn converted(self, ty: &Type) -> Result<Self, String> {
        match (self, ty) {
            (column @ (Self::Whole(_) | Self::Signed(_)), Type::Number { .. })
            | (column @ Self::Float(_), Type::Float) => Ok(column),
            (Self::Values(values), _) => {
                let values = values.into_iter().map(|value| text::checked(ty, value));
                values.collect::<Result<_, _>>().map(Self::Values)
            }
            (column, _) => {
                let mut floats = Vec::with_capacity(column.len());
                for at in 0..column.len() {
                    floats.extend(column.get(ty, at)?.float());
                }
                Ok(floats.into())
            }
        }
    }

    /// The greatest bits that a value of this type can have here.
    pub(super) fn limit(&self, ty: &Type) -> u64 {
        match (self, ty) {
            (Self::Signed(_), &Type::Number { max, .. }) => max.min(i64::MAX as u64),
            (_, &Type::Number { max, .. }) => max,
            _ => u64::MAX,
        }
    }

    /// Copies the bits of some numbers, conditions or variants, and gives their range.
    pub(super) fn copy(&self, start: usize, out: &mut [u64]) -> Interval {
        match self {
            Self::Whole(numbers) => copy(&numbers[start..], out, |&it| it),
            Self::Signed(numbers) => copy(&numbers[start..], out, |&it| it as u64),
            Self::Float(floats) => copy(&floats[start..], out, |it| it.to_bits()),
            Self::Values(values) => copy(&values[start..], out, |it| bits(it).unwrap_or(0)),
        }
    }

    /// The list, tuple or text that is at all of some places, if they have the same.
    pub(super) fn shared(&self, mut places: impl Iterator<Item = usize>) -> Option<Wide> {
        let Self::Values(values) = self else {
            return None;
        };
        let first = places.next()?;
        let is_shared = places.all(|at| at == first || values[at] == values[first]);
        is_shared.then(|| Wide::from(&values[first]))
    }
}
