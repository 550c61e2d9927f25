//! The models that a program offers by name.

use crate::{
    Model,
    description::Type,
    interpret::Arguments,
    report::Report,
    suggest::{advice, plain},
};
use itertools::Itertools;
use serde::Serialize;

/// Some models.
///
/// ```
/// use cyclecast::{estimators, explain::Catalogue};
///
/// let catalogue = Catalogue::new(estimators::ALL.iter().copied());
/// assert_eq!(catalogue.find("Block-Transpose")?.name, "block_transpose");
/// assert!(catalogue.find("gahter").unwrap_err().to_string().contains("did you mean `gather`?"));
/// # Ok::<(), cyclecast::explain::UnknownModel>(())
/// ```
#[derive(Clone, Debug)]
pub struct Catalogue {
    models: Vec<Model>,
}

/// No model has a name.
#[derive(Debug, thiserror::Error)]
#[error("there is no model `{name}`: {advice}")]
pub struct UnknownModel {
    name: String,
    advice: String,
}

/// A model as a list shows it.
#[derive(Debug, Serialize)]
pub struct Entry {
    name: String,
    unit: String,
    docs: String,
    file: String,
    line: u32,
    parameters: Vec<Parameter>,
    #[serde(skip)]
    model: Model,
}

#[derive(Debug, Serialize)]
struct Parameter {
    name: String,
    #[serde(rename = "type")]
    ty: String,
}

impl Catalogue {
    /// These models. Of two with one name, the first is found.
    pub fn new<'m>(models: impl IntoIterator<Item = &'m Model>) -> Self {
        Self {
            models: models.into_iter().cloned().collect(),
        }
    }

    /// The model of this name, whatever its letter case.
    pub fn find(&self, name: &str) -> Result<&Model, UnknownModel> {
        let models = || self.models.iter();
        let found = models().find(|model| model.name == name);
        found
            .or_else(|| models().find(|model| plain(&model.name) == plain(name)))
            .ok_or_else(|| UnknownModel {
                name: name.to_owned(),
                advice: advice(name, models().map(|model| &model.name)),
            })
    }

    /// The models that have a word in their name or docs.
    pub fn search(&self, word: &str) -> Vec<Entry> {
        let has_word = |model: &&Model| {
            [&model.name, &model.docs]
                .iter()
                .any(|text| plain(text).contains(&plain(word)))
        };
        self.models
            .iter()
            .filter(has_word)
            .map(Entry::new)
            .collect()
    }
}

impl Entry {
    fn new(model: &Model) -> Self {
        let arguments = Arguments::new(model);
        let inputs = arguments.inputs().iter();
        Self {
            name: model.name.clone(),
            unit: model.unit.to_string(),
            docs: model.docs.clone(),
            file: model.file.clone(),
            line: model.levels[0].line,
            parameters: inputs
                .map(|input| Parameter {
                    name: input.name.clone(),
                    ty: input.ty.to_string(),
                })
                .collect(),
            model: model.clone(),
        }
    }

    /// Each model's summary and inputs. A struct with presets is shown by those.
    pub fn report(entries: &[Self]) -> Report {
        let title = format!(
            "{} model{}",
            entries.len(),
            if entries.len() == 1 { "" } else { "s" }
        );
        entries.iter().fold(Report::new(title), |report, entry| {
            let arguments = Arguments::new(&entry.model);
            let inputs = arguments.inputs().iter().map(|input| {
                let name = input.name.split('.').next().unwrap_or_default();
                match entry
                    .model
                    .parameters
                    .iter()
                    .find(|it| it.name == name)
                    .map(|it| &it.ty)
                {
                    Some(ty @ Type::Record { presets, .. }) if !presets.is_empty() => {
                        format!(
                            "{name}: {ty} ({})",
                            presets.all().iter().map(|(name, _)| name).format("|")
                        )
                    }
                    _ => input.to_string(),
                }
            });
            let summary = entry
                .model
                .summary()
                .lines()
                .map(|line| format!("\n  {line}"))
                .join("");
            let inputs = inputs
                .dedup()
                .map(|input| format!("\n    {input}"))
                .join("");
            report.note(format!(
                "{}, in {}{summary}{inputs}",
                entry.name, entry.unit
            ))
        })
    }
}
