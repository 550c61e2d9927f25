//! Our estimators against PopLibs', on cases that its C++ was run on.
//!
//! `CYCLECAST_CASES` names another folder of cases in the same format.

mod sections;

use cyclecast::{
    Estimates,
    interpret::{Arguments, InterpretError},
    load::Library,
};
use cyclecast_tests::cases::{self, Case, Estimator, Reader, Visitor};
use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

const SECTIONS: &str = "cut_region_section";

/// The estimators again, from their source.
static LOADED: LazyLock<Library> =
    LazyLock::new(|| Library::open(cyclecast_tests::root().join("estimators")).unwrap());

fn files() -> Vec<(String, PathBuf)> {
    let folder = std::env::var_os("CYCLECAST_CASES").map_or_else(cases::own_folder, PathBuf::from);
    let files = cases::files(&folder);
    assert!(!files.is_empty(), "{} holds no cases", folder.display());
    files
}

/// The result that a case must have: a number, or a refusal. An F4 case has none in PopLibs'
/// setting, as nothing wraps there either.
fn expected(case: &Case, model: &str, estimates: Estimates) -> Option<Option<u64>> {
    let differs = [
        "zero_partials",
        "sparse_multiply",
        "sparse_multiply_grad_a",
        "pool",
    ]
    .contains(&model);
    let value = match (estimates, case.defect.as_deref()) {
        (Estimates::Poplibs, Some("F1" | "F2" | "F3")) => &case.poplibs,
        (Estimates::Poplibs, Some("F4")) if differs => return None,
        _ => &case.expect,
    };
    Some(
        value
            .as_ref()
            .map(|value| value.as_u64().expect("an estimate is a number")),
    )
}

struct Checker<'a>(&'a Path, Estimates);

impl Visitor for Checker<'_> {
    fn visit<A: Copy>(self, estimator: Estimator<A, impl Fn(&A) -> u64>) {
        let Self(path, estimates) = self;
        let mut reader = Reader::default();
        reader.estimates = estimates;
        for (line, case) in (1..).zip(cases::read(path)) {
            let place = format!("{}:{line}", path.display());
            let Some(expected) = expected(&case, &estimator.model.name, estimates) else {
                continue;
            };
            reader.args = case.args;
            let Some(arguments) = (estimator.convert)(&mut reader) else {
                assert_eq!(expected, None, "{place}: our types cannot express it");
                continue;
            };
            let result = (estimator.checked)(arguments);
            assert_eq!(result.ok(), expected, "{place}: {result:?}");

            for model in [
                estimator.model,
                LOADED.model(&estimator.model.name).unwrap(),
            ] {
                let mut untyped = Arguments::new(model);
                for (parameter, value) in estimator
                    .model
                    .parameters
                    .iter()
                    .zip((estimator.values)(arguments))
                {
                    untyped.set_value(&parameter.name, value).unwrap();
                }
                match untyped.breakdown() {
                    Ok(breakdown) => assert_eq!(
                        [breakdown.total(), (estimator.call)(&arguments)].map(Some),
                        [expected; 2],
                        "{place}"
                    ),
                    Err(error) => assert!(
                        expected.is_none() && matches!(error, InterpretError::Domain(_)),
                        "{place}: {error}"
                    ),
                }
            }
        }
    }
}

fn check_all(estimates: Estimates) {
    for (function, path) in files().iter().filter(|(function, _)| function != SECTIONS) {
        let checked = cases::visit(function, Checker(path, estimates));
        assert!(
            checked.is_some(),
            "{}: no estimator is known for this file",
            path.display()
        );
    }
}

#[test]
fn estimators_give_the_right_values_and_refuse_the_rest() {
    check_all(Estimates::Corrected);
}

#[test]
fn the_poplibs_setting_gives_poplibs_values() {
    check_all(Estimates::Poplibs);
}
