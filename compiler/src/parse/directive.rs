//! `cost!` and `require!`.

use super::{
    arithmetic::has_minus,
    parser::Parser,
    pattern::Usage,
    refusal::closest,
    text::text,
    typed::{Ty, Typed, bare, is_capitalised},
};
use crate::function::Lets;
use cyclecast_ir::*;
use quote::ToTokens;
use syn::{
    Expr, ExprLit, Ident, Lit, LitStr, Macro, Pat, Token, punctuated::Punctuated, spanned::Spanned,
};

const COST: &str = "write `cost!(amount)` or `cost!(amount, \"name\")`";
const REQUIRE: &str =
    "write `require!(condition, \"why\")`, with a plain string that names any values as `{bytes}`";

impl Parser<'_> {
    /// A macro in the place of a statement.
    pub(super) fn directive(&mut self, mac: &Macro) -> Node {
        let name = mac
            .path
            .segments
            .last()
            .map(|last| last.ident.to_string())
            .unwrap_or_default();
        let node = match &*name {
            "cost" => self.operands(mac, COST).map(|(amount, name)| {
                let value = self.amount(&amount);
                self.site(value, &amount, name, mac)
            }),
            "require" => self
                .operands(mac, REQUIRE)
                .map(|(test, why)| self.requirement(&test, why, mac)),
            _ => Some(self.unknown_macro(mac, &name).node),
        };
        node.unwrap_or(self.kind().zero())
    }

    /// `let pattern = cost!(..);`, which both adds an amount and binds it.
    pub(super) fn named_cost(&mut self, pattern: &Pat, mac: &Macro) -> (Lets, Option<Node>) {
        let Some((amount, name)) = self.operands(mac, COST) else {
            return (
                self.bind(pattern, Ty::Unknown.of_node(0.into()), Usage::Optional),
                None,
            );
        };
        let value = self.marked(&amount);
        let (mut lets, named) = (Lets::default(), text(pattern).whole);
        let value = value.ty.of_node(self.atom(value.node, &mut lets, &named));
        let site = self.site(value.clone(), &amount, name, mac);
        lets.append(self.bind(pattern, value, Usage::Optional));
        (lets, Some(site))
    }

    /// The first operand of either macro, and its string.
    fn operands(&mut self, mac: &Macro, usage: &str) -> Option<(Expr, Option<LitStr>)> {
        if usage == COST && self.costs.is_none() {
            let message = match self.definition.role {
                Role::Model => {
                    "this block gives a value, and so has no cost: move the `cost!` out of it"
                }
                Role::Helper | Role::Opaque => {
                    "a helper has no cost: return the number, or make this a `#[model]`"
                }
            };
            self.refuse(&mac.path, mac, message);
            return None;
        }
        let operands = mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let Some(operands) = self.errors.keep(operands) else {
            self.skip(mac.tokens.clone());
            return None;
        };
        self.mark_busy();
        let mut operands = operands.into_iter();
        let wrong = match (operands.next(), operands.next(), operands.next()) {
            (Some(operand), None, _) => return Some((operand, None)),
            (Some(operand), Some(words), None) => match bare(&words) {
                Expr::Lit(ExprLit {
                    lit: Lit::Str(words),
                    ..
                }) => return Some((operand, Some(words.clone()))),
                _ => words.into_token_stream(),
            },
            (.., Some(extra)) => extra.into_token_stream(),
            (None, ..) => mac.to_token_stream(),
        };
        self.refuse(wrong, mac, usage);
        None
    }

    /// A site's amount. A plain integer needs no mark, as the site has its place.
    fn amount(&mut self, amount: &Expr) -> Typed {
        let mut value = self.marked(amount);
        if matches!(value.node.op, Op::Written(_)) && value.node.args[0].int().is_some() {
            [value.node] = value.node.into_args();
        }
        value
    }

    /// An amount, with the place of each of its terms.
    fn marked(&mut self, amount: &Expr) -> Typed {
        match self.kind() {
            NumberKind::Integer => Ty::Integer.of_node(self.addends(amount)),
            NumberKind::Float => {
                let Typed { node, ty } = self.value(amount);
                ty.of_node(self.with_terms_marked(amount, node))
            }
        }
    }

    /// Marks the terms of a sum of either kind of number, which has been parsed.
    fn with_terms_marked(&mut self, amount: &Expr, mut node: Node) -> Node {
        let Expr::Binary(sum) = amount else {
            return self.written(amount, node);
        };
        if !matches!(sum.op, syn::BinOp::Add(_)) || has_minus(amount) || node.args.len() != 2 {
            return self.written(amount, node);
        }
        for (term, written) in node.args.iter_mut().zip([&sum.left, &sum.right]) {
            *term = self.with_terms_marked(written, std::mem::replace(term, 0.into()));
        }
        node
    }

    fn addends(&mut self, amount: &Expr) -> Node {
        if let Expr::Binary(it) = amount
            && let syn::BinOp::Add(plus) = it.op
            && !has_minus(amount)
        {
            let terms = [&it.left, &it.right].map(|term| {
                self.nested(term, |parser| Ty::Integer.of_node(parser.addends(term)))
                    .node
            });
            return self
                .on_integers(Binary::Add, terms, it)
                .at(self.span(plus.span));
        }
        let value = match self.expression(amount) {
            Typed { ty: Ty::Float, .. } => {
                let message = "this model counts in whole numbers: let it return `f64`, or round with `.ceil() as u64`";
                self.refuse(amount, amount, message).node
            }
            value => self.as_kind(value, NumberKind::Integer, amount),
        };
        self.written(amount, value)
    }

    fn written(&mut self, expr: &Expr, value: Node) -> Node {
        self.definition.places.push(place(expr, &value));
        Op::Written(PlaceId::new(self.definition.places.len() - 1)).of([value])
    }

    fn site(&mut self, value: Typed, amount: &Expr, name: Option<LitStr>, mac: &Macro) -> Node {
        let site = place(amount, &value.node);
        let node = match value.ty {
            Ty::Integer => self.kind().of(value.node),
            _ => {
                let fault = self.fault_in(
                    ErrorKind::Negative,
                    amount,
                    "is a cost that is negative, NaN or infinite",
                );
                Op::Amount(fault).of([self.cast_to_float(value, amount)])
            }
        };
        let name = name.map_or_else(|| format!("cost!({})", text(amount)), |name| name.value());
        let level = self.add_level(LevelKind::Site(site), name, mac.bang_token.span);
        Op::Site(level).of([node])
    }

    fn requirement(&mut self, test: &Expr, why: Option<LitStr>, mac: &Macro) -> Node {
        let mut operands = vec![self.condition(test)];
        let Some(why) = why else {
            let fault = self.fault_in(ErrorKind::Requirement, test, "does not hold");
            return self.kind().of(Op::Require(fault).of(operands));
        };
        let (reason, mut holes) = (why.value(), Vec::new());
        for (start, _) in reason
            .match_indices('{')
            .filter(|&(at, _)| !reason[..at].ends_with('{'))
        {
            let Some((inside, _)) = reason[start + 1..].split_once('}') else {
                break;
            };
            let (path, format) = inside.split_once(':').unwrap_or((inside, ""));
            if let Some(value) = self.shown(path, &why) {
                let decimals = format
                    .rsplit_once('.')
                    .and_then(|(_, digits)| digits.parse().ok());
                holes.push(Hole {
                    at: start..start + inside.len() + 2,
                    decimals,
                });
                operands.push(value);
            }
        }
        let fault = self.fault(ErrorKind::Requirement, mac.bang_token.span, reason);
        self.definition.faults[fault.index()].holes = holes;
        self.kind().of(Op::Require(fault).of(operands))
    }

    /// The value that a message names as `{bytes}`, `{chip.bytes}` or `{MAX_BYTES}`. Other text in
    /// braces stays text.
    fn shown(&mut self, path: &str, message: &LitStr) -> Option<Node> {
        let word = |word: &str| {
            let is_name =
                word == "self" || syn::parse_str::<Ident>(word).is_ok_and(|name| name == word);
            is_name.then(|| Ident::new(word.trim_start_matches("r#"), message.span()))
        };
        let words = path.split('.').map(word).collect::<Option<Vec<_>>>()?;
        let (first, fields) = words.split_first()?;
        let is_constant = is_capitalised(first)
            && path.len() > 1
            && !first.to_string().contains(char::is_lowercase);
        if self.binding(first).is_none() && !is_constant {
            if closest(&first.to_string(), self.scope.iter().map(|it| &*it.name)).is_some() {
                self.unknown_variable(first);
            }
            return None;
        }
        Some(self.subject(&syn::parse_quote!(#first #(.#fields)*)).node)
    }

    pub(super) fn unknown_macro(&mut self, mac: &Macro, name: &str) -> Typed {
        let message = match name {
            "cost" => "to use a cost as a value too, bind it first: `let bytes = cost!(..);`".to_owned(),
            "require" => "`require!` is a statement and has no value".to_owned(),
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "panic" | "unreachable" | "todo" | "unimplemented" => {
                "a model states its domain with `require!(condition, \"why\")`".to_owned()
            }
            _ => match closest(name, ["cost", "require", "matches"]) {
                Some(meant) => format!("a model has no `{name}!`: did you mean `{meant}!`?"),
                None => "a model's macros are `cost!`, `require!`, `matches!` and `cfg!`: use others in an `#[opaque]` function".to_owned(),
            },
        };
        self.errors.push(syn::Error::new(mac.path.span(), message));
        self.skip(mac.to_token_stream())
    }
}

fn place(amount: &Expr, value: &Node) -> Site {
    let text = text(amount);
    let at = |at: proc_macro2::LineColumn| (at.line as u32, at.column as u32);
    Site {
        literal: value.int(),
        start: at(text.span.start()),
        end: at(text.end),
        text: text.whole,
    }
}
