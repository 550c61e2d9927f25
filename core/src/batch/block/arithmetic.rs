//! The operators, on lanes.

use super::{Block, Lanes, Step};
use crate::description::{
    Binary, Combine, FloatBinary, FloatTest, FloatUnary, Identity, Interval, NumberKind, Unary,
};

/// An integer below this is the low bits of the float that is this much greater. Converting by
/// that vectorises on every processor, which a cast does not.
const SMALL: u64 = 1 << 52;
const OFFSET: f64 = SMALL as f64;

#[inline(always)]
fn to_float(small: u64) -> f64 {
    f64::from_bits(small | OFFSET.to_bits()) - OFFSET
}

/// The quotient of two small integers, rounded down and up. No processor divides vectors of
/// integers. The quotient as a float is off by less than `1 / b`, so it passes no whole number.
#[inline(always)]
fn quotients(a: u64, b: u64) -> (u64, u64) {
    let quotient = to_float(a) / to_float(b);
    let shifted = quotient + OFFSET;
    let (nearest, float) = (
        shifted.to_bits().wrapping_sub(OFFSET.to_bits()),
        shifted - OFFSET,
    );
    (
        nearest.wrapping_sub((quotient < float).into()),
        nearest.wrapping_add((float < quotient).into()),
    )
}

/// The product of two numbers of 32 bits, which is one vector instruction on every processor.
#[inline(always)]
fn narrow_product(a: u64, b: u64) -> u64 {
    u64::from(a as u32) * u64::from(b as u32)
}

/// Divides numbers below [`Self::LIMIT`] by one divisor, with a multiplication and a shift.
#[derive(Clone, Copy)]
struct Reciprocal {
    factor: u64,
    shift: u32,
}

impl Reciprocal {
    const LIMIT: u64 = 1 << 31;

    /// The factor is rounded up, by too little to carry any such quotient past a whole number.
    fn of(divisor: u64) -> Self {
        let shift = Self::LIMIT.ilog2() + divisor.next_power_of_two().ilog2();
        let factor = (1_u64 << shift).div_ceil(divisor);
        Self { factor, shift }
    }

    #[inline(always)]
    fn quotient(self, a: u64) -> u64 {
        narrow_product(a, self.factor).wrapping_shr(self.shift)
    }
}

/// Runs the code with the operator as a constant, so that each gets a loop of its own.
macro_rules! for_each_of {
    ($operator:ident: $enum:ident { $($variant:ident)* } => $code:expr $(, $other:pat => $rest:expr)?) => {
        match $operator {
            $($enum::$variant => {
                const OPERATOR: $enum = $enum::$variant;
                $code
            })*
            $($other => $rest,)?
        }
    };
}

