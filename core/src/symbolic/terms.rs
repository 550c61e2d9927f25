//! The graph of terms, which simplifies each as it is added.
//!
//! A planner specialises its models anew for each problem, and for a small one that takes longer
//! than the search. So numbers and the commonest terms have ways in that build no [`Term`] to hash.

use super::{Id, Term};
use crate::{
    Model, Value,
    description::{Binary, FloatBinary, Identity, Interval, Type, to_integer},
};
use rustc_hash::FxHashMap;

/// Numbers below this are found in a table.
const SMALL: usize = 128;

/// What a term is in brief.
#[derive(Clone, Copy)]
struct Facts {
    /// A bit for each loop index that is free in it.
    indices: u64,
    interval: Interval,
}

/// A term with at most three operands, and what kind it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64, u64);

impl Key {
    const NUMBER: u32 = 0;
    const LESS: u32 = 1;
    const EQUAL: u32 = 2;
    const NOT: u32 = 3;
    const SELECT: u32 = 4;
    const GUARD: u32 = 5;
    /// And those after it, by operator.
    const BINARY: u32 = 6;

    fn new(kind: u32, [a, b, c]: [Id; 3]) -> Self {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        Self(pair(c.0, kind), pair(a.0, b.0))
    }
}

pub(crate) struct Terms {
    terms: Vec<Term>,
    facts: Vec<Facts>,
    small: [Id; SMALL],
    simple: FxHashMap<Key, Id>,
    compound: FxHashMap<Term, Id>,
    /// The interval of each input, if they are known. Only then do intervals simplify terms.
    inputs: Option<Vec<Interval>>,
}

impl Default for Terms {
    fn default() -> Self {
        const ROOM: usize = 224;
        let mut terms = Self {
            terms: Vec::with_capacity(ROOM),
            facts: Vec::with_capacity(ROOM),
            small: [Id::ZERO; SMALL],
            simple: FxHashMap::with_capacity_and_hasher(ROOM, Default::default()),
            compound: FxHashMap::with_capacity_and_hasher(ROOM / 8, Default::default()),
            inputs: None,
        };
        for number in [0, 1] {
            terms.small[number as usize] =
                terms.push(Term::Number(number), 0, Interval::point(number));
        }
        terms
    }
}

impl std::ops::Index<Id> for Terms {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        &self.terms[id.0 as usize]
    }
}

impl Terms {
    /// A graph whose inputs lie in these intervals. What those decide is folded away.
    pub fn within(inputs: Vec<Interval>) -> Self {
        Self {
            inputs: Some(inputs),
            ..Self::default()
        }
    }

    #[inline]
    pub fn number(&mut self, number: u64) -> Id {
        match usize::try_from(number)
            .ok()
            .and_then(|it| self.small.get(it))
        {
            Some(&id) if id != Id::ZERO || number == 0 => id,
            _ => self.unusual_number(number),
        }
    }

    fn unusual_number(&mut self, number: u64) -> Id {
        let next = Id(self.terms.len() as u32);
        if number < SMALL as u64 {
            self.small[number as usize] = next;
        } else if let known = *self
            .simple
            .entry(Key(Key::NUMBER.into(), number))
            .or_insert(next)
            && known != next
        {
            return known;
        }
        self.push(Term::Number(number), 0, Interval::point(number))
    }

