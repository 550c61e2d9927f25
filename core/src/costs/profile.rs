//! The measured side: programs, and the steps in which they ran.

use super::CostsError;
use crate::{suggest::plain, version::Version};
use rustc_hash::FxHashMap;
use serde::{Deserialize, de::IgnoredAny};
use std::collections::BTreeMap;

/// A run's programs and steps, read from the JSON that `export_profile.py` writes.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(super) programs: Vec<Program>,
    /// Each step's index in `programs`, and its cycles.
    pub(super) steps: Vec<(usize, TileCycles)>,
    pub(super) synthetic: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "a profile, with `programs` and `steps`")]
struct File {
    #[serde(default, rename = "version")]
    _version: Version,
    #[serde(default)]
    synthetic: bool,
    programs: Vec<Program>,
    steps: Vec<FileStep>,
}

/// The keys that are not read. A profile may have more than is needed here.
#[derive(Clone, Debug, Default, Deserialize)]
struct OtherKeys(BTreeMap<String, IgnoredAny>);

impl OtherKeys {
    /// Refuses a key that is one slip away from an optional one, which would then seem absent.
    fn check(&self, optional: &[&'static str]) -> Result<(), CostsError> {
        for (found, &known) in itertools::iproduct!(self.0.keys(), optional) {
            if strsim::osa_distance(&plain(found), &plain(known)) <= 1 {
                return Err(CostsError::Misspelt {
                    found: found.clone(),
                    known,
                });
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileStep {
    program: u64,
    cycles_by_tile: TileCycles,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Program {
    id: u64,
    #[serde(rename = "type")]
    pub kind: ProgramKind,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    children: Vec<u64>,
    #[serde(default)]
    pub vars: Vec<Variable>,
    #[serde(skip)]
    pub in_split: bool,
    #[serde(flatten)]
    other_keys: OtherKeys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(super) enum ProgramKind {
    Sequence,
    Repeat,
    OnTileExecute,
    DoExchange,
    Other,
}

impl From<String> for ProgramKind {
    fn from(name: String) -> Self {
        match name.trim().to_ascii_lowercase().as_str() {
            "sequence" => Self::Sequence,
            "repeat" => Self::Repeat,
            "ontileexecute" => Self::OnTileExecute,
            "doexchange" => Self::DoExchange,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Variable {
    pub name: String,
    pub bytes: u64,
    #[serde(
        default,
        alias = "always_live",
        alias = "alwayslive",
        alias = "AlwaysLive"
    )]
    pub always_live: bool,
    #[serde(flatten)]
    other_keys: OtherKeys,
}

/// All that is kept of a step's cycles on each tile.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "Vec<u64>")]
pub(super) struct TileCycles {
    pub slowest: u64,
    pub sum: u128,
    /// The tiles that took any cycles or, if none did, all of them. Never 0.
    pub tiles: u64,
    /// How many tiles are listed.
    pub listed: u64,
}

impl From<Vec<u64>> for TileCycles {
    fn from(cycles: Vec<u64>) -> Self {
        let busy = cycles.iter().filter(|&&cycles| cycles > 0).count();
        Self {
            slowest: cycles.iter().copied().max().unwrap_or(0),
            sum: cycles.iter().copied().map(u128::from).sum(),
            tiles: if busy > 0 { busy } else { cycles.len().max(1) } as u64,
            listed: cycles.len() as u64,
        }
    }
}

impl Profile {
    /// Reads a profile, and checks that every program it names exists.
    pub fn from_json(text: &str) -> Result<Self, CostsError> {
        if text.starts_with("SQLite format") {
            return Err(CostsError::NotExported);
        }
        let mut file: File = serde_json::from_str(text)?;
        for program in &file.programs {
            program.other_keys.check(&["name", "children", "vars"])?;
            for variable in &program.vars {
                variable.other_keys.check(&["alwaysLive"])?;
            }
        }
        let misspelt =
            |program: &&Program| program.kind == ProgramKind::Other && !program.vars.is_empty();
        if let Some(program) = file.programs.iter().find(misspelt) {
            return Err(CostsError::UnknownType(program.id));
        }
        let ids = Ids::of(&file.programs)?;
        mark_splits(&mut file.programs, &ids)?;
        let steps = file.steps.iter().zip(1_u64..).map(|(step, number)| {
            let program = ids.find(step.program, || format!("step {number}"))?;
            Ok((program, step.cycles_by_tile))
        });
        Ok(Self {
            steps: steps.collect::<Result<_, CostsError>>()?,
            programs: file.programs,
            synthetic: file.synthetic,
        })
    }
}

/// The index of the program with each id.
struct Ids(FxHashMap<u64, usize>);

impl Ids {
    fn of(programs: &[Program]) -> Result<Self, CostsError> {
        let mut indices = FxHashMap::default();
        for (index, program) in programs.iter().enumerate() {
            if indices.insert(program.id, index).is_some() {
                return Err(CostsError::DuplicateProgram(program.id));
            }
        }
        Ok(Self(indices))
    }

    fn find(&self, id: u64, place: impl FnOnce() -> String) -> Result<usize, CostsError> {
        let index = self.0.get(&id).copied();
        index.ok_or_else(|| CostsError::MissingProgram { place: place(), id })
    }
}

/// Marks what lies in a serial split: all below a `Repeat` whose one child is a `Sequence`.
fn mark_splits(programs: &mut [Program], ids: &Ids) -> Result<(), CostsError> {
    let children_of = |parent: &Program| {
        let find = |&id| ids.find(id, || format!("program {}", parent.id));
        parent.children.iter().map(find).collect()
    };
    let children: Vec<Vec<usize>> = programs.iter().map(children_of).collect::<Result<_, _>>()?;
    let mut pending = Vec::new();
    for (program, children) in programs.iter().zip(&children) {
        if let (ProgramKind::Repeat, &[body]) = (program.kind, children.as_slice())
            && programs[body].kind == ProgramKind::Sequence
        {
            pending.push(body);
        }
    }
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut programs[index].in_split, true) {
            pending.extend(&children[index]);
        }
    }
    Ok(())
}
