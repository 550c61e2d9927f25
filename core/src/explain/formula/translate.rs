//! Turns terms into polynomials, and writes the atoms.

use super::{
    Formula,
    cases::Cases,
    naming::{self, Atom},
    polynomial::Polynomial,
    print::{self, Binding, Binding::*, Text},
    sign::Sign,
};
use crate::{
    description::{Binary, Combine, Type, Unary},
    interpret::Arguments,
    symbolic::{Id, Span, Term, Terms},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(super) fn formula(terms: &Terms, root: Id, arguments: &Arguments) -> Formula {
    let mut needed = vec![false; root.0 as usize + 1];
    needed[root.0 as usize] = true;
    for id in (0..=root.0).rev().map(Id) {
        if needed[id.0 as usize] {
            terms[id]
                .operands()
                .into_iter()
                .for_each(|operand| needed[operand.0 as usize] = true);
        }
    }
    let mut translator = Translator {
        terms,
        arguments,
        values: Vec::new(),
        cases: Vec::new(),
        signs: Vec::new(),
        atoms: Vec::new(),
        known: FxHashMap::default(),
    };
    for (id, needed) in (0..).map(Id).zip(needed) {
        let cases = needed.then(|| Cases::of(terms, id, &translator.cases));
        translator.cases.push(cases.flatten());
        translator
            .signs
            .push(Sign::of(terms, id, &translator.signs));
        let is_index = matches!(terms[id], Term::Index(_));
        let value = if needed || is_index {
            translator.translate(id)
        } else {
            Polynomial::default()
        };
        translator.values.push(value);
    }
    let names = translator.unused_names(["t", "u", "v", "w"]);
    naming::formula(&translator.show(root, Loose), &translator.atoms, names)
}

struct Translator<'a> {
    terms: &'a Terms,
    arguments: &'a Arguments,
    /// By term.
    values: Vec<Polynomial>,
    /// By term.
    cases: Vec<Option<Cases>>,
    /// By term.
    signs: Vec<Sign>,
    atoms: Vec<Atom>,
    known: FxHashMap<String, usize>,
}

