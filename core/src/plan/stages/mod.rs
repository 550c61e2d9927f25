//! Dynamic programming, for a problem whose variables can be fixed one after another.
//!
//! Along a chain of layers, the rest of a model sees the choices so far only through a few numbers,
//! such as the cycles, the bytes that are held and the last tile. Those are a *state*. `layout` finds
//! them in the graph, with the way in which each is better. A state that is no better than another in
//! any of them is dropped, and so is one whose bounds rule it out.
//!
//! A pass keeps only so many states at each stage, those with the least bounds. Each pass is wider
//! than the last, and has its plans to beat. One that had room for every state is a proof.
//!
//! If the cost is a maximum, a state that is better so far may still only tie. Far more must then be
//! kept to find the least of the optimal plans, so the optimal cost is found first.

mod layout;
mod states;

pub(super) use layout::Stages;

use super::{
    PlanError,
    branch::{Kept, Keys, Price, Wanted},
    clock::{Clock, Turn},
    graph::{End, Evaluator, Id, Node},
};
use crate::description::Interval;
use itertools::Itertools;
use states::{Link, States, Ties};
use std::cmp::Ordering;

const FIRST_WIDTH: usize = 16;
const WIDENING: usize = 8;
/// The width from which a pass shows whether states beat each other.
const PATIENCE: usize = 1024;
/// The most states of one stage, and of all. They take about 40 MB.
const MAX_WIDTH: usize = 1 << 16;
const MAX_STATES: usize = 1 << 21;
/// A range of more values than this is tested whole, before they are tried.
const FEW_VALUES: u64 = 4;
/// The conditions of this many later stages are tried at once, on the ranges of their variables.
const FORESIGHT: usize = 2;
/// What it takes to evaluate a node and to sort a state, in steps of a tape.
const WORK_PER_NODE: u64 = 4;
const WORK_PER_STATE: u64 = 100;

/// The nodes to evaluate at a stage.
#[derive(Default)]
struct Steps {
    /// Those that its variable settles.
    own: Vec<(Id, bool)>,
    /// Those of later stages that it narrows.
    ahead: Vec<(Id, bool)>,
    /// What the next few stages' conditions need of those.
    soon: Vec<(Id, bool)>,
}

pub(super) struct InStages<'a> {
    layout: &'a Stages<'a>,
    evaluator: Evaluator<'a>,
    /// How many states must beat one for it to be dropped.
    depth: usize,
    width: usize,
    ties: Ties,
    /// What the first objective of every wanted plan is known to be at least.
    floor: u64,
    /// How many states this pass has made, and how many of those no other beat.
    made: usize,
    unbeaten: usize,
    /// Whether this pass has had room for every state so far.
    is_complete: bool,
    /// The links of each stage before the last that is finished, whose states are `done`.
    links: Vec<Vec<Link>>,
    done: States,
    /// How many of those have been extended, and what that gave.
    extended: usize,
    next: States,
    steps: Steps,
    work: u64,
}

impl<'a> InStages<'a> {
    pub fn new(layout: &'a Stages<'a>, wanted: Wanted) -> Self {
        let (Wanted::Best(depth) | Wanted::Front { depth, .. }) = wanted;
        let mut stages = layout
            .stages
            .iter()
            .rev()
            .skip(1)
            .take(layout.stages.len() / 2);
        let is_decided = stages.all(|stage| stage.carried.iter().any(|it| it.is_deciding));
        let mut search = Self {
            layout,
            evaluator: Evaluator::new(&layout.graph, &[], &[]),
            depth,
            width: FIRST_WIDTH,
            ties: if is_decided {
                Ties::Broken
            } else {
                Ties::Ignored
            },
            floor: 0,
            made: 0,
            unbeaten: 0,
            is_complete: true,
            links: Vec::new(),
            done: States::default(),
            extended: 0,
            next: States::default(),
            steps: Steps::default(),
            work: 0,
        };
        search.start_pass();
        search
    }

    /// Searches for about so much work. `price` is that of the task which was laid out.
    pub fn turn(
        &mut self,
        kept: &mut Kept,
        price: &mut Price,
        clock: &mut Clock,
        work: u64,
    ) -> Result<Turn, PlanError> {
        let until = self.work.saturating_add(work);
        while self.work < until {
            let before = self.work;
            if let Some(end) = self.advance(kept, price)? {
                return Ok(end);
            }
            if clock.spend(self.work - before, |_| {}).is_err() {
                return Ok(Turn::Stopped);
            }
        }
        Ok(Turn::Paused)
    }

