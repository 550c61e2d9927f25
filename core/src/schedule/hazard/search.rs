//! Looks back from an instruction along every path that leads to it.

use super::{
    Severity,
    flow::Flow,
    matrix::Passed,
    rule::{Need, Needs},
    rules,
};
use rustc_hash::FxHashSet;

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
    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            given: self.given + other.given,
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
    /// For each instruction, what [`rules::reach`] gives.
    reaches: Vec<u64>,
    /// For each instruction, its own wait states and those added before it.
    gaps: Vec<Gap>,
    /// Nodes still to look through, and all that were queued for this instruction.
    pending: Vec<Probe>,
    queued: FxHashSet<Probe>,
    unmet: Vec<Need>,
}

impl<'p> Search<'p> {
    pub fn new(flow: &'p Flow) -> Self {
        let summaries = flow.program.instructions().iter().map(|instruction| {
            let gap = Gap {
                given: instruction.slots() as u8,
                ..Gap::default()
            };
            (rules::reach(&instruction.operation), gap)
        });
        let (reaches, gaps) = summaries.unzip();
        Self {
            flow,
            reaches,
            gaps,
            pending: Vec::new(),
            queued: FxHashSet::default(),
            unmet: Vec::new(),
        }
    }

    /// Counts wait states before an instruction from now on.
    pub fn repair(&mut self, position: usize, severity: Severity, states: u32) {
        let gap = &mut self.gaps[position];
        gap.for_all += states as u8;
        if severity == Severity::Error {
            gap.for_errors += states as u8;
        }
    }

    /// Adds each unmet need of an instruction of `block` to `found`, once for each path.
    #[inline]
    pub fn look_back(&mut self, block: usize, position: usize, found: &mut Vec<Found>) {
        let flow = self.flow;
        let instructions = flow.program.instructions();
        let second = &instructions[position].operation;
        let window = rules::window(second) as u8;
        if window == 0 {
            return;
        }
        let exposure = rules::exposure(second);
        let block = &flow.blocks[block];
        let (mut range, mut nodes) = (block.range.start..position, &block.copies[..]);
        let (mut gap, mut passed) = (Gap::default(), Passed::default());
        let mut current;
        loop {
            for first in range.rev() {
                if self.reaches[first] & exposure != 0 {
                    let needs = Needs {
                        distance: gap.given.into(),
                        unmet: &mut self.unmet,
                    };
                    let pair = [&instructions[first].operation, second];
                    rules::add_needs(needs, flow.program.gpu().arch, pair, &mut passed);
                    while let Some(need) = self.unmet.pop() {
                        found.push(Found { first, need, gap });
                    }
                }
                gap = gap.plus(self.gaps[first]);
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
        self.queued.clear();
    }
}
