//! The models that a program offers by name.

#[cfg(feature = "load")]
use crate::load::{Library, LoadError};
use crate::{
    Model,
    description::Type,
    interpret::Arguments,
    report::Report,
    suggest::{advice, are_alike, plain},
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
    #[cfg(feature = "load")]
    library: Option<Library>,
}

/// A name gives no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UnknownModel {
    /// None has that name.
    #[error("there is no model `{name}`: {advice}")]
    Missing {
        /// The name.
        name: String,
        /// A suggestion, or the names that there are.
        advice: String,
    },
    /// A loaded file has it, but more than once, or it cannot run.
    #[cfg(feature = "load")]
    #[error(transparent)]
    Unusable(#[from] LoadError),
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
            #[cfg(feature = "load")]
            library: None,
        }
    }

    /// Puts the models of a file ahead of these. Lists and suggestions then have only the file's.
    #[cfg(feature = "load")]
    #[must_use]
    pub fn with_library(self, library: Library) -> Self {
        Self {
            library: Some(library),
            ..self
        }
    }

    /// The file, if one was given.
    #[cfg(feature = "load")]
    pub fn library(&self) -> Option<&Library> {
        self.library.as_ref()
    }

    /// The model of this name, whatever its letter case.
    pub fn find(&self, name: &str) -> Result<&Model, UnknownModel> {
        #[cfg(feature = "load")]
        if let Some(model) = self.find_loaded(name) {
            return Ok(model?);
        }
        let models = || self.models.iter();
        let found = models().find(|model| model.name == name);
        found
            .or_else(|| models().find(|model| are_alike(&model.name, name)))
            .ok_or_else(|| UnknownModel::Missing {
                name: name.to_owned(),
                advice: match &self.listed()[..] {
                    [] => "no function there has `#[model]`".to_owned(),
                    listed => advice(name, listed.iter().map(|(name, _)| name)),
                },
            })
    }

    #[cfg(feature = "load")]
    fn find_loaded(&self, name: &str) -> Option<Result<&Model, LoadError>> {
        let library = self.library.as_ref()?;
        let paths = library
            .models()
            .map(|it| it.0)
            .chain(library.unavailable().map(|it| it.0));
        let alike = paths
            .filter_map(|path| path.rsplit("::").next())
            .filter(|own| are_alike(own, name));
        let mut found = [name]
            .into_iter()
            .chain(alike)
            .map(|name| library.model(name));
        found.find(|model| !matches!(model, Err(LoadError::Unknown { .. })))
    }

    /// Each model with the name to ask for it by, which is a path only if it must be.
    fn listed(&self) -> Vec<(&str, &Model)> {
        #[cfg(feature = "load")]
        if let Some(library) = &self.library {
            let namesakes = library.models().counts_by(|(_, model)| &model.name);
            let named = library
                .models()
                .map(|(path, model)| match namesakes[&model.name] {
                    1 => (&*model.name, model),
                    _ => (path, model),
                });
            return named.collect();
        }
        self.models
            .iter()
            .map(|model| (&*model.name, model))
            .collect()
    }

    /// The models that have a word in their name or docs.
    pub fn search(&self, word: &str) -> Vec<Entry> {
        let has_word = |&(name, model): &(&str, &Model)| {
            [name, &model.docs]
                .iter()
                .any(|text| plain(text).contains(&plain(word)))
        };
        let listed = self.listed().into_iter().filter(has_word);
        listed
            .map(|(name, model)| Entry::new(name, model))
            .collect()
    }
}

impl Entry {
    fn new(name: &str, model: &Model) -> Self {
        let arguments = Arguments::new(model);
        let inputs = arguments.inputs().iter();
        Self {
            name: name.to_owned(),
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

    /// The name to ask for it by.
    pub fn name(&self) -> &str {
        &self.name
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
