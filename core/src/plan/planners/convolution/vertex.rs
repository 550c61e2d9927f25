//! The vertices that could compute a convolution.

use super::{
    geometry::{Breadth, ConvGeometry},
    layer::{ConvPass, Convolution},
};
use crate::{DataType, Param, Target, helper};

/// The instructions that do the multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub enum ConvMethod {
    /// The matrix unit, on blocks of input and output channels.
    Amp,
    /// The matrix unit as a sliding window of 4 weights, for groups of few channels.
    Slic,
    /// Dot products along the input channels.
    Hmac,
    /// Vectors across the groups.
    Vmac,
    /// Multiplies with no sum.
    OuterProduct,
}

/// A method, and the grains that it takes its operands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct ConvVertex {
    /// The method.
    pub method: ConvMethod,
    /// The conv units of `Amp`, the chains of them of `Slic`, and otherwise 0.
    pub units: u32,
    /// The type that it sums in.
    pub vertex_partials: DataType,
    /// The groups in a grain.
    pub gg: u32,
    /// The input channels in a grain.
    pub gi: u32,
    /// The output channels in a grain.
    pub go: u32,
}

impl ConvVertex {
    fn new(
        method: ConvMethod,
        units: u32,
        vertex_partials: DataType,
        [gg, gi, go]: [u32; 3],
    ) -> Self {
        Self {
            method,
            units,
            vertex_partials,
            gg,
            gi,
            go,
        }
    }

    /// Whether it can handle the strides, dilations, paddings and flips. If not, it has no plan.
    pub fn suits(&self, geometry: &ConvGeometry) -> bool {
        let dimensions = geometry.dimensions();
        let innermost = &dimensions[dimensions.len() - 1];
        match self.method {
            ConvMethod::Amp | ConvMethod::Hmac | ConvMethod::Vmac => true,
            ConvMethod::Slic => {
                innermost.output.dilation <= 2
                    && dimensions.iter().all(|it| {
                        let is_dense = it.kernel.dilation == 1 && it.kernel.padding == [0; 2];
                        is_dense && !it.kernel.flip && !it.input.flip
                    })
            }
            ConvMethod::OuterProduct => {
                innermost.kernel.size == 1
                    && dimensions
                        .iter()
                        .all(|it| it.output.is_plain() && it.input.dilation == 1 && !it.input.flip)
            }
        }
    }
}

/// The conv units of a tile, for these types.
pub(super) fn conv_units(target: &Target, input: DataType, partials: DataType) -> u32 {
    match (input, partials) {
        (DataType::Float, _) => target.conv_units.float_float,
        (_, DataType::Float) => target.conv_units.half_float,
        _ => target.conv_units.half_half,
    }
}

/// The weights that a conv unit holds.
#[helper]
pub(super) const fn weights_per_unit(input: DataType) -> u32 {
    32 / input.bytes()
}

impl Convolution<'_> {
    /// The vertices that a search tries for one of this layer's [transforms](Self::transforms).
    pub fn vertices(&self, target: &Target, geometry: &ConvGeometry) -> Vec<ConvVertex> {
        let (input, partials) = (self.r#type, self.partials);
        let has_one_weight = geometry.field(|it| it.kernel.size) == 1;
        let mut vertices = Vec::new();

        // Narrow partials lose nothing if the vertex finishes each sum in one step.
        if input != partials && has_one_weight {
            let weights = u64::from(weights_per_unit(input));
            let is_one_step =
                |it: &ConvVertex| geometry.inputs.next_multiple_of(it.gi.into()) == weights;
            vertices.extend(self.amp(target, input).filter(is_one_step));
        }
        vertices.extend(self.amp(target, partials));
        if input == DataType::Half && self.pass != ConvPass::FcInference {
            vertices.extend(self.slic(target));
        }
        let hmac =
            |gi| ConvVertex::new(ConvMethod::Hmac, 0, partials, [1, gi, 4 / partials.bytes()]);
        vertices.extend(self.hmac_grains(geometry.inputs).into_iter().map(hmac));
        if input == DataType::Half {
            let grains: &[u32] = if partials == DataType::Half {
                &[4, 8, 16]
            } else {
                &[4]
            };
            vertices.extend(
                grains
                    .iter()
                    .map(|&gg| ConvVertex::new(ConvMethod::Vmac, 0, partials, [gg, 1, 1])),
            );
        }
        if input == partials || (has_one_weight && geometry.inputs == 1) {
            vertices.push(ConvVertex::new(
                ConvMethod::OuterProduct,
                0,
                input,
                [1, 1, 8 / input.bytes()],
            ));
        }
        vertices
    }

    fn amp(&self, target: &Target, partials: DataType) -> impl Iterator<Item = ConvVertex> {
        let (all, weights) = (
            conv_units(target, self.r#type, partials),
            weights_per_unit(self.r#type),
        );
        // Two passes of the units give the grain that the next layer's inputs will want.
        let has_two_passes = weights > all && self.pass != ConvPass::FcInference;
        let units_and_grains = [
            Some((all, all)),
            has_two_passes.then_some((all, weights)),
            (all > 8).then_some((8, 8)),
        ];
        units_and_grains
            .into_iter()
            .flatten()
            .flat_map(move |(units, go)| {
                [weights, weights / 2, weights / 4]
                    .map(|gi| ConvVertex::new(ConvMethod::Amp, units, partials, [1, gi, go]))
            })
    }

    fn slic(&self, target: &Target) -> impl Iterator<Item = ConvVertex> {
        const GRAINS: [[u32; 3]; 5] = [[1, 4, 4], [2, 2, 2], [4, 1, 1], [8, 1, 1], [16, 1, 1]];
        let partials = self.partials;
        let (chains, grains): (&[u32], &[_]) = match (partials, target.conv_units.half_half) {
            (DataType::Half, 16) => (&[4, 2], &GRAINS),
            _ => (&[2], &GRAINS[..3]),
        };
        itertools::iproduct!(chains, grains).map(move |(&chains, &grains)| {
            ConvVertex::new(ConvMethod::Slic, chains, partials, grains)
        })
    }

    /// The least grain for each count of grains, in whole 32-bit words.
    fn hmac_grains(&self, channels: u64) -> Vec<u32> {
        let per_word = u64::from(4 / self.r#type.bytes());
        let words = channels.div_ceil(per_word);
        let next =
            |&grain: &u64| (grain < words).then(|| words.div_ceil(words.div_ceil(grain) - 1));
        let mut grains = Vec::new();
        for grain in std::iter::successors(Some(1), next) {
            grains.push(grain);
            if self.breadth == Breadth::Wide {
                grains.push(grain.next_multiple_of(2));
            }
        }
        grains.dedup();
        // No tile has room for a grain that does not fit.
        grains
            .into_iter()
            .map_while(|words| u32::try_from(words * per_word).ok())
            .collect()
    }
}
