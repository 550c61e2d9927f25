//! The waves that a kernel's registers, LDS and workgroup allow.

use crate::{case, data, parse};
use cyclecast::schedule::{Analysis, Excess, Kernel, Limit, Options, Program, Source};

fn first_kernel(program: &Program, options: &Options) -> Kernel {
    Analysis::new(program, options).unwrap().kernels.remove(0)
}

/// A kernel as it is written by hand, with these figures in its metadata.
fn declared(arch: &str, vgprs: u32, sgprs: u32, lds: u32, threads: u32) -> Kernel {
    let text = format!(
        ".type k,@function\r\nk: ds_read_b32 v1, v0\r\ns_endpgm\r\n.amdgpu_metadata\r\n---\r\namdhsa.kernels:\r
  - .name: 'k'\r
    .args:\r
    - {{ .name: other, .size: 8 }}\r
    - .name: last\r
    .vgpr_count: {vgprs}  # all of them\r
    .sgpr_count: {sgprs}\r
    .group_segment_fixed_size: {lds}\r
    .reqd_workgroup_size : [{}, 2, 1]\r
amdhsa.version: [1, 0]\r\n...\r\n.end_amdgpu_metadata",
        threads / 2
    );
    first_kernel(&parse(&text, arch), &Options::default())
}

#[test]
fn the_limit_is_named_with_what_must_go() {
    let kernel = first_kernel(&parse(&case("occupancy.s"), "gfx942"), &Options::default());
    let occupancy = kernel.occupancy.unwrap();
    assert_eq!(
        (occupancy.waves_per_simd, occupancy.limited_by),
        (3, Limit::Vgprs)
    );
    assert_eq!(
        occupancy.to_gain,
        [Excess {
            resource: Limit::Vgprs,
            at_most: 128,
            remove: 8
        }]
    );
    let residency = kernel.body.prediction.residency;
    assert_eq!(
        (residency.waves_per_simd, residency.waves_from),
        (3, Source::Kernel)
    );
}

#[test]
fn only_whole_workgroups_are_resident() {
    use Limit::*;
    for (kernel, waves, limit, cuts) in [
        (declared("gfx942", 32, 20, 512, 256), 8, WaveSlots, vec![]),
        (
            declared("gfx942", 32, 102, 512, 256),
            7,
            Sgprs,
            vec![(Sgprs, 2)],
        ),
        (
            declared("gfx942", 32, 20, 33_000, 256),
            1,
            Lds,
            vec![(Lds, 232)],
        ),
        (
            declared("gfx950", 32, 20, 33_000, 256),
            4,
            Lds,
            vec![(Lds, 1000)],
        ),
        (
            declared("gfx942", 160, 20, 40_000, 512),
            2,
            Vgprs,
            vec![(Vgprs, 32), (Lds, 7232)],
        ),
        (
            declared("gfx942", 32, 20, 32_768, 64),
            1,
            Lds,
            vec![(Lds, 19_968)],
        ),
        (
            declared("gfx942", 256, 20, 512, 1024),
            0,
            Vgprs,
            vec![(Vgprs, 128)],
        ),
    ] {
        let found = kernel.occupancy.unwrap();
        let excess = Vec::from_iter(found.to_gain.iter().map(|it| (it.resource, it.remove)));
        assert_eq!(
            (found.waves_per_simd, found.limited_by, excess),
            (waves, limit, cuts)
        );
    }
}

#[test]
fn compiled_kernels_have_the_occupancy_that_llvm_states() {
    for name in [
        "clang_gemm_f16.gfx90a.s",
        "clang_gemm_fp8.gfx942.s",
        "triton_attention_f16.gfx942.s",
        "triton_gemm_bf16.gfx942.s",
        "triton_gemm_mxfp8.gfx950.s",
        "triton_softmax.gfx942.s",
    ] {
        let text = data(name);
        let stated = &text.split_once("; Occupancy: ").unwrap().1[..1];
        let kernel = first_kernel(&Program::parse(&text, None).unwrap(), &Options::default());
        assert_eq!(
            kernel.occupancy.unwrap().waves_per_simd.to_string(),
            stated,
            "{name}"
        );
    }
}

#[test]
fn lds_that_is_sized_at_launch_leaves_the_waves_assumed() {
    let text = data("triton_gemm_bf16.gfx942.s");
    let waves = |lds_bytes| {
        let mut options = Options::default();
        options.timing.waves.lds_bytes = lds_bytes;
        let residency = first_kernel(&parse(&text, "gfx942"), &options)
            .body
            .prediction
            .residency;
        (residency.waves_per_simd, residency.waves_from)
    };
    assert_eq!(
        [waves(None), waves(Some(49_152))],
        [(2, Source::Assumed), (1, Source::Kernel)]
    );
}
