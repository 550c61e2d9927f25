//! The search against enumeration, on models that are drawn to lean on each rule of the bounds:
//! products that cancel, capacities, divisibility, conditions in branches, huge integers and floats.
//!
//! `PLAN_ROUNDS` sets how many are drawn.

use crate::{combinations, front_of};
use cyclecast::{
    Amount, Model,
    interpret::Arguments,
    load::Library,
    plan::{self, Domain, Ranking, Search},
};
use fastrand::Rng;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

struct Writer(Rng);

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        (*self.0.choice(choices).unwrap()).to_owned()
    }

    fn variable(&mut self) -> String {
        self.pick(&NAMES)
    }

    fn size(&mut self) -> String {
        self.pick(&[
            "12_u64", "24_u64", "60_u64", "97_u64", "360_u64", "5040_u64",
        ])
    }

    fn divisor(&mut self) -> String {
        match self.0.u8(..8) {
            0..=3 => self.variable(),
            4 | 5 => format!("({} * {})", self.variable(), self.variable()),
            6 => format!("({} + {})", self.variable(), self.0.u8(..3)),
            _ => format!("{}_u64", self.0.u8(2..9)),
        }
    }

    fn whole(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.0.u8(..6) {
                0 | 1 => self.variable(),
                2 | 3 => format!("{}.div_ceil({})", self.size(), self.divisor()),
                4 => format!("({} / {})", self.size(), self.divisor()),
                _ => format!("{}_u64", self.0.u8(1..9)),
            };
        }
        let [x, y] = [depth - 1, self.0.u32(..depth)].map(|it| self.whole(it));
        match self.0.u8(..22) {
            0..=6 => format!("({x} * {y})"),
            7..=9 => format!("({x} + {y})"),
            10 | 11 => format!("{x}.div_ceil({})", self.divisor()),
            12 => format!("({x} / {})", self.divisor()),
            13 => format!("({x} + {y} - 1)"),
            14 => format!("{x}.saturating_sub({y})"),
            15 => format!("{x}.{}({y})", self.pick(&["min", "max"])),
            16 => format!("(if {} {{ {x} }} else {{ {y} }})", self.condition(0)),
            17 => format!("({x} % {})", self.divisor()),
            18 => format!("({x} - {x} / {})", self.divisor()),
            19 => format!("({x} * {})", self.pick(&["1_000_003", "4_000_000_000_037"])),
            20 => format!(
                "(({x} as f64 / {:.1}).ceil() as u64)",
                0.1 + 9.0 * self.0.f64()
            ),
            _ => format!(
                "(0..{}).map(|i| ({y} + i * i) / 3).sum::<u64>()",
                self.variable()
            ),
        }
    }

    fn float(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.0.u8(..4) {
                0 => format!("{:.2}_f64", 0.01 + 5.0 * self.0.f64()),
                depth => format!("({} as f64)", self.whole(u32::from(depth / 3))),
            };
        }
        let [x, y] = [depth - 1, self.0.u32(..depth)].map(|it| self.float(it));
        match self.0.u8(..13) {
            0..=2 => format!("({x} * {y})"),
            3 | 4 => format!("({x} + {y})"),
            5 | 6 => format!("({x} / {} as f64)", self.divisor()),
            7 => format!("({x} / (1.0 - {y} / 40.0))"),
            8 => format!("({x} - {y}).abs()"),
            9 => format!("{x}.{}({y})", self.pick(&["min", "max"])),
            10 => format!(
                "{x}.{}",
                self.pick(&[
                    "ceil()",
                    "floor()",
                    "sqrt()",
                    "powi(2)",
                    "ln()",
                    "powf(0.7)"
                ])
            ),
            11 => format!("(if {x} < 9.5 {{ {y} }} else {{ {x} }})"),
            _ => format!("({x} - {y})"),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let [x, y, z] = [(); 3].map(|()| self.variable());
        match self.0.u8(..10 + 4 * u8::from(depth > 0)) {
            0 | 1 => format!("{x} * {y} * {z} <= {}", self.0.u32(20..400)),
            2 => format!("{x} * {y} + 2 * {y} * {z} < {}", self.0.u32(20..200)),
            3 => format!("{} % ({x} * {y}) == 0", self.size()),
            4 => format!("{x} % {y} == 0"),
            5 => format!("{x} {} {y}", self.pick(&["<=", "<", "!=", ">="])),
            6 => format!("{x} * {y} == {}", self.pick(&["12", "24", "36"])),
            7 | 8 => format!(
                "{} {} {}",
                self.whole(1),
                self.pick(&["<=", ">"]),
                self.whole(1)
            ),
            9 if self.0.bool() => format!("{} < {}", self.float(1), self.float(0)),
            9 => format!(
                "{x} as f64 / 7.0 < 1.0 && 5.0 / (1.0 - {x} as f64 / 7.0) <= {}",
                self.float(1)
            ),
            10 | 11 => format!("({} || {})", self.condition(0), self.condition(0)),
            12 => format!("!({} && {})", self.condition(0), self.condition(0)),
            _ => format!(
                "(if {x} > 4 {{ {} }} else {{ {} }})",
                self.condition(0),
                self.condition(0)
            ),
        }
    }

    fn model(&mut self, name: &str, conditions: u8) -> String {
        let is_float = self.0.u8(..4) == 0;
        let mut body = String::new();
        for _ in 0..self.0.u8(..=conditions) {
            body += &format!("    require!({}, \"drawn\");\n", self.condition(1));
        }
        for _ in 0..self.0.u8(1..4) {
            let depth = self.0.u32(1..4);
            body += &format!(
                "    cost!({});\n",
                if is_float {
                    self.float(depth)
                } else {
                    self.whole(depth)
                }
            );
        }
        let returns = if is_float { "f64" } else { "u64" };
        format!(
            "#[model]\npub fn {name}(a: u64, b: u64, c: u64, d: u64) -> {returns} {{\n{body}}}\n"
        )
    }

    fn domain(&mut self) -> Domain {
        let first = self.0.u64(..6);
        match self.0.u8(..5) {
            0 => Domain::divisors(*self.0.choice(&[12, 24, 30]).unwrap()),
            1 => Domain::splits(self.0.u32(8..20)),
            _ => Domain::from(first..=first + self.0.u64(2..7)),
        }
    }
}

