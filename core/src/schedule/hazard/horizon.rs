//! How far back an instruction has to look. For most, that is not at all.
//!
//! This runs down the program beside the search, and keeps the time until which each kind of
//! earlier instruction can matter. It may say too much, and never too little.

use super::rules::{SHORT_WINDOW, WINDOW};
use crate::schedule::{
    Class, Registers,
    isa::{Operation, Traits},
};

/// What a plain vector result, a load or a write of `m0` can ask for.
const PLAIN_WINDOW: u32 = 2;

/// Times are in wait states from the top of the program.
pub(super) struct Horizon {
    now: u32,
    /// Until then, a path that came by a branch may hold anything.
    unknown_until: u32,
    /// Until then, an instruction with a rule of its own is near.
    special_until: u32,
    /// For each group of registers, until when a matrix instruction holds it.
    matrix_until: [u32; Registers::GROUPS],
}

impl Horizon {
    pub fn new() -> Self {
        Self {
            now: 0,
            unknown_until: 0,
            special_until: 0,
            matrix_until: [0; _],
        }
    }

    pub fn start_block(&mut self) {
        self.unknown_until = self.now + WINDOW;
    }

    /// How many wait states back a rule could apply to the next instruction.
    #[inline]
    pub fn window(&self, next: &Operation) -> u32 {
        let is_held = |operand: &Registers| {
            let mut groups = operand.groups();
            operand.is_vector() && groups.any(|group| self.matrix_until[group] > self.now)
        };
        let is_sensitive = next.opcode.class == Class::Matrix
            || next.is(Traits::DPP | Traits::PERMLANE | Traits::LANE | Traits::READS_M0);
        if self.now < self.unknown_until || next.operands.iter().any(is_held) {
            WINDOW
        } else if self.now < self.special_until {
            SHORT_WINDOW
        } else {
            PLAIN_WINDOW * u32::from(is_sensitive)
        }
    }

    #[inline]
    pub fn advance(&mut self, operation: &Operation) {
        self.now += operation.slots;
        let is_special = match operation.opcode.class {
            Class::Matrix => {
                let states = match operation.is(Traits::DGEMM) {
                    true => WINDOW,
                    false => u32::from(operation.opcode.passes) + 4,
                };
                for position in [0, operation.addend_position()] {
                    for until in &mut self.matrix_until[operation.operands[position].groups()] {
                        *until = (*until).max(self.now + states);
                    }
                }
                operation.is(Traits::DGEMM)
            }
            Class::Vector => {
                const UNUSUAL: Traits = Traits::TRANSCENDENTAL
                    .union(Traits::PARTIAL_WRITE)
                    .union(Traits::PACKED_WRITE)
                    .union(Traits::TO_FLOAT8)
                    .union(Traits::DOT);
                operation.is(UNUSUAL) || operation.results().iter().any(|each| each.is_scalar())
            }
            Class::VectorMemory => operation.is(Traits::STORE) && !operation.is(Traits::TO_LDS),
            _ => operation.is(Traits::SETS_HWREG | Traits::SETS_VSKIP),
        };
        if is_special {
            self.special_until = self.now + SHORT_WINDOW;
        }
    }
}
