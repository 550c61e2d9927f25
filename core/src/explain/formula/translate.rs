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
    description::{Binary, Combine, FloatBinary, FloatUnary},
    interpret::Arguments,
    symbolic::{Id, Loops, Reading, Span, Term, Terms},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// What becomes of a product of sums.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Brackets {
    MultipliedOut,
    /// Each sum stays whole, and so does any part that the model uses more than once.
    Kept,
}

pub(super) fn formula(
    terms: &Terms,
    reading: &Reading,
    arguments: &Arguments,
    brackets: Brackets,
) -> Formula {
    let root = reading.value;
    let mut uses = vec![0; root.0 as usize + 1];
    uses[root.0 as usize] = 1;
    for id in (0..=root.0).rev().map(Id) {
        if uses[id.0 as usize] > 0 {
            terms[id]
                .operands()
                .into_iter()
                .for_each(|operand| uses[operand.0 as usize] += 1);
        }
    }
    let mut translator = Translator {
        terms,
        arguments,
        reading,
        brackets,
        uses: &uses,
        values: Vec::new(),
        cases: Vec::new(),
        signs: Vec::new(),
        atoms: Vec::new(),
        known: FxHashMap::default(),
    };
    for (id, needed) in (0..).map(Id).zip(uses.iter().map(|&uses| uses > 0)) {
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
    let mut taken = Vec::new();
    let name = |atom: &Atom| {
        let stem = atom
            .name
            .as_deref()
            .filter(|name| !is_reserved(name))
            .unwrap_or("t");
        let names =
            std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = names.into_iter().find(|name| {
            translator.is_free(name) && !translator.is_index(name) && !taken.contains(name)
        });
        taken
            .push_mut(name.expect("there are names without end"))
            .clone()
    };
    naming::formula(&translator.show(root, Loose), &translator.atoms, name)
}

/// Whether a name is that of an index or a function.
fn is_reserved(name: &str) -> bool {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    [
        "i", "j", "k", "min", "max", "sum", "product", "ceil", "floor", "len", "pow",
    ]
    .contains(&stem)
}

pub(super) struct Translator<'a> {
    pub terms: &'a Terms,
    pub arguments: &'a Arguments,
    pub reading: &'a Reading,
    brackets: Brackets,
    /// By term, how many others have it as an operand.
    uses: &'a [usize],
    /// By term.
    values: Vec<Polynomial>,
    /// By term.
    pub cases: Vec<Option<Cases>>,
    /// By term.
    signs: Vec<Sign>,
    atoms: Vec<Atom>,
    known: FxHashMap<String, usize>,
}

