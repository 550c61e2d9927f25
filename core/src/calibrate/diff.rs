//! New costs as a unified diff.

use super::{
    Sources,
    sources::family,
    unknown::{Extent, Notation, Position, Rewrite, Role, Unknown},
};
use crate::Model;
use diffy::{HunkRange, Line};
use itertools::Itertools;
use std::{fmt::Write, ops::Range};

/// A change to the source.
pub struct Edit {
    pub extent: Extent,
    /// What the compiler saw there.
    pub text: String,
    pub change: Change,
}

pub enum Change {
    /// Another number, with the suffix of the old one.
    Number(String),
    Text(String),
    /// What goes before and after the old text, which becomes an operand.
    Around(String, String),
}

/// The value and the suffix of a literal.
fn literal(text: &str) -> Option<(f64, &str)> {
    let mut suffixes = ["u8", "u16", "u32", "u64", "usize", "f64"].into_iter();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| text.starts_with(prefix));
    let bare = suffixes.find_map(|suffix| {
        text.strip_suffix(suffix)
            .filter(|_| suffix != "f64" || radix.is_none())
    });
    let digits = bare.unwrap_or(text).trim_end_matches('_');
    let plain = digits.replace('_', "");
    let value = match radix {
        Some((prefix, radix)) => u64::from_str_radix(&plain[prefix.len()..], radix).ok()? as f64,
        None => plain
            .parse()
            .ok()
            .filter(|_| text.starts_with(|c: char| c == '-' || c.is_ascii_digit()))?,
    };
    Some((value, &text[digits.len()..]))
}

/// The most that a literal with this text can be.
pub fn suffix_max(text: &str) -> u64 {
    let narrow = [
        ("u8", u8::MAX.into()),
        ("u16", u16::MAX.into()),
        ("u32", u32::MAX.into()),
    ];
    narrow
        .into_iter()
        .find(|(suffix, _)| text.ends_with(suffix))
        .map_or(u64::MAX, |(_, max)| max)
}

/// Whether some text needs no parentheses beside an operator.
pub fn is_operand(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || "_.".contains(c))
}

impl Edit {
    pub fn before(extent: &Extent, text: &str) -> Self {
        Self::insertion(
            Extent {
                end: extent.start,
                ..extent.clone()
            },
            text,
        )
    }

    pub fn after(extent: &Extent, text: &str) -> Self {
        Self::insertion(
            Extent {
                start: extent.end,
                ..extent.clone()
            },
            text,
        )
    }

    fn insertion(extent: Extent, text: &str) -> Self {
        Self {
            extent,
            text: String::new(),
            change: Change::Text(text.to_owned()),
        }
    }

    /// What replaces some text, if that is what the compiler saw.
    fn apply(&self, old: &str) -> Option<String> {
        let is_same = match (literal(old), literal(&self.text)) {
            (Some((found, _)), Some((seen, _))) => found == seen,
            // Text on several lines is joined up, without its comments.
            _ => old.contains('\n') || old.replace(' ', "") == self.text.replace(' ', ""),
        };
        is_same.then(|| match &self.change {
            Change::Number(number) => {
                let suffix = literal(old).map_or("", |(_, suffix)| suffix);
                let is_integer = !number.contains(['.', 'e']);
                format!(
                    "{number}{}",
                    if is_integer || suffix.ends_with("f64") {
                        suffix
                    } else {
                        ""
                    }
                )
            }
            Change::Text(text) => text.clone(),
            Change::Around(before, after) if is_operand(old) => format!("{before}{old}{after}"),
            Change::Around(before, after) => format!("{before}({old}){after}"),
        })
    }
}

impl Unknown {
    /// What gives it a value in the source, if it is written there.
    pub fn edit(&self, new: Rewrite) -> Option<Edit> {
        let number = match self.is_whole() {
            true => new.value().to_string(),
            false => format!("{:?}", new.value()),
        };
        let around = |before: String, after: String| Change::Around(before, after);
        let change = match (&self.notation, new) {
            (Notation::Convertible(None), _) => Change::Text(number),
            (Notation::Convertible(Some(operand)), _) if is_operand(operand) => {
                Change::Text(format!("{number} * {operand} as f64"))
            }
            (Notation::Convertible(Some(operand)), _) => {
                Change::Text(format!("{number} * ({operand}) as f64"))
            }
            (_, Rewrite::Scale(1, below @ 2..)) => around(String::new(), format!(" / {below}")),
            (_, Rewrite::Scale(above, below @ 2..)) => {
                around(String::new(), format!(" * {above} / {below}"))
            }
            _ if matches!(self.role, Role::Term | Role::Part) => Change::Number(number),
            _ => around(format!("{number} * "), String::new()),
        };
        Some(Edit {
            extent: self.extent.clone()?,
            text: self.text.clone(),
            change,
        })
    }
}

