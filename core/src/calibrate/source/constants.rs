//! Finds where the numbers of a constant are written.

use super::{
    Extent, Sources,
    mentions::{Mention, Mentions, Origin, is_sign},
};
use crate::{
    Model, Value,
    calibrate::unknown::{Notation, Unknown},
    description::{ConstantId, Op, Type},
};
use itertools::Itertools;
use proc_macro2::{Delimiter, TokenTree};

/// A constant's value, as it is written.
#[derive(Debug)]
pub enum Layout {
    Number(Literal),
    /// A list, a tuple or a struct.
    Parts(Vec<Layout>),
    /// Anything that is computed.
    Other,
}

/// A number in a constant's definition.
#[derive(Debug)]
pub struct Literal {
    pub extent: Extent,
    /// Such as `COSTS[1].entry`.
    name: String,
    value: f64,
    notation: Notation,
}

impl From<&Literal> for Unknown {
    fn from(it: &Literal) -> Self {
        Self {
            constant: Some(it.name.clone()),
            ..Self::new(
                Some(it.extent.clone()),
                &it.value.to_string(),
                it.value,
                it.notation.clone(),
            )
        }
    }
}

impl Layout {
    fn has_numbers(&self) -> bool {
        match self {
            Self::Number(_) => true,
            Self::Parts(parts) => parts.iter().any(|part| part.has_numbers()),
            Self::Other => false,
        }
    }
}

impl Sources {
    /// How a constant is written. It is [`Layout::Other`] if code outside a family of models uses
    /// it as more than a cost.
    pub(in crate::calibrate) fn cost_layout(
        &self,
        family: &[Model],
        model: &Model,
        constant: ConstantId,
    ) -> Layout {
        let named = &model.constants[constant.index()];
        let name = named.name.rsplit("::").next().unwrap_or_default();
        let marks = model.cost.walk().filter_map(|node| match node.op {
            Op::Written(place) if node.args[0].op == Op::Constant(constant) => {
                Some(Extent::of(model, &model.places[place.index()]))
            }
            _ => None,
        });
        let marks = marks.collect_vec();
        let Mentions { definitions, uses } = &self.search(family, name);
        let own = uses.iter().find(|mention| marks.contains(&mention.extent));
        let candidates = (0..definitions.len())
            .filter(|&at| own.is_some_and(|own| own.definition.is_none_or(|own| own == at)));
        let layouts = candidates.map(|at| {
            (
                at,
                definitions[at]
                    .0
                    .layout(&definitions[at].1, name, &named.value, &named.ty),
            )
        });
        let Ok((at, layout)) = layouts
            .filter(|(_, layout)| layout.has_numbers())
            .exactly_one()
        else {
            return Layout::Other;
        };
        let is_seen = |mention: &Mention| {
            let holds = |model: &Model| {
                let lines =
                    model.source_line..model.source_line + model.source.lines().count() as u32;
                *mention.extent.file == *model.file && lines.contains(&mention.extent.start.0)
            };
            mention.in_cost || family.iter().any(holds)
        };
        let mut rivals = uses
            .iter()
            .filter(|mention| mention.definition.is_none_or(|own| own == at));
        if rivals.all(is_seen) {
            layout
        } else {
            Layout::Other
        }
    }

    fn search(&self, family: &[Model], name: &str) -> Mentions {
        let mut mentions = Mentions::default();
        for (file, text) in &self.files {
            mentions.read(
                name,
                Origin {
                    file: file.clone(),
                    first_line: 1,
                },
                text,
            );
        }
        for model in family
            .iter()
            .filter(|model| self.get(&model.file).is_none())
        {
            mentions.read(
                name,
                Origin {
                    file: model.file.as_str().into(),
                    first_line: model.source_line,
                },
                &model.source,
            );
        }
        mentions
    }
}

impl Origin {
    /// Reads tokens beside the value that the compiler gave them, and trusts only what agrees.
    fn layout(&self, tokens: &[TokenTree], name: &str, value: &Value, ty: &Type) -> Layout {
        match (tokens, ty) {
            ([first, rest @ ..], _) if is_sign(first, '&') => self.layout(rest, name, value, ty),
            ([token @ TokenTree::Literal(literal)], Type::Number { .. } | Type::Float) => {
                let notation = if let &Type::Number { max, .. } = ty {
                    Notation::Integer(max)
                } else {
                    Notation::Float
                };
                match super::patch::literal(&literal.to_string()) {
                    Some((number, _))
                        if value.float().or(value.number().map(|it| it as f64)) == Some(number) =>
                    {
                        Layout::Number(Literal {
                            extent: self.extent(token),
                            name: name.to_owned(),
                            value: number,
                            notation,
                        })
                    }
                    _ => Layout::Other,
                }
            }
            ([TokenTree::Group(group)], Type::List { .. } | Type::Tuple(_))
            | ([.., TokenTree::Group(group)], Type::Record { .. }) => {
                let inside = group.stream().into_iter().collect_vec();
                self.parts(&inside, group.delimiter(), name, value, ty)
                    .map_or(Layout::Other, Layout::Parts)
            }
            _ => Layout::Other,
        }
    }

    /// A struct may be built by a call that takes its fields in order.
    fn parts(
        &self,
        inside: &[TokenTree],
        delimiter: Delimiter,
        whole: &str,
        value: &Value,
        ty: &Type,
    ) -> Option<Vec<Layout>> {
        let items = inside
            .split(|token| is_sign(token, ','))
            .filter(|item| !item.is_empty())
            .collect_vec();
        let repeated = inside
            .iter()
            .position(|token| is_sign(token, ';'))
            .map(|end| &inside[..end]);
        let in_order = |at: usize| (items.len() == value.parts().len()).then(|| items[at]);
        let parts = value.parts().iter().enumerate().map(|(at, part)| {
            let (name, tokens, ty) = match (ty, delimiter) {
                (Type::List { item, .. }, Delimiter::Bracket) => (
                    format!("{whole}[{at}]"),
                    repeated.or_else(|| in_order(at))?,
                    item,
                ),
                (Type::Tuple(types), Delimiter::Parenthesis) => {
                    (format!("{whole}.{at}"), in_order(at)?, &types[at])
                }
                (Type::Record { fields, .. }, Delimiter::Parenthesis) => (
                    format!("{whole}.{}", fields[at].name),
                    in_order(at)?,
                    &fields[at].ty,
                ),
                (Type::Record { fields, .. }, Delimiter::Brace) => {
                    let (name, ty) = (&*fields[at].name, &fields[at].ty);
                    let given = items.iter().find_map(|item| match item {
                        [TokenTree::Ident(own), colon, value @ ..]
                            if own == name && is_sign(colon, ':') =>
                        {
                            Some(value)
                        }
                        _ => None,
                    });
                    (format!("{whole}.{name}"), given.unwrap_or_default(), ty)
                }
                _ => return None,
            };
            Some(self.layout(tokens, &name, part, ty))
        });
        parts.collect()
    }
}
