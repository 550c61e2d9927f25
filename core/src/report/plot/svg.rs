//! Draws a plot as SVG, with its legend below it so that it hides no point.

use super::{Mark, Plot, PlotError, Scale, Series, axis::Axis};
use itertools::Itertools;
use std::fmt::{self, Write};

/// A file needs this, and a picture within a page does not.
pub(in crate::report) const NAMESPACE: &str = r#" xmlns="http://www.w3.org/2000/svg""#;
const WIDTH: f64 = 900.0;
/// The edges of the area that the points lie in. Its left edge depends on the labels.
const TOP: f64 = 46.0;
const BOTTOM: f64 = 400.0;
const RIGHT: f64 = WIDTH - 36.0;
/// About the width of a character, and the height of a line of text.
const CHAR: f64 = 8.0;
const LINE: f64 = 22.0;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
/// A line's dashes and a dot's radius, for each time round the colours.
const PATTERNS: [(&str, f64); 3] = [("none", 3.0), ("8 5", 5.0), ("2 4", 7.0)];

impl Plot {
    /// The plot as an SVG document. It is an error if there is no point to draw.
    pub fn svg(&self) -> Result<String, PlotError> {
        if self.series.len() > COLOURS.len() * PATTERNS.len() {
            return Err(PlotError("it has more series than can be told apart"));
        }
        let points = || {
            let all = self.series.iter().flat_map(|series| &series.points);
            all.filter(|&&point| self.can_draw(point))
        };
        let has_bars = self.series.iter().any(|series| series.mark == Mark::Bars);
        let floor = (self.scale == Scale::Linear).then_some(0.0);
        let x = Axis::around(
            points().map(|&(x, _)| x),
            self.scale,
            if has_bars { 0.5 } else { 0.0 },
        );
        let y = Axis::around(points().map(|&(_, y)| y).chain(floor), self.scale, 0.0);
        let (x, y) = x.zip(y).ok_or(PlotError("no point has a value"))?;
        let longest = y
            .ticks()
            .iter()
            .map(|(_, label)| label.len())
            .max()
            .unwrap_or(0);
        let canvas = Canvas {
            plot: self,
            left: 2.0 * LINE + CHAR * longest as f64,
            x,
            y,
        };
        Ok(fmt::from_fn(|svg| canvas.write(svg)).to_string())
    }

    fn can_draw(&self, (x, y): (f64, f64)) -> bool {
        self.scale.spread(x).is_finite() && self.scale.spread(y).is_finite()
    }
}

/// Text for XML, which has no way to write most control characters.
fn text(text: &str) -> String {
    html_escape::encode_text(&text.replace(char::is_control, " ")).into_owned()
}

/// How the series at some position is drawn.
struct Style {
    colour: &'static str,
    dashes: &'static str,
    radius: f64,
}

impl Style {
    fn of(position: usize) -> Self {
        let (dashes, radius) = PATTERNS[position / COLOURS.len()];
        Self {
            colour: COLOURS[position % COLOURS.len()],
            dashes,
            radius,
        }
    }

    fn write_line(
        &self,
        svg: &mut impl Write,
        points: impl Iterator<Item = (f64, f64)>,
    ) -> fmt::Result {
        let Self { colour, dashes, .. } = self;
        let points = points.format_with(" ", |(x, y), f| f(&format_args!("{x:.1},{y:.1}")));
        writeln!(
            svg,
            r#"<polyline fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}" points="{points}"/>"#
        )
    }

    fn write_dot(&self, svg: &mut impl Write, (x, y): (f64, f64)) -> fmt::Result {
        let Self { colour, radius, .. } = self;
        writeln!(
            svg,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{colour}" fill-opacity="0.75"/>"#
        )
    }

    /// Its sample in the legend, which is 28 wide.
    fn write_sample(&self, svg: &mut impl Write, mark: Mark, (x, y): (f64, f64)) -> fmt::Result {
        let (colour, size) = (self.colour, 2.0 * self.radius + 2.0);
        let corner = match mark {
            Mark::Line => return self.write_line(svg, [(x, y), (x + 28.0, y)].into_iter()),
            Mark::Dots => size,
            Mark::Bars => 0.0,
        };
        let (x, y) = (x + 26.0 - size, y - size / 2.0);
        writeln!(
            svg,
            r#"<rect x="{x}" y="{y}" width="{size}" height="{size}" rx="{corner}" fill="{colour}"/>"#
        )
    }
}

struct Canvas<'a> {
    plot: &'a Plot,
    left: f64,
    x: Axis,
    y: Axis,
}

