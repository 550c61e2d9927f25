//! Times each estimator over a file of its inputs.
//!
//! `CYCLECAST_INPUTS` names a folder of such files. Without it, inputs are drawn from the parity
//! test's cases.

use criterion::{
    BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main, measurement::WallTime,
};
use cyclecast_tests::{
    cases::{self, Case, Estimator, Visitor},
    timing::{self, Row, pass},
};
use std::{hint::black_box, time::Duration};

struct Timer<'a, 'g> {
    group: &'a mut BenchmarkGroup<'g, WallTime>,
    name: &'a str,
    cases: Vec<Case>,
}

impl Visitor for Timer<'_, '_> {
    fn visit<A: Copy>(self, estimator: Estimator<A, impl Fn(&A) -> u64>) {
        let inputs = timing::inputs(self.cases, &estimator);
        self.group
            .throughput(Throughput::Elements(inputs.len() as u64));
        self.group.bench_function(self.name, |bencher| {
            bencher.iter(|| pass(black_box(&inputs), &estimator.call))
        });
    }
}

fn estimators(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("estimators");
    for Row {
        function,
        name,
        cases,
    } in timing::rows()
    {
        // Cutting sections is no estimator. The mapping benchmark times it.
        cases::visit(
            &function,
            Timer {
                group: &mut group,
                name: &name,
                cases,
            },
        );
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1)).sample_size(30);
    targets = estimators
}
criterion_main!(benches);
