//! No output costs the user a file.

use crate::Desk;

const SWEEP: &str = "cyclecast sweep gather input=half indices=1..=2";
const MEASURED: &str = "samples/calibrate/block_transpose.csv";

#[test]
fn an_output_never_replaces_a_file_of_another_kind() {
    let desk = Desk::new();
    let trace = "trace samples/trace/pool.trace.gz";
    desk.run("gzip -dc samples/trace/pool.trace.gz > plain", 0);
    desk.run("echo 'Monday, the lab' > notes", 0);
    for (kept, name, command) in [
        (
            MEASURED,
            "a.csv",
            format!("calibrate block_transpose {MEASURED} --diff"),
        ),
        ("plain", "a.trace", format!("{trace} --folded")),
        ("plain", "a.trace", format!("{trace} --csv")),
        ("notes", "a.txt", format!("{trace} --csv")),
        (
            "samples/trace/conv.trace.gz",
            "a.gz",
            format!("{trace} --html"),
        ),
        (
            "samples/costs/profile.json",
            "a.json",
            format!("{trace} --timeline"),
        ),
        (
            "samples/costs/fwd-plan-estimates.txt",
            "a.txt",
            format!("{trace} --folded"),
        ),
        (
            "samples/amdgpu/tensile_style.s",
            "a.s",
            format!("{trace} --svg"),
        ),
    ] {
        let refusal = desk.run(&format!("cp {kept} {name}; cyclecast {command} {name}"), 2);
        assert!(
            refusal.error.contains("will not be overwritten"),
            "{command}"
        );
        desk.run(&format!("cmp {kept} {name}"), 0);
    }
}

#[test]
fn an_output_replaces_its_own_kind_under_any_name() {
    let desk = Desk::new();
    let outputs = "--html a --svg b --timeline c --csv d --folded e";
    desk.run("touch a b c d e f g", 0);
    for _ in 0..2 {
        desk.run(
            &format!("cyclecast trace samples/trace/pool.trace.gz {outputs}"),
            0,
        );
        desk.run(
            &format!("cyclecast calibrate block_transpose {MEASURED} --diff f"),
            0,
        );
        desk.run(&format!("{SWEEP} --csv g"), 0);
    }
}

#[test]
fn a_file_on_standard_input_is_an_input() {
    let desk = Desk::new();
    let command = "cyclecast schedule --arch gfx950 --measured - --csv a.csv < a.csv";
    let sample = "samples/amdgpu/synthetic_trace/stats.csv";
    let refusal = desk.run(&format!("cp {sample} a.csv; {command}"), 2);
    assert!(refusal.error.contains("is an input"), "{}", refusal.error);
}

#[test]
fn streams_are_written_to_and_not_replaced() {
    let desk = Desk::new();
    let table = desk.run(&format!("{SWEEP} --csv"), 0).out;
    for redirected in [
        "/dev/stdout >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/3 3>> log",
        "log >> log",
    ] {
        desk.run(&format!("echo first > log; {SWEEP} --csv {redirected}"), 0);
        assert_eq!(desk.read("log"), format!("first\n{table}"), "{redirected}");
    }
    let piped = format!("mkfifo pipe; cat pipe & {SWEEP} --csv pipe; wait; test -p pipe");
    assert_eq!(desk.run(&piped, 0).out, table);
}

#[test]
fn a_replaced_file_keeps_its_mode_and_a_link_is_followed() {
    let desk = Desk::new();
    desk.run(
        "echo old > a.csv; chmod 640 a.csv; ln -s a.csv link; ln -s new.csv dangling",
        0,
    );
    for link in ["link", "dangling"] {
        desk.run(&format!("{SWEEP} --csv {link} && test -L {link}"), 0);
    }
    assert!(desk.run("ls -l a.csv", 0).out.starts_with("-rw-r-----"));
    assert_eq!(desk.read("a.csv"), desk.read("new.csv"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_in_the_middle_of_a_file_leaves_nothing() {
    let desk = Desk::new();
    // Passing the limit on a file's size ends the process as Ctrl-C does, but at a known point.
    let long = "cyclecast sweep gather input=half indices=1..=20000 --csv out.csv";
    desk.run(
        &format!("ulimit -c 0; ulimit -f 8; {long}; test $? -gt 128"),
        0,
    );
    assert_eq!(desk.run("ls -A", 0).out, "bin\nsamples\n");
}

#[test]
fn a_stale_page_does_not_outlive_a_failed_run() {
    let desk = Desk::new();
    desk.run("cyclecast trace missing.trace --html page.html", 2);
    assert!(!desk.path("page.html").exists());
    desk.run(
        "cyclecast trace samples/trace/pool.trace.gz --html page.html",
        0,
    );
    desk.run("cyclecast trace missing.trace --html page.html", 2);
    let page = desk.read("page.html");
    assert!(page.contains("cannot open missing.trace") && !page.contains("MaxPooling"));
    desk.run("cyclecast trace --no-such-flag --html=page.html", 2);
    assert!(desk.read("page.html").contains("--no-such-flag"));

    desk.run("echo '<!doctype html><p>Mine' > own.html", 0);
    desk.run("cyclecast trace missing.trace --html own.html", 2);
    assert!(desk.read("own.html").contains("Mine"));
}

#[test]
fn a_closed_pipe_does_not_hide_a_finding() {
    let desk = Desk::new();
    let gate = "cyclecast costs samples/costs/profile.json samples/costs/fwd-plan-estimates.txt --fail-above 2";
    // The reader has left by the time that the command starts.
    let closed = format!("mkfifo pipe; (: < pipe) & exec 3> pipe; wait; {gate} >&3");
    desk.run(&closed, 1);
}