impl Translator<'_> {
    pub fn value(&self, id: Id) -> &Polynomial {
        &self.values[id.0 as usize]
    }

    fn text(&self, value: &Polynomial) -> Text {
        print::polynomial(value, &|atom| self.atoms[atom].mention(atom))
    }

    pub fn show(&self, id: Id, binding: Binding) -> String {
        self.text(self.value(id)).within(binding)
    }

    pub fn list(&self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.show(id, Loose)).join(", ")
    }

    fn atom(&mut self, text: Text, indices: u64) -> Polynomial {
        let atom = *self.known.entry(text.0.clone()).or_insert(self.atoms.len());
        if atom == self.atoms.len() {
            self.atoms.push(Atom {
                text,
                indices,
                name: None,
            });
        }
        Polynomial::atom(atom)
    }

    fn translate(&mut self, id: Id) -> Polynomial {
        let simplified = self
            .simplified(id)
            .and_then(|it| it.without_powers(|atom| self.atoms[atom].is_flag()));
        let value = simplified.unwrap_or_else(|| {
            let text = self.written(id);
            self.atom(text, self.terms.indices(id))
        });
        let is_shared = self.brackets == Brackets::Kept && self.uses[id.0 as usize] > 1;
        let value = if is_shared {
            self.whole(id, value)
        } else {
            value
        };
        if let Some(atom) = value.as_atom() {
            self.atoms[atom].name = self.atoms[atom].name.take().or(self
                .reading
                .names
                .get(&id)
                .cloned());
        }
        value
    }

    /// A term's value as one atom, unless a sum over an index needs to see into it.
    fn whole(&mut self, id: Id, value: Polynomial) -> Polynomial {
        match (self.terms.indices(id) == 0 || self.reading.loops == Loops::AsWritten)
            && value.as_atom().is_none()
            && value.atoms().next().is_some()
        {
            true => self.atom(self.text(&value), self.terms.indices(id)),
            false => value,
        }
    }

    /// Whether a term goes by a name wherever it is used.
    pub fn is_named(&self, id: Id) -> bool {
        let value = self.values.get(id.0 as usize).and_then(Polynomial::as_atom);
        self.brackets == Brackets::Kept
            && self.uses[id.0 as usize] > 1
            && value.is_some_and(|atom| self.atoms[atom].may_be_named())
    }

    fn product(&mut self, a: Id, b: Id) -> Option<Polynomial> {
        let [left, right] = [a, b].map(|id| self.bracketed(id, self.value(id).clone()));
        left.times(&right)
    }

    /// A factor, which stays whole if it is a sum and brackets are kept.
    fn bracketed(&mut self, id: Id, factor: Polynomial) -> Polynomial {
        if self.brackets == Brackets::Kept && factor.0.len() > 1 {
            self.whole(id, factor)
        } else {
            factor
        }
    }

    /// The term in its operands' atoms, if it can be.
    fn simplified(&mut self, id: Id) -> Option<Polynomial> {
        if let Some(lookup) = self.lookup(id) {
            return Some(lookup);
        }
        match self.terms[id] {
            Term::Number(number) => Some(Polynomial::constant(number)),
            Term::Guard(test, cost) => self.guarded(test, cost),
            Term::Less(..) | Term::Equal(..) | Term::Not(_) | Term::FloatTest(..) => {
                Some(self.indicator(id))
            }
            Term::Float(bits) => Some(f64::from_bits(bits))
                .filter(|it| it.fract() == 0.0 && it.abs() < 1e15)
                .map(|it| Polynomial::constant(it as i64)),
            Term::ToFloat(a) => Some(self.value(a).clone()),
            Term::ToInteger(a) => {
                let is_whole = matches!(
                    self.terms[a],
                    Term::FloatUnary(FloatUnary::Ceil | FloatUnary::Floor | FloatUnary::Round, _)
                );
                is_whole.then(|| self.value(a).clone())
            }
            Term::FloatBinary(FloatBinary::Add, a, b) => self.value(a).plus(self.value(b)),
            Term::FloatBinary(FloatBinary::Sub, a, b) => self.value(a).minus(self.value(b)),
            Term::FloatBinary(FloatBinary::Mul, a, b) | Term::Binary(Binary::Mul, a, b) => {
                self.product(a, b)
            }
            Term::Binary(operator, a, b) => self.binary(id, operator, a, b),
            Term::Select(test, then, otherwise) => self.select(id, test, [then, otherwise]),
            Term::Series(span, _) | Term::Loop(span, Combine::Sum) => self.sum(span),
            Term::FloatBinary(..)
            | Term::FloatUnary(..)
            | Term::Unary(..)
            | Term::Loop(..)
            | Term::Run(_)
            | Term::Apply(..) => None,
            Term::Text(_)
            | Term::Input(_)
            | Term::Index(_)
            | Term::Fail(_)
            | Term::List(_)
            | Term::Record(..) => None,
            Term::Len(_) | Term::Item(..) | Term::Slice(..) | Term::Field(..) => None,
        }
    }

    /// A cost, with its guard only if it may not be 0 without.
    fn guarded(&mut self, test: Id, cost: Id) -> Option<Polynomial> {
        let value = self.value(cost).clone();
        let has_factor = |trips| {
            let atom = self.value(trips).as_atom();
            atom.is_some_and(|atom| value.0.keys().all(|monomial| monomial.contains(&atom)))
        };
        let is_sum = matches!(self.terms[cost], Term::Loop(_, Combine::Sum));
        let vanishes = is_sum
            || !self.signs[cost.0 as usize].may_miscount
            || matches!(self.terms[test], Term::Less(Id::ZERO, trips) if has_factor(trips));
        if vanishes {
            return Some(value);
        }
        let value = self.bracketed(cost, value);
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
        // With no trips, the greatest is 0.
        if let (&Term::Less(Id::ZERO, trips), &Term::Loop(span, Combine::Max)) =
            (&self.terms[test], &self.terms[branches[0]])
            && (span.start, span.end, otherwise.is_zero()) == (Id::ZERO, trips, true)
        {
            return Some(then);
        }
        let shared = then.common(&otherwise);
        let (then, otherwise) = (then.minus(&shared)?, otherwise.minus(&shared)?);
        let indices = self.terms.indices(id);
        // A sum over an index needs to see it, so it must not be inside an atom.
        let is_summed = indices != 0
            && self.reading.loops == Loops::Closed
            && self.brackets == Brackets::MultipliedOut;
        if then.is_zero() || otherwise.is_zero() || is_summed {
            let (then, otherwise) = (
                self.bracketed(branches[0], then),
                self.bracketed(branches[1], otherwise),
            );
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

    pub fn choice(&self, test: Id, then: &Polynomial, otherwise: &Polynomial) -> Text {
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
        let is_power = |monomial: &Vec<usize>| {
            monomial
                .iter()
                .all(|&atom| atom == index || self.atoms[atom].indices & bit == 0)
        };
        let is_closed =
            self.reading.loops == Loops::Closed && self.value(span.body).0.keys().all(is_power);
        if self.brackets == Brackets::Kept && !is_closed {
            return None;
        }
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

    pub fn reduction(&self, name: &str, span: Span, body: &Polynomial) -> Text {
        let [index, start, end] = [span.index, span.start, span.end].map(|id| self.show(id, Sum));
        let body = self.text(body).0;
        let list = body.strip_suffix(&format!("[{index}]"));
        let text = match list.filter(|list| start == "0" && end == format!("len({list})")) {
            Some(list) => format!("{name}({list})"),
            None => format!("{name}({body} for {index} in {start}..{end})"),
        };
        Text(text, Tight)
    }
}
