//! Errors as exceptions, with the command's messages.

use cyclecast::{calibrate::CalibrateError, interpret::InterpretError, load, plan::PlanError};
use pyo3::{
    PyErr, PyResult, create_exception,
    exceptions::{PyFileNotFoundError, PyOSError, PyTypeError, PyValueError},
};

create_exception!(
    cyclecast,
    LoadError,
    PyValueError,
    "A file of models has a mistake."
);
create_exception!(
    cyclecast,
    NoPlanError,
    PyValueError,
    "Nothing fits, or the budget ended first."
);

/// An error that has an exception.
pub trait Exception {
    fn exception(self) -> PyErr;
}

impl Exception for InterpretError {
    fn exception(self) -> PyErr {
        match self {
            Self::Unknown { .. } | Self::Ambiguous { .. } | Self::Missing { .. } => {
                PyTypeError::new_err(self.to_string())
            }
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Exception for PlanError {
    fn exception(self) -> PyErr {
        match self {
            Self::Arguments(error) => error.exception(),
            Self::NothingFits(_) | Self::OutOfTime => NoPlanError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Exception for CalibrateError {
    fn exception(self) -> PyErr {
        PyValueError::new_err(self.to_string())
    }
}

impl Exception for load::LoadError {
    fn exception(self) -> PyErr {
        match &self {
            Self::Read { path, .. } if !path.exists() => {
                PyFileNotFoundError::new_err(self.to_string())
            }
            Self::Read { .. } => PyOSError::new_err(self.to_string()),
            _ => LoadError::new_err(self.to_string()),
        }
    }
}

/// A result whose error can be raised.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Exception> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::exception)
    }
}
