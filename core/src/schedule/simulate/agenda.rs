//! What is due in which slot.

use std::{cmp::Reverse, collections::BinaryHeap};

/// Nearly everything is due within this many slots, and then costs no search.
const NEAR: u64 = u64::BITS as u64;

/// A queue of up to 64 actors by time. A set of actors has a bit for each.
pub(super) struct Agenda {
    now: u64,
    /// The actors of each of the next slots, by the slot modulo [`NEAR`].
    near: [u64; NEAR as usize],
    /// A bit for each of those that has any.
    occupied: u64,
    far: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Agenda {
    pub fn new() -> Self {
        Self {
            now: 0,
            near: [0; _],
            occupied: 0,
            far: BinaryHeap::new(),
        }
    }

    /// Makes an actor due in a slot that is not in the past.
    #[inline]
    pub fn add(&mut self, slot: u64, actor: usize) {
        if slot - self.now < NEAR {
            self.near[(slot % NEAR) as usize] |= 1 << actor;
            self.occupied |= 1 << (slot % NEAR);
        } else {
            self.far.push(Reverse((slot, actor)));
        }
    }

    /// Moves on to the next slot in which any are due, and gives it with those actors.
    #[inline]
    pub fn next(&mut self) -> Option<(u64, u64)> {
        let ahead = self.occupied.rotate_right((self.now % NEAR) as u32);
        let near = match ahead {
            0 => u64::MAX,
            _ => self.now + u64::from(ahead.trailing_zeros()),
        };
        self.now = self.far.peek().map_or(near, |first| first.0.0.min(near));
        if self.now == u64::MAX {
            return None;
        }
        self.occupied &= !(1 << (self.now % NEAR));
        let mut due = std::mem::take(&mut self.near[(self.now % NEAR) as usize]);
        while let Some(&Reverse((slot, actor))) = self.far.peek()
            && slot == self.now
        {
            due |= 1 << actor;
            self.far.pop();
        }
        Some((self.now, due))
    }
}

/// The members of a set, lowest first.
#[inline]
pub(super) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn it_agrees_with_a_sorted_map() {
        let (mut agenda, mut plain) = (Agenda::new(), BTreeMap::<u64, u64>::new());
        let (mut seed, mut now) = (1_u64, 0);
        for step in 0..5000 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (slot, actor) = (now + (seed >> 33) % 150, (seed >> 58) as usize);
            agenda.add(slot, actor);
            *plain.entry(slot).or_default() |= 1 << actor;
            if step % 7 < 6 {
                let next = plain.pop_first();
                assert_eq!(agenda.next(), next);
                now = next.unwrap().0;
            }
        }
    }
}
