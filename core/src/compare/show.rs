//! A comparison for people.

use super::{Cause, Comparison, Figures, Row};
use crate::report::{Cell, Chart, Report, Section, Table};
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
        let ranked = self.table_of(self.rows.iter().take(top));
        let mut report = Report::new(title)
            .chart(Chart::new(self.chart.clone(), "cycles"))
            .table(ranked.titled("By impact on the total. Cycles leave out inner loops"));
        if !self.from_trace.is_empty() {
            let taken = self
                .from_trace
                .iter()
                .map(|(name, trips)| format!("{name}={trips}"));
            report = report.note(format!("Taken from the trace: {}", taken.format(" ")));
        }
        if let Some(more @ 1..) = self.rows.len().checked_sub(top) {
            report = report.note(format!("{more} more have no greater impact."));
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
                    row.place().to_string().into(),
                ]);
            }
            if !table.rows.is_empty() {
                report = report.table(table);
            }
        }
        report.with(Section::Listing(self.listing.clone()))
    }

    /// Every row, the greatest impact first.
    pub fn table(&self) -> Table {
        self.table_of(self.rows.iter())
    }

    fn table_of<'a>(&self, rows: impl Iterator<Item = &'a Row>) -> Table {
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
        ]);
        for row in rows {
            let own = |side: Option<Figures>| Cell::from(side.map(|side| side.own));
            table.push([
                row.name.as_str().into(),
                trips(row.predicted),
                trips(row.measured),
                own(row.predicted),
                own(row.measured),
                row.impact.into(),
                Cell::Percent(row.impact as f64 / self.measured.max(1) as f64),
                row.cause.map(Cause::words).into(),
                row.place().to_string().into(),
            ]);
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
