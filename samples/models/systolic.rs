//! A matrix multiply on a systolic array, in each of its three dataflows.
//!
//! The cycles are those of SCALE-Sim 3.0.0 when memory never stalls the array, and equal its
//! output on 60 problems. `EDGE` is made up.
//!
//! ```sh
//! cyclecast explain matmul --file samples/models/systolic.rs array=EDGE m=3136 n=64 k=576
//! cyclecast plan within --file samples/models/systolic.rs m=3136 n=64 k=576 budget=1024 \
//!     array.rows=1..=1024 array.columns=1..=1024 array.stationary=all
//! ```

use cyclecast::{Param, model};

/// The operand that stays in the array while the others flow through it.
#[derive(Clone, Copy, Param)]
pub enum Stationary {
    /// Each cell accumulates one output.
    Output,
    /// Each cell holds one weight.
    Weight,
    /// Each cell holds one input.
    Input,
}

/// A grid of multiply-accumulate cells.
#[derive(Clone, Copy, Param)]
pub struct Array {
    /// The cells down the grid.
    pub rows: u32,
    /// The cells across it.
    pub columns: u32,
    /// What the cells hold.
    pub stationary: Stationary,
}

/// A 32 by 32 array that holds weights.
pub const EDGE: Array = Array {
    rows: 32,
    columns: 32,
    stationary: Stationary::Weight,
};

/// Multiplies `m` by `k` inputs with `k` by `n` weights.
///
/// The result is the number of the last cycle, counting from 0 as SCALE-Sim does.
#[model]
pub const fn matmul(array: &Array, m: u32, n: u32, k: u32) -> u64 {
    // The stationary operand is cut into folds of the array's size.
    let (height, width, streamed, preload) = match array.stationary {
        Stationary::Output => (m, n, k, 0),
        Stationary::Weight => (k, n, m, array.rows),
        Stationary::Input => (k, m, n, array.rows),
    };
    'fold: for fold in 0..height.div_ceil(array.rows) * width.div_ceil(array.columns) {
        cost!(preload, "preload");
        cost!(streamed - (fold == 0) as u32, "stream");
        cost!(array.rows + array.columns - 2, "fill and drain");
    }
}

/// The same, on an array of at most `budget` cells.
#[model]
pub const fn within(budget: u32, array: &Array, m: u32, n: u32, k: u32) -> u64 {
    let cells = array.rows * array.columns;
    require!(cells <= budget, "{cells} cells exceed the budget");
    matmul(array, m, n, k);
}
