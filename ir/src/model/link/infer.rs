//! The type of each operator.

use super::Linker;
use crate::{
    Adapter, Binary, FloatBinary, FloatTest, Node, NumberKind, Op, Pending, Shared, SpanId, Type,
    Var,
};

/// The type of a literal that takes the type of its place. Its `max` is the literal.
pub(super) const UNTYPED: &str = "{integer}";

/// The type as a model holds it.
pub(super) fn widened(ty: Type) -> Type {
    if is_integer(&ty) { Type::U64 } else { ty }
}

/// The type that a helper's result has in a model, where the numbers of a tuple are wide too.
pub(super) fn widened_parts(ty: &Type) -> Type {
    let Type::Tuple(parts) = ty else {
        return widened(ty.clone());
    };
    tuple(parts.iter().map(|part| widened_parts(part)))
}

pub(super) fn tuple(parts: impl Iterator<Item = Type>) -> Type {
    Type::Tuple(Shared::new(parts.map(Shared::new).collect::<Vec<_>>()))
}

pub(super) fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Number { .. })
}

/// Whether a value of one type could go in a place of another, but for the widths of integers.
fn is_alike(found: &Type, wanted: &Type) -> bool {
    match (found, wanted) {
        (Type::Number { .. }, Type::Number { .. }) => true,
        (
            Type::List { item, len },
            Type::List {
                item: other,
                len: wanted,
            },
        ) => (wanted.is_none() || len == wanted) && is_alike(item, other),
        (Type::Tuple(parts), Type::Tuple(others)) => {
            parts.len() == others.len() && parts.iter().zip(others).all(|(a, b)| is_alike(a, b))
        }
        _ => found == wanted,
    }
}

fn of_kind(kind: NumberKind) -> Type {
    match kind {
        NumberKind::Integer => Type::U64,
        NumberKind::Float => Type::Float,
    }
}

/// Replaces a node by one of its operands.
fn unwrap(node: &mut Node, position: usize) {
    let span = node.span;
    *node = node.args.swap_remove(position);
    if node.span.0 == SpanId::default() {
        node.span = span;
    }
}

