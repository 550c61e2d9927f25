//! What each loop and site adds to a model's value.

use super::{
    InterpretError,
    tally::{Count, Counter, Losers, Tally},
};
use crate::{
    Amount, Model, Value,
    description::{Form, Level, LevelId, LevelKind, NumberKind, eval::Machine},
    report::{Kind, Place, Tree},
};
use serde::Serialize;

/// The levels that ran, for one set of arguments. Under `#[parallel]` only the dearest ran.
///
/// Its costs are whole numbers, or [`Amount`]s for a model that may count fractions.
#[derive(Clone, Debug)]
pub struct Breakdown<C = u64> {
    /// In source order, parents first. The first is the model itself. A model that is called from
    /// two places has its levels here twice.
    pub parts: Vec<Part<C>>,
}

/// One level of a [`Breakdown`], summed over all the times that it ran.
#[derive(Clone, Debug)]
pub struct Part<C = u64> {
    /// The model that it is written in.
    pub model: Model,
    /// Which of that model's levels it is.
    pub id: LevelId,
    /// The part around it.
    pub parent: Option<usize>,
    /// How often it was reached.
    pub entries: u128,
    /// The trips of a loop. Under `#[split]` those are the dearest share's.
    pub iterations: u128,
    /// Its entries times the barrels around it: what one more in a site's amount would add.
    pub weight: u128,
    /// What it and the levels inside it add to the total.
    pub cost: C,
}

/// An arm of a `#[parallel]` block, over the times that another was dearer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HiddenArm {
    /// The name of its first level.
    pub name: String,
    /// The name of the block.
    pub block: String,
    /// Where it is written.
    pub place: Place,
    /// How often it lost.
    pub entries: u128,
    /// What it took meanwhile, which adds nothing to the total.
    pub cost: Amount,
    /// How much more it could have taken before it counted.
    pub slack: Amount,
}

fn tally(model: &Model, arguments: Vec<Value>, losers: Losers) -> Result<Tally, InterpretError> {
    let mut machine = Machine::with(Tally::new(model, losers));
    machine
        .account(model, arguments, 0)
        .map_err(|stop| InterpretError::stopped(*stop, model))?;
    machine.ledger.merge(0);
    Ok(machine.ledger)
}

fn place(model: &Model, level: &Level) -> Place {
    Place::Line {
        file: model.file.clone(),
        line: level.line,
    }
}

impl HiddenArm {
    pub(super) fn all(model: &Model, arguments: Vec<Value>) -> Result<Vec<Self>, InterpretError> {
        let Tally { slots, counts, .. } = tally(model, arguments, Losers::Kept)?;
        let arms = counts
            .iter()
            .filter(|count| count.has_lost && count.whole(Counter::Entries) > 0)
            .map(|count| {
                let slot = &slots[count.slot];
                Self {
                    name: slot.level().name.clone(),
                    block: slots[slot.parent.unwrap_or_default()].level().name.clone(),
                    place: place(&slot.model, slot.level()),
                    entries: count.whole(Counter::Entries),
                    cost: count.amount(Counter::Cost, model.kind()),
                    slack: count.amount(Counter::Slack, model.kind()),
                }
            });
        Ok(arms.collect())
    }
}

impl Breakdown<Amount> {
    /// The breakdown of a model, given a value for each parameter.
    pub(crate) fn of(model: &Model, arguments: Vec<Value>) -> Result<Self, InterpretError> {
        // The function's own steps give its failure, and the last bit of a fraction.
        let total = super::amount(model, arguments.clone())?;
        let Tally { slots, counts, .. } = tally(model, arguments, Losers::Dropped)?;
        let mut totals = vec![Count::default(); slots.len()];
        counts
            .iter()
            .for_each(|count| totals[count.slot].add(count));
        let mut costs: Vec<_> = totals
            .iter()
            .map(|it| it.amount(Counter::Cost, model.kind()))
            .collect();
        // A slot comes after its parent, and after its elder siblings.
        let mut children = vec![Vec::new(); slots.len()];
        for (id, slot) in slots.iter().enumerate().rev() {
            if let Some(parent) = slot
                .parent
                .filter(|_| totals[id].whole(Counter::Entries) > 0)
            {
                children[parent].push(id);
                costs[parent] = costs[parent].saturating_add(costs[id]);
            }
        }
        costs[0] = total;
        let (mut parts, mut pending) = (Vec::new(), vec![(0, None)]);
        while let Some((id, parent)) = pending.pop() {
            pending.extend(children[id].iter().map(|&child| (child, Some(parts.len()))));
            parts.push(Part {
                model: slots[id].model.clone(),
                id: slots[id].level,
                parent,
                entries: totals[id].whole(Counter::Entries),
                iterations: totals[id].whole(Counter::Iterations),
                weight: totals[id].whole(Counter::Weight),
                cost: costs[id],
            });
        }
        Ok(Self { parts })
    }

