//! What is planned: a built-in problem, or some models.

use super::Args;
use crate::model::Assignment;
use anyhow::{Context, Result, ensure};
use cyclecast::{
    Amount, Estimates, Target,
    explain::{Catalogue, UnknownModel},
    plan::{Search, planners::Problem},
};

pub(super) enum Subject {
    Problem(Problem),
    /// The objectives and limits, with no values yet.
    Models(Box<Search>),
}

/// A limit, as `2000`, `80e9` or `0.25`.
fn most(text: &str) -> Option<Amount> {
    let digits = text.replace('_', "");
    let float = || {
        digits
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite() && *it >= 0.0)
    };
    digits
        .parse()
        .ok()
        .map(Amount::Whole)
        .or_else(|| float().map(Amount::Fraction))
}

impl Subject {
    pub fn of(args: &Args, catalogue: &Catalogue) -> Result<Self> {
        // A user's own model goes ahead of a planner of the same name, as it does in the catalogue.
        let model = match catalogue.find(&args.problem) {
            Err(UnknownModel::Unusable(error)) => return Err(error.into()),
            model => model,
        };
        let problem =
            Problem::named(&args.problem).filter(|it| !matches!(model, Ok(own) if !it.has(own)));
        if let Some(problem) = problem {
            let adds_models = !(args.then.is_empty() && args.limit.is_empty());
            ensure!(
                !adds_models,
                "`{}` has its own objectives and limits",
                problem.name()
            );
            return Ok(Self::Problem(problem));
        }
        let problems = Problem::ALL.map(Problem::name).join(", ");
        let model =
            model.with_context(|| format!("`{}` is not one of {problems}", args.problem))?;
        ensure!(
            !(args.pareto && args.then.is_empty()),
            "`--pareto` needs a second objective: add `--then MODEL`"
        );
        let mut search = Search::minimise(model);
        for name in &args.then {
            search = search.then(catalogue.find(name)?);
        }
        for Assignment { name, value } in &args.limit {
            let most = most(value)
                .with_context(|| format!("the limit of `{name}` is not a number from 0 up"))?;
            search = search.limit(catalogue.find(name)?, most);
        }
        Ok(Self::Models(Box::new(search)))
    }

    /// Whether a name is a parameter of the models. A built-in problem has none.
    pub fn takes(&self, name: &str) -> bool {
        matches!(self, Self::Models(search) if search.type_of(name).is_ok())
    }

    /// The search for these values, with the command's pins and budget.
    pub fn search(&self, args: &Args, target: &Target, values: &[Assignment]) -> Result<Search> {
        let search = match self {
            Self::Problem(problem) => {
                problem.search(target, values.iter().map(|it| (&it.name, &it.value)))?
            }
            Self::Models(search) => {
                let mut search = search.clone().target(*target);
                for Assignment { name, value } in values {
                    search = search.parse(name, value)?;
                }
                match args.chip.poplibs {
                    true => search.set_every(Estimates::Poplibs),
                    false => search,
                }
            }
        };
        let search = args
            .pin
            .iter()
            .fold(search, |search, it| search.pin(&it.name, &it.value));
        Ok(args.budget.into_iter().fold(search, Search::budget))
    }
}
