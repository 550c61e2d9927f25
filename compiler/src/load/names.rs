//! What a path means, by Rust's rules.
//!
//! A scope's own items and named imports come first, then what its globs bring in, then the scope around
//! it as far as the module, and last the crates and the primitive types.

use super::{
    limits::{MAX_IMPORT_DEPTH, MAX_LOOKUPS},
    loader::{Import, ItemId, ItemKind, Loader, Meaning, ScopeId, ScopeKind, Target},
    outside,
    problem::Outcome,
};
use std::{collections::HashSet, rc::Rc};
use syn::{Ident, ext::IdentExt};

/// A type and a function may have the same name.
#[derive(Clone, Copy, PartialEq)]
pub enum Namespace {
    /// Types and modules.
    Type,
    /// Constants, variants and functions.
    Value,
}

/// A name that is being looked for, and the scope in which it is written.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub from: ScopeId,
    pub name: &'a Ident,
    pub word: &'a str,
    pub namespace: Namespace,
}

impl Loader<'_> {
    /// Finds what each glob and each `impl` block refers to.
    pub fn resolve_scopes(&mut self) {
        self.resolve_globs(self.scope_ids().collect());
        for (scope, ty) in std::mem::take(&mut self.impls) {
            if let (Some(item), ScopeKind::Impl { is_of_trait, .. }) =
                (self.declaration(scope, &ty), self[scope].kind)
            {
                self[scope].kind = ScopeKind::Impl {
                    owner: Some(item),
                    is_of_trait,
                };
                self.impls_of.entry(item).or_default().push(scope);
            }
        }
    }

    /// The path of one glob may go through another, so this repeats until it finds no more.
    pub fn resolve_globs(&mut self, scopes: Vec<ScopeId>) {
        let mut pending: Vec<_> = scopes
            .into_iter()
            .flat_map(|scope| (0..self[scope].globs.len()).map(move |at| (scope, at)))
            .collect();
        for _ in 0..MAX_IMPORT_DEPTH {
            let before = pending.len();
            pending.retain(|&(scope, at)| {
                let source = self.imported(
                    scope,
                    &self[scope].globs[at].import.clone(),
                    Namespace::Type,
                );
                self[scope].globs[at].source = source.ok();
                self[scope].globs[at].source.is_none()
            });
            if pending.len() == before {
                break;
            }
        }
        for (scope, _) in pending {
            self[scope].is_partial = true;
        }
    }

    /// The struct or enum that a type names, through any aliases.
    fn declaration(&mut self, scope: ScopeId, ty: &syn::Type) -> Option<ItemId> {
        let syn::Type::Path(ty) = ty else {
            return None;
        };
        let named = self.resolve(scope, &ty.path, Namespace::Type).ok()?;
        match self.unaliased(named).ok()? {
            Meaning::Item(item) => Some(item),
            Meaning::Module(_) | Meaning::Variant(..) | Meaning::Outside(_) => None,
        }
    }

    /// What an alias stands for, if that is a path.
    pub fn unaliased(&mut self, meaning: Meaning) -> Outcome<Meaning> {
        if let Meaning::Item(item) = meaning
            && let ItemKind::Alias(alias) = self[item].kind.clone()
            && let syn::Type::Path(ty) = &*alias.ty
        {
            return self.working_on(item, |loader| {
                let meaning = loader.resolve(loader[item].scope, &ty.path, Namespace::Type)?;
                loader.unaliased(meaning)
            });
        }
        Ok(meaning)
    }

    pub fn resolve(
        &mut self,
        scope: ScopeId,
        path: &syn::Path,
        namespace: Namespace,
    ) -> Outcome<Meaning> {
        let segments: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        self.walk(scope, path.leading_colon.is_some(), &segments, namespace)
    }

    fn imported(
        &mut self,
        scope: ScopeId,
        import: &Rc<Import>,
        namespace: Namespace,
    ) -> Outcome<Meaning> {
        if self.following.len() == MAX_IMPORT_DEPTH {
            let message = format!("this is imported through more than {MAX_IMPORT_DEPTH} `use`s");
            return Err(self.mistake(scope, import.segments[0].span(), message));
        }
        self.following.push(import.clone());
        let segments: Vec<_> = import.segments.iter().collect();
        let meaning = self.walk(scope, import.is_absolute, &segments, namespace);
        self.following.pop();
        meaning
    }

    fn walk(
        &mut self,
        from: ScopeId,
        is_absolute: bool,
        segments: &[&Ident],
        last: Namespace,
    ) -> Outcome<Meaning> {
        let mut meaning = None;
        for (position, &name) in segments.iter().enumerate() {
            let namespace = if position + 1 == segments.len() {
                last
            } else {
                Namespace::Type
            };
            let word = &name.unraw().to_string();
            let query = Query {
                from,
                name,
                word,
                namespace,
            };
            meaning = Some(match meaning {
                None if is_absolute => self.global(query).ok_or_else(|| self.no_crate(query))?,
                None => match self.lexical(query)? {
                    Some(meaning) => meaning,
                    None if segments.len() > 1 || !self.following.is_empty() => {
                        return Err(self.no_crate(query));
                    }
                    None => return Err(self.not_in_scope(query)),
                },
                Some(outer) => {
                    let outer = self.unaliased(outer)?;
                    let found = self.member(&outer, query)?;
                    found.ok_or_else(|| self.no_member(&outer, segments[position - 1], query))?
                }
            });
        }
        Ok(meaning.expect("a path has a segment"))
    }

    /// The first name of a path.
    fn lexical(&mut self, query: Query) -> Outcome<Option<Meaning>> {
        let module = self.module_of(query.from);
        match query.word {
            "crate" => return Ok(Some(Meaning::Module(self.root_of(module)))),
            "self" => return Ok(Some(Meaning::Module(module))),
            "super" => return Ok(self[module].parent.map(Meaning::Module)),
            "Self" => return Ok(self.owner(query.from).map(Meaning::Item)),
            // These are most of all names, and no glob needs searching for them.
            word if outside::is_primitive(word) && !self[module].names.contains_key(word) => {
                return Ok(self.global(query));
            }
            _ => {}
        }
        for scope in self.lexical_scopes(query.from) {
            if let Some(meaning) = self.in_scope(scope, query)? {
                return Ok(Some(meaning));
            }
        }
        Ok(self.global(query))
    }

    /// The scopes whose names need no path, from the inside out.
    pub fn lexical_scopes(&self, from: ScopeId) -> Vec<ScopeId> {
        let inner = self
            .ancestry(from)
            .take_while(|&scope| self[scope].kind != ScopeKind::Module);
        inner
            .filter(|&scope| self[scope].kind == ScopeKind::Body)
            .chain([self.module_of(from)])
            .collect()
    }

    fn global(&self, query: Query) -> Option<Meaning> {
        let own = self
            .crates
            .get(query.word)
            .map(|&root| Meaning::Module(root));
        own.or_else(|| outside::root(query.word).map(Meaning::Outside))
            .filter(|_| query.namespace == Namespace::Type)
    }

    /// What a scope declares or imports. Each scope that its globs lead to is searched once.
    fn in_scope(&mut self, start: ScopeId, query: Query) -> Outcome<Option<Meaning>> {
        let (mut pending, mut seen) = (vec![(start, start)], HashSet::new());
        let mut found = Vec::new();
        while let Some((scope, importer)) = pending.pop() {
            self.lookups += 1;
            if self.lookups > MAX_LOOKUPS {
                let message = "finding names takes too long: import them by name, and not with `*`";
                return Err(self.mistake(query.from, query.name.span(), message));
            }
            let is_visible = |loader: &Self, within| {
                loader.can_see(importer, within) && loader.can_see(query.from, within)
            };
            if let Some((meaning, within)) = self.declared(scope, query)? {
                if is_visible(self, within) {
                    found.push(meaning);
                } else if scope == start {
                    let message =
                        format!("`{}` is private to its module: make it `pub`", query.word);
                    return Err(self.mistake(query.from, query.name.span(), message));
                }
                continue;
            }
            for glob in self[scope]
                .globs
                .iter()
                .filter(|glob| is_visible(self, glob.visible_in))
            {
                match &glob.source {
                    &Some(Meaning::Module(next))
                        if next != start
                            && seen.insert((next, self.can_see(scope, Some(next)))) =>
                    {
                        pending.push((next, scope))
                    }
                    Some(Meaning::Module(_)) | None => {}
                    Some(source) => found.extend(self.variant_or_outside(source, query)),
                }
            }
        }
        if found.iter().any(|other| *other != found[0]) {
            let message = format!(
                "more than one `use ..::*` brings in a `{}`: import it by name",
                query.word
            );
            return Err(self.mistake(query.from, query.name.span(), message));
        }
        Ok(found.pop())
    }

    /// An item or a named import, and where it is visible.
    fn declared(
        &mut self,
        scope: ScopeId,
        query: Query,
    ) -> Outcome<Option<(Meaning, Option<ScopeId>)>> {
        let Some(bindings) = self[scope].names.get(query.word).cloned() else {
            return Ok(None);
        };
        let (mut found, mut broken) = (None, None);
        for binding in bindings {
            let meaning = match &binding.target {
                target
                    if self
                        .namespace_of(target)
                        .is_some_and(|own| own != query.namespace) =>
                {
                    continue;
                }
                &Target::Item(item) => Meaning::Item(item),
                &Target::Module(module) => Meaning::Module(module),
                Target::Import(import)
                    if self.following.iter().any(|it| Rc::ptr_eq(it, import)) =>
                {
                    continue;
                }
                Target::Import(import) => match self.imported(scope, import, query.namespace) {
                    Ok(meaning) => meaning,
                    Err(problem) => {
                        broken = Some((import.clone(), problem));
                        continue;
                    }
                },
            };
            if found
                .as_ref()
                .is_some_and(|(earlier, _)| *earlier != meaning)
            {
                let message = format!("`{}` is defined or imported twice: rename one", query.word);
                return Err(self.mistake(query.from, query.name.span(), message));
            }
            found = Some((meaning, binding.visible_in));
        }
        match broken {
            Some((import, problem)) if found.is_none() => {
                // It is no mistake if the import is of something in the other namespace.
                let other = match query.namespace {
                    Namespace::Type => Namespace::Value,
                    Namespace::Value => Namespace::Type,
                };
                let is_outermost = self.following.is_empty();
                match is_outermost && self.imported(scope, &import, other).is_ok() {
                    true => Ok(None),
                    false => Err(problem),
                }
            }
            _ => Ok(found),
        }
    }

    /// A later name of a path.
    fn member(&mut self, outer: &Meaning, query: Query) -> Outcome<Option<Meaning>> {
        match *outer {
            Meaning::Module(module) if query.word == "super" => {
                Ok(self[module].parent.map(Meaning::Module))
            }
            Meaning::Module(module) => self.in_scope(module, query),
            Meaning::Item(owner) if query.namespace == Namespace::Value => match self
                .variant_or_outside(outer, query)
            {
                Some(variant) => Ok(Some(variant)),
                None => {
                    let item = self.associated(owner, query.word);
                    Ok(item
                        .map_err(|message| self.mistake(query.from, query.name.span(), message))?
                        .map(Meaning::Item))
                }
            },
            Meaning::Item(_) | Meaning::Variant(..) | Meaning::Outside(_) => {
                Ok(self.variant_or_outside(outer, query))
            }
        }
    }

    fn variant_or_outside(&self, outer: &Meaning, query: Query) -> Option<Meaning> {
        match outer {
            &Meaning::Item(item)
                if let ItemKind::Enum(it) = &self[item].kind
                    && query.namespace == Namespace::Value =>
            {
                let position = it
                    .variants
                    .iter()
                    .position(|it| it.ident.unraw() == query.word)?;
                Some(Meaning::Variant(item, position))
            }
            Meaning::Outside(path) => self
                .built_in
                .member(path, query.word, query.namespace == Namespace::Type)
                .map(Meaning::Outside),
            Meaning::Item(_) | Meaning::Module(_) | Meaning::Variant(..) => None,
        }
    }

    /// A constant or a function in one of a type's `impl` blocks. Its own come before those of traits.
    pub fn associated(&self, owner: ItemId, word: &str) -> Result<Option<ItemId>, String> {
        for of_traits in [false, true] {
            let scopes = self.impls_of.get(&owner).into_iter().flatten();
            let scopes = scopes.filter(|&&scope| matches!(self[scope].kind, ScopeKind::Impl { is_of_trait, .. } if is_of_trait == of_traits));
            let mut bindings = scopes
                .filter_map(|&scope| self[scope].names.get(word))
                .flatten();
            match (bindings.next().map(|it| &it.target), bindings.next()) {
                (Some(&Target::Item(item)), None) => return Ok(Some(item)),
                (_, Some(_)) => {
                    return Err(format!(
                        "`{}` has more than one `{word}`: rename one",
                        self[owner].name
                    ));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// An import has no namespace until it is followed.
    pub fn namespace_of(&self, target: &Target) -> Option<Namespace> {
        match target {
            Target::Import(_) => None,
            &Target::Item(item)
                if matches!(
                    self[item].kind,
                    ItemKind::Constant(_) | ItemKind::Function(_)
                ) =>
            {
                Some(Namespace::Value)
            }
            Target::Item(_) | Target::Module(_) => Some(Namespace::Type),
        }
    }

    fn can_see(&self, from: ScopeId, within: Option<ScopeId>) -> bool {
        within.is_none_or(|within| self.ancestry(from).any(|scope| scope == within))
    }

    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestry(scope)
            .find(|&scope| self[scope].kind == ScopeKind::Module)
            .unwrap_or(scope)
    }

    pub fn root_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestry(scope).last().unwrap_or(scope)
    }

    /// What `Self` is.
    fn owner(&self, scope: ScopeId) -> Option<ItemId> {
        self.ancestry(scope)
            .find_map(|scope| match self[scope].kind {
                ScopeKind::Impl { owner, .. } => owner,
                ScopeKind::Module | ScopeKind::Body => None,
            })
    }
}
