//! Whether the predicted stalls keep two instructions as far apart as a rule wants.

use super::flow::Flow;
use crate::schedule::{Cause, Class, Hardware, Instruction, Observer, Status};

/// Past this many instructions on all paths, the stalls are not counted on.
const MAX_STEPS: usize = 4096;
/// The line that the first instruction is given, since others may share its own.
const FIRST: u32 = u32::MAX;

/// Whether at least `wanted` slots lie between the two on every path. The wave is taken to be idle before
/// the first, since what came earlier can only add stalls.
///
/// A manual's figure already allows for what the pair itself does. So neither the time that the
/// first takes to issue counts, nor a stall of the second behind the first.
pub(super) fn cover(flow: &Flow, first: usize, second: usize, wanted: u32) -> bool {
    let instructions = flow.program.instructions();
    // A scaled MFMA is late only in an idle unit, so that slot is not certain.
    let idle = Hardware::new(flow.program.gpu().arch).without(Cause::ScaleLoad);
    let copies = flow.blocks[flow.block_at(first)].copies.iter();
    // Each path has its node, its next position, the wave, and the slots since the first's turn.
    let mut paths = Vec::from_iter(copies.map(|&node| (node, first, idle.clone(), 0)));
    let (mut steps, mut slots) = (0, wanted);
    'paths: while let Some((node, start, mut wave, mut elapsed)) = paths.pop() {
        let node = &flow.nodes[node];
        let mut branch = None;
        for (position, instruction) in (start..).zip(&instructions[start..node.range.end]) {
            steps += 1;
            let is_early = || {
                let Status { stall, blame, .. } = wave.peek(instruction);
                elapsed + u64::from(if blame == Some(FIRST) { 0 } else { stall }) <= slots.into()
            };
            if steps > MAX_STEPS || position == second && elapsed > 0 && is_early() {
                return false;
            }
            match instruction.class() {
                _ if elapsed == 0 => {
                    let line = FIRST;
                    wave.issue(&Instruction {
                        line,
                        ..*instruction
                    });
                    // A transcendental, for one, takes several slots.
                    if instruction.class() == Class::Vector {
                        slots = wanted + wave.peek(instruction).stall;
                    }
                    elapsed = 1;
                }
                Class::Branch | Class::Jump => branch = Some(instruction),
                _ => elapsed += wave.issue(instruction).elapsed(),
            }
            if elapsed > slots.into() {
                continue 'paths;
            }
        }
        for &next in &node.successors {
            let (start, mut wave) = (flow.nodes[next].range.start, wave.clone());
            let taken = start != node.range.end;
            let branch = branch.map(|&branch| Instruction { taken, ..branch });
            let time = branch.map_or(0, |branch| wave.issue(&branch).elapsed());
            paths.push((next, start, wave, elapsed + time));
        }
    }
    true
}
