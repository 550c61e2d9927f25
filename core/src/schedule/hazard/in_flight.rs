//! The memory requests that may be in flight at one point of a program.
//!
//! Requests of an ordered kind end in order. So one that has `n` later ones of its kind behind it
//! has ended once its counter is down to `n`, whatever else the counter holds. That `n` is its age.
//! Where paths join, the least age counts. A counter cannot pass its limit, so a request of that
//! age has ended with no wait at all.

use crate::schedule::{
    Class, Registers,
    isa::{Counter, Operation, RegisterSet, Request, Traits},
};

/// What depends on the end of a request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Loads(Registers),
    WritesBack,
    /// Anything else that it does to memory. It is kept only to judge how strict waits are.
    Other,
}

/// The latest `s_waitcnt` that saw a request end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Awaited {
    pub position: u32,
    /// The largest count that would have done so.
    pub count: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Pending {
    /// Of the instruction that made the request.
    pub position: u32,
    pub effect: Effect,
    pub request: Request,
    pub counter: Counter,
    /// Always 0 for a kind that is not ordered.
    pub age: u8,
    pub awaited: Option<Awaited>,
}

impl Pending {
    /// One entry stands for all that agree in this.
    #[inline]
    fn key(&self) -> impl Ord + use<> {
        let wait = self.awaited.map(|awaited| awaited.position);
        (self.effect, self.request as u8, self.counter as u8, wait)
    }

    /// Becomes the worse of the two, which have one key. Tells whether that changed it.
    fn absorb(&mut self, other: &Self) -> bool {
        let mut changed = other.age < self.age;
        if changed {
            (self.age, self.position) = (other.age, other.position);
        }
        if let (Some(ours), Some(theirs)) = (&mut self.awaited, other.awaited) {
            changed |= theirs.count < ours.count;
            ours.count = ours.count.min(theirs.count);
        }
        changed
    }

    /// Whether an instruction must not start before it has ended.
    pub fn blocks(&self, operation: &Operation) -> bool {
        let Effect::Loads(loaded) = self.effect else {
            return self.effect == Effect::WritesBack && stores_to_memory(operation);
        };
        // A flat load that goes to memory takes the same way as the other vector requests.
        let way = match (self.request, self.counter) {
            (Request::Flat, Counter::Vm) => Request::Vector,
            (request, _) => request,
        };
        if operation.request() == Some(way) && way.is_ordered() {
            // Its own result arrives later, so it may overwrite this one or fill its other half.
            let read = match operation.is(Traits::STORE) {
                true => operation.inputs(),
                false => operation.sources(),
            };
            return read.iter().any(|operand| operand.overlaps(loaded));
        }
        (operation.reads().chain(operation.writes())).any(|operand| operand.overlaps(loaded))
    }
}

fn stores_to_memory(operation: &Operation) -> bool {
    operation.opcode.class == Class::VectorMemory
        && operation.is(Traits::STORE)
        && !operation.is(Traits::TO_LDS)
}

/// The most that any path has put into LDS. Addresses are not known, so a read is only sure to be
/// early while LDS holds nothing at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lds {
    Empty,
    /// The first load into it is in flight.
    Loading {
        age: u8,
        position: usize,
    },
    Filled,
}

/// What becomes of a request that a wait has seen end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ended {
    Forgotten,
    /// It stays until its first use, which shows what the wait was needed for.
    Kept,
}

#[derive(Clone)]
pub(super) struct InFlight {
    pending: Vec<Pending>,
    /// At least the registers of `pending`.
    loading: RegisterSet,
    /// Whether `pending` may block an instruction that names none of those.
    blocks_unnamed: bool,
    pub lds: Lds,
    ended: Ended,
}

impl InFlight {
    pub fn new(lds: Lds, ended: Ended) -> Self {
        Self {
            pending: Vec::new(),
            loading: RegisterSet::default(),
            blocks_unnamed: false,
            lds,
            ended,
        }
    }

    /// How many requests there are.
    pub fn len(&self) -> usize {
        self.pending.len()
    }

    /// A quick test, which is true if [`Pending::blocks`] is for any request.
    #[inline]
    pub fn may_block(&self, operation: &Operation) -> bool {
        self.blocks_unnamed || (operation.operands.iter()).any(|&each| self.loading.overlaps(each))
    }

