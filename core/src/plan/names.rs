//! Finds what a name such as `rows`, `split.px` or `tiles[3].m` stands for.

use super::PlanError;
use crate::{
    Model, Value,
    description::Type,
    interpret::{InterpretError, text},
    suggest::{advice, are_alike},
};
use itertools::Itertools;
use smallvec::SmallVec;

/// The most items of a list that names may reach.
pub(super) const MAX_ITEMS: usize = 100_000;

/// A variant's name as files spell it.
pub(super) fn snake_case(name: &str) -> String {
    let parts = name
        .char_indices()
        .map(|(at, letter)| match at > 0 && letter.is_uppercase() {
            true => format!("_{letter}"),
            false => letter.to_string(),
        });
    String::from_iter(parts).to_lowercase()
}

/// The way to a part: the number of a parameter, and then of each field or item in turn.
pub(super) type Path = SmallVec<[usize; 4]>;

/// Parameters or fields, each with its name and type.
pub(super) trait Members<'a>: Iterator<Item = (&'a str, &'a Type)> + Clone {}

impl<'a, T: Iterator<Item = (&'a str, &'a Type)> + Clone> Members<'a> for T {}

pub(super) fn parameters<'a>(model: &'a Model) -> impl Members<'a> {
    model.parameters.iter().map(|it| (&*it.name, &it.ty))
}

/// The fields of a struct. Other types have none.
pub(super) fn fields<'a>(ty: &'a Type) -> impl Members<'a> {
    let fields = match ty {
        Type::Record { fields, .. } => &fields[..],
        _ => &[],
    };
    fields.iter().map(|it| (&*it.name, &*it.ty))
}

/// The type of a field or an item.
pub(super) fn part(ty: &Type, position: usize) -> &Type {
    match ty {
        Type::Record { fields, .. } => &fields[position].ty,
        Type::List { item, .. } => item,
        Type::Tuple(types) => &types[position],
        Type::Number { .. }
        | Type::Bool
        | Type::Float
        | Type::Float32
        | Type::Text
        | Type::Enum { .. } => ty,
    }
}

/// Follows a whole name down from some members.
fn follow<'a>(members: impl Members<'a>, name: &str, path: &mut Path) -> Option<&'a Type> {
    let (first, mut rest) = name.split_at(
        name.bytes()
            .position(|it| matches!(it, b'.' | b'['))
            .unwrap_or(name.len()),
    );
    let exact = members.clone().enumerate().find(|(_, it)| it.0 == first);
    let (position, (_, mut ty)) =
        exact.or_else(|| members.enumerate().find(|(_, it)| are_alike(it.0, first)))?;
    path.push(position);
    while !rest.is_empty() {
        let (index, len);
        ((index, rest), len) = match (ty, rest.strip_prefix('.')) {
            (Type::Record { .. }, Some(field)) => return follow(fields(ty), field, path),
            (Type::Tuple(types), Some(part)) => (
                part.split_at(part.find(['.', '[']).unwrap_or(part.len())),
                types.len(),
            ),
            (Type::List { len, .. }, None) => (
                rest.strip_prefix('[')?.split_once(']')?,
                len.unwrap_or(MAX_ITEMS),
            ),
            _ => return None,
        };
        let index = index.trim().parse().ok().filter(|&it| it < len)?;
        path.push(index);
        ty = part(ty, index);
    }
    Some(ty)
}

/// Visits each struct among some members, and inside them.
fn each_struct<'a>(
    members: impl Members<'a>,
    path: &mut Path,
    visit: &mut dyn FnMut(&Path, &'a Type),
) {
    for (position, (_, ty)) in members
        .enumerate()
        .filter(|it| matches!(it.1.1, Type::Record { .. }))
    {
        path.push(position);
        visit(path, ty);
        each_struct(fields(ty), path, visit);
        path.pop();
    }
}

/// The full name of what a path leads to.
pub(super) fn full<'a>(mut members: impl Members<'a>, path: &[usize]) -> String {
    let (name, mut ty) = members.nth(path[0]).expect("a path starts at a member");
    let mut name = name.to_owned();
    for &position in &path[1..] {
        name += &match (ty, fields(ty).nth(position)) {
            (_, Some((field, _))) => format!(".{field}"),
            (Type::List { .. }, _) => format!("[{position}]"),
            _ => format!(".{position}"),
        };
        ty = part(ty, position);
    }
    name
}

