//! Searches, and their plans.

use crate::{
    arguments::TARGET,
    errors::OrRaise,
    interrupt,
    model::Function,
    report::{Rendered, rendered},
    values::{self, Object},
};
use cyclecast::{
    Amount, Estimates, Param, Target,
    plan::{self, Domain, PlanError, planners::Problem},
    runtime::{Arena, FromValue},
};
use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyRange, PyString},
};
use std::{ops::ControlFlow, sync::atomic::Ordering, time::Duration};

type Named<'py> = Vec<(String, Object<'py>)>;

/// The numbers of parts that `n` can be split into, all but the last of one size and none empty.
#[pyfunction]
pub fn splits(n: &Object) -> PyResult<Vec<u64>> {
    Ok(Domain::splits(typed("n", n)?).iter().collect())
}

/// The numbers that divide `n`.
#[pyfunction]
pub fn divisors(n: &Object) -> PyResult<Vec<u64>> {
    Ok(Domain::divisors(typed("n", n)?).iter().collect())
}

fn typed<T: Param + for<'v> FromValue<'v>>(name: &str, object: &Object) -> PyResult<T> {
    let value = values::value(name, T::TYPE, object)?;
    Ok(T::from_value(&value, &Arena::new()).expect("the value has the type"))
}

/// Makes a parameter free over a range, some values, or a text as the command takes it.
fn vary(search: plan::Search, name: &str, values: &Object) -> PyResult<plan::Search> {
    if let Ok(written) = values.cast::<PyString>() {
        return search.parse(name, written.to_str()?).or_raise();
    }
    let ty = search.type_of(name).or_raise()?;
    let number = |item: Object| Ok(values::value(name, ty, &item)?.number().unwrap_or_default());
    let domain = if values.is_instance_of::<PyRange>() && values.is_truthy()? {
        let (first, last): (u64, u64) =
            (number(values.get_item(0)?)?, number(values.get_item(-1)?)?);
        let step = values.getattr("step")?.abs()?.extract()?;
        Domain::steps(first.min(last)..=first.max(last), step)
    } else {
        values
            .try_iter()?
            .map(|item| number(item?))
            .collect::<PyResult<_>>()?
    };
    Ok(search.vary(name, domain))
}

fn limit(model: &str, most: &Object) -> PyResult<Amount> {
    let fraction = || most.extract().ok().filter(|it: &f64| *it >= 0.0);
    let most = most
        .extract()
        .ok()
        .map(Amount::Whole)
        .or_else(|| fraction().map(Amount::Fraction));
    most.ok_or_else(|| {
        PyValueError::new_err(format!("the limit of `{model}` is not a number from 0 up"))
    })
}

/// A planning problem.
#[pyclass(frozen, module = "cyclecast._native")]
pub struct Search(plan::Search);

#[pymethods]
impl Search {
    /// The search for the least values of some models.
    #[staticmethod]
    fn of_models(
        first: &Function,
        then: Vec<Bound<Function>>,
        limits: Vec<(Bound<Function>, Object)>,
        known: Named,
        free: Named,
        poplibs: bool,
    ) -> PyResult<Self> {
        let mut search = plan::Search::minimise(first.model()?).target(TARGET);
        for function in then {
            search = search.then(function.get().model()?);
        }
        for (function, most) in limits {
            let model = function.get().model()?;
            search = search.limit(model, limit(&model.name, &most)?);
        }
        for (name, object) in known {
            let value = values::value(&name, search.type_of(&name).or_raise()?, &object)?;
            search = search.set(&name, value);
        }
        for (name, values) in free {
            search = vary(search, &name, &values)?;
        }
        Ok(Self(if poplibs {
            search.set_every(Estimates::Poplibs)
        } else {
            search
        }))
    }

    /// The search for a layer of a built-in problem.
    #[staticmethod]
    fn of_problem(name: &str, fields: Named, poplibs: bool) -> PyResult<Self> {
        let problem = Problem::named(name).ok_or_else(|| {
            let problems = Problem::ALL.map(Problem::name).join(", ");
            PyValueError::new_err(format!("`{name}` is not one of {problems}"))
        })?;
        let (mut target, mut written) = (TARGET, Vec::new());
        for (name, object) in fields {
            match &*name {
                "target" => target = typed::<Target>(&name, &object)?,
                _ => written.push((name, values::written(&object)?)),
            }
        }
        let target = if poplibs { target.poplibs() } else { target };
        problem.search(&target, written).map(Self).or_raise()
    }

    /// The best `top` plans, or with no number the Pareto front.
    fn run(
        &self,
        py: Python,
        top: Option<usize>,
        pins: Named,
        budget: Option<Duration>,
    ) -> PyResult<Ranking> {
        let mut search = budget
            .into_iter()
            .fold(self.0.clone(), plan::Search::budget);
        for (name, object) in pins {
            search = search.pin(&name, values::written(&object)?);
        }
        let ranking = interrupt::apart(py, move |is_abandoned| {
            let search = search.watch(move |_| match is_abandoned.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            });
            match top.map_or_else(|| search.pareto(), |top| search.top(top))? {
                ranking if ranking.plans.is_empty() => {
                    Err(PlanError::NothingFits(search.obstacle()?))
                }
                ranking => Ok(ranking),
            }
        });
        ranking?.or_raise().map(Ranking)
    }
}

/// At least one plan.
#[pyclass(frozen, module = "cyclecast._native")]
pub struct Ranking(plan::Ranking);

/// A plan's variables, its costs, and its gaps unless the search was complete.
type Line<'py> = (Named<'py>, Vec<Object<'py>>, Option<Vec<Object<'py>>>);

#[pymethods]
impl Ranking {
    /// The names of the models that were minimised.
    fn objectives(&self) -> Vec<&str> {
        self.0.plans[0]
            .objectives()
            .map(|model| &*model.name)
            .collect()
    }

    fn plans<'py>(&self, py: Python<'py>) -> PyResult<Vec<Line<'py>>> {
        let numbers = |all: &[Amount]| {
            all.iter()
                .map(|&it| values::number(py, it))
                .collect::<PyResult<_>>()
        };
        let lines = self.0.plans.iter().map(|plan| {
            let variables = plan
                .named()
                .0
                .into_iter()
                .map(|(name, it)| Ok((name, values::object(py, &it)?)));
            let variables = variables.collect::<PyResult<_>>()?;
            Ok((
                variables,
                numbers(plan.amounts())?,
                plan.gaps().map(numbers).transpose()?,
            ))
        });
        lines.collect()
    }

    /// The report of one plan, or of all.
    fn render(&self, py: Python, place: Option<usize>) -> PyResult<Rendered> {
        let ranking = place.map_or_else(|| self.0.clone(), |it| self.0.plans[it].clone().into());
        let render = move |_| {
            let summary = ranking.summary()?.expect("the ranking has a plan");
            Ok::<_, PlanError>(rendered(&summary, &summary.report()))
        };
        interrupt::apart(py, render)?.or_raise()
    }
}
