//! Calls, and arithmetic. A linked model is well typed, so a wrong type is a bug here.

use super::Ledger;
use crate::{
    Amount, Binary, Definition, Failure, FaultId, Model, Node, NumberKind, Op, Role, Type, Value,
    Var,
    runtime::{Chain, is_amount},
    to_integer,
};

/// The most calls, and trips of loops with no closed form, that one evaluation may run.
pub const MAX_STEPS: u64 = 50_000_000;

/// Why evaluation stopped.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The arguments are outside the domain.
    Domain(Failure),
    /// It has run [`MAX_STEPS`].
    TooLong,
}

/// The error is boxed, as every step returns one of these.
pub type Step<T> = Result<T, Box<Stop>>;

/// One function that is being evaluated.
#[derive(Clone, Copy)]
pub struct Frame<'m> {
    /// The function.
    pub model: &'m Model,
    pub(super) definition: &'m Definition,
    /// Where its variables start.
    pub(super) locals: usize,
}

impl Frame<'_> {
    /// The value, or else one of this function's faults.
    #[inline]
    pub fn checked<T>(&self, value: Option<T>, fault: FaultId) -> Step<T> {
        value.ok_or_else(|| self.failure(fault))
    }

    #[cold]
    pub(super) fn failure(&self, fault: FaultId) -> Box<Stop> {
        Stop::Domain(Failure::new(self.model, fault)).into()
    }

    /// Checks a value that is about to become a `ty`.
    #[inline]
    pub(super) fn narrow(&self, value: &Value, ty: &Type, fault: FaultId) -> Step<()> {
        match (ty, value) {
            (Type::Number { max, .. }, Value::Number(number)) if number > max => {
                Err(self.failure(fault))
            }
            _ => Ok(()),
        }
    }
}

/// Evaluates models. It keeps its buffers from one evaluation to the next.
///
/// An integer, a condition, a variant and the bits of a float all pass through it as a `u64`.
#[derive(Default)]
pub struct Machine<L = ()> {
    pub(super) locals: Vec<Value>,
    /// Its account of the cost.
    pub ledger: L,
    /// The steps so far, which [`MAX_STEPS`] limits.
    pub steps: u64,
    /// Another limit in place of that.
    pub max_steps: Option<u64>,
}

/// The amount that these bits are.
#[inline]
pub(super) fn amount(kind: NumberKind, bits: u64) -> Amount {
    match kind {
        NumberKind::Integer => Amount::Whole(bits),
        NumberKind::Float => Amount::Fraction(f64::from_bits(bits)),
    }
}

#[inline]
pub(super) fn bits(value: &Value) -> u64 {
    match value {
        Value::Float(float) => float.to_bits(),
        _ => value
            .number()
            .expect("linking has checked that this is a number"),
    }
}

impl<L: Ledger> Machine<L> {
    /// A machine that tells this ledger of the costs that it meets.
    pub fn with(ledger: L) -> Self {
        Self {
            max_steps: None,
            locals: Vec::new(),
            ledger,
            steps: 0,
        }
    }

