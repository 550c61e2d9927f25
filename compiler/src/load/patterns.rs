//! Checks that patterns fit a type and cover it. The last arm of a `match` has no test, so a value that
//! no arm matched would silently take that one.
//!
//! The check is Maranget's: it splits the values of the first column into classes that no pattern tells
//! apart, and for each class goes on with the rows that match it.

use super::{
    limits::MAX_PATTERN_STEPS,
    loader::{Loader, ScopeId},
    problem::{Outcome, Problem},
};
use crate::parse::text;
use cyclecast_ir::{Type, Value};
use proc_macro2::TokenStream;
use syn::{
    Expr, ExprLit, Lit, Member, Pat, Path, RangeLimits, Token,
    ext::IdentExt,
    parse::{ParseStream, Parser},
    punctuated::Punctuated,
    spanned::Spanned,
};

#[derive(Clone)]
pub enum Pattern {
    Any,
    /// Integers, conditions or variants by their numbers, with both ends.
    Range(u64, u64),
    /// The first parts of a struct, a tuple or a list, and whether more may follow.
    Parts(Vec<Pattern>, bool),
    Or(Vec<Pattern>),
}

/// The patterns of the arms that have no guard.
pub fn read(
    loader: &mut Loader,
    scope: ScopeId,
    arms: &TokenStream,
    subject: &Type,
) -> Outcome<Vec<Pattern>> {
    let parse = |input: ParseStream| {
        let mut arms = Vec::new();
        while !input.is_empty() {
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let is_guarded = input.parse::<Option<Token![if]>>()?.is_some();
            while input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<proc_macro2::TokenTree>()?;
            }
            arms.push((pattern, is_guarded));
        }
        Ok(arms)
    };
    let parsed = parse
        .parse2(arms.clone())
        .map_err(|error| loader[scope].file.mistakes(error, arms.span()))?;
    let (mut reader, mut patterns) = (Reader { loader, scope }, Vec::new());
    for (pattern, is_guarded) in parsed {
        patterns.extend(Some(reader.pattern(&pattern, subject)?).filter(|_| !is_guarded));
    }
    Ok(patterns)
}

struct Reader<'a, 'l> {
    loader: &'a mut Loader<'l>,
    scope: ScopeId,
}

impl Reader<'_, '_> {
    fn misfit(&self, pattern: &dyn Spanned, ty: &Type) -> Problem {
        let span = pattern.span();
        self.loader.mistake(
            self.scope,
            span,
            format!("this pattern does not fit a `{ty}`"),
        )
    }

    fn pattern(&mut self, pattern: &Pat, ty: &Type) -> Outcome<Pattern> {
        let number = |expr: &Expr| match expr {
            Expr::Lit(ExprLit {
                lit: Lit::Int(int), ..
            }) => int.base10_parse::<u64>().ok(),
            _ => None,
        };
        let found = match (pattern, ty) {
            (Pat::Wild(_), _) => Some(Pattern::Any),
            (Pat::Or(it), _) => Some(Pattern::Or(
                it.cases
                    .iter()
                    .map(|case| self.pattern(case, ty))
                    .collect::<Outcome<_>>()?,
            )),
            (Pat::Ident(it), _) => self.constant(&it.ident.clone().into(), ty)?,
            (Pat::Path(it), _) => self.constant(&it.path, ty)?,
            (
                Pat::Lit(ExprLit {
                    lit: Lit::Bool(flag),
                    ..
                }),
                Type::Bool,
            ) => Some(Pattern::Range(flag.value.into(), flag.value.into())),
            (Pat::Lit(it), Type::Number { .. }) => {
                number(&Expr::Lit(it.clone())).map(|it| Pattern::Range(it, it))
            }
            (Pat::Range(it), Type::Number { .. }) => {
                let start = it.start.as_deref().and_then(number).unwrap_or(0);
                let end = match (it.end.as_deref().and_then(number), it.limits) {
                    (Some(end), RangeLimits::HalfOpen(_)) => end.checked_sub(1),
                    (end, _) => Some(end.unwrap_or(u64::MAX)),
                };
                let end = end.filter(|&end| start <= end);
                Some(Pattern::Range(
                    start,
                    end.ok_or_else(|| {
                        self.loader
                            .mistake(self.scope, it.limits.span(), "this range is empty")
                    })?,
                ))
            }
            (Pat::Tuple(it), Type::Tuple(_)) => self.parts(&it.elems, ty)?,
            (Pat::Slice(it), Type::List { .. }) => self.parts(&it.elems, ty)?,
            (Pat::TupleStruct(it), _) if self.loader.names_type(self.scope, &it.path, ty)? => {
                self.parts(&it.elems, ty)?
            }
            (Pat::Struct(it), Type::Record { fields, .. })
                if self.loader.names_type(self.scope, &it.path, ty)? =>
            {
                let mut parts = vec![Pattern::Any; fields.len()];
                for field in &it.fields {
                    let name = match &field.member {
                        Member::Named(name) => name.unraw().to_string(),
                        Member::Unnamed(position) => position.index.to_string(),
                    };
                    let at = fields.iter().position(|field| *field.name == name);
                    let at = at.ok_or_else(|| {
                        self.loader.mistake(
                            self.scope,
                            field.member.span(),
                            format!("`{ty}` has no field `{name}`"),
                        )
                    })?;
                    parts[at] = self.pattern(&field.pat, &fields[at].ty)?;
                }
                if it.rest.is_none() && it.fields.len() != fields.len() {
                    let message = format!(
                        "this pattern does not name each field of `{}`: end it with `..`",
                        text(&it.path)
                    );
                    return Err(self.loader.mistake(self.scope, it.path.span(), message));
                }
                Some(Pattern::Parts(parts, false))
            }
            _ => None,
        };
        found.ok_or_else(|| self.misfit(pattern, ty))
    }

