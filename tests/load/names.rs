//! Modules, imports and crates.

use crate::{assert_refused, files, from, text, value};
use cyclecast::load::LoadError;

#[test]
fn modules_are_where_rustc_looks_for_them() {
    let library = files(&[
        (
            "src/lib.rs",
            r#"mod flat; mod nested; #[path = "../else/where.rs"] mod moved; mod inline { pub mod deep; }
            #[model] fn f() -> u64 { cost!(flat::a::N + nested::b::N + moved::c::N + inline::deep::N + flat::d::N + flat::e::f::N); }"#,
        ),
        (
            "src/flat.rs",
            r#"pub mod a; #[path = "beside.rs"] pub mod d; pub mod e { #[path = "g.rs"] pub mod f; }"#,
        ),
        ("src/flat/a.rs", "pub const N: u32 = 1;"),
        ("src/nested/mod.rs", "pub mod b;"),
        ("src/nested/b.rs", "\u{feff}pub const N: u32 = 2;\r\n"),
        ("src/../else/where.rs", "pub mod c;"),
        ("src/../else/c.rs", "pub const N: u32 = 4;"),
        ("src/inline/deep.rs", "pub const N: u32 = 8;"),
        ("src/beside.rs", "pub const N: u32 = 16;"),
        ("src/flat/e/g.rs", "pub const N: u32 = 32;"),
    ]);
    assert_eq!(value(&library.unwrap(), "f"), 63);
}

#[test]
fn a_module_of_a_crate_can_be_loaded_alone() {
    let library = files(&[
        ("src/gpu.rs", "mod copy;"),
        ("src/gpu/copy.rs", "#[model] fn f() -> u64 { cost!(1); }"),
    ]);
    assert_eq!(value(&library.unwrap(), "f"), 1);
}

#[test]
fn a_folder_has_its_library_its_program_and_its_default_features() {
    let manifest = "[package]\nname = 'my-models'\n[lib]\npath = 'models.rs'\n[features]\ndefault = ['fast']\nfast = ['wide']\nwide = []\nslow = []";
    let library = r#"#[model] pub fn f() -> u64 { cost!(1); #[cfg(feature = "wide")] cost!(2); #[cfg(feature = "slow")] cost!(4); }"#;
    let program = "#[model] fn g() -> u64 { my_models::f(); cost!(10); } fn main() {}";
    let all = [
        ("c/Cargo.toml", manifest),
        ("c/models.rs", library),
        ("c/src/main.rs", program),
    ];
    for root in ["c", "c/Cargo.toml"] {
        assert_eq!(value(&from(root, &all).unwrap(), "g"), 13);
    }
    assert!(matches!(from("d", &all), Err(LoadError::Read { .. })));
}

#[test]
fn imports_mean_what_they_do_in_rust() {
    let library = text(
        "use cyclecast::{*, model as cost_model};
        use estimators::{self as built_in, *};
        pub use a::{b::{self, Kind::{self as Sort, *}, TWO as DEUX}, *};
        const ONE: u32 = 1;
        mod a {
            pub use super::c::*;
            pub const ONE: u32 = 1000;
            const HIDDEN: u32 = 1000;
            pub mod b {
                #[derive(Clone, Copy, cyclecast::Param)] pub enum Kind { Odd = 32, Even = 64 }
                pub const TWO: u32 = super::super::ONE + crate::ONE;
                pub const fn a() -> u32 { 128 }
            }
        }
        mod c { pub use super::a::*; pub(crate) const FOUR: u32 = 4; pub const HIDDEN: u32 = 8; }
        mod d { pub const HIDDEN: u32 = 16; }
        use b::a;
        const CALLED: u32 = a() + a::ONE - 1000;
        #[cost_model] fn f() -> u64 {
            use self::d::HIDDEN as SIXTEEN;
            const OWN: u32 = c::HIDDEN;
            cost!(ONE + DEUX + FOUR + OWN + SIXTEEN + Odd as u32 + Sort::Even as u32 + CALLED);
        }
        #[model] fn g() -> u64 { block_transpose(&Target::MK2, DataType::Half, 16, 40, 64); }
        #[model] fn h() -> u64 { cost!(built_in::SLIC_WINDOW + DataType::Half.bytes()); }",
    )
    .unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(
        ["f", "g", "h"].map(|name| value(&library, name)),
        [255, 16_308, 6]
    );
}

#[test]
fn a_method_belongs_to_its_own_type_though_another_looks_the_same() {
    let module = |name: &str, cost: u32| {
        format!(
            "mod {name} {{ #[derive(Param)] struct Chip {{ n: u32 }} #[helper] impl Chip {{ fn cost(&self) -> u32 {{ {cost} * self.n }} }}
            #[model] fn f() -> u64 {{ cost!(Chip {{ n: 1 }}.cost()); }} }}"
        )
    };
    let library = text(&(module("a", 1) + &module("b", 2))).unwrap();
    assert_eq!(["a::f", "b::f"].map(|name| value(&library, name)), [1, 2]);
    let error = library.model("f").unwrap_err().to_string();
    assert_eq!(error, "several are named `f`: write `a::f` or `b::f`");
}

#[test]
fn a_wrong_name_is_never_guessed() {
    for (items, words) in [
        (
            "mod a { pub const N: u32 = 1; } mod b { pub const N: u32 = 2; } use a::*; use b::*;",
            "more than one `use",
        ),
        ("mod a { const N: u32 = 1; } use a::*;", "cannot find `N`"),
        ("mod a { const N: u32 = 1; } use a::N;", "private"),
        ("const N: u32 = 1; const N: u32 = 2;", "defined twice"),
        (
            "mod a { pub const N: u32 = 1; } use a::N; const N: u32 = 2;",
            "twice",
        ),
        ("use other::N;", "No crate but `cyclecast`"),
        ("use super::N;", "nothing is above"),
        ("use crate::chips::N;", "load the crate's folder"),
        ("constants!();", "what macros write"),
        ("use M as N; use N as M;", "cannot find"),
        (
            "const N: u32 = M; const M: u32 = N + 1;",
            "`N` needs `M` needs `N`",
        ),
        (
            "const N: u32 = Target::MK2.tiles;",
            "add `use cyclecast::Target;`",
        ),
        ("mod absent;", "absent.rs"),
        ("#[path = \"k.rs\"] mod again;", "a module of itself"),
    ] {
        assert_refused(
            &format!("{items} #[model] fn f() -> u64 {{ cost!(N); }}"),
            words,
        );
    }
}
