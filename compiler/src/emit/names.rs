//! The names and spans of generated code.

use crate::function::{Callee, Parameter};
use cyclecast_ir::Var;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::ext::IdentExt;

/// The place of the user's token, marked as generated so that lints leave it alone and our
/// variables cannot meet the user's.
pub fn generated(span: impl Into<Option<Span>>) -> Span {
    span.into()
        .map_or_else(Span::mixed_site, |span| Span::mixed_site().located_at(span))
}

pub fn local(var: Var, span: Span) -> Ident {
    match var {
        Var::DISCARD => Ident::new("_checked", span),
        Var(number) => Ident::new(&format!("_{number}"), span),
    }
}

/// The hidden item through which models reach a helper in an `impl` block. rustc shows the name if
/// there is none.
pub fn helper_item(name: &Ident) -> Ident {
    format_ident!(
        "{}_marked_as_helper",
        name.unraw(),
        span = generated(name.span())
    )
}

/// A call that gives a `Result`. A method's first argument is its receiver.
pub fn call(callee: &Callee, arguments: &[TokenStream], span: Span) -> TokenStream {
    match callee {
        Callee::Function(path) => quote_spanned!(span=> #path::call(#(#arguments),*)),
        Callee::Associated(owner, name) => {
            let item = helper_item(name);
            quote_spanned!(span=> #owner::#item.on(#(#arguments),*))
        }
        Callee::Method(name, ..) => {
            let (item, receiver, arguments) = (helper_item(name), &arguments[0], &arguments[1..]);
            quote_spanned!(span=> match &(#receiver) { this => this.#item().on(this, #(#arguments),*) })
        }
    }
}

/// The constant that holds the description of a callee in an `impl` block, and whether it is closed.
pub fn method_constant(position: usize) -> Ident {
    format_ident!("__METHOD_{position}")
}

/// Whether a callee runs no loop and no opaque code.
pub fn is_closed(callee: &Callee, position: usize) -> TokenStream {
    match callee {
        Callee::Function(path) => {
            quote_spanned!(Span::mixed_site()=> <#path as __c::Callable>::IS_CLOSED)
        }
        Callee::Associated(..) | Callee::Method(..) => {
            let mut tokens = method_constant(position).into_token_stream();
            tokens.extend(quote::quote!(.1));
            tokens
        }
    }
}

/// A method's `self` is an ordinary parameter of its holder's functions.
pub fn parameter_name(Parameter { name, .. }: &Parameter) -> Ident {
    if name == "self" {
        Ident::new("this", Span::mixed_site())
    } else {
        name.clone()
    }
}
