//! The `plan` command.

mod instances;

use super::Outcome;
use crate::{
    model::{Assignment, Chip},
    output,
};
use anyhow::{Context, Result, ensure};
use cyclecast::{
    explain::Catalogue,
    plan::{PlanError, Search, planners::Problem},
    report::Report,
};
use std::{path::PathBuf, time::Duration};

/// Find the best plan for a layer, or the best arguments for any model
#[derive(clap::Args)]
#[command(after_help = "\
Fields, with the defaults of those that may be left out:
  sparse-fc  x y z density block=1 type=half partials=float grad_a=false grad_w=false
             shared_buckets=true memory_proportion=0.6
  pooling    batch channels input kernel stride padding=0 op=max pass=forward type=half
             input_grouping=16
  ctc-loss   batch time label classes type=half partials=float memory_proportion=0.6
  matmul     m k n max_serial=16 memory_proportion=0.6

Example:
  cyclecast plan pooling batch=16 channels=64 input=112,112 kernel=3 stride=2 padding=1
  cyclecast plan ctc-loss --instances samples/plan/ctc_loss.json --json
  cyclecast plan reduce partials=float output=float depth=8 outputs=28..=40 --top 3")]
pub struct Args {
    /// sparse-fc, pooling, ctc-loss, matmul, or a name from `cyclecast models`
    problem: String,
    /// The layer's fields. A model's arguments may be free: 1..=64, 0..4096:64, 4,8,16,
    /// 'splits(512)', 'divisors(96)' or all
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<Assignment>,
    /// Hold a variable of the plan at one value
    #[arg(long, value_name = "NAME=VALUE")]
    pin: Vec<Assignment>,
    /// Give the best K plans
    #[arg(long, value_name = "K", default_value_t = 1)]
    top: usize,
    /// Stop after this long, with the best plan so far and its proven gap
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// For a model: break ties by this one
    #[arg(long, value_name = "MODEL")]
    then: Vec<String>,
    /// For a model: keep this one at or below a number
    #[arg(long, value_name = "MODEL=MOST")]
    limit: Vec<Assignment>,
    /// Plan each layer of a JSON file, and print a line for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["values", "top", "html"])]
    instances: Option<PathBuf>,
    /// A JSON file of the targets that the instances name
    #[arg(long, value_name = "FILE", requires = "instances")]
    targets: Option<PathBuf>,
    #[command(flatten)]
    chip: Chip,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: output::Format,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    // A user's own model goes ahead of a planner of the same name, as it does in the catalogue.
    let model = catalogue.find(&args.problem);
    let problem =
        Problem::named(&args.problem).filter(|it| !matches!(model, Ok(own) if !it.has(own)));
    let Some(problem) = problem else {
        let problems = Problem::ALL.map(Problem::name).join(", ");
        let model =
            model.with_context(|| format!("`{}` is not one of {problems}", args.problem))?;
        ensure!(args.instances.is_none(), "`--instances` is for {problems}");
        return show(
            &args,
            &of_models(&args, Search::minimise(model), catalogue)?,
        );
    };
    let adds_models = !(args.then.is_empty() && args.limit.is_empty());
    ensure!(
        !adds_models,
        "`{}` has its own objectives and limits",
        problem.name()
    );
    match &args.instances {
        Some(path) => instances::plan_each(&args, problem, path),
        None => {
            let (targets, fields): (Vec<_>, Vec<_>) =
                args.values.iter().partition(|it| it.name == "target");
            ensure!(targets.len() <= 1, "`target` is given twice");
            let target = match targets.first() {
                Some(named) => args.chip.target_named(&named.value)?,
                None => args.chip.target()?,
            };
            let search = problem.search(&target, fields.iter().map(|it| (&it.name, &it.value)))?;
            show(&args, &args.restricted(search))
        }
    }
}

impl Args {
    fn restricted(&self, search: Search) -> Search {
        let search = self
            .pin
            .iter()
            .fold(search, |search, it| search.pin(&it.name, &it.value));
        self.budget.into_iter().fold(search, Search::budget)
    }
}

fn of_models(args: &Args, mut search: Search, catalogue: &Catalogue) -> Result<Search> {
    for name in &args.then {
        search = search.then(catalogue.find(name)?);
    }
    for Assignment { name, value } in &args.limit {
        let most = value.replace('_', "").parse();
        let most = most.with_context(|| format!("the limit of `{name}` is not a whole number"))?;
        search = search.limit(catalogue.find(name)?, most);
    }
    for Assignment { name, value } in &args.values {
        search = search.parse(name, value)?;
    }
    Ok(args.restricted(search.target(args.chip.target()?)))
}

fn show(args: &Args, search: &Search) -> Result<Outcome> {
    let failure = match search.top(args.top) {
        Ok(ranking) => match ranking.summary()? {
            Some(summary) => {
                args.page.write(|| summary.report())?;
                args.format.print(&summary, || summary.report())?;
                return Ok(Outcome::Success);
            }
            None => search
                .obstacle()
                .map_or_else(|error| error, PlanError::NothingFits),
        },
        Err(error) => error,
    };
    if !matches!(failure, PlanError::NothingFits(_) | PlanError::OutOfTime) {
        return Err(failure.into());
    }
    let json = serde_json::json!({"cost": null, "plan": null, "reason": failure.to_string()});
    let report = || Report::new("No plan").note(failure.to_string());
    args.page.write(report)?;
    args.format.print(&json, report)?;
    Ok(Outcome::Finding)
}
