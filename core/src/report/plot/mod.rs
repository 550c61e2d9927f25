//! Plots, as SVG.

mod axis;
mod svg;

pub use axis::Scale;
pub(super) use svg::NAMESPACE;

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A line through the points, from left to right. It breaks at a point whose height is NaN.
    Line,
    /// A dot at each point.
    Dots,
    /// A bar one unit wide up to each point.
    Bars,
}

/// Points drawn in one style, which no other series of the plot has.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its entry in the legend. An empty name has none.
    pub name: String,
    /// How it is drawn.
    pub mark: Mark,
    /// Horizontal and vertical values.
    pub points: Vec<(f64, f64)>,
}

/// A chart of some series.
///
/// ```
/// use cyclecast::report::{Mark, Plot, Series};
///
/// let series = Series { name: "a < b".into(), mark: Mark::Line, points: vec![(1.0, 8.0), (2.0, 9.0)] };
/// let svg = Plot { series: vec![series], ..Plot::default() }.svg()?;
/// assert!(svg.contains("a &lt; b"));
/// # Ok::<(), cyclecast::report::PlotError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    /// The heading.
    pub title: String,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// The name of the vertical axis.
    pub y_label: String,
    /// The scale of both axes.
    pub scale: Scale,
    /// What is drawn.
    pub series: Vec<Series>,
}

/// A plot could not be drawn.
#[derive(Debug, thiserror::Error)]
#[error("cannot draw the plot: {0}")]
pub struct PlotError(&'static str);
