//! The loops of every function of a program.

use super::{Kernel, Options, Timing, Trips, timer};
use crate::schedule::{Class, Error, Gpu, MemorySystem, Observer, Program, UnknownOpcode};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

/// The loops of each function of a program, with their predicted time and their issue slots.
#[derive(Serialize)]
pub struct Analysis<'p> {
    #[serde(skip)]
    pub(crate) program: &'p Program<'p>,
    #[serde(skip)]
    pub(crate) trips: Trips,
    /// The target.
    #[serde(flatten)]
    pub gpu: Gpu,
    /// What it was asked to assume.
    #[serde(flatten)]
    pub timing: Timing,
    /// The figures of memory that were used.
    pub memory: MemorySystem,
    /// From top to bottom.
    #[serde(rename = "functions")]
    pub kernels: Vec<Kernel>,
    /// Opcodes that were taken as one slot of their unit.
    pub not_understood: Vec<UnknownOpcode>,
}

impl<'p> Analysis<'p> {
    /// Times every function with the built-in observers.
    pub fn new(program: &'p Program<'p>, options: &Options) -> Result<Self, Error> {
        Self::with_observer(program, options, || {
            options.timing.observer.observer(program.gpu().arch)
        })
    }

    /// The same with your own observer. `idle` makes one that has seen nothing yet, for each wave.
    pub fn with_observer<O: Observer>(
        program: &'p Program<'p>,
        options: &Options,
        idle: impl Fn() -> O,
    ) -> Result<Self, Error> {
        let is_branch = |line| {
            let code = program.instructions();
            let from = &code[code.partition_point(|each| each.line < line)..];
            let mut on_line = from.iter().take_while(|each| each.line == line);
            on_line.any(|each| each.class() == Class::Branch)
        };
        if let Some(&line) = options.directions.keys().find(|&&line| !is_branch(line)) {
            return Err(Error::NotABranch(line));
        }
        let kernel = |function| timer::time(program, function, options, &idle);
        let kernels: Vec<_> = program.functions.iter().map(kernel).try_collect()?;
        check_names(&kernels, &options.trips)?;
        Ok(Self {
            program,
            trips: options.trips.clone(),
            gpu: program.gpu(),
            timing: options.timing,
            memory: options.timing.memory.on(program.gpu().arch),
            kernels,
            not_understood: program.unknown_opcodes(),
        })
    }
}

fn check_names(kernels: &[Kernel], trips: &Trips) -> Result<(), Error> {
    const SHOWN: usize = 20;
    let loops = || {
        kernels
            .iter()
            .flat_map(|kernel| kernel.body.all_loops())
            .map(|(_, inner)| inner)
    };
    let keys: FxHashSet<_> = loops()
        .flat_map(|inner| Trips::keys(&inner.label, inner.line))
        .collect();
    let Some(name) = trips.names().find(|&name| !keys.contains(name)) else {
        return Ok(());
    };
    let mut known = loops()
        .take(SHOWN)
        .map(|inner| format!("{} (line {})", inner.label.escape_debug(), inner.line));
    let known = if keys.is_empty() {
        "none".to_owned()
    } else {
        known.join(", ")
    };
    Err(Error::UnknownLoop {
        name: name.clone(),
        known,
    })
}
