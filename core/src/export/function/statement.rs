//! Statements: dropping those that nothing needs, and printing the rest.

use crate::export::text::{WIDTH, identifiers, wrapped};
use std::collections::HashSet;

const INDENT: usize = 2;

pub type Block = Vec<Statement>;

pub enum Statement {
    /// Declares or assigns to the variable, and does nothing else.
    Set {
        variable: String,
        text: String,
    },
    /// Does something else.
    Other(String),
    Return(String),
    /// Returns a `Fault` with this message.
    Fail(String),
    If {
        test: String,
        then: Block,
        otherwise: Block,
    },
    Loop {
        head: String,
        body: Block,
    },
    /// Declares the variable as a call whose last argument is a lambda, with a body that cannot fail.
    Fold {
        variable: String,
        head: String,
        body: Block,
    },
}

impl Statement {
    /// An `if` with no `else`.
    pub fn when(test: String, then: Self) -> Self {
        Self::If {
            test,
            then: vec![then],
            otherwise: Vec::new(),
        }
    }

    fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If {
                then, otherwise, ..
            } => vec![then, otherwise],
            Self::Loop { body, .. } | Self::Fold { body, .. } => vec![body],
            Self::Set { .. } | Self::Other(_) | Self::Return(_) | Self::Fail(_) => Vec::new(),
        }
    }

    /// Its text, without that of its blocks.
    fn own_text(&self) -> String {
        match self {
            Self::Set { text, .. } | Self::Other(text) => format!("{text};"),
            Self::Return(value) => format!("return {value};"),
            Self::Fail(message) => format!("return Fault{{{message}}};"),
            Self::If { test, .. } => format!("if ({test})"),
            Self::Loop { head, .. } | Self::Fold { head, .. } => head.clone(),
        }
    }

    /// Whether it, or one inside it, passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || self
                .blocks()
                .into_iter()
                .flatten()
                .any(|inner| inner.any(test))
    }
}

fn add_reads(block: &[Statement], reads: &mut HashSet<String>) {
    for statement in block {
        let text = statement.own_text();
        let is_set = |name| matches!(statement, Statement::Set { variable, .. } | Statement::Fold { variable, .. } if variable == name);
        reads.extend(
            identifiers(&text)
                .filter(|name| !is_set(*name))
                .map(String::from),
        );
        statement
            .blocks()
            .into_iter()
            .for_each(|inner| add_reads(inner, reads));
    }
}

/// Drops what follows a `return` and the variables that nothing reads. It gives the names that are read.
pub fn prune(block: &mut Block) -> HashSet<String> {
    loop {
        let mut reads = HashSet::new();
        add_reads(block, &mut reads);
        if !drop_unread(block, &reads) {
            return reads;
        }
    }
}

/// Whether it dropped any.
fn drop_unread(block: &mut Block, reads: &HashSet<String>) -> bool {
    let (len, mut dropped) = (block.len(), false);
    let returns = |it: &Statement| matches!(it, Statement::Return(_) | Statement::Fail(_));
    block.truncate(block.iter().position(returns).map_or(len, |last| last + 1));
    block.retain_mut(|statement| match statement {
        Statement::Set { variable, .. } | Statement::Fold { variable, .. } => {
            reads.contains(variable)
        }
        Statement::If {
            then, otherwise, ..
        } => {
            dropped |= drop_unread(then, reads) | drop_unread(otherwise, reads);
            !(then.is_empty() && otherwise.is_empty())
        }
        Statement::Loop { body, .. } => {
            dropped |= drop_unread(body, reads);
            !body.is_empty()
        }
        Statement::Other(_) | Statement::Return(_) | Statement::Fail(_) => true,
    });
    dropped || block.len() < len
}

/// The text of a function's body.
pub fn printed(block: &[Statement]) -> String {
    let mut text = String::new();
    print(block, INDENT, &mut text);
    text
}

fn print(block: &[Statement], indent: usize, text: &mut String) {
    for statement in block {
        if let Some(line) = on_one_line(statement, indent) {
            *text += &line;
            continue;
        }
        let (mut link, mut opening) = (statement, "");
        loop {
            *text += &wrapped(indent, &format!("{opening}{} {{", link.own_text()));
            let blocks = link.blocks();
            print(blocks[0], indent + INDENT, text);
            match blocks.get(1).map_or(&[][..], |otherwise| otherwise) {
                [] => break,
                [next @ Statement::If { .. }] => (link, opening) = (next, "} else "),
                otherwise => {
                    *text += &wrapped(indent, "} else {");
                    print(otherwise, indent + INDENT, text);
                    break;
                }
            }
        }
        let is_call = matches!(statement, Statement::Fold { .. });
        *text += &wrapped(indent, if is_call { "});" } else { "}" });
    }
}

/// A statement with no block, or a check that is short enough to need no braces.
fn on_one_line(statement: &Statement, indent: usize) -> Option<String> {
    match statement.blocks()[..] {
        [] => Some(wrapped(indent, &statement.own_text())),
        [then, otherwise] if otherwise.is_empty() && matches!(then[..], [Statement::Fail(_)]) => {
            let line = format!("{} {}", statement.own_text(), then[0].own_text());
            (indent + line.len() <= WIDTH).then(|| wrapped(indent, &line))
        }
        _ => None,
    }
}
