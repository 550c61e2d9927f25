//! One planning problem as its author states it, and the space that this makes.

use super::{
    Domain, Goal, PlanError,
    domain::OfSize,
    names::{MAX_ITEMS, Several},
    space::Space,
};
use crate::{Model, Value, description::Type};

/// The values of a variable, or of each of several.
#[derive(Clone, Debug)]
pub(super) enum Free {
    Domain(Domain),
    /// A domain such as `divisors(layers[*].m)`, by its function and the name of its size.
    Sized(OfSize, String),
}

/// A value for each parameter and field of a type.
#[derive(Clone, Debug)]
pub(super) struct ByType {
    pub ty: &'static Type,
    pub value: Value,
    /// Whether it takes the place of a value that was set by name.
    pub replaces: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Statement {
    pub goals: Vec<Goal>,
    /// Which of the goals are minimised, in order.
    pub objectives: Vec<usize>,
    pub shown: Vec<Model>,
    pub known: Vec<(String, Value)>,
    pub by_type: Vec<ByType>,
    pub free: Vec<(String, Free)>,
    pub pins: Vec<(String, String)>,
}

impl Statement {
    /// Adds all that another says, but for its pins.
    pub fn extend(&mut self, other: &Self) {
        self.objectives
            .extend(other.objectives.iter().map(|it| it + self.goals.len()));
        self.goals.extend_from_slice(&other.goals);
        self.shown.extend_from_slice(&other.shown);
        self.known.extend_from_slice(&other.known);
        self.by_type.extend_from_slice(&other.by_type);
        self.free.extend_from_slice(&other.free);
    }

    /// The models of the goals, then their floors, then those that are only shown.
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        let floors = self.goals.iter().filter_map(|goal| goal.floor.as_ref());
        let own = self.goals.iter().map(|goal| &goal.model);
        own.chain(floors).chain(&self.shown)
    }

    /// The place of a goal's floor among the models.
    pub fn floor(&self, goal: usize) -> Option<usize> {
        let earlier = self.goals[..goal]
            .iter()
            .filter(|goal| goal.floor.is_some());
        self.goals[goal]
            .floor
            .as_ref()
            .map(|_| self.goals.len() + earlier.count())
    }

    pub fn space(&self) -> Result<Space, PlanError> {
        let (mut space, mut later) = (Space::new(self.models()), Vec::new());
        for (name, value) in &self.known {
            // The variables may yet say how long a list is.
            if !set(&mut space, name, value, true)? {
                later.push((name, value));
            }
        }
        for ByType {
            ty,
            value,
            replaces,
        } in &self.by_type
        {
            space.set_by_type(ty, value, *replaces);
        }
        for (name, free) in &self.free {
            vary(&mut space, name, free)?;
        }
        for (name, value) in later {
            if !set(&mut space, name, value, false)? {
                return Err(no_length(name));
            }
        }
        for (name, value) in &self.pins {
            space.pin(name, value)?;
        }
        space.check()?;
        Ok(space)
    }
}

fn no_length(name: &str) -> PlanError {
    PlanError::invalid(
        name,
        "the list has no length yet: name its items, as in `[0..8]`",
    )
}

/// The indices that a name stands for, if they are known.
fn indices(
    space: &mut Space,
    several: &Several,
) -> Result<Option<std::ops::Range<u64>>, PlanError> {
    Ok(match (&several.items, space.len_of(several.list)?) {
        (Some(items), _) if *items.end() >= MAX_ITEMS as u64 => {
            return Err(PlanError::invalid(
                several.list,
                format!("a list has at most {MAX_ITEMS} items"),
            ));
        }
        (Some(items), _) => Some(*items.start()..items.end() + 1),
        (None, len) => len.map(|len| 0..len as u64),
    })
}

/// Gives `false` if the name stands for every item of a list that has no length yet.
fn set(space: &mut Space, name: &str, value: &Value, replaces: bool) -> Result<bool, PlanError> {
    let Some(several) = Several::of(name)? else {
        return space.set(name, value, replaces).map(|()| true);
    };
    let Some(mut indices) = indices(space, &several)? else {
        return Ok(false);
    };
    indices.try_fold(true, |all, index| {
        Ok(set(space, &several.item(index), value, replaces)? && all)
    })
}

fn vary(space: &mut Space, name: &str, free: &Free) -> Result<(), PlanError> {
    let Some(several) = Several::of(name)? else {
        return match free {
            Free::Domain(domain) => space.vary(name, domain),
            Free::Sized(function, size) => {
                let number =
                    space.reader(size)?.1(&[]).and_then(|it| u32::try_from(it.number()?).ok());
                let problem = || {
                    PlanError::invalid(
                        name,
                        format!("`{size}` must be set to a number that fits `u32`"),
                    )
                };
                space.vary(name, &function(number.ok_or_else(problem)?))
            }
        };
    };
    let sizes = match free {
        Free::Sized(function, size) => Several::of(size)?.map(|sizes| (function, sizes)),
        Free::Domain(_) => None,
    };
    let mut all = indices(space, &several)?;
    if let (None, Some((_, sizes))) = (&all, &sizes) {
        all = indices(space, sizes)?;
    }
    for index in all.ok_or_else(|| no_length(name))? {
        let own = sizes
            .as_ref()
            .map(|(function, sizes)| Free::Sized(**function, sizes.item(index)));
        vary(space, &several.item(index), own.as_ref().unwrap_or(free))?;
    }
    Ok(())
}
