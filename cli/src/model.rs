//! What the commands that evaluate a model share: its file, its target, and `name=value` arguments.

use crate::{claims, input, unique_keys::UniqueKeys};
use anyhow::{Context, Result, bail};
use cyclecast::{Estimates, Target, interpret::Arguments, load::Library};
use std::path::Path;

/// The models of a file or a crate. No output may then replace any of its files.
pub fn load(path: &Path) -> Result<Library> {
    let library = match input::is_standard(path) {
        true => Library::parse(input::name(path), &input::read_text(path)?)?,
        false => Library::open(path)?,
    };
    for file in library.files() {
        claims::named_input(file, input::name(file));
    }
    Ok(library)
}

/// The text of a JSON file, which is also how a value is typed.
fn json_value(path: &Path) -> Result<String> {
    let text = input::read_text(path)?;
    serde_json::from_str::<UniqueKeys>(&text)
        .map_err(|error| input::json_error(&text, error))
        .with_context(|| format!("{} is not JSON", input::name(path)))?;
    // A target's file may leave out `estimates`.
    Ok(match serde_json::from_str::<Target>(&text) {
        Ok(target) => serde_json::to_string(&target)?,
        Err(_) => text.trim().to_owned(),
    })
}

/// The chip that a model runs on.
#[derive(clap::Args)]
pub struct Chip {
    /// mk1, mk2, bow, c600, or a JSON file with a target of your own
    #[arg(long, value_name = "NAME|FILE", default_value = "mk2")]
    target: String,
    /// Give PopLibs' own numbers, also where they are wrong
    #[arg(long)]
    pub poplibs: bool,
}

impl Chip {
    /// The target, with the estimates that were asked for.
    pub fn target(&self) -> Result<Target> {
        self.target_named(&self.target)
    }

    /// The target, as a report names it.
    pub fn name(&self) -> String {
        let estimates = if self.poplibs {
            ", with PopLibs' own numbers"
        } else {
            ""
        };
        format!("{}{estimates}", self.target)
    }

    /// The target for a name or a file that was given elsewhere.
    pub fn target_named(&self, name: &str) -> Result<Target> {
        let path = Path::new(name);
        let target = match Target::named(name) {
            Some(target) => target,
            None if path.exists() || name == "-" => input::read_json(path, "a target")?,
            None => bail!("`{name}` is not mk1, mk2, bow, c600 or a file"),
        };
        Ok(self.adjusted(target))
    }

    /// A target with the estimates that were asked for.
    pub fn adjusted(&self, target: Target) -> Target {
        if self.poplibs {
            target.poplibs()
        } else {
            target
        }
    }

    /// Gives the target to the parameters that have none yet.
    pub fn complete(&self, arguments: &mut Arguments) -> Result<()> {
        arguments.set_default(&self.target()?);
        if self.poplibs {
            arguments.set_every(&Estimates::Poplibs);
        }
        Ok(())
    }

    /// Sets the values that were typed, and then the target.
    pub fn apply(&self, values: &[Assignment], arguments: &mut Arguments) -> Result<()> {
        for Assignment { name, value } in values {
            arguments.parse(name, value)?;
        }
        self.complete(arguments)
    }
}

/// `name=value`, or `name=@file.json`.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

impl std::str::FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write it as name=value")?;
        let value = match value.trim().strip_prefix('@') {
            Some(path) => json_value(Path::new(path)).map_err(|error| format!("{error:#}"))?,
            None => value.trim().to_owned(),
        };
        Ok(Self {
            name: name.trim().to_owned(),
            value,
        })
    }
}
