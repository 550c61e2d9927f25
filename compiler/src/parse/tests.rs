use crate::testing::{listed, parsed};
use expect_test::{Expect, expect};

fn check(body: &str, expected: Expect) {
    let (function, errors) = parsed(body);
    match errors.is_empty() {
        true => expected.assert_eq(&function.definition.cost.to_string()),
        false => expected.assert_eq(&listed(errors)),
    }
}

#[test]
fn a_body_is_the_sum_of_its_sites() {
    check(
        "cost!(3); cost!(n * t);",
        expect!["(Sum (Site 3) (Site (Written (* v0 v1))))"],
    );
}

#[test]
fn a_loop_counts_from_zero() {
    check(
        "for i in 2..n { cost!(i); }",
        expect![
            "(Sum (Let v3 (saturating_sub v0 2) (Sum (Enter v3) (For v3 (Let v5 (+ 2 v4) (Sum (Site (Written v5))))))))"
        ],
    );
}

#[test]
fn a_match_is_a_chain_of_conditions() {
    check(
        "cost!(match n { 0 => 7, 1..=4 => 8, _ => 9 });",
        expect![
            "(Sum (Site (Written (Check (Covers 0) (If (Equal v0 0) 7 (If (If (Not (Less v0 1)) (If (Not (Less 4 v0)) Bool Bool) Bool) 8 9))))))"
        ],
    );
}

#[test]
fn a_chain_of_sums_and_differences_has_one_check() {
    check(
        "cost!(n - t + 1);",
        expect!["(Sum (Site (Written (Chain (+ (- v0 v1) 1)))))"],
    );
}

#[test]
fn a_difference_that_is_held_at_zero_saturates() {
    check(
        "cost!((n - t).max(0));",
        expect!["(Sum (Site (Written (max (saturating_sub v0 v1) 0))))"],
    );
}

#[test]
fn independent_mistakes_are_reported_together() {
    check(
        "cost!(lsit.len()); for _ in 0..n { break; }",
        expect![[r#"
        `lsit`: cannot find `lsit` in this model: did you mean `list`?
        `break`: a model has no `break`: shorten the range, as in `0..n.min(limit)`, or write a `while`
    "#]],
    );
}
