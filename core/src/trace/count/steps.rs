//! The counting rules, applied once for each kind of line and then remembered.
//!
//! What a line means depends only on the line and on where its context stands. Such a pair is a
//! *step*. A program has a few hundred, and all tiles share them. So a line costs one look at the
//! steps that followed the last step before, and a tile needs only a count for each step.

use super::graph::{Graph, Link, Node, NodeId};
use crate::trace::{
    CONTEXTS, Counts,
    error::{Fault, MAX_STEPS},
    read::Line,
    site::{Role, SiteId, Sites},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A step's number. The first few stand for each context before its first line.
pub(in crate::trace) type StepId = u32;

/// How often a step was taken.
#[derive(Serialize, Deserialize)]
pub(in crate::trace) struct StepCount {
    pub step: StepId,
    pub lines: u64,
    pub overlap: u64,
    /// The cycles that the lines took beyond one each.
    pub skipped: u64,
}

/// Where a context stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::trace) struct Position {
    pub context: u8,
    /// The latest instruction.
    pub node: Option<NodeId>,
    /// The role of the latest line that was no stall.
    last: Role,
    /// The stall that waits for the next instruction.
    pub bubble: Option<SiteId>,
    /// The instruction that launched a worker, until the worker issues.
    launch: Option<NodeId>,
}

impl Position {
    /// Whether the context has printed nothing since it was last idle.
    pub fn is_start(self) -> bool {
        self.node.is_none() && self.bubble.is_none()
    }
}

/// What a line is.
#[derive(Clone, Copy, Debug)]
pub(in crate::trace) enum Meaning {
    /// An instruction, or the first half of a bundle.
    Issue(Link),
    /// The second half of a bundle.
    Partner,
    Stall,
    Sync,
}

/// What a step adds, and to which instruction.
#[derive(Clone, Copy, Debug)]
pub(in crate::trace) struct Effect {
    pub context: u8,
    pub node: NodeId,
    pub meaning: Meaning,
    takes_time: bool,
    /// For a stall: the instruction before it, and the address that it waits at.
    pub stalls_between: Option<(Option<NodeId>, u64)>,
    /// For a worker's first instruction: the supervisor's that launched it.
    pub launch: Option<NodeId>,
}

impl Meaning {
    pub fn link(self) -> Option<Link> {
        match self {
            Self::Issue(link) => Some(link),
            _ => None,
        }
    }
}

impl Effect {
    pub fn counts(self, count: &StepCount) -> Counts {
        let StepCount {
            lines,
            overlap,
            skipped,
            ..
        } = *count;
        let cycles = skipped + if self.takes_time { lines } else { 0 };
        let counts = Counts {
            cycles,
            overlap,
            ..Counts::default()
        };
        match self.meaning {
            Meaning::Issue(_) if self.takes_time => Counts {
                instructions: lines,
                ..counts
            },
            Meaning::Issue(_) | Meaning::Partner => Counts {
                bundles: lines,
                ..counts
            },
            Meaning::Stall => Counts {
                stalls: cycles,
                ..counts
            },
            Meaning::Sync => Counts {
                syncs: cycles,
                ..counts
            },
        }
    }
}

/// How a line follows its tile's previous line.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub same_cycle: bool,
    pub overlaps: bool,
}

/// All of a line that decides its step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u32);

impl Key {
    const NONE: Self = Self(u32::MAX);

    #[inline]
    fn new(site: SiteId, timing: Timing) -> Self {
        Self(
            site.bits() << 2
                | u32::from(timing.same_cycle) << 1
                | u32::from(timing.same_cycle & timing.overlaps),
        )
    }
}

/// The part of a step that every line reads.
#[derive(Clone, Copy)]
struct Shortcut {
    /// The first two steps that followed this one.
    next: [(Key, StepId); 2],
    /// Set if it arrives at a node that some link repeats.
    arrival: Option<Arrival>,
}

/// An arrival at a loop's head.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// A number for the loop and the context.
    pub head: u32,
    pub repeats: bool,
}

