//! Reads assembly text into a [`Program`].
//!
//! `target` picks the GPU, `statements` drops comments, `reader` follows labels and directives,
//! `operands` and `decode` make each instruction, and `link` resolves branches and functions.
//! `indirect` follows addresses to their calls. `objdump` reads what a disassembly adds, and
//! `expansion` keeps the lines of source that goes through an assembler.

mod cursor;
mod decode;
mod expansion;
mod indirect;
mod link;
mod objdump;
mod operands;
mod preprocessor;
mod program;
mod reader;
mod recent;
mod resources;
mod sections;
mod statements;
mod symbols;
mod target;

pub(super) use decode::Decoder;
pub use expansion::{Expansion, Included, Origin, SourceLine};
pub(super) use program::{Function, unknown_opcodes, unknown_opcodes_note};
pub use program::{Program, UnknownOpcode};
pub(super) use resources::Resources;