    fn constant(&mut self, path: &Path, ty: &Type) -> Outcome<Option<Pattern>> {
        let named = self.loader.path_value(self.scope, path)?;
        let fits = named.ty == *ty
            || matches!((&named.value, ty), (Value::Number(_), Type::Number { .. }));
        Ok(named
            .value
            .number()
            .filter(|_| fits)
            .map(|it| Pattern::Range(it, it)))
    }

    fn parts(
        &mut self,
        patterns: &Punctuated<Pat, Token![,]>,
        ty: &Type,
    ) -> Outcome<Option<Pattern>> {
        let is_open = matches!(patterns.last(), Some(Pat::Rest(_)));
        let listed = patterns.len() - usize::from(is_open);
        if length(ty).is_some_and(|len| listed > len || (listed < len && !is_open)) {
            return Ok(None);
        }
        let parts = patterns
            .iter()
            .take(listed)
            .enumerate()
            .map(|(at, part)| self.pattern(part, part_type(ty, at)));
        Ok(Some(Pattern::Parts(
            parts.collect::<Outcome<_>>()?,
            is_open,
        )))
    }
}

/// How many parts a value has, unless it is a slice.
fn length(ty: &Type) -> Option<usize> {
    match ty {
        Type::List { len, .. } => *len,
        Type::Tuple(parts) => Some(parts.len()),
        Type::Record { fields, .. } => Some(fields.len()),
        _ => Some(0),
    }
}

/// The type of a field or an item.
pub fn part_type(ty: &Type, position: usize) -> &Type {
    match ty {
        Type::List { item, .. } => item,
        Type::Tuple(parts) => &parts[position],
        Type::Record { fields, .. } => &fields[position].ty,
        _ => ty,
    }
}

pub fn check_coverage(patterns: &[Pattern], subject: &Type) -> Result<(), String> {
    let rows = patterns.iter().map(|pattern| vec![pattern]).collect();
    match Search(0).uncovered(rows, vec![subject])? {
        Some(values) => Err(format!(
            "no pattern matches `{}`: add an arm for it, or `_`",
            values.concat()
        )),
        None => Ok(()),
    }
}

/// One pattern for each column, with the first column last.
type Row<'a> = Vec<&'a Pattern>;

/// It counts its steps.
struct Search(usize);

