//! A C++ expression, and what is known of its value.
//!
//! No such expression can fail or assign, so the order in which C++ evaluates operands is of no account.

use crate::{
    description::{Interval, Type},
    export::text,
};
use itertools::Itertools;

/// The type of a literal, or of a choice among narrow numbers. It may be `int` in C++.
pub const UNTYPED: Type = Type::Number {
    name: "{integer}",
    max: u64::MAX,
};

/// How tightly an expression holds together, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Choice,
    Or,
    And,
    Comparison,
    /// Shifts and bitwise operators, which always get brackets.
    Bits,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// How long what an expression refers to lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// It is computed.
    Temporary,
    /// It is a variable of an inner block, or a part of one.
    Block,
    /// It outlives every use in the function.
    Lasting,
}

/// How two integers are compared.
#[derive(Clone, Copy)]
pub enum Relation {
    Less,
    Equal,
}

/// What an expression is made of, where that is needed later.
#[derive(Clone)]
pub enum Form {
    Other,
    /// A number or a condition that is written out.
    Literal,
    /// An array or a tuple that is written out. It has text only once its type is settled.
    Parts(Vec<Code>),
    /// The relation holds, or with `false` it does not.
    Comparison(Relation, bool, Box<[Code; 2]>),
    Not(Box<Code>),
    And(Box<[Code; 2]>),
    Or(Box<[Code; 2]>),
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub precedence: Precedence,
    pub ty: Type,
    /// Where it lies, if it is an integer, a condition or a variant. Else where all those in it lie.
    pub range: Interval,
    /// Whether it is a `Checked` that nobody has looked at yet. The range holds unless it overflows.
    pub may_overflow: bool,
    /// Whether it is 0 or a power of two.
    pub is_one_bit: bool,
    /// Whether it mentions a variable that is assigned to.
    pub is_mutable: bool,
    pub storage: Storage,
    pub form: Form,
}

/// Every value of a type.
pub fn range_of(ty: &Type) -> Interval {
    match ty {
        Type::Number { name, max } if name.starts_with('u') => Interval::new(0, *max),
        Type::Bool => Interval::FLAG,
        Type::Enum { variants, .. } => {
            let numbers = variants.iter().map(|it| Interval::point(it.number));
            numbers.reduce(Interval::hull).unwrap_or(Interval::ANY)
        }
        _ => Interval::ANY,
    }
}

impl Code {
    /// A name, or something else that needs no brackets.
    pub fn new(text: impl Into<String>, ty: Type) -> Self {
        Self {
            text: text.into(),
            precedence: Precedence::Postfix,
            range: range_of(&ty),
            ty,
            may_overflow: false,
            is_one_bit: false,
            is_mutable: false,
            storage: Storage::Temporary,
            form: Form::Other,
        }
    }

    /// An expression that mentions others.
    pub fn of<'a>(text: String, ty: Type, operands: impl IntoIterator<Item = &'a Self>) -> Self {
        Self {
            is_mutable: operands.into_iter().any(|operand| operand.is_mutable),
            ..Self::new(text, ty)
        }
    }

    pub fn call(function: &str, ty: Type, arguments: &[&Self]) -> Self {
        let list = arguments.iter().map(|it| &it.text).join(", ");
        Self::of(format!("{function}({list})"), ty, arguments.iter().copied())
    }

    pub fn infix(&self, sign: &str, right: &Self, precedence: Precedence, ty: Type) -> Self {
        use Precedence::*;
        let (for_left, for_right) = match precedence {
            Sum => (Sum, Product),
            Product => (Product, Prefix),
            Comparison => (Sum, Sum),
            And => (And, And),
            // Compilers warn of `&&` inside `||` with no brackets.
            Or => (
                if self.precedence == Or {
                    Or
                } else {
                    Comparison
                },
                Comparison,
            ),
            Choice | Bits | Prefix | Postfix => (Prefix, Prefix),
        };
        let text = format!("{} {sign} {}", self.at(for_left), right.at(for_right));
        Self::of(text, ty, [self, right]).binding(precedence)
    }

    pub fn integer(number: u64) -> Self {
        Self {
            is_one_bit: number.is_power_of_two(),
            ..Self::literal(text::integer(number), UNTYPED).within(Interval::point(number))
        }
    }

    pub fn flag(flag: bool) -> Self {
        Self::literal(flag.to_string(), Type::Bool).within(Interval::point(flag.into()))
    }

    pub fn float(float: f64) -> Self {
        let code = Self::literal(text::float(float), Type::Float);
        match float.is_sign_negative() {
            true => code.binding(Precedence::Prefix),
            false => code,
        }
    }

    fn literal(text: String, ty: Type) -> Self {
        Self::new(text, ty).made_of(Form::Literal)
    }

    pub fn binding(self, precedence: Precedence) -> Self {
        Self { precedence, ..self }
    }

    pub fn made_of(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn kept(self, storage: Storage) -> Self {
        Self { storage, ..self }
    }

    /// The same, as a `Checked`.
    pub fn unsettled(self) -> Self {
        Self {
            may_overflow: true,
            ..self
        }
    }

    /// The same, with more known of its range. Only code that never runs can be in neither.
    pub fn within(mut self, other: Interval) -> Self {
        let (low, high) = (
            self.range.low.max(other.low),
            self.range.high.min(other.high),
        );
        if low <= high {
            self.range = Interval::new(low, high);
        }
        self
    }

    /// The text, in brackets if it holds together less tightly than this.
    pub fn at(&self, precedence: Precedence) -> String {
        match self.precedence < precedence {
            true => format!("({})", self.text),
            false => self.text.clone(),
        }
    }

    /// The text, for a declaration that has spelt its type already.
    pub fn initialiser(&self, spelling: &str) -> &str {
        let braces = self.text.strip_prefix(spelling);
        let braces = braces.filter(|it| it.starts_with('{') && it.ends_with('}'));
        braces.unwrap_or(&self.text)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.form, Form::Literal)
    }

    /// Its number, if it is an integer or a condition that is written out.
    pub fn number(&self) -> Option<u64> {
        self.range.as_point().filter(|_| self.is_literal())
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.ty, Type::Number { .. })
    }

    /// Whether it costs nothing to write again.
    pub fn is_simple(&self) -> bool {
        self.is_literal() || self.storage != Storage::Temporary && !self.text.contains(' ')
    }

    /// The same as a `u64`, so that C++ does no arithmetic on it in fewer bits.
    pub fn widened(&self) -> Self {
        match self.ty == Type::U64 {
            true => self.clone(),
            false => Self::call("u64", Type::U64, &[self]).within(self.range),
        }
    }

    /// The same as a `Checked`.
    pub fn as_checked(&self) -> Self {
        match self.may_overflow {
            true => self.clone(),
            false => Self::call("Checked", Type::U64, &[self])
                .within(self.range)
                .unsettled(),
        }
    }
}
