//! Long tables on a page, as lines of aligned text.
//!
//! A browser takes many seconds to lay out a table of a million cells. A line is one element, and
//! the browser skips each block of lines until it comes into view. Its search still finds them.

use super::{links::Links, prose::prose};
use crate::report::{Cell, Table};
use html_escape::encode_text as text;
use itertools::Itertools;
use std::fmt::{self, Write};
use unicode_width::UnicodeWidthStr;

const BLOCK_ROWS: usize = 200;

/// Writes a listing with its heading and the meanings of its columns.
pub(super) fn write_section(
    page: &mut impl Write,
    table: &Table,
    links: &mut Links,
) -> fmt::Result {
    write_title(page, table)?;
    write(page, table, links)?;
    write_meanings(page, table)
}

pub(super) fn write_title(page: &mut impl Write, table: &Table) -> fmt::Result {
    table
        .title
        .iter()
        .try_for_each(|title| writeln!(page, "<h2>{}</h2>", prose(title)))
}

/// Says what the columns mean, and what the bars show.
pub(super) fn write_meanings(page: &mut impl Write, table: &Table) -> fmt::Result {
    page.write_str("<dl class=\"meanings\">")?;
    for name in table.header.iter().unique() {
        let about = table.columns.get(name);
        let meaning = about.and_then(|about| about.meaning.clone());
        let unit = about
            .and_then(|about| about.unit.as_ref())
            .filter(|unit| !name.contains(*unit));
        let bar = (table.heat.as_ref() == Some(name)).then(|| "The bars show this.".to_owned());
        let sentences = [meaning, unit.map(|unit| format!("In {unit}.")), bar]
            .into_iter()
            .flatten()
            .join(" ");
        if !sentences.is_empty() {
            write!(
                page,
                "<div><dt>{}</dt> <dd>{}</dd></div>",
                text(name),
                text(&sentences)
            )?;
        }
    }
    writeln!(page, "</dl>")
}

/// The width of each row's bar, as a percentage of the longest.
pub(super) struct Heat {
    pub column: Option<usize>,
    most: f64,
}

impl Heat {
    pub fn of(table: &Table) -> Self {
        let column = table
            .header
            .iter()
            .position(|name| table.heat.as_ref() == Some(name));
        let parts = table.styled_rows().filter(|(_, style)| !style.is_total);
        let sizes = parts
            .filter_map(|(row, _)| row.get(column?))
            .map(Cell::size);
        Self {
            column,
            most: sizes.fold(0.0, f64::max),
        }
    }

    pub fn percent(&self, row: &[Cell]) -> Option<f64> {
        let size = row.get(self.column?)?.size();
        (size > 0.0).then(|| 100.0 * size / self.most)
    }
}

pub(super) fn write(page: &mut impl Write, table: &Table, links: &mut Links) -> fmt::Result {
    let mut aligned = String::new();
    table.write_aligned(&table.rows, &mut aligned)?;
    let labels = table
        .styled_rows()
        .filter_map(|(_, style)| style.label.as_deref());
    let width = aligned
        .lines()
        .chain(labels)
        .map(UnicodeWidthStr::width)
        .max()
        .unwrap_or(0);
    let mut lines = aligned.lines();
    let header = text(lines.next().unwrap_or_default());
    writeln!(
        page,
        "<div class=\"listing\" tabindex=\"0\" style=\"--width:{width}ch\"><header>{header}</header>"
    )?;
    let heat = Heat::of(table);
    for block in &table.styled_rows().zip(lines).chunks(BLOCK_ROWS) {
        let block = block.collect_vec();
        let labels = block
            .iter()
            .filter(|((_, style), _)| style.label.is_some())
            .count();
        write!(page, "<section style=\"--lines:{}\">", block.len() + labels)?;
        for ((row, style), line) in block {
            if let Some(label) = &style.label {
                write!(
                    page,
                    "<h3>{}</h3>",
                    text(&label.replace(char::is_control, " "))
                )?;
            }
            page.write_str("<div")?;
            if let Some(id) = style.place.as_ref().and_then(|place| links.claim(place)) {
                write!(page, " id=\"at{id}\"")?;
            }
            if style.is_marked {
                page.write_str(" class=\"marked\"")?;
            }
            if let Some(percent) = heat.percent(row) {
                write!(page, " style=\"--heat:{percent:.0}\"")?;
            }
            write!(page, ">{}</div>", text(line))?;
        }
        writeln!(page, "</section>")?;
    }
    writeln!(page, "</div>")
}