/// Whole lines of a file.
struct Region {
    lines_above: usize,
    text: String,
}

impl Region {
    /// The file, or else the bodies of its models from their second lines.
    fn all(file: &str, models: &[Model], sources: &Sources) -> Vec<Self> {
        if let Some(text) = sources.get(file) {
            return vec![Self {
                lines_above: 0,
                text: text.to_owned(),
            }];
        }
        let own = models
            .iter()
            .filter(|model| model.file == file)
            .sorted_by_key(|model| model.source_line);
        own.filter_map(|model| {
            let (_, rest) = model.source.split_once('\n')?;
            Some(Self {
                lines_above: model.source_line as usize,
                text: format!("{rest}\n"),
            })
        })
        .collect()
    }

    fn offset(&self, (line, column): Position) -> Option<usize> {
        let above = (line as usize).checked_sub(self.lines_above + 1)?;
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(above)
            .map(str::len)
            .sum();
        let characters = self.text[start..].char_indices();
        let (offset, _) = characters
            .skip_while(|&(_, c)| c == '\u{feff}')
            .nth(column as usize)?;
        Some(start + offset)
    }

    fn replacement(&self, edit: &Edit) -> Option<(Range<usize>, String)> {
        let range = self.offset(edit.extent.start)?..self.offset(edit.extent.end)?;
        Some((range.clone(), edit.apply(self.text.get(range)?)?))
    }

    /// The hunks for those edits that lie here, which are taken out of the list.
    fn hunks(&self, edits: &mut Vec<&Edit>) -> String {
        let (mut new, mut copied) = (String::new(), 0);
        edits.retain(|edit| {
            let Some((range, text)) = self
                .replacement(edit)
                .filter(|(range, _)| range.start >= copied)
            else {
                return true;
            };
            new += &self.text[copied..range.start];
            new += &text;
            copied = range.end;
            false
        });
        new += &self.text[copied..];
        let mut out = String::new();
        // The text may be a part of its file, so the hunks get their places here.
        for hunk in diffy::create_patch(&self.text, &new).hunks() {
            let place =
                |lines: HunkRange| format!("{},{}", self.lines_above + lines.start(), lines.len());
            let _ = writeln!(
                out,
                "@@ -{} +{} @@",
                place(hunk.old_range()),
                place(hunk.new_range())
            );
            for line in hunk.lines() {
                let (sign, text) = match *line {
                    Line::Context(text) => (" ", text),
                    Line::Delete(text) => ("-", text),
                    Line::Insert(text) => ("+", text),
                };
                let end = if text.ends_with('\n') {
                    ""
                } else {
                    "\n\\ No newline at end of file\n"
                };
                out.extend([sign, text, end]);
            }
        }
        out
    }
}

/// A path with no `.` or `..` in it, which `git apply` would refuse.
fn direct(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The diff, and the places whose text is not at hand.
pub fn diff(model: &Model, sources: &Sources, edits: &[Edit]) -> (String, Vec<Extent>) {
    let (models, mut diff, mut left) = (family(model), String::new(), Vec::new());
    let edits = edits.iter().sorted_by_key(|edit| &edit.extent);
    for (file, edits) in &edits.chunk_by(|edit| &*edit.extent.file) {
        let mut edits = edits.collect_vec();
        let hunks: String = Region::all(file, &models, sources)
            .iter()
            .map(|region| region.hunks(&mut edits))
            .collect();
        if !hunks.is_empty() {
            let path = direct(sources.path(file));
            let _ = write!(diff, "--- a/{path}\n+++ b/{path}\n{hunks}");
        }
        left.extend(edits.iter().map(|edit| edit.extent.clone()));
    }
    (diff, left)
}
