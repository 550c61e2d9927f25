//! Gives variables their final names.
//!
//! While a function is written, no two of its variables share a name. Here each gets the plainest name
//! that is free in its block, now that those which nothing reads have gone.

use super::statement::Statement;
use crate::export::{
    declarations::Declarations,
    names::Scope,
    text::{identifiers, renamed},
};
use std::collections::HashMap;

pub struct Renamer<'a> {
    declarations: &'a Declarations,
    scope: Scope,
    /// What each variable that has not been met yet would rather be called.
    wishes: HashMap<String, String>,
    names: HashMap<String, String>,
}

impl<'a> Renamer<'a> {
    pub fn new(
        declarations: &'a Declarations,
        scope: Scope,
        wishes: HashMap<String, String>,
    ) -> Self {
        Self {
            declarations,
            scope,
            wishes,
            names: HashMap::new(),
        }
    }

    pub fn rename(&mut self, block: &mut [Statement]) {
        let mut declared = Vec::new();
        for statement in block {
            match statement {
                Statement::Set { text, .. }
                | Statement::Other(text)
                | Statement::Return(text)
                | Statement::Fail(text) => declared.extend(self.rename_line(text)),
                Statement::If {
                    test,
                    then,
                    otherwise,
                } => {
                    self.rename_line(test);
                    self.rename(then);
                    self.rename(otherwise);
                }
                Statement::Fold { head, body, .. } => {
                    let mut names = self.rename_line(head).into_iter();
                    declared.extend(names.next());
                    self.rename(body);
                    names.for_each(|name| self.scope.release(&name));
                }
                Statement::Loop { head, body } => {
                    let indices = self.rename_line(head);
                    self.rename(body);
                    indices.iter().for_each(|name| self.scope.release(name));
                }
            }
        }
        declared.iter().for_each(|name| self.scope.release(name));
    }

    /// It gives the names that the line declares, which are those that it is the first to mention.
    fn rename_line(&mut self, line: &mut String) -> Vec<String> {
        let mut declared = Vec::new();
        for old in identifiers(line) {
            if let Some(wish) = self.wishes.remove(old) {
                let name = self.declarations.local_name(&mut self.scope, &wish);
                self.names.insert(old.to_owned(), name.clone());
                declared.push(name);
            }
        }
        *line = renamed(line, |old| self.names.get(old).map(String::as_str));
        declared
    }
}
