//! The usual call, with one value for each parameter or field, bound in a fraction of the time that
//! [`Given`](crate::arguments::Given) takes. That serves all other calls, and words every mistake.

use crate::{
    arguments::TARGET,
    values::{self, Object},
};
use cyclecast::{Param, Target, Value, description::Type, interpret::Arguments};
use pyo3::{
    prelude::*,
    types::{PyDict, PyString, PyTuple},
};

/// The keywords of a function.
pub struct Signature(Vec<Parameter>);

struct Parameter {
    name: Py<PyString>,
    ty: Type,
    default: Option<Value>,
    /// The name of each field of a struct, unless that alone would mean something else.
    fields: Vec<Option<Py<PyString>>>,
}

/// The arguments of one call, and how many of them have not been taken.
struct Call<'a, 'py> {
    keywords: Option<&'a Bound<'py, PyDict>>,
    left: usize,
}

impl<'py> Call<'_, 'py> {
    fn keyword(&self, name: &Py<PyString>) -> Option<Object<'py>> {
        self.keywords
            .filter(|_| self.left > 0)?
            .get_item(name)
            .ok()?
    }

    /// An argument's value, unless it is an array or a mistake.
    fn take(&mut self, object: &Object, ty: &Type) -> Option<Value> {
        self.left -= 1;
        (!values::is_many(object, ty).ok()?).then(|| values::value("", ty, object).ok())?
    }
}

impl Signature {
    pub fn new(py: Python, open: &Arguments) -> Self {
        let intern = |name: &str| PyString::intern(py, name).unbind();
        let inputs = |name: &str| open.locate(name).ok().map(|(_, inputs)| inputs);
        let parameters = open.model().parameters.iter().map(|parameter| {
            let fields = match &parameter.ty {
                Type::Record { fields, .. } => &fields[..],
                _ => &[],
            };
            let fields = fields.iter().map(|field| {
                let path = format!("{}.{}", parameter.name, field.name);
                let is_own = *field.name != parameter.name && inputs(&field.name) == inputs(&path);
                is_own.then(|| intern(&field.name))
            });
            Parameter {
                name: intern(&parameter.name),
                ty: parameter.ty.clone(),
                default: (parameter.ty == *Target::TYPE).then(|| TARGET.to_value()),
                fields: fields.collect(),
            }
        });
        Self(parameters.collect())
    }

    /// The value of each parameter, if the call is a usual one.
    pub fn bind<'py>(
        &self,
        positional: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Option<Vec<Value>> {
        let left = positional.len() + keywords.map_or(0, |it| it.len());
        let (mut call, mut positional) = (Call { keywords, left }, positional.iter());
        let mut wholes = Vec::with_capacity(self.0.len());
        for parameter in &self.0 {
            wholes.push(
                match positional.next().or_else(|| call.keyword(&parameter.name)) {
                    Some(object) => Some(call.take(&object, &parameter.ty)?),
                    None => parameter.default.clone(),
                },
            );
        }
        // A target comes first, and its many fields are seldom given.
        for (whole, parameter) in wholes.iter_mut().zip(&self.0).rev() {
            if call.left > 0 && !parameter.fields.is_empty() {
                *whole = Some(parameter.with_fields(whole.as_ref(), &mut call)?);
            }
        }
        (call.left == 0).then(|| wholes.into_iter().collect())?
    }
}

impl Parameter {
    /// A struct of the fields that have keywords, and for the rest those of `whole`.
    fn with_fields(&self, whole: Option<&Value>, call: &mut Call) -> Option<Value> {
        let Type::Record { fields, .. } = &self.ty else {
            return None;
        };
        let parts = fields.iter().zip(&self.fields).enumerate();
        let parts = parts.map(|(at, (field, name))| {
            match name.as_ref().and_then(|name| call.keyword(name)) {
                Some(object) => call.take(&object, &field.ty),
                None => Some(whole?.parts()[at].clone()),
            }
        });
        Some(Value::Record(fields.clone(), parts.collect::<Option<_>>()?))
    }
}
