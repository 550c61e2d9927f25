//! A planning problem, as its author states it.

use super::{
    Domain, Goal, Most, Obstacle, Plan, PlanError, Progress, Ranking,
    alternatives::{Alternatives, Least, Run},
    branch::Wanted,
    clock::{Clock, Watcher},
    names::{self, Several},
    statement::{ByType, Free, Statement},
    verify,
};
use crate::{Argument, Model, Param, Value, description::Type, interpret::text};
use std::{fmt, ops::ControlFlow, sync::Arc, time::Duration};

/// The most plans that a ranking may hold.
pub const MAX_PLANS: usize = 100_000;

/// Models to minimise and to limit, and which of their parameters are free.
///
/// A name is a parameter's or a field's, as for [`Arguments`](crate::interpret::Arguments), and
/// holds for every model that has it. It may reach into a list, as `tiles[3].m` does, and stand for
/// several items, as `tiles[*].m` and `tiles[0..4].m` do. Wrong names and values are reported when the search runs.
///
/// Costs are compared objective by objective. Among equal costs the least plan wins, compared
/// variable by variable in the order in which they were made free.
///
/// ```
/// use cyclecast::{model, plan::{Domain, Search}};
///
/// #[model]
/// const fn sum(items: u32, tiles: u32) -> u64 {
///     cost!(items.div_ceil(tiles), "add");
///     cost!(20 * (tiles - 1), "gather");
/// }
///
/// let search = Search::minimise(sum::MODEL).set("items", 5000).vary("tiles", Domain::splits(5000));
/// let plan = search.best()?;
/// assert_eq!((plan["tiles"], plan.cost()), (16, &[613][..]));
/// assert_eq!(search.pin("tiles", 10).best()?.cost(), [680]);
/// # Ok::<(), cyclecast::plan::PlanError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Search {
    statement: Statement,
    alternatives: Option<Arc<Alternatives>>,
    fallback: Option<Arc<Fallback>>,
    budget: Option<Duration>,
    watcher: Option<Watcher>,
}

type Fallback = dyn Fn() -> Result<Search, PlanError> + Send + Sync;

impl Search {
    fn empty() -> Self {
        Self {
            statement: Statement::default(),
            alternatives: None,
            fallback: None,
            budget: None,
            watcher: None,
        }
    }

    /// A search for the least value of a model.
    pub fn minimise(goal: impl Into<Goal>) -> Self {
        Self::empty().then(goal)
    }

