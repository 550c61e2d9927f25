//! Sums over the trips of a loop.

use crate::MAX_DEGREE;

/// The sum of `trips` evenly spaced terms, from `first` to `last`.
#[inline(always)]
pub const fn arithmetic_sum(first: u64, last: u64, trips: u64) -> Option<u64> {
    match (first as u128 + last as u128).checked_mul(trips as u128) {
        Some(double) if double >> 65 == 0 => Some((double / 2) as u64),
        _ => None,
    }
}

/// The sum of a polynomial's first `trips` values, given as many leading values as determine it.
///
/// By Newton's formula the sum is that of each forward difference times `trips` choose one more
/// than its order. For a polynomial with no negative value, no term exceeds the sum by more than a
/// factor far below 2^63. So `None` means that the sum is beyond 64 bits.
#[inline]
const fn polynomial_sum(
    mut values: [i128; MAX_DEGREE + 1],
    known: usize,
    trips: u64,
) -> Option<i128> {
    macro_rules! exact {
        ($result:expr) => {
            match $result {
                Some(value) => value,
                None => return None,
            }
        };
    }
    let mut order = 1;
    while order < known {
        let mut at = known - 1;
        while at >= order {
            values[at] = exact!(values[at].checked_sub(values[at - 1]));
            at -= 1;
        }
        order += 1;
    }
    // A binomial that only multiplies zero may be out of range.
    let mut orders = known;
    while orders > 0 && values[orders - 1] == 0 {
        orders -= 1;
    }
    let (mut sum, mut binomial, mut order) = (0_i128, 1_i128, 0);
    while order < orders {
        binomial =
            exact!(binomial.checked_mul(trips as i128 - order as i128)) / (order as i128 + 1);
        sum = exact!(sum.checked_add(exact!(binomial.checked_mul(values[order]))));
        order += 1;
    }
    Some(sum)
}

/// Picks the trips at which to evaluate a polynomial, and sums it from those values.
///
/// The last trip is always among them. A linear expression that fails at any trip fails at the
/// first or the last.
#[derive(Debug)]
pub struct Samples {
    start: u64,
    trips: u64,
    wanted: usize,
    taken: usize,
    values: [i128; MAX_DEGREE + 1],
}

impl Samples {
    /// Starts on a polynomial of at most this degree over `start..end`.
    #[inline]
    pub const fn new(start: u64, end: u64, degree: usize) -> Self {
        let trips = end.saturating_sub(start);
        Self {
            start,
            trips,
            wanted: if trips > degree as u64 {
                degree + 1
            } else {
                trips as usize
            },
            taken: 0,
            values: [0; MAX_DEGREE + 1],
        }
    }

    /// The index at which a value is needed next.
    #[inline]
    pub const fn next_index(&self) -> Option<u64> {
        if self.taken < self.wanted {
            Some(self.start + self.taken as u64)
        } else if self.taken == self.wanted && self.trips > self.wanted as u64 {
            Some(self.start + (self.trips - 1))
        } else {
            None
        }
    }

    /// Takes the value at that index.
    #[inline]
    pub const fn push(&mut self, value: i128) {
        if self.taken < self.wanted {
            self.values[self.taken] = value;
        }
        self.taken += 1;
    }

    /// The sum over all trips, if it fits 127 bits.
    #[inline]
    pub const fn wide_sum(&self) -> Option<i128> {
        polynomial_sum(self.values, self.wanted, self.trips)
    }

    /// The sum over all trips, if it fits 64 bits.
    #[inline]
    pub const fn sum(&self) -> Option<u64> {
        match self.wide_sum() {
            Some(sum) if sum >> 64 == 0 => Some(sum as u64),
            _ => None,
        }
    }
}

/// [`Samples`] for a polynomial with fractions.
///
/// Its samples are spread evenly over the trips, because a rounding error in neighbouring ones
/// would grow with a power of the trips. The last trip is always among them.
#[derive(Debug)]
pub struct FloatSamples {
    start: u64,
    trips: u64,
    stride: u64,
    wanted: usize,
    taken: usize,
    values: [f64; MAX_DEGREE + 1],
}

impl FloatSamples {
    /// Starts on a polynomial of at most this degree over `start..end`.
    #[inline]
    pub const fn new(start: u64, end: u64, degree: usize) -> Self {
        let trips = end.saturating_sub(start);
        let is_long = trips > degree as u64;
        Self {
            start,
            trips,
            stride: if is_long && degree > 0 {
                (trips - 1) / degree as u64
            } else {
                1
            },
            wanted: if is_long { degree + 1 } else { trips as usize },
            taken: 0,
            values: [0.0; MAX_DEGREE + 1],
        }
    }

