//! The instruction set: targets, registers, and what each opcode does.

mod counter;
mod gpu;
mod instruction;
mod opcode;
mod registers;
mod table;

pub(super) use counter::{Counter, Request};
pub use gpu::{Arch, Gpu};
pub use instruction::Instruction;
pub(super) use instruction::{MAX_OPERANDS, Operation};
pub use opcode::Class;
pub(super) use opcode::{Opcode, Traits};
pub(super) use registers::RegisterSet;
pub use registers::Registers;
