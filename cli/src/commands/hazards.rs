//! The `hazards` command.

use super::Outcome;
use crate::{
    assembly::Opening,
    input,
    output::{self, Format, Kind},
};
use anyhow::{Context, Result, bail};
use cyclecast::schedule::{Baseline, Gpu, HazardCheck, Policy, Rule, Verdict};
use std::path::{Path, PathBuf};

/// Find missing waits and wait states in AMD GPU code
///
/// The exit status is 1 if there is an error, and 2 if some code could not be checked.
#[derive(clap::Args)]
#[command(after_help = "Example:
  cyclecast hazards samples/amdgpu/gemm_f16.gfx950.s
  cyclecast hazards samples/amdgpu/missing_nops.s --write-baseline known.json
  cyclecast hazards samples/amdgpu/missing_nops.s --baseline known.json --sarif hazards.sarif")]
pub struct Args {
    /// Assembly, a code object, an offload bundle or the output of `llvm-objdump -d`; `-` is
    /// standard input
    file: PathBuf,
    /// gfx90a, gfx942 or gfx950; `:xnack-` turns the memory clause rule off [default: the file's]
    #[arg(long)]
    arch: Option<Gpu>,
    /// Fail on warnings too
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    deny: Option<Denied>,
    /// Leave out a rule's reports; `not_understood` lets code pass that could not be checked
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<Rule>,
    /// Leave out the reports in this file, which `--write-baseline` or `--json` wrote
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all that is found now, and write it down for `--baseline`
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Write the reports as SARIF, so that CI can annotate their lines
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also list the waits that are stricter than they need be
    #[arg(long)]
    strict_waits: bool,
    /// Print every report, and not only what fits a screen
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Denied {
    Warnings,
}

pub fn run(args: Args) -> Result<Outcome> {
    let baseline = args.baseline.as_deref().map(read_baseline).transpose()?;
    let mut policy = Policy {
        allow: args.allow,
        deny_warnings: args.deny.is_some(),
        baseline: baseline.unwrap_or_default(),
        list_strict_waits: args.strict_waits,
    };
    let assembly = args.opening.open(&args.file, args.arch)?;
    let program = assembly.program()?;
    let name = program.file();
    let judge =
        |policy: &Policy| HazardCheck::with_policy(&program, policy).context(name.to_owned());
    let mut check = judge(&policy)?;
    if let Some(path) = &args.write_baseline {
        policy.baseline = Baseline::of(&check);
        output::write_text(Some(path), Kind::Baseline, || Ok(policy.baseline.to_json()))?;
        check = judge(&policy)?;
    }
    output::write_text(args.sarif.as_deref(), Kind::Sarif, || {
        Ok(format!("{}\n", check.sarif()))
    })?;
    args.format.print(&check, || match args.all {
        true => check.full_report(),
        false => check.report(),
    })?;
    match check.verdict {
        Verdict::Passed => Ok(Outcome::Success),
        Verdict::Failed => Ok(Outcome::Finding),
        Verdict::Unchecked => bail!(
            "{name} is unchecked, as some of its code was not understood; \
             `--allow not_understood` judges it by the rest"
        ),
    }
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    let text = input::read_text(path).context("no baseline, which `--write-baseline` makes")?;
    Baseline::from_json(&text).context(input::name(path))
}
