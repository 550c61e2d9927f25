//! One tile's clock, and where its splits begin.

use super::{
    counters::Counters,
    record::{Record, Vertex, Vertices},
    shared::{Keep, Shared},
    steps::{StepId, Steps, Timing},
};
use crate::trace::{
    CONTEXTS,
    error::{Fault, MAX_COUNTERS, MAX_SKIPPED_CYCLES, MAX_SPLIT_BYTES},
    read::Line,
    site::{Role, Sites},
};
use std::{mem::take, sync::Arc};

/// All that a usual line touches lies here, and the rest behind one pointer.
pub(in crate::trace) struct Tile {
    /// The cycle of the latest line.
    pub clock: u64,
    latest_context: u8,
    /// Each context's latest step.
    pub at: [StepId; CONTEXTS],
    counters: Counters,
    history: Box<History>,
}

struct History {
    split: Split,
    /// The first split and cycle since the last record.
    unrecorded: (u64, u64),
    vertices: Vertices,
    records: Vec<Record>,
}

/// The split under way.
struct Split {
    number: u64,
    label: Arc<str>,
    /// The address of its first line.
    address: u64,
    /// The context that entered the vertex, once one has.
    entered_by: Option<u8>,
    /// Whether its first line is a worker's or lies inside a vertex, and is no entry.
    starts_inside: bool,
    /// Whether the supervisor has run the end of a vertex whose start is not in the trace.
    lacks_start: bool,
    /// Whether the supervisor has jumped to a register's address outside all calls, as a return does.
    has_returned: bool,
    /// The cycle since which the clock has run without a break, and the cycles before that.
    since: u64,
    earlier_cycles: u64,
}

impl Split {
    fn new(number: u64, line: &Line, sites: &Sites) -> Self {
        let site = &sites.lock()[line.site];
        Self {
            number,
            label: site.label.clone(),
            address: site.address,
            entered_by: line.role.contains(Role::ENTRY).then_some(line.context),
            starts_inside: !line.role.contains(Role::ENTRY)
                && (line.context != 0 || site.has_vertex_label()),
            lacks_start: false,
            has_returned: false,
            since: line.cycle,
            earlier_cycles: 0,
        }
    }

    fn cycles(&self, clock: u64) -> u64 {
        self.earlier_cycles + (clock - self.since) + 1
    }
}

impl Tile {
    /// A tile whose first line has been counted.
    pub(super) fn new(line: &Line, shared: &mut Shared<'_>) -> Result<Self, Fault> {
        let history = History {
            split: Split::new(0, line, shared.steps.sites),
            unrecorded: (0, line.cycle),
            vertices: Vertices::default(),
            records: Vec::new(),
        };
        let mut tile = Self {
            clock: line.cycle,
            latest_context: 0,
            at: Steps::STARTS,
            counters: Counters::default(),
            history: Box::new(history),
        };
        tile.step(line, false, shared)?;
        Ok(tile)
    }

    /// The number of the split under way.
    pub fn split(&self) -> u64 {
        self.history.split.number
    }

    #[inline(always)]
    pub(super) fn count(&mut self, line: &Line, shared: &mut Shared<'_>) -> Result<(), Fault> {
        let cycles = line.cycle.wrapping_sub(self.clock);
        match cycles <= 1
            && !line
                .role
                .intersects(Role::ENTRY | Role::RUN | Role::INDIRECT)
        {
            true => self.step(line, cycles == 0, shared),
            false => self.count_unusual(line, shared),
        }
    }

    #[inline(always)]
    fn step(
        &mut self,
        line: &Line,
        same_cycle: bool,
        shared: &mut Shared<'_>,
    ) -> Result<(), Fault> {
        let overlaps = line.context != self.latest_context;
        (self.clock, self.latest_context) = (line.cycle, line.context);
        let at = &mut self.at[usize::from(line.context)];
        let step = shared.steps.next(
            *at,
            line,
            Timing {
                same_cycle,
                overlaps,
            },
        )?;
        *at = step;
        if let Some(arrival) = shared.steps.arrival(step) {
            self.counters.arrive(arrival);
        }
        match self.counters.add(step, overlaps) {
            true => Ok(()),
            false => self.grow(shared, |counters| counters.claim(step, overlaps)),
        }
    }

