//! Blocks of points against the compiled functions, and against the interpreter.

use crate::generated::{ALL, FRACTIONAL, Generated, Kind};
use cyclecast::{
    Amount, Failure, Model, Param, Value,
    batch::{BatchError, Points},
    description::{Binary, Form, LevelKind},
    helper,
    interpret::{Arguments, InterpretError},
    model,
};
use cyclecast_tests::cases::{self, Estimator, Reader, Visitor};
use fastrand::Rng;
use std::path::Path;

const KINDS: [Kind; 3] = [Kind::Red, Kind::Green, Kind::Blue];

/// A cost as its bits.
fn exact<E: Into<Failure>>(cost: Result<impl Into<Amount>, E>) -> Result<u64, Failure> {
    let cost = cost.map_err(Into::into)?.into();
    Ok(cost.whole().unwrap_or(cost.as_f64().to_bits()))
}

/// The costs. It also checks that no point in the domain was refused, which `amounts` would hide.
fn costs(points: &Points) -> Vec<Result<u64, Failure>> {
    let costs: Vec<_> = points.amounts().unwrap().into_iter().map(exact).collect();
    let refused = points.evaluate_into(&mut vec![0; points.len()], 1, &mut || false);
    let failing = (0..points.len()).filter(|&point| costs[point].is_err());
    assert_eq!(refused.unwrap(), failing.collect::<Vec<_>>());
    costs
}

/// Numbers of one style, so that intervals sometimes prove things and sometimes do not.
fn column(random: &mut Rng, len: usize, most_bits: u32) -> Vec<u64> {
    let (style, bits) = (random.u8(..4), random.u32(1..=most_bits));
    let base = random.u64(..) >> (64 - bits);
    let draw = |_| match style {
        0 => base,
        1 => base.saturating_add(random.u64(..3)),
        2 => random.u64(..13),
        _ => random.u64(..) >> (64 - random.u32(1..=bits)),
    };
    (0..len).map(draw).collect()
}

/// How many points were in the domain.
fn check<C: Into<Amount>>(generated: &Generated<C>, random: &mut Rng) -> usize {
    const LEN: usize = 40;
    let mut levels = generated.model.levels.iter();
    let is_closed = levels.all(|level| {
        !matches!(
            level.kind,
            LevelKind::Loop(Form::Open | Form::Shares | Form::Carried)
        )
    });
    let most_bits = if is_closed {
        [4, 16, 34, 64][random.usize(..4)]
    } else {
        4
    };
    let [a, b, c] = [(); 3].map(|()| column(random, LEN, most_bits));
    let kinds: Vec<_> = (0..LEN).map(|_| KINDS[random.usize(..3)]).collect();
    let list: Vec<_> = (0..random.usize(..5)).map(|_| random.u16(..9)).collect();

    let mut arguments = Arguments::new(generated.model);
    arguments.set("list", &list[..]).unwrap();
    let mut points = Points::new(arguments, LEN);
    for (name, column) in [("a", &a), ("b", &b), ("c", &c)] {
        points.vary(name, &column[..]).unwrap();
    }
    points
        .vary("kind", Vec::from_iter(kinds.iter().map(Param::to_value)))
        .unwrap();
    let costs = costs(&points);
    for (at, cost) in costs.iter().enumerate() {
        let point = (a[at], b[at], c[at], kinds[at], &list);
        let expected = exact((generated.checked)(a[at], b[at], c[at], kinds[at], &list));
        assert_eq!(*cost, expected, "at {point:?}\n{}", generated.model.source);
    }
    costs.iter().flatten().count()
}

#[test]
fn generated_models_give_their_functions_values_and_failures() {
    let (mut random, mut in_domain) = (Rng::with_seed(1), 0);
    for _ in 0..12 {
        in_domain += ALL.iter().map(|it| check(it, &mut random)).sum::<usize>();
        in_domain += FRACTIONAL
            .iter()
            .map(|it| check(it, &mut random))
            .sum::<usize>();
    }
    assert!(
        in_domain > 3000,
        "only {in_domain} points were in the domain"
    );
}

