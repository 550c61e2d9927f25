//! Ties the places that a page mentions to the rows of its listings.

use crate::report::{Cell, Place, Report, Section};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A number for each place that is both mentioned and listed. Other mentions stay plain text.
pub(super) struct Links<'a> {
    ids: FxHashMap<&'a Place, usize>,
    /// Those that no row has taken yet.
    unclaimed: FxHashSet<usize>,
}

impl<'a> Links<'a> {
    pub fn of(report: &'a Report) -> Self {
        let (mut mentioned, mut listed) = (FxHashSet::default(), Vec::new());
        let mut pending = VecDeque::from_iter(&report.sections);
        while let Some(section) = pending.pop_front() {
            match section {
                Section::Folded(_, sections) => pending.extend(sections),
                Section::Table(table) => {
                    mentioned.extend(table.rows.iter().flatten().filter_map(|cell| match cell {
                        Cell::Link(link) => Some(&link.1),
                        _ => None,
                    }));
                }
                Section::Chart(chart) => {
                    mentioned.extend(
                        chart
                            .tree
                            .walk()
                            .filter_map(|(_, level)| level.place.as_ref()),
                    );
                }
                Section::Listing(table) => {
                    listed.extend(
                        table
                            .styled_rows()
                            .filter_map(|(_, style)| style.place.as_ref()),
                    );
                }
                _ => {}
            }
        }
        let ids: FxHashMap<_, _> = listed
            .into_iter()
            .filter(|place| mentioned.remove(place))
            .zip(0..)
            .collect();
        Self {
            unclaimed: (0..ids.len()).collect(),
            ids,
        }
    }

    /// The number of the row that a place leads to.
    pub fn target(&self, place: &Place) -> Option<usize> {
        self.ids.get(place).copied()
    }

    /// That number, for the first row with this place.
    pub fn claim(&mut self, place: &Place) -> Option<usize> {
        self.target(place).filter(|id| self.unclaimed.remove(id))
    }
}
