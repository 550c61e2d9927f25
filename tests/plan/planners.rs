//! The four planners: against the recorded optima, and against enumeration.

use crate::{enumerate, ranked};
use cyclecast::{
    DataType::{Float, Half},
    Target,
    estimators::{Pass, PoolOp, PoolVertex, UnpackCycles, WorkItems, WorkList, pool},
    plan::{Domain, Search, planners::*},
};
use cyclecast_tests::instances;
use fastrand::Rng;

#[test]
fn poplibs_estimates_give_the_recorded_optima() {
    let folders = [instances::folder(), instances::folder().join("random")];
    for problem in instances::PROBLEMS {
        for instance in folders
            .iter()
            .flat_map(|folder| instances::read(folder, problem))
        {
            let best = ranked(&instance.search(&instance.target.poplibs()), 1).pop();
            let ((cost, plan), recorded) = (best.unzip(), instance.recorded.unwrap());
            assert_eq!(cost, recorded.cost, "{}", instance.name);
            assert!(
                recorded.plan.is_none() || plan == recorded.plan,
                "{}: {plan:?}",
                instance.name
            );
        }
    }
}

fn pick<T: Copy, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    choices[random.usize(..N)]
}

/// A small target. Most have the corrected estimates.
fn target(random: &mut Rng) -> Target {
    let chip = pick(
        random,
        [Target::MK1, Target::MK2, Target::MK2, Target::MK2.poplibs()],
    );
    Target {
        tiles: random.u32(1..40),
        workers: pick(random, [6, 6, 6, 4]),
        ..chip
    }
}

fn splits(size: u32, most: u32) -> Vec<u64> {
    Domain::splits(size).at_most(most).iter().collect()
}

fn limit(target: &Target, proportion: f64) -> u64 {
    (f64::from(target.bytes_per_tile) * proportion) as u64
}

/// Draws layers, and checks each one's search against enumeration and its floors against its models.
fn check<F: Fn(&[u64]) -> Option<Vec<u64>>>(
    rounds: u64,
    draw: impl Fn(&mut Rng, Target) -> (Search, Vec<Vec<u64>>, F),
) {
    let mut fitted = 0;
    for round in 0..rounds {
        let mut random = Rng::with_seed(round);
        let (target, count) = (target(&mut random), pick(&mut random, [1, 1, 5]));
        let (search, axes, cost) = draw(&mut random, target);
        let expected = enumerate(&axes, count, cost);
        assert_eq!(ranked(&search, count), expected, "{search:?}");
        if !expected.is_empty() {
            search.verify(8).unwrap();
            fitted += 1;
        }
    }
    assert!(fitted > rounds / 2, "too few layers fit to show much");
}

#[test]
fn ctc_loss_equals_enumeration() {
    check(40, |random, target| {
        let layer = CtcLoss {
            batch: random.u32(1..40),
            time: random.u32(1..200),
            label: random.u32(1..60),
            classes: random.u32(1..80),
            r#type: pick(random, [Half, Float]),
            partials: Float,
            memory_proportion: pick(random, [0.1, 0.6]),
        };
        let [pb, pt, pl] =
            [layer.batch, layer.time, layer.label].map(|it| splits(it, target.tiles));
        (
            layer.search(&target).unwrap(),
            vec![pb, pt, pl, vec![0, 1]],
            move |plan: &[u64]| {
                let split = CtcSplit {
                    pb: plan[0] as u32,
                    pt: plan[1] as u32,
                    pl: plan[2] as u32,
                    apart: plan[3] == 1,
                };
                let (cycles, bytes) = (
                    ctc_loss::checked(&target, &layer, split).ok()?,
                    ctc_loss_memory(&layer, split),
                );
                (bytes <= limit(&target, layer.memory_proportion))
                    .then(|| vec![cycles, bytes, ctc_loss_tiles(split)])
            },
        )
    });
}

