//! Follows a model's expressions back to the numbers that are written in its source, and *pins*
//! those that are also something other than a cost, such as a count of trips.

use crate::{
    Model,
    calibrate::{
        sources::{Layout, Sources, family},
        unknown::Extent,
    },
    description::{Binary, ConstantId, FaultId, FloatBinary, Node, Op, PlaceId, Var},
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A step from a value to a part of it.
#[derive(Clone, Copy)]
pub(super) enum Access<'m> {
    /// A field, or an item at a plain number.
    At(usize),
    Item(&'m Node, FaultId),
    /// Its length, which is none of its parts.
    Length,
}

impl<'m> Access<'m> {
    /// The step that a node takes into its first operand, if it takes one.
    pub fn of(node: &'m Node) -> Option<Self> {
        if let Op::Field(member) = node.op {
            member.position.map(|at| Self::At(at as usize))
        } else if let Op::Item(check) = node.op {
            let index = &node.args[1];
            Some(
                index
                    .int()
                    .map_or(Self::Item(index, check.fault()), |at| Self::At(at as usize)),
            )
        } else {
            (node.op == Op::Len).then_some(Self::Length)
        }
    }

    /// This step, and then some more.
    pub fn before(self, path: &[Self]) -> Vec<Self> {
        [&[self], path].concat()
    }

    /// Whether it can reach the part at this position.
    fn reaches(self, position: usize) -> bool {
        match self {
            Self::At(at) => at == position,
            Self::Item(..) => true,
            Self::Length => false,
        }
    }

    fn key(self) -> usize {
        match self {
            Self::At(at) => at,
            Self::Item(..) => usize::MAX,
            Self::Length => usize::MAX - 1,
        }
    }
}

/// A variable's value, and the parts of it that have been pinned.
struct Binding<'m> {
    value: &'m Node,
    is_cost: bool,
    pinned: FxHashSet<(bool, Vec<usize>)>,
}

/// The model that is being read, and its variables.
pub(super) struct Scope<'m> {
    pub model: &'m Model,
    bindings: FxHashMap<Var, Binding<'m>>,
    in_requirement: bool,
}

impl<'m> Scope<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self {
            model,
            bindings: FxHashMap::default(),
            in_requirement: false,
        }
    }

    /// Nothing for a parameter or an index, or for a value that might be another by now.
    pub fn value(&self, var: Var) -> Option<&'m Node> {
        let value = self.bindings.get(&var)?.value;
        (!value.any(&|op| matches!(op, Op::Load(_)))).then_some(value)
    }

    /// The amount of `let var = cost!(..)`. A `require!` on it follows its calibration.
    pub fn named_cost(&mut self, var: Var) -> Option<&'m Node> {
        let binding = self.bindings.get_mut(&var)?;
        binding.is_cost = true;
        Some(binding.value)
    }

    pub fn extent(&self, place: PlaceId) -> Extent {
        Extent::of(self.model, &self.model.places[place.index()])
    }
}

/// The operand of a struct literal that gives the field at a position, if it names that field.
pub(super) fn field_value<'m>(
    model: &Model,
    record: &'m Node,
    position: usize,
) -> Option<&'m Node> {
    let Op::Record(id) = record.op else {
        return None;
    };
    let mut given = model.records[id.index()].fields.iter().zip(&record.args);
    given
        .find(|((member, _), _)| member.position == Some(position as u32))
        .map(|(_, value)| value)
}

/// Which written numbers are free to change.
pub(super) struct Uses<'s> {
    sources: &'s Sources,
    family: Vec<Model>,
    layouts: FxHashMap<(Model, ConstantId), Rc<Layout>>,
    pub pinned: FxHashSet<Extent>,
}

impl<'s> Uses<'s> {
    pub fn new(models: &[Model], sources: &'s Sources) -> Self {
        let family: Vec<_> = models.iter().flat_map(family).unique().collect();
        let mut uses = Self {
            sources,
            family: family.clone(),
            layouts: FxHashMap::default(),
            pinned: FxHashSet::default(),
        };
        // Whatever is called for its value has no costs, and may use its constants in any way.
        let applied = family.iter().flat_map(|caller| {
            caller.cost.walk().filter_map(|node| {
                let Op::Apply(callee) = node.op else {
                    return None;
                };
                Some(caller.callee(callee))
            })
        });
        for function in applied
            .collect::<FxHashSet<_>>()
            .into_iter()
            .flat_map(self::family)
        {
            for constant in (0..function.constants.len()).map(ConstantId::new) {
                let layout = uses.layout(&function, constant);
                uses.pin_written(&layout, &[]);
            }
        }
        uses
    }

