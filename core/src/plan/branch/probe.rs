//! Tries cuts of a region along many variables at once, and picks the one that helps most.
//!
//! Each variable's range is cut into slices, and each slice is bounded in a lane of its own, with
//! the other variables as they are. That gives three things. A slice that is ruled out narrows its
//! variable. The least bound of a variable's slices holds for the whole region. And the variable
//! whose slices come nearest to being ruled out is the one to branch on, unless others have often
//! ruled out whole regions by themselves: the search learns that those should be cut early.

use super::{
    kept::{Kept, Keys},
    region::{Region, Span},
    task::{Scale, Task},
};
use crate::plan::{
    graph::End::{High, Low},
    relax::{LANES, Lanes, Relaxation, integer},
};
use smallvec::SmallVec;
use std::ops::Range;

/// The most slices that one region is tried in. Variables that have not helped of late wait.
const MAX_SLICES: u64 = 3 * LANES as u64;
/// What a variable that has not helped is taken to gain, so that it is still tried now and then.
const LEAST_GAIN: f64 = 0.02;
/// How much of a record the newest gain makes up, and the newest failure.
const GAIN_RATE: f64 = 1.0 / 8.0;
const FAILURE_RATE: f64 = 1.0 / 50.0;
/// What it counts for, beside closing the whole gap, that a variable rules out every region. Such a
/// variable shows no gain until late, and should have been cut early.
const BLAME: f64 = 3.0;
/// The same for being an enum or a boolean, whose value decides which conditions hold at all.
const NOMINAL: f64 = 0.3;
/// The most variants of an enum that are each tried on their own.
const MAX_VARIANTS: u64 = 8;

#[derive(Clone, Copy)]
struct Slice {
    axis: usize,
    span: Span,
    is_alive: bool,
}

/// A variable that is being tried.
struct Trial {
    axis: usize,
    /// How many slices it is cut into, at most.
    parts: u64,
    priority: f64,
    slices: Range<usize>,
}

pub(super) struct Probe {
    scales: SmallVec<[Scale; 4]>,
    trials: Vec<Trial>,
    slices: Vec<Slice>,
    /// The bounds of each slice, end to end.
    bounds: Vec<u64>,
    /// For each run, what the conditions leave of each axis.
    narrowed: Vec<[Lanes; 2]>,
    /// How much of the gap a cut of each axis has closed of late, from 0 to 1.
    gains: Vec<f64>,
    /// How often each axis has been the one to rule a region out, of late, from 0 to 1.
    failures: Vec<f64>,
    /// The slices to branch into, the most promising first.
    chosen: SmallVec<[usize; LANES]>,
    /// Whether the region lost so much that it is better tried again than cut.
    pub has_shrunk: bool,
}

impl Probe {
    pub fn new(task: &Task) -> Self {
        Self {
            scales: task.scales().collect(),
            trials: Vec::with_capacity(task.axes.len()),
            slices: Vec::with_capacity(2 * LANES),
            bounds: Vec::with_capacity(4 * LANES),
            narrowed: Vec::new(),
            gains: vec![1.0; task.axes.len()],
            failures: vec![0.0; task.axes.len()],
            chosen: SmallVec::new(),
            has_shrunk: false,
        }
    }

    /// Tries the cuts of a region of several candidates, and narrows it. It gives how many runs of
    /// the tape that took, and how many children the region has.
    pub fn run(
        &mut self,
        task: &Task,
        relaxation: &mut Relaxation,
        kept: &Kept,
        region: &mut Region,
    ) -> (usize, usize) {
        self.cut(task, region);
        self.bounds.clear();
        self.narrowed.clear();
        self.chosen.clear();
        self.has_shrunk = false;
        let runs = self.slices.len().div_ceil(LANES);
        for run in 0..runs {
            self.bound(task, relaxation, kept, region, run * LANES);
        }
        if self.narrow(task, kept, region) {
            self.choose(task, kept, region);
        } else {
            self.blame();
        }
        (runs, self.chosen.len())
    }

