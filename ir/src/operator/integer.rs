//! Arithmetic on integers, which is exact or gives `None`.

use crate::ErrorKind;

const OVERFLOWS: (ErrorKind, &str) = (ErrorKind::Overflow, "overflows 64 bits");

operators! {
    /// An operator on two integers. It gives `None` if no `u64` is the exact result.
    ///
    /// ```
    /// use cyclecast_ir::Binary;
    ///
    /// assert_eq!(Binary::DivCeil.apply(7, 2), Some(4));
    /// assert_eq!(Binary::Sub.apply(2, 7), None);
    /// ```
    Binary (a: u64, b: u64) (a, b) -> Option<u64> {
        /// `a + b`
        Add plus Symbol("+") => a.checked_add(b);
        /// `a - b`
        Sub minus Symbol("-") => a.checked_sub(b);
        /// `a * b`
        Mul times Symbol("*") => a.checked_mul(b);
        /// `a / b`
        Div over Symbol("/") => a.checked_div(b);
        /// `a % b`
        Rem modulo Symbol("%") => a.checked_rem(b);
        /// `a.div_ceil(b)`
        DivCeil div_ceil Method("div_ceil") => if b == 0 { None } else { Some(a.div_ceil(b)) };
        /// `a.min(b)`
        Min least Method("min") => Some(if a < b { a } else { b });
        /// `a.max(b)`
        Max greatest Method("max") => Some(if a < b { b } else { a });
        /// `a.saturating_add(b)`
        SaturatingAdd saturating_add Method("saturating_add") => Some(a.saturating_add(b));
        /// `a.saturating_sub(b)`
        SaturatingSub saturating_sub Method("saturating_sub") => Some(a.saturating_sub(b));
        /// `a.saturating_mul(b)`
        SaturatingMul saturating_mul Method("saturating_mul") => Some(a.saturating_mul(b));
        /// `a.pow(b)`
        Pow power Method("pow") => a.checked_pow(if b < 64 { b as u32 } else { 64 });
        /// `a << b`, which may lose no bit.
        Shl shift_left Symbol("<<") => match a {
            0 => Some(0),
            _ if b <= a.leading_zeros() as u64 => Some(a << b),
            _ => None,
        };
        /// `a >> b`
        Shr shift_right Symbol(">>") => Some(if b < 64 { a >> b } else { 0 });
        /// `a & b`
        And bit_and Symbol("&") => Some(a & b);
        /// `a | b`
        Or bit_or Symbol("|") => Some(a | b);
        /// `a ^ b`
        Xor bit_xor Symbol("^") => Some(a ^ b);
        /// `a.gcd(b)`
        Gcd gcd Method("gcd") => Some(euclid(a, b));
        /// `a.lcm(b)`, which is 0 if either is.
        Lcm lcm Method("lcm") => if a == 0 { Some(0) } else { (a / euclid(a, b)).checked_mul(b) };
    }
}

const fn euclid(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// What an operation comes to without being carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Its first operand.
    Left,
    /// Its second operand.
    Right,
    /// This number.
    Number(u64),
}

impl Binary {
    /// How it can fail, and the words for that.
    pub const fn failure(self) -> Option<(ErrorKind, &'static str)> {
        use Binary::*;
        match self {
            Add | Mul | Pow | Shl | Lcm => Some(OVERFLOWS),
            Sub => Some((ErrorKind::Negative, "is negative")),
            Div | Rem | DivCeil => Some((ErrorKind::DivisionByZero, "divides by zero")),
            Min | Max | SaturatingAdd | SaturatingSub | SaturatingMul | Shr | And | Or | Xor
            | Gcd => None,
        }
    }

    /// What it comes to, given the operands that are known, if it is then sure not to fail.
    #[inline]
    pub fn identity(self, left: Option<u64>, right: Option<u64>) -> Option<Identity> {
        use Binary::*;
        Some(match (self, left, right) {
            (_, Some(a), Some(b)) => Identity::Number(self.apply(a, b)?),
            (Add | SaturatingAdd | Max | Or | Xor | Gcd, Some(0), _)
            | (Mul | SaturatingMul | Lcm, Some(1), _) => Identity::Right,
            (Add | SaturatingAdd | Max | Or | Xor | Gcd, _, Some(0))
            | (Sub | SaturatingSub | Shl | Shr, _, Some(0))
            | (Mul | SaturatingMul | Lcm | Div | DivCeil | Pow, _, Some(1)) => Identity::Left,
            (Mul | SaturatingMul | Min | And | Lcm, _, Some(0))
            | (Mul | SaturatingMul | Min | And | Lcm | SaturatingSub | Shl | Shr, Some(0), _)
            | (Rem, _, Some(1)) => Identity::Number(0),
            (_, None, _) | (_, _, None) => return None,
        })
    }

