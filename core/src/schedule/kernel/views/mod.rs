//! An analysis as a report. `notes` has its sentences, and `time`, `issue` and `listing` its tables.

mod issue;
mod listing;
mod notes;
mod time;

pub(crate) use notes::{memory_note, residency_note};

use super::{Analysis, Body, Kernel, Linear, Measure, Timing};
use crate::{
    report::{Cell, Chart, Kind, Report, Table, Tree},
    schedule::{Class, Program, asm::unknown_opcodes_note},
};
use itertools::Itertools;
use time::Timed;

/// A predicted time. Fractions of a slot would claim more than is known.
pub(crate) fn slots(time: f64) -> Cell {
    (time.round() as u64).into()
}

fn start(program: &Program, timing: Timing) -> Report {
    let (file, gpu) = (program.file(), program.gpu());
    Report::new(format!("{file}: {gpu}, {} observer", timing.observer))
}

fn with_tables(report: Report, tables: impl IntoIterator<Item = Table>) -> Report {
    let tables = tables.into_iter().filter(|table| !table.rows.is_empty());
    tables.fold(report, Report::table)
}

/// A heading that says so if only the `top` rows of each loop are shown.
fn ranked_title(title: &str, top: usize, shown: usize, all: usize) -> String {
    match shown < all {
        true => format!("{title} (the top {top} of each loop: {shown} of {all})"),
        false => title.to_owned(),
    }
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

    fn timed(&self) -> Vec<Timed<'_>> {
        Vec::from_iter(self.timed_bodies().map(|(name, depth, line, body)| Timed {
            name,
            depth: depth.saturating_sub(1),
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
        let mut report = start(self.program, self.timing);
        let tree = self.tree_of(Measure::Predicted);
        for (kernel, tree) in self.kernels.iter().zip(&tree.children) {
            let (name, total) = (Cell::from(kernel.name.as_str()), kernel.total);
            let title = format!(
                "One run of {name}, in predicted slots: {} in all, of which {} are issue slots",
                tree.inclusive, total.slots
            );
            report = report.note(kernel.verdict(tree)).note(kernel.waves_note());
            report = with_tables(report, time::tables(&kernel.timed(), self.program, top));
            let rest = [
                tree.table().titled(title),
                kernel.profile_table(),
                kernel.stall_table(self.program, top),
                kernel.branch_table(),
            ];
            report = with_tables(report, rest);
        }
        let mut code = self.program.instructions().iter();
        if code.any(|instruction| instruction.class() == Class::Call) {
            report = report.note("A time leaves out the functions that are called.");
        }
        report
            .chart(Chart::new(tree, "issue slots"))
            .note(memory_note(&self.memory))
            .note(self.unknown_note())
    }
}

impl Linear<'_> {
    /// The time of the run, with the `top` places where it is lost, and the listing.
    pub fn report(&self, top: usize) -> Report {
        let timed = Timed {
            name: "listing",
            depth: 0,
            line: self.run.instructions[0].line,
            issue_slots: self.run.slots,
            prediction: &self.prediction,
        };
        let report = start(self.program, self.timing)
            .note(format!(
                "{}\nOne wave alone needs {} issue slots, of which {} are stalls.",
                notes::verdict(
                    "From top to bottom, with no branch taken, it",
                    &self.prediction
                ),
                self.run.slots,
                self.run.stall,
            ))
            .note(notes::waves_note(
                &self.prediction.residency,
                self.occupancy.as_ref(),
            ));
        with_tables(report, time::tables(&[timed], self.program, top))
            .table(self.listing())
            .note(memory_note(&self.memory))
            .note(unknown_opcodes_note(&self.not_understood))
    }
}
