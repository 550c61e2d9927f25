//! Looks back from an instruction along every path that leads to it.

use super::{
    Severity,
    flow::{Block, Flow},
    horizon::Horizon,
    matrix::Passed,
    rule::{Need, Needs},
    rules,
};
use rustc_hash::FxHashSet;

/// More than one instruction queues, unless very many branches lead to it.
const USUAL_PROBES: usize = 256;

/// The wait states between two instructions.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Gap {
    pub given: u8,
    /// How many more there are once the errors above are repaired.
    for_errors: u8,
    /// The same, for errors and warnings.
    for_all: u8,
}

impl Gap {
    /// With an instruction more, and the repairs before it.
    #[inline]
    fn past(self, slots: u32, other: Self) -> Self {
        Self {
            given: self.given + slots as u8,
            for_errors: self.for_errors.saturating_add(other.for_errors),
            for_all: self.for_all.saturating_add(other.for_all),
        }
    }

    /// Its wait states, with the repairs that a report of this severity may count on. A warning may
    /// be left as it is, so no error counts on its repair.
    pub fn repaired(self, severity: Severity) -> u32 {
        u32::from(self.given)
            + u32::from(match severity {
                Severity::Error => self.for_errors,
                Severity::Warning => self.for_all,
            })
    }
}

/// A need that is not met on some path.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// The position of the earlier instruction.
    pub first: usize,
    pub need: Need,
    pub gap: Gap,
}

/// A look back that has reached the end of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Probe {
    node: usize,
    gap: Gap,
    passed: Passed,
}

pub(super) struct Search<'p> {
    flow: &'p Flow<'p>,
    horizon: Horizon,
    /// For each instruction, the wait states that are added before it.
    repairs: Vec<Gap>,
    /// Nodes still to look through, and all that were queued for this instruction.
    pending: Vec<Probe>,
    queued: FxHashSet<Probe>,
    unmet: Vec<Need>,
}

impl<'p> Search<'p> {
    pub fn new(flow: &'p Flow) -> Self {
        Self {
            flow,
            horizon: Horizon::new(),
            repairs: vec![Gap::default(); flow.program.instructions().len()],
            pending: Vec::new(),
            queued: FxHashSet::default(),
            unmet: Vec::new(),
        }
    }

    /// Counts wait states before an instruction from now on.
    pub fn repair(&mut self, position: usize, severity: Severity, states: u32) {
        let gap = &mut self.repairs[position];
        gap.for_all += states as u8;
        if severity == Severity::Error {
            gap.for_errors += states as u8;
        }
    }

    /// Adds each unmet need of an instruction of `block` to `found`, once for each path. Call it for
    /// every instruction, from the top.
    #[inline]
    pub fn check(&mut self, block: &Block, position: usize, found: &mut Vec<Found>) {
        let second = &self.flow.program.instructions()[position].operation;
        if position == block.range.start {
            self.horizon.start_block();
        }
        let window = rules::window(second).min(self.horizon.window(second));
        if window > 0 {
            self.look_back(block, position, window as u8, found);
        }
        self.horizon.advance(second);
    }

    fn look_back(&mut self, block: &Block, position: usize, window: u8, found: &mut Vec<Found>) {
        let flow = self.flow;
        let instructions = flow.program.instructions();
        let second = &instructions[position].operation;
        let (mut range, mut nodes) = (block.range.start..position, &block.copies[..]);
        let (mut gap, mut passed) = (Gap::default(), Passed::default());
        let mut current;
        loop {
            for first in range.rev() {
                let operation = &instructions[first].operation;
                let needs = Needs {
                    distance: gap.given.into(),
                    unmet: &mut self.unmet,
                };
                rules::add_needs(
                    needs,
                    flow.program.gpu().arch,
                    [operation, second],
                    &mut passed,
                );
                while let Some(need) = self.unmet.pop() {
                    found.push(Found { first, need, gap });
                }
                gap = gap.past(operation.slots, self.repairs[first]);
                if gap.given >= window {
                    break;
                }
            }
            if gap.given < window {
                let before = nodes
                    .iter()
                    .flat_map(|&node| &flow.nodes[node].predecessors);
                let probes = before.map(|&node| Probe { node, gap, passed });
                (self.pending).extend(probes.filter(|&probe| self.queued.insert(probe)));
            }
            let Some(probe) = self.pending.pop() else {
                break;
            };
            (gap, passed, current) = (probe.gap, probe.passed, [probe.node]);
            (range, nodes) = (flow.nodes[probe.node].range.clone(), &current);
        }
        // Clearing takes as long as the set ever was.
        if !self.queued.is_empty() {
            self.queued.clear();
            self.queued.shrink_to(USUAL_PROBES);
        }
    }
}
