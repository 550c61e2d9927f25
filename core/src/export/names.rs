//! Turns Rust's names into ones that C++ takes, and keeps them apart.

use super::{support, text::is_in_name};
use itertools::Itertools;
use std::{collections::HashSet, sync::LazyLock};

/// C++'s keywords, and the macros of its standard headers.
static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("reserved.txt").lines();
    let lines = lines.filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});

/// The namespace of what callers do not name.
pub const DETAIL: &str = "detail";

/// Whether C++ takes this as a name, and keeps it for no one else.
pub fn is_free(name: &str) -> bool {
    let starts_well = name.starts_with(|sign: char| !sign.is_ascii_digit());
    starts_well && name.chars().all(is_in_name) && legal(name) == name
}

/// The nearest name that C++ takes.
fn legal(name: &str) -> String {
    let name = name.replace("r#", "");
    let signs = name.chars().map(|it| if is_in_name(it) { it } else { '_' });
    // The compiler owns names with two underscores, or with one before a capital.
    let name = String::from_iter(signs.dedup_by(|&a, &b| a == '_' && b == '_'));
    let name = match name.strip_prefix('_') {
        Some(rest) if rest.is_empty() || rest.starts_with(char::is_uppercase) => rest,
        _ => &name,
    };
    match name.chars().next() {
        None => "value".to_owned(),
        Some(first) if first.is_ascii_digit() => format!("_{name}"),
        Some(_) if RESERVED.contains(name) => format!("{name}_"),
        Some(_) => name.to_owned(),
    }
}

/// The names that are taken in one place.
#[derive(Clone, Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// One in which generated code mentions the support code.
    pub fn with_support() -> Self {
        Self(support::names().chain([DETAIL]).map(String::from).collect())
    }

    /// Takes the free name that is nearest to this one.
    pub fn take(&mut self, wish: &str) -> String {
        self.take_outside(wish, &Self::default())
    }

    /// The same, for a name that must hide none in another scope.
    pub fn take_outside(&mut self, wish: &str, outer: &Self) -> String {
        let first = legal(wish);
        let stem = first.trim_end_matches('_');
        let others = (2..).map(|number| legal(&format!("{stem}_{number}")));
        let name = std::iter::once(first.clone())
            .chain(others)
            .find(|name| !self.0.contains(name) && !outer.0.contains(name))
            .expect("there is no end of names");
        self.0.insert(name.clone());
        name
    }

    /// Gives a name up, at the end of its block.
    pub fn release(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Whether a name is taken.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&legal(name))
    }
}
