//! How many waves of a kernel fit on a SIMD. The sizes and granules are those of LLVM's AMDGPU
//! target. Unlike LLVM's figure, this counts only whole workgroups.

use crate::schedule::Arch;
use serde::Serialize;
use std::fmt;

/// The SIMDs of a compute unit.
pub(crate) const SIMDS: u32 = 4;
/// The most waves that a SIMD holds.
pub(crate) const MAX_WAVES: u32 = 8;
/// A SIMD's vector and accumulator registers for each lane, and how many are given out at once.
const VGPRS: (u32, u32) = (512, 8);
/// The same for its scalar registers.
const SGPRS: (u32, u32) = (800, 1);

/// The same for a compute unit's bytes of LDS.
const fn lds(arch: Arch) -> (u32, u32) {
    match arch {
        Arch::Gfx90a | Arch::Gfx942 => (64 << 10, 512),
        Arch::Gfx950 => (160 << 10, 1280),
    }
}

/// What a kernel may run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// The SIMD's room for 8 waves.
    WaveSlots,
    /// Vector and accumulator registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// Bytes of LDS.
    Lds,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WaveSlots => "wave slots",
            Self::Vgprs => "vector registers",
            Self::Sgprs => "scalar registers",
            Self::Lds => "bytes of LDS",
        })
    }
}

/// How much of a resource must go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Excess {
    /// The resource.
    pub resource: Limit,
    /// The most that may be used.
    pub at_most: u32,
    /// How far above that the kernel is.
    pub remove: u32,
}

/// The waves of a kernel that fit on a SIMD, and what keeps out another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Occupancy {
    /// On the fullest SIMD. It is 0 if not even one workgroup fits.
    pub waves_per_simd: u32,
    /// On the compute unit.
    pub workgroups: u32,
    /// What runs out first.
    pub limited_by: Limit,
    /// Vector and accumulator registers of a wave.
    pub vgprs: u32,
    /// Scalar registers of a wave.
    pub sgprs: u32,
    /// LDS of a workgroup. It is `None` if the size is only set at launch, and then limits nothing.
    pub lds_bytes: Option<u32>,
    /// The next larger number of waves that whole workgroups can make, if a SIMD has room for it.
    pub next_waves_per_simd: Option<u32>,
    /// All that must go to reach it.
    pub to_gain: Vec<Excess>,
}

/// What one kernel takes.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub vgprs: u32,
    pub sgprs: u32,
    pub lds_bytes: Option<u32>,
    pub workgroup_waves: u32,
}

impl Occupancy {
    pub(super) fn new(arch: Arch, needs: Needs) -> Self {
        let waves_of = |workgroups: u32| (workgroups * needs.workgroup_waves).div_ceil(SIMDS);
        let excess = |workgroups: u32| -> Vec<Excess> {
            let waves = waves_of(workgroups);
            let shares = [
                (Limit::Vgprs, needs.vgprs, VGPRS, waves),
                (Limit::Sgprs, needs.sgprs, SGPRS, waves),
                (
                    Limit::Lds,
                    needs.lds_bytes.unwrap_or(0),
                    lds(arch),
                    workgroups,
                ),
            ];
            let over = shares.map(|(resource, used, (all, granule), sharers)| {
                let at_most = all / sharers / granule * granule;
                (used > at_most).then(|| Excess {
                    resource,
                    at_most,
                    remove: used - at_most,
                })
            });
            over.into_iter().flatten().collect()
        };
        let most = SIMDS * MAX_WAVES / needs.workgroup_waves;
        let fitting = (1..=most).take_while(|&workgroups| excess(workgroups).is_empty());
        let workgroups = fitting.last().unwrap_or(0);
        let waves_per_simd = waves_of(workgroups);
        let next = (workgroups..=most).find(|&more| waves_of(more) > waves_per_simd);
        Self {
            waves_per_simd,
            workgroups,
            limited_by: match workgroups < most {
                true => excess(workgroups + 1)[0].resource,
                false => Limit::WaveSlots,
            },
            vgprs: needs.vgprs,
            sgprs: needs.sgprs,
            lds_bytes: needs.lds_bytes,
            next_waves_per_simd: next.map(waves_of),
            to_gain: next.map(excess).unwrap_or_default(),
        }
    }
}
