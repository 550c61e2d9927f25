//! The `plan` command.

mod instances;
mod subject;
mod watch;

use super::Outcome;
use crate::{
    model::{Assignment, Chip},
    output,
};
use anyhow::{Result, ensure};
use cyclecast::{
    explain::Catalogue,
    plan::{PlanError, planners::Problem},
    report::{Report, Section},
};
use std::{path::PathBuf, time::Duration};
use subject::Subject;

/// Find the best plan for a layer, or the best arguments for any model
#[derive(clap::Args)]
#[command(after_help = help())]
pub struct Args {
    /// One of the problems below, or a name from `cyclecast models`
    problem: String,
    /// The layer's fields. A model's arguments may be free: 1..=64, 0..4096:64, 4,8,16,
    /// 'splits(512)', 'divisors(96)' or all. Names reach into lists: 'tiles[3].m', or 'tiles[*].m' for every item
    #[arg(value_name = "NAME=VALUE")]
    values: Vec<Assignment>,
    /// Hold a variable of the plan at one value
    #[arg(long, value_name = "NAME=VALUE")]
    pin: Vec<Assignment>,
    /// Give the best K plans
    #[arg(long, value_name = "K", default_value_t = 1)]
    top: usize,
    /// Give every plan that no other beats on all objectives
    #[arg(long, conflicts_with = "top")]
    pareto: bool,
    /// Stop after this long, with the best plan so far and its proven gap
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// For a model: break ties by this one
    #[arg(long, value_name = "MODEL")]
    then: Vec<String>,
    /// For a model: keep this one at or below a number
    #[arg(long, value_name = "MODEL=MOST")]
    limit: Vec<Assignment>,
    /// Plan each instance of a JSON file, on every core, and print a line for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["top", "pareto", "html"])]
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

/// The fields of each problem, and some examples.
fn help() -> String {
    const WIDTH: usize = 96;
    const INDENT: usize = 14;
    let mut help = "Fields, with the defaults of those that may be left out:".to_owned();
    for problem in Problem::ALL {
        help += &format!("\n{:INDENT$}", format!("  {}", problem.name()));
        for field in problem.fields() {
            if help.lines().last().map_or(0, str::len) + field.len() >= WIDTH {
                help += &format!("\n{:INDENT$}", "");
            }
            help += &format!(" {field}");
        }
    }
    help + "

Example:
  cyclecast plan pooling batch=16 channels=64 input=112,112 kernel=3 stride=2 padding=1
  cyclecast plan matmul m=512 k=768 n=3072 --pareto
  cyclecast plan ctc-loss --instances samples/plan/ctc_loss.json --json
  cyclecast plan reduce partials=float output=float depth=8 outputs=28..=40 --top 3"
}

pub fn run(mut args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let subject = Subject::of(&args, catalogue)?;
    if let Subject::Models(_) = subject {
        args.chip
            .move_to(&mut args.values, catalogue.find(&args.problem)?)?;
    }
    let is_target = |it: &Assignment| it.name == "target" && matches!(subject, Subject::Problem(_));
    let (targets, values): (Vec<_>, Vec<_>) = args.values.iter().cloned().partition(is_target);
    ensure!(targets.len() <= 1, "`target` is given twice");
    let name = targets
        .first()
        .map_or_else(|| args.chip.name(), |it| it.value.clone());
    let target = match targets.first() {
        Some(named) => args.chip.target_named(&named.value)?,
        None => args.chip.target()?,
    };
    if let Some(path) = &args.instances {
        return instances::plan_each(&args, &subject, (target, &values), path);
    }

    let search = subject.search(&args, &target, &values)?;
    let found = watch::watched(search, |search| {
        let ranking = if args.pareto {
            search.pareto()
        } else {
            search.top(args.top)
        }?;
        match ranking.plans.is_empty() {
            true => Err(PlanError::NothingFits(search.obstacle()?)),
            false => Ok(ranking),
        }
    })?;
    let pairs = values.iter().map(|it| (&it.name, &it.value));
    let planned = match subject {
        Subject::Problem(problem) => (problem.name(), problem.describe(pairs)?),
        Subject::Models(_) => (
            "arguments",
            Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}"))).join(" "),
        ),
    };
    let has_target = matches!(subject, Subject::Problem(_))
        || (subject.takes("target.tiles") && values.iter().all(|it| it.name != "target"));
    let with_origin = |report: Report| {
        let report = report.made_from(planned.0, &planned.1);
        if has_target {
            report.made_from("target", &name)
        } else {
            report
        }
    };
    match found {
        Ok(ranking) => {
            let summary = ranking.summary()?.expect("the ranking has a plan");
            args.page
                .write(|| with_fields(with_origin(summary.report()), &subject))?;
            args.format
                .print(&summary, || with_origin(summary.report()))?;
            Ok(Outcome::Success)
        }
        Err(failure @ (PlanError::NothingFits(_) | PlanError::OutOfTime)) => {
            let json =
                serde_json::json!({"cost": null, "plan": null, "reason": failure.to_string()});
            let report = || with_origin(Report::new("No plan").verdict(failure.to_string()));
            args.page.write(report)?;
            args.format.print(&json, report)?;
            Ok(Outcome::Finding)
        }
        Err(error) => Err(error.into()),
    }
}

/// Puts what the fields of a problem's layer mean at the top of a page.
fn with_fields(mut report: Report, subject: &Subject) -> Report {
    if let Subject::Problem(problem) = subject {
        let terms = vec![Section::Terms(problem.meanings())];
        let summary = "What the layer's fields mean".to_owned();
        report.sections.insert(0, Section::Folded(summary, terms));
    }
    report
}
