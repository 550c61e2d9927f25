//! The difference between two traces, loop by loop.

use super::{Activity, Counts, LoopActivity, Names, Profile};
use crate::report::{Cell, Report, Table};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::{cmp::Reverse, collections::VecDeque, hash::Hash};

/// How one profile differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The totals of the earlier profile.
    pub before: Counts,
    /// The totals of the later one.
    pub after: Counts,
    /// Each loop of either, the largest change first. The changes add up to that of the totals.
    pub changes: Vec<Change>,
    #[serde(skip)]
    headings: [String; 2],
    /// What the view leaves out or lacks.
    #[serde(skip)]
    caveats: Vec<String>,
}

/// One loop in both profiles, or in one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// `supervisor`, or `workers` for their sum.
    pub context: &'static str,
    /// The loop's name, or nothing for the code outside all loops.
    #[serde(rename = "loop")]
    pub name: Option<String>,
    /// What it did in the earlier profile, if it ran.
    pub before: Option<Level>,
    /// What it did in the later one, if it ran.
    pub after: Option<Level>,
}

/// What a loop did, without the loops inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Level {
    /// How often its head issued. Outside all loops, how often the context began to run.
    pub iterations: u64,
    /// What it took.
    #[serde(flatten)]
    pub counts: Counts,
}

impl Change {
    /// The later cycles less the earlier.
    pub fn cycles(&self) -> i128 {
        let cycles =
            |level: Option<Level>| level.map_or(0, |level| i128::from(level.counts.cycles));
        cycles(self.after) - cycles(self.before)
    }
}

impl Difference {
    /// Matches the loops of two profiles by label, since addresses move from build to build.
    pub fn between(before: &Profile, after: &Profile, names: Names) -> Self {
        let mut changes = Vec::new();
        for context in ["supervisor", "workers"] {
            let [old, new] = [before, after].map(|profile| {
                profile
                    .sides()
                    .find(|side| side.0 == context)
                    .map(|side| side.1)
            });
            let outside = |activity: &Activity| Level {
                iterations: activity.starts,
                counts: activity.outside,
            };
            if old.or(new).is_some() {
                changes.push(Change {
                    context,
                    name: None,
                    before: old.map(outside),
                    after: new.map(outside),
                });
            }
            let own = |level: &LoopActivity| Level {
                iterations: level.iterations,
                counts: level.own,
            };
            changes.extend(pair_loops(old, new).into_iter().map(|(old, new)| {
                Change {
                    context,
                    name: new
                        .or(old)
                        .map(|level| level.info.name_in(names).to_owned()),
                    before: old.map(own),
                    after: new.map(own),
                }
            }));
        }
        changes.sort_by_key(|change| Reverse(change.cycles().abs()));
        Self {
            before: before.total,
            after: after.total,
            changes,
            headings: [before.heading(), after.heading()],
            caveats: caveats(before, after),
        }
    }

    /// How much the cycles grew, as a percentage of the earlier ones.
    pub fn percent(&self) -> f64 {
        let (before, after) = (
            i128::from(self.before.cycles),
            i128::from(self.after.cycles),
        );
        ((after - before) * 100) as f64 / before as f64
    }

