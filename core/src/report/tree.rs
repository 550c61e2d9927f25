//! The loop tree that models, traces and kernels all report.

use super::{Cell, Place, Table};
use crate::Amount;
use serde::{Deserialize, Serialize};

/// What a level of a [`Tree`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A model, a vertex or a kernel.
    Function,
    /// A named stretch of code, or a hardware context.
    Block,
    /// A loop.
    Loop,
    /// One `cost!` of a model.
    Site,
}

/// A level of a loop nest, with its cost and the levels inside it.
///
/// Its costs are whole numbers, or [`Amount`]s for a model that may count fractions.
///
/// ```
/// use cyclecast::report::{Kind, Tree};
///
/// let rows = Tree { own: 30, inclusive: 30, ..Tree::new(Kind::Loop, "rows") };
/// let root = Tree { own: 5, inclusive: 35, children: vec![rows], ..Tree::new(Kind::Function, "copy") };
/// assert_eq!(root.folded(), "copy 5\ncopy;rows 30\n");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree<C = u64> {
    /// What this level is.
    pub kind: Kind,
    /// Its label.
    pub name: String,
    /// Where it is written.
    pub place: Option<Place>,
    /// How often it is entered from outside.
    pub entries: u128,
    /// How often a loop's body runs, over all entries.
    pub iterations: Option<u128>,
    /// The cost outside its children, over all entries.
    pub own: C,
    /// `own` plus the `inclusive` cost of its children.
    pub inclusive: C,
    /// A remark for the reader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The levels inside it, in program order.
    pub children: Vec<Tree<C>>,
}

impl Tree {
    /// A level that is entered once and costs nothing.
    pub fn new(kind: Kind, name: impl Into<String>) -> Self {
        Self::empty(kind, name)
    }
}

impl<C: Copy + Default + Into<Amount>> Tree<C> {
    /// As [`Tree::new`], for any type of cost.
    pub fn empty(kind: Kind, name: impl Into<String>) -> Self {
        Self {
            kind,
            name: name.into(),
            place: None,
            entries: 1,
            iterations: None,
            own: C::default(),
            inclusive: C::default(),
            note: None,
            children: Vec::new(),
        }
    }

    /// The same tree, with its costs as [`Amount`]s.
    pub fn into_amounts(self) -> Tree<Amount> {
        Tree {
            kind: self.kind,
            name: self.name,
            place: self.place,
            entries: self.entries,
            iterations: self.iterations,
            own: self.own.into(),
            inclusive: self.inclusive.into(),
            note: self.note,
            children: self.children.into_iter().map(Self::into_amounts).collect(),
        }
    }

    /// A loop's mean iterations per entry.
    pub fn trips(&self) -> Option<f64> {
        let iterations = self.iterations.filter(|_| self.entries > 0)?;
        Some(iterations as f64 / self.entries as f64)
    }

    /// Every level with its depth, parents first.
    pub fn walk(&self) -> impl Iterator<Item = (usize, &Self)> {
        let mut stack = vec![(0, self)];
        std::iter::from_fn(move || {
            let (depth, level) = stack.pop()?;
            stack.extend(level.children.iter().rev().map(|child| (depth + 1, child)));
            Some((depth, level))
        })
    }

    /// Its own cost and that of the sites directly in it.
    fn own_with_sites(&self) -> Amount {
        let sites = self
            .children
            .iter()
            .filter(|child| child.kind == Kind::Site);
        sites.fold(self.own.into(), |own, site| {
            own.saturating_add(site.inclusive.into())
        })
    }

    /// A row for each level: trips, own and inclusive cost, share of the total, and place.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["", "trips", "own", "inclusive", "share", "where", ""])
            .meanings(&[
                (
                    "trips",
                    "How often a loop goes round each time that it is entered, on average.",
                ),
                (
                    "own",
                    "The cost outside the loops and blocks within it, over the whole run.",
                ),
                ("inclusive", "The cost with everything within it."),
                ("share", "The inclusive cost as a part of the total."),
            ]);
        for (depth, level) in self.walk() {
            let trips = match level.iterations {
                Some(all) if level.entries > 0 && all % level.entries == 0 => {
                    i128::try_from(all / level.entries).ok().into()
                }
                _ => level.trips().into(),
            };
            table.push([
                format!("{}{}", "  ".repeat(depth), level.name).into(),
                trips,
                (level.kind != Kind::Site)
                    .then(|| level.own_with_sites())
                    .into(),
                Cell::from(level.inclusive.into()),
                Cell::share(level.inclusive, self.inclusive),
                level.place.clone().into(),
                level.note.clone().into(),
            ]);
            table.style().depth = Some(depth);
        }
        table
    }

    /// The same [table](Self::table), with the unit of its costs.
    pub fn table_in(&self, unit: impl Into<String>) -> Table {
        self.table().unit(["own", "inclusive"], unit)
    }

    /// Folded stacks, the input of flame graph tools: a line for each level with a cost of its own.
    pub fn folded(&self) -> String {
        let mut frames = Vec::new();
        let mut out = String::new();
        for (depth, level) in self.walk() {
            frames.truncate(depth);
            frames.push(frame(&level.name));
            let own: Amount = level.own.into();
            if own.as_f64() > 0.0 {
                out += &format!("{} {own}\n", frames.join(";"));
            }
        }
        out
    }
}

/// A name as a frame of a folded stack. flamegraph.pl and inferno take `worker 1 37` for two counts,
/// so a last word that is a number is joined to the name.
fn frame(name: &str) -> String {
    let name = name
        .trim()
        .replace(|c: char| c == ';' || c.is_control(), "_");
    match name.rsplit_once(char::is_whitespace) {
        Some((start, last)) if last.parse::<f64>().is_ok() => format!("{start}_{last}"),
        _ => name,
    }
}
