//! Counts how often each unknown is paid, as the interpreter runs the counting model.
//!
//! A maximum is left undecided, as its winner depends on the unknowns. Its rivals become a *choice*,
//! which from then on is counted like an unknown.

use super::Costs;
use crate::{
    Amount, Model,
    calibrate::design::{Count, Counts, Term},
    description::{
        LevelId, NumberKind,
        eval::{Ledger, Machine, Scale, Series},
    },
    interpret::{Arguments, InterpretError},
    runtime::{FloatSamples, Samples},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// How many terms a loop may pile up before they are merged.
const MAX_UNMERGED: usize = 1024;

/// Keeps its buffers from one row to the next.
pub struct Counter<'c>(Machine<Coefficients<'c>>);

struct Coefficients<'c> {
    costs: &'c Costs,
    /// For each unknown that is a factor, a fraction to round down by, as the patched model does.
    fractions: Vec<Option<(u64, u64)>>,
    /// For each leaf, whether it counts. If this is empty, all do.
    counted: Vec<bool>,
    counts: Counts,
    /// How many terms the last merge of a loop left.
    merged: usize,
    /// Equal choices must share a number, to form a series.
    numbers: FxHashMap<Vec<u64>, u32>,
}

impl<'c> Counter<'c> {
    pub fn new(costs: &'c Costs) -> Self {
        Self::rounding(costs, vec![None; costs.unknowns.len()])
    }

    /// One that rounds down where the patched model divides by these fractions.
    pub fn rounding(costs: &'c Costs, fractions: Vec<Option<(u64, u64)>>) -> Self {
        Self(Machine::with(Coefficients {
            costs,
            fractions,
            counted: Vec::new(),
            counts: Counts::default(),
            merged: 0,
            numbers: FxHashMap::default(),
        }))
    }
}

impl Count for Counter<'_> {
    fn unknowns(&self) -> usize {
        self.0.ledger.costs.unknowns.len()
    }

    fn count(
        &mut self,
        arguments: &Arguments,
        routes: Option<&[Vec<LevelId>]>,
    ) -> Result<&Counts, InterpretError> {
        let Self(machine) = self;
        let costs = machine.ledger.costs;
        machine.ledger.start(routes);
        let counted = machine.account(&costs.counting, arguments.values()?, ());
        counted.map_err(|stop| InterpretError::stopped(*stop, &costs.model))?;
        let ledger = &mut machine.ledger;
        if ledger.mark() > costs.unknowns.len() {
            ledger.merge(0);
        }
        // Only the model itself knows whether a negative term makes its site negative.
        if costs.model.kind() == NumberKind::Float
            && ledger
                .counts
                .all_terms()
                .any(|term| !(0.0..f64::MAX).contains(&term.times))
        {
            arguments.amount()?;
        }
        Ok(&ledger.counts)
    }

    fn steps(&self) -> u64 {
        self.0.steps
    }
}

impl Coefficients<'_> {
    fn start(&mut self, routes: Option<&[Vec<LevelId>]>) {
        self.counts.terms.clear();
        self.counts.choices.clear();
        self.numbers.clear();
        self.counted.clear();
        self.merged = 0;
        if let Some(routes) = routes {
            let leaves = self.costs.leaves.iter();
            self.counted
                .extend(leaves.map(|leaf| routes.contains(&leaf.route)));
        }
    }

    #[inline]
    fn push(&mut self, id: u32, times: f64) {
        if times != 0.0 {
            self.counts.terms.push(Term { id, times });
        }
    }

    /// Adds up the terms from a mark on, by their number.
    fn merge(&mut self, mark: usize) {
        let terms = &mut self.counts.terms;
        terms[mark..].sort_unstable_by_key(|term| term.id);
        let mut kept = mark;
        for at in mark..terms.len() {
            let term = terms[at];
            if kept > mark && terms[kept - 1].id == term.id {
                terms[kept - 1].times += term.times;
            } else {
                terms[kept] = term;
                kept += 1;
            }
        }
        terms.truncate(kept);
    }

    /// Takes off the terms from a mark on, merged.
    fn take(&mut self, mark: usize) -> Vec<Term> {
        self.merge(mark);
        self.counts.terms.split_off(mark)
    }

    /// Whether the first of two merged costs is at least the second, whatever the unknowns are.
    fn covers(&self, first: &[Term], second: &[Term]) -> bool {
        let plainly = |first: &[Term]| {
            let pairs = first.iter().merge_join_by(second, |a, b| a.id.cmp(&b.id));
            let mut pairs = pairs.map(|pair| {
                pair.map_any(|own| own.times, |other| other.times)
                    .or(0.0, 0.0)
            });
            pairs.all(|(own, other)| own >= other)
        };
        // The shares of a loop compete one by one with the choice among those before them.
        let rivals = match first {
            [Term { id, times: 1.0 }] => (*id as usize).checked_sub(self.costs.unknowns.len()),
            _ => None,
        };
        plainly(first)
            || rivals.is_some_and(|at| self.counts.choices[at].iter().any(|rival| plainly(rival)))
    }

    /// The number of the choice between two rivals.
    fn choice(&mut self, rivals: [Vec<Term>; 2]) -> u32 {
        let words = |term: &Term| [term.id.into(), term.times.to_bits()];
        let key = rivals
            .iter()
            .flat_map(|rival| rival.iter().flat_map(words).chain([u64::MAX]));
        *self.numbers.entry(key.collect()).or_insert_with(|| {
            self.counts.choices.push(rivals);
            (self.costs.unknowns.len() + self.counts.choices.len() - 1) as u32
        })
    }
}

