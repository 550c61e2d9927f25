//! Pipeline-parallel training with uneven stages. Each stage takes some layers and some GPUs, and
//! may recompute its activations. All figures are made up.

use cyclecast::{Param, model};

/// One stage of the pipeline.
#[derive(Clone, Copy, Param)]
pub struct Stage {
    pub layers: u32,
    pub gpus: u32,
    /// How many of its layers recompute.
    pub recomputed: u32,
}

/// One micro-batch through a stage whose GPUs have a speed, and that holds so many in flight.
#[model]
pub const fn stage_time(stage: &Stage, speed: u32, in_flight: u64) -> u64 {
    require!(
        stage.recomputed <= stage.layers,
        "only its own layers can recompute"
    );
    let kept = 34 * (stage.layers - stage.recomputed) + 2 * stage.recomputed;
    require!(
        3600 * stage.layers + 25 * kept * in_flight <= 40_000 * stage.gpus,
        "a stage must fit its GPUs"
    );
    let passes = 3 * stage.layers + stage.recomputed;
    cost!(passes * (900_000_u64.div_ceil(speed * stage.gpus) + 150 * (stage.gpus - 1)));
}

/// The slowest stage.
#[model]
pub const fn slowest(speeds: &[u32], stages: &[Stage]) -> u64 {
    #[parallel]
    for i in 0..speeds.len() {
        stage_time(&stages[i], speeds[i], speeds.len() - i);
    }
}

/// The layers of all stages.
#[model]
pub const fn all_layers(stages: &[Stage]) -> u64 {
    for stage in stages {
        cost!(stage.layers);
    }
}

/// The GPUs of all stages.
#[model]
pub const fn all_gpus(stages: &[Stage]) -> u64 {
    for stage in stages {
        cost!(stage.gpus);
    }
}

/// One training step.
#[model]
pub const fn step(layers: u32, micro_batches: u32, speeds: &[u32], stages: &[Stage]) -> u64 {
    require!(all_layers(stages) == layers, "every layer needs a stage");
    cost!((micro_batches - 1) * slowest(speeds, stages), "steady");
    'fill: for i in 0..speeds.len() {
        stage_time(&stages[i], speeds[i], speeds.len() - i);
    }
}