    /// Halves the most promising variables, and cuts them finer while there are lanes to spare.
    fn cut(&mut self, task: &Task, region: &Region) {
        self.trials.clear();
        for (axis, span) in region
            .spans
            .iter()
            .enumerate()
            .filter(|it| it.1.count() > 1)
        {
            let is_listed = task.axes[axis].is_nominal && span.count() <= MAX_VARIANTS;
            // The bits of a float rise with its logarithm.
            let octaves = (span.width().to_bits() - 1_f64.to_bits()) as f64 / (1_u64 << 52) as f64;
            self.trials.push(Trial {
                axis,
                parts: if is_listed { span.count() } else { 2 },
                priority: (self.gains[axis] + BLAME * self.failures[axis] + LEAST_GAIN)
                    * (octaves + 0.1),
                slices: 0..0,
            });
        }
        self.trials
            .sort_unstable_by(|a, b| b.priority.total_cmp(&a.priority));
        let mut lanes = 0;
        self.trials.retain(|trial| {
            let fits = lanes + trial.parts <= MAX_SLICES;
            lanes += if fits { trial.parts } else { 0 };
            if !fits {
                self.gains[trial.axis] += LEAST_GAIN / 2.0;
            }
            fits
        });
        let mut spare = lanes.next_multiple_of(LANES as u64) - lanes;
        loop {
            let before = spare;
            for trial in &mut self.trials {
                let more = region.spans[trial.axis].count().min(2 * trial.parts) - trial.parts;
                if more <= spare {
                    (trial.parts, spare) = (trial.parts + more, spare - more);
                }
            }
            if spare == before {
                break;
            }
        }

        self.slices.clear();
        for trial in &mut self.trials {
            let start = self.slices.len();
            slice(
                task,
                trial.axis,
                region.spans[trial.axis],
                trial.parts,
                &mut self.slices,
            );
            trial.slices = start..self.slices.len();
        }
    }

    /// Bounds the slices from this one on, as far as the lanes go.
    fn bound(
        &mut self,
        task: &Task,
        relaxation: &mut Relaxation,
        kept: &Kept,
        region: &Region,
        first: usize,
    ) {
        let end = self.slices.len().min(first + LANES);
        for (axis, span) in region.spans.iter().enumerate() {
            *relaxation.input(axis, Low) = Lanes::splat(integer(span.low, Low));
            *relaxation.input(axis, High) = Lanes::splat(integer(span.high, High));
        }
        for (lane, Slice { axis, span, .. }) in self.slices[first..end].iter().enumerate() {
            relaxation.input(*axis, Low).0[lane] = integer(span.low, Low);
            relaxation.input(*axis, High).0[lane] = integer(span.high, High);
        }
        relaxation.run();
        self.narrowed
            .extend((0..region.spans.len()).map(|axis| relaxation.narrowed(axis)));
        for (lane, slice) in self.slices[first..end].iter_mut().enumerate() {
            let start = self.bounds.len();
            let scales = self.scales.iter().enumerate();
            self.bounds
                .extend(scales.map(|(at, it)| it.key(relaxation.output(at)[lane])));
            let low = |axis: usize| {
                if axis == slice.axis {
                    slice.span.low
                } else {
                    region.spans[axis].low
                }
            };
            let bounds = self.bounds[start..].iter().zip(&region.bounds);
            slice.is_alive = relaxation.alive()[lane] != 0.0 && {
                let bounds: Keys = bounds.map(|(own, inherited)| *own.max(inherited)).collect();
                !kept.rules_out(&bounds, |plan| task.compare(plan, low))
            };
        }
    }

    fn bounds_of(&self, slice: usize) -> &[u64] {
        &self.bounds[slice * self.scales.len()..][..self.scales.len()]
    }

    fn alive(&self, trial: &Trial) -> impl DoubleEndedIterator<Item = usize> + Clone {
        trial.slices.clone().filter(|&it| self.slices[it].is_alive)
    }

    /// Takes from the region the slices that are ruled out, and tells if anything is left.
    fn narrow(&self, task: &Task, kept: &Kept, region: &mut Region) -> bool {
        for trial in &self.trials {
            let alive = self.alive(trial);
            let (Some(first), Some(last)) = (alive.clone().next(), alive.clone().next_back())
            else {
                return false;
            };
            let (first, last) = (self.slices[first].span, self.slices[last].span);
            region.spans[trial.axis] = Span {
                last: last.last,
                high: last.high,
                ..first
            };
            for (objective, bound) in region.bounds.iter_mut().enumerate() {
                let least = alive.clone().map(|it| self.bounds_of(it)[objective]).min();
                *bound = least.unwrap_or(0).max(*bound);
            }
        }
        !kept.rules_out(&region.bounds, |plan| {
            task.compare(plan, |axis| region.spans[axis].low)
        })
    }

    /// Credits the axes whose slices were all ruled out. One that did so alone says the most.
    fn blame(&mut self) {
        let culprits = self
            .trials
            .iter()
            .filter(|it| self.alive(it).next().is_none());
        let culprits: SmallVec<[usize; LANES]> = culprits.map(|it| it.axis).collect();
        if culprits.len() < self.trials.len() {
            self.failures
                .iter_mut()
                .for_each(|it| *it *= 1.0 - FAILURE_RATE);
            culprits
                .iter()
                .for_each(|&it| self.failures[it] += FAILURE_RATE / culprits.len() as f64);
        }
    }

