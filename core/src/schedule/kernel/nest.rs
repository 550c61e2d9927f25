//! The loop nest of a function with its costs, and its total for any trips.

use super::{Direction, Trips};
use crate::{
    report::{Kind, Place, Tree},
    schedule::{Cause, Error, Issued, Occupancy, Prediction},
};
use serde::{Serialize, Serializer};

/// One wave's time, in two parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// Issue slots, stalls and nops included.
    pub slots: u64,
    /// The slots that memory, barriers and other waves add to those.
    pub wait: u64,
}

/// Which time is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The issue slots of one wave alone that never waits.
    Issue,
    /// The predicted time of one wave among the others.
    Predicted,
}

impl Measure {
    /// That time of a cost.
    pub fn of(self, cost: Cost) -> u64 {
        match self {
            Self::Issue => cost.slots,
            Self::Predicted => cost.slots.saturating_add(cost.wait),
        }
    }
}

/// The slots lost to one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CauseTotal {
    /// The cause.
    pub cause: Cause,
    /// Its stalls, summed.
    pub slots: u64,
}

/// Where the slots of one pass go, outside its inner loops.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Profile {
    /// All issue slots: `instructions + nops + stall`.
    pub slots: u64,
    /// Instructions other than `s_nop`.
    pub instructions: u64,
    /// Slots of `s_nop`.
    pub nops: u64,
    /// Slots of stalls.
    pub stall: u64,
    /// The same by cause, largest first.
    pub causes: Vec<CauseTotal>,
    /// Slots for which the matrix unit works.
    pub matrix_slots: u64,
    /// The share of the predicted time in which all resident waves keep it at work.
    pub matrix_utilisation: f64,
    /// The slots that memory, barriers and other waves add. They are no part of `slots`.
    pub wait: u64,
    /// Every instruction, in order of issue. JSON has only those that stall or wait, as `delays`.
    #[serde(rename = "delays", serialize_with = "only_delays")]
    pub issued: Vec<Issued>,
}

fn only_delays<S: Serializer>(all: &[Issued], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        all.iter()
            .filter(|issued| issued.status.stall > 0 || issued.status.wait > 0),
    )
}

/// A forward branch, and the way that the analysis took.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AssumedBranch {
    /// Its line.
    pub line: u32,
    /// As written.
    pub instruction: String,
    /// The way taken.
    pub direction: Direction,
}

/// The code of a function or a loop.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Body {
    /// The time of a function's one pass, or of an iteration of a loop in its steady state.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// The issue slots of the same, for one wave alone.
    #[serde(flatten)]
    pub profile: Profile,
    /// The forward branches on its path, outside its inner loops.
    pub branches: Vec<AssumedBranch>,
    /// The loops directly inside: those on the path in its order, then the others.
    pub loops: Vec<Loop>,
}

impl Body {
    /// The loops inside it at any depth, parents first, each with its depth from 0.
    pub fn all_loops(&self) -> impl Iterator<Item = (usize, &Loop)> {
        let mut stack: Vec<_> = self.loops.iter().rev().map(|inner| (0, inner)).collect();
        std::iter::from_fn(move || {
            let (depth, next) = stack.pop()?;
            stack.extend(next.body.loops.iter().rev().map(|inner| (depth + 1, inner)));
            Some((depth, next))
        })
    }
}

/// A loop. One entry of `n` trips costs nothing if `n` is 0, and otherwise
/// `first + (n - 1) * later + n * inner`, where `inner` is one entry of each inner loop on the path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loop {
    /// The label of its head, or `line_N` if it has none.
    pub label: String,
    /// The line of the instruction at its head.
    pub line: u32,
    /// Whether the path through its parent enters it. If not, it is no part of any total.
    pub on_path: bool,
    /// Its own cost with one trip, from an idle wave to its exit.
    pub first: Cost,
    /// The own cost that each later trip adds.
    pub later: Cost,
    /// Its steady state.
    #[serde(flatten)]
    pub body: Body,
}

/// A kernel or a function. It costs `own`, plus one entry of each of its loops on the path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Kernel {
    /// Its symbol, or `listing` if it has none.
    pub name: String,
    /// The line of its first instruction.
    pub line: u32,
    /// Whether it holds `s_endpgm`, as a kernel does and a function that it calls does not.
    pub ends_program: bool,
    /// How many of its waves fit, if the file declares its registers.
    pub occupancy: Option<Occupancy>,
    /// The cost outside its loops, with any stall that it leaves to their first trips.
    pub own: Cost,
    /// [`Kernel::total`] for the trips that the analysis was given.
    pub total: Cost,
    /// Its code.
    #[serde(flatten)]
    pub body: Body,
}

impl Kernel {
    /// The cost of one run with these trips.
    pub fn total(&self, trips: &Trips) -> Result<Cost, Error> {
        let sum = |measure| self.tree_of(measure, "", trips).map(|tree| tree.inclusive);
        let slots = sum(Measure::Issue)?;
        Ok(Cost {
            slots,
            wait: sum(Measure::Predicted)? - slots,
        })
    }

    /// The issue slots of one run with these trips, loop by loop. Places are in `file`.
    pub fn tree(&self, file: &str, trips: &Trips) -> Result<Tree, Error> {
        self.tree_of(Measure::Issue, file, trips)
    }

    /// The same for either measure.
    pub fn tree_of(&self, measure: Measure, file: &str, trips: &Trips) -> Result<Tree, Error> {
        let walk = Walk {
            file,
            trips,
            measure,
        };
        let root = Tree {
            own: measure.of(self.own),
            ..walk.level(Kind::Function, &self.name, self.line)
        };
        walk.with_loops(root, &self.body, 1)
            .ok_or_else(|| Error::Overflow(self.name.clone()))
    }
}

/// Builds a tree. Its functions give `None` on overflow.
struct Walk<'a> {
    file: &'a str,
    trips: &'a Trips,
    measure: Measure,
}

impl Walk<'_> {
    fn level(&self, kind: Kind, name: &str, line: u32) -> Tree {
        Tree {
            place: Some(Place::Line {
                file: self.file.to_owned(),
                line,
            }),
            ..Tree::new(kind, name)
        }
    }

    /// Adds the loops of a body that runs `passes` times.
    fn with_loops(&self, mut tree: Tree, body: &Body, passes: u64) -> Option<Tree> {
        let entered = |inner: &Loop| self.enter(inner, if inner.on_path { passes } else { 0 });
        tree.children = body.loops.iter().map(entered).collect::<Option<_>>()?;
        tree.inclusive = tree
            .children
            .iter()
            .try_fold(tree.own, |sum, child| sum.checked_add(child.inclusive))?;
        Some(tree)
    }

    fn enter(&self, inner: &Loop, entries: u64) -> Option<Tree> {
        let given = self.trips.of(&inner.label, inner.line);
        let iterations = entries.checked_mul(given.unwrap_or(1))?;
        let firsts = entries.min(iterations);
        let first = firsts.checked_mul(self.measure.of(inner.first))?;
        let later = (iterations - firsts).checked_mul(self.measure.of(inner.later))?;
        let note = match (inner.on_path, given) {
            (false, _) => Some("off the assumed path"),
            (true, None) => Some("trips not given"),
            (true, Some(_)) => None,
        };
        let tree = Tree {
            entries: entries.into(),
            iterations: Some(iterations.into()),
            own: first.checked_add(later)?,
            note: note.map(str::to_owned),
            ..self.level(Kind::Loop, &inner.label, inner.line)
        };
        self.with_loops(tree, &inner.body, iterations)
    }
}
