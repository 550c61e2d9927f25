//! Calls, and the structs and lists that are built to be passed in them.

use super::{
    parser::Parser,
    text::text,
    typed::{Ty, Typed, bare, is_capitalised, is_unsigned},
};
use crate::function::Callee;
use cyclecast_ir::*;
use syn::{Expr, ExprArray, ExprCall, ExprLit, ExprRepeat, ExprStruct, Ident, Lit, Path};

type Reader<'p> = fn(&mut Parser<'p>, &Expr) -> Typed;

fn last_name(path: &Path) -> &Ident {
    &path.segments[path.segments.len() - 1].ident
}

impl<'p> Parser<'p> {
    /// A call in the place of a statement, which adds another model's cost.
    pub(super) fn added_model(&mut self, it: &ExprCall) -> Node {
        let Some(path) = self.called_path(it) else {
            return self.kind().zero();
        };
        self.mark_busy();
        let (name, callee) = (
            last_name(path),
            self.callee_id(Callee::Function(path.clone())),
        );
        let level = self.add_level(LevelKind::Call(callee), name.to_string(), name.span());
        let call = Op::Call(level, callee).of(self.arguments(it));
        // The callee's cost may be of either kind.
        self.kind().of(call.at(self.span(name.span())))
    }

    /// A call in an expression.
    pub(super) fn call(&mut self, it: &ExprCall) -> Typed {
        let Some(path) = self.called_path(it) else {
            return Ty::Unknown.of_node(0.into());
        };
        let (first, name) = (&path.segments[0].ident, last_name(path));
        if (name == "size_of" || name == "align_of") && it.args.is_empty() {
            return self.constant(Expr::Call(it.clone()));
        }
        let is_built_in = path.segments.len() > 1
            && [
                "u8", "u16", "u32", "u64", "usize", "f64", "core", "std", "cmp",
            ]
            .iter()
            .any(|known| first == known);
        if let (true, Some(receiver)) = (is_built_in, it.args.first()) {
            self.wants_float = first == "f64";
            return self.method(name, receiver, it.args.iter().skip(1).collect(), it);
        }
        if is_capitalised(name) {
            let members = (0..).map(|index| {
                syn::Member::Unnamed(syn::Index {
                    index,
                    span: name.span(),
                })
            });
            return self.build(path, members.zip(&it.args), None);
        }
        let segments = path.segments.iter().take(path.segments.len() - 1).cloned();
        let owner = Path {
            leading_colon: path.leading_colon,
            segments: segments.collect(),
        };
        let callee = self.callee_id(match owner.segments.last() {
            Some(last) if is_capitalised(&last.ident) => Callee::Associated(owner, name.clone()),
            _ => Callee::Function(path.clone()),
        });
        Ty::Unread.of_node(
            Op::Apply(callee)
                .of(self.arguments(it))
                .at(self.span(name.span())),
        )
    }

    pub(super) fn record(&mut self, it: &ExprStruct) -> Typed {
        let fields = it
            .fields
            .iter()
            .map(|field| (field.member.clone(), &field.expr));
        self.build(&it.path, fields, it.rest.as_deref())
    }

    pub(super) fn list(&mut self, it: &ExprArray, item: Reader<'p>) -> Typed {
        let mut items: Vec<_> = it.elems.iter().map(|expr| item(self, expr)).collect();
        // As in Rust, a plain number takes the type that another item has.
        if items.iter().any(|item| {
            matches!(
                item.node.op,
                Op::Pending(Pending::Adapt(Adapter::Narrow(_)))
            )
        }) {
            for (item, expr) in items
                .iter_mut()
                .zip(&it.elems)
                .filter(|(_, expr)| matches!(expr, Expr::Lit(_)))
            {
                *item = self.argument_item(expr);
            }
        }
        let ty = items
            .iter()
            .find_map(|item| item.ty.kind())
            .map_or(Ty::Other, Ty::List);
        let list = Op::List(Aside(None)).of(items.into_iter().map(|item| item.node));
        ty.of_node(list.at(self.span(it.bracket_token.span.join())))
    }

    /// `[item; count]`.
    pub(super) fn repeated(&mut self, it: &ExprRepeat, item: Reader<'p>) -> Typed {
        let (item, count) = (item(self, &it.expr), self.expression(&it.len).node);
        if !matches!(count.op, Op::Int(_) | Op::Constant(_)) {
            return self.refuse(
                &it.len,
                it,
                "this count is a literal or a constant: to repeat a cost, use `for`",
            );
        }
        let list = Op::Repeat
            .of([item.node, count])
            .at(self.span(it.bracket_token.span.join()));
        item.ty.kind().map_or(Ty::Other, Ty::List).of_node(list)
    }

