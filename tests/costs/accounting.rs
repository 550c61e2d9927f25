//! PopLibs' numbers where they are right, and none of its defects.

use crate::{case, compare_case};
use cyclecast::{
    costs::{
        Charge, Comparison, CostsError, Estimates, Options, Phase, Profile, Rules, Splits, Tiles,
        compare, steps,
    },
    report::{Kind, Tree},
};
use serde_json::{Value, json};

fn view(tiles: Tiles, splits: Splits) -> Options {
    Options {
        tiles,
        splits,
        ..Options::new("fwd")
    }
}

fn quirks() -> Comparison {
    compare_case("quirks", &Options::new("fwd"))
}

fn measured(comparison: &Comparison, phase: Phase) -> [u64; 2] {
    [&comparison.cycles, &comparison.memory].map(|side| side.phases[&phase].measured)
}

/// The phase of a lone step with this name.
fn phase_of(name: &str) -> Option<Phase> {
    let file = json!({
        "programs": [{"id": 0, "type": "OnTileExecute", "name": name}],
        "steps": [{"program": 0, "cyclesByTile": [1]}],
    });
    let profile = Profile::from_json(&file.to_string()).unwrap();
    steps(&profile, &Options::new("fwd")).unwrap()[0].phase
}

#[test]
fn plain_and_serial_match_poplibs_in_all_four_views() {
    for name in ["plain", "serial"] {
        let mut poplibs: Value =
            serde_json::from_str(&case(&format!("{name}.poplibs.json"))).unwrap();
        // Its planner gives `addInPlace` for one split, which its analyser takes for all three.
        for mode in ["all-splits", "all-tiles all-splits"] {
            let cycles = &mut poplibs[mode]["estimate"]["addInPlace"][0];
            *cycles = (cycles.as_u64().unwrap() * 3).into();
        }
        for (mode, options) in [
            ("default", view(Tiles::Slowest, Splits::One)),
            ("all-splits", view(Tiles::Slowest, Splits::All)),
            ("all-tiles", view(Tiles::All, Splits::One)),
            ("all-tiles all-splits", view(Tiles::All, Splits::All)),
        ] {
            let ours = compare_case(name, &options);
            let mut rows = vec![("total".to_owned(), ours.cycles.total, ours.memory.total)];
            let phases = Phase::ALL.into_iter().filter(|&phase| phase != Phase::Zero);
            rows.extend(phases.map(|p| {
                (
                    p.to_string(),
                    ours.cycles.phases[&p],
                    ours.memory.phases[&p],
                )
            }));
            let (mut planned, mut measured) = (json!({}), json!({}));
            for (row, cycles, bytes) in rows {
                measured[&row] = json!([cycles.measured, bytes.measured]);
                if row != "unknown" {
                    planned[&row] = json!([cycles.planned, bytes.planned]);
                }
            }
            let all = json!({"estimate": planned, "measured": measured, "workListBytes": ours.work_list_bytes});
            assert_eq!(all, poplibs[mode], "{name} {mode}");
        }
    }
}

#[test]
fn impact_matches_poplibs() {
    let plain = compare_case("plain", &Options::new("fwd"));
    let impact = plain.cycles.phases[&Phase::Compute].impact_percent.unwrap();
    assert!((impact + 90.634).abs() < 1e-3);
    assert_eq!(plain.cycles.total.impact_percent, Some(-100.0));
    assert_eq!(plain.unmatched_steps, ["fwd/Conv_3x3/Fill"]);
}

#[test]
fn a_match_at_the_end_of_a_name_counts() {
    assert_eq!(quirks().cycles.total.measured, 2530);
    assert_eq!(measured(&quirks(), Phase::Exchange)[1], 500);
}

#[test]
fn the_report_says_what_the_memory_total_omits() {
    assert_eq!(quirks().memory.total.measured, 500);
    assert!(
        quirks()
            .report()
            .to_string()
            .contains("leaves out the 1000 bytes of inputsCast")
    );
}

#[test]
fn steps_after_a_sync_are_still_inside_the_split() {
    assert_eq!(measured(&quirks(), Phase::Transform), [30, 100]);
    assert_eq!(measured(&quirks(), Phase::Broadcast), [0, 0]);
}

