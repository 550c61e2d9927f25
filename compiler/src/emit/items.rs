//! The items: the function, and beside it an empty enum of the same name that holds the rest.
//!
//! A module would not do, as it cannot see types that are local to a function or a doctest. A helper
//! in an `impl` block has an unnamed holder, which a hidden method or constant gives.

use super::{
    body,
    callable::{self, narrowed},
    links,
    names::{generated, helper_item, parameter_name},
};
use crate::function::{Function, Owner, Parameter, Signature};
use cyclecast_ir::Role;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, FnArg};

/// The items of a model or a helper.
pub fn function(function: &Function) -> TokenStream {
    let result = body::value(function, |value| match function.definition.role {
        Role::Helper => narrowed(&function.signature.returns, value),
        Role::Model | Role::Opaque => value,
    });
    with_body(function, &result)
}

/// The items of a function with mistakes, so that its callers raise no errors of their own.
pub fn stub(mut function: Function) -> TokenStream {
    // What only the body used would draw "unused" warnings on top of the errors.
    let syntax = &mut function.syntax;
    syntax.items.clear();
    syntax.callees.clear();
    syntax.constants.clear();
    syntax
        .types
        .truncate(function.signature.parameters.len() + 1);
    function.definition.levels.truncate(1);
    let names = function.signature.parameters.iter().map(parameter_name);
    let result = match function.definition.role {
        Role::Model => quote!(__c::Ok(0 as _)),
        Role::Helper | Role::Opaque => quote!(__c::Err(__c::error(__FAULTS, 0))),
    };
    with_body(&function, &quote!(#(let _ = #names;)* #result))
}

/// What goes beside an opaque function, so that models and the interpreter can call it.
pub fn opaque(function: &Function) -> TokenStream {
    let Signature {
        name,
        returns,
        bounds,
        ..
    } = &function.signature;
    let span = generated(name.span());
    let outside = function.definition.faults.len() - 1;
    let check = bounds.iter().map(|(low, high)| {
        quote_spanned! {span=>
            if (result as u64) < __c::number::<#returns>(#low) as u64 || (#high as u64) < result as u64 {
                return __c::Err(__c::error(__FAULTS, #outside));
            }
        }
    });
    let call = callable::call(
        function,
        &quote!(#[inline]),
        |arguments| quote_spanned!(span=> let result = #name(#arguments); #(#check)* __c::Ok(result)),
    );
    let (holder, scope) = (
        holder(&function.signature),
        scope(function, name, &call, &quote!()),
    );
    quote!(#holder #scope)
}

fn with_body(function: &Function, body: &TokenStream) -> TokenStream {
    let signature = &function.signature;
    let Signature {
        visibility,
        constness,
        name,
        generics,
        returns,
        owner,
        ..
    } = signature;
    let span = generated(name.span());
    let (where_clause, holder_name) = (
        &generics.where_clause,
        owner
            .as_ref()
            .map_or(name.clone(), |_| Ident::new("__Helper", span)),
    );
    let names = signature.parameters.iter().map(parameter_name);
    let types = signature.parameters.iter().map(|parameter| &parameter.ty);
    // They have had their error, and need no other.
    let constants: Vec<_> = generics.const_params().map(|it| &it.ident).collect();
    let turbofish = (!constants.is_empty()).then(|| quote!(::<#(#constants),*>));
    let inline = signature
        .attributes
        .iter()
        .find(|it| is_inline(it))
        .map_or(quote!(#[inline]), ToTokens::to_token_stream);
    let docs = format!(
        "`{name}`, with an error in place of a panic.\n\n# Errors\n\nIf the arguments are outside its domain."
    );
    let call = callable::call(
        function,
        &inline,
        |arguments| quote!(Self::checked #turbofish(#arguments)),
    );
    let functions = quote_spanned! {span=>
        #[doc = #docs]
        #inline
        #visibility #constness fn checked #generics(#(#names: #types),*) -> __c::Result<#returns, __c::Error>
        #where_clause
        { #body }

        #call
    };
    let wrapper = wrapper(
        signature,
        &quote!(#holder_name::checked #turbofish),
        &inline,
    );
    match owner {
        None => [
            wrapper,
            holder(signature),
            scope(function, name, &functions, &quote!()),
        ]
        .into_iter()
        .collect(),
        Some(owner) => scope(
            function,
            &holder_name,
            &functions,
            &in_impl(function, owner, &wrapper, &inline),
        ),
    }
}

fn is_inline(attribute: &Attribute) -> bool {
    attribute.path().is_ident("inline")
}

/// The function that users call, which panics outside the domain.
fn wrapper(signature: &Signature, checked: &TokenStream, inline: &TokenStream) -> TokenStream {
    let Signature {
        visibility,
        constness,
        abi,
        name,
        generics,
        returns,
        ..
    } = signature;
    let span = generated(name.span());
    let attributes = signature.attributes.iter().filter(|it| !is_inline(it));
    // A function for another language has a symbol of its own, and no Rust caller to blame.
    let hints = abi.is_none().then(|| quote!(#inline #[track_caller]));
    let (mut parameters, mut arguments): (Vec<_>, Vec<_>) = signature
        .parameters
        .iter()
        .map(|Parameter { name, ty }| (quote!(#name: #ty), quote!(#name)))
        .unzip();
    let generics = signature
        .owner
        .as_ref()
        .map_or(generics, |owner| &owner.head.generics);
    if let Some(FnArg::Receiver(receiver)) = signature
        .owner
        .as_ref()
        .and_then(|owner| owner.head.inputs.first())
    {
        let this = receiver.self_token;
        (parameters[0], arguments[0]) = (receiver.to_token_stream(), quote_spanned!(span=> &#this));
    }
    let where_clause = &generics.where_clause;
    quote_spanned! {span=>
        #(#attributes)*
        #[allow(dead_code, clippy::too_many_arguments, clippy::used_underscore_binding, clippy::use_self, clippy::needless_borrow)]
        #hints
        #visibility #constness #abi fn #name #generics(#(#parameters),*) -> #returns #where_clause {
            match #checked(#(#arguments),*) {
                ::core::result::Result::Ok(value) => value,
                ::core::result::Result::Err(error) => error.panic(),
            }
        }
    }
}

/// The empty enum.
fn holder(
    Signature {
        visibility, name, ..
    }: &Signature,
) -> TokenStream {
    let docs = format!("What goes with [`{name}()`].");
    quote_spanned! {generated(name.span())=>
        #[doc = #docs]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}
    }
}

/// The holder of a helper in an `impl` block, the helper itself, and the way from its type to the holder.
fn in_impl(
    function: &Function,
    Owner { ty, generics, .. }: &Owner,
    wrapper: &TokenStream,
    inline: &TokenStream,
) -> TokenStream {
    let Signature {
        visibility, name, ..
    } = &function.signature;
    let (span, item) = (generated(name.span()), helper_item(name));
    let way = match function.signature.receiver() {
        Some(_) => {
            quote_spanned!(span=> #[inline(always)] #visibility const fn #item(&self) -> __Helper { __Helper })
        }
        None => quote_spanned!(span=> #visibility const #item: __Helper = __Helper;),
    };
    let (on, where_clause) = (callable::on(function, inline), &generics.where_clause);
    quote_spanned! {span=>
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug)]
        #visibility struct __Helper;

        #[allow(dead_code, clippy::too_many_arguments, clippy::used_underscore_binding)]
        impl __Helper { #on }

        impl #generics #ty #where_clause {
            #wrapper

            #[doc(hidden)]
            #[allow(dead_code, non_upper_case_globals)]
            #way
        }
    }
}

/// What a holder has, in a scope of its own.
fn scope(
    function: &Function,
    holder: &Ident,
    functions: &TokenStream,
    more: &TokenStream,
) -> TokenStream {
    let Signature {
        krate,
        visibility,
        name,
        attributes,
        ..
    } = &function.signature;
    // The signature is written more than once, so the user's lints are allowed throughout.
    let lists = attributes
        .iter()
        .filter_map(|it| it.meta.require_list().ok());
    let allowed = lists
        .clone()
        .filter(|it| it.path.is_ident("allow") || it.path.is_ident("expect"))
        .map(|it| &it.tokens);
    let conditions = lists.filter(|it| it.path.is_ident("cfg"));
    let (items, faults, methods) = (
        &function.syntax.items,
        links::faults(function),
        links::methods(function),
    );
    let (model, callable) = (
        links::model(function),
        callable::implementation(function, holder),
    );
    quote_spanned! {generated(name.span())=>
        #(#[#conditions])*
        #(#[allow(#allowed)])*
        const _: () = {
            use #krate::runtime as __c;
            #(#items)*
            #faults
            #methods
            #more

            #[allow(dead_code, unreachable_code, unused_assignments, unused_mut, clippy::all, clippy::pedantic, clippy::nursery)]
            impl #holder {
                #functions

                /// The function, as data.
                #visibility const MODEL: &'static __c::Model = #model;
            }

            #callable
        };
    }
}
