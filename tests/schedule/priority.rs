//! The priority scheduler, judged by the hazard check and against taking turns.

use crate::{parse, pick};
use cyclecast::schedule::{
    Arch, Error, Hardware, HazardCheck, Hazards, Instruction, Memory, Observer, Run, Scheduler,
    Weights,
};

/// Random code on registers that no other stream uses.
fn stream(rng: &mut fastrand::Rng, index: usize) -> String {
    let products = [
        "v_mfma_f32_16x16x16f16 v[@:@+3], v[@+4:@+5], v[@+6:@+7], v[@:@+3]",
        "v_mfma_f32_32x32x8f16 a[@:@+15], v[@+4:@+5], v[@+6:@+7], a[@:@+15]",
    ];
    let others = [
        "v_add_f32 v[@+8], v[@+9], v[@+10]",
        "v_mul_f32 v[@+9], v[@+8], v[@+10]",
        "v_mov_b32 v[@+4], v[@]",
        "v_exp_f32 v[@+10], v[@+11]",
        "v_pk_mul_f32 v[@+12:@+13], v[@+12:@+13], v[@+8:@+9]",
        "v_readfirstlane_b32 s[@], v[@+8]",
        "s_add_u32 s[@+1], s[@+1], 1",
        "ds_read_b64 v[@+6:@+7], v[@+14]",
        "global_load_dword v[@+11], v[@+14:@+15], off",
        "global_load_dword v[@+14], v[@+12:@+13], off",
    ];
    let share = rng.u8(..40);
    let lines = (0..rng.usize(10..40)).map(|_| {
        if rng.u8(..100) < share {
            pick(rng, &products)
        } else {
            pick(rng, &others)
        }
    });
    lines
        .collect::<Vec<_>>()
        .join("\n")
        .replace('@', &(16 * index).to_string())
}

fn take_turns<'a>(streams: &[&[Instruction<'a>]]) -> Vec<Instruction<'a>> {
    let longest = streams.iter().map(|stream| stream.len()).max().unwrap();
    (0..longest)
        .flat_map(|at| {
            streams
                .iter()
                .filter_map(move |stream| stream.get(at).copied())
        })
        .collect()
}

/// Merges random streams, and checks their order and hazards. Gives the slots lost to stalls, nops
/// and waits under `idle`'s observers: by the merges, and by taking turns.
fn losses<O: Observer>(weights: Weights, idle: impl Fn(Arch) -> O) -> (u64, u64) {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut ours, mut turns) = (0, 0);
    for arch in Arch::ALL.repeat(25) {
        let texts: Vec<_> = (0..rng.usize(2..5))
            .map(|index| stream(&mut rng, index))
            .collect();
        let programs: Vec<_> = texts.iter().map(|text| parse(text, arch.name())).collect();
        let streams: Vec<_> = programs
            .iter()
            .map(|program| program.instructions())
            .collect();
        let merged = Scheduler {
            gpu: arch.into(),
            weights,
        }
        .merge_with(&streams, idle(arch))
        .unwrap();

        for (index, stream) in streams.iter().enumerate() {
            let own_steps = merged.steps.iter().filter(|step| step.stream == index);
            assert!(own_steps.map(|step| &step.instruction).eq(*stream));
        }
        let text = merged.to_string();
        let result = parse(&text, arch.name());
        // The random streams never wait for their loads.
        let hazards = HazardCheck::new(&result).unwrap().hazards;
        assert!(hazards.iter().all(|hazard| hazard.wait.is_some()), "{text}");

        let loss = |code: &[Instruction]| {
            let run = Run::new(code, &mut (idle(arch), Hazards::new(arch.into())));
            run.slots + run.wait - merged.steps.len() as u64
        };
        ours += loss(result.instructions());
        turns += loss(&take_turns(&streams));
    }
    (ours, turns)
}

#[test]
fn merges_keep_order_have_no_hazard_and_beat_taking_turns() {
    let own = Weights {
        scalar: 0.0,
        vector: 0.0,
        nop: 1000.0,
        ..Weights::SIMPLE
    };
    for weights in [Weights::SIMPLE, Weights::STREAM_K, own] {
        let issue_only = losses(weights, Hardware::new);
        let with_memory = losses(weights, |arch| {
            (Hardware::new(arch), Memory::new(weights.memory))
        });
        for (ours, turns) in [issue_only, with_memory] {
            assert!(ours < turns, "{ours} against {turns} with {weights:?}");
        }
    }
}

#[test]
fn streams_that_depend_on_each_other_are_refused() {
    let merge = |first: &str, second: &str| {
        let programs = [first, second].map(|text| parse(text, "gfx942"));
        let scheduler = Scheduler {
            gpu: Arch::Gfx942.into(),
            weights: Weights::SIMPLE,
        };
        scheduler
            .merge(&programs.each_ref().map(|program| program.instructions()))
            .map(drop)
    };
    for (first, second) in [
        ("v_mov_b32 v0, 0", "v_mov_b32 v1, v0"),
        ("v_mov_b32 v1, v0", "v_mov_b32 v0, 0"),
        ("v_mov_b32 v0, 0", "s_and_saveexec_b64 s[0:1], vcc"),
        (
            "s_add_u32 s0, s0, 1\ns_addc_u32 s1, s1, 0",
            "s_add_u32 s2, s2, 1",
        ),
        ("v_nop", "top: s_branch top"),
        ("v_nop", "v_made_up v0"),
    ] {
        assert!(
            matches!(
                merge(first, second),
                Err(Error::NotIndependent { stream: 1, .. })
            ),
            "{second}"
        );
    }
    assert_eq!(merge("s_add_u32 s0, s4, 1", "s_add_u32 s1, s4, 1"), Ok(()));
}
