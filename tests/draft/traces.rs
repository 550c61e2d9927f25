//! Drafts from traces, against the generator's truth at other counts.

use crate::{
    assert_shipped, draft, drafts, profile,
    programs::{self, RANDOM_COUNTS, SOFTMAX_COUNTS, all_at},
    read, true_trips,
};
use cyclecast::{
    Model,
    compare::Comparison,
    draft::{Draft, Error},
    interpret::Arguments,
};
use cyclecast_tests::ciss::{
    Settings, Vertex, detour, op,
    programs::{conv, pool},
    repeat, rpt, run_all, simulate, sync,
};
use fastrand::Rng;
use std::slice;

const CONV_COUNTS: [&str; 9] = [
    "groups",
    "in_chans",
    "out_chans",
    "ky",
    "kx",
    "amp_groups",
    "zero_words",
    "partitions",
    "field",
];
const POOL_COUNTS: [&str; 4] = ["batches", "rows", "window", "chans"];

fn compiled(model: &'static Model, draft: &Draft, trips: &[u64]) -> u64 {
    let mut arguments = Arguments::new(model);
    for (parameter, &trips) in draft.parameters.iter().zip(trips) {
        arguments.set(&parameter.name, trips).unwrap();
    }
    arguments.evaluate().unwrap()
}

/// Drafts at the given counts. The compiled draft must then be exact with each count ten times as large.
fn check(model: &'static Model, vertex: &Vertex, settings: &Settings, counts: &[&str]) {
    let draft = draft(&model.name, vertex, settings);
    assert_shipped(&format!("tests/draft/drafts/{}.rs", model.name), &draft);
    assert_eq!(
        (Some(draft.total), draft.approximate),
        (draft.measured, false)
    );
    let mut rng = Rng::with_seed(7);
    for large in counts {
        let small = counts.iter().fold(settings.clone(), |settings, count| {
            settings.trips(count, rng.u64(1..=2))
        });
        let truth = simulate(slice::from_ref(vertex), &small.trips(large, 20)).truth();
        let trips = true_trips(&draft, &truth);
        assert_eq!(compiled(model, &draft, &trips), truth.cycles, "{large}");
        assert_eq!(draft.predict(&trips), Some(truth.cycles));
    }
    // Its labels find every level again.
    let comparison = Comparison::new(&Arguments::new(model), &profile(vertex, settings)).unwrap();
    assert!(
        comparison.rows.iter().all(|row| row.cause.is_none()),
        "{}",
        comparison.report(99)
    );
}

#[test]
fn a_draft_of_the_convolution_predicts_other_counts() {
    let settings = all_at(&CONV_COUNTS, 2)
        .trips("tall_kernel", 1)
        .trips("short_field", 0);
    check(drafts::conv::conv::MODEL, &conv(), &settings, &CONV_COUNTS);
}

#[test]
fn a_draft_of_pooling_predicts_other_counts() {
    check(
        drafts::pool::pool::MODEL,
        &pool(),
        &all_at(&POOL_COUNTS, 2),
        &POOL_COUNTS,
    );
}

#[test]
fn a_draft_of_another_shape_predicts_other_counts() {
    let settings = all_at(&SOFTMAX_COUNTS, 2).trips("is_ragged", 1);
    check(
        drafts::softmax::softmax::MODEL,
        &programs::softmax(),
        &settings,
        &SOFTMAX_COUNTS,
    );
}

#[test]
fn labels_stay_text() {
    check(
        drafts::labels::labels::MODEL,
        &programs::labels(),
        &all_at(&["n"], 2),
        &["n"],
    );
    let profile = profile(&programs::labels(), &all_at(&["n"], 2));
    let draft = Draft::of_traces(None, &[("a\nfn b() {}\r\u{202e}", &profile)]).unwrap();
    assert_eq!(draft.name, "type_model");
    assert!(draft.source.contains(r"a\nfn b() {}\r\u{202e}"));
}

