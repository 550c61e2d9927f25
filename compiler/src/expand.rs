//! The pipelines behind the macros.

use crate::{check, emit, errors::Errors, function::Function, lower, parse};
use proc_macro2::TokenStream;

/// What `#[model]` expands to.
pub fn model(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let model = parse::model(options, item, &mut errors);
    let items = model.map(|model| compiled(model, &mut errors));
    errors
        .into_tokens()
        .into_iter()
        .chain(items.into_iter().flatten())
        .collect()
}

/// What `#[helper]` expands to, on a function or on an `impl` block.
pub fn helper(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (helpers, mut items) = parse::helpers(options, item, &mut errors);
    items.extend(
        helpers
            .into_iter()
            .map(|helper| compiled(helper, &mut errors)),
    );
    errors.into_tokens().into_iter().chain(items).collect()
}

/// What `#[opaque]` expands to.
pub fn opaque(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let opaque = parse::opaque(options, item.clone(), &mut errors);
    let mut tokens = errors.into_tokens();
    tokens.extend(item);
    tokens.extend(opaque.as_ref().map(emit::opaque));
    tokens
}

/// What `#[derive(Param)]` expands to.
pub fn param(item: TokenStream) -> TokenStream {
    emit::param(item)
}

fn compiled(mut function: Function, errors: &mut Errors) -> TokenStream {
    check::function(&function, errors);
    if !errors.is_empty() {
        // Callers still find the items, and so raise no errors of their own.
        return emit::stub(function);
    }
    lower::function(&mut function);
    emit::function(&function)
}
