//! Every instruction with its figures.

use super::{cells::place, slots};
use crate::{
    report::{Cell, Table, short_name},
    schedule::{Analysis, Issued, Kernel, Linear, PredictedStep, Program, Role},
};
use rustc_hash::FxHashMap;

const COLUMNS: [&str; 8] = [
    "stall",
    "cause",
    "behind line",
    "predicted",
    "wait",
    "for line",
    "slack",
    "instruction",
];

const MEANINGS: [(&str, &str); 8] = [
    (
        "slot",
        "When it issues in a wave that is alone and never waits.",
    ),
    (
        "reused",
        "How many of A and B the matrix instruction before had too.",
    ),
    (
        "stall",
        "How long that wave's earlier instructions hold it up.",
    ),
    ("behind line", "The one that does so."),
    (
        "predicted",
        "Its mean time among the other waves, from the end of the instruction before it.",
    ),
    (
        "wait",
        "The part of that spent waiting for memory, a barrier or other waves.",
    ),
    ("for line", "The load or store that an s_waitcnt waits for."),
    (
        "slack",
        "How much later a load or store could end without making its wait longer.",
    ),
];

/// Leaves a zero out, so that the eye finds the rest.
fn nonzero(value: u32) -> Cell {
    (value > 0).then_some(value).into()
}

fn figures(issued: &Issued, step: &PredictedStep) -> [Cell; COLUMNS.len() - 1] {
    let (waits_for, slack) = match step.role {
        Role::Other => (None, None),
        Role::Wait { waits_for } => (waits_for.map(|load| load.line), None),
        Role::Request { slack, .. } => (None, Some(slots(slack))),
    };
    [
        nonzero(issued.status.stall),
        issued.status.cause.map(|cause| cause.to_string()).into(),
        issued.status.blame.into(),
        slots(step.slots),
        nonzero(issued.status.wait),
        waits_for.into(),
        slack.into(),
    ]
}

/// The names of functions and of the targets of branches, by position.
fn labels(program: &Program) -> FxHashMap<usize, String> {
    let targets = (0..program.instructions().len()).filter_map(|position| {
        let target = program.target(position).ok()??;
        Some((target, program.target_name(position)?))
    });
    let functions = program
        .functions
        .iter()
        .map(|function| (function.range.start, function.name));
    let all = targets
        .chain(functions)
        .filter(|(_, name)| !name.is_empty());
    all.map(|(position, name)| (position, format!("{}:", short_name(name))))
        .collect()
}

/// `timed` gives the instruction at a position its `own` two cells and its figures, if it has any.
fn listing<'a>(
    program: &Program,
    own: [&str; 2],
    timed: impl Fn(usize) -> Option<([Cell; 2], &'a Issued, &'a PredictedStep)>,
) -> Table {
    let mut table = Table::new(["line"].into_iter().chain(own).chain(COLUMNS))
        .titled("Listing")
        .unit(["stall", "predicted", "wait", "slack"], "slots")
        .meanings(&MEANINGS)
        .heat("predicted");
    let mut labels = labels(program);
    for (position, instruction) in program.instructions().iter().enumerate() {
        let (own, figures) = match timed(position) {
            Some((own, issued, step)) => (own, figures(issued, step)),
            None => ([const { Cell::Empty }; _], [const { Cell::Empty }; _]),
        };
        let (line, text) = (
            instruction.line.into(),
            instruction.text.replace('\t', " ").into(),
        );
        table.push([line].into_iter().chain(own).chain(figures).chain([text]));
        let style = table.style();
        style.place = Some(place(program, instruction.line));
        style.label = labels.remove(&position);
    }
    table
}

impl Analysis<'_> {
    /// Every instruction, with its figures in the pass of its innermost loop or function. One that
    /// is off the assumed path has none.
    pub fn listing(&self) -> Table {
        let bodies = self.kernels.iter().flat_map(Kernel::bodies);
        let bodies = Vec::from_iter(bodies.map(|(name, _, _, body)| (short_name(name), body)));
        let mut timed = vec![None; self.program.instructions().len()];
        for (name, body) in &bodies {
            for (issued, step) in body.profile.issued.iter().zip(&body.prediction.steps) {
                timed[step.at.position] = Some((name, issued, step));
            }
        }
        listing(self.program, ["in", "slot"], |position| {
            let (name, issued, step) = timed[position]?;
            Some(([name.to_string().into(), issued.slot.into()], issued, step))
        })
    }
}

impl Linear<'_> {
    /// Every instruction, with its figures.
    pub fn listing(&self) -> Table {
        listing(self.program, ["slot", "reused"], |position| {
            let issued = &self.run.instructions[position];
            let own = [issued.slot.into(), nonzero(issued.status.reused.into())];
            Some((own, issued, &self.prediction.steps[position]))
        })
    }
}