#[test]
fn a_loop_that_made_one_trip_says_what_is_assumed() {
    let settings = all_at(&["n"], 2).trips("one", 1);
    check(
        drafts::deep::deep::MODEL,
        &programs::deep(),
        &settings,
        &["n"],
    );
    let draft = draft("deep", &programs::deep(), &settings);
    assert_eq!(draft.source.matches("// Assumed:").count(), 15);
}

#[test]
fn drafts_of_random_programs_are_exact_at_other_counts() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let vertex = programs::random(&mut rng);
        let mut settings = |low| {
            let fixed = Settings {
                sync_replay: rng.bool(),
                ..Settings::default().trips("no", 0).trips("yes", 1)
            };
            RANDOM_COUNTS.iter().fold(fixed, |settings, count| {
                settings.trips(count, rng.u64(low..=3))
            })
        };
        let profiles = Vec::from_iter((0..=seed % 2).map(|_| profile(&vertex, &settings(2))));
        let draft = Draft::of_traces(
            None,
            &Vec::from_iter(profiles.iter().map(|each| ("", each))),
        )
        .unwrap();
        assert!(!draft.approximate, "seed {seed}\n{}", draft.source);
        let truth = simulate(&[vertex], &settings(1).trips("a", 5)).truth();
        assert_eq!(
            draft.predict(&true_trips(&draft, &truth)),
            Some(truth.cycles),
            "seed {seed}\n{}",
            draft.source
        );
    }
}

#[test]
fn traces_fill_each_others_gaps() {
    let ones = all_at(&POOL_COUNTS, 1);
    let (first, second) = (
        profile(&pool(), &ones.clone().trips("chans", 0)),
        profile(&pool(), &ones.trips("batches", 3)),
    );
    let alone = Draft::of_traces(None, &[("first", &first)]).unwrap();
    assert!(alone.source.contains("made no trips") && alone.source.contains("made one trip"));
    let both = Draft::of_traces(None, &[("first", &first), ("second", &second)]).unwrap();
    let truth = simulate(&[pool()], &all_at(&POOL_COUNTS, 4)).truth();
    assert_eq!(both.predict(&true_trips(&both, &truth)), Some(truth.cycles));
    assert_eq!(
        (both.approximate, both.source.matches("#[test]").count()),
        (false, 2)
    );
}

#[test]
fn a_loop_that_is_skipped_costs_its_test() {
    let settings = all_at(&SOFTMAX_COUNTS, 2).trips("is_ragged", 0);
    let draft = draft("softmax", &programs::softmax(), &settings);
    assert!(draft.source.contains("was never taken, so"));
    let truth = simulate(
        &[programs::softmax()],
        &settings.trips("tables", 0).trips("columns", 0),
    )
    .truth();
    assert_eq!(
        draft.predict(&true_trips(&draft, &truth)),
        Some(truth.cycles)
    );
}

#[test]
fn a_draft_of_varying_trips_says_that_it_is_approximate() {
    let settings = all_at(&SOFTMAX_COUNTS, 7)
        .varying("passes", 1..=3)
        .varying("rows", 1..=3)
        .varying("is_ragged", 0..=1);
    let draft = draft("varying", &programs::softmax(), &settings);
    assert_shipped("tests/draft/drafts/varying.rs", &draft);
    assert!(draft.approximate && draft.source.contains("This draft is approximate"));
    let measured = draft.measured.unwrap();
    assert!(draft.total.abs_diff(measured) < measured / 5);
}