impl Canvas<'_> {
    fn across(&self, x: f64) -> f64 {
        self.left + self.x.fraction(x) * (RIGHT - self.left)
    }

    fn down(&self, y: f64) -> f64 {
        BOTTOM - self.y.fraction(y) * (BOTTOM - TOP)
    }

    fn at(&self, &(x, y): &(f64, f64)) -> (f64, f64) {
        (self.across(x), self.down(y))
    }

    fn write(&self, svg: &mut impl Write) -> fmt::Result {
        let legend = self.legend();
        let height = legend.last().map_or(BOTTOM + 2.0 * LINE, |&(_, (_, y))| y) + LINE;
        let title = text(&self.plot.title);
        writeln!(
            svg,
            r#"<svg{NAMESPACE} width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="sans-serif" font-size="14">"#
        )?;
        writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(
            svg,
            r#"<text x="{}" y="28" font-size="17">{title}</text>"#,
            self.left
        )?;
        self.write_axes(svg)?;
        // The first series is drawn last, on top.
        for (position, series) in self.plot.series.iter().enumerate().rev() {
            self.write_series(svg, series, &Style::of(position))?;
        }
        for (position, (x, y)) in legend {
            let series = &self.plot.series[position];
            let style = Style::of(position);
            style.write_sample(svg, series.mark, (x, y))?;
            if series.mark == Mark::Line && self.runs(series).iter().any(|run| run.len() == 1) {
                style.write_dot(svg, (x + 14.0, y))?;
            }
            writeln!(
                svg,
                r#"<text x="{}" y="{}">{}</text>"#,
                x + 34.0,
                y + 5.0,
                text(&series.name)
            )?;
        }
        writeln!(svg, "</svg>")
    }

    /// The position of each series that has a name and points, and where its entry begins.
    fn legend(&self) -> Vec<(usize, (f64, f64))> {
        let (mut x, mut y) = (self.left, BOTTOM + 3.3 * LINE);
        let named = self
            .plot
            .series
            .iter()
            .enumerate()
            .filter(|(_, series)| !series.name.is_empty() && !series.points.is_empty());
        let entries = named.map(|(position, series)| {
            let width = 54.0 + CHAR * series.name.chars().count() as f64;
            if x > self.left && x + width > WIDTH {
                (x, y) = (self.left, y + LINE);
            }
            x += width;
            (position, (x - width, y))
        });
        entries.collect()
    }

    fn write_axes(&self, svg: &mut impl Write) -> fmt::Result {
        let left = self.left;
        let ticks = self.x.ticks();
        let needed: usize = ticks.iter().map(|(_, label)| label.len() + 2).sum();
        // Long labels would run into each other.
        let stride = (needed as f64 * CHAR / (RIGHT - left)) as usize + 1;
        for (value, label) in ticks.into_iter().step_by(stride) {
            let (x, y) = (self.across(value), BOTTOM + 20.0);
            writeln!(
                svg,
                r#"<path d="M{x:.1} {TOP}V{BOTTOM}" stroke="gainsboro"/><text x="{x:.1}" y="{y}" text-anchor="middle">{label}</text>"#
            )?;
        }
        for (value, label) in self.y.ticks() {
            let (x, y) = (left - 8.0, self.down(value));
            writeln!(
                svg,
                r#"<path d="M{left} {y:.1}H{RIGHT}" stroke="gainsboro"/><text x="{x}" y="{y:.1}" dy="5" text-anchor="end">{label}</text>"#
            )?;
        }
        writeln!(
            svg,
            r#"<path d="M{left} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="black"/>"#
        )?;
        let note = if self.plot.scale == Scale::Log {
            " (log scale)"
        } else {
            ""
        };
        let (x_label, y_label) = (text(&self.plot.x_label), text(&self.plot.y_label));
        let (x, y) = (left.midpoint(RIGHT), BOTTOM + 2.0 * LINE);
        writeln!(
            svg,
            r#"<text x="{x}" y="{y}" text-anchor="middle">{x_label}{note}</text>"#
        )?;
        let y = TOP.midpoint(BOTTOM);
        writeln!(
            svg,
            r#"<text transform="translate({LINE} {y}) rotate(-90)" text-anchor="middle">{y_label}{note}</text>"#
        )
    }

    /// The points from left to right, cut where one cannot be drawn.
    fn runs(&self, series: &Series) -> Vec<Vec<(f64, f64)>> {
        let mut points = series.points.clone();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs = points.split(|&point| !self.plot.can_draw(point));
        runs.map(<[_]>::to_vec).collect()
    }

    fn write_series(&self, svg: &mut impl Write, series: &Series, style: &Style) -> fmt::Result {
        for run in self.runs(series) {
            match series.mark {
                Mark::Line if run.len() > 1 => {
                    style.write_line(svg, run.iter().map(|point| self.at(point)))?
                }
                // A line of one point would not show.
                Mark::Line | Mark::Dots => run
                    .iter()
                    .try_for_each(|point| style.write_dot(svg, self.at(point)))?,
                Mark::Bars => run
                    .iter()
                    .try_for_each(|point| self.write_bar(svg, point, style))?,
            }
        }
        Ok(())
    }

    fn write_bar(&self, svg: &mut impl Write, point: &(f64, f64), style: &Style) -> fmt::Result {
        let (middle, top) = self.at(point);
        // One slow tile among thousands must still show.
        let width = (0.9 * (self.across(point.0 + 1.0) - middle)).max(1.0);
        let (x, height, colour) = (middle - width / 2.0, BOTTOM - top, style.colour);
        writeln!(
            svg,
            r#"<rect x="{x:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}"/>"#
        )
    }
}
