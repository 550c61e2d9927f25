//! Charges the cycles and variables of a profile's steps to phases.

use super::{
    CostsError, Options, Phase, Profile, Rules, Splits, Tiles,
    error::add,
    phase::Lifetime,
    profile::{Program, ProgramKind, TileCycles, Variable},
};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Where a variable's bytes are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Charge {
    /// To a phase: summed over steps outside the serial splits, and reused within them.
    Phase(Phase),
    /// To a phase that the exchange prepares it for. Only the largest step counts.
    Peak(Phase),
    /// To the work lists, which no total includes.
    WorkList,
    /// Nowhere: it is always live, or another step counts it.
    Ignored,
}

/// One step of a profile, as the rules see it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step<'a> {
    /// The name of its program.
    pub name: &'a str,
    /// Its phase, or nothing if it does not count.
    pub phase: Option<Phase>,
    /// Whether it runs inside the serial splits.
    pub in_split: bool,
    /// Its cycles on the chosen tiles.
    pub cycles: u64,
    /// Its variables, if it counts.
    pub variables: Vec<StepVariable<'a>>,
}

/// A variable of a [`Step`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepVariable<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its size over all tiles.
    pub bytes: u64,
    /// Where it is counted.
    pub charge: Charge,
}

/// Lists every step of a profile in order, with its phase and variables.
pub fn steps<'a>(profile: &'a Profile, options: &Options) -> Result<Vec<Step<'a>>, CostsError> {
    let step = |&(index, cycles): &(usize, TileCycles)| {
        let program = &profile.programs[index];
        let phase = phase_of(program, options);
        let variables = phase.map(|phase| charged(program, phase, &options.rules).collect());
        Ok(Step {
            name: &program.name,
            phase,
            in_split: program.in_split,
            cycles: cycles_on(options.tiles, cycles)?,
            variables: variables.unwrap_or_default(),
        })
    };
    profile.steps.iter().map(step).collect()
}

/// Checks that a profile ran as many serial splits as were planned.
///
/// Each split runs the computing step once. PopLibs puts a shorter last split after the loop, where
/// it may be another program of the same name.
pub(super) fn check_splits(
    profile: &Profile,
    options: &Options,
    planned: u64,
) -> Result<(), CostsError> {
    let runs = profile.steps.iter().map(|&(index, _)| index).counts();
    let ran = runs
        .iter()
        .map(|(&index, &count)| (&profile.programs[index], count as u64));
    let counted = ran
        .filter_map(|(program, count)| Some((program, phase_of(program, options)?, count)))
        .collect_vec();
    let typical = counted.iter().max_by_key(|&&(program, phase, count)| {
        (
            program.in_split,
            phase == Phase::Compute,
            count,
            &program.name,
        )
    });
    let Some(&(typical, _, measured)) = typical else {
        return Ok(());
    };
    let namesakes = counted
        .iter()
        .filter(|(program, ..)| program.name == typical.name);
    let with_namesakes: u64 = namesakes.map(|&(.., count)| count).sum();
    match [measured, with_namesakes].contains(&planned) {
        true => Ok(()),
        false => Err(CostsError::SplitCount { planned, measured }),
    }
}

fn phase_of(program: &Program, options: &Options) -> Option<Phase> {
    let in_pass = program.name.contains(&options.pass);
    in_pass.then(|| options.rules.step(&program.name, program.in_split))?
}

fn cycles_on(tiles: Tiles, cycles: TileCycles) -> Result<u64, CostsError> {
    match tiles {
        Tiles::Slowest => Ok(cycles.slowest),
        Tiles::All => cycles.sum.try_into().map_err(|_| CostsError::Overflow),
    }
}

fn charged<'a>(
    program: &'a Program,
    phase: Phase,
    rules: &Rules,
) -> impl Iterator<Item = StepVariable<'a>> {
    let buffers = rules.exchange_step(&program.name, program.in_split);
    let charge = move |Variable {
                           name, always_live, ..
                       }: &Variable| {
        match (
            program.kind,
            rules.exchange_variable(name, program.in_split),
        ) {
            (ProgramKind::DoExchange, Some(prepared)) => Charge::Peak(prepared),
            (ProgramKind::DoExchange, None) if !always_live || rules.is_message(name) => {
                Charge::Phase(buffers)
            }
            (ProgramKind::OnTileExecute, _) if rules.is_work_list(name) => Charge::WorkList,
            (ProgramKind::OnTileExecute, None) if !rules.is_ignored(name) => Charge::Phase(phase),
            _ => Charge::Ignored,
        }
    };
    program.vars.iter().map(move |variable| StepVariable {
        name: &variable.name,
        bytes: variable.bytes,
        charge: charge(variable),
    })
}

/// A program's phase and its bytes by charge, worked out once however often it runs.
struct Account {
    phase: Phase,
    bytes: BTreeMap<Charge, u64>,
}

