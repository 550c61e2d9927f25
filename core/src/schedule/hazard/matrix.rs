//! What an instruction needs after a matrix instruction.

use super::{Rule, rule::Needs};
use crate::schedule::{
    Arch, Class, Registers,
    isa::{Operation, Traits},
};

/// What a look back along one path has already passed.
///
/// Matrix instructions finish in order, so for each operand only the nearest one counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Passed {
    /// A bit for each operand whose nearest matrix writer was met.
    writers: u8,
    /// The same for the nearest that read it as C.
    readers: u8,
    pub dgemm: bool,
}

/// Sets a bit, and tells whether it was clear.
fn first_time(bits: &mut u8, position: usize) -> bool {
    let before = *bits;
    *bits |= 1 << position;
    before != *bits
}

/// Whether it runs on the matrix cores proper, and not on the f32 or f64 multipliers.
fn is_xdl(matrix: &Operation) -> bool {
    !matrix.is(Traits::SGEMM | Traits::DGEMM)
}

pub(super) fn add_needs(
    needs: &mut Needs,
    arch: Arch,
    first: &Operation,
    second: &Operation,
    passed: &mut Passed,
) {
    let (result, addend) = (first.operands[0], first.operands[first.addend_position()]);
    let class = second.opcode.class;
    let in_memory = matches!(class, Class::VectorMemory | Class::Lds);
    passed.dgemm |= first.is(Traits::DGEMM);
    let both_f64 = first.is(Traits::DGEMM) && second.is(Traits::FMA_F64);
    needs.add(both_f64, Rule::DgemmThenFma, 2);
    let is_shared = |operand: &Registers| operand.overlaps(result) | operand.overlaps(addend);
    if !second
        .operands
        .iter()
        .fold(false, |any, each| any | is_shared(each))
    {
        return;
    }
    for (position, &operand) in second.operands.iter().enumerate() {
        let is_result = position < second.results().len();
        let read = !is_result || second.is(Traits::ACCUMULATES | Traits::DPP);
        // The matrix unit writes its own results in order.
        let written = is_result && class != Class::Matrix;
        if operand.overlaps(result) && first_time(&mut passed.writers, position) {
            let delays = Delays::of(first, arch);
            if class == Class::Matrix && position == second.addend_position() {
                add_addend_needs(needs, arch, first, second);
            } else if in_memory {
                // Only the MI200 manual speaks of memory instructions that do not read the result.
                let overwritten = match arch == Arch::Gfx90a && is_xdl(first) {
                    true => Rule::MatrixResultOverwritten,
                    false => Rule::MatrixThenLoad,
                };
                needs.add(read, Rule::MatrixResultRead, delays.memory_read);
                needs.add(written, overwritten, delays.memory_write);
            } else {
                needs.add(read, Rule::MatrixResultRead, delays.other);
                needs.add(written, Rule::MatrixResultOverwritten, delays.other);
            }
        }
        if written
            && is_xdl(first)
            && operand.overlaps(addend)
            && first_time(&mut passed.readers, position)
        {
            let passes = u32::from(first.opcode.passes);
            let states = match arch {
                Arch::Gfx90a if passes > 2 => passes + 3,
                _ => passes - 1,
            };
            needs.add(!in_memory, Rule::MatrixCOverwritten, states);
            needs.add(in_memory, Rule::MatrixThenLoad, passes - 1);
        }
    }
}

/// Wait states until a result may be used other than as C.
struct Delays {
    memory_read: u32,
    memory_write: u32,
    /// Until a VALU instruction reads or writes it, or a matrix instruction multiplies by it.
    other: u32,
}

impl Delays {
    fn of(matrix: &Operation, arch: Arch) -> Self {
        let passes = u32::from(matrix.opcode.passes);
        let all = |states| (states, states, states);
        let (memory_read, memory_write, other) = match passes {
            4 if matrix.is(Traits::DGEMM) => (9, 6, 6),
            _ if matrix.is(Traits::DGEMM) => (18, 11, passes + 3),
            _ if matrix.is(Traits::SGEMM) => all(passes + 2),
            _ => all(passes + 3 + u32::from(arch == Arch::Gfx950 && passes > 2)),
        };
        Self {
            memory_read,
            memory_write,
            other,
        }
    }
}

/// Adds what `second` needs before it adds to the result of `first`.
fn add_addend_needs(needs: &mut Needs, arch: Arch, first: &Operation, second: &Operation) {
    let overlapping = as_overlapping_addend(arch, first, second);
    let is_same = first.operands[0] == second.operands[second.addend_position()];
    match forwarded(arch, first, second).filter(|_| is_same) {
        None => needs.add(true, Rule::MatrixResultAsC, overlapping),
        Some(states) => {
            needs.add(true, Rule::MatrixResultAsC, states);
            // LLVM holds that only a chain of one opcode has its accumulator forwarded.
            let is_changed = first.opcode.id != second.opcode.id && overlapping > states;
            needs.add(is_changed, Rule::MatrixChainChanged, overlapping);
        }
    }
}

/// The wait states where C is exactly the earlier result, if the manual has a row for that.
fn forwarded(arch: Arch, first: &Operation, second: &Operation) -> Option<u32> {
    let passes = first.opcode.passes;
    let same_passes = passes == second.opcode.passes;
    match (first.is(Traits::DGEMM), second.is(Traits::DGEMM)) {
        (true, true) if same_passes => Some(if passes == 4 { 4 } else { 0 }),
        (false, _) if arch == Arch::Gfx90a => Some(0),
        (false, false) if same_passes && (is_xdl(second) || !is_xdl(first)) => {
            let into_xdl_is_free = arch == Arch::Gfx942 && !is_xdl(first) && is_xdl(second);
            Some(if passes == 2 && !into_xdl_is_free {
                2
            } else {
                0
            })
        }
        _ => None,
    }
}

fn as_overlapping_addend(arch: Arch, first: &Operation, second: &Operation) -> u32 {
    let passes = u32::from(first.opcode.passes);
    match arch {
        _ if first.is(Traits::DGEMM) && is_xdl(second) => 0,
        _ if first.is(Traits::DGEMM) => passes + u32::from(passes > 4),
        Arch::Gfx950 if first.is(Traits::SGEMM) && is_xdl(second) => 0,
        _ if first.is(Traits::SGEMM) => passes,
        Arch::Gfx90a => passes + u32::from(second.is(Traits::DGEMM)),
        Arch::Gfx942 => passes + 1,
        Arch::Gfx950 => passes + 1 + u32::from(passes > 2 || is_xdl(second)),
    }
}
