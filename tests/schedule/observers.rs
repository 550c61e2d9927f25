//! The issue rules, rocRoller's observers and the memory queues.

use crate::{data, parse};
use cyclecast::schedule::{
    Cause, CostFunction, Hardware, IssueModel, Memory, MemoryTimes, Observer, Queue, Run, Status,
};
use serde::Deserialize;

const NARROW: &str = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]";
const WIDE: &str = "v_mfma_f32_32x32x16_f16 a[0:15], v[0:3], v[4:7], a[0:15]";
const FP8: &str = "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:15], a[0:3]";
const SCALED: &str =
    "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[4:7], a[0:3], v8, v9 cbsz:4 blgp:4";
const SPARSE: &str = "v_smfmac_f32_32x32x16_f16 a[0:15], v[0:1], v[4:7], v8";
const SGEMM: &str = "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]";
const DGEMM: &str = "v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[0:7]";
const ADD: &str = "v_add_f32 v20, v21, v22";
const PACKED: &str = "v_pk_mul_f32 v[20:21], v[22:23], v[24:25]";
const SCALAR: &str = "s_add_u32 s0, s0, 1";
const LOAD: &str = "ds_read_b32 v30, v31";

fn run(arch: &str, lines: &[&str]) -> Run {
    let text = lines.join("\n");
    let program = parse(&text, arch);
    Run::new(
        program.instructions(),
        &mut Hardware::new(program.gpu().arch),
    )
}

#[test]
fn each_rule_gives_its_gap_and_cause() {
    use Cause::*;
    #[rustfmt::skip]
    let rules = [
        ("gfx942", NARROW, NARROW, 4, Some(MatrixBusy)),
        ("gfx90a", NARROW, NARROW, 8, Some(MatrixBusy)),
        ("gfx950", NARROW, WIDE, 5, Some(MatrixBusy)),
        ("gfx950", WIDE, NARROW, 9, Some(MatrixBusy)),
        ("gfx950", FP8, FP8, 8, Some(MatrixBusy)),
        ("gfx950", SCALED, SCALED, 5, Some(MatrixBusy)),
        ("gfx950", WIDE, SCALAR, 1, None),
        ("gfx950", SCALED, SCALAR, 2, Some(ScaleLoad)),
        ("gfx950", NARROW, LOAD, 1, None),
        ("gfx950", WIDE, LOAD, 2, Some(MatrixOperands)),
        ("gfx942", NARROW, ADD, 1, None),
        ("gfx942", SPARSE, ADD, 2, Some(MatrixOperands)),
        ("gfx950", FP8, ADD, 3, Some(MatrixOperands)),
        ("gfx942", NARROW, PACKED, 6, Some(SharedUnit)),
        ("gfx950", WIDE, "v_dot2_f32_f16 v20, v21, v22, v23", 11, Some(SharedUnit)),
        ("gfx942", SGEMM, ADD, 10, Some(SharedUnit)),
        ("gfx90a", SGEMM, ADD, 1, None),
        ("gfx950", DGEMM, ADD, 18, Some(SharedUnit)),
        ("gfx950", ADD, LOAD, 3, Some(VectorToMemory)),
        ("gfx950", "v_exp_f32 v1, v2", ADD, 2, Some(Transcendental)),
        ("gfx950", "v_permlane32_swap_b32 v1, v2", ADD, 2, Some(LaneSwap)),
        ("gfx950", "ds_write_b128 v0, v[4:7]", SCALAR, 5, Some(LdsData)),
        ("gfx950", "v_readfirstlane_b32 s4, v0", SCALAR, 5, Some(VectorToScalar)),
        ("gfx950", SCALAR, "s_cbranch_scc1 out", 2, Some(BranchCondition)),
        ("gfx950", "s_nop 6", ADD, 7, None),
    ];
    for (arch, first, second, gap, cause) in rules {
        let issued = run(arch, &[first, second]).instructions[1];
        assert_eq!(
            (issued.slot, issued.status.cause),
            (gap, cause),
            "{arch}: {first}; {second}"
        );
        assert_eq!(issued.status.blame, cause.map(|_| 1));
    }
}

#[test]
fn a_scaled_mfma_is_late_only_in_an_idle_pipe() {
    let slots: Vec<_> = run("gfx950", &[SCALED; 4])
        .instructions
        .iter()
        .map(|issued| issued.slot)
        .collect();
    assert_eq!(slots, [0, 5, 9, 13]);
}

