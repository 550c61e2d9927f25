//! An analysis as a report. `notes` has its sentences, and `time`, `issue` and `listing` its tables.

mod cells;
mod issue;
mod listing;
mod notes;
mod time;

pub(crate) use cells::slots;
pub(crate) use notes::{PREDICTED_NOTE, memory_figures, residency_note};
pub(crate) use time::MEANINGS;

use super::{Analysis, Body, Kernel, Linear, Measure, Timing};
use crate::{
    report::{Cell, Chart, Kind, Report, Table, Tree, short_name},
    schedule::{Class, MemorySystem, Program, UnknownOpcode, asm::unknown_opcodes_note},
};
use cells::{Ranked, line_link, name_link, text_link};
use itertools::Itertools;
use std::cmp::Reverse;
use time::Timed;

fn start(program: &Program, timing: Timing, memory: &MemorySystem) -> Report {
    Report::new(format!("{}: predicted time", program.file()))
        .made_from(
            "target",
            format!("{}, with the {} observer", program.gpu(), timing.observer),
        )
        .made_from("memory", memory_figures(memory))
}

/// A verdict, after a warning if it rests on code that was not understood.
fn doubted(verdict: String, unknown: &[UnknownOpcode]) -> String {
    match unknown.first() {
        Some(UnknownOpcode { opcode, line, .. }) => format!(
            "`{opcode}` (line {line}) is not understood, so this may be far too low. {verdict}"
        ),
        None => verdict,
    }
}

fn with_tables(report: Report, tables: impl IntoIterator<Item = Table>) -> Report {
    let tables = tables.into_iter().filter(|table| !table.rows.is_empty());
    tables.fold(report, Report::table)
}

impl Kernel {
    /// The function and each loop in it, with its name, depth and line.
    pub(super) fn bodies(&self) -> impl Iterator<Item = (&str, usize, u32, &Body)> {
        let loops = self
            .body
            .all_loops()
            .map(|(depth, inner)| (inner.label.as_str(), depth + 1, inner.line, &inner.body));
        std::iter::once((self.name.as_str(), 0, self.line, &self.body)).chain(loops)
    }

    /// Its loops, or the function if it has none.
    pub(super) fn timed_bodies(&self) -> impl Iterator<Item = (&str, usize, u32, &Body)> {
        self.bodies().skip(usize::from(!self.body.loops.is_empty()))
    }

    fn timed(&self, program: &Program) -> Vec<Timed<'_>> {
        Vec::from_iter(self.timed_bodies().map(|(name, depth, line, body)| Timed {
            name: name_link(program, name, depth.saturating_sub(1), line),
            line,
            issue_slots: body.profile.slots,
            prediction: &body.prediction,
        }))
    }
}

impl Analysis<'_> {
    /// The issue slots of every function for the trips given, under one root named after the file.
    pub fn tree(&self) -> Tree {
        self.tree_of(Measure::Issue)
    }

    /// The same for either measure.
    pub fn tree_of(&self, measure: Measure) -> Tree {
        let file = self.program.file();
        let trees = self
            .kernels
            .iter()
            .map(|kernel| kernel.tree_of(measure, file, &self.trips));
        let children: Vec<_> = trees
            .try_collect()
            .expect("these trips gave each kernel its total");
        let inclusive = children
            .iter()
            .fold(0, |sum, child| child.inclusive.saturating_add(sum));
        Tree {
            inclusive,
            children,
            ..Tree::new(Kind::Block, file)
        }
    }

    pub(super) fn unknown_note(&self) -> String {
        unknown_opcodes_note(&self.not_understood)
    }

    /// For each function: the verdict on its main loop, its waves, the time of each loop with the
    /// `top` places where it is lost, its total, and the path assumed.
    ///
    /// [`Analysis::listing`] is as long as the file, so it is left for the caller to append.
    pub fn report(&self, top: usize) -> Report {
        let (program, mut tree) = (self.program, self.tree_of(Measure::Predicted));
        for level in &mut tree.children {
            level.name = short_name(&level.name).to_string();
        }
        let verdict = |kernel: &Kernel, tree| kernel.verdict(tree, &self.trips);
        let kernels = || self.kernels.iter().zip(&tree.children);
        let main =
            kernels().min_by_key(|(kernel, tree)| Reverse((kernel.ends_program, tree.inclusive)));
        let (main, main_tree) = main.expect("a program has a function");
        let mut report = start(program, self.timing, &self.memory)
            .verdict(doubted(verdict(main, main_tree), &self.not_understood));
        for (kernel, tree) in kernels() {
            let part = Report::new(verdict(kernel, tree)).note(kernel.waves_note());
            let part = with_tables(part, time::tables(&kernel.timed(program), program, top));
            let title = format!(
                "One run of {}: {} predicted slots, of which {} are issue slots",
                Cell::from(tree.name.as_str()),
                tree.inclusive,
                kernel.total.slots
            );
            let rest = [
                tree.table_in("predicted slots").titled(title),
                kernel.profile_table(program),
                kernel.stall_table(program, top),
                kernel.branch_table(program),
            ];
            let part = with_tables(part, rest);
            if !std::ptr::eq(kernel, main) {
                report = report.folded(part);
                continue;
            }
            if self.kernels.len() > 1 {
                report = report.note(part.title);
            }
            report.sections.extend(part.sections);
        }
        let mut code = self.program.instructions().iter();
        if code.any(|instruction| instruction.class() == Class::Call) {
            report = report.note("A time leaves out the functions that are called.");
        }
        report
            .chart(Chart::new(tree, "predicted slots"))
            .note(PREDICTED_NOTE)
            .note(self.unknown_note())
    }
}

impl Linear<'_> {
    /// The time of the run, with the `top` places where it is lost.
    ///
    /// [`Linear::listing`] is as long as the file, so it is left for the caller to append.
    pub fn report(&self, top: usize) -> Report {
        let (prediction, run) = (&self.prediction, &self.run);
        let timed = Timed {
            name: "listing".into(),
            line: run.instructions[0].line,
            issue_slots: run.slots,
            prediction,
        };
        let verdict = notes::verdict("From top to bottom, with no branch taken, it", prediction);
        let report = start(self.program, self.timing, &self.memory)
            .verdict(doubted(verdict, &self.not_understood))
            .note(notes::waves_note(
                &prediction.residency,
                self.occupancy.as_ref(),
            ));
        with_tables(report, time::tables(&[timed], self.program, top))
            .note(format!(
                "One wave alone needs {} issue slots, of which {} are stalls.",
                run.slots, run.stall
            ))
            .note(PREDICTED_NOTE)
            .note(unknown_opcodes_note(&self.not_understood))
    }
}
