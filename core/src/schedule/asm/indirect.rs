//! Finds where calls, and jumps through a register, may go.
//!
//! The address is often taken far from its use: Tensile picks one of several activation functions
//! once, and calls it from many places. So each address is followed forwards along every path,
//! through copies, until its register is overwritten.

use super::reader::Label;
use crate::schedule::{Class, Instruction, Registers, isa::Traits};
use rustc_hash::{FxHashMap, FxHashSet};

/// Where each branch that could be resolved goes, by the branch's position.
pub(super) type Targets<'a> = FxHashMap<usize, Label<'a>>;

/// The most steps for each instruction of a large file. Many addresses can share long paths.
const STEPS_PER_INSTRUCTION: usize = 64;

/// An address of code, in a pair of registers.
#[derive(Clone, Copy)]
pub(super) struct TakenAddress {
    /// The position that it points to, unless a register was added to it.
    pub target: Option<usize>,
    pub registers: Registers,
    /// The position of the instruction that completes it.
    pub ready: usize,
}

/// Where the calls and the jumps through a register go, by their own positions.
#[derive(Default)]
pub(super) struct Destinations {
    pub known: FxHashMap<usize, Vec<usize>>,
    /// Those that go somewhere in this file by further arithmetic, as into a table.
    pub computed: FxHashSet<usize>,
}

/// Adds the uses of each address. If that takes too long, gives the position of the one at fault.
pub(super) fn follow(
    instructions: &[Instruction],
    branches: &Targets,
    addresses: &[TakenAddress],
    destinations: &mut Destinations,
) -> Result<(), usize> {
    let mut steps = STEPS_PER_INSTRUCTION * instructions.len().max(100_000);
    for address in addresses {
        let mut pending = vec![(address.ready + 1, address.registers, address.target)];
        let mut queued = FxHashSet::default();
        while let Some((start, registers, mut target)) = pending.pop() {
            for (position, instruction) in instructions.iter().enumerate().skip(start) {
                steps = steps.checked_sub(1).ok_or(address.ready)?;
                let operation = &instruction.operation;
                let mut queue = |position, registers| {
                    let next = (position, registers, target);
                    pending.extend(queued.insert(next).then_some(next));
                };
                let is_source = operation.sources()[0] == registers;
                match instruction.class() {
                    Class::Call | Class::End if is_source && operation.is(Traits::INDIRECT) => {
                        match target {
                            Some(target) => {
                                destinations.known.entry(position).or_default().push(target)
                            }
                            None => destinations.computed.extend([position]),
                        }
                    }
                    Class::Branch | Class::Jump => {
                        if let Some(label) = branches.get(&position) {
                            queue(label.position, registers);
                        }
                    }
                    _ if is_source && operation.is(Traits::COPIES) => {
                        queue(position + 1, operation.operands[0]);
                    }
                    _ => {}
                }
                // Paths that have joined go on from here only once.
                if instruction.class() == Class::Branch {
                    queue(position + 1, registers);
                }
                if matches!(
                    instruction.class(),
                    Class::Branch | Class::Jump | Class::End
                ) {
                    break;
                }
                let holds =
                    |operands: &[Registers]| operands.iter().any(|each| each.overlaps(registers));
                if holds(operation.results()) {
                    if !operation.is(Traits::WRITES_SCC) || !holds(operation.inputs()) {
                        break;
                    }
                    target = None;
                }
            }
        }
    }
    for targets in destinations.known.values_mut() {
        targets.sort_unstable();
        targets.dedup();
    }
    Ok(())
}
