//! The types of lists, structs and calls, and which values may be passed where.

use super::{
    Linker,
    infer::{UNTYPED, is_integer, tuple, widened, widened_parts},
};
use crate::{
    Aside, CalleeId, FaultId, MAX_TUPLE_PARTS, Member, Node, NumberKind, Op, RecordId, Role,
    Shared, Type, TypeId,
};

/// The most items that `[item; count]` may make.
const MAX_REPEATS: u64 = 1 << 16;

/// The type that values of two types both have, as far as Rust would find one.
fn unified(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (
            &Type::Number { name: UNTYPED, max },
            &Type::Number {
                name: UNTYPED,
                max: other,
            },
        ) => Type::Number {
            name: UNTYPED,
            max: max.max(other),
        },
        (
            &Type::Number {
                name: UNTYPED,
                max: literal,
            },
            typed @ &Type::Number { max, .. },
        )
        | (
            typed @ &Type::Number { max, .. },
            &Type::Number {
                name: UNTYPED,
                max: literal,
            },
        ) if literal <= max => typed.clone(),
        // An empty list has items of any type.
        (Type::List { len: Some(0), .. }, Type::List { item, len })
        | (Type::List { item, len }, Type::List { len: Some(0), .. }) => Type::List {
            item: item.clone(),
            len: len.filter(|&len| len == 0),
        },
        (
            Type::List { item, len },
            Type::List {
                item: other,
                len: other_len,
            },
        ) => Type::List {
            item: Shared::new(unified(item, other)?),
            len: len.filter(|_| len == other_len),
        },
        (Type::Tuple(parts), Type::Tuple(others)) if parts.len() == others.len() => {
            let parts = parts.iter().zip(others).map(|(a, b)| unified(a, b));
            tuple(parts.collect::<Option<Vec<_>>>()?.into_iter())
        }
        _ => return None,
    })
}

fn parts(ty: &Type) -> usize {
    match ty {
        Type::Tuple(all) => all.iter().map(|part| parts(part)).sum(),
        Type::List { item, .. } => parts(item),
        _ => 1,
    }
}

