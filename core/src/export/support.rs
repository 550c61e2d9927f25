//! Picks the support code, and the standard headers, that some C++ needs.

use super::text::identifiers;
use std::collections::{BTreeSet, HashSet};

const SOURCE: &str = include_str!("support.hpp");

/// The view, which is a part of the interface.
pub const LIST: &str = "List";

/// Each standard header, and what is used of it.
const INCLUDES: [(&str, &[&str]); 14] = [
    ("array", &["std::array"]),
    ("cmath", &["std::sqrt", "std::log", "std::exp", "std::pow"]),
    ("cstddef", &["std::size_t"]),
    ("cstdint", &["std::uint"]),
    ("cstdio", &["std::fprintf"]),
    ("cstdlib", &["std::abort"]),
    ("initializer_list", &["std::initializer_list"]),
    ("iterator", &["std::data"]),
    ("limits", &["std::numeric_limits"]),
    ("optional", &["std::optional"]),
    ("stdexcept", &["std::domain_error"]),
    ("string_view", &["std::string_view"]),
    ("type_traits", &["std::enable_if_t"]),
    ("utility", &["std::declval"]),
];

/// The names that each piece declares, and its text.
fn pieces() -> impl Iterator<Item = (&'static str, &'static str)> {
    let pieces = SOURCE.split("\n//: ").skip(1);
    pieces.filter_map(|piece| piece.split_once('\n'))
}

/// Every name that support code declares.
pub fn names() -> impl Iterator<Item = &'static str> {
    pieces().flat_map(|(names, _)| names.split_whitespace())
}

/// The declaration of [`LIST`].
pub fn list() -> &'static str {
    let piece = pieces().find(|(names, _)| names.trim() == LIST);
    piece.expect("the support code has a list").1
}

/// The private pieces that this code needs, in order.
pub fn needed_by(code: &str) -> Vec<&'static str> {
    let mut mentioned: HashSet<_> = identifiers(code).collect();
    let mut needed = Vec::new();
    for (names, text) in Vec::from_iter(pieces()).into_iter().rev() {
        let mut names = names.split_whitespace();
        if names.any(|name| name != LIST && mentioned.contains(name)) {
            mentioned.extend(identifiers(text));
            needed.insert(0, text);
        }
    }
    needed
}

/// The standard headers that this code needs.
pub fn includes(code: &str) -> BTreeSet<&'static str> {
    let used = INCLUDES.iter();
    let used = used.filter(|(_, names)| names.iter().any(|name| code.contains(name)));
    used.map(|&(header, _)| header).collect()
}
