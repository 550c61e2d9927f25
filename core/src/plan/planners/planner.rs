//! What a built-in planner says of itself.

use crate::{
    Model, Param, Target,
    description::Type,
    plan::{PlanError, Search},
    runtime::FromValue,
};

/// A kind of layer that has a search. Its struct gives the fields that users type, with their types
/// and their docs.
pub(super) trait Planner: Param + Sized {
    /// The same struct, with any lists borrowed for so long.
    type Layer<'a>: FromValue<'a>;

    /// Its name on the command line.
    const NAME: &'static str;
    /// The model that it minimises first.
    const MODEL: &'static Model;
    /// The structs whose fields are the variables of a plan.
    const VARIABLES: &'static [&'static Type];
    /// The fields that have no default.
    const REQUIRED: &'static [&'static str];
    /// The defaults of the other fields.
    const DEFAULTS: Self;

    fn plan(layer: &Self::Layer<'_>, target: &Target) -> Result<Search, PlanError>;
}
