//! A gate judges the whole input, and nothing is drafted or fitted from a part of it unnoticed.
//! The traces in `cases/` are synthetic.

use crate::Desk;

const WHOLE: &str = "samples/trace/transpose.trace.gz";
const ARGUMENTS: &str = "input=half side=8 blocks=12 z=32";

fn desk() -> Desk {
    let (desk, root) = (Desk::new(), cyclecast_tests::root());
    desk.run(
        &format!("cp '{}'/tests/command/cases/* .", root.display()),
        0,
    );
    desk
}

#[test]
fn an_unfinished_split_is_named_and_never_used() {
    let desk = desk();
    let alone = desk.run("cyclecast trace cut-tail.trace.gz", 0);
    assert!(alone.out.contains("the trace is cut") && alone.error.contains("the trace is cut"));
    for command in [
        format!("trace cut-tail.trace.gz --diff {WHOLE} --fail-above 1"),
        format!("trace {WHOLE} --diff cut-tail.trace.gz --fail-above 50"),
        format!("compare block_transpose cut-tail.trace.gz {ARGUMENTS}"),
        format!("compare block_transpose cut-tail.trace.gz {ARGUMENTS} --fail-above 50"),
        format!("calibrate block_transpose cut-tail.trace.gz {ARGUMENTS}"),
        "draft cut-tail.trace.gz".to_owned(),
    ] {
        let refusal = desk.run(&format!("cyclecast {command}"), 2);
        assert!(
            refusal.out.is_empty() && refusal.error.contains("is unfinished"),
            "{command}"
        );
    }
}

#[test]
fn a_trace_that_starts_inside_its_vertex_passes_no_gate() {
    let desk = desk();
    for first_line in [4, 12, 300] {
        desk.run(
            &format!("gzip -dc {WHOLE} | tail -n +{first_line} > rest"),
            0,
        );
        let gate = format!("cyclecast trace rest --diff {WHOLE} --fail-above 1");
        assert!(desk.run(&gate, 2).error.contains("the trace is cut"));
    }
}

#[test]
fn a_gate_covers_every_split_unless_one_is_named() {
    let desk = desk();
    let gate = "cyclecast trace split2-slower.trace --diff split2-before.trace --fail-above 5";
    assert!(
        desk.run(gate, 1)
            .out
            .contains("18 cycles before, 126 after")
    );
    desk.run(&format!("{gate} --split 0"), 0);
    desk.run(&format!("{gate} --all-splits"), 1);

    let slower = "samples/trace/transpose-v2.trace.gz";
    desk.run(
        &format!("gzip -dc {WHOLE} > one; gzip -dc {WHOLE} {slower} > two"),
        0,
    );
    let gate = format!("cyclecast compare block_transpose two {ARGUMENTS} --fail-above 2");
    assert!(desk.run(&gate, 1).error.contains("in split 1"));
    desk.run(&format!("{gate} --split 0"), 0);
    let added = desk.run("cyclecast trace two --diff one --fail-above 500", 1);
    assert!(added.error.contains("splits that the earlier one lacks"));
}

#[test]
fn a_missing_tile_or_split_passes_no_gate() {
    let desk = desk();
    desk.run(
        "gzip -dc samples/trace/conv.trace.gz > all; grep -v '^t.2' all > fewer",
        0,
    );
    desk.run("head -n 18 split2-before.trace > first", 0);
    desk.run("(cat first; printf 't[0.0]: 0x000') > ragged", 0);
    for (later, earlier, cause) in [
        ("fewer", "all", "tile 2 ran 0 splits here, and 2"),
        (
            "first",
            "split2-before.trace",
            "tile 0 ran 1 splits here, and 2",
        ),
        ("ragged", "first", "cut in line 19"),
    ] {
        let refusal = desk.run(
            &format!("cyclecast trace {later} --diff {earlier} --fail-above 5"),
            2,
        );
        assert!(refusal.error.contains(cause), "{}", refusal.error);
    }
    desk.run(
        "cyclecast trace fewer --diff all --fail-above 5 --tile 1",
        0,
    );
}

#[test]
fn the_dearest_vertex_is_drafted_and_the_others_are_named() {
    let desk = desk();
    let draft = desk.run("cyclecast draft - < two-vertices.trace", 0);
    assert!(draft.out.contains("fn conv(") && draft.out.contains("`Zero` (10 cycles"));
    assert!(draft.error.contains("also ran `Zero`"));
    let named = desk.run("cyclecast draft two-vertices.trace --split 0", 0);
    assert!(named.out.contains("fn zero(") && named.out.contains("`Conv` (126 cycles"));
    let report = desk.run("cyclecast trace two-vertices.trace", 0).out;
    assert!(report.contains("Zero") && report.contains("Conv"));
    let fit = desk.run(
        &format!("cyclecast calibrate block_transpose two-vertices.trace {ARGUMENTS}"),
        2,
    );
    assert!(fit.error.contains("describes one vertex"));
    let uneven = desk.run("cyclecast draft split2-slower.trace", 0);
    assert!(uneven.error.contains("from 18 to 126 cycles"));
}

#[test]
fn a_stub_that_jumps_to_a_second_entry_label_is_one_split() {
    let report = desk().run("cyclecast trace slic-common-entry.trace", 0).out;
    assert!(
        report.starts_with("74 cycles") && report.contains("split 0 of 1"),
        "{report}"
    );
}
