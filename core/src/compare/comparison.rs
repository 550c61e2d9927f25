//! A model beside a trace.

use super::{
    Error,
    alignment::align,
    impact::{Node, Side, assess},
    matching::Directory,
    trips::{measured_trips, with_trips},
};
use crate::{
    Model,
    description::Level,
    interpret::{Arguments, Breakdown},
    report::{Chart, Kind, Place, Table, Tree},
    trace::{Profile, Splits, nest::Nest},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::{cmp::Reverse, collections::BTreeMap};

/// Predicted against measured cycles, in all and by loop. See the [module](super) for an example.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The model's name.
    pub model: String,
    /// The tile that was measured, unless all were.
    pub tile: Option<u32>,
    /// The split that was measured, unless all were.
    pub split: Option<u64>,
    /// The arguments that were left open, and took the trips of their loops in the trace.
    pub from_trace: BTreeMap<String, u64>,
    /// The model's value.
    pub predicted: u64,
    /// The trace's cycles.
    pub measured: u64,
    /// Predicted less measured, as a percentage of measured.
    pub percent: f64,
    /// The levels of both sides, the greatest impact first.
    #[serde(rename = "loops")]
    pub rows: Vec<Row>,
    /// The names of the loops that the trace lacks.
    pub only_in_model: Vec<String>,
    /// The names of the loops that the model lacks.
    pub only_in_trace: Vec<String>,
    /// Measured, and predicted.
    #[serde(skip)]
    pub(super) charts: [Chart; 2],
    #[serde(skip)]
    pub(super) listing: Table,
}

/// A loop, a worker function, or the code outside those.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    /// Its name in the model, or else in the trace.
    pub name: String,
    /// [`Kind::Function`] is the model itself, and [`Kind::Block`] a worker function.
    pub kind: Kind,
    /// Its short name in the trace.
    pub label: Option<String>,
    /// The address of its head, as the trace prints it.
    pub head: Option<String>,
    /// The model's file.
    pub file: String,
    /// Its line. If the model lacks it, that of the level where it belongs.
    pub line: u32,
    /// What the model says, if it has the level.
    pub predicted: Option<Figures>,
    /// What the trace shows, if it has the level.
    pub measured: Option<Figures>,
    /// The cycles that it adds to the error of the total. A mistake in an outer loop adds none here.
    pub impact: i128,
    /// The main reason for that.
    pub cause: Option<Cause>,
}

/// One side of a [`Row`]. Workers count as their busiest, in the tile's cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// A loop's mean trips per entry.
    pub trips: Option<f64>,
    /// The cycles outside its inner rows.
    pub own: u64,
    /// The cycles with them.
    pub inclusive: u64,
}

/// Why a [`Row`] differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// It makes other trips than predicted.
    Trips,
    /// A pass costs other cycles than predicted.
    Cost,
    /// The trace has no such loop.
    OnlyInModel,
    /// The model has no such loop.
    OnlyInTrace,
}

impl Comparison {
    /// Sets a model beside one split of one tile.
    ///
    /// An open number that is named after a loop, as a draft's are, takes that loop's measured trips.
    pub fn new(arguments: &Arguments, profile: &Profile) -> Result<Self, Error> {
        let (model, unit) = (
            arguments.model().name.clone(),
            arguments.model().unit.clone(),
        );
        if unit != "cycles" {
            return Err(Error::Unit { model, unit });
        }
        if let Some(unfinished) = profile.unfinished {
            return Err(unfinished.into());
        }
        let nest = Nest::of(profile);
        let directory = Directory::new(&nest);
        let from_trace = measured_trips(arguments, &nest, &directory);
        let breakdown = with_trips(arguments, &from_trace)?;
        let nodes = assess(&breakdown, &nest, &align(&breakdown, &nest, &directory));
        let mut rows = rows(&nodes, &breakdown, &nest, &directory);
        let charts = charts(&nodes, &rows);
        rows.sort_by_key(|row| Reverse(row.impact.unsigned_abs()));
        let names = |cause| {
            let rows = rows.iter().filter(|row| row.cause == Some(cause));
            rows.map(|row| row.name.clone()).collect()
        };
        let (predicted, measured) = (breakdown.total(), nest.cycles);
        Ok(Self {
            model,
            tile: profile.tile,
            split: match profile.view.splits {
                Splits::One(split) => Some(split),
                Splits::All => None,
            },
            from_trace,
            predicted,
            measured,
            percent: (predicted as f64 - measured as f64) * 100.0 / measured.max(1) as f64,
            only_in_model: names(Cause::OnlyInModel),
            only_in_trace: names(Cause::OnlyInTrace),
            rows,
            charts,
            listing: breakdown.listing(),
        })
    }

    /// Whether the total is off by no more than this percentage, either way.
    pub fn is_within(&self, percent: f64) -> bool {
        self.percent.abs() <= percent
    }

