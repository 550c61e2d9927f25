//! One tile's count of each step, small enough that a whole chip's counts stay in the cache.

use super::{
    record::HeadCount,
    steps::{Arrival, StepCount, StepId},
};
use crate::trace::Trips;
use rustc_hash::FxHashMap;
use std::{
    hint::select_unpredictable,
    mem::{replace, take},
};

const FIRST_SLOTS: usize = 64;
/// Heads with lower numbers need no search. Few traces have more.
const LISTED_HEADS: usize = 256;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Step 0 is a start, which is never counted, so it marks a free slot.
    step: StepId,
    lines: u16,
    overlap: u16,
}

/// A direct-mapped table of short counts, which spills into a map.
///
/// Where tiles run the same code, steps are few and each gets a slot of its own. Where they do not,
/// a tile's memory still follows only the steps that it takes.
pub(super) struct Counters {
    /// A power of two of them.
    slots: Box<[Slot]>,
    heads: Vec<Head>,
    rest: Box<Rest>,
}

#[derive(Default)]
struct Rest {
    used_slots: usize,
    spilled: FxHashMap<StepId, StepCount>,
    more_heads: FxHashMap<u32, Head>,
}

/// The entries into one loop by one context.
#[derive(Clone, Copy)]
struct Head {
    entries: u64,
    /// The trips of the entry under way, or 0 before the first.
    current: u64,
    /// The range of those before it.
    earlier: Trips,
}

impl Head {
    const UNENTERED: Self = Self {
        entries: 0,
        current: 0,
        earlier: Trips {
            min: u64::MAX,
            max: 0,
        },
    };

    #[inline]
    fn arrive(&mut self, repeats: bool) {
        if self.current == 0 {
            // If this is a repeat, the entry came before the node was known as a head.
            (self.entries, self.current) = (1, 1 + u64::from(repeats));
            return;
        }
        // No branch predicts a loop's last trip well.
        self.earlier.min =
            self.earlier
                .min
                .min(select_unpredictable(repeats, u64::MAX, self.current));
        self.earlier.max = self.earlier.max.max(self.current);
        self.current = select_unpredictable(repeats, self.current, 0) + 1;
        self.entries += u64::from(!repeats);
    }
}

impl Default for Counters {
    fn default() -> Self {
        Self {
            slots: [Slot::default(); FIRST_SLOTS].into(),
            heads: Vec::new(),
            rest: Box::default(),
        }
    }
}

impl Counters {
    /// Counts a line, unless its slot must first be [claimed](Self::claim).
    #[inline]
    pub fn add(&mut self, step: StepId, overlaps: bool) -> bool {
        let slot = self.slot(step);
        let fits = slot.step == step && slot.lines < u16::MAX;
        if fits {
            slot.lines += 1;
            slot.overlap += u16::from(overlaps);
        }
        fits
    }

    /// Counts a line in a fresh slot.
    pub fn claim(&mut self, step: StepId, overlaps: bool) {
        while ![0, step].contains(&self.slot(step).step) && self.slots.len() < 4 * self.len() {
            let doubled = vec![Slot::default(); 2 * self.slots.len()];
            for slot in replace(&mut self.slots, doubled.into())
                .iter()
                .filter(|slot| slot.step != 0)
            {
                *self.slot(slot.step) = *slot;
            }
        }
        match replace(
            self.slot(step),
            Slot {
                step,
                lines: 1,
                overlap: overlaps.into(),
            },
        ) {
            Slot { step: 0, .. } => self.rest.used_slots += 1,
            old => self.rest.spilled(old.step).add(old),
        }
    }

    /// Counts the cycles that a line took beyond its one.
    pub fn skip(&mut self, step: StepId, cycles: u64) {
        self.rest.spilled(step).skipped += cycles;
    }

    /// Counts an arrival at a loop's head.
    #[inline]
    pub fn arrive(&mut self, Arrival { head, repeats }: Arrival) {
        match self.heads.get_mut(head as usize) {
            Some(head) => head.arrive(repeats),
            None => self.unlisted_head(head).arrive(repeats),
        }
    }

    #[inline(never)]
    fn unlisted_head(&mut self, head: u32) -> &mut Head {
        if head as usize >= LISTED_HEADS {
            return self.rest.more_heads.entry(head).or_insert(Head::UNENTERED);
        }
        self.heads.resize(head as usize + 1, Head::UNENTERED);
        &mut self.heads[head as usize]
    }

    /// How many counts are held.
    pub fn len(&self) -> usize {
        self.rest.used_slots + self.rest.spilled.len()
    }

    /// Takes out all that was counted. A step may come twice.
    pub fn take(&mut self) -> (Vec<StepCount>, Vec<HeadCount>) {
        let Rest {
            used_slots,
            spilled,
            more_heads,
        } = take(&mut *self.rest);
        let slots = self
            .slots
            .iter_mut()
            .map(take)
            .filter(|slot| slot.step != 0);
        let steps = slots.map(|slot| StepCount {
            step: slot.step,
            lines: slot.lines.into(),
            overlap: slot.overlap.into(),
            skipped: 0,
        });
        let steps = steps.chain(spilled.into_values()).collect();
        let heads = (0..)
            .zip(self.heads.drain(..))
            .chain(more_heads)
            .filter(|(_, head)| head.entries > 0);
        let heads = heads.map(
            |(
                head,
                Head {
                    entries,
                    current,
                    earlier,
                },
            )| HeadCount {
                head,
                entries,
                trips: Trips::exactly(current).with(Some(earlier)),
            },
        );
        let heads = heads.collect();
        // Many short splits must not each pay for one long split's table.
        if self.slots.len() > 16 * used_slots {
            *self = Self::default();
        }
        (steps, heads)
    }

    #[inline]
    fn slot(&mut self, step: StepId) -> &mut Slot {
        &mut self.slots[step as usize & (self.slots.len() - 1)]
    }
}

impl Rest {
    fn spilled(&mut self, step: StepId) -> &mut StepCount {
        self.spilled.entry(step).or_insert(StepCount {
            step,
            lines: 0,
            overlap: 0,
            skipped: 0,
        })
    }
}

impl StepCount {
    fn add(&mut self, slot: Slot) {
        self.lines += u64::from(slot.lines);
        self.overlap += u64::from(slot.overlap);
    }
}
