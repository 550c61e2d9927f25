//! Interval arithmetic on floats.
//!
//! The law is that of [`Interval`], for the rounded results that a model really computes. Rounding
//! keeps order, so an operator that is monotonic on the reals takes its extremes at the corners,
//! and needs no margin. The system's functions promise no such thing, and get one.

#[cfg(feature = "std")]
use super::{FloatBinary, FloatUnary};
use super::{FloatTest, Interval, float::BEYOND_U64};

/// The floats from `low` to `high`, both included, and perhaps NaN. Both zeros count as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatInterval {
    /// The least, which is never NaN.
    pub low: f64,
    /// The greatest, which is never NaN.
    pub high: f64,
    /// Whether the value may be NaN too.
    pub may_be_nan: bool,
}

impl FloatInterval {
    /// Every `f64`.
    pub const ANY: Self = Self {
        may_be_nan: true,
        ..Self::new(f64::NEG_INFINITY, f64::INFINITY)
    };

    /// From `low` to `high`, with no NaN.
    #[inline]
    pub const fn new(low: f64, high: f64) -> Self {
        Self {
            low,
            high,
            may_be_nan: false,
        }
    }

    /// One float.
    #[inline]
    pub const fn point(float: f64) -> Self {
        if float.is_nan() {
            Self::ANY
        } else {
            Self::new(float, float)
        }
    }

    /// Whether it holds a float.
    #[inline]
    pub fn contains(self, float: f64) -> bool {
        (self.low <= float && float <= self.high) || (self.may_be_nan && float.is_nan())
    }

    /// The least interval that holds both.
    #[inline]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_be_nan: self.may_be_nan || other.may_be_nan,
        }
    }

    /// Where the result of [`to_integer`](super::to_integer) lies, if there can be one.
    #[inline]
    pub fn to_integer(self) -> Option<Interval> {
        (self.high >= 0.0 && self.low < BEYOND_U64)
            .then(|| Interval::new(self.low as u64, self.high as u64))
    }
}

impl From<Interval> for FloatInterval {
    /// The rule for `as f64`.
    #[inline]
    fn from(integers: Interval) -> Self {
        Self::new(integers.low as f64, integers.high as f64)
    }
}

#[cfg(feature = "std")]
impl FloatInterval {
    fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    fn or_nan(self, may_be_nan: bool) -> Self {
        Self {
            may_be_nan: self.may_be_nan || may_be_nan,
            ..self
        }
    }

    /// With room for the error of a system's function, which is a few units in the last place.
    fn widened(self) -> Self {
        const MARGIN: usize = 8;
        (0..MARGIN).fold(self, |it, _| Self {
            low: it.low.next_down(),
            high: it.high.next_up(),
            ..it
        })
    }
}

#[cfg(feature = "std")]
impl FloatBinary {
    /// Where its result lies.
    #[inline]
    pub fn interval(self, a: FloatInterval, b: FloatInterval) -> FloatInterval {
        use FloatBinary::*;
        let at = |x, y| FloatInterval::point(self.apply(x, y));
        let corners = |a: FloatInterval| {
            at(a.low, b.low)
                .hull(at(a.low, b.high))
                .hull(at(a.high, b.low))
                .hull(at(a.high, b.high))
        };
        let result = match self {
            Add | Sub => corners(a),
            Mul => corners(a)
                .or_nan((a.contains(0.0) && !b.is_finite()) || (b.contains(0.0) && !a.is_finite())),
            Div if b.contains(0.0) => FloatInterval::ANY,
            Div => corners(a),
            Rem if a.low == a.high && b.low == b.high => at(a.low, b.low),
            Rem => {
                let most = b.low.abs().max(b.high.abs());
                let remainders =
                    FloatInterval::new(a.low.clamp(-most, 0.0), a.high.clamp(0.0, most));
                remainders.or_nan(b.contains(0.0) || !a.is_finite())
            }
            // Where one side is NaN, the result is the other.
            Min | Max => {
                let sides = [(a, b), (b, a)]
                    .into_iter()
                    .filter(|(side, _)| side.may_be_nan);
                let result = sides.fold(corners(a), |result, (_, other)| result.hull(other));
                return FloatInterval {
                    may_be_nan: a.may_be_nan && b.may_be_nan,
                    ..result
                };
            }
            // Each product of the squaring rises with its factors, once the exponent is fixed.
            Powi if b.low == b.high && a.low >= 0.0 => corners(a),
            Powi if b.low == b.high => {
                let most = self.apply(a.high.max(-a.low), b.low);
                FloatInterval::new(-most, most)
            }
            // Its error grows with the exponent.
            Powi if a.low >= 0.0 && b.high <= 1e6 => {
                let FloatInterval { low, high, .. } = corners(a);
                let low = low.min(f64::MAX) * (1.0 - 1e-9) - f64::MIN_POSITIVE;
                FloatInterval::new(low.max(0.0), high * (1.0 + 1e-9) + f64::MIN_POSITIVE)
            }
            Powf if a.low > 0.0 || (a.low == 0.0 && b.low >= 0.0) => corners(a).widened(),
            Powi | Powf => FloatInterval::ANY,
        };
        // Even a NaN to the power 0 is 1, and so is 1 to the power NaN.
        match (a.may_be_nan || b.may_be_nan, matches!(self, Powi | Powf)) {
            (true, true) => result.hull(FloatInterval::point(1.0)).or_nan(true),
            (may_be_nan, _) => result.or_nan(may_be_nan),
        }
    }
}

