//! Reads assembly text into a [`Program`].
//!
//! `target` picks the GPU, `statements` drops comments, `reader` follows labels and directives,
//! `operands` and `decode` make each instruction, and `link` resolves branches and functions.

mod cursor;
mod decode;
mod link;
mod operands;
mod program;
mod reader;
mod recent;
mod resources;
mod statements;
mod symbols;
mod target;

pub(super) use decode::Decoder;
pub(super) use program::{Function, unknown_opcodes, unknown_opcodes_note};
pub use program::{Program, UnknownOpcode};
pub(super) use resources::Resources;