#[test]
fn a_rule_can_be_switched_off() {
    let text = [ADD, LOAD].join("\n");
    let program = parse(&text, "gfx950");
    let mut observer = Hardware::new(program.gpu().arch).without(Cause::VectorToMemory);
    assert_eq!(Run::new(program.instructions(), &mut observer).stall, 0);
}

#[test]
fn rocroller_observers_give_rocrollers_stalls() {
    #[derive(Deserialize)]
    struct Case {
        name: String,
        arch: String,
        asm: Vec<String>,
        mfma: Expected,
        coexec: Expected,
    }
    #[derive(Deserialize)]
    struct Expected {
        stall: Vec<u32>,
        reused: Vec<u8>,
    }
    let files = ["opcodes.jsonl", "random.jsonl", "kernels.jsonl"]
        .map(data)
        .concat();
    let cases: Vec<Case> = files
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(cases.len(), 314);
    for case in cases {
        let text = case.asm.join("\n").replace("? ", "");
        let program = parse(&text, &case.arch);
        assert_eq!(program.unknown_opcodes(), []);
        for (model, expected) in [
            (IssueModel::RocrollerMfma, &case.mfma),
            (IssueModel::RocrollerCoexec, &case.coexec),
        ] {
            let mut observer = model.observer(program.gpu().arch);
            let statuses = program
                .instructions()
                .iter()
                .zip(&case.asm)
                .map(|(next, line)| match line.starts_with('?') {
                    true => observer.peek(next),
                    false => observer.issue(next).status,
                });
            let (stall, reused): (Vec<_>, Vec<_>) =
                statuses.map(|status| (status.stall, status.reused)).unzip();
            assert_eq!(stall, expected.stall, "{} under {model}", case.name);
            // rocRoller's coexec observer always says 0. Ours counts as its other observer does.
            assert_eq!(reused, case.mfma.reused, "{} under {model}", case.name);
        }
    }
}

#[test]
fn rocrollers_cost_function_chooses_its_observer() {
    assert_eq!(
        IssueModel::of_rocroller(CostFunction::LinearWeightedSimpleStreamK),
        IssueModel::RocrollerCoexec
    );
    assert_eq!(
        IssueModel::of_rocroller(CostFunction::LinearWeighted),
        IssueModel::RocrollerMfma
    );
}

#[test]
fn statuses_merge_field_by_field() {
    let short = Status {
        nops: 3,
        reused: 2,
        ..Status::stalled(1, Cause::LdsData, 7)
    };
    let long = Status {
        wait: 9,
        ..Status::stalled(4, Cause::MatrixBusy, 2)
    };
    let merged = Status {
        nops: 3,
        reused: 2,
        ..long
    };
    assert_eq!((short.merge(long), long.merge(short)), (merged, merged));
}

/// The waits of each line, with VMEM at 100 slots for two requests and LDS at 10.
fn waits(lines: &[&str]) -> Vec<u32> {
    let memory = MemoryTimes {
        vmem: Queue {
            slots: 100,
            depth: 2,
        },
        lds: Queue {
            slots: 10,
            depth: 15,
        },
    };
    let text = lines.join("\n");
    let program = parse(&text, "gfx942");
    let run = Run::new(program.instructions(), &mut Memory::new(memory));
    assert_eq!(run.slots, lines.len() as u64, "waits are no issue slots");
    run.instructions
        .iter()
        .map(|issued| issued.status.wait)
        .collect()
}

#[test]
fn waits_follow_the_counters_and_the_queues() {
    let global = "global_load_dword v0, v[2:3], off";
    assert_eq!(
        waits(&[global, global, "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"]),
        [0, 0, 98, 0]
    );
    assert_eq!(waits(&[global, global, global]), [0, 0, 98]);
    assert_eq!(
        waits(&[global, LOAD, "s_waitcnt lgkmcnt(0)", "s_waitcnt 0"]),
        [0, 0, 9, 88]
    );
    assert_eq!(
        waits(&[global, LOAD, "s_waitcnt expcnt(0) & vmcnt(17), lgkmcnt(1)"]),
        [0, 0, 0]
    );
    assert_eq!(waits(&[global, LOAD, "s_waitcnt 0xc07f"]), [0, 0, 9]);
}
