//! A comparison as tables.

use super::{Accuracy, Comparison, MeasuredLoop, MeasuredRow};
use crate::{
    report::{Cell, Report, Table},
    schedule::{
        asm::unknown_opcodes_note,
        kernel::{memory_note, residency_note, slots},
    },
};
use itertools::Itertools;

impl Comparison<'_> {
    /// The verdict on the loop that took the most time, the fit, and a table of all loops.
    fn with_loops(&self, mut report: Report) -> Report {
        let Some(main) = self.loops.first() else {
            return report.note("Only the files of single waves show loops, so no loop is timed.");
        };
        let prediction = &main.prediction;
        let subject = match main.whole_wave {
            true => "A wave".to_owned(),
            false => format!("An iteration of the loop at {:#x}", main.address),
        };
        report = report.note(format!(
            "{subject} took {:.0} slots, and {:.0} are predicted ({:+.1}%). The predicted bound: {}.\n{}",
            main.measured_slots,
            prediction.predicted_slots,
            100.0 * main.error,
            prediction.bound,
            residency_note(&prediction.residency),
        ));
        if let Some((fit, memory)) = self.fit.zip(self.memory) {
            let (old, new) = (fit.before.vmem, memory.vmem);
            report = report.note(format!(
                "Fitted to the loop at {:#x}: memory answers in {} slots, at {} bytes a clock. With {} and {}, the prediction was {:.0}.\n\
                 A fit explains this trace, and may not carry over to other code.",
                fit.address, new.slots, new.bytes_per_clock, old.slots, old.bytes_per_clock, fit.predicted_before,
            ));
        }
        report.table(loops_table(&self.loops))
    }

    /// The loops, the totals, the accuracy, and the `top` instructions that are furthest from their prediction.
    pub fn report(&self, name: &str, top: usize) -> Report {
        let source = match self.waves {
            0 => "counts only".to_owned(),
            1 => "1 wave".to_owned(),
            waves => format!("{waves} waves"),
        };
        let mut totals = Table::new(["", "predicted", "measured"]).titled("Slots over all waves");
        totals.push(["issue".into(), self.predicted.into(), self.measured.into()]);
        totals.push(["waits and barriers".into(), Cell::Empty, self.wait.into()]);
        let share = 100.0 * self.wait / (self.wait + self.measured).max(1.0);
        let title = format!(
            "{name}: predicted beside measured on {}, {source}",
            self.arch
        );
        let mut report = self.with_loops(Report::new(title)).table(totals).note(format!(
            "Issue slots are those of one wave alone, 4 clocks each. Waits and barriers took {share:.0}% of the measured time."
        ));

        let mut accuracy = Table::new(["time from", "samples", "exact", "mean error"])
            .titled("Accuracy, in slots");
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
                accuracy.push([
                    name.into(),
                    samples.into(),
                    Cell::Percent(exact),
                    mean_error.into(),
                ]);
            }
        }
        if !accuracy.rows.is_empty() {
            report = report.table(accuracy);
        }
        let gap = |row: &MeasuredRow| (row.measured - row.predicted).abs();
        let furthest = self
            .instructions
            .iter()
            .sorted_by(|a, b| gap(b).total_cmp(&gap(a)))
            .take(top);
        let title = format!(
            "Furthest from the prediction over all hits, in slots per hit ({} of {})",
            furthest.len(),
            self.instructions.len()
        );
        report = report.table(rows_table(furthest).titled(title));
        let notes = self.memory.iter().map(memory_note);
        notes
            .chain([unknown_opcodes_note(&self.not_understood)])
            .fold(report, Report::note)
    }

    /// Every instruction that ran, with its slots for one hit.
    pub fn listing(&self) -> Table {
        rows_table(&self.instructions).titled("Listing, in slots per hit")
    }
}

fn loops_table(loops: &[MeasuredLoop]) -> Table {
    let mut table = Table::new([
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
    ])
    .titled("Slots for one wave's iteration: the measured median beside the prediction");
    for traced in loops {
        let (prediction, [low, high]) = (&traced.prediction, traced.quartiles);
        table.push([
            format!("{:#x}", traced.address).into(),
            traced.iterations.into(),
            prediction.residency.waves_per_simd.into(),
            slots(traced.measured_slots),
            format!("{low:.0} to {high:.0}").into(),
            slots(prediction.predicted_slots),
            Cell::Percent(traced.error),
            prediction
                .range
                .map(|range| slots(range.fast_memory_slots))
                .into(),
            prediction
                .range
                .map(|range| slots(range.slow_memory_slots))
                .into(),
            slots(prediction.lower_bound_slots),
            prediction.bound.to_string().into(),
        ]);
    }
    table
}

fn rows_table<'r>(rows: impl IntoIterator<Item = &'r MeasuredRow<'r>>) -> Table {
    let mut table = Table::new([
        "address",
        "hits",
        "predicted",
        "measured",
        "measured wait",
        "instruction",
    ]);
    for row in rows {
        let mean = |slots: f64| slots / row.hits as f64;
        table.push([
            format!("{:#x}", row.address).into(),
            row.hits.into(),
            mean(row.predicted).into(),
            mean(row.measured).into(),
            (row.wait > 0.0).then(|| mean(row.wait)).into(),
            row.instruction.into(),
        ]);
    }
    table
}
