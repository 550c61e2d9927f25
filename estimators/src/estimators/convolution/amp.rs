//! The vertices of the matrix unit (AMP), which multiplies by a block of weights that it holds.

use super::{
    Grains, Rows, Window, floats,
    rows::{RunCycles, runs},
};
use crate::{DataType, Param, Target, helper, model};

/// The bytes of weights that a conv unit holds.
const UNIT_BYTES: u32 = 32;

/// The width of the loads that fill the conv units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum WeightLoads {
    /// 64 bits, which is PopLibs' default.
    Narrow,
    /// 128 bits, from interleaved memory.
    Wide,
}

/// A variant of the AMP vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct Amp {
    /// The type of the inputs and the weights.
    pub input: DataType,
    /// The type of the partial sums.
    pub partials: DataType,
    /// The conv units in use, 8 or 16. Each computes an output channel.
    pub units: u32,
    /// The output channels in a grain, which the units cover in passes.
    pub output_grain: u32,
    /// How the weights are loaded.
    pub loads: WeightLoads,
}

#[helper]
impl Amp {
    const fn passes(self) -> u32 {
        require!(
            self.units == 8 || self.units == 16,
            "the vertices use 8 or 16 conv units"
        );
        require!(
            self.output_grain % self.units == 0,
            "a grain of outputs must be whole passes"
        );
        self.output_grain / self.units
    }

    /// Four rows of a kernel are shuffled on the way, which rules out wide loads.
    const fn load_cycles(self, rows: u32) -> u32 {
        let bytes = if self.loads == WeightLoads::Wide && rows != 4 {
            16
        } else {
            8
        };
        self.units * UNIT_BYTES / bytes
    }

    /// Whether an output of all units is 32 bytes or more. Those variants share a supervisor.
    const fn has_wide_outputs(self) -> bool {
        self.units == 16 || self.partials == DataType::Float
    }

    /// Whether the 1x1 worker keeps its state between runs, and zeroes as it multiplies.
    const fn is_streamlined(self) -> bool {
        self.input == DataType::Half && self.has_wide_outputs()
    }

    const fn pointwise_run(self) -> RunCycles {
        let (is_float, _) = floats(self.input, self.partials);
        let (output, single, short, long) = if is_float {
            (8, 39, 30, 22)
        } else if self.is_streamlined() {
            (4, 21, 26, 18)
        } else {
            (4, 35, 32, 29)
        };
        RunCycles {
            output,
            single,
            short,
            long,
            pipelined: 3,
        }
    }

    /// What a run of the 1x1 worker pays to zero its sums, or else to load them.
    const fn pointwise_start(self, sums: Sums, outputs: u32) -> u32 {
        if self.is_streamlined() {
            (sums == Sums::Loaded) as u32
        } else if sums == Sums::Zeroed {
            let per_output = if self.input == DataType::Float {
                self.units / 2
            } else {
                2
            };
            2 + per_output * outputs
        } else {
            0
        }
    }

    /// What the 1x1 workers take beyond the plain loop of the one with the most outputs.
    const fn pointwise_rest(self, target: &Target, sums: Sums, width: u32) -> u64 {
        let run = self.pointwise_run();
        let (most, fewest) = (width.div_ceil(target.workers), width / target.workers);
        let busiest = run.output * most + run.overhead(most) + self.pointwise_start(sums, most);
        let idlest = if fewest == 0 {
            0
        } else {
            run.output * fewest + run.overhead(fewest) + self.pointwise_start(sums, fewest)
        };
        // The first worker to finish has 14 more cycles to spend.
        let all =
            (target.workers * busiest.max(idlest)).max(target.workers * busiest.min(idlest) + 14);
        all.saturating_sub(target.workers * (run.long + run.output * most))
    }
}

/// What a vertex adds its products to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub enum Sums {
    /// Zeros, the first time that it visits an output.
    Zeroed,
    /// The partial sums so far.
    Loaded,
}

