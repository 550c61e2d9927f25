//! The ledger behind a breakdown: how often each level ran, and what it added.

use crate::{
    Amount, Model,
    description::{
        Definition, Level, LevelId, LevelKind, Node, NumberKind,
        eval::{Ledger, Scale, Series},
    },
    runtime::{FloatSamples, Samples},
};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How many counts a loop may pile up before they are merged.
const MAX_UNMERGED: usize = 1024;

/// A level of the model, or of a model that it calls from one place.
#[derive(Clone)]
pub(super) struct Slot {
    pub model: Model,
    pub level: LevelId,
    pub parent: Option<usize>,
}

impl Slot {
    pub fn level(&self) -> &Level {
        &self.model.levels[self.level.index()]
    }
}

/// What is counted for a level. A barrel multiplies those from `Weight` on.
#[derive(Clone, Copy)]
pub(super) enum Counter {
    Entries,
    Iterations,
    /// Entries, times the barrels around them.
    Weight,
    Cost,
    /// Of an arm that lost, by how much.
    Slack,
}

const COUNTERS: usize = 5;

#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub slot: usize,
    /// Whether it stands for a whole arm of a `#[parallel]` block that lost, and so adds nothing.
    pub has_lost: bool,
    /// By [`Counter`]. Only a level with no cost can saturate one.
    wholes: [u128; COUNTERS],
    /// What models that return `f64` add to those.
    fractions: [f64; COUNTERS],
}

impl Count {
    fn key(&self) -> (usize, bool) {
        (self.slot, self.has_lost)
    }

    pub fn whole(&self, counter: Counter) -> u128 {
        self.wholes[counter as usize]
    }

    pub fn amount(&self, counter: Counter, kind: NumberKind) -> Amount {
        match kind {
            NumberKind::Integer => {
                Amount::Whole(self.whole(counter).try_into().unwrap_or(u64::MAX))
            }
            NumberKind::Float => {
                Amount::Fraction(self.whole(counter) as f64 + self.fractions[counter as usize])
            }
        }
    }

    fn add_amount(&mut self, counter: Counter, amount: Amount) {
        match amount {
            Amount::Whole(whole) => {
                self.wholes[counter as usize] = self.whole(counter).saturating_add(whole.into())
            }
            Amount::Fraction(fraction) => self.fractions[counter as usize] += fraction,
        }
    }

    pub fn add(&mut self, other: &Self) {
        for counter in 0..COUNTERS {
            self.wholes[counter] = self.wholes[counter].saturating_add(other.wholes[counter]);
            self.fractions[counter] += other.fractions[counter];
        }
    }
}

/// What becomes of the arms of a `#[parallel]` block that lose.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Losers {
    #[default]
    Dropped,
    Kept,
}

/// Its scope is the first of the slots of a model's levels.
#[derive(Default)]
pub(super) struct Tally {
    pub slots: Vec<Slot>,
    pub counts: Vec<Count>,
    /// For each call's slot, the scope of the called model.
    callees: FxHashMap<usize, usize>,
    losers: Losers,
}

impl Tally {
    /// A tally in which a model has been entered, in scope 0.
    pub fn new(model: &Model, losers: Losers) -> Self {
        let mut tally = Self {
            losers,
            ..Self::default()
        };
        tally.add_slots(model, None);
        tally.enter(0, LevelId(0), 1, 0);
        tally
    }

    fn add_slots(&mut self, model: &Model, call: Option<usize>) {
        let base = self.slots.len();
        // The call stands for the called model's own level.
        let parent = |level: LevelId| {
            call.filter(|_| level.index() == 0)
                .unwrap_or(base + level.index())
        };
        self.slots
            .extend(model.levels.iter().enumerate().map(|(id, level)| Slot {
                model: model.clone(),
                level: LevelId::new(id),
                parent: (id > 0).then(|| parent(level.parent)),
            }));
    }

    /// Adds up the counts of each slot from a mark on.
    pub fn merge(&mut self, mark: usize) {
        let mut counts = self.counts.split_off(mark);
        counts.sort_by_key(Count::key);
        counts.dedup_by(|later, kept| {
            let is_same = later.key() == kept.key();
            if is_same {
                kept.add(later);
            }
            is_same
        });
        self.counts.append(&mut counts);
    }

