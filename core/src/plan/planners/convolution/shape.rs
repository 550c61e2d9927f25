//! What the convolution models take: a transformed layer in the grains of one vertex, and a split.

use super::{
    dimension::Dimension,
    geometry::{ConvGeometry, ConvTransform},
    layer::{ConvPass, Convolution},
    vertex::{ConvMethod, ConvVertex, conv_units, weights_per_unit},
};
use crate::{DataType, Estimates, Param, Target, estimators::SLIC_WINDOW};

/// The most bytes that a tile copies in a cycle.
const COPY_BYTES: u32 = 8;

/// How a convolution lies on the tiles, and in time.
#[derive(Clone, Debug, PartialEq, Eq, Param)]
pub struct ConvSplit {
    /// The parts of each dimension's outputs. There are two dimensions, or three.
    pub pf: Vec<u32>,
    /// The parts of each dimension's kernel. The last is 1.
    pub pk: Vec<u32>,
    /// The parts of the batch.
    pub pb: u32,
    /// The parts of the groups.
    pub pg: u32,
    /// The parts of the input channels over tiles.
    pub pi: u32,
    /// The parts of the output channels over tiles.
    pub po: u32,
    /// The parts of the input channels in time.
    pub si: u32,
    /// The parts of the output channels in time. This or `si` is 1.
    pub so: u32,
    /// Whether the inputs are sent once, ahead of the parts of `so`.
    pub broadcast: bool,
}

/// One dimension of a [`ConvShape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct ConvField {
    /// The grains of outputs.
    pub grains: u64,
    /// The outputs in a grain.
    pub grain: u32,
    /// The weights.
    pub kernel: u64,
    /// The inputs that are read.
    pub used: u64,
    /// The distance between windows.
    pub stride: u64,
    /// The distance between weights.
    pub dilation: u64,
    /// The distance between inputs.
    pub input_dilation: u64,
    /// The zeros at both ends of the input together.
    pub padding: u64,
    /// Whether each output reads one input of its own.
    pub is_like_batch: bool,
}

impl ConvField {
    fn new(dimension: &Dimension, grain: u32) -> Self {
        let Dimension {
            input,
            kernel,
            output,
        } = dimension;
        Self {
            grains: output.size / u64::from(grain),
            grain,
            kernel: kernel.size,
            used: input.kept(),
            stride: output.dilation,
            dilation: kernel.dilation,
            input_dilation: input.dilation,
            padding: input.padding[0] + input.padding[1],
            is_like_batch: dimension.is_like_batch(),
        }
    }
}

/// A copy of a whole tensor into the layout that a vertex or the next layer wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct Rearrangement {
    /// The pieces that the tiles share out, or 0 if the tensor stays as it is.
    pub pieces: u64,
    /// The size of a piece.
    pub piece_bytes: u32,
    /// What a tile copies in 5 cycles.
    pub bytes_per_five_cycles: u32,
    /// Whether it also moves between tiles.
    pub is_exchanged: bool,
}

/// A transformed convolution, padded to the grains of a vertex. [`Convolution::shape`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct ConvShape {
    /// The type of the inputs, the weights and the outputs.
    pub r#type: DataType,
    /// The vertex.
    pub vertex: ConvVertex,
    /// The samples.
    pub batch: u64,
    /// The grains of groups.
    pub groups: u64,
    /// The grains of input channels.
    pub inputs: u64,
    /// The grains of output channels.
    pub outputs: u64,
    /// The outermost dimension.
    pub outer: ConvField,
    /// The middle one of three. Of two, it is a single output.
    pub middle: ConvField,
    /// The innermost dimension.
    pub inner: ConvField,
    /// The elements of the input tensor.
    pub stored_inputs: u64,
    /// The elements of the weights.
    pub stored_weights: u64,
    /// What is done to the inputs first.
    pub input_copy: Rearrangement,
    /// What is done to the weights first.
    pub weight_copy: Rearrangement,
    /// What is done to the outputs afterwards.
    pub output_copy: Rearrangement,
    /// Whether the weights must be rearranged before they can be sliced in time.
    pub is_sliced_badly: bool,
    /// Whether a tile with one weight and one row may use a 1x1 vertex.
    pub allows_pointwise: bool,
    /// The kernel is padded to a multiple of this: its rows for AMP, and its columns for SLIC.
    pub kernel_multiple: u32,
    /// PopLibs' floor: the least compute cycles of all tiles together that it accepts. Or 0.
    pub floor: u64,
}

