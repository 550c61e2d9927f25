//! The CTC loss: two sweeps over time and label, which start at opposite ends and cross.

use super::{checks, planner::Planner, transfer::EXCHANGE_START};
use crate::{
    DataType, Model, Param, Target,
    description::Type,
    estimators::{CtcRegion, ctc_alpha, ctc_beta, ctc_grad_given_alpha, ctc_grad_given_beta},
    model,
    plan::{Domain, Goal, PlanError, Search},
};

/// A CTC loss and its gradient.
#[derive(Clone, Copy, Debug, PartialEq, Param)]
pub struct CtcLoss {
    /// The sequences.
    pub batch: u32,
    /// The steps of the longest.
    pub time: u32,
    /// The symbols of the longest label.
    pub label: u32,
    /// The symbols of the alphabet, with the blank.
    pub classes: u32,
    /// The type of the input.
    pub r#type: DataType,
    /// The type of the sums.
    pub partials: DataType,
    /// The share of a tile's memory that a plan may use.
    pub memory_proportion: f64,
}

/// How a [`CtcLoss`] lies on the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct CtcSplit {
    /// The parts of the batch.
    pub pb: u32,
    /// The parts of time.
    pub pt: u32,
    /// The parts of the label.
    pub pl: u32,
    /// Whether the final blank has tiles of its own.
    pub apart: bool,
}

impl Planner for CtcLoss {
    type Layer<'a> = Self;

    const NAME: &'static str = "ctc-loss";
    const MODEL: &'static Model = ctc_loss::MODEL;
    const VARIABLES: &'static [&'static Type] = &[CtcSplit::TYPE];
    const REQUIRED: &'static [&'static str] = &["batch", "time", "label", "classes"];
    const DEFAULTS: Self = Self {
        batch: 0,
        time: 0,
        label: 0,
        classes: 0,
        r#type: DataType::Half,
        partials: DataType::Float,
        memory_proportion: 0.6,
    };

    fn plan(layer: &Self::Layer<'_>, target: &Target) -> Result<Search, PlanError> {
        layer.search(target)
    }
}

impl CtcLoss {
    /// The search for the [`CtcSplit`] with the fewest cycles, then bytes, then tiles.
    pub fn search(&self, target: &Target) -> Result<Search, PlanError> {
        let (layer, target) = (*self, *target);
        checks::target(&target)?;
        let Self {
            batch,
            time,
            label,
            classes,
            ..
        } = layer;
        checks::positive([
            ("batch", batch),
            ("time", time),
            ("label", label),
            ("classes", classes),
        ])?;
        checks::floating("type", layer.r#type)?;
        checks::floating("partials", layer.partials)?;

        let memory = checks::memory_limit(&target, layer.memory_proportion)?;
        let splits = |size| Domain::splits(size).at_most(target.tiles);
        Ok(Search::minimise(ctc_loss::MODEL)
            .then(Goal::of(ctc_loss_memory::MODEL).at_most(memory))
            .then(ctc_loss_tiles::MODEL)
            .set("target", target)
            .set("layer", layer)
            .vary("split.pb", splits(batch))
            .vary("split.pt", splits(time))
            .vary("split.pl", splits(label))
            .vary("split.apart", Domain::all()))
    }
}

/// A CTC loss and its gradient, split over tiles.
#[model]
pub const fn ctc_loss(target: &Target, layer: &CtcLoss, split: CtcSplit) -> u64 {
    require!(
        ctc_loss_tiles(split) <= target.tiles,
        "the splits must fit the tiles"
    );
    let symbols = layer.label.div_ceil(split.pl);
    let final_blank = !split.apart && layer.label % split.pl == 0;
    let region = CtcRegion {
        steps: 1,
        symbols,
        final_blank,
    };
    let (bytes, rate) = (
        DataType::BYTES[layer.partials as usize],
        target.exchange_bytes_per_cycle,
    );
    let (across_time, across_label) = ((split.pt > 2) as u64, (split.pl > 1) as u64);
    let edge = across_time * symbols + 2 * across_label * (1 + across_time);

    #[split(target.workers)]
    'sequence: for _ in 0..layer.batch.div_ceil(split.pb) {
        // An odd split takes as long as the next even one: the two sweeps would meet on one tile.
        'pair_of_parts: for _ in 0..split.pt.div_ceil(2) {
            'step: for _ in 0..layer.time.div_ceil(split.pt) {
                'exchange: {
                    cost!(2 * EXCHANGE_START, "start and synchronise");
                    cost!(edge * bytes / rate, "before the sweeps cross");
                    cost!((4 * symbols + 2) * bytes / rate, "after they cross");
                }
                #[barrel(target.workers)]
                'compute: {
                    #[parallel]
                    'before: {
                        ctc_alpha(region);
                        ctc_beta(region);
                    }
                    #[parallel]
                    'after: {
                        ctc_grad_given_alpha(region);
                        ctc_grad_given_beta(region);
                    }
                }
            }
        }
    }
}

/// The temporary memory of a tile of a CTC loss.
#[model(unit = bytes)]
pub const fn ctc_loss_memory(layer: &CtcLoss, split: CtcSplit) -> u64 {
    let input = DataType::BYTES[layer.r#type as usize];
    let partial = DataType::BYTES[layer.partials as usize];
    let symbols = layer.label.div_ceil(split.pl);
    let is_even = layer.label % split.pl == 0;
    let copies = 1 + (split.pl + split.apart as u64 > 1) as u64;

    'compute: for _ in 0..layer.batch.div_ceil(split.pb) {
        'step: for _ in 0..layer.time.div_ceil(split.pt) {
            cost!(layer.classes * input, "probabilities");
            cost!(layer.classes * partial * copies, "gradients");
        }
        cost!(2 * symbols, "label");
        cost!(
            4 * (2 * symbols + is_even as u64) * partial,
            "edges of the sweeps"
        );
    }
}

/// The tiles that a CTC loss takes.
#[model(unit = tiles)]
pub const fn ctc_loss_tiles(split: CtcSplit) -> u64 {
    cost!(
        split.pb * split.pt * (split.pl + split.apart as u64),
        "tiles"
    );
}
