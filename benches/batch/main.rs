//! Times loaded models over a million points on one thread, beside their compiled functions in a loop.

mod kernels;

use cpu_time::ThreadTime;
use cyclecast::{
    DataType, Error, Model, Target, batch::Points, estimators::block_transpose,
    interpret::Arguments, load::Library,
};
use std::hint::black_box;

const POINTS: usize = 1_000_000;
const ROUNDS: usize = 15;

trait Bits {
    fn bits(self) -> u64;
}

impl Bits for u64 {
    fn bits(self) -> u64 {
        self
    }
}

impl Bits for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

/// The least processor time of some rounds, in nanoseconds for each point.
fn time(mut work: impl FnMut()) -> f64 {
    let rounds = (0..ROUNDS).map(|_| {
        let start = ThreadTime::now();
        work();
        start.elapsed()
    });
    rounds.min().unwrap_or_default().as_secs_f64() * 1e9 / POINTS as f64
}

/// Times a model whose last two parameters are drawn at random.
fn compare<C: Bits>(arguments: Arguments, function: impl Fn(u32, u32) -> Result<C, Error>) {
    let mut random = fastrand::Rng::with_seed(1);
    let [first, second] =
        [8192, 128].map(|most| Vec::from_iter((0..POINTS).map(|_| random.u64(1..=most))));
    let (mut expected, mut found) = (vec![0; POINTS], vec![0; POINTS]);
    let compiled = time(|| {
        for ((out, &a), &b) in expected.iter_mut().zip(black_box(&first)).zip(&second) {
            *out = function(a as u32, b as u32).map_or(0, C::bits);
        }
    });
    let model: &Model = arguments.model();
    let loaded = time(|| {
        let mut points = Points::new(arguments.clone(), POINTS);
        for (parameter, column) in model.parameters.iter().rev().zip([&second, &first]) {
            points.vary(&parameter.name, &column[..]).unwrap();
        }
        points.evaluate_into(&mut found, 1, &mut || false).unwrap();
    });
    assert!(found == expected, "{} differs", model.name);
    let ratio = loaded / compiled;
    println!("{:16} {compiled:9.2} {loaded:9.2} {ratio:7.2}", model.name);
}

fn main() {
    let library = Library::parse("kernels.rs", include_str!("kernels.rs")).unwrap();
    println!("ns for each point compiled    loaded   ratio");
    macro_rules! compare {
        ($($name:ident)*) => {$(
            let model = library.model(stringify!($name)).unwrap();
            compare(Arguments::new(model), kernels::$name::checked);
        )*};
    }
    compare!(scale gemm copy roofline cholesky tree banks);

    let mut arguments = Arguments::new(block_transpose::MODEL);
    let (target, input, side) = black_box((Target::MK2, DataType::Half, 16));
    arguments.set_default(&target).set("input", input).unwrap();
    arguments.set("side", side).unwrap();
    compare(arguments, |blocks, z| {
        block_transpose::checked(&target, input, side, blocks, z)
    });
}
