//! The text that a model was compiled from.

mod constants;
mod mentions;
mod modules;
mod patch;

pub(super) use constants::Layout;
pub(super) use patch::{Change, Edit, diff, is_operand, suffix_max};

use crate::{Model, description::Site};
use itertools::Itertools;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The files of the crates that a model, and those that it adds, are written in.
///
/// A model carries the text of its own body, so files are needed only to change constants outside.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: BTreeMap<File, String>,
    root: PathBuf,
}

type File = Arc<str>;

impl Sources {
    /// Asks `read` for each model's file, by the path that `file!()` gives, and for the modules
    /// around it. Text that a model was not compiled from is left out.
    pub fn load(model: &Model, mut read: impl FnMut(&str) -> Option<String>) -> Self {
        let (models, mut found, mut sources) = (family(model), BTreeMap::new(), Self::default());
        for file in models.iter().map(|model| &model.file).unique() {
            modules::around(file, &mut read, &mut found);
        }
        for (path, text) in found {
            let own = models
                .iter()
                .filter(|model| Path::new(&model.file) == path)
                .collect_vec();
            let file = own
                .first()
                .map_or(path.display().to_string(), |model| model.file.clone());
            if own.iter().all(|model| holds(&text, model)) {
                sources.files.insert(file.into(), text);
            }
        }
        sources
    }

    /// Has the diff give absolute paths from this folder on.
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

    fn get(&self, file: &str) -> Option<&str> {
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

/// A line from 1, and a column in characters from 0.
pub(super) type Position = (u32, u32);

/// A stretch of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Extent {
    pub file: File,
    pub start: Position,
    pub end: Position,
}

impl Extent {
    pub fn of(model: &Model, site: &Site) -> Self {
        Self {
            file: model.file.as_str().into(),
            start: site.start,
            end: site.end,
        }
    }
}
