//! What an instruction needs after each one before it.

use super::{
    Rule,
    matrix::{self, Passed},
    rule::Needs,
};
use crate::schedule::{
    Arch, Class, Registers,
    isa::{Operation, Traits},
};

/// No rule asks for more wait states.
pub(super) const WINDOW: u32 = 20;
/// Only matrix instructions ask for more.
pub(super) const SHORT_WINDOW: u32 = 5;

/// The numbers of two hardware registers.
const MODE: u16 = 1;
const TRAPSTS: u16 = 3;
/// The bit of `MODE` that makes the wave skip vector instructions.
const VSKIP: u16 = 28;

/// How far back an instruction must look.
pub(super) fn window(second: &Operation) -> u32 {
    match second.opcode.class {
        _ if second.is(Traits::UNKNOWN) => 0,
        Class::Vector | Class::Matrix | Class::VectorMemory | Class::Lds => WINDOW,
        _ if second.is(Traits::ENDS_TRAP) => 1,
        _ if second.is(Traits::READS_M0 | Traits::SETS_HWREG | Traits::GETS_HWREG) => 2,
        _ => 0,
    }
}

/// Adds what `second` needs after `first`. Call it for the nearest `first` first.
#[inline]
pub(super) fn add_needs(
    mut needs: Needs,
    arch: Arch,
    [first, second]: [&Operation; 2],
    passed: &mut Passed,
) {
    if first.opcode.class == Class::Matrix {
        return matrix::add_needs(&mut needs, arch, first, second, passed);
    }
    if needs.distance >= SHORT_WINDOW {
        return;
    }
    let mut pair = Pair {
        arch,
        first,
        second,
        needs,
    };
    match first.opcode.class {
        Class::Vector => pair.after_vector(passed.dgemm),
        Class::VectorMemory | Class::Lds => pair.after_memory(),
        Class::Scalar => pair.after_scalar(),
        _ => {}
    }
}

fn any_overlap(operands: &[Registers], registers: Registers) -> bool {
    operands.iter().any(|operand| operand.overlaps(registers))
}

struct Pair<'a> {
    arch: Arch,
    first: &'a Operation,
    second: &'a Operation,
    needs: Needs<'a>,
}

