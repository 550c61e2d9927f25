//! Specialises a model on the arguments that are known, which leaves a graph of terms in the others.
//!
//! Calls are inlined, structs and tables are taken apart, constants are folded and equal terms are
//! shared. Formulas are printed from the graph, and planners take their bounds from it.
//!
//! A term gives the model's value inside the domain. What it gives outside is of no account:
//! [`Specialised::constraints`] says where the domain ends.

mod parts;
mod specialise;
mod term;
mod terms;

pub(crate) use specialise::{Call, Constraint, Loops, Reading, specialise, specialise_for_reading};
pub(crate) use term::{Carried, Id, Run, Span, Term};
pub(crate) use terms::Terms;
