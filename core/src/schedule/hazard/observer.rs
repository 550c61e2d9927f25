//! Hazards along one stream of instructions.

use super::{
    clause::Clause,
    matrix::Passed,
    rule::Needs,
    rules::{self, WINDOW},
};
use crate::schedule::{Gpu, Instruction, Issue, Observer, Status, isa::Operation};
use std::collections::VecDeque;

/// Says how many wait states an instruction lacks, and puts them before it.
///
/// ```
/// use cyclecast::schedule::{Arch, Hazards, Observer, Program};
///
/// let text = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0
///             v_add_f32 v8, v0, v1";
/// let program = Program::parse(text, Some(Arch::Gfx942.into()))?;
/// let mut hazards = Hazards::new(program.gpu());
/// let nops: Vec<_> = program.instructions().iter().map(|next| hazards.issue(next).nops).collect();
/// assert_eq!(nops, [0, 7]);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hazards {
    gpu: Gpu,
    /// Wait states so far. Stalls are none.
    now: u64,
    /// The latest instructions, newest first, each with the time after it.
    recent: VecDeque<(Operation, u64)>,
    clause: Clause,
}

impl Hazards {
    /// A stream with nothing before it.
    pub fn new(gpu: Gpu) -> Self {
        Self {
            gpu,
            now: 0,
            recent: VecDeque::with_capacity(WINDOW as usize),
            clause: Clause::default(),
        }
    }
}

impl Observer for Hazards {
    fn peek(&self, instruction: &Instruction) -> Status {
        let second = &instruction.operation;
        let mut nops = u32::from(self.gpu.may_replay() && self.clause.rejects(second));
        let (mut passed, mut unmet) = (Passed::default(), Vec::new());
        let window = rules::window(second).into();
        for (first, end) in self
            .recent
            .iter()
            .take_while(|(_, end)| self.now - end < window)
        {
            let distance = (self.now - end) as u32;
            let needs = Needs {
                distance,
                unmet: &mut unmet,
            };
            rules::add_needs(needs, self.gpu.arch, [first, second], &mut passed);
            nops = (unmet.drain(..)).fold(nops, |nops, need| nops.max(need.states - distance));
        }
        Status {
            nops,
            ..Status::default()
        }
    }

    fn modify(&self, issue: &mut Issue) {
        issue.nops = issue.nops.max(issue.status.nops);
    }

    fn observe(&mut self, issue: &Issue) {
        let operation = issue.instruction.operation;
        self.now += u64::from(issue.nops) + u64::from(operation.slots);
        self.recent.truncate(WINDOW as usize - 1);
        self.recent.push_front((operation, self.now));
        self.clause.advance(&operation, 0, issue.nops);
    }
}
