//! Assignments to a `let mut`, or to a field or an item of one.

use super::{
    arithmetic::compound_operator,
    parser::Parser,
    typed::{Ty, Typed, bare},
};
use crate::function::Lets;
use cyclecast_ir::*;
use syn::{Expr, ExprBinary};

impl Parser<'_> {
    /// The effect of an expression that assigns.
    pub(super) fn assignment(&mut self, expr: &Expr) -> Option<Node> {
        let node = match expr {
            Expr::Assign(it) => {
                let value = self.value(&it.right);
                self.assign(&it.left, value, &it.right)
            }
            // `x += a - b` is the chain `x + a - b`.
            Expr::Binary(it) => {
                let unused = self.unused.clone();
                let whole = Expr::Binary(ExprBinary {
                    op: compound_operator(it.op)?,
                    ..it.clone()
                });
                let value = self.value(&whole);
                // To add to a variable is no use of it.
                if let Some(var) = self.assigned_variable(&it.left) {
                    self.unused
                        .extend(unused.into_iter().filter(|&(own, _)| own == var));
                }
                self.assign(&it.left, value, &whole)
            }
            _ => return None,
        };
        self.mark_busy();
        Some(node)
    }

    fn assigned_variable(&self, place: &Expr) -> Option<Var> {
        let Expr::Path(it) = bare(place) else {
            return None;
        };
        Some(self.binding(it.path.get_ident()?)?.var)
    }

    fn assign(&mut self, target: &Expr, value: Typed, written: &Expr) -> Node {
        let mut lets = Lets::default();
        let store = match bare(target) {
            Expr::Infer(_) => value.node.then(0.into()),
            Expr::Tuple(targets) => {
                if matches!(&value.ty, Ty::Tuple(parts) if parts.len() != targets.elems.len()) {
                    return self
                        .refuse(
                            target,
                            target,
                            "the two sides have different numbers of parts",
                        )
                        .node;
                }
                let whole = self.stable(value, &mut lets);
                for (position, target) in targets.elems.iter().enumerate() {
                    let part = self.part(&whole, position).read();
                    lets.check(self.assign(target, part, written));
                }
                0.into()
            }
            _ => {
                // As in Rust, the value comes before the place's indices.
                let value = value.ty.of_node(self.atom(value.node, &mut lets, "value"));
                let Some(place) = self.target(target, &mut lets) else {
                    return 0.into();
                };
                let value = match place.ty.kind() {
                    Some(kind) => self.as_kind(value, kind, written),
                    None => value.node,
                };
                let fault = self.fault_in(
                    ErrorKind::Narrowing,
                    written,
                    "does not fit the place that it is assigned to",
                );
                Op::Store(fault).of([place.node, value])
            }
        };
        lets.around(store)
    }

    /// A place, with no adapters in it. Its indices are bound beforehand.
    fn target(&mut self, expr: &Expr, lets: &mut Lets) -> Option<Typed> {
        let message = match bare(expr) {
            Expr::Path(it) if let Some(name) = it.path.get_ident() => match self.binding(name) {
                Some(binding) if binding.is_mutable => {
                    let (ty, load) = (binding.ty.clone(), Op::Load(binding.var).of([]));
                    return Some(ty.of_node(load.at(self.span(name.span()))));
                }
                Some(_) => format!("`{name}` cannot change: declare it with `let mut {name}`"),
                None => {
                    self.unknown_variable(name);
                    return None;
                }
            },
            Expr::Field(it) => {
                return self
                    .target(&it.base, lets)
                    .map(|base| self.field(base, &it.member));
            }
            Expr::Index(it) if !matches!(*it.index, Expr::Range(_)) => {
                let (list, index) = (self.target(&it.expr, lets)?, self.integer(&it.index));
                let check = Aside(Some(self.fault_in(
                    ErrorKind::OutOfRange,
                    it,
                    "is out of range",
                )));
                let item = Op::Item(check).of([list.node, self.atom(index, lets, "index")]);
                return Some(Ty::Unknown.of_node(item));
            }
            _ => "a model assigns only to a `let mut`, or to a field or an item of one".to_owned(),
        };
        self.refuse(expr, expr, message);
        None
    }
}
