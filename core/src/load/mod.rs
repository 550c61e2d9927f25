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
pub use disk::read_file;

use crate::Model;
use std::{io, ops::Deref, path::Path, sync::Arc};

/// The files that may be the root of a crate, in the folder of a module or one above it.
const ROOTS: [&str; 2] = ["lib.rs", "main.rs"];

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

    /// The source of a compiled model, if `reader` has the text that it was compiled from under the
    /// name of its file. This finds the root of its crate, and passes over what cannot be loaded.
    pub fn around(model: &Model, reader: Reader) -> Option<Self> {
        let file = Path::new(&model.file);
        let folders = file.ancestors().skip(1);
        let roots = folders.flat_map(|folder| ROOTS.map(|name| folder.join(name)));
        roots
            .chain([file.to_owned()])
            .filter(|root| reader(root).is_ok())
            .find_map(|root| {
                let library = Self::read_despite_mistakes(&root, reader).ok()?;
                // rustc keeps the `..` of a `#[path]`.
                let is_it =
                    Path::new(&library.counterpart(model)?.file).file_name() == file.file_name();
                is_it.then_some(library)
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
