//! Observers, which watch instructions issue and say what the next one would cost.

mod hardware;
mod in_flight;
mod observer;
mod reuse;
mod rocroller;
mod run;
mod status;

pub use hardware::Hardware;
pub(super) use hardware::UnitHolds;
pub(super) use in_flight::InFlight;
pub use observer::{Issue, Observer};
pub use rocroller::{CostFunction, RocRollerCoexec, RocRollerMfma};
pub use run::{IssueModel, Issued, Run};
pub use status::{Cause, Status};
