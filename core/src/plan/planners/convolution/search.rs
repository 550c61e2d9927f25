//! States a layer as a search: an alternative for each transform, vertex and kind of serial split.

use super::{
    bound::{Fit, Serial, Totals},
    cycles::convolution_cycles,
    geometry::{ConvGeometry, ConvTransform},
    layer::Convolution,
    memory::convolution_memory,
    shape::{ConvShape, ConvSplit},
    vertex::{ConvMethod, ConvVertex},
};
use crate::{
    DataType, Estimates, Model, Param, Target,
    description::Type,
    plan::{
        Domain, Goal, PlanError, Search,
        alternatives::Least,
        planners::{
            checks::{self, ensure},
            planner::Planner,
        },
    },
};
use itertools::izip;
use std::sync::Arc;

/// An alternative whose rough bound is within this factor of the least is worth a closer one.
const PROMISING: u64 = 3;

/// The variables of a convolution's plan that come before its [`ConvSplit`]: the
/// fields of a [`ConvTransform`], and those of a [`ConvVertex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Param)]
pub struct ConvChoice {
    /// Whether the inputs and the weights change places.
    pub swap: bool,
    /// The dimensions whose kernel moves into the input channels.
    pub expand: &'static [u8],
    /// The dimensions whose outputs move into the output channels.
    pub flatten: &'static [u8],
    /// How many groups become one.
    pub combine: u32,
    /// The instructions that do the multiplies.
    pub method: ConvMethod,
    /// The conv units of AMP, or the chains of SLIC.
    pub units: u32,
    /// The type that the vertex sums in.
    pub vertex_partials: DataType,
    /// The groups in a grain.
    pub gg: u32,
    /// The input channels in a grain.
    pub gi: u32,
    /// The output channels in a grain.
    pub go: u32,
}

impl ConvChoice {
    fn new(transform: ConvTransform, vertex: ConvVertex) -> Self {
        let ConvTransform {
            swap,
            expand,
            flatten,
            combine,
        } = transform;
        let ConvVertex {
            method,
            units,
            vertex_partials,
            gg,
            gi,
            go,
        } = vertex;
        Self {
            swap,
            expand,
            flatten,
            combine,
            method,
            units,
            vertex_partials,
            gg,
            gi,
            go,
        }
    }
}

/// It is kept small, as a wide search of a large layer has over a million.
#[derive(Clone, Copy)]
struct Alternative {
    /// Its place among the transforms, of which there are at most 512.
    transform: u16,
    vertex: ConvVertex,
    serial: Serial,
}

/// What the searches of a layer share.
struct Problem {
    target: Target,
    /// Its lists are left out, as the transforms have taken them in.
    layer: Convolution<'static>,
    /// The layer before any transform. Only its channels can be sliced in time.
    geometry: ConvGeometry,
    transforms: Vec<(ConvTransform, ConvGeometry)>,
}

impl Planner for Convolution<'_> {
    type Layer<'v> = Convolution<'v>;
    const NAME: &'static str = "convolution";
    const MODEL: &'static Model = convolution_cycles::MODEL;
    const VARIABLES: &'static [&'static Type] = &[ConvChoice::TYPE, ConvSplit::TYPE];
    const REQUIRED: &'static [&'static str] = &["in_channels", "out_channels", "input", "kernel"];
    const DEFAULTS: Self = Self::DEFAULT;

    fn plan(layer: &Self::Layer<'_>, target: &Target) -> Result<Search, PlanError> {
        layer.search(target)
    }
}

