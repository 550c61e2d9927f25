//! Cancels the factors of a product, which plain intervals cannot, and planning is made of.
//!
//! Over a range of `s`, intervals take `s * n.div_ceil(s)` to be as little as the least `s` times
//! the least share, though it is never below `n`. So the low end of a product is worked out from
//! its factors, which are never negative, by these rules:
//!
//! - Factors that have no divisor in common are bounded apart, and the bounds are multiplied.
//! - A sum, a minimum, a maximum or a choice takes the other factors inside.
//! - `a.div_ceil(b)` is at least the real `a / b`, whose `b` may then cancel. A quotient `q` that is
//!   rounded down is at least `q / (q + 1)` of it.
//! - `a - b` is at least `(a₀ - b₁) / a₀` of `a`, where `a` is at least `a₀` and `b` at most `b₁`.
//! - Under `require!(p * q <= tiles)`, a product is at least `p * q` times itself, over `tiles`. So
//!   no split does less than the whole work over all the tiles.
//! - A product of integers is an integer, so its bound is rounded up.
//!
//! These bounds are real numbers. Each counts its roundings, and is lowered by that much at the end.

use super::{
    intervals::{Estimate, Intervals},
    links::{Capacity, Factors, MAX_FACTORS, Shape, Trends},
    tape::{Code, EXACT},
    writer::Register,
};
use crate::plan::graph::{
    End::{High, Low},
    Id,
};
use smallvec::SmallVec;

/// The most capacities that are tried on one product.
const MAX_CAPACITIES: usize = 2;

