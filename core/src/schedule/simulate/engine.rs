//! Runs the waves of one compute unit along a path.
//!
//! Each wave has an observer of its own, which gives the first slot in which its next instruction
//! could issue if it were alone. The rules below may then delay it:
//!
//! - A SIMD starts one matrix or vector instruction, and one scalar instruction, in a slot. An
//!   instruction holds the units against other waves for as long as against its own.
//! - Among waves that want a unit, the higher `s_setprio` wins, and then the older wave. On real
//!   hardware old waves end and young ones replace them, so here a wave that gets a round ahead
//!   counts as younger.
//! - The path to memory, and LDS, serve the whole compute unit in turn. A request ends a fixed time
//!   after it is served, and cannot issue while the path is backed up.
//! - A barrier ends shortly after the last wave of the workgroup arrives.
//!
//! A wave runs ahead through whatever concerns no other wave, and then joins the agenda.

use super::{
    MemoryPath, MemorySystem, Residency,
    agenda::{Agenda, members},
    log::{Course, Record},
    occupancy,
    work::{Port, TICKS_PER_SLOT, Work},
};
use crate::schedule::{Issue, Observer, Status, isa::Counter, observe::InFlight};
use std::ops::Range;

pub(super) const SIMDS: usize = occupancy::SIMDS as usize;
/// In the agenda, the SIMDs come after the waves.
const FIRST_SIMD: usize = SIMDS * occupancy::MAX_WAVES as usize;
/// Slots from the last wave's arrival at a barrier until all go on.
pub(super) const BARRIER_SLOTS: u64 = 2;
/// On a longer path, waves change places in age after this many instructions.
pub(super) const MAX_LEAD: usize = 1024;

/// A wave's claim on a unit. The least wins. From the top: its priority, its rounds and its index.
type Rank = u64;
const PRIORITY_SHIFT: u32 = 62;
const ONE_ROUND: Rank = 1 << 8;
const NO_CLAIM: Rank = Rank::MAX;

struct Wave<O> {
    observer: O,
    step: usize,
    /// The instructions that it has issued.
    count: usize,
    /// The count at which it next becomes younger.
    ages_at: usize,
    rank: Rank,
    /// The slot after its last instruction.
    turn: u64,
    /// When its next instruction could issue if it were alone.
    ready: u64,
    in_flight: [InFlight; 2],
    /// The barriers that it must pass before it starts.
    behind: u8,
    /// Its turn at the start and at the end of the timed part.
    timed: Range<u64>,
    log: Vec<Record>,
}

#[derive(Clone)]
struct Simd {
    /// For each port, when it is next free.
    free: [u64; 4],
    /// For each port, the ranks of the waves that wait for it, least first.
    claims: [[Rank; occupancy::MAX_WAVES as usize]; 4],
}

impl Simd {
    #[inline]
    fn claim(&mut self, port: Port, mut rank: Rank) {
        for held in &mut self.claims[port as usize] {
            (*held, rank) = (rank.min(*held), rank.max(*held));
        }
    }

    /// Takes the best claim on those of these ports that are free, and gives its wave.
    #[inline]
    fn grant(&mut self, ports: Range<usize>, now: u64) -> Option<usize> {
        let first = |port: usize| match self.free[port] <= now {
            true => (self.claims[port][0], port),
            false => (NO_CLAIM, port),
        };
        let (rank, port) = ports.map(first).min().filter(|best| best.0 != NO_CLAIM)?;
        let claims = &mut self.claims[port];
        claims.copy_within(1.., 0);
        claims[claims.len() - 1] = NO_CLAIM;
        Some((rank % ONE_ROUND) as usize)
    }

    /// When a port that a wave waits for is next free.
    #[inline]
    fn next_chance(&self) -> Option<u64> {
        let wanted = (0..self.free.len()).filter(|&port| self.claims[port][0] != NO_CLAIM);
        wanted.map(|port| self.free[port]).min()
    }
}

struct Path {
    figures: MemoryPath,
    /// The tick by which it will have served all requests so far.
    free: u64,
}

impl Path {
    /// Queues a request that comes in slot `now`. Gives the slots in which it issues and ends.
    #[inline]
    fn serve(&mut self, work: Work, now: u64) -> (u64, u64) {
        let has_room = (self.free / TICKS_PER_SLOT).saturating_sub(self.figures.backlog.into());
        let ticks = work.path_ticks(self.figures.bytes_per_clock).max(1);
        self.free = self.free.max(now * TICKS_PER_SLOT) + ticks;
        let served = (self.free - 1) / TICKS_PER_SLOT;
        (now.max(has_room), served + u64::from(self.figures.slots))
    }
}

#[derive(Clone, Default)]
struct Workgroup {
    /// The waves that have not ended.
    running: u64,
    /// Those of them at the barrier.
    arrived: u64,
}

