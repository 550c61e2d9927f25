//! The mean time of each instruction, and which wait goes with which request.

use super::{log::Logs, work::Work};
use crate::schedule::isa::Counter;
use serde::{Serialize, Serializer, ser::SerializeMap};
use std::collections::VecDeque;

/// Which instruction is meant. Those of one macro call share a line. JSON has the line alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Location {
    /// Counted from 1.
    pub line: u32,
    /// Its index among the program's instructions, or else on the path of a traced loop.
    #[serde(skip)]
    pub position: usize,
}

/// An instruction's part in waiting for memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It has none.
    Other,
    /// It is an `s_waitcnt`.
    Wait {
        /// The last to end among the requests that it covers, if it covers any.
        waits_for: Option<Location>,
    },
    /// It is a load or a store that an `s_waitcnt` of the same path covers.
    Request {
        /// That wait.
        waited_at: Location,
        /// How many slots later it could end without making that wait longer.
        slack: f64,
    },
}

/// One instruction among the other waves. Its times are means over waves and iterations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PredictedStep {
    /// The instruction.
    pub at: Location,
    /// From the end of the instruction before it to its own end.
    pub slots: f64,
    /// The part of that spent waiting for memory, a barrier or other waves.
    pub wait: f64,
    /// Its part in waiting for memory.
    pub role: Role,
}

/// The requests that one wait covers, as sums over the samples.
#[derive(Clone, Copy, Default)]
struct Covered {
    wait: usize,
    slack: u64,
    samples: u32,
}

impl Logs<'_> {
    /// An entry for each step of the path.
    pub fn steps(&self) -> Vec<PredictedStep> {
        let course = self.course;
        let mut sums = vec![(0, 0); course.path.len()];
        let mut covered = vec![Covered::default(); course.path.len()];
        for wave in self.timed_waves.clone() {
            let mut turn = self.turn(wave, course.timed.start);
            let timed = &self.waves[wave][course.timed.clone()];
            for round in timed.chunks(course.path.len()) {
                for ((record, sum), instruction) in round.iter().zip(&mut sums).zip(course.path) {
                    let end = record.slot + u64::from(instruction.slots());
                    *sum = (sum.0 + end - turn, sum.1 + u64::from(record.wait));
                    turn = end;
                }
            }
        }
        self.cover(&mut covered);
        let step = |(step, (slots, wait)): (usize, (u64, u64))| PredictedStep {
            at: course.location(step),
            slots: slots as f64 / self.samples(),
            wait: wait as f64 / self.samples(),
            role: match course.work[step] {
                Work::Wait(_) => Role::Wait { waits_for: None },
                _ => Role::Other,
            },
        };
        let mut steps = Vec::from_iter(sums.into_iter().enumerate().map(step));
        let mut least_slack = vec![f64::INFINITY; steps.len()];
        for (step, request) in covered.iter().enumerate().filter(|(_, it)| it.samples > 0) {
            let slack = request.slack as f64 / f64::from(request.samples);
            let waited_at = steps[request.wait].at;
            steps[step].role = Role::Request { waited_at, slack };
            if slack <= least_slack[request.wait] {
                least_slack[request.wait] = slack;
                let waits_for = Some(steps[step].at);
                steps[request.wait].role = Role::Wait { waits_for };
            }
        }
        steps
    }

    /// Follows the counters of each wave, to see which wait takes each request off them.
    fn cover(&self, covered: &mut [Covered]) {
        let course = self.course;
        let concerns_counters = |work: Work| {
            matches!(work, Work::Wait(_)) || Counter::ALL.iter().any(|&it| work.counts_on(it))
        };
        let length = course.path.len();
        let steps =
            Vec::from_iter((0..length).filter(|&step| concerns_counters(course.work[step])));
        let rounds = (course.start + course.timed.end) / length;
        for log in &self.waves[self.timed_waves.clone()] {
            let mut in_flight = [VecDeque::new(), VecDeque::new()];
            for (round, &step) in itertools::iproduct!(0..rounds, &steps) {
                let Some(count) = (round * length + step).checked_sub(course.start) else {
                    continue;
                };
                let (record, work) = (log[count], course.work[step]);
                for (counter, queue) in Counter::ALL.into_iter().zip(&mut in_flight) {
                    if work.counts_on(counter) {
                        // A flat request's data comes with `vmcnt`.
                        let is_own = counter == Counter::Vm || !work.counts_on(Counter::Vm);
                        let end = record.slot + u64::from(record.detail);
                        queue.push_back(is_own.then_some((step, end)));
                    } else if let Work::Wait(counts) = work
                        && let Some(left) = counts[counter as usize]
                    {
                        let ended = queue.drain(..queue.len().saturating_sub(left.into()));
                        for (request, end) in
                            ended.flatten().filter(|_| count >= course.timed.start)
                        {
                            let sum = &mut covered[request];
                            sum.wait = step;
                            sum.slack += record.slot.saturating_sub(end);
                            sum.samples += 1;
                        }
                    }
                }
            }
        }
    }
}

/// Writes steps as two lists, `waits` and `loads`.
pub(super) fn waits_and_loads<S: Serializer>(
    steps: &[PredictedStep],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Wait {
        line: u32,
        slots: f64,
        waits_for: Option<Location>,
    }
    #[derive(Serialize)]
    struct Load {
        line: u32,
        waited_at: Location,
        slack: f64,
    }
    let (mut waits, mut loads) = (Vec::new(), Vec::new());
    for &PredictedStep { at, wait, role, .. } in steps {
        let line = at.line;
        match role {
            Role::Other => {}
            Role::Wait { waits_for } => waits.push(Wait {
                line,
                slots: wait,
                waits_for,
            }),
            Role::Request { waited_at, slack } => loads.push(Load {
                line,
                waited_at,
                slack,
            }),
        }
    }
    let mut lists = serializer.serialize_map(Some(2))?;
    lists.serialize_entry("waits", &waits)?;
    lists.serialize_entry("loads", &loads)?;
    lists.end()
}
