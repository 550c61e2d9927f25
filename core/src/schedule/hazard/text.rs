//! A check as text: its reports by rule, errors first.

use super::{
    Hazard, HazardCheck, Severity, StrictWait,
    report::{one_line, place},
};
use crate::{report::Report, schedule::asm::unknown_opcodes_note};
use itertools::Itertools;

/// The lines that the groups may take, so that the whole fits a screen.
const SCREEN_LINES: usize = 30;
const SCREEN_COLUMNS: usize = 120;
/// How many strict waits are shown on that screen.
const SCREEN_WAITS: usize = 8;

impl HazardCheck<'_> {
    /// A count for each rule, with as many of its reports as fit a screen.
    pub fn report(&self) -> Report {
        self.write(true)
    }

    /// The same with every report, uncut.
    pub fn full_report(&self) -> Report {
        self.write(false)
    }

    fn write(&self, fits_screen: bool) -> Report {
        let groups = (self.hazards.iter()).into_group_map_by(|each| (each.severity, each.rule));
        let groups = groups.into_iter().sorted_by_key(|group| group.0);
        let groups = groups.map(|group| group.1).collect_vec();
        let shown = match fits_screen {
            true => share_lines(&groups),
            false => groups.iter().map(Vec::len).collect(),
        };
        let mut lines = Vec::new();
        for (group, &shown) in groups.iter().zip(&shown) {
            lines.push(heading(group, shown));
            for hazard in &group[..shown] {
                let place = place(hazard.line, &hazard.origin);
                lines.push(format!("  {place}: {}", one_line(hazard.instruction)));
                lines.push(format!("    {}", hazard.advice()));
            }
        }
        let waits = self.strict_waits.as_deref().map(|waits| {
            strict_lines(
                waits,
                if fits_screen {
                    SCREEN_WAITS
                } else {
                    usize::MAX
                },
            )
        });
        let mut report = Report::new(format!("{}: hazards on {}", self.file, self.gpu));
        for mut lines in [lines].into_iter().chain(waits) {
            if fits_screen {
                lines.iter_mut().for_each(cut);
            }
            if !lines.is_empty() {
                report = report.note(lines.join("\n"));
            }
        }
        report.note(self.summary())
    }

    fn summary(&self) -> String {
        let is_error = |hazard: &&Hazard| hazard.severity == Severity::Error;
        let (total, errors) = (
            self.hazards.len(),
            self.hazards.iter().filter(is_error).count(),
        );
        let mut text = format!(
            "Hazards: {total} in {} instructions. Errors: {errors}. Warnings: {}.",
            self.instructions,
            total - errors
        );
        for (count, what) in [
            (self.allowed, "Allowed"),
            (self.in_baseline, "In the baseline"),
        ] {
            if count > 0 {
                text += &format!(" {what}: {count}.");
            }
        }
        let notes = [
            (
                &self.long_nops,
                "Nops that count only four bits of their operand",
            ),
            (&self.outside_calls, "Calls that were not followed"),
            (&self.lost_jumps, "Jumps to an address that is not known"),
        ];
        for (lines, what) in notes {
            if let Some(first) = lines.first() {
                text += &format!("\n{what}: {}, first at line {first}.", lines.len());
            }
        }
        text + "\n" + &unknown_opcodes_note(&self.not_understood)
    }
}

/// How many reports of each group to show. The groups take turns, and each report has two lines.
fn share_lines(groups: &[Vec<&Hazard>]) -> Vec<usize> {
    let room = SCREEN_LINES.saturating_sub(groups.len()) / 2;
    let turns = (0..room).cartesian_product(0..groups.len());
    let mut shown = vec![0; groups.len()];
    for (_, group) in turns
        .filter(|&(round, at)| round < groups[at].len())
        .take(room)
    {
        shown[group] += 1;
    }
    shown
}

fn heading(group: &[&Hazard], shown: usize) -> String {
    let Hazard { severity, rule, .. } = group[0];
    let mut heading = format!("{severity}: {} x {}: {rule}", group.len(), rule.name());
    if group[0].is_covered_by_stalls() {
        heading += ", but predicted stalls cover it";
    }
    if shown < group.len() {
        heading += &format!(" ({shown} shown)");
    }
    heading
}

fn strict_lines(waits: &[StrictWait], most: usize) -> Vec<String> {
    let mut heading = format!("Waits that are stricter than they need be: {}", waits.len());
    if most < waits.len() {
        heading += &format!(" ({most} shown)");
    }
    let lines = waits.iter().take(most).map(|wait| {
        let remedy = match &wait.weakest {
            Some(weakest) => format!("could be `{weakest}`"),
            None => "could go".to_owned(),
        };
        let place = place(wait.line, &wait.origin);
        format!("  {place}: `{}` {remedy}", one_line(wait.instruction))
    });
    [heading].into_iter().chain(lines).collect()
}

fn cut(line: &mut String) {
    if line.len() > SCREEN_COLUMNS {
        line.truncate(line.floor_char_boundary(SCREEN_COLUMNS - 3));
        *line += "...";
    }
}
