//! The commands and links in the manual and in `--help`. Its Rust samples are doctests.

use crate::Desk;
use cyclecast_tests::root;
use std::{fs, path::PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = docs.chain([root().join("README.md")]);
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// Runs each line that starts the command or `cat`, and counts them.
fn run_all<'a>(desk: &Desk, lines: impl Iterator<Item = &'a str>) -> usize {
    let lines = lines.map(|line| line.trim().replace("cargo run --release -- ", "cyclecast "));
    let commands = lines.filter(|line| line.starts_with("cyclecast ") || line.starts_with("cat "));
    let printed = commands.map(|line| desk.run(&line, line.ends_with("# exit 1").into()));
    Vec::from_iter(printed).len()
}

#[test]
fn every_command_in_the_manual_runs() {
    let counts = pages().into_iter().map(|(_, text)| {
        let text = text.replace("\\\n", "");
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap());
        run_all(&Desk::new(), blocks.flat_map(str::lines))
    });
    assert!(counts.sum::<usize>() >= 20);
}

#[test]
fn every_sample_model_has_commands_that_run() {
    for name in [
        "attention",
        "gpu_gemm",
        "hierarchy",
        "pipeline",
        "scale",
        "systolic",
    ] {
        let text = fs::read_to_string(root().join(format!("samples/models/{name}.rs"))).unwrap();
        let text = text.replace("//! ", "").replace("\\\n", "");
        assert!(run_all(&Desk::new(), text.lines()) >= 2, "{text}");
    }
}

#[test]
fn every_command_has_an_example_that_runs() {
    let desk = Desk::new();
    assert!(desk.commands().len() >= 12);
    for command in desk.commands() {
        let help = desk.run(&format!("cyclecast {command} --help"), 0).out;
        let (_, examples) = help.split_once("Example").expect(&command);
        assert!(run_all(&desk, examples.lines()) > 0, "{command}");
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for (page, text) in pages() {
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            assert!(
                page.with_file_name(target).exists(),
                "{target} in {}",
                page.display()
            );
        }
    }
}

#[test]
fn every_page_with_rust_in_it_is_a_doctest() {
    let listed = include_str!("../support/manual.rs");
    for (page, _) in pages().iter().filter(|(_, text)| text.contains("```rust")) {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(listed.contains(name), "{name}");
    }
}
