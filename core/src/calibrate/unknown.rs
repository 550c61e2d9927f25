//! A number to fit, and how the source can hold it.

use crate::{
    Amount, Model, Value,
    description::{Level, LevelId, Site, Type},
};
use std::sync::Arc;

/// A line from 1, and a column in characters from 0.
pub(super) type Position = (u32, u32);

/// A stretch of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Extent {
    pub file: Arc<str>,
    pub start: Position,
    pub end: Position,
}

impl Extent {
    pub fn new(file: &str, site: &Site) -> Self {
        Self {
            file: file.into(),
            start: site.start,
            end: site.end,
        }
    }

    pub fn of(model: &Model, site: &Site) -> Self {
        Self::new(&model.file, site)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Unknown {
    /// No other has it.
    pub name: String,
    /// Where it is written. A parameter may have no such place.
    pub extent: Option<Extent>,
    /// The source text there.
    pub text: String,
    /// The constant that it is, or is a part of, such as `COSTS[1].entry`.
    pub constant: Option<String>,
    pub old: f64,
    pub notation: Notation,
    pub role: Role,
    /// The sites that use it.
    pub sites: Vec<(Model, LevelId)>,
}

/// What kind of number an unknown is in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    /// With the most that its type holds.
    Integer(u64),
    Float,
    /// An integer term that may be rewritten as a float, with the text that the number multiplies.
    Convertible(Option<String>),
}

impl Notation {
    /// A value as a number, if it is one that can be fitted.
    pub fn of(value: &Value, ty: &Type) -> Option<(f64, Self)> {
        match (value, ty) {
            (&Value::Number(number), &Type::Number { max, .. }) => {
                Some((number as f64, Self::Integer(max)))
            }
            (&Value::Float(float), Type::Float) => Some((float, Self::Float)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A whole term of a site, as in `cost!(3 + ENTRY)`.
    Term,
    /// A coefficient, one of several alternatives, or a parameter.
    Part,
    /// A factor that the source does not have yet.
    Factor,
    /// The same on integers in a sum with a closed form, which a fraction would break.
    WholeFactor,
    /// A factor on a named cost that is also used as a value. It cannot change.
    Shared,
}

impl Role {
    pub fn is_factor(self) -> bool {
        matches!(self, Self::Factor | Self::WholeFactor | Self::Shared)
    }
}

/// The value that an unknown gets.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rewrite {
    Number(f64),
    /// Multiplies integers by a numerator, and divides by a denominator.
    Scale(u64, u64),
}

impl Rewrite {
    pub fn value(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Scale(numerator, denominator) => numerator as f64 / denominator as f64,
        }
    }
}

impl Unknown {
    pub fn new(extent: Option<Extent>, text: &str, old: f64, notation: Notation) -> Self {
        Self {
            name: String::new(),
            extent,
            text: text.to_owned(),
            constant: None,
            old,
            notation,
            role: Role::Term,
            sites: Vec::new(),
        }
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.notation, Notation::Integer(_))
    }

    /// One of its values, as its kind of number.
    pub fn amount(&self, value: f64) -> Amount {
        match self.is_whole() {
            true => Amount::Whole(value as u64),
            false => Amount::Fraction(value),
        }
    }

    /// Notes that it must fit a type with this greatest value.
    pub fn narrow(&mut self, max: u64) {
        if let Notation::Integer(own) = &mut self.notation {
            *own = max.min(*own);
        }
    }

    /// Searches between a value that passes a test and one that fails it, for the last that passes.
    pub fn bisect(
        &self,
        [mut passing, mut failing]: [f64; 2],
        mut passes: impl FnMut(f64) -> bool,
    ) -> f64 {
        for _ in 0..u64::BITS {
            let middle = match passing.midpoint(failing) {
                middle if self.is_whole() => middle.round(),
                middle => shortest_near(middle, middle.abs() * 1e-3),
            };
            if middle == passing || middle == failing {
                break;
            }
            *(if passes(middle) {
                &mut passing
            } else {
                &mut failing
            }) = middle;
        }
        passing
    }

    /// Its sites, each with its model.
    pub fn levels(&self) -> impl Iterator<Item = (&Model, &Level)> {
        self.sites
            .iter()
            .map(|(model, id)| (model, &model.levels[id.index()]))
    }

    /// Its file and line.
    pub fn place(&self) -> Option<(&str, u32)> {
        self.extent
            .as_ref()
            .map(|extent| (&*extent.file, extent.start.0))
    }
}

/// The values that the source has.
pub(super) fn old_values(unknowns: &[Unknown]) -> Vec<f64> {
    unknowns.iter().map(|unknown| unknown.old).collect()
}

/// The number with the fewest digits that is this close to a value.
pub(super) fn shortest_near(value: f64, tolerance: f64) -> f64 {
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    let mut candidates = [0.0].into_iter().chain(rounded);
    candidates
        .find(|near| (near - value).abs() <= tolerance)
        .unwrap_or(value)
}
