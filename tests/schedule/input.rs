//! The dialects of assembly, and the errors for what cannot be read.

use crate::{data, parse, pick, sample};
use cyclecast::schedule::{Analysis, Arch, Error, HazardCheck, Options, Program, Registers};

fn error(text: &str) -> String {
    let outcome = Program::parse_named("my kernel.s", text, Some(Arch::Gfx942.into()));
    outcome
        .and_then(|program| HazardCheck::new(&program).map(drop))
        .unwrap_err()
        .to_string()
}

/// What each instruction does, whatever its spelling.
fn effects(text: &str) -> Vec<(u32, u32, Vec<Registers>, Vec<Registers>)> {
    let program = parse(text, "gfx942");
    assert_eq!(program.unknown_opcodes(), []);
    let instructions = program.instructions().iter();
    instructions
        .map(|one| {
            (
                one.slots(),
                one.passes(),
                one.reads().collect(),
                one.writes().collect(),
            )
        })
        .collect()
}

/// Each function's name, total and steady loop slots.
fn shape(text: &str, arch: &str) -> Vec<(String, u64, Vec<u64>)> {
    let program = parse(text, arch);
    let kernels = Analysis::new(&program, &Options::default())
        .unwrap()
        .kernels;
    let summary = kernels.iter().map(|kernel| {
        let loops = kernel.body.all_loops().map(|(_, inner)| inner.later.slots);
        (kernel.name.clone(), kernel.total.slots, loops.collect())
    });
    summary.collect()
}

#[test]
fn tensile_style_means_the_same_as_plain_code() {
    let styled = "\u{feff}# a comment\r
        .set late, base + 2 ; set ahead of its parts\r
        .set base, 4\r
        width = 1 << 1 + 1 // shifts bind tighter: 3\r
        .file 1 \"a;b/*c\"\r
        /* two\r
           lines */ first: V_MFMA_F32_16X16X16F16 acc[0:width], v[base+0:base+1], /* B */ v[late:late+1], acc[0:3]\r
        .set base, (base * 0x4 - 010) / 2 | 1\r
        v_accvgpr_write acc7, v[base]\r
        buffer_load_dwordx2 [v0, v1], v[base], s[8:8+3], 0 offen, offset:4 * base\r
        s_nop width - 1";
    let plain = "v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[0:3]
        v_accvgpr_write_b32 a7, v5
        buffer_load_dwordx2 v[0:1], v5, s[8:11], 0 offen offset:20
        s_nop 2";
    assert_eq!(effects(styled), effects(plain));
    let lines: Vec<_> = parse(styled, "gfx942")
        .instructions()
        .iter()
        .map(|one| one.line)
        .collect();
    assert_eq!(lines, [7, 9, 10, 11]);
}

#[test]
fn a_repeated_line_follows_its_symbols() {
    let text = "n = 1\ns_nop n\ns_nop n\n.set n, n + 2\ns_nop n\nn = 0\ns_nop n";
    let slots: Vec<_> = effects(text).iter().map(|effect| effect.0).collect();
    assert_eq!(slots, [2, 2, 4, 1]);
}

#[test]
fn disassembly_times_as_its_source_does() {
    let source = shape(&sample("gemm_mxfp4.gfx950.s"), "gfx950");
    assert_eq!(
        shape(&data("objdump_gemm_mxfp4.gfx950.dis"), "gfx950"),
        source
    );
    assert_eq!(source[0].2.len(), 1);
}

#[test]
fn the_target_comes_from_the_file_or_the_caller() {
    let arch = |text: &str| Program::parse(text, None).map(|program| program.gpu().arch);
    assert_eq!(arch(&data("clang_gemm_f16.gfx90a.s")), Ok(Arch::Gfx90a));
    assert_eq!(arch(&sample("gemm_f16.gfx950.s")), Ok(Arch::Gfx950));
    assert_eq!(
        arch("; .amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\ns_endpgm"),
        Err(Error::NoTarget)
    );
    let stepping = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx941\"\ns_endpgm";
    assert_eq!(arch(stepping), Ok(Arch::Gfx942));
    let other = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\ns_endpgm";
    assert!(matches!(arch(other), Err(Error::UnknownTarget(_))));
    assert_eq!(parse(other, "GFX90A").gpu().arch, Arch::Gfx90a);
}