    /// Every term, operands first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Term> {
        self.terms.iter()
    }

    #[inline]
    pub fn as_number(&self, id: Id) -> Option<u64> {
        match self[id] {
            Term::Number(number) => Some(number),
            _ => None,
        }
    }

    #[inline]
    pub fn fails(&self, id: Id) -> bool {
        matches!(self[id], Term::Fail(_))
    }

    /// A bit for each loop index that is free in the term.
    #[inline]
    pub fn indices(&self, id: Id) -> u64 {
        self.facts[id.0 as usize].indices
    }

    /// Where a term lies, for any inputs in their intervals and in the domain.
    #[inline]
    pub fn interval(&self, id: Id) -> Interval {
        self.facts[id.0 as usize].interval
    }

    pub fn constant(&mut self, value: &Value) -> Id {
        let parts = value.parts().iter().map(|part| self.constant(part));
        let term = match value {
            Value::Float(float) => Term::Float(float.to_bits()),
            Value::Text(text) => Term::Text(text.clone()),
            Value::List(_) => Term::List(parts.collect()),
            Value::Record(fields, _) => Term::record(fields, parts),
            _ => return self.number(value.number().unwrap_or_default()),
        };
        self.compound(term)
    }

    /// The value of a term that is constant, as an opaque function can take it.
    pub fn as_value(&self, id: Id) -> Option<Value> {
        Some(match &self[id] {
            Term::Number(number) => Value::Number(*number),
            Term::Float(bits) => Value::Float(f64::from_bits(*bits)),
            Term::Text(text) => Value::Text(text.clone()),
            Term::List(_) | Term::Record(..) => Value::List(
                self[id]
                    .operands()
                    .iter()
                    .map(|&part| self.as_value(part))
                    .collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    pub fn float(&mut self, float: f64) -> Id {
        self.compound(Term::Float(float.to_bits()))
    }

    pub fn as_float(&self, id: Id) -> Option<f64> {
        let Term::Float(bits) = self[id] else {
            return None;
        };
        Some(f64::from_bits(bits))
    }

    /// Whether the ranges of the inputs are known, as a planner's are.
    pub fn has_ranges(&self) -> bool {
        self.inputs.is_some()
    }

    /// Adds a term, or gives a simpler one with the same value in the domain.
    pub fn add(&mut self, term: Term) -> Id {
        let is_strict = !matches!(term, Term::Select(..) | Term::Guard(..));
        let mut operands = term
            .operands()
            .into_iter()
            .take(if is_strict { usize::MAX } else { 1 });
        if let Some(failed) = operands.find(|&operand| self.fails(operand)) {
            return failed;
        }
        let floats = |a, b| self.as_float(a).zip(self.as_float(b));
        let simpler = match term {
            Term::Number(number) => return self.number(number),
            Term::Binary(operator, a, b) => return self.binary(operator, a, b),
            Term::Less(a, b) => return self.less(a, b),
            Term::Equal(a, b) => return self.equal(a, b),
            Term::Not(test) => return self.not(test),
            Term::Select(test, then, otherwise) => return self.select(test, then, otherwise),
            Term::Guard(test, cost) => return self.guard(test, cost, Id::ZERO),
            Term::Unary(operator, a) => self
                .as_number(a)
                .and_then(|a| operator.apply(a))
                .map(|it| self.number(it)),
            Term::FloatBinary(operator, a, b) => self.float_binary(operator, a, b),
            Term::FloatUnary(operator, a) => {
                self.as_float(a).map(|a| self.float(operator.apply(a)))
            }
            Term::FloatTest(test, a, b) => {
                floats(a, b).map(|(a, b)| self.number(test.apply(a, b).into()))
            }
            Term::ToFloat(a) => self.as_number(a).map(|a| self.float(a as f64)),
            Term::ToInteger(a) => self
                .as_float(a)
                .and_then(to_integer)
                .map(|it| self.number(it)),
            Term::Len(_) | Term::Item(..) | Term::Slice(..) | Term::Field(..) => self.part(&term),
            Term::Float(_) | Term::Text(_) | Term::Input(_) | Term::Index(_) | Term::Fail(_) => {
                None
            }
            Term::Series(..)
            | Term::Loop(..)
            | Term::Run(_)
            | Term::List(_)
            | Term::Record(..)
            | Term::Apply(..) => None,
        };
        simpler.unwrap_or_else(|| self.compound(term))
    }

    /// What an operation on floats comes to. At most the sign of a zero differs.
    fn float_binary(&mut self, operator: FloatBinary, a: Id, b: Id) -> Option<Id> {
        use FloatBinary::*;
        match (operator, self.as_float(a), self.as_float(b)) {
            (_, Some(a), Some(b)) => Some(self.float(operator.apply(a, b))),
            (Add, Some(0.0), _) | (Mul, Some(1.0), _) => Some(b),
            (Add | Sub, _, Some(0.0)) | (Mul | Div, _, Some(1.0)) => Some(a),
            (_, None, _) | (_, _, None) => None,
        }
    }

    #[inline]
    fn push(&mut self, term: Term, indices: u64, interval: Interval) -> Id {
        self.terms.push(term);
        self.facts.push(Facts { indices, interval });
        Id(self.terms.len() as u32 - 1)
    }

    /// Finds or adds a term that a [`Key`] can stand for. Operands that it lacks are `Id::ZERO`.
    #[inline]
    fn simple(
        &mut self,
        kind: u32,
        operands: [Id; 3],
        interval: Interval,
        term: impl FnOnce() -> Term,
    ) -> Id {
        let interval = if self.inputs.is_some() {
            interval
        } else {
            Interval::ANY
        };
        // An interval that ends at the greatest number may stand for an overflow.
        if interval.low == interval.high && interval.low < u64::MAX {
            return self.number(interval.low);
        }
        let next = Id(self.terms.len() as u32);
        let id = *self.simple.entry(Key::new(kind, operands)).or_insert(next);
        if id == next {
            let indices = operands.iter().fold(0, |bits, &it| bits | self.indices(it));
            self.push(term(), indices, interval);
        }
        id
    }

    fn compound(&mut self, term: Term) -> Id {
        if let Some(&id) = self.compound.get(&term) {
            return id;
        }
        let inherited = term
            .operands()
            .iter()
            .fold(0, |bits, &it| bits | self.indices(it));
        let indices = match term {
            Term::Index(depth) => 1 << depth.min(63),
            Term::Series(span, _) | Term::Loop(span, _) => inherited & !self.indices(span.index),
            Term::Run(ref run) => run
                .variables
                .iter()
                .fold(inherited, |bits, it| bits & !self.indices(it.own)),
            _ => inherited,
        };
        let interval = match (&term, &self.inputs) {
            (&Term::Input(input), Some(inputs)) => inputs[input],
            (Term::Apply(function, _), Some(_)) => declared(function),
            (&Term::Unary(operator, a), Some(_)) => operator.interval(self.interval(a)),
            (Term::FloatTest(..), Some(_)) => Interval::FLAG,
            _ => Interval::ANY,
        };
        let id = self.push(term.clone(), indices, interval);
        self.compound.insert(term, id);
        id
    }

    /// Whether the first term is never above the second.
    #[inline]
    fn is_at_most(&self, a: Id, b: Id) -> bool {
        a == b || self.interval(a).high <= self.interval(b).low
    }

    /// As [`add`](Self::add), for operands that do not fail. So are the five after it.
    pub fn binary(&mut self, operator: Binary, a: Id, b: Id) -> Id {
        use Binary::*;
        let is_planned = self.inputs.is_some();
        let identity = match (operator, self.as_number(a), self.as_number(b)) {
            // In the domain, no divisor is 0.
            (Div | DivCeil | Rem, Some(0), _) => Some(Identity::Left),
            (_, None, None) if a == b => operator.on_equals(),
            (_, None, None) => None,
            (_, left, right) => operator.identity(left, right),
        };
        match (identity, operator) {
            (Some(Identity::Left), _) => a,
            (Some(Identity::Right), _) => b,
            (Some(Identity::Number(number)), _) => self.number(number),
            (None, Min) if is_planned && self.is_at_most(a, b) => a,
            (None, Min) if is_planned && self.is_at_most(b, a) => b,
            (None, Max) if is_planned && self.is_at_most(a, b) => b,
            (None, Max) if is_planned && self.is_at_most(b, a) => a,
            (None, _) => {
                let interval = operator.interval(self.interval(a), self.interval(b));
                let term = || Term::Binary(operator, a, b);
                self.simple(
                    Key::BINARY + operator as u32,
                    [a, b, Id::ZERO],
                    interval,
                    term,
                )
            }
        }
    }

    #[inline]
    pub fn less(&mut self, a: Id, b: Id) -> Id {
        if self.interval(a).high < self.interval(b).low {
            Id::ONE
        } else if self.is_at_most(b, a) {
            Id::ZERO
        } else {
            self.simple(Key::LESS, [a, b, Id::ZERO], Interval::FLAG, || {
                Term::Less(a, b)
            })
        }
    }

    pub fn equal(&mut self, a: Id, b: Id) -> Id {
        if a == b {
            Id::ONE
        } else if self.interval(a).equal(self.interval(b)).high == 0 {
            Id::ZERO
        } else {
            self.simple(Key::EQUAL, [a, b, Id::ZERO], Interval::FLAG, || {
                Term::Equal(a, b)
            })
        }
    }

    #[inline]
    pub fn not(&mut self, test: Id) -> Id {
        match self[test] {
            Term::Not(inner) => inner,
            Term::Number(0) => Id::ONE,
            Term::Number(_) => Id::ZERO,
            _ => self.simple(Key::NOT, [test, Id::ZERO, Id::ZERO], Interval::FLAG, || {
                Term::Not(test)
            }),
        }
    }

    /// The branches may fail.
    pub fn select(&mut self, test: Id, then: Id, otherwise: Id) -> Id {
        self.choose(Key::SELECT, [test, then, otherwise], || {
            Term::Select(test, then, otherwise)
        })
    }

    pub fn guard(&mut self, test: Id, cost: Id, zero: Id) -> Id {
        if zero != Id::ZERO && self.has_ranges() {
            return self.select(test, cost, zero);
        }
        self.choose(Key::GUARD, [test, cost, zero], || Term::Guard(test, cost))
    }

    fn choose(&mut self, kind: u32, operands: [Id; 3], term: impl FnOnce() -> Term) -> Id {
        let [test, then, otherwise] = operands;
        match (&self[test], &self[then], &self[otherwise]) {
            (Term::Number(0), ..) => otherwise,
            (Term::Number(_), ..) | (.., Term::Fail(_)) => then,
            (_, Term::Fail(_), _) => otherwise,
            (_, Term::Number(1), Term::Number(0)) => test,
            _ if then == otherwise => then,
            _ => {
                let interval = self.interval(then).hull(self.interval(otherwise));
                self.simple(kind, operands, interval, term)
            }
        }
    }
}

/// What an opaque function's type and `bounds` say of its result.
fn declared(function: &Model) -> Interval {
    let (low, high) = function
        .opaque
        .and_then(|it| it.bounds)
        .unwrap_or((0, u64::MAX));
    match *function.return_type() {
        Type::Number { max, .. } => Interval::new(low, high.min(max)),
        Type::Bool => Interval::FLAG,
        _ => Interval::ANY,
    }
}
