//! Sites, calls, sums, maxima and loops, of which the ledger hears.

use super::{Frame, Ledger, Machine, Scale, Series, Step, machine::amount};
use crate::{
    Binary, CalleeId, Combine, FaultId, FloatBinary, LevelId, MAX_TRIPS, Node, NumberKind, Op,
    Value, Var,
    runtime::{FloatSamples, Samples},
};

impl Combine {
    /// The operator that joins two trips.
    pub const fn operator(self) -> (Binary, FloatBinary) {
        match self {
            Self::Sum => (Binary::Add, FloatBinary::Add),
            Self::Max => (Binary::Max, FloatBinary::Max),
            Self::Min => (Binary::Min, FloatBinary::Min),
            Self::Product => (Binary::Mul, FloatBinary::Mul),
        }
    }
}

#[inline(always)]
fn joined(frame: &Frame, combine: Combine, kind: NumberKind, [a, b]: [u64; 2]) -> Step<u64> {
    let (on_integers, on_floats) = combine.operator();
    match kind {
        NumberKind::Integer => frame.checked(on_integers.apply(a, b), FaultId::TOTAL),
        NumberKind::Float => Ok(on_floats
            .apply(f64::from_bits(a), f64::from_bits(b))
            .to_bits()),
    }
}

impl<L: Ledger> Machine<L> {
    pub(super) fn site(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        level: LevelId,
        value: &Node,
    ) -> Step<u64> {
        let bits = self.scalar(frame, value)?;
        if let Some(scope) = scope {
            self.ledger
                .site(scope, level, amount(frame.definition.kind(), bits));
        }
        Ok(bits)
    }

    pub(super) fn call(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        (level, callee): (LevelId, CalleeId),
        arguments: &[Node],
    ) -> Step<u64> {
        let callee = frame.definition.callee(callee);
        let locals = self.push_arguments(frame, arguments)?;
        let inner = self.enter(callee, locals)?;
        let cost = match scope.map(|scope| self.ledger.call(scope, level, callee)) {
            None => self.scalar(&inner, &inner.definition.estimator),
            scope => self.cost(&inner, scope, self.ledger.root(inner.definition)),
        };
        self.locals.truncate(locals);
        cost
    }

    pub(super) fn sum(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        kind: NumberKind,
        terms: &[Node],
    ) -> Step<u64> {
        let mut sum = 0;
        for term in terms {
            sum = joined(
                frame,
                Combine::Sum,
                kind,
                [sum, self.cost(frame, scope, term)?],
            )?;
        }
        Ok(sum)
    }

    pub(super) fn max(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        kind: NumberKind,
        args: &[Node],
    ) -> Step<u64> {
        let mark = self.ledger.mark();
        let (first, split) = (self.cost(frame, scope, &args[0])?, self.ledger.mark());
        let costs = [first, self.cost(frame, scope, &args[1])?];
        if scope.is_some() {
            self.ledger
                .compete([mark, split], costs.map(|bits| amount(kind, bits)));
        }
        joined(frame, Combine::Max, kind, costs)
    }

    pub(super) fn times(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        kind: NumberKind,
        node: &Node,
    ) -> Step<u64> {
        let (factor, mark) = (self.scalar(frame, &node.args[0])?, self.ledger.mark());
        let cost = self.cost(frame, scope, &node.args[1])?;
        if scope.is_some() {
            let scale = if node.op == Op::Barrel(kind) {
                Scale::Barrel
            } else {
                Scale::Times
            };
            self.ledger.scale(mark, scale, factor);
        }
        let factor = match kind {
            NumberKind::Integer => factor,
            NumberKind::Float => (factor as f64).to_bits(),
        };
        joined(frame, Combine::Product, kind, [factor, cost])
    }

    fn trip(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        (index, at): (Var, u64),
        body: &Node,
    ) -> Step<u64> {
        self.bind(frame, index, Value::Number(at));
        self.cost(frame, scope, body)
    }

    pub(super) fn series(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        (index, degree, kind): (Var, u8, NumberKind),
        args: &[Node],
    ) -> Step<u64> {
        let (start, end) = (self.scalar(frame, &args[0])?, self.scalar(frame, &args[1])?);
        let (degree, mut marks) = (degree.into(), Vec::new());
        self.spend(1 + degree as u64)?;
        let mut sample = |at| {
            marks.extend(scope.map(|_| self.ledger.mark()));
            self.trip(frame, scope, (index, at), &args[2])
        };
        let sum = match kind {
            NumberKind::Integer => {
                let mut samples = Samples::new(start, end, degree);
                while let Some(at) = samples.next_index() {
                    samples.push(sample(at)?.into());
                }
                frame.checked(samples.sum(), FaultId::TOTAL)?
            }
            NumberKind::Float => {
                let mut samples = FloatSamples::new(start, end, degree);
                while let Some(at) = samples.next_index() {
                    samples.push(f64::from_bits(sample(at)?));
                }
                samples.sum().to_bits()
            }
        };
        if !marks.is_empty() {
            self.ledger.series(
                &marks,
                Series {
                    start,
                    end,
                    degree,
                    kind,
                },
            );
        }
        Ok(sum)
    }

    pub(super) fn run(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        (index, combine, kind): (Var, Combine, NumberKind),
        args: &[Node],
    ) -> Step<u64> {
        let (start, end) = (self.scalar(frame, &args[0])?, self.scalar(frame, &args[1])?);
        self.spend(end - start)?;
        let mark = self.ledger.mark();
        let mut total = self.trip(frame, scope, (index, start), &args[2])?;
        // The function finds that a sum overflows only once every trip has passed its checks.
        let mut overflow = None;
        for at in start + 1..end {
            let split = self.ledger.mark();
            let costs = [total, self.trip(frame, scope, (index, at), &args[2])?];
            match joined(frame, combine, kind, costs) {
                Ok(joined) => total = joined,
                Err(stop) if combine == Combine::Sum => overflow = Some(stop),
                Err(stop) => return Err(stop),
            }
            match (scope, combine) {
                (Some(_), Combine::Max) => self
                    .ledger
                    .compete([mark, split], costs.map(|bits| amount(kind, bits))),
                (Some(_), Combine::Sum) => self.ledger.trip(mark),
                (None, _) | (_, Combine::Min | Combine::Product) => {}
            }
        }
        overflow.map_or(Ok(total), Err)
    }

    pub(super) fn repeat(
        &mut self,
        frame: &Frame,
        scope: Option<L::Scope>,
        (fault, kind): (FaultId, NumberKind),
        args: &[Node],
    ) -> Step<u64> {
        let (mark, mut total, mut trips) = (self.ledger.mark(), 0, 0);
        while self.scalar(frame, &args[0])? != 0 {
            trips += 1;
            frame.checked((trips <= MAX_TRIPS).then_some(()), fault)?;
            self.spend(1)?;
            total = joined(
                frame,
                Combine::Sum,
                kind,
                [total, self.cost(frame, scope, &args[1])?],
            )?;
            if scope.is_some() {
                self.ledger.trip(mark);
            }
        }
        Ok(total)
    }
}
