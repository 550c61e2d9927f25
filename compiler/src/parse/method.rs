//! The methods of numbers and lists that a model may call. Any other is a helper's.

use super::{
    arithmetic::{IfNegative, compared, has_minus},
    fold,
    parser::Parser,
    pattern::within,
    refusal::closest,
    typed::{Ty, Typed, bare},
};
use crate::function::{Callee, Lets};
use cyclecast_ir::*;
use quote::ToTokens;
use syn::{Expr, ExprMethodCall, Ident, UnOp};

const UNWRAPS: [&str; 3] = ["unwrap", "expect", "unwrap_or"];

#[derive(Clone, Copy)]
enum Method {
    Binary(Binary),
    Unary(Unary),
    FloatBinary(FloatBinary),
    FloatUnary(FloatUnary),
    NextMultipleOf,
    IsMultipleOf,
    IsPowerOfTwo,
    AbsDiff,
    Clamp,
    Convert,
    Len,
    IsEmpty,
    Contains,
}

/// The operators that are spelt as methods, and the methods that are made of operators.
fn methods() -> impl Iterator<Item = (&'static str, Method)> {
    let operators = (Binary::ALL
        .iter()
        .map(|&it| (it.spelling(), Method::Binary(it))))
    .chain(
        Unary::ALL
            .iter()
            .map(|&it| (it.spelling(), Method::Unary(it))),
    )
    .chain(
        FloatBinary::ALL
            .iter()
            .map(|&it| (it.spelling(), Method::FloatBinary(it))),
    )
    .chain(
        FloatUnary::ALL
            .iter()
            .map(|&it| (it.spelling(), Method::FloatUnary(it))),
    );
    let operators = operators.filter_map(|(spelling, method)| match spelling {
        Spelling::Method(name) => Some((name, method)),
        Spelling::Symbol(_) => None,
    });
    operators.chain([
        ("div_euclid", Method::Binary(Binary::Div)),
        ("rem_euclid", Method::Binary(Binary::Rem)),
        ("next_multiple_of", Method::NextMultipleOf),
        ("is_multiple_of", Method::IsMultipleOf),
        ("is_power_of_two", Method::IsPowerOfTwo),
        ("abs_diff", Method::AbsDiff),
        ("clamp", Method::Clamp),
        ("into", Method::Convert),
        ("from", Method::Convert),
        ("len", Method::Len),
        ("is_empty", Method::IsEmpty),
        ("contains", Method::Contains),
    ])
}

/// Whether a call of this name is never a helper's.
pub fn is_built_in(name: &str) -> bool {
    methods().any(|(known, _)| known == name)
}

impl Method {
    /// How many arguments it takes besides the receiver.
    fn arity(self) -> usize {
        use Method::*;
        match self {
            Unary(_) | FloatUnary(_) | IsPowerOfTwo | Convert | Len | IsEmpty => 0,
            Binary(_) | FloatBinary(_) | NextMultipleOf | IsMultipleOf | AbsDiff | Contains => 1,
            Clamp => 2,
        }
    }
}

