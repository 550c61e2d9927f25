//! Where the matrix unit is idle, and why.
//!
//! A gap between two matrix instructions of a SIMD is charged to what the wave that ends it was
//! doing. If that wave stood at a barrier, it is charged to what the last wave to arrive was doing.
//! A path without matrix instructions is one long gap.

use super::{
    Location, Resource,
    engine::{BARRIER_SLOTS, SIMDS},
    log::Logs,
    work::{Port, Work},
};
use crate::schedule::{Class, isa::Counter};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::{cmp::Reverse, ops::Range};

/// The slots of an iteration that go to one resource.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ResourceSlots {
    /// The resource.
    pub cause: Resource,
    /// Its slots.
    pub slots: f64,
}

/// A place where the matrix unit is idle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct IdleGap {
    /// The matrix instruction that ends the gap.
    pub before: Location,
    /// Idle slots here in each iteration.
    pub slots: f64,
    /// What takes the most of them.
    pub cause: Resource,
    /// How many that takes.
    pub cause_slots: f64,
    /// Where it takes longest.
    pub at: Location,
}

/// The idle time of an iteration. Both lists have the largest first.
pub(super) struct Idle {
    pub causes: Vec<ResourceSlots>,
    pub gaps: Vec<IdleGap>,
}

type ByResource = [u64; Resource::ALL.len()];

/// The sums of the gaps that one instruction ends.
#[derive(Clone, Default)]
struct GapSums {
    slots: ByResource,
    /// For each resource, its longest single stretch and the step of that.
    longest: [(u64, usize); Resource::ALL.len()],
}

impl GapSums {
    #[inline]
    fn add(&mut self, cause: Resource, step: usize, slots: u64) {
        self.slots[cause as usize] += slots;
        if slots > self.longest[cause as usize].0 {
            self.longest[cause as usize] = (slots, step);
        }
    }
}

