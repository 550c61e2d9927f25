//! What loading gives.

use super::{Diagnostic, LoadError};
use crate::parse::closest;
use cyclecast_ir::{ConstantId, Definition, Model, Role, Site, Type, Value};
use std::path::{Path, PathBuf};

/// The models, helpers, types and constants of some files.
///
/// Each has a path from the root of its crate, such as `kernels::scale`. It can be asked for by that,
/// or by any end of it that no other has.
#[derive(Debug, Default)]
pub struct Contents {
    pub(super) models: Vec<Entry<Function>>,
    pub(super) helpers: Vec<Entry<Function>>,
    /// The helpers that compute constants, and the functions that lead to an opaque one.
    pub(super) unlisted: Vec<Function>,
    pub(super) types: Vec<Entry<Type>>,
    pub(super) constants: Vec<Entry<Constant>>,
    pub(super) files: Vec<PathBuf>,
    pub(super) mistakes: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(super) struct Entry<T> {
    pub path: String,
    pub item: Result<T, LoadError>,
}

#[derive(Debug)]
pub(super) struct Function {
    pub model: Model,
    /// For each constant that it names, the position of its entry.
    pub origins: Vec<Option<usize>>,
}

/// A `const` or a `static`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constant {
    /// Its path, such as `chips::SMALL` or `Chip::SMALL`.
    pub path: String,
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub value: Value,
    /// Its file.
    pub file: String,
    /// The line of its name.
    pub line: u32,
    /// Where its parts are written in that file.
    pub written: Vec<Written>,
    /// The models, helpers, types and constants that name it.
    pub users: Vec<User>,
}

/// Where a part of a constant is written.
#[derive(Clone, Debug)]
pub struct Written {
    /// The positions of the fields and items that lead to the part. The whole constant has none.
    pub part: Vec<usize>,
    /// Its expression.
    pub site: Site,
    /// Whether that is a literal.
    pub is_literal: bool,
    /// If it is computed, a helper with no parameters that does so. [`Contents::origin`] takes that too.
    pub helper: Option<Model>,
    /// The position of the constant that it merely names, if it does.
    pub(super) names: Option<usize>,
}

/// An item that names a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct User {
    /// Its path.
    pub path: String,
    /// Its file.
    pub file: String,
    /// The line where it first does so.
    pub line: u32,
}

fn loaded<T>(entries: &[Entry<T>]) -> impl Iterator<Item = (&str, &T)> {
    entries
        .iter()
        .filter_map(|entry| Some((&*entry.path, entry.item.as_ref().ok()?)))
}

fn failed<T>(entries: &[Entry<T>]) -> impl Iterator<Item = (&str, &LoadError)> {
    entries
        .iter()
        .filter_map(|entry| Some((&*entry.path, entry.item.as_ref().err()?)))
}

fn find<'a, T>(entries: &'a [Entry<T>], name: &str) -> Result<&'a T, LoadError> {
    let whole = name.strip_prefix("crate::").unwrap_or(name);
    let ends_so = |entry: &&Entry<T>| {
        entry
            .path
            .strip_suffix(name)
            .is_some_and(|start| start.ends_with("::"))
    };
    let found: Vec<_> = match entries.iter().find(|entry| entry.path == whole) {
        Some(entry) => vec![entry],
        None => entries.iter().filter(ends_so).collect(),
    };
    let name = name.to_owned();
    match found[..] {
        [entry] => entry.item.as_ref().map_err(Clone::clone),
        [] => {
            let known = entries
                .iter()
                .filter_map(|entry| entry.path.rsplit("::").next());
            Err(LoadError::Unknown {
                closest: closest(&name, known).map(str::to_owned),
                name,
            })
        }
        _ => Err(LoadError::Ambiguous {
            name,
            paths: found.iter().map(|entry| entry.path.clone()).collect(),
        }),
    }
}

impl Contents {
    /// The model of this name.
    ///
    /// # Errors
    ///
    /// If there is none or more than one, or if it calls an `#[opaque]` function.
    pub fn model(&self, name: &str) -> Result<&Model, LoadError> {
        find(&self.models, name).map(|function| &function.model)
    }

    /// The models that can run, with their paths, in source order.
    pub fn models(&self) -> impl Iterator<Item = (&str, &Model)> {
        loaded(&self.models).map(|(path, function)| (path, &function.model))
    }

    /// The models that cannot, each with its path and the reason.
    pub fn unavailable(&self) -> impl Iterator<Item = (&str, &LoadError)> {
        failed(&self.models)
    }

    /// The helpers that can run, with their paths.
    pub fn helpers(&self) -> impl Iterator<Item = (&str, &Model)> {
        loaded(&self.helpers).map(|(path, function)| (path, &function.model))
    }

    /// The structs and enums that derive `Param` and are not generic, with their paths.
    pub fn types(&self) -> impl Iterator<Item = (&str, &Type)> {
        loaded(&self.types)
    }

    /// The constant of this name.
    ///
    /// # Errors
    ///
    /// If there is none or more than one, or if it cannot be evaluated.
    pub fn constant(&self, name: &str) -> Result<&Constant, LoadError> {
        find(&self.constants, name)
    }

    /// The constants that can be evaluated.
    pub fn constants(&self) -> impl Iterator<Item = &Constant> {
        loaded(&self.constants).map(|(_, constant)| constant)
    }

    /// The constants that cannot be, each with its path and the reason.
    pub fn unevaluated(&self) -> impl Iterator<Item = (&str, &LoadError)> {
        failed(&self.constants)
    }

    /// The files that were read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What is wrong with the files, in source order.
    pub fn mistakes(&self) -> &[Diagnostic] {
        &self.mistakes
    }

    /// The function that was loaded from the same text as this one, which may be a compiled one.
    /// It must not be run if that calls an opaque function.
    pub fn counterpart(&self, function: &Definition) -> Option<&Model> {
        self.function(function).map(|function| &function.model)
    }

    fn function(&self, wanted: &Definition) -> Option<&Function> {
        let mut unlisted = self.unlisted.iter();
        if let Some(own) = unlisted.find(|it| std::ptr::eq(&*it.model, wanted)) {
            return Some(own);
        }
        let entries = if wanted.role == Role::Model {
            &self.models
        } else {
            &self.helpers
        };
        let same = loaded(entries)
            .map(|(_, function)| function)
            .chain(&self.unlisted)
            .filter(|Function { model, .. }| {
                (&model.name, model.source_line, &model.source)
                    == (&wanted.name, wanted.source_line, &wanted.source)
            });
        same.max_by_key(|Function { model, .. }| {
            let [own, other] = [&model.file, &wanted.file].map(|file| Path::new(file).iter().rev());
            (
                std::ptr::eq::<Definition>(&**model, wanted),
                own.zip(other).take_while(|(a, b)| a == b).count(),
            )
        })
    }

    /// The declaration of a constant that a loaded or a compiled function names.
    pub fn origin(&self, function: &Definition, constant: ConstantId) -> Option<&Constant> {
        let position = (*self.function(function)?.origins.get(constant.index())?)?;
        self.constants[position].item.as_ref().ok()
    }

    /// The constant that a part of another merely names, by itself or as `..BASE`.
    pub fn named(&self, written: &Written) -> Option<&Constant> {
        self.constants[written.names?].item.as_ref().ok()
    }
}

impl Constant {
    /// Where a part of it is written. That is the place of a larger part, if it has none of its own.
    pub fn place(&self, part: &[usize]) -> Option<&Written> {
        let around = self.written.iter().filter(|it| part.starts_with(&it.part));
        around.max_by_key(|it| it.part.len())
    }
}
