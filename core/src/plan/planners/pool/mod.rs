//! Pooling, split by channels, batch and field.

mod cost;
mod shape;

pub use cost::{PoolTile, pooling, pooling_memory, pooling_vertex};
pub use shape::{PoolShape, PoolSplit};

use super::{
    checks::{self, ensure},
    planner::Planner,
};
use crate::{
    DataType, Estimates, Model, Param, Target,
    description::Type,
    estimators::{Pass, PoolOp},
    plan::{Domain, Goal, PlanError, Search},
};

/// The most vectors in a group of channels.
const MAX_VECTORS: u32 = 8;

/// A pass of a pooling layer, over 1 to 3 dimensions.
///
/// `kernel`, `stride` and `padding` have an entry for each dimension, or one for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct Pooling<'a> {
    /// How a window becomes one value.
    pub op: PoolOp,
    /// The pass.
    pub pass: Pass,
    /// The type of the activations.
    pub r#type: DataType,
    /// The samples.
    pub batch: u32,
    /// The channels, which fill at least one 64-bit vector.
    pub channels: u32,
    /// How many channels lie together in memory.
    pub input_grouping: u32,
    /// The size of the input's field.
    pub input: &'a [u32],
    /// The size of a window.
    pub kernel: &'a [u32],
    /// The distance between windows.
    pub stride: &'a [u32],
    /// What is added at each end of the input.
    pub padding: &'a [u32],
}

impl Planner for Pooling<'_> {
    type Layer<'a> = Pooling<'a>;

    const NAME: &'static str = "pooling";
    const MODEL: &'static Model = pooling::MODEL;
    const VARIABLES: &'static [&'static Type] = &[PoolSplit::TYPE];
    const REQUIRED: &'static [&'static str] = &["batch", "channels", "input", "kernel", "stride"];
    const DEFAULTS: Self = Self {
        op: PoolOp::Max,
        pass: Pass::Forward,
        r#type: DataType::Half,
        batch: 0,
        channels: 0,
        input_grouping: 16,
        input: &[],
        kernel: &[],
        stride: &[],
        padding: &[0],
    };

    fn plan(layer: &Self::Layer<'_>, target: &Target) -> Result<Search, PlanError> {
        layer.search(target)
    }
}

impl Pooling<'_> {
    /// The layer as the models take it.
    pub fn shape(&self) -> Result<PoolShape, PlanError> {
        let Self {
            op,
            pass,
            r#type,
            batch,
            channels,
            input_grouping,
            ..
        } = *self;
        checks::floating("type", r#type)?;
        checks::positive([("batch", batch), ("input_grouping", input_grouping)])?;
        let is_wide = channels >= 8 / r#type.bytes();
        ensure(
            is_wide,
            "channels",
            "there must be at least 4 of `half`, or 2 of `float`",
        )?;
        let rank = self.input.len();
        ensure(
            (1..=3).contains(&rank),
            "input",
            "it must have 1 to 3 dimensions",
        )?;

        let (field, kernel, step, dilation) = ([1; 3], [1; 3], [1; 3], 1);
        let mut shape = PoolShape {
            op,
            pass,
            r#type,
            batch,
            channels,
            input_grouping,
            field,
            kernel,
            step,
            dilation,
        };
        for (own, &input) in self.input.iter().enumerate() {
            let entry = |name, list: &[u32]| {
                let problem = "it must have an entry for each dimension of `input`, or one for all";
                ensure(list.len() == rank || list.len() == 1, name, problem)
                    .map(|()| list[own % list.len()])
            };
            let (kernel, stride) = (entry("kernel", self.kernel)?, entry("stride", self.stride)?);
            checks::positive([("input", input), ("kernel", kernel), ("stride", stride)])?;
            let padded = u64::from(input) + 2 * u64::from(entry("padding", self.padding)?);
            ensure(
                padded >= kernel.into(),
                "kernel",
                "it is larger than the padded input",
            )?;
            let output = u32::try_from((padded - u64::from(kernel)) / u64::from(stride) + 1)
                .map_err(|_| PlanError::invalid("padding", "the output does not fit `u32`"))?;

            let axis = own + 3 - rank;
            shape.kernel[axis] = kernel;
            (shape.field[axis], shape.step[axis], shape.dilation) = match pass {
                Pass::Forward => (output, stride, 1),
                Pass::Backward => (input, 1, if output > 1 { stride } else { 1 }),
            };
        }
        Ok(shape)
    }

    /// The search for the [`PoolSplit`] with the fewest cycles. A field of fewer than three
    /// dimensions has only the last of `pd`, `ph` and `pw`.
    ///
    /// What a tile receives must fit its memory. PopLibs has no such limit, and so neither has a
    /// target with [`Estimates::Poplibs`].
    pub fn search(&self, target: &Target) -> Result<Search, PlanError> {
        let (shape, target, rank) = (self.shape()?, *target, self.input.len());
        checks::target(&target)?;
        let cycles = Goal::of(pooling::MODEL)
            .bounded_by(cost::pooling_floor::MODEL)
            .compiled("split", move |split| {
                pooling::checked(&target, &shape, split)
            });

        let lanes = 8 / shape.r#type.bytes();
        let vectors = shape.input_grouping.min(shape.channels).div_ceil(lanes);
        let groups =
            (1..=vectors.min(MAX_VECTORS).min(target.tiles)).map(|vectors| vectors * lanes);
        let splits = |size| Domain::splits(size).at_most(target.tiles);
        let of_channels = groups
            .clone()
            .map(|group| splits(shape.channels.div_ceil(group)));
        let of_channels: Vec<_> = of_channels.collect();
        let memory = Goal::of(pooling_memory::MODEL)
            .compiled("split", move |split| pooling_memory::checked(&shape, split));
        let search = Search::minimise(cycles);
        let search = match target.estimates {
            Estimates::Corrected => search.limit(memory, target.bytes_per_tile),
            Estimates::Poplibs => search.show(pooling_memory::MODEL),
        };
        let search = search
            .set("target", target)
            .set("shape", shape)
            .vary("split.group", Domain::of(groups))
            .vary(
                "split.pc",
                of_channels
                    .iter()
                    .flat_map(Domain::iter)
                    .collect::<Domain>(),
            )
            .vary("split.pb", splits(shape.batch));
        let axes = ["split.pd", "split.ph", "split.pw"].into_iter().enumerate();
        Ok(
            axes.fold(search, |search, (axis, name)| match axis + rank < 3 {
                true => search.set(name, 1_u32),
                false => search.vary(name, splits(shape.field[axis])),
            }),
        )
    }
}
