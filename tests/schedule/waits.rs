//! `s_waitcnt`, judged by following each load alone along every path.

use crate::{data, parse, pick, sample};
use cyclecast::schedule::{Class, HazardCheck, Instruction, Policy, Program, Rule};
use std::collections::{BTreeMap, BTreeSet};

/// The count that each line needs of each counter.
type Needs = BTreeMap<(u32, &'static str), u32>;

const COUNTERS: [(&str, u32); 2] = [("vmcnt", 63), ("lgkmcnt", 15)];

fn count_in(wait: &str, counter: &str) -> Option<u32> {
    let (_, rest) = wait.split_once(&format!("{counter}("))?;
    rest.split(')').next()?.parse().ok()
}

fn reported(text: &str, arch: &str) -> Needs {
    let program = parse(text, arch);
    let hazards = HazardCheck::new(&program).unwrap().hazards;
    let mut needs = Needs::new();
    for hazard in hazards.iter().filter(|each| each.rule == Rule::MissingWait) {
        for (counter, _) in COUNTERS {
            let count = count_in(hazard.wait.as_ref().unwrap(), counter);
            needs.extend(count.map(|count| ((hazard.line, counter), count)));
        }
    }
    needs
}

fn kind(instruction: &Instruction) -> &'static str {
    match instruction.class() {
        Class::VectorMemory if instruction.text.starts_with("flat") => "flat",
        Class::VectorMemory => "vector",
        Class::Lds => "lds",
        Class::ScalarMemory => "scalar",
        _ => "",
    }
}

fn successors(text: &str, program: &Program) -> Vec<Vec<usize>> {
    let code = program.instructions();
    let labels = (1..).zip(text.lines());
    let labels = labels.filter_map(|(line, text)| Some((text.split_once(':')?.0, line)));
    let labels = BTreeMap::from_iter(labels);
    let target = |branch: &Instruction| {
        let line = labels[branch.text.split_whitespace().nth(1).unwrap()];
        code.partition_point(|each| each.line < line)
    };
    let next = |(at, instruction): (usize, &Instruction)| match instruction.class() {
        Class::Branch => vec![at + 1, target(instruction)],
        Class::Jump => vec![target(instruction)],
        Class::End => vec![],
        _ => vec![at + 1],
    };
    code.iter().enumerate().map(next).collect()
}

/// Holds each load back for as long as the hardware could, and lets all else end at once.
fn plainly_needed(text: &str, arch: &str) -> Needs {
    let program = parse(text, arch);
    let (code, successors) = (program.instructions(), successors(text, &program));
    let mut needs = Needs::new();
    for (start, load) in code.iter().enumerate() {
        let Some(loaded) = load.writes().next() else {
            continue;
        };
        let (counters, ordered_with) = match kind(load) {
            "vector" => (&COUNTERS[..1], "vector"),
            "lds" => (&COUNTERS[1..], "lds"),
            "scalar" => (&COUNTERS[1..], "none"),
            "flat" => (&COUNTERS[..], "none"),
            _ => continue,
        };
        for &(counter, limit) in counters {
            let (mut paths, mut seen) = (vec![(start + 1, 0)], BTreeSet::new());
            while let Some((at, behind)) = paths.pop() {
                if at == code.len() || behind == limit || !seen.insert((at, behind)) {
                    continue;
                }
                let next = &code[at];
                let follows = kind(next) == ordered_with;
                let lands_later = follows || counter == "vmcnt" && kind(next) == "vector";
                let reads = next.reads().any(|each| each.overlaps(loaded));
                let writes = next.writes().any(|each| each.overlaps(loaded));
                let returns = next.text == "s_setpc_b64 s[30:31]";
                if reads || writes && !lands_later || returns {
                    let count = needs.entry((next.line, counter)).or_insert(behind);
                    *count = behind.min(*count);
                } else if count_in(next.text, counter).is_none_or(|count| count > behind) {
                    let behind = behind + u32::from(follows);
                    paths.extend(successors[at].iter().map(|&at| (at, behind)));
                }
            }
        }
    }
    needs
}

