//! What the commands that evaluate a model share: its file, its target, and `name=value` arguments.

use crate::{claims, input, unique_keys::UniqueKeys};
use anyhow::{Context, Result, anyhow, bail};
use cyclecast::{
    Estimates, Model, Param, Target, description::Type, interpret::Arguments, load::Library,
};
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

/// Adds why a constant that an error names has no value.
pub fn with_reason(error: anyhow::Error, library: &Library) -> anyhow::Error {
    let message = format!("{error:#}").to_uppercase();
    let is_named = |path: &str| {
        path.rsplit("::")
            .next()
            .is_some_and(|name| message.contains(&format!("`{name}`")))
    };
    match library.unevaluated().find(|(path, _)| is_named(path)) {
        Some((path, reason)) => anyhow!(
            "{error:#}

`{path}` was not loaded: {reason}"
        ),
        None => error,
    }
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
    /// The chip: mk1, mk2, bow, c600, a constant of your own, or a JSON file [default: mk2]
    #[arg(long, value_name = "NAME|FILE")]
    target: Option<String>,
    /// Give PopLibs' own numbers, also where they are wrong
    #[arg(long)]
    pub poplibs: bool,
}

impl Chip {
    /// The target, with the estimates that were asked for.
    pub fn target(&self) -> Result<Target> {
        self.target_named(self.given())
    }

    fn given(&self) -> &str {
        self.target.as_deref().unwrap_or("mk2")
    }

    /// `--target` as a value for one of a model's structs, unless it is an IPU that is no preset of those.
    fn assignment(&self, model: &Model) -> Result<Option<Assignment>> {
        let Some(given) = self.target.as_deref() else {
            return Ok(None);
        };
        let structs = model
            .parameters
            .iter()
            .filter_map(|parameter| match &parameter.ty {
                Type::Record { presets, .. } => Some((parameter, presets.all())),
                _ => None,
            });
        let structs: Vec<_> = structs.collect();
        let path = Path::new(given.trim_start_matches('@'));
        let is_named = |presets: &[(&str, _)]| {
            presets
                .iter()
                .any(|(name, _)| name.eq_ignore_ascii_case(given))
        };
        let takes_ipu = structs
            .iter()
            .any(|(parameter, _)| parameter.ty == *Target::TYPE);
        let is_ipu = Target::named(given).is_some();
        let chip = match structs.iter().find(|(_, presets)| is_named(presets)) {
            Some(_) if takes_ipu && is_ipu => None,
            Some((parameter, _)) => {
                return Ok(Some(Assignment {
                    name: parameter.name.clone(),
                    value: given.to_owned(),
                }));
            }
            None if takes_ipu || is_ipu => None,
            None => structs
                .iter()
                .find(|(_, presets)| !presets.is_empty())
                .or(structs.first()),
        };
        let Some((parameter, _)) = chip else {
            return Ok(None);
        };
        let value = if path.exists() {
            json_value(path)?
        } else {
            given.to_owned()
        };
        let name = parameter.name.clone();
        Ok(serde_json::from_str::<Target>(&value)
            .is_err()
            .then_some(Assignment { name, value }))
    }

    /// Turns `--target` into the first of some values, if it is for a struct of the model's own.
    pub fn move_to(&mut self, values: &mut Vec<Assignment>, model: &Model) -> Result<()> {
        if let Some(assignment) = self.assignment(model)? {
            values.insert(0, assignment);
            self.target = None;
        }
        Ok(())
    }

    /// The target, as a report names it.
    pub fn name(&self) -> String {
        let estimates = if self.poplibs {
            ", with PopLibs' own numbers"
        } else {
            ""
        };
        format!("{}{estimates}", self.given())
    }

    /// The target for a name or a file that was given elsewhere.
    pub fn target_named(&self, name: &str) -> Result<Target> {
        let path = Path::new(name.strip_prefix('@').unwrap_or(name));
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
        match self.assignment(arguments.model())? {
            None => drop(arguments.set_default(&self.target()?)),
            Some(Assignment { name, value }) => {
                let mut chip = Arguments::new(arguments.model());
                chip.parse(&name, &value)?;
                for (own, given) in chip.inputs().iter().zip(arguments.inputs().to_vec()) {
                    if let (Some(value), None) = (&own.value, given.value) {
                        arguments.set_value(&own.name, value.clone())?;
                    }
                }
            }
        }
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
        // A name may hold a range, as `tiles[0..=3].m` does.
        let mut signs = text
            .match_indices('=')
            .filter(|it| !text[..it.0].ends_with(".."));
        let (sign, _) = signs.next().ok_or("write it as name=value")?;
        let (name, value) = (&text[..sign], &text[sign + 1..]);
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
