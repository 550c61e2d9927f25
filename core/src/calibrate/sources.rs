//! The files that a model was written in, and what the loader knows of their constants.

use super::unknown::{Extent, Notation, Unknown};
use crate::{
    Model, Value,
    description::{ConstantId, Role, Type},
    load::{Constant, Library},
};
use itertools::Itertools;
use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

/// The files of the crates that a model, and what it calls, are written in.
///
/// A model carries the text of its own body, so files are needed only to change constants.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    libraries: Vec<Library>,
    files: BTreeMap<String, String>,
    root: PathBuf,
}

/// A constant, and the library that defines it.
#[derive(Clone, Copy)]
pub(super) struct Origin<'s> {
    pub library: &'s Library,
    pub constant: &'s Constant,
}

/// A constant's value, as it is written.
#[derive(Debug)]
pub(super) enum Layout {
    Literal(Unknown),
    /// A list, a tuple or a struct.
    Parts(Vec<Layout>),
    /// Anything that is computed, or taken from another constant.
    Other,
}

impl Sources {
    /// For a compiled model. It asks `read` for each model's file, by the path that `file!()` gives,
    /// and for the rest of its crate. Text that a model was not compiled from is left out.
    pub fn load(model: &Model, read: impl Fn(&str) -> Option<String> + Sync) -> Self {
        let reader = |path: &Path| {
            path.to_str()
                .and_then(&read)
                .ok_or(io::ErrorKind::NotFound.into())
        };
        let (family, mut sources) = (family(model), Self::default());
        // Loading a crate takes far longer than a small fit.
        let has_constants = |function: &&Model| {
            let types = function.constants.iter().map(|constant| &constant.ty);
            let mut structs = function.parameters.iter().filter(|_| *function == model);
            types.into_iter().any(|ty| !matches!(ty, Type::Enum { .. }))
                || structs.any(|it| matches!(it.ty, Type::Record { .. }))
        };
        for function in family
            .iter()
            .filter(|it| it.role != Role::Opaque)
            .filter(has_constants)
        {
            if sources
                .libraries
                .iter()
                .all(|library| library.counterpart(function).is_none())
            {
                sources.libraries.extend(Library::around(function, &reader));
            }
        }
        sources.with_files(&family, read)
    }

    /// For a model of this library. It asks `read` for the library's files.
    pub fn of(library: &Library, model: &Model, read: impl Fn(&str) -> Option<String>) -> Self {
        let sources = Self {
            libraries: vec![library.clone()],
            ..Self::default()
        };
        sources.with_files(&family(model), read)
    }

    fn with_files(mut self, family: &[Model], read: impl Fn(&str) -> Option<String>) -> Self {
        let loaded = self
            .libraries
            .iter()
            .flat_map(|library| library.files())
            .filter_map(|path| path.to_str());
        for file in family
            .iter()
            .map(|model| &*model.file)
            .chain(loaded)
            .unique()
        {
            let is_current = |text: &String| {
                family
                    .iter()
                    .all(|model| model.file != file || holds(text, model))
            };
            self.files.extend(
                read(file)
                    .filter(is_current)
                    .map(|text| (file.to_owned(), text)),
            );
        }
        self
    }

