//! Folds such as `list.iter().map(..).sum()`. Each is a loop, and has the same closed forms.

use super::{
    parser::Parser,
    source::Source,
    typed::{Ty, Typed, bare},
};
use cyclecast_ir::*;
use syn::{Expr, ExprMethodCall, GenericArgument};

pub const FOLDS: &str = "its folds are `sum`, `product`, `min`, `max`, `count`, `any` and `all`, and a `let mut` serves for others";

/// Whether an expression is a range, or ends in a method that gives an iterator.
pub fn is_iterator(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(it) => match &*it.method.to_string() {
            "iter" | "into_iter" | "chunks" | "chunks_exact" | "windows" => true,
            "copied" | "cloned" | "enumerate" | "rev" | "take" | "skip" | "step_by" | "zip"
            | "map" | "filter" => is_iterator(&it.receiver),
            _ => false,
        },
        _ => false,
    }
}

/// The `min()` or `max()` of an iterator that an expression is, perhaps copied.
fn extreme(expr: &Expr) -> Option<&ExprMethodCall> {
    let Expr::MethodCall(it) = bare(expr) else {
        return None;
    };
    match &*it.method.to_string() {
        "min" | "max" if it.args.is_empty() && is_iterator(&it.receiver) => Some(it),
        "copied" | "cloned" => extreme(&it.receiver),
        _ => None,
    }
}

pub fn is_fold(it: &ExprMethodCall) -> bool {
    match &*it.method.to_string() {
        "sum" | "product" | "count" | "any" | "all" | "min" | "max" => is_iterator(&it.receiver),
        "unwrap" | "expect" | "unwrap_or" => extreme(&it.receiver).is_some(),
        _ => false,
    }
}

impl Source {
    /// Combines a value over the items that the filters keep.
    fn folded(&self, combine: Combine, kind: NumberKind, value: Node, span: SpanId) -> Node {
        let body = self.each(value, crate::lower::neutral(combine, kind));
        Pending::For(self.index, combine, kind, LevelId(0))
            .of([self.trips.clone(), body])
            .at(span)
    }

    fn count(&self, span: SpanId) -> Node {
        match self.is_filtered() {
            true => self.folded(Combine::Sum, NumberKind::Integer, 1.into(), span),
            false => self.trips.clone(),
        }
    }
}

impl Parser<'_> {
    pub(super) fn fold(&mut self, it: &ExprMethodCall) -> Typed {
        let wants_float = std::mem::take(&mut self.wants_float);
        let (name, arguments) = (it.method.to_string(), it.args.iter().collect::<Vec<_>>());
        let (call, span) = (
            extreme(&it.receiver).unwrap_or(it),
            self.span(it.method.span()),
        );
        let mut source = self.source(&call.receiver);
        let Typed { node, ty } = match (&*name, &arguments[..]) {
            ("count", []) => Ty::Integer.of_node(source.count(span)),
            ("sum" | "product", []) => {
                let declared =
                    it.turbofish.iter().flat_map(|it| &it.args).find_map(
                        |argument| match argument {
                            GenericArgument::Type(ty) => Ty::of(ty).kind(),
                            _ => None,
                        },
                    );
                let guess = if wants_float {
                    NumberKind::Float
                } else {
                    NumberKind::Integer
                };
                let kind = declared.or(source.item.ty.kind()).unwrap_or(guess);
                let item = self.as_kind(source.item.clone(), kind, &call.receiver);
                let combine = if name == "sum" {
                    Combine::Sum
                } else {
                    Combine::Product
                };
                Ty::from(kind).of_node(source.folded(combine, kind, item, span))
            }
            ("any" | "all", [test]) => {
                // `all` holds if no item fails.
                let test = self.applied(test, source.item.clone()).node;
                let negated = |node: Node| if name == "all" { !node } else { node };
                Ty::Bool.of_node(negated(self.any(&mut source, negated(test), span)))
            }
            ("unwrap", []) | ("expect" | "unwrap_or", [_]) if source.item.ty != Ty::Float => {
                let combine = if call.method == "min" {
                    Combine::Min
                } else {
                    Combine::Max
                };
                let item = self.as_kind(source.item.clone(), NumberKind::Integer, &call.receiver);
                let (has_items, value) = (
                    source.count(span).is_positive(),
                    source.folded(combine, NumberKind::Integer, item, span),
                );
                Ty::Integer.of_node(match name == "unwrap_or" {
                    true => has_items.choose(value, self.integer(arguments[0])),
                    false => {
                        Op::Require(self.fault_in(ErrorKind::OutOfRange, call, "has no items"))
                            .of([has_items])
                            .then(value)
                    }
                })
            }
            ("unwrap" | "expect" | "unwrap_or" | "min" | "max", _)
                if source.item.ty == Ty::Float =>
            {
                let message = format!(
                    "Rust has no `{0}()` of floats: write `let mut best = ..;` and `best = best.{0}(x);` in a loop",
                    call.method
                );
                self.refuse(&call.method, it, message)
            }
            ("min" | "max", []) => self.refuse(
                &it.method,
                it,
                "there may be no items: add `.unwrap()` to fail then, or `.unwrap_or(0)`",
            ),
            _ => self.refuse(
                &it.method,
                it,
                format!("`{name}` has the wrong number of arguments"),
            ),
        };
        ty.of_node(source.lets.around(node).at(span))
    }

    /// Whether some item passes a test.
    fn any(&mut self, source: &mut Source, test: Node, span: SpanId) -> Node {
        let (kind, test) = (NumberKind::Integer, source.each(test, false.into()));
        let over_all = |body| {
            Pending::For(source.index, Combine::Sum, kind, LevelId(0))
                .of([source.trips.clone(), body])
                .at(span)
        };
        if !test.has_effect() {
            return over_all(test.choose(1.into(), 0.into())).is_positive();
        }
        // As in Rust, the items after the first that passes are not tested, and so cannot fail.
        let found = Op::Load(self.fresh("found")).of([]);
        let search = over_all(found.clone().choose(
            0.into(),
            Op::Store(FaultId::TOTAL).of([found.clone(), test]),
        ));
        Op::LetMut(found.variable()).of([false.into(), search.then(found)])
    }
}
