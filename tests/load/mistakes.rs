//! What rustc would refuse, the loader does.

use crate::{assert_refused, text, value};
use cyclecast::load::LoadError;
use cyclecast_tests::root;
use std::fs;

const ITEMS: &str = "
#[derive(Clone, Copy, Param)] struct Chip { cores: u8, rate: f64, kind: Kind }
#[derive(Clone, Copy, Param)] enum Kind { Red, Green, Blue }
#[derive(Clone, Copy, Param)] enum Other { Red }
struct Plain { n: u32 }
impl Chip { const fn plain(&self) -> u32 { 1 } }
#[helper] impl Chip { const fn new() -> u32 { 1 } }
const fn plain(n: u32) -> u32 { n }
#[helper] fn slow(n: u32) -> u32 { n }
#[model] const fn barrelled() -> u64 { #[barrel(6)] { cost!(1); } }
#[model] const fn outer() -> u64 { barrelled(); }
#[model(unit = bytes)] const fn size() -> u64 { cost!(1); }
";

fn model(body: &str) -> String {
    format!("{ITEMS}#[model] const fn f(chip: &Chip, n: u32, list: &[u32]) -> u64 {{\n{body}\n}}")
}

#[test]
fn a_mistake_has_its_place_and_its_line_of_source() {
    let error =
        text("#[model]\nfn f(n: u32) -> u64 {\n    cost!(n * SETPU);\n}\nconst SETUP: u32 = 1;");
    let expected = "\
cannot find `SETPU` here: did you mean `SETUP`?
 --> k.rs:3:15
  |
3 |     cost!(n * SETPU);
  |               ^^^^^";
    assert_eq!(error.unwrap_err().to_string(), expected);
}

#[test]
fn wrong_bodies_are_refused_on_their_own_line() {
    for (body, words) in [
        ("cost!(chip.core);", "no field `core`"),
        ("cost!(chip.rate);", "expected an integer"),
        ("cost!(chip.rate * chip.cores);", "expected"),
        ("cost!(chip.kind);", "expected an integer"),
        ("if chip.cores { cost!(1); }", "expected `bool`"),
        (
            "if false { cost!(chip.core); } cost!(1);",
            "no field `core`",
        ),
        ("cost!(chip[0]);", "expected a list"),
        (
            "if chip.kind == Other::Red { cost!(1); }",
            "expected `Kind`",
        ),
        (
            "if chip.kind == Kind::Gren { cost!(1); }",
            "did you mean `Green`",
        ),
        ("cost!(n as u23);", "did you mean `u32`"),
        ("let m: u23 = n; cost!(m);", "did you mean `u32`"),
        ("cost!(plain(n));", "plain function"),
        ("cost!(chip.plain());", "plain function"),
        ("cost!(chip.absent());", "no helper `absent`"),
        ("cost!(chip.new());", "takes no `self`"),
        ("cost!(slow(n));", "not a `const fn`"),
        ("cost!(Plain { n }.n);", "derive"),
        ("outer(n);", "this call gives 1 of 0"),
        ("size();", "not a model that counts cycles"),
        ("#[barrel(2)] { outer(); }", "called inside one"),
        (
            "match chip.kind { Kind::Red => cost!(1), Kind::Green => cost!(2) }",
            "`Kind::Blue`",
        ),
        (
            "match chip.kind { Kind::Red | Kind::Blue => cost!(1), Kind::Green if n > 0 => cost!(2) }",
            "`Kind::Green`",
        ),
        ("match n { 0..4 => cost!(1), 5.. => cost!(2) }", "`4`"),
        (
            "match (n > 0, chip.kind) { (true, _) => cost!(1), (_, Kind::Red) => cost!(2) }",
            "`(false, Kind::Green)`",
        ),
        (
            "match list { [] => cost!(1), [_, _, ..] => cost!(2) }",
            "`[_]`",
        ),
        ("let [a, b] = list; cost!(a + b);", "`[]`"),
        (
            "let Chip { cores } = chip; cost!(cores);",
            "end it with `..`",
        ),
        (
            "let Plain { cores, .. } = chip; cost!(cores);",
            "does not fit a `Chip`",
        ),
        ("let (a, b) = (n, n, n); cost!(a + b);", "does not fit"),
        ("cost!(n +);", "expected"),
        ("let x = ;", "expected"),
    ] {
        let source = model(body);
        let Err(LoadError::Source(found)) = text(&source) else {
            panic!("this loads: {body}");
        };
        let line = ITEMS.lines().count() + 2;
        assert!(
            found[0].message.contains(words) && found[0].line == line,
            "{body}\n{}",
            found[0]
        );
    }
}

