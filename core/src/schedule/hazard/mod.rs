//! What the hardware leaves to the programmer: waits for loads, and wait states.
//!
//! `flow` lays out every path of a program, through its calls too. Along those paths:
//!
//! - `waits` carries forward the loads that may be `in_flight`, and finds their uses.
//! - `search` looks back from each instruction for one that is too near, as far as `horizon`
//!   says. `rules` and `matrix` say
//!   what a pair needs, and `stalls` whether the predicted stalls supply it. `clause` holds the one
//!   rule that is not about pairs, and `observer` applies the same rules along one stream.
//!
//! `rule` names each rule and its source. `check` gives the verdict under a `policy`, and `text`
//! and `sarif` write it out.

mod check;
mod clause;
mod flow;
mod horizon;
mod in_flight;
mod matrix;
mod observer;
mod policy;
mod report;
mod rule;
mod rules;
mod sarif;
mod search;
mod stalls;
mod text;
mod waits;

pub use check::{HazardCheck, Verdict};
pub use observer::Hazards;
pub use policy::{Baseline, Policy};
pub use report::{Hazard, StrictWait};
pub use rule::{Rule, Severity};
