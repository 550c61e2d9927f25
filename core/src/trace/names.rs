//! Names for people to read. No count depends on them.

use super::site::VERTEX_MARK;
use crate::report::short_name;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The most characters that a short label keeps.
const MAX_SHORT_CHARS: usize = 40;

/// Whether labels are shown as the trace prints them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Names {
    /// Without the prefix, namespace and type arguments that the compiler adds.
    #[default]
    Short,
    /// As printed.
    Full,
}

impl Names {
    /// A label in this form.
    ///
    /// ```
    /// use cyclecast::trace::Names;
    ///
    /// assert_eq!(Names::Short.label("__runCodelet_popnn__MaxPooling___half"), "MaxPooling");
    /// assert_eq!(Names::Short.label("KyLoop_half_half_true_8_false"), "KyLoop");
    /// ```
    pub fn label(self, label: &str) -> String {
        match self {
            Self::Full => label.to_owned(),
            Self::Short => shorten(label),
        }
    }

    /// A label as a report shows it. A C++ symbol is demangled, which a `#[label]` of a model is not.
    pub(super) fn shown(self, label: &str, offset: u64) -> String {
        match offset {
            _ if !self.demangles(label) => self.place(label, offset),
            0 => short_name(label),
            _ => format!("{}+{offset}", short_name(label)),
        }
    }

    pub(super) fn demangles(self, label: &str) -> bool {
        self == Self::Short && label.starts_with("_Z")
    }

    /// `label`, or `label+offset`.
    pub(super) fn place(self, label: &str, offset: u64) -> String {
        match offset {
            0 => self.label(label),
            _ => format!("{}+{offset}", self.label(label)),
        }
    }
}

fn shorten(label: &str) -> String {
    let mut name = label;
    if let Some((_, vertex)) = label.split_once(VERTEX_MARK) {
        let path = vertex.split("___").next().unwrap_or(vertex);
        name = path.rsplit("__").next().unwrap_or(path);
    }
    // Type arguments are a run of such words, from a type to the end.
    let is_type = |word: &str| {
        matches!(
            word,
            "half" | "float" | "quarter" | "int" | "unsigned" | "short" | "bool"
        )
    };
    let is_value = |word: &str| {
        matches!(word, "true" | "false") || word.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut rest = name;
    while let Some((before, word)) = rest
        .rsplit_once('_')
        .filter(|&(_, word)| is_type(word) || is_value(word))
    {
        rest = before;
        if is_type(word) {
            name = rest;
        }
    }
    let name = if name.is_empty() { label } else { name };
    match name.char_indices().nth(MAX_SHORT_CHARS) {
        Some((cut, _)) => format!("{}…", &name[..cut]),
        None => name.to_owned(),
    }
}

/// A full and a short name for each label, offset and address. No two loops share either.
pub(super) fn of_loops(heads: &[(&str, u64, u64)]) -> Vec<(Arc<str>, Arc<str>)> {
    let all = |names: Names| {
        heads
            .iter()
            .map(|&(label, offset, _)| names.place(label, offset))
            .collect_vec()
    };
    let (mut full, mut short) = (all(Names::Full), all(Names::Short));
    rename_shared(&mut full, |index, name| {
        format!("{name}@{:#x}", heads[index].2)
    });
    // A function that is called from two places has its loops twice, at the same addresses.
    let mut seen = FxHashMap::default();
    rename_shared(&mut full, |_, name| {
        format!(
            "{name}#{}",
            seen.entry(name.to_owned())
                .and_modify(|count| *count += 1)
                .or_insert(1)
        )
    });
    rename_shared(&mut short, |index, _| full[index].clone());
    full.into_iter()
        .zip(short)
        .map(|(full, short)| (full.into(), short.into()))
        .collect()
}

fn rename_shared(names: &mut [String], mut rename: impl FnMut(usize, &str) -> String) {
    let uses = names.iter().cloned().counts();
    for (index, name) in names.iter_mut().enumerate() {
        if uses[name] > 1 {
            *name = rename(index, name);
        }
    }
}

/// `supervisor`, or `worker 3`.
pub(super) fn of_context(context: u8) -> String {
    match context {
        0 => "supervisor".to_owned(),
        worker => format!("worker {worker}"),
    }
}
