//! The kinds of file that commands write, and how to tell that an existing file is of one.

use cyclecast::export::CppHeader;
use std::path::Path;

/// What an output holds. It replaces only a file of the same kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Page,
    Svg,
    Timeline,
    Diff,
    Csv,
    Folded,
    Baseline,
    Sarif,
    Cpp,
}

impl Kind {
    /// Those whose first bytes no other text has by chance.
    const DISTINCT: [Self; 5] = [Self::Page, Self::Svg, Self::Timeline, Self::Diff, Self::Csv];

    /// What a message calls it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Page => "an HTML page",
            Self::Svg => "an SVG image",
            Self::Timeline => "a timeline",
            Self::Diff => "a diff",
            Self::Csv => "a CSV table",
            Self::Folded => "a list of folded stacks",
            Self::Baseline => "a baseline",
            Self::Sarif => "a SARIF log",
            Self::Cpp => "a header that cyclecast wrote",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Page => &["html", "htm"],
            Self::Svg => &["svg"],
            Self::Timeline | Self::Baseline => &["json"],
            Self::Sarif => &["sarif"],
            Self::Diff => &["diff", "patch"],
            Self::Csv => &["csv"],
            Self::Folded => &["folded", "collapsed"],
            // Any other header is someone's own work.
            Self::Cpp => &[],
        }
    }

    fn begins(self, text: &str) -> bool {
        let first_line = text.lines().next().unwrap_or_default();
        match self {
            Self::Page => text.starts_with("<!doctype html") || text.starts_with("<html"),
            Self::Svg => {
                text.starts_with("<svg") || text.starts_with("<?xml") && text.contains("<svg")
            }
            Self::Timeline => text.starts_with('{') && text.contains("\"traceevents\""),
            Self::Diff => text.starts_with("--- a/") || text.starts_with("diff --git "),
            Self::Csv => first_line.contains(',') && first_line.split(',').all(is_heading),
            Self::Folded => text.lines().take(2).all(is_stack),
            Self::Baseline => text.starts_with('{') && text.contains("\"hazards\""),
            Self::Sarif => text.starts_with('{') && text.contains("sarif-"),
            Self::Cpp => text.starts_with(&CppHeader::OPENING.to_lowercase()),
        }
    }

    /// Whether a file with this name and these first bytes is of this kind, or empty.
    ///
    /// Its contents decide. Its name does only for text that is nothing in particular.
    pub(super) fn matches(self, path: &Path, start: &[u8]) -> bool {
        let text = String::from_utf8_lossy(start).to_lowercase();
        let text = text.trim_start_matches('\u{feff}').trim_start();
        if text.is_empty() || self.begins(text) {
            return true;
        }
        let is_other = Self::DISTINCT.iter().any(|kind| kind.begins(text));
        let is_json = text.starts_with(['{', '[']);
        let is_binary = start.contains(&0);
        let extension = path.extension().unwrap_or_default();
        let mut own = self.extensions().iter();
        !(is_other || is_json || is_binary) && own.any(|own| extension.eq_ignore_ascii_case(own))
    }
}

/// The name of a column, as commands write them.
fn is_heading(cell: &str) -> bool {
    let is_plain = |sign: char| sign.is_alphanumeric() || "_. []".contains(sign);
    cell.chars().all(is_plain) && !cell.starts_with(' ')
}

/// Frames and a count, as in `main;copy 12`. A line of a trace also ends in a number, after `@`.
fn is_stack(line: &str) -> bool {
    line.rsplit_once(' ').is_some_and(|(stack, count)| {
        let is_one_frame = stack.starts_with(char::is_alphabetic) && !stack.contains(' ');
        count.parse::<f64>().is_ok()
            && (stack.contains(';') || is_one_frame)
            && !stack.ends_with('@')
    })
}
