//! Writes conditions.

use super::{
    cases::Cases,
    print::{Binding::*, Text},
    translate::Translator,
};
use crate::{
    description::{FloatTest, Type},
    symbolic::{Id, Term},
};
use itertools::Itertools;

impl Translator<'_> {
    /// A condition, or its opposite.
    pub fn condition(&self, id: Id, holds: bool) -> Text {
        let is_compound = matches!(self.terms[id], Term::Select(..));
        if is_compound && self.is_named(id) {
            return Text(
                format!("{}{}", if holds { "" } else { "!" }, self.show(id, Tight)),
                Tight,
            );
        }
        let relation = |a, signs: [&str; 2], b: String| {
            Text(
                format!("{} {} {b}", self.show(a, Sum), signs[usize::from(holds)]),
                Sum,
            )
        };
        let join = |(a, a_holds), is_and: bool, b| {
            let parts = [
                self.condition(a, a_holds == holds),
                self.condition(b, holds),
            ]
            .map(|part| part.within(Sum));
            Text(
                parts.join(if is_and == holds { " && " } else { " || " }),
                Loose,
            )
        };
        if let Some(cases) = self.cases[id.0 as usize]
            .as_ref()
            .filter(|it| matches!(it.arms.len(), 1..=3))
        {
            let (sign, joint) = if (cases.otherwise == 0) == holds {
                ("==", " || ")
            } else {
                ("!=", " && ")
            };
            let subject = self.show(cases.subject, Sum);
            let mut tests = cases
                .arms
                .keys()
                .map(|&value| format!("{subject} {sign} {}", self.case(cases, value)));
            return Text(
                tests.join(joint),
                if cases.arms.len() == 1 { Sum } else { Loose },
            );
        }
        let is = |id, number| self.terms.as_number(id) == Some(number);
        match self.terms[id] {
            Term::Not(inner) => self.condition(inner, !holds),
            Term::Less(a, b) if self.terms.as_number(a).is_some() => {
                relation(b, ["<=", ">"], self.show(a, Sum))
            }
            Term::Less(a, b) => relation(a, [">=", "<"], self.show(b, Sum)),
            Term::Equal(a, b) => relation(a, ["!=", "=="], self.show(b, Sum)),
            Term::FloatTest(FloatTest::Less, a, b) => relation(a, [">=", "<"], self.show(b, Sum)),
            Term::FloatTest(FloatTest::AtMost, a, b) => relation(a, [">", "<="], self.show(b, Sum)),
            Term::FloatTest(FloatTest::Equal, a, b) => relation(a, ["!=", "=="], self.show(b, Sum)),
            Term::Select(a, b, otherwise) if is(otherwise, 0) || is(otherwise, 1) => {
                join((a, is(otherwise, 0)), is(otherwise, 0), b)
            }
            Term::Select(a, then, b) if is(then, 0) || is(then, 1) => {
                join((a, is(then, 1)), is(then, 0), b)
            }
            _ => Text(
                format!("{}{}", if holds { "" } else { "!" }, self.show(id, Tight)),
                Tight,
            ),
        }
    }

    /// A value of the subject, by its name if that is an open enum.
    pub fn case(&self, cases: &Cases, number: u64) -> String {
        if let Term::Input(input) = self.terms[cases.subject]
            && let Type::Enum { variants, .. } = &self.arguments.inputs()[input].ty
            && let Some(variant) = variants.iter().find(|variant| variant.number == number)
        {
            return variant.name.to_string();
        }
        number.to_string()
    }
}
