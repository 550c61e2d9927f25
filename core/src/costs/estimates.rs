//! The planned side: PopLibs' estimates file, or the breakdown of one of our planners.

use super::{CostsError, Options, Phase, Rules, Splits, Tiles, error::add};
use crate::report::{Kind, Tree};
use serde::Deserialize;
use std::{collections::BTreeMap, num::NonZeroU64};

/// The name of the loop over serial splits, at the top of a planner's breakdown.
const SPLIT_LOOP: &str = "serial_split";

/// What a planner expected.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a comparison has only one")]
pub enum Estimates {
    /// The figures of PopLibs' convolution planner.
    Poplibs(PoplibsEstimates),
    /// The cost of a plan on its slowest tile, with levels named after phases.
    Breakdown {
        /// The tree of cycles. A loop named `serial_split` at its top runs once for each split.
        cycles: Tree,
        /// The tree of bytes.
        memory: Option<Tree>,
    },
}

/// The contents of a `PASS-plan-estimates.txt`. Every figure is for one tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PoplibsEstimates {
    /// The number of tiles.
    pub parallel_split: NonZeroU64,
    /// The number of serial splits.
    pub serial_split: NonZeroU64,
    /// Each phase. Those that run in the serial splits give the cycles of one split.
    pub phases: BTreeMap<Phase, Estimate>,
    /// The whole operation, over all splits.
    pub total: Estimate,
}

/// A planned cost. `None` is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Estimate {
    /// Its time.
    pub cycles: Option<u64>,
    /// Its memory.
    pub bytes: Option<u64>,
}

/// Planned cycles or bytes, in one view. A phase that is absent is unknown.
#[derive(Default)]
pub(super) struct Planned {
    pub phases: BTreeMap<Phase, u64>,
    pub total: Option<u64>,
}

impl Estimates {
    /// Reads PopLibs' estimates file, or a plan as JSON.
    pub fn parse(text: &str) -> Result<Self, CostsError> {
        #[derive(Deserialize)]
        struct Plan {
            breakdown: Option<Tree>,
            memory: Option<Tree>,
        }

        if !text.trim_start().starts_with('{') {
            return PoplibsEstimates::parse(text).map(Self::Poplibs);
        }
        let Plan { breakdown, memory } = serde_json::from_str(text)?;
        let cycles = breakdown.ok_or(CostsError::NoBreakdown)?;
        Ok(Self::Breakdown { cycles, memory })
    }

    /// The numbers of tiles, if the plan states it, and of serial splits.
    pub(super) fn splits(&self) -> (Option<u64>, u64) {
        match self {
            Self::Poplibs(plan) => (Some(plan.parallel_split.get()), plan.serial_split.get()),
            Self::Breakdown { cycles, .. } => (None, serial_splits(cycles).unwrap_or(1)),
        }
    }

    /// Whether the plan says how many serial splits there are. If not, it stands for the whole
    /// run, however that was split.
    pub(super) fn states_splits(&self) -> bool {
        match self {
            Self::Poplibs(_) => true,
            Self::Breakdown { cycles, .. } => serial_splits(cycles).is_some(),
        }
    }

    /// The planned cycles and bytes in the view that `options` ask for.
    pub(super) fn planned(
        &self,
        options: &Options,
        tiles: u64,
    ) -> Result<[Planned; 2], CostsError> {
        let [mut cycles, mut bytes] = match self {
            Self::Poplibs(plan) => [
                plan.column(|cost| cost.cycles),
                plan.column(|cost| cost.bytes),
            ],
            Self::Breakdown { cycles, memory } => {
                let bytes = memory.as_ref().map(|tree| by_phase(tree, &options.rules));
                [
                    by_phase(cycles, &options.rules)?,
                    bytes.transpose()?.unwrap_or_default(),
                ]
            }
        };
        let splits = self.splits().1;
        let repeated = cycles
            .phases
            .iter_mut()
            .filter(|(phase, _)| !phase.covers_all_splits())
            .map(|(_, cycles)| cycles);
        // PopLibs' file has the cycles of one split, and a breakdown those of all.
        match (self, options.splits == Splits::All) {
            (Self::Poplibs(_), true) => multiply(repeated, splits)?,
            (Self::Breakdown { .. }, false) => repeated.for_each(|cycles| *cycles /= splits),
            _ => {}
        }
        if options.tiles == Tiles::All {
            for planned in [&mut cycles, &mut bytes] {
                multiply(planned.phases.values_mut().chain(&mut planned.total), tiles)?;
            }
        }
        Ok([cycles, bytes])
    }
}

