//! Loops: summed or written out if their trips are known, and otherwise left as one term.

use super::{Frame, Walked, Walker};
use crate::{
    description::{Binary, Combine, FaultId, Node, NumberKind, Var},
    runtime::{FloatSamples, Samples},
    symbolic::{Carried, Id, Run, Span, Term},
};

/// How many trips in all may be written out.
const MAX_UNROLLED: u64 = 1024;
/// How many of them are joined one after the other.
const MAX_CHAINED: u64 = 16;
/// How many trips that may or may not happen are written out for a planner. A loop that halves a
/// `u64` has no more.
const MAX_UNCERTAIN: u64 = 65;
/// How many carried variables of a formula keep their names.
const MAX_NAMED: usize = 24;

/// An index, and the kind of number that the body gives.
type Head = (Var, NumberKind);

/// A loop that carries state.
#[derive(Clone, Copy)]
struct Stateful<'a> {
    combine: Combine,
    kind: NumberKind,
    control: Control<'a>,
    body: &'a Node,
}

#[derive(Clone, Copy)]
enum Control<'a> {
    /// An index, which counts up to an end.
    For(Var, Id),
    While(&'a Node),
}

impl Walker<'_> {
    fn trip(&mut self, frame: &Frame, index: Var, at: Term, body: &Node) -> Walked {
        let at = self.terms.add(at);
        self.bind(frame, index, at);
        self.one(frame, body)
    }

    /// Walks the body once, for any index.
    fn span(
        &mut self,
        frame: &Frame,
        (index, kind): Head,
        [start, end]: [Id; 2],
        body: &Node,
    ) -> Walked<Span> {
        let own = Term::Index(self.loops);
        self.loops += 1;
        let body = self.scoped(|walker| walker.trip(frame, index, own.clone(), body));
        self.loops -= 1;
        Ok(Span {
            index: self.terms.add(own),
            start,
            end,
            body: body?,
            kind,
        })
    }

    pub(super) fn series(
        &mut self,
        frame: &Frame,
        head @ (index, kind): Head,
        degree: usize,
        args: &[Node],
    ) -> Walked {
        let (ends, body) = (self.two(frame, args)?, &args[2]);
        if let [Some(start), Some(end)] = ends.map(|end| self.terms.as_number(end)) {
            let (mut wholes, mut floats) = (
                Samples::new(start, end, degree),
                FloatSamples::new(start, end, degree),
            );
            loop {
                let at = match (kind, wholes.next_index(), floats.next_index()) {
                    (NumberKind::Integer, None, _) => {
                        return self.number(frame, wholes.sum(), FaultId::TOTAL);
                    }
                    (NumberKind::Float, _, None) => return Ok(self.terms.float(floats.sum())),
                    (NumberKind::Integer, Some(at), _) | (NumberKind::Float, _, Some(at)) => at,
                };
                let sample = self.trip(frame, index, Term::Number(at), body)?;
                match self.terms[sample] {
                    Term::Number(number) => wholes.push(number.into()),
                    Term::Float(bits) => floats.push(f64::from_bits(bits)),
                    _ => break,
                }
            }
        }
        let span = self.span(frame, head, ends, body)?;
        if kind == NumberKind::Integer
            && self.terms.indices(span.body) & self.terms.indices(span.index) == 0
        {
            let trips = self.terms.binary(Binary::Sub, span.end, span.start);
            return self.times(frame, kind, [trips, span.body]);
        }
        Ok(self.terms.add(Term::Series(span, degree)))
    }

    pub(super) fn run(
        &mut self,
        frame: &Frame,
        head @ (index, kind): Head,
        combine: Combine,
        args: &[Node],
    ) -> Walked {
        let (ends, body) = (self.two(frame, args)?, &args[2]);
        if !self.mutable.is_empty() && !body.carried().is_empty() {
            self.bind(frame, index, ends[0]);
            return self.stateful(
                frame,
                Stateful {
                    combine,
                    kind,
                    control: Control::For(index, ends[1]),
                    body,
                },
            );
        }
        if let [Some(start), Some(end)] = ends.map(|end| self.terms.as_number(end))
            && !self.loops_are_as_written()
            && (1..=MAX_UNROLLED - self.unrolled).contains(&end.saturating_sub(start))
        {
            self.unrolled += end - start;
            return self.unroll(frame, (head, combine), start..end, body);
        }
        let span = self.span(frame, head, ends, body)?;
        Ok(self.terms.add(Term::Loop(span, combine)))
    }

    /// Writes out some trips. Many integers are joined in halves, so that the graph stays shallow.
    fn unroll(
        &mut self,
        frame: &Frame,
        form @ ((index, kind), combine): (Head, Combine),
        trips: std::ops::Range<u64>,
        body: &Node,
    ) -> Walked {
        if trips.end - trips.start > MAX_CHAINED && kind == NumberKind::Integer {
            let middle = trips.start.midpoint(trips.end);
            let halves = [
                self.unroll(frame, form, trips.start..middle, body)?,
                self.unroll(frame, form, middle..trips.end, body)?,
            ];
            return self.joined(frame, combine, kind, halves);
        }
        let first = self.trip(frame, index, Term::Number(trips.start), body)?;
        trips.skip(1).try_fold(first, |total, at| {
            let trip = self.trip(frame, index, Term::Number(at), body)?;
            self.joined(frame, combine, kind, [total, trip])
        })
    }

    pub(super) fn repeat(&mut self, frame: &Frame, kind: NumberKind, args: &[Node]) -> Walked {
        self.stateful(
            frame,
            Stateful {
                combine: Combine::Sum,
                kind,
                control: Control::While(&args[0]),
                body: &args[1],
            },
        )
    }

    fn stateful(&mut self, frame: &Frame, it: Stateful) -> Walked {
        let neutral = match (it.combine, it.kind) {
            (Combine::Min, _) => self.terms.number(u64::MAX),
            (Combine::Product, NumberKind::Integer) => Id::ONE,
            (Combine::Product, NumberKind::Float) => self.terms.float(1.0),
            (Combine::Sum | Combine::Max, kind) => self.zero(kind),
        };
        // Only the ranges of a planner's variables can show that an uncertain loop ends.
        let uncertain = if self.terms.has_ranges() && self.loops == 0 {
            MAX_UNCERTAIN
        } else {
            0
        };
        self.remaining(frame, it, neutral, uncertain)
    }

    fn goes_on(&mut self, frame: &Frame, control: Control) -> Walked {
        match control {
            Control::For(index, end) => Ok(self
                .terms
                .less(self.locals[frame.locals + index.index()], end)),
            Control::While(test) => self.one(frame, test),
        }
    }

    /// The total after one more trip.
    fn advance(&mut self, frame: &Frame, it: Stateful, total: Id) -> Walked {
        let trip = self.one(frame, it.body)?;
        if let Control::For(index, _) = it.control {
            let next = self.terms.binary(
                Binary::Add,
                self.locals[frame.locals + index.index()],
                Id::ONE,
            );
            self.bind(frame, index, next);
        }
        self.joined(frame, it.combine, it.kind, [total, trip])
    }

    /// The total after the trips that remain, of which some that are uncertain may be written out.
    fn remaining(&mut self, frame: &Frame, it: Stateful, mut total: Id, uncertain: u64) -> Walked {
        // A condition that assigns cannot be tried twice.
        let can_try = !matches!(it.control, Control::While(test) if test.assigns());
        while can_try && !self.loops_are_as_written() && self.unrolled < MAX_UNROLLED {
            let test = self.goes_on(frame, it.control)?;
            if test == Id::ZERO {
                return Ok(total);
            }
            if test != Id::ONE && uncertain == 0 {
                break;
            }
            self.unrolled += 1;
            if test == Id::ONE {
                total = self.advance(frame, it, total)?;
                continue;
            }
            let [more, done] = self.branches(test, |walker, holds| match holds {
                true => walker
                    .advance(frame, it, total)
                    .and_then(|total| walker.remaining(frame, it, total, uncertain - 1)),
                false => Ok(total),
            });
            return Ok(self.terms.select(test, more, done));
        }
        self.recurrence(frame, it, total)
    }

    /// A term for each variable that a loop carries. In a formula it has the variable's name, so it
    /// serves no other: those count down from the last index that a term can depend on.
    fn carriers(&mut self, names: &[&str]) -> Vec<Id> {
        let depth = self.loops;
        let carrier = |(at, &name): (usize, &&str)| {
            let Some(reader) = self
                .reader
                .as_mut()
                .filter(|it| it.carried.len() < MAX_NAMED)
            else {
                return self.terms.add(Term::Index(depth + at));
            };
            let key = (
                name.to_owned(),
                depth,
                names[..at].iter().filter(|&&it| it == name).count(),
            );
            let namesakes = reader.carried.iter().filter(|it| it.0 == name).count();
            let known = reader.carried.iter().position(|it| *it == key);
            let slot = known.unwrap_or_else(|| {
                reader.carried.push(key);
                reader.carried.len() - 1
            });
            let own = self.terms.add(Term::Index(u64::BITS as usize - 2 - slot));
            reader.names.entry(own).or_insert_with(|| match namesakes {
                0 => name.to_owned(),
                earlier => format!("{name}{}", earlier + 1),
            });
            own
        };
        names.iter().enumerate().map(carrier).collect()
    }

    /// The trips that remain, as one term.
    fn recurrence(&mut self, frame: &Frame, it: Stateful, total: Id) -> Walked {
        let mut vars = it.body.carried();
        match it.control {
            Control::For(index, _) => vars.insert(0, index),
            Control::While(test) => vars.extend(
                test.carried()
                    .into_iter()
                    .filter(|var| !it.body.carried().contains(var)),
            ),
        }
        let state = |walker: &Self, total| {
            vars.iter()
                .map(|var| walker.locals[frame.locals + var.index()])
                .chain([total])
                .collect::<Vec<_>>()
        };
        let (first, depth) = (state(self, total), self.loops);
        let names = vars
            .iter()
            .map(|var| &*frame.definition.variables[var.index()].name);
        let names = Vec::from_iter(names.chain(["total"]));
        let own = self.carriers(&names);
        vars.iter()
            .zip(&own)
            .for_each(|(&var, &own)| self.bind(frame, var, own));

        self.loops += own.len();
        let walked = self.goes_on(frame, it.control).map(|test| {
            self.conditions.push(test);
            let total = self.scoped(|walker| walker.advance(frame, it, own[vars.len()]));
            self.conditions.pop();
            (test, total)
        });
        self.loops = depth;
        let (test, next) = match walked? {
            (test, Ok(total)) => (test, state(self, total)),
            // In the domain, the loop has no more trips.
            (_, Err(_)) => (Id::ZERO, own.clone()),
        };

        let variables =
            itertools::izip!(names, own, first, next).map(|(name, own, first, next)| Carried {
                name: name.to_owned(),
                own,
                first,
                next,
            });
        let run = Run {
            test,
            variables: variables.collect(),
        };
        let whole = self.terms.add(Term::Run(run.clone().into()));
        let last = run
            .variables
            .iter()
            .enumerate()
            .map(|(position, it)| match it.next == it.own {
                true => it.first,
                false => self.terms.field(whole, position, &it.name),
            });
        let last: Vec<_> = last.collect();
        vars.iter()
            .zip(&last)
            .for_each(|(&var, &last)| self.bind(frame, var, last));
        Ok(last[vars.len()])
    }
}
