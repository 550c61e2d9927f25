//! Cheap lower bounds for a whole [`ConvShape`], which decide the shapes that a search opens.
//!
//! The tiles form a grid, whose axes split the field with the batch, the kernel with the input
//! channels, the output channels, and the groups. Each further part along one of the first three
//! repeats a cost: that of the weights, of the partial sums, or of the inputs. So the cost of all
//! tiles together is linear in the parts, and its least mean over real numbers of parts is a bound.

mod compute;
mod grid;
mod reducing;

use super::{
    shape::{ConvField, ConvShape},
    vertex::ConvMethod,
};
use crate::{
    Estimates, Target,
    estimators::{add_in_place, dynamic_slice},
};
use compute::Compute;
use grid::{Grid, GridAxis};
use reducing::Reducing;

/// Takes off more than the rounding of floats can add.
const MARGIN: f64 = 1.0 - 1e-9;

/// The axis of the grid that repeats the partial sums.
const SUMS: usize = 1;

/// The least cycles of a worker in a cast.
const CAST: f64 = 27.0;

/// Which channels are split in time. Those that are have the number of their axis of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Serial {
    Neither,
    Inputs,
    Outputs,
}

/// Whether some plans can fit a memory limit.
#[derive(Clone, Copy)]
pub(super) enum Fit {
    /// All pass it by at least so many bytes.
    Over(u64),
    /// Those with at least so many serial steps may fit.
    FromSteps(u64),
}

/// The totals of a shape that its bounds are made of.
pub(super) struct Totals<'a> {
    target: &'a Target,
    shape: &'a ConvShape,
    compute: Compute,
    /// The rows that a weight reaches, and their outputs.
    reached: [f64; 2],
    /// The bytes of the weights, the partial sums and the inputs, in the order of the grid's axes.
    bytes: [f64; 3],
    /// The bytes of their rearrangements.
    copied: [f64; 3],
    /// The cycles of those.
    copying: [f64; 3],
}

