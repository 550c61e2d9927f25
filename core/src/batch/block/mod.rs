//! Runs a model on a block of points at once, as a GPU runs a wave.
//!
//! It walks the same nodes as the interpreter, in the same order, but each number has a lane for
//! each point. So the cost of walking is shared by the block, and the arithmetic is vectorised.
//!
//! - A branch or a loop runs under a mask of *active* lanes. A lane that fails a check is *dropped*.
//!   The lanes that are active and not dropped are *live*. The others hold garbage, on which no
//!   operation may panic.
//! - Each number carries an interval that holds its live lanes. Mostly that proves that an operation
//!   cannot fail, so that it needs no check, and often it decides a branch.
//! - What has no form here, such as a slice whose length varies, is *deferred*: its lanes are
//!   dropped, and the interpreter evaluates those points.

mod arithmetic;
mod lanes;
mod loops;
mod walk;
mod wide;

pub(super) use lanes::{BLOCK, Pool, copy};
pub(super) use wide::{Wide, bits, is_scalar};

use crate::{Model, description::eval::MAX_STEPS};
use lanes::Lanes;

/// Why a node has no value.
pub(super) enum Halt {
    /// Every active lane has been dropped.
    Dropped,
    /// The caller asked to stop.
    Stopped,
}

type Step<T> = Result<T, Halt>;

/// The value, or `None` if its lanes were all dropped.
fn surviving<T>(step: Step<T>) -> Step<Option<T>> {
    match step {
        Ok(value) => Ok(Some(value)),
        Err(Halt::Dropped) => Ok(None),
        Err(Halt::Stopped) => Err(Halt::Stopped),
    }
}

/// How many steps pass between two questions whether to stop.
const STEPS_UNASKED: u64 = 256;

/// The state of one evaluation.
pub(super) struct Block<'a> {
    pool: &'a mut Pool,
    stop: &'a mut dyn FnMut() -> bool,
    locals: Vec<Wide>,
    active: Lanes,
    dropped: Lanes,
    /// Whether some dropped lane may be in the domain after all.
    has_deferred: bool,
    steps: u64,
}

impl<'a> Block<'a> {
    pub fn new(pool: &'a mut Pool, stop: &'a mut dyn FnMut() -> bool) -> Self {
        Self {
            pool,
            stop,
            locals: Vec::new(),
            active: Lanes::ONE,
            dropped: Lanes::ZERO,
            has_deferred: false,
            steps: 0,
        }
    }

    /// Writes the model's value in each lane. It gives the lanes that were dropped, and whether
    /// they are all sure to be outside the domain.
    pub fn evaluate(
        mut self,
        model: &Model,
        parameters: Vec<Wide>,
        out: &mut [u64],
    ) -> Step<(Vec<usize>, bool)> {
        self.locals.reserve_exact(model.variables.len());
        self.locals.extend(parameters);
        if let Some(value) = surviving(self.apply(model, 0))? {
            value.lanes().copy_to(out);
        }
        Ok((self.pool.positions(&self.dropped), !self.has_deferred))
    }

    /// Drops the active lanes in which a condition holds.
    fn refuse(&mut self, fails: &Lanes) -> Step<()> {
        let hit = self.pool.both(&self.active, fails);
        if self.pool.count(&hit) > 0 {
            self.dropped = self.pool.either(&self.dropped, &hit);
        }
        match fails.is(1) {
            true => Err(Halt::Dropped),
            false => Ok(()),
        }
    }

    /// Drops every active lane.
    fn refuse_all(&mut self) -> Halt {
        self.dropped = self.pool.either(&self.dropped, &self.active);
        Halt::Dropped
    }

    /// Leaves every active lane to the interpreter.
    fn defer(&mut self) -> Halt {
        self.has_deferred = true;
        self.refuse_all()
    }

    fn live(&mut self) -> Lanes {
        self.pool.unless(&self.active, &self.dropped)
    }

    /// Counts a call or a trip. No lane has had more of them than the block.
    fn spend(&mut self) -> Step<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_UNASKED) && (self.stop)() {
            return Err(Halt::Stopped);
        }
        match self.steps > MAX_STEPS {
            true => Err(self.defer()),
            false => Ok(()),
        }
    }

    /// Does some work with these lanes active, if there are any.
    fn under<T>(
        &mut self,
        mask: Lanes,
        work: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<Option<T>> {
        if !self.pool.any(&mask) {
            return Ok(None);
        }
        let outer = std::mem::replace(&mut self.active, mask);
        let result = work(self);
        self.active = outer;
        surviving(result)
    }

    /// The first value where a condition holds, and the second elsewhere.
    fn branch(
        &mut self,
        test: &Lanes,
        mut arm: impl FnMut(&mut Self, bool) -> Step<Wide>,
    ) -> Step<Wide> {
        if let Some(holds) = test.same() {
            return arm(self, holds != 0);
        }
        let taken = self.pool.both(&self.active, test);
        let then = self.under(taken, |block| arm(block, true))?;
        let others = self.pool.unless(&self.active, test);
        match (then, self.under(others, |block| arm(block, false))?) {
            (Some(then), Some(otherwise)) => self.merged(test, then, otherwise),
            (then, otherwise) => then.or(otherwise).ok_or(Halt::Dropped),
        }
    }

    /// Computes each live lane on its own, and drops those that have no value.
    fn each(&mut self, mut value: impl FnMut(usize) -> Option<u64>) -> Step<Lanes> {
        let (live, mut failed, mut last) = (self.live(), Vec::new(), None);
        let lanes = self.pool.measured(|out| {
            for (lane, out) in out.iter_mut().enumerate() {
                if live.at(lane) != 0 {
                    match value(lane) {
                        None => failed.push(lane),
                        some => last = some,
                    }
                }
                // Repeating a neighbour keeps the interval narrow.
                *out = last.unwrap_or(0);
            }
        });
        if last.is_none() {
            return Err(self.refuse_all());
        }
        if !failed.is_empty() {
            let fails = self.pool.measured(|out| {
                out.fill(0);
                failed.iter().for_each(|&lane| out[lane] = 1);
            });
            self.refuse(&fails)?;
        }
        Ok(lanes)
    }
}
