//! Picks one plan from each part's front, so that the totals are best: a knapsack problem.
//!
//! Each measure has a cap, beyond which no plan is wanted even if all other measures are at their
//! best. So any weighted sum of the measures has a cap too, and its least value is a sum over the
//! parts. With good weights that is as strong as a linear program, and rules out most options.
//!
//! A measure that is a maximum is settled by halving its range. What is left is solved part by part,
//! keeping the partial choices that no other beats. Passes that keep only the most promising few come
//! first, as each plan that they find lowers the caps.

use super::totals::Measure;
use crate::plan::{
    PlanError,
    branch::{Candidate, Keys, beats},
};
use itertools::Itertools;
use smallvec::SmallVec;
use std::cmp::Ordering;

/// How many partial choices the first pass keeps.
const FIRST_WIDTH: usize = 8;
/// The most partial choices that a pass may hold. That many take about 32 MB.
const MAX_STATES: usize = 1 << 19;
/// How many of the partial choices before it each is compared with.
const NEIGHBOURS: usize = 24;
/// How often the weights are adjusted at a time.
const ADJUSTMENTS: usize = 48;
/// Covers the rounding in a weighted sum.
const MARGIN: f64 = 1e-11;

/// The problem around the parts.
pub(super) trait Whole {
    /// Whether a plan may be wanted whose measures are no better than these.
    fn may_want(&mut self, keys: &[u64]) -> bool;
    /// Prices the plan that is made of one from each front.
    fn offer(&mut self, choice: &[&Candidate]) -> Result<(), PlanError>;
    /// Counts work, in steps of a tape, and fails if it is time to stop.
    fn spend(&mut self, work: usize) -> Result<(), PlanError>;
    /// The error for a problem that is too large to be solved in parts.
    fn give_up(&mut self) -> PlanError;
}

type Options<'a> = Vec<Vec<&'a Candidate>>;

/// A choice for each of the first few parts.
struct State {
    keys: Keys,
    /// By how much its weighted sum is above the least.
    excess: f64,
    /// The state that it extends, and its own option.
    link: (u32, u32),
}

pub(super) struct Join<'a, W> {
    pub whole: &'a mut W,
    pub measures: &'a [Measure],
    /// The variables of each front's plans.
    pub variables: Vec<&'a [usize]>,
    /// How many plans must beat one for it to be dropped, and in which measures better is enough.
    pub depth: usize,
    pub deciding: u64,
    /// One for each measure. They are 0 for maxima, and carry over from one join to the next.
    pub weights: &'a mut Vec<f64>,
}