impl Convolution<'_> {
    /// The search for the [`ConvChoice`] and the [`ConvSplit`] with the fewest
    /// cycles, and then bytes.
    ///
    /// ```
    /// use cyclecast::{DataType, Target, plan::planners::Convolution};
    ///
    /// let layer = Convolution {
    ///     partials: DataType::Half, batch: 4, in_channels: 64, out_channels: 64, input: &[56, 56], kernel: &[1],
    ///     ..Convolution::DEFAULT
    /// };
    /// let plan = layer.search(&Target::MK2.poplibs())?.best()?;
    /// assert_eq!((plan.cost(), plan["po"]), (&[2808, 7648][..], 4));
    /// # Ok::<(), cyclecast::plan::PlanError>(())
    /// ```
    pub fn search(&self, target: &Target) -> Result<Search, PlanError> {
        checks::target(target)?;
        ensure(
            target.data_path_bits == 64,
            "target.data_path_bits",
            "the vertices of a convolution need 64",
        )?;
        let units = target.conv_units;
        let has_vertices = [units.half_half, units.half_float, units.float_float]
            .iter()
            .all(|it| matches!(it, 8 | 16));
        ensure(
            has_vertices,
            "target.conv_units",
            "the vertices of a convolution need 8 or 16",
        )?;
        let limit = checks::memory_limit(target, self.memory_proportion)?;

        let Self {
            pass,
            r#type,
            partials,
            breadth,
            ..
        } = *self;
        let problem = Arc::new(Problem {
            target: *target,
            layer: Convolution {
                pass,
                r#type,
                partials,
                breadth,
                ..Convolution::DEFAULT
            },
            geometry: self.geometry()?,
            transforms: self.transforms()?,
        });
        if target.estimates == Estimates::Poplibs {
            return Ok(problem.with_retries(if limit == 0 { u64::MAX } else { limit }, true));
        }
        ensure(
            self.memory_proportion > 0.0,
            "memory_proportion",
            "it must be above 0",
        )?;
        Ok(problem.under(limit))
    }
}

impl Problem {
    /// PopLibs doubles a limit that nothing fits. Once a doubled limit of two tiles' memory has
    /// failed, it takes none.
    fn with_retries(self: Arc<Self>, limit: u64, is_first: bool) -> Search {
        let search = self.under(limit);
        if limit == u64::MAX {
            return search;
        }
        let may_double = is_first || limit < 2 * u64::from(self.target.bytes_per_tile);
        let next = if may_double { 2 * limit } else { u64::MAX };
        search.or_else(move || Ok(Arc::clone(&self).with_retries(next, false)))
    }

    fn under(self: &Arc<Self>, limit: u64) -> Search {
        let (alternatives, mut least) = self.alternatives(limit);
        let lowest = least.floors.iter().copied().min().unwrap_or(0);
        for (&it, floor, &excess) in izip!(&alternatives, &mut least.floors, &least.excesses) {
            if excess == 0 && *floor / PROMISING <= lowest {
                let shape = self.shape(it.transform, it.vertex);
                let totals = Totals::new(&self.target, &shape);
                if let Some(Fit::FromSteps(steps)) =
                    totals.fit(it.serial, self.most_steps(it), limit)
                {
                    *floor = totals.least_cycles(it.serial, steps);
                }
            }
        }
        let shared = Arc::new((Arc::clone(self), alternatives));
        let labels = Arc::clone(&shared);
        Search::among_places::<ConvChoice>(
            least,
            move |place| labels.0.choice(labels.1[place]).to_value(),
            move |place| Ok(shared.0.open(shared.1[place], limit)),
        )
    }

    /// Each alternative, with rough bounds.
    fn alternatives(&self, limit: u64) -> (Vec<Alternative>, Least) {
        let (mut alternatives, mut least) = (Vec::new(), Least::default());
        for (transform, (_, geometry)) in (0..).zip(&self.transforms) {
            let vertices = self.layer.vertices(&self.target, geometry);
            for vertex in vertices.into_iter().filter(|it| it.suits(geometry)) {
                let shape = self.shape(transform, vertex);
                let totals = Totals::new(&self.target, &shape);
                for serial in [Serial::Neither, Serial::Inputs, Serial::Outputs] {
                    let alternative = Alternative {
                        transform,
                        vertex,
                        serial,
                    };
                    let (floor, excess) =
                        match totals.fit(serial, self.most_steps(alternative), limit) {
                            Some(Fit::FromSteps(steps)) => (totals.rough_cycles(serial, steps), 0),
                            // For PopLibs a higher limit comes next, so none need tell how close it comes.
                            Some(Fit::Over(bytes))
                                if self.target.estimates != Estimates::Poplibs =>
                            {
                                (u64::MAX, bytes)
                            }
                            Some(Fit::Over(_)) | None => continue,
                        };
                    alternatives.push(alternative);
                    least.floors.push(floor);
                    least.excesses.push(excess);
                }
            }
        }
        (alternatives, least)
    }

