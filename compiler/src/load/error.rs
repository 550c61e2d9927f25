//! Why loading failed, as users see it.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::{
    fmt, io,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Why a file, or one item of it, could not be loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// The file or folder could not be read.
    Read {
        /// Which one.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
    /// The source has mistakes, or needs what only rustc can do. They are in source order.
    Source(Vec<Diagnostic>),
    /// Nothing has this name.
    Unknown {
        /// The name.
        name: String,
        /// One that is spelt nearly the same.
        closest: Option<String>,
    },
    /// Several modules have this name.
    Ambiguous {
        /// The name.
        name: String,
        /// The path of each.
        paths: Vec<String>,
    },
}

/// One mistake. It displays with its place and its line of source.
#[derive(Clone)]
pub struct Diagnostic {
    /// What is wrong, and the way out.
    pub message: String,
    /// Its file.
    pub file: String,
    /// Its line, from 1.
    pub line: usize,
    /// Its column, from 1.
    pub column: usize,
    pub(super) text: Arc<str>,
    pub(super) bytes: Range<usize>,
}

impl LoadError {
    pub(super) fn read(path: &Path, cause: &io::Error) -> Self {
        Self::Read {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, cause } => write!(f, "cannot read {}: {cause}", path.display()),
            Self::Source(diagnostics) => {
                let all: Vec<_> = diagnostics.iter().map(Diagnostic::to_string).collect();
                f.write_str(&all.join("\n\n"))
            }
            Self::Unknown { name, closest } => {
                write!(f, "nothing named `{name}` was loaded")?;
                closest
                    .iter()
                    .try_for_each(|meant| write!(f, ": did you mean `{meant}`?"))
            }
            Self::Ambiguous { name, paths } => {
                write!(
                    f,
                    "several are named `{name}`: write `{}`",
                    paths.join("` or `")
                )
            }
        }
    }
}

impl std::error::Error for LoadError {}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = self.text.split_at(self.bytes.start);
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let end = before.len() + after.find('\n').unwrap_or(after.len());
        let marked = self.bytes.start - start..self.bytes.end.min(end) - start;
        let snippet = Snippet::source(&self.text[start..end])
            .path(&self.file)
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(marked));
        let report = Level::ERROR.no_name().primary_title(&self.message);
        f.write_str(&Renderer::plain().render(&[report.element(snippet)]))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}: {}",
            self.file, self.line, self.column, self.message
        )
    }
}