/// Compares with the interpreter, given a column for each parameter.
fn agree(model: &Model, columns: Vec<Vec<Value>>) -> usize {
    let mut points = Points::new(Arguments::new(model), columns[0].len());
    for (parameter, column) in model.parameters.iter().zip(columns) {
        points.vary(&parameter.name, column).unwrap();
    }
    let costs = costs(&points);
    for (point, cost) in costs.iter().enumerate() {
        let arguments = points.at(point).unwrap();
        let expected = arguments.amount().map_err(|error| match error {
            InterpretError::Domain(failure) => failure,
            other => panic!("{other}"),
        });
        assert_eq!(
            *cost,
            exact(expected),
            "{} at {:?}",
            model.name,
            arguments.values()
        );
    }
    costs.iter().flatten().count()
}

struct Recorded<'a>(&'a Path);

impl Visitor for Recorded<'_> {
    fn visit<A: Copy>(self, estimator: Estimator<A, impl Fn(&A) -> u64>) {
        let mut reader = Reader::default();
        let rows = cases::read(self.0)
            .into_iter()
            .take(100)
            .filter_map(|case| {
                reader.args = case.args;
                (estimator.convert)(&mut reader).map(estimator.values)
            });
        let rows: Vec<_> = rows.collect();
        // With one row's lists for all, the points stay in one block.
        let column = |at: usize| match &rows[0][at] {
            list @ Value::List(_) => vec![list.clone(); rows.len()],
            _ => rows.iter().map(|row| row[at].clone()).collect(),
        };
        if rows.first().is_some_and(|row| !row.is_empty()) {
            agree(estimator.model, (0..rows[0].len()).map(column).collect());
        }
    }
}

#[test]
fn the_estimators_agree_on_their_recorded_cases() {
    for (function, path) in cases::files(&cases::own_folder()) {
        cases::visit(&function, Recorded(&path));
    }
}

#[model]
const fn operators(which: u64, a: u64, b: u64) -> u64 {
    cost!(match which {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => a / b,
        4 => a % b,
        5 => a.div_ceil(b),
        6 => a.min(b),
        7 => a.max(b),
        8 => a.saturating_add(b),
        9 => a.saturating_sub(b),
        10 => a.saturating_mul(b),
        11 => a.pow(b),
        12 => a << b,
        13 => a >> b,
        14 => a & b,
        15 => a | b,
        16 => a ^ b,
        17 => a.gcd(b),
        18 => a.lcm(b),
        19 => a + b - 7 - a / 2,
        20 => a.ilog2() + b.next_power_of_two(),
        21 => (a as f64 / b as f64).ceil() as u64,
        _ => a.div_ceil(8) + b % 4,
    });
}

#[derive(Clone, Copy, Param)]
struct Stage {
    width: u8,
    depth: u64,
}

const STAGES: [Stage; 2] = [Stage { width: 2, depth: 9 }, Stage { width: 3, depth: 1 }];
const LATENCIES: [u32; 5] = [4, 8, 15, 16, 23];

#[helper]
const fn widened(stage: &Stage, by: u64) -> Stage {
    Stage {
        width: stage.width * by,
        ..*stage
    }
}

#[model]
const fn parts(which: u64, a: u64, b: u64) -> u64 {
    let mut loads = [0_u64; 3];
    let mut stage = STAGES[which % 3];
    for i in 0..a % 7 {
        loads[(i + b) % 4] += LATENCIES[i];
        if loads[1] > 9 {
            stage = widened(&stage, b % 40);
        }
    }
    cost!(loads[0] + 2 * loads[1] + 3 * loads[2] + stage.width * stage.depth);
    if which > 18 {
        for &latency in &LATENCIES[..b % 7] {
            cost!(latency);
        }
    }
}

#[model]
const fn polynomials(which: u64, a: u64, b: u64) -> u64 {
    for i in b..a {
        if which % 2 == 0 {
            cost!((a - i) * (i + which));
        } else {
            cost!(i * i * i);
        }
    }
}

#[model]
const fn fractions(which: u64, a: u64, b: u64) -> f64 {
    for i in 0..a {
        cost!(0.1 * i as f64);
        for j in 0..i {
            for _ in 0..j {
                cost!(b as f64 / which as f64);
            }
        }
    }
}

#[test]
fn operators_lists_and_series_agree_on_numbers_of_every_size() {
    assert_eq!(Binary::ALL.len(), 19, "`operators` must have each");
    let mut random = Rng::with_seed(2);
    for model in [
        operators::MODEL,
        parts::MODEL,
        polynomials::MODEL,
        fractions::MODEL,
    ] {
        let mut in_domain = 0;
        for round in 0..230 {
            let which = (0..30).map(|_| {
                if round < 207 {
                    round % 23
                } else {
                    random.u64(..23)
                }
            });
            let (which, bits) = (which.collect(), [8, 20, 33, 53, 64][random.usize(..5)]);
            let columns = [
                which,
                column(&mut random, 30, bits),
                column(&mut random, 30, bits),
            ];
            let values = |column: Vec<u64>| column.into_iter().map(Value::Number).collect();
            in_domain += agree(model, columns.map(values).into());
        }
        assert!(in_domain > 1000, "{}: {in_domain}", model.name);
    }
}

