//! The `export` command.

use super::Outcome;
use crate::{input, output};
use anyhow::Result;
use cyclecast::{explain::Catalogue, export::CppHeader};
use std::path::{Path, PathBuf};

/// Write models as a C++ header
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cyclecast export transpose cast --cpp costs.hpp")]
pub struct Args {
    /// The models. The header also has the helpers, types and constants that they need
    #[arg(required = true, value_name = "MODEL")]
    names: Vec<String>,
    /// The header to write, or `-` for standard output
    #[arg(long, value_name = "FILE")]
    cpp: PathBuf,
    /// The namespace of all that is in it, such as `chip::costs`
    #[arg(long, value_name = "NAME", default_value = "cyclecast")]
    namespace: String,
    /// Write nothing, and exit with 1 if the header is missing or out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, catalogue: &Catalogue) -> Result<Outcome> {
    let models = args.names.iter().map(|name| catalogue.find(name));
    let header = CppHeader::of(models.collect::<Result<Vec<_>, _>>()?).namespace(args.namespace);
    if args.check {
        return check(&header, &args.cpp);
    }
    let text = header.command(output::command()).text()?;
    output::write_text(Some(&args.cpp), output::Kind::Cpp, || Ok(text))?;
    Ok(Outcome::Success)
}

fn check(header: &CppHeader, path: &Path) -> Result<Outcome> {
    let is_there = input::is_standard(path) || path.try_exists()?;
    let existing = is_there.then(|| input::read_text(path)).transpose()?;
    let name = input::name(path);
    let finding = match header.first_difference(existing.as_deref().unwrap_or_default())? {
        None => {
            output::print(format!("{name} is up to date.\n"))?;
            return Ok(Outcome::Success);
        }
        Some(line) if is_there => format!("is out of date from line {line}"),
        Some(_) => "does not exist".to_owned(),
    };
    output::print(format!(
        "{name} {finding}: run this command without --check.\n"
    ))?;
    Ok(Outcome::Finding)
}