pub(super) struct Engine<'a, O> {
    course: &'a Course<'a>,
    waves: Vec<Wave<O>>,
    simds: [Simd; SIMDS],
    workgroups: Vec<Workgroup>,
    workgroup_waves: usize,
    vmem: Path,
    lds: Path,
    agenda: Agenda,
    /// The waves that a barrier has let go, and that have yet to run on.
    released: u64,
    /// How many waves have not finished the timed part.
    unfinished: usize,
    keeps_logs: bool,
}

/// The slots in which one wave ran the timed part, and its log if that was kept.
pub(super) type Outcome = (Range<u64>, Vec<Record>);

impl<'a, O: Observer> Engine<'a, O> {
    /// Waves at the start of a course. They are dealt to the SIMDs in turn.
    pub fn new(
        course: &'a Course<'a>,
        residency: Residency,
        memory: MemorySystem,
        idle: impl Fn() -> O,
    ) -> Self {
        let (count, size) = (
            residency.resident_waves as usize,
            residency.workgroup_waves as usize,
        );
        let wave = |index: usize| Wave {
            observer: idle(),
            step: course.start,
            count: 0,
            ages_at: course.path.len().min(MAX_LEAD),
            rank: 3 << PRIORITY_SHIFT | index as Rank,
            turn: 0,
            ready: 0,
            in_flight: [memory.vmem, memory.lds].map(|path| InFlight::new(path.depth)),
            behind: residency.stagger * u8::from(2 * (index % size) >= size),
            timed: 0..0,
            log: Vec::new(),
        };
        let mut workgroups = vec![Workgroup::default(); count.div_ceil(size)];
        for index in 0..count {
            workgroups[index / size].running |= 1 << index;
        }
        let [vmem, lds] = [memory.vmem, memory.lds].map(|figures| Path { figures, free: 0 });
        Self {
            course,
            waves: (0..count).map(wave).collect(),
            simds: std::array::from_fn(|_| Simd {
                free: [0; _],
                claims: [[NO_CLAIM; _]; _],
            }),
            workgroups,
            workgroup_waves: size,
            vmem,
            lds,
            agenda: Agenda::new(),
            released: (1 << count) - 1,
            unfinished: count,
            keeps_logs: false,
        }
    }

    /// Makes it record every instruction.
    pub fn with_logs(mut self) -> Self {
        self.keeps_logs = true;
        for wave in &mut self.waves {
            wave.log.reserve_exact(self.course.end);
        }
        self
    }

    pub fn run(mut self) -> Vec<Outcome> {
        loop {
            while self.released != 0 {
                members(std::mem::take(&mut self.released)).for_each(|wave| self.run_ahead(wave));
            }
            let Some((now, due)) = self.agenda.next().filter(|_| self.unfinished > 0) else {
                let waves = self.waves.into_iter();
                return waves.map(|wave| (wave.timed, wave.log)).collect();
            };
            let mut simds = due >> FIRST_SIMD;
            for wave in members(due & ((1 << FIRST_SIMD) - 1)) {
                match self.course.work[self.waves[wave].step] {
                    Work::Unit { port, .. } => {
                        self.simds[wave % SIMDS].claim(port, self.waves[wave].rank);
                        simds |= 1 << (wave % SIMDS);
                    }
                    request => self.request(wave, request, now),
                }
            }
            members(simds).for_each(|simd| self.arbitrate(simd, now));
        }
    }

    /// Issues a wave's instructions until one has to meet other waves.
    fn run_ahead(&mut self, index: usize) {
        let shares_simd = index >= SIMDS || index + SIMDS < self.waves.len();
        loop {
            let wave = &mut self.waves[index];
            if wave.count == self.course.end {
                self.workgroups[index / self.workgroup_waves].running &= !(1 << index);
                return self.try_release(index / self.workgroup_waves);
            }
            if wave.behind > 0 {
                return self.arrive(index);
            }
            let instruction = &self.course.path[wave.step];
            let mut issue = Issue {
                instruction,
                status: wave.observer.peek(instruction),
                nops: 0,
            };
            wave.observer.modify(&mut issue);
            wave.ready = wave.turn + u64::from(issue.delay());
            let (mut slot, mut detail) = (wave.ready, 0);
            match self.course.work[wave.step] {
                Work::Unit { .. } if shares_simd => return self.agenda.add(slot, index),
                Work::Unit { .. } | Work::Alone => {}
                Work::Memory { .. } => {
                    let room = wave.in_flight[Counter::Vm as usize].has_room_at();
                    return self.agenda.add(slot.max(room), index);
                }
                Work::Lds { .. } => {
                    let room = wave.in_flight[Counter::Lgkm as usize].has_room_at();
                    return self.agenda.add(slot.max(room), index);
                }
                Work::ScalarRequest => {
                    let in_flight = &mut wave.in_flight[Counter::Lgkm as usize];
                    slot = slot.max(in_flight.has_room_at());
                    detail = self.lds.figures.slots;
                    in_flight.push(slot + u64::from(detail));
                }
                Work::Wait(counts) => {
                    for (counter, (count, in_flight)) in
                        (0..).zip(counts.iter().zip(&wave.in_flight))
                    {
                        let end = count.map_or(0, |count| in_flight.down_to(count));
                        if end > slot {
                            (slot, detail) = (end, counter);
                        }
                    }
                }
                Work::Barrier => return self.arrive(index),
                Work::Priority(level) => {
                    let rest = wave.rank & ((1 << PRIORITY_SHIFT) - 1);
                    wave.rank = Rank::from(3 - level) << PRIORITY_SHIFT | rest;
                }
            }
            self.issue(index, slot, detail);
        }
    }