    /// The index at which a value is needed next.
    #[inline]
    pub const fn next_index(&self) -> Option<u64> {
        if self.taken < self.wanted {
            Some(self.start + self.taken as u64 * self.stride)
        } else if self.taken == self.wanted
            && self.trips > 0
            && (self.wanted as u64 - 1) * self.stride < self.trips - 1
        {
            Some(self.start + (self.trips - 1))
        } else {
            None
        }
    }

    /// Takes the value at that index.
    #[inline]
    pub const fn push(&mut self, value: f64) {
        if self.taken < self.wanted {
            self.values[self.taken] = value;
        }
        self.taken += 1;
    }

    /// The sum over all trips.
    ///
    /// With `t` the trip over the stride, Newton's formula gives each forward difference the weight
    /// of `t` choose its order. That is a polynomial in `t`, whose powers have known sums.
    #[inline]
    pub const fn sum(&self) -> f64 {
        let (trips, step) = (self.trips as f64, 1.0 / self.stride as f64);
        let (mut differences, mut power_sums) = (self.values, [0.0; MAX_DEGREE + 1]);
        // The coefficients of `t` choose `order`.
        let mut choose = [0.0; MAX_DEGREE + 2];
        choose[0] = 1.0;
        let (mut sum, mut end_power, mut order) = (0.0, trips, 0);
        while order < self.wanted {
            // The sum of `(t + step)^(order + 1) - t^(order + 1)` telescopes.
            let (mut rest, mut weight, mut power) = (end_power, (order + 1) as f64, order);
            while power > 0 {
                weight = weight * step * power as f64 / (order + 2 - power) as f64;
                power -= 1;
                rest -= weight * power_sums[power];
            }
            power_sums[order] = rest / (order + 1) as f64;
            end_power = end_power * trips / self.stride as f64;

            let (mut times, mut power) = (0.0, order + 1);
            while power > 0 {
                times += choose[power - 1] * power_sums[power - 1];
                choose[power] =
                    (choose[power - 1] - order as f64 * choose[power]) / (order + 1) as f64;
                power -= 1;
            }
            choose[0] = 0.0;
            sum += times * differences[0];

            order += 1;
            let mut at = 0;
            while at + order < self.wanted {
                differences[at] = differences[at + 1] - differences[at];
                at += 1;
            }
        }
        sum
    }
}

/// A running sum of at most `MAX_TRIPS` terms.
///
/// It keeps the terms' halves apart, so that no addition needs a check and the loop vectorises.
/// For terms of 32 bits the compiler drops the high half.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    low: u64,
    high: u64,
}

impl Total {
    /// The empty sum.
    pub const ZERO: Self = Self { low: 0, high: 0 };

    /// Adds a term.
    #[inline(always)]
    #[must_use]
    pub const fn plus(self, term: u64) -> Self {
        Self {
            low: self.low.wrapping_add(term & 0xffff_ffff),
            high: self.high.wrapping_add(term >> 32),
        }
    }

    /// The sum, if it fits 64 bits.
    #[inline(always)]
    pub const fn sum(self) -> Option<u64> {
        if self.high >> 32 == 0 {
            self.low.checked_add(self.high << 32)
        } else {
            None
        }
    }
}

/// How many trips a vectorised loop takes at once.
pub const LANES: u64 = 4;

/// Where the trips of `start..end` that fill whole vectors stop.
#[inline(always)]
pub const fn whole_vectors(start: u64, end: u64) -> u64 {
    start.wrapping_add(end.saturating_sub(start) / LANES * LANES)
}

/// One of the trips in `stop..end`. Lanes that have none repeat the loop's last trip.
#[inline(always)]
pub const fn spare_trip(stop: u64, end: u64, lane: u64) -> u64 {
    let (trip, last) = (stop.wrapping_add(lane), end.wrapping_sub(1));
    if trip < last { trip } else { last }
}

/// All ones if the lane has a trip of its own. A comparison here would be compiled to a branch.
#[inline(always)]
pub const fn spare_mask(stop: u64, end: u64, lane: u64) -> u64 {
    const MASKS: &[u64; 2 * LANES as usize] = &[!0, !0, !0, !0, 0, 0, 0, 0];
    MASKS[(LANES - end.wrapping_sub(stop) % LANES + lane) as usize]
}

#[cfg(test)]
mod tests {
    use super::{FloatSamples, MAX_DEGREE};

    #[test]
    fn a_sum_of_fractions_is_that_of_the_loop() {
        for degree in 0..=MAX_DEGREE {
            for trips in [0, 1, 2, 3, 8, 9, 10, 16, 17, 1000, 100_003] {
                let term = |i: u64| 1e9 + 0.1 * (i as f64).powi(degree as i32);
                let mut samples = FloatSamples::new(5, 5 + trips, degree);
                while let Some(index) = samples.next_index() {
                    samples.push(term(index));
                }
                let plain: f64 = (5..5 + trips).map(term).sum();
                assert!(
                    (samples.sum() - plain).abs() <= 1e-10 * plain,
                    "{degree} {trips}"
                );
            }
        }
    }
}
