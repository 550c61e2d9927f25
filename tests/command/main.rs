//! What holds for every command, and for every page of the manual.

// These tests start commands through a shell.
#![cfg(unix)]

mod gates;
mod habits;
mod limits;
mod manual;
mod outputs;
mod pages;
mod plots;

use std::{
    fs,
    os::unix::fs::symlink,
    path::PathBuf,
    process::{Command, Output},
};
use tempfile::TempDir;

/// An empty folder with `samples` in it, and `cyclecast` on the path.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        fs::create_dir(desk.path("bin")).unwrap();
        symlink(
            env!("CARGO_BIN_EXE_cyclecast-under-test"),
            desk.path("bin/cyclecast"),
        )
        .unwrap();
        symlink(
            cyclecast_tests::root().join("samples"),
            desk.path("samples"),
        )
        .unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a line of shell, which must end with this status.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Printed {
        let path = format!(
            "{}:{}",
            self.path("bin").display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .env("PATH", path)
            .current_dir(self.0.path());
        let Output {
            status: ended,
            stdout,
            stderr,
        } = shell.output().unwrap();
        let [out, error] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(ended.code(), Some(status), "{line}\n{error}");
        Printed { out, error }
    }

    /// The names of the commands.
    fn commands(&self) -> Vec<String> {
        let help = self.run("cyclecast --help", 0).out;
        let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = rows.map_while(|row| row.split_whitespace().next());
        names
            .filter(|name| *name != "help")
            .map(str::to_owned)
            .collect()
    }
}

struct Printed {
    out: String,
    error: String,
}