#[test]
fn a_bundle_gives_the_chosen_devices_code() {
    let part = |name: &str, code: &str| {
        format!(
            "# __CLANG_OFFLOAD_BUNDLE____START__ {name}\n{code}\n# __CLANG_OFFLOAD_BUNDLE____END__ {name}\n"
        )
    };
    let text = part("hip-amdgcn-amd-amdhsa--gfx90a", "s_nop 1")
        + &part("hip-amdgcn-amd-amdhsa--gfx942", "s_nop 2")
        + &part("host-x86_64-unknown-linux-gnu-", "movq %rax, %rbx\n.long 5");
    let program = parse(&text, "gfx942");
    let code: Vec<_> = program
        .instructions()
        .iter()
        .map(|one| (one.line, one.text))
        .collect();
    assert_eq!(code, [(5, "s_nop 2")]);
    assert!(matches!(
        Program::parse(&text, None),
        Err(Error::SeveralTargets(_))
    ));
}

#[test]
fn several_kernels_are_told_apart() {
    let names = |text: &str| {
        shape(text, "gfx942")
            .into_iter()
            .map(|kernel| (kernel.0, kernel.2.len()))
            .collect::<Vec<_>>()
    };
    let one = |name: &str, loops| (name.to_owned(), loops);
    let clang = data("clang_gemm_fp8.gfx942.s");
    assert_eq!(
        names(&clang),
        [one("gemm", 1), one("__clang_ocl_kern_imp_gemm", 1)]
    );
    // Joined files repeat their labels.
    assert_eq!(names(&clang.repeat(2)).len(), 4);
    let bare =
        "a: s_cbranch_scc0 rest\ns_endpgm\nrest: s_endpgm\nb:\n1: s_cbranch_scc0 1b\ns_endpgm";
    assert_eq!(names(bare), [one("a", 0), one("b", 1)]);
    assert_eq!(names("s_nop 0"), [one("listing", 0)]);
}

#[test]
fn long_branches_are_followed() {
    let clang = "s_getpc_b64 s[0:1]\n.Lpost: s_add_u32 s0, s0, (top-.Lpost)&4294967295\ns_addc_u32 s1, s1, (top-.Lpost)>>32";
    let tensile =
        "s_getpc_B64 s[0:1]\ns_add_i32 s2, top, 0x4\ns_add_u32 s0, s0, s2\ns_addc_u32 s1, s1, 0";
    for address in [clang, tensile] {
        let text =
            format!("top: v_nop\ns_cbranch_scc1 out\n{address}\ns_setpc_b64 s[0:1]\nout: s_endpgm");
        assert_eq!(shape(&text, "gfx942")[0].2.len(), 1, "{address}");
    }
}

#[test]
fn hidden_code_is_refused_with_the_command_that_flattens_it() {
    let assemble = "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942";
    for directive in [
        ".macro m",
        ".rept 4",
        ".IRP r, 1",
        ".if 0",
        ".include \"x\"",
    ] {
        let message = error(&format!("s_nop 0\n{directive}"));
        assert!(
            message.starts_with("line 2")
                && message.ends_with(&format!("{assemble} 'my kernel.s' -o flat.s")),
            "{message}"
        );
    }
    for directive in [
        ".long 0xbf800000",
        ".byte 1, 2, 3, 4",
        ".fill 4, 4, 0xbf800000",
    ] {
        assert!(
            error(&format!("v_nop\n{directive}")).contains("llvm-objdump -d --mcpu=gfx942"),
            "{directive}"
        );
    }
    let features = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-\"\n.rept 2";
    assert!(error(features).contains("-mattr=+sramecc,-xnack"));
    let data_only =
        "s_endpgm\n.fill 256, 4, 3212836864\n.section .rodata\n.long 7\n.previous\ns_nop 0";
    assert_eq!(parse(data_only, "gfx942").instructions().len(), 2);
}

