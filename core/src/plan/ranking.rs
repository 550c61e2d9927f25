//! What a search gives.

use super::{
    PlanError,
    alternatives::{Alternatives, Found},
    branch::Candidate,
    bridge, names,
    solve::Problem,
};
use crate::{
    Amount, Model, Param, Value,
    description::Type,
    interpret::{Breakdown, Json},
    runtime::{Arena, FromValue},
    suggest::are_alike,
};
use serde::{Serialize, Serializer};
use std::{fmt, ops::Index, sync::Arc};

/// A value for each variable, and what that costs. It displays as `name=value`, and
/// `plan["name"]` is a variable's number.
#[derive(Clone)]
pub struct Plan {
    amounts: Vec<Amount>,
    cost: Vec<u64>,
    /// Empty if the search was complete.
    gaps: Vec<Amount>,
    /// The numbers of its alternative's choice, and then those of the space's variables.
    values: Vec<u64>,
    alternative: usize,
    alternatives: Option<Arc<Alternatives>>,
    pub(super) problem: Arc<Problem>,
}

/// Visits each number, boolean and variant in a value, with its name.
fn scalars(name: String, value: &Value, visit: &mut impl FnMut(String, &Value)) {
    if value.number().is_some() {
        return visit(name, value);
    }
    for (at, part) in value.parts().iter().enumerate() {
        let own = match value {
            Value::Record(fields, _) => format!("{name}.{}", fields[at].name),
            _ => format!("{name}[{at}]"),
        };
        scalars(own, part, visit);
    }
}

/// A whole number as it is, and a fraction rounded up.
fn rounded_up(amount: Amount) -> u64 {
    amount.whole().unwrap_or(amount.as_f64().ceil() as u64)
}

impl Plan {
    /// The value of each objective. That of a model which returns `f64` is rounded up.
    pub fn cost(&self) -> &[u64] {
        &self.cost
    }

    /// The same, with fractions as they are.
    pub fn amounts(&self) -> &[Amount] {
        &self.amounts
    }

    /// The models that those are the values of.
    pub fn objectives(&self) -> impl Iterator<Item = &Model> {
        let statement = &self.problem.statement;
        statement
            .objectives
            .iter()
            .map(|&goal| &statement.goals[goal].model)
    }

    /// The number of each variable, in the order in which they were made free. Those that tell
    /// [alternatives](super::Search::among) apart come first.
    pub fn values(&self) -> &[u64] {
        &self.values
    }

    /// The numbers of the space's variables.
    pub(super) fn own_values(&self) -> &[u64] {
        &self.values[self.values.len() - self.problem.space.variables.len()..]
    }

    /// The place of its alternative among those that the search was given. It is 0 in a plain search.
    pub fn alternative(&self) -> usize {
        self.alternative
    }

    /// The name, the type and the value of each field of its alternative's choice.
    pub(super) fn choice(&self) -> impl Iterator<Item = ((&str, &Type), Value)> {
        let all = self.alternatives.iter();
        all.flat_map(|all| all.members().zip(all.values(self.alternative)))
    }

    fn leading(&self) -> Vec<(String, Value)> {
        let mut leading = Vec::new();
        for ((name, _), value) in self.choice() {
            scalars(name.to_owned(), &value, &mut |name, value| {
                leading.push((name, value.clone()))
            });
        }
        leading
    }

    /// Each variable's name and value.
    pub fn variables(&self) -> impl Iterator<Item = (String, Value)> {
        let space = &self.problem.space;
        let own = space
            .labels()
            .into_iter()
            .zip(&space.variables)
            .zip(self.own_values());
        let own =
            own.map(|((label, variable), &number)| (label.to_owned(), variable.value(number)));
        self.leading().into_iter().chain(own)
    }

    /// The same as they can be pinned: a list of numbers stands whole, as one value.
    pub fn named(&self) -> Named {
        let choice = self
            .choice()
            .map(|((name, _), value)| (name.to_owned(), value));
        Named(
            choice
                .chain(self.problem.space.named(self.own_values()))
                .collect(),
        )
    }

    /// Whether it is a plan of a search over [alternatives](super::Search::among). The variables of
    /// such plans may differ.
    pub fn has_alternatives(&self) -> bool {
        self.alternatives.is_some()
    }

    /// A parameter or a field as its own type, which may be an enum, or a struct of variables.
    pub fn get<T: Param + for<'v> FromValue<'v>>(&self, name: &str) -> Result<T, PlanError> {
        let (ty, value) = match self.choice().find(|it| are_alike(it.0.0, name)) {
            Some(((_, ty), value)) => (ty, Some(value)),
            None => {
                let (ty, read) = self.problem.space.reader(name)?;
                (ty, read(self.own_values()))
            }
        };
        let value = value.ok_or_else(|| PlanError::invalid(name, "the list has no such item"))?;
        let is_alike = match (ty, T::TYPE) {
            (Type::Number { .. }, Type::Number { .. }) => true,
            (Type::List { .. }, Type::List { .. }) => names::part(ty, 0) == names::part(T::TYPE, 0),
            _ => ty == T::TYPE,
        };
        let typed = T::from_value(&value, &Arena::new()).filter(|_| is_alike);
        typed.ok_or_else(|| PlanError::invalid(name, format!("`{value}` is not a `{}`", T::TYPE)))
    }