    /// The totals and the `top` largest changes.
    pub fn report(&self, top: usize) -> Report {
        let (before, after, [old_view, new_view]) =
            (self.before.cycles, self.after.cycles, &self.headings);
        let report = Report::new(format!(
            "{before} cycles before, {after} after: {:+.1}%",
            self.percent()
        ))
        .made_from("before", old_view)
        .made_from("after", new_view);
        let report = self.caveats.iter().fold(report, Report::note);
        let changed: Vec<_> = self
            .changes
            .iter()
            .filter(|change| change.before != change.after)
            .collect();
        if changed.is_empty() {
            return report.verdict("No loop changed in this view.");
        }
        let Change { context, name, .. } = changed[0];
        let part = name
            .as_ref()
            .map_or("the code outside loops".to_owned(), |name| {
                format!("the loop {name}")
            });
        let report = report.verdict(format!(
            "The largest change is in {part} ({context}): {:+} cycles.",
            changed[0].cycles()
        ));
        let mut table = Table::new([
            "context",
            "loop",
            "own before",
            "own after",
            "change",
            "iterations before",
            "iterations after",
            "overhead before",
            "overhead after",
        ])
        .heat("change")
        .meanings(&[
            (
                "own before",
                "Its cycles in the earlier trace, without the loops within it.",
            ),
            ("own after", "The same in the later trace."),
            (
                "change",
                "The later cycles less the earlier. The changes add up to that of the total.",
            ),
            (
                "iterations before",
                "How often its head issued in the earlier trace.",
            ),
            ("iterations after", "The same in the later trace."),
            (
                "overhead before",
                "Own cycles for each iteration in the earlier trace.",
            ),
            ("overhead after", "The same in the later trace."),
        ]);
        for change in changed.iter().take(top) {
            let both = |cell: fn(Level) -> Cell| {
                [change.before, change.after].map(|level| level.map_or(Cell::Empty, cell))
            };
            let cells = [
                change.context.into(),
                change.name.as_deref().unwrap_or("(outside loops)").into(),
            ]
            .into_iter();
            table.push(
                cells
                    .chain(both(|level| level.counts.cycles.into()))
                    .chain([change.cycles().into()])
                    .chain(both(|level| level.iterations.into()))
                    .chain(both(|level| {
                        Cell::ratio(level.counts.cycles, level.iterations)
                    })),
            );
        }
        let title = format!(
            "{} of {} changes in cycles, the largest first",
            table.rows.len(),
            changed.len()
        );
        report.table(table.titled(title))
    }
}

fn caveats(before: &Profile, after: &Profile) -> Vec<String> {
    let cut = [("earlier", before), ("later", after)]
        .into_iter()
        .filter_map(|(which, profile)| {
            Some(format!(
                "The {which} figures are too low, because {}.",
                profile.unfinished?
            ))
        });
    let [old, new] = [before, after].map(|profile| {
        profile
            .trace_vertices
            .iter()
            .map(|vertex| vertex.cycles)
            .sum::<u64>()
    });
    let is_part = (old, new) != (before.total.cycles, after.total.cycles);
    let whole = format!("All tiles and splits together took {old} cycles before, and {new} after.");
    cut.chain(is_part.then_some(whole)).collect()
}

type Pair<'a> = (Option<&'a LoopActivity>, Option<&'a LoopActivity>);

fn pair_loops<'a>(old: Option<&'a Activity>, new: Option<&'a Activity>) -> Vec<Pair<'a>> {
    let loops = |activity: Option<&'a Activity>| {
        activity
            .into_iter()
            .flat_map(Activity::walk)
            .map(|(_, level)| level)
    };
    let mut pairs: Vec<Pair<'_>> = loops(new)
        .map(|level| (None, Some(level)))
        .chain(loops(old).map(|level| (Some(level), None)))
        .collect();
    join(&mut pairs, |level| {
        (level.info.label.clone(), level.info.offset)
    });
    // A loop with no label of its own moves when the code before it changes, and type arguments
    // change a label's end.
    join(&mut pairs, |level| {
        (
            Names::Short.label(&level.info.label),
            level.info.offset == 0,
            level.info.kind,
        )
    });
    pairs
}

/// Joins the single loops that have the same key, in order. New loops come first in `pairs`.
fn join<K: Hash + Eq>(pairs: &mut Vec<Pair<'_>>, key: impl Fn(&LoopActivity) -> K) {
    let mut single = FxHashMap::<K, VecDeque<usize>>::default();
    for index in 0..pairs.len() {
        match pairs[index] {
            (None, Some(new)) => single.entry(key(new)).or_default().push_back(index),
            (Some(old), None) => {
                if let Some(new) = single.get_mut(&key(old)).and_then(VecDeque::pop_front) {
                    pairs[new].0 = pairs[index].0.take();
                }
            }
            _ => {}
        }
    }
    pairs.retain(|(old, new)| old.is_some() || new.is_some());
}
