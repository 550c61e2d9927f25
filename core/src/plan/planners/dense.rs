//! A dense multiply, split in time and over tiles. It is a test of scale: its constants are made up.

use super::{
    checks,
    planner::Planner,
    transfer::{EXCHANGE_START, exchange},
};
use crate::{
    Model, Param, Target,
    description::Type,
    model,
    plan::{Domain, Goal, PlanError, Search},
};

/// An `m` by `k` matrix of halves times a `k` by `n` one, with float partials.
#[derive(Clone, Copy, Debug, PartialEq, Param)]
pub struct Matmul {
    /// The rows of the result.
    pub m: u32,
    /// The dimension that is summed.
    pub k: u32,
    /// The columns of the result.
    pub n: u32,
    /// The most parts that a dimension may have in time.
    pub max_serial: u32,
    /// The share of a tile's memory that a plan may use.
    pub memory_proportion: f64,
}

/// How a [`Matmul`] is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct MatmulSplit {
    /// The parts of `m` over tiles.
    pub pm: u32,
    /// The parts of `k` over tiles.
    pub pk: u32,
    /// The parts of `n` over tiles.
    pub pn: u32,
    /// The parts of `m` in time.
    pub sm: u32,
    /// The parts of `k` in time.
    pub sk: u32,
    /// The parts of `n` in time.
    pub sn: u32,
    /// The grain of `k`.
    pub gk: u32,
    /// The grain of `n`.
    pub gn: u32,
}

impl Planner for Matmul {
    type Layer<'a> = Self;

    const NAME: &'static str = "matmul";
    const MODEL: &'static Model = matmul::MODEL;
    const VARIABLES: &'static [&'static Type] = &[MatmulSplit::TYPE];
    const REQUIRED: &'static [&'static str] = &["m", "k", "n"];
    const DEFAULTS: Self = Self {
        m: 0,
        k: 0,
        n: 0,
        max_serial: 16,
        memory_proportion: 0.6,
    };

    fn plan(layer: &Self::Layer<'_>, target: &Target) -> Result<Search, PlanError> {
        layer.search(target)
    }
}

impl Matmul {
    /// The search for the [`MatmulSplit`] with the fewest cycles, and then bytes.
    pub fn search(&self, target: &Target) -> Result<Search, PlanError> {
        let (layer, target) = (*self, *target);
        checks::target(&target)?;
        let Self {
            m,
            k,
            n,
            max_serial,
            ..
        } = layer;
        checks::positive([("m", m), ("k", k), ("n", n), ("max_serial", max_serial)])?;

        let memory = checks::memory_limit(&target, layer.memory_proportion)?;
        let [m, k, n] = [m, k, n].map(Domain::splits);
        Ok(Search::minimise(matmul::MODEL)
            .then(Goal::of(matmul_memory::MODEL).at_most(memory))
            .set("target", target)
            .set("layer", layer)
            .vary("split.pm", m.clone().at_most(target.tiles))
            .vary("split.pk", k.clone().at_most(target.tiles))
            .vary("split.pn", n.clone().at_most(target.tiles))
            .vary("split.sm", m.at_most(max_serial))
            .vary("split.sk", k.at_most(max_serial))
            .vary("split.sn", n.at_most(max_serial))
            .vary("split.gk", [4, 8, 16])
            .vary("split.gn", [8, 16]))
    }
}

/// What a tile has of a dimension at one time.
#[model]
const fn part(size: u32, in_time: u32, over_tiles: u32) -> u64 {
    cost!(size.div_ceil(in_time).div_ceil(over_tiles));
}

/// A dense multiply, split in time and over tiles. Its constants are made up.
#[model]
pub const fn matmul(target: &Target, layer: &Matmul, split: MatmulSplit) -> u64 {
    require!(
        split.pm * split.pk * split.pn <= target.tiles,
        "the splits must fit the tiles"
    );
    let rows = part(layer.m, split.sm, split.pm);
    let k_grains = part(layer.k, split.sk, split.pk).div_ceil(split.gk);
    let n_grains = part(layer.n, split.sn, split.pn).div_ceil(split.gn);
    let outputs = rows * (n_grains * split.gn);
    let operands = 2 * (k_grains * split.gk) * (rows + n_grains * split.gn);

    'm: for _ in 0..split.sm {
        'n: for _ in 0..split.sn {
            'k: for _ in 0..split.sk {
                'exchange: {
                    cost!(EXCHANGE_START, "start and synchronise");
                    exchange(operands, 4, split.pn % 2 == 0);
                }
                'compute: {
                    cost!(120, "entry");
                    'weights: for _ in 0..k_grains * n_grains {
                        cost!(40 + (split.gk * split.gn).div_ceil(4), "load");
                        #[barrel(6)]
                        'worker: {
                            cost!(19, "entry");
                            cost!(4 * rows.div_ceil(6), "multiply");
                        }
                    }
                }
            }
            if split.pk > 1 {
                'reduce: {
                    cost!(EXCHANGE_START, "start and synchronise");
                    exchange(4 * outputs, 4, false);
                    #[barrel(6)]
                    'worker: {
                        cost!(32, "entry");
                        cost!(
                            (3 * split.pk + 7) * outputs.div_ceil(split.pk).div_ceil(24),
                            "sum"
                        );
                    }
                }
            }
            cost!(outputs / 2, "cast");
        }
    }
}

/// The temporary memory of a tile of a dense multiply.
#[model(unit = bytes)]
pub const fn matmul_memory(layer: &Matmul, split: MatmulSplit) -> u64 {
    let rows = part(layer.m, split.sm, split.pm);
    let depth = part(layer.k, split.sk, split.pk).next_multiple_of(split.gk);
    let columns = part(layer.n, split.sn, split.pn).next_multiple_of(split.gn);

    cost!(2 * depth * (rows + columns), "exchange");
    cost!(4 * (rows * columns), "compute");
    if split.pk > 1 {
        cost!(4 * (rows * columns), "reduce");
    }
}
