//! What a run of the engine leaves behind.

use super::{Location, MemorySystem, work::Work};
use crate::schedule::Instruction;
use std::ops::Range;

/// The path that every wave follows, and which part of the run is timed.
///
/// A wave's instructions are counted from its first. It goes round the path from `start`.
pub(super) struct Course<'a> {
    pub path: &'a [Instruction<'a>],
    /// For each step of the path.
    pub work: Vec<Work>,
    /// For each step, its position in the program. Without them, that is the step itself.
    pub positions: Option<&'a [usize]>,
    pub start: usize,
    /// Whole rounds, from the path's first step.
    pub timed: Range<usize>,
    /// Where a wave ends. Until then it keeps competing with those that are still being timed.
    pub end: usize,
}

impl Course<'_> {
    pub fn location(&self, step: usize) -> Location {
        Location {
            line: self.path[step].line,
            position: self.positions.map_or(step, |positions| positions[step]),
        }
    }

    pub fn rounds(&self) -> usize {
        self.timed.len() / self.path.len()
    }

    /// The step of each instruction of a wave, from the one with this count.
    #[inline]
    pub fn steps_from(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let length = self.path.len();
        let first = (self.start + count) % length;
        std::iter::successors(Some(first), move |&step| {
            Some(if step + 1 == length { 0 } else { step + 1 })
        })
    }
}

/// One instruction of one wave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// When it issued.
    pub slot: u64,
    /// The slots before that in which something other than its wave's own rules held it up.
    pub wait: u32,
    /// For a request, the slots until it ends. For a wait, the counter that it waited for longest.
    /// For a barrier, the last wave to arrive.
    pub detail: u32,
}

/// Every instruction of every wave.
pub(super) struct Logs<'a> {
    pub course: &'a Course<'a>,
    pub memory: MemorySystem,
    pub waves: Vec<Vec<Record>>,
    /// The waves whose times are averaged.
    pub timed_waves: Range<usize>,
}

impl Logs<'_> {
    /// The slot in which a wave was ready for its instruction with this count.
    pub fn turn(&self, wave: usize, count: usize) -> u64 {
        count.checked_sub(1).map_or(0, |before| {
            let step = (self.course.start + before) % self.course.path.len();
            self.waves[wave][before].slot + u64::from(self.course.path[step].slots())
        })
    }

    /// How many times each step was timed.
    pub fn samples(&self) -> f64 {
        (self.timed_waves.len() * self.course.rounds()) as f64
    }
}
