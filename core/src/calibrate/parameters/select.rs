//! Finds the numbers that names stand for, and every place where the model reads them.
//!
//! A number in an input or a constant may come from a constant: `chip=BIG` gives `chip.cores` from
//! `BIG.cores`, which may be `SMALL.cores` through `..SMALL`, which may be `CORES`. Any *link* of that
//! chain can be fitted, and all numbers whose chains have the link then move together.

use super::{Holder, Parameters, Slot, Source};
use crate::{
    Model, Value,
    calibrate::{
        CalibrateError, Measurements, Options,
        sources::{Origin, family, mentions, parts},
        unknown::{Extent, Notation, Role, Unknown},
    },
    description::{self, ConstantId, Type},
    interpret::Arguments,
    load::{Constant, Written},
    suggest::{advice, are_alike},
};
use itertools::Itertools;

/// Each step of the search evaluates the rows once for each.
const MAX_PARAMETERS: usize = 50;

/// A number that the model reads.
struct Number<'s> {
    holder: Holder,
    part: Vec<usize>,
    /// As the model calls it.
    name: String,
    value: f64,
    notation: Notation,
    chain: Vec<Link<'s>>,
}

/// A number in a constant.
#[derive(Clone)]
struct Link<'s> {
    constant: &'s Constant,
    part: Vec<usize>,
    /// Where it is written, or what it is a part of.
    written: &'s Written,
}

/// What a name has picked. Constants with no known definition go by their name and value.
#[derive(Clone, PartialEq)]
enum Target {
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