    /// What it comes to if its two operands are the same, and it is then sure not to fail.
    #[inline]
    pub fn on_equals(self) -> Option<Identity> {
        use Binary::*;
        match self {
            Min | Max | And | Or | Gcd | Lcm => Some(Identity::Left),
            Sub | SaturatingSub | Xor => Some(Identity::Number(0)),
            Add | Mul | Div | Rem | DivCeil | SaturatingAdd | SaturatingMul | Pow | Shl | Shr => {
                None
            }
        }
    }

    /// [`Self::DivCeil`] for `#[split]`, which mostly divides by a few workers. Multiplying by a
    /// reciprocal takes a fraction of a division's time.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn share(trips: u64, among: u64) -> Option<u64> {
        const RECIPROCALS: &[u64; 64] = &{
            let (mut reciprocals, mut at) = ([0; 64], 0);
            while at < reciprocals.len() {
                reciprocals[at] = u64::MAX / (at as u64 + 1);
                at += 1;
            }
            reciprocals
        };
        let at = among.wrapping_sub(1);
        if at < RECIPROCALS.len() as u64 && trips < 1 << 57 {
            // The product falls short of `(trips + among) / among`, by at most `1 / among`.
            let product = (trips + among) as u128 * RECIPROCALS[at as usize] as u128;
            Some((product >> 64) as u64)
        } else {
            core::hint::cold_path();
            Self::div_ceil(trips, among)
        }
    }
}

operators! {
    /// An operator on one integer. It gives `None` if no `u64` is the exact result.
    Unary (a: u64) (a) -> Option<u64> {
        /// `a.ilog2()`
        Log2 ilog2 Method("ilog2") => if a == 0 { None } else { Some(a.ilog2() as u64) };
        /// `a.isqrt()`
        Sqrt isqrt Method("isqrt") => Some(a.isqrt());
        /// `a.count_ones()`
        CountOnes count_ones Method("count_ones") => Some(a.count_ones() as u64);
        /// `a.trailing_zeros()`
        TrailingZeros trailing_zeros Method("trailing_zeros") => Some(a.trailing_zeros() as u64);
        /// `a.next_power_of_two()`
        NextPowerOfTwo next_power_of_two Method("next_power_of_two") => a.checked_next_power_of_two();
    }
}

impl Unary {
    /// How it can fail, and the words for that.
    pub const fn failure(self) -> Option<(ErrorKind, &'static str)> {
        match self {
            Self::Log2 => Some((ErrorKind::Negative, "is the logarithm of 0")),
            Self::NextPowerOfTwo => Some(OVERFLOWS),
            Self::Sqrt | Self::CountOnes | Self::TrailingZeros => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Binary, Identity};

    #[test]
    fn a_share_is_the_quotient_rounded_up() {
        let edges = [0, 1 << 32, (1 << 57) - 150, u64::MAX - 300];
        for trips in edges.into_iter().flat_map(|edge| edge..=edge + 300) {
            for among in 0..=70 {
                assert_eq!(Binary::share(trips, among), Binary::div_ceil(trips, among));
            }
        }
    }

    #[test]
    fn an_identity_gives_the_value() {
        let numbers = [0, 1, 2, 63, 64, u64::MAX];
        for &operator in Binary::ALL {
            for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
                let identities = [
                    operator.identity(Some(a), None),
                    operator.identity(None, Some(b)),
                    operator.on_equals().filter(|_| a == b),
                ];
                for identity in identities.into_iter().flatten() {
                    let value = match identity {
                        Identity::Left => a,
                        Identity::Right => b,
                        Identity::Number(number) => number,
                    };
                    assert_eq!(operator.apply(a, b), Some(value), "{operator:?} {a} {b}");
                }
            }
        }
    }
}