#[test]
fn preprocessor_lines_are_refused_and_comments_are_not() {
    let directives = [
        "#if 0",
        "  #ifdef A",
        "#define N 4",
        "# define dst v0",
        "#include \"a.h\"",
        "#  include <a.h>",
        "# endif",
        "#else",
    ];
    for line in directives {
        let message = error(&format!("s_nop 0\n{line}"));
        assert!(
            message.starts_with("line 2") && message.contains("preprocessor"),
            "{message}"
        );
    }
    let comments = [
        "#s_waitcnt vmcnt(14)",
        "# if it is odd",
        "# include the bias",
        "# define the loop",
        "# 1 \"k.S\"",
        "####",
        "#",
    ];
    for line in comments {
        assert_eq!(effects(&format!("s_nop 0\n{line}")).len(), 1, "{line}");
    }
}

#[test]
fn a_word_that_objdump_could_not_decode_is_not_understood() {
    let text = "s_nop 0 // 000000000000: BF800000\n.long 0xffffffff // 000000000004: FFFFFFFF";
    let unknown = parse(text, "gfx942").unknown_opcodes();
    assert_eq!((unknown[0].opcode.as_str(), unknown[0].line), (".long", 2));
}

#[test]
fn bad_input_names_its_line_and_cause() {
    let deep = format!("s_nop {}1", "(".repeat(10_000));
    let cases = [
        ("v_mov_b32 v[unset], 0", "symbol `unset` is not set"),
        ("v_mov_b32 v256, 0", "no registers `v[256:256]`"),
        ("v_mov_b32 v[3:2], 0", "no registers `v[3:2]`"),
        ("v_mov_b32 v[1/0], 0", "has no 64-bit value"),
        ("v_mov_b32 v[1, 0", "expected `]`"),
        ("v_mov_b32 x, 0", "the destination is not a register"),
        ("v_mov_b32\u{a0}v0, 0", "expected an operand"),
        (
            "v_mfma_f32_4x4x4f16 a[0:3], v[0:1]",
            "expected a destination, A and B",
        ),
        ("s_nop -1", "not between 0 and 65535"),
        ("s_waitcnt vscnt(0)", "expected vmcnt"),
        (
            "s_branch nowhere",
            "cannot tell where `s_branch nowhere` goes",
        ),
        ("/* open", "never closed"),
        (".amdgpu_metadata", "has no `.end_amdgpu_metadata`"),
        ("{\"json\": 1}", "expected an instruction"),
        (&deep, "nests too deeply"),
        ("s_nop circular", "set from itself"),
    ];
    for (line, cause) in cases {
        let message = error(&format!(
            ".set circular, circular + circular\ns_nop 0\n{line}"
        ));
        assert!(
            message.starts_with("line 3: ") && message.contains(cause),
            "{message}"
        );
    }
    assert!(error("s_nop 0\rs_nop 1").contains("CR alone"));
    for text in ["", "; nothing", "Dear reader"] {
        assert_eq!(error(text), "no AMD GPU instructions found");
    }
}

#[test]
fn damaged_text_gives_a_result_or_an_error() {
    let original = sample("tensile_style.s");
    let scraps = [
        "[",
        "]",
        ":",
        ",",
        "(",
        "/*",
        "\"",
        "\n",
        "é",
        "-",
        "0x",
        "99999999999999999999",
        "1b",
        ".",
        "=",
        "label_TileBegin",
    ];
    let mut rng = fastrand::Rng::with_seed(11);
    let mut analysed = 0;
    for _ in 0..1500 {
        let mut text = original.clone();
        for _ in 0..2 {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..6));
            text.replace_range(start..end, pick(&mut rng, &scraps));
        }
        let Ok(program) = Program::parse(&text, Some(Arch::Gfx942.into())) else {
            continue;
        };
        let analysis = Analysis::new(&program, &Options::default());
        assert_eq!(
            analysis.is_ok(),
            HazardCheck::new(&program).is_ok(),
            "{text}"
        );
        analysed += usize::from(analysis.is_ok());
    }
    assert!(analysed > 100);
}
