//! Branch and bound.
//!
//! A region is a range of each variable. The search takes the region with the least bounds, and cuts
//! it along the variable that `probe` picks. It goes on into the most promising part until that is
//! ruled out or priced, which finds good plans early, and the other parts wait.
//!
//! It drops a region whose bounds, followed by its least plan, are no less than the worst plan that
//! it keeps. So ties break by the plan, in whatever order the regions come. And once an objective is
//! settled, every region that waits ties on it, and the next objective's bound decides.

mod kept;
mod probe;
mod region;
mod task;

pub(super) use kept::{Candidate, Kept, Keys, Wanted, beats};
pub(super) use region::Span;
pub(super) use task::{Axis, Least, Scale, Task};

use super::{
    PlanError,
    graph::{End, Evaluator},
    relax::{EXACT, GREATEST, LANES, Lane, Lanes, Relaxation, integer},
};
use crate::description::Interval;
use probe::Probe;
use region::{Queue, Region};
use smallvec::SmallVec;

/// The runs of a tape after which it pays to write a second, shorter one for single candidates.
const LONG_SEARCH: u64 = 32;
/// A search of at most so many candidates prices them all, as that is quicker than to write bounds.
const FEW: u64 = 256;
/// What the search does around each run of a tape, in steps of a tape.
const OVERHEAD: usize = 200;

/// Works out the cost of a candidate, given the values of the axes, and offers it.
pub(super) type Price<'p> = dyn FnMut(&[u64], &mut Kept) -> Result<(), PlanError> + 'p;

pub(super) struct Branching<'a> {
    pub task: Task<'a>,
    scales: SmallVec<[Scale; 4]>,
    bounds: Option<Relaxation<'a>>,
    points: Option<Relaxation<'a>>,
    exact: Option<Evaluator<'a>>,
    probe: Probe,
    queue: Queue,
    region: Region,
    child: Region,
    /// Whether `region` has yet to be searched.
    is_diving: bool,
    /// The candidates in the lanes, end to end.
    values: Vec<u64>,
    /// A region of at most so many candidates is priced, and not cut.
    batch: u64,
    runs: u64,
    /// How many regions have been bounded, and about how many steps of a tape all has taken.
    pub regions: u64,
    pub work: u64,
}

impl<'a> Branching<'a> {
    /// A search over the whole of each axis. There is at least one objective.
    pub fn new(task: Task<'a>) -> Self {
        let region = Region {
            spans: task.axes.iter().map(|it| Span::whole(it.domain)).collect(),
            bounds: task.loosest_bounds(),
        };
        Self {
            scales: task.scales().collect(),
            bounds: None,
            points: None,
            exact: None,
            probe: Probe::new(&task),
            queue: Queue::default(),
            child: region.clone(),
            region,
            is_diving: true,
            values: Vec::new(),
            batch: 0,
            runs: 0,
            regions: 0,
            work: 0,
            task,
        }
    }

    /// Starts again, with some axes held at a value.
    pub fn restart(&mut self, held: impl Fn(usize) -> Option<u64>) {
        for (at, (span, axis)) in self
            .region
            .spans
            .iter_mut()
            .zip(&self.task.axes)
            .enumerate()
        {
            *span = held(at).map_or_else(|| Span::whole(axis.domain), Span::point);
        }
        self.region.bounds = self.task.loosest_bounds();
        self.queue.clear();
        self.is_diving = true;
    }

    /// The least bound on each objective of what is yet to be searched, and may hold a wanted plan.
    pub fn unseen(&self, kept: &Kept) -> Option<Keys> {
        let current = self.is_diving.then_some(&self.region.bounds[..]);
        let all = self.queue.bounds(self.scales.len()).chain(current);
        let open = all.filter(|bounds| !kept.rules_out(bounds, |_| std::cmp::Ordering::Greater));
        open.map(Keys::from)
            .reduce(|a, b| a.iter().zip(&b).map(|(a, b)| *a.min(b)).collect())
    }

