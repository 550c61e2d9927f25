//! Evaluation over many points, and the sweeps that stand on it.

#[path = "../generate/generated.rs"]
mod generated;
mod properties;
mod sweeps;
