//! `#[model]` on a struct.

use cyclecast::model;

#[model]
struct Kernel;

fn main() {}
