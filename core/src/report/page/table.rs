//! Tables on a page, which the script sorts and folds.

use super::{
    links::Links,
    listing::{self, Heat},
};
use crate::report::{Cell, RowStyle, Table};
use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use std::fmt::{self, Write};

/// A browser is slow to lay out and sort more rows than this. They are then shown as a listing.
const MAX_ROWS: usize = 2000;
/// Longer text may wrap, so that one long name does not push the figures out of sight.
const MAX_UNWRAPPED_BYTES: usize = 48;

pub(super) fn write(page: &mut impl Write, table: &Table, links: &mut Links) -> fmt::Result {
    listing::write_title(page, table)?;
    let count = table.rows.len();
    match table.first {
        _ if count <= MAX_ROWS => write_rows(page, table, count, links)?,
        Some(first) if first <= MAX_ROWS => {
            write_rows(page, table, first, links)?;
            writeln!(page, "<details><summary>All {count} rows</summary>")?;
            listing::write(page, table, links)?;
            writeln!(page, "</details>")?;
        }
        _ => listing::write(page, table, links)?,
    }
    listing::write_meanings(page, table)
}

fn write_rows(page: &mut impl Write, table: &Table, count: usize, links: &Links) -> fmt::Result {
    let first = table.first.unwrap_or(count).min(count);
    write!(
        page,
        "<div class=\"scroll\"><table class=\"sortable\" data-first=\"{first}\"><thead><tr>"
    )?;
    for column in 0..table.header.len() {
        write_heading(page, table, column)?;
    }
    page.write_str("</tr></thead>")?;
    let heat = Heat::of(table);
    let rows = || table.styled_rows().take(count);
    let mut parts = rows().filter(|(_, style)| !style.is_total);
    writeln!(page, "<tbody>")?;
    for (row, style) in parts.by_ref().take(first) {
        write_row(page, row, style, &heat, links)?;
    }
    writeln!(page, "</tbody><tfoot>")?;
    for (row, style) in rows().filter(|(_, style)| style.is_total) {
        write_row(page, row, style, &heat, links)?;
    }
    page.write_str("</tfoot></table>")?;
    // A browser passes over this as text, so rows that no one asks for cost it next to nothing.
    let rest = parts.collect::<Vec<_>>();
    if !rest.is_empty() {
        writeln!(
            page,
            "<script type=\"text/html\" data-rows=\"{}\">",
            rest.len()
        )?;
        for (row, style) in rest {
            write_row(page, row, style, &heat, links)?;
        }
        page.write_str("</script>")?;
    }
    writeln!(page, "</div>")
}

fn write_heading(page: &mut impl Write, table: &Table, column: usize) -> fmt::Result {
    let name = &table.header[column];
    let about = table.columns.get(name).cloned().unwrap_or_default();
    let class = if table.is_numeric(column) {
        "number"
    } else {
        "text"
    };
    write!(page, "<th class=\"{class}\"")?;
    if let Some(meaning) = &about.meaning {
        write!(page, " title=\"{}\"", attribute(meaning))?;
    }
    write!(page, "><span>{}</span>", text(name))?;
    if let Some(unit) = about.unit.filter(|unit| !name.contains(unit)) {
        write!(page, " <small>{}</small>", text(&unit))?;
    }
    page.write_str("</th>")
}

fn write_row(
    page: &mut impl Write,
    row: &[Cell],
    style: &RowStyle,
    heat: &Heat,
    links: &Links,
) -> fmt::Result {
    page.write_str("<tr")?;
    if let Some(depth) = style.depth {
        write!(page, " data-depth=\"{depth}\" style=\"--depth:{depth}\"")?;
    }
    page.write_str(if style.is_marked {
        " class=\"marked\">"
    } else {
        ">"
    })?;
    for (column, cell) in row.iter().enumerate() {
        if cell.is_number() {
            let bar = match cell {
                _ if style.is_total => None,
                _ if heat.column == Some(column) => heat.percent(row),
                Cell::Percent(share) if heat.column.is_none() => Some(share.abs().min(1.0) * 100.0),
                _ => None,
            };
            page.write_str("<td class=\"number\"")?;
            if let Some(bar) = bar {
                write!(page, " style=\"--share:{bar:.1}%\"")?;
            }
            write!(page, ">{cell}</td>")?;
            continue;
        }
        write_text(page, cell, style, links)?;
    }
    writeln!(page, "</tr>")
}

fn write_text(page: &mut impl Write, cell: &Cell, style: &RowStyle, links: &Links) -> fmt::Result {
    let whole = cell.to_string();
    // The page indents a tree itself, so that it can stop when the rows are sorted.
    let mut shown = if style.depth.is_some() {
        whole.trim_start()
    } else {
        &whole
    };
    let place = match cell {
        Cell::Link(link) => Some(&link.1),
        _ => None,
    };
    page.write_str("<td")?;
    if place.is_some_and(|place| place.to_string() == whole) {
        write!(page, " title=\"{}\"", attribute(&whole))?;
        shown = shown.rsplit(['/', '\\']).next().unwrap_or(shown);
    }
    page.write_str(if shown.len() > MAX_UNWRAPPED_BYTES {
        " class=\"long\">"
    } else {
        ">"
    })?;
    match place.and_then(|place| links.target(place)) {
        Some(id) => write!(page, "<a href=\"#at{id}\">{}</a></td>", text(shown)),
        None => write!(page, "{}</td>", text(shown)),
    }
}
