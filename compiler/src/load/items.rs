//! Lists what each scope declares and imports. Nothing is resolved or evaluated yet.

use super::{
    crates::Folders,
    loader::{Binding, Glob, Import, Item, ItemKind, Loader, ScopeId, ScopeKind, Source, Target},
};
use crate::parse::{closest, text};
use cyclecast_ir::Role;
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::{cell::Cell, collections::HashMap, rc::Rc};
use syn::{
    Attribute, Fields, Ident, ImplItem, ItemImpl, Meta, Token, UseTree, Visibility, ext::IdentExt,
    punctuated::Punctuated, spanned::Spanned,
};

const ROLES: [(&str, Role); 3] = [
    ("model", Role::Model),
    ("helper", Role::Helper),
    ("opaque", Role::Opaque),
];

/// The attributes of a function that say nothing about its value.
const INERT: [&str; 16] = [
    "allow",
    "cfg",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "no_mangle",
    "rustfmt",
    "track_caller",
    "unsafe",
    "warn",
];

/// What each attribute of ours is called in a scope, which may import it under another name.
type Roles = HashMap<String, Role>;

impl Loader<'_> {
    /// Declares the items of a module, or of a body, which has no folders.
    pub fn declare_all(
        &mut self,
        scope: ScopeId,
        items: Vec<syn::Item>,
        folders: Option<&Folders>,
    ) {
        let (imports, others): (Vec<_>, Vec<_>) = items
            .into_iter()
            .partition(|item| matches!(item, syn::Item::Use(_)));
        let mut roles: Roles = ROLES.map(|(name, role)| (name.to_owned(), role)).into();
        for item in imports {
            self.declare(scope, item, folders, &roles);
        }
        for (name, bindings) in &self[scope].names {
            if let Target::Import(import) = &bindings[0].target
                && let [first, .., last] = &import.segments[..]
                && let Some(&(_, role)) = ROLES.iter().find(|(known, _)| last == known)
                && first == "cyclecast"
            {
                roles.insert(name.clone(), role);
            }
        }
        for item in others {
            self.declare(scope, item, folders, &roles);
        }
    }

    /// Whether `#[cfg]` keeps something that has these attributes.
    pub fn keeps(&mut self, scope: ScopeId, attributes: &mut Vec<Attribute>) -> bool {
        let kept = self.configuration.keeps(attributes);
        let kept = kept.map_err(|error| self[scope].file.mistakes(error, attributes[0].span()));
        self.report(kept).unwrap_or(false)
    }

    fn declare(
        &mut self,
        scope: ScopeId,
        mut item: syn::Item,
        folders: Option<&Folders>,
        roles: &Roles,
    ) {
        use syn::Item::*;
        macro_rules! is_kept {
            ($($kind:ident)*) => {
                match &mut item {
                    $($kind(it) => self.keeps(scope, &mut it.attrs),)*
                    _ => false,
                }
            };
        }
        if !is_kept!(Const Enum ExternCrate Fn Impl Macro Mod Static Struct Trait Type Union Use) {
            return;
        }
        if let Const(syn::ItemConst { attrs, .. }) | Enum(syn::ItemEnum { attrs, .. }) | Mod(syn::ItemMod { attrs, .. }) | Struct(syn::ItemStruct { attrs, .. }) = &item
            && let Some((position, _)) = find_role(attrs, roles)
            // With options, it may be that of another crate's derive.
            && matches!(attrs[position].meta, Meta::Path(_))
        {
            let message = "this goes on a function; a struct or enum takes `#[derive(Param)]`";
            self.problems
                .push(self.mistake(scope, attrs[position].span(), message));
        }
        let (name, visibility, kind) = match item {
            Const(it) => (
                it.ident,
                it.vis,
                ItemKind::Constant((*it.ty, *it.expr).into()),
            ),
            Static(it) if matches!(it.mutability, syn::StaticMutability::None) => (
                it.ident,
                it.vis,
                ItemKind::Constant((*it.ty, *it.expr).into()),
            ),
            Struct(mut it) => {
                match &mut it.fields {
                    Fields::Named(fields) => {
                        self.retain(scope, &mut fields.named, |it| &mut it.attrs)
                    }
                    Fields::Unnamed(fields) => {
                        self.retain(scope, &mut fields.unnamed, |it| &mut it.attrs)
                    }
                    Fields::Unit => {}
                }
                (
                    it.ident.clone(),
                    it.vis.clone(),
                    ItemKind::Struct(it.into()),
                )
            }
            Enum(mut it) => {
                self.retain(scope, &mut it.variants, |it| &mut it.attrs);
                (it.ident.clone(), it.vis.clone(), ItemKind::Enum(it.into()))
            }
            Type(it) => (it.ident.clone(), it.vis.clone(), ItemKind::Alias(it.into())),
            Trait(it) => (it.ident, it.vis, ItemKind::OtherType),
            Union(it) => (it.ident, it.vis, ItemKind::OtherType),
            Fn(mut it) => {
                let (role, options) = self.take_role(scope, &mut it.attrs, roles);
                let (name, visibility, is_const) = (
                    it.sig.ident.clone(),
                    it.vis.clone(),
                    it.sig.constness.is_some(),
                );
                (
                    name,
                    visibility,
                    function(role, is_const, options, || Fn(it)),
                )
            }
            Impl(it) => return self.declare_impl(scope, it, roles),
            Mod(it) if let Some(folders) = folders => {
                let module =
                    self.add_inner_scope(scope, ScopeKind::Module, &it.ident.unraw().to_string());
                self.bind(scope, &it.ident, &it.vis, Target::Module(module));
                let outcome = self.read_module(module, it, folders);
                self[module].is_partial |= self.report(outcome).is_none();
                return;
            }
            Use(it) => return self.declare_use(scope, &it, &it.tree, &mut Vec::new()),
            ExternCrate(it) => return self.declare_crate(scope, &it),
            Macro(it) => return self[scope].is_partial |= it.ident.is_none(),
            _ => return,
        };
        self.define(scope, name, &visibility, kind);
    }

    fn retain<T>(
        &mut self,
        scope: ScopeId,
        parts: &mut Punctuated<T, Token![,]>,
        attributes: fn(&mut T) -> &mut Vec<Attribute>,
    ) {
        let all = std::mem::take(parts).into_iter();
        *parts = all
            .filter_map(|mut part| self.keeps(scope, attributes(&mut part)).then_some(part))
            .collect();
    }

    /// Takes off `#[model]`, `#[helper]` or `#[opaque]`, and gives it with its options.
    fn take_role(
        &mut self,
        scope: ScopeId,
        attributes: &mut Vec<Attribute>,
        roles: &Roles,
    ) -> (Option<Role>, TokenStream) {
        let Some((position, role)) = find_role(attributes, roles) else {
            return (None, TokenStream::new());
        };
        let options = match attributes.remove(position).meta {
            Meta::List(list) => list.tokens,
            Meta::Path(_) => TokenStream::new(),
            Meta::NameValue(it) => it.value.into_token_stream(),
        };
        // Ignoring one, such as a `#[barrel(6)]` that is meant for the body, would give a wrong number.
        for path in attributes
            .iter()
            .map(Attribute::path)
            .filter(|_| role != Role::Opaque)
        {
            let name = path.segments[0].ident.to_string();
            if !INERT.contains(&&*name) {
                let way_out = match closest(&name, ["barrel", "split", "parallel", "label"]) {
                    Some(_) => "it goes on a loop or a block inside",
                    None => "remove it, or compile the model",
                };
                let message = format!(
                    "a loaded function cannot have the attribute `{}`: {way_out}",
                    text(path)
                );
                self.problems
                    .push(self.mistake(scope, path.span(), message));
            }
        }
        (Some(role), options)
    }

    fn declare_impl(&mut self, outer: ScopeId, mut block: ItemImpl, roles: &Roles) {
        let (role, options) = self.take_role(outer, &mut block.attrs, roles);
        if role.is_some_and(|role| role != Role::Helper) {
            let message = "only `#[helper]` goes on an `impl` block";
            return self
                .problems
                .push(self.mistake(outer, block.impl_token.span, message));
        }
        let kind = ScopeKind::Impl {
            owner: None,
            is_of_trait: block.trait_.is_some(),
        };
        let name = match &*block.self_ty {
            syn::Type::Path(ty) => ty
                .path
                .segments
                .last()
                .map(|last| last.ident.unraw().to_string()),
            _ => None,
        };
        let scope = self.add_inner_scope(outer, kind, &name.unwrap_or_default());
        self.impls.push((scope, (*block.self_ty).clone()));
        for item in std::mem::take(&mut block.items) {
            match item {
                ImplItem::Const(mut it) => {
                    if !self.keeps(scope, &mut it.attrs) {
                        continue;
                    }
                    self.define(
                        scope,
                        it.ident,
                        &it.vis,
                        ItemKind::Constant((it.ty, it.expr).into()),
                    );
                }
                ImplItem::Fn(mut it) => {
                    if !self.keeps(scope, &mut it.attrs) {
                        continue;
                    }
                    let (name, visibility) = (it.sig.ident.clone(), it.vis.clone());
                    if self.take_role(scope, &mut it.attrs, roles).0.is_some() {
                        let message = "this must be a free function, or else put `#[helper]` on its `impl` block";
                        self.problems
                            .push(self.mistake(scope, name.span(), message));
                    }
                    let kind = function(role, it.sig.constness.is_some(), options.clone(), || {
                        syn::Item::Impl(ItemImpl {
                            items: vec![ImplItem::Fn(it)],
                            ..block.clone()
                        })
                    });
                    self.define(scope, name, &visibility, kind);
                }
                _ => {}
            }
        }
    }

    fn declare_use(
        &mut self,
        scope: ScopeId,
        item: &syn::ItemUse,
        tree: &UseTree,
        prefix: &mut Vec<Ident>,
    ) {
        let import = |last: Option<&Ident>| {
            Rc::new(Import {
                is_absolute: item.leading_colon.is_some(),
                segments: prefix.iter().chain(last).cloned().collect(),
            })
        };
        let (original, name) = match tree {
            UseTree::Path(it) => {
                prefix.push(it.ident.clone());
                self.declare_use(scope, item, &it.tree, prefix);
                prefix.pop();
                return;
            }
            UseTree::Group(it) => {
                return it
                    .items
                    .iter()
                    .for_each(|tree| self.declare_use(scope, item, tree, prefix));
            }
            UseTree::Glob(_) if prefix.is_empty() => return,
            UseTree::Glob(_) => {
                let glob = Glob {
                    import: import(None),
                    visible_in: self.visible_in(scope, &item.vis),
                    source: None,
                };
                return self[scope].globs.push(glob);
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(&it.rename)),
        };
        let import = import(Some(original).filter(|&it| it != "self" || prefix.is_empty()));
        let name = name
            .unwrap_or(&import.segments[import.segments.len() - 1])
            .clone();
        self.bind(scope, &name, &item.vis, Target::Import(import));
    }

    fn declare_crate(&mut self, scope: ScopeId, item: &syn::ItemExternCrate) {
        let name = item.rename.as_ref().map_or(&item.ident, |(_, name)| name);
        if item.ident == "self" {
            self.crates.insert(name.to_string(), self.root_of(scope));
        } else {
            let import = Import {
                is_absolute: true,
                segments: vec![item.ident.clone()],
            };
            self.bind(scope, name, &item.vis, Target::Import(import.into()));
        }
    }

    fn define(&mut self, scope: ScopeId, name: Ident, visibility: &Visibility, kind: ItemKind) {
        let item = self.add_item(Item {
            name: name.clone(),
            scope,
            kind,
        });
        self.bind(scope, &name, visibility, Target::Item(item));
    }

    fn bind(&mut self, scope: ScopeId, name: &Ident, visibility: &Visibility, target: Target) {
        let word = name.unraw().to_string();
        if word == "_" {
            return;
        }
        let namespace = self.namespace_of(&target);
        let mut earlier = self[scope].names.get(&word).into_iter().flatten();
        if namespace.is_some() && earlier.any(|it| self.namespace_of(&it.target) == namespace) {
            let message = format!("`{word}` is defined twice here: rename one");
            return self
                .problems
                .push(self.mistake(scope, name.span(), message));
        }
        let binding = Binding {
            target,
            visible_in: self.visible_in(scope, visibility),
        };
        self[scope].names.entry(word).or_default().push(binding);
    }

    fn visible_in(&self, scope: ScopeId, visibility: &Visibility) -> Option<ScopeId> {
        match visibility {
            Visibility::Public(_) => None,
            Visibility::Inherited => Some(scope),
            Visibility::Restricted(it) if it.path.is_ident("self") => Some(scope),
            Visibility::Restricted(it) if it.path.is_ident("super") => {
                self[self.module_of(scope)].parent
            }
            Visibility::Restricted(_) => Some(self.root_of(scope)),
        }
    }
}

fn function(
    role: Option<Role>,
    is_const: bool,
    options: TokenStream,
    syntax: impl FnOnce() -> syn::Item,
) -> ItemKind {
    // Nothing that is loaded can call a plain function that is not `const`.
    let syntax = Cell::new((role.is_some() || is_const).then(|| syntax().into()));
    ItemKind::Function(
        Source {
            role,
            is_const,
            options,
            syntax,
        }
        .into(),
    )
}

/// The position of `#[model]`, `#[helper]` or `#[opaque]`, and which it is.
fn find_role(attributes: &[Attribute], roles: &Roles) -> Option<(usize, Role)> {
    attributes
        .iter()
        .enumerate()
        .find_map(|(position, attribute)| {
            let name = attribute.path().segments.last()?.ident.to_string();
            Some((position, *roles.get(&name)?))
        })
}
