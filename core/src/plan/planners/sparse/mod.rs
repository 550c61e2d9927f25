//! A sparse fully connected layer: its forward pass, and the two gradient passes.

mod cycles;
mod layer;
mod memory;
mod multiply;
mod pieces;
mod tile;

pub use cycles::sparse_fc;
pub use layer::{SparseFc, SparseSplit};
pub use memory::sparse_fc_memory;

use super::{
    checks::{self, ensure},
    planner::Planner,
};
use crate::{
    DataType, Model, Param, Target,
    description::Type,
    plan::{Domain, Goal, PlanError, Search},
};

impl Planner for SparseFc {
    type Layer<'a> = Self;

    const NAME: &'static str = "sparse-fc";
    const MODEL: &'static Model = sparse_fc::MODEL;
    const VARIABLES: &'static [&'static Type] = &[SparseSplit::TYPE];
    const REQUIRED: &'static [&'static str] = &["x", "y", "z", "density"];
    const DEFAULTS: Self = Self {
        x: 0,
        y: 0,
        z: 0,
        density: 0.0,
        block: 1,
        grad_a: false,
        grad_w: false,
        shared_buckets: true,
        r#type: DataType::Half,
        partials: DataType::Float,
        memory_proportion: 0.6,
    };

    fn plan(layer: &Self::Layer<'_>, target: &Target) -> Result<Search, PlanError> {
        layer.search(target)
    }
}

impl SparseFc {
    /// The search for the [`SparseSplit`] with the fewest cycles over all passes, and then bytes.
    pub fn search(&self, target: &Target) -> Result<Search, PlanError> {
        let (layer, target) = (*self, *target);
        checks::target(&target)?;
        layer.check()?;
        let cycles = Goal::of(sparse_fc::MODEL)
            .bounded_by(cycles::sparse_fc_floor::MODEL)
            .compiled("split", move |split| {
                sparse_fc::checked(&target, &layer, split)
            });
        let memory = Goal::of(sparse_fc_memory::MODEL)
            .at_most(checks::memory_limit(&target, layer.memory_proportion)?)
            .compiled("split", move |split| {
                sparse_fc_memory::checked(&target, &layer, split)
            });

        let has_amp = layer.block > 1 && layer.z.is_multiple_of(32 / layer.r#type.bytes());
        let methods = 0..=u32::from(has_amp);
        let of_batch = methods.clone().map(|amp| {
            let grains = layer.z.div_ceil(layer.grain(&target, amp == 1) as u32);
            Domain::divisors(grains).at_most(target.tiles)
        });
        let of_batch: Vec<_> = of_batch.collect();
        let splits = |size| Domain::splits(size / layer.block).at_most(target.tiles);
        Ok(Search::minimise(cycles)
            .then(memory)
            .set("target", target)
            .set("layer", layer)
            .vary("split.amp", methods)
            .vary("split.px", splits(layer.x))
            .vary("split.py", splits(layer.y))
            .vary(
                "split.pz",
                of_batch.iter().flat_map(Domain::iter).collect::<Domain>(),
            )
            .vary("split.move", 0..=u32::from(layer.grad_w)))
    }

    fn check(&self) -> Result<(), PlanError> {
        checks::positive([("x", self.x), ("y", self.y), ("z", self.z)])?;
        checks::floating("type", self.r#type)?;
        checks::floating("partials", self.partials)?;
        ensure(
            self.density > 0.0 && self.density <= 1.0,
            "density",
            "it must be above 0, and at most 1",
        )?;
        ensure(
            1.0 - self.density < 1.0,
            "density",
            "it is too small to tell from 0",
        )?;
        ensure(
            [1, 4, 8, 16].contains(&self.block),
            "block",
            "it must be 1, 4, 8 or 16",
        )?;
        let divides = self.x.is_multiple_of(self.block) && self.y.is_multiple_of(self.block);
        ensure(divides, "block", "it must divide `x` and `y`")?;
        let is_half = self.r#type == DataType::Half;
        ensure(
            is_half || self.block != 16,
            "block",
            "blocks of 16 need the type `half`",
        )?;
        let may_be_half = is_half && self.block > 1;
        let problem = "they must be `float` when the type is `float` or the block is 1";
        ensure(
            may_be_half || self.partials == DataType::Float,
            "partials",
            problem,
        )
    }
}
