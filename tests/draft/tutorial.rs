//! Runs the commands of `docs/tutorial.md`, and checks the output and the code that it shows.

// The commands go through a shell.
#![cfg(unix)]

use assert_cmd::Command;
use cyclecast_tests::root;
use std::{fs, os::unix::fs::symlink, path::Path};

/// Runs a line with nothing on the path but `cyclecast` and `cat`, and so with no toolchain.
fn run(folder: &Path, line: &str) -> String {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", line])
        .current_dir(folder)
        .env_clear()
        .env("PATH", folder);
    let run = shell.assert().code(i32::from(line.ends_with("# exit 1")));
    String::from_utf8_lossy(&run.get_output().stdout).into()
}

fn squeezed(line: &str) -> String {
    Vec::from_iter(line.split_whitespace()).join(" ")
}

#[test]
fn the_tutorial_is_true() {
    let tutorial = fs::read_to_string(root().join("docs/tutorial.md")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    symlink(root().join("samples"), folder.join("samples")).unwrap();
    symlink(
        env!("CARGO_BIN_EXE_cyclecast-under-test"),
        folder.join("cyclecast"),
    )
    .unwrap();
    symlink("/bin/cat", folder.join("cat")).unwrap();
    let (mut output, mut commands) = (String::new(), 0);
    for block in tutorial.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "sh" {
            output = text.lines().map(|line| run(folder, line)).collect();
            commands += text.lines().count();
            continue;
        }
        let kernel = fs::read_to_string(folder.join("kernel.rs")).unwrap_or_default();
        let known = Vec::from_iter(output.lines().chain(kernel.lines()).map(squeezed));
        for line in text.lines().map(squeezed).filter(|line| line != "...") {
            assert!(known.contains(&line), "{line}\nis not in\n{output}");
        }
    }
    assert_eq!(commands, 7);
}