#[test]
fn matmul_equals_enumeration() {
    check(12, |random, target| {
        let [m, k, n] = [(); 3].map(|()| random.u32(1..300));
        let layer = Matmul {
            m,
            k,
            n,
            max_serial: 2,
            memory_proportion: pick(random, [0.02, 0.6]),
        };
        let target = Target {
            tiles: target.tiles.min(12),
            ..target
        };
        let axes = [target.tiles, 2]
            .into_iter()
            .flat_map(|most| [m, k, n].map(|it| splits(it, most)));
        let axes = axes.chain([vec![4, 8, 16], vec![8, 16]]).collect();
        (
            layer.search(&target).unwrap(),
            axes,
            move |plan: &[u64]| {
                let [pm, pk, pn, sm, sk, sn, gk, gn] = std::array::from_fn(|it| plan[it] as u32);
                let split = MatmulSplit {
                    pm,
                    pk,
                    pn,
                    sm,
                    sk,
                    sn,
                    gk,
                    gn,
                };
                let (cycles, bytes) = (
                    matmul::checked(&target, &layer, split).ok()?,
                    matmul_memory(&layer, split),
                );
                (bytes <= limit(&target, layer.memory_proportion)).then(|| vec![cycles, bytes])
            },
        )
    });
}

#[test]
fn sparse_equals_enumeration() {
    check(60, |random, target| {
        let block = pick(random, [1, 1, 4, 8, 16]);
        let r#type = if block == 16 {
            Half
        } else {
            pick(random, [Half, Float])
        };
        let layer = SparseFc {
            x: block * random.u32(1..60),
            y: block * random.u32(1..60),
            z: pick(random, [1, 4, 16]) * random.u32(1..7),
            density: pick(random, [0.02, 0.1, 0.5, 1.0]),
            block,
            r#type,
            partials: if block == 1 {
                Float
            } else {
                pick(random, [r#type, Float])
            },
            grad_a: random.bool(),
            grad_w: random.bool(),
            shared_buckets: random.bool(),
            memory_proportion: pick(random, [0.05, 0.6]),
        };
        let has_amp = block > 1 && layer.z.is_multiple_of(32 / r#type.bytes());
        let [amp, moves] = [has_amp, layer.grad_w].map(|it| (0..=it.into()).collect());
        let [px, py] = [layer.x, layer.y].map(|it| splits(it / block, target.tiles));
        let axes = vec![
            amp,
            px,
            py,
            (1..=layer.z.min(target.tiles).into()).collect(),
            moves,
        ];
        (
            layer.search(&target).unwrap(),
            axes,
            move |plan: &[u64]| {
                let [amp, px, py, pz, moves] = std::array::from_fn(|it| plan[it] as u32);
                let split = SparseSplit {
                    amp: amp == 1,
                    px,
                    py,
                    pz,
                    r#move: moves == 1,
                };
                let cycles = sparse_fc::checked(&target, &layer, split).ok()?;
                let bytes = sparse_fc_memory(&target, &layer, split);
                (bytes <= limit(&target, layer.memory_proportion)).then(|| vec![cycles, bytes])
            },
        )
    });
}

fn pooling_layer(random: &mut Rng, target: &Target) -> (PoolShape, Search) {
    let [input, kernel, stride, padding] =
        [3..14, 1..4, 1..4, 0..2].map(|it| [(); 2].map(|()| random.u32(it.clone())));
    let layer = Pooling {
        op: pick(random, [PoolOp::Max, PoolOp::Average]),
        pass: pick(random, [Pass::Forward, Pass::Backward]),
        r#type: pick(random, [Half, Float]),
        batch: random.u32(1..6),
        channels: random.u32(4..30),
        input_grouping: pick(random, [4, 8, 16]),
        input: &input,
        kernel: &kernel,
        stride: &stride,
        padding: &padding,
    };
    (layer.shape().unwrap(), layer.search(target).unwrap())
}

#[test]
fn pooling_equals_enumeration() {
    check(40, |random, target| {
        let (shape, search) = pooling_layer(random, &target);
        let lanes = 8 / shape.r#type.bytes();
        let vectors = shape
            .input_grouping
            .min(shape.channels)
            .div_ceil(lanes)
            .min(8)
            .min(target.tiles);
        let groups = (1..=vectors).map(|it| (it * lanes).into()).collect();
        let [pb, ph, pw] =
            [shape.batch, shape.field[1], shape.field[2]].map(|it| splits(it, target.tiles));
        (
            search,
            vec![groups, (1..=15).collect(), pb, ph, pw],
            move |plan: &[u64]| {
                let [group, pc, pb, ph, pw] = std::array::from_fn(|it| plan[it] as u32);
                Some(vec![
                    pooling::checked(
                        &target,
                        &shape,
                        PoolSplit {
                            group,
                            pc,
                            pb,
                            pd: 1,
                            ph,
                            pw,
                        },
                    )
                    .ok()?,
                ])
            },
        )
    });
}

#[test]
fn the_shape_of_a_pooling_tile_costs_what_its_work_list_does() {
    let mut random = Rng::with_seed(8);
    for _ in 0..2000 {
        let target = target(&mut random);
        let (shape, _) = pooling_layer(&mut random, &target);
        let [groups, vectors, lines, width] = [5, 9, 20, 20].map(|end| random.u64(1..end));
        let (outputs, workers) = (lines * width, u64::from(target.workers));

        let (mut rows, mut ends) = (Vec::new(), Vec::new());
        for worker in 0..workers {
            let share: Vec<_> =
                (worker * outputs / workers..(worker + 1) * outputs / workers).collect();
            for row in share.chunk_by(|a, b| a / width == b / width) {
                let length = row.len().div_ceil(shape.dilation as usize) as u16 - 1;
                rows.push(vec![length; shape.kernel.iter().product::<u32>() as usize]);
            }
            ends.push(rows.len() as u16);
        }
        let rows: Vec<_> = rows.iter().map(Vec::as_slice).collect();
        let vertex = PoolVertex {
            op: shape.op,
            pass: if shape.op == PoolOp::Max {
                shape.pass
            } else {
                Pass::Forward
            },
            outputs: (outputs / vectors) as u32,
            groups: groups as u32,
            vectors: vectors as u32,
            unpack: UnpackCycles::PLANNING,
        };
        let listed = pool(
            &target,
            &vertex,
            WorkList {
                ends: &ends,
                rows: &rows,
                items: WorkItems::Lengths,
            },
        );
        let tile = PoolTile {
            groups,
            vectors,
            lines,
            width,
        };
        assert_eq!(
            pooling_vertex(&target, &shape, tile),
            listed,
            "{shape:?} {tile:?}"
        );
    }
}

#[test]
fn huge_layers_say_why_nothing_fits() {
    for (problem, fields, expected) in [
        (
            Problem::Matmul,
            "m=4e9 k=4e9 n=4e9 max_serial=4e9",
            "overflows 64 bits",
        ),
        (
            Problem::Matmul,
            "m=1e6 k=1e6 n=1e6 max_serial=8",
            "`matmul_memory` is limited to 383385",
        ),
        (
            Problem::SparseFc,
            "x=4e9 y=4e9 z=4 density=1",
            "offsets must fit 16 bits (",
        ),
        (
            Problem::Pooling,
            "batch=1e9 channels=4 input=8 kernel=1 stride=1",
            "at most 65535 rows",
        ),
    ] {
        let fields = fields.split(' ').filter_map(|field| field.split_once('='));
        let message = problem
            .search(&Target::MK2, fields)
            .unwrap()
            .best()
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn bad_layers_are_explained() {
    for (problem, fields, expected) in [
        (Problem::Matmul, "m=0 k=1 n=1", "`m`: it must be at least 1"),
        (Problem::Matmul, "m=1 k=1", "needs a value for `n: u32`"),
        (Problem::Matmul, "m=1 k=1 n=1 M=2", "given twice"),
        (
            Problem::Matmul,
            "m=1 k=1 n=1 max_serail=2",
            "did you mean `max_serial`?",
        ),
        (
            Problem::Matmul,
            "m=1 k=1 n=1 memory_proportion=nan",
            "from 0 to 1",
        ),
        (
            Problem::SparseFc,
            "x=8 y=8 z=1 density=0",
            "`density`: it must be above 0",
        ),
        (
            Problem::SparseFc,
            "x=8 y=6 z=1 density=1 block=4",
            "must divide `x` and `y`",
        ),
        (
            Problem::SparseFc,
            "x=16 y=16 z=1 density=1 block=16 type=float",
            "need the type `half`",
        ),
        (
            Problem::SparseFc,
            "x=8 y=8 z=1 density=1 partials=half",
            "they must be `float`",
        ),
        (
            Problem::Pooling,
            "batch=1 channels=2 input=4 kernel=2 stride=1",
            "at least 4 of `half`",
        ),
        (
            Problem::Pooling,
            "batch=1 channels=4 input=4 kernel=5 stride=1",
            "larger than the padded",
        ),
        (
            Problem::Pooling,
            "batch=1 channels=4 input=4,4,4 kernel=2,2 stride=1",
            "each dimension",
        ),
        (
            Problem::CtcLoss,
            "batch=1 time=1 label=1 classes=1 type=int",
            "`half` or `float`",
        ),
    ] {
        let fields = fields.split(' ').filter_map(|field| field.split_once('='));
        let message = problem
            .search(&Target::MK2, fields)
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}
