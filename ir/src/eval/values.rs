//! Lists, structs and assignments.

use super::{Frame, Ledger, Machine, Step, machine::bits};
use crate::{Node, NumberKind, Op, Record, Type, Value};
use std::sync::Arc;

fn position(index: u64) -> usize {
    index.try_into().unwrap_or(usize::MAX)
}

impl<L: Ledger> Machine<L> {
    /// A part of a variable or a constant, if it can be found with no arithmetic and no failure.
    #[inline]
    fn peek<'a>(&'a self, frame: &Frame<'a>, node: &Node) -> Option<&'a Value> {
        if let Op::Local(var) | Op::Load(var) = node.op {
            Some(&self.locals[frame.locals + var.index()])
        } else if let Op::Field(member) = node.op {
            self.peek(frame, &node.args[0])?
                .parts()
                .get(member.position? as usize)
        } else if let Op::Constant(constant) = node.op {
            Some(&frame.definition.constants[constant.index()].value)
        } else if let Op::Item(_) = node.op {
            let index = node.args[1]
                .int()
                .or_else(|| self.peek(frame, &node.args[1]).map(bits))?;
            self.peek(frame, &node.args[0])?
                .parts()
                .get(position(index))
        } else {
            None
        }
    }

    /// Looks at a value, where it lies if it can.
    #[inline]
    pub(super) fn with_value<T>(
        &mut self,
        frame: &Frame,
        node: &Node,
        look: impl Fn(&Value) -> T,
    ) -> Step<T> {
        match self.peek(frame, node) {
            Some(value) => Ok(look(value)),
            None => Ok(look(&self.value(frame, node)?)),
        }
    }

    /// A value of any type. It adds to no level.
    pub fn value(&mut self, frame: &Frame, node: &Node) -> Step<Value> {
        use Op::*;
        let args = &node.args[..];
        if let Some(value) = self.peek(frame, node) {
            return Ok(value.clone());
        }
        let kind = match node.op {
            Local(_) | Load(_) | Constant(_) => unreachable!("`peek` finds these"),
            Signed(_) | Pending(_) => unreachable!("{node} is no value of a linked model"),
            Text(word) => {
                return Ok(Value::Text(
                    frame.definition.words[word.index()].as_str().into(),
                ));
            }
            Written(_) => return self.value(frame, &args[0]),
            Let(var) | LetMut(var) => {
                let value = self.value(frame, &args[0])?;
                self.bind(frame, var, value);
                return self.value(frame, &args[1]);
            }
            If => {
                let taken = if self.scalar(frame, &args[0])? != 0 {
                    1
                } else {
                    2
                };
                return self.value(frame, &args[taken]);
            }
            List(_) | Tuple => {
                return args
                    .iter()
                    .map(|item| self.value(frame, item))
                    .collect::<Step<_>>()
                    .map(Value::List);
            }
            Repeat => {
                let (item, count) = (self.value(frame, &args[0])?, self.scalar(frame, &args[1])?);
                self.spend(count)?;
                return Ok(Value::List(
                    std::iter::repeat_n(item, position(count)).collect(),
                ));
            }
            Record(record) => {
                return self.record(frame, &frame.definition.records[record.index()], args);
            }
            Field(member) => {
                let position = member.position.expect("linking has found the field");
                return Ok(self.value(frame, &args[0])?.parts()[position as usize].clone());
            }
            Item(check) => {
                let (list, index) = (self.value(frame, &args[0])?, self.scalar(frame, &args[1])?);
                return frame.checked(list.parts().get(position(index)).cloned(), check.fault());
            }
            Slice(check) => {
                let list = self.value(frame, &args[0])?;
                let range = position(self.scalar(frame, &args[1])?)
                    ..position(self.scalar(frame, &args[2])?);
                return Ok(Value::List(
                    frame
                        .checked(list.parts().get(range), check.fault())?
                        .into(),
                ));
            }
            Apply(callee) | Call(_, callee) => {
                let locals = self.push_arguments(frame, args)?;
                return self.apply(frame.definition.callee(callee), locals);
            }
            Bool(_) | Less | Equal | Not | FloatTest(_) => {
                return Ok(Value::Bool(self.scalar(frame, node)? != 0));
            }
            Int(_)
            | Binary(..)
            | Unary(..)
            | Chain { .. }
            | AsNumber
            | Fit(..)
            | ToInteger(_)
            | Len => NumberKind::Integer,
            Store(_) | Require(_) | Enter(_) | Trip(_) => NumberKind::Integer,
            Float(_) | FloatBinary(_) | FloatUnary(_) | ToFloat | Amount(_) => NumberKind::Float,
            Site(_) => frame.definition.kind(),
            Sum(kind) | Max(kind) | Times(kind) | Barrel(kind) | Guard(kind) => kind,
            Series(.., kind) | Loop(.., kind) | While(_, kind) => kind,
        };
        let bits = self.scalar(frame, node)?;
        Ok(match kind {
            NumberKind::Integer => Value::Number(bits),
            NumberKind::Float => Value::Float(f64::from_bits(bits)),
        })
    }

    fn record(&mut self, frame: &Frame, record: &Record, args: &[Node]) -> Step<Value> {
        let Type::Record { fields, .. } = &frame.definition.types[record.ty.index()] else {
            unreachable!("a struct literal has a struct's type");
        };
        let mut parts = vec![None; fields.len()];
        for (&(member, fault), value) in record.fields.iter().zip(args) {
            let position = member.position.expect("linking has found the field") as usize;
            let value = self.value(frame, value)?;
            frame.narrow(&value, &fields[position].ty, fault)?;
            parts[position] = Some(value);
        }
        let base = args
            .get(record.fields.len())
            .map(|base| self.value(frame, base))
            .transpose()?;
        let inherited = base.as_ref().map_or(&[][..], Value::parts);
        let parts = parts
            .into_iter()
            .enumerate()
            .map(|(at, part)| part.unwrap_or_else(|| inherited[at].clone()));
        Ok(Value::Record(fields.clone(), parts.collect()))
    }

    pub(super) fn store(&mut self, frame: &Frame, place: &Node, value: &Node) -> Step<()> {
        // This checks the indices.
        self.with_value(frame, place, |_| ())?;
        let value = self.value(frame, value)?;
        *self.place(frame, place)? = value;
        Ok(())
    }

    fn place(&mut self, frame: &Frame, node: &Node) -> Step<&mut Value> {
        let at = if let Op::Field(member) = node.op {
            member.position.expect("linking has found the field") as usize
        } else if let Op::Item(_) = node.op {
            position(self.scalar(frame, &node.args[1])?)
        } else {
            return Ok(&mut self.locals[frame.locals + node.variable().index()]);
        };
        let (Value::List(parts) | Value::Record(_, parts)) = self.place(frame, &node.args[0])?
        else {
            unreachable!("only lists and structs have parts");
        };
        Ok(&mut Arc::make_mut(parts)[at])
    }
}
