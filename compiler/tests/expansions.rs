//! What the macros expand to, so that a review shows each change in the generated code.
//!
//! `UPDATE_EXPECT=1 cargo test` rewrites the snapshots.

use cyclecast_compiler::expand;
use expect_test::expect_file;
use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::quote;

/// Leaves out the encoded definition, which nobody can read.
fn elided(tokens: TokenStream) -> TokenStream {
    let elide = |token| match token {
        TokenTree::Group(group) => Group::new(group.delimiter(), elided(group.stream())).into(),
        TokenTree::Literal(it) if it.to_string().starts_with("b\"") => {
            Literal::byte_string(b"..").into()
        }
        other => other,
    };
    tokens.into_iter().map(elide).collect()
}

fn check(name: &str, expansion: TokenStream) {
    let file = syn::parse2(elided(expansion)).unwrap();
    expect_file![format!("expansions/{name}.txt")].assert_eq(&prettyplease::unparse(&file));
}

#[test]
fn a_model() {
    let item = quote! {
        pub const fn scale(chip: &Chip, rows: u32) -> u64 {
            require!(rows > 0, "there must be rows");
            for _ in 0..rows {
                cost!(3 + chip.latency);
            }
        }
    };
    check("model", expand::model(quote!(), item));
}

#[test]
fn a_helper_method() {
    let item = quote! {
        impl Link {
            pub const fn time(&self, bytes: u64) -> f64 {
                bytes as f64 / self.rate
            }
        }
    };
    check("helper", expand::helper(quote!(), item));
}

#[test]
fn an_opaque_function() {
    let item = quote! {
        fn stored(elements: u32) -> u64 {
            lookup(elements)
        }
    };
    check("opaque", expand::opaque(quote!(increasing(elements)), item));
}

#[test]
fn a_param_type() {
    check(
        "param",
        expand::param(quote! { struct Link { rate: f64, lanes: u8 } }),
    );
}
