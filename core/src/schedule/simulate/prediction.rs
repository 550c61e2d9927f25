//! The time of one path among all resident waves, with its bounds and its causes.

use super::{
    IdleGap, MemorySystem, PredictedStep, Residency, Resource, ResourceSlots,
    engine::{Engine, MAX_LEAD, Outcome, SIMDS},
    log::{Course, Logs},
    memory::PEAK_BYTES_PER_CLOCK,
    steps::waits_and_loads,
    work::{TICKS_PER_SLOT, Work},
};
use crate::schedule::{Arch, Instruction, Issued, Observer};
use itertools::Itertools;
use serde::Serialize;
use std::ops::Range;

/// About how many instructions of a loop are timed, over all waves. This averages out the ways in
/// which waves fall in and out of step, and takes about a millisecond.
const TIMED_INSTRUCTIONS: usize = 40_000;
/// The most rounds that are timed. Half as many go before them, to fill the queues.
const MAX_ROUNDS: usize = 32;
/// A unit that is busy for this share of the time is the bound, whatever the waves wait at.
const SATURATED: f64 = 0.75;

/// The share of the time for which each unit is busy, with all resident waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct UnitUse {
    /// A SIMD's matrix unit.
    pub matrix: f64,
    /// A SIMD's vector unit, which also reads the operands of matrix instructions.
    pub vector: f64,
    /// A SIMD's turns at the scalar unit.
    pub scalar: f64,
    /// The compute unit's LDS.
    pub lds: f64,
    /// The compute unit's path to memory.
    pub memory: f64,
}

/// The predicted slots at the two ends of what memory may do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MemoryRange {
    /// If every load hits the L1 cache.
    pub fast_memory_slots: f64,
    /// If every load of every compute unit goes to HBM.
    pub slow_memory_slots: f64,
}

/// One wave's time for an iteration of a loop, or for a pass through a function, among the other
/// waves. Each inner loop makes one trip.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// The time.
    pub predicted_slots: f64,
    /// What limits it: a unit that is busy for 75% of the time, or else the first of `idle_causes`.
    pub bound: Resource,
    /// A time that holds whatever memory does: the largest of one wave's issue slots and each
    /// unit's work for all waves, with memory at its peak.
    pub lower_bound_slots: f64,
    /// Which of those is the largest.
    pub lower_bound_by: Resource,
    /// A pass through a function with loops has none. See those of its loops.
    #[serde(flatten)]
    pub range: Option<MemoryRange>,
    /// The waves.
    #[serde(flatten)]
    pub residency: Residency,
    /// How busy they keep each unit.
    pub unit_use: UnitUse,
    /// The slots in which the matrix unit is idle, by cause and largest first. Without matrix
    /// instructions, that is all of them.
    pub idle_causes: Vec<ResourceSlots>,
    /// Where it is idle, longest first.
    pub idle_gaps: Vec<IdleGap>,
    /// The instructions outside inner loops, in order. JSON has `waits` and `loads` from them.
    #[serde(flatten, serialize_with = "waits_and_loads")]
    pub steps: Vec<PredictedStep>,
}

impl Prediction {
    /// Gives the same instructions, as one wave issued them, their waits in whole slots.
    pub(crate) fn copy_waits(&self, issued: &mut [Issued]) {
        for (issued, step) in issued.iter_mut().zip(&self.steps) {
            issued.status.wait = (step.wait + 0.5) as u32;
        }
    }
}

/// How waves go along a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    /// All start together, and the last to end is timed.
    Once,
    /// They go round and round, and the steady state is timed.
    Forever,
}

/// The waves of a compute unit on one path.
pub(crate) struct Simulation<'a, F> {
    course: Course<'a>,
    repeat: Repeat,
    residency: Residency,
    /// Makes an observer that has seen nothing yet.
    idle: F,
    /// One wave's issue slots for the path.
    issue_slots: u64,
    arch: Arch,
}

