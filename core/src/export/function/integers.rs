//! Arithmetic on integers. An operation has a check only if its operands' ranges let it fail.

use super::{
    code::{Code, Precedence},
    writer::Writer,
};
use crate::description::{
    Aside, Binary, Check, FaultId, FloatBinary, Identity, Interval, Node, NumberKind, Op, Type,
    Unary,
};

/// The operation in C++, on operands for which it does not fail.
fn unchecked(operator: Binary, left: &Code, right: &Code) -> Code {
    use {Binary::*, Precedence::*};
    let call = |function| Code::call(function, Type::U64, &[left, right]);
    let infix = |sign, precedence| {
        // A shift has the type of its left operand alone.
        let is_wide = right.ty == Type::U64 && !matches!(operator, Shl | Shr);
        let left = if is_wide {
            left.clone()
        } else {
            left.widened()
        };
        left.infix(sign, right, precedence, Type::U64)
    };
    let symbol = operator.spelling().text();
    // g++ cannot tell that a divisor is a power of two.
    let is_shift = right.is_one_bit && right.range.as_point().is_none();
    let code = match operator {
        Div if is_shift => call("div_pow2"),
        Rem if is_shift => call("rem_pow2"),
        DivCeil if is_shift => call("div_ceil_pow2"),
        Add | Sub => infix(symbol, Sum),
        Mul | Div | Rem => infix(symbol, Product),
        Binary::And | Binary::Or | Xor => infix(symbol, Bits),
        Shl | Shr if right.range.high < u64::BITS.into() => infix(symbol, Bits),
        SaturatingSub if left.range.low >= right.range.high => infix("-", Sum),
        Shr => call("shift_right"),
        DivCeil | SaturatingAdd | SaturatingSub | SaturatingMul => call(symbol),
        Min => call("min_of"),
        Max => call("max_of"),
        Gcd => call("gcd_of"),
        Shl | Pow | Lcm => value_or_zero(&checked(operator, left, right)),
    };
    let is_one_bit = match operator {
        Shl | Shr => left.is_one_bit,
        Mul | Div => left.is_one_bit && right.is_one_bit,
        _ => false,
    };
    Code { is_one_bit, ..code }
}

/// An operation that can overflow, as a `Checked`.
fn checked(operator: Binary, left: &Code, right: &Code) -> Code {
    let call = |function| Code::call(function, Type::U64, &[left, right]);
    let infix = |precedence| {
        let left = if right.may_overflow {
            left.clone()
        } else {
            left.as_checked()
        };
        left.infix(operator.spelling().text(), right, precedence, Type::U64)
    };
    let code = match operator {
        Binary::Add => infix(Precedence::Sum),
        Binary::Mul => infix(Precedence::Product),
        Binary::Pow => call("power_of"),
        Binary::Shl => call("shift_left"),
        Binary::Lcm => call("lcm_of"),
        _ => unreachable!("{operator:?} cannot overflow"),
    };
    code.unsettled()
}

/// What Rust makes of an operation that is known not to fail wherever its value matters.
fn value_or_zero(checked: &Code) -> Code {
    Code::call("value_or_zero", Type::U64, &[checked])
}

fn may_overflow(operator: Binary, left: Interval, right: Interval) -> bool {
    use Binary::*;
    match operator {
        Add | Mul | Pow | Shl => operator.apply(left.high, right.high).is_none(),
        Lcm => left.high.checked_mul(right.high).is_none(),
        Sub | Div | Rem | DivCeil | Min | Max | SaturatingAdd | SaturatingSub | SaturatingMul
        | Shr | And | Or | Xor | Gcd => false,
    }
}

/// The result, if the operation need not be carried out.
fn identity(operator: Binary, left: &Code, right: &Code) -> Option<Code> {
    let is_settled = !left.may_overflow && !right.may_overflow;
    let is_less = |a: &Code, b: &Code| is_settled && a.range.high <= b.range.low;
    let identity = match operator {
        Binary::Min | Binary::Max if is_less(left, right) || is_less(right, left) => {
            let takes_left = is_less(left, right) == (operator == Binary::Min);
            if takes_left {
                Identity::Left
            } else {
                Identity::Right
            }
        }
        _ => operator.identity(left.number(), right.number())?,
    };
    match identity {
        Identity::Left => Some(left.clone()),
        Identity::Right => Some(right.clone()),
        Identity::Number(number) => is_settled.then(|| Code::integer(number)),
    }
}