    fn name(&self) -> String {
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

    fn target(&self) -> Target {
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
    fn place(&self) -> Option<(Extent, String, Option<String>)> {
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
    fn names(&self) -> impl Iterator<Item = (String, usize)> {
        [(self.name.clone(), 0)]
            .into_iter()
            .chain(self.chain.iter().map(Link::name).zip(0..))
    }

    /// What fitting it changes: the first link from this one on that has a place of its own.
    fn link(&self, first: usize) -> Option<&Link<'_>> {
        self.chain
            .iter()
            .skip(first)
            .find_or_last(|link| link.place().is_some())
    }

    /// Why fitting it would change another chip than the one that it is named in, if it would.
    fn inherited(&self, first: usize) -> Option<String> {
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

    fn target(&self, first: usize) -> Target {
        self.link(first)
            .map_or_else(|| self.own_target(), Link::target)
    }

    fn follows(&self, target: &Target) -> bool {
        self.chain.iter().any(|link| link.target() == *target)
            || self.chain.is_empty() && self.own_target() == *target
    }

    /// How it is computed, and which part of the result it is.
    fn formula(&self) -> Option<(&Model, &[usize])> {
        let last = self.chain.last()?;
        Some((last.written.helper.as_ref()?, last.rest()))
    }
}

impl Parameters {
    pub fn select(measurements: &Measurements, options: &Options) -> Result<Self, CalibrateError> {
        if measurements.is_empty() {
            return Err(CalibrateError::NoRows("there are no rows".to_owned()));
        }
        let (model, numbers) = (measurements.model(), numbers(measurements, options));
        let mut parameters = Self {
            model: model.clone(),
            unknowns: Vec::new(),
            new_fields: Vec::new(),
            slots: Vec::new(),
        };
        let mut targets = Vec::new();
        for wanted in options.fit.iter().map(|name| name.trim()).unique() {
            let refuse = |problem| CalibrateError::Fit {
                name: wanted.to_owned(),
                problem,
            };
            for (name, number, first) in find(&numbers, wanted).map_err(refuse)? {
                let (target, link) = (number.target(first), number.link(first));
                if let Some(other) = targets.iter().position(|known| *known == target) {
                    return Err(refuse(format!(
                        "it is the same as `{}`",
                        parameters.unknowns[other].name
                    )));
                }
                if let Some(problem) = number.inherited(first) {
                    return Err(refuse(problem));
                }
                let followers = numbers.iter().filter(|number| number.follows(&target));
                check(followers, link, measurements).map_err(refuse)?;
                let (extent, text, field) = link
                    .and_then(Link::place)
                    .map_or((None, String::new(), None), |(a, b, c)| (Some(a), b, c));
                let constant = link
                    .map(Link::name)
                    .or(matches!(target, Target::Constant(..)).then(|| number.name.clone()));
                parameters.unknowns.push(Unknown {
                    name,
                    constant,
                    role: Role::Part,
                    ..Unknown::new(extent, &text, number.value, number.notation.clone())
                });
                parameters.new_fields.push(field);
                targets.push(target);
            }
        }
        if targets.len() > MAX_PARAMETERS {
            return Err(CalibrateError::TooMany {
                model: model.name.clone(),
                what: "parameters to fit",
                limit: MAX_PARAMETERS,
            });
        }
        for number in &numbers {
            // The nearest link decides, as a new value there cuts off the rest.
            let nearest = number
                .chain
                .iter()
                .find_map(|link| targets.iter().position(|target| *target == link.target()));
            let fitted =
                nearest.or_else(|| targets.iter().position(|target| number.follows(target)));
            let computed = || {
                number
                    .formula()
                    .map(|(formula, part)| Source::Formula(formula.clone(), part.to_vec()))
            };
            parameters
                .slots
                .extend(
                    fitted
                        .map(Source::Unknown)
                        .or_else(computed)
                        .map(|source| Slot {
                            holder: number.holder.clone(),
                            part: number.part.clone(),
                            source,
                        }),
                );
        }
        Ok(parameters)
    }
}

/// Why a number cannot be fitted, given those that would move with it.
fn check<'a>(
    followers: impl Iterator<Item = &'a Number<'a>>,
    link: Option<&Link>,
    measurements: &Measurements,
) -> Result<(), String> {
    let opaque = family(measurements.model())
        .into_iter()
        .filter(|it| it.role == description::Role::Opaque)
        .collect_vec();
    for number in followers {
        let name = link.map_or(&number.name, |link| &link.constant.path);
        let word = name
            .rsplit("::")
            .next()
            .and_then(|last| last.split(['.', '[']).next())
            .unwrap_or_default();
        match number.holder {
            Holder::Input(input) if measurements.varies(input) => {
                return Err(format!(
                    "the rows give `{}` values of their own, and a fit finds one for all",
                    number.name
                ));
            }
            Holder::Input(_) if link.is_none() => {}
            _ if let Some(user) = opaque
                .iter()
                .find(|it| mentions(&it.source, word).next().is_some()) =>
            {
                return Err(format!(
                    "the opaque function `{}` uses it too: make that a `#[helper]`",
                    user.name
                ));
            }
            Holder::Input(_) | Holder::Constant(..) => {}
        }
    }
    Ok(())
}

/// What a name stands for: one number, or each item of a list. Each comes with the name to report,
/// and with its link.
fn find<'n, 's>(
    numbers: &'n [Number<'s>],
    wanted: &str,
) -> Result<Vec<(String, &'n Number<'s>, usize)>, String> {
    let named = numbers
        .iter()
        .flat_map(|number| number.names().map(move |(name, link)| (name, number, link)))
        .collect_vec();
    let ends_so = |own: &str, end: &str| {
        own.strip_suffix(end)
            .is_some_and(|start| start.ends_with(['.', ':']))
    };
    let tests: [&dyn Fn(&str) -> bool; 4] = [
        &|own| own == wanted,
        &|own| ends_so(own, wanted),
        &|own| are_alike(own, wanted),
        &|own| ends_so(&own.to_lowercase(), &wanted.to_lowercase()),
    ];
    for test in tests {
        let mut found = named.iter().filter(|(name, ..)| test(name)).collect_vec();
        // A field's name fits each link of its chain.
        found.dedup_by(|(_, later, _), (_, first, _)| std::ptr::eq(*later, *first));
        if let Some(&&(_, number, link)) = found.first() {
            let target = number.target(link);
            return match found
                .iter()
                .all(|(_, other, link)| other.target(*link) == target)
            {
                true => Ok(vec![(wanted.to_owned(), number, link)]),
                false => Err(format!(
                    "it could be any of `{}`",
                    found.iter().map(|(name, ..)| name).unique().format("`, `")
                )),
            };
        }
        let items = named.iter().filter(|(name, ..)| {
            name.rsplit_once('[')
                .is_some_and(|(list, index)| index.ends_with(']') && test(list))
        });
        let items =
            items
                .unique_by(|(name, ..)| name.rsplit('[').next())
                .map(|(name, number, link)| {
                    (
                        format!("{wanted}[{}", name.rsplit('[').next().unwrap_or_default()),
                        *number,
                        *link,
                    )
                });
        if let items @ [_, ..] = &items.collect_vec()[..] {
            return Ok(items.to_vec());
        }
    }
    let known = named
        .iter()
        .filter(|(.., link)| *link == 0)
        .filter_map(|(_, number, _)| {
            if wanted.contains('.') {
                Some(&*number.name)
            } else {
                number.name.rsplit('.').next()
            }
        })
        .unique();
    Err(format!(
        "no number that the model uses has that name: {}",
        advice(wanted, known)
    ))
}

/// The numbers in the first row's inputs, in the constants that the model uses, and in those that
/// these are computed from.
fn numbers<'s>(measurements: &Measurements, options: &'s Options) -> Vec<Number<'s>> {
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
