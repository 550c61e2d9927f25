//! `if`, `match` and `matches!`, as statements and as values.

use super::{
    parser::Parser,
    pattern::{Coverage, Usage},
    result::Tail,
    typed::{Ty, Typed, is_capitalised},
};
use crate::function::Lets;
use cyclecast_ir::*;
use quote::quote;
use syn::{Expr, ExprIf, ExprMatch, Macro, Pat, Token, parse::ParseStream};

/// One arm of a `match`, with its bindings in place.
struct Arm {
    test: Node,
    body: Typed,
    /// The arm for the compiler's check of exhaustiveness.
    outline: proc_macro2::TokenStream,
}

impl Parser<'_> {
    /// An `if` that gives a value.
    pub(super) fn value_if(&mut self, it: &ExprIf, tail: Tail) -> Typed {
        self.branches(
            it,
            |parser| parser.value_block(&it.then_branch, tail),
            |parser| match &it.else_branch {
                Some((_, otherwise)) => parser.tail(otherwise, tail),
                None => parser.refuse(
                    it.if_token,
                    it.if_token,
                    "an `if` that gives a value needs an `else`",
                ),
            },
        )
    }

    /// An `if`, given how to read its two branches.
    pub(super) fn branches(
        &mut self,
        it: &ExprIf,
        then: impl FnOnce(&mut Self) -> Typed,
        otherwise: impl FnOnce(&mut Self) -> Typed,
    ) -> Typed {
        let mut lets = Lets::default();
        let (test, then) = match &*it.cond {
            Expr::Let(binding) => {
                let subject = self.subject(&binding.expr);
                let subject = self.stable(subject, &mut lets);
                let arm = self.arm(&subject, &binding.pat, Coverage::Partial, then);
                (arm.test, arm.body)
            }
            condition => (self.condition(condition), then(self)),
        };
        let otherwise = otherwise(self);
        let choice = test
            .choose(then.node, otherwise.node)
            .at(self.span(it.if_token.span));
        then.ty.join(otherwise.ty).of_node(lets.around(choice))
    }

    /// A `match`, given how to read the body of an arm.
    pub(super) fn arms(
        &mut self,
        it: &ExprMatch,
        body: impl Fn(&mut Self, &Expr) -> Typed,
    ) -> Typed {
        let mut lets = Lets::default();
        let subject = self.subject(&it.expr);
        let subject = self.stable(subject, &mut lets);
        let coverage = match it.arms.last() {
            Some(last) if catches_all(&last.pat) => Coverage::Partial,
            _ => Coverage::Exhaustive,
        };
        let mut arms = Vec::new();
        for arm in &it.arms {
            self.no_attributes(&arm.attrs);
            arms.push(self.arm(&subject, &arm.pat, coverage, |parser| {
                body(parser, &arm.body)
            }));
        }
        let outlines = arms.iter().map(|arm| &arm.outline);
        lets.check(
            self.covered(&subject, quote!(#(#outlines)*))
                .at(self.span(it.match_token.span)),
        );
        // As the arms are exhaustive, the last needs no test.
        let Some(Arm { body: last, .. }) = arms.pop() else {
            return self.refuse(it.match_token, it, "this `match` has no arms");
        };
        let chain = arms
            .into_iter()
            .rev()
            .fold(last, |rest, Arm { test, body, .. }| {
                body.ty
                    .join(rest.ty)
                    .of_node(test.choose(body.node, rest.node))
            });
        chain
            .ty
            .of_node(lets.around(chain.node).at(self.span(it.match_token.span)))
    }

    /// `matches!(value, pattern)`.
    pub(super) fn matches(&mut self, mac: &Macro) -> Typed {
        let parts = mac.parse_body_with(|input: ParseStream| {
            let subject: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input
                .parse::<Option<Token![if]>>()?
                .map(|_| input.parse::<Expr>());
            let guard = guard.transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((subject, pattern, guard))
        });
        let Some((subject, pattern, guard)) = self.errors.keep(parts) else {
            return self.skip(mac.tokens.clone());
        };
        let mut lets = Lets::default();
        let subject = self.subject(&subject);
        let subject = self.stable(subject, &mut lets);
        let arm = self.arm(&subject, &pattern, Coverage::Partial, |parser| {
            Ty::Bool.of_node(guard.map_or(true.into(), |guard| parser.condition(&guard)))
        });
        Ty::Bool.of_node(
            lets.around(arm.test.and(arm.body.node))
                .at(self.span(mac.bang_token.span)),
        )
    }

    fn arm(
        &mut self,
        subject: &Typed,
        pattern: &Pat,
        coverage: Coverage,
        body: impl FnOnce(&mut Self) -> Typed,
    ) -> Arm {
        let (pattern, guard) = match pattern {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            pattern => (pattern, None),
        };
        self.scoped(|parser| {
            let matched = parser.pattern(pattern, subject, Usage::Optional, coverage);
            let bound = |node| matched.bindings.clone().around(node);
            let guard = guard.map(|guard| bound(parser.condition(guard)));
            let body = body(parser);
            Arm {
                outline: matched.arm(guard.is_some()),
                body: body.ty.of_node(bound(body.node)),
                test: guard.into_iter().fold(matched.test.clone(), Node::and),
            }
        })
    }
}

fn catches_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(it) => it.subpat.is_none() && !is_capitalised(&it.ident),
        Pat::Tuple(it) => it.elems.iter().all(catches_all),
        _ => false,
    }
}
