//! A report as one web page, which loads nothing from anywhere.
//!
//! Every figure is in the markup, with users' text escaped. The script only zooms, folds and sorts,
//! so it never has to hold a number that JavaScript would round.

mod chart;
mod links;
mod listing;
mod prose;
mod table;

use super::{Report, Section, plot::NAMESPACE};
use html_escape::encode_text as text;
use links::Links;
use prose::prose;
use std::fmt::{self, Write};

impl Report {
    /// What every page starts with.
    pub const OPENING: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#;

    /// The report as an HTML page, with charts that zoom, tables that sort, and places that link.
    ///
    /// ```
    /// use cyclecast::report::Report;
    ///
    /// assert!(Report::new("a < b").html().contains("<h1>a &lt; b</h1>"));
    /// ```
    pub fn html(&self) -> String {
        fmt::from_fn(|page| self.write_page(page)).to_string()
    }

    fn write_page(&self, page: &mut impl Write) -> fmt::Result {
        let (title, style) = (text(&self.title), include_str!("page.css"));
        writeln!(
            page,
            "{}\n<title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>",
            Self::OPENING
        )?;
        if let Some(verdict) = &self.verdict {
            writeln!(page, "<p class=\"verdict\">{}</p>", prose(verdict))?;
        }
        write_terms(page, "origin", &self.origin)?;
        let mut links = Links::of(self);
        for section in &self.sections {
            write_section(page, section, &mut links)?;
        }
        writeln!(
            page,
            "<script>\n{}</script>\n</html>",
            include_str!("page.js")
        )
    }
}

fn write_section(page: &mut impl Write, section: &Section, links: &mut Links) -> fmt::Result {
    match section {
        Section::Note(note) => writeln!(page, "<p>{}</p>", prose(note)),
        Section::Terms(terms) => write_terms(page, "terms", terms),
        Section::Table(table) => table::write(page, table, links),
        Section::Listing(table) => listing::write_section(page, table, links),
        Section::Chart(chart) => chart::write(page, chart, links),
        Section::Diff(diff) => write_diff(page, diff),
        Section::Plot(plot) => match plot.svg() {
            Ok(svg) => writeln!(
                page,
                "<figure class=\"plot\">{}</figure>",
                svg.replacen(NAMESPACE, "", 1)
            ),
            Err(error) => writeln!(page, "<p>{}</p>", text(&error.to_string())),
        },
        Section::Folded(summary, sections) => {
            writeln!(page, "<details><summary>{}</summary>", prose(summary))?;
            sections
                .iter()
                .try_for_each(|section| write_section(page, section, links))?;
            writeln!(page, "</details>")
        }
    }
}

fn write_terms(page: &mut impl Write, class: &str, terms: &[(String, String)]) -> fmt::Result {
    if terms.is_empty() {
        return Ok(());
    }
    write!(page, "<dl class=\"{class}\">")?;
    for (name, meaning) in terms {
        write!(page, "<dt>{}</dt><dd>{}</dd>", text(name), prose(meaning))?;
    }
    writeln!(page, "</dl>")
}

fn write_diff(page: &mut impl Write, diff: &str) -> fmt::Result {
    page.write_str("<h2>The diff</h2><pre class=\"diff\">")?;
    for line in diff.lines() {
        let tag = match line.chars().next() {
            _ if line.starts_with("--- a/") || line.starts_with("+++ b/") => "b",
            Some('+') => "ins",
            Some('-') => "del",
            _ => "span",
        };
        writeln!(page, "<{tag}>{}</{tag}>", text(line))?;
    }
    writeln!(page, "</pre>")
}
