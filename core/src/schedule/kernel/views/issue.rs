//! The tables of one wave alone: its issue slots, its stalls and its path.

use super::{Ranked, line_link, name_link, text_link};
use crate::{
    report::{Cell, Table},
    schedule::{Body, Cause, Direction, Kernel, Program},
};
use itertools::Itertools;

impl Kernel {
    pub(super) fn profile_table(&self, program: &Program) -> Table {
        let header = [
            "",
            "line",
            "slots",
            "instructions",
            "nop slots",
            "stall slots",
            "stalls by cause",
        ];
        let mut table = Table::new(header)
            .titled("The issue slots of a wave that is alone and never waits, without inner loops")
            .meaning(
                "slots",
                "The instructions, nops and stalls of a function's pass or a loop's iteration.",
            );
        for (name, depth, line, Body { profile, .. }) in self.bodies() {
            let causes = profile.causes.iter();
            let mut causes = causes.map(|total| format!("{} {}", total.cause, total.slots));
            table.push([
                name_link(program, name, depth, line),
                line_link(program, line),
                profile.slots.into(),
                profile.instructions.into(),
                profile.nops.into(),
                profile.stall.into(),
                causes.join(", ").into(),
            ]);
            table.style().depth = Some(depth);
        }
        table
    }

    /// The longest stalls of each loop. A busy matrix unit is no loss, so it is left out.
    pub(super) fn stall_table(&self, program: &Program, top: usize) -> Table {
        let mut ranked = Ranked::new(top);
        for (name, _, line, body) in self.timed_bodies() {
            let steps = body.profile.issued.iter().zip(&body.prediction.steps);
            let stalls = steps
                .filter(|(issued, _)| {
                    issued
                        .status
                        .cause
                        .is_some_and(|it| it != Cause::MatrixBusy)
                })
                .map(|(issued, step)| (f64::from(issued.status.stall), (&issued.status, step.at)));
            ranked.add(stalls, |(status, at)| {
                vec![
                    name_link(program, name, 0, line),
                    line_link(program, at.line),
                    status.stall.into(),
                    status.cause.map(|cause| cause.to_string()).into(),
                    status.blame.map(|line| line_link(program, line)).into(),
                    text_link(program, at),
                ]
            });
        }
        let header = [
            "in",
            "line",
            "stall slots",
            "cause",
            "behind line",
            "instruction",
        ];
        ranked
            .table(
                "That wave's stalls, other than for a busy matrix unit",
                &header,
            )
            .meaning(
                "behind line",
                "The earlier instruction that holds this one up.",
            )
            .heat("stall slots")
    }

    pub(super) fn branch_table(&self, program: &Program) -> Table {
        let title =
            "The path assumed at forward branches: the longest, unless trips or ways were given";
        let mut table = Table::new(["in", "line", "assumed", "branch"]).titled(title);
        for (name, _, line, body) in self.bodies() {
            for branch in &body.branches {
                let assumed = match branch.direction {
                    Direction::Taken => "taken",
                    Direction::NotTaken => "not taken",
                };
                table.push([
                    name_link(program, name, 0, line),
                    line_link(program, branch.line),
                    assumed.into(),
                    Cell::from(branch.instruction.as_str()),
                ]);
            }
        }
        table
    }
}
