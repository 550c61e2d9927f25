//! The models of a file, or the built-in ones.

use crate::{
    errors::{Exception, OrRaise},
    interrupt,
    values::{self, Object},
};
use cyclecast::{
    Model, Param, Target,
    calibrate::Sources,
    description::Type,
    estimators,
    explain::{Catalogue, Entry, UnknownModel},
    load::{self, LoadError},
    plan::planners,
};
use pyo3::{exceptions::PyKeyError, prelude::*};
use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Mutex,
};

/// The text of each file, by its path.
pub type Files = BTreeMap<PathBuf, String>;

/// What `cyclecast.Models` stands on.
#[pyclass(frozen, module = "cyclecast._native")]
pub struct Library {
    catalogue: Catalogue,
    /// What was read, from which it can be loaded again anywhere.
    #[pyo3(get)]
    files: Files,
}

/// Whether a name is a path, or its last segment.
fn names(name: &str, path: &str) -> bool {
    path == name || path.rsplit("::").next() == Some(name)
}

impl Library {
    /// A model or a helper.
    pub fn function(&self, name: &str) -> PyResult<&Model> {
        let helpers = self
            .catalogue
            .library()
            .into_iter()
            .flat_map(|it| it.helpers());
        let helpers: Vec<_> = helpers.filter(|it| names(name, it.0)).collect();
        match (self.catalogue.find(name), &helpers[..]) {
            (Ok(model), []) => Ok(model),
            (Ok(model), _) if names(&model.name, name) => Ok(model),
            (_, [(_, helper)]) => Ok(helper),
            (Err(UnknownModel::Unusable(error)), _) => Err(error.exception()),
            (Err(error), []) => Err(PyKeyError::new_err(error.to_string())),
            (_, several) => {
                let paths = several.iter().map(|it| it.0.to_owned()).collect();
                Err(LoadError::Ambiguous {
                    name: name.to_owned(),
                    paths,
                }
                .exception())
            }
        }
    }

    /// What calibration needs to change a model's constants.
    pub fn sources(&self, model: &Model) -> Sources {
        let Some(library) = self.catalogue.library() else {
            return Sources::default();
        };
        let sources = Sources::of(library, model, |file| {
            self.files.get(Path::new(file)).cloned()
        });
        sources.relative_to(cyclecast_cli::diff_root(library.files(), Path::new(".")))
    }

    fn presets(&self) -> Vec<(&str, cyclecast::Value)> {
        match (self.catalogue.library(), Target::TYPE) {
            (None, Type::Record { presets, .. }) => presets.all(),
            _ => Vec::new(),
        }
    }
}

#[pymethods]
impl Library {
    /// Loads a path from the disk, or from these files. With no path, it has the built-in models.
    #[new]
    fn new(py: Python, path: Option<PathBuf>, files: Option<Files>) -> PyResult<Self> {
        let Some(path) = path else {
            let catalogue = Catalogue::new(estimators::ALL.iter().chain(planners::ALL).copied());
            return Ok(Self {
                catalogue,
                files: Files::new(),
            });
        };
        let load = move |_| {
            let read = Mutex::new(Files::new());
            let library = load::Library::read(&path, &|file| {
                let text = match &files {
                    Some(files) => files.get(file).cloned().ok_or(io::ErrorKind::NotFound)?,
                    None => load::read_file(file)?,
                };
                read.lock()
                    .expect("nothing panics with it")
                    .insert(file.to_owned(), text.clone());
                Ok(text)
            })?;
            Ok::<_, LoadError>(Self {
                catalogue: Catalogue::new([]).with_library(library),
                files: read.into_inner().expect("nothing panics with it"),
            })
        };
        interrupt::apart(py, load)?.or_raise()
    }

    /// The name of each model.
    fn models(&self) -> Vec<String> {
        self.catalogue
            .search("")
            .iter()
            .map(|it| it.name().to_owned())
            .collect()
    }

    /// The path of each helper and constant.
    fn others(&self) -> Vec<&str> {
        let loaded = self.catalogue.library().into_iter().flat_map(|library| {
            let constants = library.constants().map(|it| &*it.path);
            library.helpers().map(|it| it.0).chain(constants)
        });
        loaded
            .chain(self.presets().into_iter().map(|it| it.0))
            .collect()
    }

    /// The value of a constant, or `None` if nothing has the name.
    fn constant<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Object<'py>>> {
        let value = match self.catalogue.library().map(|it| it.constant(name)) {
            None => self
                .presets()
                .into_iter()
                .find(|it| it.0 == name)
                .map(|it| it.1),
            Some(Err(LoadError::Unknown { .. })) => None,
            Some(constant) => Some(constant.or_raise()?.value.clone()),
        };
        value.map(|value| values::object(py, &value)).transpose()
    }

    /// Each model's summary and parameters.
    fn listing(&self) -> String {
        Entry::report(&self.catalogue.search("")).to_string()
    }
}
