//! Times each exported estimator beside its Rust function, on the estimator benchmark's inputs.
//!
//! Both sides call the estimator in a loop that sums its results, and take turns. Each has its best
//! pass. `CYCLECAST_CXX` lists other compilers, with commas between them. `CYCLECAST_INPUTS` is as in
//! that benchmark.

use cyclecast::Model;
use cyclecast_tests::{
    cases::{self, Case, Estimator, Visitor},
    cpp::Program,
    timing,
};
use std::{
    hint::black_box,
    time::{Duration, Instant},
};

const COMPILERS: &str = "g++ -O3,clang++ -O3";
/// How often a side repeats its pass in one turn.
const PASSES: usize = 60;
const TURNS: usize = 3;

struct Race<'a> {
    programs: &'a [Program],
    cases: Vec<Case>,
    /// Nanoseconds for each call: in Rust, and then in each program.
    times: &'a mut Vec<f64>,
}

impl Visitor for Race<'_> {
    fn visit<A: Copy>(self, estimator: Estimator<A, impl Fn(&A) -> u64>) {
        let inputs = timing::inputs(self.cases, &estimator);
        let values = Vec::from_iter(inputs.iter().copied().map(estimator.values));
        let mut best = vec![Duration::MAX; 1 + self.programs.len()];
        for _ in 0..TURNS {
            let mut sum = 0;
            for _ in 0..PASSES {
                let start = Instant::now();
                sum = black_box(timing::pass(black_box(&inputs), &estimator.call));
                best[0] = best[0].min(start.elapsed());
            }
            for (program, best) in self.programs.iter().zip(&mut best[1..]) {
                let answer = program.ask(estimator.model, &values).concat();
                let (own_sum, time) = answer.split_once(' ').unwrap();
                assert_eq!(own_sum.parse(), Ok(sum), "{}", estimator.model.name);
                *best = Duration::from_nanos(time.parse().unwrap()).min(*best);
            }
        }
        let each = |time: &Duration| time.as_nanos() as f64 / inputs.len() as f64;
        self.times.extend(best.iter().map(each));
    }
}

/// Lists the estimators that have cases.
struct Lister<'a>(&'a mut Vec<&'static Model>);

impl Visitor for Lister<'_> {
    fn visit<A: Copy>(self, estimator: Estimator<A, impl Fn(&A) -> u64>) {
        if !self.0.contains(&estimator.model) {
            self.0.push(estimator.model);
        }
    }
}

fn main() {
    let mut models = Vec::new();
    for (function, _) in cases::files(&cases::own_folder()) {
        cases::visit(&function, Lister(&mut models));
    }
    let compilers = std::env::var("CYCLECAST_CXX").unwrap_or(COMPILERS.to_owned());
    let compilers = Vec::from_iter(compilers.split(','));
    let build = |compiler| Program::build(&models, &format!("{compiler} -DTIMED={PASSES}"));
    let programs = Vec::from_iter(compilers.iter().map(build));

    println!(
        "{:52} Rust, ns; then the time of {} over it",
        "",
        compilers.join(" and of ")
    );
    let mut rows = Vec::new();
    for timing::Row {
        function,
        name,
        cases,
    } in timing::rows()
    {
        let mut times = Vec::new();
        cases::visit(
            &function,
            Race {
                programs: &programs,
                cases,
                times: &mut times,
            },
        );
        // An estimator with no arguments is a constant, and its loop is compiled away.
        if let [rust, others @ ..] = &times[..]
            && *rust > 0.05
        {
            let ratios = Vec::from_iter(others.iter().map(|time| time / rust));
            println!("{name:52} {rust:8.2} {ratios:5.2?}");
            rows.push(ratios);
        }
    }
    for (at, compiler) in compilers.iter().enumerate() {
        let logs: f64 = rows.iter().map(|ratios| ratios[at].ln()).sum();
        let mean = (logs / rows.len() as f64).exp();
        println!(
            "{compiler}: {mean:.2} times Rust's time, as a geometric mean of {} rows",
            rows.len()
        );
    }
}
