//! Every instruction with its figures.

use super::slots;
use crate::{
    report::{Cell, Table},
    schedule::{Analysis, Issued, Kernel, Linear, PredictedStep, Program, Role},
};
use itertools::Itertools;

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

fn text_cell(text: &str) -> Cell {
    text.replace('\t', " ").into()
}

pub(super) fn text_at(program: &Program, line: u32) -> Cell {
    program
        .at_line(line)
        .map(|found| text_cell(found.text))
        .into()
}

/// Leaves a zero out, so that the eye finds the rest.
fn nonzero(value: u32) -> Cell {
    (value > 0).then_some(value).into()
}

fn cells(text: &str, issued: &Issued, step: &PredictedStep) -> [Cell; COLUMNS.len()] {
    let (waits_for, slack) = match step.role {
        Role::Other => (None, None),
        Role::Wait { waits_for } => (waits_for, None),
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
        text_cell(text),
    ]
}

impl Analysis<'_> {
    /// Every instruction, with its figures in the pass of its innermost loop or function. One that
    /// is off the assumed path has none.
    pub fn listing(&self) -> Table {
        let bodies = self.kernels.iter().flat_map(Kernel::bodies);
        let timed = bodies.flat_map(|(name, _, _, body)| {
            let steps = body.profile.issued.iter().zip(&body.prediction.steps);
            steps.map(move |(issued, step)| (name, issued, step))
        });
        let mut timed = timed.sorted_by_key(|(_, issued, _)| issued.line).peekable();
        let mut table =
            Table::new(["line", "in", "slot"].into_iter().chain(COLUMNS)).titled("Listing");
        for instruction in self.program.instructions() {
            let line = std::iter::once(instruction.line.into());
            match timed.next_if(|(_, issued, _)| issued.line == instruction.line) {
                Some((name, issued, step)) => {
                    table.push(line.chain([name.into(), issued.slot.into()]).chain(cells(
                        instruction.text,
                        issued,
                        step,
                    )))
                }
                None => table.push(
                    line.chain([const { Cell::Empty }; COLUMNS.len() + 1])
                        .chain([text_cell(instruction.text)]),
                ),
            }
        }
        table
    }
}

impl Linear<'_> {
    /// Every instruction, with its figures.
    pub fn listing(&self) -> Table {
        let mut table = Table::new(["line", "slot", "reused"].into_iter().chain(COLUMNS));
        let (code, steps) = (self.program.instructions(), &self.prediction.steps);
        for (instruction, issued, step) in itertools::izip!(code, &self.run.instructions, steps) {
            let start = [
                issued.line.into(),
                issued.slot.into(),
                nonzero(issued.status.reused.into()),
            ];
            table.push(
                start
                    .into_iter()
                    .chain(cells(instruction.text, issued, step)),
            );
        }
        table
    }
}