/// A number that orders as a cost does.
fn key(amount: Amount) -> u64 {
    amount.whole().unwrap_or((amount.as_f64() + 0.0).to_bits())
}

fn costs(model: &Model, points: &[Vec<u64>]) -> Vec<Option<Amount>> {
    let mut arguments = Arguments::new(model);
    let costs = points.iter().map(|point| {
        NAMES
            .iter()
            .zip(point)
            .for_each(|(name, &value)| _ = arguments.set(name, value).unwrap());
        arguments.amount().ok().filter(|&it| it != u64::MAX)
    });
    costs.collect()
}

fn keys(ranking: Ranking) -> Vec<crate::Ranked> {
    let plans = ranking.plans.iter();
    plans
        .map(|it| {
            (
                it.amounts().iter().copied().map(key).collect(),
                it.values().to_vec(),
            )
        })
        .collect()
}

#[test]
fn drawn_models_give_what_enumeration_does() {
    let rounds = std::env::var("PLAN_ROUNDS").map_or(60, |it| it.parse().unwrap());
    let mut with_plans = 0;
    for seed in 0..rounds {
        let mut writer = Writer(Rng::with_seed(seed));
        let source = format!(
            "use cyclecast::model;\n{}{}",
            writer.model("first", 3),
            writer.model("second", 0)
        );
        let library =
            Library::parse("drawn.rs", &source).unwrap_or_else(|it| panic!("{it}\n{source}"));
        let models = ["first", "second"].map(|name| library.model(name).unwrap());
        let domains = [(); 4].map(|()| writer.domain());
        let context = format!("seed {seed}: {domains:?}\n{source}");
        let points = combinations(&domains.each_ref().map(|it| it.iter().collect()));
        let [first, second] = models.map(|model| costs(model, &points));

        // Small regions, where a bound has the least room to hide an error.
        for _ in 0..8 {
            let corners = [(); 2].map(|()| writer.0.choice(&points).unwrap());
            let widths = [(); 4].map(|()| writer.0.bool());
            let ranges = [0, 1, 2, 3].map(|at| {
                let (a, b) = (corners[0][at], corners[usize::from(widths[at])][at]);
                a.min(b)..=a.max(b)
            });
            let bounds = plan::bounds(
                &Arguments::new(models[0]),
                NAMES.into_iter().zip(ranges.clone()),
            )
            .unwrap();
            for (point, cost) in points.iter().zip(&first) {
                if let Some(cost) = cost.filter(|_| {
                    point
                        .iter()
                        .zip(&ranges)
                        .all(|(it, range)| range.contains(it))
                }) {
                    let holds = bounds.as_ref().is_some_and(|it| {
                        cost >= Amount::Whole(*it.start())
                            && (cost <= Amount::Whole(*it.end()) || *it.end() == u64::MAX)
                    });
                    assert!(
                        holds,
                        "{cost} at {point:?} is outside {bounds:?} for {ranges:?}, {context}"
                    );
                }
            }
        }

        let most = writer
            .0
            .choice(&second)
            .unwrap()
            .unwrap_or(Amount::Whole(500));
        let all =
            first
                .iter()
                .zip(&second)
                .zip(&points)
                .filter_map(|((&first, &second), point)| {
                    Some((
                        vec![
                            key(first?),
                            key(second.filter(|&it| seed % 2 == 0 || it <= most)?),
                        ],
                        point.clone(),
                    ))
                });
        let mut all: Vec<_> = all.collect();
        all.sort();
        let search = Search::minimise(models[0]).then(models[1]);
        let search = if seed % 2 == 0 {
            search
        } else {
            search.limit(models[1], most)
        };
        let search = NAMES
            .into_iter()
            .zip(domains)
            .fold(search, |search, (name, domain)| search.vary(name, domain));
        for count in [1, 9] {
            assert_eq!(
                keys(search.top(count).unwrap()),
                all[..count.min(all.len())],
                "{context}"
            );
        }
        assert_eq!(keys(search.pareto().unwrap()), front_of(&all), "{context}");
        match all.is_empty() {
            true => assert!(
                matches!(search.best(), Err(plan::PlanError::NothingFits(_))),
                "{context}"
            ),
            false => with_plans += 1,
        }
    }
    assert!(
        with_plans > rounds / 2,
        "too few searches have a plan to show much"
    );
}
