//! A loop tree on a page: each level is a box under its parent, as wide as its share of the cost.

use super::links::Links;
use crate::{
    Amount,
    report::{self, Cell, Chart, Kind},
};
use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use itertools::Itertools;
use std::fmt::{self, Write};

type Tree = report::Tree<Amount>;

/// A level with less of the total is too thin to see or click. The caption counts such levels.
const MIN_SHARE: f64 = 1e-5;

/// The class of a kind's boxes, and its name in the key.
fn style(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Function => ("function", "function"),
        Kind::Block => ("block", "block or context"),
        Kind::Loop => ("loop", "loop"),
        Kind::Site => ("site", "cost"),
    }
}

struct Painter<'a> {
    chart: &'a Chart,
    marked: Option<&'a Tree>,
    links: &'a Links<'a>,
}

pub(super) fn write(page: &mut impl Write, chart: &Chart, links: &Links) -> fmt::Result {
    let marked = chart
        .marked
        .as_ref()
        .and_then(|(at, _)| chart.tree.walk().nth(*at));
    let painter = Painter {
        chart,
        marked: marked.map(|(_, level)| level),
        links,
    };
    if let Some(title) = &chart.title {
        writeln!(page, "<h2>{}</h2>", text(title))?;
    }
    page.write_str("<figure class=\"icicle\">")?;
    painter.write_level(page, &chart.tree, chart.full_width)?;
    painter.write_caption(page)?;
    writeln!(page, "</figure>")
}

impl Painter<'_> {
    fn is_drawn(&self, level: &Tree) -> bool {
        level.inclusive.as_f64() > MIN_SHARE * self.chart.tree.inclusive.as_f64()
    }

    fn hint(&self, level: &Tree) -> String {
        let Chart { tree, unit, .. } = self.chart;
        let share = Cell::share(level.inclusive, tree.inclusive);
        let cost = format!(
            "{}: {} {unit} ({share})",
            level.name,
            Cell::from(level.inclusive)
        );
        let trips = level
            .trips()
            .map(|trips| format!("{} trips", (trips * 100.0).round() / 100.0));
        [Some(cost), trips, level.note.clone()]
            .into_iter()
            .flatten()
            .join(", ")
    }

    fn write_level(&self, page: &mut impl Write, level: &Tree, parent: Amount) -> fmt::Result {
        if !self.is_drawn(level) {
            return Ok(());
        }
        let width = level.inclusive.as_f64() / parent.as_f64() * 100.0;
        let (class, _) = style(level.kind);
        let is_marked = self
            .marked
            .is_some_and(|marked| std::ptr::eq(marked, level));
        let mark = if is_marked { " marked" } else { "" };
        write!(page, "<div class=\"level\" style=\"width:{width:.4}%\">")?;
        write!(
            page,
            "<button class=\"{class}{mark}\" title=\"{}\"",
            attribute(&self.hint(level))
        )?;
        if let Some(place) = &level.place {
            write!(page, " data-place=\"{}\"", attribute(&place.to_string()))?;
            if let Some(id) = self.links.target(place) {
                write!(page, " data-row=\"at{id}\"")?;
            }
        }
        write!(
            page,
            ">{}</button><div class=\"inside\">",
            text(&level.name)
        )?;
        for child in &level.children {
            self.write_level(page, child, level.inclusive)?;
        }
        page.write_str("</div></div>")
    }

    fn write_caption(&self, page: &mut impl Write) -> fmt::Result {
        let levels = || self.chart.tree.walk().map(|(_, level)| level);
        page.write_str("<figcaption><output></output><span class=\"key\">")?;
        let kinds = levels()
            .filter(|level| self.is_drawn(level))
            .map(|level| style(level.kind));
        let marked = self
            .chart
            .marked
            .iter()
            .filter(|_| self.marked.is_some_and(|it| self.is_drawn(it)));
        let mut key: Vec<(&str, &str)> = kinds.unique().collect();
        key.extend(marked.map(|(_, why)| ("marked", why.as_str())));
        for (class, name) in key {
            write!(page, "<span><i class=\"{class}\"></i>{}</span>", text(name))?;
        }
        write!(
            page,
            "</span> Width is {}. Click a box to zoom in, and one above it to zoom out.",
            text(&self.chart.unit)
        )?;
        let thin = levels().filter(|level| level.inclusive.as_f64() > 0.0 && !self.is_drawn(level));
        if let count @ 1.. = thin.count() {
            write!(page, " Levels too thin to draw: {count}.")?;
        }
        page.write_str("</figcaption>")
    }
}