impl Pair<'_> {
    /// gfx942 brought forwarding paths that some results cannot take.
    fn forwards(&self) -> bool {
        self.arch != Arch::Gfx90a
    }

    fn second_is_valu(&self) -> bool {
        matches!(self.second.opcode.class, Class::Vector | Class::Matrix)
    }

    /// Adds a need of a VALU instruction. LLVM takes a load into LDS for one too.
    fn add_for_valu(&mut self, applies: bool, rule: Rule, states: u32) {
        let loads_lds = self.second.is(Traits::TO_LDS);
        (self.needs).add(applies && self.second_is_valu(), rule, states);
        (self.needs).add(applies && loads_lds, Rule::VectorThenLdsLoad, states);
    }

    fn after_vector(&mut self, dgemm_between: bool) {
        for &result in self.first.results() {
            match result.is_vector() {
                true if any_overlap(&self.second.operands, result) => {
                    self.uses_vector_result(result, dgemm_between)
                }
                true => {}
                false => self.after_scalar_result(result),
            }
        }
        if self.first.is(Traits::WRITES_EXEC) {
            self.after_scalar_result(Registers::EXEC);
        }
    }

    fn uses_vector_result(&mut self, result: Registers, dgemm_between: bool) {
        let (first, second) = (self.first, self.second);
        let class = second.opcode.class;
        let read = any_overlap(second.inputs(), result);
        if self.forwards() {
            self.uses_forwarded_result(result, read);
        }
        let needs = &mut self.needs;

        // DPP also keeps the old value of some lanes, which only LLVM counts as reading it.
        let named = second.is(Traits::ACCUMULATES) || any_overlap(second.sources(), result);
        let crosses_lanes = read && second.is(Traits::DPP | Traits::PERMLANE);
        needs.add(crosses_lanes && named, Rule::VectorThenLanes, 2);
        needs.add(crosses_lanes && !named, Rule::DppInput, 2);

        let read_by_memory = read && matches!(class, Class::VectorMemory | Class::Lds);
        let is_hidden = self.arch == Arch::Gfx90a && dgemm_between && read_by_memory;
        needs.add(is_hidden, Rule::DgemmHidesWrite, 2);

        if first.is(Traits::DOT) {
            // A chain of one opcode has its accumulator forwarded.
            let chained =
                first.opcode.id == second.opcode.id && !any_overlap(&second.factors(), result);
            needs.add(!chained, Rule::DotResult, 3);
        } else {
            needs.add(class == Class::Matrix && read, Rule::VectorThenMatrix, 2);
        }
    }

    fn uses_forwarded_result(&mut self, result: Registers, read: bool) {
        let (first, second) = (self.first, self.second);
        let transcendental = first.is(Traits::TRANSCENDENTAL) && !second.is(Traits::TRANSCENDENTAL);
        self.add_for_valu(transcendental && read, Rule::Transcendental, 1);

        // A second partial write reads the part that it keeps.
        let consumed = read || second.is(Traits::PARTIAL_WRITE);
        let partial = first.is(Traits::PARTIAL_WRITE);
        self.add_for_valu(partial && consumed, Rule::PartialWrite, 1);
        let packed = first.is(Traits::PACKED_WRITE) || partial && !consumed;
        self.add_for_valu(packed, Rule::PackedResult, 1);

        let converts = first.is(Traits::TO_FLOAT8) && second.is(Traits::TO_FLOAT8);
        let same_register = converts && !partial && second.operands[0] == result;
        self.needs.add(same_register, Rule::Float8Parts, 1);
        let reads_lane = second.is(Traits::LANE) && second.operands[1].overlaps(result);
        self.needs.add(reads_lane, Rule::VectorThenLanes, 1);
    }

    /// After a vector instruction writes a scalar register, `vcc` or `exec`.
    fn after_scalar_result(&mut self, result: Registers) {
        let (second, forwards) = (self.second, self.forwards());
        let class = second.opcode.class;
        let (is_vcc, is_exec) = (
            result.overlaps(Registers::VCC),
            result.overlaps(Registers::EXEC),
        );
        let (constants, masks) = match second.is(Traits::CARRY_IN | Traits::SELECT) {
            true => second.sources().split_at(2),
            false => (second.sources(), &[][..]),
        };
        let as_constant = any_overlap(constants, result);
        self.add_for_valu(forwards && as_constant, Rule::ScalarResultRead, 2);
        self.add_for_valu(forwards && any_overlap(masks, result), Rule::MaskRead, 2);
        self.add_for_valu(!forwards && is_vcc && as_constant, Rule::VccAlias, 1);
        let reads_flag = any_overlap(constants, Registers::ZERO_FLAGS);
        self.add_for_valu((is_vcc || is_exec) && reads_flag, Rule::ZeroFlagRead, 5);

        let needs = &mut self.needs;
        let selects_lane = second.is(Traits::LANE) && second.operands[2].overlaps(result);
        let divides = is_vcc && class == Class::Vector && second.is(Traits::READS_VCC);
        needs.add(selects_lane || divides, Rule::ScalarResultRead, 4);
        if is_exec {
            let crosses_lanes = forwards && second.is(Traits::LANE | Traits::PERMLANE);
            needs.add(
                class == Class::Matrix || crosses_lanes,
                Rule::ExecWritten,
                4,
            );
            needs.add(second.is(Traits::DPP), Rule::ExecWritten, 5);
        }
        if class == Class::VectorMemory && second.reads().any(|read| read.overlaps(result)) {
            let as_mask = is_exec && !as_constant;
            needs.add(as_mask, Rule::ExecThenMemory, 5);
            needs.add(!as_mask, Rule::ScalarResultRead, 5);
        }
    }

    fn after_memory(&mut self) {
        let (first, second) = (self.first, self.second);
        let loaded = (first.results().iter()).any(|&result| any_overlap(second.inputs(), result));
        (self.needs).add(loaded && second.is(Traits::DPP), Rule::DppInput, 2);

        // An image's descriptor has 256 bits here, and then it needs no wait state.
        let stores = first.opcode.class == Class::VectorMemory && first.is(Traits::STORE);
        if !stores || first.is(Traits::IMAGE | Traits::TO_LDS) {
            return;
        }
        let (data, has_scalar_offset) = match first.is(Traits::BUFFER) {
            true => (first.operands[0], first.operands[3].is_scalar()),
            false => (first.sources()[1], false),
        };
        if data.count() > 2 && any_overlap(second.results(), data) {
            // A scalar register as offset delays the next instruction by one wait state.
            let states = 1 + u32::from(self.forwards()) - u32::from(has_scalar_offset);
            let by_valu = self.second_is_valu();
            self.needs.add(by_valu, Rule::StoreDataOverwritten, states);
            (self.needs).add(!by_valu && !has_scalar_offset, Rule::StoreThenLoad, 1);
        }
    }

    fn after_scalar(&mut self) {
        let (first, second, needs) = (self.first, self.second, &mut self.needs);
        if second.is(Traits::READS_M0) && any_overlap(first.results(), Registers::M0) {
            // The manuals list every reader but these.
            let buffer_load = second.is(Traits::BUFFER) && !second.is(Traits::FROM_LDS);
            let traces = second.opcode.class == Class::Control && !second.is(Traits::MESSAGE);
            needs.add(buffer_load || traces, Rule::M0ThenLoad, 1);
            needs.add(!buffer_load && !traces, Rule::M0Written, 1);
        }
        if !first.is(Traits::SETS_HWREG | Traits::SETS_VSKIP) {
            return;
        }
        let register = |operation: &Operation| operation.immediate & 0x3f;
        let (offset, size) = (first.immediate >> 6 & 0x1f, (first.immediate >> 11) + 1);
        let states = match second.opcode.class {
            _ if first.is(Traits::SETS_VSKIP) => {
                2 * u32::from(second.is(Traits::GETS_HWREG) && register(second) == MODE)
            }
            _ if second.is(Traits::SETS_HWREG | Traits::GETS_HWREG) => {
                2 * u32::from(register(first) == register(second))
            }
            _ if second.is(Traits::ENDS_TRAP) => u32::from(register(first) == TRAPSTS),
            Class::Vector | Class::Matrix | Class::VectorMemory | Class::Lds => {
                2 * u32::from(register(first) == MODE && (offset..offset + size).contains(&VSKIP))
            }
            _ => 0,
        };
        needs.add(true, Rule::HardwareRegister, states);
    }
}
