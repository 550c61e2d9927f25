//! Which waves share a compute unit: as the user says, or else as the kernel shows.

use super::occupancy::{MAX_WAVES, Needs, Occupancy, SIMDS};
use crate::schedule::{
    Class, Instruction, Program,
    asm::{Function, Resources},
    isa::Traits,
};
use serde::Serialize;

const LANES: u32 = 64;
/// The largest workgroup. Compilers also declare it for a kernel that sets no bound of its own.
const MAX_THREADS: u32 = 1024;

/// What the user knows of a launch. `None` leaves a figure to the kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WaveOptions {
    /// Waves resident on a SIMD, taken as 1 to 8.
    pub per_simd: Option<u32>,
    /// Waves in a workgroup, taken as 1 to 16.
    pub per_workgroup: Option<u32>,
    /// How many barriers half of a workgroup runs behind the other half.
    pub stagger: Option<u8>,
    /// All the LDS of a workgroup, with what is added at launch.
    pub lds_bytes: Option<u32>,
}

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The user gave it.
    Given,
    /// The kernel's declarations show it.
    Kernel,
    /// A thread trace shows it.
    Trace,
    /// Nothing shows it.
    Assumed,
}

/// The waves that are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Residency {
    /// On the fullest SIMD.
    pub waves_per_simd: u32,
    /// On the whole compute unit.
    pub resident_waves: u32,
    /// Where those two come from.
    pub waves_from: Source,
    /// How many meet at each barrier.
    pub workgroup_waves: u32,
    /// Where that comes from.
    pub workgroup_from: Source,
    /// How many barriers the second half of each workgroup runs behind the first.
    pub stagger: u8,
}

impl WaveOptions {
    /// The waves of a function, with its occupancy if the file declares its registers. A function
    /// that `staggers` its waves is assumed to have two of a workgroup on each SIMD.
    pub(crate) fn of_function(
        self,
        program: &Program,
        function: &Function,
        staggers: bool,
    ) -> (Residency, Option<Occupancy>) {
        let declared = program.resources(function.name);
        let code = &program.instructions()[function.range.clone()];
        let bound = declared.max_threads.filter(|&most| most < MAX_THREADS);
        let usual = match staggers && self.per_simd != Some(1) {
            true => 2 * SIMDS,
            false => SIMDS,
        };
        let workgroup = self.workgroup(match declared.required_threads.or(bound) {
            Some(threads) => (threads.div_ceil(LANES), Source::Kernel),
            None => (usual, Source::Assumed),
        });
        let needs = self.needs(declared, code, workgroup.0);
        let occupancy = needs.map(|needs| Occupancy::new(program.gpu().arch, needs));
        let waves = match &occupancy {
            Some(found) if found.workgroups > 0 => {
                let is_sure = found
                    .lds_bytes
                    .is_some_and(|bytes| bytes == 0 || workgroup.1 != Source::Assumed);
                let source = if is_sure {
                    Source::Kernel
                } else {
                    Source::Assumed
                };
                (found.workgroups * workgroup.0, source)
            }
            _ => (
                workgroup.0.max(SIMDS / workgroup.0 * workgroup.0),
                Source::Assumed,
            ),
        };
        (self.residency(waves, workgroup), occupancy)
    }

    /// The waves that a trace shows on each SIMD, of which `together` share a workgroup.
    pub(crate) fn of_trace(self, per_simd: u32, together: Option<u32>, stagger: u8) -> Residency {
        let workgroup = self.workgroup(match together {
            Some(together) => (together * SIMDS, Source::Trace),
            None => (SIMDS, Source::Assumed),
        });
        let waves = (per_simd.clamp(1, MAX_WAVES) * SIMDS, Source::Trace);
        Residency {
            stagger: self.stagger.unwrap_or(stagger),
            ..self.residency(waves, workgroup)
        }
    }

    fn workgroup(self, shown: (u32, Source)) -> (u32, Source) {
        let (waves, source) = self
            .per_workgroup
            .map_or(shown, |waves| (waves, Source::Given));
        (waves.clamp(1, MAX_THREADS / LANES), source)
    }

    fn residency(self, shown: (u32, Source), workgroup: (u32, Source)) -> Residency {
        let given = |per_simd: u32| (per_simd.clamp(1, MAX_WAVES) * SIMDS, Source::Given);
        let (resident_waves, waves_from) = self.per_simd.map_or(shown, given);
        Residency {
            waves_per_simd: resident_waves.div_ceil(SIMDS),
            resident_waves,
            waves_from,
            workgroup_waves: workgroup.0.min(resident_waves),
            workgroup_from: workgroup.1,
            stagger: self.stagger.unwrap_or(0),
        }
    }

    fn needs(self, declared: Resources, code: &[Instruction], waves: u32) -> Option<Needs> {
        let vgprs = declared.vgprs?;
        let fixed = declared.lds_bytes.unwrap_or(0);
        let is_set_at_launch = fixed == 0 && code.iter().any(takes_lds);
        Some(Needs {
            // Some hand-written metadata leaves the accumulators out.
            vgprs: vgprs.max(vgprs_used(code)),
            sgprs: declared.sgprs.unwrap_or(0),
            lds_bytes: self.lds_bytes.or((!is_set_at_launch).then_some(fixed)),
            workgroup_waves: waves,
        })
    }
}

/// Whether it needs LDS to be allocated. Those that only move data between lanes do not.
fn takes_lds(instruction: &Instruction) -> bool {
    let moves_lanes = || {
        let name = instruction.mnemonic().to_ascii_lowercase();
        name.contains("permute") || name.contains("swizzle")
    };
    instruction.operation.is(Traits::TO_LDS) || instruction.class() == Class::Lds && !moves_lanes()
}

/// Accumulators start after the vector registers, at a multiple of four.
fn vgprs_used(code: &[Instruction]) -> u32 {
    let operands = code.iter().flat_map(|each| each.operation.operands);
    let [vectors, accumulators] = operands
        .map(|operand| operand.vector_extent())
        .fold([0, 0], |[v, a], [next_v, next_a]| {
            [v.max(next_v), a.max(next_a)]
        });
    match accumulators {
        0 => vectors,
        _ => vectors.next_multiple_of(4) + accumulators,
    }
}
