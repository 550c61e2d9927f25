//! Whether the predicted stalls keep two instructions as far apart as a rule wants.

use super::flow::Flow;
use crate::schedule::{Cause, Class, Hardware, Instruction, Observer};

/// Past this many instructions on all paths, the stalls are not counted on.
const MAX_STEPS: usize = 4096;

/// Whether at least `slots` lie between the two on every path. The wave is taken to be idle before
/// the first, since what came earlier can only add stalls.
pub(super) fn cover(flow: &Flow, first: usize, second: usize, slots: u32) -> bool {
    let instructions = flow.program.instructions();
    // A scaled MFMA is late only in an idle unit, so that slot is not certain.
    let idle = Hardware::new(flow.program.gpu().arch).without(Cause::ScaleLoad);
    let copies = flow.blocks[flow.block_at(first)].copies.iter();
    // Each path has its node, its next position, the wave, and the slots since the first's turn.
    let mut paths = Vec::from_iter(copies.map(|&node| (node, first, idle.clone(), 0)));
    let mut steps = 0;
    'paths: while let Some((node, start, mut wave, mut elapsed)) = paths.pop() {
        let node = &flow.nodes[node];
        let mut branch = None;
        for (position, instruction) in (start..).zip(&instructions[start..node.range.end]) {
            steps += 1;
            let is_early = || elapsed + u64::from(wave.peek(instruction).stall) <= slots.into();
            if steps > MAX_STEPS || position == second && elapsed > 0 && is_early() {
                return false;
            }
            match instruction.class() {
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