impl Block<'_> {
    pub(super) fn binary(&mut self, operator: Binary, a: &Lanes, b: &Lanes) -> Step<Lanes> {
        use Binary::*;
        match operator.identity(a.same(), b.same()) {
            Some(Identity::Left) => return Ok(a.clone()),
            Some(Identity::Right) => return Ok(b.clone()),
            Some(Identity::Number(number)) => return Ok(number.into()),
            None => {}
        }
        let (range, operands) = (operator.interval(a.range, b.range), [a, b]);
        let fits = range.high < u64::MAX;
        Ok(match operator {
            Add if fits => self.pool.zip(operands, range, u64::wrapping_add),
            Mul | SaturatingMul if a.range.high.max(b.range.high) <= u32::MAX.into() => {
                self.pool.zip(operands, range, narrow_product)
            }
            Mul | SaturatingMul if fits => self.pool.zip(operands, range, u64::wrapping_mul),
            Shl if fits => self
                .pool
                .zip(operands, range, |a, b| a.wrapping_shl(b as u32)),
            Sub => {
                let is_negative = self.pool.less(a, b);
                self.refuse(&is_negative)?;
                self.pool.zip(operands, range, u64::wrapping_sub)
            }
            Div | DivCeil | Rem => self.division(operator, operands, range)?,
            Min if a.range.high <= b.range.low => a.clone(),
            Min if b.range.high <= a.range.low => b.clone(),
            Max if a.range.high <= b.range.low => b.clone(),
            Max if b.range.high <= a.range.low => a.clone(),
            _ => for_each_of!(
                operator: Binary { Min Max SaturatingAdd SaturatingSub Shr And Or Xor }
                    => self.pool.zip(operands, range, |a, b| OPERATOR.apply(a, b).unwrap_or(0)),
                _ => self.each(|lane| operator.apply(a.at(lane), b.at(lane)))?
            ),
        })
    }

    fn division(&mut self, operator: Binary, [a, b]: [&Lanes; 2], range: Interval) -> Step<Lanes> {
        if let Some(divisor) = b.same().filter(|it| it.is_power_of_two()) {
            let (shift, mask) = (divisor.ilog2(), divisor - 1);
            let down = move |a: u64| a.wrapping_shr(shift);
            return Ok(match operator {
                Binary::Div => self.pool.map(a, range, down),
                Binary::Rem => self.pool.map(a, range, move |a| a & mask),
                _ => self.pool.map(a, range, move |a| {
                    down(a).wrapping_add((a & mask != 0).into())
                }),
            });
        }
        if let Some(divisor @ 1..) = b.same()
            && a.range.high.saturating_add(divisor) < Reciprocal::LIMIT
        {
            let by = Reciprocal::of(divisor);
            return Ok(match operator {
                Binary::Div => self.pool.map(a, range, move |a| by.quotient(a)),
                Binary::Rem => self.pool.map(a, range, move |a| {
                    a.wrapping_sub(narrow_product(by.quotient(a), divisor))
                }),
                _ => self
                    .pool
                    .map(a, range, move |a| by.quotient(a.wrapping_add(divisor - 1))),
            });
        }
        if a.range.high.max(b.range.high) >= SMALL {
            return self.each(|lane| operator.apply(a.at(lane), b.at(lane)));
        }
        let is_zero = self.pool.equal(b, &Lanes::ZERO);
        self.refuse(&is_zero)?;
        let remainder = |a: u64, b| a.wrapping_sub(quotients(a, b).0.wrapping_mul(b));
        Ok(match operator {
            Binary::Div => self.pool.zip([a, b], range, |a, b| quotients(a, b).0),
            Binary::Rem => self.pool.zip([a, b], range, remainder),
            _ => self.pool.zip([a, b], range, |a, b| quotients(a, b).1),
        })
    }

    pub(super) fn unary(&mut self, operator: Unary, a: &Lanes) -> Step<Lanes> {
        match a.same().and_then(|a| operator.apply(a)) {
            Some(number) => Ok(number.into()),
            None => self.each(|lane| operator.apply(a.at(lane))),
        }
    }

    pub(super) fn float_binary(&mut self, operator: FloatBinary, operands: [&Lanes; 2]) -> Lanes {
        for_each_of!(
            operator: FloatBinary { Add Sub Mul Div Rem Min Max Powi Powf }
                => self.pool.zip(operands, Interval::ANY, |a, b| {
                    OPERATOR.apply(f64::from_bits(a), f64::from_bits(b)).to_bits()
                })
        )
    }

    pub(super) fn float_unary(&mut self, operator: FloatUnary, a: &Lanes) -> Lanes {
        for_each_of!(
            operator: FloatUnary { Neg Abs Ceil Floor Round Sqrt Ln Log2 Exp }
                => self.pool.map(a, Interval::ANY, |a| OPERATOR.apply(f64::from_bits(a)).to_bits())
        )
    }

    pub(super) fn float_test(&mut self, test: FloatTest, operands: [&Lanes; 2]) -> Lanes {
        for_each_of!(
            test: FloatTest { Less AtMost Equal }
                => self.pool.zip(operands, Interval::FLAG, |a, b| {
                    OPERATOR.apply(f64::from_bits(a), f64::from_bits(b)).into()
                })
        )
    }

    pub(super) fn floated(&mut self, a: &Lanes) -> Lanes {
        match a.range.high < SMALL {
            true => self.pool.map(a, Interval::ANY, |a| to_float(a).to_bits()),
            false => self.pool.map(a, Interval::ANY, |a| (a as f64).to_bits()),
        }
    }

    /// Two costs, or two trips of a loop, as one.
    pub(super) fn joined(
        &mut self,
        (combine, kind): (Combine, NumberKind),
        [a, b]: [&Lanes; 2],
    ) -> Step<Lanes> {
        match (kind, combine.operator()) {
            (NumberKind::Integer, (operator, _)) => self.binary(operator, a, b),
            (NumberKind::Float, (_, operator)) => Ok(self.float_binary(operator, [a, b])),
        }
    }

    /// Drops the lanes that are above a limit.
    pub(super) fn at_most(&mut self, number: &Lanes, limit: u64) -> Step<()> {
        let is_above = self.pool.less(&limit.into(), number);
        self.refuse(&is_above)
    }
}

#[cfg(test)]
mod tests {
    use super::{Reciprocal, SMALL, quotients};

    #[test]
    fn a_quotient_by_a_reciprocal_is_exact() {
        let most = Reciprocal::LIMIT - 1;
        let edges = [1, 100, (1 << 16) - 20, (1 << 30) - 20, most - 39];
        for divisor in edges.into_iter().flat_map(|edge| edge..edge + 40) {
            let multiple = most / divisor * divisor;
            for a in [0, divisor - 1, divisor, multiple - 1, multiple, most] {
                let quotient = Reciprocal::of(divisor).quotient(a);
                assert_eq!(quotient, a / divisor, "{a} / {divisor}");
            }
        }
    }

    #[test]
    fn a_quotient_of_floats_is_exact() {
        let edges = [1, 3, 1 << 26, SMALL / 3, SMALL / 2 - 20, SMALL - 40];
        let numbers = || edges.into_iter().flat_map(|edge| edge..edge + 40);
        for (a, b) in numbers()
            .chain([0])
            .flat_map(|a| numbers().map(move |b| (a, b)))
        {
            assert_eq!(quotients(a, b), (a / b, a.div_ceil(b)), "{a} / {b}");
        }
    }
}
