//! A calibration as a plot.

use super::{Calibration, Use, Verdict};
use crate::report::{Mark, Plot, Scale, Series};
use itertools::Itertools;

impl Use {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Fitted => "fitted",
            Self::HeldOut => "held out",
            Self::Outlier => "outlier",
        }
    }
}

impl Calibration {
    /// Predicted against measured for up to 1,000 rows, by what each served for. With a diff, the
    /// old model's predictions are beside the new.
    pub fn plot(&self) -> Plot {
        let series = |name: &str, mark, points| Series {
            name: name.to_owned(),
            mark,
            points,
        };
        let after = |wanted: Use| {
            let points = self.points.iter().filter(|&&(used, _)| used == wanted);
            let points = points.map(|&(_, [measured, _, after])| (measured, after));
            series(wanted.words(), Mark::Dots, points.collect())
        };
        let before = self
            .points
            .iter()
            .filter(|_| self.verdict == Verdict::Improves);
        let before = before.map(|&(_, [measured, before, _])| (measured, before));
        let measured = self.points.iter().map(|&(_, [measured, ..])| measured);
        let ends = measured.minmax_by(f64::total_cmp).into_option().into_iter();
        let diagonal = ends.flat_map(|(low, high)| [(low, low), (high, high)]);
        let (unit, rows) = (&self.original.unit, self.rows.fitted + self.rows.held_out);
        let sample = match self.points.len() {
            shown if shown < rows => format!(", for {shown} of {rows} rows"),
            _ => String::new(),
        };
        Plot {
            title: format!("{}: predicted against measured{sample}", self.model),
            x_label: format!("measured {unit}"),
            y_label: format!("predicted {unit}"),
            scale: Scale::Log,
            series: vec![
                after(Use::Fitted),
                after(Use::Outlier),
                after(Use::HeldOut),
                series("before the diff", Mark::Dots, before.collect()),
                series("exact", Mark::Line, diagonal.collect()),
            ],
        }
    }
}