impl<'a> Totals<'a> {
    pub fn new(target: &'a Target, shape: &'a ConvShape) -> Self {
        let (vertex, fields) = (shape.vertex, [&shape.outer, &shape.middle, &shape.inner]);
        let outputs = |field: &ConvField| field.grains * u64::from(field.grain);
        // However a dimension is split, its parts read at least these inputs between them.
        let inputs = |field: &ConvField| {
            let span = (outputs(field) * field.stride.min(field.kernel))
                .max(outputs(field) + field.kernel - 1);
            (span as f64 / field.input_dilation as f64).min(field.used as f64)
        };
        let [outer, middle, inner] =
            fields.map(|field| outputs(field) as f64 / field.spacing(vertex.method) as f64);
        let (bytes, sum_bytes) = (
            f64::from(shape.r#type.bytes()),
            f64::from(vertex.vertex_partials.bytes()),
        );
        let samples = shape.batch as f64 * (shape.groups * u64::from(vertex.gg)) as f64;
        let channels = |grains: u64, grain: u32| samples * (grains * u64::from(grain)) as f64;
        let copies = [shape.weight_copy, shape.output_copy, shape.input_copy];
        let copied = copies.map(|copy| copy.pieces as f64 * f64::from(copy.piece_bytes));
        let rows = shape.batch as f64 * outer * middle;
        Self {
            target,
            shape,
            compute: Compute::of(target, shape),
            reached: [rows, rows * inner],
            bytes: [
                bytes * shape.stored_weights as f64,
                sum_bytes
                    * channels(shape.outputs, vertex.go)
                    * fields.map(outputs).iter().product::<u64>() as f64,
                bytes
                    * channels(shape.inputs, vertex.gi)
                    * fields.map(inputs).iter().product::<f64>(),
            ],
            copied,
            copying: std::array::from_fn(|which| {
                let copy = copies[which];
                let exchange = f64::from(u8::from(copy.is_exchanged))
                    / f64::from(target.exchange_bytes_per_cycle);
                copied[which] * (5.0 / f64::from(copy.bytes_per_five_cycles) + exchange)
            }),
        }
    }

    /// What is known of the plans with at most so many serial steps, under a memory limit, if
    /// there are any.
    pub fn fit(&self, serial: Serial, most_steps: u64, limit: u64) -> Option<Fit> {
        let (mut low, mut high) = (if serial == Serial::Neither { 1 } else { 2 }, most_steps);
        if low > high || !self.tiles_suffice(serial, high) {
            return None;
        }
        let grid = self.grid(serial, 1);
        let excess = |steps| {
            ((self.bytes(&grid, serial, steps as f64) * MARGIN).ceil() as u64).saturating_sub(limit)
        };
        let fits = |steps| self.tiles_suffice(serial, steps) && excess(steps) == 0;
        if fits(low) {
            return Some(Fit::FromSteps(low));
        }
        if let bytes @ 1.. = excess(high) {
            return Some(Fit::Over(bytes));
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if fits(middle) { &mut high } else { &mut low } = middle;
        }
        Some(Fit::FromSteps(high))
    }

    /// The parts that a vertex forces along each axis, in time or over tiles.
    fn forced(&self) -> [u64; 3] {
        let ConvShape {
            outer,
            middle,
            batch,
            inputs,
            outputs,
            ..
        } = *self.shape;
        match self.shape.vertex.method {
            ConvMethod::Amp | ConvMethod::Hmac => [1; 3],
            ConvMethod::Slic => [1, inputs, outputs],
            ConvMethod::Vmac => [1, 1, outputs],
            ConvMethod::OuterProduct => [
                batch * outer.grains * middle.grains,
                inputs * outer.kernel * middle.kernel,
                1,
            ],
        }
    }

    fn tiles_suffice(&self, serial: Serial, steps: u64) -> bool {
        let mut forced = self.forced();
        forced[serial as usize] = forced[serial as usize].div_ceil(steps);
        forced.into_iter().fold(1, u64::saturating_mul) <= self.target.tiles.into()
    }

    /// What holds the grids of all plans with at least so many steps.
    fn grid(&self, serial: Serial, steps: u64) -> Grid {
        let ConvShape {
            outer,
            middle,
            inner,
            batch,
            groups,
            inputs,
            outputs,
            ..
        } = *self.shape;
        let mut least = self.forced();
        let mut most = [
            batch * outer.grains * middle.grains * inner.grains,
            inputs * outer.kernel * middle.kernel,
            outputs,
        ];
        if serial != Serial::Neither {
            least[serial as usize] = 1;
            most[serial as usize] /= steps;
        }
        Grid {
            axes: std::array::from_fn(|axis| GridAxis {
                least: least[axis] as f64,
                most: most[axis] as f64,
            }),
            groups: groups as f64,
            tiles: self.target.tiles.into(),
        }
    }

    /// It falls as the steps grow.
    fn bytes(&self, grid: &Grid, serial: Serial, steps: f64) -> f64 {
        let slices = match serial {
            Serial::Inputs => [steps, 1.0, steps],
            Serial::Neither | Serial::Outputs => [steps, steps, 1.0],
        };
        let held = std::array::from_fn(|which| self.bytes[which] / slices[which]);
        let mut copied = self.copied;
        if self.target.estimates == Estimates::Corrected {
            copied = std::array::from_fn(|which| copied[which] / slices[which]);
        }
        // A copy needs twice its size, unless it is of inputs that are broadcast.
        let inputs = if serial == Serial::Outputs {
            copied[2]
        } else {
            2.0 * copied[2]
        };
        let copy = inputs.max(2.0 * copied[0].max(copied[1])) / grid.most_tiles();
        let rearranged = match self.shape.is_sliced_badly && serial != Serial::Neither {
            true => self.bytes[0] / grid.most_tiles(),
            false => 0.0,
        };
        rearranged
            + grid
                .least_share(held.iter().sum(), held)
                .max(copy)
                .max(rearranged)
    }

    /// No more than the cycles of a plan with at least so many steps. It is quick to find.
    pub fn rough_cycles(&self, serial: Serial, steps: u64) -> u64 {
        let (costs, [_, outputs]) = (self.costs(serial, steps), self.reached);
        let share = self.share(
            &self.grid(serial, steps),
            &costs,
            outputs * self.compute.output,
            0.0,
        );
        ((costs.each_tile + share) * MARGIN) as u64
    }

    /// The same, but closer. It tells plans apart by the depth of their reduction, and knows that
    /// workers take whole rows and outputs.
    pub fn least_cycles(&self, serial: Serial, steps: u64) -> u64 {
        let (grid, costs) = (self.grid(serial, steps), self.costs(serial, steps));
        let (
            Compute {
                row, output, run, ..
            },
            [rows, outputs],
        ) = (self.compute, self.reached);
        let workers = f64::from(self.target.workers);
        let least = |grid: &Grid, costs: &Costs| {
            if grid.is_empty() {
                return f64::INFINITY;
            }
            let ways = [
                (outputs * output + rows * row, 0.0),
                (outputs * output, row),
                (0.0, run),
            ];
            let shares = ways.map(|(shared, each_worker)| {
                self.share(grid, costs, shared, each_worker * workers)
            });
            shares.into_iter().fold(0.0, f64::max) + costs.each_tile
        };

        let within = |[from, to]: [f64; 2]| {
            let (mut grid, depths) = (grid, grid.axes[SUMS]);
            grid.axes[SUMS] = GridAxis {
                least: depths.least.max(from),
                most: depths.most.min(to),
            };
            grid
        };
        let is_cast = self.shape.r#type != self.shape.vertex.vertex_partials;
        let each_tile = costs.each_tile + if is_cast { CAST * workers } else { 0.0 };
        let unreduced = least(&within([1.0, 1.0]), &Costs { each_tile, ..costs });

        let reducing = Reducing::new(self.target, self.shape, self.bytes[SUMS], grid.most_tiles());
        let mut shared = Costs {
            once: costs.once + costs.to_exchange,
            ..costs
        };
        if !reducing.has_idle_workers {
            shared.once += costs.to_add;
            shared.repeated[SUMS] += costs.to_add;
        }
        let reduced = reducing.by_depth().map(|(depths, cycles)| {
            let each_tile = costs.each_tile + steps as f64 * cycles;
            least(
                &within(depths),
                &Costs {
                    each_tile,
                    ..shared
                },
            )
        });
        (reduced.fold(unreduced, f64::min) * MARGIN) as u64
    }

    /// A tile's least share of the costs, if each block of weights takes `shared` cycles in all,
    /// and `each_tile` more wherever it is loaded.
    fn share(&self, grid: &Grid, costs: &Costs, shared: f64, each_tile: f64) -> f64 {
        let Compute { blocks, block, .. } = self.compute;
        let (loading, [weights, sums, inputs]) = (blocks * (block + each_tile), costs.repeated);
        grid.least_share(
            costs.once + blocks * shared + loading,
            [weights + loading, sums, inputs],
        )
    }

    /// They grow with the steps.
    fn costs(&self, serial: Serial, steps: u64) -> Costs {
        let Self {
            target,
            shape,
            compute,
            bytes: [weights, sums, inputs],
            ..
        } = self;
        let (steps, rate) = (steps as f64, f64::from(target.exchange_bytes_per_cycle));
        let is_poplibs = target.estimates == Estimates::Poplibs;
        let si = if serial == Serial::Inputs { steps } else { 1.0 };

        let slices = 2 * dynamic_slice(target, shape.r#type, 1, 0);
        let each_step = match serial {
            Serial::Neither => 0,
            Serial::Inputs => slices + add_in_place(target, shape.r#type, 0),
            Serial::Outputs => slices,
        };
        let [weight_copy, output_copy, input_copy] = self.copying;
        let mut once = match is_poplibs {
            true => steps * (weight_copy + output_copy) + si * input_copy,
            false => weight_copy + si * output_copy + input_copy,
        };
        if shape.is_sliced_badly && serial != Serial::Neither {
            once += weights / rate + shape.stored_weights as f64;
        }
        let zeroing = compute.zeroing * sums / f64::from(shape.vertex.vertex_partials.bytes());
        let unreduced = si * (zeroing + if is_poplibs { sums / rate } else { 0.0 });
        let reduced = si * (zeroing + sums / rate);
        let receivers = if target.shares_exchange_bus { 2.0 } else { 1.0 };
        Costs {
            each_tile: steps * (compute.entry + each_step as f64),
            once: once + unreduced,
            to_exchange: reduced - unreduced,
            // A reduction takes at least a cycle for 8 bytes.
            to_add: si * sums / 8.0,
            repeated: [weights / rate, reduced, inputs / rate / receivers],
        }
    }
}

/// The cycles of a plan, apart from its blocks of weights.
#[derive(Clone, Copy)]
struct Costs {
    /// What no split shares out.
    each_tile: f64,
    /// What the tiles share.
    once: f64,
    /// What they also share if there is a reduction: its exchange, and its adds for each part.
    to_exchange: f64,
    to_add: f64,
    /// What they also share for each further part along an axis of the grid.
    repeated: [f64; 3],
}