impl<W: Whole> Join<'_, W> {
    /// Offers every wanted choice whose maxima are at least those in `floors`.
    pub fn run(&mut self, mut options: Options, mut floors: Keys) -> Result<(), PlanError> {
        let (mut width, mut last_slack) = (FIRST_WIDTH, f64::INFINITY);
        loop {
            if options.iter().all(|it| it.len() == 1) {
                let is_wanted = self.whole.may_want(&self.rests(options.iter(), &floors)[0]);
                return if is_wanted {
                    self.whole.offer(&options.concat())
                } else {
                    Ok(())
                };
            }
            let Some((caps, slack)) = self.tighten(&mut options, &mut floors)? else {
                return Ok(());
            };
            if let Some((measure, middle, next)) = self.open_maximum(&options, &floors) {
                let within = |all: &Vec<_>| {
                    all.iter()
                        .copied()
                        .filter(|it: &&Candidate| it.cost[measure] <= middle)
                        .collect()
                };
                self.run(options.iter().map(within).collect(), floors.clone())?;
                floors[measure] = next;
                continue;
            }
            if slack > 0.7 * std::mem::replace(&mut last_slack, slack) {
                width *= 6;
            }
            if self.pass(&mut options, &floors, (&caps, slack), width)? {
                return Ok(());
            }
        }
    }

    /// A maximum that has several values left, with the two in the middle.
    fn open_maximum(&self, options: &Options, floors: &[u64]) -> Option<(usize, u64, u64)> {
        self.measures
            .iter()
            .positions(|it| !it.is_sum)
            .find_map(|measure| {
                let values = options
                    .iter()
                    .flatten()
                    .map(|it| it.cost[measure].max(floors[measure]));
                let values = values.sorted_unstable().dedup().collect_vec();
                let next = Some(values.len() / 2).filter(|&it| it > 0)?;
                Some((measure, values[next - 1], values[next]))
            })
    }

    fn joined(&self, a: &[u64], b: &[u64]) -> Keys {
        self.measures
            .iter()
            .zip(a)
            .zip(b)
            .map(|((it, &a), &b)| it.join(a, b))
            .collect()
    }

    /// For each part, the best key in each measure of it and all after it. One more is for none.
    fn rests<'o>(
        &self,
        options: impl DoubleEndedIterator<Item = &'o Vec<&'o Candidate>>,
        floors: &[u64],
    ) -> Vec<Keys> {
        let mut rests = vec![Keys::from(floors)];
        for all in options.rev() {
            let least = |measure: usize| {
                all.iter()
                    .map(|it| it.cost[measure])
                    .min()
                    .unwrap_or(u64::MAX)
            };
            let least: Keys = (0..floors.len()).map(least).collect();
            rests.push(self.joined(&least, &rests[rests.len() - 1]));
        }
        rests.reverse();
        rests
    }

    #[inline]
    fn weigh(&self, keys: &[u64]) -> f64 {
        let terms = self.measures.iter().zip(keys).zip(self.weights.iter());
        terms
            .filter(|it| it.0.0.is_sum)
            .map(|((it, &key), weight)| weight * it.signed(key))
            .sum()
    }

    /// Drops the options that are in no wanted choice. It gives the caps and how far the weighted
    /// sum may be above its least, or nothing if no choice is wanted.
    fn tighten(
        &mut self,
        options: &mut Options,
        floors: &mut Keys,
    ) -> Result<Option<(Keys, f64)>, PlanError> {
        loop {
            let count: usize = options.iter().map(Vec::len).sum();
            self.whole.spend(2000 * floors.len() + 60 * count)?;
            if options.iter().any(Vec::is_empty) {
                return Ok(None);
            }
            let after = self.rests(options.iter(), floors);
            if !self.whole.may_want(&after[0]) {
                return Ok(None);
            }
            for measure in self.measures.iter().positions(|it| !it.is_sum) {
                floors[measure] = after[0][measure];
            }
            let caps: Keys = (0..floors.len())
                .map(|measure| self.cap(options, &after[0], measure))
                .collect();
            self.adjust_weights(options, &after[0], &caps)?;
            let least = |all: &Vec<&Candidate>| {
                all.iter()
                    .map(|it| self.weigh(&it.cost))
                    .fold(f64::MAX, f64::min)
            };
            let least = options.iter().map(least).collect_vec();
            let sizes = self
                .measures
                .iter()
                .zip(self.weights.iter())
                .zip(caps.iter().zip(&after[0]));
            let size: f64 = sizes
                .map(|((it, weight), (&a, &b))| weight * (it.scale.value(a) + it.scale.value(b)))
                .sum();
            let slack = self.weigh(&caps) - least.iter().sum::<f64>() + MARGIN * size;

            let before = self.rests(options.iter().rev(), floors);
            for (part, all) in options.iter_mut().enumerate() {
                let others = self.joined(&after[part + 1], &before[before.len() - 1 - part]);
                all.retain(|it| {
                    self.fits(&it.cost, &others, &caps)
                        && self.weigh(&it.cost) - least[part] <= slack
                });
            }
            let is_settled = 8 * options.iter().map(Vec::len).sum::<usize>() > 7 * count;
            if is_settled && options.iter().all(|it| !it.is_empty()) {
                return Ok(Some((caps, slack)));
            }
        }
    }

    #[inline]
    fn fits(&self, keys: &[u64], rest: &[u64], caps: &[u64]) -> bool {
        let mut all = self.measures.iter().zip(keys).zip(rest).zip(caps);
        all.all(|(((it, &key), &rest), &cap)| it.join(key, rest) <= cap)
    }

    /// The worst key of a measure that may be wanted, if the others are at their best.
    fn cap(&mut self, options: &Options, best: &Keys, at: usize) -> u64 {
        let measure = self.measures[at];
        let worst = options
            .iter()
            .filter_map(|all| all.iter().map(|it| it.cost[at]).max());
        let (mut keys, mut good) = (best.clone(), best[at]);
        let mut most = worst
            .fold(measure.empty(), |a, b| measure.join(a, b))
            .max(good);
        while good < most {
            keys[at] = most - (most - good) / 2;
            match self.whole.may_want(&keys) {
                true => good = keys[at],
                false => most = keys[at] - 1,
            }
        }
        // The keys of floats are their bits, and sums in another order differ in the last few.
        good.saturating_add(if measure.scale.is_float && measure.is_sum {
            4 * options.len() as u64
        } else {
            0
        })
    }

    /// Looks for the weights that leave the least slack. Each moves towards its cap by a step that
    /// halves when it turns round.
    fn adjust_weights(
        &mut self,
        options: &Options,
        best: &[u64],
        caps: &[u64],
    ) -> Result<(), PlanError> {
        let sums = self.measures.iter().positions(|it| it.is_sum).collect_vec();
        let signed = |keys: &[u64], at: usize| self.measures[at].signed(keys[at]);
        if sums.len() < 2 {
            sums.iter().for_each(|&it| self.weights[it] = 1.0);
            return Ok(());
        }
        let ranges = sums.iter().map(|&it| {
            (signed(caps, it) - signed(best, it))
                .max(1e-9 * signed(caps, it).abs())
                .max(1e-100)
        });
        let ranges = ranges.collect_vec();
        let values = options.iter().map(|all| {
            all.iter()
                .flat_map(|own| sums.iter().map(|&it| signed(&own.cost, it)))
                .collect_vec()
        });
        let values = values.collect_vec();
        self.whole
            .spend(ADJUSTMENTS * values.iter().map(Vec::len).sum::<usize>())?;

        let mut weights = sums.iter().map(|&it| self.weights[it]).collect_vec();
        let (mut steps, mut least_slack) = (vec![0.0_f64; sums.len()], f64::MAX);
        for _ in 0..ADJUSTMENTS {
            let total: f64 = weights
                .iter()
                .zip(&ranges)
                .map(|(weight, range)| weight * range)
                .sum();
            for (weight, range) in weights.iter_mut().zip(&ranges) {
                *weight = if total > 0.0 {
                    (*weight / total).max(1e-4 / range)
                } else {
                    range.recip()
                };
            }
            let weigh = |own: &[f64]| own.iter().zip(&weights).map(|(a, b)| a * b).sum::<f64>();
            let mut over: SmallVec<[f64; 6]> = sums.iter().map(|&it| -signed(caps, it)).collect();
            for all in &values {
                let weighed = all.chunks_exact(sums.len()).map(|own| (weigh(own), own));
                let chosen = weighed
                    .reduce(|a, b| if b.0 < a.0 { b } else { a })
                    .unwrap_or_default()
                    .1;
                over.iter_mut()
                    .zip(chosen)
                    .for_each(|(over, own)| *over += own);
            }
            let mean = weigh(&over) / weigh(&ranges);
            if -mean < least_slack {
                least_slack = -mean;
                sums.iter()
                    .zip(&weights)
                    .for_each(|(&at, &weight)| self.weights[at] = weight);
            }
            if mean > 1e-6 {
                break;
            }
            for (at, (weight, step)) in weights.iter_mut().zip(&mut steps).enumerate() {
                let sign = (over[at] / ranges[at] - mean).signum();
                *step = sign
                    * match *step * sign {
                        0.0 => 0.3,
                        same if same > 0.0 => (1.25 * same).min(1.5),
                        turned => -0.5 * turned,
                    };
                *weight *= step.exp();
            }
        }
        Ok(())
    }

    /// Chooses part by part, keeping at most so many partial choices, and offers the whole ones. It
    /// tells if that was enough to keep all that may be wanted.
    fn pass(
        &mut self,
        options: &mut Options,
        floors: &Keys,
        (caps, slack): (&[u64], f64),
        width: usize,
    ) -> Result<bool, PlanError> {
        options.iter_mut().for_each(|all| {
            all.sort_by(|a, b| self.weigh(&a.cost).total_cmp(&self.weigh(&b.cost)))
        });
        let rests = self.rests(options.iter(), floors);
        let mut states = vec![State {
            keys: floors.clone(),
            excess: 0.0,
            link: (0, 0),
        }];
        let (mut links, mut is_complete) = (Vec::<Vec<(u32, u32)>>::new(), true);
        for (part, all) in options.iter().enumerate() {
            let excesses = all
                .iter()
                .map(|it| self.weigh(&it.cost) - self.weigh(&all[0].cost))
                .collect_vec();
            let mut next = Vec::new();
            for (from, state) in states.iter().enumerate() {
                for option in 0..excesses.partition_point(|it| state.excess + it <= slack) {
                    let keys = self.joined(&state.keys, &all[option].cost);
                    if self.fits(&keys, &rests[part + 1], caps) {
                        let (excess, link) = (
                            state.excess + excesses[option],
                            (from as u32, option as u32),
                        );
                        next.push(State { keys, excess, link });
                    }
                }
                if next.len() + links.iter().map(Vec::len).sum::<usize>() / 8 > MAX_STATES {
                    return Err(self.whole.give_up());
                }
            }
            self.whole.spend(100 * states.len() + 200 * next.len())?;
            let order = |a: &State, b: &State| self.compare(options, &links, a.link, b.link);
            next.sort_unstable_by(|a, b| a.keys.cmp(&b.keys).then_with(|| order(a, b)));
            states.clear();
            for state in next {
                let near = states.iter().rev().take(NEIGHBOURS * self.depth);
                let mut better = near
                    .filter(|it| beats(&it.keys, &state.keys, self.deciding, || order(it, &state)));
                if better.nth(self.depth - 1).is_none() {
                    states.push(state);
                }
            }
            states.retain(|state| {
                let best = self.joined(&state.keys, &rests[part + 1]);
                self.whole.may_want(&best)
            });
            if states.len() > width && part + 1 < options.len() {
                states.select_nth_unstable_by(width, |a, b| a.excess.total_cmp(&b.excess));
                states.truncate(width);
                is_complete = false;
            }
            links.push(states.iter().map(|it| it.link).collect());
        }
        for (mut at, state) in states.iter().enumerate() {
            if self.whole.may_want(&state.keys) {
                let choice = links.iter().zip(&*options).rev().map(|(links, all)| {
                    let (from, option) = links[at];
                    at = from as usize;
                    all[option as usize]
                });
                let mut choice = choice.collect_vec();
                choice.reverse();
                self.whole.offer(&choice)?;
            }
        }
        Ok(is_complete)
    }

    /// Compares two partial choices as plans, by the first variable in which they differ.
    fn compare(
        &self,
        options: &Options,
        links: &[Vec<(u32, u32)>],
        mut a: (u32, u32),
        mut b: (u32, u32),
    ) -> Ordering {
        let mut first = (usize::MAX, Ordering::Equal);
        for part in (0..=links.len()).rev() {
            let [x, y] = [a, b].map(|it| &options[part][it.1 as usize].values);
            if let Some(at) = x.iter().zip(y).position(|(x, y)| x != y) {
                first = first.min((self.variables[part][at], x[at].cmp(&y[at])));
            }
            if a.0 == b.0 {
                break;
            }
            (a, b) = (links[part - 1][a.0 as usize], links[part - 1][b.0 as usize]);
        }
        first.1
    }
}