    /// Does one piece of work, and tells if that ends the search.
    fn advance(&mut self, kept: &mut Kept, price: &mut Price) -> Result<Option<Turn>, PlanError> {
        let (stages, at) = (&self.layout.stages, self.links.len());
        if self.extended < self.done.len() && at == stages.len() {
            price(&self.plan(self.done.links[self.extended]), kept)?;
            self.work += WORK_PER_NODE * self.layout.steps.len() as u64;
            self.extended += 1;
        } else if self.extended < self.done.len() {
            self.hold_parent();
            if self
                .extend([0, stages[at].domain.last_index().unwrap_or(0)])
                .is_none()
            {
                return Ok(Some(Turn::Failed));
            }
            self.extended += 1;
            if self.next.len() > 2 * MAX_WIDTH {
                self.select(kept);
            }
        } else if at < stages.len() && self.next.len() > 0 {
            self.select(kept);
            let done = std::mem::replace(&mut self.done, std::mem::take(&mut self.next));
            self.links.push(done.links);
            self.start_stage();
        } else {
            return Ok(self.end_pass(kept));
        }
        Ok(None)
    }

    /// Starts the next pass, unless the search is over.
    fn end_pass(&mut self, kept: &Kept) -> Option<Turn> {
        let most = MAX_WIDTH.min(MAX_STATES / self.layout.stages.len());
        // If few states beat others, this is only a slower way to branch.
        let is_futile = self.width >= PATIENCE && 4 * self.unbeaten > 3 * self.made;
        match (self.is_complete, self.ties) {
            (true, Ties::Broken) => return Some(Turn::Finished),
            (true, Ties::Ignored) => {
                self.ties = Ties::Broken;
                self.floor = kept.plans().next().map_or(0, |best| best.cost[0]);
            }
            (false, _) if self.width >= most || is_futile => return Some(Turn::Failed),
            (false, _) => {}
        }
        self.width = most.min(self.width * WIDENING);
        self.start_pass();
        None
    }

    fn start_pass(&mut self) {
        (self.is_complete, self.made, self.unbeaten) = (true, 0, 0);
        self.links.clear();
        self.done = States {
            keys: Vec::new(),
            links: vec![(0, 0)],
        };
        self.start_stage();
    }

    fn start_stage(&mut self) {
        let Stages {
            graph,
            steps,
            spans,
            ..
        } = self.layout;
        let (at, span) = (self.links.len(), |id: Id| {
            spans[id.at()].unwrap_or_default()
        });
        let open = steps
            .iter()
            .filter(|it| span(it.0)[0] <= at && at <= span(it.0)[1]);
        let (own, ahead): (_, Vec<(Id, bool)>) = open.partition(|it| span(it.0)[1] == at);
        let near = ahead
            .iter()
            .filter(|it| it.1 && span(it.0)[1] <= at + FORESIGHT);
        let needed = graph.cone(near.map(|it| it.0));
        let soon = ahead
            .iter()
            .filter(|it| needed.binary_search(&it.0).is_ok());
        self.steps = Steps {
            soon: soon.copied().collect(),
            own,
            ahead,
        };
        self.evaluator.release();
        self.extended = 0;
        self.work += WORK_PER_NODE * graph.len() as u64;
    }

    /// Gives the carried nodes the values of the state that is to be extended.
    fn hold_parent(&mut self) {
        if let Some(before) = self.links.len().checked_sub(1) {
            hold(
                &mut self.evaluator,
                self.layout,
                before,
                &self.done,
                self.extended,
            );
        }
    }

    /// Adds a state for each value between two places of the domain, if the conditions allow it. It
    /// gives nothing if the graph cannot tell a state exactly.
    fn extend(&mut self, [first, last]: [u64; 2]) -> Option<()> {
        let (layout, stage) = (self.layout, &self.layout.stages[self.links.len()]);
        if last - first >= FEW_VALUES {
            let middle = first.midpoint(last);
            let range = Interval::new(stage.domain.value(first), stage.domain.value(last));
            if self.allows(range) && self.foresees() {
                self.extend([first, middle])?;
                self.extend([middle + 1, last])?;
            }
            return Some(());
        }
        for place in first..=last {
            if !self.allows(Interval::point(stage.domain.value(place))) {
                continue;
            }
            // An integer that is no point is of no account, unless a loop was too long to run.
            let is_vague = |&(id, _): &(Id, bool)| {
                !self.evaluator.range(id).is_point()
                    && (layout.graph.is_float(id) || matches!(layout.graph[id], Node::Loop(_)))
            };
            if !self.evaluator.is_certain || self.steps.own.iter().any(is_vague) {
                return None;
            }
            if self.foresees() {
                let keys =
                    stage
                        .carried
                        .iter()
                        .map(|it| match it.key(self.evaluator.range(it.id)) {
                            key if it.is_peak => key.max(self.floor),
                            key => key,
                        });
                self.next.keys.extend(keys);
                self.next.links.push((self.extended as u32, place as u32));
            }
        }
        Some(())
    }

