//! A table as CSV.

use super::{Cell, Table};
use std::io;

impl Table {
    /// Writes the table as CSV. Text that a spreadsheet would run as a formula gets a `'` first.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        self.write_csv_of(&self.rows, out)
    }

    /// Writes other rows under this table's header, without holding them.
    pub(crate) fn write_csv_of(
        &self,
        rows: impl IntoIterator<Item: AsRef<[Cell]>>,
        out: impl io::Write,
    ) -> io::Result<()> {
        let inert = |text: &str| match text.trim_start().starts_with(['=', '+', '-', '@']) {
            true => format!("'{text}"),
            false => text.to_owned(),
        };
        let mut csv = csv::Writer::from_writer(out);
        let unwrap_io = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        csv.write_record(self.header.iter().map(|name| inert(name)))
            .map_err(unwrap_io)?;
        for row in rows {
            let fields = (0..self.header.len()).map(|column| match row.as_ref().get(column) {
                Some(Cell::Text(text)) => inert(text),
                Some(Cell::Link(link)) => inert(&link.0),
                Some(Cell::Real(number)) => number.to_string(),
                Some(cell) => cell.to_string(),
                None => String::new(),
            });
            csv.write_record(fields).map_err(unwrap_io)?;
        }
        csv.flush()
    }
}