    /// Issues a wave's next instruction in a slot.
    #[inline(always)]
    fn issue(&mut self, index: usize, slot: u64, detail: u32) {
        let (wave, course) = (&mut self.waves[index], self.course);
        let instruction = &course.path[wave.step];
        wave.observer.observe(&Issue {
            instruction,
            status: Status {
                stall: narrow(slot - wave.turn),
                ..Status::default()
            },
            nops: 0,
        });
        if self.keeps_logs {
            let wait = narrow(slot - wave.ready);
            wave.log.push(Record { slot, wait, detail });
        }
        wave.turn = slot + u64::from(instruction.slots());
        wave.count += 1;
        wave.step += 1;
        if wave.count == wave.ages_at {
            wave.ages_at += course.path.len().min(MAX_LEAD);
            wave.rank += ONE_ROUND;
        }
        if wave.step == course.path.len() {
            wave.step = 0;
            if wave.count == course.timed.start {
                wave.timed.start = wave.turn;
            } else if wave.count == course.timed.end {
                wave.timed.end = wave.turn;
                self.unfinished -= 1;
            }
        }
    }

    /// Starts what a SIMD can in this slot.
    #[inline]
    fn arbitrate(&mut self, simd: usize, now: u64) {
        let scalar = Port::Scalar as usize;
        for ports in [0..scalar, scalar..scalar + 1] {
            let Some(wave) = self.simds[simd].grant(ports, now) else {
                continue;
            };
            if let Work::Unit { holds, .. } = self.course.work[self.waves[wave].step] {
                for (free, slots) in self.simds[simd].free.iter_mut().zip(holds) {
                    *free = (*free).max(now + u64::from(slots));
                }
            }
            self.issue(wave, now, 0);
            self.run_ahead(wave);
        }
        if let Some(slot) = self.simds[simd].next_chance() {
            self.agenda.add(slot.max(now + 1), FIRST_SIMD + simd);
        }
    }

    fn request(&mut self, index: usize, work: Work, now: u64) {
        let [vm, lgkm] = &mut self.waves[index].in_flight;
        let (path, in_flight) = match work {
            Work::Memory { .. } => (&mut self.vmem, vm),
            _ => (&mut self.lds, &mut *lgkm),
        };
        let (slot, end) = path.serve(work, now);
        in_flight.push(end);
        if let Work::Memory { is_flat: true, .. } = work {
            lgkm.push(slot + u64::from(self.lds.figures.slots));
        }
        self.issue(index, slot, narrow(end - slot));
        self.run_ahead(index);
    }

    fn arrive(&mut self, wave: usize) {
        let workgroup = wave / self.workgroup_waves;
        self.workgroups[workgroup].arrived |= 1 << wave;
        self.try_release(workgroup);
    }

    /// Ends a barrier if every wave that still runs has arrived.
    fn try_release(&mut self, workgroup: usize) {
        let Workgroup { running, arrived } = &mut self.workgroups[workgroup];
        if arrived != running {
            return;
        }
        let waiting = std::mem::take(arrived);
        // A wave that has ended held the others up until then.
        let first = workgroup * self.workgroup_waves;
        let all = first..self.waves.len().min(first + self.workgroup_waves);
        let arrivals = all.map(|wave| (self.waves[wave].ready.max(self.waves[wave].turn), wave));
        let (arrival, last) = arrivals.max().expect("no workgroup is empty");
        for index in members(waiting) {
            let wave = &mut self.waves[index];
            if wave.behind > 0 {
                wave.behind -= 1;
                wave.turn = arrival + BARRIER_SLOTS;
            } else {
                self.issue(index, arrival + BARRIER_SLOTS - 1, last as u32);
            }
        }
        self.released |= waiting;
    }
}

#[inline]
fn narrow(slots: u64) -> u32 {
    u32::try_from(slots).unwrap_or(u32::MAX)
}
