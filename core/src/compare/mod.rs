//! Sets a model beside a trace, loop by loop.
//!
//! [`Measurement`] ties the model's loops to the trace's and says what those took. [`Comparison`]
//! shares the error of the total out among them, and ranks them by it.
//!
//! ```
//! use cyclecast::{compare::Comparison, interpret::Arguments, model, trace::{Trace, View}};
//!
//! #[model]
//! const fn copy(words: u32) -> u64 {
//!     cost!(2);
//!     #[label("CopyWords")]
//!     'word: for _ in 0..words {
//!         cost!(3);
//!     }
//! }
//!
//! let text = "\
//! t[0.0]: 0x00000100 (0x00000001): __runCodelet_copy + 0:   setzi $m1 [ 0x00000001 ] m @ 50
//! t[0.0]: 0x00000104 (0x00000002): CopyWords + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ 51
//! t[0.0]: 0x00000104 (0x00000002): CopyWords + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ 52
//! t[0.0]: 0x00000108 (0x00000003): CopyWords + 4:   br $m10 [ 0x00000040 ] m @ 53
//! ";
//! let profile = Trace::read(text.as_bytes())?.profile(View::default())?;
//! let comparison = Comparison::new(Arguments::new(copy::MODEL).set("words", 2_u32)?, &profile)?;
//! assert_eq!((comparison.predicted, comparison.measured), (8, 4));
//! assert_eq!((comparison.rows[0].name.as_str(), comparison.rows[0].impact), ("word", 4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alignment;
mod comparison;
mod impact;
mod matching;
mod measurement;
mod show;
mod trips;

pub use comparison::{Cause, Comparison, Figures, Row};
pub use measurement::{MeasuredLevel, Measurement};

use crate::{interpret::InterpretError, trace::Unfinished};

/// Why a model cannot be set beside a trace.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model gave no value.
    #[error(transparent)]
    Model(#[from] InterpretError),
    /// The trace ends inside the split, so any loop could take the blame.
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    /// The model does not count time.
    #[error("`{model}` counts {unit}, and a trace measures cycles")]
    Unit {
        /// Its name.
        model: String,
        /// What it counts.
        unit: String,
    },
}
