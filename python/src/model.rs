//! A model or a helper, which Python can call.

use crate::{
    arguments::Given,
    arrays::{self, Outside},
    errors::OrRaise,
    interrupt,
    library::Library,
    report::{Rendered, rendered},
    signature::Signature,
    values::{self, Object},
};
use cyclecast::{
    Model,
    description::{
        Role,
        eval::{Machine, Stop},
    },
    explain::{Explanation, Formula},
    interpret::{Arguments, InterpretError},
};
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyDict, PyTuple},
};

/// A call of more steps than this is long work.
const QUICK_STEPS: u64 = 100_000;

/// The base of `cyclecast.Model`.
#[pyclass(frozen, subclass, module = "cyclecast._native")]
pub struct Function {
    /// It has no values.
    pub open: Arguments,
    signature: Signature,
}

impl Function {
    /// The model, unless it is a helper.
    pub fn model(&self) -> PyResult<&Model> {
        let model = self.open.model();
        match model.role {
            Role::Model => Ok(model),
            Role::Helper | Role::Opaque => Err(PyTypeError::new_err(format!(
                "`{}` is a helper, and has no cost",
                model.name
            ))),
        }
    }

    fn call<'py>(
        &self,
        positional: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        outside: Outside,
    ) -> PyResult<Object<'py>> {
        let (py, model) = (positional.py(), self.open.model());
        let given = || Given::new(self.open.clone(), positional, keywords);
        let values = match self.signature.bind(positional, keywords) {
            Some(values) => values,
            None => match given()? {
                given if given.arrays.is_empty() => given.arguments.values().or_raise()?,
                given => return arrays::evaluate(py, given, outside),
            },
        };
        let mut machine = Machine::with(());
        machine.max_steps = Some(QUICK_STEPS);
        let quick = machine.evaluate(model, values.iter().cloned());
        let value = match quick.map_err(|stop| *stop) {
            Ok(value) => Ok(value),
            Err(Stop::Domain(failure)) => Err(failure.into()),
            Err(Stop::TooLong) => {
                let model = model.clone();
                interrupt::apart(py, move |_| cyclecast::interpret::value(&model, values))?
            }
        };
        match value {
            Err(InterpretError::Domain(_)) if outside == Outside::IsMissing => {
                Ok(py.None().into_bound(py))
            }
            value => values::object(py, &value.or_raise()?),
        }
    }

    fn arguments<'py>(
        &self,
        positional: &Bound<'py, PyTuple>,
        keywords: &Bound<'py, PyDict>,
    ) -> PyResult<Arguments> {
        self.model()?;
        Given::new(self.open.clone(), positional, Some(keywords))?.single()
    }
}

#[pymethods]
impl Function {
    #[new]
    fn new(py: Python, library: &Library, path: &str) -> PyResult<Self> {
        let open = Arguments::new(library.function(path)?);
        let signature = Signature::new(py, &open);
        Ok(Self { open, signature })
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        self.call(args, kwargs, Outside::Raises)
    }

    /// As a call, but outside the domain it gives `None`, or masks those points of an array.
    #[pyo3(signature = (*args, **kwargs))]
    fn checked<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        self.call(args, kwargs, Outside::IsMissing)
    }

    /// The function's name.
    #[getter]
    fn name(&self) -> &str {
        &self.open.model().name
    }

    /// What it counts, such as `cycles`.
    #[getter]
    fn unit(&self) -> &str {
        &self.open.model().unit
    }

    /// Its doc comment.
    #[getter]
    fn docs(&self) -> &str {
        &self.open.model().docs
    }

    /// The Rust type of each parameter, by its name.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let types = PyDict::new(py);
        for parameter in &self.open.model().parameters {
            types.set_item(&parameter.name, parameter.ty.to_string())?;
        }
        Ok(types)
    }

    fn _explain<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: &Bound<'py, PyDict>,
    ) -> PyResult<(Rendered, String)> {
        let arguments = self.arguments(args, kwargs)?;
        let explain = move |_| {
            Explanation::of(&arguments)
                .map(|it| (rendered(&it, &it.report()), it.formula.to_string()))
        };
        interrupt::apart(args.py(), explain)?.or_raise()
    }

    fn _formula<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: &Bound<'py, PyDict>,
    ) -> PyResult<String> {
        let arguments = self.arguments(args, kwargs)?;
        interrupt::apart(args.py(), move |_| {
            Formula::of(&arguments).map(|it| it.to_string())
        })?
        .or_raise()
    }
}
