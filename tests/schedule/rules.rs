//! The rows of the MI200, MI300 and CDNA4 manuals' tables of wait states.

use crate::parse;
use cyclecast::schedule::{HazardCheck, Rule, Severity};

const ARCHES: [&str; 3] = ["gfx90a", "gfx942", "gfx950"];

/// The wait states that a pair needs. It is an error with none of them, and with all but one.
fn needed(arch: &str, first: &str, second: &str) -> u32 {
    let errors = |given: u32| {
        let text = format!("{first}\n{}{second}", "s_nop 0\n".repeat(given as usize));
        let check = HazardCheck::new(&parse(&text, arch)).unwrap();
        assert_eq!(check.not_understood, [], "{text}");
        let hazards = check.hazards.iter();
        let errors = hazards.filter(|hazard| hazard.severity == Severity::Error);
        errors.map(|hazard| hazard.missing).sum::<u32>()
    };
    let needed = errors(0);
    if needed > 0 {
        assert_eq!(
            [errors(needed - 1), errors(needed)],
            [1, 0],
            "{arch}: {first}; {second}"
        );
    }
    needed
}

#[test]
fn general_rows() {
    let (compare, compare_exec) = ("v_cmp_eq_u32 vcc, v0, v1", "v_cmpx_eq_u32 vcc, v0, v1");
    let (read_lane, write) = ("v_readlane_b32 s4, v0, 0", "v_mov_b32 v0, 0");
    let (set_mode, get_mode) = (
        "s_setreg_b32 hwreg(HW_REG_MODE), s0",
        "s_getreg_b32 s1, hwreg(1)",
    );
    let (m0, dpp) = ("s_mov_b32 m0, 0", "v_mov_b32 v1, v0 row_shr:1");
    let dot = "v_dot2_f32_f16 v0, v1, v2, v0";
    let product = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0";
    #[rustfmt::skip]
    let rows = [
        (set_mode, get_mode, [2, 2, 2]),
        (set_mode, set_mode, [2, 2, 2]),
        ("s_setvskip s0, 0", get_mode, [2, 2, 2]),
        ("s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0", "ds_write_b32 v0, v1", [2, 2, 2]),
        ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 23), s0", write, [0, 0, 0]),
        ("s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0", "s_rfe_b64 s[0:1]", [1, 1, 1]),
        (compare, "v_mov_b32 v2, vccz", [5, 5, 5]),
        (compare_exec, "v_mov_b32 v2, src_execz", [5, 5, 5]),
        (read_lane, "v_writelane_b32 v1, 0, s4", [4, 4, 4]),
        (compare, "v_div_fmas_f32 v2, v3, v4, v5", [4, 4, 4]),
        ("flat_store_dwordx3 v[8:9], v[0:2]", write, [1, 2, 2]),
        ("scratch_store_dwordx4 off, v[0:3], s0", write, [1, 2, 2]),
        ("global_atomic_cmpswap_x2 v[8:9], v[0:3], off", write, [1, 2, 2]),
        ("buffer_store_format_xyz v[0:2], v8, s[0:3], 0 offen", write, [1, 2, 2]),
        ("buffer_store_dwordx4 v[0:3], v8, s[0:3], s4 offen", write, [0, 1, 1]),
        ("global_store_dwordx2 v[8:9], v[0:1], off", write, [0, 0, 0]),
        (read_lane, "buffer_load_dword v1, v2, s[0:3], s4 offen", [5, 5, 5]),
        (m0, "s_sendmsg sendmsg(MSG_INTERRUPT)", [1, 1, 1]),
        (m0, "ds_gws_init v0 gds", [1, 1, 1]),
        (m0, "ds_read_addtid_b32 v0", [1, 1, 1]),
        (m0, "buffer_store_lds_dword s[0:3], 0 lds", [1, 1, 1]),
        (m0, "global_load_lds_dword v[0:1], off", [1, 1, 1]),
        (m0, "s_movrels_b32 s0, s1", [1, 1, 1]),
        (write, dpp, [2, 2, 2]),
        (compare_exec, dpp, [5, 5, 5]),
        (read_lane, "v_mov_b32 v1, s4", [0, 2, 2]),
        (compare, "v_addc_co_u32 v2, vcc, 0, v2, vcc", [0, 0, 0]),
        (compare_exec, "v_mov_b32 v2, exec_lo", [0, 2, 2]),
        (compare_exec, "v_readfirstlane_b32 s0, v2", [0, 4, 4]),
        (compare_exec, "v_mov_b32 v2, v3", [0, 0, 0]),
        (write, read_lane, [0, 1, 1]),
        ("v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_1", "v_mov_b32 v2, v0", [0, 1, 1]),
        ("v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]", "v_mov_b32 v2, v0", [0, 1, 1]),
        ("v_sqrt_f32 v0, v1", "v_mov_b32 v2, v0", [0, 1, 1]),
        (write, product, [2, 2, 2]),
        (compare_exec, product, [4, 4, 4]),
        (dot, dot, [0, 0, 0]),
        (dot, "v_dot2_f32_f16 v3, v0, v2, v3", [3, 3, 3]),
        (dot, write, [3, 3, 3]),
        (dot, product, [3, 3, 3]),
    ];
    for (first, second, expected) in rows {
        let found = ARCHES.map(|arch| needed(arch, first, second));
        assert_eq!(found, expected, "{first}; {second}");
    }
    let hidden = format!("{write}\nv_mfma_f64_4x4x4f64 a[0:1], v[2:3], v[4:5], 0");
    assert_eq!(needed("gfx90a", &hidden, "ds_write_b32 v1, v0"), 1);
    let swap = "v_permlane16_swap_b32 v0, v1";
    for (first, expected) in [(write, 2), (swap, 2), (compare_exec, 4)] {
        assert_eq!(needed("gfx950", first, swap), expected);
    }
}

