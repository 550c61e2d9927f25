//! Benchmarks of `cyclecast::schedule`, on the main loops of two Triton GEMMs, written out many times.
//!
//! `peers` adds ratios against llvm-mca and rocRoller when their paths are in the environment.

mod peers;

use criterion::{BenchmarkId, Criterion, Throughput};
use cyclecast::schedule::{
    Analysis, Arch, Class, Hardware, HazardCheck, Instruction, Linear, Observer, Options, Policy,
    Program, RocRollerCoexec, RocRollerMfma, Timing,
};
use std::{hint::black_box, time::Duration};

const ARCH: Arch = Arch::Gfx950;

const FP4: &str = include_str!("../../samples/amdgpu/gemm_mxfp4.gfx950.s");
/// llvm-mca takes this one more than twice as fast, so it is the harder case.
const F16: &str = include_str!("../../samples/amdgpu/gemm_f16.gfx950.s");

fn parse(text: &str) -> Program<'_> {
    Program::parse(text, Some(ARCH.into())).expect("the sample is valid")
}

/// A kernel's main loop without its branch, an instruction to a line.
fn main_loop(kernel: &str) -> Vec<String> {
    let program = parse(kernel);
    let analysis = Analysis::new(&program, &Options::default()).expect("the sample is valid");
    let head = analysis.kernels[0].body.loops[0].line;
    let from_head = program
        .instructions()
        .iter()
        .skip_while(|instruction| instruction.line < head);
    from_head
        .take_while(|instruction| instruction.class() != Class::Branch)
        .map(|instruction| format!("\t{}\n", instruction.text))
        .collect()
}

/// How the copies of the main loop differ. The parser decodes a repeated line only once.
#[derive(Clone, Copy, Debug)]
enum Copies {
    Same,
    /// Each has its own spacing after the opcode, so that no line repeats a recent one.
    Distinct,
}

/// One loop of `count` instructions.
fn listing(kernel: &str, count: usize, copies: Copies) -> String {
    let lines = main_loop(kernel);
    let line = |at: usize| match (&lines[at % lines.len()], copies) {
        (line, Copies::Same) => line.clone(),
        (line, Copies::Distinct) => respace(line, at / lines.len()),
    };
    let body: String = (0..count - 1).map(line).collect();
    format!(".Ltop:\n{body}\ts_cbranch_scc1 .Ltop\n")
}

/// Spells out a number in tabs and spaces after the opcode.
fn respace(line: &str, number: usize) -> String {
    let gap: String = (0..7)
        .map(|bit| if number >> bit & 1 == 0 { ' ' } else { '\t' })
        .collect();
    line.replacen(' ', &gap, 1)
}

/// Peeks, modifies and observes each instruction. Gives the sums of stalls and reused operands.
fn replay(instructions: &[Instruction], mut observer: impl Observer) -> (u64, u64) {
    black_box(instructions)
        .iter()
        .fold((0, 0), |(stalls, reused), instruction| {
            let status = observer.issue(instruction).status;
            (
                stalls + u64::from(status.stall),
                reused + u64::from(status.reused),
            )
        })
}

fn observers(criterion: &mut Criterion) {
    let text = main_loop(FP4).concat();
    let program = parse(&text);
    let code = program.instructions();
    let mut group = criterion.benchmark_group("observer");
    group.throughput(Throughput::Elements(code.len() as u64));
    group.bench_function("hardware", |bencher| {
        bencher.iter(|| replay(code, Hardware::new(ARCH)))
    });
    group.bench_function("rocroller-mfma", |bencher| {
        bencher.iter(|| replay(code, RocRollerMfma::default()))
    });
    group.bench_function("rocroller-coexec", |bencher| {
        bencher.iter(|| replay(code, RocRollerCoexec::default()))
    });
}

fn stages(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("stage");
    for count in [100_000, 1_000_000] {
        let text = listing(FP4, count, Copies::Distinct);
        let program = parse(&text);
        let id = |name| BenchmarkId::new(name, count);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(id("parse"), |bencher| bencher.iter(|| parse(&text)));
        group.bench_function(id("linear"), |bencher| {
            bencher.iter(|| Linear::new(&program, Timing::default()))
        });
        group.bench_function(id("loops"), |bencher| {
            bencher.iter(|| Analysis::new(&program, &Options::default()))
        });
        group.bench_function(id("hazards"), |bencher| {
            bencher.iter(|| HazardCheck::new(&program))
        });
    }
}

/// The whole analysis of a loop with a full compute unit, and with fast and slow memory.
fn simulation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("eight-waves");
    let mut options = Options::default();
    options.timing.waves.per_simd = Some(8);
    for (name, kernel) in [("FP4", FP4), ("f16", F16)] {
        for count in [1_000, 10_000, 100_000] {
            let text = listing(kernel, count, Copies::Same);
            let program = parse(&text);
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| Analysis::new(&program, &options))
            });
        }
    }
}

/// Whole kernels, one after another, so that waits are carried round loops and across branches.
fn hazards(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hazards");
    let code = &F16[..F16.find(".section").unwrap_or(F16.len())];
    let strict = Policy {
        list_strict_waits: true,
        ..Policy::default()
    };
    for count in [100_000, 1_000_000] {
        let text = code.repeat(count / parse(code).instructions().len());
        let program = parse(&text);
        group.throughput(Throughput::Elements(program.instructions().len() as u64));
        for (name, policy) in [("kernels", &Policy::default()), ("strict waits", &strict)] {
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| HazardCheck::with_policy(&program, policy).expect("it is valid"))
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    observers(&mut criterion);
    stages(&mut criterion);
    hazards(&mut criterion);
    simulation(&mut criterion);
    peers::compare();
}
