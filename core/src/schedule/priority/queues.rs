//! The memory queues by which rocRoller's scheduler spaces out requests.

use crate::schedule::{Instruction, Issue, Observer, Status, isa::Counter, observe::InFlight};

/// A queue of memory requests, which end in the order that they began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue {
    /// Slots from a request's issue to its end.
    pub slots: u32,
    /// How many may be in flight. It is taken as at least 1 and at most 64.
    pub depth: u8,
}

/// The two queues of a set of [`Weights`](super::Weights). They steer a merge, and predict no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryTimes {
    /// Buffer, global, flat and scratch instructions, which `vmcnt` counts.
    pub vmem: Queue,
    /// LDS and scalar memory instructions, which `lgkmcnt` counts.
    pub lds: Queue,
}

impl Default for MemoryTimes {
    /// Round guesses for the times, and queues as deep as the counters.
    fn default() -> Self {
        Self {
            vmem: Queue {
                slots: 150,
                depth: 63,
            },
            lds: Queue {
                slots: 20,
                depth: 15,
            },
        }
    }
}

/// Sets [`Status::wait`] for an `s_waitcnt`, and for a request that finds its queue full.
#[derive(Clone, Debug)]
pub struct Memory {
    /// Issue slots and waits so far.
    now: u64,
    /// For each counter, the slots of a request and those in flight.
    queues: [(u32, InFlight); 2],
}

impl Memory {
    /// Empty queues.
    pub fn new(times: MemoryTimes) -> Self {
        Self {
            now: 0,
            queues: [times.vmem, times.lds].map(|queue| (queue.slots, InFlight::new(queue.depth))),
        }
    }
}

impl Observer for Memory {
    fn peek(&self, instruction: &Instruction) -> Status {
        let operation = &instruction.operation;
        let ready = Counter::ALL.map(|counter| {
            let in_flight = &self.queues[counter as usize].1;
            match (operation.request(), operation.waits_for(counter)) {
                (Some(request), _) if request.counts_on(counter) => in_flight.has_room_at(),
                (_, Some(count)) => in_flight.down_to(count),
                _ => 0,
            }
        });
        Status {
            wait: ready[0].max(ready[1]).saturating_sub(self.now) as u32,
            ..Status::default()
        }
    }

    fn observe(&mut self, issue: &Issue) {
        self.now += u64::from(issue.delay().max(issue.status.wait));
        let request = issue.instruction.operation.request();
        for (counter, (slots, in_flight)) in Counter::ALL.into_iter().zip(&mut self.queues) {
            if request.is_some_and(|request| request.counts_on(counter)) {
                in_flight.push(self.now + u64::from(*slots));
            }
        }
        self.now += u64::from(issue.instruction.slots());
    }
}
