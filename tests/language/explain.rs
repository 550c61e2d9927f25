//! `models`, `explain` and `sweep`.

use cyclecast_tests::cyclecast;
use serde_json::{Value, json};

fn run(line: &str) -> (Option<i32>, String) {
    let output = cyclecast![].args(line.split(' ')).output().unwrap();
    (
        output.status.code(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn json_of(line: &str) -> Value {
    serde_json::from_str(&run(&format!("{line} --json")).1).unwrap()
}

const TRANSPOSE: &str = "block_transpose input=half side=16 blocks=40";

#[test]
fn explain_gives_the_total_the_tree_and_the_formula() {
    let explained = json_of(&format!("explain {TRANSPOSE} z=64"));
    assert_eq!(explained["total"], 16_308);
    let formula = "222 + 6 * ceil(blocks / 6) * (3 + floor(z / 16) * (3 + 23 * floor(side / 4)))";
    assert_eq!(explained["formula"], formula);
    let block = &explained["tree"]["children"][1]["children"][1];
    assert_eq!(
        [&block["name"], &block["iterations"], &block["inclusive"]],
        [&json!("block"), &json!(7), &json!(16_086)]
    );
}

#[test]
fn inputs_that_are_left_open_stay_in_the_formula() {
    let explained = json_of(&format!("explain {TRANSPOSE}"));
    assert_eq!(explained["formula"], "348 + 3990 * floor(z / 16)");
    assert_eq!(explained["open"], json!(["z: u32"]));
}

#[test]
fn the_target_and_the_poplibs_setting_apply() {
    let zero = "explain zero_partials partials=float sparsity=element count=1e3";
    let totals = ["", " --poplibs", " target=mk1 --poplibs", " workers=1"]
        .map(|more| json_of(&format!("{zero}{more}"))["total"].clone());
    assert_eq!(totals, [3090, 6000, 6000, 515]);
    let swept = json_of(
        "sweep zero_partials partials=float sparsity=element count=1000 target=mk1,bow --poplibs",
    );
    assert_eq!(
        swept[1],
        json!({"arguments": {"target": "bow"}, "cost": 6000, "refused": null})
    );
}

#[test]
fn mistakes_are_named_with_the_way_out() {
    for (line, message) in [
        ("explain block_transpos", "did you mean `block_transpose`?"),
        ("explain block_transpose blcks=4", "did you mean `blocks`?"),
        ("explain block_transpose input=hlf", "did you mean `Half`?"),
        ("explain block_transpose z=4294967296", "does not fit `u32`"),
        ("explain block_transpose z=-1", "not a whole number"),
        (
            "explain block_transpose input=half z=3",
            "block_transpose: z must fill whole steps",
        ),
        ("explain pool ends=[1]", "`vertex.unpack.ends`, `work.ends`"),
        (
            "explain gather --target mk3",
            "not mk1, mk2, bow, c600 or a file",
        ),
        (
            "sweep block_transpose input=half blocks=1..9 z=16",
            "needs a value for `side: u32`",
        ),
        (
            "sweep block_transpose blocks=0..1e4 z=0..1e4",
            "more than 1000000 points",
        ),
        ("sweep block_transpose blocks=5..5", "holds no value"),
        ("explain block_transpose blocks=1..4", "use `sweep`"),
        ("sweep block_transpose blocks=1..", "a number is missing"),
        (
            "explain block_transpose input=DataType::Hlf",
            "did you mean `Half`?",
        ),
        ("models gathr", "did you mean `gather`?"),
    ] {
        let (status, output) = run(line);
        assert!(
            status == Some(2) && output.contains(message),
            "{line}: {output}"
        );
    }
}

#[test]
fn a_sweep_is_a_table_a_csv_or_a_plot() {
    let sweep = format!("sweep {TRANSPOSE} z=8..=32:8");
    let csv = "z,cycles,refused\n8,,z must fill whole steps\n16,4338,\n24,,z must fill whole steps\n32,8328,\n";
    assert_eq!(run(&format!("{sweep} --csv -")), (Some(0), csv.to_owned()));
    assert!(run(&sweep).1.contains("32    8328"));
    assert!(
        run(&format!("{sweep} input=half,float --svg -"))
            .1
            .contains("input=Float")
    );
}

#[cyclecast::model]
const fn two_loops(n: u64, rate: f64) -> f64 {
    let mut load = 0;
    for i in 0..n {
        load = load / 2 + i;
    }
    cost!(load as f64 * rate);
    let mut width = n;
    while width > 1 {
        width = width.div_ceil(4);
        cost!(9);
    }
}

#[test]
fn each_loop_of_a_formula_has_its_own_names() {
    let arguments = cyclecast::interpret::Arguments::new(two_loops::MODEL);
    let formula = cyclecast::explain::Formula::of(&arguments)
        .unwrap()
        .to_string();
    for repeat in ["repeat(i, load = 0, 0;", "repeat(width, total = n, 0;"] {
        assert!(formula.contains(repeat), "{formula}");
    }
}

#[test]
fn a_float_sweeps_over_a_range_of_decimals() {
    let rates = |range| {
        let arguments = cyclecast::interpret::Arguments::new(two_loops::MODEL);
        let mut sweep = cyclecast::explain::Sweep::new(arguments);
        _ = sweep.parse("n", "2")?.parse("rate", range)?;
        let rows = serde_json::to_value(sweep.run()?).unwrap();
        let rates = rows
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["arguments"]["rate"].as_f64().unwrap());
        Ok::<Vec<_>, cyclecast::explain::SweepError>(rates.collect())
    };
    assert_eq!(rates("0.1..=0.3:0.1").unwrap(), [0.1, 0.2, 0.3]);
    assert_eq!(rates("1..3").unwrap(), [1.0, 2.0]);
    assert!(rates("1..3:0").is_err());
}

#[test]
fn models_lists_parameters_and_docs() {
    assert_eq!(
        json_of("models").as_array().unwrap().len(),
        cyclecast::estimators::ALL.len() + cyclecast::plan::planners::ALL.len()
    );
    let (_, listed) = run("models gather");
    assert!(
        listed.contains("Gathers a sparse") && listed.contains("indices: u32"),
        "{listed}"
    );
}
