//! The requests of one wave on one counter.

/// One more than the widest counter can tell.
const REMEMBERED: usize = 64;

/// When a wave's latest requests end. They are counted off in the order that they began.
#[derive(Clone, Debug)]
pub(crate) struct InFlight {
    ends: [u64; REMEMBERED],
    issued: usize,
    depth: u8,
}

impl InFlight {
    /// No requests yet, and room for `depth` of them, which is taken as 1 to 64.
    pub fn new(depth: u8) -> Self {
        Self {
            ends: [0; _],
            issued: 0,
            depth: depth.clamp(1, REMEMBERED as u8),
        }
    }

    /// When no more than `count` requests are left.
    #[inline]
    pub fn down_to(&self, count: u8) -> u64 {
        let request = self.issued.checked_sub(usize::from(count) + 1);
        request.map_or(0, |request| self.ends[request % REMEMBERED])
    }

    /// When another request may begin.
    #[inline]
    pub fn has_room_at(&self) -> u64 {
        self.down_to(self.depth - 1)
    }

    /// Adds a request that ends at `end`, or else with the one before it.
    #[inline]
    pub fn push(&mut self, end: u64) {
        self.ends[self.issued % REMEMBERED] = end.max(self.down_to(0));
        self.issued += 1;
    }
}
