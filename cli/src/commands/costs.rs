//! The `costs` command.

use super::Outcome;
use crate::{input, output};
use anyhow::{Context, Result, bail};
use cyclecast::costs::{
    self, Comparison, CostsError, Estimates, Options, Profile, Rules, Splits, Step, Tiles,
};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Compare a plan's cycles and memory with a profile's, phase by phase
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cyclecast costs samples/costs/profile.json samples/costs/fwd-plan-estimates.txt --pass fwd")]
pub struct Args {
    /// The profile, as JSON from export_profile.py
    #[arg(required_unless_present = "print_rules")]
    profile: Option<PathBuf>,
    /// PopLibs' PASS-plan-estimates.txt, or the output of `cyclecast plan --json`
    #[arg(required_unless_present = "print_rules")]
    estimates: Option<PathBuf>,
    /// Count the steps with this text in their name [default: the PASS in the estimates' file name, or fwd]
    #[arg(long)]
    pass: Option<String>,
    /// Sum over all tiles, in place of the slowest
    #[arg(long)]
    all_tiles: bool,
    /// Sum over all serial splits, in place of one
    #[arg(long)]
    all_splits: bool,
    /// Also list each step with its phase and variables
    #[arg(long)]
    steps: bool,
    /// Take the naming rules from a JSON file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Print the naming rules, as a start for your own
    #[arg(long, conflicts_with_all = ["profile", "html", "csv"])]
    print_rules: bool,
    /// Exit with 1 if the planned total of cycles or of memory is off by more than this
    #[arg(long, value_name = "PERCENT", value_parser = output::percent, allow_negative_numbers = true)]
    fail_above: Option<f64>,
    /// Write every phase to a CSV file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    page: output::Page,
    #[command(flatten)]
    format: output::Format,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<&'a [Step<'a>]>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let rules = args
        .rules
        .as_deref()
        .map(|path| read(path, Rules::from_json));
    let rules = rules.transpose()?.unwrap_or_default();
    let (Some(profile), Some(estimates)) = (&args.profile, &args.estimates) else {
        output::print(serde_json::to_string_pretty(&rules)? + "\n")?;
        return Ok(Outcome::Success);
    };
    let options = Options {
        pass: args
            .pass
            .clone()
            .unwrap_or_else(|| pass_of(estimates).to_owned()),
        tiles: if args.all_tiles {
            Tiles::All
        } else {
            Tiles::Slowest
        },
        splits: if args.all_splits {
            Splits::All
        } else {
            Splits::One
        },
        rules,
    };
    let profile = read(profile, Profile::from_json)?;
    let comparison = costs::compare(&profile, &read(estimates, Estimates::parse)?, &options)?;
    let steps = args
        .steps
        .then(|| costs::steps(&profile, &options))
        .transpose()?;
    let outcome = judge(&comparison, args.fail_above)?;
    show(&args, &comparison, steps.as_deref())?;
    Ok(outcome)
}

fn show(args: &Args, comparison: &Comparison, steps: Option<&[Step<'_>]>) -> Result<()> {
    if let Some(path) = &args.csv {
        output::write_file(path, output::Kind::Csv, |out| {
            Ok(comparison.table().write_csv(out)?)
        })?;
    }
    let report = || match steps {
        Some(steps) => comparison.report().table(costs::steps_table(steps)),
        None => comparison.report(),
    };
    args.page.write(report)?;
    args.format.print(&Json { comparison, steps }, report)
}

fn judge(comparison: &Comparison, limit: Option<f64>) -> Result<Outcome> {
    let (planned, listed) = (comparison.tile_count, comparison.profile_tiles);
    if limit.is_some() && listed < planned {
        bail!(
            "the plan has {planned} tiles, but the profile lists only {listed}, so it cannot be judged"
        );
    }
    match (limit, comparison.worst_error_percent()) {
        (Some(_), None) => bail!("--fail-above needs a planned total, and both are unknown"),
        (Some(limit), Some(error)) if error > limit => {
            eprintln!("a planned total is off by {error:.2}%, which is above {limit}%");
            Ok(Outcome::Finding)
        }
        _ => Ok(Outcome::Success),
    }
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T, CostsError>) -> Result<T> {
    let text = input::read_text(path)?;
    let explained = |error| match error {
        CostsError::Json(error) => input::json_error(&text, error),
        other => other.into(),
    };
    parse(&text)
        .map_err(explained)
        .with_context(|| input::name(path))
}

/// The pass in a file's name, also once the file has been compressed, copied or renamed.
fn pass_of(estimates: &Path) -> &str {
    let name = estimates.file_name().and_then(|name| name.to_str());
    let name = name.unwrap_or_default();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    let known = |word: &str| {
        ["fwd", "bwd", "wu"]
            .into_iter()
            .find(|pass| pass.eq_ignore_ascii_case(word))
    };
    match name.split_once("-plan-estimates") {
        Some((pass, _)) => known(pass).unwrap_or(pass),
        None => words.find_map(known).unwrap_or("fwd"),
    }
}
