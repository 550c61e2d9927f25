//! The term of each node.

use super::{Frame, Ids, Walked, Walker};
use crate::{
    Failure,
    description::{Binary, Combine, FaultId, Member, Node, NumberKind, Op, Record, Type, Var},
    symbolic::{Id, Term},
};

impl Walker<'_> {
    #[inline]
    pub(super) fn one(&mut self, frame: &Frame, node: &Node) -> Walked {
        if let Op::Int(number) = node.op {
            Ok(self.terms.number(number))
        } else if let Op::Local(var) = node.op {
            Ok(self.locals[frame.locals + var.index()])
        } else {
            let id = self.operation(frame, node)?;
            if self.terms.fails(id) {
                Err(id)
            } else {
                Ok(id)
            }
        }
    }

    #[inline]
    pub(super) fn two(&mut self, frame: &Frame, nodes: &[Node]) -> Walked<[Id; 2]> {
        Ok([self.one(frame, &nodes[0])?, self.one(frame, &nodes[1])?])
    }

    fn all(&mut self, frame: &Frame, nodes: &[Node]) -> Walked<Ids> {
        let mut ids = Ids::new();
        for node in nodes {
            ids.push(self.one(frame, node)?);
        }
        Ok(ids)
    }

    pub(super) fn bind(&mut self, frame: &Frame, var: Var, value: Id) {
        if var != Var::DISCARD {
            self.locals[frame.locals + var.index()] = value;
            if let Some(reader) = &mut self.reader
                && self.terms.indices(value) == 0
            {
                let name = frame.definition.variables[var.index()]
                    .name
                    .trim_start_matches('_');
                if name.starts_with(char::is_alphabetic) {
                    reader.names.entry(value).or_insert_with(|| name.to_owned());
                }
            }
        }
    }

    pub(super) fn zero(&mut self, kind: NumberKind) -> Id {
        match kind {
            NumberKind::Integer => Id::ZERO,
            NumberKind::Float => self.terms.float(0.0),
        }
    }

    fn operation(&mut self, frame: &Frame, node: &Node) -> Walked {
        let args = &node.args[..];
        match node.op {
            Op::Int(number) => Ok(self.terms.number(number)),
            Op::Float(float) => Ok(self.terms.float(float)),
            Op::Bool(flag) => Ok(if flag { Id::ONE } else { Id::ZERO }),
            Op::Local(var) | Op::Load(var) => Ok(self.locals[frame.locals + var.index()]),
            Op::Enter(_) | Op::Trip(_) => Ok(Id::ZERO),
            Op::AsNumber | Op::Site(_) | Op::Written(_) => self.one(frame, &args[0]),
            Op::Let(var) => {
                let value = self.one(frame, &args[0])?;
                self.bind(frame, var, value);
                self.one(frame, &args[1])
            }
            Op::LetMut(var) => self.let_mut(frame, var, args),
            Op::Store(_) => self.store(frame, args),
            Op::If => {
                let test = self.test(frame, &args[0])?;
                let [then, otherwise] = self.branches(test, |walker, holds| {
                    walker.one(frame, &args[if holds { 1 } else { 2 }])
                });
                Ok(self.terms.select(test, then, otherwise))
            }
            Op::Guard(kind) => self.guard(frame, kind, args),
            Op::Binary(operator, check) => {
                let operands = self.two(frame, args)?;
                self.binary(frame, operator, operands, check.fault())
            }
            Op::Unary(operator, check) => {
                let operand = self.one(frame, &args[0])?;
                self.unary(frame, operator, operand, check.fault())
            }
            Op::Chain { negative, overflow } => {
                self.chain(frame, &args[0], negative.map(|it| it.0), overflow.0)
            }
            Op::Less => self.two(frame, args).map(|[a, b]| self.terms.less(a, b)),
            Op::Equal => self.two(frame, args).map(|[a, b]| self.terms.equal(a, b)),
            Op::Not => self.one(frame, &args[0]).map(|test| self.terms.not(test)),
            Op::Fit(ty, fault) => {
                let number = self.one(frame, &args[0])?;
                self.narrow(frame, number, &frame.definition.types[ty.index()], fault.0)
                    .map(|()| number)
            }
            Op::FloatBinary(operator) => self
                .two(frame, args)
                .map(|[a, b]| self.terms.add(Term::FloatBinary(operator, a, b))),
            Op::FloatTest(test) => self
                .two(frame, args)
                .map(|[a, b]| self.terms.add(Term::FloatTest(test, a, b))),
            Op::FloatUnary(operator) => self
                .one(frame, &args[0])
                .map(|a| self.terms.add(Term::FloatUnary(operator, a))),
            Op::ToFloat => self
                .one(frame, &args[0])
                .map(|a| self.terms.add(Term::ToFloat(a))),
            Op::ToInteger(fault) => {
                let float = self.one(frame, &args[0])?;
                self.float_below(frame, float, u64::MAX as f64, fault)?;
                Ok(self.terms.add(Term::ToInteger(float)))
            }
            Op::Amount(fault) => {
                let float = self.one(frame, &args[0])?;
                if fault != FaultId::TOTAL || matches!(self.terms[float], Term::Float(_)) {
                    self.float_below(frame, float, f64::INFINITY, fault)?;
                }
                Ok(float)
            }
            Op::Require(fault) => self.requirement(frame, fault, args),
            Op::Field(member) => self
                .one(frame, &args[0])
                .map(|whole| self.field(frame, whole, member)),
            Op::Sum(kind) => self.sum(frame, kind, args),
            Op::Max(kind) => {
                let costs = self.two(frame, args)?;
                self.joined(frame, Combine::Max, kind, costs)
            }
            Op::Times(kind) | Op::Barrel(kind) => {
                let [times, cost] = self.two(frame, args)?;
                self.times(frame, kind, [times, cost])
            }
            Op::Series(index, degree, kind) => {
                self.series(frame, (index, kind), degree.into(), args)
            }
            Op::Loop(index, combine, kind) => self.run(frame, (index, kind), combine, args),
            Op::While(_, kind) => self.repeat(frame, kind, args),
            Op::Apply(callee) | Op::Call(_, callee) => {
                let arguments = self.all(frame, args)?;
                self.call(frame.definition.callee(callee), arguments)
            }
            Op::Constant(constant) => {
                let value = &frame.definition.constants[constant.index()].value;
                Ok(match value.number() {
                    Some(number) => self.terms.number(number),
                    None => *self
                        .constants
                        .entry(value)
                        .or_insert_with(|| self.terms.constant(value)),
                })
            }
            Op::Text(word) => Ok(self.terms.add(Term::Text(
                frame.definition.words[word.index()].as_str().into(),
            ))),
            Op::List(_) | Op::Tuple => self
                .all(frame, args)
                .map(|items| self.terms.add(Term::List(items.into_vec()))),
            Op::Repeat => self.two(frame, args).map(|[item, count]| {
                let count = self
                    .terms
                    .as_number(count)
                    .expect("the count is a constant");
                self.terms.add(Term::List(vec![item; count as usize]))
            }),
            Op::Record(record) => {
                self.record(frame, &frame.definition.records[record.index()], args)
            }
            Op::Len => self
                .one(frame, &args[0])
                .map(|list| self.terms.add(Term::Len(list))),
            Op::Item(check) => {
                let [list, index] = self.two(frame, args)?;
                if let Some(fault) = check.0 {
                    let len = self.terms.add(Term::Len(list));
                    self.below(frame, [index, len], fault)?;
                }
                Ok(self.terms.add(Term::Item(list, index)))
            }
            Op::Slice(check) => {
                let (list, [start, end]) =
                    (self.one(frame, &args[0])?, self.two(frame, &args[1..])?);
                let len = self.terms.add(Term::Len(list));
                self.at_most(frame, [start, end], check.fault())?;
                self.at_most(frame, [end, len], check.fault())?;
                Ok(self.terms.add(Term::Slice(list, start, end)))
            }
            Op::Signed(_) | Op::Pending(_) => unreachable!("{node} is no value of a linked model"),
        }
    }

    fn guard(&mut self, frame: &Frame, kind: NumberKind, args: &[Node]) -> Walked {
        let (test, zero) = (self.test(frame, &args[0])?, self.zero(kind));
        let outer = self
            .reader
            .as_mut()
            .map(|it| (it.facts.len(), std::mem::take(&mut it.facts.relied_on)));
        let [cost, _] = self.branches(test, |walker, holds| {
            if holds {
                walker.one(frame, &args[1])
            } else {
                Ok(zero)
            }
        });
        if let (Some(reader), Some((facts, relied_on))) = (&mut self.reader, outer) {
            let relies_on_guard = reader.facts.relied_on > facts;
            reader.facts.relied_on = reader.facts.relied_on.min(facts).max(relied_on);
            let is_multiple = |trips| match self.terms[cost] {
                Term::Binary(Binary::Mul, factor, _) => factor == trips,
                Term::FloatBinary(_, factor, _) => {
                    args[1].op == Op::Times(kind) && self.terms[factor] == Term::ToFloat(trips)
                }
                _ => cost == trips,
            };
            // Without the conditions that the guard settled, the cost need not be 0 where it fails.
            if relies_on_guard
                && !matches!(self.terms[test], Term::Less(Id::ZERO, trips) if is_multiple(trips))
            {
                return Ok(self.terms.select(test, cost, zero));
            }
        }
        Ok(self.terms.guard(test, cost, zero))
    }

    fn field(&mut self, frame: &Frame, whole: Id, Member { name, position }: Member) -> Id {
        let position = position.expect("linking has found the field");
        self.terms.field(
            whole,
            position as usize,
            &frame.definition.words[name.index()],
        )
    }

    fn requirement(&mut self, frame: &Frame, fault: FaultId, args: &[Node]) -> Walked {
        let test = self.one(frame, &args[0])?;
        if test == Id::ZERO
            && let Some(values) = self
                .all(frame, &args[1..])?
                .iter()
                .map(|&it| self.terms.as_value(it))
                .collect()
        {
            return Err(self.failure(Failure::showing(frame.model, fault, values)));
        }
        self.check(frame, test, fault).map(|()| Id::ZERO)
    }

    pub(super) fn times(
        &mut self,
        frame: &Frame,
        kind: NumberKind,
        [times, cost]: [Id; 2],
    ) -> Walked {
        let times = match kind {
            NumberKind::Integer => times,
            NumberKind::Float => self.terms.add(Term::ToFloat(times)),
        };
        self.joined(frame, Combine::Product, kind, [times, cost])
    }

    /// Adds the integers that are known last, as one.
    fn sum(&mut self, frame: &Frame, kind: NumberKind, terms: &[Node]) -> Walked {
        let (mut open, mut known) = (self.zero(kind), Some(0_u64));
        for term in terms {
            let term = self.one(frame, term)?;
            match self.terms.as_number(term) {
                Some(number) => known = known.and_then(|known| known.checked_add(number)),
                None => open = self.joined(frame, Combine::Sum, kind, [open, term])?,
            }
        }
        match self.number(frame, known, FaultId::TOTAL)? {
            Id::ZERO => Ok(open),
            known => self.binary(frame, Binary::Add, [open, known], FaultId::TOTAL),
        }
    }

    fn record(&mut self, frame: &Frame, record: &Record, args: &[Node]) -> Walked {
        let Type::Record { fields, .. } = &frame.definition.types[record.ty.index()] else {
            unreachable!("a struct literal has a struct's type");
        };
        let mut given = vec![None; fields.len()];
        for (&(member, fault), value) in record.fields.iter().zip(args) {
            let (position, value) = (
                member.position.expect("linking has found the field") as usize,
                self.one(frame, value)?,
            );
            self.narrow(frame, value, &fields[position].ty, fault)?;
            given[position] = Some(value);
        }
        let base = args
            .get(record.fields.len())
            .map(|base| self.one(frame, base))
            .transpose()?;
        let parts = given
            .into_iter()
            .zip(fields)
            .enumerate()
            .map(|(position, (part, field))| {
                part.unwrap_or_else(|| {
                    self.terms.field(
                        base.expect("linking has checked the fields"),
                        position,
                        &field.name,
                    )
                })
            });
        let whole = Term::record(fields, parts);
        Ok(self.terms.add(whole))
    }
}
