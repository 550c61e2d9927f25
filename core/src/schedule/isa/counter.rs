//! The counters of memory requests, and what `s_waitcnt` asks of them.
//!
//! The facts are those of "Data Dependency Resolution" in AMD's MI200, MI300 and CDNA4 manuals.

use super::{Class, Operation, Traits};
use std::fmt;

/// A count of requests in flight. `expcnt` is left out: no load or store of these GPUs uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Counter {
    /// `vmcnt`.
    Vm,
    /// `lgkmcnt`.
    Lgkm,
}

impl Counter {
    pub const ALL: [Self; 2] = [Self::Vm, Self::Lgkm];

    /// The most that it can hold. A further request waits for room, so `s_waitcnt` with this value
    /// asks for nothing.
    pub const fn limit(self) -> u8 {
        match self {
            Self::Vm => 63,
            Self::Lgkm => 15,
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vm => "vmcnt",
            Self::Lgkm => "lgkmcnt",
        })
    }
}

/// A kind of request. Different kinds on one counter may overtake each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Request {
    /// Buffer, global, scratch and image instructions: loads, stores and loads into LDS alike.
    Vector,
    /// It goes to memory or to LDS by its address, and counts on both counters.
    Flat,
    Lds,
    Gds,
    Scalar,
    Message,
}

impl Request {
    /// Whether it raises this counter until it ends.
    pub const fn counts_on(self, counter: Counter) -> bool {
        match self {
            Self::Flat => true,
            Self::Vector => matches!(counter, Counter::Vm),
            Self::Lds | Self::Gds | Self::Scalar | Self::Message => {
                matches!(counter, Counter::Lgkm)
            }
        }
    }

    /// Whether requests of this kind end in the order of their issue. If not, only a count of 0
    /// shows that one has ended.
    pub const fn is_ordered(self) -> bool {
        !matches!(self, Self::Flat | Self::Scalar)
    }
}

impl Operation {
    /// The request that it makes, if any.
    #[inline]
    pub fn request(&self) -> Option<Request> {
        Some(match self.opcode.class {
            Class::VectorMemory if self.is(Traits::FLAT) => Request::Flat,
            Class::VectorMemory => Request::Vector,
            Class::Lds if self.is(Traits::GDS) => Request::Gds,
            Class::Lds => Request::Lds,
            Class::ScalarMemory => Request::Scalar,
            Class::Control if self.is(Traits::MESSAGE) => Request::Message,
            _ => return None,
        })
    }

    /// How many requests an `s_waitcnt` leaves in flight, if it waits on this counter at all.
    #[inline]
    pub fn waits_for(&self, counter: Counter) -> Option<u8> {
        let bits = self.immediate;
        let count = match counter {
            Counter::Vm => bits & 0xf | bits >> 14 << 4,
            Counter::Lgkm => bits >> 8 & 0xf,
        } as u8;
        (self.opcode.class == Class::Wait && count < counter.limit()).then_some(count)
    }
}
