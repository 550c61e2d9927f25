//! The values that a variable may take.

use crate::{Param, description::Type, interpret::text};
use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

/// The values of a free parameter, from the least up. A boolean or a variant counts as its number.
///
/// ```
/// use cyclecast::plan::Domain;
///
/// assert_eq!(Domain::splits(10), Domain::from([1, 2, 3, 4, 5, 10]));
/// assert_eq!(Domain::divisors(12).at_most(4), Domain::from([1, 2, 3, 4]));
/// assert!(Domain::steps(4..=17, 4).iter().eq([4, 8, 12, 16]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domain(Values);

/// Makes the domain for a size.
pub(super) type OfSize = fn(u32) -> Domain;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Values {
    /// At least one.
    Steps {
        first: u64,
        last: u64,
        step: u64,
    },
    List(Arc<[u64]>),
    /// Those of the parameter's type.
    All,
}

impl Domain {
    /// Every variant of an enum, both booleans, or every number of the parameter's type.
    pub fn all() -> Self {
        Self(Values::All)
    }

    /// These numbers, booleans or variants.
    pub fn of(values: impl IntoIterator<Item: Param>) -> Self {
        let values = values.into_iter();
        values
            .filter_map(|value| value.to_value().number())
            .collect()
    }

    /// Every `step`th number of a range. A step of 0 counts as 1.
    pub fn steps(range: RangeInclusive<u64>, step: u64) -> Self {
        let (first, step) = (*range.start(), step.max(1));
        Self(match range.end().checked_sub(first) {
            Some(width) => Values::Steps {
                first,
                last: first + width / step * step,
                step,
            },
            None => Values::List(Arc::default()),
        })
    }

    /// The numbers that divide `n`.
    pub fn divisors(n: u32) -> Self {
        let small = (1..=n.isqrt()).filter(|&divisor| n.is_multiple_of(divisor));
        small
            .flat_map(|divisor| [divisor, n / divisor])
            .map(u64::from)
            .collect()
    }

    /// The numbers of parts that `n` can be split into, all but the last of one size and none empty.
    pub fn splits(n: u32) -> Self {
        // Up to the root, every number is one. Beyond it, there is one for each size of part.
        let root = n.isqrt();
        let many = (1..=root).rev().map(|size| n.div_ceil(size));
        let parts = (1..=root).chain(many.filter(|&parts| parts > root));
        let mut list = Vec::with_capacity(2 * root as usize + 1);
        list.extend(parts.map(u64::from));
        let next = u64::from(root) + 1;
        if u64::from(n).div_ceil(next) * (next - 1) < n.into() && n > 1 {
            list.insert(root as usize, next);
        }
        list.dedup();
        Self(Values::List(list.into()))
    }

    /// Those of the values that are no greater than `most`.
    #[must_use]
    pub fn at_most(self, most: impl TryInto<u64>) -> Self {
        let Ok(most) = most.try_into() else {
            return Self(Values::List(Arc::default()));
        };
        match self.0 {
            Values::Steps { first, last, step } => Self::steps(first..=last.min(most), step),
            Values::All => Self::steps(0..=most, 1),
            Values::List(list) => match list.partition_point(|&value| value <= most) {
                all if all == list.len() => Self(Values::List(list)),
                some => Self(Values::List(list[..some].into())),
            },
        }
    }

