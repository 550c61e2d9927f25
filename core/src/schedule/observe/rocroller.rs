//! The two MFMA observers of AMD's rocRoller, with its exact stalls.
//!
//! They differ from the hardware in several ways, which `docs/issue-rules.md` lists. Use them to
//! see what rocRoller's scheduler sees.

use super::{Cause, Issue, Observer, Status, reuse::Reuse};
use crate::schedule::{Class, Instruction, isa::Traits};

/// rocRoller takes sparse matrix instructions for plain vector ones.
#[inline]
fn is_mfma(instruction: &Instruction) -> bool {
    instruction.class() == Class::Matrix && !instruction.operation.is(Traits::SPARSE)
}

/// rocRoller's cost functions. Its choice of one also chooses its observer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are rocRoller's")]
pub enum CostFunction {
    None,
    Uniform,
    MinNops,
    WaitCntNop,
    LinearWeighted,
    LinearWeightedSimple,
    LinearWeightedSimpleStreamK,
}

/// rocRoller's `MFMAObserver`: an MFMA waits until the passes of the last one have run down.
#[derive(Clone, Debug, Default)]
pub struct RocRollerMfma {
    remaining: u32,
    line: u32,
    reuse: Reuse,
}

impl Observer for RocRollerMfma {
    #[inline]
    fn peek(&self, instruction: &Instruction) -> Status {
        if !is_mfma(instruction) {
            return Status::default();
        }
        Status {
            reused: self.reuse.count(instruction),
            ..Status::stalled(self.remaining, Cause::MatrixBusy, self.line)
        }
    }

    #[inline]
    fn observe(&mut self, issue: &Issue) {
        let instruction = issue.instruction;
        if is_mfma(instruction) {
            self.remaining = instruction.operation.opcode.rocroller_passes.into();
            self.line = instruction.line;
            self.reuse.record(instruction);
        } else {
            self.remaining = u64::from(self.remaining).saturating_sub(issue.elapsed()) as u32;
        }
    }
}

/// rocRoller's `MFMACoexecObserver`: after an MFMA, each unit is shut for a fixed few slots.
///
/// rocRoller keeps a map of banned slots. Its bans run unbroken from the MFMA's own slot, so the
/// first free slot of each unit says as much. Unlike rocRoller's, it counts reused operands.
#[derive(Clone, Debug, Default)]
pub struct RocRollerCoexec {
    now: u64,
    memory_free: u64,
    vector_free: u64,
    matrix_free: u64,
    line: u32,
    reuse: Reuse,
}

impl Observer for RocRollerCoexec {
    #[inline]
    fn peek(&self, instruction: &Instruction) -> Status {
        let until = |free: u64, cause| {
            Status::stalled(free.saturating_sub(self.now) as u32, cause, self.line)
        };
        match instruction.class() {
            _ if is_mfma(instruction) => Status {
                reused: self.reuse.count(instruction),
                ..until(self.matrix_free, Cause::MatrixBusy)
            },
            _ if instruction.operation.is(Traits::DOT) => {
                until(self.matrix_free, Cause::SharedUnit)
            }
            Class::Vector | Class::Matrix => until(self.vector_free, Cause::MatrixOperands),
            Class::VectorMemory | Class::Lds => until(self.memory_free, Cause::MatrixOperands),
            _ => Status::default(),
        }
    }

    #[inline]
    fn observe(&mut self, issue: &Issue) {
        let instruction = issue.instruction;
        self.now += issue.elapsed();
        if is_mfma(instruction) {
            let next = self.now + u64::from(instruction.operation.is(Traits::SCALED));
            let (vector, matrix) = if instruction.operation.is(Traits::FLOAT8) {
                (1, 5)
            } else {
                (0, 1)
            };
            self.memory_free = next;
            self.vector_free = next + vector;
            self.matrix_free = next + matrix;
            self.line = instruction.line;
            self.reuse.record(instruction);
        }
    }
}
