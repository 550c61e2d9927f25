//! Loaded models against the same ones compiled.

use crate::generated::{ALL, FRACTIONAL, Kind};
use cyclecast::{
    Model, description::Role, estimators, explain::Formula, interpret::Arguments, load::Library,
};
use cyclecast_tests::root;
use std::{fs, sync::Arc};

/// The generated models, in files of the names and with the lines that rustc saw.
fn generated() -> Library {
    let models = ALL[0].model.file.as_str();
    let support = include_str!("../generate/generated.rs");
    let (support, _) = support.split_once("include!(").unwrap();
    let support = format!("{support}#[path = {models:?}] mod models;");
    let text = format!("use super::*; {}", fs::read_to_string(models).unwrap());
    let own = &ALL[0].model.file;
    let library = crate::files(&[
        ("tests/load/../generate/generated.rs", &support),
        (own, &text),
    ]);
    library.unwrap_or_else(|error| panic!("{error}"))
}

fn calls_opaque(model: &Model) -> bool {
    model.role == Role::Opaque || model.callees.iter().flatten().any(calls_opaque)
}

#[test]
fn generated_models_agree_in_value_failure_breakdown_and_formula() {
    let (library, mut random) = (generated(), fastrand::Rng::with_seed(7));
    let (mut values, mut failures) = (0, 0);
    for compiled in ALL
        .iter()
        .map(|it| it.model)
        .chain(FRACTIONAL.iter().map(|it| it.model))
    {
        let Ok(loaded) = library.model(&compiled.name) else {
            assert!(calls_opaque(compiled), "{}", compiled.source);
            continue;
        };
        for round in 0..60 {
            let numbers = [(); 3].map(|()| random.u64(..13).min(random.u64(..26)));
            let kind = [Kind::Red, Kind::Green, Kind::Blue][random.usize(..3)];
            let list: Vec<_> = (0..random.usize(..5)).map(|_| random.u16(..9)).collect();
            let arguments = |model, open| {
                let mut arguments = Arguments::new(model);
                arguments
                    .set("kind", kind)
                    .unwrap()
                    .set("list", &list[..])
                    .unwrap();
                for (name, number) in ["a", "b", "c"].into_iter().zip(numbers).skip(open) {
                    arguments.set(name, number).unwrap();
                }
                arguments
            };
            let [ours, theirs] = [loaded, compiled].map(|model| {
                let given = arguments(model, 0);
                let tree = given
                    .amounts()
                    .map(|it| serde_json::to_string(&it.tree()).unwrap());
                let formula = (round < 4)
                    .then(|| Formula::of(&arguments(model, round)).map(|it| it.to_string()));
                (given.amount().map_err(|it| it.to_string()), tree, formula)
            });
            assert_eq!(
                ours, theirs,
                "{numbers:?} {kind:?} {list:?}\n{}",
                compiled.source
            );
            *(if ours.0.is_ok() {
                &mut values
            } else {
                &mut failures
            }) += 1;
        }
    }
    assert!(
        values > 10 * ALL.len() && failures > ALL.len(),
        "{values} and {failures} show too little"
    );
}

/// Checks that two functions, and all that they call, are the same step for step.
fn assert_same(loaded: &Model, compiled: &Model) {
    let outline = |model: &Model| {
        let constants = Vec::from_iter(
            model
                .constants
                .iter()
                .map(|it| (it.ty.clone(), it.value.clone())),
        );
        let types = Vec::from_iter(model.parameters.iter().map(|it| it.ty.clone()));
        let nodes = [&model.cost, &model.estimator].map(ToString::to_string);
        (
            nodes,
            constants,
            types,
            model.faults.clone(),
            format!("{:?}", model.levels),
            model.places.clone(),
            model.docs.clone(),
        )
    };
    assert_eq!(outline(loaded), outline(compiled), "{}", compiled.name);
    for (loaded, compiled) in loaded.callees.iter().zip(&compiled.callees) {
        assert_same(loaded.as_ref().unwrap(), compiled.as_ref().unwrap());
    }
}

