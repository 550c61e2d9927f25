//! Takes apart and rebuilds lists and structs whose shape is known.

use super::{Id, Term, Terms};
use crate::description::Binary;

/// The longest table whose item at an unknown index becomes a choice among its items.
const MAX_TABLE: usize = 32;

impl Terms {
    #[inline]
    pub fn field(&mut self, whole: Id, position: usize, name: &str) -> Id {
        match self[whole].parts() {
            Some(parts) => parts[position],
            None => self.add(Term::Field(whole, position, name.into())),
        }
    }

    /// A length, an item, a sub-slice or a field of something whose shape is known.
    pub(super) fn part(&mut self, term: &Term) -> Option<Id> {
        let whole = term.operands()[0];
        match (term, &self[whole]) {
            (_, &Term::Select(test, then, otherwise)) => {
                let [then, otherwise] = [then, otherwise].map(|branch| {
                    let mut part = term.clone();
                    if let Term::Len(whole)
                    | Term::Item(whole, _)
                    | Term::Slice(whole, ..)
                    | Term::Field(whole, ..) = &mut part
                    {
                        *whole = branch;
                    }
                    self.add(part)
                });
                Some(self.select(test, then, otherwise))
            }
            (Term::Len(_), Term::List(items)) => Some(self.number(items.len() as u64)),
            (Term::Len(_), &Term::Slice(_, start, end)) => {
                Some(self.binary(Binary::Sub, end, start))
            }
            (&Term::Item(_, index), &Term::Slice(list, start, _)) => {
                let index = self.binary(Binary::Add, start, index);
                Some(self.add(Term::Item(list, index)))
            }
            (&Term::Item(_, index), Term::List(items)) => match self.position(index) {
                Some(position) => items.get(position).copied(),
                None => self.item(&items.clone(), index),
            },
            (&Term::Slice(_, start, end), Term::List(items)) => {
                let items = items
                    .get(self.position(start)?..self.position(end)?)?
                    .to_vec();
                Some(self.add(Term::List(items)))
            }
            (&Term::Field(_, position, _), whole) => whole.parts()?.get(position).copied(),
            // To leave it as it is, is always right.
            _ => None,
        }
    }

    fn position(&self, id: Id) -> Option<usize> {
        self.as_number(id)?.try_into().ok()
    }

    fn item(&mut self, items: &[Id], index: Id) -> Option<Id> {
        let (&last, others) = items
            .split_last()
            .filter(|_| items.len() <= MAX_TABLE && self.indices(index) == 0)?;
        Some(
            others
                .iter()
                .enumerate()
                .rfold(last, |later, (position, &item)| {
                    let position = self.number(position as u64);
                    let test = self.equal(index, position);
                    self.select(test, item, later)
                }),
        )
    }

    /// A list or a struct like this one, with other parts.
    pub fn rebuilt(&mut self, like: Id, parts: Vec<Id>) -> Id {
        self.add(match &self[like] {
            Term::Record(fields, _) => Term::record(&fields.0, parts),
            _ => Term::List(parts),
        })
    }

    /// As [`select`](Self::select), but part by part, so that the result can be assigned to.
    pub fn merged(&mut self, test: Id, then: Id, otherwise: Id) -> Id {
        match (self[then].parts(), self[otherwise].parts()) {
            (Some(left), Some(right)) if left.len() == right.len() && then != otherwise => {
                let pairs: Vec<_> = left.iter().copied().zip(right.iter().copied()).collect();
                let parts = pairs
                    .into_iter()
                    .map(|(left, right)| self.merged(test, left, right))
                    .collect();
                self.rebuilt(then, parts)
            }
            _ => self.select(test, then, otherwise),
        }
    }
}
