//! Tests of `cyclecast::schedule` and of the `schedule` and `hazards` commands.
//!
//! `data/` holds compiler output for kernels that were written for this project, stalls from
//! rocRoller's own observers, and wait states from LLVM 22's hazard recogniser.

mod command;
mod difference;
mod gate;
mod hazards;
mod input;
mod llvm;
mod loops;
mod measured;
mod observers;
mod occupancy;
mod priority;
mod rules;
mod time;
mod waits;

use cyclecast::schedule::{Gpu, Program};
use cyclecast_tests::root;

/// A compressed file of `data/`.
fn data(name: &str) -> String {
    let file = std::fs::File::open(root().join(format!("tests/schedule/data/{name}.zst"))).unwrap();
    String::from_utf8(zstd::decode_all(file).unwrap()).unwrap()
}

/// A small synthetic file of `cases/`.
fn case(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/schedule/cases").join(name)).unwrap()
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(root().join("samples/amdgpu").join(name)).unwrap()
}

fn parse<'a>(text: &'a str, arch: &str) -> Program<'a> {
    let gpu: Gpu = arch.parse().unwrap();
    Program::parse(text, Some(gpu)).unwrap_or_else(|error| panic!("{error}"))
}

fn pick<'a>(rng: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}
