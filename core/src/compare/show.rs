//! A comparison for people.

use super::{Cause, Comparison, Figures, Row};
use crate::report::{Cell, Report, Section, Table};
use itertools::Itertools;

impl Comparison {
    /// The totals, the `top` rows by impact, and every loop that one side lacks.
    pub fn report(&self, top: usize) -> Report {
        let tile = self
            .tile
            .map(|tile| format!(" on tile {tile}"))
            .unwrap_or_default();
        let title = format!(
            "{}: {} cycles predicted, {} measured{tile} ({:+.2}%)",
            self.model, self.predicted, self.measured, self.percent
        );
        let [measured, predicted] = self.charts.clone();
        let ranked = self
            .table()
            .titled("By impact on the total. Cycles leave out inner loops");
        let mut report = Report::new(title)
            .verdict(self.verdict())
            .made_from("split", self.split.iter().join(""))
            .chart(measured)
            .chart(predicted)
            .table(ranked.first(top));
        if !self.from_trace.is_empty() {
            let taken = self
                .from_trace
                .iter()
                .map(|(name, trips)| format!("{name}={trips}"));
            report = report.note(format!("Taken from the trace: {}", taken.format(" ")));
        }
        for (cause, title) in [
            (Cause::OnlyInTrace, "Only in the trace"),
            (Cause::OnlyInModel, "Only in the model"),
        ] {
            let mut table = Table::new(["loop", "head", "where"]).titled(title);
            for row in self.rows.iter().filter(|row| row.cause == Some(cause)) {
                table.push([
                    row.name.as_str().into(),
                    row.head.clone().into(),
                    row.place().into(),
                ]);
            }
            if !table.rows.is_empty() {
                report = report.table(table);
            }
        }
        let mut listing = self
            .listing
            .clone()
            .titled("The model's source, with its predicted cycles");
        self.worst()
            .into_iter()
            .for_each(|row| listing.mark(&row.place()));
        report.with(Section::Listing(listing))
    }

    fn worst(&self) -> Option<&Row> {
        self.rows.first().filter(|row| row.impact != 0)
    }

    fn verdict(&self) -> String {
        let Some(row) = self.worst() else {
            return "The model agrees with the trace in every loop.".to_owned();
        };
        let way = if row.impact > 0 { "many" } else { "few" };
        let why = match row.cause {
            Some(Cause::Trips) => "it makes other trips than the trace shows",
            Some(Cause::OnlyInModel) => "the trace has no such loop",
            Some(Cause::OnlyInTrace) => "the model lacks this loop",
            Some(Cause::Cost) | None => "the cost of one pass is wrong",
        };
        let cycles = row.impact.unsigned_abs();
        format!(
            "`{}` at {} gives {cycles} cycles too {way}: {why}.",
            row.name,
            row.place()
        )
    }

    /// Every row, the greatest impact first.
    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "loop",
            "model trips",
            "trace trips",
            "model cycles",
            "trace cycles",
            "impact",
            "of total",
            "cause",
            "where",
        ]).unit(["impact"], "cycles").heat("impact").meanings(&[
            ("model trips", "Predicted iterations for each entry."),
            ("trace trips", "Measured iterations for each entry, on average."),
            ("model cycles", "Predicted, without the loops within it."),
            ("trace cycles", "Measured, without the loops within it. Workers count as their busiest, times six."),
            ("impact", "What it adds to predicted less measured, if the loops around it make the measured trips."),
            ("of total", "The impact as a part of the measured total."),
            ("cause", "Whether its trips or the cost of one pass is further off, or which side lacks it."),
        ]);
        for (rank, row) in self.rows.iter().enumerate() {
            let own = |side: Option<Figures>| Cell::from(side.map(|side| side.own));
            table.push([
                Cell::link(&row.name, row.place()),
                trips(row.predicted),
                trips(row.measured),
                own(row.predicted),
                own(row.measured),
                row.impact.into(),
                Cell::Percent(row.impact as f64 / self.measured.max(1) as f64),
                row.cause.map(Cause::words).into(),
                row.place().into(),
            ]);
            table.style().is_marked = rank == 0 && row.impact != 0;
        }
        table
    }
}

fn trips(side: Option<Figures>) -> Cell {
    side.and_then(|side| side.trips).map(Cell::number).into()
}

impl Cause {
    fn words(self) -> &'static str {
        match self {
            Self::Trips => "trips",
            Self::Cost => "cost",
            Self::OnlyInModel => "not in the trace",
            Self::OnlyInTrace => "not in the model",
        }
    }
}
