//! Finds the loops that traced waves ran, how long each iteration took, and among which waves.

use super::{
    Measurement,
    rocprof::{Event, Wave},
};
use crate::{
    flow::{Forest, TooDeep},
    schedule::{Class, Error, Instruction},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Waves of one workgroup leave a barrier within this many clocks of each other.
const TOGETHER_CLOCKS: u64 = 8;

/// One wave's way from a loop's head back to it.
#[derive(Clone)]
pub(super) struct Iteration {
    pub wave: usize,
    pub events: Range<usize>,
    pub clocks: u64,
    /// The waves on its SIMD when it was half done, itself included.
    pub resident: u32,
    is_first: bool,
}

impl Measurement {
    /// For each loop, its typical iterations: those on the path that took the most time, with the
    /// usual number of waves. The first trip of each entry counts only if there are no others.
    pub(super) fn typical_iterations(&self) -> Result<Vec<Vec<Iteration>>, Error> {
        let mut successors = vec![Vec::new(); self.code.len()];
        for [from, to] in self
            .waves
            .iter()
            .flat_map(|wave| wave.events.array_windows())
        {
            if !successors[from.line].contains(&to.line) {
                successors[from.line].push(to.line);
            }
        }
        let entries = self
            .waves
            .iter()
            .map(|wave| wave.events[0].line)
            .collect_vec();
        let forest = Forest::find(&successors, &entries)
            .map_err(|TooDeep(line)| Error::TooDeep(self.code[line].index as u32))?;
        let mut loops = vec![Vec::new(); forest.loops.len()];
        for wave in 0..self.waves.len() {
            self.add_iterations(wave, &forest, &mut loops);
        }
        let loops = loops
            .into_iter()
            .filter(|iterations| !iterations.is_empty());
        Ok(loops.map(|iterations| self.typical(iterations)).collect())
    }

    /// The same for whole waves, as if each were an iteration.
    pub(super) fn typical_waves(&self) -> Vec<Iteration> {
        let whole = |wave: usize| self.iteration(wave, 0..self.waves[wave].events.len(), true);
        self.typical((0..self.waves.len()).map(whole).collect())
    }

    fn add_iterations(&self, wave: usize, forest: &Forest, loops: &mut [Vec<Iteration>]) {
        let around = |inner| std::iter::successors(inner, |&id: &usize| forest.loops[id].parent);
        // For each loop that the wave is in, where this trip began and whether it is the first.
        let mut open = vec![None; loops.len()];
        let mut before = None;
        for (at, event) in self.waves[wave].events.iter().enumerate() {
            let inner = forest.innermost[event.line];
            if inner != before {
                for left in around(before).take_while(|id| !around(inner).contains(id)) {
                    open[left] = None;
                }
                before = inner;
            }
            if let Some(id) = inner.filter(|&id| forest.loops[id].head == event.line) {
                if let Some((start, is_first)) = open[id] {
                    loops[id].push(self.iteration(wave, start..at, is_first));
                }
                open[id] = Some((at, open[id].is_none()));
            }
        }
    }

    fn iteration(&self, index: usize, events: Range<usize>, is_first: bool) -> Iteration {
        let wave = &self.waves[index];
        let start = wave.events[events.start].time;
        let end = wave
            .events
            .get(events.end)
            .map_or(wave.span().end, |next| next.time);
        Iteration {
            wave: index,
            events,
            clocks: end.saturating_sub(start),
            resident: self.neighbours(index, start.midpoint(end)).count() as u32,
            is_first,
        }
    }

    /// A wave, and the others that were on its SIMD at some time.
    fn neighbours(&self, index: usize, time: u64) -> impl Iterator<Item = &Wave> {
        let wave = &self.waves[index];
        let others = wave.overlapping.iter().map(|&other| &self.waves[other]);
        std::iter::once(wave).chain(others.filter(move |other| other.span().contains(&time)))
    }

    pub(super) fn events(&self, iteration: &Iteration) -> &[Event] {
        &self.waves[iteration.wave].events[iteration.events.clone()]
    }

    fn typical(&self, mut iterations: Vec<Iteration>) -> Vec<Iteration> {
        if iterations.iter().any(|iteration| !iteration.is_first) {
            iterations.retain(|iteration| !iteration.is_first);
        }
        let mut kinds = FxHashMap::<_, Vec<Iteration>>::default();
        for iteration in iterations {
            let path = self
                .events(&iteration)
                .iter()
                .map(|event| event.line)
                .collect_vec();
            kinds
                .entry((iteration.resident, path))
                .or_default()
                .push(iteration);
        }
        let weight =
            |kind: &Vec<Iteration>| (total_clocks(kind), kind[0].wave, kind[0].events.start);
        let mut chosen = kinds.into_values().max_by_key(weight).unwrap_or_default();
        chosen.sort_by_key(|iteration| iteration.clocks);
        chosen
    }

    /// How many waves of the SIMD left this iteration's barriers together, and by how many barriers
    /// some came later to its head. It is `None` if it has no barrier.
    pub(super) fn workgroup(
        &self,
        iteration: &Iteration,
        code: &[Option<Instruction>],
    ) -> Option<(u32, u8)> {
        let is_barrier =
            |event: &&Event| code[event.line].is_some_and(|it| it.class() == Class::Barrier);
        let events = self.events(iteration);
        let ends = events
            .iter()
            .filter(is_barrier)
            .map(Event::end)
            .collect_vec();
        let together = self
            .neighbours(iteration.wave, *ends.first()?)
            .filter(|wave| {
                let own = wave
                    .events
                    .iter()
                    .filter(is_barrier)
                    .map(Event::end)
                    .collect_vec();
                ends.iter().all(|&end| {
                    let next = own.partition_point(|&it| it.saturating_add(TOGETHER_CLOCKS) < end);
                    own.get(next)
                        .is_some_and(|it| it.abs_diff(end) <= TOGETHER_CLOCKS)
                })
            });
        let together = together.collect_vec();
        let passed = together.iter().filter_map(|wave| {
            let head = wave
                .events
                .iter()
                .position(|event| event.line == events[0].line)?;
            Some(wave.events[..head].iter().filter(is_barrier).count())
        });
        let (least, most) = passed.minmax().into_option()?;
        Some((
            together.len() as u32,
            u8::try_from(most - least).unwrap_or(0),
        ))
    }
}

pub(super) fn total_clocks(iterations: &[Iteration]) -> u128 {
    iterations
        .iter()
        .map(|iteration| u128::from(iteration.clocks))
        .sum()
}
