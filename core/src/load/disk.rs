//! Loading from the file system. This is the only part of the crate that opens files.

use super::{Library, LoadError};
use crate::Model;
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The files that may be the root of a crate, in the folder of a module or one above it.
const ROOTS: [&str; 2] = ["lib.rs", "main.rs"];

impl Library {
    /// Loads a `.rs` file with its `mod`s, or a crate's folder.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or has a mistake in a model or in what one needs.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read(path, &text)
    }

    /// The source of a compiled model, if `file` has the text that it was compiled from. This finds the
    /// root of its crate, and passes over any other model that cannot be loaded.
    pub fn around(model: &Model, file: impl AsRef<Path>) -> Option<Self> {
        let file = file.as_ref();
        let folders = file.ancestors().skip(1);
        let roots = folders.flat_map(|folder| ROOTS.map(|name| folder.join(name)));
        roots.chain([file.to_owned()]).find_map(|root| {
            let library = Self::read_despite_mistakes(&root, &text).ok()?;
            let is_it = Path::new(&library.counterpart(model)?.file) == file;
            is_it.then_some(library)
        })
    }
}

/// A file's text. It stops past the loader's limit, as a device may never end.
fn text(path: &Path) -> io::Result<String> {
    let limit = cyclecast_compiler::load::MAX_BYTES as u64 + 1;
    io::read_to_string(File::open(path)?.take(limit))
}
