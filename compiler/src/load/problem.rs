//! Why an item has no type, value or definition. Whether that matters depends on who needs the item.

use super::{Diagnostic, source::File};
use proc_macro2::Span;
use std::rc::Rc;

pub type Outcome<T> = Result<T, Problem>;

#[derive(Clone)]
pub struct Problem {
    pub severity: Severity,
    pub diagnostics: Rc<[Diagnostic]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// rustc would refuse it too.
    Mistake,
    /// It may be good Rust, but is beyond the loader. That is a mistake only if a model needs it.
    Unsupported,
    /// The models that need it cannot be used, and the others can.
    Unavailable,
}

impl Problem {
    pub fn with(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// A mistake may be no more than the loader's ignorance.
    pub fn doubted(self) -> Self {
        match self.severity {
            Severity::Mistake => self.with(Severity::Unsupported),
            Severity::Unsupported | Severity::Unavailable => self,
        }
    }
}

impl File {
    pub fn mistake(&self, span: Span, message: impl Into<String>) -> Problem {
        Problem {
            severity: Severity::Mistake,
            diagnostics: [self.diagnostic(span, message.into())].into(),
        }
    }

    /// The parser's mistakes. One at tokens that are not the user's is shown at `fallback`.
    pub fn mistakes(
        &self,
        errors: impl IntoIterator<Item = syn::Error>,
        fallback: Span,
    ) -> Problem {
        let diagnostics = errors.into_iter().map(|error| {
            let span = Some(error.span()).filter(|span| !span.byte_range().is_empty());
            self.diagnostic(span.unwrap_or(fallback), error.to_string())
        });
        Problem {
            severity: Severity::Mistake,
            diagnostics: diagnostics.collect(),
        }
    }

    fn diagnostic(&self, span: Span, message: String) -> Diagnostic {
        let (bytes, at) = (span.byte_range(), span.start());
        let start = self.text.floor_char_boundary(bytes.start);
        Diagnostic {
            message,
            file: self.name.clone(),
            line: at.line,
            column: at.column + 1,
            text: self.text.clone(),
            bytes: start..self.text.ceil_char_boundary(bytes.end.max(start + 1)),
        }
    }
}
