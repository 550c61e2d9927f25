//! A profile for people to read.

mod columns;
mod loops;
mod tiles;

pub use columns::Layout;

use super::{Names, Profile, Splits, Tiles, Vertex, names};
use crate::report::{Cell, Chart, Report, Section, Table};
use columns::{COUNT_COLUMNS, count_cells};
use itertools::Itertools;
use loops::{Ranked, loop_table};

impl Profile {
    /// Which tiles and splits these are, in words.
    pub fn heading(&self) -> String {
        let count = self.spread.tiles.len();
        let tiles = match (self.tile, self.view.tiles) {
            (Some(tile), Tiles::Slowest) => format!("tile {tile} (the slowest of {count})"),
            (Some(tile), _) => format!("tile {tile}"),
            (None, _) => format!("all tiles ({count})"),
        };
        match self.view.splits {
            Splits::One(split) => {
                format!("{tiles}, one split (split {split} of {})", self.split_count)
            }
            Splits::All => format!("{tiles}, all splits ({})", self.split_count),
        }
    }

    /// Where the cycles go, the worst stalls, the loop trees, and the balance of workers and tiles.
    pub fn report(&self, layout: Layout) -> Report {
        let (names, ranked) = (layout.names, self.ranked_loops(layout));
        let form = if names == Names::Short {
            "short"
        } else {
            "full"
        };
        let mut report = Report::new(format!(
            "{} cycles on {}, {form} names",
            self.total.cycles,
            self.heading()
        ))
        .verdict(self.verdict(&ranked, names))
        .chart(Chart::new(self.tree(names), "cycles"))
        .table(self.ranking_table(&ranked, layout));
        if self.total.stalls > 0 {
            report = report.table(self.stall_table(layout));
        }
        for (context, activity) in self.shown_contexts(layout) {
            report = report.table(loop_table(&context, activity, names));
        }
        report = report.table(self.context_table());
        if let (Some(imbalance), Some(busiest)) = (self.imbalance(), self.busiest_worker()) {
            let (worker, percent) = (busiest.context, imbalance * 100.0);
            report = report.note(format!("Worker imbalance: worker {worker} ran {percent:.1}% more cycles than the mean of the six."));
        }
        report = report.table(vertex_table(&self.vertices, names).titled("The vertices in view"));
        if self.trace_vertices.len() > self.vertices.len() {
            let all = vertex_table(&self.trace_vertices, names);
            report = report.table(all.titled("The vertices of all tiles and splits"));
        }
        if self.spread.tiles.len() > 1 {
            report = report
                .table(self.spread.table(layout.top))
                .plot(self.spread.plot());
        }
        report.with(Section::Listing(self.listing(names)))
    }

    /// What takes the most cycles, and what the view lacks.
    fn verdict(&self, ranked: &[Ranked], names: Names) -> String {
        let cut = self
            .unfinished
            .map(|cut| format!("These figures are too low, because {cut}."));
        let dearest = ranked.first().map(
            |Ranked {
                 context,
                 level,
                 own,
             }| {
                let part = level.map_or("the code outside loops".to_owned(), |level| {
                    format!("the loop {}", level.info.shown(names))
                });
                let share = Cell::share(own.cycles, self.total.cycles);
                format!(
                    "The most cycles go to {part} ({context}): {}, or {share}.",
                    own.cycles
                )
            },
        );
        let stalls = (self.total.stalls > 0).then(|| {
            format!(
                "Stalls take {}.",
                Cell::share(self.total.stalls, self.total.cycles)
            )
        });
        let unseen = self.trace_vertices.len() - self.vertices.len();
        let unseen = (unseen > 0)
            .then(|| format!("The trace has other vertices that are out of view ({unseen})."));
        [cut, dearest, stalls, unseen]
            .into_iter()
            .flatten()
            .join(" ")
    }

    fn context_table(&self) -> Table {
        let mut table = columns::table(
            ["context"]
                .into_iter()
                .chain(COUNT_COLUMNS)
                .chain(["share"]),
        );
        let contexts = self
            .contexts
            .iter()
            .map(|each| (names::of_context(each.context), each.activity.total));
        for (name, counts) in contexts.chain([("total".to_owned(), self.total)]) {
            let share = Cell::share(counts.cycles, self.total.cycles);
            table.push(
                [name.into()]
                    .into_iter()
                    .chain(count_cells(counts))
                    .chain([share]),
            );
        }
        table.style().is_total = true;
        table.titled("Contexts")
    }
}

fn vertex_table(vertices: &[Vertex], names: Names) -> Table {
    let mut table = columns::table(["vertex", "first split", "runs", "cycles"])
        .meaning("cycles", "The time of all those runs.");
    for vertex in vertices {
        table.push([
            names.label(&vertex.label).into(),
            vertex.first_split.into(),
            vertex.runs.into(),
            vertex.cycles.into(),
        ]);
    }
    table
}