impl Intervals<'_> {
    /// The low end of a node that is a product, if these rules can add to the plain one.
    pub(super) fn low_of_product(&mut self, id: Id) -> Option<Register> {
        if self.fuel == 0 || self.links.trends((id, 1)).down == 0 {
            return None;
        }
        let mut factors = Factors::default();
        let rounded = factors.multiply(self.graph, id, 1);
        let is_plain = !self.graph.is_float(id) && !self.is_linked(&factors);
        if is_plain || factors.0.iter().any(|it| it.0 == id) {
            return None;
        }
        let low = self.product(factors).rounded(rounded);
        Some(match self.graph.is_float(id) {
            true => {
                // The last step covers a product that the model rounds to 0.
                let (low, tiny) = (self.lowered(low), self.writer.constant(1e-250));
                self.writer.apply(Code::Sub, [low, tiny])
            }
            false if low.register == self.writer.zero => return None,
            false => self.whole(low).register,
        })
    }

    /// The low end of `a / b`, rounded as `code` says, given the plain one.
    pub(super) fn low_of_quotient(
        &mut self,
        code: Code,
        [a, b]: [Id; 2],
        plain: Register,
    ) -> Register {
        if self.fuel == 0 || self.graph.range(b).is_point() {
            return plain;
        }
        let mut factors = Factors::default();
        let rounded = factors.multiply(self.graph, a, 1) + factors.multiply(self.graph, b, -1);
        let cancels = self.links.trends((a, 1)).up & self.links.trends((b, 1)).up != 0;
        if !cancels && !self.is_linked(&factors) {
            return plain;
        }
        let real = self.product(factors).rounded(rounded);
        let low = match code == Code::Div {
            true => {
                let real = self.lowered(real);
                let low = self.writer.apply(Code::MulFloor, [real, self.writer.one]);
                self.writer.rounded(low, Low)
            }
            false => self.whole(real.rounded(1)).register,
        };
        self.writer.max(plain, low)
    }

    fn trends(&self, factors: &Factors) -> Trends {
        let trends = factors.0.iter().map(|&it| self.links.trends(it));
        trends.fold(Trends::default(), Trends::with)
    }

    /// Whether two factors cancel, or share a capacity.
    fn is_linked(&self, factors: &Factors) -> bool {
        let mut seen = Trends::default();
        let cancels = factors.0.iter().any(|&factor| {
            let own = self.links.trends(factor);
            let cancels = own.cancels(seen);
            seen = seen.with(own);
            cancels
        });
        cancels || self.capacities(factors).next().is_some()
    }

    /// Each capacity that several factors are divided by, with the divisors that nothing cancels.
    fn capacities(&self, factors: &Factors) -> impl Iterator<Item = (&Capacity, u64)> {
        let Trends { up, down } = self.trends(factors);
        self.links.capacities.iter().filter_map(move |capacity| {
            let open = capacity.divisors & down & !up;
            let own = factors
                .0
                .iter()
                .map(|&it| self.links.trends(it).down & open);
            let is_shared = open.count_ones() > 1 && own.filter(|&it| it != 0).count() > 1;
            is_shared.then_some((capacity, open))
        })
    }

    /// The low end of a product.
    fn product(&mut self, mut factors: Factors) -> Estimate {
        if !factors.is_moderate(self.graph) {
            return exact(self.writer.zero);
        }
        // Constants, and factors that are too long to take part.
        let mut others = Factors::default();
        factors.0.retain(|factor| {
            let is_constant = self.graph.range(factor.0).is_point();
            others.0.extend(is_constant.then_some(*factor));
            !is_constant
        });
        while let Some((id, power)) = self.links.too_long(&factors) {
            factors.raise(id, -power);
            others.raise(id, power);
        }
        let low = match self.products.get(&factors) {
            Some(&known) => known,
            None if self.fuel == 0 || !self.is_linked(&factors) => self.apart(&factors),
            None => {
                self.fuel -= 1;
                let low = self.at_capacity(&factors);
                self.products.insert(factors, low);
                low
            }
        };
        let others = self.apart(&others);
        self.times(low, others)
    }

    fn at_capacity(&mut self, factors: &Factors) -> Estimate {
        let capacities = self.capacities(factors).take(MAX_CAPACITIES);
        let capacities: SmallVec<[_; MAX_CAPACITIES]> =
            capacities.map(|(it, open)| (it.clone(), open)).collect();
        let all = capacities.iter().fold(0, |all, it| all | it.1);
        // The terms of a sum may each be divided by others.
        let is_sum = |&(id, power): &(Id, i8)| {
            let is_divided = self.links.trends((id, power)).down & all != 0;
            power > 0 && is_divided && matches!(Shape::of(self.graph, id), Shape::Sum(..))
        };
        if let Some(&(sum, _)) = factors.0.iter().find(|it| is_sum(it)) {
            return self.expand(factors, sum);
        }
        let mut best = self.in_groups(factors);
        for (capacity, open) in capacities {
            let (mut scaled, mut room) = (factors.clone(), capacity.most);
            let mut others = self.writer.one;
            for factor in capacity.factors {
                if self.links.bit(factor) & open != 0 {
                    scaled.raise(factor, 1);
                } else if self.graph.range(factor).whole().low > 0 {
                    let low = self.end(factor, Low);
                    others = self.writer.mul(others, low, Low);
                } else {
                    room = u64::MAX;
                }
            }
            if room as f64 >= EXACT
                || scaled.degree() > MAX_FACTORS
                || !scaled.is_moderate(self.graph)
            {
                continue;
            }
            let room = self.writer.constant(room as f64);
            let room = self.writer.divide(Code::Div, room, others, High);
            let room = self.writer.max(room, self.writer.one);
            let scaled = self.in_groups(&scaled);
            let mut low = self.over(scaled, exact(room));
            if self.is_whole(factors) {
                (low, best) = (self.whole(low), self.whole(best));
            }
            best = self.greater(best, low);
        }
        best
    }

    /// Bounds each group of factors that cancel on its own.
    fn in_groups(&mut self, factors: &Factors) -> Estimate {
        let (mut left, mut lone) = (factors.clone(), Factors::default());
        let mut product = exact(self.writer.one);
        while let Some(first) = left.0.pop() {
            let (mut group, mut trends) = (Factors::default(), self.links.trends(first));
            group.raise(first.0, first.1);
            while let Some(at) = left
                .0
                .iter()
                .position(|&it| self.links.trends(it).cancels(trends))
            {
                let (id, power) = left.0.remove(at);
                trends = trends.with(self.links.trends((id, power)));
                group.raise(id, power);
            }
            if group.0.len() == 1 {
                lone.raise(first.0, first.1);
            } else {
                let low = self.cancel(group);
                product = self.times(product, low);
            }
        }
        let lone = self.apart(&lone);
        self.times(product, lone)
    }

    /// The low end of a group of factors that cancel.
    fn cancel(&mut self, group: Factors) -> Estimate {
        if let Some(&known) = self.products.get(&group) {
            return known;
        }
        // Sums go first, so that quotients keep their rounding for as long as they can.
        let multipliers = group.0.iter().filter(|it| it.1 > 0);
        let multipliers = multipliers.fold(0, |all, it| all | self.links.bit(it.0));
        let ranked = group.0.iter().filter_map(|&(id, power)| {
            let rank = match Shape::of(self.graph, id) {
                _ if power < 0 => return None,
                Shape::Other | Shape::Product(..) | Shape::Ratio(..) | Shape::Same(_) => {
                    return None;
                }
                _ if self.links.bit(id) & self.trends(&group).down != 0 => 0,
                Shape::Floor(..) | Shape::Ceil(..) => {
                    1 + u8::from(self.links.trends((id, 1)).down & multipliers != 0)
                }
                Shape::Difference(..) => 3,
                Shape::Sum(..) | Shape::Min(..) | Shape::Max(..) | Shape::Select(..) => 4,
            };
            Some((rank, id))
        });
        let low = match ranked.max().filter(|_| group.degree() < MAX_FACTORS) {
            Some((_, id)) => self.expand(&group, id),
            None => self.apart(&group),
        };
        self.products.insert(group, low);
        low
    }

    /// The low end of a product, with one of its factors taken apart.
    fn expand(&mut self, factors: &Factors, id: Id) -> Estimate {
        let (graph, mut others) = (self.graph, factors.clone());
        others.raise(id, -1);
        let with = |own: &mut Self, part: Id, divisor: Id| {
            let mut factors = others.clone();
            let rounded = factors.multiply(graph, part, 1) + factors.multiply(graph, divisor, -1);
            match part {
                Id::ZERO => exact(own.writer.zero),
                _ => own.product(factors).rounded(rounded),
            }
        };
        let relaxed = match Shape::of(graph, id) {
            shape @ (Shape::Sum(a, b)
            | Shape::Min(a, b)
            | Shape::Max(a, b)
            | Shape::Select(_, a, b)) => {
                let parts = [a, b].map(|part| with(self, part, Id::ONE));
                let low = self
                    .combine(shape, parts)
                    .rounded(graph.is_float(id).into());
                return if self.is_whole(factors) {
                    self.whole(low)
                } else {
                    low
                };
            }
            Shape::Ceil(a, b) => with(self, a, b),
            Shape::Floor(a, b) => {
                let (quotient, real) = (self.end(id, Low), with(self, a, b));
                let next = self.writer.add(quotient, self.writer.one, High);
                let share = self.over(exact(quotient), exact(next));
                self.times(real, share)
            }
            Shape::Difference(a, b) => {
                let (low, taken) = (self.end(a, Low), self.end(b, High));
                let (left, low) = (
                    self.writer.sub(low, taken, Low),
                    self.writer.max(low, self.writer.one),
                );
                let (share, all) = (self.over(exact(left), exact(low)), with(self, a, Id::ONE));
                self.times(all, share)
            }
            Shape::Product(..) | Shape::Ratio(..) | Shape::Same(_) | Shape::Other => {
                return self.apart(factors);
            }
        };
        // Rounding up can be worth more than cancelling.
        let mut bounds = [relaxed, self.apart(factors)];
        if self.is_whole(factors) {
            bounds = bounds.map(|it| self.whole(it));
        }
        self.greater(bounds[0], bounds[1])
    }

    fn combine(&mut self, shape: Shape, [a, b]: [Estimate; 2]) -> Estimate {
        let (x, y) = (a.register, b.register);
        let register = match shape {
            Shape::Min(..) => self.writer.min(x, y),
            Shape::Max(..) => self.writer.max(x, y),
            Shape::Select(test, ..) => {
                let test = self.both(test);
                self.choice(test, [x, y], Low)
            }
            _ => self.writer.plus(x, y),
        };
        self.estimate(register, a.roundings.max(b.roundings))
    }

    /// The low end of a product, with nothing cancelled.
    fn apart(&mut self, factors: &Factors) -> Estimate {
        let [mut above, mut below] = [exact(self.writer.one); 2];
        for &(id, power) in &factors.0 {
            let mut end = self.end(id, if power > 0 { Low } else { High });
            if power < 0 && self.graph.range(id).float().low == 0.0 {
                // No divisor of the model's is 0.
                end = self.writer.max(end, self.writer.one);
            }
            let side = if power > 0 { &mut above } else { &mut below };
            for _ in 0..power.unsigned_abs() {
                *side = self.times(*side, exact(end).rounded(self.graph.is_float(id).into()));
            }
        }
        self.over(above, below)
    }

    fn is_whole(&self, factors: &Factors) -> bool {
        factors
            .0
            .iter()
            .all(|&(id, power)| power > 0 && !self.graph.is_float(id))
    }

    /// The result of a step, which is exact if its operands are, and it is a small integer.
    fn estimate(&mut self, register: Register, roundings: u32) -> Estimate {
        let is_exact = roundings == 0 && self.writer.most(register) < EXACT;
        exact(register).rounded(roundings + u32::from(!is_exact))
    }

    fn times(&mut self, a: Estimate, b: Estimate) -> Estimate {
        let register = self.writer.times(a.register, b.register);
        self.estimate(register, a.roundings + b.roundings)
    }

    fn over(&mut self, a: Estimate, b: Estimate) -> Estimate {
        if b.register == self.writer.one {
            return a;
        }
        let register = self.writer.apply(Code::Ratio, [a.register, b.register]);
        if b.roundings == 0 {
            // The divisor is then an integer, and not 0.
            self.writer
                .note_most(register, self.writer.most(a.register));
        }
        exact(register).rounded(a.roundings + b.roundings + 1)
    }

    fn greater(&mut self, a: Estimate, b: Estimate) -> Estimate {
        exact(self.writer.max(a.register, b.register)).rounded(a.roundings.max(b.roundings))
    }

    /// What makes up for an estimate's roundings, and for that of multiplying by it.
    fn margin(&mut self, estimate: Estimate) -> Register {
        let error = f64::from(estimate.roundings + 2) * f64::EPSILON / 2.0;
        self.writer.constant(1.0 - error)
    }

    /// A true lower bound. An estimate that has overflowed says only that the value is large.
    fn lowered(&mut self, estimate: Estimate) -> Register {
        let (margin, large) = (self.margin(estimate), self.writer.constant(1e100));
        let low = self.writer.times(estimate.register, margin);
        self.writer.min(low, large)
    }

    /// A true lower bound on an integer.
    fn whole(&mut self, estimate: Estimate) -> Estimate {
        if estimate.roundings == 0 {
            return estimate;
        }
        let margin = self.margin(estimate);
        let low = self
            .writer
            .apply(Code::MulCeil, [estimate.register, margin]);
        exact(self.writer.rounded(low, Low))
    }
}

fn exact(register: Register) -> Estimate {
    Estimate {
        register,
        roundings: 0,
    }
}

impl Estimate {
    fn rounded(self, times: u32) -> Self {
        Self {
            roundings: self.roundings + times,
            ..self
        }
    }
}
