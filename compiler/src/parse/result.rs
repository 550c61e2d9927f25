//! Blocks that give a value, and the result of a helper.

use super::{
    parser::Parser,
    text::text,
    typed::{Ty, Typed, bare, is_named, is_unsigned},
};
use crate::function::Lets;
use cyclecast_ir::*;
use syn::{Block, Expr, ExprIf, ExprReturn, Stmt, Type};

/// The longest array whose items narrow by themselves when a helper returns it.
const MAX_NARROWED: u64 = 64;

/// Whether a value is the helper's result, and so may be given by `return`.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    Result,
    Operand,
}

impl Parser<'_> {
    /// The body of a helper.
    pub(super) fn result(&mut self, body: &Block) -> Node {
        self.value_block(body, Tail::Result).node
    }

    /// A block that ends in a value. Its other statements may check and assign, but have no cost.
    pub(super) fn value_block(&mut self, block: &Block, tail: Tail) -> Typed {
        let outer = self.costs.take();
        let value = self.scoped(|parser| parser.value_after(&block.stmts, block, tail));
        self.costs = outer;
        value
    }

    fn value_after(&mut self, stmts: &[Stmt], block: &Block, tail: Tail) -> Typed {
        let mut lets = Lets::default();
        for (position, stmt) in stmts.iter().enumerate() {
            let later = &stmts[position + 1..];
            let Typed { node, ty } = match stmt {
                Stmt::Expr(expr, None) | Stmt::Expr(expr @ Expr::Return(_), _)
                    if later.is_empty() =>
                {
                    self.tail(expr, tail)
                }
                Stmt::Expr(Expr::If(it), _) if tail == Tail::Result && returns_early(it) => self
                    .branches(
                        it,
                        |parser| parser.value_block(&it.then_branch, tail),
                        |parser| {
                            parser.nested(&it.cond, |parser| parser.value_after(later, block, tail))
                        },
                    ),
                _ => {
                    let (bindings, effect) = self.step(stmt, block);
                    lets.append(bindings);
                    effect.into_iter().for_each(|effect| lets.check(effect));
                    continue;
                }
            };
            return ty.of_node(lets.around(node));
        }
        self.refuse(block, block, "this block must end in a value")
    }

    /// The last expression of a block, or an arm.
    pub(super) fn tail(&mut self, expr: &Expr, tail: Tail) -> Typed {
        if tail == Tail::Operand {
            return self.value(expr);
        }
        self.nested(expr, |parser| match bare(expr) {
            Expr::Return(ExprReturn {
                expr: Some(value), ..
            }) => parser.tail(value, tail),
            Expr::Block(it) => parser.value_block(&it.block, tail),
            Expr::If(it) => parser.value_if(it, tail),
            Expr::Match(it) => parser.arms(it, |parser, body| parser.tail(body, tail)),
            _ => {
                let returns = &parser.signature.returns;
                let value = parser.declared(expr, returns);
                let node = parser.conformed(value, returns, expr);
                Ty::Other.of_node(node)
            }
        })
    }

    /// An expression whose type is written out.
    pub(super) fn declared(&mut self, expr: &Expr, ty: &Type) -> Typed {
        let outer = std::mem::replace(&mut self.wants_float, is_named(ty, &["f64"]));
        let value = self.value(expr);
        self.wants_float = outer;
        value
    }

    /// The value as a helper returns it: checked against the type, and with the integers of a tuple wide.
    fn conformed(&mut self, value: Typed, ty: &Type, written: &Expr) -> Node {
        let (mut lets, span) = (Lets::default(), text(written).span);
        let node = match ty {
            Type::Tuple(types) if !matches!(&value.ty, Ty::Tuple(parts) if parts.len() != types.elems.len()) =>
            {
                let whole = self.stable(value, &mut lets);
                let parts = types.elems.iter().enumerate().map(|(position, ty)| {
                    let part = self.part(&whole, position).read();
                    self.conformed(part, ty, written)
                });
                Op::Tuple.of(parts.collect::<Vec<_>>())
            }
            Type::Array(array)
                if let Some(len) = literal_length(array)
                    && is_unsigned(&array.elem)
                    && !value.ty.is_unknown() =>
            {
                let items = match value.node.op {
                    Op::List(_) => value.node.args,
                    _ => {
                        let list = self.atom(value.node, &mut lets, "list");
                        (0..len)
                            .map(|at| Op::Item(Check::TOTAL).of([list.clone(), at.into()]))
                            .collect()
                    }
                };
                let narrow = Adapter::Narrow(self.type_id(&array.elem));
                let items = items.into_iter().map(|item| {
                    self.fit(item.adapted(Adapter::Integer), &array.elem, written)
                        .adapted(narrow)
                });
                Op::List(Aside(None)).of(items.collect::<Vec<_>>())
            }
            Type::Array(_) | Type::Reference(_) | Type::Tuple(_) => value.node,
            _ if is_named(ty, &["bool"]) => value.node,
            _ if is_named(ty, &["f64"]) => self.as_kind(value, NumberKind::Float, written),
            _ if is_unsigned(ty) => {
                let integer = self.as_kind(value, NumberKind::Integer, written);
                self.fit(integer, ty, written)
            }
            // It may be another name for an integer type.
            _ => self.fit(value.node, ty, written),
        };
        lets.around(node.at(self.span(span)))
    }
}

/// The length of an array whose items narrow by themselves.
fn literal_length(array: &syn::TypeArray) -> Option<u64> {
    text(&array.len)
        .whole
        .parse()
        .ok()
        .filter(|len| (1..=MAX_NARROWED).contains(len))
}

/// Whether it is `if .. { ..; return value; }`.
fn returns_early(it: &ExprIf) -> bool {
    it.else_branch.is_none()
        && matches!(
            it.then_branch.stmts.last(),
            Some(Stmt::Expr(Expr::Return(_), _))
        )
}
