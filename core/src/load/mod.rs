//! Models straight from their source, with no Rust toolchain.
//!
//! A loaded model has gone through the same parser, checks and lowering as a compiled one, and
//! every other module takes either.
//!
//! ```
//! use cyclecast::{interpret::Arguments, load::Library};
//!
//! let library = Library::parse("kernel.rs", r#"
//!     const SETUP: u32 = 4;
//!
//!     #[cyclecast::model]
//!     const fn copy(words: u32) -> u64 {
//!         cost!(SETUP + 2 * words);
//!     }
//! "#)?;
//! assert_eq!(Arguments::new(library.model("copy")?).set("words", 100)?.evaluate()?, 204);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod built_in;
mod disk;

pub use cyclecast_compiler::load::{
    Constant, Contents, Diagnostic, LoadError, Reader, User, Written,
};

use std::{io, ops::Deref, path::Path, sync::Arc};

/// What a file with its `mod`s, or a crate, defines. It dereferences to its [`Contents`].
///
/// It is cheap to clone. A model can outlive it, and the memory of each goes with its last handle.
#[derive(Clone, Debug)]
pub struct Library(Arc<Contents>);

impl Library {
    /// Loads a `.rs` file or a crate's folder through `reader`, which gives the text of each file.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or has a mistake in a model or in what one needs.
    pub fn read(path: impl AsRef<Path>, reader: Reader) -> Result<Self, LoadError> {
        let library = Self::read_despite_mistakes(path.as_ref(), reader)?;
        match library.mistakes() {
            [] => Ok(library),
            mistakes => Err(LoadError::Source(mistakes.to_vec())),
        }
    }

    /// Loads one text, which reports call `name`.
    ///
    /// # Errors
    ///
    /// If it has a mistake, or a `mod` in another file.
    pub fn parse(name: impl AsRef<Path>, text: &str) -> Result<Self, LoadError> {
        let name = name.as_ref();
        Self::read(name, &|path| match path == name {
            true => Ok(text.to_owned()),
            false => Err(io::ErrorKind::NotFound.into()),
        })
    }

    fn read_despite_mistakes(path: &Path, reader: Reader) -> Result<Self, LoadError> {
        let contents = cyclecast_compiler::load::load(path, reader, built_in::all)?;
        Ok(Self(contents.into()))
    }
}

impl Deref for Library {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.0
    }
}
