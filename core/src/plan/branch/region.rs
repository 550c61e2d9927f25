//! Regions, which give each variable a range, and the queue in which they wait.

use super::kept::Keys;
use crate::plan::{Domain, relax::EXACT};
use std::{cmp::Reverse, collections::BinaryHeap};

/// The most bytes that regions may take while they wait in order of their bounds.
const MAX_QUEUE_BYTES: usize = 32 << 20;

/// A variable's range in a region: places in its domain, and the values there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub first: u64,
    pub last: u64,
    pub low: u64,
    pub high: u64,
}

impl Span {
    #[inline]
    pub fn of(domain: &Domain, first: u64, last: u64) -> Self {
        Self {
            first,
            last,
            low: domain.value(first),
            high: domain.value(last),
        }
    }

    pub fn whole(domain: &Domain) -> Self {
        Self::of(domain, 0, domain.last_index().unwrap_or(0))
    }

    /// One value, for a variable that is never cut.
    pub fn point(value: u64) -> Self {
        Self {
            first: 0,
            last: 0,
            low: value,
            high: value,
        }
    }

    #[inline]
    pub fn count(self) -> u64 {
        (self.last - self.first).saturating_add(1)
    }

    /// Its ends on the scale that ranges are compared and cut on, where 0 counts as a half.
    #[inline]
    fn sizes(self) -> [f64; 2] {
        [self.low, self.high].map(|it| ((it >> 1) as i64 as f64 * 2.0 + (it & 1) as f64).max(0.5))
    }

    /// The ratio of its ends.
    #[inline]
    pub fn width(self) -> f64 {
        let [low, high] = self.sizes();
        high / low
    }

    /// Cuts a range of several values at its geometric mean.
    #[inline]
    pub fn halves(self, domain: &Domain) -> [Self; 2] {
        let [low, high] = self.sizes();
        let mean = match self.high - self.low < self.low >> 8 {
            true => self.low.midpoint(self.high),
            false => ((low * high).sqrt() as u64).clamp(self.low, self.high - 1),
        };
        let middle = domain.last_within([self.first, self.last], mean);
        [
            Self::of(domain, self.first, middle),
            Self::of(domain, middle + 1, self.last),
        ]
    }

    /// What lies between two ends that a tape gave.
    #[inline]
    pub fn within(mut self, domain: &Domain, [low, high]: [f64; 2]) -> Option<Self> {
        let low = low.min(EXACT) as i64 as u64;
        let high = if high < EXACT {
            high as i64 as u64
        } else {
            u64::MAX
        };
        if low > self.high || high < self.low {
            return None;
        }
        if high < self.high {
            self.last = domain.last_within([self.first, self.last], high);
            self.high = domain.value(self.last);
        }
        if low > self.high {
            return None;
        } else if low > self.low {
            self.first = domain.last_within([self.first, self.last], low - 1) + 1;
            self.low = domain.value(self.first);
        }
        Some(self)
    }
}

/// Some candidates, and a lower bound on each of their objectives.
#[derive(Clone, Default)]
pub(crate) struct Region {
    pub spans: Vec<Span>,
    pub bounds: Keys,
}

impl Region {
    /// How many candidates it has, if the first so many spans are those of variables.
    pub fn candidates(&self, variables: usize) -> u64 {
        let counts = self.spans[..variables].iter().map(|it| it.count());
        counts.fold(1, u64::saturating_mul)
    }
}

/// Regions that wait. The least bound comes first, unless memory is short: then the newest does,
/// which keeps the queue from growing.
#[derive(Default)]
pub(super) struct Queue {
    /// The order of each region, and its slot.
    heap: BinaryHeap<Reverse<([u64; 3], u32)>>,
    stack: Vec<u32>,
    free: Vec<u32>,
    spans: Vec<Span>,
    bounds: Vec<u64>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.stack.clear();
        self.free.clear();
        self.spans.clear();
        self.bounds.clear();
    }

    /// `rank` orders regions whose bounds tie.
    pub fn push(&mut self, Region { spans, bounds }: &Region, rank: u64) {
        let slot = match self.free.pop() {
            Some(slot) => {
                self.spans[slot as usize * spans.len()..][..spans.len()].copy_from_slice(spans);
                self.bounds[slot as usize * bounds.len()..][..bounds.len()].copy_from_slice(bounds);
                slot
            }
            None => {
                self.spans.extend_from_slice(spans);
                self.bounds.extend_from_slice(bounds);
                (self.bounds.len() / bounds.len() - 1) as u32
            }
        };
        let bytes = size_of_val(&spans[..]) + size_of_val(&bounds[..]) + 32;
        if self.heap.len() * bytes < MAX_QUEUE_BYTES {
            let second = bounds.get(1).copied().unwrap_or(0);
            self.heap.push(Reverse(([bounds[0], second, rank], slot)));
        } else {
            self.stack.push(slot);
        }
    }

    /// Moves the next region into one of the same shape, if there is any.
    pub fn pop(&mut self, Region { spans, bounds }: &mut Region) -> bool {
        let Some(slot) = self.stack.pop().or_else(|| Some(self.heap.pop()?.0.1)) else {
            return false;
        };
        let (width, objectives) = (spans.len(), bounds.len());
        spans.copy_from_slice(&self.spans[slot as usize * width..][..width]);
        bounds.copy_from_slice(&self.bounds[slot as usize * objectives..][..objectives]);
        self.free.push(slot);
        true
    }

    /// The least bound on the first objective, if the regions wait in that order.
    pub fn least(&self) -> Option<u64> {
        self.heap
            .peek()
            .filter(|_| self.stack.is_empty())
            .map(|it| it.0.0[0])
    }

    /// The bounds of each region.
    pub fn bounds(&self, objectives: usize) -> impl Iterator<Item = &[u64]> {
        let slots = self.heap.iter().map(|it| &it.0.1).chain(&self.stack);
        slots.map(move |&slot| &self.bounds[slot as usize * objectives..][..objectives])
    }
}
