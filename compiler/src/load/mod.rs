//! Loads models from source text, with no Rust toolchain.
//!
//! A function goes through the same `parse`, `check` and `lower` as under the macro. This module does
//! what the macro leaves to rustc:
//!
//! 1. `crates`, `source` and `items` read the files, and list what each scope declares.
//! 2. `names` says what a path means, and `types` and `constants` what its type and value are.
//! 3. `functions` links each function with those, which checks its types.
//!
//! Steps 2 and 3 run on demand, starting from the models, helpers and `Param` types. So an item
//! that none of them needs can be any Rust at all.

mod calls;
mod cfg;
mod constants;
mod crates;
mod error;
mod functions;
mod gather;
mod items;
mod library;
mod limits;
mod loader;
mod missing;
mod names;
mod outside;
mod patterns;
mod plain;
mod problem;
mod source;
mod types;

pub use error::{Diagnostic, LoadError};
pub use library::{Constant, Contents, User, Written};
pub use limits::MAX_BYTES;
pub use outside::BuiltIn;

use std::{io, path::Path, thread};

/// Gives the text of a file.
pub type Reader<'a> = &'a (dyn Fn(&Path) -> io::Result<String> + Sync);

/// Lists what the crate `cyclecast` offers, each by its path in that crate, such as `Target::MK2`.
pub type BuiltIns = fn() -> Vec<(String, BuiltIn)>;

/// Loads a `.rs` file with its `mod`s, or else a crate's folder.
///
/// What has no mistake is loaded even if something else has one: see [`Contents::mistakes`].
pub fn load(path: &Path, reader: Reader, built_ins: BuiltIns) -> Result<Contents, LoadError> {
    // A thread of its own has a stack of a known size. And `proc_macro2` keeps each text that it has
    // read until its thread ends.
    thread::scope(|scope| {
        let run = || {
            let mut loader = loader::Loader::new(reader, built_ins);
            loader.read_crate(path)?;
            Ok(loader.gather())
        };
        let thread = thread::Builder::new().stack_size(limits::STACK_BYTES);
        let running = thread
            .spawn_scoped(scope, run)
            .map_err(|cause| LoadError::read(path, &cause))?;
        running
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
