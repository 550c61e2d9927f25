//! What the sparse models take.

use crate::{DataType, Param};

/// A sparse `x` by `y` matrix times a dense `y` by `z` one.
#[derive(Clone, Copy, Debug, PartialEq, Param)]
pub struct SparseFc {
    /// The outputs.
    pub x: u32,
    /// The inputs.
    pub y: u32,
    /// The batch.
    pub z: u32,
    /// The share of blocks that are not zero.
    pub density: f64,
    /// The side of a block: 1, 4, 8 or 16.
    pub block: u32,
    /// The type of both matrices.
    pub r#type: DataType,
    /// The type of the sums.
    pub partials: DataType,
    /// Whether there is a pass for the gradient of the activations.
    pub grad_a: bool,
    /// Whether there is a pass for the gradient of the weights.
    pub grad_w: bool,
    /// Whether the first of those reads the forward pass's buckets. With blocks it always does.
    pub shared_buckets: bool,
    /// The share of a tile's memory that a plan may use.
    pub memory_proportion: f64,
}

/// How a [`SparseFc`] lies on the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct SparseSplit {
    /// Whether the batch goes in grains of the matrix unit, which then takes the weight gradient.
    pub amp: bool,
    /// The parts of `x`.
    pub px: u32,
    /// The parts of `y`.
    pub py: u32,
    /// The parts of `z`.
    pub pz: u32,
    /// Whether the weight gradient moves buckets between tiles, and not the dense operands.
    pub r#move: bool,
}
