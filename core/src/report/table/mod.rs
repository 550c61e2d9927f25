//! Tables, as aligned text and as CSV.

mod cell;
#[cfg(feature = "formats")]
mod csv;
mod text;

pub use cell::Cell;

use super::Place;
use std::collections::BTreeMap;

/// Rows under a header. It displays as aligned text.
///
/// ```
/// use cyclecast::report::Table;
///
/// let mut table = Table::new(["loop", "cycles"]);
/// table.push(["rows".into(), 120_u64.into()]);
/// assert_eq!(table.to_string(), "loop  cycles\nrows     120\n");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// A heading above the table.
    pub title: Option<String>,
    /// The name of each column.
    pub header: Vec<String>,
    /// The rows. A short row ends in empty cells.
    pub rows: Vec<Vec<Cell>>,
    /// By the column's name.
    pub(super) columns: BTreeMap<String, About>,
    /// By row, as far as any row has one.
    styles: Vec<RowStyle>,
    /// The name of the column that a page draws as a bar behind each row.
    pub(super) heat: Option<String>,
    /// How many rows are shown at first, if not all.
    pub(super) first: Option<usize>,
}

/// What a reader should know of a column.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct About {
    pub unit: Option<String>,
    pub meaning: Option<String>,
}

/// How a page shows a row. Text and CSV take no notice of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowStyle {
    /// In a listing, the place that the row stands for. Links to that place lead here.
    pub place: Option<Place>,
    /// In a listing, a line to put above the row, such as a label.
    pub label: Option<String>,
    /// Its depth, if the rows are a tree, which can then be folded.
    pub depth: Option<usize>,
    /// Whether it sums the others, and so stays below them when they are sorted.
    pub is_total: bool,
    /// Whether it is highlighted.
    pub is_marked: bool,
}

impl Table {
    /// A table with these columns and no rows.
    pub fn new(header: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            title: None,
            header: header.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
            columns: BTreeMap::new(),
            styles: Vec::new(),
            heat: None,
            first: None,
        }
    }

    /// Sets the heading.
    #[must_use]
    pub fn titled(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Gives some columns their unit.
    #[must_use]
    pub fn unit<'a>(
        mut self,
        columns: impl IntoIterator<Item = &'a str>,
        unit: impl Into<String>,
    ) -> Self {
        let unit = unit.into();
        for column in columns {
            self.columns.entry(column.to_owned()).or_default().unit = Some(unit.clone());
        }
        self
    }

    /// Says what a column means. A page shows that below the table, if it has the column.
    #[must_use]
    pub fn meaning(mut self, column: impl Into<String>, meaning: impl Into<String>) -> Self {
        self.columns.entry(column.into()).or_default().meaning = Some(meaning.into());
        self
    }

    /// Says what each of some columns means.
    #[must_use]
    pub fn meanings(self, meanings: &[(&str, &str)]) -> Self {
        meanings.iter().fold(self, |table, &(column, meaning)| {
            table.meaning(column, meaning)
        })
    }

    /// Has a page draw a column's values as bars, the greatest at full width.
    #[must_use]
    pub fn heat(mut self, column: impl Into<String>) -> Self {
        self.heat = Some(column.into());
        self
    }

    /// Shows only the first rows. Text says how many more there are, and a page can unfold them.
    #[must_use]
    pub fn first(mut self, rows: usize) -> Self {
        self.first = Some(rows);
        self
    }

    /// The style of the last row.
    pub fn style(&mut self) -> &mut RowStyle {
        let last = self.rows.len().saturating_sub(1);
        self.styles.resize_with(last + 1, RowStyle::default);
        &mut self.styles[last]
    }

    /// Highlights the rows that stand for a place.
    pub fn mark(&mut self, place: &Place) {
        for style in &mut self.styles {
            style.is_marked |= style.place.as_ref() == Some(place);
        }
    }

    /// Each row with its style.
    pub(super) fn styled_rows(&self) -> impl Iterator<Item = (&[Cell], &RowStyle)> {
        static PLAIN: RowStyle = RowStyle {
            place: None,
            label: None,
            depth: None,
            is_total: false,
            is_marked: false,
        };
        let styles = self.styles.iter().chain(std::iter::repeat(&PLAIN));
        self.rows.iter().map(Vec::as_slice).zip(styles)
    }

    fn shown_rows(&self) -> &[Vec<Cell>] {
        &self.rows[..self.first.unwrap_or(usize::MAX).min(self.rows.len())]
    }

    /// Appends a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let mut cells = Vec::with_capacity(self.header.len());
        cells.extend(row);
        self.rows.push(cells);
    }

    /// Whether a column holds numbers, and so aligns right.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let mut cells = self.rows.iter().filter_map(|row| row.get(column));
        cells.any(Cell::is_number)
    }
}
