//! Arithmetic on floats, which gives the same bits as Rust's.

use super::{
    code::{Code, Precedence},
    writer::Writer,
};
use crate::description::{FaultId, FloatBinary, FloatTest, FloatUnary, Node, Type};

impl Code {
    /// An integer or an `f32` as a `double`.
    pub fn as_float(&self) -> Self {
        match self.number() {
            _ if self.ty == Type::Float => self.clone(),
            Some(number) => Self::float(number as f64),
            None => Self::call("double", Type::Float, &[self]),
        }
    }

    pub fn is_positive_literal(&self) -> bool {
        self.is_literal() && self.text.parse().is_ok_and(|float: f64| float > 0.0)
    }

    pub fn float_binary(&self, operator: FloatBinary, right: &Self) -> Self {
        let (left, right) = (&self.as_float(), &right.as_float());
        let call = |function| Self::call(function, Type::Float, &[left, right]);
        let infix =
            |precedence| left.infix(operator.spelling().text(), right, precedence, Type::Float);
        match operator {
            FloatBinary::Add | FloatBinary::Sub => infix(Precedence::Sum),
            // A division by a power of two is compiled as a product.
            FloatBinary::Mul | FloatBinary::Div => {
                Self::call("rounded", Type::Float, &[&infix(Precedence::Product)])
            }
            FloatBinary::Rem => call("float_rem"),
            FloatBinary::Min => call("float_min"),
            FloatBinary::Max => call("float_max"),
            FloatBinary::Powi => call("float_powi"),
            FloatBinary::Powf => call("std::pow"),
        }
    }

    pub fn float_unary(&self, operator: FloatUnary) -> Self {
        let float = &self.as_float();
        let function = match operator {
            FloatUnary::Neg => {
                let text = format!("-{}", float.at(Precedence::Postfix));
                return Self::of(text, Type::Float, [float]).binding(Precedence::Prefix);
            }
            FloatUnary::Abs => "float_abs",
            FloatUnary::Ceil => "float_ceil",
            FloatUnary::Floor => "float_floor",
            FloatUnary::Round => "float_round",
            FloatUnary::Sqrt => "std::sqrt",
            FloatUnary::Ln => "std::log",
            FloatUnary::Log2 => "std::log2",
            FloatUnary::Exp => "std::exp",
        };
        Self::call(function, Type::Float, &[float])
    }

    pub fn float_test(&self, test: FloatTest, right: &Self) -> Self {
        self.infix(
            test.spelling().text(),
            right,
            Precedence::Comparison,
            Type::Bool,
        )
    }
}

impl Writer<'_> {
    pub fn float_binary_of(&mut self, operator: FloatBinary, nodes: &[Node]) -> Code {
        let [left, right] = self.pair(nodes);
        left.float_binary(operator, &right)
    }

    /// A float, after a check that a function of the support code holds of it.
    pub fn tested_float(&mut self, node: &Node, test: &str, fault: FaultId, name: &str) -> Code {
        let float = self.value(node, Some(name)).as_float();
        let float = self.simple(name, float);
        let passes = Code::call(test, Type::Bool, &[&float]);
        self.fail_if(passes.negated(), self.message(fault));
        float
    }
}
