//! Lowers loops from the inside out: each to its closed form, or else to a loop that runs.

use super::{
    close::{self, Budget, Loop},
    decide::Maxima,
    facts::Definitions,
    fold::{Fold, unless_empty},
};
use crate::function::{Function, Lets};
use cyclecast_ir::*;

/// Where a loop is written.
#[derive(Clone, Copy)]
pub struct Origin {
    /// That of the function itself, for a loop that has no cost.
    pub level: LevelId,
    pub span: SpanId,
}

pub struct Lowerer<'a> {
    pub function: &'a mut Function,
    /// Without this, a loop whose body uses its index is left as it is written.
    maxima: Option<Maxima>,
    /// The `let`s around the node that is being lowered.
    pub definitions: Definitions,
    /// The loops that must run, and why.
    running: Vec<(LevelId, Form)>,
}

impl Lowerer<'_> {
    /// The cost with its loops lowered, and those that must run.
    pub fn lower(
        cost: Node,
        function: &mut Function,
        maxima: Option<Maxima>,
    ) -> (Node, Vec<(LevelId, Form)>) {
        let mut lowerer = Lowerer {
            function,
            maxima,
            definitions: Definitions::default(),
            running: Vec::new(),
        };
        (lowerer.node(cost), lowerer.running)
    }

    fn node(&mut self, node: Node) -> Node {
        if let Op::Let(var) = node.op {
            let (span, [value, body]) = (node.span.0, node.into_args());
            let value = self.node(value);
            self.definitions.push(var, &value);
            let body = self.node(body);
            self.definitions.pop();
            return Op::Let(var).of([value, body]).at(span).folded();
        }
        let node = node.map_args(|arg| self.node(arg));
        let span = node.span.0;
        if let Op::Pending(Pending::For(index, combine, kind, level)) = node.op {
            let [trips, body] = node.into_args();
            self.plain(
                Loop {
                    index,
                    combine,
                    kind,
                    trips,
                    body,
                },
                Origin { level, span },
            )
        } else if let Op::Pending(Pending::Split(index, kind, level, dealt)) = node.op {
            let mut args = node.args;
            let among = args.split_off(2);
            let [trips, body] = args.try_into().expect("a loop has trips and a body");
            self.split(
                Loop {
                    index,
                    combine: Combine::Sum,
                    kind,
                    trips,
                    body,
                },
                among,
                dealt,
                Origin { level, span },
            )
        } else {
            node
        }
    }

    pub fn atom(&mut self, node: Node, lets: &mut Lets, name: &str) -> Node {
        lets.atom(
            node.simplified(),
            &mut self.function.definition.variables,
            name,
        )
    }

    pub fn closes_loops(&self) -> bool {
        self.maxima.is_some()
    }

    /// A loop that is not split.
    pub fn plain(&mut self, it: Loop, origin: Origin) -> Node {
        if !it.body.carried().is_empty() {
            return self.run(it, origin, Form::Carried);
        }
        let closed = self.tiled(&it).or_else(|| self.closed(&it, Budget::LOOP));
        closed.unwrap_or_else(|| self.run(it, origin, Form::Open))
    }

    /// The closed form of a loop that carries no state, if it has one.
    pub fn closed(&mut self, it: &Loop, budget: Budget) -> Option<Node> {
        let maxima = self
            .maxima
            .or((!it.body.mentions(it.index)).then_some(Maxima::Open))?;
        let closed = close::closed_form(
            it,
            (maxima, budget),
            &mut self.function.definition.variables,
        )?;
        Some(unless_empty((it.combine, it.kind), it.trips.is_positive(), closed).simplified())
    }

    /// The loop, to be run trip by trip.
    pub fn run(&mut self, it: Loop, origin: Origin, form: Form) -> Node {
        let limit = self.limit(&it.trips, origin, form);
        let run = Op::Loop(it.index, it.combine, it.kind).of([0.into(), it.trips.clone(), it.body]);
        let run = unless_empty((it.combine, it.kind), it.trips.is_positive(), run);
        Op::Sum(it.kind).of([it.kind.of(limit), run]).simplified()
    }

    /// Notes that a loop runs, and gives the check that it has few enough trips to.
    pub fn limit(&mut self, trips: &Node, Origin { level, span }: Origin, form: Form) -> Node {
        if !self.closes_loops() {
            return 0.into();
        }
        self.running.push((level, form));
        let Function {
            definition, syntax, ..
        } = self.function;
        let name = match level.index() {
            0 => "a loop".to_owned(),
            level => format!("the loop `{}`", definition.levels[level].name),
        };
        definition.faults.push(Fault {
            kind: ErrorKind::TooManyTrips,
            line: syntax.span(span).map_or(0, |span| span.start().line as u32),
            reason: format!("{name} has no closed form, and more than {MAX_TRIPS} trips"),
            holes: Vec::new(),
        });
        Op::Require(FaultId::new(definition.faults.len() - 1))
            .of([trips.clone().less((MAX_TRIPS + 1).into())])
    }
}
