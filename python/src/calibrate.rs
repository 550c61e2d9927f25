//! Fits a model to measurements.

use crate::{
    arguments::Given,
    errors::OrRaise,
    interrupt,
    library::Library,
    model::Function,
    report::{Rendered, rendered},
    values::{self, Object},
};
use cyclecast::{
    calibrate::{self, Fixed, Measurements, Options},
    interpret::Arguments,
};
use pyo3::{
    exceptions::PyOSError,
    prelude::*,
    types::{PyDict, PyTuple},
};
use std::path::PathBuf;

/// A file of rows, or the name and the text of one.
#[derive(FromPyObject)]
enum Rows {
    Text(String, String),
    File(PathBuf),
}

/// What `cyclecast.Calibration` stands on.
#[pyclass(frozen, module = "cyclecast._native")]
pub struct Calibration {
    found: calibrate::Calibration,
    /// The values for all rows.
    defaults: Arguments,
}

#[pymethods]
impl Calibration {
    #[new]
    fn new(
        function: &Function,
        library: &Library,
        rows: Rows,
        known: &Bound<PyDict>,
        fix: Vec<(String, Option<f64>)>,
        fit: Vec<String>,
    ) -> PyResult<Self> {
        let py = known.py();
        let options = Options {
            fit,
            fixed: fix
                .into_iter()
                .map(|(name, value)| Fixed { name, value })
                .collect(),
            sources: library.sources(function.model()?),
            ..Options::default()
        };
        let mut defaults =
            Given::new(function.open.clone(), &PyTuple::empty(py), Some(known))?.single()?;
        options.guess(&mut defaults);
        let calibrate = move |_| {
            let (name, text) = match rows {
                Rows::Text(name, text) => (name, text),
                Rows::File(path) => {
                    let text = cyclecast_cli::read_text(&path);
                    (
                        path.display().to_string(),
                        text.map_err(|it| PyOSError::new_err(format!("{it:#}")))?,
                    )
                }
            };
            let mut measurements = Measurements::new(defaults.clone());
            measurements.read(&name, &text).or_raise()?;
            let found = calibrate::calibrate(&measurements, &options).or_raise()?;
            Ok(Self { found, defaults })
        };
        interrupt::apart(py, calibrate)?
    }

    /// Whether the model is right, or will be with the diff.
    fn is_success(&self) -> bool {
        self.found.verdict.is_success()
    }

    fn render(&self) -> Rendered {
        rendered(&self.found, &self.found.report_with_diff())
    }

    /// The value of the model with the fitted costs.
    fn predict<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: &Bound<'py, PyDict>,
    ) -> PyResult<Object<'py>> {
        let arguments = Given::new(self.defaults.clone(), args, Some(kwargs))?.single()?;
        values::number(args.py(), self.found.predict_amount(&arguments).or_raise()?)
    }
}
