//! Predicted time: the rules of the simulation, and what it says of a loop.

use crate::{case, parse, pick};
use cyclecast::schedule::{
    Analysis, Class, Hardware, Instruction, Issue, Kernel, Linear, Location, Measure, Observer,
    Options, Prediction, Resource, Role, Status, Timing, Trips, WaveOptions,
};

const PRODUCT: &str = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]\n";
const ADD: &str = "v_add_f32 v4, v5, v6\n";
const LOAD: &str = "global_load_dwordx4 v[8:11], v[6:7], off\n";
const READ: &str = "ds_read_b64 v[12:13], v0\n";

fn timing(waves: u32, workgroup: u32, stagger: u8) -> Timing {
    let waves = WaveOptions {
        per_simd: Some(waves),
        per_workgroup: Some(workgroup),
        stagger: Some(stagger),
        lds_bytes: None,
    };
    Timing {
        waves,
        ..Timing::default()
    }
}

fn kernel(text: &str, timing: Timing) -> Kernel {
    let options = Options {
        timing,
        ..Options::default()
    };
    Analysis::new(&parse(text, "gfx942"), &options)
        .unwrap()
        .kernels
        .remove(0)
}

fn iteration(body: &str, timing: Timing) -> Prediction {
    let mut kernel = kernel(&format!("top: {body}s_cbranch_scc1 top"), timing);
    kernel.body.loops.remove(0).body.prediction
}

fn at(line: u32, position: usize) -> Location {
    Location { line, position }
}

fn time_and_bound(body: &str, timing: Timing) -> (f64, Resource) {
    let prediction = iteration(body, timing);
    (prediction.predicted_slots.round(), prediction.bound)
}

#[test]
fn waves_share_each_unit() {
    let three = timing(3, 4, 0);
    let scalar = "s_mov_b32 s0, 0\n";
    let stores = "ds_write_b64 v0, v[2:3]\n".repeat(10);
    for (body, slots, bound) in [
        (PRODUCT.repeat(10), 3 * 40, Resource::Matrix),
        (ADD.repeat(40), 3 * 40, Resource::Vector),
        ("v_exp_f32 v4, v5\n".repeat(10), 3 * 40, Resource::Vector),
        (scalar.repeat(40), 3 * 40, Resource::Scalar),
        (READ.repeat(10), 12 * 10, Resource::LdsBandwidth),
        (stores, 12 * 15, Resource::LdsBandwidth),
        (
            LOAD.repeat(9),
            12 * 9 * 1024 / (4 * 36),
            Resource::MemoryBandwidth,
        ),
        ("s_nop 7\n".repeat(5), 45, Resource::Issue),
    ] {
        let (time, found) = time_and_bound(&body, three);
        assert!(
            (time / f64::from(slots) - 1.0).abs() < 0.01,
            "{time}: {body}"
        );
        assert_eq!(found, bound, "{body}");
    }
}

#[test]
fn more_waves_hide_latency_until_a_unit_is_full() {
    let body = format!("{LOAD}s_waitcnt vmcnt(0)\n{}", PRODUCT.repeat(20));
    let one = iteration(&body, timing(1, 4, 0));
    assert_eq!(
        (one.bound, one.lower_bound_slots),
        (Resource::MemoryLatency, 84.0)
    );
    let range = one.range.unwrap();
    assert!(range.fast_memory_slots + 80.0 < one.predicted_slots);
    assert!(range.slow_memory_slots - 100.0 > one.predicted_slots);
    assert_eq!(
        time_and_bound(&body, timing(4, 4, 0)),
        (320.0, Resource::Matrix)
    );
}

/// One wave of a SIMD multiplies while the other reads, if they run a barrier apart.
fn ping_pong() -> String {
    let reads = format!("{READ}s_waitcnt lgkmcnt(0)\n").repeat(6);
    format!("{reads}s_barrier\n{}s_barrier\n", PRODUCT.repeat(32))
}

#[test]
fn a_stagger_overlaps_the_halves_of_a_workgroup() {
    let apart = iteration(&ping_pong(), timing(2, 8, 1));
    assert_eq!(
        (apart.predicted_slots, apart.bound),
        (256.0, Resource::Matrix)
    );
    let in_step = iteration(&ping_pong(), timing(2, 8, 0));
    assert!(in_step.predicted_slots > 340.0);
    let gap = in_step.idle_gaps[0];
    assert_eq!((gap.before.line, gap.cause), (14, Resource::LdsLatency));
}

