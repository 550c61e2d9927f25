//! A model as a function of its costs.
//!
//! The numbers that a model's sites are made of become *unknowns*. For given arguments the model is
//! then a sum of unknowns, each times a count, with a maximum for each `#[parallel]`.
//!
//! Each term of a site's amount is taken apart as far as is safe:
//!
//! 1. into the literals that it selects and multiplies, wherever those are written, if they are
//!    used for nothing else;
//! 2. or else, if it is constant, it is one unknown;
//! 3. or else the unknown is a factor on the whole term.
//!
//! The result is the *counting model*: the same loops, with a site for each use of an unknown, whose
//! amount is the count. The interpreter runs it as it would any model.

mod compile;
mod ledger;
mod names;
mod patched;
mod price;
mod uses;

pub(super) use ledger::Counter;

use super::unknown::{Extent, Unknown};
use crate::{Model, description::LevelId};

/// A model's unknowns, and how to count them.
#[derive(Debug)]
pub(super) struct Costs {
    pub model: Model,
    pub unknowns: Vec<Unknown>,
    counting: Model,
    /// What each level of the counting model, and of those that it calls, stands for.
    leaves: Vec<Leaf>,
    /// The terms of each site that adds up integers in a model that returns `f64`. If one of them
    /// gets a fraction, all must become floats.
    integer_sums: Vec<Vec<(Extent, String)>>,
}

/// One use of an unknown.
#[derive(Debug)]
struct Leaf {
    unknown: u32,
    /// The calls that lead to its site, and then the site.
    route: Vec<LevelId>,
}