#[test]
fn the_estimators_load_as_they_compile() {
    let library = Library::open(root().join("estimators")).unwrap();
    assert_eq!(library.unavailable().count(), 0);
    for &compiled in estimators::ALL {
        assert_same(library.model(&compiled.name).unwrap(), compiled);
    }
}

#[test]
fn each_public_item_of_the_estimators_is_built_in() {
    let library = Library::open(root().join("estimators")).unwrap();
    let texts = library
        .files()
        .iter()
        .map(|file| fs::read_to_string(file).unwrap());
    let source: String = texts.collect();
    let is_public = |kind: &str, path: &str| {
        let start = format!("pub {kind} {}", path.rsplit("::").next().unwrap());
        [":", " ", "(", "<"]
            .iter()
            .any(|end| source.contains(&format!("{start}{end}")))
    };
    // The crate re-exports what its private modules have.
    let public_path = |path: &str| {
        let segments: Vec<_> = path.split("::").collect();
        let start = segments
            .iter()
            .position(|it| it.starts_with(char::is_uppercase));
        let module = if segments[0] == "estimators" {
            "estimators::"
        } else {
            ""
        };
        format!(
            "cyclecast::{module}{}",
            segments[start.unwrap_or(segments.len() - 1)..].join("::")
        )
    };
    let mut probes = Vec::new();
    for constant in library
        .constants()
        .filter(|it| is_public("const", &it.path))
    {
        probes.push(format!(
            "#[model] fn f() -> u64 {{ let _x = {}; cost!(1); }}",
            public_path(&constant.path)
        ));
    }
    for (path, _) in library
        .types()
        .filter(|(path, _)| is_public("struct", path) || is_public("enum", path))
    {
        probes.push(format!(
            "#[model] fn f(_x: {}) -> u64 {{ cost!(1); }}",
            public_path(path)
        ));
    }
    for (path, _) in library
        .models()
        .chain(library.helpers())
        .filter(|(path, _)| is_public("const fn", path))
    {
        probes.push(format!(
            "#[model] fn f() -> u64 {{ let _x = {}(); cost!(1); }}",
            public_path(path)
        ));
    }
    assert!(probes.len() > 80);
    let errors = probes
        .iter()
        .filter_map(|probe| Some(crate::text(probe).err()?.to_string()));
    let missing: Vec<_> = errors
        .filter(|error| !error.contains("and this call gives 0"))
        .collect();
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn every_draft_loads_as_it_is() {
    let library = Library::open(root().join("tests/draft/drafts")).unwrap();
    assert!(library.models().count() >= 8);
}

#[test]
fn a_compiled_model_finds_its_constants_in_its_crate() {
    let model = estimators::ALL
        .iter()
        .find(|it| it.constants.iter().any(|it| it.name == "SLIC_WINDOW"))
        .unwrap();
    let library = Library::around(model, &|path| fs::read_to_string(root().join(path))).unwrap();
    let position = model
        .constants
        .iter()
        .position(|it| it.name == "SLIC_WINDOW")
        .unwrap();
    let constant = library
        .origin(model, cyclecast::description::ConstantId::new(position))
        .unwrap();
    assert!(constant.file.ends_with("sliding.rs"));
    assert_eq!(constant.written[0].site.literal, Some(4));
}

#[test]
fn a_model_outlives_its_library_and_is_then_freed() {
    let library = Library::open(root().join("samples/models/stream.rs")).unwrap();
    let model = library.model("stream").unwrap().clone();
    let Model::Loaded(definition) = &model else {
        panic!("it is loaded");
    };
    let cyclecast::description::Type::Record {
        presets: cyclecast::description::Presets::Loaded(presets),
        ..
    } = &model.parameters[0].ty
    else {
        panic!("a chip has presets");
    };
    let (definition, presets) = (Arc::downgrade(definition), Arc::downgrade(presets));
    drop(library);
    assert!(Arguments::new(&model).parse("chip", "LARGE").is_ok());
    drop(model);
    assert_eq!([definition.strong_count(), presets.strong_count()], [0, 0]);
}
