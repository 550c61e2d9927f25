//! `hazards` as a gate: verdicts, what is allowed, baselines and SARIF.

use crate::parse;
use cyclecast::schedule::{Baseline, HazardCheck, Policy, Rule, Severity, Verdict};
use cyclecast_tests::{cyclecast, root};
use serde_json::{Value, json};
use std::fs;

const PRODUCT: &str = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0";
const READ: &str = "v_add_f32 v8, v0, v1";

/// The files of `verdicts/` that need LLVM.
pub const EXPANDED: [&str; 4] = ["cold-section.s", "subsection.s", "macro.s", "raw-word.s"];

/// Checks a file of `verdicts/`, whose first line has its target and its verdict.
pub fn has_its_verdict(name: &str) {
    let path = root().join("tests/schedule/verdicts").join(name);
    let text = fs::read_to_string(&path).unwrap();
    let (arch, rest) = text[2..].split_once(": ").unwrap();
    let run = |more: &[&str]| {
        let mut command = cyclecast!("hazards", &path, "--arch", arch);
        command.args(more).output().unwrap().status.code().unwrap()
    };
    let statuses = (run(&[]), run(&["--deny", "warnings"]));
    match rest.split('.').next().unwrap() {
        "error" => assert_eq!(statuses, (1, 1), "{name}"),
        "warning" => assert_eq!(statuses, (0, 1), "{name}"),
        "unchecked" => assert_eq!(statuses, (2, 2), "{name}"),
        other => assert_eq!((other, statuses.0), ("no error", 0), "{name}"),
    }
}

#[test]
fn each_case_has_its_verdict() {
    let entries = fs::read_dir(root().join("tests/schedule/verdicts")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let plain = Vec::from_iter(names.filter(|name| !EXPANDED.contains(&name.as_str())));
    assert!(plain.len() >= 19);
    plain.iter().for_each(|name| has_its_verdict(name));
}

fn judged<'a>(text: &'a str, policy: &Policy) -> HazardCheck<'a> {
    HazardCheck::with_policy(&parse(text, "gfx942"), policy).unwrap()
}

fn allowing(rule: Rule) -> Policy {
    Policy {
        allow: vec![rule],
        ..Policy::default()
    }
}

#[test]
fn neither_a_warning_nor_an_allowed_error_hides_an_error() {
    let errors = |text: &str, policy: &Policy| {
        let hazards = judged(text, policy).hazards.into_iter();
        let errors = hazards.filter(|each| each.severity == Severity::Error);
        Vec::from_iter(errors.map(|each| (each.line, each.missing)))
    };
    let warned = format!(
        "{PRODUCT}\ns_nop 3\nv_cmp_eq_u32 vcc, v9, v9\nv_cndmask_b32 v9, 0, v9, vcc\n{READ}"
    );
    assert_eq!(errors(&warned, &Policy::default()), [(5, 1)]);
    let twice = format!("{PRODUCT}\n{READ}\nv_mov_b32 v2, 0");
    assert_eq!(errors(&twice, &Policy::default()), [(2, 7)]);
    assert_eq!(errors(&twice, &allowing(Rule::MatrixResultRead)), [(3, 6)]);
}

#[test]
fn stalls_must_cover_every_path() {
    let small = "v_mfma_f32_4x4x4_16b_f16 v[0:3], v[4:5], v[6:7], 0";
    let stalls = "v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], 0\nv_pk_mov_b32 v[10:11], 0, 0";
    let severity = |text: String| judged(&text, &Policy::default()).hazards[0].severity;
    assert_eq!(
        severity(format!("{small}\n{stalls}\n{READ}")),
        Severity::Warning
    );
    let forked = format!("{PRODUCT}\ns_cbranch_scc1 join\n{stalls}\njoin: {READ}");
    assert_eq!(severity(forked), Severity::Error);
}

#[test]
fn code_that_is_not_understood_is_unchecked_unless_that_is_allowed() {
    let verdicts = |text: &str| {
        [Policy::default(), allowing(Rule::NotUnderstood)]
            .map(|policy| judged(text, &policy).verdict)
    };
    assert_eq!(
        verdicts("v_made_up v0"),
        [Verdict::Unchecked, Verdict::Passed]
    );
    let broken = format!("v_made_up v0\n{PRODUCT}\n{READ}");
    assert_eq!(verdicts(&broken), [Verdict::Unchecked, Verdict::Failed]);
    let table = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, cases@rel32@lo+4\ns_addc_u32 s1, s1, 0
        s_add_u32 s0, s0, s2\ns_setpc_b64 s[0:1]\ncases: s_endpgm\ns_endpgm";
    assert_eq!(verdicts(table), [Verdict::Unchecked, Verdict::Passed]);
}

