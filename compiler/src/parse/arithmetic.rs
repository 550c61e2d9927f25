//! Operators and casts. Each works on integers, on floats, or on numbers whose kind is not known yet.

use super::{
    expression::MAX_DEPTH,
    parser::Parser,
    text::text,
    typed::{Ty, Typed, as_saturating_sub, bare, is_foreign_integer, is_named},
};
use cyclecast_ir::*;
use quote::ToTokens;
use syn::{BinOp, Expr, ExprBinary, ExprCast, Token, Type, UnOp, spanned::Spanned};

/// What a chain of `+` and `-` does if its total is negative.
#[derive(Clone, Copy, PartialEq)]
pub enum IfNegative {
    Fail,
    /// As under `.max(..)`, where that makes no difference to the result.
    GiveZero,
}

/// The operator of a `+` or a `-`, and its two sides.
fn additive(expr: &Expr) -> Option<(Binary, [&Expr; 2])> {
    let Expr::Binary(it) = bare(expr) else {
        return None;
    };
    let operator = operator(it.op).filter(|it| matches!(it, Binary::Add | Binary::Sub))?;
    Some((operator, [&it.left, &it.right]))
}

/// Each term of a chain of `+` and `-`, and whether a minus stands over it.
fn terms(expr: &Expr) -> Vec<(&Expr, bool)> {
    let (mut pending, mut terms) = (vec![(expr, false)], Vec::new());
    while let Some((expr, minus)) = pending.pop() {
        match additive(expr) {
            Some((operator, [left, right])) => {
                pending.extend([(right, minus || operator == Binary::Sub), (left, minus)])
            }
            None => terms.push((expr, minus)),
        }
    }
    terms
}

pub fn has_minus(expr: &Expr) -> bool {
    terms(expr).iter().any(|&(_, minus)| minus)
}

/// Whether it is `a - b - c`, in which no step is negative unless the total is.
fn only_subtracts(mut expr: &Expr) -> bool {
    while let Some((operator, [left, right])) = additive(expr) {
        if operator == Binary::Add || additive(right).is_some() {
            return false;
        }
        expr = left;
    }
    true
}

fn operator(op: BinOp) -> Option<Binary> {
    use BinOp::*;
    Some(match op {
        Add(_) => Binary::Add,
        Sub(_) => Binary::Sub,
        Mul(_) => Binary::Mul,
        Div(_) => Binary::Div,
        Rem(_) => Binary::Rem,
        Shl(_) => Binary::Shl,
        Shr(_) => Binary::Shr,
        BitAnd(_) => Binary::And,
        BitOr(_) => Binary::Or,
        BitXor(_) => Binary::Xor,
        _ => return None,
    })
}

/// The `+` of a `+=`, and so on.
pub fn compound_operator(op: BinOp) -> Option<BinOp> {
    use BinOp::*;
    let span = op.span();
    Some(match op {
        AddAssign(_) => Add(Token![+](span)),
        SubAssign(_) => Sub(Token![-](span)),
        MulAssign(_) => Mul(Token![*](span)),
        DivAssign(_) => Div(Token![/](span)),
        RemAssign(_) => Rem(Token![%](span)),
        ShlAssign(_) => Shl(Token![<<](span)),
        ShrAssign(_) => Shr(Token![>>](span)),
        BitAndAssign(_) => BitAnd(Token![&](span)),
        BitOrAssign(_) => BitOr(Token![|](span)),
        BitXorAssign(_) => BitXor(Token![^](span)),
        _ => return None,
    })
}

