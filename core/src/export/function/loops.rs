//! Loops that run, and sums of polynomials.

use super::{
    code::Code,
    statement::{Statement, prune},
    writer::Writer,
};
use crate::description::{
    Binary, Check, Combine, FaultId, Interval, MAX_TRIPS, Node, NumberKind, Type, Var,
};

/// The variable in which the trips of a loop are joined.
struct Total {
    variable: Code,
    combine: Combine,
    kind: NumberKind,
    /// The most trips that there can be.
    trips: u64,
}

/// Whether a statement keeps the body of a loop from running again, or runs a loop itself.
fn has_effect(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::Fail(_) | Statement::Loop { .. } | Statement::Fold { .. }
    )
}

impl Writer<'_> {
    /// The start and the end of a loop, which no trip can change.
    fn bounds(&mut self, args: &[Node]) -> [Code; 2] {
        let [start, end] = self.pair(&args[..2]);
        [(start, "start"), (end, "end")].map(|(code, name)| match code.is_mutable {
            true => self.declare(name, code),
            false => self.simple(name, code),
        })
    }

    fn index(&mut self, index: Var, [start, end]: &[Code; 2]) -> Code {
        let range = Interval::new(start.range.low, end.range.high.saturating_sub(1));
        self.variable(self.name_of(index), Type::U64).within(range)
    }

    pub fn series(
        &mut self,
        args: &[Node],
        (index, degree, kind): (Var, u8, NumberKind),
        name: Option<&str>,
    ) -> Code {
        let bounds = self.bounds(args);
        if degree <= 1 && kind == NumberKind::Integer {
            return self.arithmetic_sum(index, bounds, &args[2]);
        }
        let samples = self.fresh("samples");
        let class = if kind == NumberKind::Integer {
            "Samples"
        } else {
            "FloatSamples"
        };
        let [start, end] = bounds.each_ref().map(|bound| &bound.text);
        self.block.push(Statement::Other(format!(
            "{class}<{degree}> {samples}({start}, {end})"
        )));
        let (body, ()) = self.inner(|writer| {
            let at = writer.index(index, &bounds);
            writer.set(
                &at,
                format!("const u64 {} = {samples}.next_index()", at.text),
            );
            let sample = writer.with(index, at, |writer| writer.value(&args[2], None));
            let sample = writer.settle(sample, "sample");
            writer
                .block
                .push(Statement::Other(format!("{samples}.push({})", sample.text)));
        });
        let head = format!("while ({samples}.needs_more())");
        self.block.push(Statement::Loop { head, body });
        // Summing uses the samples up, so it is done once.
        let sum = match kind {
            NumberKind::Integer => Code::new(format!("{samples}.sum()"), Type::U64).unsettled(),
            NumberKind::Float => Code::new(format!("{samples}.sum()"), Type::Float),
        };
        self.declare(name.unwrap_or("series"), sum)
    }

    /// The sum of a cost that is linear in the index.
    fn arithmetic_sum(&mut self, index: Var, [start, end]: [Code; 2], body: &Node) -> Code {
        let at = |writer: &mut Self, trip: Code, name| {
            let cost = writer.with(index, trip, |writer| writer.value(body, None));
            let cost = writer.settle(cost, name);
            writer.simple(name, cost)
        };
        let first = at(self, start.clone(), "first_cost");
        let trip = self.binary(
            Binary::Sub,
            Check::TOTAL,
            [end.clone(), Code::integer(1)],
            None,
        );
        let trip = self.simple("last_trip", trip);
        let last = at(self, trip, "last_cost");
        let trips = self.binary(Binary::Sub, Check::NONE, [end, start], None);
        let most = first
            .range
            .high
            .max(last.range.high)
            .saturating_mul(trips.range.high);
        Code::call("arithmetic_sum", Type::U64, &[&first, &last, &trips])
            .within(Interval::new(0, most))
            .unsettled()
    }

    pub fn run(
        &mut self,
        args: &[Node],
        (index, combine, kind): (Var, Combine, NumberKind),
        name: Option<&str>,
    ) -> Code {
        let bounds = self.bounds(args);
        let mut total = self.total(name, combine, kind);
        total.trips = total.trips.min(bounds[1].range.high);
        let (mut body, (name, term)) = self.inner(|writer| {
            let at = writer.index(index, &bounds);
            let [_, end] = &bounds;
            writer.assume(
                &Code {
                    range: Interval::ANY,
                    ..at.clone()
                }
                .less(end),
            );
            let name = at.text.clone();
            let before = writer.effects;
            let trip = writer.with(index, at, |writer| writer.operand(&args[2]));
            // A sum is found to overflow only once every trip has passed its checks.
            let trip = match writer.effects.checks > before.checks {
                true => writer.settle(trip, "trip_cost"),
                false => trip,
            };
            let is_pure = !writer.block.iter().any(|it| it.any(&has_effect))
                && writer.effects.stores == before.stores;
            writer.join(&mut total, trip.clone(), combine == Combine::Sum);
            (
                name,
                Some(trip).filter(|trip| is_pure && trip.number().is_none()),
            )
        });
        if bounds[0].less(&bounds[1]).outcome() == Some(false) {
            return self.neutral(&total);
        }
        let [start, end] = bounds.map(|bound| bound.text);
        let is_plain_sum =
            (combine, kind) == (Combine::Sum, NumberKind::Integer) && !total.variable.may_overflow;
        if let Some(term) = term.filter(|_| is_plain_sum) {
            // This takes the place of the addition to the total.
            body.pop();
            body.push(Statement::Return(term.text));
            let index = if prune(&mut body).contains(&name) {
                &name
            } else {
                ""
            };
            let variable = total.variable.text.clone();
            let head =
                format!("const u64 {variable} = sum_over({start}, {end}, [&](u64 {index}) -> u64");
            self.block.push(Statement::Fold {
                variable,
                head,
                body,
            });
            return total.variable;
        }
        let head = format!("for (u64 {name} = {start}; {name} < {end}; ++{name})");
        self.finish_loop(total, Statement::Loop { head, body })
    }

    pub fn run_while(&mut self, args: &[Node], fault: FaultId, kind: NumberKind) -> Code {
        let mut total = self.total(None, Combine::Sum, kind);
        let trips = Code {
            is_mutable: true,
            ..self.variable("trips", Type::U64)
        };
        self.set(&trips, format!("u64 {} = 0", trips.text));
        let (body, head) = self.inner(|writer| {
            let test = writer.plain(&args[0]);
            let mut head = format!("while ({})", test.text);
            if !writer.block.is_empty() {
                head = "while (true)".to_owned();
                let stop = Statement::Other("break".to_owned());
                writer
                    .block
                    .push(Statement::when(test.negated().text, stop));
            }
            writer.fail_if(
                trips.equal(&Code::integer(MAX_TRIPS)),
                writer.message(fault),
            );
            writer.set(&trips, format!("++{}", trips.text));
            let trip = writer.operand(&args[1]);
            writer.join(&mut total, trip, false);
            head
        });
        self.finish_loop(total, Statement::Loop { head, body })
    }

    fn total(&mut self, name: Option<&str>, combine: Combine, kind: NumberKind) -> Total {
        let word = match combine {
            Combine::Sum => "loop_sum",
            Combine::Max => "greatest",
            Combine::Min => "least",
            Combine::Product => "loop_product",
        };
        let ty = if kind == NumberKind::Integer {
            Type::U64
        } else {
            Type::Float
        };
        let variable = self.variable(name.unwrap_or(word), ty);
        Total {
            variable,
            combine,
            kind,
            trips: MAX_TRIPS,
        }
    }

    /// The value of a loop with no trips.
    fn neutral(&self, total: &Total) -> Code {
        let number = Code::integer(match total.combine {
            Combine::Sum | Combine::Max => 0,
            Combine::Min => u64::MAX,
            Combine::Product => 1,
        });
        if total.kind == NumberKind::Integer {
            number
        } else {
            number.as_float()
        }
    }

    /// Joins a trip to the total, and settles the total's type and range. If the check of an overflow
    /// can wait for the end of the loop, the total becomes a `Checked`.
    fn join(&mut self, total: &mut Total, trip: Code, can_wait: bool) {
        let (on_integers, on_floats) = total.combine.operator();
        let so_far = Code {
            is_mutable: true,
            ..total.variable.clone()
        };
        let most = trip
            .range
            .high
            .checked_mul(total.trips)
            .filter(|_| !trip.may_overflow);
        let joined = match (total.kind, total.combine, most) {
            (NumberKind::Float, ..) => so_far.float_binary(on_floats, &trip),
            (_, Combine::Sum, Some(most)) => {
                total.variable.range = Interval::new(0, most);
                return self.add(&so_far, &trip);
            }
            (_, Combine::Sum, None) if can_wait => {
                total.variable.may_overflow = true;
                return self.add(&so_far, &trip);
            }
            (_, Combine::Sum | Combine::Product, _) => {
                let joined = self.binary(on_integers, Check::TOTAL, [so_far, trip], None);
                self.settle(joined, "so_far")
            }
            (_, Combine::Max | Combine::Min, _) => {
                total.variable.range = trip.range.hull(self.neutral(total).range);
                self.binary(on_integers, Check::NONE, [so_far, trip], None)
            }
        };
        let name = &total.variable.text;
        if joined.text != *name {
            self.set(&total.variable, format!("{name} = {}", joined.text));
        }
    }

    fn add(&mut self, total: &Code, trip: &Code) {
        if trip.number() != Some(0) {
            self.set(total, format!("{} += {}", total.text, trip.text));
        }
    }

    fn finish_loop(&mut self, total: Total, statement: Statement) -> Code {
        let (neutral, variable) = (self.neutral(&total), total.variable);
        let spelling = match variable.may_overflow {
            true => "Checked".to_owned(),
            false => self.spelling(&variable.ty),
        };
        self.set(
            &variable,
            format!("{spelling} {} = {}", variable.text, neutral.text),
        );
        self.block.push(statement);
        let is_idle =
            variable.is_integer() && !variable.may_overflow && variable.range == neutral.range;
        if is_idle { neutral } else { variable }
    }
}
