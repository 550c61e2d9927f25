//! The tables of one wave alone: its issue slots, its stalls and its path.

use super::{listing::text_at, ranked_title};
use crate::{
    report::Table,
    schedule::{Body, Cause, Direction, Issued, Kernel, Program},
};
use itertools::Itertools;
use std::cmp::Reverse;

impl Kernel {
    pub(super) fn profile_table(&self) -> Table {
        let header = [
            "",
            "line",
            "slots",
            "instructions",
            "nops",
            "stalls",
            "stalls by cause",
        ];
        let mut table = Table::new(header)
            .titled("Issue slots of one wave alone that never waits, without inner loops");
        for (name, depth, line, Body { profile, .. }) in self.bodies() {
            let mut causes = profile
                .causes
                .iter()
                .map(|total| format!("{} {}", total.cause, total.slots));
            table.push([
                format!("{}{name}", "  ".repeat(depth)).into(),
                line.into(),
                profile.slots.into(),
                profile.instructions.into(),
                profile.nops.into(),
                profile.stall.into(),
                causes.join(", ").into(),
            ]);
        }
        table
    }

    /// The `top` longest stalls of each loop. A busy matrix unit is no loss, so it is left out.
    pub(super) fn stall_table(&self, program: &Program, top: usize) -> Table {
        let header = [
            "in",
            "line",
            "stall slots",
            "cause",
            "behind line",
            "instruction",
        ];
        let (mut table, mut all) = (Table::new(header), 0);
        let is_loss = |issued: &&Issued| {
            issued
                .status
                .cause
                .is_some_and(|it| it != Cause::MatrixBusy)
        };
        for (name, _, _, body) in self.timed_bodies() {
            let stalls = body
                .profile
                .issued
                .iter()
                .filter(is_loss)
                .inspect(|_| all += 1);
            let longest =
                stalls.k_smallest_by_key(top, |issued| (Reverse(issued.status.stall), issued.line));
            for Issued { line, status, .. } in longest {
                table.push([
                    name.into(),
                    (*line).into(),
                    status.stall.into(),
                    status.cause.map(|cause| cause.to_string()).into(),
                    status.blame.into(),
                    text_at(program, *line),
                ]);
            }
        }
        let title = "Longest stalls of one wave, other than for a busy matrix unit";
        let title = ranked_title(title, top, table.rows.len(), all);
        table.titled(title)
    }

    pub(super) fn branch_table(&self) -> Table {
        let title =
            "Path assumed at forward branches: the longest, unless trips or ways were given";
        let mut table = Table::new(["in", "line", "assumed", "branch"]).titled(title);
        for (name, _, _, body) in self.bodies() {
            for branch in &body.branches {
                let assumed = match branch.direction {
                    Direction::Taken => "taken",
                    Direction::NotTaken => "not taken",
                };
                table.push([
                    name.into(),
                    branch.line.into(),
                    assumed.into(),
                    branch.instruction.as_str().into(),
                ]);
            }
        }
        table
    }
}
