//! Comparisons with a synthetic trace in rocprofv3's formats.

use crate::sample;
use cyclecast::schedule::{Arch, Comparison, Hardware, Measurement, MemoryFigures, Timing};
use serde_json::json;

fn compare(measurement: &Measurement) -> Comparison<'_> {
    measurement
        .compare(Arch::Gfx950, || Hardware::new(Arch::Gfx950))
        .unwrap()
}

#[test]
fn a_wave_is_replayed_along_its_own_path() {
    let mut measurement =
        Measurement::from_code_json(&sample("synthetic_trace/code.json")).unwrap();
    measurement
        .add_wave(&sample("synthetic_trace/se0_sm0_sl0_wv0.json"))
        .unwrap();
    assert_eq!(measurement.only_possible_arch(), Some(Arch::Gfx950));
    let comparison = compare(&measurement);
    // The trace has one MFMA two slots late, and three waits of 16 slots beyond their own.
    assert_eq!(
        (comparison.measured - comparison.predicted, comparison.wait),
        (2.0, 48.0)
    );
    let accuracy = comparison.accuracy.unwrap();
    assert_eq!(
        (accuracy.samples, accuracy.exact, accuracy.mean_error),
        (6, 5.0 / 6.0, 2.0 / 6.0)
    );
    let wrong = comparison
        .instructions
        .iter()
        .filter(|row| row.predicted != row.measured);
    assert_eq!(wrong.map(|row| row.address).collect::<Vec<_>>(), [0x1024]);
}

#[test]
fn statistics_are_read_as_spreadsheets_save_them() {
    let clean = sample("synthetic_trace/stats.csv");
    let original = Measurement::from_statistics(&clean).unwrap();
    assert_eq!(
        (compare(&original).measured, compare(&original).accuracy),
        (57.0, None)
    );

    let separators = |line: &str| {
        line.split('"')
            .enumerate()
            .map(|(at, part)| {
                if at % 2 == 0 {
                    part.replace(',', ";")
                } else {
                    part.to_owned()
                }
            })
            .collect::<Vec<_>>()
            .join("\"")
    };
    let rows: Vec<_> = clean.lines().map(separators).collect();
    let saved = format!(
        "My kernel\r\n\r\n{}\r\n;;;\r\n{}",
        rows[0].to_uppercase(),
        rows[1..].join("\r\n")
    );
    let saved = Measurement::from_statistics(&saved).unwrap();
    assert_eq!(
        compare(&saved).instructions,
        compare(&original).instructions
    );
}

