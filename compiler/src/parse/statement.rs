//! Statements, whose meaning is a cost.

use super::{
    attributes,
    parser::Parser,
    pattern::Usage,
    text::text,
    typed::{Ty, Typed, is_named, is_unsigned},
};
use crate::function::Lets;
use cyclecast_ir::*;
use proc_macro2::Span;
use syn::{
    Attribute, Block, Expr, ExprBlock, ExprForLoop, ExprWhile, Label, Local, Pat, Stmt,
    ext::IdentExt,
};

impl Parser<'_> {
    /// The cost of a block's statements.
    pub(super) fn block(&mut self, block: &Block, combine: Combine) -> Node {
        let steps: Vec<_> = self.scoped(|parser| {
            block
                .stmts
                .iter()
                .map(|stmt| parser.step(stmt, block))
                .collect()
        });
        let kind = self.kind();
        let join = |mut costs: Vec<Node>| {
            costs.reverse();
            match combine {
                Combine::Max => costs
                    .into_iter()
                    .reduce(|a, b| Op::Max(kind).of([a, b]))
                    .unwrap_or(kind.zero()),
                Combine::Sum | Combine::Min | Combine::Product => Op::Sum(kind).of(costs),
            }
        };
        let mut later = Vec::new();
        for (lets, cost) in steps.into_iter().rev() {
            later.extend(cost);
            if !lets.0.is_empty() {
                later = vec![lets.around(join(later))];
            }
        }
        join(later)
    }

    /// What a statement binds, and then its cost.
    pub(super) fn step(&mut self, stmt: &Stmt, block: &Block) -> (Lets, Option<Node>) {
        match stmt {
            Stmt::Local(local) => self.local(local),
            Stmt::Item(item) => {
                self.item(item, block);
                (Lets::default(), None)
            }
            Stmt::Expr(expr, _) => (Lets::default(), Some(self.statement(expr))),
            Stmt::Macro(it) => {
                let cost = self.attributed(&it.attrs, |parser| parser.directive(&it.mac));
                (Lets::default(), Some(self.configured(&it.attrs, cost)))
            }
        }
    }

    fn local(&mut self, local: &Local) -> (Lets, Option<Node>) {
        self.no_attributes(&local.attrs);
        let (pattern, declared) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        self.syntax.annotations.extend(declared.cloned());
        let outer = std::mem::take(&mut self.wants_float);
        let value = match (&local.init, declared) {
            (None, _) => self.refuse(
                &local.pat,
                local,
                "give the value here: `let x = if .. { a } else { b };`",
            ),
            (Some(init), _) if init.diverge.is_some() => {
                let message =
                    "a model has no `let else`: use `match`, or `require!(matches!(..), \"why\")`";
                self.refuse(local.let_token, local, message)
            }
            (Some(init), _)
                if let Expr::Macro(it) = &*init.expr
                    && it.mac.path.is_ident("cost") =>
            {
                self.wants_float = outer;
                return self.named_cost(pattern, &it.mac);
            }
            (Some(init), Some(ty)) if is_unsigned(ty) => {
                let number = self.integer(&init.expr);
                Ty::Integer.of_node(self.fit(number, ty, &init.expr))
            }
            (Some(init), Some(ty)) if is_named(ty, &["f64"]) => {
                let value = self.declared(&init.expr, ty);
                Ty::Float.of_node(self.as_kind(value, NumberKind::Float, &init.expr))
            }
            (Some(init), _) if matches!(pattern, Pat::Ident(_)) => self.value(&init.expr),
            (Some(init), _) => self.subject(&init.expr),
        };
        self.wants_float = outer;
        (self.bind(pattern, value, Usage::Required), None)
    }

    /// An expression in the place of a statement.
    pub(super) fn statement(&mut self, expr: &Expr) -> Node {
        let zero = self.kind().zero();
        let cost = self.nested(expr, |parser| {
            let cost = match expr {
                Expr::ForLoop(it) => parser.for_loop(it),
                Expr::While(it) => parser.while_loop(it),
                Expr::Block(it) => parser.named_block(it),
                Expr::Group(it) => {
                    return Ty::Other.of_node(parser.statement(&attributes::ungrouped(it)));
                }
                Expr::Tuple(it) if it.elems.is_empty() => zero.clone(),
                Expr::If(it) => parser.attributed(&it.attrs, |parser| {
                    let then = |parser: &mut Self| {
                        Ty::Other.of_node(parser.block(&it.then_branch, Combine::Sum))
                    };
                    let otherwise = |parser: &mut Self| match &it.else_branch {
                        Some((_, otherwise)) => Ty::Other.of_node(parser.statement(otherwise)),
                        None => Ty::Other.of_node(zero.clone()),
                    };
                    parser.branches(it, then, otherwise).node
                }),
                Expr::Match(it) => parser.attributed(&it.attrs, |parser| {
                    parser
                        .arms(it, |parser, body| Ty::Other.of_node(parser.statement(body)))
                        .node
                }),
                Expr::Macro(it) => parser.attributed(&it.attrs, |parser| parser.directive(&it.mac)),
                Expr::Call(it) if parser.costs.is_some() => {
                    parser.attributed(&it.attrs, |parser| parser.added_model(it))
                }
                _ => match parser.assignment(expr) {
                    Some(store) => parser.kind().of(store),
                    None => parser.unused(expr).node,
                },
            };
            Ty::Other.of_node(parser.configured(attributes::of(expr), cost))
        });
        cost.node
    }

    fn unused(&mut self, expr: &Expr) -> Typed {
        use Expr::*;
        let message = match expr {
            Binary(_) | Lit(_) | Path(_) | Paren(_) | MethodCall(_) | Field(_) | Index(_) | Cast(_) | Call(_) if self.costs.is_none() => {
                "this value is never used, and nothing here has a cost: bind it with `let`".to_owned()
            }
            Lit(_) if text(expr).whole == "0" => {
                "a model's result is the sum of its `cost!`s: remove this, or write `{}` for no cost".to_owned()
            }
            Binary(_) | Lit(_) | Path(_) | Paren(_) | MethodCall(_) | Field(_) | Index(_) | Cast(_) => {
                format!("this value is never used: add it to the total with `cost!({})`", text(expr))
            }
            _ => return self.unsupported(expr),
        };
        self.refuse(expr, expr, message)
    }

    /// The sum of a level's entry and its cost.
    fn entered(&self, level: LevelId, trips: Option<Node>, cost: Node) -> Node {
        Op::Sum(self.kind()).of([self.kind().of(Op::Enter(level).of(trips)), cost])
    }

    /// A statement that is no loop or block, which a barrel puts in a block of its own.
    fn attributed(
        &mut self,
        attributes: &[Attribute],
        read: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let found = self.attributes(attributes);
        self.no_splits(&found);
        if let Some(parallel) = found.parallel {
            self.errors.at(
                parallel,
                "`#[parallel]` goes on a loop, or on a block of statements",
            );
        }
        let Some(first) = attributes.first().filter(|_| !found.is_empty()) else {
            return read(self);
        };
        let name = found.label.clone().unwrap_or_else(|| "barrel".to_owned());
        let level = self.add_level(LevelKind::Block, name, first.pound_token.span);
        self.within(level, found, |parser| {
            let cost = read(parser);
            parser.entered(level, None, cost)
        })
    }

    fn named_block(&mut self, block: &ExprBlock) -> Node {
        let found = self.attributes(&block.attrs);
        self.no_splits(&found);
        let combine = found.combine();
        let name = match name_of(block.label.as_ref()).or_else(|| found.label.clone()) {
            Some(name) if self.costs.is_some() => name,
            _ if found.is_empty() => return self.block(&block.block, combine),
            _ if combine == Combine::Max => "parallel".to_owned(),
            _ => "barrel".to_owned(),
        };
        let level = self.add_level(LevelKind::Block, name, block.block.brace_token.span.open());
        self.within(level, found, |parser| {
            let cost = parser.block(&block.block, combine);
            parser.entered(level, None, cost)
        })
    }

    /// The level of a loop. One that has no cost is no level, and counts as the function's own.
    fn loop_level(&mut self, form: Form, name: String, span: Span) -> LevelId {
        match self.costs {
            Some(_) => self.add_level(LevelKind::Loop(form), name, span),
            None => LevelId(0),
        }
    }

    fn for_loop(&mut self, it: &ExprForLoop) -> Node {
        let mut found = self.attributes(&it.attrs);
        let first_new = self.definition.variables.len();
        let mut source = self.source(&it.expr);
        if source.form == Form::List {
            self.no_splits(&found);
        }
        let (splits, combine, kind) = (
            std::mem::take(&mut found.splits),
            found.combine(),
            self.kind(),
        );
        let (mut share, mut among, mut dealt) = (source.trips.clone(), Vec::new(), 0);
        for split in &splits {
            let workers = self.atom(split.value.clone(), &mut source.lets, "workers");
            let quotient = Op::Binary(Binary::DivCeil, Aside(Some(split.fault)))
                .of([share, workers.clone().adapted(Adapter::Few)]);
            share = self.atom(quotient, &mut source.lets, "share");
            dealt |= u64::from(split.is_round_robin).unbounded_shl(among.len() as u32);
            among.push(workers);
        }
        self.lend_names(&it.pat, &source.item.node, source.index.index());
        if let Some(label) = name_of(it.label.as_ref()) {
            let added = self.definition.variables[first_new..].iter_mut();
            for variable in added.filter(|it| ["trips", "share"].contains(&&*it.name)) {
                variable.name = format!("{label}_{}", variable.name);
            }
        }
        let name = name_of(it.label.as_ref()).or_else(|| found.label.clone());
        let name = name.unwrap_or_else(|| format!("for {} in {}", text(&it.pat), text(&it.expr)));
        let level = self.loop_level(source.form, name, it.for_token.span);
        self.within(level, found, |parser| {
            let body = parser.scoped(|parser| {
                let item = parser.bind(&it.pat, source.item.clone(), Usage::Optional);
                source.each(item.around(parser.block(&it.body, Combine::Sum)), kind.zero())
            });
            if let Some(split) = splits.first().filter(|_| !body.carried().is_empty()) {
                let message = "the shares of a `#[split]` run side by side, so its body cannot assign to a variable from outside";
                parser.errors.at(split.attribute, message);
            }
            let (trips, span) = (source.trips, parser.span(it.for_token.span));
            // The dearest trip is the same, however the trips are shared.
            let cost = if splits.is_empty() || combine == Combine::Max {
                let trips = Pending::For(source.index, combine, kind, level).of([trips, body]);
                parser.entered(level, Some(share), trips.at(span))
            } else {
                let args = [trips, body].into_iter().chain(among).chain([share]);
                Pending::Split(source.index, kind, level, dealt).of(args).at(span)
            };
            source.lets.around(cost)
        })
    }

    fn while_loop(&mut self, it: &ExprWhile) -> Node {
        let found = self.attributes(&it.attrs);
        self.no_splits(&found);
        if let Some(parallel) = found.parallel {
            self.errors.at(parallel, "the trips of a `while` follow each other: put `#[parallel]` on a `for`, or on a block");
        }
        let name = name_of(it.label.as_ref()).or_else(|| found.label.clone());
        let name = name.unwrap_or_else(|| format!("while {}", text(&it.cond)));
        let reason = format!("the loop `{name}` has more than {MAX_TRIPS} trips");
        let fault = self.fault(ErrorKind::TooManyTrips, it.while_token.span, reason);
        let (level, kind) = (
            self.loop_level(Form::Carried, name, it.while_token.span),
            self.kind(),
        );
        self.within(level, found, |parser| {
            let was_right = parser.errors.is_empty();
            let (test, body) = (parser.condition(&it.cond), parser.block(&it.body, Combine::Sum));
            if was_right && parser.errors.is_empty() && body.carried().is_empty() && !test.assigns() {
                parser.mark_busy();
                let message = "nothing in this loop changes its condition: assign to a `let mut`, or write `for _ in 0..trips`";
                parser.errors.at(it.while_token, message);
            }
            let body = Op::Sum(kind).of([kind.of(Op::Trip(level).of([])), body]);
            parser.entered(level, None, Op::While(fault, kind).of([test, body]))
        })
    }
}

fn name_of(label: Option<&Label>) -> Option<String> {
    label.map(|label| label.name.ident.unraw().to_string())
}
