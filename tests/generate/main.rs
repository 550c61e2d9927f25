//! The build script, which writes seeded random models for the property tests.
//!
//! Each model has a plain twin that runs its loops with checked arithmetic. A test target gets
//! them as `generated::ALL` and `generated::FRACTIONAL` by `#[path = "../generate/generated.rs"] mod generated;`.
//! `CYCLECAST_SEED` and `CYCLECAST_MODELS` choose others, or more.

mod expression;
mod loops;
mod statement;

use std::{env, fmt::Write, fs, path::Path};

/// The same code in the model language and in plain Rust.
#[derive(Clone, Default)]
struct Twin {
    model: String,
    plain: String,
    /// The plain code as an `i128`, if it is a chain of `+` and `-`, of which only the total counts.
    signed: Option<String>,
}

struct Generator {
    random: fastrand::Rng,
    /// Numbers that no loop's index enters.
    fixed: Vec<String>,
    /// Indices, and numbers that are linear in them.
    moving: Vec<String>,
    /// Whether an index may be used in ways that have no closed form.
    wild: bool,
    /// Whether the model returns `f64`. Its twin then counts in quarters.
    is_fractional: bool,
    in_barrel: bool,
    names: usize,
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn main() {
    println!("cargo::rerun-if-changed=generate");
    let (seed, count) = (
        setting("CYCLECAST_SEED", 1),
        setting("CYCLECAST_MODELS", 48),
    );
    let mut random = fastrand::Rng::with_seed(seed);
    let mut code = String::new();
    for (all, prefix, returns, count) in [
        ("ALL", "model", "u64", count),
        ("FRACTIONAL", "fractional", "f64", count / 4),
    ] {
        let mut list = String::new();
        for number in 0..count {
            let wild = number % 3 == 2;
            let mut generator = Generator {
                random: random.fork(),
                fixed: ["a", "b", "c"].map(str::to_owned).into(),
                moving: Vec::new(),
                wild,
                is_fractional: returns == "f64",
                in_barrel: false,
                names: 0,
            };
            let Twin { model, plain, .. } = generator.block(3);
            let (name, parameters) = (
                format!("{prefix}_{number}"),
                "a: u64, b: u64, c: u64, kind: Kind, list: &[u16]",
            );
            writeln!(
                code,
                "#[model]\nconst fn {name}({parameters}) -> {returns} {{\n{model}}}"
            )
            .unwrap();
            writeln!(
                code,
                "fn plain_{name}({parameters}) -> Option<u64> {{\nSome({plain})\n}}"
            )
            .unwrap();
            writeln!(list, "Generated {{ model: {name}::MODEL, checked: {name}::checked, plain: plain_{name}, is_linear: {} }},", !wild).unwrap();
        }
        writeln!(
            code,
            "pub const {all}: &[Generated<{returns}>] = &[\n{list}];"
        )
        .unwrap();
    }
    fs::write(
        Path::new(&env::var("OUT_DIR").unwrap()).join("models.rs"),
        code,
    )
    .unwrap();
}
