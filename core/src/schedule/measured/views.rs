//! A comparison as a report.

use super::{Accuracy, Comparison, MeasuredLoop, MeasuredRow};
use crate::{
    report::{Cell, Place, Report, Table},
    schedule::{
        asm::unknown_opcodes_note,
        kernel::{MEANINGS, PREDICTED_NOTE, memory_figures, residency_note, slots},
    },
};
use itertools::Itertools;

/// How many of the instructions that are furthest from their prediction a page can unfold.
const FOLDED_ROWS: usize = 200;

fn address_link(address: u64) -> Cell {
    Cell::link(format!("{address:#x}"), Place::Address { address })
}

impl Comparison<'_> {
    /// The loops, the totals, the accuracy, and the `top` instructions that are furthest from their
    /// prediction.
    pub fn report(&self, name: &str, top: usize) -> Report {
        let source = match self.waves {
            0 => "counts only".to_owned(),
            1 => "1 wave".to_owned(),
            waves => format!("{waves} waves"),
        };
        let mut report = Report::new(format!("{name}: predicted beside measured"))
            .verdict(self.verdict())
            .made_from("target", self.arch.to_string())
            .made_from("trace", source)
            .made_from(
                "memory",
                self.memory.as_ref().map(memory_figures).unwrap_or_default(),
            );
        if let Some(main) = self.loops.first() {
            report = report.note(residency_note(&main.prediction.residency));
            report = self.fit_note().into_iter().fold(report, Report::note);
            report = report.table(loops_table(&self.loops));
        }
        report = report.table(self.totals());
        let accuracy = self.accuracy_table();
        if !accuracy.rows.is_empty() {
            report = report.table(accuracy);
        }
        let gap = |row: &MeasuredRow| (row.measured - row.predicted).abs();
        let furthest = self
            .instructions
            .iter()
            .sorted_by(|a, b| gap(b).total_cmp(&gap(a)));
        let furthest = rows_table(furthest.take(top.saturating_add(FOLDED_ROWS)));
        let title = format!(
            "The {} of {} instructions that are furthest from their issue slots, over all hits",
            furthest.rows.len(),
            self.instructions.len()
        );
        report
            .table(furthest.titled(title).first(top))
            .note(PREDICTED_NOTE)
            .note(unknown_opcodes_note(&self.not_understood))
    }

    /// On the loop that took the most time.
    fn verdict(&self) -> String {
        let Some(main) = self.loops.first() else {
            let share = 100.0 * self.wait / (self.wait + self.measured).max(1.0);
            return format!(
                "Waits and barriers took {share:.0}% of the measured time. No loop is timed, as that needs the files of single waves."
            );
        };
        let subject = match main.whole_wave {
            true => "A wave".to_owned(),
            false => format!("An iteration of the loop at {:#x}", main.address),
        };
        format!(
            "{subject} took {} slots, and {} are predicted ({:+.1}%), bound by {}.",
            slots(main.measured_slots),
            slots(main.prediction.predicted_slots),
            100.0 * main.error,
            main.prediction.bound.in_a_sentence(),
        )
    }

    fn fit_note(&self) -> Option<String> {
        let (fit, memory) = self.fit.zip(self.memory)?;
        let (old, new) = (fit.before.vmem, memory.vmem);
        Some(format!(
            "Fitted to the loop at {:#x}: memory answers in {} slots, at {} bytes a clock.\n\
             With {} slots and {} bytes, the prediction was {} slots. A fit may not carry over to other code.",
            fit.address,
            new.slots,
            new.bytes_per_clock,
            old.slots,
            old.bytes_per_clock,
            slots(fit.predicted_before),
        ))
    }

    fn totals(&self) -> Table {
        let mut totals = Table::new(["", "predicted", "measured"])
            .titled("Slots over all waves, beside the issue slots of waves that are alone");
        totals.push(["issue".into(), self.predicted.into(), self.measured.into()]);
        totals.push(["waits and barriers".into(), Cell::Empty, self.wait.into()]);
        totals
    }

    fn accuracy_table(&self) -> Table {
        let mut table = Table::new(["time from", "samples", "exact", "mean error"])
            .titled("The accuracy of the issue rules")
            .meaning(
                "samples",
                "Spans with no barrier, branch or blocking wait in them.",
            )
            .unit(["mean error"], "slots");
        for (name, figures) in [
            ("one MFMA to the next", self.accuracy),
            ("one instruction to the next", self.instruction_accuracy),
        ] {
            if let Some(Accuracy {
                samples,
                exact,
                mean_error,
            }) = figures
            {
                table.push([
                    name.into(),
                    samples.into(),
                    Cell::Percent(exact),
                    mean_error.into(),
                ]);
            }
        }
        table
    }

    /// Every instruction that ran, with its slots for one hit.
    pub fn listing(&self) -> Table {
        rows_table(&self.instructions)
            .titled("Listing")
            .heat("measured wait")
    }
}

fn loops_table(loops: &[MeasuredLoop]) -> Table {
    let header = [
        "address",
        "iterations",
        "waves",
        "measured",
        "quartiles",
        "predicted",
        "error",
        "fast memory",
        "slow memory",
        "lower bound",
        "bound",
    ];
    let times = [
        "measured",
        "quartiles",
        "predicted",
        "fast memory",
        "slow memory",
        "lower bound",
    ];
    let mut table = Table::new(header)
        .titled("The time of an iteration")
        .unit(times, "slots")
        .meanings(&MEANINGS)
        .meaning("iterations", "Those that were timed: on the path that took the most time, and not the first of an entry.")
        .meaning("waves", "Resident on a SIMD.")
        .meaning("measured", "The median.");
    for traced in loops {
        let (prediction, range) = (&traced.prediction, traced.prediction.range);
        let [low, high] = traced.quartiles.map(slots);
        table.push([
            address_link(traced.address),
            traced.iterations.into(),
            prediction.residency.waves_per_simd.into(),
            slots(traced.measured_slots),
            format!("{low} to {high}").into(),
            slots(prediction.predicted_slots),
            Cell::Percent(traced.error),
            range.map(|range| slots(range.fast_memory_slots)).into(),
            range.map(|range| slots(range.slow_memory_slots)).into(),
            slots(prediction.lower_bound_slots),
            prediction.bound.to_string().into(),
        ]);
    }
    table
}

fn rows_table<'r>(rows: impl IntoIterator<Item = &'r MeasuredRow<'r>>) -> Table {
    let figures = ["predicted", "measured", "predicted wait", "measured wait"];
    let mut table = Table::new(
        ["address", "hits"]
            .into_iter()
            .chain(figures)
            .chain(["instruction"]),
    )
    .unit(figures, "slots for one hit")
    .meaning(
        "predicted",
        "Its own slots and its stalls, in a wave that is alone.",
    )
    .meaning(
        "predicted wait",
        "For memory, a barrier or other waves, if it is on the path of a timed loop.",
    )
    .meaning(
        "measured wait",
        "What a wait or a barrier took beyond that.",
    );
    for row in rows {
        let mean = |slots: f64| slots / row.hits as f64;
        table.push([
            address_link(row.address),
            row.hits.into(),
            mean(row.predicted).into(),
            mean(row.measured).into(),
            row.predicted_wait_per_hit.filter(|&wait| wait > 0.0).into(),
            (row.wait > 0.0).then(|| mean(row.wait)).into(),
            row.instruction.into(),
        ]);
        table.style().place = Some(Place::Address {
            address: row.address,
        });
    }
    table
}