impl Translator<'_> {
    fn value(&self, id: Id) -> &Polynomial {
        &self.values[id.0 as usize]
    }

    fn text(&self, value: &Polynomial) -> Text {
        print::polynomial(value, &|atom| self.atoms[atom].mention(atom))
    }

    fn show(&self, id: Id, binding: Binding) -> String {
        self.text(self.value(id)).within(binding)
    }

    fn list(&self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.show(id, Loose)).join(", ")
    }

    fn atom(&mut self, text: Text, indices: u64) -> Polynomial {
        let atom = *self.known.entry(text.0.clone()).or_insert(self.atoms.len());
        if atom == self.atoms.len() {
            self.atoms.push(Atom { text, indices });
        }
        Polynomial::atom(atom)
    }

    fn translate(&mut self, id: Id) -> Polynomial {
        let simplified = self
            .simplified(id)
            .and_then(|it| it.without_powers(|atom| self.atoms[atom].is_flag()));
        simplified.unwrap_or_else(|| {
            let text = self.written(id);
            self.atom(text, self.terms.indices(id))
        })
    }

    /// The term in its operands' atoms, if it can be.
    fn simplified(&mut self, id: Id) -> Option<Polynomial> {
        if let Some(lookup) = self.lookup(id) {
            return Some(lookup);
        }
        match self.terms[id] {
            Term::Number(number) => Some(Polynomial::constant(number)),
            Term::Guard(test, cost) => self.guarded(test, cost),
            Term::Binary(operator, a, b) => self.binary(id, operator, a, b),
            Term::Less(..) | Term::Equal(..) | Term::Not(_) => Some(self.indicator(id)),
            Term::Select(test, then, otherwise) => self.select(id, test, [then, otherwise]),
            Term::Series(span, _) | Term::Loop(span, Combine::Sum) => self.sum(span),
            _ => None,
        }
    }

    /// A cost, with its guard only if it may not be 0 without.
    fn guarded(&mut self, test: Id, cost: Id) -> Option<Polynomial> {
        let value = self.value(cost).clone();
        let has_factor = |trips| {
            let Ok(atom) = self.value(trips).atoms().exactly_one() else {
                return false;
            };
            *self.value(trips) == Polynomial::atom(atom)
                && value.0.keys().all(|monomial| monomial.contains(&atom))
        };
        let vanishes = !self.signs[cost.0 as usize].may_miscount
            || matches!(self.terms[test], Term::Less(Id::ZERO, trips) if has_factor(trips));
        if vanishes {
            return Some(value);
        }
        self.indicator(test).times(&value)
    }

    /// A choice among numbers, as a `match`.
    fn lookup(&mut self, id: Id) -> Option<Polynomial> {
        let cases = self.cases[id.0 as usize].as_ref()?;
        if cases.arms.is_empty() {
            return Some(Polynomial::constant(cases.otherwise));
        }
        // A sum over an index needs to see it, so it must not be inside an atom.
        if !matches!(self.terms[id], Term::Select(..)) || self.terms.indices(id) != 0 {
            return None;
        }
        let name = |value| self.case(cases, value);
        let (arms, otherwise) = (cases.by_result(), cases.otherwise);
        let subject = self.show(cases.subject, Sum);
        if let [(result, values)] = &arms[..]
            && let [value] = values[..]
        {
            let sign = if *result > otherwise { "==" } else { "!=" };
            let test = self.atom(
                Text(format!("[{subject} {sign} {}]", name(value)), Tight),
                0,
            );
            let extra = test.times(&Polynomial::constant(result.abs_diff(otherwise)))?;
            return extra.plus(&Polynomial::constant(otherwise.min(*result)));
        }
        let arms = arms.iter().map(|(result, values)| {
            format!(
                "{} => {result}",
                values.iter().copied().map(name).join(" | ")
            )
        });
        let text = format!(
            "match {subject} {{ {}, _ => {otherwise} }}",
            arms.format(", ")
        );
        Some(self.atom(Text(text, Loose), 0))
    }

    fn binary(&mut self, id: Id, operator: Binary, a: Id, b: Id) -> Option<Polynomial> {
        let (left, right) = (self.value(a), self.value(b));
        let is_above = |a: &Polynomial, b| a.minus(b).is_some_and(|gap| gap.has_no_minus());
        match operator {
            Binary::Add => left.plus(right),
            Binary::Sub => left.minus(right),
            Binary::Mul => left.times(right),
            Binary::Shl => left.times(&Polynomial::constant(
                Binary::Shl.apply(1, self.terms.as_number(b)?)?,
            )),
            Binary::Div | Binary::DivCeil => left.divided(self.terms.as_number(b)?),
            Binary::SaturatingSub if is_above(left, right) => left.minus(right),
            Binary::SaturatingSub if is_above(right, left) => Some(Polynomial::default()),
            Binary::Min | Binary::Max => {
                let (shared, name) = (
                    left.common(right),
                    if operator == Binary::Min {
                        "min"
                    } else {
                        "max"
                    },
                );
                if is_above(left, right) || is_above(right, left) {
                    return Some(
                        if is_above(left, right) == (operator == Binary::Max) {
                            left
                        } else {
                            right
                        }
                        .clone(),
                    );
                }
                let [left, right] =
                    [left.minus(&shared)?, right.minus(&shared)?].map(|side| self.text(&side).0);
                shared.plus(&self.atom(
                    Text(format!("{name}({left}, {right})"), Tight),
                    self.terms.indices(id),
                ))
            }
            _ => None,
        }
    }

    fn indicator(&mut self, test: Id) -> Polynomial {
        let text = format!("[{}]", self.condition(test, true).0);
        self.atom(Text(text, Tight), self.terms.indices(test))
    }

    fn select(&mut self, id: Id, test: Id, branches: [Id; 2]) -> Option<Polynomial> {
        let [then, otherwise] = branches.map(|branch| self.value(branch).clone());
        if let Some(fixed) = self.cases[test.0 as usize]
            .as_ref()
            .filter(|it| it.arms.is_empty())
        {
            return Some(if fixed.otherwise == 0 {
                otherwise
            } else {
                then
            });
        }
        let shared = then.common(&otherwise);
        let (then, otherwise) = (then.minus(&shared)?, otherwise.minus(&shared)?);
        let indices = self.terms.indices(id);
        // A sum over an index needs to see it, so it must not be inside an atom.
        if then.is_zero() || otherwise.is_zero() || indices != 0 {
            let [holds, fails] = [true, false].map(|outcome| {
                let text = format!("[{}]", self.condition(test, outcome).0);
                self.atom(Text(text, Tight), self.terms.indices(test))
            });
            return shared
                .plus(&holds.times(&then)?)?
                .plus(&fails.times(&otherwise)?);
        }
        let text = self.choice(test, &then, &otherwise);
        shared.plus(&self.atom(text, indices))
    }

    fn choice(&self, test: Id, then: &Polynomial, otherwise: &Polynomial) -> Text {
        let (test, then, otherwise) = (
            self.condition(test, true).0,
            self.text(then).0,
            self.text(otherwise).0,
        );
        Text(
            format!("if {test} {{ {then} }} else {{ {otherwise} }}"),
            Loose,
        )
    }

    /// Takes what is fixed out of a sum, and sums powers of the index in closed form.
    fn sum(&mut self, span: Span) -> Option<Polynomial> {
        let (bit, index) = (
            self.terms.indices(span.index),
            self.value(span.index).atoms().next()?,
        );
        let [start, end] = [span.start, span.end].map(|end| self.value(end).clone());
        let mut total = Polynomial::default();
        for (moving, fixed) in self
            .value(span.body)
            .grouped(|atom| self.atoms[atom].indices & bit != 0)
        {
            let sum = if moving.iter().all(|&atom| atom == index) {
                end.power_sum(moving.len())?
                    .minus(&start.power_sum(moving.len())?)?
            } else {
                let atoms = moving
                    .iter()
                    .copied()
                    .chain(start.atoms())
                    .chain(end.atoms());
                let indices = atoms.fold(0, |bits, atom| bits | self.atoms[atom].indices) & !bit;
                let text = self.reduction("sum", span, &Polynomial::term(moving, 1.into()));
                self.atom(text, indices)
            };
            total = total.plus(&sum.times(&fixed)?)?;
        }
        Some(total)
    }

    fn reduction(&self, name: &str, span: Span, body: &Polynomial) -> Text {
        let [index, start, end] = [span.index, span.start, span.end].map(|id| self.show(id, Sum));
        let body = self.text(body).0;
        let list = body.strip_suffix(&format!("[{index}]"));
        let text = match list.filter(|list| start == "0" && end == format!("len({list})")) {
            Some(list) => format!("{name}({list})"),
            None => format!("{name}({body} for {index} in {start}..{end})"),
        };
        Text(text, Tight)
    }

    /// A condition, or its opposite.
    fn condition(&self, id: Id, holds: bool) -> Text {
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
    fn case(&self, cases: &Cases, number: u64) -> String {
        if let Term::Input(input) = self.terms[cases.subject]
            && let Type::Enum { variants, .. } = &self.arguments.inputs()[input].ty
            && let Some(variant) = variants.iter().find(|variant| variant.number == number)
        {
            return variant.name.to_string();
        }
        number.to_string()
    }

    /// The term as it stands.
    fn written(&self, id: Id) -> Text {
        let text = match &self.terms[id] {
            &Term::Binary(operator, a, b) => return self.operation(operator, a, b),
            &Term::Select(test, then, otherwise) => {
                return self.choice(test, self.value(then), self.value(otherwise));
            }
            &Term::Guard(test, cost) => {
                return self.choice(test, self.value(cost), &Polynomial::default());
            }
            &Term::Loop(span, Combine::Max) => {
                return self.reduction("max", span, self.value(span.body));
            }
            &Term::Series(span, _) | &Term::Loop(span, _) => {
                return self.reduction("sum", span, self.value(span.body));
            }
            Term::Float(bits) => f64::from_bits(*bits).to_string(),
            Term::FloatBinary(..)
            | Term::FloatUnary(..)
            | Term::FloatTest(..)
            | Term::ToFloat(_)
            | Term::ToInteger(_)
            | Term::Run(_) => format!("{:?}", self.terms[id]),
            Term::Text(text) => format!("{text:?}"),
            Term::Input(input) => self.input_name(*input).to_owned(),
            Term::Index(depth) => self
                .unused_names(["i", "j", "k"])
                .nth(*depth)
                .unwrap_or_default(),
            Term::Unary(operator, a) => {
                format!("{}({})", unary_name(*operator), self.show(*a, Loose))
            }
            Term::List(items) => format!("list({})", self.list(items)),
            Term::Record(_, parts) => format!("{{{}}}", self.list(parts)),
            Term::Len(list) => format!("len({})", self.show(*list, Loose)),
            Term::Item(list, index) => {
                format!("{}[{}]", self.show(*list, Tight), self.show(*index, Loose))
            }
            Term::Slice(list, start, end) => format!(
                "{}[{}..{}]",
                self.show(*list, Tight),
                self.show(*start, Sum),
                self.show(*end, Sum)
            ),
            Term::Field(base, _, name) => format!("{}.{name}", self.show(*base, Tight)),
            Term::Apply(function, arguments) => {
                format!("{}({})", function.name, self.list(arguments))
            }
            Term::Fail(_) | Term::Number(_) | Term::Less(..) | Term::Equal(..) | Term::Not(_) => {
                unreachable!("these simplify, or are no operand of another term")
            }
        };
        Text(text, Tight)
    }

    fn operation(&self, operator: Binary, a: Id, b: Id) -> Text {
        let infix = |sign, binding: Binding| {
            format!("{} {sign} {}", self.show(a, binding), self.show(b, Tight))
        };
        let call = |name: &str, inside: String| Text(format!("{name}({inside})"), Tight);
        let both = self.list(&[a, b]);
        match operator {
            Binary::Add => Text(infix("+", Sum), Sum),
            Binary::Sub => Text(infix("-", Sum), Sum),
            Binary::Mul => Text(infix("*", Product), Product),
            Binary::Rem => Text(infix("%", Tight), Sum),
            Binary::Div => call("floor", infix("/", Product)),
            Binary::DivCeil => call("ceil", infix("/", Product)),
            Binary::SaturatingSub => call("max", format!("{}, 0", infix("-", Sum))),
            Binary::Shl => Text(infix("<<", Tight), Loose),
            Binary::Shr => Text(infix(">>", Tight), Loose),
            Binary::And => Text(infix("&", Tight), Loose),
            Binary::Or => Text(infix("|", Tight), Loose),
            Binary::Xor => call("xor", both),
            Binary::Gcd => call("gcd", both),
            Binary::Lcm => call("lcm", both),
            Binary::Pow => call("pow", both),
            Binary::Min => call("min", both),
            Binary::Max => call("max", both),
            Binary::SaturatingAdd => call("saturating_add", both),
            Binary::SaturatingMul => call("saturating_mul", both),
        }
    }

    /// A field goes by its own name where that is clear.
    fn input_name(&self, input: usize) -> &str {
        let name = &self.arguments.inputs()[input].name;
        let short = name.rsplit('.').next().unwrap_or(name);
        let is_clear = self
            .arguments
            .locate(short)
            .is_ok_and(|(_, found)| found == (input..input + 1));
        if is_clear && short.starts_with(char::is_alphabetic) {
            short
        } else {
            name
        }
    }

    /// These names, and then the first with numbers, but none that an input has.
    fn unused_names<const N: usize>(&self, names: [&str; N]) -> impl Iterator<Item = String> {
        let all = names
            .map(str::to_owned)
            .into_iter()
            .chain((2..).map(move |number| format!("{}{number}", names[0])));
        all.filter(|name| {
            !(0..self.arguments.inputs().len()).any(|input| self.input_name(input) == name)
        })
    }
}

fn unary_name(operator: Unary) -> &'static str {
    match operator {
        Unary::Log2 => "ilog2",
        Unary::Sqrt => "isqrt",
        Unary::CountOnes => "count_ones",
        Unary::TrailingZeros => "trailing_zeros",
        Unary::NextPowerOfTwo => "next_power_of_two",
    }
}