#[test]
fn a_branch_over_a_barrier_shows_a_stagger_until_the_next() {
    let skip = |label| format!("s_cbranch_execz {label}\ns_barrier\n{label}:\n");
    let round = |label| format!("{label}: {}s_cbranch_scc1 {label}\n", ping_pong());
    let text = [skip("a"), round("first"), skip("b"), round("second")].concat();
    let waves = |text: &str| {
        let loops = kernel(text, Timing::default()).body.loops.into_iter();
        let all = loops.map(|inner| inner.body.prediction.residency);
        Vec::from_iter(all.map(|it| (it.waves_per_simd, it.workgroup_waves, it.stagger)))
    };
    assert_eq!(waves(&text), [(2, 8, 1), (2, 8, 0)]);
    let uniform = skip("a").replace("execz", "scc0") + &round("only");
    assert_eq!(waves(&uniform), [(1, 4, 0)]);
}

#[test]
fn a_wait_names_its_load_and_the_other_load_has_slack() {
    let steps = kernel(&case("which-load.s"), Timing::default())
        .body
        .prediction
        .steps;
    assert_eq!(
        steps[2].role,
        Role::Wait {
            waits_for: Some(at(2, 0))
        }
    );
    assert_eq!(
        steps[0].role,
        Role::Request {
            waited_at: at(4, 2),
            slack: 0.0
        }
    );
    assert!(matches!(steps[1].role, Role::Request { slack, .. } if slack > 100.0));
}

#[test]
fn a_wait_may_name_a_load_of_the_iteration_before() {
    let body = format!("s_waitcnt vmcnt(1)\n{ADD}{LOAD}{LOAD}");
    assert_eq!(
        iteration(&body, timing(1, 4, 0)).steps[0].role,
        Role::Wait {
            waits_for: Some(at(3, 2))
        }
    );
}

#[test]
fn a_burst_of_reads_slows_to_the_bandwidth_of_lds() {
    let steps = kernel(&case("lds-burst.s"), Timing::default())
        .body
        .prediction
        .steps;
    let slots = Vec::from_iter(steps.iter().map(|step| step.slots));
    assert_eq!((&slots[..2], &slots[4..12]), (&[1.0; 2][..], &[4.0; 8][..]));
}

#[test]
fn a_taken_branch_is_not_the_vector_units_time() {
    assert_eq!(time_and_bound(ADD, timing(1, 4, 0)).1, Resource::Issue);
}

#[test]
fn a_sleep_costs_its_time() {
    assert_eq!(kernel(&case("sleep.s"), Timing::default()).total.slots, 162);
}

#[test]
fn the_path_goes_through_a_loop_whose_trips_are_given() {
    let text = case("trips-off-the-path.s");
    let options = Options {
        trips: Trips::from_iter([("short", 1000)]),
        ..Options::default()
    };
    let kernel = &Analysis::new(&parse(&text, "gfx942"), &options)
        .unwrap()
        .kernels[0];
    assert_eq!(
        (&*kernel.body.loops[0].label, kernel.total.slots),
        ("short", 5998)
    );
}

#[test]
fn a_total_adds_each_trips_predicted_time() {
    let inner = format!("inner: {LOAD}s_waitcnt vmcnt(0)\ns_cbranch_scc1 inner\n");
    let kernel = kernel(
        &format!("outer: {READ}s_waitcnt lgkmcnt(0)\n{inner}s_cbranch_scc0 outer"),
        timing(1, 1, 0),
    );
    let total = |outer, inner| {
        let trips = Trips::from_iter([("outer", outer), ("inner", inner)]);
        Measure::Predicted.of(kernel.total(&trips).unwrap()) as f64
    };
    let outer = &kernel.body.loops[0].body;
    let times = [outer, &outer.loops[0].body].map(|body| body.prediction.predicted_slots.round());
    assert_eq!(
        [total(3, 1) - total(2, 1), total(1, 3) - total(1, 2)],
        times
    );
}

fn random_code(rng: &mut fastrand::Rng) -> String {
    let lines = [
        PRODUCT,
        PRODUCT,
        ADD,
        ADD,
        LOAD,
        READ,
        "s_mov_b32 s0, 0\n",
        "s_nop 2\n",
        "s_barrier\n",
        "s_waitcnt vmcnt(1)\n",
        "s_waitcnt lgkmcnt(0)\n",
        "s_setprio 2\n",
        "s_setprio 0\n",
    ];
    (0..rng.usize(1..40)).map(|_| pick(rng, &lines)).collect()
}

#[test]
fn the_parts_of_any_prediction_agree() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let (body, waves) = (random_code(&mut rng), rng.u32(1..=4));
        let prediction = iteration(&body, timing(waves, rng.u32(1..=4 * waves), rng.u8(..4)));
        let (time, range) = (prediction.predicted_slots, prediction.range.unwrap());
        let ascending = [
            prediction.lower_bound_slots,
            range.fast_memory_slots,
            time,
            range.slow_memory_slots,
        ];
        assert!(ascending.is_sorted(), "{ascending:?}\n{body}");
        let steps: f64 = prediction.steps.iter().map(|step| step.slots).sum();
        let idle: f64 = prediction.idle_causes.iter().map(|idle| idle.slots).sum();
        for part in [steps, idle + prediction.unit_use.matrix * time] {
            assert!(
                (part / time - 1.0).abs() < 0.1,
                "{part} of {time}, {waves} waves\n{body}"
            );
        }
    }
}