fn random_program(rng: &mut fastrand::Rng) -> Vec<String> {
    const LINES: usize = 24;
    let code = [
        "global_load_dword vA, v[8:9], off",
        "global_load_dwordx2 v[0:1], vA, s[8:9]",
        "global_store_dword v[8:9], vA, off",
        "buffer_load_dword vA, s[8:11], 0 offen lds",
        "flat_load_dword vA, v[8:9]",
        "ds_read_b32 vA, v8",
        "ds_write_b32 v8, vA",
        "s_load_dword sA, s[8:9], 0",
        "v_mov_b32 v9, vA",
        "v_mov_b32 vA, sB",
        "s_waitcnt vmcnt(B)",
        "s_waitcnt lgkmcnt(B)",
        "s_waitcnt vmcnt(0) lgkmcnt(0)",
        "s_cbranch_scc1 lC",
    ];
    let line = |_| {
        let mut line = pick(rng, &code).to_owned();
        for (letter, bound) in [('A', 5), ('B', 3), ('C', LINES)] {
            line = line.replace(letter, &rng.usize(..bound).to_string());
        }
        line
    };
    (0..LINES).map(line).collect()
}

fn labelled(lines: &[String]) -> String {
    let lines = lines.iter().enumerate();
    lines.map(|(at, line)| format!("l{at}: {line}\n")).collect()
}

#[test]
fn random_programs_need_what_a_plain_walk_finds() {
    let mut rng = fastrand::Rng::with_seed(17);
    let mut found = 0;
    for _ in 0..500 {
        let text = labelled(&random_program(&mut rng));
        let needs = reported(&text, "gfx942");
        assert_eq!(needs, plainly_needed(&text, "gfx942"), "{text}");
        found += needs.len();
    }
    assert!(found > 1000);
}

fn compiled() -> impl Iterator<Item = (String, &'static str)> {
    let stored = [
        ("clang_gemm_f16.gfx90a.s", "gfx90a"),
        ("clang_gemm_fp8.gfx942.s", "gfx942"),
        ("triton_attention_f16.gfx942.s", "gfx942"),
        ("triton_gemm_bf16.gfx942.s", "gfx942"),
        ("triton_softmax.gfx942.s", "gfx942"),
        ("triton_gemm_mxfp8.gfx950.s", "gfx950"),
    ];
    let samples = ["gemm_f16.gfx950.s", "gemm_mxfp4.gfx950.s"].map(|name| (sample(name), "gfx950"));
    let stored = stored.map(|(name, arch)| (data(name), arch));
    stored.into_iter().chain(samples)
}

#[test]
fn removing_a_wait_from_compiler_output_is_caught_if_a_register_depends_on_it() {
    let (mut mutants, mut caught) = (0, 0);
    for (text, arch) in compiled() {
        assert_eq!(reported(&text, arch), Needs::new());
        let lines = Vec::from_iter(text.lines());
        for at in (0..lines.len()).filter(|&at| lines[at].contains("s_waitcnt")) {
            let mutant = [&lines[..at], &lines[at + 1..]].concat().join("\n");
            let needs = reported(&mutant, arch);
            assert_eq!(needs, plainly_needed(&mutant, arch), "line {}", at + 1);
            mutants += 1;
            caught += usize::from(!needs.is_empty());
        }
    }
    // The rest order memory before a barrier, or are for the loads of a caller.
    assert_eq!((caught, mutants), (137, 159));
}

#[test]
fn the_counters_follow_the_manuals() {
    let lds = |count| "ds_write_b32 v8, v9\n".repeat(count);
    let stores = |count| "global_store_dword v[8:9], v9, off\n".repeat(count);
    let (global, read) = ("global_load_dword v0, v[8:9], off", "ds_read_b32 v0, v8");
    let (scalar, flat) = ("s_load_dword s0, s[8:9], 0", "flat_load_dword v0, v[8:9]");
    let to_lds = "global_load_lds_dword v[8:9], off";
    let cases = [
        (format!("{global}\n{}", stores(2)), "vmcnt(2)"),
        (format!("{global}\n{to_lds}"), "vmcnt(1)"),
        (format!("{read}\n{to_lds}\ns_waitcnt lgkmcnt(1)"), "lgkmcnt(0)"),
        (format!("{read}\ns_load_dword s1, s[8:9], 0\ns_waitcnt lgkmcnt(1)"), "lgkmcnt(0)"),
        (format!("{read}\ns_load_dword s1, s[8:9], 0\n{}s_waitcnt lgkmcnt(1)", lds(1)), ""),
        (format!("{scalar}\n{}s_waitcnt lgkmcnt(1)", lds(20)), "lgkmcnt(0)"),
        (format!("{flat}\n{}", stores(1)), "vmcnt(0) lgkmcnt(0)"),
        (format!("{flat}\ns_waitcnt vmcnt(0)"), "lgkmcnt(0)"),
        (format!("{global}\nflat_store_dword v[8:9], v9\ns_waitcnt vmcnt(1)"), "vmcnt(0)"),
        (format!("{read}\n{}", lds(14)), "lgkmcnt(14)"),
        (format!("{read}\n{}", lds(15)), ""),
        (format!("{global}\n{}", stores(62)), "vmcnt(62)"),
        (format!("{global}\n{}", stores(63)), ""),
        (format!("{global}\ns_waitcnt 0"), ""),
        (format!("{global}\ns_barrier"), "vmcnt(0)"),
        ("global_atomic_add v0, v[8:9], v9, off sc0".to_owned(), "vmcnt(0)"),
        ("buffer_atomic_add v0, v8, s[8:11], 0 offen".to_owned(), ""),
        ("buffer_load_short_d16 v0, v8, s[8:11], 0 offen\nbuffer_load_short_d16_hi v0, v8, s[8:11], 0 offen\ns_waitcnt vmcnt(0)".to_owned(), ""),
        (format!("{global}\ns_swappc_b64 s[30:31], s[4:5]"), ""),
        (format!("s_branch on\nf: {global}\ns_setpc_b64 s[30:31]\non: s_call_b64 s[30:31], f"), "vmcnt(0)"),
    ];
    for (before, expected) in cases {
        let text = format!("{before}\nv_add_f32 v1, s0, v0");
        let hazards = HazardCheck::new(&parse(&text, "gfx942")).unwrap().hazards;
        let waits: String = hazards
            .iter()
            .filter_map(|each| each.wait.clone())
            .collect();
        assert_eq!(waits.trim_start_matches("s_waitcnt "), expected, "{text}");
    }
}

