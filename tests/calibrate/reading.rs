//! Files as people and spreadsheets save them.

use crate::fit;
use cyclecast::{DataType, calibrate::Measurements, interpret::Arguments, model};

#[model]
const fn rows(input: DataType, row_count: u32) -> u64 {
    cost!(1, "entry");
    cost!(
        row_count * if input == DataType::Half { 1 } else { 2 },
        "row"
    );
}

fn read(text: &str) -> Result<Measurements, String> {
    let mut measurements = Measurements::new(Arguments::new(rows::MODEL));
    measurements
        .read("m", text)
        .map_err(|error| error.to_string())?;
    Ok(measurements)
}

#[test]
fn each_form_gives_the_same_costs() {
    for text in [
        "input,row_count,cycles\nhalf,10,70\nhalf,1000,3040\nfloat,10,90\n",
        "\u{feff}Run of Monday;;\r\n\r\nNote;Input;Row Count;CYCLES\r\n\"a;b\";Half;10;70,0\r\n;;;\r\n;HALF;1.000;3.040,0\r\n;Float;10,0;90\r\n",
        "[lab]\ncycles\tinput\trow-count\n70\thalf\t1e1\n3 040\thalf\t1000\n9.0E+01\tfloat\t10",
        "\"input\", \"row_count\", \"Cycles (mean)\",\n half , 10, 70,\nhalf,\"1,000\",\"3,040\",\nfloat,10,90,\n",
        "{\"input\":\"half\",\"row_count\":10,\"cycles\":70,\"dur\\u00e9e\":1}\r\n\r\n{\"args\":{\"input\":\"Half\",\"row_count\":1000.0},\"Cycles\":3040.0}\n{\"input\":\"float\",\"row_count\":\"10\",\"measured\":90}",
    ] {
        let costs = fit(&read(text).unwrap(), &[]).costs;
        let fitted = costs.iter().map(|cost| cost.fitted.unwrap().round());
        assert!(fitted.eq([40.0, 3.0, 5.0]), "{text}");
    }
}

#[test]
fn a_bad_file_gets_its_place_and_cause() {
    for (text, message) in [
        ("", "m: there is no header"),
        (
            "input,row_count,time\nhalf,1,2",
            "no column is named `cycles`",
        ),
        ("input,rows,cycles\nhalf,1,2", "for `row_count`"),
        (
            "input,row_count,cycles,Cycles\nhalf,1,2,3",
            "give the same thing",
        ),
        (
            "input,row_count,cycles\r\n\r\nhalf,1.5,2",
            "m:3: in the column `row_count`, `1.5` is not a whole number",
        ),
        (
            "input,row_count,cycles\nhalf,1,fast",
            "m:2: in the column `cycles`",
        ),
        (
            "input,row_count,cycles\nhalf,5000000000,1",
            "does not fit `u32`",
        ),
        (
            "input,row_count,cycles\nhalf,1,2\n,1,2",
            "m:3: `rows` needs a value for `input",
        ),
        (
            "input,row_count,cycles\nhalf,1,70,5",
            "more cells than the header",
        ),
        (
            "input;row_count;cycles\nhalf;1;1,234",
            "decimals or thousands",
        ),
        (
            "{\"input\":\"half\",\"row_count\":1}",
            "m:1: there is no key `cycles`",
        ),
        ("\n{\"input\":", "m:2: each line must be one JSON object"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_column_that_names_nothing_is_listed() {
    let measurements = read("input,row_count,cycles,workrs\nhalf,1,2,4").unwrap();
    assert_eq!(fit(&measurements, &[]).ignored_columns, ["workrs"]);
}
