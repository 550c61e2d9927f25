//! The search.

use crate::{LAYERS, layer, pinned};
use cyclecast::{
    DataType, Estimates, Target,
    plan::{
        Obstacle, PlanError,
        planners::{
            Breadth, ConvMethod, ConvPass, ConvSplit, Convolution, convolution_cycles,
            convolution_memory,
        },
    },
};
use cyclecast_tests::convolution::{Priced, read};
use serde::Deserialize;

#[test]
fn every_recorded_optimum_is_found() {
    for layer in LAYERS.iter() {
        let search = layer
            .convolution()
            .search(&layer.target().poplibs())
            .unwrap();
        assert_eq!(
            search.best().unwrap().cost(),
            layer.optimum.cost,
            "{}",
            layer.name
        );
    }
}

#[derive(Deserialize)]
struct Cheaper {
    layer: String,
    lifted: String,
    #[serde(flatten)]
    priced: Priced,
}

#[test]
fn the_plans_that_poplibs_misses_are_within_reach() {
    for Cheaper {
        layer: name,
        lifted,
        priced,
    } in read("cheaper")
    {
        let (convolution, target) = (layer(&name).convolution(), layer(&name).target());
        if lifted == "floor" {
            let search = convolution.search(&target).unwrap();
            let (best, hidden) = (
                search.best().unwrap(),
                pinned(search, &priced.plan).best().unwrap(),
            );
            assert!(
                best.cost() <= hidden.cost() && hidden.cost() <= &priced.cost[..],
                "{name}"
            );
        } else {
            let search = Convolution {
                breadth: Breadth::Wide,
                ..convolution
            }
            .search(&target.poplibs())
            .unwrap();
            assert!(search.best().unwrap().cost() <= &priced.cost[..], "{name}");
            assert_eq!(
                pinned(search, &priced.plan).best().unwrap().cost(),
                priced.cost,
                "{name}"
            );
        }
    }
}

#[test]
fn a_memory_limit_is_obeyed_and_never_doubled() {
    let layer = layer("gpt2_xl_ffn_retry_mk1");
    let error = layer
        .convolution()
        .search(&layer.target())
        .unwrap()
        .best()
        .unwrap_err();
    assert!(
        matches!(error, PlanError::NothingFits(Obstacle::Limit { .. })),
        "{error}"
    );
    assert!(error.to_string().contains("limited to 7864"), "{error}");

    // Pins that only plans above the limit can take are not themselves wrong.
    let layer = crate::layer("gpt2_logits_tight");
    let search = layer.convolution().search(&layer.target()).unwrap();
    let error = search.pin("si", 1).pin("so", 1).best().unwrap_err();
    assert!(
        matches!(error, PlanError::NothingFits(Obstacle::Limit { .. })),
        "{error}"
    );
}

#[test]
fn no_memory_at_all_is_refused_where_poplibs_takes_no_limit() {
    let layer = Convolution {
        memory_proportion: 0.0,
        ..layer("resnet50_56_1x1_64_64").convolution()
    };
    let error = layer.search(&Target::MK2).unwrap_err();
    assert!(error.to_string().contains("`memory_proportion`"), "{error}");
    assert_eq!(
        layer
            .search(&Target::MK2.poplibs())
            .unwrap()
            .best()
            .unwrap()
            .cost(),
        [2808, 7648]
    );
}

#[test]
fn no_plan_is_below_the_bound_of_its_alternative() {
    for layer in LAYERS[56..].iter().step_by(12) {
        for target in [layer.target(), layer.target().poplibs()] {
            let convolution = Convolution {
                memory_proportion: 1.0,
                ..layer.convolution()
            };
            convolution
                .search(&Target {
                    tiles: 24,
                    ..target
                })
                .unwrap()
                .verify(4)
                .unwrap();
        }
    }
}

/// The numbers of parts of a size, up to a most, that leave no part empty.
fn splits(size: u64, most: u32) -> impl Iterator<Item = u32> {
    (1..=most).filter(move |&parts| size.div_ceil(parts.into()) * u64::from(parts - 1) < size)
}

/// Every way to split each of these sizes, on at most so many tiles.
fn grids(sizes: &[u64], tiles: u32) -> Vec<Vec<u32>> {
    let Some((&last, others)) = sizes.split_last() else {
        return vec![Vec::new()];
    };
    let with = |parts| {
        grids(others, tiles / parts)
            .into_iter()
            .map(move |grid| [grid, vec![parts]].concat())
    };
    splits(last, tiles).flat_map(with).collect()
}

