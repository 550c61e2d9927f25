//! What the process has read and written, so that no file or stream serves two ends.

use anyhow::{Result, bail, ensure};
use same_file::Handle;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

struct Claims {
    /// The command line, after the command's name.
    words: Vec<OsString>,
    inputs: Vec<PathBuf>,
    /// The inputs that the user named, as messages name them.
    named: Vec<String>,
    outputs: Vec<PathBuf>,
    standard_input: bool,
    standard_output: bool,
}

fn claims() -> MutexGuard<'static, Claims> {
    static CLAIMS: Mutex<Claims> = Mutex::new(Claims {
        words: Vec::new(),
        inputs: Vec::new(),
        named: Vec::new(),
        outputs: Vec::new(),
        standard_input: false,
        standard_output: false,
    });
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn set_words(words: &[OsString]) {
    claims().words = words.to_vec();
}

pub fn words() -> Vec<OsString> {
    claims().words.clone()
}

/// Notes a file that is read.
pub fn input(path: &Path) {
    claims().inputs.extend(path.canonicalize());
}

/// Notes a file that a report is made from.
pub fn named_input(path: &Path, name: String) {
    input(path);
    claims().named.push(name);
}

/// The names of those files.
pub fn named_inputs() -> Vec<String> {
    claims().named.clone()
}

/// Notes a file, by its absolute path, that is about to be replaced.
pub fn output(path: &Path) -> Result<()> {
    let (mut claims, path) = (claims(), path.to_owned());
    let is_redirected = || Some(Handle::stdin().ok()? == Handle::from_path(&path).ok()?);
    if claims.inputs.contains(&path) || claims.standard_input && is_redirected() == Some(true) {
        bail!(
            "{} is an input, and will not be overwritten",
            path.display()
        );
    }
    ensure!(
        !claims.outputs.contains(&path),
        "two outputs cannot both go to {}",
        path.display()
    );
    claims.outputs.push(path);
    Ok(())
}

/// Lets a file be written again.
pub fn release_output(path: &Path) {
    claims().outputs.retain(|claimed| claimed != path);
}

pub fn standard_input() -> Result<()> {
    let is_taken = std::mem::replace(&mut claims().standard_input, true);
    ensure!(!is_taken, "only one file can come from standard input");
    Ok(())
}

/// Gives standard output to a file.
pub fn standard_output() -> Result<()> {
    let is_taken = std::mem::replace(&mut claims().standard_output, true);
    ensure!(!is_taken, "only one file can go to standard output");
    Ok(())
}

/// Whether a report can be printed without being mixed into a file.
pub fn standard_output_is_free() -> bool {
    !claims().standard_output
}
