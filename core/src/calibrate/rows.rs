//! Sorts measurements into those that can be fitted to, as terms, and the others.

use super::{
    CalibrateError, Measurements, Skipped,
    design::{Count, Counts, Design},
};
use crate::interpret::InterpretError;

/// About 3 GB.
const MAX_TERMS: usize = 1 << 28;

pub(super) struct Rows {
    pub design: Design,
    /// The measurement that each row of the design is.
    pub usable: Vec<usize>,
    /// The other measurements, and why.
    pub skipped: Vec<(usize, String)>,
}

impl Rows {
    pub fn count(
        measurements: &Measurements,
        chosen: impl Iterator<Item = usize>,
        counter: &mut impl Count,
    ) -> Result<Self, CalibrateError> {
        if measurements.is_empty() {
            return Err(CalibrateError::NoRows("there are no rows".to_owned()));
        }
        let mut rows = Self {
            design: Design::new(counter.unknowns()),
            usable: Vec::new(),
            skipped: Vec::new(),
        };
        let mut arguments = measurements.arguments(0);
        for row in chosen {
            measurements.change(&mut arguments, row);
            let flaw = match counter.count(&arguments, measurements.routes(row)) {
                Err(error @ InterpretError::TooLong(_)) => {
                    return Err(CalibrateError::Read {
                        place: measurements.place(row),
                        problem: error.to_string(),
                    });
                }
                Err(error) => Some(error.to_string()),
                Ok(counts) => {
                    let flaw = measurements.flaw(row).or_else(|| flaw(counts));
                    if flaw.is_none() {
                        rows.design.push(counts, measurements.measured[row]);
                    }
                    flaw
                }
            };
            if let Some(flaw) = flaw {
                rows.skipped.push((row, flaw));
                continue;
            }
            rows.usable.push(row);
            if rows.design.size() > MAX_TERMS {
                return Err(CalibrateError::TooMany {
                    model: measurements.model().name.clone(),
                    what: "terms over all rows",
                    limit: MAX_TERMS,
                });
            }
        }
        let first = rows.skipped(measurements).next();
        match first.filter(|_| rows.usable.is_empty()) {
            Some(Skipped { place, reason }) => {
                Err(CalibrateError::NoRows(format!("{place}: {reason}")))
            }
            None => Ok(rows),
        }
    }

    pub fn skipped(&self, measurements: &Measurements) -> impl Iterator<Item = Skipped> {
        self.skipped.iter().map(|(row, reason)| Skipped {
            place: measurements.place(*row),
            reason: reason.clone(),
        })
    }
}

/// Why a row that has been counted cannot be used.
fn flaw(counts: &Counts) -> Option<String> {
    if counts.terms.is_empty() && counts.offset == 0.0 {
        Some("it reaches none of the model's sites".to_owned())
    } else {
        let is_finite = counts.terms.iter().all(|term| term.times.is_finite());
        (!is_finite).then(|| "the model's total overflows".to_owned())
    }
}
