//! Solves independent parts of a problem apart, once the variables that they share are fixed.
//!
//! Layers that each have their own tile meet only in a few `totals`, such as the sum of their cycles
//! and of their bytes. So each part needs only its front: the plans that no other of its plans beats
//! in all those totals. `tree` finds the parts, which may nest, as along a chain of layers. A part's
//! front is remembered for each value of the variables that it depends on. `join` then picks a plan
//! from each front below the root.
//!
//! A plan that is worse in no total and has greater values is beaten too. Any other tie stays on the
//! front, so the least of the optimal plans is never lost.

mod join;
mod layout;
mod totals;
mod tree;

pub(super) use layout::Layout;

use super::{
    PlanError,
    branch::{Branching, Candidate, Kept, Keys, Price, Scale, Wanted},
    clock::{Clock, Turn, WORK_PER_LOOK},
    graph::{End, Evaluator, Range},
};
use crate::description::{FloatInterval, Interval};
use itertools::Itertools;
use join::{Join, Whole};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{
    cell::{Cell, RefCell},
    cmp::Ordering,
    rc::Rc,
};

/// The most bytes of fronts that are remembered.
const MAX_REMEMBERED_BYTES: usize = 48 << 20;
/// The most plans on the front of one part.
const MAX_FRONT: usize = 20_000;
/// What it takes to start on a part, and to join some plans, in steps of a tape.
const WORK_PER_PART: u64 = 300;
const WORK_PER_PLAN: u64 = 40;

type Front = Rc<[Candidate]>;
/// The value of each variable in a part's context.
type Context = SmallVec<[u64; 4]>;

/// The fronts of the parts below the root, which are found as they are asked for.
struct Fronts<'a> {
    layout: &'a Layout<'a>,
    /// How many plans must beat one for it to be dropped, and in which measures better is enough.
    depth: usize,
    deciding: u64,
    searches: Vec<RefCell<Option<Branching<'a>>>>,
    /// What the search of a part had kept when the last turn ended in it.
    paused: RefCell<FxHashMap<usize, (Context, Kept)>>,
    evaluators: Vec<RefCell<Option<Evaluator<'a>>>>,
    /// By the part and the values of its context.
    known: RefCell<FxHashMap<(usize, Context), Front>>,
    bytes: Cell<usize>,
    /// The value of each variable, as far as the parts that are being solved have fixed them.
    values: Vec<Cell<u64>>,
    work_left: Cell<u64>,
    /// Why the last error was given, if it was one of ours.
    end: Cell<Option<Turn>>,
}

