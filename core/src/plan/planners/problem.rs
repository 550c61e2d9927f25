//! The planners by name, for layers that come as text.

use super::{Convolution, CtcLoss, Matmul, Pooling, SparseFc, planner::Planner};
use crate::{
    Model, Target, Value,
    description::{Field, Shared, Type},
    interpret::{InterpretError, text},
    plan::{
        PlanError, Search,
        names::{fields, snake_case},
    },
    runtime::{Arena, FromValue},
    suggest::{advice, are_alike},
};
use itertools::Itertools;

/// One of the planners.
///
/// ```
/// use cyclecast::{Target, plan::planners::Problem};
///
/// let fields = [("m", "512"), ("k", "768"), ("n", "3072"), ("max_serial", "4")];
/// let search = Problem::named("matmul").unwrap().search(&Target::MK2, fields)?;
/// assert_eq!(search.best()?.cost(), [39_492, 95_488]);
/// # Ok::<(), cyclecast::plan::PlanError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// [`SparseFc`]
    SparseFc,
    /// [`Pooling`]
    Pooling,
    /// [`CtcLoss`]
    CtcLoss,
    /// [`Matmul`]
    Matmul,
    /// [`Convolution`]
    Convolution,
}

/// A [`Planner`] without its types.
struct Untyped {
    name: &'static str,
    model: &'static Model,
    layer: &'static Type,
    variables: &'static [&'static Type],
    required: &'static [&'static str],
    defaults: fn() -> Value,
    plan: fn(&Value, &Target) -> Result<Search, PlanError>,
}

impl Untyped {
    fn of<P: Planner>() -> Self {
        Self {
            name: P::NAME,
            model: P::MODEL,
            layer: P::TYPE,
            variables: P::VARIABLES,
            required: P::REQUIRED,
            defaults: || P::DEFAULTS.to_value(),
            plan: |layer, target| {
                let arena = Arena::new();
                let layer = P::Layer::from_value(layer, &arena);
                P::plan(
                    &layer.expect("each field has been read by its type"),
                    target,
                )
            },
        }
    }

    fn fields(&self) -> &'static Shared<[Field]> {
        match self.layer {
            Type::Record { fields, .. } => fields,
            _ => unreachable!("a layer is a struct"),
        }
    }

    /// Whether a name is that of a variable, or of an item of one.
    fn is_variable(&self, name: &str) -> bool {
        let (name, mut all) = (
            name.split('[').next().unwrap_or(name),
            self.variables.iter().flat_map(|it| fields(it)),
        );
        all.any(|(own, _)| are_alike(own, name))
    }

    /// The layer that has these fields, and the defaults for the others.
    fn layer<'a>(
        &self,
        given: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Value, PlanError> {
        let (fields, model) = (self.fields(), self.name.to_owned());
        let names = || fields.iter().map(|field| &*field.name);
        let (mut values, mut is_given) = (
            (self.defaults)().parts().to_vec(),
            vec![false; fields.len()],
        );
        for (name, written) in given {
            let Some(position) = names().position(|own| are_alike(own, name)) else {
                let (name, advice) = (name.to_owned(), advice(name, names()));
                return Err(InterpretError::Unknown {
                    model,
                    name,
                    advice,
                }
                .into());
            };
            if std::mem::replace(&mut is_given[position], true) {
                return Err(PlanError::invalid(name, "it is given twice"));
            }
            values[position] = text::parse(&fields[position].ty, written)
                .map_err(|it| PlanError::invalid(name, it))?;
        }
        let missing = fields
            .iter()
            .zip(is_given)
            .filter(|(field, is_given)| !is_given && self.required.contains(&&*field.name));
        let inputs = missing
            .map(|(Field { name, ty, .. }, _)| format!("`{name}: {ty}`"))
            .join(", ");
        match inputs.is_empty() {
            true => Ok(Value::Record(fields.clone(), values.into())),
            false => Err(InterpretError::Missing { model, inputs }.into()),
        }
    }
}

/// A field as it would be typed.
fn written(name: &str, value: &Value) -> String {
    let value = match value {
        Value::Variant(variant) => snake_case(&variant.name),
        other => other.to_string().replace(", ", ","),
    };
    format!("{name}={value}")
}

impl Problem {
    /// All of them.
    pub const ALL: [Self; 5] = [
        Self::SparseFc,
        Self::Pooling,
        Self::CtcLoss,
        Self::Matmul,
        Self::Convolution,
    ];

    fn planner(self) -> Untyped {
        match self {
            Self::SparseFc => Untyped::of::<SparseFc>(),
            Self::Pooling => Untyped::of::<Pooling>(),
            Self::CtcLoss => Untyped::of::<CtcLoss>(),
            Self::Matmul => Untyped::of::<Matmul>(),
            Self::Convolution => Untyped::of::<Convolution>(),
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.planner().name
    }

    /// The one of this name, in any letter case, and with `_` or `-`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|problem| are_alike(problem.name(), name))
    }

    /// Whether a model is the one that it minimises first.
    pub fn has(self, model: &Model) -> bool {
        self.planner().model == model
    }

    /// The fields of its layer: the names of those that must be given, and then `name=default`.
    pub fn fields(self) -> Vec<String> {
        let planner = self.planner();
        let defaults = (planner.defaults)();
        let all = planner.fields().iter().zip(defaults.parts());
        let optional = all.filter(|it| !planner.required.contains(&&*it.0.name));
        let required = planner.required.iter().map(|&it| it.to_owned());
        required
            .chain(optional.map(|(field, value)| written(&field.name, value)))
            .collect()
    }

    /// Each field of its layer, with what the docs say of it.
    pub fn meanings(self) -> Vec<(String, String)> {
        let planner = self.planner();
        let fields = planner.fields().iter();
        fields
            .map(|field| {
                (
                    field.name.to_string(),
                    field.docs.split_whitespace().join(" "),
                )
            })
            .collect()
    }

    /// Every field of the layer that [`search`](Self::search) makes of these, as `name=value`.
    pub fn describe(
        self,
        given: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<String, PlanError> {
        let (planner, given) = (self.planner(), given.into_iter().collect_vec());
        let given = given
            .iter()
            .map(|(name, value)| (name.as_ref(), value.as_ref()));
        let layer = planner.layer(given.filter(|it| !planner.is_variable(it.0)))?;
        let fields = planner.fields().iter().zip(layer.parts());
        Ok(fields
            .map(|(field, value)| written(&field.name, value))
            .join(" "))
    }

    /// The search for a layer whose fields are given by name, with values as people type them.
    /// A variable of the plan that is among them is pinned.
    pub fn search(
        self,
        target: &Target,
        given: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Search, PlanError> {
        let (planner, given) = (self.planner(), given.into_iter().collect_vec());
        let given = given
            .iter()
            .map(|(name, value)| (name.as_ref(), value.as_ref()));
        let (pins, fields): (Vec<_>, Vec<_>) = given.partition(|it| planner.is_variable(it.0));
        let search = (planner.plan)(&planner.layer(fields.into_iter())?, target)?;
        Ok(pins
            .into_iter()
            .fold(search, |search, (name, value)| search.pin(name, value)))
    }
}