impl Writer<'_> {
    pub fn binary_of(
        &mut self,
        operator: Binary,
        check: Check,
        nodes: &[Node],
        name: Option<&str>,
    ) -> Code {
        if let (Binary::DivCeil, Op::Local(var), Some(fault)) = (operator, nodes[1].op, check.0)
            && self.model.variables[var.index()].is_few
            && self.variables[&var].range.as_point().is_none()
        {
            let [trips, workers] = self.pair(nodes);
            self.fail_if(workers.equal(&Code::integer(0)), self.message(fault));
            let range = operator.interval(trips.range, workers.range);
            return Code::call("share_of", Type::U64, &[&trips, &workers]).within(range);
        }
        let operands = self.operands(nodes).try_into();
        self.binary(
            operator,
            check,
            operands.ok().expect("it has two operands"),
            name,
        )
    }

    pub fn binary(
        &mut self,
        operator: Binary,
        check: Check,
        operands: [Code; 2],
        name: Option<&str>,
    ) -> Code {
        let is_ring = matches!(operator, Binary::Add | Binary::Mul);
        let is_of_total = is_ring && check.0 == Some(FaultId::TOTAL);
        let [left, right] = match is_of_total {
            true => operands,
            false => operands.map(|code| self.settle(code, "subtotal")),
        };
        if let Some(result) = identity(operator, &left, &right) {
            return result;
        }
        let range = operator.interval(left.range, right.range);
        if left.may_overflow
            || right.may_overflow
            || may_overflow(operator, left.range, right.range)
        {
            let word = if operator == Binary::Add {
                "sum"
            } else {
                "product"
            };
            let result = checked(operator, &left, &right).within(range);
            return match check.0 {
                _ if is_of_total => result,
                Some(fault) => self.settle_as(result, name.unwrap_or(word), fault),
                None if is_ring => unchecked(operator, &left, &right),
                None => value_or_zero(&result),
            };
        }
        match operator {
            Binary::Sub => self.difference(left, right, check),
            Binary::Div | Binary::Rem | Binary::DivCeil => {
                self.quotient(operator, [left, right], check)
            }
            _ => unchecked(operator, &left, &right).within(range),
        }
    }

    fn difference(&mut self, mut left: Code, mut right: Code, check: Check) -> Code {
        let range = Binary::Sub.interval(left.range, right.range);
        if self.refined(left.less(&right)).outcome() != Some(false) {
            let Some(fault) = check.0 else {
                // It may wrap in the cost of a loop with no trips.
                return unchecked(Binary::Sub, &left, &right);
            };
            (left, right) = (
                self.simple("minuend", left),
                self.simple("subtrahend", right),
            );
            self.fail_if(left.less(&right), self.message(fault));
        }
        unchecked(Binary::Sub, &left, &right).within(range)
    }

    fn quotient(&mut self, operator: Binary, [left, mut right]: [Code; 2], check: Check) -> Code {
        let (zero, range) = (Code::integer(0), operator.interval(left.range, right.range));
        if right.range.low == 0 {
            right = self.simple("divisor", right);
            let is_zero = right.equal(&zero);
            if let Some(fault) = check.0 {
                self.fail_if(is_zero.clone(), self.message(fault));
            }
            if right.range.high == 0 {
                return zero;
            } else if check.0.is_none() {
                return is_zero.choose(&zero, &unchecked(operator, &left, &right).within(range));
            }
        }
        unchecked(operator, &left, &right).within(range)
    }

    pub fn unary(
        &mut self,
        operator: Unary,
        check: Check,
        node: &Node,
        name: Option<&str>,
    ) -> Code {
        let mut number = self.plain(node);
        if let (Unary::Log2, Some(fault), 0) = (operator, check.0, number.range.low) {
            number = self.simple("number", number);
            self.fail_if(number.equal(&Code::integer(0)), self.message(fault));
        }
        let result = Code::call(operator.function(), Type::U64, &[&number]);
        let range = operator.interval(number.range);
        match (operator, check.0) {
            (Unary::NextPowerOfTwo, _) if operator.apply(number.range.high).is_some() => {
                value_or_zero(&result).within(range)
            }
            (Unary::NextPowerOfTwo, None) => value_or_zero(&result),
            (Unary::NextPowerOfTwo, Some(fault)) => self.settle_as(
                result.within(range).unsettled(),
                name.unwrap_or("power"),
                fault,
            ),
            (Unary::Log2 | Unary::Sqrt | Unary::CountOnes | Unary::TrailingZeros, _) => {
                result.within(range)
            }
        }
    }

    /// Costs that add up, from the first to the last.
    pub fn sum(&mut self, terms: &[Node], kind: NumberKind) -> Code {
        let mut sum = [self.operand(&kind.zero())];
        for term in terms {
            let term = self.after(&mut sum, |writer| writer.operand(term));
            let left = self.shortened(sum[0].clone());
            sum[0] = match kind {
                NumberKind::Integer => self.binary(Binary::Add, Check::TOTAL, [left, term], None),
                // Only a -0.0 is changed by adding it to 0.0, and this sum is never one.
                NumberKind::Float if term.text == "0.0" => left,
                NumberKind::Float if left.text == "0.0" && term.is_positive_literal() => term,
                NumberKind::Float => left.float_binary(FloatBinary::Add, &term),
            };
        }
        let [sum] = sum;
        sum
    }

    /// A chain of `+` and `-`, of which only the total must fit.
    pub fn chain(&mut self, tree: &Node, negative: Option<FaultId>, overflow: FaultId) -> Code {
        let (mut nodes, mut signs) = (Vec::new(), Vec::new());
        flatten(tree, Binary::Add, &mut nodes, &mut signs);
        let terms = self.plain_operands(&nodes);
        let of_sign = |wanted| {
            let terms = terms
                .iter()
                .zip(&signs)
                .filter(|&(_, &sign)| sign == wanted);
            terms
                .map(|(term, _)| term)
                .try_fold(Code::integer(0), |sum, term| {
                    let range = Binary::Add.interval(sum.range, term.range);
                    let add = || unchecked(Binary::Add, &sum, term).within(range);
                    (!may_overflow(Binary::Add, sum.range, term.range))
                        .then(|| identity(Binary::Add, &sum, term).unwrap_or_else(add))
                })
        };
        if let (Some(added), Some(taken)) = (of_sign(Binary::Add), of_sign(Binary::Sub)) {
            let operator = negative.map_or(Binary::SaturatingSub, |_| Binary::Sub);
            return self.binary(operator, Aside(negative), [added, taken], None);
        }

        let first = Code::call("i128", Type::U64, &[&terms[0]]);
        let total = terms
            .iter()
            .zip(signs)
            .skip(1)
            .fold(first, |total, (term, sign)| {
                total.infix(sign.spelling().text(), term, Precedence::Sum, Type::U64)
            });
        let exact = self.variable("exact", Type::U64);
        let name = &exact.text;
        self.set(&exact, format!("const i128 {name} = {}", total.text));
        let test = |text| Code::new(text, Type::Bool).binding(Precedence::Comparison);
        self.fail_if(test(format!("{name} > UINT64_MAX")), self.message(overflow));
        match negative {
            Some(fault) => {
                self.fail_if(test(format!("{name} < 0")), self.message(fault));
                Code::new(format!("u64({name})"), Type::U64)
            }
            None => Code::new(format!("u64({name} < 0 ? 0 : {name})"), Type::U64),
        }
    }

    /// A value, after a check that it fits a type if that is an integer.
    pub fn fitted(&mut self, code: Code, ty: &Type, message: String, name: Option<&str>) -> Code {
        let name = name.unwrap_or("number");
        let code = self.settle(code, name);
        match *ty {
            Type::Number { max, .. } if code.range.high > max => {
                let code = self.simple(name, code);
                self.fail_if(Code::integer(max).less(&code), message);
                // A literal that does not fit is never reached, and compilers would warn of it.
                if code.range.low > max {
                    Code::integer(0)
                } else {
                    code.within(Interval::new(0, max))
                }
            }
            _ => code,
        }
    }
}

/// The terms of a chain in order, and whether each is added or taken away.
fn flatten(node: &Node, sign: Binary, terms: &mut Vec<Node>, signs: &mut Vec<Binary>) {
    if let Op::Signed(operator) = node.op {
        flatten(&node.args[0], sign, terms, signs);
        let product = if operator == sign {
            Binary::Add
        } else {
            Binary::Sub
        };
        flatten(&node.args[1], product, terms, signs);
    } else {
        terms.push(node.clone());
        signs.push(sign);
    }
}
