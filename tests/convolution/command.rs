//! `plan convolution`.

use crate::{LAYERS, typed};
use cyclecast_tests::{convolution::read, cyclecast};
use serde_json::{Value, json};
use std::fs;

/// A layer that is split in time: 32 steps, with the inputs sent ahead of them.
const LOGITS: &str = "gpt2_logits_tight";

fn recorded(name: &str) -> Value {
    let layers: Vec<Value> = read("layers");
    layers
        .into_iter()
        .find(|layer| layer["name"] == name)
        .unwrap()
}

/// A recorded layer's fields, as `name=value`.
fn fields(layer: &Value) -> Vec<String> {
    let notes = ["name", "candidates", "optimum", "poplibs_seconds"];
    let fields = layer
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| !notes.contains(&name.as_str()));
    fields
        .map(|(name, value)| format!("{name}={}", typed(value)))
        .collect()
}

fn output(mut command: assert_cmd::Command, status: i32) -> String {
    String::from_utf8(command.assert().code(status).get_output().stdout.clone()).unwrap()
}

fn plan(layer: &Value, options: &[&str], status: i32) -> Value {
    let mut command = cyclecast!("plan", "convolution", "--json");
    command.args(fields(layer)).args(options);
    serde_json::from_str(&output(command, status)).unwrap()
}

#[test]
fn the_variables_of_a_plan_are_pinned_as_fields_or_by_option() {
    let layer = recorded("resnet50_stem");
    let priced: Vec<Value> = read("priced");
    let variables = priced[0]["plan"].as_object().unwrap().iter();
    let pins: Vec<_> = variables
        .map(|(name, value)| format!("{name}={}", typed(value)))
        .collect();
    let as_fields = pins.iter().map(String::as_str).collect();
    let by_option = pins.iter().flat_map(|pin| ["--pin", pin]).collect();
    for mut options in [as_fields, by_option] as [Vec<&str>; 2] {
        options.push("--poplibs");
        let found = plan(&layer, &options, 0);
        assert_eq!(found["cost"], priced[0]["cost"]);
        assert_eq!(found["named"], priced[0]["plan"]);
    }
}

#[test]
fn only_poplibs_passes_a_memory_limit() {
    let layer = recorded("gpt2_xl_ffn_retry_mk1");
    let doubled = plan(&layer, &["--poplibs"], 0);
    assert_eq!(doubled["cost"], layer["optimum"]["cost"]);
    assert_eq!(doubled["limits"][0]["most"], layer["optimum"]["limit"]);

    let refused = plan(&layer, &[], 1);
    assert!(refused["cost"].is_null());
    assert!(
        refused["reason"]
            .as_str()
            .unwrap()
            .contains("limited to 7864"),
        "{refused}"
    );
}

#[test]
fn resnet50_has_a_line_for_each_layer_and_a_total() {
    let command = || {
        cyclecast!(
            "plan",
            "convolution",
            "--instances",
            "samples/plan/resnet50.json",
            "--poplibs"
        )
    };
    let mut as_json = command();
    as_json.arg("--json");
    let lines: Vec<Value> = output(as_json, 0)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let sample: Value =
        serde_json::from_str(include_str!("../../samples/plan/resnet50.json")).unwrap();
    let counts = sample["instances"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["count"].as_u64().unwrap());
    assert_eq!((lines.len(), counts.clone().sum::<u64>()), (23, 53));

    let mut total = 0;
    for ((line, layer), count) in lines.iter().zip(LAYERS.iter()).zip(counts) {
        assert_eq!(line["cost"], json!(layer.optimum.cost), "{}", layer.name);
        total += count * layer.optimum.cost[0];
    }
    let text = output(command(), 0);
    let row = text.lines().find(|line| line.starts_with("total")).unwrap();
    assert!(
        row.split_whitespace().any(|cell| cell == total.to_string()),
        "{row}"
    );
}

