//! Conditions, and what follows from one that holds.
//!
//! A comparison that the ranges decide becomes a literal. That drops the checks which cannot fail,
//! and leaves compilers no comparison to call useless.

use super::code::{Code, Form, Precedence, Relation};
use crate::description::{Interval, Type};

/// The text of an expression that never changes, and where it lies.
pub type Fact = (String, Interval);

impl Code {
    pub fn less(&self, other: &Self) -> Self {
        self.compared(Relation::Less, other, self.range.less(other.range))
    }

    pub fn equal(&self, other: &Self) -> Self {
        self.compared(Relation::Equal, other, self.range.equal(other.range))
    }

    fn compared(&self, relation: Relation, other: &Self, outcomes: Interval) -> Self {
        match outcomes.as_point() {
            _ if self.text == other.text => Self::flag(matches!(relation, Relation::Equal)),
            Some(outcome) => Self::flag(outcome == 1),
            None => comparison(relation, true, [self.clone(), other.clone()]),
        }
    }

    /// Whether a condition holds, if that is known.
    pub fn outcome(&self) -> Option<bool> {
        self.range.as_point().map(|number| number == 1)
    }

    pub fn negated(&self) -> Self {
        if let Some(outcome) = self.outcome() {
            return Self::flag(!outcome);
        }
        match &self.form {
            Form::Comparison(relation, holds, pair) => {
                comparison(*relation, !holds, (**pair).clone())
            }
            Form::Not(inner) => (**inner).clone(),
            Form::And(pair) => pair[0].negated().or(&pair[1].negated()),
            Form::Or(pair) => pair[0].negated().and(&pair[1].negated()),
            Form::Other | Form::Literal | Form::Parts(_) => Self::of(
                format!("!{}", self.at(Precedence::Prefix)),
                Type::Bool,
                [self],
            )
            .binding(Precedence::Prefix)
            .made_of(Form::Not(self.clone().into())),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        match (self.outcome(), other.outcome()) {
            (Some(false), _) | (_, Some(true)) => self.clone(),
            (Some(true), _) | (_, Some(false)) => other.clone(),
            (None, None) => (self.infix("&&", other, Precedence::And, Type::Bool))
                .made_of(Form::And([self.clone(), other.clone()].into())),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match (self.outcome(), other.outcome()) {
            (Some(true), _) | (_, Some(false)) => self.clone(),
            (Some(false), _) | (_, Some(true)) => other.clone(),
            (None, None) => (self.infix("||", other, Precedence::Or, Type::Bool))
                .made_of(Form::Or([self.clone(), other.clone()].into())),
        }
    }

    /// What is known wherever this condition holds.
    pub fn implications(&self) -> Vec<Fact> {
        let mut facts = match &self.form {
            Form::Comparison(relation, holds, pair) => {
                let ranges = narrowed(*relation, *holds, pair[0].range, pair[1].range);
                let sides = pair.iter().zip(ranges);
                let sides = sides.filter(|(side, _)| !side.is_mutable && !side.is_literal());
                sides
                    .map(|(side, range)| (side.text.clone(), range))
                    .collect()
            }
            Form::And(pair) => pair.iter().flat_map(Self::implications).collect(),
            Form::Or(pair) => {
                let others = pair[1].implications();
                let shared = pair[0]
                    .implications()
                    .into_iter()
                    .filter_map(|(text, range)| {
                        let (_, other) = others.iter().find(|(own, _)| *own == text)?;
                        Some((text, range.hull(*other)))
                    });
                shared.collect()
            }
            Form::Other | Form::Literal | Form::Parts(_) | Form::Not(_) => Vec::new(),
        };
        if !self.is_mutable && self.outcome().is_none() {
            facts.push((self.text.clone(), Interval::point(1)));
            facts.push((self.negated().text, Interval::point(0)));
        }
        facts
    }
}

fn comparison(relation: Relation, holds: bool, pair: [Code; 2]) -> Code {
    // A literal reads better on the right.
    let is_turned = pair[0].is_literal();
    let sign = match (relation, holds, is_turned) {
        (Relation::Less, true, false) => "<",
        (Relation::Less, true, true) => ">",
        (Relation::Less, false, false) => ">=",
        (Relation::Less, false, true) if pair[0].number() != Some(0) => "<=",
        (Relation::Less, false, true) | (Relation::Equal, true, _) => "==",
        (Relation::Equal, false, _) => "!=",
    };
    let (left, right) = (
        &pair[usize::from(is_turned)],
        &pair[usize::from(!is_turned)],
    );
    // Compilers warn of `!a == b`.
    let left = match left.precedence {
        Precedence::Prefix => left.clone().binding(Precedence::Choice),
        _ => left.clone(),
    };
    left.infix(sign, right, Precedence::Comparison, Type::Bool)
        .made_of(Form::Comparison(relation, holds, pair.into()))
}

/// Where two numbers lie, given how they compare.
fn narrowed(relation: Relation, holds: bool, a: Interval, b: Interval) -> [Interval; 2] {
    let apart = |own: Interval, other: Interval| match other.as_point() {
        Some(end) if end == own.low => Interval::new(end.saturating_add(1), own.high),
        Some(end) if end == own.high => Interval::new(own.low, end.saturating_sub(1)),
        _ => own,
    };
    match (relation, holds) {
        (Relation::Less, true) => [
            Interval::new(0, b.high.saturating_sub(1)),
            Interval::new(a.low.saturating_add(1), u64::MAX),
        ],
        (Relation::Less, false) => [Interval::new(b.low, u64::MAX), Interval::new(0, a.high)],
        (Relation::Equal, true) => [b, a],
        (Relation::Equal, false) => [apart(a, b), apart(b, a)],
    }
}
