//! Tells a search when to stop, and its watcher how it is going.

use super::PlanError;
use crate::Amount;
use std::{
    ops::ControlFlow,
    sync::Arc,
    time::{Duration, Instant},
};

/// How far a search has come, for [`Search::watch`](super::Search::watch).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The time since it began.
    pub elapsed: Duration,
    /// The cost of the best plan so far, by objective. It is empty until there is one.
    pub cost: Vec<Amount>,
    /// The most by which the optimum may be below that, in each objective.
    pub gaps: Vec<Amount>,
}

pub(super) type Watcher = Arc<dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync>;

/// The work between looks at the time, in steps of a tape. It takes a fraction of a millisecond.
pub(super) const WORK_PER_LOOK: u64 = 200_000;
const TIME_PER_WATCH: Duration = Duration::from_millis(50);

/// How a turn of one way to search ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Finished,
    /// Its work is used up. The next turn goes on from there.
    Paused,
    /// The clock has stopped the search.
    Stopped,
    /// The problem is too large for this way after all, or the graph cannot price it.
    Failed,
}

impl Turn {
    pub fn ends_search(self) -> bool {
        matches!(self, Self::Finished | Self::Stopped)
    }
}

pub(super) struct Clock {
    start: Instant,
    budget: Option<Duration>,
    watcher: Option<Watcher>,
    progress: Progress,
    work: u64,
}

impl Clock {
    pub fn start(budget: Option<Duration>, watcher: Option<Watcher>) -> Self {
        Self {
            start: Instant::now(),
            budget,
            watcher,
            progress: Progress::default(),
            work: 0,
        }
    }

    /// Renews the progress, for a stretch of work that cannot.
    pub fn note(&mut self, update: impl FnOnce(&mut Progress)) {
        if self.watcher.is_some() {
            update(&mut self.progress);
        }
    }

    /// Counts some work, and fails if the search is to stop. `update` may renew the progress.
    pub fn spend(
        &mut self,
        work: u64,
        update: impl FnOnce(&mut Progress),
    ) -> Result<(), PlanError> {
        self.work += work;
        if self.work < WORK_PER_LOOK {
            return Ok(());
        }
        self.work = 0;
        let elapsed = self.start.elapsed();
        if let Some(watcher) = &self.watcher
            && elapsed > self.progress.elapsed + TIME_PER_WATCH
        {
            self.progress.elapsed = elapsed;
            update(&mut self.progress);
            if watcher(&self.progress).is_break() {
                self.budget = Some(Duration::ZERO);
            }
        }
        match self.budget.is_some_and(|budget| elapsed >= budget) {
            true => Err(PlanError::OutOfTime),
            false => Ok(()),
        }
    }
}
