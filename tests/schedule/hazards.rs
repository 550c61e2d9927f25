//! Wait states, judged by LLVM's hazard recogniser and by a plain walk of every path.

use crate::{data, parse, pick, sample};
use cyclecast::schedule::{HazardCheck, Hazards, Issue, Observer, Program, Rule, Status};

/// The line and the missing wait states of each hazard.
fn missing(text: &str, arch: &str) -> Vec<(u32, u32)> {
    let check = HazardCheck::new(&parse(text, arch)).unwrap();
    assert_eq!(check.not_understood, []);
    check
        .hazards
        .iter()
        .filter(|hazard| hazard.wait.is_none())
        .map(|hazard| (hazard.line, hazard.missing))
        .collect()
}

const PRODUCT: &str = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0";
const READ: &str = "v_add_f32 v8, v0, v1";

#[test]
fn pairs_need_what_llvm_inserts_unless_a_manual_asks_for_more() {
    let table = data("hazards.tsv");
    let rows: Vec<Vec<_>> = table
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 393);
    let mut stricter = Vec::new();
    for row in rows {
        let (arch, needed, first, second) =
            (row[0], row[3].parse::<u32>().unwrap(), row[4], row[5]);
        let found = missing(&format!("{first}\n{second}"), arch);
        if let [(_, more)] = found[..]
            && more > needed
        {
            stricter.push(format!("{arch} {} {}: {more}", row[1], row[2]));
            continue;
        }
        for given in [0, needed.saturating_sub(1), needed] {
            let text = format!("{first}\n{}{second}", "s_nop 0\n".repeat(given as usize));
            let expected = Vec::from_iter((given < needed).then_some((given + 2, needed - given)));
            assert_eq!(missing(&text, arch), expected, "{row:?}");
        }
    }
    assert_eq!(
        stricter,
        [
            "gfx90a xdl8 valu overwrites C: 11",
            "gfx90a xdl16 valu overwrites C: 19",
            "gfx90a sgemm8 valu overwrites C: 11",
            "gfx90a sgemm16 valu overwrites C: 19",
            "gfx942 sgemm2 overlap C xdl: 2",
            "gfx942 sgemm8 overlap C xdl: 8",
            "gfx942 sgemm16 overlap C xdl: 16",
            "gfx950 dgemm16x16 valu write: 19"
        ]
    );
}

