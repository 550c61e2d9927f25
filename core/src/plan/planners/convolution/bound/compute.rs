//! No more than each vertex takes, as a few rates that come from the constants of its estimator.

use super::super::{
    shape::ConvShape,
    vertex::{ConvMethod, weights_per_unit},
};
use crate::{DataType, Estimates, Target, estimators::SLIC_WINDOW};

/// A vertex loads each block of weights, and runs it over the outputs. Figures are in cycles.
#[derive(Clone, Copy, Default)]
pub(super) struct Compute {
    /// The blocks of weights in the whole layer.
    pub blocks: f64,
    /// On any tile.
    pub entry: f64,
    /// For a block.
    pub block: f64,
    /// For a block and a row of outputs.
    pub row: f64,
    /// For a block and an output.
    pub output: f64,
    /// For a block on the busiest worker, however few its rows and outputs are.
    pub run: f64,
    /// For each partial sum.
    pub zeroing: f64,
}

impl Compute {
    pub fn of(target: &Target, shape: &ConvShape) -> Self {
        let (vertex, workers) = (shape.vertex, f64::from(target.workers));
        let (rows, columns) = (shape.outer.kernel, shape.inner.kernel);
        let is_float = shape.r#type == DataType::Float;
        let per_window = shape.groups * shape.inputs * shape.outputs * shape.middle.kernel;
        let blocks = |windows: u64| (per_window * windows) as f64;
        match vertex.method {
            ConvMethod::Amp => {
                let stacked = weights_per_unit(shape.r#type) / vertex.gi;
                let passes = u64::from(vertex.go / vertex.units);
                let blocks = blocks(rows.div_ceil(stacked.into()) * columns * passes);
                let (load, output) = (
                    f64::from(4 * vertex.units),
                    if is_float { 8.0 } else { 4.0 },
                );
                // The 1x1 vertex is the quicker of the two, if a tile may use it.
                if stacked == 1 && shape.allows_pointwise {
                    let is_streamlined = !is_float
                        && (vertex.units == 16 || vertex.vertex_partials == DataType::Float);
                    let (state, fill, run) = match (is_streamlined, is_float) {
                        (true, _) => (7.0, 18.0, 7.0),
                        (_, true) => (0.0, 22.0, 22.0),
                        _ => (0.0, 29.0, 10.0),
                    };
                    let block = load + 15.0 + fill * workers;
                    return Self {
                        blocks,
                        entry: 74.0 + state * workers,
                        block,
                        output,
                        run,
                        ..Self::default()
                    };
                }
                let addressing = match stacked {
                    1 => 24.0,
                    2 => 55.0,
                    _ => 69.0,
                };
                let (entry, block) = (186.0 + 24.0 * workers, load + addressing + 17.0 * workers);
                Self {
                    blocks,
                    entry,
                    block,
                    row: if is_float { 15.0 } else { 16.0 },
                    output,
                    run: 19.0 + output,
                    zeroing: 0.5,
                }
            }
            ConvMethod::Slic => {
                let (windows, slices) = (
                    columns.div_ceil(SLIC_WINDOW.into()),
                    u64::from(vertex.gg.div_ceil(4)),
                );
                let counted = match target.estimates {
                    Estimates::Poplibs => 1 + (windows - 1) * slices,
                    Estimates::Corrected => windows * slices,
                };
                let passes = f64::from(4 / vertex.units);
                let load = if vertex.gg == 1 {
                    50.0
                } else {
                    53.0 + 10.0 * workers
                };
                let (row, output) = (9.0 + 9.0 * passes, passes * shape.inner.stride as f64);
                let entry = 39.0 + load * slices as f64;
                Self {
                    blocks: blocks(rows * counted),
                    entry,
                    block: 17.0 * workers,
                    row,
                    output,
                    run: 9.0 + 13.0 * passes,
                    zeroing: 0.0,
                }
            }
            ConvMethod::Hmac => {
                let lanes = 8 / shape.r#type.bytes();
                let loads = match vertex.gi.is_multiple_of(lanes) {
                    true => f64::from(vertex.gi / lanes),
                    false => 1.0 + 4.0 * f64::from(vertex.gi) / f64::from(lanes),
                };
                let (entry, block, row, output) = match (is_float, vertex.vertex_partials) {
                    (true, _) => (106.0 + 31.0 * workers, 16.0, 19.0, 14.0),
                    (_, DataType::Float) if shape.allows_pointwise => {
                        (103.0 + 40.0 * workers, 1.0, 14.0, 8.0)
                    }
                    (_, DataType::Float) => (113.0 + 31.0 * workers, 10.0, 19.0, 13.0),
                    _ => (113.0 + 38.0 * workers, 10.0, 19.0, 17.0),
                };
                let (block, output) = (block * workers, output + loads);
                Self {
                    blocks: blocks(rows * columns),
                    entry,
                    block,
                    row,
                    output,
                    run: row + output,
                    zeroing: 0.0,
                }
            }
            ConvMethod::Vmac => {
                let eights = f64::from(vertex.gg / 8);
                let run = (25.0 * eights).max(13.0);
                let output = run + (3.0 * eights).max(2.0) * (columns - 1) as f64;
                let entry = 171.0
                    + workers
                        * if vertex.gg == 4 {
                            18.0
                        } else {
                            1.0 + 12.0 * eights
                        };
                Self {
                    blocks: blocks(rows),
                    entry,
                    output,
                    run,
                    ..Self::default()
                }
            }
            ConvMethod::OuterProduct => {
                let (entry, block, output) = (
                    25.0 * workers,
                    10.0 * workers,
                    if is_float { 14.0 } else { 20.0 },
                );
                Self {
                    blocks: blocks(rows * columns),
                    entry,
                    block,
                    output,
                    run: output,
                    ..Self::default()
                }
            }
        }
    }
}