    /// The values. [`Domain::all`] has none until it has a parameter.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let indices = self.last_index().into_iter().flat_map(|last| 0..=last);
        indices.map(|index| self.value(index))
    }

    pub(super) fn last_index(&self) -> Option<u64> {
        match &self.0 {
            Values::Steps { first, last, step } => Some((last - first) / step),
            Values::List(list) => (list.len() as u64).checked_sub(1),
            Values::All => None,
        }
    }

    #[inline]
    pub(super) fn value(&self, index: u64) -> u64 {
        match &self.0 {
            Values::Steps { first, step, .. } => first + index * step,
            Values::List(list) => list[index as usize],
            Values::All => unreachable!("a variable's domain has a type"),
        }
    }

    /// The last of some indices whose value is at most `most`. That of the first must be.
    #[inline]
    pub(super) fn last_within(&self, [from, to]: [u64; 2], most: u64) -> u64 {
        match &self.0 {
            Values::Steps { first, step, .. } => to.min((most - first) / step),
            Values::List(list) => {
                let later = &list[from as usize + 1..=to as usize];
                from + later.partition_point(|&value| value <= most) as u64
            }
            Values::All => unreachable!("a variable's domain has a type"),
        }
    }

    /// The domain for a parameter of this type, or what is wrong with it.
    pub(super) fn typed(&self, ty: &Type) -> Result<Self, String> {
        let all = match ty {
            Type::Number { max, .. } => Self::steps(0..=*max, 1),
            Type::Bool => Self::steps(0..=1, 1),
            Type::Enum { variants, .. } => variants.iter().map(|it| it.number).collect(),
            _ => {
                return Err(format!(
                    "only integers, booleans and enums can vary, and not `{ty}`: vary an index into a table of its values"
                ));
            }
        };
        let stray = match (self.last_index(), &all.0) {
            _ if self.0 == Values::All => return Ok(all),
            (None, _) => return Err("it has no value to take".to_owned()),
            (_, Values::List(variants)) => self.iter().find(|it| !variants.contains(it)),
            (Some(last), _) => Some(self.value(last)).filter(|&it| all.around(it)[0] != Some(it)),
        };
        stray.map_or(Ok(self.clone()), |stray| {
            Err(format!("`{stray}` does not fit `{ty}`"))
        })
    }

    /// The last value up to a number, and the first beyond it.
    pub(super) fn around(&self, number: u64) -> [Option<u64>; 2] {
        let Some(last) = self.last_index().filter(|_| self.value(0) <= number) else {
            return [None, self.iter().next()];
        };
        let index = self.last_within([0, last], number);
        [
            Some(self.value(index)),
            (index < last).then(|| self.value(index + 1)),
        ]
    }

    /// The function and the text of its size, in `splits(..)` or `divisors(..)`.
    pub(super) fn function(written: &str) -> Option<(OfSize, &str)> {
        match written.strip_suffix(')')?.split_once('(')? {
            ("splits", size) => Some((Self::splits, size.trim())),
            ("divisors", size) => Some((Self::divisors, size.trim())),
            _ => None,
        }
    }

    /// Reads `1..=64`, `0..4096:64`, `4,8,16`, `splits(512)`, `divisors(96)` or `all`. It gives
    /// nothing for text that is a single value.
    pub(super) fn parse(ty: &Type, written: &str) -> Result<Option<Self>, String> {
        if !matches!(ty, Type::Number { .. } | Type::Bool | Type::Enum { .. }) {
            return Ok(None);
        }
        text::not_grouped(written)?;
        let size =
            |n| u32::try_from(text::number(n)?).map_err(|_| format!("`{n}` does not fit `u32`"));
        Ok(Some(
            match (Self::function(written), written.split_once("..")) {
                _ if text::parse(ty, written).is_ok() => return Ok(None),
                _ if written.eq_ignore_ascii_case("all") => Self::all(),
                (Some((function, n)), _) => function(size(n)?),
                (_, Some((first, rest))) => {
                    let (numbers, step) = text::range(first, rest)?;
                    Self::steps(numbers, step)
                }
                _ => {
                    let values = text::separated(written).map(|item| text::parse(ty, item));
                    let values: Vec<_> = values.collect::<Result<_, _>>()?;
                    values.iter().filter_map(|value| value.number()).collect()
                }
            },
        ))
    }
}

impl FromIterator<u64> for Domain {
    fn from_iter<I: IntoIterator<Item = u64>>(values: I) -> Self {
        let mut list: Vec<_> = values.into_iter().collect();
        list.sort_unstable();
        list.dedup();
        Self(Values::List(list.into()))
    }
}

/// Negative numbers are left out, as they are of ranges.
impl<T: TryInto<u64>, const N: usize> From<[T; N]> for Domain {
    fn from(values: [T; N]) -> Self {
        values
            .into_iter()
            .filter_map(|value| value.try_into().ok())
            .collect()
    }
}

impl<T: TryInto<u64>> From<RangeInclusive<T>> for Domain {
    fn from(range: RangeInclusive<T>) -> Self {
        let (first, last) = range.into_inner();
        Self::steps(first.try_into().unwrap_or(0)..=u64::MAX, 1).at_most(last)
    }
}

impl<T: TryInto<u64>> From<Range<T>> for Domain {
    fn from(Range { start, end }: Range<T>) -> Self {
        let last = i128::from(end.try_into().unwrap_or(0)) - 1;
        Self::steps(start.try_into().unwrap_or(0)..=u64::MAX, 1).at_most(last)
    }
}