    /// For tests that guard against drift.
    ///
    /// # Panics
    ///
    /// With the ranked loops, if the total is off by more than this percentage.
    #[track_caller]
    pub fn assert_within(&self, percent: f64) {
        assert!(
            self.is_within(percent),
            "the model is off by more than {percent}%\n{}",
            self.report(usize::MAX)
        );
    }
}

/// A row for each node, in their order.
fn rows(nodes: &[Node], breakdown: &Breakdown, nest: &Nest, directory: &Directory) -> Vec<Row> {
    // A breakdown leaves out what the arguments never reach, yet the model does have those loops.
    let models = breakdown.parts.iter().map(|part| &part.model).unique();
    let written: FxHashMap<usize, (&Model, &Level)> = models
        .flat_map(|model| model.levels.iter().map(move |level| (model, level)))
        .filter_map(|(model, level)| Some((directory.find(level)?, (model, level))))
        .collect();
    let mut rows = Vec::<Row>::new();
    for node in nodes {
        let part = node.part.map(|part| &breakdown.parts[part]);
        let source = part.map(|part| (&part.model, part.level()));
        let source = source.or_else(|| written.get(&node.level?).copied());
        let level = node.level.map(|level| &nest.levels[level]);
        let label = level.map(|level| level.short_name.clone());
        let (file, line) = match source {
            Some((model, level)) => (model.file.clone(), level.line),
            None => node.parent.map_or((String::new(), 0), |outer| {
                (rows[outer].file.clone(), rows[outer].line)
            }),
        };
        let impact = node.impact.round() as i128;
        rows.push(Row {
            name: source
                .map(|(_, level)| level.name.to_owned())
                .or(label.clone())
                .unwrap_or_default(),
            kind: match (node.parent, node.is_loop) {
                (None, _) => Kind::Function,
                (_, false) => Kind::Block,
                (_, true) => Kind::Loop,
            },
            label,
            head: level.map(|level| {
                Place::Address {
                    address: level.address,
                }
                .to_string()
            }),
            file,
            line,
            predicted: source.map(|_| Figures::of(node, node.predicted)),
            measured: level.map(|_| Figures::of(node, node.measured)),
            impact,
            cause: match (source, level) {
                (None, _) => Some(Cause::OnlyInTrace),
                (_, None) => Some(Cause::OnlyInModel),
                _ if impact == 0 => None,
                _ if node.of_trips.abs() > (node.impact - node.of_trips).abs() => {
                    Some(Cause::Trips)
                }
                _ => Some(Cause::Cost),
            },
        });
    }
    rows
}

impl Figures {
    fn of(node: &Node, side: Side) -> Self {
        Self {
            trips: node
                .is_loop
                .then(|| side.iterations as f64 / side.entries.max(1) as f64),
            own: side.own,
            inclusive: side.inclusive,
        }
    }
}

/// The measured and the predicted tree, to one scale, with the greatest impact marked in each.
fn charts(nodes: &[Node], rows: &[Row]) -> [Chart; 2] {
    let trees = [
        tree(nodes, rows, |node| node.measured),
        tree(nodes, rows, |node| node.predicted),
    ];
    let full_width = trees[0].inclusive.max(trees[1].inclusive).into();
    // Nodes are in the order of a tree's walk. Of equals, the first is the one that the report names.
    let worst = rows
        .iter()
        .position_min_by_key(|row| Reverse(row.impact.unsigned_abs()));
    let marked = worst
        .filter(|&at| rows[at].impact != 0)
        .map(|at| (at, "the greatest impact on the error".to_owned()));
    let [measured, predicted] = trees;
    [
        ("Measured in the trace", measured),
        ("Predicted by the model", predicted),
    ]
    .map(|(title, tree)| Chart {
        title: Some(title.to_owned()),
        marked: marked.clone(),
        full_width,
        ..Chart::new(tree, "cycles")
    })
}

/// One side's levels, with the figures of both as notes.
fn tree(nodes: &[Node], rows: &[Row], side: fn(&Node) -> Side) -> Tree {
    let leaf = |(node, row): (&Node, &Row)| Tree {
        place: Some(row.place()),
        entries: side(node).entries,
        iterations: node.is_loop.then_some(side(node).iterations),
        own: side(node).own,
        inclusive: side(node).own,
        note: Some(format!(
            "measured {}, predicted {}, impact {:+}",
            node.measured.inclusive, node.predicted.inclusive, row.impact
        )),
        ..Tree::new(row.kind, row.name.as_str())
    };
    let mut trees = nodes.iter().zip(rows).map(leaf).collect_vec();
    for node in nodes[1..].iter().rev() {
        if let (Some(mut tree), Some(parent)) = (trees.pop(), node.parent) {
            tree.children.reverse();
            trees[parent].inclusive += tree.inclusive;
            trees[parent].children.push(tree);
        }
    }
    let mut root = trees.swap_remove(0);
    root.children.reverse();
    root
}

impl Row {
    /// Its file and line.
    pub fn place(&self) -> Place {
        Place::Line {
            file: self.file.to_owned(),
            line: self.line,
        }
    }
}
