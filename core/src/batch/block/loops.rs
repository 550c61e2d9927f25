//! Loops, whose trips may differ from lane to lane.

use super::{Block, Halt, Lanes, Step, Wide, surviving};
use crate::{
    description::{Binary, Combine, Interval, NumberKind, eval::MAX_STEPS},
    runtime::{FloatSamples, Samples, arithmetic_sum},
};

/// With fewer than one lane in this many live, the interpreter is quicker.
const SPARSE: usize = 64;
/// How many more of a loop's trips may be sparse than not, before its last lanes are deferred.
const SPARE_TRIPS: u64 = 16;

/// A part of a loop, given its index.
type Body<'f, 'a> = &'f mut dyn FnMut(&mut Block<'a>, Lanes) -> Step<Lanes>;

impl<'a> Block<'a> {
    /// A loop over `start..end`, which has at least one trip.
    pub(super) fn counted(
        &mut self,
        [start, end]: [Lanes; 2],
        how: (Combine, NumberKind),
        body: Body<'_, 'a>,
    ) -> Step<Lanes> {
        let trips = self.binary(Binary::SaturatingSub, &end, &start)?;
        let is_too_long = self.pool.less(&MAX_STEPS.into(), &trips);
        let is_too_long = self.pool.both(&self.active, &is_too_long);
        self.under(is_too_long, |block| Err::<(), _>(block.defer()))?;
        self.repeated(
            how,
            None,
            &mut |block, trip| Ok(block.pool.less(&trip, &trips)),
            &mut |block, trip| {
                let index = block.binary(Binary::Add, &start, &trip)?;
                body(block, index)
            },
        )
    }

    /// Runs a body while a condition holds in some lane. Both are given the count of trips so far.
    pub(super) fn repeated(
        &mut self,
        how: (Combine, NumberKind),
        mut total: Option<Lanes>,
        goes_on: Body<'_, 'a>,
        body: Body<'_, 'a>,
    ) -> Step<Lanes> {
        let (outer, mut sparse_trips) = (self.active.clone(), 0);
        // A lane that has not left the loop needs no other total than the last.
        let mut has_split = false;
        let ended = (0_u64..).try_for_each(|trip| {
            let test = goes_on(self, trip.into())?;
            has_split |= !test.is(1);
            self.active = self.pool.both(&self.active, &test);
            let live = self.live();
            let live = self.pool.count(&live);
            sparse_trips += u64::from(live * SPARSE < self.pool.width);
            if live == 0 {
                return Err(Halt::Dropped);
            } else if 2 * sparse_trips > trip + SPARE_TRIPS {
                return Err(self.defer());
            }
            self.spend()?;
            let cost = body(self, trip.into())?;
            total = Some(match &total {
                None => cost,
                Some(total) => match (self.joined(how, [total, &cost])?, has_split) {
                    (joined, true) => self.pool.select(&self.active, &joined, total),
                    (joined, false) => joined,
                },
            });
            Ok(())
        });
        self.active = outer;
        surviving(ended)?;
        total.ok_or(Halt::Dropped)
    }

    /// The sum of a polynomial over `start..end`.
    pub(super) fn series(
        &mut self,
        [start, end]: [Lanes; 2],
        (degree, kind): (usize, NumberKind),
        body: Body<'_, 'a>,
    ) -> Step<Lanes> {
        self.spend()?;
        let trips = self.binary(Binary::SaturatingSub, &end, &start)?;
        let last = self.binary(Binary::SaturatingSub, &end, &Lanes::ONE)?;
        if kind == NumberKind::Integer && degree <= 1 {
            let ends = [body(self, start)?, body(self, last)?];
            return self.arithmetic_sum(ends, &trips);
        }
        let has_trips = self.pool.less(&Lanes::ZERO, &trips);
        let ends = [&start, &end, &last];
        let sum = self.branch(&has_trips, |block, holds| match (holds, kind) {
            (false, _) => Ok(Wide::ZERO),
            (true, NumberKind::Float) => block.float_sum(ends, degree, body).map(Wide::from),
            (true, NumberKind::Integer) => {
                let samples = (0..=degree as u64).map(|trip| {
                    let index = block.binary(Binary::SaturatingAdd, &start, &trip.into())?;
                    let index = block.binary(Binary::Min, &index, &last)?;
                    body(block, index)
                });
                let samples = samples.collect::<Step<_>>()?;
                // The last trip is run for its checks.
                body(block, last.clone())?;
                block.polynomial_sum(samples, &trips).map(Wide::from)
            }
        });
        sum.map(Wide::lanes)
    }

