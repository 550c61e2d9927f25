//! The inputs and the loop of the benchmarks that time estimators.

use crate::cases::{self, Case, Estimator, Reader};
use std::path::Path;

/// Enough that a processor cannot learn every branch.
const DRAWN: usize = 16_384;

/// What one row of a benchmark is timed on.
pub struct Row {
    /// PopLibs' name for the estimator.
    pub function: String,
    /// The row's name.
    pub name: String,
    /// Its inputs.
    pub cases: Vec<Case>,
}

/// A row for each file in the folder `CYCLECAST_INPUTS`. Without it, inputs are drawn from the parity
/// test's cases.
pub fn rows() -> impl Iterator<Item = Row> {
    let given = std::env::var_os("CYCLECAST_INPUTS");
    let folder = given
        .as_ref()
        .map_or_else(cases::own_folder, |folder| Path::new(folder).to_owned());
    let mut random = fastrand::Rng::with_seed(1);
    let files = cases::files(&folder).into_iter();
    files.filter_map(move |(function, path)| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        if name.ends_with(".refused") || (given.is_none() && name != function) {
            return None;
        }
        let mut cases = cases::read(&path);
        if given.is_none() {
            cases = (0..DRAWN)
                .map(|_| random.choice(&cases).unwrap().clone())
                .collect();
        }
        Some(Row {
            function,
            name,
            cases,
        })
    })
}

/// The arguments of cases, whose results it checks.
pub fn inputs<A: Copy>(cases: Vec<Case>, estimator: &Estimator<A, impl Fn(&A) -> u64>) -> Vec<A> {
    let mut reader = Reader::default();
    // The reader's arena grows downwards. Filling it backwards puts the lists in the order of
    // use, as the C++ side has them.
    let inputs = cases.into_iter().rev().map(|case| {
        reader.args = case.args;
        let arguments = (estimator.convert)(&mut reader).expect("an input is in the domain");
        let expected = case.expect.and_then(|expected| expected.as_u64());
        assert!(expected.is_none_or(|expected| Ok(expected) == (estimator.checked)(arguments)));
        arguments
    });
    let mut inputs: Vec<_> = inputs.collect();
    inputs.reverse();
    inputs
}

/// As the C++ side does, this inlines the estimator into a loop that sums its results.
#[inline(never)]
pub fn pass<A>(inputs: &[A], call: &impl Fn(&A) -> u64) -> u64 {
    let mut sum = 0_u64;
    for arguments in inputs {
        sum = sum.wrapping_add(call(arguments));
    }
    sum
}
