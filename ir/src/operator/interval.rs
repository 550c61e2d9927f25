//! Interval arithmetic on integers.
//!
//! The law: if each operand lies in its interval and the operator does not fail, the result lies in
//! the interval that its rule gives. On single points a rule gives the exact result.

use super::{Binary, Unary};

/// The integers from `low` to `high`, both included.
///
/// ```
/// use cyclecast_ir::{Binary, Interval};
///
/// let share = Binary::DivCeil.interval(Interval::point(100), Interval::new(4, 8));
/// assert_eq!(share, Interval::new(13, 25));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    /// The least.
    pub low: u64,
    /// The greatest.
    pub high: u64,
}

impl Interval {
    /// Every `u64`.
    pub const ANY: Self = Self::new(0, u64::MAX);
    /// A condition that may or may not hold.
    pub const FLAG: Self = Self::new(0, 1);

    /// From `low` to `high`.
    #[inline(always)]
    pub const fn new(low: u64, high: u64) -> Self {
        Self { low, high }
    }

    /// One number.
    #[inline(always)]
    pub const fn point(number: u64) -> Self {
        Self::new(number, number)
    }

    /// Its number, if it holds only one.
    #[inline(always)]
    pub fn as_point(self) -> Option<u64> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether it holds a number.
    #[inline(always)]
    pub const fn contains(self, number: u64) -> bool {
        self.low <= number && number <= self.high
    }

    /// The least interval that holds both.
    #[inline(always)]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The condition `self < other`, as 0 or 1.
    #[inline(always)]
    #[must_use]
    pub fn less(self, other: Self) -> Self {
        Self::new(
            (self.high < other.low).into(),
            (self.low < other.high).into(),
        )
    }

    /// The condition `self == other`, as 0 or 1.
    #[inline(always)]
    #[must_use]
    pub fn equal(self, other: Self) -> Self {
        let always = self.high <= other.low && other.high <= self.low;
        let sometimes = self.low <= other.high && other.low <= self.high;
        Self::new(always.into(), sometimes.into())
    }
}

impl Binary {
    /// Where its result lies, if it has one. An end that would overflow is `u64::MAX`.
    #[inline(always)]
    pub fn interval(self, left: Interval, right: Interval) -> Interval {
        use Binary::*;
        let (Interval { low: a, high: b }, Interval { low: c, high: d }) = (left, right);
        let saturated = |x, y| self.apply(x, y).unwrap_or(u64::MAX);
        let (low, high) = match self {
            Add | SaturatingAdd => (a.saturating_add(c), b.saturating_add(d)),
            Sub | SaturatingSub => (a.saturating_sub(d), b.saturating_sub(c)),
            Mul | SaturatingMul => (a.saturating_mul(c), b.saturating_mul(d)),
            Div => (a / d.max(1), b / c.max(1)),
            DivCeil => (a.div_ceil(d.max(1)), b.div_ceil(c.max(1))),
            Min => (a.min(c), b.min(d)),
            Max => (a.max(c), b.max(d)),
            // With one quotient throughout, the remainder is linear.
            Rem => match (a / d.max(1), b / c.max(1)) {
                (least, most) if least == most => {
                    (a - least * d, (b - least * c).min(d.max(1) - 1))
                }
                _ => (0, b.min(d.saturating_sub(1))),
            },
            Shl => (saturated(a, c), saturated(b, d)),
            Shr => (saturated(a, d), saturated(b, c)),
            // A power of 0 falls as the exponent grows.
            Pow => (
                saturated(a, c).min(saturated(a, d)),
                saturated(b, c).max(saturated(b, d)),
            ),
            And | Or | Xor | Gcd | Lcm if a == b && c == d => (saturated(a, c), saturated(a, c)),
            And if b <= 1 && d <= 1 => (a & c, b & d),
            And => (0, b.min(d)),
            Or => (a.max(c), u64::MAX.unbounded_shr((b | d).leading_zeros())),
            Xor => (0, u64::MAX.unbounded_shr((b | d).leading_zeros())),
            // Every number divides 0.
            Gcd => match (a > 0, c > 0) {
                (true, true) => (1, b.min(d)),
                (true, false) => (1, b),
                (false, true) => (1, d),
                (false, false) => (0, b.max(d)),
            },
            Lcm => (
                if a > 0 && c > 0 { a.max(c) } else { 0 },
                b.saturating_mul(d),
            ),
        };
        Interval { low, high }
    }
}

impl Unary {
    /// Where its result lies, if it has one. An end that would overflow is `u64::MAX`.
    #[inline]
    pub fn interval(self, Interval { low, high }: Interval) -> Interval {
        use Unary::*;
        let at = |a| self.apply(a).unwrap_or(u64::MAX);
        match self {
            Log2 => Interval::new(at(low.max(1)), at(high.max(1))),
            Sqrt | NextPowerOfTwo => Interval::new(at(low), at(high)),
            CountOnes | TrailingZeros if low == high => Interval::point(at(low)),
            CountOnes => Interval::new(low.min(1), u64::from(high.ilog2()) + 1),
            TrailingZeros if low == 0 => Interval::new(0, u64::BITS.into()),
            TrailingZeros => Interval::new(0, high.ilog2().into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_in_the_interval() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || {
            let low = random
                .choice([0, 0, 0, 60, 1 << 32, u64::MAX - 11])
                .unwrap()
                + random.u64(..6);
            Interval::new(low, low + random.u64(..6))
        };
        for (left, right) in (0..2000).map(|_| (draw(), draw())) {
            for (a, b) in
                (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b)))
            {
                for operator in Binary::ALL {
                    let Some(result) = operator.apply(a, b) else {
                        continue;
                    };
                    assert!(
                        operator.interval(left, right).contains(result),
                        "{operator:?} {a} {b} {left:?} {right:?}"
                    );
                    assert_eq!(
                        operator
                            .interval(Interval::point(a), Interval::point(b))
                            .as_point(),
                        Some(result)
                    );
                }
                for operator in Unary::ALL {
                    assert!(
                        operator
                            .apply(a)
                            .is_none_or(|it| operator.interval(left).contains(it)),
                        "{operator:?} {a}"
                    );
                }
                assert!(
                    left.less(right).contains((a < b).into())
                        && left.equal(right).contains((a == b).into())
                );
            }
        }
    }
}
