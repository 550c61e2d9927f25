//! Writes the Rust that a model, a helper, an opaque function or a `Param` type expands to.

mod body;
mod callable;
mod derive;
mod items;
mod links;
mod names;

pub use derive::param;
pub use items::{function, opaque, stub};
