//! Tables and plots over all tiles.

use super::columns::{self, COUNT_COLUMNS, count_cells};
use crate::{
    report::{Cell, Mark, Plot, Series, Table},
    trace::{Rows, Spread},
};
use std::io;

impl Spread {
    /// The tiles, the slowest first.
    pub(super) fn table(&self, top: usize) -> Table {
        let Self {
            total,
            min,
            median,
            max,
            tiles,
        } = self;
        let count = tiles.len();
        let title = format!(
            "Spread over {count} tiles: {total} cycles in all, min {min}, median {median}, max {max}"
        );
        let mut table = columns::table(["tile", "cycles", "above median"])
            .meaning("cycles", "The tile's time.")
            .titled(title)
            .first(top);
        for tile in self.slowest() {
            let above = tile
                .cycles
                .checked_sub(*median)
                .map(|above| Cell::share(above, *median));
            table.push([tile.tile.into(), tile.cycles.into(), above.into()]);
        }
        table
    }

    /// A bar for each tile.
    pub fn plot(&self) -> Plot {
        let points = self
            .tiles
            .iter()
            .map(|each| (f64::from(each.tile), each.cycles as f64))
            .collect();
        Plot {
            title: "Cycles on each tile".into(),
            x_label: "tile".into(),
            y_label: "cycles".into(),
            series: vec![Series {
                name: String::new(),
                mark: Mark::Bars,
                points,
            }],
            ..Plot::default()
        }
    }
}

impl Rows<'_> {
    /// The rows of [`Rows::loops`] as a table.
    pub fn table(self) -> Table {
        let mut table = Self::header();
        table.rows.extend(self.cells());
        table
    }

    /// Writes those rows as CSV, without holding them.
    pub fn write_csv(self, out: impl io::Write) -> io::Result<()> {
        Self::header().write_csv_of(self.cells(), out)
    }

    fn header() -> Table {
        Table::new(
            ["tile", "split", "context", "loop", "entries", "iterations"]
                .into_iter()
                .chain(COUNT_COLUMNS),
        )
    }

    fn cells(self) -> impl Iterator<Item = Vec<Cell>> {
        self.loops().map(|row| {
            let place = [row.tile.into(), row.split, row.context.into()].map(Cell::from);
            let level = [row.name.into(), row.entries.into(), row.iterations.into()];
            place
                .into_iter()
                .chain(level)
                .chain(count_cells(row.counts))
                .collect()
        })
    }
}
