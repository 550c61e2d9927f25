//! Scores the predictions against measurements, which are not part of this repository.
//!
//! `cargo run --release -p cyclecast-benches --bin schedule-accuracy -- FOLDER`
//!
//! | In `FOLDER` | Holds |
//! |---|---|
//! | `loops/NAME.s` | One iteration of a loop. |
//! | `loops/loops.json` | For each name: `family`, `arch`, `waves_per_simd`, `waves_per_workgroup`, `stagger`, `slots` and `quartiles`. |
//! | `issue_gaps.tsv` | The columns `gpu`, `arch`, `clocks`, `first` and `second`. |
//! | `mi350x/*/`, `mi325x/*/` | rocprofv3 thread traces from gfx950 and gfx942. |
//!
//! With `LLVM_MCA` set to the path of llvm-mca 22, that is scored on the loops too.

mod gaps;
mod loops;

use std::{env, error::Error, path::PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let folder = env::args_os()
        .nth(1)
        .ok_or("usage: schedule-accuracy FOLDER")?;
    let folder = PathBuf::from(folder);
    loops::score(&folder.join("loops"))?;
    gaps::score(&folder)
}
