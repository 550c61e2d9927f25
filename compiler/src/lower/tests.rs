//! Which loops close. That a closed form is right is for the property tests in `tests/language`.

use crate::testing::parsed;
use cyclecast_ir::{Form, LevelKind};
use expect_test::{Expect, expect};

fn check(body: &str, expected: Expect) {
    let (mut function, errors) = parsed(body);
    assert!(errors.is_empty());
    super::function(&mut function);
    expected.assert_eq(&function.definition.estimator.to_string());
}

/// What became of the outermost loop.
fn form(body: &str) -> Form {
    let (mut function, errors) = parsed(body);
    assert!(errors.is_empty());
    super::function(&mut function);
    match function.definition.levels[1].kind {
        LevelKind::Loop(form) => form,
        ref other => panic!("{other:?} is no loop"),
    }
}

#[test]
fn a_fixed_body_is_multiplied() {
    check(
        "for _ in 0..n { cost!(2); cost!(3); }",
        expect!["(Guard (Less 0 v0) (Times v0 5))"],
    );
}

#[test]
fn a_polynomial_is_a_series() {
    check(
        "for i in 0..n { cost!(i * i); }",
        expect!["(Guard (Less 0 v0) (Series 0 v0 (* v4 v4)))"],
    );
}

#[test]
fn tiles_are_whole_or_short() {
    check(
        "for at in (0..n).step_by(t) { cost!(t.min(n - at).isqrt()); }",
        expect![
            "(Check (div_ceil v0 v1) (Let v7 (/ v0 v1) (Let v8 (% v0 v1) (Sum (Guard (Less 0 v7) (Times v7 (Unary v1))) (If (Less 0 v8) (Unary v8) 0)))))"
        ],
    );
}

#[test]
fn a_cast_does_not_hide_the_size_of_a_tile() {
    for tile in ["CHIP.rows", "ROWS", "both"] {
        let body = format!(
            "let both = CHIP.rows * CHIP.cores; let _ = both;
             for at in (0..n).step_by({tile} as usize) {{ cost!({tile}.min(n - at).isqrt() % 3); }}"
        );
        assert_eq!(form(&body), Form::Closed, "{tile}");
    }
}

#[test]
fn a_loop_says_why_it_runs() {
    assert_eq!(
        form("for i in 0..n { cost!(if i < t { 5 } else { 1 }); }"),
        Form::Closed
    );
    assert_eq!(form("for i in 0..n { cost!(i % 3); }"), Form::Open);
    assert_eq!(form("for item in list { cost!(item); }"), Form::List);
    assert_eq!(
        form("let mut left = n; for _ in 0..t { cost!(left); left /= 2; }"),
        Form::Carried
    );
}

#[test]
fn the_dearest_share_needs_no_search_if_the_body_only_rises() {
    for split in ["#[split(t)]", "#[split(t, round_robin)]"] {
        assert_eq!(
            form(&format!(
                "{split} for i in 0..n.div_ceil(8) {{ for _ in 0..=i {{ cost!(1); }} }}"
            )),
            Form::Closed
        );
        assert_eq!(
            form(&format!(
                "{split} for at in (0..n).step_by(8) {{ cost!(8_u64.min(n - at) % 3); }}"
            )),
            Form::Closed
        );
    }
}
