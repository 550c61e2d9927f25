//! Python's objects as a model's values, and back. No conversion wraps or truncates.

use crate::errors::OrRaise;
use cyclecast::{
    Amount, Value,
    description::Type,
    interpret::{InterpretError, text},
};
use pyo3::{
    IntoPyObjectExt,
    exceptions::{PyOverflowError, PyTypeError, PyValueError},
    intern,
    prelude::*,
    types::{PyBool, PyComplex, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple},
};

pub type Object<'py> = Bound<'py, PyAny>;

/// Calls a function of the package's `_data` module.
pub fn data<'py>(function: &str, object: &Object<'py>) -> PyResult<Object<'py>> {
    let module = object
        .py()
        .import(intern!(object.py(), "cyclecast._data"))?;
    module.call_method1(function, (object,))
}

/// An object as the command would take it.
pub fn written(object: &Object) -> PyResult<String> {
    data("written", object)?.extract()
}

/// Whether an object is an array of values of this type, and not one.
pub fn is_many(object: &Object, ty: &Type) -> PyResult<bool> {
    let is_one = match ty {
        Type::List { .. } | Type::Tuple(_) => true,
        Type::Record { .. } => object.is_instance_of::<PyTuple>(),
        _ => object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>(),
    };
    if is_one || object.is_instance_of::<PyString>() || object.is_instance_of::<PyDict>() {
        return Ok(false);
    }
    data("is_array", object)?.extract()
}

/// The value of this type that an object stands for. Messages call it `name`.
pub fn value(name: &str, ty: &Type, object: &Object) -> PyResult<Value> {
    let invalid = |problem| InterpretError::invalid(name, problem);
    let misfit =
        || Ok::<_, PyErr>(invalid(format!("`{}` does not fit `{ty}`", object.repr()?)).to_string());
    let parse = |written: &str| text::parse(ty, written).map_err(invalid).or_raise();
    if let Ok(written) = object.cast::<PyString>() {
        return match ty {
            Type::Text => Ok(Value::Text(written.to_str()?.into())),
            _ => parse(written.to_str()?),
        };
    }
    let found = match ty {
        Type::Number { .. } if let Ok(number) = object.extract() => Some(Value::Number(number)),
        Type::Float | Type::Float32 if let Ok(float) = object.cast::<PyFloat>() => {
            Some(Value::Float(float.value()))
        }
        Type::Number { .. } | Type::Float | Type::Float32 => match object.extract::<i128>() {
            Ok(number) => return text::integer(ty, number).map_err(invalid).or_raise(),
            Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => {
                return Err(PyValueError::new_err(misfit()?));
            }
            Err(_) if matches!(ty, Type::Number { .. }) => None,
            Err(_) if object.is_instance_of::<PyComplex>() => None,
            Err(_) => object.extract().ok().map(Value::Float),
        },
        Type::Bool => object.extract().ok().map(Value::Bool),
        Type::Text => None,
        // A member of a Python enum serves by its name.
        Type::Enum { .. } => match object.getattr_opt(intern!(object.py(), "name"))? {
            Some(variant) => return parse(&variant.str()?.to_string()),
            None => None,
        },
        Type::List { item, .. } => {
            parts(name, std::iter::repeat(&**item), object)?.map(|it| Value::List(it.into()))
        }
        Type::Tuple(types) if object.len().is_ok_and(|len| len == types.len()) => {
            parts(name, types.iter().map(|it| &**it), object)?.map(|it| Value::List(it.into()))
        }
        Type::Tuple(_) => None,
        Type::Record { fields, .. } if let Ok(dict) = object.cast::<PyDict>() => {
            let mut parts = Vec::with_capacity(fields.len());
            for ((key, part), field) in dict.iter().zip(fields) {
                if key.cast::<PyString>().is_ok_and(|key| *key == *field.name) {
                    parts.push(value(&field.name, &field.ty, &part)?);
                }
            }
            // The parser takes fields in any order, and says which are wrong.
            return match parts.len() == fields.len() && parts.len() == dict.len() {
                true => Ok(Value::Record(fields.clone(), parts.into())),
                false => parse(&written(object)?),
            };
        }
        Type::Record { fields, .. } => match data("fields", object)? {
            dict if !dict.is_none() => return value(name, ty, &dict),
            _ if object.len().is_ok_and(|len| len == fields.len()) => {
                let parts = parts(name, fields.iter().map(|it| &*it.ty), object)?;
                parts.map(|parts| Value::Record(fields.clone(), parts.into()))
            }
            _ => None,
        },
    };
    match found {
        Some(value) => text::checked(ty, value).map_err(invalid).or_raise(),
        None => Err(PyTypeError::new_err(misfit()?)),
    }
}

/// The items of an object, if it has any, each with its type.
fn parts<'t>(
    name: &str,
    types: impl Iterator<Item = &'t Type>,
    object: &Object,
) -> PyResult<Option<Vec<Value>>> {
    let Some(items) = object
        .try_iter()
        .ok()
        .filter(|_| !object.is_instance_of::<PyDict>())
    else {
        return Ok(None);
    };
    let parts = items.zip(types).map(|(item, ty)| value(name, ty, &item?));
    parts.collect::<PyResult<_>>().map(Some)
}

/// A value as an object. A variant is its name, and a struct is a dict.
pub fn object<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    let parts = || value.parts().iter().map(|part| object(py, part));
    match value {
        Value::Number(number) => number.into_bound_py_any(py),
        Value::Bool(flag) => PyBool::new(py, *flag).into_bound_py_any(py),
        Value::Float(float) => float.into_bound_py_any(py),
        Value::Text(text) => (**text).into_bound_py_any(py),
        Value::Variant(variant) => (*variant.name).into_bound_py_any(py),
        Value::List(_) => {
            PyList::new(py, parts().collect::<PyResult<Vec<_>>>()?)?.into_bound_py_any(py)
        }
        Value::Record(fields, _) => {
            let dict = py.import("cyclecast._data")?.call_method0("Struct")?;
            for (field, part) in fields.iter().zip(parts()) {
                dict.set_item(&*field.name, part?)?;
            }
            Ok(dict)
        }
    }
}

/// A cost as an `int` or a `float`.
pub fn number(py: Python<'_>, amount: Amount) -> PyResult<Object<'_>> {
    match amount {
        Amount::Whole(number) => number.into_bound_py_any(py),
        Amount::Fraction(float) => float.into_bound_py_any(py),
    }
}