    /// If the search was stopped, by how much a plan that it did not see may beat this one's first
    /// objective. `None` means that the search was complete.
    pub fn gap(&self) -> Option<u64> {
        self.gaps.first().copied().map(rounded_up)
    }

    /// The same for every objective, with fractions as they are.
    pub fn gaps(&self) -> Option<&[Amount]> {
        Some(&self.gaps[..]).filter(|gaps| !gaps.is_empty())
    }

    /// What each loop and site adds to the first objective. Fractions are rounded.
    pub fn breakdown(&self) -> Result<Breakdown, PlanError> {
        Ok(self
            .breakdown_at(self.problem.statement.objectives[0])?
            .rounded())
    }

    /// The same for any model of the search.
    pub fn breakdown_of(&self, model: &Model) -> Result<Breakdown, PlanError> {
        Ok(self.amounts_of(model)?.rounded())
    }

    /// The same, with fractions as they are.
    pub fn amounts_of(&self, model: &Model) -> Result<Breakdown<Amount>, PlanError> {
        let position = self.problem.space.models().position(|own| own == model);
        let absent = || PlanError::invalid(&model.name, "it is no model of this search");
        self.breakdown_at(position.ok_or_else(absent)?)
    }

    pub(super) fn breakdown_at(&self, model: usize) -> Result<Breakdown<Amount>, PlanError> {
        let space = &self.problem.space;
        Ok(bridge::breakdown(
            space.binding(model).0,
            space.arguments(model, self.own_values()),
        )?)
    }

    /// The name of each variable, and what the docs say of it.
    pub(super) fn meanings(&self) -> impl Iterator<Item = (&str, &str)> {
        let fields = self.alternatives.iter().flat_map(|all| {
            let docs = |at| names::docs([("", all.ty)].into_iter(), &[0, at]);
            names::fields(all.ty)
                .enumerate()
                .map(move |(at, it)| (it.0, docs(at)))
        });
        let space = &self.problem.space;
        let own = space.labels().into_iter().zip(&space.variables);
        fields.chain(own.map(|(label, variable)| (label, space.docs(variable))))
    }
}

impl Index<&str> for Plan {
    type Output = u64;

    /// Panics if no variable has the name.
    fn index(&self, name: &str) -> &u64 {
        let own = self
            .problem
            .space
            .find(name)
            .map(|it| &self.own_values()[it]);
        let leading = || {
            Some(
                &self.values[self
                    .leading()
                    .iter()
                    .position(|it| are_alike(&it.0, name))?],
            )
        };
        let found = own.ok().or_else(leading);
        found.unwrap_or_else(|| panic!("there is no variable `{name}` in the plan {self}"))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&names::describe(self.named().0))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plan({self}, cost {:?})", self.cost())
    }
}

/// A plan's variables by name, in order. It serialises as an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Named(pub Vec<(String, Value)>);

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variables = self.0.iter();
        serializer
            .collect_map(variables.map(|(name, value)| (name, Json(value, names::snake_case))))
    }
}

/// The best plans of a search, or its Pareto front.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// The least first. There are none if nothing fits.
    pub plans: Vec<Plan>,
    /// How many regions of candidates the search took bounds of.
    pub regions: u64,
    pub(super) is_front: bool,
}

/// The plan alone, for its [summary](Ranking::summary).
impl From<Plan> for Ranking {
    fn from(plan: Plan) -> Self {
        Self {
            plans: vec![plan],
            regions: 0,
            is_front: false,
        }
    }
}

impl Ranking {
    pub(super) fn new(
        found: Found,
        alternatives: Option<&Arc<Alternatives>>,
        is_front: bool,
    ) -> Self {
        let plans = found.plans.into_iter().map(
            |(
                Candidate {
                    cost,
                    alternative,
                    values,
                },
                problem,
            )| {
                let [amounts, gaps] =
                    problem.costs(&cost, found.unseen.as_deref().unwrap_or_default());
                let mut plan = Plan {
                    cost: amounts.iter().copied().map(rounded_up).collect(),
                    amounts,
                    gaps,
                    values,
                    alternative,
                    alternatives: alternatives.cloned(),
                    problem,
                };
                let leading = plan.leading();
                plan.values
                    .splice(..0, leading.iter().filter_map(|it| it.1.number()));
                plan
            },
        );
        Self {
            plans: plans.collect(),
            regions: found.regions,
            is_front,
        }
    }
}
