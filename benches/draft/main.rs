//! Benchmarks of `cyclecast::draft` and `cyclecast::compare`, once a trace has been read.

use criterion::{Criterion, criterion_group, criterion_main};
use cyclecast::{
    DataType, Target,
    compare::Comparison,
    draft::Draft,
    estimators::block_transpose,
    interpret::Arguments,
    trace::{Trace, View},
};
use cyclecast_tests::ciss::{Settings, Vertex, op, programs, repeat, simulate};

fn shape(criterion: &mut Criterion, name: &str, vertex: Vertex, settings: &Settings) {
    let trace = Trace::read(simulate(&[vertex], settings).text().as_bytes()).unwrap();
    let profile = trace.profile(View::default()).unwrap();
    let mut arguments = Arguments::new(block_transpose::MODEL);
    arguments
        .set_default(&Target::MK2)
        .set("input", DataType::Half)
        .unwrap();
    for name in ["side", "blocks", "z"] {
        arguments.set(name, 32_u32).unwrap();
    }
    let mut group = criterion.benchmark_group(name);
    group.bench_function("draft", |bencher| {
        bencher.iter(|| Draft::of_traces(None, &[(name, &profile)]).unwrap())
    });
    group.bench_function("compare", |bencher| {
        bencher.iter(|| Comparison::new(&arguments, &profile).unwrap())
    });
}

fn shapes(criterion: &mut Criterion) {
    shape(
        criterion,
        "conv",
        programs::conv(),
        &programs::conv_settings(),
    );
    for count in [1_000, 10_000] {
        let loops = (0..count).map(|_| repeat("n", [op("add")]).guarded());
        let settings = Settings::default().trips("n", 2);
        shape(
            criterion,
            &format!("{count} loops"),
            Vertex::new("__runCodelet_many", loops),
            &settings,
        );
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = shapes
}
criterion_main!(benches);
