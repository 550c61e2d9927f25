//! A table as aligned text.

use super::{Cell, Table, cell::is_plain};
use itertools::Itertools;
use std::fmt::{self, Write};
use unicode_width::UnicodeWidthStr;

/// One very long cell must not pad every other row.
const MAX_PADDED_WIDTH: usize = 120;

/// What the cells of a column need on a terminal.
#[derive(Clone, Default)]
struct Column {
    width: usize,
    is_numeric: bool,
    has_odd_text: bool,
}

impl Column {
    fn fit(&mut self, cell: &Cell) {
        let width = match cell {
            Cell::Empty => 0,
            Cell::Text(text) if is_plain(text) => text.len(),
            Cell::Integer(number) if let Ok(small) = u64::try_from(*number) => {
                small.max(1).ilog10() as usize + 1
            }
            _ => {
                self.has_odd_text |= !cell.is_number();
                cell.to_string().width()
            }
        };
        self.width = width.clamp(self.width, MAX_PADDED_WIDTH);
        self.is_numeric |= cell.is_number();
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(title) = &self.title {
            writeln!(f, "{title}")?;
        }
        let shown = self.shown_rows();
        self.write_aligned(shown, f)?;
        if let more @ 1.. = self.rows.len() - shown.len() {
            writeln!(f, "... and {more} more")?;
        }
        let units = self
            .columns
            .iter()
            .filter_map(|(name, about)| Some((about.unit.as_ref()?, name)));
        for (unit, names) in units.into_group_map().into_iter().sorted() {
            let in_order = self
                .header
                .iter()
                .filter(|name| names.contains(name) && !name.contains(unit));
            let names = in_order.map(String::as_str).join(", ");
            if !names.is_empty() {
                writeln!(f, "In {unit}: {names}")?;
            }
        }
        Ok(())
    }
}

impl Table {
    /// Writes the header and some rows, a line each.
    pub(in crate::report) fn write_aligned(
        &self,
        rows: &[Vec<Cell>],
        f: &mut impl Write,
    ) -> fmt::Result {
        let header: Vec<_> = self
            .header
            .iter()
            .map(|name| Cell::from(name.as_str()))
            .collect();
        let lines = || std::iter::once(&header).chain(rows);
        let mut columns = vec![Column::default(); header.len()];
        for line in lines() {
            columns
                .iter_mut()
                .zip(line)
                .for_each(|(column, cell)| column.fit(cell));
        }
        let (spaces, mut out) = (" ".repeat(2 * MAX_PADDED_WIDTH + 2), String::new());
        let (mut digits, mut scratch) = (itoa::Buffer::new(), String::new());
        for line in lines() {
            out.clear();
            let mut owed = 0;
            for (cell, column) in line.iter().zip(&columns) {
                // Listings are long, so the usual cells go round the formatting machinery.
                let (text, width) = match cell {
                    Cell::Empty => ("", 0),
                    Cell::Text(text) if !column.has_odd_text || is_plain(text) => {
                        (text.as_str(), text.len())
                    }
                    Cell::Integer(number) if let Ok(small) = u64::try_from(*number) => {
                        let text = digits.format(small);
                        (text, text.len())
                    }
                    _ => {
                        scratch.clear();
                        write!(scratch, "{cell}")?;
                        (scratch.as_str(), scratch.width())
                    }
                };
                let padding = column.width.saturating_sub(width);
                let (before, after) = if column.is_numeric {
                    (padding, 0)
                } else {
                    (0, padding)
                };
                out.push_str(&spaces[..owed + before]);
                out.push_str(text);
                owed = after + 2;
            }
            writeln!(f, "{}", out.trim_end())?;
        }
        Ok(())
    }
}