impl<'a, O: Observer, F: Fn() -> O> Simulation<'a, F> {
    /// `path` is not empty, and has its taken branches marked.
    pub fn new(
        arch: Arch,
        path: &'a [Instruction<'a>],
        repeat: Repeat,
        mut residency: Residency,
        idle: F,
    ) -> Self {
        let work = path.iter().map(|step| Work::of(step, arch)).collect_vec();
        // On a pass, all waves take the same way, through the barrier that sets them apart.
        if repeat == Repeat::Once || !work.contains(&Work::Barrier) {
            residency.stagger = 0;
        }
        let length = path.len();
        let (timed, end) = match repeat {
            Repeat::Once => (0..length, length),
            Repeat::Forever => {
                let all_waves = length * residency.resident_waves as usize;
                let rounds = (TIMED_INSTRUCTIONS / all_waves).clamp(1, MAX_ROUNDS);
                let lead = length.min(2 * MAX_LEAD);
                let start = lead * (rounds.div_ceil(2) + usize::from(residency.stagger / 2));
                let end = start + rounds * length;
                // Waves that have a SIMD to themselves may be many short rounds apart.
                (start..end, end + start)
            }
        };
        let course = Course {
            path,
            work,
            positions: None,
            start: (length - timed.start % length) % length,
            timed,
            end,
        };
        Self {
            issue_slots: issue_slots(&course, idle()),
            course,
            repeat,
            residency,
            idle,
            arch,
        }
    }

    /// Says where in the program each step of the path stands.
    pub fn at_positions(mut self, positions: &'a [usize]) -> Self {
        self.course.positions = Some(positions);
        self
    }

    fn engine(&self, memory: MemorySystem) -> Engine<'_, O> {
        Engine::new(&self.course, self.residency, memory, &self.idle)
    }

    /// The predicted slots alone.
    pub fn slots(&self, memory: MemorySystem) -> f64 {
        self.mean(&self.engine(memory).run(), memory).0
    }

    /// The mean time of the waves that count, and which those are.
    fn mean(&self, outcomes: &[Outcome], memory: MemorySystem) -> (f64, Range<usize>) {
        let times = outcomes.iter().map(|(timed, _)| timed.end - timed.start);
        let last = times.clone().position_max().expect("there is a wave");
        let waves = match self.repeat {
            Repeat::Once => last..last + 1,
            Repeat::Forever => 0..outcomes.len(),
        };
        let sum: u64 = times.skip(waves.start).take(waves.len()).sum();
        let mean = sum as f64 / (waves.len() * self.course.rounds()) as f64;
        // A few rounds may borrow a little from those around them, and a pass may end before the
        // units do. In the long run neither can.
        (mean.max(largest(self.floors(memory)).1), waves)
    }

    /// The slots that each unit needs for all waves, and last those that one wave needs to issue.
    fn floors(&self, memory: MemorySystem) -> [(Resource, f64); 6] {
        let (mut units, mut vmem, mut lds) = ([0; 3], 0, 0);
        for &work in &self.course.work {
            match work {
                Work::Memory { .. } => vmem += work.path_ticks(memory.vmem.bytes_per_clock),
                Work::Lds { .. } => lds += work.path_ticks(memory.lds.bytes_per_clock),
                _ => {
                    units =
                        std::array::from_fn(|unit| units[unit] + u64::from(work.unit_slots()[unit]))
                }
            }
        }
        let waves = f64::from(self.residency.resident_waves);
        let [matrix, vector, scalar] =
            units.map(|slots| slots as f64 * (waves / SIMDS as f64).max(1.0));
        let [vmem, lds] = [vmem, lds].map(|ticks| ticks as f64 * waves / TICKS_PER_SLOT as f64);
        [
            (Resource::Matrix, matrix),
            (Resource::Vector, vector),
            (Resource::Scalar, scalar),
            (Resource::LdsBandwidth, lds),
            (Resource::MemoryBandwidth, vmem),
            (Resource::Issue, self.issue_slots as f64),
        ]
    }

    /// Everything but the range, with an entry in `steps` for each instruction of the path.
    pub fn predict(&self, memory: MemorySystem) -> Prediction {
        let outcomes = self.engine(memory).with_logs().run();
        let (predicted_slots, timed_waves) = self.mean(&outcomes, memory);
        let logs = Logs {
            course: &self.course,
            memory,
            waves: outcomes.into_iter().map(|(_, log)| log).collect(),
            timed_waves,
        };
        let idle = logs.idle();

        let [units @ .., _] = self.floors(memory);
        let busiest = largest(units);
        let bound = match idle.causes.first() {
            Some(idle) if busiest.1 < SATURATED * predicted_slots => idle.cause,
            _ => busiest.0,
        };
        let mut peak = memory;
        peak.vmem.bytes_per_clock = memory.vmem.bytes_per_clock.max(PEAK_BYTES_PER_CLOCK);
        let (lower_bound_by, lower_bound_slots) = largest(self.floors(peak));
        let [matrix, vector, scalar, lds, memory] = units.map(|(_, slots)| slots / predicted_slots);
        Prediction {
            predicted_slots,
            bound,
            lower_bound_slots,
            lower_bound_by,
            range: None,
            residency: self.residency,
            unit_use: UnitUse {
                matrix,
                vector,
                scalar,
                lds,
                memory,
            },
            idle_causes: idle.causes,
            idle_gaps: idle.gaps,
            steps: logs.steps(),
        }
    }

    /// The same with the range.
    pub fn predict_with_range(&self, memory: MemorySystem) -> Prediction {
        let mut prediction = self.predict(memory);
        let usual = prediction.predicted_slots;
        let with = |other| match prediction.unit_use.memory > 0.0 {
            true => self.slots(other),
            false => usual,
        };
        // Waves may fall into a better step by chance, which is nothing to count on.
        prediction.range = Some(MemoryRange {
            fast_memory_slots: with(memory.fast()).min(usual),
            slow_memory_slots: with(memory.slow(self.arch)).max(usual),
        });
        prediction
    }
}

/// The slots of one round for a wave that has the hardware to itself and never waits.
fn issue_slots(course: &Course, mut observer: impl Observer) -> u64 {
    let path = course.path;
    let warm_up = &path[path.len() - course.timed.start.min(path.len())..];
    for instruction in warm_up {
        observer.issue(instruction);
    }
    path.iter()
        .map(|instruction| observer.issue(instruction).elapsed())
        .sum()
}

/// The first of the largest.
fn largest(slots: impl IntoIterator<Item = (Resource, f64)>) -> (Resource, f64) {
    let all = slots.into_iter();
    all.reduce(|best, next| if next.1 > best.1 { next } else { best })
        .expect("there are resources")
}
