//! The value of `name::MODEL`: the definition as bytes, and the links that rustc resolves for it.

use super::names::{self, generated, helper_item, method_constant};
use crate::function::{Callee, Function};
use cyclecast_ir::{Fault, Node, Op, Pending, Role};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Lifetime, Type, spanned::Spanned, visit_mut::VisitMut};

pub fn model(function: &Function) -> TokenStream {
    let Function {
        definition,
        signature,
        syntax,
    } = function;
    let bytes = Literal::byte_string(&definition.to_bytes());
    let types = syntax.types.iter().map(|ty| {
        let (span, ty) = (generated(ty.span()), anonymous(ty));
        quote_spanned!(span=> <#ty as __c::Param>::TYPE)
    });
    let constants = syntax
        .constants
        .iter()
        .map(|constant| quote_spanned!(generated(constant.span())=> &#constant));
    let callees = syntax
        .callees
        .iter()
        .enumerate()
        .map(|(position, callee)| match callee.path() {
            Some(path) => quote!(<#path as __c::Callable>::MODEL),
            None => {
                let constant = method_constant(position);
                quote!(#constant.0)
            }
        });
    let opaque = if definition.role == Role::Opaque {
        let positions = 0..signature.parameters.len();
        let bounds = signature.bounds.as_ref().map_or(
            quote!(__c::None),
            |(low, high)| quote!(__c::Some((#low as u64, #high as u64))),
        );
        quote_spanned! {generated(signature.name.span())=> __c::Some(__c::Opaque {
            bounds: #bounds,
            bridge: |_values, _arena| {
                let result = Self::call(#(__c::part(_values, #positions, _arena)?),*);
                __c::Some(result.map(|result| __c::Param::to_value(&result)))
            },
        })}
    } else {
        quote!(__c::None)
    };
    quote_spanned! {Span::mixed_site()=> __c::described! {
        bytes: #bytes,
        file: ::core::file!(),
        types: &[#(#types),*],
        constants: &[#(#constants),*],
        callees: &[#(#callees),*],
        opaque: #opaque,
    }}
}

/// The table of what the function's errors point into.
pub fn faults(Function { definition, .. }: &Function) -> TokenStream {
    let faults = definition.faults.iter().map(
        |Fault {
             kind, line, reason, ..
         }| {
            let (kind, message) = (
                Ident::new(&format!("{kind:?}"), Span::mixed_site()),
                format!("{}: {reason}", definition.name),
            );
            quote!((__c::ErrorKind::#kind, #line, #message))
        },
    );
    quote!(const __FAULTS: &[__c::StaticFault] = &[#(#faults),*];)
}

/// For each callee in an `impl` block, a constant that finds it.
pub fn methods(function: &Function) -> TokenStream {
    let (mut tokens, mut seen) = (TokenStream::new(), Vec::new());
    for (position, callee) in function.syntax.callees.iter().enumerate() {
        let holder = match callee {
            Callee::Function(_) => continue,
            Callee::Associated(owner, name) => {
                let item = helper_item(name);
                quote!(#owner::#item)
            }
            Callee::Method(name, receiver, arity) => {
                if !seen.contains(&name) {
                    seen.push(name);
                    tokens.extend(fallback(name, *arity));
                }
                let (item, receiver) = (helper_item(name), of_same_type(function, receiver));
                quote_spanned!(generated(name.span())=> (&#receiver).#item())
            }
        };
        let constant = method_constant(position);
        tokens.extend(quote! {
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            const #constant: (&__c::Model, bool) = __c::method(|| #holder);
        });
    }
    tokens
}

/// A trait that every type but a reference has, and that says what is wrong if the type has no such helper of its own.
fn fallback(name: &Ident, arity: usize) -> TokenStream {
    let item = helper_item(name);
    quote_spanned! {generated(name.span())=>
        #[allow(dead_code, non_camel_case_types)]
        trait #item: __c::Owner {
            fn #item(&self) -> __c::NoHelper<#arity> where Self: __c::HasThisHelper { __c::NoHelper }
        }
        impl<T: __c::Owner + ?Sized> #item for T {}
    }
}

/// An expression that is never run, and has the type of a struct or an enum, but for references.
fn of_same_type(function: &Function, node: &Node) -> TokenStream {
    let Function {
        definition, syntax, ..
    } = function;
    let operand = |position: usize| of_same_type(function, &node.args[position]);
    let any = |ty: &Type| {
        let ty = anonymous(ty);
        quote!(__c::any::<#ty>())
    };
    match node.op {
        Op::Local(var) | Op::Load(var) if var.index() < definition.parameters.len() => {
            any(&syntax.types[var.index()])
        }
        Op::Local(var) | Op::Load(var) if let Some(value) = syntax.bindings.get(&var) => {
            of_same_type(function, value)
        }
        Op::Constant(constant) => syntax.constants[constant.index()].to_token_stream(),
        Op::Record(record) => any(&syntax.types[definition.records[record.index()].ty.index()]),
        Op::Let(_) | Op::LetMut(_) | Op::If => operand(1),
        Op::Pending(Pending::Adapt(_)) | Op::Slice(_) | Op::Fit(..) => operand(0),
        Op::Field(member) => {
            let (base, name) = (operand(0), &syntax.words[member.name.index()]);
            quote!(#base.#name)
        }
        Op::Item(_) => {
            let list = operand(0);
            quote!(#list[__c::any::<usize>()])
        }
        Op::List(_) | Op::Repeat if !node.args.is_empty() => {
            let item = operand(0);
            quote!([&#item])
        }
        Op::Tuple => {
            let parts = (0..node.args.len()).map(operand);
            quote!((#(&#parts,)*))
        }
        Op::Apply(callee) => {
            let callee = &syntax.callees[callee.index()];
            let mut arguments = vec![quote!(__c::any()); node.args.len()];
            if let Callee::Method(..) = callee {
                arguments[0] = operand(0);
            }
            let call = names::call(callee, &arguments, Span::mixed_site());
            quote!((#call).unwrap())
        }
        // The rest are numbers and conditions, which have no helpers.
        _ => quote!(0_u64),
    }
}

/// The type without the names of its function's lifetimes, so that a constant can mention it.
fn anonymous(ty: &Type) -> Type {
    struct Eraser;
    impl VisitMut for Eraser {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    }
    let mut ty = ty.clone();
    Eraser.visit_type_mut(&mut ty);
    ty
}
