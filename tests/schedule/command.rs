//! The `schedule` and `hazards` commands.

use cyclecast_tests::cyclecast;
use serde_json::{Value, json};

const NEST: &str = "samples/amdgpu/tensile_style.s";

fn stdout(command: &mut assert_cmd::Command, status: i32) -> String {
    String::from_utf8(command.assert().code(status).get_output().stdout.clone()).unwrap()
}

fn json_of(command: &mut assert_cmd::Command, status: i32) -> Value {
    serde_json::from_str(&stdout(command.arg("--json"), status)).unwrap()
}

#[test]
fn linear_gives_each_instructions_line_slot_and_stall() {
    let product = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]";
    let text = format!("{product}\n\ns_cbranch_scc1 65189\n{product}");
    for (choice, slot, stall) in [
        (["--observer", "hardware"], 4, 2),
        (["--observer", "rocroller-mfma"], 5, 3),
        (["--observer", "rocroller-coexec"], 2, 0),
        (["--rocroller-cost", "LinearWeightedSimple"], 2, 0),
    ] {
        let mut command = cyclecast!("schedule", "-", "--arch", "gfx942", "--linear");
        let last = &json_of(command.args(choice).write_stdin(text.clone()), 0)["instructions"][2];
        assert_eq!(
            json!([last["line"], last["slot"], last["stall"], last["reused"]]),
            json!([4, slot, stall, 2])
        );
    }
}

#[test]
fn trips_give_a_total_and_memory_times_only_change_the_waits() {
    let run = |lds| {
        json_of(
            &mut cyclecast!(
                "schedule",
                NEST,
                "--trips",
                "19=4,label_LoopBeginL=32",
                "--lds-slots",
                lds
            ),
            0,
        )
    };
    let [slow, fast] = ["20", "1"].map(|lds| run(lds)["functions"][0]["total"].clone());
    assert_eq!([&slow["slots"], &fast["slots"]], [2090, 2090]);
    let gain = slow["wait"].as_u64().unwrap() - fast["wait"].as_u64().unwrap();
    assert!(gain.abs_diff(4 * 32 * 19) <= 4 * 32, "{gain}");
}

#[test]
fn each_loop_has_its_time_and_bound_with_the_waves_given() {
    let text = "top: v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]\ns_cbranch_scc1 top";
    let run = |options: &str| {
        let mut command = cyclecast!("schedule", "-", "--arch", "gfx942");
        command.args(options.split_whitespace()).write_stdin(text);
        command
    };
    let found = &json_of(&mut run("--waves 2 --workgroup-waves 8 --stagger 1"), 0)["functions"][0]
        ["loops"][0];
    assert_eq!(
        json!([
            found["predicted_slots"],
            found["bound"],
            found["slots"],
            found["waves_from"]
        ]),
        json!([16.0, "matrix", 8, "given"])
    );
    assert!(stdout(&mut run(""), 0).contains("The number of waves had to be assumed"));
    for bad in [
        "--waves 0",
        "--waves 9",
        "--waves 1 --workgroup-waves 8",
        "--vmem-bandwidth 0",
    ] {
        run(bad).assert().code(2);
    }
}

#[test]
fn the_report_states_loops_blame_and_the_path() {
    let text = stdout(
        &mut cyclecast!("schedule", "samples/amdgpu/gemm_f16.gfx950.s", "--listing"),
        0,
    );
    for part in [
        "Predicted, not measured",
        "Where the matrix unit is idle",
        ".LBB0_2",
        "matrix unit busy",
        "not taken  s_cbranch_scc1 .LBB0_3",
        "s_endpgm",
    ] {
        assert!(text.contains(part), "{part}");
    }
}

#[test]
fn timeline_spans_of_a_track_do_not_overlap() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("timeline.json");
    cyclecast!("schedule", NEST, "--timeline", &path)
        .assert()
        .success();
    let timeline: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut ends = std::collections::BTreeMap::new();
    for span in timeline["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "X")
    {
        let [group, row, start, length] =
            ["pid", "tid", "ts", "dur"].map(|key| span[key].as_u64().unwrap());
        assert!(ends.insert((group, row), start + length).unwrap_or(0) <= start);
    }
    assert_eq!(ends[&(4, 40_001)], 16, "the inner loop's iteration");
}

#[test]
fn measured_takes_a_folder_or_its_statistics() {
    let folder = json_of(
        &mut cyclecast!("schedule", "--measured", "samples/amdgpu/synthetic_trace"),
        0,
    );
    assert_eq!(
        json!([folder["waves"], folder["predicted"], folder["measured"]]),
        json!([1, 55.0, 57.0])
    );
    let counts = json_of(
        &mut cyclecast!(
            "schedule",
            "--measured",
            "samples/amdgpu/synthetic_trace/stats.csv"
        ),
        0,
    );
    assert_eq!(
        json!([counts["waves"], counts["measured"]]),
        json!([0, 57.0])
    );
}

#[test]
fn the_exit_status_tells_clean_from_finding_from_bad_input() {
    assert!(stdout(&mut cyclecast!("hazards", NEST), 0).contains("Hazards: 0 in 18 instructions"));
    let found = json_of(
        &mut cyclecast!("hazards", "samples/amdgpu/missing_nops.s"),
        1,
    );
    assert_eq!(
        json!([found["hazards"][0]["line"], found["hazards"][0]["missing"]]),
        json!([6, 6])
    );
    cyclecast!("hazards", "-")
        .write_stdin("s_nop 0")
        .assert()
        .code(2);
    cyclecast!("hazards", NEST, "--arch", "gfx1100")
        .assert()
        .code(2);
    cyclecast!("schedule", NEST, "--trips", "missing=2")
        .assert()
        .code(2);
    cyclecast!("schedule", "--measured", "samples")
        .assert()
        .code(2);
}
