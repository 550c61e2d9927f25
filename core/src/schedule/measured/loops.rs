//! Sets the predicted time of each traced loop beside its measured time.

use super::{
    Comparison, Measurement,
    compare::{CLOCKS_PER_SLOT, measured_end, path},
    fit,
    iterations::{Iteration, total_clocks},
};
use crate::schedule::{
    Arch, Class, Error, Instruction, MemorySystem, Observer, Prediction, Residency, Timing,
    simulate::{Repeat, Simulation},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cmp::Reverse;

/// A loop of a trace, on the path round it that took the most time. Inner loops are written out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MeasuredLoop {
    /// The address of its head.
    pub address: u64,
    /// Whether this is all that a wave ran, as the trace has no loop.
    pub whole_wave: bool,
    /// The instructions on that path.
    pub instructions: usize,
    /// How many iterations were timed.
    pub iterations: usize,
    /// Their median.
    pub measured_slots: f64,
    /// Their lower and upper quartiles.
    pub quartiles: [f64; 2],
    /// By what fraction the prediction is above the median.
    pub error: f64,
    /// Its lines are the trace's own numbers for the instructions.
    #[serde(flatten)]
    pub prediction: Prediction,
}

/// What came of fitting the latency and the bandwidth of memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MemoryFit {
    /// The address of the loop that they were fitted to.
    pub address: u64,
    /// The figures before.
    pub before: MemorySystem,
    /// That loop's predicted slots with those.
    pub predicted_before: f64,
}

/// Where the figures of memory come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryFigures {
    /// The options, or else the target's defaults.
    AsGiven,
    /// The trace's main loop, starting from those.
    Fitted,
}

/// A loop, ready to simulate.
struct Traced<'a> {
    /// Shortest first.
    iterations: Vec<Iteration>,
    path: Vec<Instruction<'a>>,
    repeat: Repeat,
    residency: Residency,
}

impl Traced<'_> {
    fn quantile(&self, fraction: f64) -> f64 {
        let place = fraction * (self.iterations.len() - 1) as f64;
        let [low, high] =
            [place.floor(), place.ceil()].map(|at| self.iterations[at as usize].clocks as f64);
        (low + (high - low) * place.fract()) / CLOCKS_PER_SLOT
    }

    fn simulation(
        &self,
        arch: Arch,
        timing: Timing,
    ) -> Simulation<'_, impl Fn() -> Box<dyn Observer>> {
        let idle = move || Box::new(timing.observer.observer(arch)) as Box<dyn Observer>;
        Simulation::new(arch, &self.path, self.repeat, self.residency, idle)
    }
}