impl Search {
    /// A value for each column, such that no row matches them.
    fn uncovered<'a>(
        &mut self,
        rows: Vec<Row<'a>>,
        mut types: Vec<&'a Type>,
    ) -> Result<Option<Vec<String>>, String> {
        self.0 += (1 + rows.len()) * (1 + types.len());
        if self.0 > MAX_PATTERN_STEPS {
            return Err(
                "these patterns are too many to check: end the `match` with `_`".to_owned(),
            );
        } else if rows
            .iter()
            .any(|row| row.iter().all(|it| matches!(it, Pattern::Any)))
        {
            return Ok(None);
        }
        let Some(ty) = types.pop() else {
            return Ok(Some(Vec::new()));
        };
        let mut heads = Vec::new();
        for mut row in rows {
            let mut pending = Vec::from_iter(row.pop());
            while let Some(head) = pending.pop() {
                match head {
                    Pattern::Or(cases) => pending.extend(cases),
                    Pattern::Any | Pattern::Range(..) | Pattern::Parts(..) => {
                        heads.push((head, row.clone()))
                    }
                }
            }
        }
        if heads
            .iter()
            .any(|(head, _)| matches!(head, Pattern::Parts(..)))
        {
            return self.by_parts(&heads, ty, &types);
        }
        for (number, name) in classes(&heads, ty) {
            self.0 += heads.len();
            let matching = heads.iter().filter(|(head, _)| !matches!(head, &&Pattern::Range(start, end) if !(start..=end).contains(&number)));
            if let Some(mut values) = self.uncovered(
                matching.map(|(_, row)| row.clone()).collect(),
                types.clone(),
            )? {
                values.push(name);
                return Ok(Some(values));
            }
        }
        Ok(None)
    }

    /// Replaces the first column by its parts, for each length that the patterns tell apart.
    fn by_parts<'a>(
        &mut self,
        heads: &[(&'a Pattern, Row<'a>)],
        ty: &'a Type,
        rest: &[&'a Type],
    ) -> Result<Option<Vec<String>>, String> {
        let listed = |head: &'a Pattern| match head {
            Pattern::Parts(parts, is_open) => (&parts[..], *is_open),
            Pattern::Any | Pattern::Range(..) | Pattern::Or(_) => (&[][..], true),
        };
        let longest = heads
            .iter()
            .map(|(head, _)| listed(head).0.len())
            .max()
            .unwrap_or(0);
        for len in length(ty).map_or(0..=longest + 1, |len| len..=len) {
            let columns = len.min(longest + 1);
            let rows = heads.iter().filter_map(|(head, row)| {
                let (parts, is_open) = listed(head);
                let own = (0..columns)
                    .rev()
                    .map(|at| parts.get(at).unwrap_or(&Pattern::Any));
                (parts.len() == len || (is_open && parts.len() < len))
                    .then(|| row.iter().copied().chain(own).collect())
            });
            let types = rest
                .iter()
                .copied()
                .chain((0..columns).rev().map(|at| part_type(ty, at)));
            if let Some(mut values) = self.uncovered(rows.collect(), types.collect())? {
                let parts: Vec<_> = values.drain(rest.len()..).rev().collect();
                values.push(match ty {
                    Type::List { .. } => format!("[{}]", parts.join(", ")),
                    Type::Record { name, fields, .. } => {
                        let named: Vec<_> = fields
                            .iter()
                            .zip(parts)
                            .map(|(field, part)| format!("{}: {part}", field.name))
                            .collect();
                        format!("{name} {{ {} }}", named.join(", "))
                    }
                    _ => format!("({})", parts.join(", ")),
                });
                return Ok(Some(values));
            }
        }
        Ok(None)
    }
}

/// One value of each class that the first column's patterns tell apart: its number and its name.
fn classes(heads: &[(&Pattern, Row)], ty: &Type) -> Vec<(u64, String)> {
    let ends = heads.iter().filter_map(|(head, _)| match head {
        &&Pattern::Range(start, end) => Some([Some(start), end.checked_add(1)]),
        Pattern::Any | Pattern::Parts(..) | Pattern::Or(_) => None,
    });
    let mut starts: Vec<_> = ends.flatten().flatten().collect();
    match ty {
        _ if starts.is_empty() => vec![(0, "_".to_owned())],
        Type::Bool => vec![(0, "false".to_owned()), (1, "true".to_owned())],
        Type::Enum { name, variants, .. } => variants
            .iter()
            .map(|it| (it.number, format!("{name}::{}", it.name)))
            .collect(),
        _ => {
            starts.push(0);
            starts.retain(|start| matches!(ty, Type::Number { max, .. } if start <= max));
            starts.sort_unstable();
            starts.dedup();
            starts
                .into_iter()
                .map(|start| (start, start.to_string()))
                .collect()
        }
    }
}
