//! Lists the numbers that a model reads, and where each is defined.
//!
//! A number in an input or a constant may come from a constant: `chip=BIG` gives `chip.cores` from
//! `BIG.cores`, which may be `SMALL.cores` through `..SMALL`, which may be `CORES`. Any *link* of that
//! chain can be fitted, and all numbers whose chains have the link then move together.

use super::Holder;
use crate::{
    Model, Value,
    calibrate::{
        Measurements, Options,
        sources::{Origin, family, parts},
        unknown::{Extent, Notation},
    },
    description::{ConstantId, Type},
    interpret::Arguments,
    load::{Constant, Written},
    suggest::are_alike,
};
use itertools::Itertools;

/// A number that the model reads.
pub struct Number<'s> {
    pub holder: Holder,
    pub part: Vec<usize>,
    /// As the model calls it.
    pub name: String,
    pub value: f64,
    pub notation: Notation,
    pub chain: Vec<Link<'s>>,
}

/// A number in a constant.
#[derive(Clone)]
pub struct Link<'s> {
    pub constant: &'s Constant,
    part: Vec<usize>,
    /// Where it is written, or what it is a part of.
    written: &'s Written,
}

/// What a name has picked. Constants with no known definition go by their name and value.
#[derive(Clone, PartialEq)]
pub enum Target {
    Link(*const Constant, Vec<usize>),
    Input(usize, Vec<usize>),
    Constant(String, f64),
}

/// A number inside a value, with its name and the positions that lead to it.
type Leaf = (String, Vec<usize>, f64, Notation);

fn leaves(name: &str, value: &Value, ty: &Type) -> Vec<Leaf> {
    if let Some((number, notation)) = Notation::of(value, ty) {
        return vec![(name.to_owned(), Vec::new(), number, notation)];
    }
    let inner = parts(name, value, ty)
        .enumerate()
        .flat_map(|(at, (name, value, ty))| {
            leaves(&name, value, ty)
                .into_iter()
                .update(move |(_, part, ..)| part.insert(0, at))
        });
    inner.collect()
}

/// The value that a fit starts from if it is given none.
pub fn first_guess(ty: &Type) -> Option<Value> {
    let whole = matches!(ty, Type::Number { .. }).then_some(Value::Number(1));
    whole.or((*ty == Type::Float).then_some(Value::Float(1.0)))
}

impl<'s> Link<'s> {
    fn chain(origin: Option<Origin<'s>>, part: &[usize]) -> Vec<Self> {
        let Some(Origin { library, constant }) = origin else {
            return Vec::new();
        };
        let link = |constant: &'s Constant, part: &[usize]| {
            Some(Self {
                constant,
                part: part.to_vec(),
                written: constant.place(part)?,
            })
        };
        std::iter::successors(link(constant, part), |last| {
            link(library.named(last.written)?, last.rest())
        })
        .collect()
    }

    /// The positions that lead to it from what is written.
    fn rest(&self) -> &[usize] {
        &self.part[self.written.part.len()..]
    }

    pub fn name(&self) -> String {
        let Constant {
            path, value, ty, ..
        } = self.constant;
        let whole = (path.clone(), value, ty);
        let step = |(name, value, ty): (String, &'s Value, &'s Type), &at: &usize| {
            parts(&name, value, ty)
                .nth(at)
                .expect("a link is a part of its constant")
        };
        self.part.iter().fold(whole, step).0
    }

    pub fn target(&self) -> Target {
        Target::Link(self.constant, self.part.clone())
    }

    /// Whether what is written is the `..BASE` of a struct literal.
    fn is_from_base(&self) -> bool {
        let part = &self.written.part;
        let mut all = self.constant.written.iter();
        all.any(|it| it.part.len() > part.len() && it.part.starts_with(part))
    }

    /// The text to replace with its value, and the name of its field if that text is the `..` of a
    /// struct literal that does not list it.
    pub fn place(&self) -> Option<(Extent, String, Option<String>)> {
        let (site, file) = (&self.written.site, &self.constant.file);
        match self.rest() {
            [] => Some((Extent::new(file, site), site.text.clone(), None)),
            [_] if self.is_from_base() => {
                let dots = Extent {
                    start: (site.start.0, site.start.1.checked_sub(2)?),
                    end: site.start,
                    ..Extent::new(file, site)
                };
                Some((
                    dots,
                    "..".to_owned(),
                    self.name().rsplit('.').next().map(str::to_owned),
                ))
            }
            _ => None,
        }
    }
}

