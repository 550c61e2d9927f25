//! A calibration as a report.

use super::{
    Accuracy, Calibration, Cost, Group, Shown, Status, Sum, Use, Verdict, sources::family,
    unknown::shortest_near,
};
use crate::{
    Amount,
    description::{NumberKind, Role},
    report::{Cell, Place, Report, Section, Table},
};
use itertools::Itertools;
use std::fmt;

/// The most names that one cell or sum lists.
const MAX_NAMES: usize = 6;

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = self
            .pairs()
            .map(|(name, value)| format!("{name}={}", value.to_string().replace(", ", ",")));
        write!(f, "{}", pairs.format(" "))
    }
}

/// A number to five digits, with no needless zeros.
fn short(number: f64) -> String {
    if number != 0.0 && number.abs() < 1e-4 {
        return format!("{number:.3e}");
    }
    let decimals = (4.0 - number.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 {
        text
    } else {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }
}

fn listed(names: impl ExactSizeIterator<Item: fmt::Display>, separator: &str) -> String {
    let more = names.len().saturating_sub(MAX_NAMES);
    let first = names.take(MAX_NAMES).join(separator);
    if more == 0 {
        first
    } else {
        format!("{first}{separator}{more} more")
    }
}

impl Cost {
    fn changes(&self) -> bool {
        self.new != self.old.as_f64()
    }

    fn place(&self) -> Place {
        Place::Line {
            file: self.file.clone(),
            line: self.line,
        }
    }

    fn remark(&self) -> String {
        let status = match self.status {
            _ if self.wants_negative => {
                Some("the fit is held at 0: the rows ask for a negative cost")
            }
            Status::Fitted => None,
            Status::Grouped if self.changes() => Some("takes the change of its group's sum"),
            Status::Held => Some("held fixed"),
            Status::Shared => Some("kept: its value is used elsewhere too"),
            Status::Grouped => Some("kept: in a group"),
            Status::Unclear => Some("kept: lost in the noise"),
            Status::Unused => Some("kept: no row depends on it"),
            Status::Hidden => Some("kept: never the dearest"),
            Status::Bounded => Some("only a bound: from here on no row depends on it"),
            Status::AtMost => Some("an upper bound: never the dearest"),
        };
        let factor = self
            .factor_on
            .as_ref()
            .map(|term| format!("a factor on `{term}`"));
        status
            .map(str::to_owned)
            .into_iter()
            .chain(factor)
            .join("; ")
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self
            .terms
            .iter()
            .map(|(name, weight)| match &*short(*weight) {
                "1" => name.clone(),
                weight => format!("{weight} * {name}"),
            });
        f.write_str(&listed(terms, " + ").replace("+ -", "- "))
    }
}

impl Group {
    fn agrees(&self) -> bool {
        self.sums
            .iter()
            .all(|sum| (sum.fitted - sum.old).abs() <= 0.005 * sum.old.abs().min(1.0))
            && !self.sums.is_empty()
    }

    fn show(&self, report: Report) -> Report {
        let names = listed(self.costs.iter().map(|name| format!("`{name}`")), ", ");
        if self.sums.is_empty() {
            let way_out = if self.separable {
                "Vary more arguments, or fit"
            } else {
                "No arguments were found that would: fit"
            };
            return report.note(format!(
                "The rows cannot tell {names} apart. {way_out} fewer of them."
            ));
        }
        let mut table = Table::new(["sum", "old", "fitted", "±"]).titled(format!(
            "The rows cannot tell {names} apart, and give only this"
        ));
        for sum in &self.sums {
            table.push([
                sum.to_string().into(),
                sum.old.into(),
                sum.fitted.into(),
                sum.uncertainty.into(),
            ]);
        }
        let spare = self.costs.len() - self.sums.len();
        report.table(table).note(match self.separable {
            true => format!("Vary more arguments, or hold {spare} of them fixed."),
            false => format!("No arguments were found that would. To choose which of them changes, hold {spare} of them fixed."),
        })
    }
}

impl Calibration {
    /// Everything but the diff.
    pub fn report(&self) -> Report {
        self.findings().with(Section::Listing(self.listing()))
    }

    /// The report with the diff, if there is one. As text, it applies as a patch.
    pub fn report_with_diff(&self) -> Report {
        let mut report = self.findings();
        if !self.diff.is_empty() {
            report = report.with(Section::Diff(self.diff.clone()));
        }
        report.with(Section::Listing(self.listing()))
    }

    /// The verdict in words.
    pub fn headline(&self) -> String {
        match self.verdict {
            Verdict::Improves if self.diff.is_empty() => {
                "the fitted values improve the model".to_owned()
            }
            Verdict::Undetermined if !self.parameters.is_empty() => {
                format!(
                    "no diff, as the rows do not determine {}",
                    self.undetermined()
                )
            }
            verdict => verdict.to_string(),
        }
    }

    /// The parameters that have no estimate.
    fn undetermined(&self) -> String {
        let open = self
            .costs
            .iter()
            .filter(|it| it.status != Status::Fitted && !self.parameters.is_empty());
        listed(
            open.map(|it| format!("`{}`", it.name))
                .collect_vec()
                .into_iter(),
            ", ",
        )
    }

    /// What changes, what that gains, and what it rests on.
    fn outcome(&self) -> String {
        let changes = self
            .costs
            .iter()
            .filter(|cost| cost.changes())
            .map(|cost| format!("`{}` from {} to {}", cost.name, cost.old, short(cost.new)));
        let changes = listed(changes.collect_vec().into_iter(), ", ");
        let (before, after) = (self.before.median_percent, self.after.median_percent);
        // A cost that few rows pay leaves the median as it was.
        let (error, from, to) = match before - after < 0.1 {
            true => ("mean", self.before.mean_percent, self.after.mean_percent),
            false => ("median", before, after),
        };
        let gain = match self.verdict != Verdict::Improves {
            true => format!("The model's median error is {before:.1}%."),
            false => {
                format!("It changes {changes}. The {error} error goes from {from:.1}% to {to:.1}%.")
            }
        };
        let gain = match self.undetermined() {
            names if names.is_empty() || !self.verdict.is_success() => gain,
            names => format!("{gain} The rows do not determine {names}."),
        };
        let rows = self.rows;
        format!(
            "{gain}\nFitted to {} rows ({} of them outliers), and tested on {} others. {} were skipped.",
            rows.fitted, rows.outliers, rows.held_out, rows.skipped
        )
    }

    /// The source of the model and of those that it calls, with the lines that change marked.
    fn listing(&self) -> Table {
        let mut table = Table::new(["line", "source"]).titled("The source before the diff");
        for model in family(&self.original)
            .iter()
            .filter(|it| it.role != Role::Opaque)
        {
            let mut label = Some(format!("{} in {}", model.name, model.file));
            for (line, text) in (model.source_line..).zip(model.source.lines()) {
                table.push([line.into(), text.into()]);
                table.style().place = Some(Place::Line {
                    file: model.file.to_owned(),
                    line,
                });
                table.style().label = label.take();
            }
        }
        for cost in self.costs.iter().filter(|cost| cost.changes()) {
            table.mark(&cost.place());
        }
        table
    }

    fn findings(&self) -> Report {
        let mut report = Report::new(format!("{}: {}", self.model, self.headline()))
            .verdict(self.outcome())
            .table(self.costs_table())
            .plot(self.plot());
        if !self.ignored_columns.is_empty() {
            let names = self
                .ignored_columns
                .iter()
                .map(|name| format!("`{}`", name.escape_debug()))
                .join(", ");
            report = report.note(format!(
                "These columns name nothing in the model, and were ignored: {names}."
            ));
        }
        let (agreeing, differing): (Vec<_>, Vec<_>) =
            self.groups.iter().partition(|group| group.agrees());
        report = differing
            .into_iter()
            .fold(report, |report, group| group.show(report));
        if !agreeing.is_empty() {
            let groups = agreeing
                .iter()
                .map(|group| format!("\n  {}", listed(group.costs.iter(), ", ")))
                .join("");
            report = report.note(format!(
                "The rows cannot tell these apart, and agree with their old sums:{groups}"
            ));
        }
        let tables = [
            self.accuracy_table(),
            self.worst_table(),
            self.skipped_table(),
            self.next_table(),
        ];
        report = tables
            .into_iter()
            .filter(|table| !table.rows.is_empty())
            .fold(report, Report::table);
        for file in &self.missing_sources {
            report = report.note(format!("{file} was not found as it was compiled, so the diff changes none of its constants."));
        }
        let unwritten = self
            .costs
            .iter()
            .filter(|cost| cost.changes() && cost.file.is_empty());
        let values = unwritten
            .map(|cost| format!("{}={}", cost.name, cost.new))
            .join(" ");
        if !values.is_empty() {
            report = report.note(format!(
                "No diff can give these, as no constant's definition spells them: {values}"
            ));
        }
        if !self.not_in_diff.is_empty() {
            report = report.note(format!(
                "The diff lacks {}, whose text was not found.",
                self.not_in_diff
                    .iter()
                    .map(|name| format!("`{name}`"))
                    .join(", ")
            ));
        }
        report
    }

    fn unit(&self) -> String {
        self.original.unit.clone()
    }

    fn costs_table(&self) -> Table {
        let heading = if self.parameters.is_empty() {
            "cost"
        } else {
            "parameter"
        };
        let mut table = Table::new([heading, "old", "new", "fitted", "±", "at", ""]).meanings(&[
            ("old", "The number in the source. A factor on a term is 1."),
            ("new", "The number after the diff."),
            ("fitted", "The estimate before rounding."),
            ("±", "One standard error of the estimate."),
        ]);
        if self.parameters.is_empty() {
            table = table.unit(["old", "new", "fitted", "±"], self.unit());
        }
        for cost in &self.costs {
            let figure = |number: Option<f64>| match cost.old {
                Amount::Whole(_) => number.into(),
                Amount::Fraction(_) => number.map_or(Cell::Empty, Cell::Real),
            };
            let file = cost.file.rsplit(['/', '\\']).next().unwrap_or_default();
            let place = format!("{file}:{}", cost.line);
            table.push([
                cost.name.as_str().into(),
                cost.old.into(),
                if cost.old.whole().is_some() {
                    Cell::number(cost.new)
                } else {
                    Cell::Real(cost.new)
                },
                figure(cost.fitted),
                figure(cost.uncertainty.map(|error| {
                    cost.old
                        .whole()
                        .map_or(shortest_near(error, error / 50.0), |_| error)
                })),
                if file.is_empty() {
                    Cell::Empty
                } else {
                    Cell::link(place, cost.place())
                },
                cost.remark().into(),
            ]);
            table.style().is_marked = cost.changes();
        }
        table
    }

    fn accuracy_table(&self) -> Table {
        let mut table = Table::new(["", "median", "mean", "worst"])
            .meanings(&[
                (
                    "median",
                    "The middle row's error, as a part of its measurement.",
                ),
                ("mean", "The mean error, which outliers enter."),
                ("worst", "The greatest error."),
            ])
            .titled(match self.rows.held_out {
                0 => "Error on the fitted rows, as none could be spared".to_owned(),
                count => format!("Error on the {count} rows that were kept out of the fit"),
            });
        let mut push = |name: &str, it: Accuracy| {
            let errors = [it.median_percent, it.mean_percent, it.worst_percent]
                .map(|percent| Cell::Percent(percent / 100.0));
            table.push([name.into()].into_iter().chain(errors));
        };
        push("before", self.before);
        push("after", self.after);
        if self.after.mean_percent > self.unrounded.mean_percent + 0.1 {
            push("best fit, unrounded", self.unrounded);
        }
        table
    }

    fn worst_table(&self) -> Table {
        let mut table = Table::new([
            "row",
            "measured",
            "before",
            "after",
            "error",
            "use",
            "arguments",
        ])
        .titled("The worst rows")
        .unit(["measured", "before", "after"], self.unit())
        .meanings(&[
            ("before", "The old model's prediction."),
            ("after", "The prediction after the diff."),
            (
                "error",
                "That less the measurement, as a part of the measurement.",
            ),
            (
                "use",
                "Whether the row was fitted to, held out to test the fit, or too far off to count.",
            ),
        ]);
        let figure = match self.original.kind() {
            NumberKind::Integer => Cell::number,
            NumberKind::Float => Cell::Real,
        };
        for miss in &self.worst {
            let figures = [
                figure(miss.measured),
                figure(miss.before),
                figure(miss.after),
                Cell::Percent(miss.percent / 100.0),
            ];
            table.push(
                [miss.place.as_str().into()]
                    .into_iter()
                    .chain(figures)
                    .chain([miss.used.words().into(), miss.arguments.to_string().into()]),
            );
            table.style().is_marked = miss.used == Use::Outlier;
        }
        table
    }

    fn skipped_table(&self) -> Table {
        let mut table = Table::new(["row", "reason"]).titled(format!(
            "Skipped rows: {}, of which {} are listed",
            self.rows.skipped,
            self.skipped.len()
        ));
        for skipped in &self.skipped {
            table.push([
                skipped.place.as_str().into(),
                skipped.reason.as_str().into(),
            ]);
        }
        table
    }

    fn next_table(&self) -> Table {
        let mut table = Table::new(["arguments", "shows"])
            .titled("Measure next")
            .meaning(
                "shows",
                "The costs that this measurement would settle best.",
            );
        for next in &self.next {
            table.push([
                next.arguments.to_string().into(),
                listed(next.costs.iter(), ", ").into(),
            ]);
        }
        table
    }
}
