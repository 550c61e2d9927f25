//! What every analysis is shown with: the loop tree, tables, plots and timelines.
//!
//! Nothing here knows where its numbers came from, and nothing here prints.

mod document;
mod page;
mod place;
mod plot;
#[cfg(any(feature = "schedule", feature = "trace"))]
mod symbols;
mod table;
#[cfg(feature = "formats")]
mod timeline;
mod tree;

pub use document::{Chart, Report, Section};
pub use place::Place;
pub use plot::{Mark, Plot, PlotError, Scale, Series};
#[cfg(any(feature = "schedule", feature = "trace"))]
pub use symbols::short_name;
pub use table::{Cell, RowStyle, Table};
#[cfg(feature = "formats")]
pub use timeline::{Span, Timeline, Track};
pub use tree::{Kind, Tree};
