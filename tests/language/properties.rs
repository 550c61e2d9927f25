//! Generated models against plainly running their loops.

#![allow(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss
)]

use crate::{
    formula::evaluate,
    generated::{ALL, FRACTIONAL, Generated, Kind},
};
use cyclecast::{
    description::{Form, LevelKind},
    explain::Formula,
    interpret::{Arguments, InterpretError},
};

#[derive(Debug)]
struct Point {
    numbers: [u64; 3],
    kind: Kind,
    list: Vec<u16>,
}

impl Point {
    fn draw(random: &mut fastrand::Rng) -> Self {
        Self {
            numbers: [(); 3].map(|()| random.u64(..13).min(random.u64(..26))),
            kind: [Kind::Red, Kind::Green, Kind::Blue][random.usize(..3)],
            list: (0..random.usize(..5)).map(|_| random.u16(..9)).collect(),
        }
    }

    /// The arguments, with the first `open` numbers left open.
    fn arguments<C>(&self, generated: &Generated<C>, open: usize) -> Arguments {
        let mut arguments = Arguments::new(generated.model);
        let _ = arguments
            .set("kind", self.kind)
            .unwrap()
            .set("list", &self.list[..])
            .unwrap();
        for (name, number) in ["a", "b", "c"].into_iter().zip(self.numbers).skip(open) {
            let _ = arguments.set(name, number).unwrap();
        }
        arguments
    }

    fn plain<C>(&self, generated: &Generated<C>) -> Option<u64> {
        let [a, b, c] = self.numbers;
        (generated.plain)(a, b, c, self.kind, &self.list)
    }
}

#[test]
fn the_closed_form_the_interpreter_and_the_loops_agree() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut in_domain = 0;
    for generated in ALL {
        for point in (0..200).map(|_| Point::draw(&mut random)) {
            let ([a, b, c], expected) = (point.numbers, point.plain(generated));
            let context = || {
                format!(
                    "{} at {point:?}\n{}",
                    generated.model.name, generated.model.source
                )
            };
            assert_eq!(
                (generated.checked)(a, b, c, point.kind, &point.list).ok(),
                expected,
                "{}",
                context()
            );
            match point.arguments(generated, 0).breakdown() {
                Ok(breakdown) => {
                    let own: u64 = breakdown.tree().walk().map(|(_, level)| level.own).sum();
                    assert_eq!(
                        [Some(breakdown.total()), Some(own)],
                        [expected; 2],
                        "{}",
                        context()
                    );
                    in_domain += 1;
                }
                Err(error) => assert!(
                    expected.is_none() && matches!(error, InterpretError::Domain(_)),
                    "{}",
                    context()
                ),
            }
        }
    }
    assert!(
        in_domain > ALL.len() * 80,
        "too few points are in the domain to show much"
    );
}

#[test]
fn fractions_agree_with_the_loops_but_for_rounding_and_with_the_interpreter_to_the_bit() {
    let mut random = fastrand::Rng::with_seed(4);
    for generated in FRACTIONAL {
        for (round, point) in (0..200).map(|round| (round, Point::draw(&mut random))) {
            let ([a, b, c], context) = (
                point.numbers,
                format!("at {point:?}\n{}", generated.model.source),
            );
            let cost = (generated.checked)(a, b, c, point.kind, &point.list);
            let amounts = point.arguments(generated, 0).amounts();
            let total = amounts.as_ref().map(|it| it.total().as_f64().to_bits());
            assert_eq!(
                total.map_err(Clone::clone),
                cost.map(f64::to_bits).map_err(Into::into),
                "{context}"
            );
            let quarters = point.plain(generated);
            assert_eq!(quarters.is_some(), cost.is_ok(), "{context}");
            let (Some(quarters), Ok(cost), Ok(amounts)) = (quarters, cost, amounts) else {
                continue;
            };
            let mut found = vec![
                cost,
                amounts
                    .tree()
                    .walk()
                    .map(|(_, level)| level.own.as_f64())
                    .sum(),
            ];
            if generated.is_linear && round < 12 {
                let formula = Formula::of(&point.arguments(generated, round % 4)).unwrap();
                found.push(evaluate(
                    &formula,
                    ["a", "b", "c"].into_iter().zip(point.numbers),
                ));
            }
            let expected = quarters as f64 / 4.0;
            assert!(
                found
                    .iter()
                    .all(|it| (it - expected).abs() <= 1e-9 * expected),
                "{found:?} for {expected} {context}"
            );
        }
    }
}

#[test]
fn no_formula_is_much_longer_than_its_model() {
    for model in ALL
        .iter()
        .map(|it| it.model)
        .chain(FRACTIONAL.iter().map(|it| it.model))
    {
        // A model that fails whatever its arguments are has no formula.
        let formula = Formula::of(&Arguments::new(model))
            .map(|it| it.to_string())
            .unwrap_or_default();
        let called: usize = model
            .callees
            .iter()
            .flatten()
            .map(|callee| callee.source.len())
            .sum();
        assert!(
            formula.len() <= 3 * (model.source.len() + called),
            "{formula}\n{}",
            model.source
        );
    }
}

#[test]
fn linear_uses_of_an_index_have_closed_forms() {
    for Generated { model, .. } in ALL.iter().filter(|generated| generated.is_linear) {
        let open = model
            .levels
            .iter()
            .find(|level| matches!(level.kind, LevelKind::Loop(Form::Open)));
        assert!(open.is_none(), "{open:?} in {}", model.source);
    }
}

#[test]
fn the_printed_formula_gives_the_value() {
    let mut random = fastrand::Rng::with_seed(3);
    for generated in ALL.iter().filter(|generated| generated.is_linear) {
        for (round, point) in (0..12).map(|round| (round, Point::draw(&mut random))) {
            let Some(expected) = point.plain(generated) else {
                continue;
            };
            let formula = Formula::of(&point.arguments(generated, round % 4)).unwrap();
            let values = ["a", "b", "c"].into_iter().zip(point.numbers);
            assert_eq!(
                evaluate(&formula, values).round() as u64,
                expected,
                "{formula}\nat {point:?}\n{}",
                generated.model.source
            );
        }
    }
}

#[test]
fn the_formula_of_a_loop_with_no_trips_is_0_whatever_its_body_subtracts() {
    #[cyclecast::model]
    const fn head(n: u64, a: u64, b: u64) -> u64 {
        for i in 0..n {
            cost!(if i < a - b { 7 } else { 1 });
        }
    }
    let formula = Formula::of(&Arguments::new(head::MODEL)).unwrap();
    for values @ [n, a, b] in [[0, 1, 5], [4, 5, 3], [4, 9, 1]] {
        let values = ["n", "a", "b"].into_iter().zip(values);
        assert_eq!(
            evaluate(&formula, values) as u64,
            head(n, a, b),
            "{formula}"
        );
    }
}
