//! Comparisons and steps, as reports and tables.

use super::{Breakdown, Charge, Comparison, Phase, Row, Splits, Step, Tiles, phase::Lifetime};
use crate::report::{Cell, Report, Table};

const COLUMNS: [&str; 6] = [
    "phase",
    "measured",
    "planned",
    "difference",
    "error",
    "impact",
];

impl Comparison {
    /// Both breakdowns, and notes on how to read them. Phases that cost nothing are left out.
    pub fn report(&self) -> Report {
        let verdicts = [self.cycles.verdict("cycles"), self.memory.verdict("bytes")];
        let mut report = Report::new(self.title()).verdict(verdicts.join("\n"));
        report = report
            .table(self.cycles.table("Cycles"))
            .table(self.memory.table("Memory in bytes"));
        report = report.note(self.notes().join("\n"));
        if !self.unmatched_steps.is_empty() {
            let mut table = Table::new(["Steps that no rule matches, counted as unknown"]);
            table.rows.extend(
                self.unmatched_steps
                    .iter()
                    .map(|name| vec![name.as_str().into()]),
            );
            report = report.table(table);
        }
        report
    }

    /// Every row of both breakdowns, with its unit in the first column.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["unit"].into_iter().chain(COLUMNS));
        for (unit, breakdown) in [("cycles", &self.cycles), ("bytes", &self.memory)] {
            for row in rows(breakdown, |_| true) {
                table.push([unit.into()].into_iter().chain(row));
            }
        }
        table
    }

    fn title(&self) -> String {
        let tiles = match self.tiles {
            Tiles::Slowest => format!("the slowest tile of {}", self.tile_count),
            Tiles::All => format!("all tiles ({})", self.tile_count),
        };
        let splits = match self.splits {
            Splits::One => format!("one serial split of {}", self.split_count),
            Splits::All => format!("all serial splits ({})", self.split_count),
        };
        format!(
            "Planned against measured, pass {:?}: {tiles}, {splits}",
            self.pass
        )
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = vec![format!(
            "Work lists take {} bytes, which no total includes.",
            self.work_list_bytes
        )];
        for (phase, row) in &self.memory.phases {
            if phase.lifetime() == Lifetime::Omitted && row.measured > 0 {
                notes.push(format!(
                    "The memory total leaves out the {} bytes of {phase}.",
                    row.measured
                ));
            }
        }
        let split = self.split_count > 1;
        let remarks = [
            (
                true,
                "The memory total is broadcast, rearrangement, tileLevelTransform and addInPlace, plus the largest other phase apart from the casts.",
            ),
            (
                true,
                "Impact is a phase's difference over the gap between the totals.",
            ),
            (
                split && self.splits == Splits::One,
                "The total cycles cover all splits, so the rows do not add up to them.",
            ),
            (
                split && !self.split_loop_found,
                "The profile has no loop over the serial splits, so its cycles cover them all.",
            ),
            (self.synthetic, "The profile is synthetic."),
        ];
        let applying = remarks.into_iter().filter(|(applies, _)| *applies);
        notes.extend(applying.map(|(_, remark)| remark.to_owned()));
        notes
    }
}

impl Breakdown {
    /// The phase that is furthest off, if any is.
    fn worst(&self) -> Option<(Phase, i128)> {
        let differences = self
            .phases
            .iter()
            .filter_map(|(&phase, row)| Some((phase, row.difference?)));
        differences
            .filter(|&(_, difference)| difference != 0)
            .max_by_key(|(_, difference)| difference.abs())
    }

    fn verdict(&self, unit: &str) -> String {
        let Row {
            measured,
            planned,
            error_percent,
            ..
        } = self.total;
        let Some(planned) = planned else {
            return format!("{measured} {unit} were measured, and the plan gives no total.");
        };
        let error = error_percent.map_or(String::new(), |percent| format!(" ({percent:+.1}%)"));
        let worst = self.worst().map_or(String::new(), |(phase, difference)| {
            format!(" The phase furthest off is {phase}, by {difference:+}.")
        });
        format!("{planned} {unit} were planned and {measured} measured{error}.{worst}")
    }

    /// The phases that cost something on either side.
    fn table(&self, title: &str) -> Table {
        let mut table = Table::new(COLUMNS)
            .titled(title)
            .heat("difference")
            .meanings(&[
                ("measured", "From the profile."),
                (
                    "planned",
                    "From the planner. n/a means that it does not know.",
                ),
                ("difference", "Planned less measured."),
                ("error", "The difference as a part of what was measured."),
                (
                    "impact",
                    "The difference as a part of the gap between the two totals.",
                ),
            ]);
        let worst = self.worst().map(|(phase, _)| Cell::from(phase.to_string()));
        for row in rows(self, |row| {
            row.measured > 0 || row.planned.is_some_and(|cost| cost > 0)
        }) {
            let is_worst = row.first() == worst.as_ref();
            table.push(row);
            table.style().is_marked = is_worst;
        }
        table.style().is_total = true;
        table
    }
}

/// The rows of the phases that `keep` accepts, then the total.
fn rows(breakdown: &Breakdown, keep: impl Fn(&Row) -> bool) -> impl Iterator<Item = Vec<Cell>> {
    let percent =
        |value: Option<f64>| value.map_or(Cell::Empty, |value| Cell::Percent(value / 100.0));
    let phases = breakdown.phases.iter().filter(move |(_, row)| keep(row));
    let named = phases.map(|(phase, row)| (phase.to_string(), row));
    named
        .chain([("total".to_owned(), &breakdown.total)])
        .map(move |(name, row)| {
            vec![
                name.into(),
                row.measured.into(),
                row.planned.map_or("n/a".into(), Cell::from),
                row.difference.into(),
                percent(row.error_percent),
                percent(row.impact_percent),
            ]
        })
}

/// A row for each step, followed by a row for each of its variables.
pub fn steps_table(steps: &[Step<'_>]) -> Table {
    const SKIPPED: &str = "not counted";
    let mut table = Table::new(["step", "name", "phase", "split", "cycles", "bytes"])
        .titled("Steps")
        .meanings(&[
            (
                "split",
                "Whether it runs inside the loop over serial splits.",
            ),
            ("bytes", "A variable's size over all tiles."),
        ]);
    for (step, number) in steps.iter().zip(1_u64..) {
        table.push([
            number.into(),
            step.name.into(),
            step.phase
                .map_or(SKIPPED.into(), |phase| phase.to_string().into()),
            if step.in_split { "inside" } else { "outside" }.into(),
            step.cycles.into(),
        ]);
        for variable in &step.variables {
            let charge = match variable.charge {
                Charge::Phase(phase) | Charge::Peak(phase) => phase.to_string().into(),
                Charge::WorkList => "work list".into(),
                Charge::Ignored => SKIPPED.into(),
            };
            let name = format!("  {}", variable.name).into();
            table.push([
                Cell::Empty,
                name,
                charge,
                Cell::Empty,
                Cell::Empty,
                variable.bytes.into(),
            ]);
        }
    }
    table
}
