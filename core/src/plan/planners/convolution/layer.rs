//! A layer as its user states it, and the checks on it.

use super::{
    dimension::{Axis, Dimension},
    geometry::{Breadth, ConvGeometry, ConvTransform},
};
use crate::{
    DataType, Param,
    plan::{
        PlanError,
        planners::checks::{self, ensure},
    },
};

/// The largest kernel, stride or dilation. Counting taps takes a step for each weight of a kernel.
const MAX_STEP: u64 = 1 << 20;
/// The most elements of a tensor, and positions of a padded dimension. An IPU has under 2^30 bytes.
const MAX_ELEMENTS: u64 = u32::MAX as u64;
/// The most elements that a transform may give a tensor. No chip holds as many, even in slices.
const MAX_TRANSFORMED: u64 = 1 << 48;

/// What a [`Convolution`] computes. It decides the shape, and which tensors must be rearranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub enum ConvPass {
    /// The outputs, with no training.
    Inference,
    /// The outputs, in training.
    Forward,
    /// The gradient of the inputs.
    Backward,
    /// The gradient of the weights.
    WeightUpdate,
    /// A matrix multiply: a layer whose input and kernel are `[1]`, and whose rows are the batch.
    Matmul,
    /// The same, as a fully connected layer with no training.
    FcInference,
}

impl ConvPass {
    /// Whether the operands lie in memory as the swapped convolution wants them.
    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Self::Matmul | Self::FcInference)
    }
}

/// A pass of a convolution over 1 to 3 dimensions. The fields describe the forward layer.
///
/// Each list but `input` has an entry for each dimension, or one for all.
#[derive(Clone, Copy, Debug, PartialEq, Param)]
pub struct Convolution<'a> {
    /// The pass.
    pub pass: ConvPass,
    /// The type of the inputs, the weights and the outputs.
    pub r#type: DataType,
    /// The type of the partial sums.
    pub partials: DataType,
    /// The samples.
    pub batch: u32,
    /// The groups, which share out the channels.
    pub groups: u32,
    /// The input channels of all groups.
    pub in_channels: u32,
    /// The output channels of all groups.
    pub out_channels: u32,
    /// The size of the input's field.
    pub input: &'a [u32],
    /// The size of the kernel.
    pub kernel: &'a [u32],
    /// The distance between windows.
    pub stride: &'a [u32],
    /// The zeros before the input.
    pub padding: &'a [u32],
    /// The zeros after it. An empty list means the same as `padding`.
    pub padding_upper: &'a [u32],
    /// The distance between the kernel's elements.
    pub dilation: &'a [u32],
    /// The distance between the input's elements, as in a transposed convolution.
    pub input_dilation: &'a [u32],
    /// The share of a tile's memory that a plan may use.
    pub memory_proportion: f64,
    /// Which plans are considered.
    pub breadth: Breadth,
}