    /// Whether this stage's conditions may hold for these values of its variable.
    fn allows(&mut self, values: Interval) -> bool {
        let holds = self.evaluator.run_over(&self.steps.own, |_| values);
        self.work +=
            WORK_PER_NODE * (self.steps.own.len() as u64 + 1 + 2 * self.evaluator.trips_run());
        holds
    }

    /// Whether the conditions of the next few may hold too.
    fn foresees(&mut self) -> bool {
        self.work += WORK_PER_NODE * self.steps.soon.len() as u64;
        self.evaluator.run_over(&self.steps.soon, |_| Interval::ANY)
    }

    /// Keeps the new states that are not beaten or ruled out, as far as there is room.
    fn select(&mut self, kept: &Kept) {
        let (layout, at) = (self.layout, self.links.len());
        let (carried, mut next) = (&layout.stages[at].carried, std::mem::take(&mut self.next));
        self.work += WORK_PER_STATE * next.len() as u64;
        self.made += next.len();
        next.thin(carried, (self.depth, self.ties), |a, b| self.compare(a, b));
        self.unbeaten += next.len();
        self.work += WORK_PER_NODE * (next.len() * self.steps.ahead.len()) as u64;
        let bounded = (0..next.len()).filter_map(|state| {
            hold(&mut self.evaluator, layout, at, &next, state);
            let holds = self
                .evaluator
                .run_over(&self.steps.ahead, |_| Interval::ANY);
            let bounds = layout
                .objectives
                .iter()
                .map(|&id| self.evaluator.range(id).key(End::Low));
            let bounds: Keys = bounds.collect();
            (holds && !kept.rules_out(&bounds, |_| Ordering::Greater)).then_some((bounds, state))
        });
        let mut bounded = bounded.collect_vec();
        if bounded.len() > self.width {
            bounded.select_nth_unstable(self.width);
            bounded.truncate(self.width);
            self.is_complete = false;
        }
        next.keep(
            &Vec::from_iter(bounded.iter().map(|it| it.1)),
            carried.len(),
        );
        self.next = next;
    }

    /// The links that lead to a state of a stage, from that stage back to the first.
    fn trail(&self, stage: usize, link: Link) -> impl Iterator<Item = (usize, Link)> {
        std::iter::successors(Some((stage, link)), |&(stage, (parent, _))| {
            let before = stage.checked_sub(1)?;
            let links = self.links.get(stage).unwrap_or(&self.done.links);
            Some((before, links[parent as usize]))
        })
    }

    /// Compares two new states as plans, by the first variable in which they differ.
    fn compare(&self, a: Link, b: Link) -> Ordering {
        let [a, b] = [a, b].map(|link| self.trail(self.links.len(), link));
        let apart = a.zip(b).take_while(|(a, b)| a != b);
        let differences = apart.filter(|(a, b)| a.1.1 != b.1.1);
        let first = differences.min_by_key(|(a, _)| self.layout.stages[a.0].variable);
        first.map_or(Ordering::Equal, |(a, b)| a.1.1.cmp(&b.1.1))
    }

    /// The value of each axis, for a state of the last stage.
    fn plan(&self, link: Link) -> Vec<u64> {
        let stages = &self.layout.stages;
        let mut axes = vec![0; stages.len()];
        for (stage, (_, place)) in self.trail(stages.len() - 1, link) {
            axes[stages[stage].axis] = stages[stage].domain.value(place.into());
        }
        axes
    }
}

/// Gives the nodes that a stage carries the values of one of its states.
fn hold(evaluator: &mut Evaluator, layout: &Stages, stage: usize, states: &States, state: usize) {
    let carried = &layout.stages[stage].carried;
    for (it, &key) in carried.iter().zip(states.keys_of(state, carried.len())) {
        evaluator.hold(it.id, it.value(key, layout.graph.is_float(it.id)));
    }
}
