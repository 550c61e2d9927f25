//! Each mistake in `ui/` gets the error that is pinned beside it.

#[test]
fn mistakes_are_reported_on_the_users_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
