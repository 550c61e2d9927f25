//! The `costs` command.

use crate::case;
use cyclecast::costs::Rules;
use cyclecast_tests::cyclecast;
use serde_json::Value;

const PROFILE: &str = "tests/costs/cases/plain.profile.json";
const ESTIMATES: &str = "tests/costs/cases/plain.estimates.txt";

fn printed(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn text_names_the_view_and_lists_steps() {
    let text = printed(&mut cyclecast!(
        "costs",
        PROFILE,
        ESTIMATES,
        "--all-tiles",
        "--steps"
    ));
    assert!(text.starts_with(
        "Planned against measured, pass \"fwd\": all tiles (4), one serial split of 1"
    ));
    assert!(
        text.lines()
            .any(|line| line.contains("worklist#9") && line.contains("work list"))
    );
}

#[test]
fn json_from_standard_input() {
    let mut command = cyclecast!("costs", "-", ESTIMATES, "--json", "--steps");
    let json: Value =
        serde_json::from_str(&printed(command.write_stdin(case("plain.profile.json")))).unwrap();
    assert_eq!(json["cycles"]["phases"]["compute"]["difference"], -300);
    assert_eq!(json["steps"][4]["phase"], "compute");
}

#[test]
fn csv_holds_both_units() {
    let csv = printed(&mut cyclecast!("costs", PROFILE, ESTIMATES, "--csv", "-"));
    assert!(
        csv.contains("\ncycles,total,6411,6080,-331,") && csv.contains("\nbytes,total,10236,9200,")
    );
}

#[test]
fn the_threshold_covers_both_totals() {
    for (percent, status) in [("5", 1), ("10", 1), ("10.2", 0), ("nan", 2)] {
        cyclecast!("costs", PROFILE, ESTIMATES, "--fail-above", percent)
            .assert()
            .code(status);
    }
}

#[test]
fn the_pass_comes_from_the_file_name_and_must_have_steps() {
    let folder = tempfile::tempdir().unwrap();
    let estimates = folder.path().join("bwd-plan-estimates.txt");
    std::fs::write(&estimates, case("plain.estimates.txt")).unwrap();
    assert!(printed(&mut cyclecast!("costs", PROFILE, &estimates)).contains("9000"));
    cyclecast!("costs", PROFILE, &estimates, "--pass", "wu")
        .assert()
        .code(2);
}

#[test]
fn printed_rules_read_back() {
    let rules = printed(&mut cyclecast!("costs", "--print-rules"));
    assert_eq!(Rules::from_json(&rules).unwrap(), Rules::default());
}

#[test]
fn a_renamed_estimates_file_keeps_its_pass() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "bwd-plan-estimates (1).txt",
        "BWD-plan-estimates.txt.gz",
        "conv1_bwd.txt",
    ] {
        let estimates = folder.path().join(name);
        std::fs::write(&estimates, case("plain.estimates.txt")).unwrap();
        let report = printed(&mut cyclecast!("costs", PROFILE, &estimates));
        assert!(report.contains("pass \"bwd\""), "{name}");
    }
}

#[test]
fn wrong_json_names_its_cause() {
    for (text, cause) in [
        (" \n", "the file is empty"),
        ("[]", "expected a JSON object, found \"[]\""),
        ("// Mine\n{}", "expected a JSON object, found \"// Mine\""),
        ("{\n  // Mine\n}", "line 2 column 3: \"// Mine\""),
        ("{\n\"", "ends early, on line 2"),
    ] {
        for mut command in [
            cyclecast!("costs", PROFILE, ESTIMATES, "--rules", "-"),
            cyclecast!("costs", "-", ESTIMATES),
            cyclecast!("explain", "zero_partials", "--target", "-"),
        ] {
            let refusal = command.write_stdin(text).assert().code(2);
            let message = String::from_utf8_lossy(&refusal.get_output().stderr);
            assert!(message.contains(cause), "{message}");
        }
    }
}

fn refusal(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().code(2).get_output().stderr.clone()).unwrap()
}

#[test]
fn the_plan_and_the_profile_must_have_the_same_splits() {
    let eight = "tests/costs/cases/eight_splits.estimates.txt";
    for (profile, estimates, counts) in [
        (
            "samples/costs/profile.json",
            eight,
            "8 serial splits, but the profile ran 2",
        ),
        (
            "samples/costs/profile.json",
            ESTIMATES,
            "1 serial splits, but the profile ran 2",
        ),
        (PROFILE, eight, "8 serial splits, but the profile ran 1"),
    ] {
        assert!(refusal(&mut cyclecast!("costs", profile, estimates)).contains(counts));
    }
}

#[test]
fn a_gate_needs_every_tile_of_the_plan() {
    let wider = case("plain.estimates.txt").replacen("4 1", "5 1", 1);
    let mut gate = cyclecast!("costs", PROFILE, "-", "--fail-above", "50");
    assert!(refusal(gate.write_stdin(wider)).contains("5 tiles, but the profile lists only 4"));
}

#[test]
fn a_misspelt_optional_key_is_an_error() {
    let misspelt = case("serial.profile.json").replace("children", "childern");
    let mut command = cyclecast!("costs", "-", "tests/costs/cases/serial.estimates.txt");
    assert!(refusal(command.write_stdin(misspelt)).contains("did you mean `children`?"));
}