#[test]
fn a_baseline_survives_moved_lines_but_not_more_or_worse_reports() {
    let kernel = |gap| format!("{PRODUCT}\ns_nop {gap}\n{READ}\nv_mov_b32 v9, v2\ns_nop 15\n");
    let known = kernel(2);
    let check = judged(&known, &Policy::default());
    let from_report = serde_json::to_string(&check).unwrap();
    for stored in [Baseline::of(&check).to_json(), from_report] {
        let policy = Policy {
            baseline: Baseline::from_json(&stored).unwrap(),
            ..Policy::default()
        };
        let verdict = |text: String| judged(&text, &policy).verdict;
        assert_eq!(
            verdict(format!("\nv_nop\n{}", known.replace(' ', "\t "))),
            Verdict::Passed
        );
        let respelt = known
            .replace(", ", ",")
            .replace("v_add_f32", "v_add_f32_e32");
        assert_eq!(verdict(respelt), Verdict::Passed);
        assert_eq!(verdict(kernel(3)), Verdict::Passed);
        assert_eq!(verdict(kernel(1)), Verdict::Failed);
        assert_eq!(verdict(known.repeat(2)), Verdict::Failed);
        assert_eq!(
            verdict(known.replace("s_nop 15", "v_mov_b32 v9, v3")),
            Verdict::Failed
        );
    }
    for (text, cause) in [
        (r#"{"version": 2}"#, "version 2"),
        ("{}", "version"),
        ("[", "EOF"),
    ] {
        let message = Baseline::from_json(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_command_writes_a_baseline_and_sarif() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        format!("{PRODUCT}\n{READ}\ns_mov_b32 m0, 0\nbuffer_load_dword v9, s[0:3], 0 offen lds");
    fs::write(folder.path().join("my kernel.s"), text).unwrap();
    let run = |arguments: &str| {
        let mut command = cyclecast!("hazards", "my kernel.s", "--arch", "gfx942");
        command
            .current_dir(&folder)
            .args(arguments.split(' '))
            .assert()
    };
    let results = || {
        let log: Value =
            serde_json::from_slice(&fs::read(folder.path().join("log")).unwrap()).unwrap();
        assert_eq!(log["version"], "2.1.0");
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        Value::from_iter(results.map(|result| {
            let place = &result["locations"][0]["physicalLocation"];
            let (uri, line) = (
                &place["artifactLocation"]["uri"],
                &place["region"]["startLine"],
            );
            json!([result["ruleId"], result["level"], uri, line])
        }))
    };
    run("--sarif log").code(1);
    let error = json!(["matrix_result_read", "error", "my%20kernel.s", 2]);
    assert_eq!(
        results(),
        json!([error, ["m0_then_load", "warning", "my%20kernel.s", 4]])
    );
    run("--baseline known").code(2);
    run("--write-baseline known").code(0);
    run("--baseline known --deny warnings --sarif log").code(0);
    assert_eq!(results(), json!([]));
    run("--allow Matrix-Result-Read").code(0);
    run("--allow matrix_result_read --deny warnings").code(1);
    run("--allow everything").code(2);
}

#[test]
fn the_text_has_errors_first_and_fits_a_screen() {
    let warning = "v_cmp_eq_u32 vcc, v9, v9\nv_cndmask_b32 v9, 0, v9, vcc";
    let text = format!("{warning}\n{PRODUCT}\n{READ}\n").repeat(200);
    let check = judged(&text, &Policy::default());
    let short = check.report().to_string();
    let headings = Vec::from_iter(short.lines().filter_map(|line| line.split_once(" x ")));
    assert_eq!(
        Vec::from_iter(headings.iter().map(|each| each.0)),
        ["error: 200", "warning: 200"]
    );
    assert!(short.lines().count() <= 36, "{short}");
    assert_eq!(
        check.full_report().to_string().matches("lacks").count(),
        400
    );
}