impl Fronts<'_> {
    fn stop(&self, why: Turn) -> PlanError {
        self.end.set(Some(why));
        PlanError::OutOfTime
    }

    fn spend(&self, clock: &mut Clock, work: u64) -> Result<(), PlanError> {
        clock
            .spend(work, |_| {})
            .map_err(|_| self.stop(Turn::Stopped))?;
        let left = self.work_left.get().checked_sub(work);
        left.map(|it| self.work_left.set(it))
            .ok_or_else(|| self.stop(Turn::Paused))
    }

    /// Fixes a part's inputs, and gives the keys of its own terms if its conditions hold.
    fn enter(&self, part: usize, inputs: &[u64]) -> Result<Option<Keys>, PlanError> {
        let piece = &self.layout.pieces[part];
        piece
            .inputs
            .iter()
            .zip(inputs)
            .for_each(|(&it, &value)| self.values[it].set(value));
        let mut evaluator = self.evaluators[part].borrow_mut();
        let evaluator = evaluator.get_or_insert_with(|| {
            Evaluator::new(
                &piece.graph,
                &piece.conditions,
                &piece.terms.iter().flatten().copied().collect_vec(),
            )
        });
        if !evaluator.run(|input| Interval::point(inputs[input])) {
            return Ok(None);
        }
        let keys = self
            .layout
            .measures
            .iter()
            .map(|measure| match piece.terms[measure.total] {
                Some(terms) => Some(evaluator.range(terms))
                    .filter(|it| it.is_point())
                    .map(|it| measure.scale.of_range(it)),
                None => Some(measure.empty()),
            });
        let keys = keys.collect::<Option<_>>().filter(|_| evaluator.is_certain);
        keys.map(Some).ok_or_else(|| self.stop(Turn::Failed))
    }

    /// The front of each child of a part, unless one has no plan.
    fn children(
        &self,
        part: usize,
        clock: &mut Clock,
    ) -> Result<Option<SmallVec<[Front; 2]>>, PlanError> {
        let fronts = self.layout.pieces[part]
            .part
            .children
            .iter()
            .map(|&it| self.front(it, clock));
        fronts
            .map_ok(|front| Some(front).filter(|it| !it.is_empty()))
            .collect()
    }

    fn front(&self, part: usize, clock: &mut Clock) -> Result<Front, PlanError> {
        let piece = &self.layout.pieces[part];
        let key: (_, Context) = (
            part,
            piece
                .part
                .context
                .iter()
                .map(|&it| self.values[it].get())
                .collect(),
        );
        if let Some(front) = self.known.borrow().get(&key) {
            return Ok(Rc::clone(front));
        }
        let mut search = self.searches[part].borrow_mut();
        let search = search.get_or_insert_with(|| Branching::new(self.layout.task(part)));
        let held = |variable| {
            piece
                .part
                .context
                .contains(&variable)
                .then(|| self.values[variable].get())
        };
        let paused = self
            .paused
            .borrow_mut()
            .remove(&part)
            .filter(|it| it.0 == key.1);
        let mut kept = paused.map_or_else(
            || {
                search.restart(|axis| held(piece.inputs[axis]));
                Kept::new(Wanted::Front {
                    depth: self.depth,
                    deciding: self.deciding,
                })
            },
            |it| it.1,
        );
        loop {
            let before = search.work;
            let mut price = |inputs: &[u64], kept: &mut Kept| self.offer(part, inputs, kept, clock);
            let is_done = search.advance(&mut kept, &mut price, WORK_PER_LOOK);
            let spent = |is_done| {
                self.spend(clock, search.work - before + WORK_PER_PART)
                    .map(|()| is_done)
            };
            match is_done.and_then(spent) {
                Ok(true) => break,
                Ok(false) => {}
                Err(error) => {
                    self.paused.borrow_mut().insert(part, (key.1, kept));
                    return Err(error);
                }
            }
        }
        let front = Front::from(kept.into_plans());
        let bytes = 96 + front.len() * (size_of::<Candidate>() + 8 * piece.variables.len());
        if self.bytes.replace(self.bytes.get() + bytes) > MAX_REMEMBERED_BYTES {
            self.known.borrow_mut().clear();
            self.bytes.set(bytes);
        }
        self.known.borrow_mut().insert(key, Rc::clone(&front));
        Ok(front)
    }

    /// Offers each plan of a part that has these inputs, with any plan from each child's front.
    fn offer(
        &self,
        part: usize,
        inputs: &[u64],
        kept: &mut Kept,
        clock: &mut Clock,
    ) -> Result<(), PlanError> {
        let Some(own) = self.enter(part, inputs)? else {
            return Ok(());
        };
        let Some(fronts) = self.children(part, clock)? else {
            return Ok(());
        };
        let (piece, measures) = (&self.layout.pieces[part], &self.layout.measures);
        let mut places = SmallVec::<[usize; 2]>::from_elem(0, fronts.len());
        loop {
            let choice = || fronts.iter().zip(&places).map(|(front, &at)| &front[at]);
            let mut keys = own.clone();
            for plan in choice() {
                let all = keys.iter_mut().zip(&plan.cost).zip(measures);
                all.for_each(|((key, &other), measure)| *key = measure.join(*key, other));
            }
            if !kept.rules_out(&keys, |_| Ordering::Greater) {
                self.take(part, choice());
                let values: SmallVec<[_; 16]> = piece
                    .variables
                    .iter()
                    .map(|&it| self.values[it].get())
                    .collect();
                kept.offer(&keys, &values);
            }
            if kept.len() > MAX_FRONT {
                return Err(self.stop(Turn::Failed));
            }
            self.spend(clock, WORK_PER_PLAN + 3 * kept.len() as u64)?;
            let Some(next) = (0..fronts.len()).find(|&it| places[it] + 1 < fronts[it].len()) else {
                return Ok(());
            };
            places[next] += 1;
            places[..next].fill(0);
        }
    }

    /// Gives the variables below a part the values of a plan of each child.
    fn take<'c>(&self, part: usize, choice: impl Iterator<Item = &'c Candidate>) {
        let pieces = &self.layout.pieces;
        for (&child, plan) in pieces[part].part.children.iter().zip(choice) {
            let pairs = pieces[child].variables.iter().zip(&plan.values);
            pairs.for_each(|(&variable, &value)| self.values[variable].set(value));
        }
    }
}

/// The whole problem, with the root's variables fixed.
struct Root<'r, 'a> {
    fronts: &'r Fronts<'a>,
    top: &'r mut Evaluator<'a>,
    inputs: &'r [u64],
    kept: &'r mut Kept,
    price: &'r mut Price<'r>,
    clock: &'r mut Clock,
}

