//! What the language does not have, and the way out of each.

use super::{
    parser::Parser,
    typed::{Ty, Typed},
};
use cyclecast_ir::Role;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;
use syn::{Expr, Ident};

impl Parser<'_> {
    /// Reports a mistake at `place`, and skips `whole`, whose variables count as used.
    pub(super) fn refuse(
        &mut self,
        place: impl ToTokens,
        whole: impl ToTokens,
        message: impl Display,
    ) -> Typed {
        self.errors.at(place, message);
        self.skip(whole.into_token_stream())
    }

    /// Passes over tokens with a mistake in them, so that it leads to no other.
    pub(super) fn skip(&mut self, tokens: TokenStream) -> Typed {
        self.mark_busy();
        for token in tokens {
            match token {
                TokenTree::Ident(name) => drop(self.lookup(&name)),
                TokenTree::Group(group) => drop(self.skip(group.stream())),
                _ => {}
            }
        }
        Ty::Unknown.of_node(0.into())
    }

    /// Refuses an expression that no model may contain.
    pub(super) fn unsupported(&mut self, expr: &Expr) -> Typed {
        let (place, message): (&dyn ToTokens, _) = match expr {
            Expr::Return(it) if self.definition.role == Role::Helper => (
                &it.return_token,
                "a helper returns early only by `if .. { return ..; }` outside its loops: keep the result in a `let mut`",
            ),
            Expr::Return(it) => (
                &it.return_token,
                "a model has no `return`: its result is the sum of its `cost!`s, and `if` or `else` skips some",
            ),
            Expr::Break(it) => (
                &it.break_token,
                "a model has no `break`: shorten the range, as in `0..n.min(limit)`, or write a `while`",
            ),
            Expr::Continue(it) => (
                &it.continue_token,
                "a model has no `continue`: put the rest of the body under `if`",
            ),
            Expr::Loop(it) => (
                &it.loop_token,
                "a model's loops say when they end: write a `for` or a `while`",
            ),
            Expr::Assign(it) => (
                &it.eq_token,
                "an assignment is a statement, and has no value",
            ),
            Expr::Try(it) => (
                &it.question_token,
                "a model passes errors on by itself: remove `?`",
            ),
            Expr::ForLoop(_) | Expr::While(_) => (
                expr,
                "a loop has no value: make it a statement, or write a fold such as `(0..n).map(..).sum::<u64>()`",
            ),
            Expr::Closure(_) => (
                expr,
                "a closure stands only in `map`, `filter`, `any` and `all`: write a `#[helper]` function",
            ),
            Expr::Range(_) => (
                expr,
                "a range is not a value in a model: write it in the `for`, or bind its two ends",
            ),
            Expr::Let(it) => (
                &it.let_token,
                "a model's `if let` takes one pattern: nest the `if`s, or use `match`",
            ),
            _ => (
                expr,
                "a model cannot contain this expression: move it to an `#[opaque]` function",
            ),
        };
        self.refuse(place, expr, message)
    }

    /// Refuses a lower-case name that is not in scope.
    pub(super) fn unknown_variable(&mut self, name: &Ident) -> Typed {
        let known = self.scope.iter().rev().map(|binding| binding.name.as_str());
        let message = format!("cannot find `{name}` in this model");
        let Some(meant) = closest(&name.to_string(), known).map(str::to_owned) else {
            return self.refuse(
                name,
                name,
                format!("{message}: add it as a parameter, or bind it with `let`"),
            );
        };
        for binding in self.scope.iter().filter(|binding| binding.name == meant) {
            self.unused.retain(|&(var, _)| var != binding.var);
        }
        self.refuse(name, name, format!("{message}: did you mean `{meant}`?"))
    }
}

/// The known word that is a slip of the hand away, if any is.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = known
        .into_iter()
        .map(|name| (strsim::osa_distance(word, name), name));
    let (distance, name) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= word.len().div_ceil(3) && distance < word.len()).then_some(name)
}