impl Linker<'_> {
    /// Links a node, and gives its type.
    pub(super) fn infer(&mut self, node: &mut Node) -> Type {
        let outer = self.span;
        if node.span.0 != SpanId::default() {
            self.span = node.span.0;
        }
        let ty = self.operation(node);
        self.span = outer;
        ty
    }

    /// Links nodes that must all be integers, floats or conditions.
    pub(super) fn expect(&mut self, nodes: &mut [Node], wanted: &Type) {
        for node in nodes {
            let found = widened(self.infer(node));
            self.agree(node, &found, wanted);
        }
    }

    pub(super) fn agree(&mut self, node: &Node, found: &Type, wanted: &Type) {
        if found == wanted || (self.resolver.ignores_widths() && is_alike(found, wanted)) {
            return;
        }
        let way_out = match (wanted, found) {
            (Type::Number { .. }, Type::Float) => {
                ": convert it with `.ceil() as u64`, or keep to `f64`"
            }
            (Type::Float, Type::Number { .. } | Type::Float32) => ": convert it with `as f64`",
            (Type::Number { .. }, Type::Bool | Type::Enum { .. }) => ": convert it with `as u64`",
            _ => "",
        };
        let [wanted, found] = [wanted, found].map(|ty| match *ty == Type::U64 {
            true => "an integer".to_owned(),
            false => format!("`{ty}`"),
        });
        self.mistake(node, format!("expected {wanted}, found {found}{way_out}"));
    }

    /// Links two operands of one type.
    fn pair(&mut self, node: &mut Node) -> Type {
        let ty = widened(self.infer(&mut node.args[0]));
        self.expect(&mut node.args[1..], &ty);
        ty
    }

    /// Links two numbers of one kind, and says whether they are floats.
    fn are_floats(&mut self, node: &mut Node) -> bool {
        let ty = self.pair(node);
        if ty != Type::Float {
            self.agree(&node.args[0], &ty, &Type::U64);
        }
        ty == Type::Float
    }

    fn bind(&mut self, var: Var, ty: Type) {
        if let Some(variable) = self.definition.variables.get_mut(var.index()) {
            variable.ty = ty;
        }
    }

    fn operation(&mut self, node: &mut Node) -> Type {
        let (integer, float) = (Type::U64, Type::Float);
        let (operands, result) = match node.op {
            Op::Int(_) | Op::Enter(_) | Op::Trip(_) | Op::Binary(..) | Op::Unary(..) => {
                (integer, Type::U64)
            }
            Op::Float(_) | Op::FloatBinary(_) | Op::FloatUnary(_) | Op::Amount(_) => {
                (float, Type::Float)
            }
            Op::Bool(_) | Op::Not => (Type::Bool, Type::Bool),
            Op::Less | Op::Equal => (integer, Type::Bool),
            Op::FloatTest(_) => (float, Type::Bool),
            Op::ToInteger(_) => (float, integer),
            Op::AsNumber => (Type::Bool, integer),
            Op::Sum(kind) | Op::Max(kind) => (of_kind(kind), of_kind(kind)),
            Op::Text(_) => return Type::Text,
            Op::Constant(constant) => {
                return self.definition.constants[constant.index()].ty.clone();
            }
            Op::Local(var) | Op::Load(var) => {
                return self.definition.variables[var.index()].ty.clone();
            }
            Op::Written(_) | Op::Site(_) => return self.infer(&mut node.args[0]),
            Op::Let(var) | Op::LetMut(var) => return self.binding(node, var),
            Op::If => {
                self.expect(&mut node.args[..1], &Type::Bool);
                return self.common(&mut node.args[1..]);
            }
            Op::Signed(operator) => return self.either(node, operator, Op::Signed(operator)),
            Op::Chain { .. } => {
                let ty = self.infer(&mut node.args[0]);
                if ty == float {
                    unwrap(node, 0);
                }
                return ty;
            }
            Op::Fit(ty, _) => {
                let ty = self.definition.types[ty.index()].clone();
                self.passed(&mut node.args[0], &ty);
                if !matches!(ty, Type::Number { max, .. } if max < u64::MAX) {
                    unwrap(node, 0);
                }
                return widened(ty);
            }
            Op::ToFloat => {
                match widened(self.infer(&mut node.args[0])) {
                    Type::Float | Type::Float32 => unwrap(node, 0),
                    found => self.agree(&node.args[0], &found, &integer),
                }
                return float;
            }
            Op::Require(_) => {
                self.expect(&mut node.args[..1], &Type::Bool);
                node.args[1..]
                    .iter_mut()
                    .for_each(|shown| drop(self.infer(shown)));
                return integer;
            }
            Op::Times(kind) | Op::Barrel(kind) => return self.governed(node, &integer, kind),
            Op::Guard(kind) | Op::While(_, kind) => return self.governed(node, &Type::Bool, kind),
            Op::Series(index, _, kind) | Op::Loop(index, _, kind) => {
                self.bind(index, Type::U64);
                return self.governed(node, &integer, kind);
            }
            Op::Store(fault) => return self.store(node, fault),
            Op::List(_) => return self.list(node),
            Op::Repeat => return self.repeat(node),
            Op::Tuple => return self.tuple(node),
            Op::Record(record) => return self.record(node, record),
            Op::Field(member) => return self.field(node, member),
            Op::Len => return self.indexed(node, |_| Type::U64),
            Op::Item(_) => return self.indexed(node, |item| (*item).clone()),
            Op::Slice(_) => return self.indexed(node, |item| Type::List { item, len: None }),
            Op::Apply(callee) | Op::Call(_, callee) => return self.call(node, callee),
            Op::Pending(pending) => return self.pending(node, pending),
        };
        self.expect(&mut node.args, &operands);
        result
    }

    fn binding(&mut self, node: &mut Node, var: Var) -> Type {
        let was_check = matches!(node.args[0].op, Op::Pending(Pending::Covers(_)));
        let ty = self.infer(&mut node.args[0]);
        self.bind(var, widened(ty));
        let ty = self.infer(&mut node.args[1]);
        if was_check {
            unwrap(node, 1);
        }
        ty
    }

    /// A node whose last operand is a cost, and whose others say how it is paid.
    fn governed(&mut self, node: &mut Node, heads: &Type, kind: NumberKind) -> Type {
        let last = node.args.len() - 1;
        self.expect(&mut node.args[..last], heads);
        self.expect(&mut node.args[last..], &of_kind(kind));
        of_kind(kind)
    }

    fn either(&mut self, node: &mut Node, operator: Binary, on_integers: Op) -> Type {
        if !self.are_floats(node) {
            node.op = on_integers;
            return Type::U64;
        }
        node.op = Op::FloatBinary(
            FloatBinary::of(operator).expect("the parser has made sure that floats have it"),
        );
        Type::Float
    }

    fn pending(&mut self, node: &mut Node, pending: Pending) -> Type {
        match pending {
            Pending::For(index, _, kind, _) | Pending::Split(index, kind, ..) => {
                self.bind(index, Type::U64);
                self.expect(&mut node.args[..1], &Type::U64);
                self.expect(&mut node.args[2..], &Type::U64);
                self.expect(&mut node.args[1..2], &of_kind(kind));
                of_kind(kind)
            }
            Pending::Either(operator, check) => {
                self.either(node, operator, Op::Binary(operator, check))
            }
            Pending::Compare(test) => self.comparison(node, test),
            Pending::Is(constant) => {
                node.args.push(Op::Constant(constant).of([]));
                self.comparison(node, FloatTest::Equal)
            }
            Pending::Cast(fault) => {
                match self.infer(&mut node.args[0]) {
                    Type::Float => node.op = Op::ToInteger(fault),
                    Type::Bool | Type::Enum { .. } => node.op = Op::AsNumber,
                    found => {
                        self.agree(&node.args[0], &widened(found), &Type::U64);
                        unwrap(node, 0);
                    }
                }
                Type::U64
            }
            Pending::Covers(arms) => {
                let subject = self.infer(&mut node.args[0]);
                if let Err(message) = self.resolver.covers(arms.0, &subject) {
                    self.mistake(node, message);
                }
                *node = 0.into();
                Type::U64
            }
            Pending::Adapt(adapter) => {
                let ty = self.infer(&mut node.args[0]);
                unwrap(node, 0);
                self.adapted(node, adapter, ty)
            }
        }
    }

    fn adapted(&mut self, node: &Node, adapter: Adapter, ty: Type) -> Type {
        if let (Adapter::Few, Op::Local(var)) = (adapter, node.op) {
            self.definition.variables[var.index()].is_few = true;
        }
        match (adapter, node.int()) {
            (Adapter::Untyped, Some(max)) => Type::Number { name: UNTYPED, max },
            (Adapter::Borrow | Adapter::Place | Adapter::Untyped, _) => ty,
            (Adapter::Read | Adapter::Follow | Adapter::Few, _) => widened(ty),
            (Adapter::Narrow(narrow), _) => self.definition.types[narrow.index()].clone(),
            (Adapter::Integer | Adapter::Float, _) => {
                let wanted = if adapter == Adapter::Float {
                    Type::Float
                } else {
                    Type::U64
                };
                self.agree(node, &widened(ty), &wanted);
                wanted
            }
        }
    }

    fn comparison(&mut self, node: &mut Node, test: FloatTest) -> Type {
        let ty = self.pair(node);
        node.op = match (&ty, test) {
            (Type::Float, _) => Op::FloatTest(test),
            (Type::Number { .. } | Type::Bool | Type::Enum { .. }, FloatTest::Equal) => Op::Equal,
            (Type::Number { .. }, FloatTest::Less) => Op::Less,
            (Type::Number { .. }, FloatTest::AtMost) => {
                node.args = vec![Op::Less.of(node.args.drain(..).rev())];
                Op::Not
            }
            _ => {
                self.mistake(node, format!("a model cannot compare a `{ty}` in this way: compare numbers, or fields one by one"));
                Op::Equal
            }
        };
        Type::Bool
    }
}
