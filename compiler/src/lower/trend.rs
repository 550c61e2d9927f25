//! Whether a node moves in one direction as an index grows.
//!
//! The law: if it does, so does every step of its arithmetic. So it is greatest at one end of a
//! range, and passes its checks at every trip if it does at both ends. No answer depends on the
//! size of a literal, which calibration may change.

use cyclecast_ir::{Binary::*, *};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Fixed,
    /// It never falls. A condition is 0 or 1.
    Rising,
    /// It never rises.
    Falling,
    /// One of those two, but the arguments decide which.
    Either,
}

use Direction::*;

impl Direction {
    fn reversed(self) -> Self {
        match self {
            Rising => Falling,
            Falling => Rising,
            Fixed | Either => self,
        }
    }

    /// That of a sum, a product, a minimum or a maximum.
    fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Fixed, moving) | (moving, Fixed) => Some(moving),
            (Rising, Rising) | (Falling, Falling) => Some(self),
            (Rising | Falling | Either, _) => None,
        }
    }
}

pub fn direction(node: &Node, index: Var) -> Option<Direction> {
    direction_in(node, &mut vec![(index, Rising)])
}

/// `moving` has the index, and the variables that depend on it.
fn direction_in(node: &Node, moving: &mut Vec<(Var, Direction)>) -> Option<Direction> {
    if let Op::Let(var) = node.op {
        let value = direction_in(&node.args[0], moving)?;
        moving.push((var, value));
        let body = direction_in(&node.args[1], moving);
        moving.pop();
        return body;
    }
    let operands = node.args.iter().map(|arg| direction_in(arg, moving));
    let operands = operands.collect::<Option<Vec<_>>>()?;
    let together = || {
        operands
            .iter()
            .try_fold(Fixed, |all, &operand| all.with(operand))
    };
    let opposed = || operands[0].with(operands[1].reversed());
    match node.op {
        Op::Local(var) => Some(
            moving
                .iter()
                .rfind(|(own, _)| *own == var)
                .map_or(Fixed, |&(_, it)| it),
        ),
        _ if operands.iter().all(|&operand| operand == Fixed) => Some(Fixed),
        Op::Binary(Add | Mul | Min | Max | SaturatingAdd | SaturatingMul | Shl, _)
        | Op::Signed(Add) => together(),
        Op::Binary(Sub | SaturatingSub | Div | DivCeil | Shr, _) | Op::Signed(_) => opposed(),
        Op::Binary(Rem | Pow | And | Or | Xor | Gcd | Lcm, _)
        | Op::Unary(Unary::CountOnes | Unary::TrailingZeros, _) => None,
        Op::Unary(Unary::Log2 | Unary::Sqrt | Unary::NextPowerOfTwo, _)
        | Op::Chain { .. }
        | Op::Fit(..) => together(),
        Op::Sum(_) | Op::Max(_) | Op::Times(_) | Op::Barrel(_) | Op::Site(_) | Op::Written(_) => {
            together()
        }
        Op::ToFloat | Op::Amount(_) | Op::Pending(Pending::Adapt(_)) => together(),
        Op::Enter(_) => Some(Fixed),
        Op::Require(_) => Some(Fixed),
        Op::Less => opposed().map(Direction::reversed),
        Op::Not => Some(operands[0].reversed()),
        Op::Equal if node.args[1].is_zero() => Some(operands[0].reversed()),
        Op::Guard(_) => guarded(node, operands[0], operands[1]),
        Op::If if operands[0] == Fixed => match operands[1].with(operands[2]) {
            None => Some(Either),
            both => both,
        },
        Op::If if node.args[2].is_zero() || node.args[2].op == Op::Bool(false) => {
            guarded(node, operands[0], operands[1])
        }
        Op::If if operands[1..] != [Fixed; 2] => None,
        Op::If if node.args[1].is_zero() => Some(operands[0].reversed()),
        Op::If => Some(Either),
        // The same sum of a moving body.
        Op::Series(..) | Op::Loop(_, Combine::Sum | Combine::Max, _)
            if operands[..2] == [Fixed; 2] =>
        {
            Some(operands[2])
        }
        // A fixed body, which is never negative, over more and more trips.
        Op::Series(_, _, NumberKind::Integer) if operands[0] == Fixed && operands[2] == Fixed => {
            Some(operands[1])
        }
        // A float's factor may be negative.
        Op::FloatBinary(FloatBinary::Mul | FloatBinary::Add)
        | Op::FloatBinary(FloatBinary::Div)
            if operands[1] == Fixed =>
        {
            Some(Either)
        }
        Op::FloatBinary(FloatBinary::Mul | FloatBinary::Add) if operands[0] == Fixed => {
            Some(Either)
        }
        Op::Equal
        | Op::AsNumber
        | Op::FloatBinary(_)
        | Op::FloatUnary(_)
        | Op::FloatTest(_)
        | Op::ToInteger(_) => None,
        Op::Series(..)
        | Op::Loop(..)
        | Op::While(..)
        | Op::LetMut(_)
        | Op::Store(_)
        | Op::Apply(_)
        | Op::Call(..) => None,
        Op::List(_)
        | Op::Repeat
        | Op::Tuple
        | Op::Record(_)
        | Op::Field(_)
        | Op::Len
        | Op::Item(_)
        | Op::Slice(_) => None,
        Op::Pending(_) => None,
        Op::Int(_)
        | Op::Float(_)
        | Op::Bool(_)
        | Op::Text(_)
        | Op::Constant(_)
        | Op::Load(_)
        | Op::Trip(_)
        | Op::Let(_) => {
            unreachable!("these have no operand that moves")
        }
    }
}

/// A value that counts only where a condition holds, and is 0 elsewhere.
///
/// The trips at which the condition changes are no ends of the range. So a value that moves must
/// not be able to fail there, and may only do what fails as it grows: add and multiply.
fn guarded(node: &Node, condition: Direction, value: Direction) -> Option<Direction> {
    let may_fail_early = |op: &Op| {
        matches!(
            op,
            Op::Binary(Sub | Div | DivCeil, Aside(Some(_)))
                | Op::Unary(Unary::Log2, _)
                | Op::Chain { .. }
                | Op::Require(_)
                | Op::Amount(_)
        )
    };
    let is_safe = condition == Fixed || value == Fixed || !node.args[1].any(&may_fail_early);
    let is_signed = node.args[2..]
        .iter()
        .any(|zero| matches!(zero.op, Op::Float(_)))
        && !node.args[1].any(&|op| matches!(op, Op::Site(_)));
    match (is_safe, is_signed) {
        (false, _) => None,
        (true, true) => (value == Fixed).then_some(Either),
        (true, false) => condition.with(value),
    }
}
