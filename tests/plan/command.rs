//! The `plan` command.

use cyclecast::plan::planners::Problem;
use cyclecast_tests::{cyclecast, instances};
use serde_json::{Value, json};

const TINY: &str = "ctc-loss batch=10 time=40 label=10 classes=4 type=float";

/// What `cyclecast` prints for some words and input, on standard output and then standard error.
fn run(words: &str, input: &str, status: i32) -> String {
    let assert = cyclecast!()
        .args(words.split(' '))
        .write_stdin(input)
        .assert()
        .code(status);
    let output = assert.get_output();
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

fn planned(words: &str, status: i32) -> Value {
    serde_json::from_str(&run(&format!("plan {words} --json"), "", status)).unwrap()
}

#[test]
fn instances_give_a_line_each() {
    let files = "--instances tests/plan/instances/ctc_loss.json --targets tests/plan/instances/targets.json";
    let printed = run(&format!("plan ctc-loss {files} --poplibs --json"), "", 0);
    let lines: Vec<Value> = printed.lines().map(|line| line.parse().unwrap()).collect();
    let instances = instances::read(&instances::folder(), Problem::CtcLoss).into_iter();
    let expected = instances.map(|it| {
        let recorded = it.recorded.unwrap();
        json!({"name": it.name, "cost": recorded.cost, "plan": recorded.plan})
    });
    assert_eq!(lines, expected.collect::<Vec<_>>());
    assert!(run(&format!("plan ctc-loss {files}"), "", 0).contains("nothing fits"));
}

#[test]
fn a_bad_instance_is_named_and_nothing_is_printed() {
    for (second, expected) in [
        (
            r#"{"name": "odd", "m": 1, "k": 1, "n": 1, "q": 2}"#,
            "instance `odd`: `matmul` has no parameter `q`",
        ),
        (
            r#"{"m": -1, "k": 1, "n": 1}"#,
            "instance `2`: `m`: `-1` is not a whole number",
        ),
        (
            r#"{"m": 1, "k": 1, "n": 1, "target": "mk9"}"#,
            "the target `mk9` is not built in",
        ),
    ] {
        let file = format!(r#"{{"instances": [{{"m": 1.0, "k": 1, "n": 1}}, {second}]}}"#);
        let printed = run("plan matmul --instances - --json", &file, 2);
        assert!(
            printed.starts_with("error") && printed.contains(expected),
            "{printed}"
        );
    }
    let other = run("plan matmul --instances samples/plan/ctc_loss.json", "", 2);
    assert!(other.contains("holds instances of `ctc_loss`"));
}

#[test]
fn pins_and_the_best_few() {
    let json = planned(&format!("{TINY} --pin pt=1 --top 3"), 0);
    assert_eq!(
        (&json["cost"], &json["plan"]),
        (&json!([46_240, 1970, 110]), &json!([10, 1, 10, 1]))
    );
    assert_eq!(json["variables"], json!(["pb", "pt", "pl", "apart"]));
    assert_eq!(json, planned(&format!("{TINY} pt=1 --top 3"), 0));
    assert_eq!(json["top"].as_array().unwrap().len(), 3);
    assert!(run(&format!("plan {TINY} --pin pb=0"), "", 2).contains("cannot be pinned to 0"));
    assert!(run(&format!("plan {TINY} --pin pq=1"), "", 2).contains("no variable `pq`"));
}

#[test]
fn no_plan_is_a_finding() {
    let json = planned(&format!("{TINY} memory_proportion=0"), 1);
    assert!(json["cost"].is_null() && json["plan"].is_null());
    assert!(
        json["reason"]
            .as_str()
            .unwrap()
            .contains("`ctc_loss_memory` is limited to 0,")
    );
}

#[test]
fn the_estimates_and_the_target_can_be_chosen() {
    let layer = "pooling batch=1 channels=64 input=112,112 kernel=3 stride=2 padding=1";
    let cycles = |options: &str| {
        planned(&format!("{layer}{options}"), 0)["cost"][0]
            .as_u64()
            .unwrap()
    };
    assert_eq!(cycles(" --poplibs"), 3889);
    assert!(cycles("") <= 3889 && cycles(" --target mk1") > cycles(""));
    assert_eq!(cycles(" target=mk1"), cycles(" --target mk1"));
}

#[test]
fn any_model_can_be_planned() {
    let layer = "batch=10 time=40 label=10 classes=4 type=float partials=float memory_proportion=1";
    let free = "pb=splits(10) pt=1..=2 pl=5,10 apart=all";
    let json = planned(
        &format!("ctc_loss_tiles {layer} {free} --then ctc_loss --limit ctc_loss_memory=2000"),
        0,
    );
    assert_eq!(json["objectives"], json!(["ctc_loss_tiles", "ctc_loss"]));
    assert!(json["memory"]["inclusive"].as_u64().unwrap() <= 2000);
    assert!(run("plan matmull", "", 2).contains("did you mean `matmul`?"));
}

#[test]
fn costs_reads_a_plan_as_its_planned_side() {
    for layer in [
        TINY,
        "matmul m=512 k=768 n=3072",
        "sparse-fc x=512 y=256 z=32 density=0.1 block=4 grad_a=true grad_w=true",
        "pooling batch=4 channels=24 input=28,28 kernel=2 stride=2",
    ] {
        let plan = planned(layer, 0);
        let compared = run(
            "costs samples/costs/profile.json - --json",
            &plan.to_string(),
            0,
        );
        let compared: Value = compared.parse().unwrap();
        assert_eq!(
            compared["cycles"]["total"]["planned"], plan["cost"][0],
            "{layer}"
        );
        assert_eq!(
            compared["memory"]["total"]["planned"], plan["memory"]["inclusive"],
            "{layer}"
        );
        assert!(
            compared["cycles"]["phases"]["compute"]["planned"]
                .as_u64()
                .unwrap()
                > 0,
            "{layer}"
        );
        for unit in ["cycles", "memory"] {
            assert_eq!(compared[unit]["phases"]["unknown"]["planned"], 0, "{layer}");
        }
    }
}

#[test]
fn the_planners_models_are_listed_and_explained() {
    assert!(run("models sparse", "", 0).contains("sparse_fc_memory"));
    let split = "pm=5 pk=3 pn=96 sm=1 sk=1 sn=1 gk=16 gn=16";
    let words =
        format!("explain matmul m=512 k=768 n=3072 max_serial=4 memory_proportion=1 {split}");
    assert!(run(&words, "", 0).replace([',', '_'], "").contains("39492"));
}

#[test]
fn a_pooling_plan_fits_the_tile() {
    let layer = "pooling batch=256 channels=256 input=112,112 kernel=3 stride=2";
    let reason = planned(layer, 1)["reason"].to_string();
    assert!(reason.contains("`pooling_memory` is limited to 638976"));
    let poplibs = planned(&format!("{layer} --poplibs"), 0);
    assert_eq!(poplibs["memory"]["inclusive"], 1_207_680);
}

#[test]
fn a_file_of_instances_may_name_their_target() {
    let speech = r#""instances": [{"batch": 8, "time": 600, "label": 120, "classes": 29}]"#;
    let plan = |keys: &str, status| {
        let file = format!("{{{keys}, {speech}}}");
        run("plan ctc-loss --instances - --json", &file, status)
    };
    assert!(plan(r#""target": "mk1""#, 0).contains("[417240,"));
    assert!(plan(r#""taget": "mk1""#, 2).contains("unknown field `taget`"));
}

#[test]
fn a_key_is_given_once() {
    let file = r#"{"instances": [{"m": 1, "k": 1, "n": 1, "m": 2}]}"#;
    assert!(run("plan matmul --instances -", file, 2).contains("the key `m` is given twice"));
}

#[test]
fn a_comma_that_may_set_thousands_apart_is_refused() {
    let pooling = "plan pooling batch=1 channels=4 kernel=1 stride=1";
    for words in [
        &format!("{pooling} input=1,024"),
        &format!("{pooling} input=1,500"),
        "plan gather input=half indices=10,000",
        "sweep gather input=half indices=1..=4,096",
    ] {
        assert!(run(words, "", 2).contains("is ambiguous"), "{words}");
    }
    run(&format!("{pooling} input=[1,500]"), "", 0);
}

#[test]
fn the_page_says_when_nothing_fits() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("plan.html");
    let words = format!("plan {TINY} --html {}", page.display());
    run(&words, "", 0);
    run(&format!("{words} memory_proportion=0"), "", 1);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("is limited to 0") && !page.contains("optimal"));
}