impl Convolution<'_> {
    /// One of this layer's [transforms](Self::transforms) with one of its
    /// [vertices](Self::vertices), as the models take them.
    pub fn shape(
        &self,
        target: &Target,
        transform: ConvTransform,
        geometry: &ConvGeometry,
        vertex: ConvVertex,
    ) -> ConvShape {
        let shape = self.shape_with_no_floor(target, transform, geometry, vertex);
        let lanes = 8 / self.r#type.bytes();
        let macs_per_cycle = match vertex.method {
            _ if target.estimates == Estimates::Corrected => return shape,
            // This floor is the true peak of the matrix unit, so it rules nothing out.
            ConvMethod::Amp => return shape,
            ConvMethod::Slic => 2 * SLIC_WINDOW * vertex.gi,
            ConvMethod::Hmac | ConvMethod::Vmac | ConvMethod::OuterProduct => lanes,
        };
        let channel_pairs = shape.stored_weights / geometry.field(|it| it.kernel.size);
        let macs = [shape.batch, geometry.field(Dimension::taps)]
            .into_iter()
            .fold(channel_pairs, u64::saturating_mul);
        let floor = macs / u64::from(macs_per_cycle);
        ConvShape { floor, ..shape }
    }

    /// Leaves out the one figure that is slow to find.
    pub(super) fn shape_with_no_floor(
        &self,
        target: &Target,
        transform: ConvTransform,
        geometry: &ConvGeometry,
        vertex: ConvVertex,
    ) -> ConvShape {
        let ConvVertex {
            method, gg, gi, go, ..
        } = vertex;
        let groups = geometry.groups.div_ceil(gg.into());
        let inputs = geometry.inputs.div_ceil(gi.into());
        let outputs = geometry.outputs.div_ceil(go.into());
        let all_inputs = groups * u64::from(gg) * inputs * u64::from(gi);
        let all_outputs = groups * u64::from(gg) * outputs * u64::from(go);
        let stored_weights =
            all_inputs * outputs * u64::from(go) * geometry.field(|it| it.kernel.size);
        let elements = [
            geometry.batch * all_inputs * geometry.field(|it| it.input.kept()),
            stored_weights,
            geometry.batch * all_outputs * geometry.field(|it| it.output.size),
        ];
        let [input_copy, weight_copy, output_copy] =
            self.copies(transform, geometry, vertex, elements);

        let dimensions = geometry.dimensions();
        let (outer, middle, inner) = match *dimensions {
            [outer, middle, inner] => (outer, middle, inner),
            _ => (
                dimensions[0],
                Dimension::pointwise(1),
                dimensions[dimensions.len() - 1],
            ),
        };
        // A tile with an odd number of halves would make the next layer rearrange them.
        let takes_pairs =
            self.r#type == DataType::Half && go % 2 == 1 && inner.output.size % 2 == 0;
        let is_even = |it: &Dimension| {
            it.input.dilation == it.output.dilation && it.output.truncation == [0; 2]
        };
        ConvShape {
            r#type: self.r#type,
            vertex,
            batch: geometry.batch,
            groups,
            inputs,
            outputs,
            outer: ConvField::new(&outer, 1),
            middle: ConvField::new(&middle, 1),
            inner: ConvField::new(&inner, if takes_pairs { 2 } else { 1 }),
            stored_inputs: geometry.batch * all_inputs * geometry.field(|it| it.input.size),
            stored_weights,
            input_copy,
            weight_copy,
            output_copy,
            is_sliced_badly: self.pass == ConvPass::FcInference,
            allows_pointwise: geometry.batch == 1
                && inner.kernel.size == 1
                && dimensions.iter().all(is_even),
            kernel_multiple: match method {
                ConvMethod::Amp => {
                    let all_units = conv_units(target, self.r#type, vertex.vertex_partials);
                    (weights_per_unit(self.r#type) / gi * vertex.units / all_units).max(1)
                }
                ConvMethod::Slic => SLIC_WINDOW,
                ConvMethod::Hmac | ConvMethod::Vmac | ConvMethod::OuterProduct => 1,
            },
            floor: 0,
        }
    }

    /// PopLibs' guesses at the copies of the inputs, the weights and the outputs, of so many elements.
    fn copies(
        &self,
        transform: ConvTransform,
        geometry: &ConvGeometry,
        vertex: ConvVertex,
        [inputs, weights, outputs]: [u64; 3],
    ) -> [Rearrangement; 3] {
        let bytes = self.r#type.bytes();
        let rate = |run_bytes: u32, channels: u64| {
            let fills_vectors = channels.is_multiple_of((8 / bytes).into());
            run_bytes.min(COPY_BYTES) * if fills_vectors { 4 } else { 3 }
        };
        // A reordering moves single elements between tiles. A regrouping moves grains within one.
        let reorder = |pieces, piece_bytes, channels| Rearrangement {
            pieces,
            piece_bytes,
            bytes_per_five_cycles: rate(bytes, channels),
            is_exchanged: true,
        };
        let regroup = |is_needed: bool, elements| Rearrangement {
            pieces: if is_needed { elements } else { 0 },
            piece_bytes: bytes,
            bytes_per_five_cycles: rate(vertex.go * bytes, geometry.outputs),
            is_exchanged: false,
        };
        let reorder_operand = |elements| {
            reorder(
                elements * u64::from(bytes),
                1,
                geometry.inputs * geometry.outputs,
            )
        };

        let (is_update, is_combined) = (self.pass == ConvPass::WeightUpdate, transform.combine > 1);
        let changes_inputs = is_update
            || is_combined
            || transform.swap != self.pass.is_matrix()
            || !transform.expand.is_empty()
            || !geometry.inputs.is_multiple_of(vertex.gi.into());
        let changes_outputs =
            !transform.flatten.is_empty() || !geometry.outputs.is_multiple_of(vertex.go.into());
        let are_outputs_transposed = transform.swap != (is_update || self.pass.is_matrix());
        // The backward pass and the next layer want grains that fill a conv unit.
        let wanted = weights_per_unit(self.r#type);
        [
            if changes_inputs {
                reorder_operand(inputs)
            } else {
                regroup(false, inputs)
            },
            if changes_inputs || changes_outputs {
                reorder_operand(weights)
            } else {
                regroup(
                    self.pass == ConvPass::Forward && !vertex.go.is_multiple_of(wanted),
                    weights,
                )
            },
            if changes_outputs || is_combined || are_outputs_transposed {
                reorder(outputs, bytes, geometry.outputs)
            } else {
                regroup(
                    self.pass != ConvPass::FcInference && vertex.go != wanted,
                    outputs,
                )
            },
        ]
    }
}
