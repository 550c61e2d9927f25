//! C++ gives Rust's bits, and fails where Rust does with the same message.

use crate::{
    constructs,
    generated::{self, Generated, Kind},
    points,
};
use cyclecast::{
    Error, Model, Value,
    description::eval::{Machine, Stop},
    estimators,
    export::CppHeader,
    plan::planners,
};
use cyclecast_tests::{
    cases::{self, Estimator, Reader, Visitor},
    cpp::Program,
};
use std::{path::Path, sync::LazyLock};

const UBSAN: &str =
    "g++ -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS";
/// These fuse a product and a sum wherever they can.
const OPTIMISED: [&str; 2] = [
    "g++ -O2 -march=native -ffp-contract=fast",
    "clang++ -O2 -march=native -ffp-contract=fast",
];
const CALLS: usize = 300;
const MAX_STEPS: u64 = 3000;

/// Every estimator, and the planners' models that call no opaque code.
static BUILT_IN: LazyLock<Vec<&Model>> = LazyLock::new(|| {
    let plans = planners::ALL
        .iter()
        .filter(|&&it| CppHeader::of([it]).text().is_ok());
    estimators::ALL.iter().chain(plans).copied().collect()
});
static BUILT_IN_PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::build(&BUILT_IN, UBSAN));

/// The answer that the program must give.
fn line<C>(result: Result<C, Error>, bits: fn(C) -> u64) -> String {
    result.map_or_else(|error| format!("! {error}"), |cost| bits(cost).to_string())
}

/// The same by the interpreter, unless the call takes too long.
fn interpreted(model: &Model, arguments: &[Value]) -> Option<String> {
    let mut machine = Machine::<()>::default();
    machine.max_steps = Some(MAX_STEPS);
    let result = machine.evaluate(model, arguments.iter().cloned());
    match result.map_err(|stop| *stop) {
        Ok(Value::Float(float)) => Some(float.to_bits().to_string()),
        Ok(value) => Some(value.to_string()),
        Err(Stop::Domain(failure)) => Some(format!("! {}: {}", failure.model(), failure.rule())),
        Err(Stop::TooLong) => None,
    }
}

/// Random calls of a model, and the interpreter's answers.
fn draw(model: &Model) -> (Vec<Vec<Value>>, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(model.source.len() as u64);
    let calls = (0..CALLS).map(|_| points::draw(model, &mut random));
    let answered = calls.filter_map(|call| interpreted(model, &call).map(|answer| (call, answer)));
    answered.unzip()
}

/// How many calls had a value, and how many failed.
#[derive(Default)]
struct Tally([usize; 2]);

impl Tally {
    fn compare(
        &mut self,
        program: &Program,
        model: &Model,
        calls: &[Vec<Value>],
        expected: &[String],
    ) {
        let answers = program.ask(model, calls);
        assert_eq!(answers.len(), calls.len(), "{}", model.name);
        for ((answer, expected), call) in answers.iter().zip(expected).zip(calls) {
            let call = Value::List(call[..].into());
            assert_eq!(answer, expected, "{}{call}\n{}", model.name, model.source);
            self.0[usize::from(answer.starts_with('!'))] += 1;
        }
    }

    fn assert_both_are_common(&self) {
        let [values, failures] = self.0;
        assert!(
            values > failures / 4 && failures > values / 20,
            "{:?}",
            self.0
        );
    }
}

fn compare_with_interpreter(models: &[&Model], programs: &[&Program]) {
    let mut tally = Tally::default();
    for model in models {
        let (calls, expected) = draw(model);
        for program in programs {
            tally.compare(program, model, &calls, &expected);
        }
    }
    tally.assert_both_are_common();
}

fn compare_with_functions<C>(all: &[Generated<C>], bits: fn(C) -> u64, compilers: &[&str]) {
    let exported = all
        .iter()
        .filter(|it| CppHeader::of([it.model]).text().is_ok());
    let exported = Vec::from_iter(exported);
    assert!(exported.len() >= all.len() / 3, "too many call opaque code");
    let models = Vec::from_iter(exported.iter().map(|it| it.model));
    let programs = Vec::from_iter(compilers.iter().map(|it| Program::build(&models, it)));
    let mut tally = Tally::default();
    for generated in exported {
        let (calls, _) = draw(generated.model);
        let expected = calls.iter().map(|call| {
            let [a, b, c, kind] = [0, 1, 2, 3].map(|at| call[at].number().unwrap());
            let kind = [Kind::Red, Kind::Green, Kind::Blue][kind as usize];
            let list = call[4].parts().iter().map(|it| it.number().unwrap() as u16);
            line(
                (generated.checked)(a, b, c, kind, &Vec::from_iter(list)),
                bits,
            )
        });
        let expected = Vec::from_iter(expected);
        for program in &programs {
            tally.compare(program, generated.model, &calls, &expected);
        }
    }
    tally.assert_both_are_common();
}

#[test]
#[ignore = "needs g++ and clang++"]
fn generated_models_agree() {
    compare_with_functions(generated::ALL, u64::from, &[UBSAN, "clang++"]);
}

#[test]
#[ignore = "needs g++ and clang++"]
fn generated_models_with_fractions_agree_to_the_bit() {
    compare_with_functions(generated::FRACTIONAL, f64::to_bits, &[UBSAN, OPTIMISED[0]]);
}

#[test]
#[ignore = "needs g++ and clang++"]
fn each_construct_agrees() {
    let programs =
        [UBSAN, OPTIMISED[0], OPTIMISED[1]].map(|it| Program::build(constructs::ALL, it));
    compare_with_interpreter(constructs::ALL, &programs.each_ref());
}

#[test]
#[ignore = "needs g++ and clang++"]
fn every_built_in_model_agrees() {
    let by_clang = Program::build(&BUILT_IN, "clang++");
    compare_with_interpreter(&BUILT_IN, &[&BUILT_IN_PROGRAM, &by_clang]);
}

struct Parity<'a>(&'a Path, &'a mut Tally);

impl Visitor for Parity<'_> {
    fn visit<A: Copy>(self, estimator: Estimator<A, impl Fn(&A) -> u64>) {
        let mut reader = Reader::default();
        let cases = cases::read(self.0).into_iter().filter_map(|case| {
            reader.args = case.args;
            let arguments = (estimator.convert)(&mut reader)?;
            // A case has the value. Only Rust has the words of a refusal.
            let expected = case.expect.map_or_else(
                || format!("! {}", (estimator.checked)(arguments).unwrap_err()),
                |value| value.to_string(),
            );
            Some(((estimator.values)(arguments), expected))
        });
        let (calls, expected): (Vec<_>, Vec<_>) = cases.unzip();
        self.1
            .compare(&BUILT_IN_PROGRAM, estimator.model, &calls, &expected);
    }
}

#[test]
#[ignore = "needs g++"]
fn the_parity_cases_pass_in_cpp() {
    let mut tally = Tally::default();
    for (function, path) in cases::files(&cases::own_folder()) {
        cases::visit(&function, Parity(&path, &mut tally));
    }
    let Tally([values, refusals]) = tally;
    assert!(values > 7000 && refusals > 500, "{values} and {refusals}");
}
