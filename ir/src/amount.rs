//! What a model gives: a whole number or a fraction.

use core::{cmp::Ordering, fmt};

/// A model's value, or a part of it. It is whole unless the model returns `f64`.
///
/// ```
/// use cyclecast_ir::Amount;
///
/// assert_eq!(Amount::Whole(7).to_string(), "7");
/// assert_eq!(Amount::Fraction(0.25).as_f64(), 0.25);
/// assert_eq!(Amount::Fraction(0.25).whole(), None);
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "std",
    derive(serde::Serialize, serde::Deserialize),
    serde(untagged)
)]
pub enum Amount {
    /// Of a model that returns `u64`.
    Whole(u64),
    /// Of a model that returns `f64`. It is finite, and not negative.
    Fraction(f64),
}

impl Amount {
    /// The number, if it is [`Whole`](Self::Whole).
    pub const fn whole(self) -> Option<u64> {
        match self {
            Self::Whole(number) => Some(number),
            Self::Fraction(_) => None,
        }
    }

    /// The nearest float.
    pub const fn as_f64(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Fraction(float) => float,
        }
    }

    /// The sum, which is whole if both are. A whole sum stops at `u64::MAX`.
    #[must_use]
    pub const fn saturating_add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Self::Whole(a.saturating_add(b)),
            _ => Self::Fraction(self.as_f64() + other.as_f64()),
        }
    }

    /// The difference, which is whole if both are, and stops at 0.
    #[must_use]
    pub const fn saturating_sub(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Self::Whole(a.saturating_sub(b)),
            _ => Self::Fraction((self.as_f64() - other.as_f64()).max(0.0)),
        }
    }
}

impl Default for Amount {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl From<u64> for Amount {
    fn from(number: u64) -> Self {
        Self::Whole(number)
    }
}

impl From<f64> for Amount {
    fn from(float: f64) -> Self {
        Self::Fraction(float)
    }
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialEq<u64> for Amount {
    fn eq(&self, other: &u64) -> bool {
        *self == Self::Whole(*other)
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Some(a.cmp(b)),
            _ => self.as_f64().partial_cmp(&other.as_f64()),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(number) => number.fmt(f),
            Self::Fraction(float) => float.fmt(f),
        }
    }
}
