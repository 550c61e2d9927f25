//! A sweep as a report.

use super::Swept;
use crate::{
    interpret::Arguments,
    report::{Cell, Report, Table},
};
use itertools::Itertools;

/// The rest of the points start folded.
const SHOWN_ROWS: usize = 100;

impl Swept {
    /// The least and the greatest cost, the plot if there is one, and every point.
    pub fn report(&self) -> Report {
        let (model, mut table) = (self.model(), self.table().first(SHOWN_ROWS));
        let costs = self.costs.iter().enumerate();
        let costs = costs.filter_map(|(row, cost)| Some((row, *cost.as_ref().ok()?)));
        let ends = costs.minmax_by(|a, b| a.1.partial_cmp(&b.1).expect("a cost is never NaN"));
        let refused = self.costs.iter().filter(|cost| cost.is_err()).count();
        let varied = table.header.len() - 1 - usize::from(refused > 0);
        let mut verdict = match ends.into_option() {
            Some((least, most)) => {
                let [least, most] = [least, most].map(|(row, cost)| {
                    format!(
                        "{} {}{}",
                        Cell::from(cost),
                        model.unit,
                        at(&table, row, varied)
                    )
                });
                format!("The least is {least}, and the most is {most}.")
            }
            None => "No point has a cost.".to_owned(),
        };
        if refused > 0 {
            verdict += &format!(
                " The model refuses {refused} of the {} points.",
                self.costs.len()
            );
        }
        let mut report =
            Report::new(format!("{}: predicted {}", model.name, model.unit)).verdict(verdict);
        for (name, meaning) in Arguments::new(model).meanings() {
            report = report.term(name, meaning);
        }
        if let (Ok(plot), true) = (self.plot(), refused < self.costs.len()) {
            report = report.plot(plot);
        }
        table = table
            .heat(&model.unit)
            .meaning("refused", "Why the model has no value there.");
        report.table(table)
    }
}

/// The values in the first columns of a row, as in ` at z=16`.
fn at(table: &Table, row: usize, columns: usize) -> String {
    let pairs = table.header.iter().zip(&table.rows[row]).take(columns);
    let values = pairs
        .map(|(name, value)| format!("{name}={value}"))
        .join(" ");
    if values.is_empty() {
        values
    } else {
        format!(" at {values}")
    }
}
