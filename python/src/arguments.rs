//! The arguments of a call from Python.

use crate::{
    errors::OrRaise,
    values::{self, Object},
};
use cyclecast::{Target, description::Type, interpret::Arguments};
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyDict, PyTuple},
};
use std::ops::Range;

/// The target of a model that is given none, as for the command.
pub const TARGET: Target = Target::MK2;

/// What a call gave.
pub struct Given<'py> {
    pub arguments: Arguments,
    /// The names that were given arrays, with those.
    pub arrays: Vec<(String, Object<'py>)>,
}

impl<'py> Given<'py> {
    /// Sets the parameters in order, and then what the keywords name: structs before their fields.
    pub fn new(
        arguments: Arguments,
        positional: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Self> {
        let model = arguments.model().clone();
        if positional.len() > model.parameters.len() {
            let (name, count) = (&model.name, model.parameters.len());
            return Err(PyTypeError::new_err(format!(
                "`{name}` takes at most {count} arguments"
            )));
        }
        let names = model.parameters.iter().map(|it| it.name.clone());
        let mut named: Vec<_> = names.zip(positional).collect();
        for (name, object) in keywords.into_iter().flatten() {
            named.push((name.extract()?, object));
        }
        let mut located = Vec::<(Range<usize>, bool, _, _)>::new();
        for (name, object) in named {
            let (ty, inputs) = arguments.locate(&name).or_raise()?;
            let is_field = !matches!(ty, Type::Record { .. });
            if located.iter().any(|it| it.0 == inputs && it.1 == is_field) {
                return Err(PyTypeError::new_err(format!("`{name}` is given twice")));
            }
            located.push((inputs, is_field, name, object));
        }
        located.sort_by_key(|it| (it.1, std::cmp::Reverse(it.0.len())));

        let mut given = Self {
            arguments,
            arrays: Vec::new(),
        };
        for (.., name, object) in located {
            given.set(name, object)?;
        }
        given.arguments.set_default(&TARGET);
        Ok(given)
    }

    fn set(&mut self, name: String, object: Object<'py>) -> PyResult<()> {
        let (ty, inputs) = self.arguments.locate(&name).or_raise()?;
        if let (Type::Record { .. }, Ok(fields)) = (ty, object.cast::<PyDict>()) {
            return (fields.iter())
                .try_for_each(|(field, part)| self.set(format!("{name}.{field}"), part));
        }
        // It replaces an array that a dict gave.
        self.arrays
            .retain(|(own, _)| self.arguments.locate(own).is_ok_and(|it| it.1 != inputs));
        if values::is_many(&object, ty)? {
            self.arrays.push((name, object));
        } else {
            let value = values::value(&name, ty, &object)?;
            self.arguments.set_value(&name, value).or_raise()?;
        }
        Ok(())
    }

    /// The arguments, where no array is allowed.
    pub fn single(self) -> PyResult<Arguments> {
        match self.arrays.first() {
            Some((name, _)) => Err(PyTypeError::new_err(format!(
                "`{name}`: give one value here"
            ))),
            None => Ok(self.arguments),
        }
    }
}
