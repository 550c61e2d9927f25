//! Input that goes through LLVM's tools. The ignored tests need LLVM 22 on `PATH` or in
//! `ROCM_PATH`.

use crate::{gate, sample};
use cyclecast_tests::cyclecast;
use serde_json::{Value, json};
use std::{fs, process::Command};
use tempfile::TempDir;

const TARGET: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"";
const PRODUCT: &str = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0";

struct Folder(TempDir);

struct Printed {
    status: i32,
    json: Value,
    errors: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Printed {
        let mut command = cyclecast!();
        let output = command
            .current_dir(&self.0)
            .args(arguments)
            .arg("--json")
            .output()
            .unwrap();
        Printed {
            status: output.status.code().unwrap(),
            json: serde_json::from_slice(&output.stdout).unwrap_or_default(),
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The line of each report, and that of its earlier instruction.
    fn lines(&self, arguments: &[&str]) -> Value {
        let Printed { json, errors, .. } = self.run(&[&["hazards"], arguments].concat());
        let hazards = json["hazards"].as_array().expect(&errors).iter();
        Value::from_iter(hazards.map(|each| json!([each["line"], each["after_line"]])))
    }

    fn assemble(&self, text: &str, arch: &str) -> Vec<u8> {
        let lines = text.lines().filter(|line| !line.contains(".amdgcn_target"));
        self.write("in.s", Vec::from_iter(lines).join("\n"));
        let rocm = std::env::var_os("ROCM_PATH")
            .map(|root| std::path::Path::new(&root).join("bin/llvm-mc"));
        let mut command = Command::new(rocm.unwrap_or("llvm-mc".into()));
        command.args([
            "-triple=amdgcn-amd-amdhsa",
            "-filetype=obj",
            "in.s",
            "-o",
            "out.o",
        ]);
        let status = command
            .arg(format!("-mcpu={arch}"))
            .current_dir(&self.0)
            .status();
        assert!(status.unwrap().success());
        fs::read(self.0.path().join("out.o")).unwrap()
    }
}

/// An ELF header for the AMD GPU with this number.
fn header(processor: u8) -> Vec<u8> {
    let mut bytes = [b"\x7fELF\x02\x01\x01\x40\x03", &[0; 55][..]].concat();
    (bytes[18], bytes[48], bytes[49]) = (224, processor, 5);
    bytes
}

fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    bytes.extend(entries.len().to_le_bytes());
    let mut offset = 4096_usize;
    for (name, contents) in entries {
        bytes.extend(
            [offset, contents.len(), name.len()]
                .map(usize::to_le_bytes)
                .concat(),
        );
        bytes.extend(name.bytes());
        offset += contents.len();
    }
    bytes.resize(4096, 0);
    bytes.extend(entries.iter().flat_map(|entry| entry.1));
    bytes
}

fn compressed(bundle: &[u8]) -> Vec<u8> {
    let data = zstd::encode_all(bundle, 3).unwrap();
    let sizes = [32 + data.len(), bundle.len(), 0].map(usize::to_le_bytes);
    [b"CCOB\x03\0\x01\0", &sizes.concat()[..], &data].concat()
}

#[test]
fn without_llvm_plain_assembly_opens_and_the_rest_says_what_to_install() {
    let folder = Folder::new();
    folder.write("plain.s", format!("{TARGET}\ns_endpgm"));
    folder.write("macro.s", format!("{TARGET}\n.rept 2\ns_nop 0\n.endr"));
    folder.write("k.co", header(0x4c));
    for command in ["hazards", "schedule", "draft"] {
        assert_eq!(folder.run(&[command, "plain.s", "--llvm", "."]).status, 0);
        for (file, tool) in [("macro.s", "llvm-mc"), ("k.co", "llvm-objdump")] {
            let Printed { status, errors, .. } = folder.run(&[command, file, "--llvm", "."]);
            assert!(
                status == 2 && errors.contains(tool) && errors.contains("Install LLVM"),
                "{errors}"
            );
        }
    }
}

#[test]
fn other_targets_and_damaged_binaries_are_refused() {
    let folder = Folder::new();
    let two = bundle(&[
        ("hipv4-amdgcn-amd-amdhsa--gfx90a", &header(0x3f)),
        ("hipv4-amdgcn-amd-amdhsa--gfx950", &header(0x4f)),
    ]);
    let cases = [
        (header(0x41), "target `gfx1100` is not supported"),
        (header(0x4c)[..30].to_vec(), "cut short"),
        (two.clone(), "gfx90a and gfx950: choose one"),
        (compressed(&two), "gfx90a and gfx950: choose one"),
        (two[..4100].to_vec(), "cut short"),
        (compressed(&two)[..40].to_vec(), "cut short"),
        (
            bundle(&[("host-x86_64-unknown-linux", b"")]),
            "no code for an AMD GPU",
        ),
        (
            bundle(&[("hip-amdgcn-amd-amdhsa--gfx942", b"BC")]),
            "bitcode",
        ),
    ];
    for (bytes, cause) in cases {
        folder.write("k.co", bytes);
        let Printed { status, errors, .. } = folder.run(&["hazards", "k.co"]);
        assert!(status == 2 && errors.contains(cause), "{errors}");
    }
    folder.write("k.co", two);
    let errors = folder.run(&["hazards", "k.co", "--arch", "gfx942"]).errors;
    assert!(
        errors.contains("gfx90a and gfx950, and not gfx942"),
        "{errors}"
    );
}

#[test]
#[ignore = "needs LLVM"]
fn cases_that_need_an_assembler_have_their_verdict() {
    gate::EXPANDED.into_iter().for_each(gate::has_its_verdict);
}

#[test]
#[ignore = "needs LLVM"]
fn reports_have_the_lines_of_the_source() {
    let folder = Folder::new();
    // The name would do harm in a shell, or as an option.
    let name = "./-k $(touch x); 'y'.s";
    let text = format!(
        r#".amdgcn_target "amdgcn-amd-amdhsa--gfx941"
        .include "lib/macros.inc"
        /* Two
           lines. */ {PRODUCT}
        .copy 8, 0
        .rept 2
            ds_read_b32 v9, v20
            .ifdef WAIT
            s_waitcnt lgkmcnt(0)
            .endif
            v_mov_b32 v10, v9
        .endr
        .long 0xC0020000 // s_load_dword s0, s[0:1], 0
        .long 0x00000000
        .long 0xBE810000 // s_mov_b32 s1, s0
        .include "tail.inc""#
    );
    folder.write(name, text.replace('\n', "\r\n"));
    folder.write(
        "lib/macros.inc",
        ".macro .copy to, from\nv_mov_b32 v[\\to], v[\\from]\n.endm",
    );
    folder.write(
        "far/tail.inc",
        "\nv_exp_f32 v30, v31\nv_mov_b32 v31, v30\ns_endpgm",
    );
    let arguments = [name, "-I", "far"];
    assert_eq!(
        folder.lines(&arguments),
        json!([[5, 4], [11, 7], [11, 7], [15, 13], [3, 2]])
    );
    let waited = folder.lines(&[name, "-I", "far", "--defsym", "WAIT=1"]);
    assert_eq!(waited, json!([[5, 4], [15, 13], [3, 2]]));

    let hazards = &folder.run(&["hazards", name, "-I", "far"]).json["hazards"];
    assert_eq!(
        hazards[0]["origin"],
        json!({"in_macro": {"file": "./lib/macros.inc", "line": 2}})
    );
    assert_eq!(hazards[4]["origin"], json!({"file": "far/tail.inc"}));
    assert!(!folder.0.path().join("x").exists());
}

#[test]
#[ignore = "needs LLVM"]
fn the_assemblers_errors_have_the_lines_of_the_source() {
    let folder = Folder::new();
    folder.write("a.inc", "s_nop 0\n#define N 1");
    let cases = [
        (
            ".macro m\nv_bad\n.endm\ns_nop 0\nm",
            "k.s:6: invalid instruction",
        ),
        (
            ".rept 1\n.endr\ns_nop 0\nv_mov_b32 v0",
            "k.s:5: too few operands",
        ),
        (
            ".include \"none.inc\"",
            "k.s:2: Could not find include file",
        ),
        (".include \"a.inc\"", "a.inc: line 2: `#define N 1`"),
        (".rept 1\n.endr\n#if 0", "line 4: `#if 0`"),
        (".include \"k.s\"", "`k.s` includes itself"),
        (".long 0xbf800000, 0xffffffff", "not understood"),
    ];
    for (text, cause) in cases {
        folder.write("k.s", format!("{TARGET}\n{text}"));
        let Printed { status, errors, .. } = folder.run(&["hazards", "k.s"]);
        assert!(status == 2 && errors.contains(cause), "{errors}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_code_object_is_judged_and_timed_as_its_source_is() {
    let folder = Folder::new();
    let source = sample("gemm_f16.gfx950.s");
    let object = folder.assemble(&source, "gfx950");
    folder.write("k.s", &source);
    folder.write("macro.s", format!(".rept 0\n.endr\n{source}"));
    folder.write("k.co", &object);
    let other = folder.assemble("s_endpgm", "gfx90a");
    let both = bundle(&[
        ("hipv4-amdgcn-amd-amdhsa--gfx90a", &other),
        ("hipv4-amdgcn-amd-amdhsa--gfx950", &object),
    ]);
    folder.write("k.hsaco", &both);
    folder.write("small.hsaco", compressed(&both));
    let summary = |arguments: &[&str]| {
        assert_eq!(folder.lines(arguments), json!([]));
        assert_eq!(folder.run(&[&["draft"], arguments].concat()).status, 0);
        let json = folder.run(&[&["schedule"], arguments].concat()).json;
        let (kernel, main) = (&json["functions"][0], &json["functions"][0]["loops"][0]);
        assert!(main["predicted_slots"].is_number(), "{json}");
        json!([kernel["name"], main["predicted_slots"]])
    };
    let expected = summary(&["k.s"]);
    assert_eq!(summary(&["k.co"]), expected);
    assert_eq!(summary(&["macro.s"]), expected);
    let (bare, _) = source.split_once(".amdgpu_metadata").unwrap();
    folder.write("bare.s", bare);
    folder.write("macro.s", format!(".rept 0\n.endr\n{bare}"));
    assert_eq!(summary(&["macro.s"]), summary(&["bare.s"]));
    for file in ["k.hsaco", "small.hsaco"] {
        assert_eq!(summary(&[file, "--arch", "gfx950"]), expected);
    }
}

#[test]
#[ignore = "needs LLVM"]
fn calls_are_followed_in_an_object_for_gfx940_too() {
    let folder = Folder::new();
    let source = include_str!("verdicts/across-a-call.s");
    for declaration in ["", ".globl relu\n.type relu,@function\n"] {
        let mut object = folder.assemble(&format!("{declaration}{source}"), "gfx942");
        for processor in [0x4c, 0x40, 0x4b] {
            object[48] = processor;
            folder.write("k.co", &object);
            let hazard = &folder.run(&["hazards", "k.co"]).json["hazards"][0];
            assert_eq!(
                json!([hazard["missing"], hazard["origin"]]),
                json!([10, {"address": 36}])
            );
        }
    }
}
