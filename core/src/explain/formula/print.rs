//! Writes a polynomial with its common factors taken out, so that it nests as the loops did.

use super::polynomial::{Coefficient, Polynomial};
use itertools::Itertools;
use num_integer::Integer;
use num_traits::{One, Signed};

/// How tightly some text holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Loose,
    Sum,
    Product,
    Tight,
}

#[derive(Clone, Debug)]
pub(super) struct Text(pub String, pub Binding);

impl Text {
    /// The text where it must hold together at least this tightly.
    pub fn within(&self, binding: Binding) -> String {
        if self.1 < binding {
            format!("({})", self.0)
        } else {
            self.0.clone()
        }
    }
}

/// A number times some factors.
struct Product {
    coefficient: Coefficient,
    factors: Vec<Text>,
}

pub(super) fn polynomial(polynomial: &Polynomial, atom: &impl Fn(usize) -> Text) -> Text {
    match polynomial.0.iter().exactly_one() {
        Ok((monomial, coefficient)) if monomial.len() == 1 && coefficient.is_one() => {
            atom(monomial[0])
        }
        _ => sum(products(polynomial, atom)),
    }
}

/// Takes out the atom that most terms share, again and again.
fn products(polynomial: &Polynomial, atom: &impl Fn(usize) -> Text) -> Vec<Product> {
    let (mut rest, mut found) = (polynomial.clone(), Vec::new());
    loop {
        let uses = rest
            .0
            .keys()
            .flat_map(|monomial| monomial.iter().dedup())
            .counts();
        let Some((&shared, _)) = uses
            .into_iter()
            .max_by_key(|&(&atom, uses)| (uses, std::cmp::Reverse(atom)))
        else {
            break;
        };
        let terms = rest
            .0
            .extract_if(.., |monomial, _| monomial.contains(&shared));
        let quotient = terms.map(|(mut monomial, coefficient)| {
            monomial.remove(monomial.partition_point(|&atom| atom < shared));
            (monomial, coefficient)
        });
        let mut product = product(products(&Polynomial(quotient.collect()), atom));
        product.factors.insert(0, atom(shared));
        found.push(product);
    }
    let constant = rest.0.into_values().map(|coefficient| Product {
        coefficient,
        factors: Vec::new(),
    });
    constant.chain(found).collect()
}

/// A sum as one product, with the terms' common coefficient in front.
fn product(terms: Vec<Product>) -> Product {
    let mut terms = match terms.into_iter().exactly_one() {
        Ok(only) => return only,
        Err(several) => several.collect_vec(),
    };
    let coefficients = terms.iter().map(|term| term.coefficient);
    let common = coefficients
        .reduce(|a, b| Coefficient::new(a.numer().gcd(b.numer()), a.denom().lcm(b.denom())));
    let sign = if terms.iter().all(|term| term.coefficient.is_negative()) {
        -1
    } else {
        1
    };
    let coefficient = common.unwrap_or_else(One::one) * sign;
    for term in &mut terms {
        term.coefficient /= coefficient;
    }
    Product {
        coefficient,
        factors: vec![sum(terms)],
    }
}

fn sum(mut terms: Vec<Product>) -> Text {
    terms.sort_by_key(|term| term.coefficient.is_negative());
    let mut text = String::new();
    for Product {
        coefficient,
        factors,
    } in &terms
    {
        text += match (text.is_empty(), coefficient.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let number = coefficient.numer().unsigned_abs();
        let number = (number != 1 || factors.is_empty()).then(|| number.to_string());
        let is_alone = number.is_none() && factors.len() == 1 && coefficient.is_integer();
        let factors = factors.iter().map(|factor| {
            factor.within(if is_alone {
                Binding::Product
            } else {
                Binding::Tight
            })
        });
        text += &number.into_iter().chain(factors).join(" * ");
        if !coefficient.is_integer() {
            text += &format!(" / {}", coefficient.denom());
        }
    }
    match &terms[..] {
        [] => Text("0".to_owned(), Binding::Tight),
        [only] if only.coefficient.is_negative() => Text(text, Binding::Sum),
        [only] if only.factors.is_empty() && only.coefficient.is_integer() => {
            Text(text, Binding::Tight)
        }
        [_] => Text(text, Binding::Product),
        _ => Text(text, Binding::Sum),
    }
}
