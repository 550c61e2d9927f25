//! A model over arrays, which broadcast.

use crate::{
    arguments::Given,
    errors::{Exception, OrRaise},
    interrupt,
    values::{self, Object},
};
use cyclecast::{
    batch::{BatchError, Column, Points},
    description::Type,
};
use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
};
use std::{sync::LazyLock, thread};

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, Into::into));

/// What a point outside the domain does.
#[derive(Clone, Copy, PartialEq)]
pub enum Outside {
    Raises,
    /// It gives `None`, or is masked.
    IsMissing,
}

/// An array as `_arrays.broadcast` leaves it.
#[derive(FromPyObject)]
enum Flat<'py> {
    Whole(PyReadonlyArray1<'py, u64>),
    Signed(PyReadonlyArray1<'py, i64>),
    Float(PyReadonlyArray1<'py, f64>),
    Objects(Vec<Object<'py>>),
}

impl Flat<'_> {
    fn column(&self, name: &str, ty: &Type) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Whole(array) => array.as_slice()?.into(),
            Self::Signed(array) => array.as_slice()?.into(),
            Self::Float(array) => match (array.as_slice()?, ty) {
                ([first, ..], Type::Number { .. }) => {
                    let message = format!(
                        "`{name}`: `{first:?}` does not fit `{ty}`: give an array of integers"
                    );
                    return Err(PyTypeError::new_err(message));
                }
                (floats, _) => floats.into(),
            },
            Self::Objects(objects) => {
                let values = objects.iter().map(|it| values::value(name, ty, it));
                values.collect::<PyResult<Vec<_>>>()?.into()
            }
        })
    }
}

/// The model's value at each point of the arrays.
pub fn evaluate<'py>(
    py: Python<'py>,
    given: Given<'py>,
    outside: Outside,
) -> PyResult<Object<'py>> {
    let (Given { arguments, arrays }, numpy) = (given, py.import("cyclecast._arrays")?);
    let model = arguments.model().clone();
    let dtype = match model.return_type() {
        Type::Number { .. } => "uint64",
        Type::Float | Type::Float32 => "float64",
        Type::Bool => "bool",
        ty => {
            let message = format!("`{}` returns `{ty}`, which no array holds", model.name);
            return Err(PyTypeError::new_err(message));
        }
    };
    let (shape, mut bits, flats): (Object, PyReadwriteArray1<u64>, Vec<(Flat, usize)>) =
        numpy.call_method1("broadcast", (&arrays,))?.extract()?;
    let out = bits.as_slice_mut()?;
    let mut points = Points::new(arguments.clone(), out.len());
    for ((name, _), (flat, run)) in arrays.iter().zip(&flats) {
        let column = flat.column(name, arguments.locate(name).or_raise()?.0)?;
        points.vary_slowly(name, column, *run).or_raise()?;
    }
    let refused = interrupt::asking(py, |stop| points.evaluate_into(out, *CORES, stop))?;
    let refused = refused.map_err(|error| match error {
        BatchError::Arguments(error) => error.exception(),
        other => PyValueError::new_err(other.to_string()),
    })?;
    if let (Outside::Raises, Some(&point)) = (outside, refused.first()) {
        let index = numpy.call_method1("index", (point, &shape))?;
        let failure = points.at(point).and_then(|it| it.value()).err();
        let failure = failure.expect("the point was refused");
        return Err(PyValueError::new_err(format!(
            "{failure}, at index {index}"
        )));
    }
    let refused = (outside == Outside::IsMissing).then(|| numpy::PyArray1::from_vec(py, refused));
    numpy.call_method1("result", (bits.as_any(), shape, dtype, refused))
}
