//! Sweeps over structs, and over the rows of a file.

use cyclecast::{DataType, Target, estimators::block_transpose};
use cyclecast_tests::cyclecast;

/// The exit status, the CSV and the messages of a sweep that is given this standard input.
fn sweep(arguments: &str, rows: &str) -> (i32, String, String) {
    let mut command = cyclecast!("sweep", "--csv", "-");
    let output = command
        .args(arguments.split(' '))
        .write_stdin(rows)
        .output()
        .unwrap();
    let [out, messages] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, messages)
}

fn costs(arguments: &str, rows: &str) -> Vec<String> {
    let (status, out, messages) = sweep(arguments, rows);
    assert_eq!(status, 0, "{messages}");
    let cost = |line: &str| line.rsplit(',').next().unwrap().to_owned();
    out.lines().skip(1).map(cost).collect()
}

#[test]
fn a_field_and_poplibs_hold_for_each_value_of_a_struct() {
    let model = "zero_partials partials=float sparsity=element count=1000";
    for change in ["--poplibs", "target.workers=2"] {
        let alone = |target| costs(&format!("{model} target={target} {change}"), "");
        let expected = [alone("mk1"), alone("mk2")].concat();
        assert_ne!(costs(&format!("{model} target=mk1,mk2"), ""), expected);
        assert_eq!(
            costs(&format!("{model} target=mk1,mk2 {change}"), ""),
            expected
        );
        assert_eq!(
            costs(&format!("{model} --rows - {change}"), "target\nmk1\nmk2\n"),
            expected
        );
    }
}

#[test]
fn rows_come_from_csv_and_json_lines_and_combine_with_ranges() {
    let cost = |input, blocks, z| block_transpose(&Target::MK2, input, 16, blocks, z);
    let expected = format!(
        "input,blocks,z,cycles\nHalf,40,16,{}\nHalf,40,32,{}\nFloat,,16,{}\nFloat,,32,{}\n",
        cost(DataType::Half, 40, 16),
        cost(DataType::Half, 40, 32),
        cost(DataType::Float, 7, 16),
        cost(DataType::Float, 7, 32),
    );
    let files = [
        "\u{feff}Layers\r\nblocks;note;input\r\n40.0;first;half\r\n\r\n;second;FLOAT\r\n",
        "{\"input\": \"half\", \"blocks\": 40, \"note\": 1}\n{\"input\": \"float\"}\n",
    ];
    for rows in files {
        let swept = sweep("block_transpose side=16 blocks=7 z=16,32 --rows -", rows);
        let messages = "ignored, as they name no parameter: note\n".to_owned();
        assert_eq!(swept, (0, expected.clone(), messages));
    }
}

#[test]
fn a_row_outside_the_domain_has_its_reason() {
    let (status, out, _) = sweep(
        "block_transpose input=half side=16 blocks=4 z=16 --rows -",
        "workers\n6\n0\n",
    );
    let lines: Vec<_> = out.lines().collect();
    assert_eq!((status, lines[0]), (0, "workers,cycles,refused"));
    assert!(
        lines[2].starts_with("0,,") && lines[2].contains("`target.workers` is 0"),
        "{out}"
    );
}

#[test]
fn bad_rows_are_refused_with_their_place() {
    for (values, rows, message) in [
        (
            "z=16",
            "side\n16\n-1\n",
            ":3: in the column `side`, `-1` is not a whole number",
        ),
        ("z=16", "side\n#DIV/0!\n16\n", ":2: in the column `side`"),
        ("z=16", "side\n", "there are no rows"),
        (
            "z=16",
            "sides\n16\n",
            "there is no header that names any of",
        ),
        (
            "side=16",
            "blocks\n4\n",
            "there is no column, and no value for all rows, for `z`",
        ),
        (
            "z=16 side=8,16",
            "side\n16\n",
            "the rows give `side`, so `side` cannot vary too",
        ),
        (
            "z=16",
            "{\"side\": 16}\n{}\n",
            ":2: `block_transpose` needs a value for `side",
        ),
    ] {
        let arguments = format!("block_transpose input=half blocks=4 {values} --rows -");
        let (status, out, messages) = sweep(&arguments, rows);
        assert!(
            status == 2 && out.is_empty() && messages.contains(message),
            "{messages}"
        );
    }
}
