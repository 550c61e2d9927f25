//! What the pooling models take.

use crate::{
    DataType, Param,
    estimators::{Pass, PoolOp},
};

/// A pass of a pooling layer, as the field that it writes. Dimensions that it lacks come first, as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct PoolShape {
    /// How a window becomes one value.
    pub op: PoolOp,
    /// The pass.
    pub pass: Pass,
    /// The type of the activations.
    pub r#type: DataType,
    /// The samples.
    pub batch: u32,
    /// The channels.
    pub channels: u32,
    /// How many channels lie together in memory.
    pub input_grouping: u32,
    /// The size of the field.
    pub field: [u32; 3],
    /// The size of a window.
    pub kernel: [u32; 3],
    /// The distance between the windows of neighbours in the field.
    pub step: [u32; 3],
    /// A window's element reaches one in so many along a line of the field.
    pub dilation: u32,
}

/// How a pooling layer lies on the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct PoolSplit {
    /// The channels in a group.
    pub group: u32,
    /// The parts of the groups.
    pub pc: u32,
    /// The parts of the batch.
    pub pb: u32,
    /// The parts of the field's depth.
    pub pd: u32,
    /// The parts of its height.
    pub ph: u32,
    /// The parts of its width.
    pub pw: u32,
}
