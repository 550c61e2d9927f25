//! What the stages' tests share. `UPDATE_EXPECT=1 cargo test` rewrites what they expect.

use crate::{errors::Errors, function::Function, parse};
use proc_macro2::TokenStream;

/// A model with this body as the parser leaves it, and the parser's errors.
///
/// Its parameters are `n` and `t`, which print as `v0` and `v1`, and `list`, which is `v2`.
pub fn parsed(body: &str) -> (Function, Errors) {
    let source = format!("fn model(n: u64, t: u64, list: &[u32]) -> u64 {{ {body} }}");
    let mut errors = Errors::default();
    let function = parse::model(TokenStream::new(), source.parse().unwrap(), &mut errors);
    (function.unwrap(), errors)
}

/// Each error on a line, after the source that it points at.
pub fn listed(errors: Errors) -> String {
    let line = |error: syn::Error| format!("`{}`: {error}\n", error.span().source_text().unwrap());
    errors.into_iter().map(line).collect()
}
