//! The `const` and `use` items of a body. They all move to one scope, around the generated code.

use super::parser::Parser;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Ident, Item};

impl Parser<'_> {
    /// Takes an item of `block`, unless moving it out could change what a name means.
    pub(super) fn item(&mut self, item: &Item, block: &Block) {
        let is_inner = !std::ptr::eq(block, self.body);
        match item {
            Item::Const(it) if is_inner && self.is_used_outside(&it.ident, block) => {
                let message = "a model's constants share one scope, and this name is used \
                               outside this block: rename it, or bind it with `let`";
                self.errors.at(&it.ident, message);
            }
            Item::Use(it) if is_inner => self.errors.at(
                it.use_token,
                "a model's imports share one scope: move this to the top of the model",
            ),
            Item::Const(_) | Item::Use(_) => self.syntax.items.push(item.clone()),
            _ => self.errors.at(
                item,
                "a model holds no items but `const` and `use`: move this one outside",
            ),
        }
    }

    fn is_used_outside(&self, name: &Ident, block: &Block) -> bool {
        mentions(self.body.to_token_stream(), name) > mentions(block.to_token_stream(), name)
    }
}

fn mentions(tokens: TokenStream, name: &Ident) -> usize {
    let counts = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(other) => usize::from(other == *name),
        _ => 0,
    });
    counts.sum()
}