/// The cost of each plan of a layer with two dimensions, whatever its memory.
fn every_cost(layer: &Convolution, target: &Target) -> Vec<[u64; 2]> {
    let (whole, mut costs) = (layer.geometry().unwrap(), Vec::new());
    for (transform, geometry) in layer.transforms().unwrap() {
        for vertex in layer
            .vertices(target, &geometry)
            .into_iter()
            .filter(|it| it.suits(&geometry))
        {
            let shape = layer.shape(target, transform, &geometry, vertex);
            let most = |channels: u64, grain: u32| {
                target.tiles.min(channels.div_ceil(grain.into()) as u32)
            };
            let si = splits(shape.inputs, most(whole.inputs, vertex.gi)).map(|si| (si, 1, false));
            let so = splits(
                shape.outputs,
                most(
                    if transform.swap {
                        whole.batch
                    } else {
                        whole.outputs
                    },
                    vertex.go,
                ),
            );
            let steps: Vec<_> = si
                .chain(so.skip(1).flat_map(|so| [(1, so, false), (1, so, true)]))
                .collect();
            let sizes = [
                shape.outer.grains,
                shape.inner.grains,
                shape.outer.kernel,
                shape.batch,
                shape.groups,
                shape.inputs,
                shape.outputs,
            ];
            for grid in grids(&sizes, target.tiles) {
                let [rows, columns, pk, pb, pg, pi, po] = grid[..] else {
                    unreachable!()
                };
                for &(si, so, broadcast) in &steps {
                    let split = ConvSplit {
                        pf: vec![rows, columns],
                        pk: vec![pk, 1],
                        pb,
                        pg,
                        pi,
                        po,
                        si,
                        so,
                        broadcast,
                    };
                    if let Ok(cycles) = convolution_cycles::checked(target, &shape, &split) {
                        costs.push([cycles, convolution_memory(target, &shape, &split)]);
                    }
                }
            }
        }
    }
    costs
}

#[test]
fn the_search_agrees_with_trying_every_plan() {
    use {ConvPass::*, DataType::*};
    let layers = std::env::var("CYCLECAST_LAYERS").map_or(25, |it| it.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..layers {
        let mut pair = |least, most| [rng.u32(least..=most), rng.u32(least..=most)];
        let (input, kernel, stride, padding) = (pair(1, 14), pair(1, 3), pair(1, 2), pair(0, 2));
        let (dilation, input_dilation) = (
            pair(0, 2).map(|it| it.max(1)),
            pair(0, 2).map(|it| it.max(1)),
        );
        let (r#type, partials) = rng
            .choice([(Half, Half), (Half, Float), (Float, Float)])
            .unwrap();
        let groups = rng.choice([1, 1, 3, 16]).unwrap();
        let [in_channels, out_channels] = [(); 2].map(|()| groups * rng.u32(1..=(40 / groups)));
        let pass = rng
            .choice([
                Inference,
                Forward,
                Backward,
                WeightUpdate,
                Matmul,
                FcInference,
            ])
            .unwrap();
        let layer = Convolution {
            pass,
            r#type,
            partials,
            groups,
            in_channels,
            out_channels,
            batch: rng.u32(1..=3),
            input: &input,
            kernel: &kernel,
            stride: &stride,
            padding: &padding,
            dilation: &dilation,
            input_dilation: &input_dilation,
            ..Convolution::DEFAULT
        };
        let chip = rng
            .choice([
                Target::MK1,
                Target::MK2,
                Target::MK1.poplibs(),
                Target::MK2.poplibs(),
            ])
            .unwrap();
        let target = Target {
            tiles: rng.u32(1..=12),
            workers: rng.choice([1, 4, 6, 6, 6]).unwrap(),
            ..chip
        };
        if layer.geometry().is_err() {
            continue;
        }
        let mut costs = every_cost(&layer, &target);
        costs.sort_unstable();
        // A loose limit, the tightest that a plan meets, and one between.
        let least = costs.iter().map(|it| it[1]).min().unwrap();
        for limit in [
            target.bytes_per_tile.into(),
            least,
            least.midpoint(costs[0][1]),
        ] {
            let memory_proportion =
                ((limit as f64 + 0.5) / f64::from(target.bytes_per_tile)).min(1.0);
            let search = Convolution {
                memory_proportion,
                ..layer
            }
            .search(&target)
            .unwrap();
            let found: Vec<_> = search
                .top(3)
                .unwrap()
                .plans
                .iter()
                .map(|it| it.cost().to_vec())
                .collect();
            let expected: Vec<_> = costs
                .iter()
                .copied()
                .filter(|it| it[1] <= limit)
                .take(3)
                .collect();
            assert_eq!(found, expected, "{layer:?} on {target:?} within {limit}");
        }
        // Below the tightest, the reason names it.
        if target.estimates == Estimates::Corrected {
            let memory_proportion = (least as f64 * 0.8) / f64::from(target.bytes_per_tile);
            let error = Convolution {
                memory_proportion,
                ..layer
            }
            .search(&target)
            .unwrap()
            .best()
            .unwrap_err();
            assert!(
                error.to_string().contains(&format!(" needs {least},")),
                "{error}: {layer:?} on {target:?}"
            );
        }
    }
}

#[test]
fn any_variable_can_be_pinned() {
    let layer = layer("resnet50_stem");
    let search = layer.convolution().search(&layer.target()).unwrap();
    let plan = search
        .clone()
        .pin("method", "hmac")
        .pin("expand", "[1,0]")
        .pin("pf", "[1,23]")
        .pin("so", 2)
        .best()
        .unwrap();
    assert_eq!(plan.get::<ConvMethod>("method").unwrap(), ConvMethod::Hmac);
    let split: ConvSplit = plan.get("split").unwrap();
    assert_eq!((split.pf, split.so), (vec![1, 23], 2));
    assert!(plan.cost() > search.best().unwrap().cost());
}