#[model]
const fn hailstones(n: u64, rounds: u64) -> u64 {
    let mut left = n;
    while left > 1 {
        cost!(1);
        left = if left % 2 == 0 {
            left / 2
        } else {
            3 * left + 1
        };
    }
    for i in 0..rounds {
        cost!(i.count_ones());
    }
}

#[test]
fn a_few_long_loops_among_several_blocks_have_their_values() {
    let starts: Vec<u64> = (0..2500).collect();
    let rounds: Vec<u64> = (0..2500)
        .map(|at| if at % 700 == 5 { 3000 } else { 2 })
        .collect();
    let mut points = Points::new(Arguments::new(hailstones::MODEL), starts.len());
    points
        .vary("n", &starts[..])
        .unwrap()
        .vary("rounds", &rounds[..])
        .unwrap();
    let expected = starts
        .iter()
        .zip(&rounds)
        .map(|(&n, &rounds)| Ok(hailstones(n, rounds)));
    assert!(costs(&points).into_iter().eq(expected));
}

#[test]
fn columns_repeat_as_the_axes_of_a_grid() {
    let mut points = Points::new(Arguments::new(operators::MODEL), 3 * 50 * 23);
    points
        .vary_slowly("a", vec![7_u64, 90, 1000], 50 * 23)
        .unwrap();
    points
        .vary_slowly("b", Vec::from_iter(0..50_i64), 23)
        .unwrap();
    points.vary("which", Vec::from_iter(0..23_u64)).unwrap();
    let expected = (0..points.len()).map(|at| {
        let a = [7, 90, 1000][at / (50 * 23)];
        exact(operators::checked(at as u64 % 23, a, at as u64 / 23 % 50))
    });
    assert!(costs(&points).into_iter().eq(expected));
}

#[test]
fn threads_give_the_same_values_and_the_first_error() {
    let sizes = Vec::from_iter((0..300_000_i64).map(|at| at % 70_001));
    let mut arguments = Arguments::new(operators::MODEL);
    arguments
        .set("which", 3)
        .unwrap()
        .set("a", 1 << 20)
        .unwrap();
    let (mut points, mut out) = (Points::new(arguments, sizes.len()), vec![1; sizes.len()]);
    points.vary("b", &sizes[..]).unwrap();
    let refused = points.evaluate_into(&mut out, 2, &mut || false).unwrap();
    assert!(refused.into_iter().eq((0..sizes.len()).step_by(70_001)));
    let quotient = |&size: &i64| (1_u64 << 20).checked_div(size as u64).unwrap_or(0);
    assert!(out.iter().copied().eq(sizes.iter().map(quotient)));

    points
        .vary("b", Vec::from_iter((0..300_000).map(|at| 32_766_i64 - at)))
        .unwrap();
    let error = points
        .evaluate_into(&mut out, 2, &mut || false)
        .unwrap_err();
    assert_eq!(error.to_string(), "`b`: `-1` does not fit `u64`");
}

#[test]
fn a_wrong_number_a_long_loop_and_a_request_to_stop_end_it() {
    let mut points = Points::new(Arguments::new(hailstones::MODEL), 2);
    let error = |points: &Points| points.amounts().unwrap_err().to_string();
    points.vary("n", vec![1_i64, -3]).unwrap();
    assert_eq!(
        error(&points),
        "`hailstones` needs a value for `rounds: u64`"
    );
    points.vary("rounds", vec![1_u64 << 31]).unwrap();
    assert_eq!(error(&points), "`n`: `-3` does not fit `u64`");
    let float = points.vary("n", vec![2.0]).unwrap_err();
    assert_eq!(float.to_string(), "`n`: `2.0` does not fit `u64`");
    points.vary("n", vec![1_u64, 2]).unwrap();
    assert!(error(&points).contains("runs more than"));

    points.vary("rounds", vec![40_000_000_u64]).unwrap();
    let stopped = points.evaluate_into(&mut [0; 2], 1, &mut || true);
    assert!(matches!(stopped, Err(BatchError::Stopped)));
}
