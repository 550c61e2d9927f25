//! Conditions that are known to hold where the walk is, so that a formula need not test them again.

use crate::{
    description::Binary,
    symbolic::{Id, Term, Terms},
};

/// How deep a term is searched for a reason to be positive.
const MAX_DEPTH: u32 = 4;

#[derive(Default)]
pub(super) struct Facts {
    known: Vec<Id>,
    /// How many of the first facts hold all that have been relied on.
    pub relied_on: usize,
}

impl Facts {
    pub fn len(&self) -> usize {
        self.known.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.known.truncate(len);
    }

    /// Takes a condition to hold, and with it what plainly follows.
    pub fn assume(&mut self, terms: &mut Terms, condition: Id) {
        if self.known.contains(&condition) {
            return;
        }
        self.known.push(condition);
        match terms[condition] {
            Term::Select(a, b, Id::ZERO) => {
                [a, b].into_iter().for_each(|part| self.assume(terms, part))
            }
            Term::Less(_, high) => {
                let factors = match terms[high] {
                    Term::Binary(Binary::Mul | Binary::Min, a, b) => vec![high, a, b],
                    Term::Binary(
                        Binary::Div | Binary::DivCeil | Binary::Sub | Binary::SaturatingSub,
                        a,
                        _,
                    ) => vec![high, a],
                    _ => vec![high],
                };
                for factor in factors {
                    let is_positive = terms.less(Id::ZERO, factor);
                    self.assume(terms, is_positive);
                }
            }
            _ => {}
        }
    }

    /// The condition, or its outcome if the facts settle it.
    pub fn settled(&mut self, terms: &mut Terms, condition: Id) -> Id {
        let opposite = terms.not(condition);
        match [condition, opposite].map(|it| self.holds(terms, it, MAX_DEPTH)) {
            [true, _] => Id::ONE,
            [_, true] => Id::ZERO,
            _ => condition,
        }
    }

    fn holds(&mut self, terms: &mut Terms, condition: Id, depth: u32) -> bool {
        if let Some(position) = self.known.iter().position(|&own| own == condition) {
            self.relied_on = self.relied_on.max(position + 1);
            return true;
        }
        let (&Term::Less(Id::ZERO, number), Some(depth)) =
            (&terms[condition], depth.checked_sub(1))
        else {
            return condition == Id::ONE;
        };
        let Term::Binary(operator, a, b) = terms[number] else {
            return false;
        };
        let mut is_positive = |part| {
            let condition = terms.less(Id::ZERO, part);
            self.holds(terms, condition, depth)
        };
        match operator {
            Binary::Mul | Binary::SaturatingMul | Binary::Min => is_positive(a) && is_positive(b),
            Binary::Add | Binary::SaturatingAdd | Binary::Max => is_positive(a) || is_positive(b),
            Binary::DivCeil => is_positive(a),
            _ => false,
        }
    }
}
