//! Planning problems as users state them: a file of models, and the words after `cyclecast plan`.

use serde::Deserialize;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

/// A problem, with its optimum or its Pareto front.
#[derive(Deserialize)]
pub struct Problem {
    /// Its name.
    pub name: String,
    file: String,
    arguments: Vec<String>,
    /// The optimum, by objective.
    pub cost: Option<Vec<u64>>,
    /// The cost of each plan on the front.
    pub costs: Option<Vec<Vec<u64>>>,
    /// What a plain compiled loop took, if that was recorded.
    pub loop_seconds: Option<f64>,
}

impl Problem {
    /// The words after `cyclecast plan` that print its result as JSON.
    pub fn words(&self, folder: &Path) -> Vec<OsString> {
        let flags = self
            .costs
            .as_ref()
            .map(|_| "--pareto")
            .into_iter()
            .chain(["--json", "--file"]);
        let words = self
            .arguments
            .iter()
            .map(String::as_str)
            .chain(flags)
            .map(OsString::from);
        words.chain([folder.join(&self.file).into()]).collect()
    }
}

/// The folder of the recorded problems.
pub fn folder() -> PathBuf {
    crate::root().join("tests/plan/problems")
}

/// The problems in a folder's `problems.json`.
pub fn read(folder: &Path) -> Vec<Problem> {
    #[derive(Deserialize)]
    struct File {
        instances: Vec<Problem>,
        #[serde(default)]
        fronts: Vec<Problem>,
    }
    let file: File =
        serde_json::from_slice(&std::fs::read(folder.join("problems.json")).expect("a file"))
            .expect("JSON");
    file.instances.into_iter().chain(file.fronts).collect()
}