#[test]
fn pairs_beyond_the_table() {
    #[rustfmt::skip]
    let pairs = [
        ("gfx942", "v_cmpx_eq_u32 vcc, v0, v1", "global_load_dword v2, v[4:5], off", 5),
        ("gfx942", "v_cmp_eq_u32 v0, v1", "v_cndmask_b32 v2, v3, v4", 2),
        ("gfx942", "v_add_co_u32 v0, s[2:3], v1, v2", "v_addc_co_u32 v3, vcc, 0, v4, s[2:3]", 2),
        ("gfx942", "v_exp_f32 v0, v1", "v_fmac_f32 v0, v2, v3", 1),
        ("gfx942", "v_exp_f32 v0, v1", "v_rcp_f32 v2, v0", 0),
        ("gfx942", "v_exp_f32 v0, v1", "v_add_f32_e64 v2, -|v0|, abs(v3)", 1),
        ("gfx942", "v_pk_add_f16 v0, v1, v2", "v_mov_b32 v3, v0", 1),
        ("gfx942", "v_pk_add_f16 v0, v1, v2 op_sel_hi:[0,1]", "v_mov_b32 v3, v0", 0),
        ("gfx942", "v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1]", "v_mov_b32 v0, v3", 1),
        ("gfx942", "v_cvt_pk_fp8_f32 v0, v1, v2", "v_mov_b32 v3, v0", 0),
        ("gfx942", "v_dot4_i32_i8 v0, v1, v2, v0", "v_dot4_i32_i8 v0, v1, v2, v0", 0),
        ("gfx942", "v_dot4_i32_i8 v0, v1, v2, v0", "v_dot4_i32_i8 v3, v0, v2, v3", 3),
        ("gfx942", "v_mov_b32 v0, 0", "v_mov_b32 v0, v1 quad_perm:[1,0,3,2]", 2),
        ("gfx942", "buffer_store_dwordx4 v[0:3], v4, s[0:3], s4 offen", "v_mov_b32 v0, 0", 1),
        ("gfx942", "buffer_store_dwordx4 v[0:3], v4, s[0:3], 0 offen", "v_mov_b32 v0, 0", 2),
        ("gfx942", "s_mov_b32 m0, 1", "s_sendmsg sendmsg(MSG_INTERRUPT)", 1),
        ("gfx942", "s_setreg_b32 hwreg(1), s0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2),
        ("gfx942", "s_setreg_b32 hwreg(1), s0", "s_getreg_b32 s1, hwreg(HW_REG_HW_ID)", 0),
        ("gfx942", "s_load_dword s4, s[0:1], 0", "s_load_dword s0, s[2:3], 0", 1),
        ("gfx942", "global_load_dword v0, v[2:3], off", "global_store_dword v[4:5], v6, off", 1),
        ("gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], 0", "v_fma_f64 v[6:7], 1, 1, 1", 2),
        // LLVM 22 wrongly lets another opcode pass. An alias is the same opcode.
        ("gfx942", PRODUCT, "v_mfma_f32_16x16x16_bf16 v[0:3], v[4:5], v[6:7], v[0:3]", 5),
        ("gfx942", PRODUCT, "v_mfma_f32_16x16x16f16 v[0:3], v[4:5], v[6:7], v[0:3]", 0),
    ];
    for (arch, first, second, needed) in pairs {
        let expected = Vec::from_iter((needed > 0).then_some((2, needed)));
        assert_eq!(
            missing(&format!("{first}\n{second}"), arch),
            expected,
            "{first}; {second}"
        );
    }
}

#[test]
fn compiler_output_is_clean_and_lacks_what_llvm_finds_without_its_nops() {
    // The wait states that LLVM's recogniser adds, in order, once the `s_nop`s are gone.
    let kernels: [(&str, &[u32]); 6] = [
        ("clang_gemm_f16.gfx90a.s", &[1, 4, 5]),
        ("clang_gemm_fp8.gfx942.s", &[1, 2, 1, 1, 1, 1, 1, 1]),
        ("triton_attention_f16.gfx942.s", &[10, 10, 1, 4]),
        ("triton_gemm_bf16.gfx942.s", &[1, 1]),
        ("triton_gemm_mxfp8.gfx950.s", &[6]),
        (
            "triton_softmax.gfx942.s",
            &[1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 2, 1, 2, 1],
        ),
    ];
    for (name, expected) in kernels {
        let text = data(name);
        let check = HazardCheck::new(&Program::parse(&text, None).unwrap()).unwrap();
        let rules: Vec<_> = check.hazards.iter().map(|hazard| hazard.rule).collect();
        assert_eq!(
            rules,
            Vec::from_iter(name.starts_with("clang").then_some(Rule::Clause)),
            "{name}"
        );

        let stripped: String = text
            .split_inclusive('\n')
            .filter(|line| !line.contains("s_nop"))
            .collect();
        let found: Vec<_> = missing(&stripped, check.gpu.arch.name())
            .iter()
            .map(|hazard| hazard.1)
            .collect();
        assert_eq!(found, expected, "{name}");
    }
    for name in ["gemm_f16.gfx950.s", "gemm_mxfp4.gfx950.s"] {
        assert_eq!(missing(&sample(name), "gfx950"), []);
    }
    assert_eq!(
        missing(&data("objdump_gemm_mxfp4.gfx950.dis"), "gfx950"),
        []
    );
}

#[test]
fn the_clause_rule_covers_the_whole_clause_unless_xnack_is_off() {
    let loads: String = (10..50)
        .map(|n| format!("global_load_dword v{n}, v[4:5], off\n"))
        .collect();
    let text =
        format!("global_load_dword v0, v[2:3], off\n{loads}global_load_dword v2, v[4:5], off");
    assert_eq!(missing(&text, "gfx942"), [(42, 1)]);
    assert_eq!(missing(&text, "gfx942:xnack-"), []);
    let off_in_file = format!("{text}\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack-\"");
    assert_eq!(missing(&off_in_file, "gfx942"), []);
    assert_eq!(missing(&off_in_file, "gfx942:xnack+"), [(42, 1)]);
}

#[test]
fn the_shortest_path_counts() {
    let skipped = format!("{PRODUCT}\ns_cbranch_scc1 join\ns_nop 7\njoin: {READ}");
    assert_eq!(missing(&skipped, "gfx942"), [(4, 6)]);
    let unreachable = format!("{PRODUCT}\ns_branch out\n{READ}\nout: s_endpgm\n{READ}");
    assert_eq!(missing(&unreachable, "gfx942"), []);
    assert_eq!(
        missing(&sample("missing_nops.s"), "gfx942"),
        [(6, 6), (12, 1)]
    );
}

/// Random code with branches, once its hazards are repaired, is clean along random walks.
#[test]
fn repaired_programs_are_clean_on_every_walk() {
    let code = [
        PRODUCT,
        READ,
        "v_exp_f32 v4, v8",
        "v_cmp_eq_u32 vcc, v4, v8",
        "v_cndmask_b32 v6, v8, v9, vcc",
        "s_nop 1",
        "s_mov_b32 s0, 0",
    ];
    let mut rng = fastrand::Rng::with_seed(3);
    let mut repairs = 0;
    for _ in 0..200 {
        const LINES: usize = 16;
        let targets: Vec<_> = (0..LINES)
            .map(|_| (rng.u8(..4) == 0).then(|| rng.usize(..LINES)))
            .collect();
        let line = |(at, target): (usize, &Option<usize>)| match target {
            Some(target) => format!("l{at}: s_cbranch_scc0 l{target}\n"),
            None => format!("l{at}: {}\n", pick(&mut rng, &code)),
        };
        let text: String = targets.iter().enumerate().map(line).collect();
        let (program, nop) = (parse(&text, "gfx942"), parse("s_nop 0", "gfx942"));
        let mut added = [0; LINES];
        for (line, states) in missing(&text, "gfx942") {
            added[line as usize - 1] += states;
            repairs += 1;
        }
        let (mut observer, mut at) = (Hazards::new(program.gpu()), 0);
        for _ in 0..100 {
            let Some(next) = program.instructions().get(at) else {
                break;
            };
            for _ in 0..added[at] {
                observer.issue(&nop.instructions()[0]);
            }
            assert_eq!(observer.issue(next).nops, 0, "line {} of\n{text}", at + 1);
            at = targets[at].filter(|_| rng.bool()).unwrap_or(at + 1);
        }
    }
    assert!(repairs > 300);
}

/// The check looks back only as far as it must. The observer always looks back all the way.
#[test]
fn straight_code_lacks_what_the_observer_adds() {
    let code = [
        PRODUCT,
        READ,
        "v_mfma_f32_32x32x4f16 a[0:31], v[8:9], v[6:7], a[32:63]",
        "v_mfma_f64_16x16x4f64 v[16:23], v[8:9], v[6:7], v[16:23]",
        "v_mfma_f32_4x4x1f32 v[0:3], v8, v9, v[0:3]",
        "v_fma_f64 v[24:25], v[16:17], 1, 1",
        "v_accvgpr_write_b32 a40, v4",
        "v_accvgpr_read_b32 v9, a3",
        "v_exp_f32 v4, v8",
        "v_dot2_f32_f16 v6, v4, v5, v6",
        "v_pk_mul_f32 v[8:9], v[4:5], v[6:7]",
        "v_cvt_f16_f32_sdwa v8, v4 dst_sel:WORD_1",
        "v_mov_b32 v5, v8 row_shr:1",
        "v_cmpx_eq_u32 vcc, v4, v8",
        "v_cndmask_b32 v6, v8, v9, vcc",
        "v_readfirstlane_b32 s4, v9",
        "v_mov_b32 v7, src_execz",
        "global_store_dwordx4 v24, v[4:7], s[4:5]",
        "ds_read_b32 v8, v9",
        "s_mov_b32 m0, 0",
        "global_load_lds_dword v8, s[6:7]",
        "s_setreg_b32 hwreg(HW_REG_MODE), s0",
        "s_getreg_b32 s1, hwreg(HW_REG_MODE)",
        "s_nop 2",
    ];
    let mut rng = fastrand::Rng::with_seed(5);
    for arch in ["gfx90a:xnack-", "gfx942:xnack-", "gfx950:xnack-"] {
        let lines = Vec::from_iter((0..3000).map(|_| pick(&mut rng, &code)));
        let text = lines.join("\n");
        let program = parse(&text, arch);
        let check = HazardCheck::new(&program).unwrap();
        let all = check.hazards.iter().chain(&check.implied);
        let mut lacking = vec![0; lines.len()];
        for hazard in all {
            let most = &mut lacking[hazard.line as usize - 1];
            *most = (hazard.needed - hazard.given).max(*most);
        }
        let mut observer = Hazards::new(program.gpu());
        for (instruction, lacking) in program.instructions().iter().zip(lacking) {
            assert_eq!(
                observer.peek(instruction).nops,
                lacking,
                "{arch}, line {}",
                instruction.line
            );
            observer.observe(&Issue {
                instruction,
                status: Status::default(),
                nops: 0,
            });
        }
    }
}

#[test]
fn a_call_returns_to_where_it_came_from() {
    let call = "s_call_b64 s[30:31], f";
    let text = format!(
        "{PRODUCT}\n{call}\n{READ}\ns_nop 15\n{call}\n{READ}\ns_endpgm\nf: s_setpc_b64 s[30:31]"
    );
    assert_eq!(missing(&text, "gfx942"), [(3, 5)]);
}

#[test]
fn an_address_is_followed_from_where_it_is_taken_to_its_calls() {
    let take = |name| {
        format!(
            "s_getpc_b64 s[8:9]\ns_add_i32 s2, {name}, 4\ns_add_u32 s8, s8, s2\ns_addc_u32 s9, s9, 0"
        )
    };
    let (quiet, reads) = (take("quiet"), take("reads"));
    let text = |choice: &str| {
        format!(
            "{quiet}\ns_cbranch_scc1 chosen\n{choice}\nchosen: s_mov_b64 s[4:5], s[8:9]
            {PRODUCT}\ns_swappc_b64 s[6:7], s[4:5]\ns_endpgm
            quiet: s_setpc_b64 s[6:7]\nreads: {READ}\ns_setpc_b64 s[6:7]"
        )
    };
    assert_eq!(missing(&text(&reads), "gfx942"), [(15, 6)]);
    assert_eq!(missing(&text(&quiet), "gfx942"), []);
}

#[test]
fn recursion_and_very_many_calls_end() {
    let recursive = format!(
        "f: {READ}\ns_cbranch_scc1 out\n{PRODUCT}\ns_call_b64 s[30:31], f\nout: s_setpc_b64 s[30:31]"
    );
    assert_eq!(missing(&recursive, "gfx942"), [(1, 6)]);
    let (calls, body) = (
        "s_call_b64 s[30:31], f\n".repeat(1000),
        "s_nop 0\n".repeat(1000),
    );
    let text = format!("{calls}{READ}\ns_endpgm\nf: {body}{PRODUCT}\ns_setpc_b64 s[30:31]");
    assert_eq!(missing(&text, "gfx942"), [(1001, 6)]);
}

#[test]
fn opcodes_that_are_not_understood_are_counted() {
    let text = "v_made_up v0, v1\ns_nop 0\nv_made_up v2\nv_mfma_f32_16x16x32_f16 a[0:3], v[0:3], v[4:7], 0";
    let check = HazardCheck::new(&parse(text, "gfx942")).unwrap();
    let unknown: Vec<_> = check
        .not_understood
        .iter()
        .map(|entry| (entry.count, entry.line))
        .collect();
    assert_eq!(unknown, [(2, 1), (1, 4)]);
    assert!(
        check
            .report()
            .to_string()
            .contains("Instructions not understood: 3.")
    );
}
