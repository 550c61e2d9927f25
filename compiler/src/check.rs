//! The rules that concern a function as a whole. The parser has refused what no model may contain.

use crate::{
    errors::Errors,
    function::{Callee, Function},
};
use cyclecast_ir::{LevelId, LevelKind, Node, Role};
use syn::Error;

/// The deepest that a body's expression may nest. Each `let` and each `match` arm is a level.
const MAX_DEPTH: usize = 500;

pub fn function(function: &Function, errors: &mut Errors) {
    unused_values(function, errors);
    idle_levels(function, errors);
    nested_barrels(function, errors);
    let name = &function.signature.name;
    for callee in &function.syntax.callees {
        if let Callee::Function(path) = callee
            && path.is_ident(name)
            && function.signature.owner.is_none()
        {
            errors.at(
                path,
                "a model cannot call itself: write the repetition as a `for` or a `while`",
            );
        }
    }
    if is_deeper_than(&function.definition.cost, MAX_DEPTH) {
        let message = format!(
            "this model has more than {MAX_DEPTH} levels of blocks, `let`s and `match` arms: \
             split it into several"
        );
        errors.at(name, message);
    }
}

fn is_deeper_than(node: &Node, depth: usize) -> bool {
    depth == 0 || node.args.iter().any(|arg| is_deeper_than(arg, depth - 1))
}

/// A value that a model forgets is most likely a cost.
fn unused_values(function: &Function, errors: &mut Errors) {
    for name in function
        .syntax
        .unused
        .iter()
        .filter(|_| function.definition.role == Role::Model)
    {
        let message = format!(
            "`{name}` is computed but never used: add it with `cost!({name})`, \
             or name it `_{name}` if that is meant"
        );
        errors.at(name, message);
    }
}

fn idle_levels(function: &Function, errors: &mut Errors) {
    let levels = &function.definition.levels;
    for (id, (level, syntax)) in levels.iter().zip(&function.syntax.levels).enumerate() {
        // Only the innermost idle level is to blame.
        let mut inner = levels[id + 1..]
            .iter()
            .filter(|inner| inner.parent.index() == id);
        if syntax.is_busy || inner.any(|inner| matches!(inner.kind, LevelKind::Loop(_))) {
            continue;
        }
        let what = match level.kind {
            LevelKind::Loop(_) => "loop",
            LevelKind::Model if function.definition.role == Role::Model => "model",
            LevelKind::Model | LevelKind::Block | LevelKind::Site(_) | LevelKind::Call(_) => {
                continue;
            }
        };
        let message = format!("this {what} has no cost: add a `cost!(..)`, or remove the {what}");
        errors.push(Error::new(syntax.span, message));
    }
}

fn nested_barrels(function: &Function, errors: &mut Errors) {
    for (id, level) in function.syntax.levels.iter().enumerate().skip(1) {
        let mut outer = function.ancestry(LevelId::new(id)).skip(1);
        let enclosed = outer.any(|outer| !outer.barrels.is_empty());
        for barrel in level.barrels.iter().skip(usize::from(!enclosed)) {
            let message = "a barrel inside a barrel would slow this cost down twice: \
                           keep the outer one, and use `#[split(n)]` to share out trips";
            errors.at(barrel, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{listed, parsed};
    use expect_test::{Expect, expect};

    fn check(body: &str, expected: Expect) {
        let (function, mut errors) = parsed(body);
        assert!(errors.is_empty());
        super::function(&function, &mut errors);
        expected.assert_eq(&listed(errors));
    }

    #[test]
    fn a_forgotten_value_is_refused() {
        check(
            "let load = n; let _meant = t; cost!(1);",
            expect![[r#"
            `load`: `load` is computed but never used: add it with `cost!(load)`, or name it `_load` if that is meant
        "#]],
        );
    }

    #[test]
    fn only_the_innermost_idle_loop_is_blamed() {
        check(
            "cost!(1); for _ in 0..n { for _ in 0..t {} }",
            expect![[r#"
                `for`: this loop has no cost: add a `cost!(..)`, or remove the loop
            "#]],
        );
    }

    #[test]
    fn barrels_do_not_nest() {
        check(
            "#[barrel(6)] for _ in 0..n { #[barrel(t)] for _ in 0..n { cost!(1); } }",
            expect![[r#"
                `#[barrel(t)]`: a barrel inside a barrel would slow this cost down twice: keep the outer one, and use `#[split(n)]` to share out trips
            "#]],
        );
    }
}
