//! Where a term lies for all inputs: a first, coarse bound, which settles most of a model's checks.

use crate::description::{Binary, Opaque, Type};

/// The least and the greatest value.
pub(crate) type Extent = [u64; 2];

pub(super) const ANY: Extent = [0, u64::MAX];

#[inline]
pub(super) fn binary(operator: Binary, [a, b]: Extent, [c, d]: Extent) -> Extent {
    use Binary::*;
    match operator {
        Add | SaturatingAdd => [a.saturating_add(c), b.saturating_add(d)],
        Sub | SaturatingSub => [a.saturating_sub(d), b.saturating_sub(c)],
        Mul | SaturatingMul => [a.saturating_mul(c), b.saturating_mul(d)],
        Div => [a / d.max(1), b / c.max(1)],
        DivCeil => [a.div_ceil(d.max(1)), b.div_ceil(c.max(1))],
        Rem => [0, b.min(d.saturating_sub(1))],
        Min => [a.min(c), b.min(d)],
        Max => [a.max(c), b.max(d)],
        Shr => [0, b],
        And => [0, b.min(d)],
        Or | Xor => [0, u64::MAX.unbounded_shr((b | d).leading_zeros())],
        Pow | Shl | Gcd | Lcm => ANY,
    }
}

pub(super) fn either([a, b]: Extent, [c, d]: Extent) -> Extent {
    [a.min(c), b.max(d)]
}

/// What an opaque function's type and `bounds` say of its result.
pub(super) fn declared(function: &Opaque) -> Extent {
    let [low, high] = function.bounds.map_or(ANY, Into::into);
    match *function.returns {
        Type::Number { max, .. } => [low, high.min(max)],
        Type::Bool => [0, 1],
        _ => ANY,
    }
}