    /// An item of a list. It has the type of its cast, as the callee's list may be a narrow one.
    pub(super) fn list_item(&mut self, expr: &Expr) -> Typed {
        let Typed { node, ty } = self.value(expr);
        let narrow = match expr {
            Expr::Cast(cast) if ty == Ty::Integer && !matches!(*cast.ty, syn::Type::Infer(_)) => {
                Some((*cast.ty).clone())
            }
            Expr::Lit(ExprLit {
                lit: Lit::Int(int), ..
            }) => syn::parse_str(int.suffix()).ok().filter(is_unsigned),
            _ => None,
        };
        ty.of_node(match narrow {
            Some(narrow) => node.adapted(Adapter::Narrow(self.type_id(&narrow))),
            None => node,
        })
    }

    fn called_path<'a>(&mut self, it: &'a ExprCall) -> Option<&'a Path> {
        let message = match bare(&it.func) {
            Expr::Path(path) if last_name(&path.path) == "checked" => {
                "a model passes errors on by itself: remove `::checked`"
            }
            Expr::Path(path) if path.path.is_ident("cost") || path.path.is_ident("require") => {
                &format!("this is a macro: write `{}!(..)`", text(path))
            }
            Expr::Path(path) if path.qself.is_none() => {
                // A closure that is called has an error of its own, and is not unused too.
                path.path.get_ident().and_then(|name| self.lookup(name));
                return Some(&path.path);
            }
            _ => "a model calls only other models, helpers and `#[opaque]` functions, by name",
        };
        self.refuse(&it.func, it, message);
        None
    }

    fn arguments(&mut self, it: &ExprCall) -> Vec<Node> {
        it.args
            .iter()
            .map(|argument| self.argument(argument))
            .collect()
    }

    /// A value whose type the callee or the struct sets.
    pub(super) fn argument(&mut self, expr: &Expr) -> Node {
        match expr {
            Expr::Group(it) => self.argument(&it.expr),
            Expr::Array(list) => self.list(list, Self::argument_item).node,
            Expr::Repeat(it) => self.repeated(it, Self::argument_item).node,
            Expr::Reference(it)
                if it.mutability.is_none()
                    && matches!(*it.expr, Expr::Array(_) | Expr::Repeat(_)) =>
            {
                self.argument(&it.expr).adapted(Adapter::Borrow)
            }
            Expr::Tuple(it) if !it.elems.is_empty() => {
                let parts: Vec<_> = it
                    .elems
                    .iter()
                    .map(|part| self.argument_item(part).node)
                    .collect();
                Op::Tuple
                    .of(parts)
                    .at(self.span(it.paren_token.span.join()))
            }
            // It may be an `f32`.
            Expr::Lit(ExprLit {
                lit: Lit::Float(_), ..
            }) => self.value(expr).node.adapted(Adapter::Untyped),
            _ => self.value(expr).node,
        }
    }

    fn argument_item(&mut self, expr: &Expr) -> Typed {
        match expr {
            Expr::Lit(ExprLit {
                lit: Lit::Int(int), ..
            }) if int.suffix().is_empty() => {
                Ty::Integer.of_node(self.value(expr).node.adapted(Adapter::Untyped))
            }
            Expr::Lit(ExprLit {
                lit: Lit::Int(_), ..
            })
            | Expr::Cast(_) => self.list_item(expr),
            _ => Ty::Other.of_node(self.argument(expr)),
        }
    }

    fn build<'a>(
        &mut self,
        path: &Path,
        fields: impl Iterator<Item = (syn::Member, &'a Expr)>,
        base: Option<&Expr>,
    ) -> Typed {
        let mut record = Record {
            ty: self.type_id(&syn::parse_quote!(#path)),
            fields: Vec::new(),
        };
        let mut values = Vec::new();
        for (member, expr) in fields {
            let what = format!("does not fit the field `{}`", text(&member));
            record.fields.push((
                self.member(&member),
                self.fault_in(ErrorKind::Narrowing, expr, &what),
            ));
            values.push(self.argument(expr));
        }
        values.extend(base.map(|base| match base {
            Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => {
                self.expression(&it.expr).node.adapted(Adapter::Place)
            }
            _ => self.expression(base).node,
        }));
        self.definition.records.push(record);
        let literal = Op::Record(RecordId::new(self.definition.records.len() - 1)).of(values);
        Ty::Other.of_node(literal.at(self.span(text(path).span)))
    }
}
