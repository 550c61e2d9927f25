//! What some contexts did: counts by instruction and by edge, and the loop tree that they add up to.

use super::{Counts, Instruction, Loop, Names, Trips};
use crate::report::{Kind, Place, Tree};
use serde::Serialize;

/// What one context did, or several together.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Activity {
    /// Everything.
    #[serde(flatten)]
    pub total: Counts,
    /// How often it began to run: once a split for the supervisor, once a launch for a worker.
    pub starts: u64,
    /// The part outside all loops.
    pub outside: Counts,
    /// The outermost loops that ran, by address.
    pub loops: Vec<LoopActivity>,
    /// The instructions that ran, by address.
    #[serde(skip)]
    pub instructions: Vec<InstructionActivity>,
    /// The steps from one instruction to the next that were taken, in order of their ends.
    #[serde(skip)]
    pub edges: Vec<Edge>,
    /// The instructions that launched it, if it is a worker.
    #[serde(skip)]
    pub launches: Vec<Launch>,
}

/// What a loop did, with the loops inside it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LoopActivity {
    /// Its index into [`Trace::loops`](super::Trace::loops).
    #[serde(skip)]
    pub id: usize,
    /// Its names, head and kind.
    #[serde(flatten)]
    pub info: Loop,
    /// How often it was entered from outside. A `rpt` of zero trips is no entry.
    pub entries: u64,
    /// How often its head issued.
    pub iterations: u64,
    /// The range of iterations in one entry. It is unknown if the loop has several ways in.
    pub trips: Option<Trips>,
    /// The part outside its inner loops.
    pub own: Counts,
    /// With its inner loops.
    pub inclusive: Counts,
    /// The inner loops that ran, by address.
    pub loops: Vec<LoopActivity>,
}

/// What an instruction or a bundle did.
#[derive(Clone, Debug, PartialEq)]
pub struct InstructionActivity {
    /// A number that is the same for this instruction in every context and view of the trace.
    pub id: usize,
    /// What it is, and where.
    pub info: Instruction,
    /// How often it issued.
    pub executions: u64,
    /// What it took, with the stalls that belong to it.
    pub counts: Counts,
}

/// A step from one instruction to the next. The ends index [`Activity::instructions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// Nothing where the context began to run.
    pub from: Option<usize>,
    /// The instruction that issued next.
    pub to: usize,
    /// How often.
    pub count: u64,
    /// The cycles of stalls on the way, whichever end they count on.
    pub stalls: u64,
}

/// A start of a worker by the supervisor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Launch {
    /// The [`id`](InstructionActivity::id) of the `run` or `runall`.
    pub by: usize,
    /// The worker's first instruction, as an index into [`Activity::instructions`].
    pub to: usize,
    /// How often.
    pub count: u64,
}

impl Activity {
    /// Every loop with its depth, parents first.
    pub fn walk(&self) -> impl Iterator<Item = (usize, &LoopActivity)> {
        let mut stack: Vec<_> = self.loops.iter().rev().map(|outer| (0, outer)).collect();
        std::iter::from_fn(move || {
            let (depth, level) = stack.pop()?;
            stack.extend(level.loops.iter().rev().map(|inner| (depth + 1, inner)));
            Some((depth, level))
        })
    }

    /// The loops under a root of the given name, with cycles as their cost.
    pub fn tree(&self, name: impl Into<String>, names: Names) -> Tree {
        Tree {
            entries: self.starts.into(),
            own: self.outside.cycles,
            inclusive: self.total.cycles,
            children: self.loops.iter().map(|outer| outer.tree(names)).collect(),
            ..Tree::new(Kind::Block, name)
        }
    }
}

impl LoopActivity {
    fn tree(&self, names: Names) -> Tree {
        Tree {
            place: Some(Place::Address {
                address: self.info.head,
            }),
            entries: self.entries.into(),
            iterations: Some(self.iterations.into()),
            own: self.own.cycles,
            inclusive: self.inclusive.cycles,
            children: self.loops.iter().map(|inner| inner.tree(names)).collect(),
            ..Tree::new(Kind::Loop, self.info.shown(names))
        }
    }
}
