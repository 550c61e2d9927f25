//! Operator fusion on a chain of layers. Each has a tile of rows, and may keep its output on the
//! chip for the next. All figures are made up.

use cyclecast::{Param, model};

const BUFFER_BYTES: u64 = 524_288;

/// A layer that takes `rows` of `inputs` channels to `outputs` channels.
#[derive(Clone, Copy, Param)]
pub struct Layer {
    pub rows: u32,
    pub inputs: u32,
    pub outputs: u32,
}

/// How one layer runs.
#[derive(Clone, Copy, Param)]
pub struct Schedule {
    /// The rows of a tile.
    pub rows: u32,
    /// The output channels of a tile.
    pub columns: u32,
    /// Whether its output stays on the chip.
    pub fuse: bool,
}

/// One layer, whose input may already be on the chip.
#[model]
pub const fn layer_cycles(layer: &Layer, own: &Schedule, is_fed: bool) -> u64 {
    let kept = if own.fuse { layer.outputs } else { own.columns };
    require!(
        2 * (own.rows * (layer.inputs + kept) + layer.inputs * own.columns) <= BUFFER_BYTES,
        "a tile must fit the buffer"
    );
    let (down, across) = (
        layer.rows.div_ceil(own.rows),
        layer.outputs.div_ceil(own.columns),
    );
    let weights = layer.inputs * layer.outputs * if across > 1 { down } else { 1 };
    let inputs = if is_fed { 0 } else { layer.rows * layer.inputs };
    let outputs = if own.fuse {
        0
    } else {
        layer.rows * layer.outputs
    };
    let tile = own.rows.div_ceil(32) * own.columns.div_ceil(32) * layer.inputs + 90;
    cost!((down * across * tile).max((weights + inputs + outputs).div_ceil(8)));
}

/// The whole chain. Fused neighbours share a tile of rows.
#[model]
pub const fn chain(layers: &[Layer], schedules: &[Schedule]) -> u64 {
    require!(
        !schedules[layers.len() - 1].fuse,
        "the last output leaves the chip"
    );
    layer_cycles(&layers[0], &schedules[0], false);
    for i in 1..layers.len() {
        let before = schedules[i - 1];
        require!(
            !before.fuse || before.rows == schedules[i].rows,
            "fused layers must agree on their rows"
        );
        layer_cycles(&layers[i], &schedules[i], before.fuse);
    }
}
