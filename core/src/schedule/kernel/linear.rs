//! A program timed from top to bottom.

use super::Timing;
use crate::schedule::{
    Gpu, MemorySystem, Occupancy, Prediction, Program, Run, UnknownOpcode,
    simulate::{Repeat, Simulation},
};
use serde::Serialize;

/// One run of a listing from top to bottom, in which no branch is taken.
#[derive(Serialize)]
pub struct Linear<'p> {
    #[serde(skip)]
    pub(super) program: &'p Program<'p>,
    /// The target.
    #[serde(flatten)]
    pub gpu: Gpu,
    /// What it was asked to assume.
    #[serde(flatten)]
    pub timing: Timing,
    /// The figures of memory that were used.
    pub memory: MemorySystem,
    /// That of the first function, whose waves are taken for the whole listing.
    pub occupancy: Option<Occupancy>,
    /// The time among the other waves.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// When each instruction issues in a wave that never waits, and what it would wait.
    #[serde(flatten)]
    pub run: Run,
    /// Opcodes that were taken as one slot of their unit.
    pub not_understood: Vec<UnknownOpcode>,
}

impl<'p> Linear<'p> {
    /// Times every instruction once.
    pub fn new(program: &'p Program<'p>, timing: Timing) -> Self {
        let (gpu, code) = (program.gpu(), program.instructions());
        let idle = || timing.observer.observer(gpu.arch);
        let memory = timing.memory.on(gpu.arch);
        let (residency, occupancy) =
            timing
                .waves
                .of_function(program, &program.functions[0], false);
        let prediction = Simulation::new(gpu.arch, code, Repeat::Once, residency, idle)
            .predict_with_range(memory);
        let mut run = Run::new(code, &mut idle());
        prediction.copy_waits(&mut run.instructions);
        run.wait = (prediction.predicted_slots.round() as u64).saturating_sub(run.slots);
        Self {
            program,
            gpu,
            timing,
            memory,
            occupancy,
            prediction,
            run,
            not_understood: program.unknown_opcodes(),
        }
    }
}
