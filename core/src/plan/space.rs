//! A search's variables, and what each parameter of each of its models stands for.

use super::{
    Domain, PlanError,
    names::{self, locate, parameters},
};
use crate::{
    Model, Value,
    description::{Interval, Type},
    interpret::{InterpretError, text},
    suggest::{advice, are_alike},
};
use itertools::Itertools;

#[derive(Debug)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    pub domain: Domain,
}

impl Variable {
    /// What a number stands for in its type.
    pub fn value(&self, number: u64) -> Value {
        match &self.ty {
            Type::Bool => Value::Bool(number != 0),
            Type::Enum { variants, .. } => {
                let variant = variants.iter().find(|variant| variant.number == number);
                Value::Variant(variant.expect("a domain holds only variants").clone())
            }
            _ => Value::Number(number),
        }
    }

    pub fn range(&self) -> Interval {
        let last = self.domain.last_index().unwrap_or(0);
        Interval::new(self.domain.value(0), self.domain.value(last))
    }

    /// Its name without the structs around it.
    fn short(&self) -> &str {
        let list = self.name.find('[').unwrap_or(self.name.len());
        &self.name[self.name[..list].rfind('.').map_or(0, |dot| dot + 1)..]
    }
}

/// What stands for a parameter, or for a part of one.
#[derive(Clone, Debug)]
pub(super) enum Slot {
    Open,
    Known(Value),
    Variable(usize),
    /// The fields of a struct, or the items of a list or a tuple.
    Parts(Vec<Slot>),
}

impl Slot {
    /// Takes a struct, a list or a tuple apart.
    fn parts(&mut self, ty: &Type) -> &mut Vec<Self> {
        match self {
            Self::Known(value) => {
                *self = Self::Parts(value.parts().iter().cloned().map(Self::Known).collect())
            }
            Self::Open => {
                let len = match ty {
                    Type::List { len, .. } => len.unwrap_or(0),
                    Type::Tuple(types) => types.len(),
                    _ => names::fields(ty).count(),
                };
                *self = Self::Parts(vec![Self::Open; len]);
            }
            Self::Variable(_) | Self::Parts(_) => {}
        }
        match self {
            Self::Parts(parts) => parts,
            _ => unreachable!("a variable has no parts"),
        }
    }

    /// Gives a value to the parts that have none, or with `replaces` to all but the variables.
    fn fill(&mut self, value: &Value, replaces: bool) {
        match self {
            Self::Parts(parts) if parts.len() == value.parts().len() => {
                parts
                    .iter_mut()
                    .zip(value.parts())
                    .for_each(|(part, value)| part.fill(value, replaces));
            }
            Self::Open => *self = Self::Known(value.clone()),
            Self::Known(_) | Self::Parts(_) if replaces => *self = Self::Known(value.clone()),
            Self::Known(_) | Self::Parts(_) | Self::Variable(_) => {}
        }
    }

    /// Visits the slots of a type, in this one or in its fields.
    fn each_of(&mut self, own: &Type, wanted: &Type, visit: &mut impl FnMut(&mut Self)) {
        fn holds(own: &Type, wanted: &Type) -> bool {
            own == wanted || names::fields(own).any(|field| holds(field.1, wanted))
        }
        if own == wanted {
            visit(self);
        } else if holds(own, wanted) {
            for (part, (_, ty)) in self.parts(own).iter_mut().zip(names::fields(own)) {
                part.each_of(ty, wanted, visit);
            }
        }
    }

    fn is_open(&self) -> bool {
        match self {
            Self::Open => true,
            Self::Known(_) | Self::Variable(_) => false,
            Self::Parts(parts) => parts.iter().any(Self::is_open),
        }
    }