impl Convolution<'_> {
    /// The defaults of the command, for the fields that a layer leaves out. It has no channels,
    /// input or kernel yet.
    pub const DEFAULT: Self = Self {
        pass: ConvPass::Inference,
        r#type: DataType::Half,
        partials: DataType::Float,
        batch: 1,
        groups: 1,
        in_channels: 0,
        out_channels: 0,
        input: &[],
        kernel: &[],
        stride: &[1],
        padding: &[0],
        padding_upper: &[],
        dilation: &[1],
        input_dilation: &[1],
        memory_proportion: 0.6,
        breadth: Breadth::Usual,
    };

    /// The convolution that this pass computes.
    pub fn geometry(&self) -> Result<ConvGeometry, PlanError> {
        checks::floating("type", self.r#type)?;
        checks::floating("partials", self.partials)?;
        let is_wide_enough = self.partials.bytes() >= self.r#type.bytes();
        ensure(
            is_wide_enough,
            "partials",
            "it must be `float` if `type` is",
        )?;
        let channels = [
            ("in_channels", self.in_channels),
            ("out_channels", self.out_channels),
        ];
        checks::positive([("batch", self.batch), ("groups", self.groups)])?;
        checks::positive(channels)?;
        for (name, channels) in channels {
            ensure(
                channels.is_multiple_of(self.groups),
                name,
                "it must be a multiple of `groups`",
            )?;
        }
        let rank = self.input.len();
        ensure(
            (1..=3).contains(&rank),
            "input",
            "it must have 1 to 3 dimensions",
        )?;

        let forward = ConvGeometry {
            batch: self.batch.into(),
            groups: self.groups.into(),
            inputs: (self.in_channels / self.groups).into(),
            outputs: (self.out_channels / self.groups).into(),
            dimensions: (0..rank)
                .map(|which| self.dimension(which))
                .collect::<Result<_, _>>()?,
        };
        let tensors = [
            ("input", "inputs"),
            ("kernel", "weights"),
            ("out_channels", "outputs"),
        ];
        for ((name, tensor), elements) in tensors.into_iter().zip(forward.elements()) {
            if elements > MAX_ELEMENTS {
                let problem = format!("the layer has more than {MAX_ELEMENTS} {tensor}");
                return Err(PlanError::invalid(name, problem));
            }
        }
        Ok(match self.pass {
            ConvPass::Backward => forward.backward(),
            ConvPass::WeightUpdate => forward.weight_update(),
            _ => forward,
        })
    }

    fn dimension(&self, which: usize) -> Result<Dimension, PlanError> {
        let entry = |name, list: &[u32]| {
            let problem = "it must have an entry for each dimension of `input`, or one for all";
            ensure(
                list.len() == self.input.len() || list.len() == 1,
                name,
                problem,
            )?;
            Ok::<_, PlanError>(u64::from(list[which % list.len()]))
        };
        let step = |name, list| match entry(name, list)? {
            step @ 1..=MAX_STEP => Ok(step),
            _ => Err(PlanError::invalid(
                name,
                format!("it must be from 1 to {MAX_STEP}"),
            )),
        };
        checks::positive([("input", self.input[which])])?;
        let lower = entry("padding", self.padding)?;
        let upper = match self.padding_upper {
            [] => lower,
            list => entry("padding_upper", list)?,
        };
        let input = Axis {
            dilation: step("input_dilation", self.input_dilation)?,
            padding: [lower, upper],
            ..Axis::plain(self.input[which].into())
        };
        let kernel = Axis {
            dilation: step("dilation", self.dilation)?,
            ..Axis::plain(step("kernel", self.kernel)?)
        };
        let stride = step("stride", self.stride)?;

        let refuse = |name, problem: String| {
            Err(PlanError::invalid(
                name,
                format!("in dimension {which}, {problem}"),
            ))
        };
        let (length, span) = (input.length(), kernel.length());
        if length > MAX_ELEMENTS {
            return refuse(
                "input",
                format!("it spans more than {MAX_ELEMENTS} once dilated and padded"),
            );
        }
        if span > length {
            return refuse(
                "kernel",
                format!("it spans {span}, and the padded input only {length}"),
            );
        }
        let dimension = Dimension::new(input, kernel, stride);
        if dimension.taps() == 0 {
            return refuse(
                "padding",
                "the kernel meets only zeros, so there is nothing to compute".into(),
            );
        }
        Ok(dimension.canonical())
    }

    /// Each transform that a search tries, with the convolution that it gives.
    pub fn transforms(&self) -> Result<Vec<(ConvTransform, ConvGeometry)>, PlanError> {
        let geometry = self.geometry()?.prepared();
        let swaps = [self.pass.is_matrix(), !self.pass.is_matrix()];
        let transforms = swaps.into_iter().flat_map(|swap| {
            let start = if swap {
                geometry.clone().swapped()
            } else {
                geometry.clone()
            };
            start.transforms(swap, self.r#type.bytes().into(), self.breadth)
        });
        let is_feasible = |it: &ConvGeometry| it.elements().iter().all(|&it| it <= MAX_TRANSFORMED);
        Ok(transforms
            .filter(|(_, geometry)| is_feasible(geometry))
            .collect())
    }
}