impl Linker<'_> {
    /// Links nodes that must have one type, such as the branches of an `if`.
    pub(super) fn common(&mut self, nodes: &mut [Node]) -> Type {
        let mut common: Option<Type> = None;
        for node in nodes {
            let ty = self.infer(node);
            common = Some(match common {
                None => ty,
                Some(known) => unified(&known, &ty).unwrap_or_else(|| {
                    self.agree(node, &ty, &known);
                    known
                }),
            });
        }
        common.unwrap_or_default()
    }

    /// Links a value for a parameter, a field or a result.
    pub(super) fn passed(&mut self, node: &mut Node, wanted: &Type) {
        let found = self.infer(node);
        self.accept(node, &found, wanted);
    }

    /// An integer narrows by itself, but not inside a list or a tuple.
    fn accept(&mut self, node: &mut Node, found: &Type, wanted: &Type) {
        if let (Op::Float(float), Type::Float32) = (&mut node.op, wanted) {
            *float = f64::from(*float as f32);
        } else if is_integer(wanted) {
            self.agree(node, &widened(found.clone()), &Type::U64);
        } else if unified(found, wanted).as_ref() != Some(wanted) {
            self.agree(node, found, wanted);
        } else {
            self.retype(node, wanted);
        }
    }

    /// Gives the lists that are written in place the type of the place.
    fn retype(&mut self, node: &mut Node, wanted: &Type) {
        if let (Op::List(own), Type::List { item, .. }) = (&mut node.op, wanted) {
            own.0 = Some(self.add_type(Type::List {
                item: item.clone(),
                len: Some(node.args.len()),
            }));
            node.args
                .iter_mut()
                .for_each(|node| self.retype(node, item));
        }
    }

    fn add_type(&mut self, ty: Type) -> TypeId {
        let types = &mut self.definition.types;
        TypeId::new(
            types
                .iter()
                .position(|known| *known == ty)
                .unwrap_or_else(|| {
                    types.push(ty);
                    types.len() - 1
                }),
        )
    }

    pub(super) fn store(&mut self, node: &mut Node, fault: FaultId) -> Type {
        let place = self.infer(&mut node.args[0]);
        self.passed(&mut node.args[1], &place);
        if matches!(place, Type::Number { name, max } if name != UNTYPED && max < u64::MAX) {
            let value = node.args.remove(1);
            node.args
                .push(Op::Fit(self.add_type(place), Aside(fault)).of([value]));
        }
        Type::U64
    }

    pub(super) fn list(&mut self, node: &mut Node) -> Type {
        let item = Shared::new(self.common(&mut node.args));
        let ty = Type::List {
            item,
            len: Some(node.args.len()),
        };
        node.op = Op::List(Aside(Some(self.add_type(ty.clone()))));
        ty
    }

    /// Tuples of tuples could double a type's size at each `let`.
    pub(super) fn tuple(&mut self, node: &mut Node) -> Type {
        let ty = tuple(node.args.iter_mut().map(|part| self.infer(part)));
        if parts(&ty) > MAX_TUPLE_PARTS {
            return self.mistake(
                node,
                format!("this tuple has more than {MAX_TUPLE_PARTS} parts: use a struct or a list"),
            );
        }
        ty
    }

    pub(super) fn repeat(&mut self, node: &mut Node) -> Type {
        let item = Shared::new(self.infer(&mut node.args[0]));
        self.expect(&mut node.args[1..], &Type::U64);
        let count = match node.args[1].op {
            Op::Constant(constant) => self.definition.constants[constant.index()].value.number(),
            _ => node.args[1].int(),
        };
        if count.is_none_or(|count| count > MAX_REPEATS) {
            self.mistake(
                &node.args[1],
                format!("in a model, this count is at most {MAX_REPEATS}"),
            );
        }
        Type::List {
            item,
            len: count.map(|count| count as usize),
        }
    }

    /// A node whose first operand is a list, and whose others are indices into it.
    pub(super) fn indexed(&mut self, node: &mut Node, result: fn(Shared<Type>) -> Type) -> Type {
        let list = self.infer(&mut node.args[0]);
        self.expect(&mut node.args[1..], &Type::U64);
        match list {
            Type::List { item, .. } => result(item),
            found => self.mistake(&node.args[0], format!("expected a list, found `{found}`")),
        }
    }

    /// The position and the type of a field.
    fn member(&self, whole: &Type, member: Member) -> Result<(Member, Type), String> {
        let name = &self.definition.words[member.name.index()];
        let parts: Vec<(Option<&str>, &Type)> = match whole {
            Type::Record { fields, .. } => fields
                .iter()
                .map(|field| (Some(&*field.name), &*field.ty))
                .collect(),
            Type::Tuple(parts) => parts.iter().map(|part| (None, &**part)).collect(),
            _ => Vec::new(),
        };
        let is_it = |(at, (own, _)): &(u32, &(Option<&str>, _))| {
            own.map_or(Some(*at) == member.position, |own| own == name)
        };
        let Some((position, &(_, ty))) = (0..).zip(&parts).find(is_it) else {
            let known: Vec<_> = parts
                .iter()
                .filter_map(|(own, _)| Some(format!("`{}`", (*own)?)))
                .collect();
            let known = if known.is_empty() {
                String::new()
            } else {
                format!(": it has {}", known.join(", "))
            };
            return Err(format!("`{whole}` has no field `{name}`{known}"));
        };
        Ok((
            Member {
                position: Some(position),
                ..member
            },
            ty.clone(),
        ))
    }

    pub(super) fn field(&mut self, node: &mut Node, member: Member) -> Type {
        let whole = self.infer(&mut node.args[0]);
        match self.member(&whole, member) {
            Ok((member, ty)) => {
                node.op = Op::Field(member);
                ty
            }
            Err(message) => self.mistake(node, message),
        }
    }

    pub(super) fn record(&mut self, node: &mut Node, record: RecordId) -> Type {
        let mut literal = self.definition.records[record.index()].clone();
        let ty = self.definition.types[literal.ty.index()].clone();
        let Type::Record { fields, .. } = &ty else {
            return self.mistake(node, format!("`{ty}` is not a struct"));
        };
        let mut given = vec![false; fields.len()];
        for ((member, _), value) in literal.fields.iter_mut().zip(&mut node.args) {
            match self.member(&ty, *member) {
                Ok((found, wanted)) => {
                    *member = found;
                    let position = found.position.unwrap_or_default() as usize;
                    if std::mem::replace(&mut given[position], true) {
                        self.mistake(
                            value,
                            format!("the field `{}` is given twice", fields[position].name),
                        );
                    }
                    self.passed(value, &wanted);
                }
                Err(message) => drop(self.mistake(value, message)),
            }
        }
        if let Some(base) = node.args.get_mut(literal.fields.len()) {
            self.passed(base, &ty);
        } else if let Some(missing) = given.iter().position(|given| !given) {
            self.mistake(
                node,
                format!("this `{ty}` lacks its field `{}`", fields[missing].name),
            );
        }
        self.definition.records[record.index()] = literal;
        ty
    }

    pub(super) fn call(&mut self, node: &mut Node, id: CalleeId) -> Type {
        let found: Vec<_> = node
            .args
            .iter_mut()
            .map(|argument| self.infer(argument))
            .collect();
        let callee = match self.definition.callees[id.index()].clone() {
            Some(callee) => callee,
            None => match self
                .resolver
                .method(id, found.first().unwrap_or(&Type::U64))
            {
                Ok(callee) => self.definition.callees[id.index()].insert(callee).clone(),
                Err(message) => return self.mistake(node, message),
            },
        };
        let (name, wanted) = (&callee.name, callee.parameters.len());
        if found.len() != wanted {
            let names: Vec<_> = callee.parameters.iter().map(|it| &*it.name).collect();
            let message = format!(
                "`{name}` takes ({}), and this call gives {} of {wanted}",
                names.join(", "),
                found.len()
            );
            self.mistake(node, message);
        }
        for ((argument, found), parameter) in
            node.args.iter_mut().zip(&found).zip(&callee.parameters)
        {
            self.accept(argument, found, &parameter.ty);
        }
        if let Op::Call(..) = node.op {
            let unit = &self.definition.unit;
            if callee.role != Role::Model || callee.unit != *unit {
                let message = format!(
                    "`{name}` is not a model that counts {unit}: to count its value, write `cost!({name}(..))`"
                );
                self.mistake(node, message);
            } else if (self.definition.kind(), callee.kind())
                == (NumberKind::Integer, NumberKind::Float)
            {
                let message = format!(
                    "`{name}` costs fractions: let this model return `f64`, or write `cost!({name}(..).ceil() as u64)`"
                );
                return self.mistake(node, message);
            }
        }
        match callee.role {
            Role::Helper => widened_parts(callee.return_type()),
            Role::Model | Role::Opaque => callee.return_type().clone(),
        }
    }
}
