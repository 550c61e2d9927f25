//! The cells and the ranked tables that the views share.

use crate::{
    report::{Cell, Place, Table, short_name},
    schedule::{Location, Program},
};
use itertools::Itertools;

/// How many rows of one loop a ranked table folds away. The listing has every instruction.
const FOLDED_ROWS: usize = 200;

/// A predicted time. Fractions of a slot would claim more than is known.
pub(crate) fn slots(time: f64) -> Cell {
    (time.round() as u64).into()
}

pub(super) fn place(program: &Program, line: u32) -> Place {
    let file = program.file().to_owned();
    Place::Line { file, line }
}

pub(super) fn line_link(program: &Program, line: u32) -> Cell {
    Cell::link(line.to_string(), place(program, line))
}

/// The name of a function or a loop, indented by its depth.
pub(super) fn name_link(program: &Program, name: &str, depth: usize, line: u32) -> Cell {
    let text = format!("{}{}", "  ".repeat(depth), short_name(name));
    Cell::link(text, place(program, line))
}

pub(super) fn text_link(program: &Program, at: Location) -> Cell {
    let text = program.instructions()[at.position].text;
    Cell::link(text.replace('\t', " "), place(program, at.line))
}

/// Rows of several loops. The `top` of each come first, and the others are folded away.
pub(super) struct Ranked {
    top: usize,
    shown: Vec<Vec<Cell>>,
    folded: Vec<Vec<Cell>>,
    /// How many there are in all.
    count: usize,
}

impl Ranked {
    pub fn new(top: usize) -> Self {
        Self {
            top,
            shown: Vec::new(),
            folded: Vec::new(),
            count: 0,
        }
    }

    /// Adds the rows of one loop, heaviest first.
    pub fn add<R>(&mut self, rows: impl Iterator<Item = (f64, R)>, cells: impl Fn(R) -> Vec<Cell>) {
        let kept = self.top.saturating_add(FOLDED_ROWS);
        let rows = rows.inspect(|_| self.count += 1).enumerate();
        let mut rows = rows
            .k_smallest_by(kept, |(a, (first, _)), (b, (second, _))| {
                second.total_cmp(first).then(a.cmp(b))
            })
            .map(|(_, (_, row))| cells(row));
        self.shown.extend(rows.by_ref().take(self.top));
        self.folded.extend(rows);
    }

    pub fn table(self, title: &str, header: &[&str]) -> Table {
        let mut table = Table::new(header.iter().copied()).first(self.shown.len());
        table.rows = self.shown;
        table.rows.extend(self.folded);
        let title = match table.rows.len() {
            kept if kept < self.count => format!("{title}: the largest {kept} of {}", self.count),
            _ => title.to_owned(),
        };
        table.titled(title)
    }
}
