//! Ties the levels of a model to those of a trace: by label, else by name, else by position.

use crate::{
    description::{Level, LevelKind},
    interpret::{Breakdown, Part},
    trace::nest::Nest,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::iter::successors;

/// The levels of a trace, by what a model may call them.
pub(super) struct Directory {
    /// Each key holds whether the level is a loop, since a function may begin with one.
    by_label: FxHashMap<(bool, String), usize>,
    /// Nothing where several levels answer to a name.
    by_name: FxHashMap<(bool, String), Option<usize>>,
}

impl Directory {
    pub fn new(nest: &Nest) -> Self {
        let (mut by_label, mut by_name) = (FxHashMap::default(), FxHashMap::default());
        for (id, level) in nest.levels.iter().enumerate().skip(1) {
            // Its own name wins over another level's other spelling.
            by_label.insert((level.is_loop(), level.short_name.clone()), id);
            for label in level.labels() {
                by_label.entry((level.is_loop(), label)).or_insert(id);
            }
            by_name
                .entry((level.is_loop(), stem(&level.short_name)))
                .and_modify(|found| *found = None)
                .or_insert(Some(id));
        }
        Self { by_label, by_name }
    }

    /// The level that a model's `#[label]` names or, if it has none, that shares its name.
    pub fn find(&self, level: &Level) -> Option<usize> {
        let is_loop = match level.kind {
            LevelKind::Loop(_) => true,
            LevelKind::Block | LevelKind::Call(_) => false,
            LevelKind::Model | LevelKind::Site(_) => return None,
        };
        match &level.label {
            Some(label) => [is_loop, !is_loop]
                .into_iter()
                .find_map(|is_loop| self.by_label.get(&(is_loop, label.to_owned())).copied()),
            None => *self.by_name.get(&(is_loop, stem(&level.name)))?,
        }
    }
}

/// What `KyLoop`, `ky_loop` and `ky` have in common.
fn stem(name: &str) -> String {
    let letters = name.replace(|c: char| !c.is_alphanumeric(), "");
    letters.to_lowercase().replace("loop", "")
}

/// A loop of the model or of the trace that is not to be tied by position.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Omission {
    Part(usize),
    Level(usize),
}

/// For each part of a model, the level of the trace that it seems to stand for.
pub(super) fn matches(
    breakdown: &Breakdown,
    nest: &Nest,
    directory: &Directory,
    omitted: &[Omission],
) -> Vec<Option<usize>> {
    let parts = &breakdown.parts[..];
    let mut found = parts
        .iter()
        .map(|part| directory.find(part.level()))
        .collect_vec();
    found[0] = Some(0);
    let mut taken = vec![false; nest.levels.len()];
    found
        .iter()
        .flatten()
        .for_each(|&level| taken[level] = true);
    let part_loops = parts
        .iter()
        .enumerate()
        .map(|(id, part)| is_loop(part) && !omitted.contains(&Omission::Part(id)));
    let level_loops = nest
        .levels
        .iter()
        .enumerate()
        .map(|(id, level)| level.is_loop() && !omitted.contains(&Omission::Level(id)));
    let mut matcher = Matcher {
        parts,
        nest,
        found,
        taken,
        part_heights: heights(parts.iter().map(|part| part.parent).zip(part_loops.clone())),
        level_heights: heights(
            nest.levels
                .iter()
                .map(|level| level.parent)
                .zip(level_loops.clone()),
        ),
        part_loops: part_loops.collect(),
        level_loops: level_loops.collect(),
        has_barrel: parts.iter().any(|part| part.level().barrel),
    };
    for part in 0..parts.len() {
        if matcher.is_open_loop(part) {
            matcher.tie(part, matcher.loop_by_position(part));
        }
    }
    for (id, part) in parts.iter().enumerate() {
        if part.level().barrel && !is_loop(part) && matcher.is_open(id) {
            matcher.tie(id, matcher.function_by_position(id));
        }
    }
    matcher.found
}

/// Whether a part is a loop that a trace could show. A `#[parallel]` one over workers is none.
pub(super) fn is_loop(part: &Part) -> bool {
    matches!(part.level().kind, LevelKind::Loop(_)) && !part.level().parallel
}

/// The most loops on a way down from each level, given the parents of all and which are loops.
fn heights(levels: impl Iterator<Item = (Option<usize>, bool)>) -> Vec<usize> {
    let levels = levels.collect_vec();
    let mut heights = vec![0; levels.len()];
    for (id, &(parent, is_loop)) in levels.iter().enumerate().rev() {
        heights[id] += usize::from(is_loop);
        if let Some(parent) = parent {
            heights[parent] = heights[parent].max(heights[id]);
        }
    }
    heights
}