#[test]
fn a_report_names_the_load_and_registers_that_are_not_named() {
    let text = "s_load_dwordx2 vcc, s[0:1], 0\nv_nop\ns_cbranch_vccz out\nout: s_endpgm";
    let hazards = HazardCheck::new(&parse(text, "gfx942")).unwrap().hazards;
    assert_eq!((hazards[0].line, hazards[0].after_line), (3, 1));
}

#[test]
fn lds_is_not_read_while_its_first_load_is_in_flight() {
    let load = "buffer_load_dword v8, s[8:11], 0 offen lds";
    let rules = |between: &str| {
        let text = format!("{load}\n{between}\ns_barrier\nds_read_b32 v0, v9\ns_endpgm");
        let hazards = HazardCheck::new(&parse(&text, "gfx942")).unwrap().hazards;
        Vec::from_iter(
            hazards
                .into_iter()
                .map(|each| (each.rule, each.wait.unwrap())),
        )
    };
    assert_eq!(
        rules(load),
        [(Rule::LdsNotLoaded, "s_waitcnt vmcnt(1)".to_owned())]
    );
    assert_eq!(rules(&format!("{load}\ns_waitcnt vmcnt(1)")), []);
}

/// Each line that is too strict, with the weakest wait that would do.
fn strict(text: &str, arch: &str) -> Vec<(u32, String)> {
    let policy = Policy {
        list_strict_waits: true,
        ..Policy::default()
    };
    let check = HazardCheck::with_policy(&parse(text, arch), &policy).unwrap();
    let waits = check.strict_waits.unwrap().into_iter();
    let waits = waits.map(|wait| (wait.line, wait.weakest.unwrap_or("s_nop 0".to_owned())));
    waits.collect()
}

#[test]
fn strict_waits_are_listed_unless_they_order_memory() {
    let text = "ds_read_b32 v0, v8\nds_read_b32 v1, v8
        s_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v2, v0
        s_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1
        s_waitcnt lgkmcnt(0)
        global_load_lds_dword v[8:9], off\nglobal_load_lds_dword v[8:9], off\nds_write_b32 v8, v9
        s_waitcnt vmcnt(1) lgkmcnt(0)\ns_barrier";
    let expected = [(3, "s_waitcnt lgkmcnt(1)"), (7, "s_nop 0")];
    assert_eq!(
        strict(text, "gfx942"),
        expected.map(|(line, wait)| (line, wait.to_owned()))
    );
}

#[test]
fn all_strict_waits_can_be_weakened_together() {
    let mut rng = fastrand::Rng::with_seed(23);
    let random = (0..500).map(|_| (labelled(&random_program(&mut rng)), "gfx942"));
    let mut weakened = 0;
    for (text, arch) in random.chain(compiled()) {
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        for (line, weakest) in strict(&text, arch) {
            let line = &mut lines[line as usize - 1];
            line.replace_range(line.find("s_waitcnt").unwrap().., &weakest);
            weakened += 1;
        }
        let relaxed = lines.join("\n");
        assert_eq!(
            reported(&relaxed, arch),
            reported(&text, arch),
            "{text}\n{relaxed}"
        );
    }
    assert!(weakened > 500);
}
