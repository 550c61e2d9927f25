//! What to say of a name that means nothing.

use super::{
    loader::{ItemKind, Loader, Meaning, ScopeId},
    names::{Namespace, Query},
    outside,
    problem::Problem,
};
use crate::parse::closest;
use syn::Ident;

impl Loader<'_> {
    pub fn no_crate(&self, query: Query) -> Problem {
        if query.word.starts_with(char::is_uppercase) {
            return self.not_in_scope(query);
        }
        let message = match query.word {
            "super" => "nothing is above this file: load the folder of its crate".to_owned(),
            word => format!(
                "cannot find the module `{word}`. No crate but `cyclecast` is loaded: copy what the model needs, or name its file with `#[path = \"..\"] mod {word};`"
            ),
        };
        self.mistake(query.from, query.name.span(), message)
            .doubted()
    }

    pub fn not_in_scope(&self, query: Query) -> Problem {
        let scopes = self.lexical_scopes(query.from);
        let way_out = match self.built_in.path_of_name(query.word) {
            Some(path) => format!(": add `use {path};`"),
            None => {
                let known = scopes
                    .iter()
                    .flat_map(|&scope| self.names_in(&Meaning::Module(scope)));
                let primitives = outside::PRIMITIVES
                    .iter()
                    .filter(|_| query.namespace == Namespace::Type);
                suggestion(
                    query.word,
                    known.chain(primitives.map(|&it| it.to_owned())).collect(),
                )
            }
        };
        self.missing(
            query,
            &scopes,
            format!("cannot find `{}` here{way_out}", query.word),
        )
    }

    pub fn no_member(&self, outer: &Meaning, outer_name: &Ident, query: Query) -> Problem {
        let way_out = suggestion(query.word, self.names_in(outer));
        let message = format!("cannot find `{}` in `{outer_name}`{way_out}", query.word);
        match outer {
            &Meaning::Module(module) if outer_name == "crate" && way_out.is_empty() => self
                .missing(
                    query,
                    &[module],
                    format!(
                        "{message}: if this file is one part of a crate, load the crate's folder"
                    ),
                ),
            &Meaning::Module(module) => self.missing(query, &[module], message),
            Meaning::Outside(path) => {
                let message = format!(
                    "{message}{}",
                    if way_out.is_empty() {
                        outside::offer(path)
                    } else {
                        ""
                    }
                );
                self.missing(query, &[], message).doubted()
            }
            Meaning::Item(_) | Meaning::Variant(..) => self.missing(query, &[], message),
        }
    }

    fn missing(&self, query: Query, searched: &[ScopeId], message: String) -> Problem {
        let at = |message| self.mistake(query.from, query.name.span(), message);
        match searched.iter().any(|&scope| self[scope].is_partial) {
            true => at(format!(
                "{message} (what macros write and other crates define is not loaded)"
            ))
            .doubted(),
            false => at(message),
        }
    }

    /// The names that a slip of the hand may have been meant for.
    fn names_in(&self, outer: &Meaning) -> Vec<String> {
        let scopes = match outer {
            Meaning::Outside(path) => return self.built_in.names_in(path),
            &Meaning::Module(scope) => vec![scope],
            Meaning::Item(item) => self.impls_of.get(item).cloned().unwrap_or_default(),
            Meaning::Variant(..) => Vec::new(),
        };
        let mut names: Vec<_> = scopes
            .iter()
            .flat_map(|&scope| self[scope].names.keys().cloned())
            .collect();
        if let &Meaning::Item(item) = outer
            && let ItemKind::Enum(it) = &self[item].kind
        {
            names.extend(it.variants.iter().map(|variant| variant.ident.to_string()));
        }
        names
    }
}

fn suggestion(word: &str, mut known: Vec<String>) -> String {
    known.sort_unstable();
    let others = known.iter().map(String::as_str).filter(|&it| it != word);
    closest(word, others).map_or(String::new(), |meant| format!(": did you mean `{meant}`?"))
}
