//! Why an interpreted model gave no value.

use super::{Fault, FaultId, Model};
use crate::{Error, ErrorKind, Value};
use std::{fmt, sync::Arc};

/// As [`Error`], for a model that is evaluated from its description. It also knows the file, and
/// the values that a `require!` shows. It displays as `model: reason (file:line)`.
#[derive(Clone)]
pub struct Failure(Cause);

#[derive(Clone)]
enum Cause {
    Function(Error),
    Description(Model, FaultId, Option<Arc<[Value]>>),
}

impl Failure {
    /// One of a model's faults.
    #[inline]
    pub fn new(model: &Model, fault: FaultId) -> Self {
        Self(Cause::Description(model.clone(), fault, None))
    }

    /// The same, with a value for each `{name}` in its reason.
    pub fn showing(model: &Model, fault: FaultId, values: Vec<Value>) -> Self {
        Self(Cause::Description(
            model.clone(),
            fault,
            Some(values.into()),
        ))
    }

    fn either<'a, T>(
        &'a self,
        compiled: impl Fn(Error) -> T,
        described: impl Fn(&'a Model, &'a Fault) -> T,
    ) -> T {
        match &self.0 {
            Cause::Function(error) => compiled(*error),
            Cause::Description(model, fault, _) => described(model, &model.faults[fault.index()]),
        }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.either(Error::kind, |_, fault| fault.kind)
    }

    /// The name of the model whose check failed, which may be one that another called.
    pub fn model(&self) -> &str {
        self.either(|error| error.model(), |model, _| &model.name)
    }

    /// The file of that model, unless this was an [`Error`].
    pub fn file(&self) -> Option<&str> {
        self.either(|_| None, |model, _| Some(&*model.file))
    }

    /// The line of the check.
    pub fn line(&self) -> u32 {
        self.either(Error::line, |_, fault| fault.line)
    }

    /// The reason as it is written, which is the same at every point that fails this check.
    pub fn rule(&self) -> &str {
        self.either(|error| error.reason(), |_, fault| &fault.reason)
    }

    /// The text of the `require!` with its values, or the expression at fault and what it did.
    pub fn reason(&self) -> String {
        let mut reason = self.rule().to_owned();
        if let Cause::Description(model, fault, Some(values)) = &self.0 {
            for (hole, value) in model.faults[fault.index()]
                .holes
                .iter()
                .zip(&**values)
                .rev()
            {
                let text = match (value, hole.decimals) {
                    (Value::Float(float), Some(decimals)) => format!("{float:.*}", decimals.into()),
                    _ => value.to_string(),
                };
                reason.replace_range(hole.at.clone(), &text);
            }
        }
        reason
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(Cause::Function(error))
    }
}

/// Failures are equal if the same check failed.
impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        (self.line(), self.model(), self.rule()) == (other.line(), other.model(), other.rule())
    }
}

impl Eq for Failure {}

impl std::hash::Hash for Failure {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.line().hash(state);
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ", self.model(), self.reason())?;
        match self.file() {
            Some(file) => write!(f, "({file}:{})", self.line()),
            None => write!(f, "(line {})", self.line()),
        }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({:?})", self.kind(), self.to_string())
    }
}

impl std::error::Error for Failure {}
