//! Finds the numbers that names stand for, and every place where the model reads them.

use super::{
    Holder, Parameters, Slot, Source,
    numbers::{Link, Number, Target, numbers},
};
use crate::{
    calibrate::{
        CalibrateError, Measurements, Options,
        sources::{family, mentions},
        unknown::{Role, Unknown},
    },
    description,
    suggest::{advice, are_alike},
};
use itertools::Itertools;

/// Each step of the search evaluates the rows once for each.
const MAX_PARAMETERS: usize = 50;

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