fn serial_splits(cycles: &Tree) -> Option<u64> {
    let is_split_loop = |level: &&Tree| level.kind == Kind::Loop && level.name == SPLIT_LOOP;
    let splits = cycles.children.iter().find(is_split_loop)?.iterations?;
    u64::try_from(splits).ok().filter(|&splits| splits > 0)
}

fn multiply<'a>(costs: impl Iterator<Item = &'a mut u64>, factor: u64) -> Result<(), CostsError> {
    for cost in costs {
        *cost = cost.checked_mul(factor).ok_or(CostsError::Overflow)?;
    }
    Ok(())
}

/// Gives each phase the outermost levels named after it. A profile cannot see inside a vertex, so
/// a `reduce` loop within `compute` stays compute.
fn by_phase(tree: &Tree, rules: &Rules) -> Result<Planned, CostsError> {
    let mut phases: BTreeMap<_, _> = Phase::ALL.map(|phase| (phase, 0)).into();
    let mut pending = vec![tree];
    while let Some(level) = pending.pop() {
        let (phase, cost) = match rules.level(&level.name) {
            Some(phase) => (phase, level.inclusive),
            None => {
                pending.extend(&level.children);
                (Phase::Unknown, level.own)
            }
        };
        add(phases.entry(phase).or_default(), cost)?;
    }
    Ok(Planned {
        phases,
        total: Some(tree.inclusive),
    })
}

impl PoplibsEstimates {
    fn parse(text: &str) -> Result<Self, CostsError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = Lines {
            lines: text.lines(),
            number: 0,
        };
        let [parallel_split, serial_split] =
            lines.pair("the parallel and serial splits, both above 0")?;
        let mut estimate = |name: &str| {
            let pair: [u64; 2] = lines.pair(&format!("the cycles and bytes of `{name}`"))?;
            let [cycles, bytes] = pair.map(|value| (value != u64::MAX).then_some(value));
            Ok::<_, CostsError>(Estimate { cycles, bytes })
        };
        let in_file = Phase::ALL
            .into_iter()
            .take_while(|&phase| phase <= Phase::OutputCast);
        let phases = in_file.map(|phase| Ok((phase, estimate(&phase.to_string())?)));
        let phases = phases.collect::<Result<_, CostsError>>()?;
        let total = estimate("total")?;
        match lines.next_filled() {
            None => Ok(Self {
                parallel_split,
                serial_split,
                phases,
                total,
            }),
            extra => Err(lines.error("nothing after the total", extra)),
        }
    }

    fn column(&self, pick: fn(&Estimate) -> Option<u64>) -> Planned {
        let known = self
            .phases
            .iter()
            .filter_map(|(&phase, cost)| Some((phase, pick(cost)?)));
        Planned {
            phases: known.collect(),
            total: pick(&self.total),
        }
    }
}

struct Lines<'a> {
    lines: std::str::Lines<'a>,
    number: usize,
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || c == ',' || c == ';')
        .filter(|field| !field.is_empty())
}

impl<'a> Lines<'a> {
    fn next_filled(&mut self) -> Option<&'a str> {
        loop {
            self.number += 1;
            let line = self.lines.next()?;
            if fields(line).next().is_some() {
                return Some(line);
            }
        }
    }

    fn pair<T: std::str::FromStr>(&mut self, expected: &str) -> Result<[T; 2], CostsError> {
        let line = self.next_filled();
        let mut values = fields(line.unwrap_or_default()).map(str::parse);
        match (values.next(), values.next(), values.next()) {
            (Some(Ok(first)), Some(Ok(second)), None) => Ok([first, second]),
            _ => Err(self.error(&format!("two whole numbers ({expected})"), line)),
        }
    }

    fn error(&self, expected: &str, found: Option<&str>) -> CostsError {
        let quote = |line: &str| format!("{:?}", line.chars().take(60).collect::<String>());
        CostsError::EstimatesLine {
            line: self.number,
            expected: expected.to_owned(),
            found: found.map_or_else(|| "the end of the file".to_owned(), quote),
        }
    }
}