    /// What is kept of some counts that lost, if they are arms of a block and not trips of a loop.
    fn lost_arms(
        &self,
        [loser, winner]: [Range<usize>; 2],
        [cost, most]: [Amount; 2],
    ) -> Option<Vec<Count>> {
        let counts = &self.counts[loser];
        let slot = counts
            .iter()
            .filter(|count| !count.has_lost)
            .map(|count| count.slot)
            .min()?;
        let block = self.slots[slot].parent?;
        let level = self.slots[block].level();
        let is_arm = level.parallel && matches!(level.kind, LevelKind::Block);
        if !is_arm || self.counts[winner].iter().any(|count| count.slot == slot) {
            return None;
        }
        // Arms that had lost to this one lose by that much more.
        let mut arms: Vec<_> = counts
            .iter()
            .filter(|it| it.has_lost && self.slots[it.slot].parent == Some(block))
            .copied()
            .collect();
        arms.push_mut(Count {
            slot,
            has_lost: true,
            wholes: [1, 0, 1, 0, 0],
            ..Count::default()
        })
        .add_amount(Counter::Cost, cost);
        arms.iter_mut()
            .for_each(|arm| arm.add_amount(Counter::Slack, most.saturating_sub(cost)));
        Some(arms)
    }
}

impl Ledger for Tally {
    type Scope = usize;

    fn root<'m>(&self, model: &'m Definition) -> &'m Node {
        model
            .undecided
            .as_ref()
            .filter(|_| self.losers == Losers::Kept)
            .unwrap_or(&model.cost)
    }

    fn mark(&self) -> usize {
        self.counts.len()
    }

    fn call(&mut self, scope: usize, level: LevelId, callee: &Model) -> usize {
        self.enter(scope, level, 1, 0);
        let (call, next) = (scope + level.index(), self.slots.len());
        let inner = *self.callees.entry(call).or_insert(next);
        if inner == next {
            self.add_slots(callee, Some(call));
        }
        inner
    }

    fn enter(&mut self, scope: usize, level: LevelId, entries: u64, trips: u64) {
        let wholes = [entries, trips, entries, 0, 0].map(u128::from);
        self.counts.push(Count {
            slot: scope + level.index(),
            wholes,
            ..Count::default()
        });
    }

    fn site(&mut self, scope: usize, level: LevelId, amount: Amount) {
        self.enter(scope, level, 1, 0);
        let last = self.counts.len() - 1;
        self.counts[last].add_amount(Counter::Cost, amount);
    }

    fn scale(&mut self, mark: usize, scale: Scale, factor: u64) {
        let first = match scale {
            Scale::Times => Counter::Entries,
            Scale::Barrel => Counter::Weight,
        };
        for count in &mut self.counts[mark..] {
            for counter in first as usize..COUNTERS {
                count.wholes[counter] = count.wholes[counter].saturating_mul(factor.into());
                count.fractions[counter] *= factor as f64;
            }
        }
    }

    fn compete(&mut self, [mark, split]: [usize; 2], mut amounts: [Amount; 2]) {
        let mut sides = [mark..split, split..self.mark()];
        if amounts[0] >= amounts[1] {
            sides.reverse();
            amounts.reverse();
        }
        let kept = (self.losers == Losers::Kept).then(|| self.lost_arms(sides.clone(), amounts));
        let [loser, _] = sides;
        self.counts
            .splice(loser, kept.flatten().unwrap_or_default());
    }

    fn series(&mut self, marks: &[usize], series: Series) {
        let ends = marks[1..].iter().copied().chain([self.mark()]);
        let mut by_key = std::collections::BTreeMap::<_, Vec<Count>>::new();
        for (sample, (&start, end)) in marks.iter().zip(ends).enumerate() {
            for count in &self.counts[start..end] {
                by_key
                    .entry(count.key())
                    .or_insert_with(|| vec![Count::default(); marks.len()])[sample]
                    .add(count);
            }
        }
        let sums = by_key.into_iter().map(|((slot, has_lost), samples)| Count {
            slot,
            has_lost,
            wholes: std::array::from_fn(|at| {
                whole_sum(series, samples.iter().map(|it| it.wholes[at])).unwrap_or(u128::MAX)
            }),
            fractions: std::array::from_fn(|at| {
                float_sum(series, samples.iter().map(|it| it.fractions[at]))
            }),
        });
        self.counts.splice(marks[0].., sums);
    }

    fn trip(&mut self, mark: usize) {
        if self.mark() - mark > MAX_UNMERGED + 2 * self.slots.len() {
            self.merge(mark);
        }
    }
}

fn whole_sum(series: Series, values: impl Iterator<Item = u128>) -> Option<u128> {
    if series.kind == NumberKind::Float {
        return Some(float_sum(series, values.map(|value| value as f64)).round() as u128);
    }
    let mut samples = Samples::new(series.start, series.end, series.degree);
    for value in values {
        samples.push(value.try_into().ok()?);
    }
    samples.wide_sum()?.try_into().ok()
}

fn float_sum(series: Series, values: impl Iterator<Item = f64>) -> f64 {
    let mut samples = FloatSamples::new(series.start, series.end, series.degree);
    values.for_each(|value| samples.push(value));
    samples.sum().max(0.0)
}