impl Account {
    fn of(program: &Program, options: &Options) -> Result<Option<Self>, CostsError> {
        let Some(phase) = phase_of(program, options) else {
            return Ok(None);
        };
        let mut bytes = BTreeMap::new();
        for variable in charged(program, phase, &options.rules) {
            add(bytes.entry(variable.charge).or_default(), variable.bytes)?;
        }
        Ok(Some(Self { phase, bytes }))
    }
}

/// A sum over steps, with those of the serial splits apart.
#[derive(Clone, Copy, Default)]
struct Tally {
    all: u64,
    in_split: u64,
}

impl Tally {
    fn add(&mut self, cost: u64, in_split: bool) -> Result<(), CostsError> {
        add(&mut self.all, cost)?;
        add(&mut self.in_split, if in_split { cost } else { 0 })
    }

    fn per_split(self, splits: u64) -> u64 {
        self.all - self.in_split + self.in_split / splits
    }
}

/// The measured costs of a pass.
#[derive(Default)]
pub(super) struct Measured {
    cycles: BTreeMap<Phase, Tally>,
    bytes: BTreeMap<Phase, u64>,
    work_lists: Tally,
    /// What cycles inside the serial splits are divided by.
    divisor: u64,
    pub total_cycles: u64,
    /// The most tiles that any step used.
    pub tiles: u64,
    /// The most tiles that any step lists, busy or not.
    pub listed_tiles: u64,
    pub any_in_split: bool,
    pub unmatched: BTreeSet<String>,
}

impl Measured {
    pub fn of(
        profile: &Profile,
        options: &Options,
        serial_splits: u64,
    ) -> Result<Self, CostsError> {
        let accounts = profile
            .programs
            .iter()
            .map(|program| Account::of(program, options));
        let accounts: Vec<_> = accounts.collect::<Result<_, _>>()?;
        let divisor = if options.splits == Splits::One {
            serial_splits
        } else {
            1
        };
        let mut measured = Self {
            divisor,
            ..Self::default()
        };
        for &(index, cycles) in &profile.steps {
            if let Some(account) = &accounts[index] {
                let program = &profile.programs[index];
                measured.add_cycles(program, account.phase, cycles_on(options.tiles, cycles)?)?;
                let sharers = if options.tiles == Tiles::All {
                    1
                } else {
                    cycles.tiles
                };
                for (&charge, bytes) in &account.bytes {
                    measured.add_bytes(charge, bytes / sharers, program.in_split)?;
                }
                measured.tiles = measured.tiles.max(cycles.tiles);
                measured.listed_tiles = measured.listed_tiles.max(cycles.listed);
            }
        }
        match measured.cycles.is_empty() {
            true => Err(CostsError::NoSteps(options.pass.clone())),
            false => Ok(measured),
        }
    }

    fn add_cycles(
        &mut self,
        program: &Program,
        phase: Phase,
        cycles: u64,
    ) -> Result<(), CostsError> {
        if phase == Phase::Unknown && !self.unmatched.contains(&program.name) {
            self.unmatched.insert(program.name.clone());
        }
        self.any_in_split |= program.in_split;
        add(&mut self.total_cycles, cycles)?;
        self.cycles
            .entry(phase)
            .or_default()
            .add(cycles, program.in_split)
    }

    fn add_bytes(&mut self, charge: Charge, bytes: u64, in_split: bool) -> Result<(), CostsError> {
        match charge {
            Charge::Phase(phase) if !in_split => add(self.bytes.entry(phase).or_default(), bytes)?,
            Charge::Phase(phase) | Charge::Peak(phase) => {
                let held = self.bytes.entry(phase).or_default();
                *held = bytes.max(*held);
            }
            Charge::WorkList => self.work_lists.add(bytes, in_split)?,
            Charge::Ignored => {}
        }
        Ok(())
    }

    /// A phase's cycles, over the same splits as its estimate.
    pub fn cycles(&self, phase: Phase) -> u64 {
        let tally = self.cycles.get(&phase).copied().unwrap_or_default();
        tally.per_split(if phase.covers_all_splits() {
            1
        } else {
            self.divisor
        })
    }

    pub fn bytes(&self, phase: Phase) -> u64 {
        self.bytes.get(&phase).copied().unwrap_or(0)
    }

    pub fn work_list_bytes(&self) -> u64 {
        self.work_lists.per_split(self.divisor)
    }

    pub fn total_bytes(&self) -> Result<u64, CostsError> {
        let living = |lifetime| {
            let phases = self
                .bytes
                .iter()
                .filter(move |(phase, _)| phase.lifetime() == lifetime);
            phases.map(|(_, &bytes)| bytes)
        };
        let peak = living(Lifetime::Temporary).max().unwrap_or(0);
        living(Lifetime::Lasting)
            .try_fold(peak, u64::checked_add)
            .ok_or(CostsError::Overflow)
    }
}