#[test]
fn exhaustive_patterns_need_no_wildcard() {
    for body in [
        "match chip.kind { Kind::Red | Kind::Blue => cost!(1), Kind::Green => cost!(2) }",
        "match n { 0 => cost!(1), 1..=9 => cost!(2), 10.. => cost!(3) }",
        "match (n > 0, chip.kind) { (true, _) | (_, Kind::Red) => cost!(1), (false, Kind::Green | Kind::Blue) => cost!(2) }",
        "match list { [] => cost!(1), [a] => cost!(a), [a, b, ..] => cost!(a + b) }",
        "let Chip { cores, .. } = chip; cost!(cores);",
    ] {
        text(&model(body)).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// Arms over three columns, against trying every value.
#[test]
fn a_match_is_refused_exactly_if_some_value_has_no_arm() {
    let columns: [&[(&str, u8)]; 3] = [
        &[("_", 3), ("true", 1), ("false", 2)],
        &[
            ("_", 7),
            ("Kind::Red", 1),
            ("Kind::Green | Kind::Blue", 6),
            ("Kind::Blue", 4),
            ("Kind::Green", 2),
        ],
        &[("_", 7), ("0", 1), ("1..", 6), ("0..=1", 3), ("2..", 4)],
    ];
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..200 {
        let arms: Vec<_> = (0..random.usize(2..16))
            .map(|_| columns.map(|all| all[random.usize(..all.len())]))
            .collect();
        let mut values = (0..18).map(|value| [value % 2, value / 2 % 3, value / 6]);
        let is_covered = values.all(|value| {
            arms.iter().any(|arm| {
                arm.iter()
                    .zip(value)
                    .all(|((_, set), bit)| set >> bit & 1 == 1)
            })
        });
        let arms: String = arms
            .iter()
            .map(|[a, b, c]| format!("({}, {}, {}) => cost!(1),", a.0, b.0, c.0))
            .collect();
        let body = format!("match (n > 0, chip.kind, n) {{ {arms} }}");
        assert_eq!(text(&model(&body)).is_ok(), is_covered, "{body}");
        outcomes[usize::from(is_covered)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn wrong_items_are_refused() {
    for (source, words) in [
        (
            "#[model] fn f(n: u32, n: u32) -> u64 { cost!(n); }",
            "declared twice",
        ),
        (
            "#[model] fn f(n: Option<u32>) -> u64 { cost!(1); }",
            "cannot use a value of type",
        ),
        (
            "#[model] #[barrel(6)] fn f() -> u64 { cost!(1); }",
            "goes on a loop or a block",
        ),
        (
            "#[model] fn f() -> u64 { g(); } #[model] fn g() -> u64 { f(); }",
            "`f` needs `g` needs `f`",
        ),
        (
            "#[derive(Param)] struct A { all: [A; 2] }",
            "defined by itself",
        ),
        (
            "type A = B; type B = A; #[derive(Param)] struct C(A);",
            "defined by itself",
        ),
        ("#[derive(Param)] enum A { B(u32) }", "no fields"),
        ("#[derive(Param)] enum A { B = 1, C = 0, D }", "taken"),
        (
            "#[derive(Param)] struct A { n: u8 } const B: A = A { m: 1 };",
            "no field `m`",
        ),
        (
            "#[derive(Param)] struct A { n: u8 } const B: A = A { n: 256 };",
            "does not fit `u8`",
        ),
        (
            "#[derive(Param)] struct A { n: f64 } const B: A = A { n: 2 };",
            "write `2.0`",
        ),
        ("#[model] struct A;", "goes on a function"),
        (
            "struct A; impl A { #[model] fn f() -> u64 { cost!(1); } }",
            "free function",
        ),
        ("#[model] fn f() -> u64 { cost!(1);", "unmatched"),
        ("const A: u32 = 1", "k.rs:1:16"),
    ] {
        assert_refused(source, words);
    }
}

#[test]
fn only_a_model_that_calls_an_opaque_function_fails() {
    let library = text(
        "#[opaque] const fn bits(n: u32) -> u32 { 32 - n.leading_zeros() }
        const BITS: u32 = bits(4);
        #[model] fn direct() -> u64 { cost!(bits(4)); }
        #[model] fn indirect() -> u64 { direct(); }
        #[model] fn by_constant() -> u64 { cost!(BITS); }
        #[model] fn free() -> u64 { cost!(3); }",
    )
    .unwrap();
    assert_eq!(value(&library, "free"), 3);
    for name in ["direct", "indirect", "by_constant"] {
        assert!(
            library
                .model(name)
                .unwrap_err()
                .to_string()
                .contains("make it a `#[helper]`")
        );
    }
    assert_refused(
        "#[opaque] fn g(n: u32) -> u32 { n } #[model] fn f() -> u64 { cost!(g(true)); }",
        "expected an integer",
    );
}

#[test]
fn each_file_that_the_macros_refuse_is_refused() {
    let files = fs::read_dir(root().join("macros/tests/ui"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = files
        .filter(|path| path.with_extension("stderr").exists() && path.extension().unwrap() == "rs")
        .collect();
    let loaded: Vec<_> = files
        .iter()
        .filter(|path| cyclecast::load::Library::open(path).is_ok())
        .map(|path| path.file_stem().unwrap())
        .collect();
    assert!(files.len() > 5);
    // The `const_` files fail in constants that no model needs.
    assert!(
        loaded
            .iter()
            .all(|name| name.to_string_lossy().starts_with("const_")),
        "{loaded:?}"
    );
}
