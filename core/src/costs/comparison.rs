//! Sets planned and measured costs side by side.

use super::{
    CostsError, Estimates, Options, Phase, Profile, Splits, Tiles,
    estimates::Planned,
    measure::{Measured, check_splits},
};
use serde::Serialize;
use std::collections::BTreeMap;

/// Planned against measured costs, for one pass in one view.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The text that chose the steps.
    pub pass: String,
    /// The tiles that the figures cover.
    pub tiles: Tiles,
    /// The serial splits that the phases' cycles cover.
    pub splits: Splits,
    /// The plan's tiles or, if it does not say, the most that a step used.
    pub tile_count: u64,
    /// The most tiles that a step of the profile lists, busy or not.
    pub profile_tiles: u64,
    /// The plan's serial splits.
    pub split_count: u64,
    /// Whether any step ran inside a loop over serial splits.
    pub split_loop_found: bool,
    /// Whether the profile says that it is made up.
    pub synthetic: bool,
    /// Time.
    pub cycles: Breakdown,
    /// Bytes. The measured total leaves out both casts, as PopLibs does.
    pub memory: Breakdown,
    /// The measured bytes of work lists, which no total includes.
    pub work_list_bytes: u64,
    /// The names of the steps that no rule matched.
    pub unmatched_steps: Vec<String>,
}

/// Cycles or bytes, by phase.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Breakdown {
    /// Every phase.
    pub phases: BTreeMap<Phase, Row>,
    /// The whole pass, over all serial splits.
    pub total: Row,
}

/// One cost on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Row {
    /// From the profile.
    pub measured: u64,
    /// From the planner, if it knows.
    pub planned: Option<u64>,
    /// Planned minus measured.
    pub difference: Option<i128>,
    /// The difference as a percentage of what was measured, unless that is 0.
    pub error_percent: Option<f64>,
    /// The difference as a percentage of the gap between the totals, unless they are equal.
    pub impact_percent: Option<f64>,
}

/// Compares the steps of one pass of a profile with what was planned for it.
pub fn compare(
    profile: &Profile,
    estimates: &Estimates,
    options: &Options,
) -> Result<Comparison, CostsError> {
    let (tile_count, split_count) = estimates.splits();
    let measured = Measured::of(profile, options, split_count)?;
    if estimates.states_splits() {
        check_splits(profile, options, split_count)?;
    }
    let tile_count = tile_count.unwrap_or(measured.tiles);
    let [cycles, bytes] = estimates.planned(options, tile_count)?;
    Ok(Comparison {
        pass: options.pass.clone(),
        tiles: options.tiles,
        splits: options.splits,
        tile_count,
        profile_tiles: measured.listed_tiles,
        split_count,
        split_loop_found: measured.any_in_split,
        synthetic: profile.synthetic,
        cycles: Breakdown::new(&cycles, measured.total_cycles, |phase| {
            measured.cycles(phase)
        }),
        memory: Breakdown::new(&bytes, measured.total_bytes()?, |phase| {
            measured.bytes(phase)
        }),
        work_list_bytes: measured.work_list_bytes(),
        unmatched_steps: measured.unmatched.into_iter().collect(),
    })
}

impl Comparison {
    /// The larger error of the two totals, in percent and without its sign.
    ///
    /// It is infinite if something was planned and nothing measured, and `None` if the planner
    /// knew neither total.
    pub fn worst_error_percent(&self) -> Option<f64> {
        let error = |total: Row| match total.difference? {
            0 => Some(0.0),
            _ => Some(total.error_percent.map_or(f64::INFINITY, f64::abs)),
        };
        [self.cycles.total, self.memory.total]
            .into_iter()
            .filter_map(error)
            .reduce(f64::max)
    }
}

impl Breakdown {
    fn new(planned: &Planned, measured_total: u64, measured: impl Fn(Phase) -> u64) -> Self {
        let gap = planned
            .total
            .map_or(0, |total| total.abs_diff(measured_total));
        let row = |phase| Row::new(measured(phase), planned.phases.get(&phase).copied(), gap);
        Self {
            phases: Phase::ALL.map(|phase| (phase, row(phase))).into(),
            total: Row::new(measured_total, planned.total, gap),
        }
    }
}

impl Row {
    fn new(measured: u64, planned: Option<u64>, gap: u64) -> Self {
        let difference = planned.map(|planned| i128::from(planned) - i128::from(measured));
        let percent_of = |whole: u64| {
            let difference = difference.filter(|_| whole > 0)?;
            Some(100.0 * difference as f64 / whole as f64)
        };
        Self {
            measured,
            planned,
            difference,
            error_percent: percent_of(measured),
            impact_percent: percent_of(gap),
        }
    }
}