#[test]
fn only_steps_inside_the_split_are_divided() {
    assert_eq!(measured(&quirks(), Phase::Exchange)[0], 100);
    assert_eq!(measured(&quirks(), Phase::Compute)[0], 1000 + 500 + 300);
    let all = compare_case("quirks", &view(Tiles::Slowest, Splits::All));
    assert_eq!(measured(&all, Phase::Compute)[0], 1000 + 2 * 500 + 300);
}

#[test]
fn a_phase_is_measured_over_the_same_splits_as_its_estimate() {
    let round = [3, 4].map(|program| json!({"program": program, "cyclesByTile": [25]}));
    let file = json!({
        "programs": [
            {"id": 0, "type": "Repeat", "children": [1]},
            {"id": 1, "type": "Sequence", "children": [2, 4]},
            {"id": 2, "type": "Sequence", "children": [3, 1]},
            {"id": 3, "type": "OnTileExecute", "name": "fwd/inputsCast"},
            {"id": 4, "type": "OnTileExecute", "name": "fwd/AddInPlace"},
        ],
        "steps": ([round.clone(), round].concat()),
    });
    let profile = Profile::from_json(&file.to_string()).unwrap();
    let estimates = Estimates::parse(&case("quirks.estimates.txt")).unwrap();
    let comparison = compare(&profile, &estimates, &Options::new("fwd")).unwrap();
    assert_eq!(measured(&comparison, Phase::InputsCast)[0], 25);
    assert_eq!(measured(&comparison, Phase::AddInPlace)[0], 25);
}

#[test]
fn a_layers_name_does_not_decide_the_phase() {
    assert_eq!(measured(&quirks(), Phase::InputsCast), [70, 1000]);
    assert_eq!(measured(&quirks(), Phase::Reduction), [0, 0]);
    for (name, phase) in [
        ("fwd/ReduceNet/Cast", Some(Phase::OutputCast)),
        ("fwd/Reduce0/Cast", Some(Phase::Reduction)),
        ("fwd/Convolve/ReducePartials", Some(Phase::Reduction)),
        ("fwd/é/tileLevelActs/ExchangePre", Some(Phase::Broadcast)),
        ("fwd/UpdateWeights/Convolve", None),
        ("bwd/Convolve", None),
    ] {
        assert_eq!(phase_of(name), phase, "{name}");
    }
}

