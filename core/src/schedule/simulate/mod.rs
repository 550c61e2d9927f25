//! Predicts time by running every resident wave of one compute unit.
//!
//! `occupancy` and `residency` say which waves there are, and `memory` what their requests cost.
//! `work` says what each instruction needs of the shared hardware. `engine` runs the waves along
//! one path, and logs when each instruction issues. `steps` and `idle` read those logs, and
//! `prediction` puts the answers together.

mod agenda;
mod engine;
mod idle;
mod log;
mod memory;
mod occupancy;
mod prediction;
mod residency;
mod resource;
mod steps;
mod work;

pub use idle::{IdleGap, ResourceSlots};
pub(super) use memory::PEAK_BYTES_PER_CLOCK;
pub use memory::{MemoryOptions, MemoryPath, MemorySystem, PathOptions};
pub use occupancy::{Excess, Limit, Occupancy};
pub use prediction::{MemoryRange, Prediction, UnitUse};
pub(super) use prediction::{Repeat, Simulation};
pub use residency::{Residency, Source, WaveOptions};
pub use resource::Resource;
pub use steps::{Location, PredictedStep, Role};