/// The docs of the last field on a path, or else of the type that it leads to.
pub(super) fn docs<'a>(mut members: impl Members<'a>, path: &[usize]) -> &'a str {
    let (_, mut ty) = members.nth(path[0]).expect("a path starts at a member");
    let mut docs = "";
    for &position in &path[1..] {
        if let Type::Record { fields, .. } = ty {
            docs = &fields[position].docs;
        }
        ty = part(ty, position);
    }
    match ty {
        Type::Enum { docs: own, .. } if docs.is_empty() => own,
        _ => docs,
    }
}

/// What a name stands for, if anything. The structs around a field may be left out, if only one
/// field then has the name.
pub(super) fn locate<'a>(
    members: impl Members<'a>,
    name: &str,
) -> Result<Option<(Path, &'a Type)>, PlanError> {
    let mut path = Path::new();
    if let Some(ty) = follow(members.clone(), name, &mut path) {
        return Ok(Some((path, ty)));
    }
    let mut found = SmallVec::<[_; 1]>::new();
    each_struct(members.clone(), &mut Path::new(), &mut |outer, ty| {
        let mut path = outer.clone();
        found.extend(follow(fields(ty), name, &mut path).map(|ty| (path, ty)));
    });
    if found.len() > 1 {
        let names = found
            .iter()
            .map(|it| format!("`{}`", full(members.clone(), &it.0)));
        let (name, candidates) = (name.to_owned(), names.format(", ").to_string());
        return Err(InterpretError::Ambiguous { name, candidates }.into());
    }
    Ok(found.pop())
}

/// Some values as they would be typed.
pub(super) fn describe(named: impl IntoIterator<Item = (impl std::fmt::Display, Value)>) -> String {
    let words = named
        .into_iter()
        .map(|(name, value)| format!("{name}={}", value.to_string().replace(", ", ",")));
    words.format(" ").to_string()
}

/// The error for a name that no model has, with advice from this one.
pub(super) fn unknown(model: &Model, name: &str) -> PlanError {
    let members = parameters(model);
    if let Some((list, rest)) = name.split_once('[')
        && let Ok(Some((_, ty))) = locate(members.clone(), list)
    {
        let item = part(ty, 0);
        return PlanError::invalid(
            name,
            match (ty, rest.split_once("].")) {
                (Type::List { .. }, Some((_, field)))
                    if follow(fields(item), field, &mut Path::new()).is_none() =>
                {
                    format!(
                        "a `{item}` has no field `{field}`: {}",
                        advice(field, fields(item).map(|it| it.0))
                    )
                }
                (Type::List { len: None, .. }, _) => {
                    format!("an index is a number below {MAX_ITEMS}")
                }
                _ => format!("a `{ty}` has no such item"),
            },
        );
    }
    let mut known = members.clone().map(|it| it.0.to_owned()).collect_vec();
    each_struct(members.clone(), &mut Path::new(), &mut |outer, ty| {
        known.extend(fields(ty).map(|(field, _)| match name.contains('.') {
            true => format!("{}.{field}", full(members.clone(), outer)),
            false => field.to_owned(),
        }));
    });
    let (model, advice) = (model.name.clone(), advice(name, known.iter().unique()));
    InterpretError::Unknown {
        model,
        name: name.to_owned(),
        advice,
    }
    .into()
}

/// A name that stands for several items of a list, as `tiles[*].m` or `tiles[0..4].m` does.
pub(super) struct Several<'a> {
    pub list: &'a str,
    /// Nothing for all of them.
    pub items: Option<std::ops::RangeInclusive<u64>>,
    rest: &'a str,
}

impl<'a> Several<'a> {
    pub fn of(name: &'a str) -> Result<Option<Self>, PlanError> {
        for (open, _) in name.match_indices('[') {
            let Some((inside, rest)) = name[open + 1..].split_once(']') else {
                break;
            };
            let items = match (inside.trim(), inside.split_once("..")) {
                ("*" | ".." | "", _) => None,
                (_, Some((first, end))) => Some(
                    text::range(first, end)
                        .map_err(|it| PlanError::invalid(name, it))?
                        .0,
                ),
                _ => continue,
            };
            let list = &name[..open];
            return Ok(Some(Self { list, items, rest }));
        }
        Ok(None)
    }

    /// The name for one item.
    pub fn item(&self, index: u64) -> String {
        format!("{}[{index}]{}", self.list, self.rest)
    }

    /// A name with the first item in place of each run of them.
    pub fn first(name: &str) -> Result<String, PlanError> {
        Several::of(name)?.map_or_else(|| Ok(name.to_owned()), |it| Several::first(&it.item(0)))
    }
}
