//! `#[derive(Param)]`, which describes a struct or a fieldless enum to models.

use super::names::generated;
use crate::{errors::Errors, parse::docs};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{
    Data, DataEnum, DeriveInput, Fields, Generics, Ident, Member, Path, ext::IdentExt, parse_quote,
    spanned::Spanned,
};

/// What differs between structs and enums.
struct Shape {
    class: TokenStream,
    /// Its `Type`.
    ty: TokenStream,
    /// The parts of `self`, as values.
    parts: TokenStream,
    /// An `Option<Self>` from `value` and `arena`.
    rebuilt: TokenStream,
    items: TokenStream,
}

pub fn param(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input: Option<DeriveInput> = errors.keep(syn::parse2(item));
    let implementation = input.and_then(|input| implement(input, &mut errors));
    let mut tokens = errors.into_tokens();
    tokens.extend(implementation);
    tokens
}

fn implement(mut input: DeriveInput, errors: &mut Errors) -> Option<TokenStream> {
    let (krate, presets) = options(&input, errors);
    for generic in input.generics.type_params_mut() {
        generic.bounds.push(parse_quote!(__c::Param));
    }
    let name = &input.ident;
    let mut rebuilding = input.generics.clone();
    rebuilding.params.insert(0, parse_quote!('__v));
    let Shape {
        class,
        ty,
        parts,
        rebuilt,
        items,
    } = match &input.data {
        Data::Struct(data) => record(&input, &data.fields, &presets, &mut rebuilding),
        Data::Enum(data) => variants(&input, data, errors),
        Data::Union(data) => {
            errors.at(
                data.union_token,
                "a model cannot read a union: use a struct or an enum",
            );
            return None;
        }
    };
    let (generics, arguments, where_clause) = input.generics.split_for_impl();
    let (rebuilding, _, rebuilding_where) = rebuilding.split_for_impl();
    Some(quote_spanned! {Span::mixed_site()=>
        const _: () = {
            use #krate::runtime as __c;

            #[automatically_derived]
            impl #generics __c::Param for #name #arguments #where_clause {
                const TYPE: &'static __c::Type = &#ty;
                type Class = __c::class::#class;
                __c::with_values! {
                    fn to_value(&self) -> __c::Value {
                        __c::derived(<Self as __c::Param>::TYPE, [#parts])
                    }
                }
            }

            #[automatically_derived]
            impl #generics __c::Owner for #name #arguments #where_clause {}

            __c::with_values! {
                #[automatically_derived]
                impl #rebuilding __c::FromValue<'__v> for #name #arguments #rebuilding_where {
                    fn from_value(_value: &'__v __c::Value, _arena: &'__v __c::Arena) -> __c::Option<Self> {
                        #rebuilt
                    }
                }
            }

            #items
        };
    })
}

/// The path of the crate, and the presets.
fn options(input: &DeriveInput, errors: &mut Errors) -> (Path, Vec<Ident>) {
    let (mut krate, mut presets) = (parse_quote!(::cyclecast), Vec::new());
    for attribute in input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("param"))
    {
        errors.keep(attribute.parse_nested_meta(|option| {
            if option.path.is_ident("presets") && matches!(input.data, Data::Struct(_)) {
                return option.parse_nested_meta(|name| {
                    presets.push(name.path.require_ident()?.clone());
                    Ok(())
                });
            }
            if !option.path.is_ident("crate") {
                return Err(
                    option.error("the options are `crate = ..` and, for a struct, `presets(..)`")
                );
            }
            krate = option.value()?.parse()?;
            Ok(())
        }));
    }
    (krate, presets)
}

/// The `name` and `docs` of a type, a field or a variant.
fn labelled(name: &str, attributes: &[syn::Attribute]) -> TokenStream {
    let docs = docs(attributes);
    quote!(name: __c::Shared::Static(#name), docs: __c::Shared::Static(#docs))
}

fn record(
    input: &DeriveInput,
    fields: &Fields,
    presets: &[Ident],
    rebuilding: &mut Generics,
) -> Shape {
    let members: Vec<_> = fields.members().collect();
    let described = members.iter().zip(fields).map(|(member, field)| {
        let name = match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        let (ty, label) = (&field.ty, labelled(&name, &field.attrs));
        quote_spanned!(generated(ty.span())=> __c::Field { #label, ty: __c::Shared::Static(<#ty as __c::Param>::TYPE) })
    });
    // A field that cannot be rebuilt matters only if an opaque function takes the struct.
    for syn::Field { ty, .. } in fields {
        rebuilding
            .make_where_clause()
            .predicates
            .push(parse_quote!(#ty: __c::FromValue<'__v>));
    }
    let (label, positions) = (
        labelled(&input.ident.unraw().to_string(), &input.attrs),
        0..members.len(),
    );
    let names = presets.iter().map(Ident::to_string);
    // A preset outlives any borrow.
    let (name, lifetimes) = (
        &input.ident,
        input.generics.lifetimes().map(|_| quote!('static)),
    );
    let owner = match input.generics.lifetimes().next() {
        Some(_) => quote!(#name::<#(#lifetimes),*>),
        None => quote!(Self),
    };
    Shape {
        class: quote!(Compound),
        ty: quote! {
            __c::Type::Record {
                #label,
                fields: __c::Shared::Static(&[#(#described),*]),
                presets: __c::Presets::Static(&[#((#names, &#owner::#presets)),*]),
            }
        },
        parts: quote_spanned!(Span::mixed_site()=> #(__c::Param::to_value(&self.#members)),*),
        rebuilt: quote_spanned! {Span::mixed_site()=>
            __c::Some(Self { #(#members: __c::part(_value.parts(), #positions, _arena)?),* })
        },
        items: TokenStream::new(),
    }
}

fn variants(input: &DeriveInput, data: &DataEnum, errors: &mut Errors) -> Shape {
    let name = &input.ident;
    let (plain, with_fields): (Vec<_>, Vec<_>) = data
        .variants
        .iter()
        .partition(|variant| variant.fields.is_empty());
    for variant in &with_fields {
        let message =
            "a model's enums have no fields: pass a struct with the enum and the data side by side";
        errors.at(&variant.fields, message);
    }
    // An enum with fields cannot be cast, and one error for each is enough.
    let castable = with_fields.is_empty() && !plain.is_empty();
    let variants: Vec<_> = plain
        .iter()
        .filter(|_| castable)
        .map(|variant| &variant.ident)
        .collect();
    let labels = plain
        .iter()
        .filter(|_| castable)
        .map(|it| labelled(&it.ident.unraw().to_string(), &it.attrs));
    let numbered = plain
        .iter()
        .filter(|variant| castable && variant.discriminant.is_some());
    let signs = numbered.map(|syn::Variant { ident, .. }| {
        quote_spanned! {ident.span()=>
            ::core::assert!(#name::#ident as i128 >= 0, "a model's numbers are never negative: renumber this variant");
        }
    });
    let number = if castable {
        quote_spanned!(Span::mixed_site()=> *self as u64)
    } else {
        quote!(0)
    };
    let label = labelled(&name.unraw().to_string(), &input.attrs);
    Shape {
        class: quote!(Scalar),
        ty: quote! {
            __c::Type::Enum {
                #label,
                variants: __c::Shared::Static(&[#(__c::Shared::Static(&__c::Variant { #labels, number: Self::#variants as u64 })),*]),
            }
        },
        parts: quote!(__c::Value::Number(#number)),
        rebuilt: quote_spanned! {Span::mixed_site()=>
            let all: &[(u64, Self)] = &[#((Self::#variants as u64, Self::#variants)),*];
            all.iter().find(|it| __c::Some(it.0) == _value.number()).map(|it| it.1)
        },
        items: quote! {
            #[diagnostic::do_not_recommend]
            impl __c::Discrete for #name {}
            #(#signs)*
        },
    }
}
