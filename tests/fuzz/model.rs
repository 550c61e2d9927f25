//! The macros turn any tokens into Rust items, with `compile_error!`s for what is wrong.

#![no_main]

use cyclecast_compiler::expand;
use proc_macro2::TokenStream;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (options, item) = text.split_once('\0').unwrap_or(("", text));
    // The compiler passes a macro only items that it could parse.
    if let (Ok(options), Ok(item)) = (options.parse::<TokenStream>(), item.parse::<TokenStream>())
        && syn::parse2::<syn::Item>(item.clone()).is_ok()
    {
        let _ = (
            expand::opaque(options.clone(), item.clone()),
            expand::helper(options.clone(), item.clone()),
            expand::param(item.clone()),
        );
        let expansion = expand::model(options, item);
        syn::parse2::<syn::File>(expansion).expect("an expansion is Rust");
    }
    proc_macro2::extra::invalidate_current_thread_spans();
});