impl Number<'_> {
    /// Its names, each with the link of its chain that it stands for.
    pub fn names(&self) -> impl Iterator<Item = (String, usize)> {
        [(self.name.clone(), 0)]
            .into_iter()
            .chain(self.chain.iter().map(Link::name).zip(0..))
    }

    /// What fitting it changes: the first link from this one on that has a place of its own.
    pub fn link(&self, first: usize) -> Option<&Link<'_>> {
        self.chain
            .iter()
            .skip(first)
            .find_or_last(|link| link.place().is_some())
    }

    /// Why fitting it would change another chip than the one that it is named in, if it would.
    pub fn inherited(&self, first: usize) -> Option<String> {
        let [own, base, ..] = self.chain.get(first..)? else {
            return None;
        };
        (own.is_from_base() && own.place().is_none()).then(|| {
            let (own, base) = (&own.constant.path, base.name());
            format!("`{own}` takes it from `{base}`: fit that to change both, or write it out in `{own}`")
        })
    }

    fn own_target(&self) -> Target {
        match &self.holder {
            Holder::Input(input) => Target::Input(*input, self.part.clone()),
            Holder::Constant(..) => Target::Constant(
                self.name.rsplit("::").next().unwrap_or_default().to_owned(),
                self.value,
            ),
        }
    }

    pub fn target(&self, first: usize) -> Target {
        self.link(first)
            .map_or_else(|| self.own_target(), Link::target)
    }

    pub fn follows(&self, target: &Target) -> bool {
        self.chain.iter().any(|link| link.target() == *target)
            || self.chain.is_empty() && self.own_target() == *target
    }

    /// How it is computed, and which part of the result it is.
    pub fn formula(&self) -> Option<(&Model, &[usize])> {
        let last = self.chain.last()?;
        Some((last.written.helper.as_ref()?, last.rest()))
    }
}

/// The numbers in the first row's inputs, in the constants that the model uses, and in those that
/// these are computed from.
pub fn numbers<'s>(measurements: &Measurements, options: &'s Options) -> Vec<Number<'s>> {
    let (arguments, mut numbers) = (measurements.arguments(0), Vec::new());
    let presets = presets(&arguments, options);
    for (at, input) in arguments.inputs().iter().enumerate() {
        for (name, part, value, notation) in input
            .value
            .iter()
            .flat_map(|value| leaves(&input.name, value, &input.ty))
        {
            // A field that was given a value of its own no longer comes from the constant.
            let preset = presets
                .iter()
                .find(|(_, leaf)| leaf.0 == name && leaf.2 == value && !measurements.varies(at));
            let chain = preset.map_or(Vec::new(), |(origin, leaf)| {
                Link::chain(Some(*origin), &leaf.1)
            });
            numbers.push(Number {
                holder: Holder::Input(at),
                part,
                name,
                value,
                notation,
                chain,
            });
        }
    }
    let (mut functions, mut read, mut followed) = (family(measurements.model()), 0, 0);
    loop {
        let formulas = numbers[followed..]
            .iter()
            .filter_map(Number::formula)
            .map(|(formula, _)| formula)
            .dedup();
        let more = formulas
            .flat_map(family)
            .unique()
            .filter(|it| !functions.contains(it))
            .collect_vec();
        functions.extend(more);
        followed = numbers.len();
        let Some(function) = functions.get(read) else {
            return numbers;
        };
        for (id, constant) in (0..).map(ConstantId).zip(&function.constants) {
            let origin = options.sources.origin(function, id);
            for (name, part, value, notation) in
                leaves(&constant.name, &constant.value, &constant.ty)
            {
                let (holder, chain) = (
                    Holder::Constant(function.clone(), id),
                    Link::chain(origin, &part),
                );
                numbers.push(Number {
                    holder,
                    part,
                    name,
                    value,
                    notation,
                    chain,
                });
            }
        }
        read += 1;
    }
}

/// The numbers of each constant that a struct was given as, by the names that they have as inputs.
/// That is the constant that the options name, or else the only one with the struct's value.
fn presets<'s>(arguments: &Arguments, options: &'s Options) -> Vec<(Origin<'s>, Leaf)> {
    let (model, values) = (arguments.model(), arguments.values().unwrap_or_default());
    let structs = model
        .parameters
        .iter()
        .zip(values)
        .filter(|(parameter, _)| matches!(parameter.ty, Type::Record { .. }));
    let found = structs.filter_map(|(parameter, value)| {
        let alike = || {
            options
                .sources
                .constants()
                .filter(|it| it.constant.ty == parameter.ty)
        };
        let given = options
            .presets
            .iter()
            .rev()
            .find(|(name, _)| are_alike(name, &parameter.name));
        let is_named = |it: &Origin, name: &str| {
            format!("::{}", it.constant.path)
                .to_lowercase()
                .ends_with(&format!("::{name}").to_lowercase())
        };
        let named = given.and_then(|(_, name)| {
            alike()
                .filter(|it| is_named(it, name))
                .min_by_key(|it| it.constant.path.len())
        });
        let origin = named.or_else(|| {
            alike()
                .filter(|it| it.constant.value == value)
                .exactly_one()
                .ok()
        })?;
        let leaves = leaves(&parameter.name, &origin.constant.value, &parameter.ty);
        Some(leaves.into_iter().map(move |leaf| (origin, leaf)))
    });
    found.flatten().collect()
}
