//! A model's arguments, by name.

use super::{Breakdown, HiddenArm, InterpretError, breakdown::counts_integers, text};
use crate::{
    Amount, Argument, Model, Param, Value,
    description::{Shared, Type},
    suggest::{advice, plain},
};
use itertools::Itertools;
use std::{fmt, ops::Range};

/// A parameter, or a field of one that is a struct. It displays with its type.
#[derive(Clone, Debug)]
pub struct Input {
    /// Such as `z` or `target.workers`.
    pub name: String,
    /// Its type, which is no struct.
    pub ty: Type,
    /// The doc comment of a field.
    pub docs: Shared<str>,
    /// Nothing while it is left open.
    pub value: Option<Value>,
    /// Whether it is a field of a struct that has presets, as a chip has.
    pub in_preset: bool,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.ty)?;
        match &self.ty {
            Type::Enum { variants, .. } => write!(
                f,
                " ({})",
                variants.iter().map(|variant| &variant.name).format("|")
            ),
            _ => Ok(()),
        }
    }
}

/// What a name can stand for: one input, or a struct and so several.
#[derive(Clone, Debug)]
struct Named {
    name: String,
    ty: Type,
    inputs: Range<usize>,
}

/// A model, and values for some or all of its inputs.
///
/// A name is a parameter's, or a field's as in `work.z`. A field's own name will do if only one
/// field has it. Letter case does not matter.
#[derive(Clone, Debug)]
pub struct Arguments {
    model: Model,
    inputs: Vec<Input>,
    /// A struct comes after its fields.
    names: Vec<Named>,
    /// For each input, the name by which it was last given, unless it has only a default.
    given_as: Vec<Option<usize>>,
}

impl Arguments {
    /// The model with every input left open.
    pub fn new(model: &Model) -> Self {
        let mut arguments = Self {
            model: model.clone(),
            inputs: Vec::new(),
            names: Vec::new(),
            given_as: Vec::new(),
        };
        for parameter in &model.parameters {
            let (name, ty) = (parameter.name.clone(), parameter.ty.clone());
            arguments.declare(Input {
                name,
                ty,
                docs: Shared::Static(""),
                value: None,
                in_preset: false,
            });
        }
        arguments.given_as = vec![None; arguments.inputs.len()];
        arguments
    }

    fn declare(&mut self, input: Input) {
        let (first, name, ty) = (self.inputs.len(), input.name.clone(), input.ty.clone());
        match &ty {
            Type::Record {
                fields, presets, ..
            } => {
                for field in fields {
                    self.declare(Input {
                        name: format!("{name}.{}", field.name),
                        ty: (*field.ty).clone(),
                        docs: field.docs.clone(),
                        value: None,
                        in_preset: input.in_preset || !presets.is_empty(),
                    });
                }
            }
            _ => self.inputs.push(input),
        }
        self.names.push(Named {
            name,
            ty,
            inputs: first..self.inputs.len(),
        });
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Its inputs, in order.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Gives a parameter or a field a value.
    pub fn set(&mut self, name: &str, value: impl Argument) -> Result<&mut Self, InterpretError> {
        self.set_value(name, value.into_value())
    }

    /// Gives a parameter or a field an untyped value.
    pub fn set_value(&mut self, name: &str, value: Value) -> Result<&mut Self, InterpretError> {
        self.set_with(name, |ty| text::checked(ty, value))
    }

    fn set_with(
        &mut self,
        name: &str,
        value: impl FnOnce(&Type) -> Result<Value, String>,
    ) -> Result<&mut Self, InterpretError> {
        let named = self.find(name)?;
        let value = value(&self.names[named].ty);
        self.give(
            named,
            &value.map_err(|problem| InterpretError::invalid(name, problem))?,
        );
        Ok(self)
    }

    fn give(&mut self, named: usize, value: &Value) {
        let inputs = self.names[named].inputs.clone();
        self.store(inputs.start, value);
        self.given_as[inputs].fill(Some(named));
    }

    /// Gives a parameter or a field a value that is written as `40`, `1e6`, `half`, `[1, 2]`,
    /// `{x: 1, z: 8}`, or as the name of one of a struct's presets.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<&mut Self, InterpretError> {
        self.set_with(name, |ty| text::parse(ty, text))
    }

    /// Gives this value to each parameter or field of its type, as far as that is still open.
    pub fn set_default<T: Param>(&mut self, value: &T) -> &mut Self {
        let (given, given_as) = (self.inputs.clone(), self.given_as.clone());
        self.set_every(value).given_as = given_as;
        for (input, given) in self.inputs.iter_mut().zip(given) {
            input.value = given.value.or(input.value.take());
        }
        self
    }

    /// Gives this value to each parameter or field of its type.
    pub fn set_every<T: Param>(&mut self, value: &T) -> &mut Self {
        let names = self.names.iter().positions(|named| named.ty == *T::TYPE);
        for named in names.collect_vec() {
            self.give(named, &value.to_value());
        }
        self
    }

    /// The value of a model that returns `u64`.
    pub fn evaluate(&self) -> Result<u64, InterpretError> {
        counts_integers(&self.model)?;
        Ok(self.amount()?.whole().expect("the model counts integers"))
    }

