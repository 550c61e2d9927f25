//! Planning instances, with their recorded optima.

use cyclecast::{
    Target,
    plan::{Search, planners::Problem},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// A layer on a target.
pub struct Instance {
    problem: Problem,
    /// Its name.
    pub name: String,
    /// Its target, with the corrected estimates.
    pub target: Target,
    /// Its fields, as they would be typed.
    pub fields: BTreeMap<String, String>,
    /// How many candidates it has, if they were counted.
    pub candidates: Option<u64>,
    /// The optimum by PopLibs' estimates, or else the best cost known.
    pub recorded: Option<Recorded>,
}

/// A result. It has no cost if nothing fits.
#[derive(Deserialize)]
pub struct Recorded {
    /// Its objectives.
    pub cost: Option<Vec<u64>>,
    /// Its variables, if they were recorded.
    pub plan: Option<Vec<u64>>,
}

impl Instance {
    /// Its search on a target.
    pub fn search(&self, target: &Target) -> Search {
        self.problem
            .search(target, &self.fields)
            .expect("a sound layer")
    }
}

/// The problems that have instances here. Convolution has its own.
pub const PROBLEMS: [Problem; 4] = [
    Problem::SparseFc,
    Problem::Pooling,
    Problem::CtcLoss,
    Problem::Matmul,
];

/// The folder of the recorded instances.
pub fn folder() -> PathBuf {
    crate::root().join("tests/plan/instances")
}

/// A problem's file in a folder.
pub fn file(folder: &Path, problem: Problem) -> PathBuf {
    folder.join(format!("{}.json", problem.name().replace('-', "_")))
}

/// A problem's instances in a folder, which also has their `targets.json`.
pub fn read(folder: &Path, problem: Problem) -> Vec<Instance> {
    #[derive(Deserialize)]
    struct File {
        instances: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        name: String,
        target: String,
        candidates: Option<u64>,
        #[serde(alias = "best_known")]
        optimum: Option<Recorded>,
        #[serde(flatten)]
        fields: BTreeMap<String, Value>,
    }
    fn json<T: DeserializeOwned>(path: PathBuf) -> T {
        serde_json::from_slice(&std::fs::read(path).expect("a file")).expect("JSON")
    }
    let targets: BTreeMap<String, Target> = json(folder.join("targets.json"));
    let entries = json::<File>(file(folder, problem)).instances.into_iter();
    let instances = entries.map(|entry| Instance {
        problem,
        name: entry.name,
        target: targets[&entry.target],
        fields: entry
            .fields
            .into_iter()
            .map(|(name, value)| (name, value.to_string()))
            .collect(),
        candidates: entry.candidates,
        recorded: entry.optimum,
    });
    instances.collect()
}