#[test]
fn users_replace_the_rules() {
    let rules =
        Rules::from_json(r#"{"version": 1, "steps": [{"holds": "Fill", "phase": "zero"}]}"#)
            .unwrap();
    let comparison = compare_case(
        "plain",
        &Options {
            rules,
            ..Options::new("fwd")
        },
    );
    assert_eq!(measured(&comparison, Phase::Zero), [12, 64]);
    assert_eq!(measured(&comparison, Phase::Compute), [0, 0]);
    assert_eq!(comparison.work_list_bytes, 60);
}

#[test]
fn errors_that_cancel_are_still_shown() {
    let profile = Profile::from_json(&case("quirks.profile.json")).unwrap();
    let estimates =
        Estimates::parse(&case("quirks.estimates.txt").replace("1530", "2530")).unwrap();
    let comparison = compare(&profile, &estimates, &Options::new("fwd")).unwrap();
    let compute = comparison.cycles.phases[&Phase::Compute];
    assert_eq!(
        (compute.difference, compute.impact_percent),
        (Some(-1250), None)
    );
    let text = comparison.report().to_string();
    assert!(text.contains("-1250") && !text.contains("inf") && !text.contains("NaN"));
}

#[test]
fn an_idle_step_spreads_its_memory_over_all_tiles() {
    let comparison = compare_case("idle_step", &Options::new("fwd"));
    assert_eq!(measured(&comparison, Phase::Compute), [0, 200]);
    assert_eq!(comparison.worst_error_percent(), Some(100.0));
}

#[test]
fn steps_list_where_each_variable_goes() {
    let profile = Profile::from_json(&case("plain.profile.json")).unwrap();
    let steps = steps(&profile, &Options::new("fwd")).unwrap();
    let charges = |step: usize| {
        steps[step]
            .variables
            .iter()
            .map(|v| v.charge)
            .collect::<Vec<_>>()
    };
    let prepared = [Phase::Transform, Phase::TileLevelTransform].map(Charge::Peak);
    assert_eq!(
        charges(3),
        [
            Charge::Phase(Phase::Exchange),
            prepared[0],
            prepared[1],
            Charge::Ignored
        ]
    );
    assert_eq!(
        charges(4)[..3],
        [
            Charge::Phase(Phase::Compute),
            Charge::WorkList,
            Charge::Ignored
        ]
    );
}

fn level(name: &str, own: u64, children: Vec<Tree>) -> Tree {
    let inclusive = own + children.iter().map(|child| child.inclusive).sum::<u64>();
    Tree {
        own,
        inclusive,
        children,
        ..Tree::new(Kind::Block, name)
    }
}

#[test]
fn a_planners_breakdown_stands_on_the_planned_side() {
    let pass = vec![
        level("exchange", 400, vec![]),
        level("compute", 5000, vec![level("reduce", 100, vec![])]),
        level("reduce", 300, vec![]),
        level("output_cast", 70, vec![]),
    ];
    let cycles = level("matmul", 9, vec![level("pass", 0, pass)]);
    let memory = level("bytes", 0, vec![level("compute", 4096, vec![])]);
    let estimates =
        Estimates::parse(&json!({"cost": 5879, "breakdown": cycles, "memory": memory}).to_string())
            .unwrap();
    assert_eq!(
        estimates,
        Estimates::Breakdown {
            cycles,
            memory: Some(memory)
        }
    );

    let profile = Profile::from_json(&case("plain.profile.json")).unwrap();
    let slowest = compare(&profile, &estimates, &Options::new("fwd")).unwrap();
    let phases = [
        Phase::Exchange,
        Phase::Compute,
        Phase::Reduction,
        Phase::OutputCast,
        Phase::Unknown,
    ];
    assert_eq!(
        phases.map(|phase| slowest.cycles.phases[&phase].planned),
        [400, 5100, 300, 70, 9].map(Some)
    );
    assert_eq!(slowest.memory.total.planned, Some(4096));
    let all = compare(&profile, &estimates, &view(Tiles::All, Splits::All)).unwrap();
    assert_eq!(all.cycles.total.planned, Some(4 * 5879));
}

#[test]
fn costs_past_64_bits_are_an_error() {
    let huge = (u64::MAX - 1).to_string();
    for (profile, estimates) in [
        (
            case("plain.profile.json").replace("5184", &huge),
            case("plain.estimates.txt"),
        ),
        (
            case("plain.profile.json"),
            case("plain.estimates.txt").replace("4900", &huge),
        ),
    ] {
        let (profile, estimates) = (
            Profile::from_json(&profile).unwrap(),
            Estimates::parse(&estimates).unwrap(),
        );
        let result = compare(&profile, &estimates, &view(Tiles::All, Splits::One));
        assert!(matches!(result, Err(CostsError::Overflow)));
    }
}

#[test]
fn a_perfect_plan_with_poplibs_own_names_has_no_error() {
    for splits in [Splits::One, Splits::All] {
        let comparison = compare_case("poplibs_names", &view(Tiles::Slowest, splits));
        assert_eq!(comparison.worst_error_percent(), Some(0.0));
        assert!(comparison.unmatched_steps.is_empty());
        let mut rows = comparison.cycles.phases.values();
        assert!(rows.all(|row| row.difference.unwrap_or(0) == 0));
    }
}

/// The names are those that `Convolution.cpp` and `ConvVertices.cpp` give.
#[test]
fn each_step_of_a_poplibs_convolution_has_its_phase() {
    for (name, phase) in [
        ("PreOuterProductCast", Phase::InputsCast),
        ("CastSerialOut", Phase::OutputCast),
        ("weightsRegroupBeforeSlice/Transpose", Phase::Rearrangement),
        ("inputRearranged", Phase::Broadcast),
        ("PreTranspose/Acts", Phase::Broadcast),
        ("inputSerialSlice[0]", Phase::DynamicSlice),
        ("weightsSerialLastSlice[0]", Phase::DynamicSlice),
        ("serialUpdateLastSlice[0]", Phase::DynamicUpdate),
        ("/serialInChanAccum[0]/Op/Add", Phase::AddInPlace),
        ("tileLevelActsCopy", Phase::Broadcast),
        ("transformPost0", Phase::Transform),
        ("outputGather", Phase::Transform),
    ] {
        assert_eq!(
            phase_of(&format!("fwd/Conv_3x3/{name}")),
            Some(phase),
            "{name}"
        );
    }
}
