//! A dataflow pipeline on an FPGA. Each stage unrolls two loops, and all share the DSPs and the block
//! RAMs. All figures are made up.

use cyclecast::{Param, model};

/// A convolution.
#[derive(Clone, Copy, Param)]
pub struct Stage {
    pub pixels: u32,
    pub inputs: u32,
    pub outputs: u32,
}

/// How far a stage unrolls its input and output channels.
#[derive(Clone, Copy, Param)]
pub struct Unroll {
    pub inputs: u32,
    pub outputs: u32,
}

/// One frame through one stage.
#[model]
pub const fn stage_cycles(stage: &Stage, unroll: &Unroll) -> u64 {
    let folds = stage.inputs.div_ceil(unroll.inputs) * stage.outputs.div_ceil(unroll.outputs);
    cost!(stage.pixels * folds + 12 + 2 * unroll.inputs.ilog2());
}

/// The time between frames, which the slowest stage sets.
#[model]
pub const fn interval(stages: &[Stage], unrolls: &[Unroll]) -> u64 {
    #[parallel]
    for i in 0..stages.len() {
        stage_cycles(&stages[i], &unrolls[i]);
    }
}

/// One frame through all stages.
#[model]
pub const fn latency(stages: &[Stage], unrolls: &[Unroll]) -> u64 {
    for i in 0..stages.len() {
        stage_cycles(&stages[i], &unrolls[i]);
    }
}

/// The multipliers. Two share a DSP.
#[model]
pub const fn dsps(unrolls: &[Unroll]) -> u64 {
    for unroll in unrolls {
        cost!(unroll.inputs * unroll.outputs.div_ceil(2) + 2);
    }
}

/// The block RAMs. Each output lane has its own, and one is 72 bits wide and 512 deep.
#[model]
pub const fn brams(stages: &[Stage], unrolls: &[Unroll]) -> u64 {
    for i in 0..stages.len() {
        let (stage, unroll) = (stages[i], unrolls[i]);
        let depth = stage.inputs.div_ceil(unroll.inputs) * stage.outputs.div_ceil(unroll.outputs);
        cost!(unroll.outputs * unroll.inputs.div_ceil(9) * depth.div_ceil(512));
    }
}