    fn transform(&self, place: u16) -> &(ConvTransform, ConvGeometry) {
        &self.transforms[usize::from(place)]
    }

    fn choice(&self, alternative: Alternative) -> ConvChoice {
        ConvChoice::new(self.transform(alternative.transform).0, alternative.vertex)
    }

    fn shape(&self, transform: u16, vertex: ConvVertex) -> ConvShape {
        let (transform, geometry) = self.transform(transform);
        self.layer
            .shape_with_no_floor(&self.target, *transform, geometry, vertex)
    }

    /// Slices are taken straight after the swap, before other transforms add channels.
    fn most_steps(&self, alternative: Alternative) -> u64 {
        let Alternative {
            transform,
            vertex,
            serial,
        } = alternative;
        let (before, (transform, after)) = (&self.geometry, self.transform(transform));
        let (channels, grain) = match serial {
            Serial::Neither => return 1,
            Serial::Inputs => ([before.inputs, after.inputs], vertex.gi),
            Serial::Outputs if transform.swap => ([before.batch, after.outputs], vertex.go),
            Serial::Outputs => ([before.outputs, after.outputs], vertex.go),
        };
        let [sliced, grains] = channels.map(|it| it.div_ceil(grain.into()));
        // The most parts, up to that many, that leave none empty.
        grains.div_ceil(grains.div_ceil(sliced.min(self.target.tiles.into())))
    }

    fn open(&self, alternative: Alternative, limit: u64) -> Search {
        let (transform, geometry) = self.transform(alternative.transform);
        let shape = self
            .layer
            .shape(&self.target, *transform, geometry, alternative.vertex);
        let over_tiles = |size| splits(size).at_most(self.target.tiles);
        let in_time = |serial, size| {
            if alternative.serial != serial {
                return Domain::from(1..=1);
            }
            let most = self.most_steps(alternative);
            splits(size).at_most(most).iter().skip(1).collect()
        };
        let fields = match geometry.dimensions().len() {
            2 => &[shape.outer, shape.inner][..],
            _ => &[shape.outer, shape.middle, shape.inner],
        };

        let memory = Goal::of(convolution_memory::MODEL);
        let mut search = Search::minimise(convolution_cycles::MODEL)
            .then(if limit == u64::MAX {
                memory
            } else {
                memory.at_most(limit)
            })
            .set("target", self.target)
            .set("shape", shape);
        for (name, field) in ["split.pf[0]", "split.pf[1]", "split.pf[2]"]
            .into_iter()
            .zip(fields)
        {
            search = search.vary(name, over_tiles(field.grains));
        }
        for (which, name) in ["split.pk[0]", "split.pk[1]", "split.pk[2]"][..fields.len()]
            .iter()
            .enumerate()
        {
            let is_innermost = which + 1 == fields.len();
            search = search.vary(
                name,
                over_tiles(if is_innermost {
                    1
                } else {
                    fields[which].kernel
                }),
            );
        }
        search
            .vary("split.pb", over_tiles(shape.batch))
            .vary("split.pg", over_tiles(shape.groups))
            .vary("split.pi", over_tiles(shape.inputs))
            .vary("split.po", over_tiles(shape.outputs))
            .vary("split.si", in_time(Serial::Inputs, shape.inputs))
            .vary("split.so", in_time(Serial::Outputs, shape.outputs))
            .vary(
                "split.broadcast",
                Domain::of(
                    [false, true]
                        .into_iter()
                        .filter(|&it| !it || alternative.serial == Serial::Outputs),
                ),
            )
    }
}

fn splits(size: u64) -> Domain {
    // A chip has fewer tiles than the root of a larger size, and up to the root every number is a split.
    u32::try_from(size).map_or_else(|_| Domain::from(1..=size.isqrt()), Domain::splits)
}