#[test]
fn matrix_rows() {
    // Each opcode with the registers of its result and of a factor.
    let (xdl2, xdl16) = (("f32_4x4x4f16", 4, 2), ("f32_32x32x4f16", 32, 2));
    let (xdl, xdl8) = (("f32_16x16x16f16", 4, 2), ("f32_16x16x4f16", 16, 2));
    let (sgemm2, sgemm8) = (("f32_4x4x1f32", 4, 1), ("f32_16x16x4f32", 4, 1));
    let (dgemm4, dgemm) = (("f64_4x4x4f64", 2, 2), ("f64_16x16x4f64", 8, 2));
    let product = |(name, size, factor): (&str, u32, u32), result: u32, a: u32, c: u32| {
        let [result, c] = [result, c].map(|first| format!("v[{first}:{first}+{size}-1]"));
        format!("v_mfma_{name} {result}, v[{a}:{a}+{factor}-1], v[202:201+{factor}], {c}")
    };
    // The same C; an overlapping C of XDL, f32 and f64; A; VALU read and write; memory; its C.
    #[rustfmt::skip]
    let rows = [
        ("gfx90a", xdl2, [0, 2, 2, 3, 5, 5, 5, 5, 1]),
        ("gfx90a", xdl8, [0, 8, 8, 9, 11, 11, 11, 11, 11]),
        ("gfx90a", sgemm8, [0, 8, 8, 9, 11, 11, 11, 11, 11]),
        ("gfx90a", xdl16, [0, 16, 16, 17, 19, 19, 19, 19, 19]),
        ("gfx90a", dgemm4, [4, 0, 0, 4, 6, 6, 6, 9, 0]),
        ("gfx90a", dgemm, [0, 0, 0, 9, 11, 11, 11, 18, 0]),
        ("gfx942", xdl2, [2, 3, 3, 3, 5, 5, 5, 5, 1]),
        ("gfx942", xdl, [0, 5, 5, 5, 7, 7, 7, 7, 3]),
        ("gfx942", xdl8, [0, 9, 9, 9, 11, 11, 11, 11, 7]),
        ("gfx942", xdl16, [0, 17, 17, 17, 19, 19, 19, 19, 15]),
        ("gfx942", sgemm2, [2, 2, 2, 2, 4, 4, 4, 4, 0]),
        ("gfx942", sgemm8, [0, 8, 8, 8, 10, 10, 10, 10, 0]),
        ("gfx942", dgemm4, [4, 0, 4, 4, 6, 6, 6, 9, 0]),
        ("gfx942", dgemm, [0, 0, 9, 9, 11, 11, 11, 18, 0]),
        ("gfx950", xdl2, [2, 4, 3, 3, 5, 5, 5, 5, 1]),
        ("gfx950", xdl, [0, 6, 6, 6, 8, 8, 8, 8, 3]),
        ("gfx950", xdl8, [0, 10, 10, 10, 12, 12, 12, 12, 7]),
        ("gfx950", xdl16, [0, 18, 18, 18, 20, 20, 20, 20, 15]),
        ("gfx950", sgemm2, [2, 0, 2, 2, 4, 4, 4, 4, 0]),
        ("gfx950", sgemm8, [0, 0, 8, 8, 10, 10, 10, 10, 0]),
        ("gfx950", dgemm4, [4, 0, 4, 4, 6, 6, 6, 9, 0]),
        ("gfx950", dgemm, [0, 0, 17, 17, 19, 19, 19, 18, 0]),
    ];
    for (arch, opcode, expected) in rows {
        let first = product(opcode, 32, 200, 64);
        let seconds = [
            product(opcode, 128, 200, 32),
            product(xdl, 128, 200, 30),
            product(sgemm8, 128, 200, 30),
            product(dgemm, 128, 200, 30),
            product(xdl, 128, 32, 128),
            "v_mov_b32 v0, v32".to_owned(),
            "v_mov_b32 v32, 0".to_owned(),
            "ds_write_b32 v0, v32".to_owned(),
            "v_mov_b32 v64, 0".to_owned(),
        ];
        let found = seconds.map(|second| needed(arch, &first, &second));
        assert_eq!(found, expected, "{arch}: {first}");
    }
    // The same registers are no chain if the passes differ.
    let (first, second) = (product(xdl, 32, 200, 32), product(xdl2, 32, 200, 32));
    assert_eq!(needed("gfx942", &first, &second), 5);
}

