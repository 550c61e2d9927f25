//! The interpreter: the one walk through a model's loops.
//!
//! It computes a total. On the way it tells a [`Ledger`] what each level adds and how loops and
//! maxima combine those, from which a ledger can build a breakdown, or a fit's coefficients.

mod costs;
mod ledger;
mod machine;
mod values;

pub use ledger::{Ledger, Scale, Series};
pub use machine::{Frame, MAX_STEPS, Machine, Step, Stop};
