//! A profile as tables for people to read.

use super::{
    Activity, Counts, Instruction, LoopActivity, Names, Profile, Rows, Splits, Spread, Tiles,
    Vertex, names,
};
use crate::report::{Cell, Chart, Mark, Plot, Report, Section, Series, Table};
use std::io;

const COUNT_COLUMNS: [&str; 6] = [
    "cycles",
    "stalls",
    "syncs",
    "instructions",
    "bundles",
    "overlap",
];

/// What a report shows of a profile.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Short or full labels.
    pub names: Names,
    /// Whether each worker has its own loop table, in place of one for their sum.
    pub each_worker: bool,
    /// How many rows a ranking has.
    pub top: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            names: Names::Short,
            each_worker: false,
            top: 10,
        }
    }
}

fn count_cells(counts: Counts) -> [Cell; 6] {
    let Counts {
        cycles,
        stalls,
        syncs,
        instructions,
        bundles,
        overlap,
    } = counts;
    [cycles, stalls, syncs, instructions, bundles, overlap].map(Cell::from)
}

fn address_cell(address: u64) -> Cell {
    format!("{address:#010x}").into()
}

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

    /// The vertices, contexts, loops, worst stalls, and the balance of workers and tiles.
    pub fn report(&self, layout: Layout) -> Report {
        let Layout {
            names,
            each_worker,
            top,
        } = layout;
        let form = if names == Names::Short {
            "short"
        } else {
            "full"
        };
        let mut report = Report::new(format!(
            "{} cycles on {}, {form} names",
            self.total.cycles,
            self.heading()
        ));
        if let Some(unfinished) = self.unfinished {
            report = report.note(format!("These figures are too low, because {unfinished}."));
        }
        report = report
            .chart(Chart::new(self.tree(names), "cycles"))
            .table(vertex_table(&self.vertices, names));
        if self.trace_vertices.len() > self.vertices.len() {
            let all = vertex_table(&self.trace_vertices, names);
            report = report.table(all.titled("The vertices of all tiles and splits"));
        }
        report = report.table(self.context_table());
        if let (Some(imbalance), Some(busiest)) = (self.imbalance(), self.busiest_worker()) {
            let (worker, percent) = (busiest.context, imbalance * 100.0);
            report = report.note(format!("Worker imbalance: worker {worker} ran {percent:.1}% more cycles than the mean of the six."));
        }
        let tables: Vec<_> = match each_worker {
            true => self
                .contexts
                .iter()
                .map(|each| loop_table(&names::of_context(each.context), &each.activity, names))
                .collect(),
            false => self
                .sides()
                .map(|(side, activity)| loop_table(side, activity, names))
                .collect(),
        };
        let rankings = [self.stall_table(layout), self.spread.table(top)];
        let rankings = rankings.into_iter().filter(|table| !table.rows.is_empty());
        report
            .sections
            .extend(tables.into_iter().chain(rankings).map(Section::Table));
        report.with(Section::Listing(self.listing(names)))
    }

    fn context_table(&self) -> Table {
        let mut table = Table::new(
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
        table
    }

    fn stall_table(&self, layout: Layout) -> Table {
        let mut table = Table::new(INSTRUCTION_COLUMNS.into_iter().chain([
            "executions",
            "stalls",
            "each",
            "share",
        ]));
        for (side, each) in self.stalls().take(layout.top) {
            let stalls = each.counts.stalls;
            let numbers = [
                each.executions.into(),
                stalls.into(),
                Cell::ratio(stalls, each.executions),
                Cell::share(stalls, self.total.stalls),
            ];
            table.push(
                instruction_cells(side, &each.info, layout.names)
                    .into_iter()
                    .chain(numbers),
            );
        }
        table.titled("Instructions that stall most")
    }

    fn listing(&self, names: Names) -> Table {
        let mut table = Table::new(
            INSTRUCTION_COLUMNS
                .into_iter()
                .chain(["executions"])
                .chain(COUNT_COLUMNS),
        );
        for (side, activity) in self.sides() {
            for each in &activity.instructions {
                let cells = instruction_cells(side, &each.info, names).into_iter();
                table.push(
                    cells
                        .chain([each.executions.into()])
                        .chain(count_cells(each.counts)),
                );
            }
        }
        table.titled("Instructions")
    }
}

fn vertex_table(vertices: &[Vertex], names: Names) -> Table {
    let mut table = Table::new(["vertex", "first split", "runs", "cycles"]);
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

const INSTRUCTION_COLUMNS: [&str; 4] = ["context", "address", "place", "instruction"];

fn instruction_cells(side: &str, instruction: &Instruction, names: Names) -> [Cell; 4] {
    let text = match &instruction.partner {
        Some(partner) => format!("{{{}; {partner}}}", instruction.mnemonic),
        None => instruction.mnemonic.to_string(),
    };
    [
        side.into(),
        address_cell(instruction.address),
        names.place(&instruction.label, instruction.offset).into(),
        text.into(),
    ]
}

fn loop_table(context: &str, activity: &Activity, names: Names) -> Table {
    let header = [
        "loop",
        "head",
        "entries",
        "iterations",
        "trips",
        "range",
        "overhead",
        "inclusive",
        "own",
    ];
    let mut table = Table::new(header.into_iter().chain(COUNT_COLUMNS.into_iter().skip(1)));
    let mut outside = vec![Cell::Empty; header.len() - 1];
    (outside[0], outside[2], outside[7]) = (
        context.into(),
        activity.starts.into(),
        activity.total.cycles.into(),
    );
    table.push(outside.into_iter().chain(count_cells(activity.outside)));
    for (depth, level) in activity.walk() {
        table.push(
            loop_cells(depth + 1, level, names)
                .into_iter()
                .chain(count_cells(level.own)),
        );
    }
    table
}

fn loop_cells(depth: usize, level: &LoopActivity, names: Names) -> [Cell; 8] {
    let varying = level.trips.filter(|trips| trips.min < trips.max);
    [
        format!("{}{}", "  ".repeat(depth), level.info.name_in(names)).into(),
        address_cell(level.info.head),
        level.entries.into(),
        level.iterations.into(),
        Cell::ratio(level.iterations, level.entries),
        varying
            .map(|trips| format!("{}-{}", trips.min, trips.max))
            .into(),
        Cell::ratio(level.own.cycles, level.iterations),
        level.inclusive.cycles.into(),
    ]
}

impl Spread {
    /// The slowest tiles. One tile has no spread, and gives no rows.
    fn table(&self, top: usize) -> Table {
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
        let mut table = Table::new(["tile", "cycles", "above median"]).titled(title);
        for tile in self.slowest().take(if count > 1 { top } else { 0 }) {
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
