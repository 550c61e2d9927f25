//! What a function calls, and the other questions that the type checker asks.

use super::{
    BuiltIn,
    limits::METHOD_WEIGHT,
    loader::{ItemKind, Linked, Loader, Meaning, ScopeId},
    names::Namespace,
    patterns,
    problem::{Outcome, Problem},
};
use crate::{
    function::{Callee, Syntax},
    parse::text,
};
use cyclecast_ir::{ArmsId, CalleeId, LevelKind, Model, Node, Resolver, Type};
use std::rc::Rc;
use syn::{Ident, ext::IdentExt};

pub fn name_of(callee: &Callee) -> &Ident {
    match callee {
        Callee::Function(path) => &path.segments[path.segments.len() - 1].ident,
        Callee::Associated(_, name) | Callee::Method(name, ..) => name,
    }
}

pub fn depth(node: &Node) -> usize {
    1 + node.args.iter().map(depth).max().unwrap_or(0)
}

fn has_barrel(model: &Model) -> bool {
    let mut levels = model.levels.iter();
    levels.any(|level| {
        level.barrel
            || matches!(level.kind, LevelKind::Call(callee) if has_barrel(model.callee(callee)))
    })
}

/// Finds the callees of one function, and answers the type checker.
pub struct Calls<'a, 'l> {
    pub loader: &'a mut Loader<'l>,
    pub scope: ScopeId,
    pub syntax: &'a Syntax,
    pub is_plain: bool,
    pub is_const: bool,
    pub linked: Vec<Option<Rc<Linked>>>,
    /// The first that has a place of its own. The type checker is given an empty message for it.
    pub problem: Option<Problem>,
}

impl Calls<'_, '_> {
    /// A callee, unless it is a method.
    pub fn by_path(&mut self, position: usize) -> Outcome<Option<Model>> {
        let meaning = match &self.syntax.callees[position] {
            Callee::Method(..) => return Ok(None),
            Callee::Function(path) => self.loader.resolve(self.scope, path, Namespace::Value)?,
            Callee::Associated(owner, name) => {
                let mut path = owner.clone();
                path.segments.push(name.clone().into());
                self.loader.resolve(self.scope, &path, Namespace::Value)?
            }
        };
        self.link(position, meaning).map(Some)
    }

    fn link(&mut self, position: usize, meaning: Meaning) -> Outcome<Model> {
        let name = name_of(&self.syntax.callees[position]);
        let refuse = |calls: &Self, what: &str| {
            Err(calls
                .loader
                .mistake(calls.scope, name.span(), format!("`{name}` {what}")))
        };
        let linked = match meaning {
            Meaning::Item(item) if let ItemKind::Function(source) = &self.loader[item].kind => {
                match source.role {
                    None if !self.is_plain => {
                        return refuse(
                            self,
                            "is a plain function, which a model cannot see into: put `#[helper]` on it, or on its `impl` block",
                        );
                    }
                    _ if self.is_const && !source.is_const => {
                        return refuse(
                            self,
                            "is not a `const fn`: make it one, or remove `const` from its caller",
                        );
                    }
                    _ => self.loader.function(item)?,
                }
            }
            Meaning::Outside(path)
                if let Some(BuiltIn::Function(model)) = self.loader.built_in.get(&path) =>
            {
                Rc::new(Linked {
                    model: model.clone(),
                    has_barrel: has_barrel(model),
                    depth: depth(&model.cost),
                    obstacle: None,
                    origins: Vec::new(),
                })
            }
            _ => return refuse(self, "is not a function"),
        };
        if self.is_const && !linked.model.is_const {
            return refuse(self, "is not a `const fn`: remove `const` from its caller");
        }
        Ok(self.linked[position].insert(linked).model.clone())
    }

    fn method_of(&mut self, position: usize, receiver: &Type) -> Outcome<Model> {
        let name = name_of(&self.syntax.callees[position]);
        let word = name.unraw().to_string();
        let refuse =
            |calls: &Self, message: String| calls.loader.mistake(calls.scope, name.span(), message);
        let meaning = match self.loader.declaration_of(receiver) {
            Some(owner) => self
                .loader
                .associated(owner, &word)
                .map_err(|message| refuse(self, message))?
                .map(Meaning::Item),
            None => {
                let table = &self.loader.built_in;
                table
                    .path_of_type(receiver)
                    .and_then(|owner| table.member(owner, &word, false))
                    .map(Meaning::Outside)
            }
        };
        let Some(meaning) = meaning else {
            let way_out = match receiver {
                Type::Record { .. } | Type::Enum { .. } => {
                    "define it in an `impl` block with `#[helper]`"
                }
                _ => "write it with the operators and methods that models have",
            };
            let problem = refuse(
                self,
                format!("`{receiver}` has no helper `{}`: {way_out}", text(name)),
            );
            return Err(if self.is_plain {
                problem.doubted()
            } else {
                problem
            });
        };
        self.loader.waiting_weight += METHOD_WEIGHT;
        let model = self.link(position, meaning);
        self.loader.waiting_weight -= METHOD_WEIGHT;
        match model? {
            model
                if model
                    .parameters
                    .first()
                    .is_some_and(|first| first.name == "self") =>
            {
                Ok(model)
            }
            _ => Err(refuse(
                self,
                format!("`{name}` takes no `self`: write `{receiver}::{name}(..)`"),
            )),
        }
    }

    fn noted(&mut self, problem: Problem) -> String {
        self.problem.get_or_insert(problem);
        String::new()
    }
}

impl Resolver for Calls<'_, '_> {
    fn method(&mut self, callee: CalleeId, receiver: &Type) -> Result<Model, String> {
        self.method_of(callee.index(), receiver)
            .map_err(|problem| self.noted(problem))
    }

    fn ignores_widths(&self) -> bool {
        self.is_plain
    }

    fn covers(&mut self, arms: ArmsId, subject: &Type) -> Result<(), String> {
        let arms = &self.syntax.arms[arms.index()];
        let rows = patterns::read(self.loader, self.scope, arms, subject)
            .map_err(|problem| self.noted(problem))?;
        patterns::check_coverage(&rows, subject).map_err(|message| match text(arms).span {
            // The pattern of a `let` has no `match` to point at.
            span if rows.len() == 1 && !span.byte_range().is_empty() => {
                self.noted(self.loader.mistake(self.scope, span, message))
            }
            _ => message,
        })
    }
}