    /// Drops the requests for which `is_done` holds.
    pub fn remove(&mut self, mut is_done: impl FnMut(&Pending) -> bool) {
        self.pending.retain(|each| !is_done(each));
        (self.loading, self.blocks_unnamed) = (RegisterSet::default(), false);
        for index in 0..self.pending.len() {
            self.note(self.pending[index].effect);
        }
    }

    #[inline]
    fn note(&mut self, effect: Effect) {
        match effect {
            Effect::Loads(registers) => {
                self.loading.insert(registers);
                self.blocks_unnamed |= registers.overlaps(Registers::IMPLIED);
            }
            Effect::WritesBack => self.blocks_unnamed = true,
            Effect::Other => {}
        }
    }

    /// Takes in the request that an instruction makes.
    pub fn issue(&mut self, position: usize, operation: &Operation, request: Request) {
        let effect = match operation.results() {
            [result, ..] => Effect::Loads(*result),
            [] if operation.is(Traits::WRITES_BACK) => Effect::WritesBack,
            [] => Effect::Other,
        };
        self.pending.retain_mut(|earlier| {
            let is_same_kind = earlier.request == request;
            earlier.age += u8::from(is_same_kind && request.is_ordered());
            let is_replaced = is_same_kind && earlier.effect == effect && earlier.awaited.is_none();
            !is_replaced && earlier.age < earlier.counter.limit()
        });
        if effect != Effect::Other || self.ended == Ended::Kept {
            let counters = Counter::ALL.into_iter();
            for counter in counters.filter(|&counter| request.counts_on(counter)) {
                self.pending.push(Pending {
                    position: position as u32,
                    effect,
                    request,
                    counter,
                    age: 0,
                    awaited: None,
                });
            }
            self.note(effect);
        }
        self.lds = match (self.lds, request) {
            (_, Request::Lds) if operation.results().is_empty() => Lds::Filled,
            (_, Request::Flat) if operation.is(Traits::STORE) => Lds::Filled,
            (Lds::Empty, _) if operation.is(Traits::TO_LDS) => Lds::Loading { age: 0, position },
            (Lds::Loading { age, position }, Request::Vector) => match age + 1 {
                age if age < Counter::Vm.limit() => Lds::Loading { age, position },
                _ => Lds::Filled,
            },
            (lds, _) => lds,
        };
    }

    /// Takes in the `s_waitcnt` at `position`.
    pub fn wait(&mut self, position: usize, operation: &Operation) {
        let counts = Counter::ALL.map(|counter| operation.waits_for(counter));
        let ends = |counter: Counter, age| counts[counter as usize].is_some_and(|most| most <= age);
        if matches!(self.lds, Lds::Loading { age, .. } if ends(Counter::Vm, age)) {
            self.lds = Lds::Filled;
        }
        if self.ended == Ended::Forgotten {
            return self.remove(|each| ends(each.counter, each.age));
        }
        let position = position as u32;
        for mut each in std::mem::take(&mut self.pending) {
            let count = counts[each.counter as usize];
            // One entry stands for all stores of a kind, and the older ones end here.
            if let Some(count) = count.filter(|&count| count > each.age)
                && each.effect == Effect::Other
                && each.awaited.is_none()
            {
                let awaited = Some(Awaited { position, count });
                self.pending.push(Pending {
                    age: count,
                    awaited,
                    ..each
                });
            }
            if ends(each.counter, each.age) {
                let count = each.age;
                each.awaited = Some(Awaited { position, count });
            }
            self.pending.push(each);
        }
        self.sort();
    }

    /// Puts the requests in the order of their keys, with one entry for each.
    pub fn sort(&mut self) {
        self.pending.sort_by_key(Pending::key);
        self.pending.dedup_by(|later, kept| {
            let is_same = later.key() == kept.key();
            if is_same {
                kept.absorb(later);
            }
            is_same
        });
    }

    /// Adds what another path leaves in flight. Both are sorted. Tells whether anything changed.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut changed = other.lds > self.lds;
        self.lds = self.lds.max(other.lds);
        let (known, mut at) = (self.pending.len(), 0);
        for new in &other.pending {
            let earlier = self.pending[at..known].iter();
            at += earlier.take_while(|each| each.key() < new.key()).count();
            if at < known && self.pending[at].key() == new.key() {
                changed |= self.pending[at].absorb(new);
            } else {
                self.pending.push(*new);
                self.note(new.effect);
            }
        }
        if self.pending.len() > known {
            self.sort();
            self.pending.shrink_to_fit();
            return true;
        }
        changed
    }
}
