//! Branches, and the `let mut`s that they may assign to.

use super::{Frame, Ids, Walked, Walker};
use crate::{
    description::{Node, Op, Type, Var},
    symbolic::{Id, Term},
};

impl Walker<'_> {
    /// Walks what follows if a condition holds, and what follows if it does not. Either may fail.
    /// Afterwards each `let mut` is a choice between its two values.
    #[inline]
    pub(super) fn branches(
        &mut self,
        test: Id,
        mut walk: impl FnMut(&mut Self, bool) -> Walked,
    ) -> [Id; 2] {
        if let Some(holds) = self.terms.as_number(test) {
            return [walk(self, holds != 0).unwrap_or_else(|failure| failure); 2];
        }
        let before = self.state();
        let opposite = self.terms.not(test);
        let [(then, after_then), (otherwise, after_otherwise)] = [(test, true), (opposite, false)]
            .map(|(condition, holds)| {
                self.restore(&before);
                self.conditions.push(condition);
                let value = self.scoped(|walker| {
                    walker.assume(condition);
                    walk(walker, holds).unwrap_or_else(|failure| failure)
                });
                self.conditions.pop();
                (value, self.state())
            });
        let after: Ids = match (self.terms.fails(then), self.terms.fails(otherwise)) {
            (true, _) => after_otherwise,
            (_, true) => after_then,
            _ => after_then
                .into_iter()
                .zip(after_otherwise)
                .map(|(a, b)| self.terms.merged(test, a, b))
                .collect(),
        };
        self.restore(&after);
        [then, otherwise]
    }

    #[inline]
    fn state(&self) -> Ids {
        self.mutable
            .iter()
            .map(|&place| self.locals[place])
            .collect()
    }

    #[inline]
    fn restore(&mut self, state: &[Id]) {
        for (&place, &value) in self.mutable.iter().zip(state) {
            self.locals[place] = value;
        }
    }

    pub(super) fn let_mut(&mut self, frame: &Frame, var: Var, args: &[Node]) -> Walked {
        let value = self.one(frame, &args[0])?;
        self.bind(frame, var, value);
        self.mutable.push(frame.locals + var.index());
        let body = self.one(frame, &args[1]);
        self.mutable.pop();
        body
    }

    pub(super) fn store(&mut self, frame: &Frame, args: &[Node]) -> Walked {
        // Reading the place checks its indices.
        let [_, value] = self.two(frame, args)?;
        self.assign(frame, &args[0], value).map(|()| Id::ZERO)
    }

    /// Gives a place a value, by giving what it is a part of a new one.
    fn assign(&mut self, frame: &Frame, place: &Node, value: Id) -> Walked<()> {
        let Some(outer) = place.args.first() else {
            self.bind(frame, place.variable(), value);
            return Ok(());
        };
        let index = match place.op {
            Op::Field(member) => self
                .terms
                .number(member.position.unwrap_or_default().into()),
            _ => self.one(frame, &place.args[1])?,
        };
        let (whole, ty) = (self.one(frame, outer)?, type_of(frame, outer));
        let parts = (0..parts_of(ty).count()).map(|position| {
            let at = self.terms.number(position as u64);
            let old = match ty {
                Type::Record { fields, .. } => {
                    self.terms.field(whole, position, &fields[position].name)
                }
                Type::Tuple(_) => self.terms.field(whole, position, &position.to_string()),
                _ => self.terms.add(Term::Item(whole, at)),
            };
            let is_here = self.terms.equal(index, at);
            self.terms.merged(is_here, value, old)
        });
        let whole = match ty {
            Type::Record { fields, .. } => Term::record(fields, parts),
            _ => Term::List(parts.collect()),
        };
        let whole = self.terms.add(whole);
        self.assign(frame, outer, whole)
    }
}

/// The types of the parts of a struct, a tuple or an array.
fn parts_of(ty: &Type) -> Box<dyn Iterator<Item = &Type> + '_> {
    match ty {
        Type::Record { fields, .. } => Box::new(fields.iter().map(|field| &*field.ty)),
        Type::Tuple(parts) => Box::new(parts.iter().map(|part| &**part)),
        Type::List { item, len } => Box::new(std::iter::repeat_n(&**item, len.unwrap_or(0))),
        Type::Number { .. }
        | Type::Bool
        | Type::Float
        | Type::Float32
        | Type::Text
        | Type::Enum { .. } => Box::new(std::iter::empty()),
    }
}

fn type_of<'m>(frame: &Frame<'m>, place: &Node) -> &'m Type {
    let Some(outer) = place.args.first() else {
        return &frame.definition.variables[place.variable().index()].ty;
    };
    let position = if let Op::Field(member) = place.op {
        member.position
    } else {
        None
    };
    let whole = type_of(frame, outer);
    parts_of(whole)
        .nth(position.unwrap_or(0) as usize)
        .unwrap_or(whole)
}