    /// Searches for about so much more [`work`](Self::work), and tells if it has finished.
    pub fn advance(
        &mut self,
        kept: &mut Kept,
        price: &mut Price,
        work: u64,
    ) -> Result<bool, PlanError> {
        let until = self.work.saturating_add(work);
        while self.work < until {
            if !self.is_diving {
                let is_hopeless = self.queue.least().is_some_and(|it| it > kept.most());
                if is_hopeless || !self.queue.pop(&mut self.region) {
                    self.queue.clear();
                    return Ok(true);
                }
                self.is_diving = true;
            }
            self.is_diving = self.may_improve(kept) && self.visit(kept, price)?;
        }
        Ok(false)
    }

    fn candidates(&self) -> u64 {
        self.region.candidates(self.task.question.inputs.len())
    }

    fn may_improve(&mut self, kept: &Kept) -> bool {
        let (task, Region { spans, bounds }) = (&self.task, &mut self.region);
        let order = |plan: &[u64]| task.compare(plan, |axis| spans[axis].low);
        if kept.rules_out(bounds, order) {
            return false;
        }
        // A tape's bound on a huge integer falls a little short, and so would never settle a tie.
        let is_huge = |(scale, key): (&Scale, &u64)| !scale.is_float && scale.value(*key) >= EXACT;
        if !self.scales.iter().zip(&*bounds).any(is_huge) {
            return true;
        }
        let overflows = |(scale, &key): (&Scale, &u64)| scale.end == End::Low && key == u64::MAX;
        if self.scales.iter().zip(&*bounds).any(overflows) {
            return false;
        }
        let raised: Keys = bounds
            .iter()
            .map(|it| it.saturating_add(it >> 40))
            .collect();
        if !kept.rules_out(&raised, order) && raised.iter().all(|&it| (it as f64) < GREATEST) {
            return true;
        }
        let outputs = &task.question.outputs;
        let exact = self.exact.get_or_insert_with(|| {
            let outputs: Vec<_> = outputs.iter().map(|it| it.0).collect();
            Evaluator::new(task.graph, &task.question.conditions, &outputs)
        });
        let mut ranges = task.graph.variables.clone();
        for (&variable, span) in task.question.inputs.iter().zip(&*spans) {
            ranges[variable] = Interval::new(span.low, span.high);
        }
        if !exact.run(|variable| ranges[variable]) {
            return false;
        }
        for ((bound, scale), &(id, _)) in bounds.iter_mut().zip(&self.scales).zip(outputs) {
            *bound = scale.of_range(exact.range(id)).max(*bound);
        }
        !self.scales.iter().zip(&*bounds).any(overflows) && !kept.rules_out(bounds, order)
    }

    /// Writes each tape when it is first worth it.
    fn prepare(&mut self) {
        let write = |lane| Relaxation::new(self.task.graph, &self.task.question, lane);
        let is_small = |it: &Span| (it.high as f64) < EXACT;
        if self.runs == 0 && self.candidates() <= FEW && self.region.spans.iter().all(is_small) {
            (self.points, self.batch) = (Some(write(Lane::Candidate)), FEW);
        } else if self.bounds.is_none() && self.candidates() > self.batch {
            (self.bounds, self.batch) = (Some(write(Lane::Region)), self.batch.max(LANES as u64));
        } else if let (Some(bounds), None, LONG_SEARCH..) = (&self.bounds, &self.points, self.runs)
        {
            let points = self.points.insert(write(Lane::Candidate));
            self.batch =
                (LANES * (bounds.len() + 2 * OVERHEAD) / (points.len() + OVERHEAD / 4)) as u64;
        }
    }

    /// Prices or cuts the region, and tells if one of its parts has taken its place.
    fn visit(&mut self, kept: &mut Kept, price: &mut Price) -> Result<bool, PlanError> {
        if self.candidates() == 1 {
            self.values.clear();
            self.values
                .extend(self.region.spans.iter().map(|it| it.low));
            self.work += OVERHEAD as u64;
            return price(&self.values, kept).map(|()| false);
        }
        self.prepare();
        let is_small = self.candidates() <= self.batch;
        let (Some(relaxation), false) = (&mut self.bounds, is_small) else {
            return self.price_each(kept, price).map(|()| false);
        };
        let (runs, children) = self
            .probe
            .run(&self.task, relaxation, kept, &mut self.region);
        self.runs += runs as u64;
        self.regions += (runs * LANES) as u64;
        self.work += (runs * (relaxation.len() + OVERHEAD)) as u64;
        if self.probe.has_shrunk {
            return Ok(true);
        }
        for number in (0..children).rev() {
            if !self
                .probe
                .child(&self.task, &self.region, number, &mut self.child)
            {
                continue;
            } else if number == 0 {
                std::mem::swap(&mut self.region, &mut self.child);
                return Ok(true);
            }
            self.queue
                .push(&self.child, self.task.rank(&self.child.spans));
        }
        Ok(false)
    }

