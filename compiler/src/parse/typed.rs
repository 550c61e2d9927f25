//! The little that can be told of types from one function's text. Linking settles the rest.

use cyclecast_ir::{Adapter, Binary, Check, Node, NumberKind, Op, Pending, SpanId};
use syn::Type;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// A `u64`.
    Integer,
    /// An `f64`.
    Float,
    Bool,
    Tuple(Vec<Ty>),
    /// A list of numbers, which may be narrow.
    List(NumberKind),
    /// Known to be no number, condition or tuple.
    Other,
    /// Any type, and a `u64` if it is an integer.
    Unknown,
    /// Any type, as it was declared: a field, an item, a constant or the result of a call.
    Unread,
}

#[derive(Clone)]
pub struct Typed {
    pub node: Node,
    pub ty: Ty,
}

impl From<NumberKind> for Ty {
    fn from(kind: NumberKind) -> Self {
        match kind {
            NumberKind::Integer => Self::Integer,
            NumberKind::Float => Self::Float,
        }
    }
}

impl Ty {
    /// The type that a parameter has once it is read.
    pub fn of(ty: &Type) -> Self {
        let list = |item| Self::of(item).kind().map_or(Self::Other, Self::List);
        match ty {
            _ if is_unsigned(ty) => Self::Integer,
            _ if is_named(ty, &["f64"]) => Self::Float,
            _ if is_named(ty, &["bool"]) => Self::Bool,
            Type::Reference(it) if matches!(*it.elem, Type::Slice(_) | Type::Array(_)) => {
                Self::of(&it.elem)
            }
            Type::Slice(it) => list(&it.elem),
            Type::Array(it) => list(&it.elem),
            _ => Self::Unknown,
        }
    }

    /// The kind of a number.
    pub fn kind(&self) -> Option<NumberKind> {
        match self {
            Self::Integer => Some(NumberKind::Integer),
            Self::Float => Some(NumberKind::Float),
            _ => None,
        }
    }

    /// How many values it is made of, as far as is known.
    pub fn parts(&self) -> usize {
        match self {
            Self::Tuple(parts) => parts.iter().map(Self::parts).sum(),
            _ => 1,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::Unread)
    }

    pub fn of_node(self, node: Node) -> Typed {
        Typed { node, ty: self }
    }

    /// The type of two branches, which must be the same.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Tuple(left), Self::Tuple(right)) if left.len() == right.len() => {
                let pairs = left.into_iter().zip(right);
                Self::Tuple(pairs.map(|(left, right)| left.join(right)).collect())
            }
            (Self::Unknown, known) | (known, _) => known,
        }
    }
}

impl Typed {
    /// The value as a model holds it.
    pub fn read(self) -> Self {
        match self.ty {
            Ty::Unread => Ty::Unknown.of_node(self.node.adapted(Adapter::Read)),
            _ => self,
        }
    }

    /// The value, or a reference to it if it may be a part of something that cannot be moved from.
    pub fn read_in_place(self) -> Self {
        match (&self.ty, self.node.op) {
            (Ty::Unread, Op::Field(_) | Op::Item(_) | Op::Slice(_)) => Ty::Unread
                .of_node(self.node.adapted(Adapter::Borrow))
                .read(),
            (Ty::List(_), Op::Slice(_)) => self.ty.of_node(self.node.adapted(Adapter::Borrow)),
            _ => self.read(),
        }
    }

    /// The value where only an integer will do.
    pub fn integer(self) -> Node {
        match self.ty {
            Ty::Integer => self.node,
            _ => as_integer(self.read().node),
        }
    }

    /// The value where only a float will do.
    pub fn float(self) -> Node {
        match self.ty {
            Ty::Float => self.node,
            _ => self.read().node.adapted(Adapter::Float),
        }
    }

    /// The value where only a number of this kind will do.
    pub fn number(self, kind: NumberKind) -> Node {
        match kind {
            NumberKind::Integer => self.integer(),
            NumberKind::Float => self.float(),
        }
    }

    /// The value behind a reference.
    pub fn followed(self, span: SpanId) -> Self {
        match self.ty {
            Ty::Integer | Ty::Float | Ty::Bool | Ty::Tuple(_) => self,
            _ => Ty::Unknown.of_node(self.read().node.adapted(Adapter::Follow).at(span)),
        }
    }

