//! Comparisons with a synthetic trace in rocprofv3's formats.

use crate::sample;
use cyclecast::schedule::{Arch, Comparison, Hardware, Measurement};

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
