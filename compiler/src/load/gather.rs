//! Works out every model, helper, `Param` type and constant, and decides which problems are mistakes.

use super::{
    Constant, Contents, LoadError,
    library::{Entry, Function},
    limits::MAX_MISTAKES,
    loader::{Evaluated, ItemId, ItemKind, Linked, Loader, Origin, ScopeKind},
    problem::{Outcome, Problem, Severity},
    types::{derives_param, parameters},
};
use cyclecast_ir::{Presets, Role, Type};
use std::{collections::HashMap, sync::Arc};

/// Where each constant's entry is.
type Positions = HashMap<ItemId, usize>;

impl Loader<'_> {
    pub fn gather(mut self) -> Contents {
        // A file that could not be parsed would make every name from it a mistake too.
        let is_readable = self.problems.is_empty();
        self.resolve_scopes();
        let earlier = self.problems.len();
        let mut contents = Contents::default();
        for item in self
            .item_ids()
            .filter(|&item| self.is_param(item))
            .collect::<Vec<_>>()
        {
            let ty = self.declared_type(item).map(|it| it.ty);
            contents.types.push(self.entry(item, ty, true));
        }
        let functions: Vec<_> = self
            .item_ids()
            .filter_map(|item| Some((item, self.role(item)?)))
            .collect();
        for &(item, _) in &functions {
            drop(self.function(item));
        }
        // These come last, so that one that nothing needs cannot use up the steps of one that is needed.
        let constants: Vec<_> = self
            .item_ids()
            .filter(|&item| {
                matches!(self[item].kind, ItemKind::Constant(_)) && self[item].name != "_"
            })
            .collect();
        for &item in &constants {
            drop(self.constant(item));
        }
        let positions: Positions = constants.iter().copied().zip(0..).collect();
        for &item in &constants {
            let constant = self
                .constant(item)
                .map(|it| self.described(item, &it, &positions, &mut contents));
            let is_needed = constant
                .as_ref()
                .is_err_and(|it| it.severity == Severity::Mistake)
                && self.is_preset(item);
            contents
                .constants
                .push(self.entry(item, constant, is_needed));
        }
        self.fill_presets(&constants);
        for (item, role) in functions {
            let function = self.runnable(item, &positions);
            if let (Err(_), Ok(blocked)) = (&function, self.function(item)) {
                contents.unlisted.push(published(&blocked, &positions));
            }
            match role {
                Role::Model => contents.models.push(self.entry(item, function, true)),
                Role::Helper => contents.helpers.push(self.entry(item, function, true)),
                Role::Opaque => {
                    let is_wrong = function
                        .as_ref()
                        .is_err_and(|it| it.severity == Severity::Mistake);
                    self.entry(item, function, is_wrong);
                }
            }
        }
        let problems = if is_readable {
            &self.problems[..]
        } else {
            &self.problems[..earlier]
        };
        let mut mistakes: Vec<_> = problems
            .iter()
            .flat_map(|problem| &*problem.diagnostics)
            .collect();
        mistakes.sort_by_key(|&it| (&it.file, it.line, it.column));
        mistakes.dedup_by_key(|it| (it.file.clone(), it.line, it.column));
        contents.mistakes = mistakes.into_iter().take(MAX_MISTAKES).cloned().collect();
        contents.files = self.files;
        contents
    }

    fn role(&self, item: ItemId) -> Option<Role> {
        let ItemKind::Function(source) = &self[item].kind else {
            return None;
        };
        source.role
    }

    /// Whether it derives `Param`, and is not generic.
    fn is_param(&self, item: ItemId) -> bool {
        let (attributes, generics) = match &self[item].kind {
            ItemKind::Struct(it) => (&it.attrs, &it.generics),
            ItemKind::Enum(it) => (&it.attrs, &it.generics),
            ItemKind::Alias(_)
            | ItemKind::Constant(_)
            | ItemKind::Function(_)
            | ItemKind::OtherType => return false,
        };
        parameters(generics).next().is_none() && derives_param(attributes)
    }

    /// Whether a constant is a struct that a model could be given.
    fn is_preset(&mut self, item: ItemId) -> bool {
        let ItemKind::Constant(source) = self[item].kind.clone() else {
            return false;
        };
        let ty = self.type_of(self[item].scope, &source.0);
        ty.is_ok_and(|it| it.is_param && matches!(it.ty, Type::Record { .. }))
    }

    fn entry<T>(&mut self, item: ItemId, outcome: Outcome<T>, is_needed: bool) -> Entry<T> {
        let error = |problem: Problem| {
            let error = LoadError::Source(
                problem
                    .diagnostics
                    .iter()
                    .take(MAX_MISTAKES)
                    .cloned()
                    .collect(),
            );
            if is_needed && problem.severity != Severity::Unavailable {
                self.problems.push(problem);
            }
            error
        };
        Entry {
            item: outcome.map_err(error),
            path: self.path_of(item),
        }
    }

    fn runnable(&mut self, item: ItemId, positions: &Positions) -> Outcome<Function> {
        let linked = self.function(item)?;
        if let Some(obstacle) = &linked.obstacle {
            return Err(obstacle.clone());
        }
        Ok(published(&linked, positions))
    }

    fn described(
        &mut self,
        item: ItemId,
        evaluated: &Evaluated,
        positions: &Positions,
        contents: &mut Contents,
    ) -> Constant {
        let written = evaluated.written.iter().map(|(written, origin)| {
            let mut written = written.clone();
            match origin {
                Origin::Spelt => {}
                Origin::Constant(other) => written.names = positions.get(other).copied(),
                Origin::Computed(linked) => {
                    written.helper = Some(linked.model.clone());
                    contents.unlisted.push(published(linked, positions));
                }
            }
            written
        });
        Constant {
            path: self.path_of(item),
            ty: evaluated.ty.clone(),
            value: evaluated.value.clone(),
            file: self[self[item].scope].file.name.clone(),
            line: self[item].name.span().start().line as u32,
            written: written.collect(),
            users: self.users.remove(&item).unwrap_or_default(),
        }
    }

    /// Gives each struct its constants. One whose name another has too goes by its path.
    fn fill_presets(&self, constants: &[ItemId]) {
        let built_in = self.built_in.structs().flat_map(|(ty, constants)| {
            constants
                .into_iter()
                .map(move |(name, value)| (ty, format!("{ty}::{name}"), value))
        });
        let own = constants
            .iter()
            .filter(|&&item| self[self[item].scope].kind != ScopeKind::Body)
            .filter_map(|&item| {
                let constant = self.constants.get(&item)?.as_ref().ok()?;
                Some((&constant.ty, self.path_of(item), constant.value.clone()))
            });
        let mut by_type = HashMap::new();
        for (ty, path, value) in built_in.chain(own) {
            if let Type::Record {
                presets: Presets::Loaded(presets),
                ..
            } = ty
            {
                let (_, all) = by_type
                    .entry(Arc::as_ptr(presets))
                    .or_insert((presets, Vec::new()));
                all.push((path, value));
            }
        }
        let name = |path: &str| path.rsplit("::").next().unwrap_or(path).to_owned();
        for (presets, mut all) in by_type.into_values() {
            let mut namesakes = HashMap::<_, usize>::new();
            for (path, _) in &all {
                *namesakes.entry(name(path)).or_default() += 1;
            }
            for (path, _) in all
                .iter_mut()
                .filter(|(path, _)| namesakes[&name(path)] == 1)
            {
                *path = name(path);
            }
            presets.get_or_init(|| all);
        }
    }
}

fn published(linked: &Linked, positions: &Positions) -> Function {
    let origins = linked
        .origins
        .iter()
        .map(|origin| positions.get(origin.as_ref()?).copied());
    Function {
        model: linked.model.clone(),
        origins: origins.collect(),
    }
}