impl Whole for Root<'_, '_> {
    fn may_want(&mut self, keys: &[u64]) -> bool {
        let Layout { top, measures, .. } = self.fronts.layout;
        for (total, &id) in top.totals.iter().enumerate() {
            let mut range = match top.graph.range(id) {
                Range::Whole(_) => Interval::ANY.into(),
                Range::Float(_) => FloatInterval::new(0.0, f64::MAX).into(),
            };
            let own = measures.iter().zip(keys).filter(|it| it.0.total == total);
            own.for_each(|(measure, &key)| measure.narrow(&mut range, key));
            if range.key(End::Low) > range.key(End::High) {
                return false;
            }
            self.top.hold(id, range);
        }
        self.top.run(|input| Interval::point(self.inputs[input])) && {
            let key = |&id| {
                Scale {
                    is_float: top.graph.is_float(id),
                    end: End::Low,
                }
                .of_range(self.top.range(id))
            };
            let bounds: Keys = top.objectives.iter().map(key).collect();
            !self.kept.rules_out(&bounds, |_| Ordering::Greater)
        }
    }

    fn offer(&mut self, choice: &[&Candidate]) -> Result<(), PlanError> {
        let (fronts, whole) = (self.fronts, self.fronts.layout.whole);
        fronts.take(fronts.layout.pieces.len() - 1, choice.iter().copied());
        let axes = whole
            .question
            .inputs
            .iter()
            .map(|&it| fronts.values[it].get())
            .collect_vec();
        (self.price)(&axes, self.kept)?;
        self.spend(3 * whole.graph.len())
    }

    fn spend(&mut self, work: usize) -> Result<(), PlanError> {
        self.fronts.spend(self.clock, work as u64)
    }

    fn give_up(&mut self) -> PlanError {
        self.fronts.stop(Turn::Failed)
    }
}

/// A search over the root's variables, which solves the other parts at each of its candidates.
pub(super) struct InParts<'a> {
    pub root: Branching<'a>,
    fronts: Fronts<'a>,
    top: Evaluator<'a>,
    weights: Vec<f64>,
}

impl<'a> InParts<'a> {
    pub fn new(layout: &'a Layout<'a>, wanted: Wanted) -> Self {
        let (Wanted::Best(depth) | Wanted::Front { depth, .. }) = wanted;
        let deciding = layout.measures.iter().positions(|it| it.is_deciding);
        let fronts = Fronts {
            layout,
            depth,
            deciding: deciding.fold(0, |bits, at| bits | 1 << at),
            searches: layout.pieces.iter().map(|_| RefCell::default()).collect(),
            evaluators: layout.pieces.iter().map(|_| RefCell::default()).collect(),
            paused: RefCell::default(),
            known: RefCell::default(),
            bytes: Cell::default(),
            values: layout
                .whole
                .graph
                .variables
                .iter()
                .map(|it| it.low.into())
                .collect(),
            work_left: Cell::default(),
            end: Cell::default(),
        };
        Self {
            root: Branching::new(layout.root_task()),
            fronts,
            top: Evaluator::new(
                &layout.top.graph,
                &layout.top.conditions,
                &layout.top.objectives,
            ),
            weights: vec![0.0; layout.measures.len()],
        }
    }

    /// Searches for about so much work. `price` is that of the task which was taken apart.
    pub fn turn(
        &mut self,
        kept: &mut Kept,
        price: &mut Price,
        clock: &mut Clock,
        work: u64,
    ) -> Result<Turn, PlanError> {
        let Self {
            root,
            fronts,
            top,
            weights,
        } = self;
        let (
            fronts,
            Layout {
                pieces, measures, ..
            },
        ) = (&*fronts, fronts.layout);
        let last = pieces.len() - 1;
        fronts.work_left.set(work);
        let ended = loop {
            let before = root.work;
            let mut join = |inputs: &[u64], kept: &mut Kept| {
                let Some(own) = fronts.enter(last, inputs)? else {
                    return Ok(());
                };
                let Some(children) = fronts.children(last, clock)? else {
                    return Ok(());
                };
                // The root's own terms are one more part, with one plan.
                let own = Candidate {
                    cost: own,
                    ..Candidate::default()
                };
                let options = children
                    .iter()
                    .map(|it| it.iter().collect())
                    .chain([vec![&own]]);
                let variables = pieces[last]
                    .part
                    .children
                    .iter()
                    .map(|&it| &pieces[it].variables[..]);
                let price = &mut |axes: &[u64], kept: &mut Kept| price(axes, kept);
                let mut join = Join {
                    whole: &mut Root {
                        fronts,
                        top,
                        inputs,
                        kept,
                        price,
                        clock,
                    },
                    measures,
                    variables: variables.chain([&[][..]]).collect(),
                    depth: fronts.depth,
                    deciding: fronts.deciding,
                    weights,
                };
                join.run(options.collect(), fronts.layout.empty())
            };
            match root.advance(kept, &mut join, WORK_PER_LOOK) {
                Ok(true) => return Ok(Turn::Finished),
                Ok(false) if let Err(error) = fronts.spend(clock, root.work - before) => {
                    break error;
                }
                Ok(false) => {}
                Err(error) => break error,
            }
        };
        fronts.end.take().ok_or(ended)
    }
}
