//! The tables of predicted time.

use super::{listing::text_at, ranked_title, slots};
use crate::{
    report::{Cell, Table},
    schedule::{PredictedStep, Prediction, Program, Role, UnitUse},
};
use itertools::Itertools;

/// A place that loses less than this in an iteration rounds to nothing, and gets no row.
const NOTICEABLE_SLOTS: f64 = 0.5;

/// A loop, or code that has none.
pub(super) struct Timed<'a> {
    pub name: &'a str,
    pub depth: usize,
    pub line: u32,
    pub issue_slots: u64,
    pub prediction: &'a Prediction,
}

impl Timed<'_> {
    fn indented(&self) -> Cell {
        format!("{}{}", "  ".repeat(self.depth), self.name).into()
    }
}

/// All of them, with up to `top` places of each loop.
pub(super) fn tables(loops: &[Timed], program: &Program, top: usize) -> [Table; 6] {
    [
        times(loops),
        unit_use(loops),
        causes(loops),
        gaps(loops, program, top),
        waits(loops, program, top),
        loads(loops, program, top),
    ]
}

fn times(loops: &[Timed]) -> Table {
    let header = [
        "",
        "line",
        "predicted",
        "fast memory",
        "slow memory",
        "lower bound",
        "issue alone",
        "bound",
    ];
    let mut table = Table::new(header).titled(
        "Slots for one wave's iteration among the other waves, with one trip of each inner loop",
    );
    for timed in loops {
        let prediction = timed.prediction;
        table.push([
            timed.indented(),
            timed.line.into(),
            slots(prediction.predicted_slots),
            prediction
                .range
                .map(|range| slots(range.fast_memory_slots))
                .into(),
            prediction
                .range
                .map(|range| slots(range.slow_memory_slots))
                .into(),
            slots(prediction.lower_bound_slots),
            timed.issue_slots.into(),
            prediction.bound.to_string().into(),
        ]);
    }
    table
}

fn unit_use(loops: &[Timed]) -> Table {
    let mut table = Table::new(["", "matrix", "vector", "scalar", "LDS", "memory"])
        .titled("Share of the time for which each unit is busy");
    for timed in loops {
        let UnitUse {
            matrix,
            vector,
            scalar,
            lds,
            memory,
        } = timed.prediction.unit_use;
        let shares = [matrix, vector, scalar, lds, memory].map(Cell::Percent);
        table.push(std::iter::once(timed.indented()).chain(shares));
    }
    table
}

fn causes(loops: &[Timed]) -> Table {
    let title = match loops
        .iter()
        .any(|timed| timed.prediction.unit_use.matrix > 0.0)
    {
        true => "Why the matrix unit is idle, in slots of an iteration",
        false => "Where the time goes, in slots of an iteration",
    };
    let mut table = Table::new(["in", "cause", "slots", "share"]).titled(title);
    for Timed {
        name, prediction, ..
    } in loops
    {
        let noticeable = prediction
            .idle_causes
            .iter()
            .filter(|idle| idle.slots >= NOTICEABLE_SLOTS);
        for idle in noticeable {
            table.push([
                (*name).into(),
                idle.cause.to_string().into(),
                slots(idle.slots),
                Cell::Percent(idle.slots / prediction.predicted_slots),
            ]);
        }
    }
    table
}

/// Fills a table with the `top` rows of each loop. `rows` gives a loop's, each with its weight.
fn ranked<'a, R, I: Iterator<Item = (f64, R)>, const N: usize>(
    (title, header): (&str, [&str; N]),
    loops: &'a [Timed],
    top: usize,
    rows: impl Fn(&'a Prediction) -> I,
    cells: impl Fn(R) -> [Cell; N],
) -> Table {
    let (mut table, mut all) = (Table::new(["in"].into_iter().chain(header)), 0);
    for timed in loops {
        let rows = rows(timed.prediction).sorted_by(|a, b| b.0.total_cmp(&a.0));
        all += rows.len();
        for (_, row) in rows.take(top) {
            table.push(std::iter::once(timed.name.into()).chain(cells(row)));
        }
    }
    let title = ranked_title(title, top, table.rows.len(), all);
    table.titled(title)
}

fn gaps(loops: &[Timed], program: &Program, top: usize) -> Table {
    ranked(
        (
            "Where the matrix unit is idle",
            [
                "before line",
                "idle slots",
                "main cause",
                "its slots",
                "at line",
                "instruction",
            ],
        ),
        loops,
        top,
        |prediction| {
            let gaps = prediction.idle_gaps.iter().map(|gap| (gap.slots, gap));
            gaps.filter(|gap| gap.0 >= NOTICEABLE_SLOTS)
        },
        |gap| {
            [
                gap.before.into(),
                slots(gap.slots),
                gap.cause.to_string().into(),
                slots(gap.cause_slots),
                gap.line.into(),
                text_at(program, gap.line),
            ]
        },
    )
}

fn waits(loops: &[Timed], program: &Program, top: usize) -> Table {
    let blocks = |step: &PredictedStep| match step.role {
        Role::Wait {
            waits_for: Some(load),
        } if step.wait >= NOTICEABLE_SLOTS => Some((step.wait, (step.line, step.wait, load))),
        _ => None,
    };
    ranked(
        (
            "Waits for memory",
            ["line", "slots", "wait", "for line", "load"],
        ),
        loops,
        top,
        |prediction| prediction.steps.iter().filter_map(blocks),
        |(line, wait, load)| {
            [
                line.into(),
                slots(wait),
                text_at(program, line),
                load.into(),
                text_at(program, load),
            ]
        },
    )
}

fn loads(loops: &[Timed], program: &Program, top: usize) -> Table {
    let has_slack = |step: &PredictedStep| match step.role {
        Role::Request { waited_at, slack } if slack >= NOTICEABLE_SLOTS => {
            Some((slack, (step.line, slack, waited_at)))
        }
        _ => None,
    };
    ranked(
        (
            "Loads with slack, which could end later at no cost",
            ["line", "slack slots", "waited for at line", "load"],
        ),
        loops,
        top,
        |prediction| prediction.steps.iter().filter_map(has_slack),
        |(line, slack, wait)| {
            [
                line.into(),
                slots(slack),
                wait.into(),
                text_at(program, line),
            ]
        },
    )
}