    #[cold]
    fn grow(
        &mut self,
        shared: &mut Shared<'_>,
        change: impl FnOnce(&mut Counters),
    ) -> Result<(), Fault> {
        shared.counters -= self.counters.len();
        change(&mut self.counters);
        shared.counters += self.counters.len();
        (shared.counters <= MAX_COUNTERS)
            .then_some(())
            .ok_or(Fault::TooManyCounters)
    }

    /// Counts a line that skips time, enters a vertex, starts workers or may return.
    #[inline(never)]
    fn count_unusual(&mut self, line: &Line, shared: &mut Shared<'_>) -> Result<(), Fault> {
        let cycles = if self.starts_split(line, &shared.steps) {
            self.start_split(line, shared)?;
            1
        } else {
            let back = Fault::ClockGoesBack {
                from: self.clock,
                to: line.cycle,
            };
            line.cycle.checked_sub(self.clock).ok_or(back)?
        };
        self.step(line, cycles == 0, shared)?;
        if line.context == 0 && line.role.contains(Role::INDIRECT) {
            let node = shared.steps.node(self.at[0]);
            self.history.split.has_returned |= node.is_some_and(|node| node.caller.is_none());
        }
        if line.role.contains(Role::RUN) {
            self.history.split.has_returned = false;
            // The next line of a worker that has exited begins another run, whatever its address.
            let starts = shared
                .steps
                .starts_after(self.at[usize::from(line.context)])?;
            for (at, start) in self.at.iter_mut().zip(starts).skip(1) {
                if is_idle(&shared.steps, *at) {
                    *at = start;
                }
            }
        }
        if cycles <= 1 {
            return Ok(());
        }
        shared.skipped = shared.skipped.saturating_add(cycles - 1);
        if shared.skipped > MAX_SKIPPED_CYCLES {
            return Err(Fault::TooManyCycles);
        }
        let step = self.at[usize::from(line.context)];
        self.grow(shared, |counters| counters.skip(step, cycles - 1))
    }

    fn starts_split(&self, line: &Line, steps: &Steps<'_>) -> bool {
        let (split, at) = (&self.history.split, self.at[usize::from(line.context)]);
        let after_gap = line.cycle.wrapping_sub(self.clock) > 1;
        if !line.role.contains(Role::ENTRY) {
            // With no label to go by, a vertex returns and later starts again where it began.
            let returned = line.context == 0 && role(steps, at).contains(Role::INDIRECT);
            return split.entered_by.is_none()
                && returned
                && after_gap
                && steps.sites.lock()[line.site].address == split.address;
        }
        let cycles = line.cycle.checked_sub(self.clock);
        if goes_on(steps, at, line, cycles) {
            return false;
        }
        // PopLibs also names a vertex's inner code and its worker functions `__runCodelet_..`.
        let is_inside = split.entered_by == Some(0) && !split.has_returned && cycles.is_some();
        if is_inside && (line.context != 0 || leads_to(steps, at, line)) {
            return false;
        }
        // Workers enter a vertex side by side, and only the first starts the split.
        let all_idle = || self.at[1..].iter().all(|&at| is_idle(steps, at));
        line.context == 0 || all_idle() && (after_gap || split.entered_by != Some(0))
    }

    fn start_split(&mut self, line: &Line, shared: &mut Shared<'_>) -> Result<(), Fault> {
        let last = &self.history.split;
        let mut next = Split::new(last.number + 1, line, shared.steps.sites);
        if last.entered_by.is_none() && next.entered_by.is_some() {
            // What ran before the first vertex counts with it.
            (next.number, next.earlier_cycles) = (last.number, last.cycles(self.clock));
            next.lacks_start = self.lacks_start(&shared.steps);
        } else {
            let is_kept = match shared.keep {
                Keep::EverySplit => true,
                Keep::Split(kept) => kept == last.number || kept == next.number,
            };
            self.end_split(&shared.steps);
            if is_kept {
                self.record(shared)?;
                self.history.unrecorded = (next.number, line.cycle);
            }
        }
        (self.history.split, self.at) = (next, Steps::STARTS);
        Ok(())
    }

