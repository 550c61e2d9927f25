//! The models that the build script wrote, and what they use.

// Random code is not tidy, and each test target uses its own part of this.
#![allow(unused, unused_comparisons, clippy::all)]

use cyclecast::{Error, Model, Param, helper, model, opaque};

#[derive(Clone, Copy, Debug, PartialEq, Param)]
pub enum Kind {
    Red,
    Green,
    Blue,
}

#[helper]
impl Kind {
    const fn weight(self) -> u8 {
        match self {
            Self::Red => 2,
            Self::Green => 1,
            Self::Blue => 4,
        }
    }
}

/// Its fields have types that a macro cannot know.
#[derive(Clone, Copy, Param)]
struct Chip {
    rate: f64,
    share: f64,
    lanes: u32,
    banks: u8,
}

const CHIP: Chip = Chip {
    rate: 2.5,
    share: 0.5,
    lanes: 4,
    banks: 6,
};

#[helper]
const fn parts(n: u64, size: u64) -> (u8, u64) {
    if size == 0 {
        return (0, n);
    }
    (n / size, n % size)
}

fn plain_parts(n: u64, size: u64) -> Option<(u64, u64)> {
    Some((
        n.checked_div(size).unwrap_or(0),
        n.checked_rem(size).unwrap_or(n),
    ))
    .filter(|it| it.0 < 256)
}

fn plain_gcd(a: u64, b: u64) -> u64 {
    (1..=a.max(b))
        .rfind(|it| a % it == 0 && b % it == 0)
        .unwrap_or(0)
}

/// The dearest share of some trips. A split among `Ok(n)` is contiguous, and among `Err(n)` dealt out in turn.
fn dearest(trips: &[u64], splits: &[Result<u64, u64>]) -> Option<u64> {
    let Some((split, inner)) = splits.split_first() else {
        return trips
            .iter()
            .try_fold(0_u64, |sum, &trip| sum.checked_add(trip));
    };
    let (Ok(workers) | Err(workers)) = *split;
    let share = trips
        .len()
        .div_ceil(usize::try_from(workers).ok().filter(|&it| it > 0)?);
    let worker_of = |trip: usize| {
        if split.is_ok() {
            trip / share
        } else {
            trip % workers as usize
        }
    };
    (0..trips.len().max(1)).try_fold(0, |most: u64, worker| {
        let own = trips
            .iter()
            .enumerate()
            .filter(|&(trip, _)| worker_of(trip) == worker);
        Some(most.max(dearest(
            &own.map(|(_, &cost)| cost).collect::<Vec<_>>(),
            inner,
        )?))
    })
}

/// A model of `(a, b, c, kind, list)`, and its twin.
pub struct Generated<C = u64> {
    pub model: &'static Model,
    pub checked: fn(u64, u64, u64, Kind, &[u16]) -> Result<C, Error>,
    /// Runs the loops. For a model that returns `f64`, it counts in quarters.
    pub plain: fn(u64, u64, u64, Kind, &[u16]) -> Option<u64>,
    /// Whether it uses indices only in ways that have a closed form.
    pub is_linear: bool,
}

#[model]
const fn called(n: u8, m: u64) -> u64 {
    for i in 0..n {
        cost!(if i < m { 3 } else { 1 });
    }
}

fn plain_called(n: u64, m: u64) -> Option<u64> {
    (n < 256).then(|| (0..n).map(|i| if i < m { 3 } else { 1 }).sum())
}

#[opaque(increasing(n), bounds = 0..=64)]
const fn bits(n: u64) -> u64 {
    64 - n.leading_zeros() as u64
}

include!(concat!(env!("OUT_DIR"), "/models.rs"));