#[cfg(feature = "std")]
impl FloatUnary {
    /// Where its result lies.
    #[inline]
    pub fn interval(self, a: FloatInterval) -> FloatInterval {
        use FloatUnary::*;
        let between =
            |x, y| FloatInterval::point(self.apply(x)).hull(FloatInterval::point(self.apply(y)));
        let result = match self {
            Abs if a.contains(0.0) => between(a.low, a.high).hull(FloatInterval::point(0.0)),
            Neg | Abs | Ceil | Floor | Round => between(a.low, a.high),
            Sqrt => between(a.low.max(0.0), a.high).or_nan(a.low < 0.0),
            Ln | Log2 => between(a.low.max(0.0), a.high)
                .widened()
                .or_nan(a.low < 0.0),
            Exp => between(a.low, a.high).widened(),
        };
        result.or_nan(a.may_be_nan)
    }
}

impl FloatTest {
    /// Whether it holds, as 0 or 1.
    #[inline]
    pub fn interval(self, a: FloatInterval, b: FloatInterval) -> Interval {
        let (always, sometimes) = match self {
            Self::Less | Self::AtMost => (self.apply(a.high, b.low), self.apply(a.low, b.high)),
            Self::Equal => (
                a.high <= b.low && b.high <= a.low,
                a.low <= b.high && b.low <= a.high,
            ),
        };
        Interval::new(
            (always && !a.may_be_nan && !b.may_be_nan).into(),
            sometimes.into(),
        )
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_in_the_interval() {
        let edges = [
            0.0,
            1e-320,
            0.1,
            0.5,
            1.0,
            2.0,
            3.0,
            12.8,
            1e300,
            f64::INFINITY,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || {
            let mut three = [(); 3]
                .map(|()| random.choice(edges).unwrap() * random.choice([1.0, 1.0, -1.0]).unwrap());
            three.sort_by(f64::total_cmp);
            match random.u8(..8) {
                0 => (
                    FloatInterval::new(three[0], three[2]).or_nan(true),
                    f64::NAN,
                ),
                1 => (FloatInterval::point(three[1]), three[1]),
                _ => (FloatInterval::new(three[0], three[2]), three[1]),
            }
        };
        for ((left, a), (right, b)) in (0..100_000).map(|_| (draw(), draw())) {
            for &operator in FloatBinary::ALL {
                let is_whole = right.low >= 0.0
                    && !right.may_be_nan
                    && [right.low, b, right.high]
                        .iter()
                        .all(|it| it.fract() == 0.0);
                if operator != FloatBinary::Powi || is_whole {
                    assert!(
                        operator
                            .interval(left, right)
                            .contains(operator.apply(a, b)),
                        "{operator:?} {a} {b} {left:?} {right:?}"
                    );
                }
            }
            for operator in FloatUnary::ALL {
                assert!(
                    operator.interval(left).contains(operator.apply(a)),
                    "{operator:?} {a} {left:?}"
                );
            }
            for test in FloatTest::ALL {
                assert!(test.interval(left, right).contains(test.apply(a, b).into()));
            }
            assert!(crate::to_integer(a).is_none_or(|it| left.to_integer().unwrap().contains(it)));
        }
    }
}
