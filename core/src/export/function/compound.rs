//! Lists, tuples and structs, and giving a value the type of its place.

use super::{
    code::{Code, Form, Precedence, Storage, UNTYPED},
    writer::Writer,
};
use crate::{
    Value,
    description::{Check, Interval, Node, Op, Record, Shared, Type, TypeId},
    export::declarations::{braced, part_types},
};

/// Where all the integers, conditions and variants in a value lie.
pub fn range_in(value: &Value) -> Interval {
    let ranges = value.parts().iter().map(range_in);
    let range = value.number().map(Interval::point);
    range
        .or(ranges.reduce(Interval::hull))
        .unwrap_or(Interval::ANY)
}

pub fn holds_view(ty: &Type) -> bool {
    match ty {
        Type::List { item, len } => len.is_none() || holds_view(item),
        _ => part_types(ty).iter().any(holds_view),
    }
}

fn tuple_of(parts: impl Iterator<Item = Type>) -> Type {
    Type::Tuple(Shared::new(Vec::from_iter(parts.map(Shared::new))))
}

fn array_of(item: Type, len: usize) -> Type {
    Type::List {
        item: Shared::new(item),
        len: Some(len),
    }
}

fn item_type(list: &Type) -> Type {
    let Type::List { item, .. } = list else {
        unreachable!("`{list}` is no list");
    };
    (**item).clone()
}

/// The type that holds values of two types, which Rust takes to be one.
pub fn common_type(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Number { .. }, _) if a != b => Type::U64,
        (Type::Tuple(_), _) => {
            let parts = part_types(a).into_iter().zip(part_types(b));
            tuple_of(parts.map(|(a, b)| common_type(&a, &b)))
        }
        (
            Type::List { item, len },
            Type::List {
                item: other,
                len: other_len,
            },
        ) => {
            // The items of a view cannot be converted, and an empty list has items of any type.
            let item = match (len, other_len) {
                (Some(0), _) | (Some(_), None) => other.clone(),
                (_, Some(0)) | (None, _) => item.clone(),
                (Some(_), Some(_)) => Shared::new(common_type(item, other)),
            };
            Type::List {
                item,
                len: len.filter(|_| len == other_len),
            }
        }
        _ => a.clone(),
    }
}

impl Code {
    /// A list or a tuple whose type may still change.
    fn of_parts(ty: Type, parts: Vec<Self>) -> Self {
        let range = parts.iter().map(|part| part.range).reduce(Interval::hull);
        Self::of(String::new(), ty, &parts)
            .within(range.unwrap_or(Interval::ANY))
            .made_of(Form::Parts(parts))
    }

    /// A field or an item.
    fn part(&self, suffix: &str, ty: Type) -> Self {
        Self::of(self.at(Precedence::Postfix) + suffix, ty, [self])
            .within(self.range)
            .kept(self.storage)
    }

    pub fn len(&self) -> Self {
        match self.ty {
            Type::List { len: Some(len), .. } => Self::integer(len as u64),
            _ => {
                Self::of(self.at(Precedence::Postfix) + ".size()", SIZE, [self]).kept(self.storage)
            }
        }
    }

    fn is_constant(&self) -> bool {
        match &self.form {
            Form::Parts(parts) => parts.iter().all(Self::is_constant),
            _ => self.is_literal(),
        }
    }
}

/// `std::size_t`.
const SIZE: Type = Type::Number {
    name: "usize",
    max: u64::MAX,
};