impl Measurement {
    /// [`Measurement::compare`] with a built-in observer, and the time of each loop too.
    ///
    /// The waves are those that the trace shows, unless `timing` gives others.
    pub fn compare_loops(
        &self,
        arch: Arch,
        timing: Timing,
        figures: MemoryFigures,
    ) -> Result<Comparison<'_>, Error> {
        let mut comparison = self.compare(arch, || timing.observer.observer(arch))?;
        let loops = self.traced_loops(&self.decode(arch)?, timing)?;
        let mut memory = timing.memory.on(arch);
        if figures == MemoryFigures::Fitted {
            let main = main_loop(&loops).ok_or_else(|| {
                Error::Measurement("memory cannot be fitted: no traced wave has a loop with a vector memory instruction".to_owned())
            })?;
            let simulation = main.simulation(arch, timing);
            comparison.fit = Some(MemoryFit {
                address: self.address(main),
                before: memory,
                predicted_before: simulation.slots(memory),
            });
            memory = fit::memory(
                memory,
                main.quantile(0.5),
                &self.step_slots(main),
                |trial| simulation.predict(trial),
            );
        }
        comparison.memory = Some(memory);
        comparison.loops = Vec::from_iter(loops.iter().map(|traced| {
            let prediction = traced.simulation(arch, timing).predict_with_range(memory);
            let measured_slots = traced.quantile(0.5);
            MeasuredLoop {
                address: self.address(traced),
                whole_wave: traced.repeat == Repeat::Once,
                instructions: traced.path.len(),
                iterations: traced.iterations.len(),
                measured_slots,
                quartiles: [0.25, 0.75].map(|fraction| traced.quantile(fraction)),
                error: prediction.predicted_slots / measured_slots.max(1.0) - 1.0,
                prediction,
            }
        }));
        self.add_predicted_waits(&mut comparison);
        Ok(comparison)
    }

    /// Gives each instruction its wait in the loop that took the most time among those that hold it.
    fn add_predicted_waits(&self, comparison: &mut Comparison) {
        let steps = comparison
            .loops
            .iter()
            .rev()
            .flat_map(|traced| &traced.prediction.steps);
        let by_line = FxHashMap::from_iter(steps.map(|step| (u64::from(step.at.line), step.wait)));
        let by_address = self
            .code
            .iter()
            .filter_map(|line| Some((line.address, *by_line.get(&line.index)?)));
        let by_address = FxHashMap::from_iter(by_address);
        for row in &mut comparison.instructions {
            row.predicted_wait_per_hit = by_address.get(&row.address).copied();
        }
    }

    fn address(&self, traced: &Traced) -> u64 {
        self.code[self.events(&traced.iterations[0])[0].line].address
    }

    /// The loops, with the one that took the most time first.
    fn traced_loops<'a>(
        &self,
        code: &[Option<Instruction<'a>>],
        timing: Timing,
    ) -> Result<Vec<Traced<'a>>, Error> {
        let (mut found, mut repeat) = (self.typical_iterations()?, Repeat::Forever);
        if found.is_empty() && !self.waves.is_empty() {
            (found, repeat) = (vec![self.typical_waves()], Repeat::Once);
        }
        found.sort_by_key(|iterations| Reverse(total_clocks(iterations)));
        let traced = found.into_iter().map(|iterations| {
            let middle = &iterations[iterations.len() / 2];
            let (together, stagger) = self.workgroup(middle, code).unzip();
            let events = &self.waves[middle.wave].events;
            Traced {
                path: path(code, events, middle.events.clone())
                    .map(|step| step.1)
                    .collect(),
                residency: timing
                    .waves
                    .of_trace(middle.resident, together, stagger.unwrap_or(0)),
                repeat,
                iterations,
            }
        });
        Ok(traced.filter(|traced| !traced.path.is_empty()).collect())
    }

    /// The mean time of each instruction of a loop's path, over the middle half of its iterations.
    fn step_slots(&self, traced: &Traced) -> Vec<f64> {
        let quarter = traced.iterations.len() / 4;
        let middle = &traced.iterations[quarter..traced.iterations.len() - quarter];
        let mut means = vec![0.0; traced.path.len()];
        for events in middle.iter().map(|iteration| self.events(iteration)) {
            let start = events[0].time as f64 / CLOCKS_PER_SLOT;
            let ends = events
                .iter()
                .zip(&traced.path)
                .map(|(event, step)| measured_end(event, step));
            for (mean, (before, end)) in means
                .iter_mut()
                .zip(std::iter::once(start).chain(ends).tuple_windows())
            {
                *mean += (end - before) / middle.len() as f64;
            }
        }
        means
    }
}

/// The loop to fit memory to. An outer loop counts the time of those inside it, so of the loops
/// that take at least half as long as the first, this is the one that ran most often.
fn main_loop<'l, 'a>(loops: &'l [Traced<'a>]) -> Option<&'l Traced<'a>> {
    let is_memory = |step: &Instruction| step.class() == Class::VectorMemory;
    let loops = loops
        .iter()
        .filter(|traced| traced.repeat == Repeat::Forever && traced.path.iter().any(is_memory));
    let most = total_clocks(&loops.clone().next()?.iterations);
    let large = loops.filter(|traced| 2 * total_clocks(&traced.iterations) >= most);
    large.max_by_key(|traced| traced.iterations.len())
}
