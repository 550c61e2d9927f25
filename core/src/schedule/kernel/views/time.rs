//! The tables of predicted time.

use super::{Ranked, line_link, slots, text_link};
use crate::{
    report::{Cell, Table},
    schedule::{PredictedStep, Prediction, Program, Role, UnitUse},
};

/// A place that loses less than this in an iteration rounds to nothing, and gets no row.
const NOTICEABLE_SLOTS: f64 = 0.5;

/// What the columns of a prediction mean, wherever they stand.
pub(crate) const MEANINGS: [(&str, &str); 5] = [
    (
        "predicted",
        "One wave's time for an iteration, while the other resident waves run too.",
    ),
    ("fast memory", "The same if every load hits the L1 cache."),
    (
        "slow memory",
        "The same if every load of every compute unit goes to HBM.",
    ),
    (
        "lower bound",
        "No iteration takes less, whatever memory does: the work of the busiest unit for all waves, or one wave's issue slots.",
    ),
    (
        "bound",
        "A unit that is busy for at least 75% of the time, or else the main cause of idle time.",
    ),
];

/// A loop, or code that has none.
pub(super) struct Timed<'a> {
    pub name: Cell,
    pub line: u32,
    pub issue_slots: u64,
    pub prediction: &'a Prediction,
}

/// All of them, with `top` places of each loop on show.
pub(super) fn tables(loops: &[Timed], program: &Program, top: usize) -> [Table; 6] {
    [
        times(loops, program),
        unit_use(loops),
        causes(loops),
        gaps(loops, program, top),
        waits(loops, program, top),
        loads(loops, program, top),
    ]
}

fn times(loops: &[Timed], program: &Program) -> Table {
    let figures = [
        "predicted",
        "fast memory",
        "slow memory",
        "lower bound",
        "issue alone",
    ];
    let mut table = Table::new(["in", "line"].into_iter().chain(figures).chain(["bound"]))
        .titled("The time of an iteration, with one trip of each inner loop")
        .unit(figures, "slots")
        .meanings(&MEANINGS)
        .meaning(
            "issue alone",
            "A wave that is alone and never waits, without inner loops.",
        )
        .heat("predicted");
    for timed in loops {
        let (prediction, range) = (timed.prediction, timed.prediction.range);
        table.push([
            timed.name.clone(),
            line_link(program, timed.line),
            slots(prediction.predicted_slots),
            range.map(|range| slots(range.fast_memory_slots)).into(),
            range.map(|range| slots(range.slow_memory_slots)).into(),
            slots(prediction.lower_bound_slots),
            timed.issue_slots.into(),
            prediction.bound.to_string().into(),
        ]);
    }
    table
}

fn unit_use(loops: &[Timed]) -> Table {
    let mut table = Table::new(["in", "matrix", "vector", "scalar", "LDS", "memory"])
        .titled("The share of the time for which each unit is busy")
        .meaning(
            "vector",
            "It also reads the operands of matrix instructions.",
        )
        .meaning(
            "memory",
            "The compute unit's path to memory, at the assumed bandwidth.",
        );
    for timed in loops {
        let UnitUse {
            matrix,
            vector,
            scalar,
            lds,
            memory,
        } = timed.prediction.unit_use;
        let shares = [matrix, vector, scalar, lds, memory].map(Cell::Percent);
        table.push(std::iter::once(timed.name.clone()).chain(shares));
    }
    table
}

fn causes(loops: &[Timed]) -> Table {
    let title = match loops
        .iter()
        .any(|timed| timed.prediction.unit_use.matrix > 0.0)
    {
        true => "Why the matrix unit is idle",
        false => "Where the time goes",
    };
    let mut table = Table::new(["in", "cause", "slots", "share"])
        .titled(title)
        .meaning("cause", "What holds up the next wave to multiply. At a barrier, what holds up the last wave to arrive.")
        .meaning("share", "The part of an iteration.")
        .heat("share");
    for Timed {
        name, prediction, ..
    } in loops
    {
        let causes = prediction.idle_causes.iter();
        for idle in causes.filter(|idle| idle.slots >= NOTICEABLE_SLOTS) {
            table.push([
                name.clone(),
                idle.cause.to_string().into(),
                slots(idle.slots),
                Cell::Percent(idle.slots / prediction.predicted_slots),
            ]);
        }
    }
    table
}

fn gaps(loops: &[Timed], program: &Program, top: usize) -> Table {
    let mut ranked = Ranked::new(top);
    for timed in loops {
        let gaps = timed
            .prediction
            .idle_gaps
            .iter()
            .map(|gap| (gap.slots, gap));
        ranked.add(gaps.filter(|gap| gap.0 >= NOTICEABLE_SLOTS), |gap| {
            vec![
                timed.name.clone(),
                line_link(program, gap.before.line),
                slots(gap.slots),
                gap.cause.to_string().into(),
                slots(gap.cause_slots),
                line_link(program, gap.at.line),
                text_link(program, gap.at),
            ]
        });
    }
    let header = [
        "in",
        "before line",
        "idle slots",
        "main cause",
        "its slots",
        "at line",
        "instruction",
    ];
    ranked
        .table("Where the matrix unit is idle", &header)
        .meaning("before line", "The matrix instruction that ends the gap.")
        .meaning(
            "idle slots",
            "In an iteration, on one SIMD, before this instruction of any of its waves.",
        )
        .meaning("at line", "Where the main cause takes longest.")
        .heat("idle slots")
}

fn waits(loops: &[Timed], program: &Program, top: usize) -> Table {
    let mut ranked = Ranked::new(top);
    for timed in loops {
        let waits = timed
            .prediction
            .steps
            .iter()
            .filter_map(|step| match step.role {
                Role::Wait { waits_for } if step.wait >= NOTICEABLE_SLOTS => {
                    Some((step.wait, (step, waits_for?)))
                }
                _ => None,
            });
        ranked.add(waits, |(&PredictedStep { at, wait, .. }, load)| {
            vec![
                timed.name.clone(),
                line_link(program, at.line),
                slots(wait),
                text_link(program, at),
                line_link(program, load.line),
                text_link(program, load),
            ]
        });
    }
    ranked
        .table(
            "Waits for memory",
            &["in", "line", "slots", "wait", "for line", "load"],
        )
        .meaning(
            "slots",
            "How long a wave waits here, on average. Other waves may fill that time.",
        )
        .meaning(
            "load",
            "The last to end among the loads and stores that the wait covers.",
        )
        .heat("slots")
}

fn loads(loops: &[Timed], program: &Program, top: usize) -> Table {
    let mut ranked = Ranked::new(top);
    for timed in loops {
        let loads = timed
            .prediction
            .steps
            .iter()
            .filter_map(|step| match step.role {
                Role::Request { waited_at, slack } if slack >= NOTICEABLE_SLOTS => {
                    Some((slack, (step.at, slack, waited_at)))
                }
                _ => None,
            });
        ranked.add(loads, |(at, slack, wait)| {
            vec![
                timed.name.clone(),
                line_link(program, at.line),
                slots(slack),
                line_link(program, wait.line),
                text_link(program, at),
            ]
        });
    }
    ranked
        .table(
            "Loads that end before they are needed",
            &["in", "line", "slack slots", "needed at line", "load"],
        )
        .meaning(
            "slack slots",
            "How much later it could end without making its wait longer.",
        )
}