impl Writer<'_> {
    /// A node's value, with the type of its place.
    pub fn value_as(&mut self, node: &Node, ty: &Type) -> Code {
        let code = if let Op::Let(_) | Op::LetMut(_) = node.op {
            self.bind(node, |writer, body| writer.value_as(body, ty))
        } else if node.op == Op::If && holds_view(ty) {
            self.choice(node, Some(ty), None)
        } else {
            self.operand(node)
        };
        self.converted(code, ty)
    }

    /// The same value, with text. A list of literals becomes a table with this name.
    pub fn written(&mut self, code: Code, name: &str) -> Code {
        let ty = code.ty.clone();
        match code.form {
            Form::Parts(_) => self.converted_as(code, &ty, Some(name)),
            _ => code,
        }
    }

    /// The same value, of a type that it is known to fit.
    pub fn converted(&mut self, code: Code, ty: &Type) -> Code {
        let code = self.settle(code, "total");
        match ty {
            // Only braces object to an `int` here.
            _ if *ty == Type::U64 => code,
            _ => self.converted_as(code, ty, None),
        }
    }

    fn converted_as(&mut self, code: Code, ty: &Type, table: Option<&str>) -> Code {
        let spelling = self.spelling(ty);
        let is_written = !matches!(code.form, Form::Parts(_));
        if let Type::Number { max, .. } = *ty {
            let widens = matches!(code.ty, Type::Number { max: own, .. } if own <= max);
            return match code.is_literal() || widens && code.ty != UNTYPED {
                true => code,
                false => Code::call(&spelling, ty.clone(), &[&code]).within(code.range),
            };
        } else if is_written && self.spelling(&code.ty) == spelling {
            return code;
        }
        match (ty, &code.ty) {
            (Type::List { len: None, .. }, Type::List { len: Some(0), .. }) => {
                Code::call(&spelling, ty.clone(), &[])
            }
            (Type::List { item, len: None }, &Type::List { len: Some(len), .. }) => {
                let array =
                    self.converted_as(code, &array_of((**item).clone(), len), Some("items"));
                let array = self.lasting(array);
                Code::call(&spelling, ty.clone(), &[&array]).within(array.range)
            }
            (Type::List { len: Some(_), .. } | Type::Tuple(_), _) => self.rebuilt(code, ty, table),
            _ => Code::call(&spelling, ty.clone(), &[&code]),
        }
    }

    /// An array or a tuple, with each part converted.
    fn rebuilt(&mut self, code: Code, ty: &Type, table: Option<&str>) -> Code {
        let types = match *ty {
            Type::List { len: Some(len), .. } => vec![item_type(ty); len],
            _ => part_types(ty),
        };
        let is_list = matches!(ty, Type::List { .. });
        let table = table.filter(|_| is_list && code.is_constant() && !holds_view(ty));
        let range = code.range;
        let parts = if let Form::Parts(parts) = code.form {
            parts
        } else {
            let whole = self.simple("whole", code);
            let parts = (0..types.len()).map(|at| match is_list {
                true => whole.part(&format!("[{at}]"), item_type(&whole.ty)),
                false => self.field(whole.clone(), at),
            });
            parts.collect()
        };
        let (code, braces) = self.aggregate(ty, parts, &types);
        table
            .map_or(code, |name| self.table(name, ty, &braces))
            .within(range)
    }

    /// A value of these parts, and its braces alone.
    fn aggregate(&mut self, ty: &Type, parts: Vec<Code>, types: &[Type]) -> (Code, String) {
        let parts = parts.into_iter().zip(types);
        let parts: Vec<_> = parts
            .map(|(part, ty)| self.converted_as(part, ty, None))
            .collect();
        let braces = braced(ty, parts.iter().map(|part| part.text.clone()));
        (
            Code::of(self.spelling(ty) + &braces, ty.clone(), &parts),
            braces,
        )
    }

    pub fn list(&mut self, nodes: &[Node], ty: Option<TypeId>) -> Code {
        let ty = &self.model.types[ty.expect("it is linked").index()];
        Code::of_parts(ty.clone(), self.plain_operands(nodes))
    }

    pub fn tuple(&mut self, nodes: &[Node]) -> Code {
        let parts = self.plain_operands(nodes);
        Code::of_parts(tuple_of(parts.iter().map(held_type)), parts)
    }

    pub fn repeat(&mut self, nodes: &[Node]) -> Code {
        let [item, count] = self.pair(nodes);
        let item = if item.is_constant() {
            item
        } else {
            self.simple("item", item)
        };
        let count = count.range.as_point().expect("the count is a constant") as usize;
        Code::of_parts(array_of(held_type(&item), count), vec![item; count])
    }

    pub fn record(&mut self, record: &Record, nodes: &[Node]) -> Code {
        let ty = &self.model.types[record.ty.index()];
        let types = part_types(ty);
        let (mut given, mut positions) = (Vec::new(), Vec::new());
        for (&(member, fault), node) in record.fields.iter().zip(nodes) {
            let position = member.position.expect("it is linked") as usize;
            let (ty, name) = (&types[position], &self.model.words[member.name.index()]);
            let value = self.after(&mut given, |writer| match ty {
                Type::Number { .. } => {
                    let number = writer.value(node, Some(name));
                    writer.fitted(number, ty, writer.message(fault), Some(name))
                }
                _ => writer.value_as(node, ty),
            });
            given.push(value);
            positions.push(position);
        }
        let base = nodes.get(given.len()).map(|node| {
            let base = self.after(&mut given, |writer| writer.plain(node));
            self.simple("base", base)
        });
        let parts = (0..types.len()).map(|at| match positions.iter().position(|&it| it == at) {
            Some(written) => given[written].clone(),
            None => self.field(base.clone().expect("the base has the other fields"), at),
        });
        let parts = parts.collect();
        self.aggregate(ty, parts, &types).0
    }

    pub fn field(&mut self, whole: Code, position: usize) -> Code {
        if let Form::Parts(mut parts) = whole.form {
            return parts.swap_remove(position);
        }
        let name = self.declarations.field(&whole.ty, position);
        whole.part(
            &format!(".{name}"),
            part_types(&whole.ty).swap_remove(position),
        )
    }

    pub fn item(&mut self, nodes: &[Node], check: Check, name: Option<&str>) -> Code {
        let [list, mut index] = self.pair(nodes);
        let mut list = self.written(list, name.unwrap_or("table"));
        let (ty, is_inside) = (item_type(&list.ty), self.refined(index.less(&list.len())));
        if let Some(fault) = check.0.filter(|_| is_inside.outcome() != Some(true)) {
            (list, index) = (self.simple("list", list), self.simple("index", index));
            self.fail_if(index.less(&list.len()).negated(), self.message(fault));
        }
        let mut item = list.part(&format!("[{}]", index.text), ty);
        item.is_mutable |= index.is_mutable;
        match list.ty {
            Type::List { len: None, .. } => item.kept(Storage::Lasting),
            _ => item,
        }
    }

    pub fn slice(&mut self, nodes: &[Node], check: Check) -> Code {
        let [list, start, end] = self
            .plain_operands(nodes)
            .try_into()
            .ok()
            .expect("it has three operands");
        let (len, item) = (list.len(), Shared::new(item_type(&list.ty)));
        let view = self.converted(list, &Type::List { item, len: None });
        let view = self.simple("list", view);
        let len = if len.is_literal() { len } else { view.len() };
        let (start, end) = (self.simple("start", start), self.simple("end", end));
        if let Some(fault) = check.0 {
            let [is_reversed, is_beyond] =
                [end.less(&start), len.less(&end)].map(|it| self.refined(it));
            self.fail_if(is_reversed.or(&is_beyond), self.message(fault));
        }
        let text = format!("{}.slice({}, {})", view.text, start.text, end.text);
        Code::of(text, view.ty.clone(), [&view, &start, &end]).within(view.range)
    }
}

/// The type that a list or a tuple holds a value as.
fn held_type(code: &Code) -> Type {
    if code.ty == UNTYPED {
        Type::U64
    } else {
        code.ty.clone()
    }
}