impl Parser<'_> {
    /// The value where only a number of this kind will do.
    pub(super) fn as_kind(&mut self, value: Typed, kind: NumberKind, expr: &Expr) -> Node {
        let message = match (&value.ty, kind) {
            (Ty::Bool, _) => "expected a number, found a condition: write `if .. { 1 } else { 0 }`, or `(..) as u64`".to_owned(),
            (Ty::Float, NumberKind::Integer) => {
                "expected an integer, found a float: round it with `.ceil() as u64`, or convert the integers with `as f64`".to_owned()
            }
            (Ty::Integer, NumberKind::Float) if value.node.int().is_some() => format!("expected a float: write `{}.0`", text(expr)),
            (Ty::Integer, NumberKind::Float) => "expected a float, found an integer: convert it with `as f64`".to_owned(),
            _ => return value.number(kind),
        };
        self.refuse(expr, expr, message);
        kind.zero()
    }

    /// Brings numbers to one kind, if that of any is known. One that is a float makes it so.
    pub(super) fn alike(
        &mut self,
        operands: Vec<(Typed, &Expr)>,
    ) -> (Option<NumberKind>, Vec<Node>) {
        let is_any = |test: fn(&Ty) -> bool| operands.iter().any(|(value, _)| test(&value.ty));
        let kind = match () {
            () if is_any(|ty| *ty == Ty::Float) => Some(NumberKind::Float),
            () if is_any(|ty| !ty.is_unknown()) => Some(NumberKind::Integer),
            () => None,
        };
        let nodes = operands.into_iter().map(|(value, expr)| match kind {
            Some(kind) => self.as_kind(value, kind, expr),
            None => value.read().node,
        });
        (kind, nodes.collect())
    }

    pub(super) fn binary(&mut self, expr: &Expr, it: &ExprBinary) -> Typed {
        let span = self.span(it.op.span());
        let Some(operator) = operator(it.op) else {
            return Ty::Bool.of_node(self.relation(it).at(span));
        };
        if has_minus(expr) && !only_subtracts(expr) {
            return self.chain(expr, IfNegative::Fail);
        }
        let left = self.expression(&it.left);
        let right = match &*it.right {
            Expr::Unary(not) if operator == Binary::And && matches!(not.op, UnOp::Not(_)) => {
                self.mask(&left, &not.expr)
            }
            right => self.expression(right),
        };
        let is_bitwise = matches!(operator, Binary::And | Binary::Or | Binary::Xor);
        if is_bitwise && (left.ty == Ty::Bool || right.ty == Ty::Bool) {
            let [left, right] =
                [left, right].map(|flag| flag.read().node.choose(1.into(), 0.into()));
            return Ty::Bool.of_node(operator.of(left, right).is_positive().at(span));
        }
        let Typed { node, ty } =
            self.on_numbers(operator, [(left, &it.left), (right, &it.right)], it);
        ty.of_node(node.at(span))
    }

    /// The `!bits` of `left & !bits`. Only there does `!` of a number not depend on its width.
    fn mask(&mut self, left: &Typed, bits: &Expr) -> Typed {
        let value = self.value(bits);
        if left.ty != Ty::Integer && value.ty != Ty::Integer {
            return Ty::Bool.of_node(!value.node);
        }
        Ty::Integer.of_node(Binary::Xor.of(
            self.as_kind(value, NumberKind::Integer, bits),
            u64::MAX.into(),
        ))
    }

    /// An operation on two numbers of any one kind that has it.
    pub(super) fn on_numbers(
        &mut self,
        operator: Binary,
        operands: [(Typed, &Expr); 2],
        whole: impl ToTokens,
    ) -> Typed {
        let Some(on_floats) = FloatBinary::of(operator) else {
            let operands =
                operands.map(|(value, expr)| self.as_kind(value, NumberKind::Integer, expr));
            return Ty::Integer.of_node(self.on_integers(operator, operands, whole));
        };
        match self.alike(operands.into()) {
            (Some(NumberKind::Float), operands) => {
                Ty::Float.of_node(Op::FloatBinary(on_floats).of(operands))
            }
            (Some(NumberKind::Integer), operands) => {
                let operands = operands.try_into().expect("there were two");
                Ty::Integer.of_node(self.on_integers(operator, operands, whole))
            }
            (None, operands) => Ty::Unknown
                .of_node(Pending::Either(operator, self.check(operator, None, whole)).of(operands)),
        }
    }

    /// An operation, with the check that it needs.
    pub(super) fn on_integers(
        &mut self,
        operator: Binary,
        operands: [Node; 2],
        whole: impl ToTokens,
    ) -> Node {
        // A product has a closed form.
        if let (Binary::Shl, Some(bits @ ..64)) = (operator, operands[1].int()) {
            let [number, _] = operands;
            return self.on_integers(Binary::Mul, [number, (1 << bits).into()], whole);
        }
        Op::Binary(operator, self.check(operator, operands[1].int(), whole)).of(operands)
    }

    fn check(&mut self, operator: Binary, right: Option<u64>, whole: impl ToTokens) -> Check {
        let failure = operator.failure().filter(|&(kind, _)| {
            kind != ErrorKind::DivisionByZero || right.is_none_or(|it| it == 0)
        });
        Aside(failure.map(|(kind, what)| self.fault_in(kind, whole, what)))
    }

    /// A chain of `+` and `-`, of which only the total counts.
    pub(super) fn chain(&mut self, expr: &Expr, if_negative: IfNegative) -> Typed {
        fn joined(
            expr: &Expr,
            terms: &mut impl Iterator<Item = Node>,
            op: fn(Binary) -> Op,
        ) -> Node {
            match additive(expr) {
                Some((operator, sides)) => {
                    op(operator).of(sides.map(|side| joined(side, terms, op)))
                }
                None => terms.next().expect("each term has been read"),
            }
        }
        let terms = terms(expr);
        if terms.len() + self.depth > MAX_DEPTH {
            return self.too_deep(expr);
        }
        let terms = terms
            .into_iter()
            .map(|(term, _)| (self.expression(term), term))
            .collect();
        let (kind, terms) = self.alike(terms);
        let (terms, span) = (&mut terms.into_iter(), self.span(text(expr).span));
        if kind == Some(NumberKind::Float) {
            let op = |operator| {
                Op::FloatBinary(FloatBinary::of(operator).expect("floats add and subtract"))
            };
            return Ty::Float.of_node(joined(expr, terms, op).at(span));
        }
        let negative = (if_negative == IfNegative::Fail)
            .then(|| Aside(self.check(Binary::Sub, None, bare(expr)).fault()));
        let overflow = Aside(self.check(Binary::Add, None, bare(expr)).fault());
        let chain = Op::Chain { negative, overflow }
            .of([joined(expr, terms, Op::Signed)])
            .at(span);
        match kind {
            Some(_) => Ty::Integer.of_node(as_saturating_sub(chain)),
            None => Ty::Unknown.of_node(chain),
        }
    }

    fn relation(&mut self, it: &ExprBinary) -> Node {
        use BinOp::*;
        let (test, is_reversed) = match it.op {
            And(_) => return self.condition(&it.left).and(self.condition(&it.right)),
            Or(_) => return self.condition(&it.left).or(self.condition(&it.right)),
            Eq(_) => return self.equality(it),
            Ne(_) => return !self.equality(it),
            Lt(_) => (FloatTest::Less, false),
            Gt(_) => (FloatTest::Less, true),
            Le(_) => (FloatTest::AtMost, false),
            Ge(_) => (FloatTest::AtMost, true),
            _ => {
                return self
                    .refuse(it.op, it, "an assignment is a statement, and has no value")
                    .node;
            }
        };
        let sides = [&it.left, &it.right].map(|side| (self.expression(side), &**side));
        let (kind, mut sides) = self.alike(sides.into());
        if is_reversed {
            sides.reverse();
        }
        compared(kind, test, sides)
    }

    fn equality(&mut self, it: &ExprBinary) -> Node {
        let sides = [&it.left, &it.right].map(|side| (self.expression(side), &**side));
        if sides.iter().all(|(side, _)| side.ty.kind().is_none()) {
            return Pending::Compare(FloatTest::Equal).of(sides.map(|(side, _)| side.read().node));
        }
        if sides.iter().any(|(side, _)| side.ty == Ty::Bool) {
            return self
                .refuse(it.op, it, "this compares a number with a condition")
                .node;
        }
        let (kind, sides) = self.alike(sides.into());
        compared(kind, FloatTest::Equal, sides)
    }

    pub(super) fn cast(&mut self, it: &ExprCast) -> Typed {
        if is_foreign_integer(&it.ty) || is_named(&it.ty, &["f32", "bool", "char"]) {
            let message = "a model's numbers are unsigned integers of at most 64 bits, and `f64`: cast to one of those";
            return self.refuse(&it.ty, it, message);
        }
        let (value, span) = (self.value(&it.expr), self.span(it.as_token.span));
        if is_named(&it.ty, &["f64"]) {
            return Ty::Float.of_node(self.cast_to_float(value, &it.expr).at(span));
        }
        let integer = self.cast_to_integer(value, &it.expr);
        Ty::Integer.of_node(self.fit(integer, &it.ty, &it.expr).at(span))
    }

    /// A number of either kind as a float.
    pub(super) fn cast_to_float(&mut self, value: Typed, written: &Expr) -> Node {
        let span = value.node.span.0;
        match value.ty {
            Ty::Float => value.node,
            Ty::Bool => self.as_kind(value, NumberKind::Float, written),
            _ => Op::ToFloat.of([value.read().node]).at(span),
        }
    }

    /// A number, a condition or a variant as an integer.
    pub(super) fn cast_to_integer(&mut self, value: Typed, written: &Expr) -> Node {
        let span = value.node.span.0;
        let mut fault = || {
            self.fault_in(
                ErrorKind::Narrowing,
                written,
                "is NaN, negative or too large for an integer",
            )
        };
        match value.ty {
            Ty::Integer => value.node,
            Ty::Bool => value.node.choose(1.into(), 0.into()),
            Ty::Float => Op::ToInteger(fault()).of([value.node]).at(span),
            _ => Pending::Cast(fault()).of([value.node]).at(span),
        }
    }

    /// Checks that an integer fits a type.
    pub(super) fn fit(&mut self, number: Node, ty: &Type, written: &Expr) -> Node {
        if is_named(ty, &["u64"]) || matches!(ty, Type::Infer(_)) {
            return number;
        }
        let fault = self.fault_in(
            ErrorKind::Narrowing,
            written,
            &format!("does not fit `{}`", text(ty)),
        );
        let span = number.span.0;
        Op::Fit(self.type_id(ty), Aside(fault))
            .of([number])
            .at(span)
    }
}

/// A comparison of two numbers of a kind.
pub fn compared(kind: Option<NumberKind>, test: FloatTest, sides: Vec<Node>) -> Node {
    match (kind, test) {
        (None, _) => Pending::Compare(test).of(sides),
        (Some(NumberKind::Float), _) => Op::FloatTest(test).of(sides),
        (Some(NumberKind::Integer), FloatTest::Less) => Op::Less.of(sides),
        (Some(NumberKind::Integer), FloatTest::AtMost) => !Op::Less.of(sides.into_iter().rev()),
        (Some(NumberKind::Integer), FloatTest::Equal) => Op::Equal.of(sides),
    }
}
