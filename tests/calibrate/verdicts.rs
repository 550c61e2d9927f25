//! When the command offers a diff, and what it says when it does not.

use cyclecast_tests::cyclecast;
use serde_json::Value;

fn calibrate(case: &str, words: &[&str], status: i32) -> String {
    let file = format!("tests/calibrate/cases/{case}.csv");
    let mut command = cyclecast!("calibrate", "block_transpose", &file);
    let output = command.args(words).assert().code(status);
    String::from_utf8(output.get_output().stdout.clone()).unwrap()
}

#[test]
fn a_cost_that_moved_out_of_a_group_is_followed() {
    let json: Value = calibrate("moved-setup", &["--json"], 0).parse().unwrap();
    assert_eq!(json["verdict"]["kind"], "improves");
    assert_eq!(json["after"]["worst_percent"], 0.0);
    assert!(
        json["diff"]
            .as_str()
            .unwrap()
            .contains("cost!(10, \"entry\")")
    );
}

#[test]
fn rows_that_support_no_diff_are_a_finding_with_its_cause() {
    for (case, cause) in [
        ("microseconds", "may be in another unit"),
        ("noise", "does not explain these rows"),
        ("six-rows", "too few rows"),
    ] {
        for fixed in [&[][..], &["--fix", "supervisor"]] {
            let report = calibrate(case, fixed, 1);
            assert!(report.lines().next().unwrap().contains(cause), "{report}");
            assert!(!report.contains("+++"));
            assert_eq!(calibrate(case, &[fixed, &["--diff"]].concat(), 1), "");
        }
    }
}

#[test]
fn an_earlier_diff_does_not_outlive_a_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fit.diff");
    let words = ["--diff", path.to_str().unwrap()];
    calibrate("noise", &words, 1);
    assert!(!path.exists());
    calibrate("moved-setup", &words, 0);
    calibrate("noise", &words, 1);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "");
}