/// A synthetic profile of one tile, with one step ahead of a loop that runs two more so many times.
fn profile(splits: usize, [broadcast, compute, update]: [u64; 3]) -> Value {
    let step = |program: u32, cycles: u64| json!({"program": program, "cyclesByTile": [cycles]});
    let repeated = std::iter::repeat_n([step(4, compute), step(5, update)], splits).flatten();
    json!({
        "synthetic": true,
        "programs": [
            {"id": 1, "type": "DoExchange", "name": "fwd/PreArrange"},
            {"id": 2, "type": "Repeat", "children": [3]},
            {"id": 3, "type": "Sequence", "children": [4, 5]},
            {"id": 4, "type": "OnTileExecute", "name": "fwd/Convolve"},
            {"id": 5, "type": "OnTileExecute", "name": "fwd/serialUpdate/dynamicUpdate"},
        ],
        "steps": std::iter::once(step(1, broadcast)).chain(repeated).collect::<Vec<_>>(),
    })
}

#[test]
fn a_plan_with_serial_splits_feeds_costs() {
    let layer = recorded(LOGITS);
    let item = |name: &str| layer["optimum"]["items"][name].as_u64().unwrap_or(0);
    let broadcast = item("broadcast_input_before_loop_copy_cycles")
        + item("broadcast_input_before_loop_exchange_cycles");
    let (compute, update) = (item("partial_calc_cycles"), item("dynamic_update_cycles"));

    let folder = tempfile::tempdir().unwrap();
    let (planned, measured) = (
        folder.path().join("plan.json"),
        folder.path().join("profile.json"),
    );
    fs::write(&planned, plan(&layer, &["--poplibs"], 0).to_string()).unwrap();
    let costs = |splits, options: &[&str]| {
        fs::write(
            &measured,
            profile(splits, [broadcast, compute, update]).to_string(),
        )
        .unwrap();
        let mut command = cyclecast!("costs", &measured, &planned, "--pass", "fwd", "--json");
        command.args(options);
        command
    };

    for (options, steps) in [(&[][..], 1), (&["--all-splits"], 32)] {
        let comparison: Value = serde_json::from_str(&output(costs(32, options), 0)).unwrap();
        assert_eq!(comparison["split_count"], 32);
        let phases = &comparison["cycles"]["phases"];
        for (phase, cycles) in [
            ("broadcast", broadcast),
            ("compute", steps * compute),
            ("dynamicUpdate", steps * update),
        ] {
            assert_eq!(
                [&phases[phase]["planned"], &phases[phase]["measured"]],
                [cycles; 2],
                "{phase}"
            );
        }
        for (phase, cycles) in [
            ("rearrangement", item("rearrange_before_slice_cycles")),
            ("dynamicSlice", steps * item("dynamic_slice_cycles")),
            ("exchange", steps * item("total_exchange_cycles")),
            ("reduction", steps * item("reduce_cycles")),
            ("unknown", 0),
        ] {
            assert_eq!(phases[phase]["planned"], cycles, "{phase}");
        }
        let memory = &comparison["memory"];
        assert_eq!(
            memory["phases"]["broadcast"]["planned"],
            item("broadcast_input_before_loop_temp_bytes")
        );
        assert_eq!(memory["phases"]["unknown"]["planned"], 0);
        assert_eq!(
            json!([
                comparison["cycles"]["total"]["planned"],
                memory["total"]["planned"]
            ]),
            layer["optimum"]["cost"]
        );
    }
    // A profile of another number of splits is not of this plan.
    costs(8, &[]).assert().code(2);
}

#[test]
fn a_bad_layer_is_bad_input() {
    let layer = [
        "plan",
        "convolution",
        "in_channels=8",
        "out_channels=8",
        "input=9,9",
    ];
    for (fields, cause) in [
        (&[][..], "kernel"),
        (&["kernel=11"], "it spans 11"),
        (&["kernel=3", "memory_proportion=0"], "above 0"),
        (&["kernel=3", "batch=4294967296"], "batch"),
        (&["kernel=3", "expand=[2]"], "cannot be pinned"),
    ] {
        let result = cyclecast!().args(layer).args(fields).assert().code(2);
        let message = String::from_utf8_lossy(&result.get_output().stderr);
        assert!(message.contains(cause), "{message}");
    }
}