struct Matcher<'a> {
    parts: &'a [Part],
    nest: &'a Nest,
    found: Vec<Option<usize>>,
    taken: Vec<bool>,
    /// Which are loops that may be tied.
    part_loops: Vec<bool>,
    level_loops: Vec<bool>,
    part_heights: Vec<usize>,
    level_heights: Vec<usize>,
    /// A model with no barrel does not say which of its loops are the workers'.
    has_barrel: bool,
}

impl Matcher<'_> {
    fn tie(&mut self, part: usize, level: Option<usize>) {
        self.found[part] = level;
        level.into_iter().for_each(|level| self.taken[level] = true);
    }

    /// A label that the trace lacks is no reason to guess.
    fn is_open(&self, part: usize) -> bool {
        self.found[part].is_none() && self.parts[part].level().label.is_none()
    }

    fn is_open_loop(&self, part: usize) -> bool {
        self.is_open(part) && self.part_loops[part] && self.parts[part].iterations > 0
    }

    fn around(&self, part: usize) -> impl Iterator<Item = usize> {
        successors(self.parts[part].parent, |&outer| self.parts[outer].parent)
    }

    /// The parts inside one, which follow it.
    fn inside(&self, part: usize) -> impl Iterator<Item = usize> {
        (part + 1..self.parts.len())
            .take_while(move |&inner| self.parts[inner].parent >= Some(part))
    }

    /// The levels that are still free, and lie where a part does among those that are tied.
    fn candidates(&self, part: usize) -> impl Iterator<Item = usize> {
        let anchor = self.around(part).find_map(|outer| self.found[outer]);
        let tied_inside = self.inside(part).find_map(|inner| self.found[inner]);
        (0..self.nest.levels.len()).filter(move |&level| {
            !self.taken[level]
                && self.nest.outwards(level).find(|&outer| self.taken[outer]) == anchor
                && tied_inside.is_none_or(|inner| self.nest.outwards(inner).contains(&level))
        })
    }

    /// The same place among its siblings if they have the trace's shape, or else the most alike.
    fn loop_by_position(&self, part: usize) -> Option<usize> {
        let levels = &self.nest.levels;
        let on_workers = self.is_on_workers(part);
        let candidates = self.candidates(part).filter(|&level| {
            self.level_loops[level] && (levels[level].on_workers == on_workers || !self.has_barrel)
        });
        let candidates = candidates.collect_vec();
        let is_outermost = |level: usize| {
            let mut around = self.nest.outwards(level).skip(1);
            around.all(|outer| candidates.binary_search(&outer).is_err())
        };
        let outermost = candidates
            .iter()
            .copied()
            .filter(|&level| is_outermost(level));
        let heights = self
            .siblings_from(part)
            .map(|sibling| self.part_heights[sibling]);
        if heights.eq(outermost.clone().map(|level| self.level_heights[level])) {
            return outermost.min();
        }
        let Part {
            entries,
            iterations,
            ..
        } = self.parts[part];
        let likeness = |level: usize| {
            let same_trips = iterations.checked_mul(levels[level].entries.into())
                == entries.checked_mul(levels[level].iterations.into());
            let same_height = self.part_heights[part] == self.level_heights[level];
            (same_trips || same_height).then(|| (same_trips, is_outermost(level), same_height))
        };
        // Of equals, the last is the greatest.
        let rated = candidates
            .iter()
            .rev()
            .filter_map(|&level| Some((level, likeness(level)?)));
        rated
            .max_by_key(|&(_, likeness)| likeness)
            .map(|(level, _)| level)
    }

    /// An open loop and the later ones that lie in the same loop, on the same side.
    fn siblings_from(&self, part: usize) -> impl Iterator<Item = usize> {
        let home = move |part| {
            let outer = self
                .around(part)
                .find(|&outer| self.found[outer].is_some() || self.part_loops[outer]);
            (outer, self.is_on_workers(part))
        };
        (part..self.parts.len())
            .filter(move |&other| self.is_open_loop(other) && home(other) == home(part))
    }

    fn is_on_workers(&self, part: usize) -> bool {
        self.around(part)
            .chain([part])
            .any(|level| self.parts[level].level().barrel)
    }

    fn function_by_position(&self, part: usize) -> Option<usize> {
        let levels = &self.nest.levels;
        self.candidates(part).find(|&level| {
            !levels[level].is_loop() && levels[level].parent.is_some_and(|outer| self.taken[outer])
        })
    }
}
