//! Expressions, whose meaning is a value.

use super::{
    attributes,
    parser::Parser,
    result::Tail,
    text::text,
    typed::{Ty, Typed, is_capitalised},
};
use cyclecast_ir::*;
use proc_macro2::{Literal, Span};
use quote::ToTokens;
use syn::{Expr, ExprIndex, ExprPath, Lit, RangeLimits, UnOp, ext::IdentExt, spanned::Spanned};

/// The most expressions that may be open at once. A chain of operators opens one for each.
pub const MAX_DEPTH: usize = 200;

impl Parser<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Typed {
        self.expression(expr).read()
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Node {
        let value = self.expression(expr);
        self.as_kind(value, NumberKind::Integer, expr)
    }

    pub(super) fn float(&mut self, expr: &Expr) -> Node {
        let value = self.expression(expr);
        self.as_kind(value, NumberKind::Float, expr)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Node {
        let value = self.value(expr);
        if value.ty.kind().is_some() {
            let message = format!(
                "expected a condition, found a number: write `{} != 0`",
                text(expr)
            );
            self.errors.at(expr, message);
        }
        value.node
    }

    /// What a field, an item or a pattern is taken from. Those see through references.
    pub(super) fn place(&mut self, expr: &Expr) -> Typed {
        match expr {
            Expr::Paren(it) => self.place(&it.expr),
            Expr::Group(it) => self.place(&it.expr),
            Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => self.place(&it.expr),
            Expr::Reference(it) if it.mutability.is_none() => self.place(&it.expr),
            Expr::Path(it) if it.qself.is_none() => self.path(it),
            _ => self.expression(expr),
        }
    }

    /// Runs `read` unless expressions nest too deep.
    pub(super) fn nested(&mut self, expr: &Expr, read: impl FnOnce(&mut Self) -> Typed) -> Typed {
        if self.depth >= MAX_DEPTH {
            return self.too_deep(expr);
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    pub(super) fn too_deep(&mut self, expr: &Expr) -> Typed {
        self.refuse(
            expr,
            expr,
            format!(
                "this is more than {MAX_DEPTH} operations deep: split it with `let` or `cost!`"
            ),
        )
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Typed {
        self.no_attributes(attributes::of(expr));
        let outer = self.wants_float;
        self.wants_float &= matches!(
            expr,
            Expr::Paren(_)
                | Expr::Group(_)
                | Expr::Block(_)
                | Expr::If(_)
                | Expr::Match(_)
                | Expr::MethodCall(_)
        );
        let value = self.nested(expr, |parser| parser.operation(expr));
        self.wants_float = outer;
        value
    }

    fn operation(&mut self, expr: &Expr) -> Typed {
        match expr {
            Expr::Paren(it) => self.expression(&it.expr),
            Expr::Group(it) => self.expression(&it.expr),
            Expr::Lit(it) => self.literal(&it.lit),
            // A helper holds its `self` by reference, however it is declared.
            Expr::Path(it) if it.path.is_ident("self") && self.takes_self_by_value() => self.path(it).followed(self.span(it.span())),
            Expr::Path(it) if it.qself.is_none() => self.path(it),
            Expr::Binary(it) => self.binary(expr, it),
            Expr::Unary(it) => match it.op {
                UnOp::Not(token) => Ty::Bool.of_node((!self.condition(&it.expr)).at(self.span(token.span))),
                UnOp::Deref(token) => self.expression(&it.expr).followed(self.span(token.span)),
                _ => match self.expression(&it.expr) {
                    Typed { ty: Ty::Integer, .. } => self.refuse(it.op, it, "a model's integers are never negative: subtract from a larger one"),
                    value => Ty::Float.of_node(Op::FloatUnary(FloatUnary::Neg).of([value.float()])),
                },
            },
            Expr::Reference(it) => match it.mutability {
                Some(token) => self.refuse(token, it, "a model lends nothing mutably: assign to a `let mut`, or let a helper return the new value"),
                None => self.expression(&it.expr).borrowed(self.span(it.and_token.span)),
            },
            Expr::Field(it) => {
                let base = self.place(&it.base);
                self.field(base, &it.member)
            }
            Expr::Index(it) => self.index(it),
            Expr::Cast(it) => self.cast(it),
            Expr::Tuple(it) if !it.elems.is_empty() => {
                let parts = it.elems.iter().map(|part| self.value(part));
                let (nodes, types): (Vec<_>, _) = parts.map(|part| (part.node, part.ty)).unzip();
                let ty = Ty::Tuple(types);
                if ty.parts() > MAX_TUPLE_PARTS {
                    return self.refuse(it, it, format!("this tuple has more than {MAX_TUPLE_PARTS} parts: use a struct or a list"));
                }
                ty.of_node(Op::Tuple.of(nodes).at(self.span(it.paren_token.span.join())))
            }
            Expr::Array(it) => self.list(it, Self::list_item),
            Expr::Repeat(it) => self.repeated(it, Self::list_item),
            Expr::Struct(it) => self.record(it),
            Expr::Block(it) => self.value_block(&it.block, Tail::Operand),
            Expr::If(it) => self.value_if(it, Tail::Operand),
            Expr::Match(it) => self.arms(it, Self::value),
            Expr::Call(it) => self.call(it),
            Expr::MethodCall(it) => self.method_call(it),
            Expr::Macro(it) if it.mac.path.is_ident("matches") => self.matches(&it.mac),
            Expr::Macro(it) if it.mac.path.is_ident("cfg") => Ty::Bool.of_node(self.constant(expr.clone()).node),
            Expr::Macro(it) => self.unknown_macro(&it.mac, &text(&it.mac.path).whole),
            _ => self.unsupported(expr),
        }
    }

    fn takes_self_by_value(&self) -> bool {
        let receiver = self
            .signature
            .receiver()
            .map(|it| it.to_token_stream().to_string());
        receiver.is_some_and(|written| !written.contains('&'))
    }

    fn literal(&mut self, literal: &Lit) -> Typed {
        let float = |digits: &str, suffix: &str| {
            let float = digits.parse::<f64>().ok().filter(|it| it.is_finite())?;
            Some(match suffix {
                "f32" => Ty::Other.of_node(
                    Op::Float(f64::from(float as f32))
                        .of([])
                        .adapted(Adapter::Untyped),
                ),
                _ => Ty::Float.of_node(Op::Float(float).of([])),
            })
        };
        let value = match literal {
            Lit::Int(it) if it.suffix().starts_with('f') => float(it.base10_digits(), it.suffix()),
            Lit::Float(it) => float(it.base10_digits(), it.suffix()),
            Lit::Int(it) => it
                .base10_parse::<u64>()
                .ok()
                .map(|number| Ty::Integer.of_node(number.into())),
            Lit::Bool(flag) => Some(Ty::Bool.of_node(flag.value.into())),
            Lit::Str(it) => Some(
                Ty::Other.of_node(Op::Text(self.word_id(it.value(), it.token().into())).of([])),
            ),
            _ => None,
        };
        match value {
            Some(Typed { node, ty }) => ty.of_node(node.at(self.span(literal.span()))),
            None => self.refuse(
                literal,
                literal,
                "a model's numbers are unsigned integers of at most 64 bits, and finite floats",
            ),
        }
    }

    fn path(&mut self, it: &ExprPath) -> Typed {
        if let Some(name) = it.path.get_ident() {
            match self.lookup(name) {
                Some(variable) => return variable,
                None if !is_capitalised(name) => return self.unknown_variable(name),
                None => {}
            }
        }
        self.constant(Expr::Path(ExprPath {
            attrs: Vec::new(),
            ..it.clone()
        }))
    }

    /// A constant, a variant, or another value that only linking knows, such as `cfg!(..)`.
    pub(super) fn constant(&mut self, constant: Expr) -> Typed {
        // Calibration finds a constant by the last name of its path.
        let span = match &constant {
            Expr::Path(it) => it
                .path
                .segments
                .last()
                .map_or(Span::call_site(), |last| last.ident.span()),
            other => text(other).span,
        };
        Ty::Unread.of_node(
            Op::Constant(self.constant_id(constant))
                .of([])
                .at(self.span(span)),
        )
    }

    pub(super) fn member(&mut self, member: &syn::Member) -> Member {
        match member {
            syn::Member::Named(name) => Member {
                name: self.word_id(name.unraw().to_string(), name.clone().into()),
                position: None,
            },
            syn::Member::Unnamed(syn::Index { index, .. }) => Member {
                name: self.word_id(index.to_string(), Literal::u32_unsuffixed(*index).into()),
                position: Some(*index),
            },
        }
    }

    pub(super) fn field(&mut self, base: Typed, member: &syn::Member) -> Typed {
        let (span, member) = (self.span(member.span()), self.member(member));
        let known = match (&base.ty, member.position) {
            (Ty::Tuple(parts), Some(at)) => parts.get(at as usize).cloned(),
            _ => None,
        };
        known
            .unwrap_or(Ty::Unread)
            .of_node(Op::Field(member).of([base.node]).at(span))
    }

    /// A part of a tuple.
    pub(super) fn part(&mut self, whole: &Typed, position: usize) -> Typed {
        let span = self
            .syntax
            .span(whole.node.span.0)
            .unwrap_or_else(Span::call_site);
        self.field(
            whole.clone(),
            &syn::Member::Unnamed(syn::Index {
                index: position as u32,
                span,
            }),
        )
    }

    fn index(&mut self, it: &ExprIndex) -> Typed {
        let list = self.place(&it.expr);
        let check = Aside(Some(self.fault_in(
            ErrorKind::OutOfRange,
            it,
            "is out of range",
        )));
        let Expr::Range(range) = &*it.index else {
            return list.item(self.integer(&it.index), check);
        };
        let start = range
            .start
            .as_ref()
            .map_or(0.into(), |start| self.integer(start));
        let end = match &range.end {
            Some(end) => self.range_end(end, range.limits),
            None => Op::Len.of([list.node.clone()]),
        };
        list.slice([start, end], check)
    }

    /// The first number past a range.
    pub(super) fn range_end(&mut self, end: &Expr, limits: RangeLimits) -> Node {
        let number = self.integer(end);
        if matches!(limits, RangeLimits::HalfOpen(_)) {
            return number;
        }
        let fault = self.fault_in(
            ErrorKind::Overflow,
            end,
            "ends a range that overflows 64 bits",
        );
        Op::Binary(Binary::Add, Aside(Some(fault))).of([number, 1.into()])
    }
}
