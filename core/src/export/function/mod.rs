//! Writes one function.
//!
//! A node becomes some statements and an expression. Whatever can fail or assign is a statement, so
//! it happens in Rust's order. The one exception is the overflow of the total: all of its sums and
//! products report the same, so they stay one expression of type `Checked`, which is looked at
//! before any other check is made.

mod branches;
mod code;
mod compound;
mod conditions;
mod floats;
mod integers;
mod loops;
mod rename;
mod statement;
mod value;
mod writer;

use super::{
    declarations::Declarations,
    names::Scope,
    text::{docs, fingerprint, wrapped},
};
use crate::{
    Model,
    description::{Interval, Var},
};
use code::{Code, Storage, range_of};
use itertools::Itertools;
use rename::Renamer;
use statement::Statement;
use std::collections::HashMap;
use writer::{Writer, Written};

/// What callers need to know of a function that has been written.
pub struct Exported {
    /// Its name in the `detail` namespace.
    pub name: String,
    /// Whether it gives a `Result`.
    pub may_fail: bool,
    /// A fingerprint of its text, its constants and its callees.
    pub meaning: u64,
    range: Interval,
    runs_loop: bool,
}

pub fn specifier(model: &Model) -> &'static str {
    if model.is_const {
        "constexpr"
    } else {
        "inline"
    }
}

/// The function that does the work. It takes every integer as a `u64`, which its callers have made
/// sure fits the declared type.
pub fn write(
    model: &Model,
    name: String,
    declarations: &mut Declarations,
    callees: &HashMap<Model, Exported>,
) -> (Exported, String) {
    let mut writer = Writer::new(model, &name, declarations, callees);
    let mut parameters = Vec::new();
    for (position, parameter) in model.parameters.iter().enumerate() {
        let (name, ty) = (writer.fresh(&parameter.name), &model.variables[position].ty);
        let code = Code::new(&name, ty.clone()).within(range_of(&parameter.ty));
        let spelling = match code.is_integer() {
            true => writer.spelling(ty),
            false => writer.declarations.passed(ty),
        };
        writer
            .variables
            .insert(Var::new(position), code.kept(Storage::Lasting));
        parameters.push((spelling, name));
    }
    let range = writer.result(&model.estimator);
    let runs_loop = writer.runs_loop(&model.estimator);
    let returns = writer.spelling(model.return_type());
    let Written {
        tables,
        mut body,
        mut wishes,
        depends_on,
    } = writer.finish();

    let reads = statement::prune(&mut body);
    let mut scope = Scope::default();
    for (_, name) in &parameters {
        wishes.remove(&scope.take(name));
    }
    Renamer::new(declarations, scope, wishes).rename(&mut body);
    let may_fail = body
        .iter()
        .any(|it| it.any(&|it| matches!(it, Statement::Fail(_))));
    let returns = if may_fail {
        format!("Result<{returns}>")
    } else {
        returns
    };
    let mut parameters = parameters
        .iter()
        .map(|(ty, name)| match reads.contains(name) {
            true => format!("{ty} {name}"),
            false => format!("{ty} /*{name}*/"),
        });
    let hint = if model.is_always_inlined {
        "[[gnu::always_inline]] "
    } else {
        ""
    };
    let head = format!(
        "{hint}{} {returns} {name}({}) {{",
        specifier(model),
        parameters.join(", ")
    );
    let tables = tables.iter().filter(|(name, _)| reads.contains(name));
    let tables = String::from_iter(tables.map(|(_, text)| wrapped(0, text)));
    let gap = if tables.is_empty() { "" } else { "\n" };
    let (docs, head) = (docs("", model.summary()), wrapped(0, &head));
    let text = format!("{tables}{gap}{docs}{head}{}}}\n", statement::printed(&body));

    let meaning = fingerprint(&format!("{text}{depends_on}"));
    (
        Exported {
            name,
            may_fail,
            meaning,
            range,
            runs_loop,
        },
        text,
    )
}