    /// One search over alternatives, each with its own models and variables.
    ///
    /// An alternative is a choice, and a floor that the first objective of its plans is never below.
    /// They are opened from the least floor up, until the floor passes the best plan. Only then is
    /// `build` called, with the alternative's place and its choice.
    ///
    /// The fields of a choice are the first variables of its plans, and can be pinned. Among equal
    /// costs, the alternative that was given first wins.
    ///
    /// ```
    /// use cyclecast::{Param, model, plan::Search};
    ///
    /// #[derive(Clone, Copy, Param)]
    /// struct Vertex { lanes: u32 }
    ///
    /// #[model]
    /// const fn sum(lanes: u32, tiles: u32) -> u64 {
    ///     cost!(30 * lanes + 5000_u64.div_ceil(lanes * tiles) + 20 * tiles);
    /// }
    ///
    /// let vertices = [1, 2, 4, 8, 16].map(|lanes| (Vertex { lanes }, 30 * u64::from(lanes)));
    /// let search = Search::among(vertices, |_, vertex| {
    ///     Ok(Search::minimise(sum::MODEL).set("lanes", vertex.lanes).vary("tiles", 1..=64 / vertex.lanes))
    /// });
    /// assert_eq!(search.best()?.to_string(), "lanes=4 tiles=8");
    /// assert_eq!(search.pin("lanes", 1).best()?.cost(), [663]);
    /// # Ok::<(), cyclecast::plan::PlanError>(())
    /// ```
    pub fn among<C: Param + Send + Sync + 'static>(
        alternatives: impl IntoIterator<Item = (C, u64)>,
        build: impl Fn(usize, &C) -> Result<Search, PlanError> + Send + Sync + 'static,
    ) -> Self {
        let (choices, floors): (Vec<_>, Vec<_>) = alternatives.into_iter().collect();
        let choices = Arc::new(choices);
        let labels = Arc::clone(&choices);
        Self::among_places::<C>(
            Least {
                excesses: vec![0; floors.len()],
                floors,
            },
            move |place| labels[place].to_value(),
            move |place| build(place, &choices[place]),
        )
    }

    /// As [`among`](Self::among), for so many alternatives that each choice, a `C`, is made on demand.
    pub(super) fn among_places<C: Param>(
        least: Least,
        choice: impl Fn(usize) -> Value + Send + Sync + 'static,
        build: impl Fn(usize) -> Result<Search, PlanError> + Send + Sync + 'static,
    ) -> Self {
        let build = move |place: usize| match build(place)? {
            Self {
                statement,
                alternatives: None,
                fallback: None,
                ..
            } => Ok(statement),
            _ => Err(PlanError::invalid(
                "alternatives",
                "each must be a plain search",
            )),
        };
        let alternatives = Alternatives {
            least,
            ty: C::TYPE,
            choice: Box::new(choice),
            build: Box::new(build),
        };
        Self {
            alternatives: Some(Arc::new(alternatives)),
            ..Self::empty()
        }
    }

    /// Adds a search that runs only if nothing fits this one, such as one with a higher limit. It
    /// takes this one's pins, and shares its budget.
    pub fn or_else(
        self,
        next: impl Fn() -> Result<Self, PlanError> + Send + Sync + 'static,
    ) -> Self {
        self.with_fallback(Arc::new(next))
    }

    fn with_fallback(mut self, next: Arc<Fallback>) -> Self {
        self.fallback = Some(match self.fallback {
            None => next,
            Some(earlier) => Arc::new(move || Ok(earlier()?.with_fallback(Arc::clone(&next)))),
        });
        self
    }

    /// Adds an objective, which decides where those before it tie.
    pub fn then(mut self, goal: impl Into<Goal>) -> Self {
        self.statement.objectives.push(self.statement.goals.len());
        self.statement.goals.push(goal.into());
        self
    }

    /// Rules out the plans for which a model is above `most`, or has no value.
    pub fn limit(mut self, goal: impl Into<Goal>, most: impl Most) -> Self {
        self.statement.goals.push(goal.into().at_most(most));
        self
    }

    /// Adds a model that takes no part in the search, for [`Plan::breakdown_of`].
    pub fn show(mut self, model: &Model) -> Self {
        self.statement.shown.push(model.clone());
        self
    }

    /// Gives a parameter or a field a value.
    pub fn set(mut self, name: &str, value: impl Argument) -> Self {
        self.statement
            .known
            .push((name.to_owned(), value.into_value()));
        self
    }

    /// Gives a value, such as a chip, to every parameter or field of its type that is not set.
    pub fn target(self, chip: impl Param) -> Self {
        self.by_type(chip, false)
    }

    /// Gives a value to every parameter or field of its type, even to one that is set.
    pub fn set_every(self, value: impl Param) -> Self {
        self.by_type(value, true)
    }

    fn by_type<T: Param>(mut self, value: T, replaces: bool) -> Self {
        let (ty, value) = (T::TYPE, value.to_value());
        self.statement.by_type.push(ByType {
            ty,
            value,
            replaces,
        });
        self
    }

    /// Makes a parameter or a field free.
    pub fn vary(mut self, name: &str, domain: impl Into<Domain>) -> Self {
        self.statement
            .free
            .push((name.to_owned(), Free::Domain(domain.into())));
        self
    }

    /// The type of what a name stands for, in the first model that has it.
    pub fn type_of(&self, name: &str) -> Result<&Type, PlanError> {
        let first = Several::first(name)?;
        for model in self.statement.models() {
            if let Some((_, ty)) = names::locate(names::parameters(model), &first)? {
                return Ok(ty);
            }
        }
        Err(match self.statement.models().next() {
            Some(model) => names::unknown(model, &first),
            None => PlanError::invalid(name, "each alternative has its own parameters"),
        })
    }

    /// Sets a parameter from text, or makes it free over `1..=64`, `0..4096:64`, `4,8,16`,
    /// `splits(512)`, `divisors(96)` or `all`. Name the models first.
    ///
    /// A size may be a parameter that is set, as in `divisors(size.m)`. Over a list, each item then
    /// has its own: `tiles[*].m` may take `divisors(layers[*].m)`.
    pub fn parse(mut self, name: &str, written: &str) -> Result<Self, PlanError> {
        let (ty, invalid) = (self.type_of(name)?, |problem| {
            PlanError::invalid(name, problem)
        });
        let is_name = |size: &str| size.starts_with(|it: char| it.is_alphabetic() || it == '_');
        let free = match Domain::function(written) {
            Some((function, size)) if is_name(size) => Some(Free::Sized(function, size.to_owned())),
            _ => Domain::parse(ty, written)
                .map_err(invalid)?
                .map(Free::Domain),
        };
        let Statement {
            known, free: freed, ..
        } = &self.statement;
        let is_both = match free {
            Some(_) => known.iter().any(|it| it.0 == name),
            None => freed.iter().any(|it| it.0 == name),
        };
        if is_both {
            return Err(invalid(
                "it is given twice: to hold a variable at one value, pin it".to_owned(),
            ));
        }
        match free {
            Some(free) => self.statement.free.push((name.to_owned(), free)),
            None => self
                .statement
                .known
                .push((name.to_owned(), text::parse(ty, written).map_err(invalid)?)),
        }
        Ok(self)
    }

    /// Holds a variable at one of its values: a number, a boolean, or a variant's name. A list of
    /// variables takes a list, such as `[4,8]`.
    pub fn pin(mut self, name: &str, value: impl ToString) -> Self {
        self.statement
            .pins
            .push((name.to_owned(), value.to_string()));
        self
    }

    /// Stops after this long, with the best plans so far and their [proven gaps](Plan::gaps).
    pub fn budget(self, budget: Duration) -> Self {
        Self {
            budget: Some(budget),
            ..self
        }
    }

    /// Tells `watcher` how a long search is going, about 20 times a second. If it breaks, the search
    /// stops as it does at the end of a budget.
    pub fn watch(
        self,
        watcher: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            watcher: Some(Arc::new(watcher)),
            ..self
        }
    }

    /// The optimum. If there is none, the error says what binds.
    pub fn best(&self) -> Result<Plan, PlanError> {
        match self.top(1)?.plans.pop() {
            Some(plan) => Ok(plan),
            None => Err(PlanError::NothingFits(self.obstacle()?)),
        }
    }

    /// The best `count` plans, up to [`MAX_PLANS`], or as many as fit.
    pub fn top(&self, count: usize) -> Result<Ranking, PlanError> {
        if !(1..=MAX_PLANS).contains(&count) {
            return Err(PlanError::invalid(
                "top",
                format!("ask for 1 to {MAX_PLANS} plans"),
            ));
        }
        self.rank(Wanted::Best(count), &mut self.clock())
    }

    /// Every plan that no other beats on all objectives, the least first. Of plans with equal costs
    /// it has the least.
    ///
    /// ```
    /// use cyclecast::{model, plan::Search};
    ///
    /// #[model]
    /// const fn cycles(tile: u32) -> u64 {
    ///     cost!(100_u64.div_ceil(tile) * (tile + 9));
    /// }
    ///
    /// #[model(unit = bytes)]
    /// const fn bytes(tile: u32) -> u64 {
    ///     cost!(4 * tile);
    /// }
    ///
    /// let front = Search::minimise(cycles::MODEL).then(bytes::MODEL).vary("tile", 20..=60).pareto()?;
    /// assert!(front.plans.iter().map(|plan| plan["tile"]).eq([50, 34, 25, 20]));
    /// # Ok::<(), cyclecast::plan::PlanError>(())
    /// ```
    pub fn pareto(&self) -> Result<Ranking, PlanError> {
        self.rank(Wanted::PARETO, &mut self.clock())
    }

    fn rank(&self, wanted: Wanted, clock: &mut Clock) -> Result<Ranking, PlanError> {
        let found = self.run().and_then(|mut run| run.find(wanted, clock));
        let is_empty = match &found {
            Ok(found) if found.plans.is_empty() && found.unseen.is_some() => {
                return Err(PlanError::OutOfTime);
            }
            Ok(found) => found.plans.is_empty(),
            // The next search may have an alternative that takes the pins.
            Err(_) => !self.statement.pins.is_empty(),
        };
        match self.fallback.as_ref().filter(|_| is_empty) {
            Some(next) => self.next(&**next)?.rank(wanted, clock),
            None => Ok(Ranking::new(
                found?,
                self.alternatives.as_ref(),
                wanted == Wanted::PARETO,
            )),
        }
    }

    /// What binds, for a search that [`top`](Self::top) finds no plan for.
    pub fn obstacle(&self) -> Result<Obstacle, PlanError> {
        match &self.fallback {
            Some(next) => self.next(&**next)?.obstacle(),
            None => self.run()?.obstacle(&mut self.clock()),
        }
    }

    /// Tests the goals' lower bounds and compiled functions against their models, and the floors of
    /// alternatives, on this many candidates of each. They are drawn at random, from a fixed seed.
    pub fn verify(&self, samples: usize) -> Result<(), PlanError> {
        let mut tested = 0;
        self.run()?.each(|alternative, problem| {
            let floor = self
                .alternatives
                .as_ref()
                .map(|all| (all.least.floors[alternative], all.describe(alternative)));
            tested += verify::verify(&problem, floor, samples)?;
            Ok(())
        })?;
        match tested {
            0 => Err(PlanError::Unsound(
                "no candidate that was drawn is in the models' domains".to_owned(),
            )),
            _ => Ok(()),
        }
    }

    fn next(&self, fallback: &Fallback) -> Result<Self, PlanError> {
        let mut next = fallback()?;
        next.statement.pins.extend_from_slice(&self.statement.pins);
        (next.budget, next.watcher) = (self.budget, self.watcher.clone());
        Ok(next)
    }

    fn run(&self) -> Result<Run<'_>, PlanError> {
        Run::new(&self.statement, self.alternatives.as_deref())
    }

    fn clock(&self) -> Clock {
        Clock::start(self.budget, self.watcher.clone())
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("statement", &self.statement)
            .field(
                "alternatives",
                &self.alternatives.as_ref().map(|all| all.least.floors.len()),
            )
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
