//! A model that a search minimises or limits.

use crate::{
    Amount, Error, Model, Value,
    runtime::{Arena, FromValue},
};
use std::{fmt, sync::Arc};

/// Gives nothing if the value is not of the type that it takes.
type Compiled = dyn Fn(&Value) -> Option<Result<Amount, Error>> + Send + Sync;

/// A limit: any integer or float.
pub trait Most {
    /// The limit as a cost.
    fn amount(self) -> Amount;
}

macro_rules! integer_limits {
    ($($integer:ty),*) => {$(
        impl Most for $integer {
            fn amount(self) -> Amount {
                u64::try_from(self).map_or(Amount::Fraction(self as f64), Amount::Whole)
            }
        }
    )*};
}
integer_limits!(i32, u32, u64, usize);

impl Most for f64 {
    fn amount(self) -> Amount {
        self.into()
    }
}

impl Most for Amount {
    fn amount(self) -> Amount {
        self
    }
}

/// A model, and what its author adds to make the search quicker. `name::MODEL` alone converts to one.
///
/// ```
/// use cyclecast::{model, plan::{Goal, Search}};
///
/// #[model]
/// const fn scatter(parts: u32) -> u64 {
///     for part in 0..parts {
///         cost!(40 + part % 3);
///     }
///     cost!(10_000 / parts);
/// }
///
/// #[model]
/// const fn scatter_floor(parts: u32) -> u64 {
///     cost!(41 * parts - 1 + 10_000 / parts);
/// }
///
/// let goal = Goal::of(scatter::MODEL)
///     .at_least(scatter_floor::MODEL)
///     .compiled("parts", scatter::checked);
/// let search = Search::minimise(goal).vary("parts", 1..=1000);
/// search.verify(200)?;
/// assert_eq!(search.best()?["parts"], 16);
/// # Ok::<(), cyclecast::plan::PlanError>(())
/// ```
#[derive(Clone)]
pub struct Goal {
    pub(super) model: Model,
    pub(super) most: Option<Amount>,
    pub(super) floor: Option<Model>,
    /// Whether the search takes bounds from the model itself.
    pub(super) is_derived: bool,
    pub(super) compiled: Option<(Arc<str>, Arc<Compiled>)>,
}

impl Goal {
    /// A model, with the bounds that are derived from it.
    pub fn of(model: &Model) -> Self {
        Self {
            model: model.clone(),
            most: None,
            floor: None,
            is_derived: true,
            compiled: None,
        }
    }

    /// Rules out the plans for which it is above this.
    #[must_use]
    pub fn at_most(self, most: impl Most) -> Self {
        Self {
            most: Some(most.amount()),
            ..self
        }
    }

    /// Adds a lower bound: a model that has a value wherever this one has, and never a greater one.
    /// [`Search::verify`](super::Search::verify) tests that.
    #[must_use]
    pub fn at_least(self, floor: &Model) -> Self {
        Self {
            floor: Some(floor.clone()),
            is_derived: true,
            ..self
        }
    }

    /// As [`at_least`](Self::at_least), and takes no bound from the model itself, which is then
    /// only priced. Repeat in the floor each `require!` that rules out many plans.
    #[must_use]
    pub fn bounded_by(self, floor: &Model) -> Self {
        Self {
            floor: Some(floor.clone()),
            is_derived: false,
            ..self
        }
    }

    /// Prices candidates by the compiled model, which gets the value of the parameter that has this
    /// name. It is for a model that is [`bounded_by`](Self::bounded_by) another, or has loops with
    /// carried state: the search prices others about as quickly by itself.
    #[must_use]
    pub fn compiled<T: for<'v> FromValue<'v>, C: Into<Amount>>(
        self,
        name: &str,
        price: impl Fn(T) -> Result<C, Error> + Send + Sync + 'static,
    ) -> Self {
        let untyped =
            move |value: &Value| Some(price(T::from_value(value, &Arena::new())?).map(C::into));
        Self {
            compiled: Some((name.into(), Arc::new(untyped))),
            ..self
        }
    }
}

impl From<&Model> for Goal {
    fn from(model: &Model) -> Self {
        Self::of(model)
    }
}

impl From<Model> for Goal {
    fn from(model: Model) -> Self {
        Self::of(&model)
    }
}

impl fmt::Debug for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Goal")
            .field("model", &self.model.name)
            .field("most", &self.most)
            .finish_non_exhaustive()
    }
}