impl Ledger for Coefficients<'_> {
    type Scope = ();

    #[inline]
    fn mark(&self) -> usize {
        self.counts.terms.len()
    }

    fn call(&mut self, (): (), _: LevelId, _: &Model) {}

    fn enter(&mut self, (): (), _: LevelId, _: u64, _: u64) {}

    #[inline]
    fn site(&mut self, (): (), leaf: LevelId, count: Amount) {
        if self.counted.get(leaf.index()) == Some(&false) {
            return;
        }
        let id = self.costs.leaves[leaf.index()].unknown;
        let times = match (self.fractions[id as usize], count) {
            (Some((above @ 1.., below)), Amount::Whole(count)) => {
                let paid = u128::from(count) * u128::from(above) / u128::from(below);
                paid as f64 * below as f64 / above as f64
            }
            _ => count.as_f64(),
        };
        self.push(id, times);
    }

    #[inline]
    fn scale(&mut self, mark: usize, _: Scale, factor: u64) {
        if factor == 0 {
            self.counts.terms.truncate(mark);
        }
        self.counts.terms[mark..]
            .iter_mut()
            .for_each(|term| term.times *= factor as f64);
    }

    fn compete(&mut self, [mark, split]: [usize; 2], _: [Amount; 2]) {
        let second = self.take(split);
        let first = self.take(mark);
        if self.covers(&first, &second) {
            self.counts.terms.extend(first);
        } else if self.covers(&second, &first) {
            self.counts.terms.extend(second);
        } else {
            let choice = self.choice([first, second]);
            self.push(choice, 1.0);
        }
    }

    /// Each count is a polynomial in the index, as the cost is.
    fn series(&mut self, marks: &[usize], series: Series) {
        let trips = marks
            .iter()
            .rev()
            .map(|&mark| self.take(mark))
            .collect_vec();
        let Series {
            start,
            end,
            degree,
            kind,
        } = series;
        for id in trips
            .iter()
            .flatten()
            .map(|term| term.id)
            .sorted_unstable()
            .dedup()
        {
            let found = trips
                .iter()
                .rev()
                .map(|trip| trip.iter().find(|term| term.id == id));
            let counts = found.map(|term| term.map_or(0.0, |term| term.times));
            let sum = match kind {
                NumberKind::Integer => {
                    let mut samples = Samples::new(start, end, degree);
                    counts.for_each(|count| samples.push(count as i128));
                    samples.wide_sum().map_or(f64::INFINITY, |sum| sum as f64)
                }
                NumberKind::Float => {
                    let mut samples = FloatSamples::new(start, end, degree);
                    counts.for_each(|count| samples.push(count));
                    samples.sum()
                }
            };
            self.push(id, sum);
        }
    }

    #[inline]
    fn trip(&mut self, mark: usize) {
        if self.mark() - mark > MAX_UNMERGED + 2 * self.merged {
            self.merge(mark);
            self.merged = self.mark() - mark;
        }
    }
}
