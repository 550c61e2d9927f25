//! Sets predictions beside what rocprofv3 measured.

mod compare;
mod fit;
mod iterations;
mod loops;
mod rocprof;
mod views;

pub use compare::{Accuracy, Comparison, MeasuredRow};
pub use loops::{MeasuredLoop, MemoryFigures, MemoryFit};
pub use rocprof::Measurement;
