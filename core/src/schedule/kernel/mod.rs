//! Times each function of a program, loop by loop.
//!
//! `graph` cuts a function into blocks and finds its loops. `route` picks one path through the
//! function and one round each loop. `timer` runs those paths past the observers and through
//! the simulation, and fills in the `nest`, whose total for any trips is plain arithmetic. `views`
//! and `timeline` show it, and `difference` compares two.

mod analysis;
mod difference;
mod graph;
mod linear;
mod nest;
mod options;
mod route;
mod stagger;
mod timeline;
mod timer;
mod views;

pub use analysis::Analysis;
pub use difference::{Difference, LoopChange, LoopVersion};
pub use linear::Linear;
pub use nest::{AssumedBranch, Body, CauseTotal, Cost, Kernel, Loop, Measure, Profile};
pub use options::{Direction, Options, Timing, Trips};
pub(super) use views::{MEANINGS, PREDICTED_NOTE, memory_figures, residency_note, slots};
