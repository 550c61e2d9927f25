//! What memory requests cost on each target. `docs/scheduling.md` gives each figure's source.

use crate::schedule::{Arch, isa::Counter};
use serde::Serialize;

/// The most that a compute unit's L1 cache can deliver.
pub(crate) const PEAK_BYTES_PER_CLOCK: u32 = 64;
/// A load that hits the L1 cache, as reloads of spilled registers did on MI325X.
const L1_HIT_SLOTS: u32 = 46;
/// A load from HBM under load. It is assumed, at about twice a load that hits the L2 cache.
const HBM_SLOTS: u32 = 250;

/// A path that all waves of a compute unit share. It serves requests in the order that they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct MemoryPath {
    /// The latency: slots from when the path has taken a request until a wait for it can end.
    pub slots: u32,
    /// The bandwidth.
    pub bytes_per_clock: u32,
    /// The slots of work that may queue for the path. Past that, a request cannot issue.
    pub backlog: u32,
    /// How many requests one wave may have in flight.
    pub depth: u8,
}

/// The two paths of a compute unit.
///
/// ```
/// use cyclecast::schedule::{Arch, MemorySystem};
///
/// assert_eq!(MemorySystem::of(Arch::Gfx942).lds.bytes_per_clock, 128);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct MemorySystem {
    /// Buffer, global, flat and scratch instructions.
    pub vmem: MemoryPath,
    /// LDS instructions. Scalar loads take its latency too.
    pub lds: MemoryPath,
}

impl MemorySystem {
    /// The defaults of a target. Nothing was measured on gfx90a, which has those of gfx942.
    pub const fn of(arch: Arch) -> Self {
        let (vmem_bandwidth, lds_slots, lds_bandwidth) = match arch {
            Arch::Gfx90a | Arch::Gfx942 => (36, 13, 128),
            Arch::Gfx950 => (48, 12, 256),
        };
        Self {
            vmem: MemoryPath {
                slots: 135,
                bytes_per_clock: vmem_bandwidth,
                backlog: 32,
                depth: Counter::Vm.limit(),
            },
            lds: MemoryPath {
                slots: lds_slots,
                bytes_per_clock: lds_bandwidth,
                backlog: 10,
                depth: Counter::Lgkm.limit(),
            },
        }
    }

    /// The same if every load hits the L1 cache.
    pub(super) fn fast(mut self) -> Self {
        self.vmem.slots = self.vmem.slots.min(L1_HIT_SLOTS);
        self.vmem.bytes_per_clock = self.vmem.bytes_per_clock.max(PEAK_BYTES_PER_CLOCK);
        self
    }

    /// The same if every load of every compute unit goes to HBM.
    pub(super) fn slow(mut self, arch: Arch) -> Self {
        // The peak bandwidth, over the compute units and their clock.
        let share = match arch {
            Arch::Gfx90a => 9,
            Arch::Gfx942 => 8,
            Arch::Gfx950 => 14,
        };
        self.vmem.slots = self.vmem.slots.max(HBM_SLOTS);
        self.vmem.bytes_per_clock = self.vmem.bytes_per_clock.min(share);
        self
    }
}

/// Changes to the figures of a [`MemoryPath`]. `None` keeps the target's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PathOptions {
    /// [`MemoryPath::slots`].
    pub slots: Option<u32>,
    /// [`MemoryPath::bytes_per_clock`], taken as at least 1.
    pub bytes_per_clock: Option<u32>,
    /// [`MemoryPath::backlog`].
    pub backlog: Option<u32>,
    /// [`MemoryPath::depth`], taken as 1 to 64.
    pub depth: Option<u8>,
}

impl PathOptions {
    fn over(self, default: MemoryPath) -> MemoryPath {
        let bytes_per_clock = self.bytes_per_clock.unwrap_or(default.bytes_per_clock);
        MemoryPath {
            slots: self.slots.unwrap_or(default.slots),
            bytes_per_clock: bytes_per_clock.max(1),
            backlog: self.backlog.unwrap_or(default.backlog),
            depth: self.depth.unwrap_or(default.depth),
        }
    }
}

/// Changes to a target's [`MemorySystem`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryOptions {
    /// For vector memory.
    pub vmem: PathOptions,
    /// For LDS.
    pub lds: PathOptions,
}

impl MemoryOptions {
    /// The target's defaults, with these changes.
    pub fn on(self, arch: Arch) -> MemorySystem {
        let default = MemorySystem::of(arch);
        MemorySystem {
            vmem: self.vmem.over(default.vmem),
            lds: self.lds.over(default.lds),
        }
    }
}
