//! Planners that split an operation over the tiles of an IPU.
//!
//! Each layer has a `search` method, which gives a [`Search`](super::Search) to pin, rank or run.
//! The convolution, sparse, pooling and CTC cost models are those of the planners in Graphcore's PopLibs
//! (copyright Graphcore Ltd., MIT licence), and with [`Target::poplibs`](crate::Target::poplibs)
//! they give PopLibs' costs. The dense one is a test of scale, and its constants are made up.
//!
//! ```
//! use cyclecast::{DataType::Float, Target, plan::planners::{CtcLoss, CtcSplit}};
//!
//! let layer = CtcLoss { batch: 10, time: 40, label: 10, classes: 4, r#type: Float, partials: Float, memory_proportion: 0.6 };
//! let plan = layer.search(&Target::MK2)?.pin("pt", 1).best()?;
//! assert_eq!(plan.get::<CtcSplit>("split")?, CtcSplit { pb: 10, pt: 1, pl: 10, apart: true });
//! assert_eq!(plan.cost(), [46_240, 1970, 110]);
//! # Ok::<(), cyclecast::plan::PlanError>(())
//! ```

mod checks;
mod convolution;
mod ctc;
mod dense;
mod planner;
mod pool;
mod problem;
mod sparse;
mod transfer;

pub use convolution::*;
pub use ctc::*;
pub use dense::*;
pub use pool::*;
pub use problem::Problem;
pub use sparse::*;
pub use transfer::*;

use crate::Model;

/// Every public model of this module.
pub const ALL: &[&Model] = &[
    exchange::MODEL,
    sparse_fc::MODEL,
    sparse_fc_memory::MODEL,
    pooling::MODEL,
    pooling_vertex::MODEL,
    pooling_memory::MODEL,
    ctc_loss::MODEL,
    ctc_loss_memory::MODEL,
    ctc_loss_tiles::MODEL,
    matmul::MODEL,
    matmul_memory::MODEL,
    convolution_cycles::MODEL,
    convolution_memory::MODEL,
];