    /// The value of any model.
    pub fn amount(&self) -> Result<Amount, InterpretError> {
        super::amount(&self.model, self.values()?)
    }

    /// The value of a model or a helper, whatever its type.
    pub fn value(&self) -> Result<Value, InterpretError> {
        super::value(&self.model, self.values()?)
    }

    /// The value of a model that returns `u64`, and what each loop and site adds to it.
    pub fn breakdown(&self) -> Result<Breakdown, InterpretError> {
        counts_integers(&self.model)?;
        Ok(self.amounts()?.rounded())
    }

    /// The same for any model.
    pub fn amounts(&self) -> Result<Breakdown<Amount>, InterpretError> {
        Breakdown::of(&self.model, self.values()?)
    }

    /// The arms of `#[parallel]` blocks that a dearer one hides, with their slack.
    pub fn hidden_arms(&self) -> Result<Vec<HiddenArm>, InterpretError> {
        HiddenArm::all(&self.model, self.values()?)
    }

    /// The type of what a name stands for, and its place among the inputs.
    pub fn locate(&self, name: &str) -> Result<(&Type, Range<usize>), InterpretError> {
        let named = &self.names[self.find(name)?];
        Ok((&named.ty, named.inputs.clone()))
    }

    /// The inputs that a name stands for, with `None` for the fields that were given on their own.
    /// Those hold where the struct as a whole varies.
    #[cfg(feature = "batch")]
    pub(crate) fn replaced_by(&self, name: &str) -> Result<Vec<Option<usize>>, InterpretError> {
        let named = self.find(name)?;
        let inputs = self.names[named].inputs.clone();
        let is_replaced = |&input: &usize| self.given_as[input].is_none_or(|own| own >= named);
        Ok(inputs
            .map(|input| Some(input).filter(is_replaced))
            .collect())
    }

    fn find(&self, name: &str) -> Result<usize, InterpretError> {
        if let Some(named) = self.names.iter().position(|named| named.name == name) {
            return Ok(named);
        }
        let wanted = plain(name);
        let suffix = format!(".{wanted}");
        let tests: [&dyn Fn(&str) -> bool; 2] = [&|own| plain(own) == wanted, &|own| {
            plain(own).ends_with(&suffix)
        }];
        for test in tests {
            match self
                .names
                .iter()
                .positions(|named| test(&named.name))
                .collect_vec()[..]
            {
                [] => {}
                [named] => return Ok(named),
                ref several => {
                    let candidates = several
                        .iter()
                        .map(|&named| format!("`{}`", self.names[named].name))
                        .join(", ");
                    return Err(InterpretError::Ambiguous {
                        name: name.to_owned(),
                        candidates,
                    });
                }
            }
        }
        let known = self
            .names
            .iter()
            .sorted_by_key(|named| named.name.contains('.'));
        let known = known.map(|named| match name.contains('.') {
            true => &named.name[..],
            false => named.name.rsplit('.').next().unwrap_or_default(),
        });
        let advice = advice(name, known.unique());
        Err(InterpretError::Unknown {
            model: self.model.name.clone(),
            name: name.to_owned(),
            advice,
        })
    }

    /// Stores a value of the right type from this input on, and gives the input after it.
    pub(crate) fn store(&mut self, input: usize, value: &Value) -> usize {
        if let Value::Record(_, parts) = value {
            return parts
                .iter()
                .fold(input, |input, part| self.store(input, part));
        }
        self.inputs[input].value = Some(value.clone());
        input + 1
    }

    /// Leaves an input open.
    #[cfg(feature = "batch")]
    pub(crate) fn clear(&mut self, input: usize) {
        self.inputs[input].value = None;
    }

    /// A value for each parameter.
    pub fn values(&self) -> Result<Vec<Value>, InterpretError> {
        let mut inputs = self.inputs.iter();
        let values = self
            .model
            .parameters
            .iter()
            .map(|parameter| assembled(&parameter.ty, &mut inputs));
        values.collect::<Option<_>>().ok_or_else(|| {
            let open = self.inputs.iter().filter(|input| input.value.is_none());
            InterpretError::Missing {
                model: self.model.name.clone(),
                inputs: open.map(|input| format!("`{input}`")).join(", "),
            }
        })
    }
}

/// The value of this type that the next inputs make, if they all have one.
fn assembled(ty: &Type, inputs: &mut std::slice::Iter<Input>) -> Option<Value> {
    let Type::Record { fields, .. } = ty else {
        return inputs.next()?.value.clone();
    };
    let parts = fields.iter().map(|field| assembled(&field.ty, inputs));
    Some(Value::Record(fields.clone(), parts.collect::<Option<_>>()?))
}

/// The fields of a struct and of the structs in it, one for each input. Any other value is its own.
#[cfg(feature = "batch")]
pub(crate) fn leaves(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = smallvec::SmallVec::<[_; 4]>::from_slice(&[value]);
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Value::Record(_, parts) => pending.extend(parts.iter().rev()),
                leaf => return Some(leaf),
            }
        }
    })
}