#[test]
fn bad_measurements_name_their_cause() {
    let error = |result: Result<Measurement, _>| {
        result
            .map(drop)
            .map_err(|error: cyclecast::schedule::Error| error.to_string())
            .unwrap_err()
    };
    assert!(error(Measurement::from_statistics("a,b\n1,2")).contains("no header"));
    let header = "title\nVaddr,Instruction,Hitcount,Latency\n";
    assert!(
        error(Measurement::from_statistics(&format!(
            "{header}0,s_nop 0,1.234,4"
        )))
        .starts_with("line 3: `1.234`")
    );
    assert!(error(Measurement::from_code_json(r#"{"code": [["s_nop 0"]]}"#)).contains("entry 0"));
    let mut empty = Measurement::from_code_json(r#"{"code": []}"#).unwrap();
    let stray = empty.add_wave(r#"{"wave": {"instructions": [[0, 1, 0, 4, 7]]}}"#);
    assert_eq!(
        stray.unwrap_err().to_string(),
        "instruction 7 is not in code.json"
    );
}

#[test]
fn a_wave_with_no_instructions_is_skipped_and_named() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let schedule = |status| {
        let mut command = cyclecast_tests::cyclecast!();
        command.args(["schedule", "--arch", "gfx950", "--json", "--measured"]);
        let output = command.arg(folder.path()).assert().code(status);
        let output = output.get_output().clone();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    for name in ["code.json", "se0_sm0_sl0_wv0.json"] {
        write(name, &sample(&format!("synthetic_trace/{name}")));
    }
    let [expected, _] = schedule(0);
    let empty = r#"{"num_insts": 0, "wave": {"instructions": null, "waitcnt": null}}"#;
    write("se0_sm1_sl0_wv0.json", empty);
    let [result, warning] = schedule(0);
    assert_eq!(result, expected);
    assert!(warning.contains("se0_sm1_sl0_wv0.json holds no instruction"));

    write("code.json", r#"{"code": null, "version": "3.0.0"}"#);
    assert!(schedule(2)[1].contains("no instruction was traced"));
}

/// A trace of a loop of a load, a wait, a barrier and a branch, in which a load takes `latency`
/// slots. Each of `waves` is a SIMD, and whether that wave first passes a barrier of its own.
fn traced_loop(latency: u64, waves: &[(u32, bool)]) -> Measurement {
    let code = [
        "s_barrier",
        "global_load_dword v1, v[2:3], off",
        "s_waitcnt vmcnt(0)",
        "s_barrier",
        "s_cbranch_scc1 65531",
    ];
    let rows = Vec::from_iter(
        code.iter()
            .zip(0..)
            .map(|(text, at)| json!([text, 0, at, "", 0, 4 * at, 1, 4, 0, 0])),
    );
    let mut trace = Measurement::from_code_json(&json!({ "code": rows }).to_string()).unwrap();
    let period = 4 * (latency + 8);
    for &(simd, is_behind) in waves {
        let first = is_behind.then_some([0, 0, 0, period - 20, 0]);
        let rounds = (u64::from(is_behind)..10).flat_map(|round| {
            let steps = [
                (0, 4, 1),
                (4, 4 * latency, 2),
                (4 * latency + 4, 8, 3),
                (4 * latency + 12, 4, 4),
            ];
            steps.map(|(time, length, at)| [round * period + time, 0, 0, length, at])
        });
        let events = Vec::from_iter(first.into_iter().chain(rounds));
        let wave = json!({"name": "SE0", "wave": {"cu": 1, "simd": simd, "instructions": events}});
        trace.add_wave(&wave.to_string()).unwrap();
    }
    trace
}

#[test]
fn a_loop_is_predicted_with_the_waves_that_the_trace_shows() {
    for (waves, expected) in [
        (&[(0, false), (1, false)], (1, 4, 0)),
        (&[(0, false), (0, false)], (2, 8, 0)),
        (&[(0, false), (0, true)], (2, 8, 1)),
    ] {
        let trace = traced_loop(300, waves);
        let comparison = trace
            .compare_loops(Arch::Gfx942, Timing::default(), MemoryFigures::AsGiven)
            .unwrap();
        let [found] = &comparison.loops[..] else {
            panic!("expected one loop")
        };
        let residency = found.prediction.residency;
        assert_eq!(
            (
                residency.waves_per_simd,
                residency.workgroup_waves,
                residency.stagger
            ),
            expected
        );
        assert_eq!(
            (found.address, found.instructions, found.measured_slots),
            (4, 4, 308.0)
        );
        assert!(found.error < -0.4);
        let wait = comparison
            .instructions
            .iter()
            .find(|row| row.address == 8)
            .unwrap();
        assert!(wait.predicted_wait_per_hit.unwrap() > 130.0);
    }
}

#[test]
fn a_fit_finds_the_latency_of_the_trace() {
    let trace = traced_loop(300, &[(0, false)]);
    let comparison = trace
        .compare_loops(Arch::Gfx942, Timing::default(), MemoryFigures::Fitted)
        .unwrap();
    let fitted = comparison.memory.unwrap().vmem;
    assert!(
        fitted.slots.abs_diff(300) < 15 && comparison.loops[0].error.abs() < 0.02,
        "{fitted:?}"
    );
}
