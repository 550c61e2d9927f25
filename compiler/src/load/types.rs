//! From a type as it is written to a [`Type`], as `#[derive(Param)]` would describe it.

use super::{
    BuiltIn,
    limits::{MAX_TYPE_DEPTH, MAX_TYPE_PARTS},
    loader::{ItemId, ItemKind, Loader, Meaning, ScopeId, SizedType},
    names::Namespace,
    outside::{FOREIGN_PRIMITIVES, VEC},
    problem::{Outcome, Problem},
};
use crate::parse::{docs, text};
use cyclecast_ir::{Field, Presets, Shared, Type, Variant};
use std::collections::HashSet;
use syn::{
    Attribute, Expr, GenericArgument, GenericParam, Generics, Ident, ItemEnum, ItemStruct, Path,
    PathArguments, Token, ext::IdentExt, punctuated::Punctuated, spanned::Spanned,
};

/// What the generic parameters of a struct or an alias stand for.
type Arguments = [(Ident, Argument)];

#[derive(Clone)]
enum Argument {
    Type(SizedType),
    Length(u64),
}

impl SizedType {
    fn around<'a>(ty: Type, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self {
            ty,
            depth: 1,
            parts: 1,
            is_param: true,
        };
        for part in parts {
            whole.depth = whole.depth.max(part.depth + 1);
            whole.parts += part.parts;
            whole.is_param &= part.is_param;
        }
        whole
    }

    fn list(self, len: Option<usize>) -> Self {
        Self::around(
            Type::List {
                item: Shared::new(self.ty.clone()),
                len,
            },
            [&self],
        )
    }
}

/// What tells one struct or enum from another that looks the same.
fn identity(ty: &Type) -> Option<*const ()> {
    match ty {
        Type::Record { fields, .. } => Some(fields.as_ptr().cast()),
        Type::Enum { variants, .. } => Some(variants.as_ptr().cast()),
        _ => None,
    }
}

pub fn derives_param(attributes: &[Attribute]) -> bool {
    let derives = attributes.iter().filter(|it| it.path().is_ident("derive"));
    let lists = derives.filter_map(|it| {
        it.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)
            .ok()
    });
    lists.flatten().any(|path| {
        path.segments
            .last()
            .is_some_and(|last| last.ident == "Param")
    })
}

/// The parameters other than lifetimes.
pub fn parameters(generics: &Generics) -> impl Iterator<Item = &GenericParam> {
    generics
        .params
        .iter()
        .filter(|it| !matches!(it, GenericParam::Lifetime(_)))
}

fn label(name: &Ident) -> Shared<str> {
    Shared::new(name.unraw().to_string())
}

