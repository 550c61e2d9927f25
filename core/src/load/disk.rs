//! Loading from the file system. This is the only part of the crate that opens files.

use super::{Library, LoadError};
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

impl Library {
    /// Loads a `.rs` file with its `mod`s, or a crate's folder.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or has a mistake in a model or in what one needs.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read(path, &read_file)
    }
}

/// A file's text. It stops past the loader's limit, as a device may never end.
pub fn read_file(path: &Path) -> io::Result<String> {
    let limit = cyclecast_compiler::load::MAX_BYTES as u64 + 1;
    io::read_to_string(File::open(path)?.take(limit))
}