struct PlainWave {
    observer: Hardware,
    next: usize,
    turn: u64,
    priority: u8,
    /// When each of its loads and each of its reads ends.
    ends: [Vec<u64>; 2],
}

/// Goes through every slot and asks every wave, with 32 bytes a clock of memory. Gives the slot
/// in which the last wave ends.
fn plain_pass(code: &[Instruction], count: usize, workgroup: usize) -> u64 {
    let wave = |_| PlainWave {
        observer: Hardware::new(cyclecast::schedule::Arch::Gfx942),
        next: 0,
        turn: 0,
        priority: 0,
        ends: Default::default(),
    };
    let mut waves = Vec::from_iter((0..count).map(wave));
    let (mut matrix_free, mut path_free) = ([0; 4], [0_u64; 2]);
    let ready =
        |wave: &PlainWave| wave.turn + u64::from(wave.observer.peek(&code[wave.next]).stall);
    let issue = |wave: &mut PlainWave, slot: u64| {
        let status = Status {
            stall: (slot - wave.turn) as u32,
            ..Status::default()
        };
        let instruction = &code[wave.next];
        wave.observer.observe(&Issue {
            instruction,
            status,
            nops: 0,
        });
        (wave.turn, wave.next) = (slot + u64::from(instruction.slots()), wave.next + 1);
    };
    for now in 0.. {
        if waves.iter().all(|wave| wave.next == code.len()) {
            break;
        }
        let class = |wave: &PlainWave| {
            code.get(wave.next)
                .filter(|_| ready(wave) <= now)
                .map(Instruction::class)
        };
        for group in waves.chunks_mut(workgroup) {
            if group.iter().all(|wave| class(wave) == Some(Class::Barrier)) {
                group.iter_mut().for_each(|wave| issue(wave, now + 1));
            }
        }
        for wave in &mut waves {
            let (path, cost, backlog, latency) = match class(wave) {
                Some(Class::VectorMemory) => (0, 8, 32, 135),
                Some(Class::Lds) => (1, 1, 10, 13),
                _ => continue,
            };
            let slot = now.max(path_free[path].saturating_sub(backlog));
            path_free[path] = path_free[path].max(now) + cost;
            wave.ends[path].push(path_free[path] - 1 + latency);
            issue(wave, slot);
        }
        let mut order = Vec::from_iter(0..count);
        order.sort_by_key(|&index| std::cmp::Reverse(waves[index].priority));
        let mut taken = [[false; 2]; 4];
        for index in order {
            let (wave, simd) = (&mut waves[index], index % 4);
            let Some(class) = class(wave) else { continue };
            let text = code[wave.next].text;
            let left = |path: usize| wave.ends[path].iter().filter(|&&end| end > now).count();
            let goes = match class {
                Class::Matrix if matrix_free[simd] > now => false,
                Class::Matrix | Class::Vector => !std::mem::replace(&mut taken[simd][0], true),
                Class::Scalar => !std::mem::replace(&mut taken[simd][1], true),
                Class::Wait if text.contains("lgkm") => left(1) == 0,
                Class::Wait => left(0) <= usize::from(text.contains('1')),
                Class::Barrier => false,
                _ => true,
            };
            if goes {
                match class {
                    Class::Matrix => matrix_free[simd] = now + 4,
                    Class::Control => wave.priority = u8::from(text.ends_with('2')),
                    _ => {}
                }
                issue(wave, now);
            }
        }
    }
    waves.iter().map(|wave| wave.turn).max().unwrap()
}

#[test]
fn the_simulation_agrees_with_going_through_every_slot() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let text = random_code(&mut rng) + "s_waitcnt vmcnt(0)\ns_waitcnt lgkmcnt(0)\ns_nop 3";
        let (program, waves) = (parse(&text, "gfx942"), rng.u32(1..=8));
        let workgroup = rng.u32(1..=(4 * waves).min(16));
        let mut timing = timing(waves, workgroup, 0);
        timing.memory.vmem.bytes_per_clock = Some(32);
        let plain = plain_pass(
            program.instructions(),
            4 * waves as usize,
            workgroup as usize,
        );
        let fast = Linear::new(&program, timing).prediction.predicted_slots;
        assert_eq!(
            fast, plain as f64,
            "{waves} waves, {workgroup} in a workgroup\n{text}"
        );
    }
}