    /// Bounds each candidate of the region in a lane, and prices those that may be wanted.
    fn price_each(&mut self, kept: &mut Kept, price: &mut Price) -> Result<(), PlanError> {
        let (spans, axes, width) = (
            &self.region.spans,
            &self.task.axes,
            self.task.question.inputs.len(),
        );
        let (relaxation, ends) = match (&mut self.points, &mut self.bounds) {
            (Some(points), _) if spans.iter().all(|it| (it.high as f64) < EXACT) => (points, 1),
            (_, bounds) => {
                let new = || Relaxation::new(self.task.graph, &self.task.question, Lane::Region);
                (bounds.get_or_insert_with(new), 2)
            }
        };
        let ends = &[End::Low, End::High][..ends];
        for (axis, span) in spans[..if ends.len() == 1 { width } else { spans.len() }]
            .iter()
            .enumerate()
        {
            for &end in ends {
                let value = if end == End::Low { span.low } else { span.high };
                *relaxation.input(axis, end) = Lanes::splat(integer(value, end));
            }
        }
        // For each axis with several values: its next place, and how many lanes that lasts for.
        let mut stride = 1;
        let open = (0..width)
            .filter(|&axis| spans[axis].count() > 1)
            .map(|axis| {
                let own = stride;
                stride *= spans[axis].count();
                (axis, spans[axis].first, own, own)
            });
        let mut open: SmallVec<[_; 8]> = open.collect();
        let mut chosen = SmallVec::<[[u64; LANES]; 8]>::from_elem([0; LANES], open.len());
        self.values.clear();
        self.values.extend(spans.iter().map(|it| it.low));
        for start in (0..stride).step_by(LANES) {
            for ((axis, place, left, stride), chosen) in open.iter_mut().zip(&mut chosen) {
                let (span, domain) = (spans[*axis], axes[*axis].domain);
                let mut value = domain.value(*place);
                for lane in chosen.iter_mut() {
                    (*lane, *left) = (value, *left - 1);
                    if *left == 0 {
                        *place = if *place == span.last {
                            span.first
                        } else {
                            *place + 1
                        };
                        (value, *left) = (domain.value(*place), *stride);
                    }
                }
                for &end in ends {
                    *relaxation.input(*axis, end) = Lanes(chosen.map(|it| integer(it, end)));
                }
            }
            relaxation.run();
            self.runs += 1;
            self.regions += LANES as u64;
            self.work += (relaxation.len() + OVERHEAD / 4) as u64;

            let (first, most) = (
                |lane: usize| self.scales[0].key(relaxation.output(0)[lane]),
                kept.most(),
            );
            let lanes = 0..LANES.min((stride - start) as usize);
            let lanes =
                lanes.filter(|&lane| relaxation.alive()[lane] != 0.0 && first(lane) <= most);
            let mut lanes: SmallVec<[usize; LANES]> = lanes.collect();
            lanes.sort_by_key(|&lane| first(lane));
            for lane in lanes {
                for (&(axis, ..), chosen) in open.iter().zip(&chosen) {
                    self.values[axis] = chosen[lane];
                }
                let bounds = self.scales.iter().enumerate();
                let bounds: Keys = bounds
                    .map(|(at, it)| it.key(relaxation.output(at)[lane]))
                    .collect();
                if !kept.rules_out(&bounds, |plan| {
                    self.task.compare(plan, |axis| self.values[axis])
                }) {
                    self.work += OVERHEAD as u64;
                    price(&self.values, kept)?;
                }
            }
        }
        Ok(())
    }
}
