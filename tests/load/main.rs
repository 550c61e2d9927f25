//! Models from source text. Where rustc can say what is right, the same file is compiled here too.

mod agreement;
mod command;
mod constants;
#[path = "../generate/generated.rs"]
mod generated;
mod limits;
mod mistakes;
mod names;

use cyclecast::{
    interpret::Arguments,
    load::{Library, LoadError},
};
use std::{io, path::Path};

/// Loads the first of some files, each a path and a text.
fn files(files: &[(&str, &str)]) -> Result<Library, LoadError> {
    from(files[0].0, files)
}

fn from(root: &str, files: &[(&str, &str)]) -> Result<Library, LoadError> {
    Library::read(root, &|path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| (*text).to_owned())
            .ok_or(io::ErrorKind::NotFound.into())
    })
}

fn text(text: &str) -> Result<Library, LoadError> {
    Library::parse("k.rs", text)
}

/// The value of a model with no parameters.
#[track_caller]
fn value(library: &Library, name: &str) -> u64 {
    Arguments::new(library.model(name).unwrap())
        .evaluate()
        .unwrap()
}

/// Checks that a text is refused, with a message that has these words.
#[track_caller]
fn assert_refused(source: &str, words: &str) {
    let start: String = source.chars().take(300).collect();
    let error = text(source)
        .err()
        .unwrap_or_else(|| panic!("this loads: {start}"))
        .to_string();
    assert!(error.contains(words), "{start}\n{error}");
}
