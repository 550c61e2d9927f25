//! Finds where calls, and jumps through a register, may go.
//!
//! The address is often taken far from its use: Tensile picks one of several activation functions
//! once, and calls it from many places. So each address is followed forwards along every path,
//! through copies, until its register is overwritten.

use super::link::Targets;
use crate::schedule::{Class, Instruction, Registers, isa::Traits};
use rustc_hash::{FxHashMap, FxHashSet};

/// Steps for each instruction of the file. Real kernels take fewer than 20.
const STEPS_PER_INSTRUCTION: usize = 64;

/// An address of code, in a pair of registers.
#[derive(Clone, Copy)]
pub(super) struct TakenAddress {
    /// The position that it points to.
    pub target: usize,
    pub registers: Registers,
    /// The position of the instruction that completes it.
    pub ready: usize,
}

/// The positions that each call or indirect jump may go to, by its own position.
pub(super) type Destinations = FxHashMap<usize, Vec<usize>>;

/// Adds the uses of each address. If that takes too long, gives the position of the one at fault.
pub(super) fn follow(
    instructions: &[Instruction],
    branches: &Targets,
    addresses: &[TakenAddress],
    destinations: &mut Destinations,
) -> Result<(), usize> {
    let mut steps = STEPS_PER_INSTRUCTION * instructions.len().max(100_000);
    for address in addresses {
        let mut pending = vec![(address.ready + 1, address.registers)];
        let mut queued = FxHashSet::default();
        while let Some((start, registers)) = pending.pop() {
            for (position, instruction) in instructions.iter().enumerate().skip(start) {
                steps = steps.checked_sub(1).ok_or(address.ready)?;
                let operation = &instruction.operation;
                let mut queue = |next| pending.extend(queued.insert(next).then_some(next));
                let is_source = operation.sources()[0] == registers;
                match instruction.class() {
                    Class::Call | Class::End if is_source && operation.is(Traits::INDIRECT) => {
                        let targets = destinations.entry(position).or_default();
                        targets.push(address.target);
                    }
                    Class::Branch | Class::Jump => {
                        if let Some(label) = branches.get(&position) {
                            queue((label.position, registers));
                        }
                    }
                    _ if is_source && operation.is(Traits::COPIES) => {
                        queue((position + 1, operation.operands[0]));
                    }
                    _ => {}
                }
                let is_lost = (operation.results().iter()).any(|each| each.overlaps(registers));
                if is_lost || matches!(instruction.class(), Class::Jump | Class::End) {
                    break;
                }
                // Paths that have joined go on from here only once.
                if instruction.class() == Class::Branch {
                    queue((position + 1, registers));
                    break;
                }
            }
        }
    }
    for targets in destinations.values_mut() {
        targets.sort_unstable();
        targets.dedup();
    }
    Ok(())
}
