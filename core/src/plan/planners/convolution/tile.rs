//! What the busiest tile has of a convolution, in one serial step.

use super::{
    shape::{ConvField, ConvShape, ConvSplit, Rearrangement},
    vertex::ConvMethod,
};
use crate::{Estimates, Param, Target, helper};

/// A tile's part of one dimension.
#[derive(Clone, Copy, Param)]
pub(super) struct Part {
    pub outputs: u64,
    pub weights: u64,
    pub inputs: u64,
}

#[helper]
impl ConvField {
    const fn part(self, pf: u32, pk: u32) -> Part {
        let (outputs, weights) = (
            self.grains.div_ceil(pf) * self.grain,
            self.kernel.div_ceil(pk),
        );
        let span = outputs + (outputs - 1) * (self.stride - 1) + (weights - 1) * self.dilation;
        let inputs = if self.is_like_batch {
            outputs
        } else {
            span.div_ceil(self.input_dilation).min(self.used)
        };
        Part {
            outputs,
            weights,
            inputs,
        }
    }

    /// The zeros that writing out the dilation and the padding adds to so many inputs.
    const fn zeros(self, inputs: u64) -> u64 {
        (inputs - 1) * (self.input_dilation - 1) + self.padding
    }
}

#[helper]
impl Rearrangement {
    /// The bytes of one of so many parts.
    pub(super) const fn share(self, parts: u64) -> u64 {
        if self.pieces == 0 {
            0
        } else {
            self.pieces.div_ceil(parts) * self.piece_bytes
        }
    }
}

/// A count for the inputs, and one for the weights.
#[derive(Clone, Copy, Param)]
pub(super) struct Operands {
    pub inputs: u64,
    pub weights: u64,
}

#[derive(Clone, Copy, Param)]
pub(super) struct Tile {
    /// The tiles in use.
    pub count: u64,
    /// The tiles that have the same weights.
    pub sharing_weights: u64,
    /// The tiles that have partial sums of the same outputs.
    pub depth: u64,
    pub batch: u64,
    /// In grains, as `inputs` and `outputs` are.
    pub groups: u64,
    pub inputs: u64,
    pub outputs: u64,
    pub outer: Part,
    pub middle: Part,
    pub inner: Part,
    /// The elements that it reads.
    pub operands: Operands,
    /// The zeros that it adds to those, for a vertex that needs them written out.
    pub zeros: Operands,
    /// Its partial sums.
    pub sums: u64,
    /// The outputs that it is left with after the reduction.
    pub results: u64,
    /// Its bytes of each rearrangement.
    pub copied: Operands,
    pub copied_outputs: u64,
}

/// Whether none of so many parts is empty.
#[helper]
const fn is_split(size: u64, parts: u64) -> bool {
    size.div_ceil(parts) * (parts - 1) < size
}

#[helper]
pub(super) fn tile(target: &Target, shape: &ConvShape, split: &ConvSplit) -> Tile {
    let (vertex, last) = (shape.vertex, split.pf.len() - 1);
    require!(
        matches!(last, 1 | 2) && split.pk.len() == last + 1,
        "`pf` and `pk` must have 2 entries each, or 3"
    );
    require!(
        split.pk[last] == 1,
        "the innermost dimension of the kernel cannot be split"
    );
    require!(
        split.si == 1 || split.so == 1,
        "only one kind of channel can be split in time"
    );
    require!(
        split.so > 1 || !split.broadcast,
        "`broadcast` needs `so` above 1"
    );
    let (middle_pf, middle_pk) = if last == 2 {
        (split.pf[1], split.pk[1])
    } else {
        (1, 1)
    };
    let sharing_weights = split.pf[0] * middle_pf * split.pf[last] * split.pb;
    let depth = split.pk[0] * middle_pk * split.pi;
    let count = sharing_weights * depth * split.po * split.pg;
    require!(count <= target.tiles, "the splits must fit the tiles");
    require!(
        split.si == 1 || is_split(shape.inputs, split.pi * split.si),
        "`pi * si` must leave no part of the input channels empty"
    );
    require!(
        split.so == 1 || is_split(shape.outputs, split.po * split.so),
        "`po * so` must leave no part of the output channels empty"
    );

    let outer = shape.outer.part(split.pf[0], split.pk[0]);
    let middle = shape.middle.part(middle_pf, middle_pk);
    let inner = shape.inner.part(split.pf[last], 1);
    let (batch, groups) = (
        shape.batch.div_ceil(split.pb),
        shape.groups.div_ceil(split.pg),
    );
    let inputs = shape.inputs.div_ceil(split.si).div_ceil(split.pi);
    let outputs = shape.outputs.div_ceil(split.so).div_ceil(split.po);
    let input_channels = groups * inputs * (vertex.gg * vertex.gi);
    let channel_pairs = input_channels * outputs * vertex.go;
    let sums = batch
        * outer.outputs
        * middle.outputs
        * inner.outputs
        * groups
        * outputs
        * (vertex.gg * vertex.go);

    // PopLibs takes the field of the inputs to be that of the outputs here.
    let multiple = shape.kernel_multiple;
    let zeros = if multiple == 1 {
        Operands {
            inputs: 0,
            weights: 0,
        }
    } else if vertex.method == ConvMethod::Amp {
        let left = (outer.weights % multiple).max(shape.outer.kernel / split.pk[0] % multiple);
        let rows = (multiple - left) % multiple;
        Operands {
            inputs: rows * shape.outer.dilation * middle.outputs * inner.outputs,
            weights: rows * middle.weights * inner.weights,
        }
    } else {
        let columns = inner.weights.next_multiple_of(multiple) - inner.weights;
        let in_row = columns + shape.inner.zeros(inner.outputs + columns);
        let (row, rows) = (inner.outputs + in_row, shape.middle.zeros(middle.outputs));
        let in_plane = middle.outputs * in_row + rows * row;
        Operands {
            inputs: outer.outputs * in_plane
                + shape.outer.zeros(outer.outputs) * (middle.outputs + rows) * row,
            weights: columns * outer.weights * middle.weights,
        }
    };

    // PopLibs has each serial step rearrange the whole layer.
    let (si, so) = if target.estimates == Estimates::Poplibs {
        (1, 1)
    } else {
        (split.si, split.so)
    };
    Tile {
        count,
        sharing_weights,
        depth,
        batch,
        groups,
        inputs,
        outputs,
        outer,
        middle,
        inner,
        operands: Operands {
            inputs: batch * outer.inputs * middle.inputs * inner.inputs * input_channels,
            weights: outer.weights * middle.weights * inner.weights * channel_pairs,
        },
        zeros: Operands {
            inputs: zeros.inputs * batch * input_channels,
            weights: zeros.weights * channel_pairs,
        },
        sums,
        results: sums.div_ceil(depth),
        copied: Operands {
            inputs: shape.input_copy.share(count * si),
            weights: shape.weight_copy.share(count * si * so),
        },
        copied_outputs: shape.output_copy.share(count * so),
    }
}
