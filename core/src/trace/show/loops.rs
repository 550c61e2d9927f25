//! A profile's loops and instructions, as tables.

use super::columns::{self, COUNT_COLUMNS, Layout, count_cells};
use crate::{
    report::{Cell, Place, Table},
    trace::{Activity, Counts, Instruction, LoopActivity, Names, Profile, names},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// What stands for a loop's name, for the code that is in none.
const OUTSIDE: &str = "(outside loops)";
const INSTRUCTION_COLUMNS: [&str; 5] = ["context", "address", "place", "instruction", "loop"];

/// A loop of one context, or the code outside its loops.
pub(super) struct Ranked<'a> {
    pub context: String,
    pub level: Option<&'a LoopActivity>,
    pub own: Counts,
}

fn loop_link(level: Option<&LoopActivity>, names: Names) -> Cell {
    level.map_or(OUTSIDE.into(), |level| {
        Cell::link(
            level.info.shown(names),
            Place::Address {
                address: level.info.head,
            },
        )
    })
}

/// Finds the loop that an instruction is in.
struct Loops<'a>(FxHashMap<usize, &'a LoopActivity>);

impl<'a> Loops<'a> {
    fn of(profile: &'a Profile) -> Self {
        let all = profile.sides().flat_map(|(_, activity)| activity.walk());
        Self(all.map(|(_, level)| (level.id, level)).collect())
    }

    fn instruction_cells(&self, side: &str, instruction: &Instruction, names: Names) -> [Cell; 5] {
        let text = match &instruction.partner {
            Some(partner) => format!("{{{}; {partner}}}", instruction.mnemonic),
            None => instruction.mnemonic.to_string(),
        };
        let level = instruction.in_loop.and_then(|id| self.0.get(&id).copied());
        [
            side.into(),
            Place::Address {
                address: instruction.address,
            }
            .into(),
            names.shown(&instruction.label, instruction.offset).into(),
            text.into(),
            loop_link(level, names),
        ]
    }
}

impl Profile {
    /// Each context that has a loop table: all of them, or the supervisor and the workers' sum.
    pub(super) fn shown_contexts(&self, layout: Layout) -> Vec<(String, &Activity)> {
        match layout.each_worker {
            true => self
                .contexts
                .iter()
                .map(|each| (names::of_context(each.context), &each.activity))
                .collect(),
            false => self
                .sides()
                .map(|(side, activity)| (side.to_owned(), activity))
                .collect(),
        }
    }

    /// The loops of all contexts, the one with the most cycles of its own first.
    pub(super) fn ranked_loops(&self, layout: Layout) -> Vec<Ranked<'_>> {
        let mut ranked = Vec::new();
        for (context, activity) in self.shown_contexts(layout) {
            let loops = activity.walk().map(|(_, level)| (Some(level), level.own));
            let parts = loops.chain([(None, activity.outside)]);
            ranked.extend(parts.map(|(level, own)| Ranked {
                context: context.clone(),
                level,
                own,
            }));
        }
        ranked.sort_by_key(|part| Reverse(part.own.cycles));
        ranked
    }

    pub(super) fn ranking_table(&self, ranked: &[Ranked], layout: Layout) -> Table {
        let mut table = columns::table([
            "context",
            "loop",
            "own cycles",
            "share",
            "iterations",
            "stalls",
            "syncs",
        ]);
        for Ranked {
            context,
            level,
            own,
        } in ranked
        {
            table.push([
                context.as_str().into(),
                loop_link(*level, layout.names),
                own.cycles.into(),
                Cell::share(own.cycles, self.total.cycles),
                level.map(|level| level.iterations).into(),
                own.stalls.into(),
                own.syncs.into(),
            ]);
        }
        table.titled("Where the cycles go").first(layout.top)
    }

    pub(super) fn stall_table(&self, layout: Layout) -> Table {
        let numbers = ["executions", "stalls", "each", "of all stalls"];
        let mut table = columns::table(INSTRUCTION_COLUMNS.into_iter().chain(numbers));
        let loops = Loops::of(self);
        for (side, each) in self.stalls() {
            let stalls = each.counts.stalls;
            let numbers = [
                each.executions.into(),
                stalls.into(),
                Cell::ratio(stalls, each.executions),
                Cell::share(stalls, self.total.stalls),
            ];
            table.push(
                loops
                    .instruction_cells(side, &each.info, layout.names)
                    .into_iter()
                    .chain(numbers),
            );
        }
        table
            .titled("Instructions that stall most")
            .first(layout.top)
    }

    pub(super) fn listing(&self, names: Names) -> Table {
        let header = INSTRUCTION_COLUMNS
            .into_iter()
            .chain(["executions"])
            .chain(COUNT_COLUMNS);
        let mut table = columns::table(header).heat("cycles");
        let loops = Loops::of(self);
        for (side, activity) in self.sides() {
            for (label, run) in &activity
                .instructions
                .iter()
                .chunk_by(|each| &each.info.label)
            {
                let mut label = Some(format!("{}:", names.shown(label, 0)));
                for each in run {
                    let cells = loops.instruction_cells(side, &each.info, names).into_iter();
                    table.push(
                        cells
                            .chain([each.executions.into()])
                            .chain(count_cells(each.counts)),
                    );
                    table.style().place = Some(Place::Address {
                        address: each.info.address,
                    });
                    table.style().label = label.take();
                }
            }
        }
        table.titled("Instructions")
    }
}

/// The loop tree of one context.
pub(super) fn loop_table(context: &str, activity: &Activity, names: Names) -> Table {
    let header = [
        "loop",
        "head",
        "entries",
        "iterations",
        "trips",
        "range",
        "overhead",
        "inclusive cycles",
        "own cycles",
    ];
    let mut table = columns::table(header.into_iter().chain(COUNT_COLUMNS.into_iter().skip(1)))
        .heat("own cycles");
    let mut outside = vec![Cell::Empty; header.len() - 1];
    outside[0] = context.into();
    outside[2] = activity.starts.into();
    outside[7] = activity.total.cycles.into();
    table.push(outside.into_iter().chain(count_cells(activity.outside)));
    table.style().depth = Some(0);
    for (depth, level) in activity.walk() {
        table.push(
            loop_cells(depth + 1, level, names)
                .into_iter()
                .chain(count_cells(level.own)),
        );
        table.style().depth = Some(depth + 1);
    }
    table.titled(format!("Loop tree: {context}"))
}

fn loop_cells(depth: usize, level: &LoopActivity, names: Names) -> [Cell; 8] {
    let varying = level.trips.filter(|trips| trips.min < trips.max);
    let head = Place::Address {
        address: level.info.head,
    };
    [
        Cell::link(
            format!("{}{}", "  ".repeat(depth), level.info.shown(names)),
            head.clone(),
        ),
        head.into(),
        level.entries.into(),
        level.iterations.into(),
        Cell::ratio(level.iterations, level.entries),
        varying
            .map(|trips| format!("{}-{}", trips.min, trips.max))
            .into(),
        Cell::ratio(level.own.cycles, level.iterations),
        level.inclusive.cycles.into(),
    ]
}
