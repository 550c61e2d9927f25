//! Evaluates a formula from its text, as a reader would.

// The values here are small enough for a float to hold exactly, apart from thirds and the like.
#![allow(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    clippy::float_cmp
)]

use cyclecast::explain::Formula;
use std::collections::HashMap;

pub fn evaluate<'a>(formula: &'a Formula, values: impl Iterator<Item = (&'a str, u64)>) -> f64 {
    let names: HashMap<_, _> = values.map(|(name, value)| (name, value as f64)).collect();
    for (position, (name, _)) in formula.definitions.iter().enumerate() {
        let is_new = formula.definitions[..position]
            .iter()
            .all(|(earlier, _)| earlier != name);
        assert!(
            is_new && !names.contains_key(&**name),
            "`{name}` has two meanings"
        );
    }
    let mut reader = Reader {
        rest: &formula.expression,
        formula,
        names: &names,
    };
    let value = reader.binary(0);
    assert_eq!(reader.rest, "", "in {formula}");
    value
}

type Operator = (&'static str, fn(f64, f64) -> f64);

/// From the loosest to the tightest.
const OPERATORS: [&[Operator]; 5] = [
    &[("||", f64::max)],
    &[("&&", f64::min)],
    &[
        ("==", |a, b| (a == b).into()),
        ("!=", |a, b| (a != b).into()),
        ("<=", |a, b| (a <= b).into()),
        (">=", |a, b| (a >= b).into()),
        ("<", |a, b| (a < b).into()),
        (">", |a, b| (a > b).into()),
    ],
    &[("+", |a, b| a + b), ("-", |a, b| a - b)],
    // A division by zero is in a branch that is not taken.
    &[
        ("*", |a, b| a * b),
        ("/", |a, b| if b == 0.0 { 0.0 } else { a / b }),
        ("%", |a, b| if b == 0.0 { 0.0 } else { a % b }),
    ],
];

struct Reader<'a> {
    rest: &'a str,
    formula: &'a Formula,
    names: &'a HashMap<&'a str, f64>,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn until(&mut self, end: &str) -> f64 {
        let value = self.binary(0);
        assert!(self.eat(end), "expected `{end}` at `{}`", self.rest);
        value
    }

    fn binary(&mut self, level: usize) -> f64 {
        let Some(operators) = OPERATORS.get(level) else {
            return self.primary();
        };
        let mut value = self.binary(level + 1);
        while let Some((_, apply)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            value = apply(value, self.binary(level + 1));
        }
        if level == 3 {
            (value * 1e6).round() / 1e6
        } else {
            value
        }
    }

    /// The terms of a `sum(.. for i in ..)` or the like, if that is what follows the bracket.
    fn terms(&mut self) -> Option<Vec<f64>> {
        let mut depth = 0;
        let mut places = self.rest.char_indices();
        let end = places.find(|&(at, c)| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth < 0 || (depth == 0 && self.rest[at..].starts_with(" for "))
        });
        let (body, head) = self.rest.split_at(end.filter(|_| depth == 0)?.0);
        let index;
        (index, self.rest) = head[" for ".len()..].split_once(" in ").unwrap();
        let trips = self.until("..") as u64..self.until(")") as u64;
        let mut names = self.names.clone();
        let terms = trips.map(|trip| {
            let _ = names.insert(index, trip as f64);
            Reader {
                rest: body,
                formula: self.formula,
                names: &names,
            }
            .binary(0)
        });
        Some(terms.collect())
    }

    /// What follows `match`.
    fn arms(&mut self) -> f64 {
        let (subject, arms) = (
            self.until("{").to_string(),
            self.rest.split_once('}').unwrap(),
        );
        self.rest = arms.1;
        let mut arms = arms.0.split(',').map(|arm| arm.split_once("=>").unwrap());
        let is_taken = |pattern: &str| pattern.trim() == subject || pattern.trim() == "_";
        let taken = arms.find(|(patterns, _)| patterns.split('|').any(is_taken));
        taken.unwrap().1.trim().parse().unwrap()
    }

    fn primary(&mut self) -> f64 {
        for (open, close) in [("(", ")"), ("[", "]")] {
            if self.eat(open) {
                return self.until(close);
            }
        }
        if self.eat("-") {
            return -self.primary();
        }
        let rest = self.rest.trim_start();
        let is_fraction = rest
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix('.')
            .is_some_and(|it| !it.starts_with('.'));
        let word;
        (word, self.rest) = rest.split_at(
            rest.find(|c: char| !c.is_alphanumeric() && c != '_' && !(c == '.' && is_fraction))
                .unwrap_or(rest.len()),
        );
        if word == "if" {
            let (test, then) = (self.until("{"), self.until("} else {"));
            let otherwise = self.until("}");
            return if test == 0.0 { otherwise } else { then };
        }
        if word == "match" {
            return self.arms();
        }
        if !self.eat("(") {
            return match self
                .formula
                .definitions
                .iter()
                .find(|(name, _)| name == word)
            {
                Some((_, meaning)) => Reader {
                    rest: meaning,
                    ..*self
                }
                .binary(0),
                None => word.parse().unwrap_or_else(|_| self.names[word]),
            };
        }
        if let Some(terms) = self.terms().map(Vec::into_iter) {
            return match word {
                "sum" => terms.sum(),
                "max" => terms.fold(0.0, f64::max),
                _ => terms.fold(u64::MAX as f64, f64::min),
            };
        }
        match word {
            "saturating_mul" => self.until(",") * self.until(")"),
            "saturating_add" => self.until(",") + self.until(")"),
            "round" => self.until(")").round(),
            "gcd" => {
                let (a, b) = (self.until(",") as u64, self.until(")") as u64);
                (1..=a.max(b))
                    .rfind(|it| a % it == 0 && b % it == 0)
                    .unwrap_or(0) as f64
            }
            "min" => self.until(",").min(self.until(")")),
            "max" => self.until(",").max(self.until(")")),
            "floor" => self.until(")").floor(),
            "ceil" => self.until(")").ceil(),
            "bits" => (self.until(")").max(0.0) + 1.0).log2().ceil(),
            _ => panic!("no function `{word}`"),
        }
    }
}