/// What a line means, and where it leaves its context.
#[derive(Clone, Copy)]
pub(in crate::trace) struct Step {
    pub after: Position,
    pub meaning: Meaning,
    takes_time: bool,
    /// The line's site, unless the step is a start.
    site: Option<SiteId>,
    /// The launch that the context was waiting to begin.
    launch: Option<NodeId>,
}

pub(in crate::trace) struct Steps<'a> {
    pub sites: &'a Sites,
    graph: Graph,
    shortcuts: Vec<Shortcut>,
    steps: Vec<Step>,
    by_position: FxHashMap<(Position, Key), StepId>,
    /// The instruction that each bubble turned out to wait for.
    awaited: FxHashMap<(Option<NodeId>, SiteId), NodeId>,
    /// The steps by which a context arrives at a node, until that is known as a head.
    arrivals: FxHashMap<(u8, NodeId), SmallVec<[StepId; 4]>>,
    heads: FxHashMap<(u8, NodeId), u32>,
    /// Where each context stands once an instruction has launched it.
    launched: FxHashMap<NodeId, [StepId; CONTEXTS]>,
}

impl<'a> Steps<'a> {
    /// Each context before its first line.
    pub(super) const STARTS: [StepId; CONTEXTS] = [0, 1, 2, 3, 4, 5, 6];

    pub(super) fn new(sites: &'a Sites) -> Self {
        let mut steps = Self {
            sites,
            graph: Graph::default(),
            shortcuts: Vec::new(),
            steps: Vec::new(),
            by_position: FxHashMap::default(),
            awaited: FxHashMap::default(),
            arrivals: FxHashMap::default(),
            heads: FxHashMap::default(),
            launched: FxHashMap::default(),
        };
        steps.push_starts(None);
        steps
    }

    fn push_starts(&mut self, launch: Option<NodeId>) -> [StepId; CONTEXTS] {
        std::array::from_fn(|context| {
            let after = Position {
                context: context as u8,
                node: None,
                last: Role::empty(),
                bubble: None,
                launch,
            };
            self.push(Step {
                after,
                meaning: Meaning::Stall,
                takes_time: false,
                site: None,
                launch: None,
            })
        })
    }

    /// Each context before its first line, once the instruction of this step has launched it.
    pub(super) fn starts_after(&mut self, step: StepId) -> Result<[StepId; CONTEXTS], Fault> {
        let Some(launch) = self.get(step).after.node else {
            return Ok(Self::STARTS);
        };
        if let Some(&starts) = self.launched.get(&launch) {
            return Ok(starts);
        }
        if self.steps.len() + CONTEXTS > MAX_STEPS {
            return Err(Fault::TooMuchCode);
        }
        let starts = self.push_starts(Some(launch));
        self.launched.insert(launch, starts);
        Ok(starts)
    }

    pub fn get(&self, step: StepId) -> &Step {
        &self.steps[step as usize]
    }

    /// The latest instruction after a step.
    pub fn node(&self, step: StepId) -> Option<&Node> {
        Some(&self.graph.nodes[self.get(step).after.node?])
    }

    #[inline]
    pub(super) fn arrival(&self, step: StepId) -> Option<Arrival> {
        self.shortcuts[step as usize].arrival
    }

    /// The step that a line makes after another.
    #[inline]
    pub(super) fn next(
        &mut self,
        last: StepId,
        line: &Line,
        timing: Timing,
    ) -> Result<StepId, Fault> {
        let (key, next) = (
            Key::new(line.site, timing),
            &self.shortcuts[last as usize].next,
        );
        match next[usize::from(next[0].0 != key)] {
            (known, step) if known == key => Ok(step),
            _ => self.find(last, line, timing),
        }
    }

