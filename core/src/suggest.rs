//! Names as people type them.

use itertools::Itertools;

/// The most names that a message lists.
const MAX_LISTED: usize = 24;

/// A name without what people vary: letter case, `_`, `-` and spaces.
pub(crate) fn plain(name: &str) -> String {
    letters(name).collect()
}

/// Whether two names are the same once they are [`plain`].
pub(crate) fn are_alike(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|it| !matches!(it, '_' | '-' | ' '));
    letters.flat_map(char::to_lowercase)
}

/// What to tell someone who gave a name that is not among the known ones.
pub(crate) fn advice<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> String {
    let (given, known): (_, Vec<_>) = (plain(given), known.into_iter().collect());
    let names = || known.iter().map(AsRef::as_ref);
    let distances = names().map(|name| (strsim::osa_distance(&given, &plain(name)), name));
    let near = distances
        .filter(|&(distance, _)| distance <= given.len().div_ceil(3) && distance < given.len());
    let longer = || names().find(|name| given.len() > 2 && plain(name).contains(&given));
    match near
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
        .or_else(longer)
    {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => {
            let more = if known.len() > MAX_LISTED {
                " and more"
            } else {
                ""
            };
            format!(
                "there are {}{more}",
                names()
                    .take(MAX_LISTED)
                    .map(|name| format!("`{name}`"))
                    .join(", ")
            )
        }
    }
}