#[test]
fn a_launch_in_some_passes_is_drafted_in_that_share_of_them() {
    let launch = detour("is_due", [op("nop")], [sync(), run_all("flush")]);
    let vertex = Vertex::new("__runCodelet_v", [repeat("steps", [op("add"), launch])])
        .worker("flush", [rpt("words", [("st64step", "fnop")])]);
    let settings = all_at(&["steps", "words"], 40).varying("is_due", 0..=1);
    let draft = draft("sometimes", &vertex, &settings);
    assert_shipped("tests/draft/drafts/sometimes.rs", &draft);
    assert!(draft.approximate && draft.total.abs_diff(draft.measured.unwrap()) <= 20);
    let model = drafts::sometimes::sometimes::MODEL;
    assert_eq!(
        draft.predict(&[33, 5]),
        Some(compiled(model, &draft, &[33, 5]))
    );
}

/// A draft from the lines of the supervisor, and of all workers where they begin with `w`.
fn draft_of_lines(lines: &[&str]) -> Draft {
    let issues = lines.iter().chain(RETURN).flat_map(|&line| {
        let (contexts, line) = line
            .strip_prefix('w')
            .map_or((0..=0, line), |line| (1..=6, line));
        contexts.map(move |context| (context, line))
    });
    let text = issues
        .enumerate()
        .map(|(cycle, (context, line))| format!("t[0.{context}]: {line} m @ {cycle}\n"));
    Draft::of_traces(None, &[("", &read(&String::from_iter(text)))]).unwrap()
}

const START: &[&str] = &["0x100 (0x1): __runCodelet_v + 0:   add"];
const RETURN: &[&str] = &["0x1f0 (0x9): done + 0:   br $m10"];
const LAUNCH: &[&str] = &["0x104 (0x2): again + 0:   runall"];
const COLD: &[&str] = &[
    "w0x200 (0x3): cold + 0:   get",
    "w0x204 (0x4): cold + 4:   ld32",
];
const WARM: &[&str] = &["w0x208 (0x5): warm + 0:   exitz"];
const BACK: &[&str] = &["0x108 (0x6): again + 4:   brnzdec $m1, 0x104"];

#[test]
fn set_up_that_later_launches_skip_is_paid_once() {
    let draft = draft_of_lines(&[START, LAUNCH, COLD, WARM, BACK, LAUNCH, WARM, BACK].concat());
    assert!(!draft.approximate);
    assert_eq!(draft.predict(&[30]), Some(2 + 2 * 6 + 30 * (2 + 6)));
}

#[test]
fn functions_that_share_code_are_told_apart() {
    let first = [LAUNCH, COLD, WARM, BACK].concat().repeat(2);
    let second = [
        &["0x10c (0x7): more + 0:   runall"],
        WARM,
        &["0x110 (0x8): more + 4:   brnzdec $m1, 0x10c"],
    ];
    let draft = draft_of_lines(&[START, &first, &second.concat().repeat(2)].concat());
    assert!(!draft.approximate);
    assert_eq!(
        draft.predict(&[30, 7]),
        Some(2 + 30 * (2 + 3 * 6) + 7 * (2 + 6))
    );
}

#[test]
fn bad_requests_are_refused() {
    let (pool, deep) = (
        profile(&pool(), &all_at(&POOL_COUNTS, 1)),
        profile(&programs::deep(), &all_at(&["n", "one"], 1)),
    );
    assert_eq!(Draft::of_traces(None, &[]).unwrap_err(), Error::NoTrace);
    let mixed = Draft::of_traces(None, &[("pool", &pool), ("deep", &deep)]);
    assert!(matches!(mixed, Err(Error::OtherVertex { .. })));
    let nest = (0..61).fold(op("add"), |inner, _| repeat("one", [inner]));
    let nest = profile(&Vertex::new("__runCodelet_v", [nest]), &all_at(&["one"], 1));
    assert_eq!(
        Draft::of_traces(None, &[("", &nest)]).unwrap_err(),
        Error::TooDeep(60)
    );
    for name in ["", "fn", "u64", "2d", "a-b", "größe", "a() {}"] {
        assert_eq!(
            Draft::of_traces(Some(name), &[("", &pool)]).unwrap_err(),
            Error::Name(name.to_owned())
        );
    }
}