    /// How a constant is written.
    pub fn layout(&mut self, model: &Model, constant: ConstantId) -> Rc<Layout> {
        let find = || self.sources.layout(&self.family, model, constant).into();
        self.layouts
            .entry((model.clone(), constant))
            .or_insert_with(find)
            .clone()
    }

    pub fn bind<'m>(&mut self, scope: &mut Scope<'m>, var: Var, value: &'m Node) {
        if var == Var::DISCARD {
            self.pin_checks(scope, value);
        } else {
            scope.bindings.insert(
                var,
                Binding {
                    value,
                    is_cost: false,
                    pinned: FxHashSet::default(),
                },
            );
        }
    }

    /// Pins what an unused value is checked against. A sum or a product is checked only for
    /// overflow, which does not make its operands more than costs.
    fn pin_checks<'m>(&mut self, scope: &mut Scope<'m>, node: &'m Node) {
        use Op::{Constant, Field, Item, List, Local, Sum, ToFloat, Tuple, Written};
        let checked = if let Op::Let(var) = node.op {
            self.bind(scope, var, &node.args[0]);
            &node.args[1..]
        } else if node.op == Op::If {
            self.pin(scope, &node.args[0], &[]);
            &node.args[1..]
        } else if matches!(
            node.op,
            Local(_)
                | Constant(_)
                | Written(_)
                | List(_)
                | Tuple
                | Field(_)
                | Item(_)
                | Sum(_)
                | ToFloat
                | Op::Amount(_)
        ) || matches!(
            node.op,
            Op::Binary(Binary::Add | Binary::Mul, _)
                | Op::FloatBinary(FloatBinary::Add | FloatBinary::Mul)
        ) {
            &node.args
        } else {
            return self.pin(scope, node, &[]);
        };
        checked
            .iter()
            .for_each(|operand| self.pin_checks(scope, operand));
    }

    /// Pins the numbers that a part of an expression depends on. Where no rule tells which those
    /// are, it pins all.
    pub fn pin<'m>(&mut self, scope: &mut Scope<'m>, node: &'m Node, path: &[Access<'m>]) {
        let args = &node.args[..];
        if let Some(access) = Access::of(node) {
            args[1..]
                .iter()
                .for_each(|index| self.pin(scope, index, &[]));
            return self.pin(scope, &args[0], &access.before(path));
        }
        match (node.op, path) {
            (Op::Written(place), _) => {
                self.pinned.insert(scope.extent(place));
                self.pin(scope, &args[0], path);
            }
            (Op::Constant(constant), _) => {
                let layout = self.layout(scope.model, constant);
                self.pin_written(&layout, path);
            }
            (Op::Local(var), _) => {
                let key = (
                    scope.in_requirement,
                    path.iter().map(|access| access.key()).collect(),
                );
                if let Some(binding) = scope.bindings.get_mut(&var)
                    && !(binding.is_cost && scope.in_requirement)
                    && binding.pinned.insert(key)
                {
                    let value = binding.value;
                    self.pin(scope, value, path);
                }
            }
            (Op::Let(var), _) => {
                self.bind(scope, var, &args[0]);
                self.pin(scope, &args[1], path);
            }
            (Op::If, _) => {
                self.pin(scope, &args[0], &[]);
                args[1..].iter().for_each(|arm| self.pin(scope, arm, path));
            }
            (Op::List(_) | Op::Tuple, [first, rest @ ..]) => {
                let reached = args.iter().enumerate().filter(|&(at, _)| first.reaches(at));
                reached.for_each(|(_, item)| self.pin(scope, item, rest));
            }
            (Op::Record(_), [Access::At(at), rest @ ..]) => {
                match field_value(scope.model, node, *at) {
                    Some(value) => self.pin(scope, value, rest),
                    None => self.pin(scope, &args[args.len() - 1], path),
                }
            }
            (op, _) => {
                let outer = scope.in_requirement;
                scope.in_requirement |= matches!(op, Op::Require(_));
                args.iter()
                    .for_each(|operand| self.pin(scope, operand, &[]));
                scope.in_requirement = outer;
            }
        }
    }

    fn pin_written(&mut self, layout: &Layout, path: &[Access]) {
        match layout {
            Layout::Literal(number) => self.pinned.extend(number.extent.clone()),
            Layout::Parts(parts) => {
                let reached = parts
                    .iter()
                    .enumerate()
                    .filter(|&(at, _)| path.first().is_none_or(|first| first.reaches(at)));
                reached.for_each(|(_, part)| {
                    self.pin_written(part, path.get(1..).unwrap_or_default())
                });
            }
            Layout::Other => {}
        }
    }
}
