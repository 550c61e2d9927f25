//! Takes one term of a site's amount apart, into the numbers that it selects and multiplies.

use super::uses::{Access, Scope, Uses, field_value};
use crate::{
    calibrate::{
        diff::suffix_max,
        sources::Layout,
        unknown::{Notation, Unknown},
    },
    description::{Binary, Check, FloatBinary, LevelId, Node, NumberKind, Op, PlaceId, Type},
};

/// A term with more parts, such as a large table, is fitted as a whole.
const MAX_PARTS: usize = 128;
/// Chains of `let`s could double the work at each step.
const MAX_VISITS: usize = 10_000;

/// A term as a cost of the counting model. Each of its sites has a position in `found` as its level.
pub(super) struct Priced<'m> {
    pub cost: Node,
    pub found: Vec<Unknown>,
    /// What selects and multiplies those, and so cannot be a cost itself.
    pub operands: Vec<&'m Node>,
}

pub(super) struct Pricer<'a, 's, 'm> {
    uses: &'a mut Uses<'s>,
    scope: &'a mut Scope<'m>,
    found: Vec<Unknown>,
    operands: Vec<&'m Node>,
    /// What the part that is being read is multiplied by, in the model's kind of number.
    factors: Vec<Node>,
    visits: usize,
}

impl<'a, 's, 'm> Pricer<'a, 's, 'm> {
    /// Gives nothing unless each way through the term ends in a number that is free to change.
    pub fn take_apart(
        uses: &'a mut Uses<'s>,
        scope: &'a mut Scope<'m>,
        term: &'m Node,
    ) -> Option<Priced<'m>> {
        let mut pricer = Self {
            uses,
            scope,
            found: Vec::new(),
            operands: Vec::new(),
            factors: Vec::new(),
            visits: 0,
        };
        let cost = pricer.price(term, &[]).filter(|_| !term.assigns())?;
        Some(Priced {
            cost,
            found: pricer.found,
            operands: pricer.operands,
        })
    }

    fn price(&mut self, node: &'m Node, path: &[Access<'m>]) -> Option<Node> {
        let (args, kind) = (&node.args[..], self.scope.model.kind());
        self.visits += 1;
        Some(match (node.op, path) {
            _ if self.visits > MAX_VISITS => return None,
            (Op::Written(place), _) => self.written(place, &args[0], path)?,
            (Op::AsNumber | Op::ToFloat, _) => self.price(&args[0], path)?,
            (Op::Fit(ty, _), _) => {
                self.within(&self.scope.model.types[ty.index()], &args[0], path)?
            }
            (Op::Local(var), _) => self.price(self.scope.value(var)?, path)?,
            (Op::Let(var), _) => {
                self.uses.bind(self.scope, var, &args[0]);
                node.op.of([args[0].clone(), self.price(&args[1], path)?])
            }
            (Op::If, _) => {
                self.operands.push(&args[0]);
                args[0]
                    .clone()
                    .choose(self.price(&args[1], path)?, self.price(&args[2], path)?)
            }
            (Op::Binary(Binary::Add, _) | Op::FloatBinary(FloatBinary::Add), []) => {
                Op::Sum(kind).of([self.price(&args[0], &[])?, self.price(&args[1], &[])?])
            }
            (Op::Binary(Binary::Mul, _), []) => self.product(args, |count| kind.of(count))?,
            (Op::FloatBinary(FloatBinary::Mul), []) => self.product(args, |count| count)?,
            (Op::Field(_) | Op::Item(_), _) => {
                self.price(&args[0], &Access::of(node)?.before(path))?
            }
            (Op::List(_) | Op::Tuple, [first, rest @ ..]) => {
                self.select(*first, args.len(), |pricer, at| {
                    pricer.price(&args[at], rest)
                })?
            }
            (Op::Record(record), [Access::At(at), rest @ ..]) => {
                let model = self.scope.model;
                let Type::Record { fields, .. } =
                    &model.types[model.records[record.index()].ty.index()]
                else {
                    return None;
                };
                match field_value(model, node, *at) {
                    Some(value) => self.within(&fields[*at].ty, value, rest)?,
                    None => self.price(args.last()?, path)?,
                }
            }
            // The caller fits the term as a whole, which suits any operator.
            _ => return None,
        })
    }

    fn written(&mut self, place: PlaceId, node: &'m Node, path: &[Access<'m>]) -> Option<Node> {
        let text = &self.scope.model.places[place.index()].text;
        let (old, notation) = if let Op::Int(number) = node.op {
            (number as f64, Notation::Integer(suffix_max(text)))
        } else if let Op::Float(float) = node.op {
            (float, Notation::Float)
        } else if let Op::Constant(constant) = node.op {
            let layout = self.uses.layout(self.scope.model, constant);
            return self.constant(&layout, path);
        } else {
            return self.price(node, path);
        };
        self.once(Unknown::new(
            Some(self.scope.extent(place)),
            text,
            old,
            notation,
        ))
    }

    /// A value that must fit a type.
    fn within(&mut self, ty: &Type, node: &'m Node, path: &[Access<'m>]) -> Option<Node> {
        let first = self.found.len();
        let cost = self.price(node, path)?;
        if let &Type::Number { max, .. } = ty {
            self.found[first..]
                .iter_mut()
                .for_each(|unknown| unknown.narrow(max));
        }
        Some(cost)
    }

    /// If either factor could be the cost, a float is, or else the greater, as it moves in finer steps.
    fn product(&mut self, factors: &'m [Node], converted: impl Fn(Node) -> Node) -> Option<Node> {
        let sizes = (self.found.len(), self.operands.len());
        let sides = [(1, 0), (0, 1)].into_iter().filter_map(|(cost, count)| {
            self.factors.push(converted(factors[count].clone()));
            self.operands.push(&factors[count]);
            let cost = self.price(&factors[cost], &[]);
            self.factors.pop();
            let (found, operands) = (
                self.found.split_off(sizes.0),
                self.operands.split_off(sizes.1),
            );
            Some(Priced {
                cost: cost?,
                found,
                operands,
            })
        });
        // The bits of floats that are not negative are in the same order as they are.
        let best = sides.max_by_key(|side| {
            side.found
                .iter()
                .map(|it| (!it.is_whole(), it.old.to_bits()))
                .max()
        })?;
        self.found.extend(best.found);
        self.operands.extend(best.operands);
        Some(best.cost)
    }

    fn constant(&mut self, layout: &Layout, path: &[Access<'m>]) -> Option<Node> {
        match (layout, path) {
            (Layout::Literal(number), []) => self.once(number.clone()),
            (Layout::Parts(parts), [first, rest @ ..]) => {
                self.select(*first, parts.len(), |pricer, at| {
                    pricer.constant(&parts[at], rest)
                })
            }
            _ => None,
        }
    }

    fn once(&mut self, unknown: Unknown) -> Option<Node> {
        let is_pinned = unknown
            .extent
            .as_ref()
            .is_some_and(|extent| self.uses.pinned.contains(extent));
        if is_pinned || unknown.old.is_sign_negative() || self.found.len() == MAX_PARTS {
            return None;
        }
        let kind = self.scope.model.kind();
        let times = match kind {
            NumberKind::Integer => Op::Binary(Binary::Mul, Check::TOTAL),
            NumberKind::Float => Op::FloatBinary(FloatBinary::Mul),
        };
        let count = self
            .factors
            .iter()
            .cloned()
            .reduce(|left, right| times.of([left, right]));
        self.found.push(unknown);
        Some(Op::Site(LevelId::new(self.found.len() - 1)).of([count.unwrap_or(kind.of(1.into()))]))
    }

    /// The part, or the choice among parts, that a step reaches.
    fn select(
        &mut self,
        access: Access<'m>,
        parts: usize,
        part: impl Fn(&mut Self, usize) -> Option<Node>,
    ) -> Option<Node> {
        match access {
            Access::At(at) => (at < parts).then(|| part(self, at))?,
            Access::Item(index, fault) => {
                self.operands.push(index);
                let arms: Vec<_> = (0..parts).map(|at| part(self, at)).collect::<Option<_>>()?;
                let outside = Op::Require(fault).of([false.into()]);
                Some(
                    arms.into_iter()
                        .enumerate()
                        .rfold(outside, |otherwise, (at, arm)| {
                            Op::Equal
                                .of([index.clone(), (at as u64).into()])
                                .choose(arm, otherwise)
                        }),
                )
            }
            Access::Length => None,
        }
    }
}