    /// The same in whole numbers. Fractions are rounded so that the parts still add up.
    pub fn rounded(self) -> Breakdown {
        let mut costs = vec![0_u64; self.parts.len()];
        let (mut exact, mut rounded) = (0.0, 0);
        for (id, part) in self.parts.iter().enumerate().rev() {
            if let Amount::Whole(whole) = part.cost {
                costs[id] = whole;
            } else if let LevelKind::Site(_) = part.level().kind {
                exact += part.cost.as_f64();
                costs[id] =
                    exact.round() as u64 - std::mem::replace(&mut rounded, exact.round() as u64);
            }
            if let Some(parent) = part.parent {
                costs[parent] = costs[parent].saturating_add(costs[id]);
            }
        }
        let parts = self.parts.into_iter().zip(costs).map(
            |(
                Part {
                    model,
                    id,
                    parent,
                    entries,
                    iterations,
                    weight,
                    ..
                },
                cost,
            )| {
                Part {
                    model,
                    id,
                    parent,
                    entries,
                    iterations,
                    weight,
                    cost,
                }
            },
        );
        Breakdown {
            parts: parts.collect(),
        }
    }
}

impl<C: Copy + Default + Into<Amount>> Breakdown<C> {
    /// The model's value.
    pub fn total(&self) -> C {
        self.parts[0].cost
    }

    /// The parts as a loop tree.
    pub fn tree(&self) -> Tree<C> {
        let mut trees: Vec<_> = self.parts.iter().map(Part::leaf).collect();
        for part in self.parts[1..].iter().rev() {
            if let (Some(mut tree), Some(parent)) = (trees.pop(), part.parent) {
                tree.children.reverse();
                trees[parent].children.push(tree);
            }
        }
        let mut root = trees.swap_remove(0);
        root.children.reverse();
        root
    }
}

impl<C> Part<C> {
    /// What it is.
    pub fn level(&self) -> &Level {
        &self.model.levels[self.id.index()]
    }

    /// Where it is written.
    pub fn place(&self) -> Place {
        place(&self.model, self.level())
    }
}

impl<C: Copy + Default + Into<Amount>> Part<C> {
    fn leaf(&self) -> Tree<C> {
        let level = self.level();
        let (kind, note) = match level.kind {
            LevelKind::Model | LevelKind::Call(_) => (Kind::Function, None),
            LevelKind::Block => (Kind::Block, None),
            LevelKind::Site(_) => (Kind::Site, None),
            LevelKind::Loop(form) => (
                Kind::Loop,
                match form {
                    Form::Closed => None,
                    Form::Shares => Some("compares its shares one by one"),
                    Form::List => Some("runs over a list"),
                    Form::Open => Some("runs as a loop: this use of the index has no closed form"),
                    Form::Carried => Some("runs as a loop: it carries state"),
                },
            ),
        };
        Tree {
            place: Some(self.place()),
            entries: self.entries,
            iterations: (kind == Kind::Loop).then_some(self.iterations),
            // Only a site has a cost of its own.
            own: if kind == Kind::Site {
                self.cost
            } else {
                C::default()
            },
            inclusive: self.cost,
            note: note.or(level.barrel.then_some("barrel")).map(str::to_owned),
            ..Tree::empty(kind, &level.name)
        }
    }
}

/// Refuses a model whose cost is no whole number.
pub(super) fn counts_integers(model: &Model) -> Result<(), InterpretError> {
    match model.kind() {
        NumberKind::Integer => Ok(()),
        NumberKind::Float => Err(InterpretError::Fractional(model.name.clone())),
    }
}