impl Loader<'_> {
    pub fn type_of(&mut self, scope: ScopeId, ty: &syn::Type) -> Outcome<SizedType> {
        self.type_with(scope, ty, &[])
    }

    /// A type that a model or a helper names.
    pub fn param_type(&mut self, scope: ScopeId, ty: &syn::Type) -> Outcome<Type> {
        let found = self.type_of(scope, ty)?;
        match found.is_param {
            true => Ok(found.ty),
            false => Err(self.no_param(scope, ty)),
        }
    }

    fn no_param(&self, scope: ScopeId, ty: &syn::Type) -> Problem {
        let message = format!(
            "a model cannot use a value of type `{}`: add `#[derive(cyclecast::Param)]` to its struct or enum",
            text(ty)
        );
        self.mistake(scope, ty.span(), message)
    }

    fn unusable(&self, scope: ScopeId, ty: &syn::Type) -> Problem {
        let message = format!(
            "a model cannot use a value of type `{}`: it takes unsigned integers, `f64`, `bool`, slices, arrays, tuples, and structs and enums that derive `Param`",
            text(ty)
        );
        self.mistake(scope, ty.span(), message).doubted()
    }

    fn type_with(
        &mut self,
        scope: ScopeId,
        ty: &syn::Type,
        arguments: &Arguments,
    ) -> Outcome<SizedType> {
        use syn::Type::*;
        let found = match ty {
            Paren(it) => return self.type_with(scope, &it.elem, arguments),
            Reference(it) if it.mutability.is_none() => {
                return self.type_with(scope, &it.elem, arguments);
            }
            Slice(it) => self.type_with(scope, &it.elem, arguments)?.list(None),
            Array(it) => {
                let len = self.length(scope, &it.len, arguments)?;
                self.type_with(scope, &it.elem, arguments)?
                    .list(Some(len as usize))
            }
            Tuple(it) if !it.elems.is_empty() => {
                let parts = it
                    .elems
                    .iter()
                    .map(|part| self.type_with(scope, part, arguments));
                let parts = parts.collect::<Outcome<Vec<_>>>()?;
                let types: Vec<_> = parts
                    .iter()
                    .map(|part| Shared::new(part.ty.clone()))
                    .collect();
                SizedType::around(cyclecast_ir::Type::Tuple(Shared::new(types)), &parts)
            }
            Path(it) if it.qself.is_none() => self.named_type(scope, ty, &it.path, arguments)?,
            _ => return Err(self.unusable(scope, ty)),
        };
        if found.depth > MAX_TYPE_DEPTH || found.parts > MAX_TYPE_PARTS {
            let message = format!(
                "this type nests more than {MAX_TYPE_DEPTH} deep, or has more than {MAX_TYPE_PARTS} parts"
            );
            return Err(self.mistake(scope, ty.span(), message).doubted());
        }
        Ok(found)
    }

    fn length(&mut self, scope: ScopeId, len: &Expr, arguments: &Arguments) -> Outcome<u64> {
        if let Expr::Infer(_) = len {
            return Err(self
                .mistake(scope, len.span(), "write the length")
                .doubted());
        }
        match arguments
            .iter()
            .find(|(name, _)| matches!(len, Expr::Path(it) if it.path.is_ident(name)))
        {
            Some(&(_, Argument::Length(len))) => Ok(len),
            _ => self.count(scope, len),
        }
    }

    fn named_type(
        &mut self,
        scope: ScopeId,
        ty: &syn::Type,
        path: &Path,
        outer: &Arguments,
    ) -> Outcome<SizedType> {
        if let Some((_, Argument::Type(ty))) = outer.iter().find(|(name, _)| path.is_ident(name)) {
            return Ok(ty.clone());
        }
        let given: Vec<_> = match path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(it)) => it
                .args
                .iter()
                .filter(|it| !matches!(it, GenericArgument::Lifetime(_)))
                .collect(),
            _ => Vec::new(),
        };
        let is_foreign = ["String", "Option", "Box", "Result"]
            .iter()
            .any(|name| path.segments[0].ident == name);
        let meaning = self.resolve(scope, path, Namespace::Type);
        let item = match (meaning, &given[..]) {
            (Ok(Meaning::Item(item)), _) => item,
            (Ok(Meaning::Outside(path)), [GenericArgument::Type(item)]) if path == VEC => {
                return Ok(self.type_with(scope, item, outer)?.list(None));
            }
            (Ok(Meaning::Outside(path)), [])
                if let Some(BuiltIn::Type(ty)) = self.built_in.get(&path) =>
            {
                return Ok(SizedType::around(ty.clone(), []));
            }
            (Err(problem), _) if !is_foreign => return Err(problem),
            _ => return Err(self.unusable(scope, ty)),
        };
        let kind = self[item].kind.clone();
        let generics = match &kind {
            ItemKind::Struct(it) => &it.generics,
            ItemKind::Enum(it) => &it.generics,
            ItemKind::Alias(it) => &it.generics,
            ItemKind::Constant(_) | ItemKind::Function(_) | ItemKind::OtherType => {
                return Err(self.unusable(scope, ty));
            }
        };
        let wanted = parameters(generics).count();
        if wanted != given.len() {
            let message = format!(
                "`{}` takes {wanted} generic arguments, and this gives {}",
                self[item].name,
                given.len()
            );
            return Err(self.mistake(scope, ty.span(), message).doubted());
        } else if wanted == 0 {
            return self.declared_type(item);
        }
        // Each use of a generic type is worked out anew, so they count as steps.
        self.spend(scope, ty.span(), 1000)?;
        let mut arguments = Vec::new();
        for pair in parameters(generics).zip(given) {
            arguments.push(match pair {
                (GenericParam::Type(own), GenericArgument::Type(ty)) => (
                    own.ident.clone(),
                    Argument::Type(self.type_with(scope, ty, outer)?),
                ),
                (GenericParam::Const(own), GenericArgument::Const(len)) => (
                    own.ident.clone(),
                    Argument::Length(self.length(scope, len, outer)?),
                ),
                (GenericParam::Const(own), GenericArgument::Type(syn::Type::Path(len))) => (
                    own.ident.clone(),
                    Argument::Length(self.length(scope, &syn::parse_quote!(#len), outer)?),
                ),
                _ => return Err(self.unusable(scope, ty)),
            });
        }
        self.instance(item, &arguments)
    }

    /// A struct, an enum or an alias that is not generic.
    pub fn declared_type(&mut self, item: ItemId) -> Outcome<SizedType> {
        if let Some(known) = self.types.get(&item) {
            return known.clone();
        }
        let outcome = self.instance(item, &[]);
        self.types.entry(item).or_insert(outcome).clone()
    }

    fn instance(&mut self, item: ItemId, arguments: &Arguments) -> Outcome<SizedType> {
        let scope = self[item].scope;
        self.working_on(item, |loader| {
            let found = match &loader[item].kind.clone() {
                ItemKind::Struct(it) => loader.struct_type(scope, it, arguments)?,
                ItemKind::Enum(it) => loader.enum_type(scope, it)?,
                ItemKind::Alias(it) => return loader.type_with(scope, &it.ty, arguments),
                ItemKind::Constant(_) | ItemKind::Function(_) | ItemKind::OtherType => {
                    return Err(loader.mistake_in(item, "this is no struct or enum"));
                }
            };
            // Holding the type keeps its address from being used again.
            loader
                .declarations
                .extend(identity(&found.ty).map(|address| (address, (item, found.ty.clone()))));
            Ok(found)
        })
    }

    fn struct_type(
        &mut self,
        scope: ScopeId,
        it: &ItemStruct,
        arguments: &Arguments,
    ) -> Outcome<SizedType> {
        let (mut fields, mut parts, is_param) = (Vec::new(), Vec::new(), derives_param(&it.attrs));
        self.distinct(
            scope,
            it.fields.iter().filter_map(|field| field.ident.as_ref()),
        )?;
        for (position, field) in it.fields.iter().enumerate() {
            let part = self.type_with(scope, &field.ty, arguments)?;
            if is_param && !part.is_param {
                return Err(self.no_param(scope, &field.ty));
            }
            fields.push(Field {
                name: field
                    .ident
                    .as_ref()
                    .map_or_else(|| Shared::new(position.to_string()), label),
                docs: Shared::new(docs(&field.attrs)),
                ty: Shared::new(part.ty.clone()),
            });
            parts.push(part);
        }
        let ty = Type::Record {
            name: label(&it.ident),
            docs: Shared::new(docs(&it.attrs)),
            fields: Shared::new(fields),
            presets: Presets::Loaded(Default::default()),
        };
        Ok(SizedType {
            is_param,
            ..SizedType::around(ty, &parts)
        })
    }

    fn enum_type(&mut self, scope: ScopeId, it: &ItemEnum) -> Outcome<SizedType> {
        self.distinct(scope, it.variants.iter().map(|variant| &variant.ident))?;
        let (mut variants, mut taken, mut next) = (Vec::new(), HashSet::new(), Some(0));
        for variant in &it.variants {
            if !variant.fields.is_empty() {
                let message = "a model's enums have no fields: pass a struct with the enum and the data side by side";
                return Err(self
                    .mistake(scope, variant.fields.span(), message)
                    .doubted());
            }
            if let Some((_, number)) = &variant.discriminant {
                next = Some(self.discriminant(scope, number)?);
            }
            let Some(number) = next.filter(|&number| taken.insert(number)) else {
                return Err(self.mistake(
                    scope,
                    variant.ident.span(),
                    "this variant's number is taken, or too large",
                ));
            };
            next = number.checked_add(1);
            variants.push(Shared::new(Variant {
                name: label(&variant.ident),
                docs: Shared::new(docs(&variant.attrs)),
                number,
            }));
        }
        let ty = Type::Enum {
            name: label(&it.ident),
            docs: Shared::new(docs(&it.attrs)),
            variants: Shared::new(variants),
        };
        Ok(SizedType {
            is_param: derives_param(&it.attrs),
            ..SizedType::around(ty, [])
        })
    }

    /// Whether the path of a struct literal or a pattern, which has no generic arguments, is of this type.
    pub fn names_type(&mut self, scope: ScopeId, path: &Path, ty: &Type) -> Outcome<bool> {
        let named = self.resolve(scope, path, Namespace::Type)?;
        Ok(match self.unaliased(named)? {
            Meaning::Item(item) => self.declaration_of(ty) == Some(item),
            Meaning::Outside(path) => {
                matches!(self.built_in.get(&path), Some(BuiltIn::Type(own)) if own == ty)
            }
            Meaning::Module(_) | Meaning::Variant(..) => false,
        })
    }

    /// The struct or enum of the files that a type comes from.
    pub fn declaration_of(&self, ty: &Type) -> Option<ItemId> {
        Some(self.declarations.get(&identity(ty)?)?.0)
    }

    /// Refuses a field, a variant or a parameter with the name of an earlier one.
    pub fn distinct<'n>(
        &self,
        scope: ScopeId,
        names: impl IntoIterator<Item = &'n Ident>,
    ) -> Outcome<()> {
        let mut seen = HashSet::new();
        match names.into_iter().find(|name| !seen.insert(name.unraw())) {
            Some(name) => Err(self.mistake(
                scope,
                name.span(),
                format!("`{name}` is declared twice: rename one"),
            )),
            None => Ok(()),
        }
    }

    /// The size and the alignment of a type, where Rust promises them.
    pub fn layout(&mut self, scope: ScopeId, ty: &syn::Type) -> Outcome<(u64, u64)> {
        let layout = match ty {
            syn::Type::Array(it) => {
                let (size, alignment) = self.layout(scope, &it.elem)?;
                size.checked_mul(self.count(scope, &it.len)?)
                    .map(|size| (size, alignment))
            }
            syn::Type::Path(it) if it.qself.is_none() => {
                match self.resolve(scope, &it.path, Namespace::Type)? {
                    Meaning::Item(item) if let ItemKind::Alias(alias) = self[item].kind.clone() => {
                        Some(self.working_on(item, |loader| {
                            loader.layout(loader[item].scope, &alias.ty)
                        })?)
                    }
                    Meaning::Outside(path) => {
                        let own = [
                            ("bool", 1),
                            ("u8", 1),
                            ("u16", 2),
                            ("u32", 4),
                            ("f32", 4),
                            ("u64", 8),
                            ("f64", 8),
                            ("usize", size_of::<usize>()),
                        ];
                        let mut sizes = own.into_iter().chain(FOREIGN_PRIMITIVES);
                        sizes
                            .find(|&(name, _)| path.strip_prefix("std::") == Some(name))
                            .map(|(_, size)| (size as u64, size as u64))
                    }
                    Meaning::Item(_) | Meaning::Module(_) | Meaning::Variant(..) => None,
                }
            }
            _ => None,
        };
        let message = "without rustc, only numbers and arrays of them have a known size: write the number of bytes";
        layout.ok_or_else(|| self.mistake(scope, ty.span(), message).doubted())
    }
}