    /// What is left of the gap to the best plan in each slice, as a share of that in the region.
    fn shares(&self, kept: &Kept, region: &Region) -> SmallVec<[f64; 4 * LANES]> {
        let mut cutoffs = SmallVec::<[Option<u64>; 4]>::from_elem(None, self.scales.len());
        kept.cutoffs(&region.bounds, &mut cutoffs);
        let mut shares = SmallVec::<[f64; 4 * LANES]>::from_iter(
            self.slices
                .iter()
                .map(|it| f64::from(u8::from(it.is_alive))),
        );
        for (objective, (scale, cutoff)) in self.scales.iter().zip(&cutoffs).enumerate() {
            let alive = || (0..self.slices.len()).filter(|&it| self.slices[it].is_alive);
            let least = alive()
                .map(|it| self.bounds_of(it)[objective])
                .min()
                .unwrap_or(0);
            if cutoff.is_some_and(|it| it <= region.bounds[objective]) {
                continue;
            }
            let (base, cutoff) = (scale.value(least), cutoff.map(|it| scale.value(it)));
            for slice in alive() {
                let gain = (scale.value(self.bounds_of(slice)[objective]) - base).abs();
                let gap = cutoff.map_or(gain + base, |it| (it - base).abs());
                let gained = if gain > 0.0 {
                    (gain / gap).min(1.0)
                } else {
                    0.0
                };
                shares[slice] *= 1.0 - gained;
            }
        }
        shares
    }

    fn choose(&mut self, task: &Task, kept: &Kept, region: &Region) {
        let shares = self.shares(kept, region);
        let (mut best, mut left) = ((f64::MIN, 0), 1.0);
        for (at, trial) in self.trials.iter().enumerate() {
            // The slices at its ends that are ruled out are gone already, whichever variable is cut.
            let (first, last) = {
                let mut alive = self.alive(trial);
                let first = alive.next().unwrap_or(0);
                (first, alive.next_back().unwrap_or(first))
            };
            let shares = &shares[first..=last];
            left *= shares.len() as f64 / trial.slices.len() as f64;
            let gain = 1.0 - shares.iter().sum::<f64>() / shares.len() as f64;
            self.gains[trial.axis] += GAIN_RATE * (gain - self.gains[trial.axis]);
            let nominal = if task.axes[trial.axis].is_nominal {
                NOMINAL
            } else {
                0.0
            };
            // A cut that leaves one slice costs nothing. Where all else ties, the widest goes first.
            let score = match first == last {
                true => f64::MAX,
                false => {
                    gain + nominal + BLAME * self.failures[trial.axis] + trial.priority / 1000.0
                }
            };
            if score > best.0 {
                best = (score, at);
            }
        }
        self.has_shrunk = left <= 0.5 && best.0 < f64::MAX;
        let mut chosen: SmallVec<_> = self.alive(&self.trials[best.1]).collect();
        chosen.sort_by_key(|&it| self.bounds_of(it));
        self.chosen = chosen;
    }

    /// Makes a child of the region that was tried, and tells if it has any candidate.
    pub fn child(&self, task: &Task, parent: &Region, number: usize, child: &mut Region) -> bool {
        let at = self.chosen[number];
        let (slice, width) = (self.slices[at], parent.spans.len());
        let narrowed = &self.narrowed[at / LANES * width..][..width];
        for (axis, span) in child.spans.iter_mut().enumerate() {
            let own = if axis == slice.axis {
                slice.span
            } else {
                parent.spans[axis]
            };
            let ends = [0, 1].map(|end| narrowed[axis][end].0[at % LANES]);
            match own.within(task.axes[axis].domain, ends) {
                Some(left) => *span = left,
                None => return false,
            }
        }
        let bounds = self.bounds_of(at).iter().zip(&parent.bounds);
        for (bound, (own, inherited)) in child.bounds.iter_mut().zip(bounds) {
            *bound = *own.max(inherited);
        }
        true
    }
}

/// Cuts a range into at most so many slices, in order.
fn slice(task: &Task, axis: usize, span: Span, parts: u64, slices: &mut Vec<Slice>) {
    let (domain, is_alive) = (task.axes[axis].domain, true);
    if parts >= span.count() {
        let spans = (span.first..=span.last).map(|it| Span::of(domain, it, it));
        slices.extend(spans.map(|span| Slice {
            axis,
            span,
            is_alive,
        }));
    } else if parts == 1 {
        slices.push(Slice {
            axis,
            span,
            is_alive,
        });
    } else {
        let [low, high] = span.halves(domain);
        let early = (parts / 2).min(low.count());
        slice(task, axis, low, early, slices);
        slice(task, axis, high, parts - early, slices);
    }
}
