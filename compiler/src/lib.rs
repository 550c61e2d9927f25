//! The compiler of the model language. Depend on `cyclecast`, which re-exports what users need.
//!
//! It has a module for each stage: `parse`, `check`, `lower` and `emit`. They work on `proc_macro2`,
//! so they run in a macro, in the command and in tests alike. [`expand`] shows them in order.
//! `load` runs the first three on source text, and does the part of rustc itself.

mod check;
mod emit;
mod errors;
pub mod expand;
mod function;
#[cfg(feature = "load")]
pub mod load;
mod lower;
mod parse;
#[cfg(test)]
mod testing;
