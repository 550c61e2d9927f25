//! No file overflows the stack or takes for ever.

use crate::{assert_refused, files, text, value};
use std::fmt::Write;

fn chain(count: usize, link: impl Fn(usize) -> String) -> String {
    (1..=count).map(link).collect()
}

#[test]
fn deep_syntax_is_refused_or_read() {
    let shapes = [
        ("const A: u32 = ", "(", "1", ")", ";"),
        ("const A: u32 = ", "-", "1", "", ";"),
        ("const A: u32 = ", "1 + ", "1", "", ";"),
        ("const A: u32 = ", "a = ", "1", "", ";"),
        ("const A: u32 = ", "|a, b| ", "1", "", ";"),
        ("const A: u32 = ", "return ", "1", "", ";"),
        ("const A: u32 = ", "if a {} else ", "{}", "", ";"),
        ("const A: u32 = ", "", "a", ".b", ";"),
        ("const A: ", "&", "u32", "", " = 1;"),
        ("const A: ", "Vec<", "u32", ">", " = 1;"),
        ("const A: ", "B<u8, ", "u32", ">", " = 1;"),
        ("use ", "a::", "b", "", ";"),
        ("", "mod a {", "", "}", ""),
        ("#[model] fn f() -> u64 { let ", "a @ ", "b", "", " = 1; }"),
        ("#[model] fn f() -> u64 { cost!(", "1 << ", "1", "", "); }"),
        ("const A: u32 = ", "1 << ", "1", "", ";"),
    ];
    for (start, open, middle, close, end) in shapes {
        let source = |depth| {
            format!(
                "{start}{}{middle}{}{end}",
                open.repeat(depth),
                close.repeat(depth)
            )
        };
        assert_refused(&source(50_000), "more than");
        for depth in [120, 700, 1300, 1990, 3980] {
            let _ = text(&source(depth)).map_err(|error| error.to_string());
        }
    }
}

#[test]
fn long_lists_and_bodies_are_not_deep() {
    let (table, loops) = (
        "7, ".repeat(20_000),
        "for _ in 0..2 { cost!(1); } ".repeat(1000),
    );
    let docs = "/// Words.\n".repeat(5000);
    let source = format!(
        "const A: [u8; 20_000] = [{table}]; {docs} #[model] fn f() -> u64 {{ cost!(A[9]); {loops} }}"
    );
    assert_eq!(value(&text(&source).unwrap(), "f"), 2007);
}

#[test]
fn long_chains_work_or_are_refused() {
    let constants = |step: fn(usize) -> (usize, usize)| {
        chain(3000, |n| {
            format!("const C{}: u32 = C{} + 1;\n", step(n).0, step(n).1)
        })
    };
    let model = "const C0: u32 = 0; #[model] fn f() -> u64 { cost!(C3000); }";
    assert_refused(
        &(constants(|n| (3001 - n, 3000 - n)) + model),
        "too many definitions",
    );

    let calls = chain(2000, |n| {
        format!("#[model] fn f{n}() -> u64 {{ cost!(1); f{}(); }}\n", n - 1)
    });
    let library = text(&format!("#[model] fn f0() -> u64 {{ cost!(1); }} {calls}")).unwrap();
    let (deepest, model) = library.models().last().unwrap();
    assert_eq!(
        value(&library, deepest),
        1 + deepest[1..].parse::<u64>().unwrap()
    );
    assert!(library.models().count() > 250);
    cyclecast::explain::Explanation::of(&cyclecast::interpret::Arguments::new(model)).unwrap();
    assert!(
        library
            .model("f2000")
            .unwrap_err()
            .to_string()
            .contains("chain of calls")
    );
}

#[test]
fn what_doubles_at_each_step_is_stopped() {
    let types = chain(60, |n| format!("type T{n} = (T{0}, T{0});", n - 1));
    assert_refused(
        &format!("type T0 = u8; {types} #[derive(Param)] struct A(T60);"),
        "more than",
    );
    let generic = chain(60, |n| {
        format!("type T{n}<X> = First<T{0}<X>, T{0}<X>>;", n - 1)
    });
    assert_refused(
        &format!(
            "type First<A, B> = A; type T0<X> = X; {generic} #[derive(Param)] struct A(T60<u8>);"
        ),
        "steps",
    );
    let tuples = chain(60, |n| format!("let a{n} = (a{0}, a{0});", n - 1));
    assert_refused(
        &format!("#[model] fn f(a0: u32) -> u64 {{ {tuples} let _a = a60; cost!(1); }}"),
        "parts",
    );

    let mut globs = String::new();
    for n in 0..100 {
        write!(
            globs,
            "pub use m{n}::*; mod m{n} {{ pub use super::*; use other{n}::*; }}"
        )
        .unwrap();
    }
    assert_refused(
        &format!("{globs} #[model] fn f() -> u64 {{ cost!(N); }}"),
        "cannot find `N`",
    );

    let twice = |next: &str| format!("#[path = \"{next}\"] mod a; #[path = \"{next}\"] mod b;");
    let names = Vec::from_iter((0..40).map(|n| format!("{n}.rs")));
    let texts = Vec::from_iter(
        names[1..]
            .iter()
            .map(|next| twice(next))
            .chain([String::new()]),
    );
    let all = Vec::from_iter(
        names
            .iter()
            .zip(&texts)
            .map(|(name, text)| (&**name, &**text)),
    );
    assert!(
        files(&all)
            .unwrap_err()
            .to_string()
            .contains("the limit is 10000 files")
    );
}
