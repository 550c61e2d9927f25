//! The time and the hazards of AMD GPU code, for gfx90a, gfx942 and gfx950.
//!
//! Time is counted in *slots* of 4 clocks, in each of which one wave may issue one instruction.
//! A matrix pass and a wait state are also one slot.
//!
//! - [`Program`] parses assembly.
//! - An [`Observer`] prices each instruction: [`Hardware`], [`RocRollerMfma`], [`RocRollerCoexec`],
//!   [`Hazards`], or your own.
//! - [`Analysis`] finds the loops and their steady state, and [`Linear`] ignores branches. Each
//!   loop has a [`Prediction`], from a simulation of the waves that its [`Occupancy`] allows.
//! - [`Difference`] compares two versions of a program.
//! - [`HazardCheck`] finds missing waits and wait states.
//! - [`Scheduler`] merges independent streams.
//! - [`Comparison`] sets predictions beside a rocprofv3 trace.
//!
//! ```
//! use cyclecast::schedule::{Analysis, Options, Program, Trips};
//!
//! let program = Program::parse(
//!     r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
//!     step:
//!         v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]
//!         v_mfma_f32_32x32x8_f16 a[16:31], v[0:1], v[4:5], a[16:31]
//!         s_cbranch_scc1 step
//!         s_endpgm"#,
//!     None,
//! )?;
//! let analysis = Analysis::new(&program, &Options::default())?;
//! let kernel = &analysis.kernels[0];
//! assert_eq!(kernel.body.loops[0].later.slots, 16);
//! assert_eq!(kernel.total(&Trips::from_iter([("step", 100)]))?.slots, 1 + 10 + 99 * 16);
//! # Ok::<(), cyclecast::schedule::Error>(())
//! ```

mod asm;
mod error;
mod hazard;
mod isa;
mod kernel;
mod measured;
mod observe;
mod priority;
mod simulate;

pub use asm::{Expansion, Included, Origin, Program, SourceLine, UnknownOpcode};
pub use error::Error;
pub use hazard::{
    Baseline, Hazard, HazardCheck, Hazards, Policy, Rule, Severity, StrictWait, Verdict,
};
pub use isa::{Arch, Class, Gpu, Instruction, Registers};
pub use kernel::{
    Analysis, AssumedBranch, Body, CauseTotal, Cost, Difference, Direction, Kernel, Linear, Loop,
    LoopChange, LoopVersion, Measure, Options, Profile, Timing, Trips,
};
pub use measured::{
    Accuracy, Comparison, MeasuredLoop, MeasuredRow, Measurement, MemoryFigures, MemoryFit,
};
pub use observe::{
    Cause, CostFunction, Hardware, Issue, IssueModel, Issued, Observer, RocRollerCoexec,
    RocRollerMfma, Run, Status,
};
pub use priority::{Memory, MemoryTimes, Merged, Queue, Scheduler, Step, Weights};
pub use simulate::{
    Excess, IdleGap, Limit, Location, MemoryOptions, MemoryPath, MemoryRange, MemorySystem,
    Occupancy, PathOptions, PredictedStep, Prediction, Residency, Resource, ResourceSlots, Role,
    Source, UnitUse, WaveOptions,
};
