//! The vertex that uses the matrix unit as a sliding window (SLIC), for groups of few channels.

use super::{
    Rows, Sums, Window, float_bit,
    rows::{RunCycles, runs},
};
use crate::{DataType, Estimates, Param, Target, helper, model};

/// The weights in a row of the window that slides.
pub const SLIC_WINDOW: u32 = 4;

/// A variant of the SLIC vertex. Its inputs are halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct Slic {
    /// The type of the partial sums.
    pub partials: DataType,
    /// The chains of conv units in use, 2 or 4.
    pub chains: u32,
    /// The groups in a grain: 1 of 4 channels, 2 of 2 channels, or 4, 8 or 16 of 1 channel.
    pub group_grain: u32,
    /// The distance between windows, 1 or 2.
    pub stride: u32,
}

#[helper]
impl Slic {
    /// The units take 4 groups at once, so a larger grain is several slices.
    const fn slices(self) -> u32 {
        require!(
            matches!(self.group_grain, 1 | 2 | 4 | 8 | 16),
            "a grain has 1, 2, 4, 8 or 16 groups"
        );
        self.group_grain.div_ceil(4)
    }

    /// With two chains and half partials, the outputs come in two halves that are merged at the end.
    const fn is_merged(self) -> bool {
        require!(
            self.chains == 2 || self.chains == 4,
            "the vertex uses 2 or 4 chains"
        );
        self.chains == 2 && self.partials == DataType::Half
    }

    const fn run(self, sums: Sums) -> RunCycles {
        require!(
            self.stride == 1 || self.stride == 2,
            "the stride must be 1 or 2"
        );
        let (float, merged) = (float_bit(self.partials), self.is_merged() as u32);
        let (single, short, long, pipelined) = if self.stride == 2 {
            (11, 11, 9, 3)
        } else if sums == Sums::Zeroed {
            (12, 13, 10, 5 + merged)
        } else {
            (12, 17, 10 + 3 * merged, 5 + merged)
        };
        let passes = 4 / self.chains;
        let entry = 10 + (sums == Sums::Zeroed) as u32 + 3 * float - merged;
        RunCycles {
            output: passes * self.stride,
            single: entry + passes * (single - float),
            short: entry + passes * (short - float),
            long: entry + passes * (long - float),
            pipelined,
        }
    }
}

/// The SLIC vertex, for `groups` grains that each have one grain of inputs and one of outputs.
#[model]
pub const fn slic(target: &Target, vertex: Slic, groups: u32, kernel: Window, rows: Rows) -> u64 {
    let (windows, slices) = (
        kernel.height * kernel.width.div_ceil(SLIC_WINDOW),
        vertex.slices(),
    );
    require!(
        groups > 0 && windows > 0,
        "there must be something to multiply"
    );
    // PopLibs loads weights for the first grain alone, and zeroes the first slice alone.
    let (loaded, zeroed) = if target.estimates == Estimates::Poplibs {
        (1, 1)
    } else {
        (groups, slices)
    };
    let (entry, per_group, per_window) = if vertex.is_merged() {
        (20, 18, 16)
    } else {
        (23, 21, 20)
    };

    cost!(entry, "supervisor");
    'load: for _ in 0..loaded {
        cost!(1 + 6 * (windows - 1), "branch");
        'window: for _ in 0..windows {
            cost!(if slices > 1 { 10 } else { per_window }, "overhead");
            'slice: for _ in 0..slices {
                cost!(if slices > 1 { 27 } else { 0 }, "overhead");
                slic_weights(target, vertex);
            }
        }
    }
    'group: for _ in 0..groups {
        cost!(per_group + if slices > 1 { 8 } else { 0 }, "overhead");
        'first_window: for _ in 0..zeroed {
            slic_workers(target, vertex, Sums::Zeroed, rows);
        }
        'later_window: for _ in 1..windows {
            'slice: for _ in 0..slices {
                slic_workers(target, vertex, Sums::Loaded, rows);
            }
        }
    }
}

/// Loads one window of weights for [`slic()`]. Workers spread them out first, unless they are one group's.
#[model]
pub const fn slic_weights(target: &Target, vertex: Slic) -> u64 {
    if vertex.group_grain == 1 {
        cost!(18, "supervisor");
    } else {
        cost!(21, "supervisor");
        #[barrel(target.workers)]
        'worker: {
            cost!(
                match vertex.group_grain {
                    2 => 12,
                    4 => 10,
                    _ => 11,
                },
                "spread"
            );
        }
    }
    cost!(16, "load");
}

/// The workers of [`slic()`], for one window of weights.
#[model]
pub const fn slic_workers(target: &Target, vertex: Slic, sums: Sums, rows: Rows) -> u64 {
    require!(rows.width > 0, "there must be something to multiply");
    #[barrel(target.workers)]
    'worker: {
        cost!(if vertex.is_merged() { 19 } else { 17 }, "entry");
        if vertex.slices() > 1 {
            cost!(4, "find the slice");
        }
        runs(target, rows, vertex.run(sums));
    }
    if vertex.is_merged() && sums == Sums::Zeroed {
        cost!(2 + 2 * (rows.count * rows.width), "merge");
    }
}