impl Parser<'_> {
    pub(super) fn method_call(&mut self, it: &ExprMethodCall) -> Typed {
        if fold::is_fold(it) {
            return self.fold(it);
        }
        self.method(&it.method, &it.receiver, it.args.iter().collect(), it)
    }

    pub(super) fn method(
        &mut self,
        name: &Ident,
        receiver: &Expr,
        arguments: Vec<&Expr>,
        whole: &dyn ToTokens,
    ) -> Typed {
        let wants_float = std::mem::take(&mut self.wants_float);
        let word = name.to_string();
        let Some((_, method)) = methods().find(|(known, _)| *known == word) else {
            return self.helper_call(name, receiver, &arguments, whole);
        };
        if arguments.len() != method.arity() {
            let count = ["no argument", "one argument", "two arguments"][method.arity()];
            return self.refuse(name, whole, format!("`{name}` takes {count}"));
        }
        let mut lets = Lets::default();
        let Typed { node, ty } = match method {
            Method::Len => Ty::Integer.of_node(Op::Len.of([self.place(receiver).node])),
            Method::IsEmpty => {
                Ty::Bool.of_node(!Op::Len.of([self.place(receiver).node]).is_positive())
            }
            Method::Convert => match self.value(receiver) {
                value if wants_float || value.ty == Ty::Float => {
                    Ty::Float.of_node(self.cast_to_float(value, receiver))
                }
                value => Ty::Integer.of_node(self.cast_to_integer(value, receiver)),
            },
            Method::Contains => self.contains(receiver, arguments[0], &mut lets),
            Method::Clamp => self.clamp([receiver, arguments[0], arguments[1]], whole, &mut lets),
            Method::Binary(Binary::Max) => {
                let operands =
                    [receiver, arguments[0]].map(|operand| (self.at_least_zero(operand), operand));
                self.on_numbers(Binary::Max, operands, whole)
            }
            Method::Binary(Binary::Min) => {
                let operands =
                    [receiver, arguments[0]].map(|operand| (self.expression(operand), operand));
                self.on_numbers(Binary::Min, operands, whole)
            }
            Method::Binary(operator) => {
                let operands = [receiver, arguments[0]].map(|operand| self.integer(operand));
                Ty::Integer.of_node(self.integer_method(operator, operands, whole, &mut lets))
            }
            Method::Unary(operator) => {
                let operand = self.integer(receiver);
                let check = operator
                    .failure()
                    .map(|(kind, what)| self.fault_in(kind, whole, what));
                Ty::Integer.of_node(Op::Unary(operator, Aside(check)).of([operand]))
            }
            Method::FloatBinary(FloatBinary::Powi) => {
                Ty::Float.of_node(self.powi(receiver, arguments[0]))
            }
            Method::FloatBinary(operator) => {
                self.refuse_in_const(name, operator.needs_std());
                Ty::Float.of_node(
                    Op::FloatBinary(operator).of([receiver, arguments[0]].map(|it| self.float(it))),
                )
            }
            Method::FloatUnary(operator) => {
                self.refuse_in_const(name, operator.needs_std());
                Ty::Float.of_node(Op::FloatUnary(operator).of([self.float(receiver)]))
            }
            Method::IsPowerOfTwo => {
                let ones = Op::Unary(Unary::CountOnes, Check::NONE).of([self.integer(receiver)]);
                Ty::Bool.of_node(Op::Equal.of([ones, 1.into()]))
            }
            Method::NextMultipleOf => {
                let [number, unit] = self.two_atoms([receiver, arguments[0]], &mut lets);
                let multiples = self.on_integers(Binary::DivCeil, [number, unit.clone()], whole);
                Ty::Integer.of_node(self.on_integers(Binary::Mul, [multiples, unit], whole))
            }
            Method::IsMultipleOf => {
                let [number, unit] = self.two_atoms([receiver, arguments[0]], &mut lets);
                let remainder = unit
                    .is_positive()
                    .choose(Binary::Rem.of(number.clone(), unit), number);
                Ty::Bool.of_node(Op::Equal.of([remainder, 0.into()]))
            }
            Method::AbsDiff => {
                let [a, b] = self.two_atoms([receiver, arguments[0]], &mut lets);
                let above = Binary::SaturatingSub.of(a.clone(), b.clone());
                Ty::Integer.of_node(Binary::Add.of(above, Binary::SaturatingSub.of(b, a)))
            }
        };
        ty.of_node(lets.around(node).at(self.span(name.span())))
    }

    /// Two integers that will each be mentioned more than once.
    fn two_atoms(&mut self, operands: [&Expr; 2], lets: &mut Lets) -> [Node; 2] {
        operands.map(|operand| {
            let number = self.integer(operand);
            self.atom(number, lets, "number")
        })
    }

    /// An operand of `max`, where a negative difference can be taken for 0.
    fn at_least_zero(&mut self, operand: &Expr) -> Typed {
        match has_minus(operand) {
            true => self.nested(operand, |parser| {
                parser.chain(operand, IfNegative::GiveZero)
            }),
            false => self.expression(operand),
        }
    }

    fn integer_method(
        &mut self,
        operator: Binary,
        [left, right]: [Node; 2],
        whole: &dyn ToTokens,
        lets: &mut Lets,
    ) -> Node {
        // A product has a closed form.
        let (Binary::Pow, Some(exponent @ 2..=4)) = (operator, right.int()) else {
            return self.on_integers(operator, [left, right], whole);
        };
        let base = self.atom(left, lets, "base");
        (1..exponent).fold(base.clone(), |power, _| {
            self.on_integers(Binary::Mul, [power, base.clone()], whole)
        })
    }

    /// Its exponent is an `i32` in Rust, so it may be cast to one, or be negated.
    fn powi(&mut self, base: &Expr, exponent: &Expr) -> Node {
        match bare(exponent) {
            Expr::Cast(it) if super::is_named(&it.ty, &["i32"]) => self.powi(base, &it.expr),
            Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => Op::FloatBinary(FloatBinary::Div)
                .of([Op::Float(1.0).of([]), self.powi(base, &it.expr)]),
            _ => Op::FloatBinary(FloatBinary::Powi).of([
                self.float(base),
                NumberKind::Float.of(self.integer(exponent)),
            ]),
        }
    }

    fn refuse_in_const(&mut self, name: &Ident, needs_std: bool) {
        if needs_std && self.definition.is_const {
            self.errors.at(
                name,
                format!(
                    "Rust cannot evaluate `{name}` in a constant: remove `const` from this function"
                ),
            );
        }
    }

    fn clamp(
        &mut self,
        [value, low, high]: [&Expr; 3],
        whole: &dyn ToTokens,
        lets: &mut Lets,
    ) -> Typed {
        let operands = vec![
            (self.at_least_zero(value), value),
            (self.expression(low), low),
            (self.expression(high), high),
        ];
        let (kind, nodes) = self.alike(operands);
        let nodes: Vec<_> = nodes
            .into_iter()
            .map(|node| self.atom(node, lets, "number"))
            .collect();
        let fault = self.fault_in(
            ErrorKind::Requirement,
            whole,
            "has its minimum above its maximum",
        );
        lets.check(Op::Require(fault).of([compared(kind, FloatTest::AtMost, nodes[1..].to_vec())]));
        let [value, low, high] = [0, 1, 2].map(|at| nodes[at].clone());
        if kind == Some(NumberKind::Integer) {
            return Ty::Integer.of_node(Binary::Min.of(Binary::Max.of(value, low), high));
        }
        // Unlike `min` and `max`, this keeps a NaN.
        let below =
            |a: &Node, b: &Node| compared(kind, FloatTest::Less, vec![a.clone(), b.clone()]);
        let clamped = below(&value, &low).choose(low, below(&high, &value).choose(high, value));
        kind.map_or(Ty::Unknown, Ty::from).of_node(clamped)
    }

    fn contains(&mut self, receiver: &Expr, value: &Expr, lets: &mut Lets) -> Typed {
        let Expr::Range(range) = bare(receiver) else {
            let item = Ident::new("__item", proc_macro2::Span::mixed_site());
            return self.fold(&syn::parse_quote!((#receiver).iter().any(|#item| #item == #value)));
        };
        let mut operands = vec![(self.subject(value), value)];
        operands.extend(
            [&range.start, &range.end]
                .into_iter()
                .flatten()
                .map(|end| (self.expression(end), &**end)),
        );
        let (kind, nodes) = self.alike(operands);
        let mut nodes = nodes.into_iter();
        let value = self.atom(
            nodes.next().expect("the value is the first"),
            lets,
            "number",
        );
        let ends = [&range.start, &range.end].map(|end| end.as_ref().and_then(|_| nodes.next()));
        Ty::Bool.of_node(within(kind, value, ends, range.limits))
    }

    /// A method of a struct or an enum, which only linking can find.
    fn helper_call(
        &mut self,
        name: &Ident,
        receiver: &Expr,
        arguments: &[&Expr],
        whole: &dyn ToTokens,
    ) -> Typed {
        let word = name.to_string();
        // The mistake is the call that gives an `Option`.
        if UNWRAPS.contains(&&*word)
            && let Expr::MethodCall(it) = bare(receiver)
            && (way_around(&it.method.to_string(), &it.receiver).is_some()
                || matches!(&*it.method.to_string(), "first" | "last" | "get"))
        {
            let way_out = way_around(&it.method.to_string(), &it.receiver);
            let way_out = way_out.unwrap_or("index the list, as in `list[list.len() - 1]`".into());
            let message = format!("a model has no method `{}` here: {way_out}", it.method);
            return self.refuse(&it.method, whole, message);
        }
        let way_out = way_around(&word, receiver);
        let receiver = way_out.is_none().then(|| self.place(receiver));
        let Some(receiver) = receiver.filter(|it| it.ty.is_unknown() || it.ty == Ty::Other) else {
            let way_out = way_out.unwrap_or_else(|| match closest(&word, methods().map(|(known, _)| known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "write it with the operators that there are, or call it from an `#[opaque]` function".to_owned(),
            });
            return self.refuse(
                name,
                whole,
                format!("a model has no method `{name}` here: {way_out}"),
            );
        };
        let callee = self.callee_id(Callee::Method(
            name.clone(),
            receiver.node.clone(),
            arguments.len(),
        ));
        let arguments: Vec<_> = arguments
            .iter()
            .map(|argument| self.argument(argument))
            .collect();
        let call = Op::Apply(callee).of([receiver.node].into_iter().chain(arguments));
        Ty::Unread.of_node(call.at(self.span(name.span())))
    }
}

/// What to write in place of a method that Rust has, and a model does not.
fn way_around(method: &str, receiver: &Expr) -> Option<String> {
    let is_unchecked = ["checked_", "wrapping_", "overflowing_"].map(|it| method.starts_with(it));
    Some(match method {
        "checked_sub" => {
            "write `a - b` to fail below 0, or `a.saturating_sub(b)` to stop there".into()
        }
        _ if is_unchecked.contains(&true) => {
            "its arithmetic is always checked, so use the plain operator".into()
        }
        "find" | "position" if fold::is_iterator(receiver) => {
            "for the first number that passes, write `.filter(..).min()`".into()
        }
        _ if fold::is_iterator(receiver) => fold::FOLDS.into(),
        _ if UNWRAPS.contains(&method) => {
            "it follows only the `min()` or `max()` of a list or a range".into()
        }
        "leading_zeros" => "its integers have no width, so use `ilog2`".into(),
        "iter" => format!("loop over the list with `for`, or fold it. {}", fold::FOLDS),
        "map" if matches!(bare(receiver), Expr::Array(_)) => {
            "write out the items, or go through them with `.iter().map(..)`".into()
        }
        _ => return None,
    })
}