    #[cold]
    fn find(&mut self, last: StepId, line: &Line, timing: Timing) -> Result<StepId, Fault> {
        let (position, key) = (self.get(last).after, Key::new(line.site, timing));
        let id = match self.by_position.get(&(position, key)) {
            Some(&id) => id,
            None if self.steps.len() == MAX_STEPS => return Err(Fault::TooMuchCode),
            None => {
                let (meaning, after) = self.apply_rules(position, line, timing);
                let id = self.push(Step {
                    after,
                    meaning,
                    takes_time: !timing.same_cycle,
                    site: Some(line.site),
                    launch: position.launch,
                });
                self.by_position.insert((position, key), id);
                id
            }
        };
        if let Some(unused) = self.shortcuts[last as usize]
            .next
            .iter_mut()
            .find(|next| next.0 == Key::NONE)
        {
            *unused = (key, id);
        }
        Ok(id)
    }

    fn apply_rules(&mut self, at: Position, line: &Line, timing: Timing) -> (Meaning, Position) {
        let replays = at
            .node
            .is_some_and(|node| self.graph.nodes[node].is_sync(line.site));
        if replays || line.role.contains(Role::STALL) {
            return match at.last {
                last if last.contains(Role::SYNC) || replays => (Meaning::Sync, at),
                last if last.contains(Role::HOLDS) => (Meaning::Stall, at),
                _ => (
                    Meaning::Stall,
                    Position {
                        bubble: at.bubble.or(Some(line.site)),
                        ..at
                    },
                ),
            };
        }
        let after = Position {
            last: line.role,
            bubble: None,
            launch: None,
            ..at
        };
        if let (Some(node), None, true) =
            (at.node, at.bubble, timing.same_cycle && !timing.overlaps)
        {
            self.graph.pair(node, line.site, line.role);
            return (Meaning::Partner, after);
        }
        let link = self.graph.follow(at.node, line.site, &self.sites.lock());
        if let Some(stall) = at.bubble {
            self.awaited.entry((at.node, stall)).or_insert(link.to);
        }
        (
            Meaning::Issue(link),
            Position {
                node: Some(link.to),
                ..after
            },
        )
    }

    fn push(&mut self, step: Step) -> StepId {
        let id = self.steps.len() as StepId;
        self.steps.push(step);
        self.shortcuts.push(Shortcut {
            next: [(Key::NONE, 0); 2],
            arrival: None,
        });
        if let Meaning::Issue(link) = step.meaning {
            self.note_arrival(id, (step.after.context, link.to), link.repeats);
        }
        id
    }

    fn note_arrival(&mut self, id: StepId, place: (u8, NodeId), repeats: bool) {
        if !repeats && !self.heads.contains_key(&place) {
            return self.arrivals.entry(place).or_default().push(id);
        }
        let unused = self.heads.len() as u32;
        let head = *self.heads.entry(place).or_insert(unused);
        for earlier in self.arrivals.remove(&place).unwrap_or_default() {
            self.shortcuts[earlier as usize].arrival = Some(Arrival {
                head,
                repeats: false,
            });
        }
        self.shortcuts[id as usize].arrival = Some(Arrival { head, repeats });
    }

    /// The context and the node of each head, by number.
    pub(super) fn heads(&self) -> Vec<(u8, NodeId)> {
        self.heads
            .iter()
            .sorted_by_key(|(_, head)| **head)
            .map(|(&place, _)| place)
            .collect()
    }

    /// The graph, and what each step adds to it. The starts add nothing.
    pub(super) fn finish(mut self) -> (Graph, Vec<Option<Effect>>) {
        let sites = self.sites.lock();
        let effects = self.steps.iter().map(|step| {
            let Step { after, meaning, .. } = *step;
            let awaited = after
                .bubble
                .and_then(|stall| self.awaited.get(&(after.node, stall)).copied());
            // Where the trace ends in a bubble, it counts on the instruction before, or by itself.
            let node = awaited
                .or(after.node)
                .or_else(|| Some(self.graph.follow(None, after.bubble?, &sites).to))?;
            let stall = step.site.filter(|_| matches!(meaning, Meaning::Stall));
            Some(Effect {
                context: after.context,
                node,
                meaning,
                takes_time: step.takes_time,
                stalls_between: stall.map(|stall| (after.node, sites[stall].address)),
                launch: step.launch.filter(|_| meaning.link().is_some()),
            })
        });
        let effects = effects.collect();
        (self.graph, effects)
    }
}