    /// The value of a model, a helper or an opaque function, exactly as its Rust function gives it.
    pub fn evaluate(
        &mut self,
        model: &Model,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Step<Value> {
        self.start(arguments);
        self.apply(model, 0)
    }

    /// A model's cost, of which the ledger hears in this scope.
    pub fn account(
        &mut self,
        model: &Model,
        arguments: impl IntoIterator<Item = Value>,
        scope: L::Scope,
    ) -> Step<Amount> {
        self.start(arguments);
        let frame = self.enter(model, 0)?;
        Ok(amount(
            model.kind(),
            self.cost(&frame, Some(scope), self.ledger.root(model))?,
        ))
    }

    fn start(&mut self, arguments: impl IntoIterator<Item = Value>) {
        self.steps = 0;
        self.locals.clear();
        self.locals.extend(arguments);
    }

    /// Makes room for a function's variables, above its arguments, which start at `locals`.
    pub(super) fn enter<'m>(&mut self, model: &'m Model, locals: usize) -> Step<Frame<'m>> {
        let frame = Frame {
            model,
            definition: model,
            locals,
        };
        self.spend(1)?;
        for (value, parameter) in self.locals[locals..]
            .iter()
            .zip(&frame.definition.parameters)
        {
            frame.narrow(value, &parameter.ty, parameter.fault)?;
        }
        self.locals
            .resize_with(locals + frame.definition.variables.len(), || {
                Value::Number(0)
            });
        Ok(frame)
    }

    /// Evaluates arguments, and gives where they start.
    pub(super) fn push_arguments(&mut self, frame: &Frame, arguments: &[Node]) -> Step<usize> {
        let start = self.locals.len();
        for argument in arguments {
            let value = self.value(frame, argument)?;
            self.locals.push(value);
        }
        Ok(start)
    }

    /// Calls a function on the arguments that start at `locals`, and takes them off.
    pub(super) fn apply(&mut self, model: &Model, locals: usize) -> Step<Value> {
        let frame = self.enter(model, locals)?;
        let value = match frame.definition.role {
            Role::Model | Role::Helper => self.value(&frame, &frame.definition.estimator)?,
            Role::Opaque => {
                let function = frame
                    .definition
                    .opaque
                    .expect("a loaded model calls no opaque function");
                let result = function
                    .call(&self.locals[locals..])
                    .expect("rustc has checked the arguments");
                result.map_err(|error| Stop::Domain(error.into()))?
            }
        };
        self.locals.truncate(locals);
        Ok(value)
    }

    /// Counts steps against the limit.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Step<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.max_steps.unwrap_or(MAX_STEPS) {
            Err(Stop::TooLong.into())
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn bind(&mut self, frame: &Frame, var: Var, value: Value) {
        if var != Var::DISCARD {
            self.locals[frame.locals + var.index()] = value;
        }
    }

    /// An integer, a condition or a variant, or the bits of a float. It adds to no level.
    #[inline]
    pub fn scalar(&mut self, frame: &Frame, node: &Node) -> Step<u64> {
        if let Op::Int(number) = node.op {
            Ok(number)
        } else if let Op::Local(var) = node.op {
            Ok(bits(&self.locals[frame.locals + var.index()]))
        } else {
            self.cost(frame, None, node)
        }
    }

    #[inline]
    fn float(&mut self, frame: &Frame, node: &Node) -> Step<f64> {
        self.scalar(frame, node).map(f64::from_bits)
    }

    fn signed(&mut self, frame: &Frame, node: &Node) -> Step<i128> {
        let Op::Signed(operator) = node.op else {
            return self.scalar(frame, node).map(i128::from);
        };
        let (left, right) = (
            self.signed(frame, &node.args[0])?,
            self.signed(frame, &node.args[1])?,
        );
        Ok(if operator == Binary::Sub {
            left - right
        } else {
            left + right
        })
    }

    /// As [`scalar`](Self::scalar), and in a scope it tells the ledger of the costs in the node.
    pub(super) fn cost(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        node: &Node,
    ) -> Step<u64> {
        let args = &node.args[..];
        Ok(match node.op {
            Op::Int(number) => number,
            Op::Float(float) => float.to_bits(),
            Op::Bool(flag) => flag.into(),
            Op::Let(var) | Op::LetMut(var) => {
                let value = self.value(frame, &args[0])?;
                self.bind(frame, var, value);
                self.cost(frame, scope, &args[1])?
            }
            Op::If => {
                let taken = if self.scalar(frame, &args[0])? != 0 {
                    1
                } else {
                    2
                };
                self.cost(frame, scope, &args[taken])?
            }
            Op::Binary(operator, check) => {
                let (left, right) = (self.scalar(frame, &args[0])?, self.scalar(frame, &args[1])?);
                frame.checked(operator.apply(left, right), check.fault())?
            }
            Op::Unary(operator, check) => {
                frame.checked(operator.apply(self.scalar(frame, &args[0])?), check.fault())?
            }
            Op::Chain { negative, overflow } => {
                let total = Chain(self.signed(frame, &args[0])?);
                if let Some(negative) = negative.filter(|_| total.is_negative()) {
                    return Err(frame.failure(negative.0));
                }
                frame.checked(total.clamped(), overflow.0)?
            }
            Op::Less => (self.scalar(frame, &args[0])? < self.scalar(frame, &args[1])?).into(),
            Op::Equal => (self.scalar(frame, &args[0])? == self.scalar(frame, &args[1])?).into(),
            Op::Not => (self.scalar(frame, &args[0])? == 0).into(),
            Op::AsNumber | Op::Written(_) => self.scalar(frame, &args[0])?,
            Op::Fit(ty, fault) => {
                let number = self.scalar(frame, &args[0])?;
                frame.narrow(
                    &Value::Number(number),
                    &frame.definition.types[ty.index()],
                    fault.0,
                )?;
                number
            }
            Op::FloatBinary(operator) => operator
                .apply(self.float(frame, &args[0])?, self.float(frame, &args[1])?)
                .to_bits(),
            Op::FloatUnary(operator) => operator.apply(self.float(frame, &args[0])?).to_bits(),
            Op::FloatTest(test) => test
                .apply(self.float(frame, &args[0])?, self.float(frame, &args[1])?)
                .into(),
            Op::ToFloat => (self.cost(frame, scope, &args[0])? as f64).to_bits(),
            Op::ToInteger(fault) => {
                frame.checked(to_integer(self.float(frame, &args[0])?), fault)?
            }
            Op::Amount(fault) => {
                let bits = self.cost(frame, scope, &args[0])?;
                frame.checked(is_amount(f64::from_bits(bits)).then_some(bits), fault)?
            }
            Op::Require(fault) => match self.scalar(frame, &args[0])? {
                0 => return Err(self.refusal(frame, fault, &args[1..])),
                _ => 0,
            },
            Op::Store(_) => self.store(frame, &args[0], &args[1]).map(|()| 0)?,
            Op::Len => self.with_value(frame, &args[0], |list| list.parts().len() as u64)?,
            Op::Local(_)
            | Op::Load(_)
            | Op::Constant(_)
            | Op::Field(_)
            | Op::Item(_)
            | Op::Apply(_) => self.with_value(frame, node, bits)?,

            Op::Site(level) => self.site(frame, scope, level, &args[0])?,
            Op::Call(level, callee) => self.call(frame, scope, (level, callee), args)?,
            Op::Enter(level) => {
                let trips = args
                    .first()
                    .map_or(Ok(0), |trips| self.scalar(frame, trips))?;
                scope.inspect(|&scope| self.ledger.enter(scope, level, 1, trips));
                0
            }
            Op::Trip(level) => {
                scope.inspect(|&scope| self.ledger.enter(scope, level, 0, 1));
                0
            }
            Op::Sum(kind) => self.sum(frame, scope, kind, args)?,
            Op::Max(kind) => self.max(frame, scope, kind, args)?,
            Op::Times(kind) | Op::Barrel(kind) => self.times(frame, scope, kind, node)?,
            Op::Guard(_) => match self.scalar(frame, &args[0])? {
                0 => 0,
                _ => self.cost(frame, scope, &args[1])?,
            },
            Op::Series(index, degree, kind) => {
                self.series(frame, scope, (index, degree, kind), args)?
            }
            Op::Loop(index, combine, kind) => {
                self.run(frame, scope, (index, combine, kind), args)?
            }
            Op::While(fault, kind) => self.repeat(frame, scope, (fault, kind), args)?,

            Op::Text(_)
            | Op::List(_)
            | Op::Repeat
            | Op::Tuple
            | Op::Record(_)
            | Op::Slice(_)
            | Op::Signed(_)
            | Op::Pending(_) => {
                unreachable!("{node} is no number of a linked model")
            }
        })
    }

    /// The failure of a `require!`, with the values that it shows.
    #[cold]
    fn refusal(&mut self, frame: &Frame, fault: FaultId, shown: &[Node]) -> Box<Stop> {
        match shown.iter().map(|node| self.value(frame, node)).collect() {
            Ok(values) => Stop::Domain(Failure::showing(frame.model, fault, values)).into(),
            Err(_) => frame.failure(fault),
        }
    }
}
