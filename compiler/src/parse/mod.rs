//! Turns a function's syntax into a [`Function`], and refuses what the language does not have.
//!
//! Variables are resolved here, every check gets its message, a `match` becomes a chain of `if`s,
//! and every `for` becomes one over an index from 0. Types, constants and callees stay names.

mod arithmetic;
mod assignment;
mod attributes;
mod branch;
mod call;
mod directive;
mod expression;
mod fold;
mod head;
mod item;
mod method;
mod parser;
mod pattern;
mod refusal;
mod result;
mod source;
mod statement;
mod text;
mod typed;

#[cfg(test)]
mod tests;

pub use head::{helpers, model, opaque};
pub use text::docs;
pub use typed::{is_named, is_unsigned};
#[cfg(feature = "load")]
pub use {
    head::{helpers_of, model_of},
    refusal::closest,
    text::text,
    typed::{bare, is_capitalised},
};
