//! An exact planner for any model, and some planners for the IPU that stand on it.
//!
//! A [`Search`] names models to minimise and to limit, and says which parameters are free. It gives
//! the optimum, by branch and bound on [`bounds()`] that are derived from the models. [`planners`]
//! splits convolutions, sparse and dense layers, pooling and the CTC loss over an IPU's tiles.
//!
//! ```
//! use cyclecast::{DataType, Target, estimators::reduce, plan::Search};
//!
//! // A few more outputs can cost less.
//! let plan = Search::minimise(reduce::MODEL)
//!     .set("target", Target::MK2)
//!     .set("partials", DataType::Float)
//!     .set("output", DataType::Float)
//!     .set("depth", 8)
//!     .vary("outputs", 28..=40)
//!     .best()?;
//! assert_eq!(plan.to_string(), "outputs=29");
//! # Ok::<(), cyclecast::plan::PlanError>(())
//! ```

// A `statement` makes a `space` of variables, and `bridge` specialises its models to a `graph`.
// `relax` writes that graph's bounds to a tape, on which `branch` searches. `solve` drives one search,
// in `parts` or in `stages` where it can, and `alternatives` drives several.
mod alternatives;
mod bounds;
mod branch;
mod bridge;
mod clock;
mod derived;
mod domain;
mod error;
mod goal;
mod graph;
mod names;
mod obstacle;
mod parts;
pub mod planners;
mod ranking;
mod relax;
mod search;
mod solve;
mod space;
mod stages;
mod statement;
mod summary;
mod verify;

pub use bounds::bounds;
pub use clock::Progress;
pub use domain::Domain;
pub use error::{Obstacle, PlanError};
pub use goal::{Goal, Most};
pub use ranking::{Named, Plan, Ranking};
pub use search::{MAX_PLANS, Search};
pub use summary::Summary;
