//! The native part of the Python package. It converts values, and leaves all else to `cyclecast`.
//!
//! `cyclecast/_native.pyi` has its types.

mod arguments;
mod arrays;
mod calibrate;
mod errors;
mod interrupt;
mod library;
mod model;
mod plan;
mod report;
mod signature;
mod values;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the command on the words after its name, and gives its exit status.
#[pyfunction]
fn run(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| cyclecast_cli::run_with(&[], words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        calibrate::Calibration,
        errors::{LoadError, NoPlanError},
        library::Library,
        model::Function,
        plan::{Ranking, Search, divisors, splits},
        run,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
