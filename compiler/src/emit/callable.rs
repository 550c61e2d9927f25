//! What other models use of a function: a form that takes every integer as a `u64`, and some facts.

use super::names::{generated, is_closed, parameter_name};
use crate::{
    function::{Callee, Function, Parameter, Signature},
    parse::{is_named, is_unsigned},
};
use cyclecast_ir::{LevelId, LevelKind, Op, Role};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Index, Type, spanned::Spanned};

/// Whether a value of this type is the same inside a model.
fn is_kept(ty: &Type) -> bool {
    matches!(ty, Type::Reference(_) | Type::Array(_)) || is_named(ty, &["u64", "f64", "bool"])
}

/// The type inside a model.
fn wide(ty: &Type) -> TokenStream {
    match ty {
        _ if is_kept(ty) => quote!(#ty),
        _ if is_unsigned(ty) => quote!(u64),
        Type::Tuple(parts) => {
            let parts = parts.elems.iter().map(wide);
            quote!((#(#parts,)*))
        }
        _ => quote_spanned!(generated(ty.span())=> __c::Wide<#ty>),
    }
}

/// Converts a value, or each part of a tuple.
fn converted(
    ty: &Type,
    value: TokenStream,
    convert: fn(&Type, TokenStream) -> TokenStream,
) -> TokenStream {
    match ty {
        _ if is_kept(ty) => value,
        Type::Tuple(types) => {
            let whole = Ident::new("whole", Span::mixed_site());
            let parts = types.elems.iter().zip(0..).map(|(ty, position)| {
                let position = Index::from(position);
                converted(ty, quote!(#whole.#position), convert)
            });
            quote!(match #value { #whole => (#(#parts,)*) })
        }
        _ => convert(ty, value),
    }
}

/// A value as a model holds it.
pub fn widened(ty: &Type, value: TokenStream) -> TokenStream {
    converted(ty, value, |ty, value| match is_unsigned(ty) {
        true => quote!(#value as u64),
        false => quote_spanned!(generated(ty.span())=> __c::read::<#ty>(#value).wide()),
    })
}

/// A helper's result, which is known to fit, in its declared type.
pub fn narrowed(ty: &Type, value: TokenStream) -> TokenStream {
    converted(ty, value, |ty, value| match is_unsigned(ty) {
        true => quote!((#value) as #ty),
        false => quote_spanned!(generated(ty.span())=> __c::slot::<#ty>().fitted(#value)),
    })
}

/// The head of `call` or `on`, with the arguments that narrow its parameters.
fn head(
    function: &Function,
    name: &TokenStream,
    receiver: &TokenStream,
) -> (TokenStream, Vec<TokenStream>) {
    let Signature {
        visibility,
        constness,
        generics,
        returns,
        parameters,
        ..
    } = &function.signature;
    let parameters = parameters.iter().zip(&function.definition.parameters).map(
        |(parameter @ Parameter { ty, .. }, own)| {
            // It must not shadow the opaque function that it is passed to.
            let mut name = parameter_name(parameter);
            name.set_span(generated(name.span()));
            if is_kept(ty) || matches!(ty, Type::Tuple(_)) {
                return (quote!(#name: #ty), quote!(#name));
            }
            let (wide, fault) = (wide(ty), own.fault.index());
            let narrow = quote_spanned! {generated(ty.span())=>
                match __c::slot::<#ty>().narrow(#name) {
                    __c::Some(narrow) => narrow,
                    __c::None => return __c::Err(__c::error(__FAULTS, #fault)),
                }
            };
            (quote!(#name: #wide), narrow)
        },
    );
    let (parameters, arguments): (Vec<_>, Vec<_>) = parameters.unzip();
    let returns = if function.definition.role == Role::Helper {
        wide(returns)
    } else {
        quote!(#returns)
    };
    let where_clause = &generics.where_clause;
    let head = quote_spanned! {Span::mixed_site()=>
        #visibility #constness fn #name #generics(#receiver #(#parameters),*) -> __c::Result<#returns, __c::Error> #where_clause
    };
    (head, arguments)
}

/// The function that other models call. `body` gives its `Result`, from the narrowed arguments.
pub fn call(
    function: &Function,
    inline: &TokenStream,
    body: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    let (head, arguments) = head(function, &quote!(call), &quote!());
    let mut body = body(quote!(#(#arguments),*));
    if function.definition.role == Role::Helper {
        let value = Ident::new("value", Span::mixed_site());
        let wide = widened(&function.signature.returns, quote!(#value));
        body = quote_spanned!(Span::mixed_site()=> match #body { __c::Ok(#value) => __c::Ok(#wide), __c::Err(error) => __c::Err(error) });
    }
    quote!(#[doc(hidden)] #inline #head { #body })
}

/// The same as a method of the holder, for a helper whose holder cannot be named.
pub fn on(function: &Function, inline: &TokenStream) -> TokenStream {
    let (head, _) = head(function, &quote!(on), &quote!(self,));
    let names = function.signature.parameters.iter().map(|parameter| {
        let mut name = parameter_name(parameter);
        name.set_span(generated(name.span()));
        name
    });
    quote!(#[doc(hidden)] #inline #head { Self::call(#(#names),*) })
}

/// What callers need to know, and the rules that concern this function's callees.
pub fn implementation(function: &Function, holder: &Ident) -> TokenStream {
    let Function {
        definition, syntax, ..
    } = function;
    let (unit, mut added, mut checks) = (&definition.unit, Vec::new(), TokenStream::new());
    for (id, level) in definition.levels.iter().enumerate() {
        let LevelKind::Call(callee) = level.kind else {
            continue;
        };
        let Callee::Function(callee) = &syntax.callees[callee.index()] else {
            continue;
        };
        let (name, span) = (&level.name, generated(syntax.levels[id].span));
        let message = format!(
            "`{name}` is not a model that counts {unit}: to count its value, write `cost!({name}(..))`"
        );
        checks.extend(
            quote_spanned!(span=> ::core::assert!(__c::counts::<#callee>(#unit), "{}", #message);),
        );
        if function
            .ancestry(LevelId::new(id))
            .any(|outer| !outer.barrels.is_empty())
        {
            let message = format!(
                "`{name}` has a barrel and is called inside one, which would slow it down twice: move the call out"
            );
            checks.extend(quote_spanned!(span=> ::core::assert!(!<#callee as __c::Callable>::HAS_BARREL, #message);));
        }
        added.push(callee);
    }
    let has_barrel = definition.levels.iter().any(|level| level.barrel);
    let runs = definition.role == Role::Opaque
        || definition
            .estimator
            .any(&|op| matches!(op, Op::Loop(..) | Op::While(..)));
    let (is_closed, callees) = (
        !runs,
        syntax
            .callees
            .iter()
            .enumerate()
            .map(|(position, callee)| is_closed(callee, position)),
    );
    let named: Vec<_> = syntax.callees.iter().filter_map(Callee::path).collect();
    let cycle = (!named.is_empty()).then(|| {
        checks.extend(quote!(<#holder as __c::Callable>::MODELS_CANNOT_RECURSE));
        quote!(const MODELS_CANNOT_RECURSE: () = { #(<#named as __c::Callable>::MODELS_CANNOT_RECURSE;)* };)
    });
    let checks = (!checks.is_empty()).then(|| quote!(const _: () = { #checks };));
    quote_spanned! {generated(holder.span())=>
        impl __c::Callable for #holder {
            const MODEL: &'static __c::Model = #holder::MODEL;
            const UNIT: &'static str = #unit;
            const HAS_BARREL: bool = #has_barrel #(|| <#added as __c::Callable>::HAS_BARREL)*;
            const IS_CLOSED: bool = #is_closed #(&& #callees)*;
            #cycle
        }
        #checks
    }
}