    pub(super) fn finish(mut self, shared: &mut Shared<'_>) -> Result<Vec<Record>, Fault> {
        self.end_split(&shared.steps);
        self.record(shared)?;
        Ok(self.history.records)
    }

    fn lacks_start(&self, steps: &Steps<'_>) -> bool {
        let split = &self.history.split;
        split.lacks_start || split.starts_inside && steps.node(self.at[0]).is_some()
    }

    /// Whether the split under way has ended: its workers have exited, and its vertex has returned.
    /// Workers' lines alone, with no entry, are an excerpt whose end cannot be told.
    fn is_finished(&self, steps: &Steps<'_>) -> bool {
        let split = &self.history.split;
        let workers_are_idle = self.at[1..].iter().all(|&at| is_idle(steps, at));
        let Some(last) = steps.node(self.at[0]) else {
            return workers_are_idle || split.entered_by.is_none();
        };
        let is_at_end = last.role.contains(Role::EXIT)
            || last.role.contains(Role::INDIRECT) && last.caller.is_none();
        // The code that called the vertex may be traced too.
        let is_in_caller =
            split.has_returned && !last.issue(&steps.sites.lock()).parts().0.has_vertex_label();
        workers_are_idle && (split.entered_by != Some(0) || is_at_end || is_in_caller)
    }

    fn end_split(&mut self, steps: &Steps<'_>) {
        let unfinished = u64::from(self.lacks_start(steps) || !self.is_finished(steps));
        let History {
            split, vertices, ..
        } = &mut *self.history;
        let cycles = split.cycles(self.clock);
        vertices.add(Vertex {
            label: split.label.clone(),
            first_split: split.number,
            runs: 1,
            cycles,
            shortest: cycles,
            longest: cycles,
            unfinished,
        });
    }

    fn record(&mut self, shared: &mut Shared<'_>) -> Result<(), Fault> {
        let History {
            split,
            unrecorded: (first_split, first_cycle),
            vertices,
            records,
        } = &mut *self.history;
        shared.counters -= self.counters.len();
        let record = Record::new(
            *first_split..split.number + 1,
            *first_cycle..self.clock + 1,
            take(vertices).into_list(),
            &self.counters.take(),
        );
        shared.record_bytes += record.bytes();
        records.push(record);
        (shared.record_bytes <= MAX_SPLIT_BYTES)
            .then_some(())
            .ok_or(Fault::TooManySplits)
    }
}

/// The role of the latest instruction after a step.
fn role(steps: &Steps<'_>, step: StepId) -> Role {
    steps.node(step).map_or(Role::empty(), |node| node.role)
}

/// Whether a worker that stands after this step has exited, or has not begun.
fn is_idle(steps: &Steps<'_>, step: StepId) -> bool {
    steps.get(step).after.is_start() || role(steps, step).contains(Role::EXIT)
}

/// Whether a line at a vertex's entry is part of the run under way.
fn goes_on(steps: &Steps<'_>, at: StepId, line: &Line, cycles: Option<u64>) -> bool {
    let (position, node, sites) = (steps.get(at).after, steps.node(at), steps.sites.lock());
    let loops_back = node.is_some_and(|node| {
        node.role.contains(Role::CONDITIONAL)
            && node.issue(&sites).operand() == Some(sites[line.site].address)
    });
    let has_waited = position.node.is_none() && position.bubble.is_some();
    let still_waits =
        line.role.contains(Role::STALL) || node.is_some_and(|node| node.is_sync(line.site));
    match cycles {
        Some(0) => true,
        Some(1) => loops_back || has_waited || still_waits,
        _ => false,
    }
}

/// Whether a vertex's own code came to a line by a jump, by a call or by running on.
fn leads_to(steps: &Steps<'_>, at: StepId, line: &Line) -> bool {
    let sites = steps.sites.lock();
    steps.node(at).is_some_and(|node| {
        let (issue, address) = (node.issue(&sites), sites[line.site].address);
        let runs_on =
            issue.is_followed_by(address) && !node.role.intersects(Role::INDIRECT | Role::EXIT);
        runs_on
            || node.role.contains(Role::JUMP)
            || node.role.contains(Role::CONDITIONAL) && issue.operand() == Some(address)
            || node.role.contains(Role::CALL) && issue.parts().0.has_vertex_label()
    })
}
