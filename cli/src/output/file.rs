//! Writes files, so that no output costs the user one.

use super::{Kind, stream};
use crate::{claims, input};
use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use cyclecast::report::Report;
use same_file::Handle;
use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

/// How much of an existing file is read to tell its kind.
const GLANCE_BYTES: u64 = 1 << 16;
/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a path leads.
enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or a file that the shell has opened. Renaming over it would replace it.
    Stream,
    /// An ordinary file, or none yet, at the end of any links.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> Result<Self> {
        let is = |stream: io::Result<Handle>| {
            let mut handles = stream.ok().zip(Handle::from_path(path).ok()).into_iter();
            handles.any(|(stream, file)| stream == file)
        };
        if input::is_standard(path) || path.is_file() && is(Handle::stdout()) {
            return Ok(Self::StandardOutput);
        }
        if path.is_file() && is(Handle::stderr()) {
            return Ok(Self::StandardError);
        }
        let descriptors = Path::new("/dev/fd").canonicalize().ok();
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (folder, name) = path
                .parent()
                .zip(path.file_name())
                .context("it is a folder")?;
            let folder = folder.canonicalize()?;
            if descriptors.as_ref() == Some(&folder) {
                return Ok(if name == "1" {
                    Self::StandardOutput
                } else {
                    Self::Stream
                });
            }
            match path.read_link() {
                Ok(target) => path = folder.join(target),
                Err(_) if path.exists() && !path.is_file() => return Ok(Self::Stream),
                Err(_) => return Ok(Self::File(folder.join(name))),
            }
        }
        bail!("its links go round in a circle")
    }
}

/// Lets `write` fill a file, which takes its name only once it is whole. `-` is standard output.
pub fn write_file(
    path: &Path,
    kind: Kind,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let failure = || format!("cannot write {}", path.display());
    match Destination::of(path).with_context(failure)? {
        Destination::StandardOutput => {
            claims::standard_output()?;
            stream::to_stdout(write)
        }
        Destination::StandardError => stream::buffered(io::stderr().lock(), |out| write(out)),
        Destination::Stream => {
            let stream = File::options().append(true).open(path);
            stream::buffered(stream.with_context(failure)?, |out| write(out))
        }
        Destination::File(file) => {
            claims::output(&file)?;
            if file.exists() {
                ensure!(
                    kind.matches(&file, &start_of(&file).with_context(failure)?),
                    "{} is not {}, and will not be overwritten: remove it, or choose another name",
                    path.display(),
                    kind.name()
                );
            }
            // It has the old file's mode and owner. On Linux it has no name until it is committed,
            // so even a process that is killed leaves nothing behind.
            let mut draft = AtomicWriteFile::open(&file).with_context(failure)?;
            stream::buffered(&mut draft, |out| write(out))?;
            draft.commit().with_context(failure)
        }
    }
}

/// Writes text to a file, if one was asked for.
pub fn write_text(
    path: Option<&Path>,
    kind: Kind,
    text: impl FnOnce() -> Result<String>,
) -> Result<()> {
    path.map_or(Ok(()), |path| {
        write_file(path, kind, |out| Ok(out.write_all(text()?.as_bytes())?))
    })
}

/// Replaces the result of an earlier run, when this run has none. It makes no new file, and leaves
/// a page that is someone else's alone.
pub fn replace_stale(path: &Path, kind: Kind, text: &str) -> Result<()> {
    let is_own = |file: &Path| {
        let opening = Report::OPENING.as_bytes();
        kind != Kind::Page || start_of(file).is_ok_and(|start| start.starts_with(opening))
    };
    match Destination::of(path) {
        Ok(Destination::File(file)) if file.exists() && is_own(&file) => {
            claims::release_output(&file);
            write_file(path, kind, |out| Ok(out.write_all(text.as_bytes())?))
        }
        _ => Ok(()),
    }
}

/// The first bytes of a file that may be written. A rename would replace a read-only one too.
fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::options().read(true).write(true).open(path)?;
    let mut start = Vec::new();
    file.take(GLANCE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}