/// The AMP vertex for one weight and one row of `width` outputs. It needs no zeroing beforehand.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// use cyclecast::{DataType::Half, Target, estimators::*};
///
/// let amp = Amp { input: Half, partials: Half, units: 16, output_grain: 16, loads: WeightLoads::Narrow };
/// assert_eq!(amp_1x1(&Target::MK2, amp, Grains { groups: 1, inputs: 4, outputs: 1 }, 35), 1597);
/// ```
#[model]
pub const fn amp_1x1(target: &Target, amp: Amp, grains: Grains, width: u32) -> u64 {
    require!(
        grains.groups > 0 && grains.inputs > 0 && width > 0,
        "there must be something to multiply"
    );
    let wide = amp.has_wide_outputs() as u32;
    let state = if amp.is_streamlined() {
        target.workers
    } else {
        0
    };

    cost!(50 + 4 * state, "supervisor");
    'group: for _ in 0..grains.groups {
        cost!(12 + wide, "overhead");
        'input: for _ in 0..grains.inputs {
            cost!(11 + 3 * state, "overhead");
            'output: for _ in 0..grains.outputs {
                cost!(19 - wide, "overhead");
                'pass: for _ in 0..amp.passes() {
                    cost!(6 + amp.load_cycles(1), "load weights");
                    pointwise_loop(target, amp, width);
                }
            }
        }
        // The first grain of inputs takes another path through the same loops than the rest do.
        'first_input: for _ in 0..grains.outputs * amp.passes() {
            cost!(
                1 + amp.pointwise_rest(target, Sums::Zeroed, width),
                "zero and wait"
            );
        }
        'later_input: for _ in 1..grains.inputs {
            cost!(5 - wide + wide * grains.outputs, "overhead");
            'pass: for _ in 0..grains.outputs * amp.passes() {
                cost!(
                    amp.pointwise_rest(target, Sums::Loaded, width),
                    "load sums and wait"
                );
            }
        }
    }
}

/// The workers of [`amp_1x1()`], for one block of weights.
#[model]
pub const fn amp_1x1_workers(target: &Target, amp: Amp, sums: Sums, width: u32) -> u64 {
    require!(width > 0, "there must be something to multiply");
    pointwise_loop(target, amp, width);
    cost!(
        amp.pointwise_rest(target, sums, width),
        "start sums and wait"
    );
}

/// The plain loop of the 1x1 worker with the most outputs.
#[model]
const fn pointwise_loop(target: &Target, amp: Amp, width: u32) -> u64 {
    let run = amp.pointwise_run();
    #[barrel(target.workers)]
    'worker: {
        cost!(run.long, "fill and drain");
        #[split(target.workers)]
        'output: for _ in 0..width {
            cost!(run.output, "multiply");
        }
    }
}

/// The AMP vertex for any kernel, without the [zeroing](super::zero_outputs()) of its outputs.
///
/// If a grain has too few input channels to fill a conv unit, `stacked` rows of the kernel do so.
#[model]
pub const fn amp_nx1(
    target: &Target,
    amp: Amp,
    grains: Grains,
    kernel: Window,
    stacked: u32,
    rows: Rows,
) -> u64 {
    require!(
        grains.groups > 0 && grains.outputs > 0,
        "there must be something to multiply"
    );
    let (_, is_float) = floats(amp.input, amp.partials);

    cost!(104, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(if is_float { 18 } else { 19 }, "set up state");
    }
    'group: for _ in 0..grains.groups {
        cost!(17, "overhead");
        cost!(23 * grains.outputs, "start zeroing");
        'input: for _ in 0..grains.inputs {
            cost!(14, "overhead");
            'output: for _ in 0..grains.outputs {
                cost!(14, "overhead");
                amp_nx1_kernel(target, amp, kernel, stacked, rows);
            }
        }
    }
}

/// The loops of [`amp_nx1()`] over the kernel, for one grain of inputs and one of outputs.
#[model]
pub const fn amp_nx1_kernel(
    target: &Target,
    amp: Amp,
    kernel: Window,
    stacked: u32,
    rows: Rows,
) -> u64 {
    require!(
        matches!(stacked, 1 | 2 | 4),
        "1, 2 or 4 rows of a kernel are stacked"
    );
    require!(rows.width > 0, "there must be something to multiply");
    let (is_float, has_float_partials) = floats(amp.input, amp.partials);
    let run = if is_float {
        RunCycles {
            output: 8,
            single: 19,
            short: 22,
            long: 15,
            pipelined: 3,
        }
    } else {
        // Outputs of exactly 32 bytes need one more stride for a run of two.
        let stride = (amp.units == if has_float_partials { 8 } else { 16 }) as u32;
        RunCycles {
            output: 4,
            single: 19,
            short: 19 + stride,
            long: 16,
            pipelined: 3,
        }
    };
    let fastest = (0..target.workers)
        .map(|worker| run.of_worker(target, rows, worker))
        .min()
        .unwrap();
    // The first worker to finish has 9 more cycles to spend.
    let wait = (target.workers * fastest + 9)
        .saturating_sub(target.workers * run.of_slowest(target, rows));

    'kernel_row: for _ in 0..kernel.height.div_ceil(stacked) {
        cost!(14, "overhead");
        'kernel_column: for _ in 0..kernel.width {
            cost!(12, "overhead");
            'pass: for _ in 0..amp.passes() {
                cost!(amp.load_cycles(stacked), "load weights");
                cost!(
                    match stacked {
                        1 => 18,
                        2 => 49,
                        _ => 63,
                    },
                    "address weights"
                );
                #[barrel(target.workers)]
                'worker: {
                    cost!(if has_float_partials { 17 } else { 18 }, "entry");
                    runs(target, rows, run);
                }
                cost!(wait, "wait");
            }
        }
    }
}
