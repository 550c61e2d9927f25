//! The planner's one contact with the rest of the language: it evaluates models, and specialises
//! them to a [`Graph`].

use super::{
    graph::{Call, Fold, Graph, Id, Node, Range, Table},
    space::{Slot, Space},
};
use crate::{
    Amount, Failure, Model, Value,
    description::{
        Binary, FaultId, FloatBinary, FloatInterval, FloatTest, Interval, NumberKind, Type,
    },
    interpret::{self, Breakdown, InterpretError},
    symbolic::{self, Span, Term, Terms},
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A model's value, given a value for each parameter.
pub(super) fn evaluate(model: &Model, values: Vec<Value>) -> Result<Amount, InterpretError> {
    interpret::amount(model, values)
}

pub(super) fn breakdown(
    model: &Model,
    values: Vec<Value>,
) -> Result<Breakdown<Amount>, InterpretError> {
    Breakdown::of(model, values)
}

/// Whether a model returns `f64`.
pub(super) fn is_float(model: &Model) -> bool {
    model.kind() == NumberKind::Float
}

/// What a model reports when its total overflows.
pub(super) fn overflow(model: &Model) -> Failure {
    Failure::new(model, FaultId::TOTAL)
}

/// A condition of a model's domain, and what the model reports where it does not hold.
pub(super) struct Constraint {
    pub holds: Id,
    pub error: Failure,
}

/// Some models in terms of a space's variables.
pub(super) struct Specialised {
    pub graph: Graph,
    /// The value of each.
    pub values: SmallVec<[Id; 4]>,
    /// In the order that the models check them. They leave out overflow, the failures of opaque
    /// functions, and what depends on a loop's index.
    pub constraints: Vec<Constraint>,
}

/// Specialises some of a space's models. What the `assumed` ranges of the variables decide is
/// folded away.
pub(super) fn specialise(
    space: &Space,
    models: impl Iterator<Item = usize>,
    assumed: &[Interval],
) -> Specialised {
    let mut terms = Terms::within(assumed.to_vec());
    let (mut values, mut constraints, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for model in models {
        let (model, slots) = space.binding(model);
        let parameters = model.parameters.iter().zip(slots);
        let parameters: SmallVec<[_; 8]> = parameters
            .map(|(it, slot)| term(&mut terms, &it.ty, slot))
            .collect();
        let own = symbolic::specialise(&mut terms, model, &parameters);
        constraints.extend(own.constraints);
        calls.extend(own.calls);
        let mut value = own.value;
        if let Term::Fail(error) = &terms[value] {
            value = symbolic::Id::ZERO;
            constraints.push(symbolic::Constraint {
                holds: value,
                error: Failure::clone(error),
            });
        }
        values.push((value, model.kind()));
    }
    let count = terms.iter().len();
    let mut translator = Translator {
        terms: &terms,
        calls: &calls,
        orders: float_orders(&terms, &constraints),
        unclamped: FxHashMap::default(),
        graph: Graph::new(space.ranges(), count + 16),
        nodes: Vec::with_capacity(count),
    };
    for (id, term) in (0..).map(symbolic::Id).zip(terms.iter()) {
        let node = translator.translate(id, term);
        let node = node.map(|node| translator.clamped(id, term, node));
        translator.nodes.push(node);
    }
    let constraints = constraints.into_iter().map(|it| Constraint {
        holds: translator.whole(it.holds),
        error: it.error,
    });
    Specialised {
        constraints: constraints.collect(),
        values: values
            .into_iter()
            .map(|(id, kind)| translator.number(id, kind))
            .collect(),
        graph: translator.graph,
    }
}

fn term(terms: &mut Terms, ty: &Type, slot: &Slot) -> symbolic::Id {
    match slot {
        Slot::Known(value) => terms.constant(value),
        &Slot::Variable(variable) => {
            let input = terms.add(Term::Input(variable));
            terms
                .interval(input)
                .as_point()
                .map_or(input, |it| terms.number(it))
        }
        Slot::Parts(parts) => {
            let parts = parts.iter().enumerate();
            let parts = parts.map(|(at, part)| term(terms, super::names::part(ty, at), part));
            let whole = match ty {
                Type::Record { fields, .. } => Term::record(fields, parts),
                _ => Term::List(parts.collect()),
            };
            terms.add(whole)
        }
        Slot::Open => unreachable!("the space has been checked"),
    }
}

/// The comparisons of floats that hold throughout the domain.
fn float_orders(
    terms: &Terms,
    constraints: &[symbolic::Constraint],
) -> Vec<(FloatTest, [symbolic::Id; 2])> {
    let (mut pending, mut orders) = (
        Vec::from_iter(constraints.iter().map(|it| it.holds)),
        Vec::new(),
    );
    while let Some(condition) = pending.pop() {
        if let Term::Select(a, b, symbolic::Id::ZERO) = terms[condition] {
            pending.extend([a, b]);
        } else if let Term::FloatTest(test, a, b) = terms[condition] {
            orders.push((test, [a, b]));
        }
    }
    orders
}

struct Translator<'a> {
    terms: &'a Terms,
    calls: &'a [symbolic::Call],
    orders: Vec<(FloatTest, [symbolic::Id; 2])>,
    /// The nodes that comparisons read in place of those that have been clamped.
    unclamped: FxHashMap<Id, Id>,
    graph: Graph,
    /// The node of each term so far. A constant gets one when it is first used, as does a term that
    /// the graph cannot see into. A list or a struct has none.
    nodes: Vec<Option<Id>>,
}

impl Translator<'_> {
    /// The node of a term that is known to be a number.
    fn known(&mut self, id: symbolic::Id) -> Option<Id> {
        let node = &mut self.nodes[id.0 as usize];
        if node.is_none() {
            let float = || self.terms.as_float(id).map(Node::Float);
            *node = self
                .terms
                .as_number(id)
                .map(Node::Number)
                .or_else(float)
                .map(|it| self.graph.add(it));
        }
        *node
    }

    #[inline]
    fn whole(&mut self, id: symbolic::Id) -> Id {
        self.nodes[id.0 as usize].unwrap_or_else(|| self.or_unknown(id, Node::Unknown))
    }

    fn float(&mut self, id: symbolic::Id) -> Id {
        self.or_unknown(id, Node::UnknownFloat)
    }

    fn number(&mut self, id: symbolic::Id, kind: NumberKind) -> Id {
        match kind {
            NumberKind::Integer => self.whole(id),
            NumberKind::Float => self.float(id),
        }
    }

    fn or_unknown(&mut self, id: symbolic::Id, unknown: Node) -> Id {
        let node = self.known(id).unwrap_or_else(|| self.graph.add(unknown));
        self.nodes[id.0 as usize] = Some(node);
        node
    }

    /// Holds a float within what the domain demands of it. Under `require!(load < 1.0)`, that keeps
    /// the range of `1.0 - load` above 0, where a quotient by it has bounds.
    fn clamped(&mut self, id: symbolic::Id, term: &Term, node: Id) -> Id {
        let mut clamped = node;
        for &(test, [a, b]) in &self.orders {
            let step = |limit: f64, next: fn(f64) -> f64| {
                if test == FloatTest::Less {
                    next(limit)
                } else {
                    limit
                }
            };
            let (operator, limit) = match (self.terms.as_float(a), self.terms.as_float(b)) {
                (_, Some(most)) if a == id => (FloatBinary::Min, step(most, f64::next_down)),
                (Some(least), _) if b == id => (FloatBinary::Max, step(least, f64::next_up)),
                (None, None)
                    if test == FloatTest::Less
                        && *term == Term::FloatBinary(FloatBinary::Sub, b, a) =>
                {
                    (FloatBinary::Max, 0_f64.next_up())
                }
                _ => continue,
            };
            // A limit that never binds would only hide how the cost follows the float.
            let range = self.graph.range(clamped).float();
            if operator.interval(range, FloatInterval::point(limit)) == range {
                continue;
            }
            let limit = self.graph.add(Node::Float(limit));
            clamped = self.graph.add(Node::FloatBinary(operator, clamped, limit));
            self.unclamped.insert(clamped, node);
        }
        clamped
    }

    fn translate(&mut self, id: symbolic::Id, term: &Term) -> Option<Id> {
        let node = match *term {
            Term::Number(0) => return Some(Id::ZERO),
            Term::Number(1) => return Some(Id::ONE),
            Term::Number(_) | Term::Float(_) | Term::Text(_) | Term::Fail(_) => return None,
            Term::List(_) | Term::Record(..) | Term::Slice(..) | Term::Run(_) => return None,
            Term::Input(variable) => Node::Variable(variable as u32),
            Term::Index(depth) => Node::Index(u32::try_from(depth).ok().filter(|&it| it < 31)?),
            Term::Binary(operator, a, b) => {
                let (a, b) = (self.whole(a), self.whole(b));
                return Some(self.graph.simplified(operator, a, b));
            }
            Term::Unary(operator, a) => Node::Unary(operator, self.whole(a)),
            Term::Less(a, b) => Node::Less(self.whole(a), self.whole(b)),
            Term::Equal(a, b) => Node::Equal(self.whole(a), self.whole(b)),
            Term::Not(test) => Node::Not(self.whole(test)),
            Term::FloatBinary(operator, a, b) => {
                Node::FloatBinary(operator, self.float(a), self.float(b))
            }
            Term::FloatUnary(operator, a) => Node::FloatUnary(operator, self.float(a)),
            Term::FloatTest(test, a, b) => {
                let [a, b] = [a, b]
                    .map(|it| self.float(it))
                    .map(|it| self.unclamped.get(&it).copied().unwrap_or(it));
                Node::FloatTest(test, a, b)
            }
            Term::ToFloat(a) => Node::ToFloat(self.whole(a)),
            Term::ToInteger(a) => Node::ToInteger(self.float(a)),
            Term::Select(test, then, otherwise) => return self.select(test, [then, otherwise]),
            Term::Guard(test, cost) => return self.select(test, [cost, symbolic::Id::ZERO]),
            Term::Series(span, degree) => return self.fold(span, Fold::Polynomial(degree)),
            Term::Loop(span, combine) => return self.fold(span, Fold::Each(combine)),
            Term::Len(_) | Term::Item(..) | Term::Field(..) => return self.item(id),
            Term::Apply(ref function, ref arguments) => return self.call(id, function, arguments),
        };
        Some(self.graph.add(node))
    }

    fn select(&mut self, test: symbolic::Id, branches: [symbolic::Id; 2]) -> Option<Id> {
        let known = branches.map(|it| self.known(it));
        let is_float = known.iter().flatten().any(|&it| self.graph.is_float(it));
        known[0].or(known[1])?;
        let unknown = if is_float {
            Node::UnknownFloat
        } else {
            Node::Unknown
        };
        let [then, otherwise] = branches.map(|it| self.or_unknown(it, unknown));
        let node = Node::Select(self.whole(test), then, otherwise);
        Some(self.graph.add(node))
    }

    fn fold(&mut self, span: Span, fold: Fold) -> Option<Id> {
        let index = self.known(span.index)?;
        let Node::Index(depth) = self.graph[index] else {
            return None;
        };
        let (ends, body) = (
            [span.start, span.end].map(|it| self.whole(it)),
            self.number(span.body, span.kind),
        );
        Some(self.graph.fold(fold, depth, ends, body))
    }

    /// A number from a table of constants, at an index that is not known.
    fn item(&mut self, id: symbolic::Id) -> Option<Id> {
        let (items, index) = self.column(id)?;
        let range = |item: &Value| match item.number() {
            Some(number) => Some(Range::from(Interval::point(number))),
            None => Some(FloatInterval::point(item.float()?).into()),
        };
        let table: Vec<_> = items.iter().map(range).collect::<Option<_>>()?;
        table.first()?;
        self.graph.tables.push(Table::new(table));
        let node = Node::Item(self.graph.tables.len() as u32 - 1, self.whole(index));
        Some(self.graph.add(node))
    }

    /// What a term is for each item of a list of constants, and the index that picks among them.
    fn column(&self, id: symbolic::Id) -> Option<(Vec<Value>, symbolic::Id)> {
        let terms = self.terms;
        let (whole, position) = match terms[id] {
            Term::Item(list, index) if matches!(terms[list], Term::List(_)) => {
                return Some((terms.as_value(list)?.parts().to_vec(), index));
            }
            Term::Item(list, index) => (list, Some(terms.as_number(index)? as usize)),
            Term::Field(whole, position, _) => (whole, Some(position)),
            Term::Len(list) => (list, None),
            Term::Number(_)
            | Term::Float(_)
            | Term::Text(_)
            | Term::Input(_)
            | Term::Index(_)
            | Term::Fail(_)
            | Term::Binary(..)
            | Term::Unary(..)
            | Term::Less(..)
            | Term::Equal(..)
            | Term::Not(_)
            | Term::FloatBinary(..)
            | Term::FloatUnary(..)
            | Term::FloatTest(..)
            | Term::ToFloat(_)
            | Term::ToInteger(_)
            | Term::Select(..)
            | Term::Guard(..)
            | Term::Series(..)
            | Term::Loop(..)
            | Term::Run(_)
            | Term::List(_)
            | Term::Record(..)
            | Term::Slice(..)
            | Term::Apply(..) => return None,
        };
        let (wholes, index) = self.column(whole)?;
        let parts = wholes.iter().map(|whole| match position {
            Some(position) => whole.parts().get(position).cloned(),
            None => Some(Value::Number(whole.parts().len() as u64)),
        });
        Some((parts.collect::<Option<_>>()?, index))
    }

    fn call(&mut self, id: symbolic::Id, function: &Model, ids: &[symbolic::Id]) -> Option<Id> {
        let declared = match function.return_type() {
            Type::Number { .. } | Type::Bool | Type::Enum { .. } => {
                Range::from(self.terms.interval(id))
            }
            Type::Float | Type::Float32 => FloatInterval::ANY.into(),
            Type::Text | Type::Record { .. } | Type::List { .. } | Type::Tuple(_) => return None,
        };
        // A later condition may test this very call.
        let calls = self
            .calls
            .iter()
            .filter(|it| it.term == id && it.reached < id);
        let mut reached = calls.fold(Id::ZERO, |any, call| {
            let own = self.whole(call.reached);
            let is_elsewhere = self.terms.indices(call.reached) & !self.terms.indices(id) != 0;
            match (any, own) {
                _ if is_elsewhere => any,
                (Id::ZERO, _) | (_, Id::ONE) => own,
                (Id::ONE, _) => any,
                _ => self.graph.binary(Binary::Max, any, own),
            }
        });
        let arguments = ids.iter().map(|&argument| {
            if let Some(value) = self.terms.as_value(argument) {
                return Err(value);
            }
            let node = self.known(argument);
            // With a list or a struct that is not known, only the interpreter can make the call.
            reached = node.map_or(Id::ZERO, |_| reached);
            let node = node.unwrap_or(Id::ZERO);
            Ok((node, self.graph.is_float(node)))
        });
        let arguments: Vec<_> = arguments
            .zip(function.parameters.iter().map(|it| it.trend))
            .collect();
        let opaque = function.opaque?;
        let answer = std::rc::Rc::new(move |values: &[Value]| opaque.call(values)?.ok());
        self.graph
            .calls
            .push(Call::new(answer, arguments.into_iter(), reached, declared));
        Some(
            self.graph
                .add(Node::Call(self.graph.calls.len() as u32 - 1)),
        )
    }
}
