//! Writes the terms that are no sum or product.

use super::{
    polynomial::Polynomial,
    print::{Binding, Binding::*, Text},
    translate::Translator,
};
use crate::{
    description::{Binary, Combine, FloatBinary, FloatUnary, Spelling},
    symbolic::{Id, Run, Term},
};
use itertools::Itertools;

impl Translator<'_> {
    /// The term as it stands.
    pub fn written(&self, id: Id) -> Text {
        let text = match &self.terms[id] {
            &Term::Binary(operator, a, b) => return self.operation(operator, a, b),
            &Term::Select(test, then, otherwise) => {
                return self.choice(test, self.value(then), self.value(otherwise));
            }
            &Term::Guard(test, cost) => {
                return self.choice(test, self.value(cost), &Polynomial::default());
            }
            &Term::Series(span, _) => return self.reduction("sum", span, self.value(span.body)),
            &Term::Loop(span, combine) => {
                let name = match combine {
                    Combine::Sum => "sum",
                    Combine::Max => "max",
                    Combine::Min => "min",
                    Combine::Product => "product",
                };
                return self.reduction(name, span, self.value(span.body));
            }
            &Term::FloatBinary(operator, a, b) => return self.float_operation(operator, a, b),
            &Term::FloatUnary(FloatUnary::Neg, a) => {
                return Text(format!("-{}", self.show(a, Tight)), Sum);
            }
            &Term::FloatUnary(operator, a) => {
                format!("{}({})", operator.spelling().text(), self.show(a, Loose))
            }
            &Term::ToInteger(a) => format!("floor({})", self.show(a, Loose)),
            Term::Run(run) => self.recurrence(run),
            Term::Float(bits) => f64::from_bits(*bits).to_string(),
            Term::Text(text) => format!("{text:?}"),
            Term::Input(input) => self.input_name(*input).to_owned(),
            Term::Index(depth) => match self.reading.names.get(&id) {
                Some(name) if self.is_free(name) => name.clone(),
                Some(name) => format!("{name}'"),
                None => self
                    .unused_names(["i", "j", "k"])
                    .nth(*depth)
                    .unwrap_or_default(),
            },
            Term::Unary(operator, a) => {
                format!("{}({})", operator.spelling().text(), self.show(*a, Loose))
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
            &Term::Field(base, position, _) if let Term::Run(run) = &self.terms[base] => {
                format!(
                    "{}.{}",
                    self.show(base, Tight),
                    self.show(run.variables[position].own, Tight)
                )
            }
            Term::Field(base, _, name) => format!("{}.{name}", self.show(*base, Tight)),
            Term::Apply(function, arguments) => {
                format!("{}({})", function.name, self.list(arguments))
            }
            Term::Fail(_)
            | Term::Number(_)
            | Term::Less(..)
            | Term::Equal(..)
            | Term::Not(_)
            | Term::FloatTest(..)
            | Term::ToFloat(_) => {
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
        let (both, sign) = (self.list(&[a, b]), operator.spelling().text());
        match operator {
            Binary::Add | Binary::Sub => Text(
                format!("{} {sign} {}", self.show(a, Sum), self.show(b, Product)),
                Sum,
            ),
            Binary::Mul => Text(infix(sign, Product), Product),
            Binary::Rem => Text(infix(sign, Tight), Sum),
            Binary::Div => call("floor", infix("/", Product)),
            Binary::DivCeil => call("ceil", infix("/", Product)),
            Binary::SaturatingSub => call(
                "max",
                format!("{} - {}, 0", self.show(a, Sum), self.show(b, Product)),
            ),
            Binary::Shl | Binary::Shr | Binary::And | Binary::Or => Text(infix(sign, Tight), Loose),
            Binary::Xor => call("xor", both),
            Binary::Pow
            | Binary::Min
            | Binary::Max
            | Binary::SaturatingAdd
            | Binary::SaturatingMul
            | Binary::Gcd
            | Binary::Lcm => call(sign, both),
        }
    }

    fn float_operation(&self, operator: FloatBinary, a: Id, b: Id) -> Text {
        match (operator, operator.spelling()) {
            (FloatBinary::Powi | FloatBinary::Powf, _) => {
                Text(format!("pow({})", self.list(&[a, b])), Tight)
            }
            (_, Spelling::Method(name)) => Text(format!("{name}({})", self.list(&[a, b])), Tight),
            (FloatBinary::Mul | FloatBinary::Div, Spelling::Symbol(sign)) => Text(
                format!("{} {sign} {}", self.show(a, Product), self.show(b, Tight)),
                Product,
            ),
            (_, Spelling::Symbol(sign)) => Text(
                format!("{} {sign} {}", self.show(a, Tight), self.show(b, Tight)),
                Sum,
            ),
        }
    }

    /// `repeat(x, y = 1, 0; while x < n: x, y = 2 * x, y + 1)`
    fn recurrence(&self, run: &Run) -> String {
        // A loop that only assigns has a total that stays 0.
        let (total, assigned) = run.variables.split_last().expect("a loop has a total");
        let variables = assigned
            .iter()
            .chain(Some(total).filter(|it| it.next != it.own));
        let [own, first, next] = [0, 1, 2].map(|at| {
            self.list(
                &variables
                    .clone()
                    .map(|it| [it.own, it.first, it.next][at])
                    .collect_vec(),
            )
        });
        format!(
            "repeat({own} = {first}; while {}: {own} = {next})",
            self.condition(run.test, true).0
        )
    }

    /// A field goes by its own name where that is clear.
    pub fn input_name(&self, input: usize) -> &str {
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
    pub fn unused_names<const N: usize>(&self, names: [&str; N]) -> impl Iterator<Item = String> {
        let all = names
            .map(str::to_owned)
            .into_iter()
            .chain((2..).map(move |number| format!("{}{number}", names[0])));
        all.filter(|name| self.is_free(name) && !self.is_index(name))
    }

    /// Whether no input has this name.
    pub fn is_free(&self, name: &str) -> bool {
        !(0..self.arguments.inputs().len()).any(|input| self.input_name(input) == name)
    }

    /// Whether a variable that a loop carries has this name.
    pub fn is_index(&self, name: &str) -> bool {
        self.reading
            .names
            .iter()
            .any(|(&id, own)| own == name && self.terms.indices(id) != 0)
    }
}
