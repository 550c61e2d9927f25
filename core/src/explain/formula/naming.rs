//! Gives names to the long parts of a formula that occur more than once.

use super::{
    Formula,
    print::{Binding, Text},
};

/// A shorter atom is never named.
const MIN_NAMED: usize = 14;
/// The same for one with a loop's index in it, whose name the reader must expand in its place.
const MIN_NAMED_IN_LOOP: usize = 100;
/// The characters that a name must save, which is about what its line takes.
const MIN_SAVED: usize = 24;
/// Stands on both sides of an atom's number, until it is known how often that occurs.
const MARK: char = '\0';

/// What is no sum or product.
pub(super) struct Atom {
    pub text: Text,
    /// A bit for each loop index in it.
    pub indices: u64,
    /// What the model calls it.
    pub name: Option<String>,
}

impl Atom {
    /// Whether it is 0 or 1: a condition, or the lesser of 1 and something.
    pub fn is_flag(&self) -> bool {
        let Text(text, binding) = &self.text;
        let least = text
            .strip_prefix("min(")
            .is_some_and(|rest| rest.starts_with("1, ") || rest.ends_with(", 1)"));
        *binding == Binding::Tight && (least || text.starts_with('['))
    }

    /// Whether it is long enough for a name.
    pub fn may_be_named(&self) -> bool {
        match self.indices {
            0 => self.text.0.len() >= MIN_NAMED || self.text.0.contains(MARK),
            _ => self.text.0.len() >= MIN_NAMED_IN_LOOP,
        }
    }

    /// What to write for the atom of this number.
    pub fn mention(&self, number: usize) -> Text {
        if self.may_be_named() {
            // It binds as its text does, in case that is written out after all.
            Text(format!("{MARK}{number}{MARK}"), self.text.1)
        } else {
            self.text.clone()
        }
    }
}

fn mentions(text: &str) -> impl Iterator<Item = usize> {
    text.split(MARK)
        .skip(1)
        .step_by(2)
        .filter_map(|atom| atom.parse().ok())
}

/// Puts what is written for each atom, and may be a name, in the place of its number.
fn expanded(text: &str, written: &[(String, bool)]) -> String {
    let mut whole = String::new();
    let mut pieces = text.split(MARK);
    whole.extend(pieces.next());
    while let (Some(Ok(atom)), Some(mut after)) =
        (pieces.next().map(str::parse::<usize>), pieces.next())
    {
        // A name needs no brackets, but those of a call stay.
        let is_bracketed = whole
            .strip_suffix('(')
            .is_some_and(|before| !before.ends_with(|it: char| it.is_alphanumeric() || it == '_'));
        if let (true, Some(rest)) = (written[atom].1 && is_bracketed, after.strip_prefix(')')) {
            whole.pop();
            after = rest;
        }
        whole.extend([&written[atom].0, after]);
    }
    whole
}

/// Names the long atoms that occur more than once, and writes out the others.
pub(super) fn formula(
    expression: &str,
    atoms: &[Atom],
    mut name: impl FnMut(&Atom) -> String,
) -> Formula {
    let mut uses = vec![0_usize; atoms.len()];
    mentions(expression).for_each(|atom| uses[atom] += 1);
    for (number, atom) in atoms.iter().enumerate().rev() {
        if uses[number] > 0 {
            mentions(&atom.text.0).for_each(|inner| uses[inner] += 1);
        }
    }
    let (mut written, mut definitions) = (Vec::new(), Vec::new());
    for (atom, &count) in atoms.iter().zip(&uses) {
        let text = if count > 0 {
            expanded(&atom.text.0, &written)
        } else {
            String::new()
        };
        let name = (count.saturating_sub(1) * text.len() > MIN_SAVED).then(|| name(atom));
        definitions.extend(name.clone().map(|name| (name, text.clone())));
        written.push(name.map_or((text, false), |name| (name, true)));
    }
    Formula {
        expression: expanded(expression, &written),
        definitions,
    }
}
