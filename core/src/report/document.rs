//! A whole report, which reads the same as text and as a page.

use super::{Plot, Table, Tree};
use crate::Amount;
use std::fmt;

/// A title and its sections. It displays as text.
///
/// ```
/// use cyclecast::report::Report;
///
/// let report = Report::new("gemm").note("Predicted, not measured.");
/// assert_eq!(report.to_string(), "gemm\n\nPredicted, not measured.\n");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// What was analysed, and which view of it this is.
    pub title: String,
    /// The answer in a sentence or two, unless the title is that.
    pub verdict: Option<String>,
    /// What it was made from, as names and values: the command, files, arguments and target.
    pub origin: Vec<(String, String)>,
    /// The parts, in reading order.
    pub sections: Vec<Section>,
}

/// One part of a [`Report`].
#[derive(Clone, Debug, PartialEq)]
pub enum Section {
    /// Lines of text.
    Note(String),
    /// A table.
    Table(Table),
    /// A loop tree to draw as a chart. Text leaves it out.
    Chart(Chart),
    /// A plot. Text leaves it out.
    Plot(Plot),
    /// Names, each with what it means.
    Terms(Vec<(String, String)>),
    /// A line of summary, and sections that a page shows only when that is clicked. Text has all.
    Folded(String, Vec<Section>),
    /// A unified diff.
    Diff(String),
    /// Source or assembly, a row for each line, with its costs. Text leaves it out.
    Listing(Table),
}

/// A loop tree, drawn as boxes that are as wide as their cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// The levels.
    pub tree: Tree<Amount>,
    /// What their costs count, such as `cycles`.
    pub unit: String,
    /// A heading above the chart.
    pub title: Option<String>,
    /// The level to highlight, by its position in [`Tree::walk`], and what the key calls it.
    pub marked: Option<(usize, String)>,
    /// The cost that fills the width. Give two charts the same one to draw them to one scale.
    pub full_width: Amount,
}

impl Chart {
    /// A chart that the tree fills.
    pub fn new<C: Copy + Default + Into<Amount>>(tree: Tree<C>, unit: impl Into<String>) -> Self {
        let tree = tree.into_amounts();
        Self {
            full_width: tree.inclusive,
            tree,
            unit: unit.into(),
            title: None,
            marked: None,
        }
    }
}

impl Report {
    /// A report with no sections.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            verdict: None,
            origin: Vec::new(),
            sections: Vec::new(),
        }
    }

    /// Sets the answer, which comes right after the title.
    #[must_use]
    pub fn verdict(mut self, text: impl Into<String>) -> Self {
        self.verdict = Some(text.into());
        self
    }

    /// Adds one thing that the report was made from, unless its value is empty.
    #[must_use]
    pub fn made_from(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let value = value.into().replace(char::is_control, " ");
        self.origin
            .extend((!value.is_empty()).then(|| (name.into(), value)));
        self
    }

    /// Appends what a name means, to the list of those just before it.
    #[must_use]
    pub fn term(mut self, name: impl Into<String>, meaning: impl Into<String>) -> Self {
        let term = (name.into(), meaning.into());
        match self.sections.last_mut() {
            Some(Section::Terms(terms)) => terms.push(term),
            _ => self.sections.push(Section::Terms(vec![term])),
        }
        self
    }

    /// Appends the sections of another report, folded under its title.
    #[must_use]
    pub fn folded(self, part: Self) -> Self {
        self.with(Section::Folded(part.title, part.sections))
    }

    /// Appends a chart.
    #[must_use]
    pub fn chart(self, chart: Chart) -> Self {
        self.with(Section::Chart(chart))
    }

    /// Appends a plot.
    #[must_use]
    pub fn plot(self, plot: Plot) -> Self {
        self.with(Section::Plot(plot))
    }

    /// Appends a section.
    #[must_use]
    pub fn with(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// Appends lines of text.
    #[must_use]
    pub fn note(self, text: impl Into<String>) -> Self {
        self.with(Section::Note(text.into()))
    }

    /// Appends a table.
    #[must_use]
    pub fn table(self, table: Table) -> Self {
        self.with(Section::Table(table))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        if let Some(verdict) = &self.verdict {
            writeln!(f, "{verdict}")?;
        }
        for (name, value) in &self.origin {
            writeln!(f, "  {name}: {value}")?;
        }
        self.sections
            .iter()
            .try_for_each(|section| section.write_text(f))
    }
}

impl Section {
    fn write_text(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) => writeln!(f, "\n{text}"),
            Self::Table(table) => write!(f, "\n{table}"),
            Self::Terms(terms) => {
                writeln!(f)?;
                terms
                    .iter()
                    .try_for_each(|(name, meaning)| writeln!(f, "{name}: {meaning}"))
            }
            Self::Folded(summary, sections) => {
                writeln!(f, "\n{summary}")?;
                sections
                    .iter()
                    .try_for_each(|section| section.write_text(f))
            }
            Self::Diff(diff) => write!(f, "\n{diff}"),
            Self::Chart(_) | Self::Plot(_) | Self::Listing(_) => Ok(()),
        }
    }
}