    /// Has the diff give paths that start with this folder from there on.
    #[must_use]
    pub fn relative_to(self, root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            ..self
        }
    }

    pub(super) fn path<'p>(&self, path: &'p str) -> &'p str {
        let relative = Path::new(path).strip_prefix(&self.root).ok();
        relative.and_then(Path::to_str).unwrap_or(path)
    }

    pub(super) fn get(&self, file: &str) -> Option<&str> {
        self.files.get(file).map(String::as_str)
    }

    /// The files of a model, and of what it calls, that are not at hand.
    pub(super) fn missing(&self, model: &Model) -> Vec<String> {
        let files = family(model).into_iter().map(|model| model.file.clone());
        files
            .unique()
            .filter(|file| self.get(file).is_none())
            .collect()
    }

    /// The definition of a constant that a function names, if it has the value that the function has.
    pub(super) fn origin(&self, function: &Model, id: ConstantId) -> Option<Origin<'_>> {
        let mut found = self.libraries.iter().filter_map(|library| {
            Some(Origin {
                library,
                constant: library.origin(function, id)?,
            })
        });
        found.find(|origin| origin.constant.value == function.constants[id.index()].value)
    }

    /// Every constant.
    pub(super) fn constants(&self) -> impl Iterator<Item = Origin<'_>> {
        self.libraries.iter().flat_map(|library| {
            library
                .constants()
                .map(move |constant| Origin { library, constant })
        })
    }

    /// The other models that use a constant of some functions.
    pub(super) fn sharers(&self, family: &[Model]) -> Vec<Model> {
        let ids = |function: &Model| (0..function.constants.len()).map(ConstantId::new);
        let origins = family
            .iter()
            .flat_map(|function| ids(function).filter_map(|id| self.origin(function, id)));
        let users = origins.flat_map(|Origin { library, constant }| {
            let models = constant
                .users
                .iter()
                .filter_map(|user| library.model(&user.path).ok());
            models.filter(|&user| {
                family
                    .iter()
                    .all(|own| library.counterpart(own) != Some(user))
            })
        });
        users.unique().cloned().collect()
    }

    /// How a constant is written. It is [`Layout::Other`] if anything but models, and these functions,
    /// may use it, as a kernel would use the size of its tiles.
    pub(super) fn layout(&self, family: &[Model], function: &Model, id: ConstantId) -> Layout {
        let Some(Origin { library, constant }) = self.origin(function, id) else {
            return Layout::Other;
        };
        let name = constant.path.rsplit("::").next().unwrap_or_default();
        let analysed = library
            .models()
            .map(|(_, model)| model)
            .chain(family.iter().filter_map(|own| library.counterpart(own)));
        let bodies = analysed
            .filter(|model| model.source.contains(name))
            .collect_vec();
        // The loader does not read plain functions, so their text has to do.
        let definition = self
            .get(&constant.file)
            .and_then(|text| text.lines().nth(constant.line as usize - 1));
        let is_public = definition.is_none_or(|line| line.contains("pub"));
        let namesake = format!("const {name}:");
        let mut in_reach = self.files.iter().filter(|(file, text)| {
            let may_import = is_public || text.contains("super::");
            **file == constant.file || may_import && !text.contains(&namesake)
        });
        let is_used_elsewhere = in_reach.any(|(file, text)| {
            let is_in = |line: u32, model: &Model| {
                model.file == *file
                    && line
                        .checked_sub(model.source_line)
                        .is_some_and(|down| down < model.source.lines().count() as u32)
            };
            mentions(text, name).any(|line| !bodies.iter().any(|model| is_in(line, model)))
        });
        match is_used_elsewhere {
            true => Layout::Other,
            false => Layout::of(
                constant,
                name,
                (&constant.value, &constant.ty),
                &mut Vec::new(),
            ),
        }
    }
}

impl Layout {
    fn of(
        constant: &Constant,
        name: &str,
        (value, ty): (&Value, &Type),
        part: &mut Vec<usize>,
    ) -> Self {
        if let Some((old, notation)) = Notation::of(value, ty) {
            let Some(written) = constant.place(part).filter(|it| it.is_literal) else {
                return Self::Other;
            };
            let extent = Extent::new(&constant.file, &written.site);
            return Self::Literal(Unknown {
                constant: Some(name.to_owned()),
                ..Unknown::new(Some(extent), &written.site.text, old, notation)
            });
        }
        let parts = parts(name, value, ty)
            .enumerate()
            .map(|(at, (name, value, ty))| {
                part.push(at);
                let layout = Self::of(constant, &name, (value, ty), part);
                part.pop();
                layout
            });
        Self::Parts(parts.collect())
    }
}

/// The fields or items of a value, each with a name such as `COSTS[1].entry`.
pub(super) fn parts<'v>(
    name: &str,
    value: &'v Value,
    ty: &'v Type,
) -> impl Iterator<Item = (String, &'v Value, &'v Type)> {
    value
        .parts()
        .iter()
        .enumerate()
        .filter_map(move |(at, part)| match ty {
            Type::Record { fields, .. } => {
                Some((format!("{name}.{}", fields[at].name), part, &*fields[at].ty))
            }
            Type::Tuple(types) => Some((format!("{name}.{at}"), part, &*types[at])),
            Type::List { item, .. } => Some((format!("{name}[{at}]"), part, &**item)),
            Type::Number { .. }
            | Type::Bool
            | Type::Float
            | Type::Float32
            | Type::Text
            | Type::Enum { .. } => None,
        })
}

/// The lines that have a name as a word, other than to define it, to import it or in a comment.
pub(super) fn mentions<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = u32> + 't {
    let mut in_import = false;
    let lines = if text.contains(name) { text } else { "" }.lines();
    (1..).zip(lines).filter_map(move |(line, text)| {
        let code = text.split("//").next().unwrap_or_default();
        let words = || code.split(|c: char| c != '_' && !c.is_alphanumeric());
        let is_import = in_import || words().contains("use");
        in_import = is_import && !code.contains(';');
        let mut pairs = [""].into_iter().chain(words()).tuple_windows();
        (!is_import
            && pairs.any(|(before, word)| word == name && !["const", "static"].contains(&before)))
        .then_some(line)
    })
}

/// Whether a file has the model's body on the right lines.
fn holds(text: &str, model: &Model) -> bool {
    let mut lines = text
        .lines()
        .skip((model.source_line as usize).saturating_sub(1));
    model
        .source
        .lines()
        .all(|own| lines.next().is_some_and(|line| line.contains(own)))
}

/// A model and all that it calls, each once.
pub(super) fn family(model: &Model) -> Vec<Model> {
    let (mut family, mut visited) = (vec![model.clone()], 0);
    while let Some(next) = family.get(visited).cloned() {
        visited += 1;
        for callee in next.callees.iter().flatten() {
            if !family.contains(callee) {
                family.push(callee.clone());
            }
        }
    }
    family
}