    fn arithmetic_sum(&mut self, [first, last]: [Lanes; 2], trips: &Lanes) -> Step<Lanes> {
        let most = arithmetic_sum(first.range.high, last.range.high, trips.range.high.max(1));
        if most.is_none_or(|most| most > u64::MAX / 2) {
            return self.each(|lane| arithmetic_sum(first.at(lane), last.at(lane), trips.at(lane)));
        }
        let pair = self.binary(Binary::Add, &first, &last)?;
        let double = self.binary(Binary::Mul, &pair, trips)?;
        self.binary(Binary::Div, &double, &2.into())
    }

    /// Newton's formula, as in [`Samples`]. A sample beyond a lane's trips has no weight in it.
    fn polynomial_sum(&mut self, mut samples: Vec<Lanes>, trips: &Lanes) -> Step<Lanes> {
        let Some(most) = newton_bound(&samples, trips.range.high) else {
            return self.each(|lane| {
                let mut own = Samples::new(0, trips.at(lane), samples.len() - 1);
                samples.iter().for_each(|it| own.push(it.at(lane).into()));
                own.sum()
            });
        };
        // Differences may be negative, so they wrap. The sum that they make fits.
        let (mut sum, mut binomial) = (Lanes::ZERO, Lanes::ONE);
        for order in 0..samples.len() as u64 {
            let left = self.binary(Binary::SaturatingSub, trips, &order.into())?;
            binomial = self.binary(Binary::Mul, &binomial, &left)?;
            binomial = self.binary(Binary::Div, &binomial, &(order + 1).into())?;
            let term = self
                .pool
                .zip([&binomial, &samples[0]], Interval::ANY, u64::wrapping_mul);
            sum = self
                .pool
                .zip([&sum, &term], Interval::ANY, u64::wrapping_add);
            let pairs = samples.windows(2);
            samples = pairs
                .map(|it| {
                    self.pool
                        .zip([&it[1], &it[0]], Interval::ANY, u64::wrapping_sub)
                })
                .collect();
        }
        if sum.same().is_none() {
            sum.range = Interval::new(0, most);
        }
        Ok(sum)
    }

    fn float_sum(
        &mut self,
        [start, end, last]: [&Lanes; 3],
        degree: usize,
        body: Body<'_, 'a>,
    ) -> Step<Lanes> {
        let lanes = 0..self.pool.width;
        let mut sums: Vec<_> = lanes
            .map(|lane| FloatSamples::new(start.at(lane), end.at(lane), degree))
            .collect();
        // A lane that has all its samples runs its last trip again.
        for _ in 0..degree + 2 {
            let index = self.each(|lane| sums[lane].next_index().or(Some(last.at(lane))))?;
            let sample = body(self, index)?;
            for (lane, sum) in sums.iter_mut().enumerate() {
                sum.push(f64::from_bits(sample.at(lane)));
            }
        }
        self.each(|lane| Some(sums[lane].sum().to_bits()))
    }
}

/// A number that no term of Newton's formula exceeds, nor their sum, if there is one in 64 bits.
/// Each order of differences at most doubles the last.
fn newton_bound(samples: &[Lanes], trips: u64) -> Option<u64> {
    let mut difference = samples.iter().map(|it| it.range.high).max()?.max(1);
    let (mut sum, mut binomial) = (0_u64, 1_u64);
    for order in 0..samples.len() as u64 {
        // The binomials of fewer trips are no greater.
        binomial = binomial.checked_mul(trips.saturating_sub(order))? / (order + 1);
        sum = sum.checked_add(binomial.checked_mul(difference)?)?;
        difference = difference.checked_mul(2)?;
    }
    Some(sum)
}