    /// Lists what has no value, each with its type.
    fn missing(&mut self, name: &str, ty: &Type, missing: &mut Vec<String>) {
        match (&*self, ty) {
            (Self::Known(_) | Self::Variable(_), _) => {}
            (Self::Parts(_), _) | (Self::Open, Type::Record { .. }) => {
                for (at, part) in self.parts(ty).iter_mut().enumerate() {
                    let own = names::full([("", ty)].into_iter(), &[0, at]);
                    part.missing(&format!("{name}{own}"), names::part(ty, at), missing);
                }
            }
            (Self::Open, Type::Enum { variants, .. }) => {
                let variants = variants.iter().map(|it| &it.name).join("|");
                missing.push(format!("`{name}: {ty} ({variants})`"));
            }
            (Self::Open, _) => missing.push(format!("`{name}: {ty}`")),
        }
    }
}

/// Gives the value of what a name stands for, from those of the variables.
pub(super) trait Reader: Fn(&[u64]) -> Option<Value> {}

impl<F: Fn(&[u64]) -> Option<Value>> Reader for F {}

#[derive(Debug)]
pub(super) struct Space {
    pub variables: Vec<Variable>,
    /// Each model, with a slot for each of its parameters.
    bindings: Vec<(Model, Vec<Slot>)>,
}