impl Logs<'_> {
    pub fn idle(&self) -> Idle {
        let course = self.course;
        let is_matrix = |work: &Work| {
            matches!(
                work,
                Work::Unit {
                    port: Port::Matrix,
                    ..
                }
            )
        };
        let products = course.work.iter().positions(is_matrix).collect_vec();
        let mut gaps = FxHashMap::<usize, GapSums>::default();
        // What follows the last matrix instruction of a pass, or all of a path that has none.
        let mut rest = GapSums::default();
        let mut samples = self.samples();
        if products.is_empty() {
            for wave in self.timed_waves.clone() {
                let [from, to] =
                    [course.timed.start, course.timed.end].map(|at| self.turn(wave, at));
                self.charge(wave, course.timed.end, from..to, &mut rest);
            }
        } else {
            let simds = self
                .timed_waves
                .clone()
                .map(|wave| wave % SIMDS)
                .unique()
                .collect_vec();
            samples = (simds.len() * course.rounds()) as f64;
            for simd in simds {
                let free = self.charge_gaps(simd, &products, &mut gaps);
                if course.timed.start == 0 {
                    let (wave, end) = (self.timed_waves.start, course.timed.end);
                    self.charge(wave, end, free..self.turn(wave, end), &mut rest);
                }
            }
        }
        let causes = Resource::ALL.map(|cause| {
            let all = gaps.values().chain([&rest]);
            (
                Reverse(all.map(|gap| gap.slots[cause as usize]).sum::<u64>()),
                cause,
            )
        });
        let causes = causes.into_iter().filter(|(slots, _)| slots.0 > 0).sorted();
        let gaps = gaps
            .into_iter()
            .sorted_by_key(|(step, gap)| (Reverse(gap.slots.iter().sum::<u64>()), *step));
        let gaps = gaps.map(|(step, gap)| {
            let cause = gap
                .slots
                .iter()
                .position_max()
                .expect("there are resources");
            IdleGap {
                before: course.location(step),
                slots: gap.slots.iter().sum::<u64>() as f64 / samples,
                cause: Resource::ALL[cause],
                cause_slots: gap.slots[cause] as f64 / samples,
                at: course.location(gap.longest[cause].1),
            }
        });
        Idle {
            causes: Vec::from_iter(causes.map(|(Reverse(slots), cause)| ResourceSlots {
                cause,
                slots: slots as f64 / samples,
            })),
            gaps: gaps.collect(),
        }
    }

    /// Charges the gaps of one SIMD, whose `products` are at these steps. Gives the slot in which
    /// its matrix unit ends its last.
    fn charge_gaps(
        &self,
        simd: usize,
        products: &[usize],
        gaps: &mut FxHashMap<usize, GapSums>,
    ) -> u64 {
        let (course, length) = (self.course, self.course.path.len());
        let of_wave = |wave: usize| {
            let counts = (0..).flat_map(|round| {
                products
                    .iter()
                    .map(move |&step| (round * length + step, step))
            });
            counts
                .filter_map(|(place, step)| Some((place.checked_sub(course.start)?, step)))
                .map_while(move |(count, step)| {
                    Some((self.waves[wave].get(count)?.slot, wave, count, step))
                })
        };
        let mut all = (simd..self.waves.len())
            .step_by(SIMDS)
            .flat_map(of_wave)
            .collect_vec();
        all.sort_by_key(|product| product.0);
        let mut free = 0;
        for (slot, wave, count, step) in all {
            if slot > free && course.timed.contains(&count) {
                self.charge(wave, count + 1, free..slot, gaps.entry(step).or_default());
            }
            // Under rocRoller's observers, products may overlap.
            free = free.max(slot) + u64::from(course.path[step].passes());
        }
        free
    }

    /// Charges some slots to what a wave was doing in them, which ends before the count `until`.
    fn charge(&self, wave: usize, until: usize, slots: Range<u64>, sums: &mut GapSums) {
        self.visit(wave, until, slots, |stretch, step, doing| match doing {
            Doing::Using(cause) => sums.add(cause, step, stretch.end - stretch.start),
            Doing::Awaiting(last) => {
                let until = self.waves[last].partition_point(|record| record.slot < stretch.end);
                let until = self.waves[last].len().min(until + 1);
                self.visit(last, until, stretch, |stretch, step, doing| {
                    let cause = match doing {
                        Doing::Using(cause) => cause,
                        Doing::Awaiting(_) => Resource::Barrier,
                    };
                    sums.add(cause, step, stretch.end - stretch.start);
                });
            }
        });
    }

    /// Cuts some slots into stretches in which a wave did one thing, each with its step.
    #[inline]
    fn visit(
        &self,
        wave: usize,
        until: usize,
        slots: Range<u64>,
        mut listen: impl FnMut(Range<u64>, usize, Doing),
    ) {
        let (course, log) = (self.course, &self.waves[wave][..until]);
        let later = log
            .iter()
            .rev()
            .take_while(|record| record.slot >= slots.start)
            .count();
        let first = (until - later).saturating_sub(1);
        let mut from = slots.start;
        for (record, step) in log[first..].iter().zip(course.steps_from(first)) {
            let mut up_to = |end: u64, doing| {
                let end = end.min(slots.end);
                if end > from {
                    listen(from..end, step, doing);
                    from = end;
                }
            };
            let (work, slot) = (course.work[step], record.slot);
            let own = Doing::Using(match work {
                Work::Unit {
                    port: Port::Vector | Port::Exclusive,
                    ..
                } => Resource::Vector,
                Work::Barrier => Resource::Barrier,
                _ => Resource::Issue,
            });
            // The stall of a taken branch falls on the instruction that it goes to.
            let before = &course.path[step.checked_sub(1).unwrap_or(course.path.len() - 1)];
            let stall = match before.class() {
                Class::Branch | Class::Jump => Doing::Using(Resource::Issue),
                _ => own,
            };
            up_to(slot - u64::from(record.wait), stall);
            match work {
                _ if record.wait == 0 => {}
                Work::Unit {
                    port: Port::Scalar, ..
                } => up_to(slot, Doing::Using(Resource::Scalar)),
                Work::Unit { .. } => up_to(slot, Doing::Using(Resource::Vector)),
                Work::Memory { .. } => up_to(slot, Doing::Using(Resource::MemoryBandwidth)),
                Work::Lds { .. } | Work::ScalarRequest => {
                    up_to(slot, Doing::Using(Resource::LdsBandwidth))
                }
                Work::Wait(_) => {
                    let (path, queueing, answering) = match record.detail == Counter::Vm as u32 {
                        true => (
                            self.memory.vmem,
                            Resource::MemoryBandwidth,
                            Resource::MemoryLatency,
                        ),
                        false => (
                            self.memory.lds,
                            Resource::LdsBandwidth,
                            Resource::LdsLatency,
                        ),
                    };
                    up_to(
                        slot.saturating_sub(path.slots.into()),
                        Doing::Using(queueing),
                    );
                    up_to(slot, Doing::Using(answering));
                }
                Work::Barrier => up_to(
                    slot + 1 - BARRIER_SLOTS,
                    Doing::Awaiting(record.detail as usize),
                ),
                Work::Alone | Work::Priority(_) => {}
            }
            up_to(slot + u64::from(course.path[step].slots()), own);
        }
    }
}

#[derive(Clone, Copy)]
enum Doing {
    Using(Resource),
    /// It stands at a barrier, to which this wave comes last.
    Awaiting(usize),
}
