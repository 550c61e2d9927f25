//! Fits a model's costs to measurements, and gives the change as a diff. With
//! [`Options::fit`] it fits parameters, fields and constants instead.
//!
//! The fit is non-negative, on relative error, and resists outliers. Costs that the measurements do
//! not determine keep their values. There is a diff only if the [`Verdict`] is that it improves the
//! model.
//!
//! ```
//! use cyclecast::{calibrate::{Measurements, Options, calibrate}, interpret::Arguments, model};
//!
//! #[model]
//! const fn copy(words: u32) -> u64 {
//!     cost!(10, "entry");
//!     for _ in 0..words {
//!         cost!(2, "load and store");
//!     }
//! }
//!
//! let mut measurements = Measurements::new(Arguments::new(copy::MODEL));
//! measurements.read("copy.csv", "words,cycles\n1,17\n4,26\n16,62\n64,206\n")?;
//! let calibration = calibrate(&measurements, &Options::default())?;
//!
//! assert!(calibration.costs.iter().map(|cost| cost.new).eq([14.0, 3.0]));
//! assert!(calibration.diff.contains("+    cost!(14, \"entry\");"));
//! assert_eq!(calibration.predict(Arguments::new(copy::MODEL).set("words", 100_u32)?)?, 314);
//! # Ok::<(), cyclecast::calibrate::CalibrateError>(())
//! ```

mod advice;
mod costs;
mod design;
mod diff;
mod error;
mod fit;
mod measurements;
mod parameters;
mod plot;
mod results;
mod rows;
mod run;
mod show;
mod sources;
mod subject;
mod summary;
mod unknown;
mod verdict;

pub use error::{CalibrateError, CalibrateError as Error};
pub use measurements::Measurements;
pub use results::{
    Accuracy, Calibration, Cost, Group, Miss, RowCounts, Shown, Skipped, Status, Suggestion, Sum,
    Use,
};
pub use run::{Fixed, Options, calibrate};
pub use sources::Sources;
pub use verdict::Verdict;
