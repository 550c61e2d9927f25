//! Operations that can fail, and the constraints that they set.

use super::{Constraint, Frame, Walked, Walker};
use crate::{
    Failure,
    description::{Binary, Combine, FaultId, FloatTest, Node, NumberKind, Op, Type, Unary},
    runtime::Chain,
    symbolic::{Id, Term},
};

impl Walker<'_> {
    pub(super) fn reached(&mut self) -> Id {
        let conditions = self.conditions.iter();
        conditions.fold(Id::ONE, |outer, &it| self.terms.select(outer, it, Id::ZERO))
    }

    /// Notes a condition of the domain, and fails if it never holds.
    #[inline]
    pub(super) fn check(&mut self, frame: &Frame, condition: Id, fault: FaultId) -> Walked<()> {
        match condition {
            Id::ONE => Ok(()),
            Id::ZERO => Err(self.failure(frame.failure(fault))),
            _ => {
                self.constrain(condition, frame.failure(fault));
                self.assume(condition);
                Ok(())
            }
        }
    }

    /// For a formula, takes a condition to hold from here to the end of the branch.
    #[inline]
    pub(super) fn assume(&mut self, condition: Id) {
        if let Some(reader) = &mut self.reader {
            reader.facts.assume(self.terms, condition);
        }
    }

    /// Walks a branch or a loop's body, whose facts end with it.
    #[inline]
    pub(super) fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reader.as_ref().map_or(0, |reader| reader.facts.len());
        let value = walk(self);
        self.reader
            .iter_mut()
            .for_each(|reader| reader.facts.truncate(outer));
        value
    }

    /// The term of a condition, which is a number if it is settled here.
    #[inline]
    pub(super) fn test(&mut self, frame: &Frame, node: &Node) -> Walked {
        let test = self.one(frame, node)?;
        Ok(self
            .reader
            .as_mut()
            .map_or(test, |reader| reader.facts.settled(self.terms, test)))
    }

    fn constrain(&mut self, condition: Id, error: Failure) {
        let reached = self.reached();
        let holds = self.terms.select(reached, condition, Id::ONE);
        if self.terms.indices(holds) == 0 {
            self.constraints.push(Constraint { holds, error });
        }
    }

    /// Notes that no arguments in the domain come here.
    pub(super) fn failure(&mut self, error: Failure) -> Id {
        self.constrain(Id::ZERO, error.clone());
        self.terms.add(Term::Fail(error.into()))
    }

    pub(super) fn below(
        &mut self,
        frame: &Frame,
        [number, limit]: [Id; 2],
        fault: FaultId,
    ) -> Walked<()> {
        let below = self.terms.less(number, limit);
        self.check(frame, below, fault)
    }

    pub(super) fn at_most(
        &mut self,
        frame: &Frame,
        [number, limit]: [Id; 2],
        fault: FaultId,
    ) -> Walked<()> {
        let above = self.terms.less(limit, number);
        let within = self.terms.not(above);
        self.check(frame, within, fault)
    }

    #[inline]
    pub(super) fn narrow(
        &mut self,
        frame: &Frame,
        value: Id,
        ty: &Type,
        fault: FaultId,
    ) -> Walked<()> {
        match *ty {
            Type::Number { max, .. } if self.terms.interval(value).high > max => {
                let limit = self.terms.number(max);
                self.at_most(frame, [value, limit], fault)
            }
            _ => Ok(()),
        }
    }

    /// Checks that a float is at least 0, and below a limit.
    pub(super) fn float_below(
        &mut self,
        frame: &Frame,
        float: Id,
        limit: f64,
        fault: FaultId,
    ) -> Walked<()> {
        let [zero, limit] = [0.0, limit].map(|end| self.terms.float(end));
        let above = self
            .terms
            .add(Term::FloatTest(FloatTest::AtMost, zero, float));
        let below = self
            .terms
            .add(Term::FloatTest(FloatTest::Less, float, limit));
        let within = self.terms.select(above, below, Id::ZERO);
        self.check(frame, within, fault)
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        frame: &Frame,
        operator: Binary,
        [a, b]: [Id; 2],
        fault: FaultId,
    ) -> Walked {
        match (operator, self.terms.as_number(a), self.terms.as_number(b)) {
            (_, Some(a), Some(b)) => return self.number(frame, operator.apply(a, b), fault),
            // Lowering's own differences, which report the total, are never negative.
            (Binary::Sub, ..) if fault != FaultId::TOTAL => self.at_most(frame, [b, a], fault)?,
            (Binary::Div | Binary::DivCeil | Binary::Rem, ..) => {
                self.below(frame, [Id::ZERO, b], fault)?
            }
            // The others can only overflow.
            _ => {}
        }
        Ok(self.terms.binary(operator, a, b))
    }

    pub(super) fn unary(
        &mut self,
        frame: &Frame,
        operator: Unary,
        operand: Id,
        fault: FaultId,
    ) -> Walked {
        if let Some(number) = self.terms.as_number(operand) {
            return self.number(frame, operator.apply(number), fault);
        }
        if operator == Unary::Log2 {
            self.below(frame, [Id::ZERO, operand], fault)?;
        }
        Ok(self.terms.add(Term::Unary(operator, operand)))
    }

    /// The result of an operation on constants.
    pub(super) fn number(&mut self, frame: &Frame, result: Option<u64>, fault: FaultId) -> Walked {
        match result {
            Some(number) => Ok(self.terms.number(number)),
            None => Err(self.failure(frame.failure(fault))),
        }
    }

    /// Two costs, or two trips of a loop, as one.
    #[inline]
    pub(super) fn joined(
        &mut self,
        frame: &Frame,
        combine: Combine,
        kind: NumberKind,
        [a, b]: [Id; 2],
    ) -> Walked {
        match (kind, combine.operator()) {
            (NumberKind::Integer, (operator, _)) => {
                self.binary(frame, operator, [a, b], FaultId::TOTAL)
            }
            (NumberKind::Float, (_, operator)) => {
                Ok(self.terms.add(Term::FloatBinary(operator, a, b)))
            }
        }
    }

    /// A chain of `+` and `-`, as the sum of what it adds less that of what it subtracts.
    pub(super) fn chain(
        &mut self,
        frame: &Frame,
        terms: &Node,
        negative: Option<FaultId>,
        overflow: FaultId,
    ) -> Walked {
        let (mut open, mut known, mut pending) = ([Id::ZERO; 2], 0_i128, vec![(terms, false)]);
        while let Some((node, is_subtracted)) = pending.pop() {
            if let Op::Signed(operator) = node.op {
                pending.extend([
                    (&node.args[1], is_subtracted ^ (operator == Binary::Sub)),
                    (&node.args[0], is_subtracted),
                ]);
                continue;
            }
            let (term, side) = (self.one(frame, node)?, usize::from(is_subtracted));
            match self.terms.as_number(term) {
                Some(number) => known += i128::from(number) * [1, -1][side],
                None => open[side] = self.terms.binary(Binary::Add, open[side], term),
            }
        }
        let side = usize::from(known < 0);
        let size = Chain(known.abs())
            .clamped()
            .or((open == [Id::ZERO; 2] && known < 0).then_some(1));
        let size = self.number(frame, size, overflow)?;
        open[side] = self.terms.binary(Binary::Add, open[side], size);
        match negative {
            Some(fault) => self.binary(frame, Binary::Sub, open, fault),
            None => self.binary(frame, Binary::SaturatingSub, open, overflow),
        }
    }
}