#[test]
fn what_no_manual_requires_is_a_warning() {
    let product = "v_mfma_f32_16x16x16f16 v[0:3], v[4:5], v[6:7], v[8:11]";
    let (low, high) = (
        "v_cvt_pk_fp8_f32 v0, v1, v2",
        "v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1]",
    );
    #[rustfmt::skip]
    let rows = [
        ("gfx942", product, "ds_read_b32 v0, v20", Rule::MatrixThenLoad),
        ("gfx942", product, "ds_read_b32 v8, v20", Rule::MatrixThenLoad),
        ("gfx942", "v_mov_b32 v0, 0", "v_mov_b32 v0, v1 row_shr:1", Rule::DppInput),
        ("gfx942", "v_cmpx_eq_u32 vcc, v0, v1", "global_load_dword v2, v[4:5], off", Rule::ExecThenMemory),
        ("gfx942", "v_rcp_f32 v0, v1", "global_load_lds_dword v0, s[0:1]", Rule::VectorThenLdsLoad),
        ("gfx942", "global_store_dwordx4 v[8:9], v[0:3], off", "ds_read_b32 v0, v20", Rule::StoreThenLoad),
        ("gfx942", "v_cvt_f16_f32_sdwa v0, v1 dst_sel:WORD_0", "v_mov_b32 v2, v0", Rule::PackedResult),
        ("gfx942", low, high, Rule::Float8Parts),
        ("gfx90a", "v_cmp_eq_u32 vcc, v0, v1", "v_mov_b32 v2, vcc_lo", Rule::VccAlias),
    ];
    for (arch, first, second, rule) in rows {
        let text = format!("{first}\n{second}");
        let hazards = HazardCheck::new(&parse(&text, arch)).unwrap().hazards;
        let found = Vec::from_iter(hazards.iter().map(|each| (each.rule, each.severity)));
        assert_eq!(found, [(rule, Severity::Warning)], "{text}");
    }
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = include_str!("../../docs/hazards.md");
    for rule in Rule::ALL {
        assert!(
            manual.contains(&format!("`{}`", rule.name())),
            "{}",
            rule.name()
        );
    }
}
