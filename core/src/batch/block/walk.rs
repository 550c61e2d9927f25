//! The value of each node.

use super::{Block, Lanes, Step, Wide, bits, is_scalar};
use crate::{
    Model, Value,
    description::{
        Binary, Combine, Definition, Interval, Member, Node, NumberKind, Op, Record, Role, Type,
        Var, to_integer,
    },
    runtime::is_amount,
};
use itertools::Itertools;

/// The longest array that is built in a block, where each item may take a buffer.
const MAX_REPEATED: u64 = 1024;

/// One function that is being evaluated.
struct Frame<'m> {
    definition: &'m Definition,
    /// Where its variables start.
    locals: usize,
}

fn position(member: Member) -> usize {
    member.position.expect("linking has found the field") as usize
}

impl Block<'_> {
    /// Calls a function on the arguments that start at `locals`.
    pub(super) fn apply(&mut self, model: &Model, locals: usize) -> Step<Wide> {
        self.spend()?;
        for (at, parameter) in (locals..).zip(&model.parameters) {
            self.narrow(&self.locals[at].clone(), &parameter.ty)?;
        }
        if model.role == Role::Opaque {
            let arguments = self.locals.split_off(locals);
            return self.opaque(model, &arguments);
        }
        self.locals
            .resize(locals + model.variables.len(), Wide::ZERO);
        let frame = Frame {
            definition: model,
            locals,
        };
        self.value(&frame, &model.estimator)
    }

    fn opaque(&mut self, function: &Model, arguments: &[Wide]) -> Step<Wide> {
        let opaque = function.opaque.ok_or_else(|| self.defer())?;
        let call = |lane| {
            let arguments = arguments.iter().zip(&function.parameters);
            let values = arguments.map(|(it, parameter)| it.at(&parameter.ty, lane));
            let result = opaque.call(&values.collect_vec());
            result.expect("rustc has checked the arguments").ok()
        };
        // Plain Rust may panic on arguments that no point gives it.
        let live = self.live();
        if arguments.iter().all(Wide::is_same) && self.pool.any(&live) {
            return Ok(Wide::from(&call(0).ok_or_else(|| self.refuse_all())?));
        }
        match is_scalar(function.return_type()) {
            true => self.each(|lane| bits(&call(lane)?)).map(Wide::from),
            false => Err(self.defer()),
        }
    }

    /// Checks a value that is about to become a `ty`.
    fn narrow(&mut self, value: &Wide, ty: &Type) -> Step<()> {
        match (value, ty) {
            (Wide::Lanes(number), &Type::Number { max, .. }) if number.range.high > max => {
                self.at_most(number, max)
            }
            _ => Ok(()),
        }
    }

    fn bind(&mut self, frame: &Frame, var: Var, value: Wide) {
        if var != Var::DISCARD {
            self.locals[frame.locals + var.index()] = value;
        }
    }

    #[inline]
    fn scalar(&mut self, frame: &Frame, node: &Node) -> Step<Lanes> {
        // Most nodes are these two, which then need no call.
        if let Op::Int(number) = node.op {
            Ok(number.into())
        } else if let Op::Local(var) = node.op
            && let Wide::Lanes(lanes) = &self.locals[frame.locals + var.index()]
        {
            Ok(lanes.clone())
        } else {
            self.value(frame, node).map(Wide::lanes)
        }
    }

    fn two(&mut self, frame: &Frame, nodes: &[Node]) -> Step<[Lanes; 2]> {
        Ok([
            self.scalar(frame, &nodes[0])?,
            self.scalar(frame, &nodes[1])?,
        ])
    }

    fn value(&mut self, frame: &Frame, node: &Node) -> Step<Wide> {
        let (args, definition) = (&node.args[..], frame.definition);
        let lanes = match node.op {
            Op::Int(number) => number.into(),
            Op::Float(float) => float.to_bits().into(),
            Op::Bool(flag) => u64::from(flag).into(),
            Op::Text(word) => {
                return Ok(Wide::Same(Value::Text(
                    definition.words[word.index()].as_str().into(),
                )));
            }
            Op::Constant(id) => return Ok(Wide::from(&definition.constants[id.index()].value)),
            Op::Local(var) | Op::Load(var) => {
                return Ok(self.locals[frame.locals + var.index()].clone());
            }
            Op::Let(var) | Op::LetMut(var) => {
                let value = self.value(frame, &args[0])?;
                self.bind(frame, var, value);
                return self.value(frame, &args[1]);
            }
            Op::Store(_) => self.store(frame, args).map(|()| Lanes::ZERO)?,
            Op::If | Op::Guard(_) => {
                let test = self.scalar(frame, &args[0])?;
                return self.branch(&test, |block, holds| {
                    let arm = args.get(if holds { 1 } else { 2 });
                    arm.map_or(Ok(Wide::ZERO), |arm| block.value(frame, arm))
                });
            }
            Op::AsNumber | Op::Written(_) | Op::Site(_) => return self.value(frame, &args[0]),
            Op::Enter(_) | Op::Trip(_) => Lanes::ZERO,

            Op::Binary(operator, _) => {
                let [a, b] = self.two(frame, args)?;
                self.binary(operator, &a, &b)?
            }
            Op::Unary(operator, _) => {
                let a = self.scalar(frame, &args[0])?;
                self.unary(operator, &a)?
            }
            Op::Chain { negative, .. } => {
                let mut sums = [Lanes::ZERO; 2];
                self.chain(frame, &args[0], false, &mut sums)?;
                let difference = negative.map_or(Binary::SaturatingSub, |_| Binary::Sub);
                self.binary(difference, &sums[0], &sums[1])?
            }
            Op::Less => self.two(frame, args).map(|[a, b]| self.pool.less(&a, &b))?,
            Op::Equal => self
                .two(frame, args)
                .map(|[a, b]| self.pool.equal(&a, &b))?,
            Op::Not => self.negated(frame, &args[0])?,
            Op::Fit(ty, _) => {
                let number = self.value(frame, &args[0])?;
                return self
                    .narrow(&number, &definition.types[ty.index()])
                    .map(|()| number);
            }
            Op::Require(_) => {
                let fails = self.negated(frame, &args[0])?;
                self.refuse(&fails).map(|()| Lanes::ZERO)?
            }

            Op::FloatBinary(operator) => {
                let [a, b] = self.two(frame, args)?;
                self.float_binary(operator, [&a, &b])
            }
            Op::FloatTest(test) => {
                let [a, b] = self.two(frame, args)?;
                self.float_test(test, [&a, &b])
            }
            Op::FloatUnary(operator) => {
                let a = self.scalar(frame, &args[0])?;
                self.float_unary(operator, &a)
            }
            Op::ToFloat => self.scalar(frame, &args[0]).map(|a| self.floated(&a))?,
            Op::ToInteger(_) => {
                let a = self.scalar(frame, &args[0])?;
                match a.same().and_then(|a| to_integer(f64::from_bits(a))) {
                    Some(number) => number.into(),
                    None => self.each(|lane| to_integer(f64::from_bits(a.at(lane))))?,
                }
            }
            Op::Amount(_) => {
                let a = self.scalar(frame, &args[0])?;
                let fails = |a| (!is_amount(f64::from_bits(a))).into();
                let fails = self.pool.map(&a, Interval::FLAG, fails);
                self.refuse(&fails).map(|()| a)?
            }

            Op::List(_) | Op::Tuple => {
                let items = args.iter().map(|item| self.value(frame, item));
                return items.collect::<Step<_>>().map(Wide::Parts);
            }
            Op::Repeat => {
                let (item, count) = (self.value(frame, &args[0])?, self.scalar(frame, &args[1])?);
                let count = count.same().filter(|&count| count <= MAX_REPEATED);
                let count = count.ok_or_else(|| self.defer())?;
                return Ok(Wide::Parts(vec![item; count as usize].into()));
            }
            Op::Record(id) => return self.record(frame, &definition.records[id.index()], args),
            Op::Field(member) => return Ok(self.value(frame, &args[0])?.part(position(member))),
            Op::Len => (self.value(frame, &args[0])?.len() as u64).into(),
            Op::Item(_) => {
                let (list, index) = (self.value(frame, &args[0])?, self.scalar(frame, &args[1])?);
                return self.item(&list, &index);
            }
            Op::Slice(_) => {
                let (list, ends) = (self.value(frame, &args[0])?, self.two(frame, &args[1..])?);
                return self.slice(&list, ends);
            }
            Op::Apply(callee) | Op::Call(_, callee) => {
                return self.call(frame, definition.callee(callee), args);
            }

            Op::Sum(kind) => args.iter().try_fold(Lanes::ZERO, |sum, term| {
                let term = self.scalar(frame, term)?;
                self.joined((Combine::Sum, kind), [&sum, &term])
            })?,
            Op::Max(kind) => {
                let [a, b] = self.two(frame, args)?;
                self.joined((Combine::Max, kind), [&a, &b])?
            }
            Op::Times(kind) | Op::Barrel(kind) => {
                let [mut factor, cost] = self.two(frame, args)?;
                if kind == NumberKind::Float {
                    factor = self.floated(&factor);
                }
                self.joined((Combine::Product, kind), [&factor, &cost])?
            }
            Op::Series(index, degree, kind) => {
                let ends = self.two(frame, args)?;
                self.series(ends, (degree.into(), kind), &mut |block, at| {
                    block.bind(frame, index, at.into());
                    block.scalar(frame, &args[2])
                })?
            }
            Op::Loop(index, combine, kind) => {
                let ends = self.two(frame, args)?;
                self.counted(ends, (combine, kind), &mut |block, at| {
                    block.bind(frame, index, at.into());
                    block.scalar(frame, &args[2])
                })?
            }
            Op::While(_, kind) => self.repeated(
                (Combine::Sum, kind),
                Some(Lanes::ZERO),
                &mut |block, _| block.scalar(frame, &args[0]),
                &mut |block, _| block.scalar(frame, &args[1]),
            )?,
            Op::Signed(_) | Op::Pending(_) => unreachable!("{node} is no value of a linked model"),
        };
        Ok(lanes.into())
    }

    fn negated(&mut self, frame: &Frame, test: &Node) -> Step<Lanes> {
        if test.op == Op::Not {
            return self.scalar(frame, &test.args[0]);
        }
        let test = self.scalar(frame, test)?;
        Ok(self.pool.equal(&test, &Lanes::ZERO))
    }

    fn call(&mut self, frame: &Frame, callee: &Model, arguments: &[Node]) -> Step<Wide> {
        let locals = self.locals.len();
        let pushed = arguments.iter().try_for_each(|argument| {
            self.value(frame, argument)
                .map(|value| self.locals.push(value))
        });
        let value = pushed.and_then(|()| self.apply(callee, locals));
        self.locals.truncate(locals);
        value
    }

    /// Adds up what a chain of `+` and `-` adds, and what it subtracts.
    fn chain(
        &mut self,
        frame: &Frame,
        node: &Node,
        is_subtracted: bool,
        sums: &mut [Lanes; 2],
    ) -> Step<()> {
        if let Op::Signed(operator) = node.op {
            self.chain(frame, &node.args[0], is_subtracted, sums)?;
            let is_subtracted = is_subtracted ^ (operator == Binary::Sub);
            return self.chain(frame, &node.args[1], is_subtracted, sums);
        }
        let (term, sum) = (
            self.scalar(frame, node)?,
            &mut sums[usize::from(is_subtracted)],
        );
        // The total may fit though one of the two sums does not.
        self.has_deferred |= sum.range.high.checked_add(term.range.high).is_none();
        *sum = self.binary(Binary::Add, sum, &term)?;
        Ok(())
    }

    fn record(&mut self, frame: &Frame, record: &Record, args: &[Node]) -> Step<Wide> {
        let Type::Record { fields, .. } = &frame.definition.types[record.ty.index()] else {
            unreachable!("a struct literal has a struct's type");
        };
        let mut parts = vec![None; fields.len()];
        for (&(member, _), value) in record.fields.iter().zip(args) {
            let value = self.value(frame, value)?;
            self.narrow(&value, &fields[position(member)].ty)?;
            parts[position(member)] = Some(value);
        }
        let base = args.get(record.fields.len());
        let base = base.map_or(Ok(Wide::ZERO), |base| self.value(frame, base))?;
        let parts = parts.into_iter().enumerate();
        Ok(Wide::Parts(
            parts
                .map(|(at, part)| part.unwrap_or_else(|| base.part(at)))
                .collect(),
        ))
    }

    fn store(&mut self, frame: &Frame, args: &[Node]) -> Step<()> {
        // Reading the place checks its indices.
        self.value(frame, &args[0])?;
        let value = self.value(frame, &args[1])?;
        let (mut place, mut path) = (&args[0], Vec::new());
        while let Some(outer) = place.args.first() {
            path.push(match place.op {
                Op::Field(member) => (position(member) as u64).into(),
                _ => self.scalar(frame, &place.args[1])?,
            });
            place = outer;
        }
        path.reverse();
        let at = frame.locals + place.variable().index();
        let mut whole = std::mem::replace(&mut self.locals[at], Wide::ZERO);
        let assigned = self.assign(&mut whole, &path, (&value, &self.active.clone()));
        self.locals[at] = whole;
        assigned
    }
}