impl Space {
    /// Models whose parameters are all open.
    pub fn new<'a>(models: impl Iterator<Item = &'a Model>) -> Self {
        let bindings =
            models.map(|model| (model.clone(), vec![Slot::Open; model.parameters.len()]));
        Self {
            variables: Vec::with_capacity(16),
            bindings: bindings.collect(),
        }
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.bindings.iter().map(|binding| &binding.0)
    }

    pub fn binding(&self, model: usize) -> (&Model, &[Slot]) {
        (&self.bindings[model].0, &self.bindings[model].1)
    }

    /// Lets `bind` fill what a name stands for, in each model that has it.
    fn bind(
        &mut self,
        name: &str,
        mut bind: impl FnMut(&Type, &mut Slot) -> Result<(), String>,
    ) -> Result<(), PlanError> {
        let mut is_known = false;
        for (model, slots) in &mut self.bindings {
            let Some((path, _)) = locate(parameters(model), name)? else {
                continue;
            };
            let (mut slot, mut ty) = (&mut slots[path[0]], &model.parameters[path[0]].ty);
            for &position in &path[1..] {
                let parts = slot.parts(ty);
                // A slice is as long as names reach.
                if position >= parts.len() {
                    parts.resize(position + 1, Slot::Open);
                }
                (slot, ty) = (&mut parts[position], names::part(ty, position));
            }
            bind(ty, slot).map_err(|it| PlanError::invalid(name, it))?;
            is_known = true;
        }
        is_known
            .then_some(())
            .ok_or_else(|| names::unknown(&self.bindings[0].0, name))
    }

    /// Gives a value to what a name stands for. Unless it `replaces`, other values stay.
    pub fn set(&mut self, name: &str, value: &Value, replaces: bool) -> Result<(), PlanError> {
        let mut checked: Option<(Type, Value)> = None;
        self.bind(name, |ty, slot| {
            let known = checked.take().filter(|it| it.0 == *ty);
            let value = known.map_or_else(|| text::checked(ty, value.clone()), |it| Ok(it.1))?;
            slot.fill(&value, replaces);
            checked = Some((ty.clone(), value));
            Ok(())
        })
    }

    /// The same for every parameter and field of a type.
    pub fn set_by_type(&mut self, ty: &Type, value: &Value, replaces: bool) {
        for (model, slots) in &mut self.bindings {
            for (slot, (_, own)) in slots.iter_mut().zip(parameters(model)) {
                slot.each_of(own, ty, &mut |slot| slot.fill(value, replaces));
            }
        }
    }

    /// How many items a list has so far, if it has any.
    pub fn len_of(&mut self, name: &str) -> Result<Option<usize>, PlanError> {
        let mut most = None;
        self.bind(name, |ty, slot| {
            most = most.max(match (ty, slot) {
                (Type::List { .. }, Slot::Known(value)) => Some(value.parts().len()),
                (Type::List { .. }, Slot::Parts(parts)) => Some(parts.len()),
                (Type::List { len, .. }, Slot::Open | Slot::Variable(_)) => *len,
                _ => return Err(format!("a `{ty}` has no items")),
            });
            Ok(())
        })?;
        Ok(most)
    }

    pub fn vary(&mut self, name: &str, domain: &Domain) -> Result<(), PlanError> {
        let (number, mut first) = (self.variables.len(), None::<Variable>);
        self.bind(name, |ty, slot| {
            let is_number = |ty: &Type| matches!(ty, Type::Number { .. });
            match &first {
                None => {
                    let (name, domain) = (name.to_owned(), domain.typed(ty)?);
                    first = Some(Variable {
                        name,
                        ty: ty.clone(),
                        domain,
                    });
                }
                Some(first) if first.ty == *ty => {}
                Some(first) if is_number(&first.ty) && is_number(ty) => {
                    drop(first.domain.typed(ty)?)
                }
                Some(first) => return Err(format!("it is both a `{}` and a `{ty}`", first.ty)),
            }
            match std::mem::replace(slot, Slot::Variable(number)) {
                Slot::Variable(_) => Err("it is made free twice".to_owned()),
                Slot::Open | Slot::Known(_) | Slot::Parts(_) => Ok(()),
            }
        })?;
        self.variables.extend(first);
        Ok(())
    }

    /// Fails if something is neither known nor free.
    pub fn check(&mut self) -> Result<(), PlanError> {
        const MAX_LISTED: usize = 40;
        for (model, slots) in &mut self.bindings {
            if slots.iter().any(Slot::is_open) {
                let mut missing = Vec::new();
                for (slot, (name, ty)) in slots.iter_mut().zip(parameters(model)) {
                    slot.missing(name, ty, &mut missing);
                }
                let more = missing.len().saturating_sub(MAX_LISTED);
                missing.truncate(MAX_LISTED);
                missing.extend((more > 0).then(|| format!("and {more} more")));
                if !missing.is_empty() {
                    let (model, inputs) = (model.name.clone(), missing.join(", "));
                    return Err(InterpretError::Missing { model, inputs }.into());
                }
            }
        }
        Ok(())
    }

    /// Each variable's name, without the structs around it if that tells it from the others.
    pub fn labels(&self) -> Vec<&str> {
        let counts = self.variables.iter().map(Variable::short).counts();
        let labels = self.variables.iter().map(|it| match counts[it.short()] {
            1 => it.short(),
            _ => &it.name,
        });
        labels.collect()
    }

    pub fn find(&self, name: &str) -> Result<usize, PlanError> {
        let only = |is_it: &dyn Fn(&Variable) -> bool| {
            self.variables.iter().positions(is_it).exactly_one().ok()
        };
        only(&|it| it.name == name)
            .or_else(|| only(&|it| it.short() == name))
            .or_else(|| only(&|it| are_alike(&it.name, name) || are_alike(it.short(), name)))
            .ok_or_else(|| PlanError::UnknownVariable {
                name: name.to_owned(),
                advice: advice(name, self.labels()),
            })
    }

    /// Holds a variable at one of its values, or each item of a list of variables.
    pub fn pin(&mut self, name: &str, written: &str) -> Result<(), PlanError> {
        let item = |index: usize| format!("{name}[{index}]");
        let variable = match self.find(name) {
            Err(_)
                if let len @ 1.. = (0..).take_while(|&it| self.find(&item(it)).is_ok()).count() =>
            {
                let items = text::items(written).collect_vec();
                if items.len() != len {
                    return Err(PlanError::invalid(name, format!("it has {len} items")));
                }
                return (0..)
                    .zip(items)
                    .try_for_each(|(index, it)| self.pin(&item(index), it));
            }
            found => found?,
        };
        let Variable { ty, domain, .. } = &mut self.variables[variable];
        let number = text::number(written)
            .or_else(|_| text::parse(ty, written).map(|value| value.number().unwrap_or(0)))
            .map_err(|problem| PlanError::invalid(name, problem))?;
        let around = domain.around(number);
        if around[0] != Some(number) {
            let nearest = around.iter().flatten().join(" or ");
            let problem = format!(
                "it cannot be pinned to {written}: the nearest that it can take is {nearest}"
            );
            return Err(PlanError::invalid(name, problem));
        }
        *domain = Domain::from([number]);
        Ok(())
    }

    /// Each variable's label and value. The items of a list of numbers stand together, as one value.
    pub fn named(&self, values: &[u64]) -> Vec<(String, Value)> {
        let labels = self.labels();
        let values = self
            .variables
            .iter()
            .zip(values)
            .map(|(variable, &number)| variable.value(number));
        let (mut pairs, mut named) = (labels.into_iter().zip(values).peekable(), Vec::new());
        while let Some((label, value)) = pairs.next() {
            let Some(list) = label.strip_suffix("[0]") else {
                named.push((label.to_owned(), value));
                continue;
            };
            let mut items = vec![value];
            while let Some((_, item)) =
                pairs.next_if(|it| it.0 == format!("{list}[{}]", items.len()))
            {
                items.push(item);
            }
            named.push((list.to_owned(), Value::List(items.into())));
        }
        named
    }

    /// A candidate as `name=value`.
    pub fn describe(&self, values: &[u64]) -> String {
        names::describe(self.named(values))
    }

    /// The value of a slot for a candidate, unless a part of it is open.
    fn assemble(&self, ty: &Type, slot: &Slot, values: &[u64]) -> Option<Value> {
        Some(match slot {
            Slot::Open => return None,
            Slot::Known(value) => value.clone(),
            &Slot::Variable(variable) => self.variables[variable].value(*values.get(variable)?),
            Slot::Parts(parts) => {
                let mut all = Vec::with_capacity(parts.len());
                for (at, part) in parts.iter().enumerate() {
                    all.push(self.assemble(names::part(ty, at), part, values)?);
                }
                match ty {
                    Type::Record { fields, .. } => Value::Record(fields.clone(), all.into()),
                    _ => Value::List(all.into()),
                }
            }
        })
    }

    /// The type of what a name stands for, and how to get its value for a candidate.
    pub fn reader(&self, name: &str) -> Result<(&Type, impl Reader), PlanError> {
        for (model, slots) in &self.bindings {
            let Some((path, ty)) = locate(parameters(model), name)? else {
                continue;
            };
            let mut slot = slots[path[0]].clone();
            for &position in &path[1..] {
                slot = match slot {
                    Slot::Parts(parts) => parts.into_iter().nth(position),
                    Slot::Known(value) => value.parts().get(position).cloned().map(Slot::Known),
                    Slot::Open | Slot::Variable(_) => None,
                }
                .unwrap_or(Slot::Open);
            }
            return Ok((ty, move |values: &[u64]| self.assemble(ty, &slot, values)));
        }
        Err(names::unknown(&self.bindings[0].0, name))
    }

    /// What the docs say of a variable.
    pub fn docs(&self, variable: &Variable) -> &str {
        let mut docs = self.models().filter_map(|model| {
            let (path, _) = locate(parameters(model), &variable.name).ok()??;
            Some(names::docs(parameters(model), &path))
        });
        docs.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// A model's arguments for a candidate.
    pub fn arguments(&self, model: usize, values: &[u64]) -> Vec<Value> {
        let (model, slots) = &self.bindings[model];
        let arguments = parameters(model)
            .zip(slots)
            .map(|((_, ty), slot)| self.assemble(ty, slot, values));
        arguments
            .map(|it| it.expect("the space has been checked"))
            .collect()
    }

    pub fn ranges(&self) -> Vec<Interval> {
        self.variables.iter().map(Variable::range).collect()
    }
}