    /// A reference to the value.
    pub fn borrowed(self, span: SpanId) -> Self {
        let ty = match (&self.ty, self.node.op) {
            (Ty::Integer | Ty::Float | Ty::Bool, _) => return self,
            (Ty::List(_), _) => self.ty,
            // Passing it through a function would end the life of a temporary.
            (Ty::Other | Ty::Tuple(_), _) | (_, Op::Slice(_)) => Ty::Other,
            _ => Ty::Unread,
        };
        ty.of_node(self.node.adapted(Adapter::Borrow).at(span))
    }

    /// An item of the list.
    pub fn item(self, index: Node, check: Check) -> Self {
        let span = self.node.span.0;
        let item = Op::Item(check).of([self.node, index]).at(span);
        match self.ty {
            Ty::List(NumberKind::Integer) => Ty::Integer.of_node(item.adapted(Adapter::Integer)),
            Ty::List(NumberKind::Float) => Ty::Float.of_node(item),
            _ => Ty::Unread.of_node(item),
        }
    }

    /// A part of the list, as a place.
    pub fn slice(self, [start, end]: [Node; 2], check: Check) -> Self {
        let span = self.node.span.0;
        let ty = if let Ty::List(_) = self.ty {
            self.ty
        } else {
            Ty::Unread
        };
        ty.of_node(Op::Slice(check).of([self.node, start, end]).at(span))
    }
}

/// A value that has turned out to be an integer. So is each operand of its arithmetic, which can
/// then take part in closed forms.
fn as_integer(mut node: Node) -> Node {
    match node.op {
        Op::Pending(Pending::Either(operator, check)) => node.op = Op::Binary(operator, check),
        Op::Signed(_) | Op::Chain { .. } => {}
        Op::Pending(Pending::Adapt(Adapter::Read))
            if matches!(
                node.args[0].op,
                Op::Field(_) | Op::Constant(_) | Op::Apply(_)
            ) =>
        {
            node.op = Op::Pending(Pending::Adapt(Adapter::Integer));
            return node;
        }
        _ => return node.adapted(Adapter::Integer),
    }
    node.args = node.args.into_iter().map(as_integer).collect();
    as_saturating_sub(node)
}

/// Writes a chain of integers that stops at 0 as `added.saturating_sub(subtracted)`.
pub fn as_saturating_sub(node: Node) -> Node {
    fn gather(node: Node, side: usize, sides: &mut [Vec<Node>; 2]) {
        let Op::Signed(operator) = node.op else {
            return sides[side].push(node);
        };
        let [left, right] = node.into_args();
        gather(left, side, sides);
        gather(right, side ^ usize::from(operator == Binary::Sub), sides);
    }
    let Op::Chain {
        negative: None,
        overflow,
    } = node.op
    else {
        return node;
    };
    let (span, [terms]) = (node.span.0, node.into_args());
    let mut sides = [Vec::new(), Vec::new()];
    gather(terms, 0, &mut sides);
    let add =
        |sum, term| Op::Binary(Binary::Add, cyclecast_ir::Aside(Some(overflow.0))).of([sum, term]);
    let [added, subtracted] = sides.map(|terms| terms.into_iter().reduce(add).unwrap_or(0.into()));
    Binary::SaturatingSub.of(added, subtracted).at(span)
}

pub fn is_unsigned(ty: &Type) -> bool {
    is_named(ty, &["u8", "u16", "u32", "u64", "usize"])
}

/// Whether it is an integer type that `u64` cannot hold.
pub fn is_foreign_integer(ty: &Type) -> bool {
    is_named(ty, &["i8", "i16", "i32", "i64", "i128", "isize", "u128"])
}

pub fn is_named(ty: &Type, names: &[&str]) -> bool {
    match ty {
        Type::Path(ty) => ty
            .path
            .get_ident()
            .is_some_and(|name| names.contains(&&*name.to_string())),
        Type::Group(group) => is_named(&group.elem, names),
        _ => false,
    }
}

/// An expression without the brackets around it.
pub fn bare(mut expr: &syn::Expr) -> &syn::Expr {
    while let syn::Expr::Paren(syn::ExprParen { expr: inner, .. })
    | syn::Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

/// By Rust's conventions, such a name is a constant, a variant or a type.
pub fn is_capitalised(name: &syn::Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}
