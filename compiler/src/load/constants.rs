//! The values of constants.
//!
//! Literals, names, lists and struct literals are read here, against the type of their place. Any other
//! expression is compiled as a helper with no parameters, and run by the interpreter.

use super::{
    BuiltIn, User, Written,
    limits::{MAX_CONSTANT_STEPS, MAX_REPEATS},
    loader::{Evaluated, ItemId, ItemKind, Linked, Loader, Meaning, Origin, ScopeId},
    names::Namespace,
    plain,
    problem::{Outcome, Problem},
};
use crate::parse::{bare, is_capitalised, text};
use cyclecast_ir::{
    Param, Site, Type, Value,
    eval::{Machine, Stop},
};
use proc_macro2::Span;
use std::rc::Rc;
use syn::{
    Expr, GenericArgument, Lit, Member, Path, PathArguments, ext::IdentExt, parse::ParseStream,
    spanned::Spanned,
};

/// The value that a name has, and its declaration if it is one of the files' constants.
pub struct Named {
    pub ty: Type,
    pub value: Value,
    pub origin: Option<ItemId>,
}

impl Loader<'_> {
    pub fn constant(&mut self, item: ItemId) -> Outcome<Rc<Evaluated>> {
        if let Some(known) = self.constants.get(&item) {
            return known.clone();
        }
        let (scope, ItemKind::Constant(source)) = (self[item].scope, self[item].kind.clone())
        else {
            return Err(self.mistake_in(item, "this is no constant"));
        };
        let outcome = self.working_on(item, |loader| {
            let ty = loader.type_of(scope, &source.0)?.ty;
            let mut evaluator = Evaluator::new(loader, scope);
            let value = evaluator.value(&source.1, &ty)?;
            Ok(Rc::new(Evaluated {
                ty,
                value,
                written: evaluator.written,
            }))
        });
        self.constants.entry(item).or_insert(outcome).clone()
    }

    /// The length of an array.
    pub fn count(&mut self, scope: ScopeId, expr: &Expr) -> Outcome<u64> {
        let count = Evaluator::new(self, scope).value(expr, usize::TYPE)?;
        Ok(count.number().unwrap_or_default())
    }

    /// The number of a variant, whose type `#[repr]` may set.
    pub fn discriminant(&mut self, scope: ScopeId, expr: &Expr) -> Outcome<u64> {
        let expr = match bare(expr) {
            Expr::Cast(cast) if crate::parse::is_named(&cast.ty, &["isize"]) => &cast.expr,
            expr => expr,
        };
        let number = match expr {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Int(int), ..
            }) if let Ok(number) = int.base10_parse() => return Ok(number),
            _ => Evaluator::new(self, scope).computed(expr, &Type::U64)?.0,
        };
        Ok(number.number().unwrap_or_default())
    }

    /// What the parser leaves to linking as a constant: a path, `cfg!(..)` or `size_of::<T>()`.
    pub fn named_value(&mut self, scope: ScopeId, expr: &Expr) -> Outcome<Named> {
        let (ty, value) = match expr {
            Expr::Path(it) => return self.path_value(scope, &it.path),
            Expr::Macro(it) => {
                let holds = it
                    .mac
                    .parse_body_with(|input: ParseStream| self.configuration.holds(input));
                let holds = holds
                    .map_err(|error| self[scope].file.mistakes(error, it.mac.tokens.span()))?;
                (Type::Bool, Value::Bool(holds))
            }
            Expr::Call(it)
                if let Expr::Path(function) = bare(&it.func)
                    && let Some(last) = function.path.segments.last()
                    && let PathArguments::AngleBracketed(given) = &last.arguments
                    && let Some(GenericArgument::Type(ty)) = given.args.first() =>
            {
                let (size, alignment) = self.layout(scope, ty)?;
                (
                    usize::TYPE.clone(),
                    Value::Number(if last.ident == "size_of" {
                        size
                    } else {
                        alignment
                    }),
                )
            }
            _ => {
                return Err(self.mistake(
                    scope,
                    expr.span(),
                    "name the type, as in `size_of::<u32>()`",
                ));
            }
        };
        Ok(Named {
            ty,
            value,
            origin: None,
        })
    }

    pub fn path_value(&mut self, scope: ScopeId, path: &Path) -> Outcome<Named> {
        let (ty, value, origin) = match self.resolve(scope, path, Namespace::Value)? {
            Meaning::Item(item) if matches!(self[item].kind, ItemKind::Constant(_)) => {
                self.note_user(item, scope, path.segments[0].ident.span());
                let constant = self.constant(item)?;
                (constant.ty.clone(), constant.value.clone(), Some(item))
            }
            Meaning::Variant(item, position)
                if let ty @ Type::Enum { variants, .. } = &self.declared_type(item)?.ty =>
            {
                (ty.clone(), Value::Variant(variants[position].clone()), None)
            }
            Meaning::Outside(path)
                if let Some(BuiltIn::Constant(ty, value)) = self.built_in.get(&path) =>
            {
                (ty.clone(), value.clone(), None)
            }
            _ => {
                return Err(self.mistake(
                    scope,
                    path.span(),
                    format!("`{}` is not a constant", text(path)),
                ));
            }
        };
        Ok(Named { ty, value, origin })
    }

    fn note_user(&mut self, constant: ItemId, scope: ScopeId, span: Span) {
        let Some(user) = self.current() else {
            return;
        };
        let user = User {
            path: self.path_of(user),
            file: self[scope].file.name.clone(),
            line: span.start().line as u32,
        };
        let users = self.users.entry(constant).or_default();
        if users.last().is_none_or(|last| last.path != user.path) {
            users.push(user);
        }
    }

    /// Counts work against the limit for all constants together.
    pub fn spend(&mut self, scope: ScopeId, span: Span, steps: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_CONSTANT_STEPS {
            let message = format!(
                "the constants take more than {MAX_CONSTANT_STEPS} steps: write this one's value"
            );
            return Err(self.mistake(scope, span, message).doubted());
        }
        Ok(())
    }
}

struct Evaluator<'a, 'l> {
    loader: &'a mut Loader<'l>,
    scope: ScopeId,
    /// The positions that lead to the part that is being read.
    part: Vec<usize>,
    written: Vec<(Written, Origin)>,
}

impl<'a, 'l> Evaluator<'a, 'l> {
    fn new(loader: &'a mut Loader<'l>, scope: ScopeId) -> Self {
        Self {
            loader,
            scope,
            part: Vec::new(),
            written: Vec::new(),
        }
    }

    fn mistake(&self, tokens: &dyn Spanned, message: String) -> Problem {
        self.loader.mistake(self.scope, tokens.span(), message)
    }

    fn mismatch(&self, expr: &Expr, wanted: &Type, found: impl std::fmt::Display) -> Problem {
        self.mistake(expr, format!("expected `{wanted}`, found {found}"))
    }

    fn value(&mut self, expr: &Expr, ty: &Type) -> Outcome<Value> {
        let (value, origin) = match (expr, ty) {
            (Expr::Paren(it), _) => return self.value(&it.expr, ty),
            (Expr::Reference(it), _) => return self.value(&it.expr, ty),
            (Expr::Array(it), Type::List { item, .. }) => {
                self.check_length(expr, ty, it.elems.len() as u64)?;
                let items = it
                    .elems
                    .iter()
                    .enumerate()
                    .map(|(at, expr)| self.part(at, expr, item));
                return items.collect::<Outcome<_>>().map(Value::List);
            }
            (Expr::Tuple(it), Type::Tuple(types)) if it.elems.len() == types.len() => {
                let parts = it
                    .elems
                    .iter()
                    .zip(types)
                    .enumerate()
                    .map(|(at, (expr, ty))| self.part(at, expr, ty));
                return parts.collect::<Outcome<_>>().map(Value::List);
            }
            (Expr::Struct(it), _) if it.qself.is_none() => {
                let mut fields = Vec::new();
                for field in &it.fields {
                    if self.loader.keeps(self.scope, &mut field.attrs.clone()) {
                        fields.push((field.member.clone(), &field.expr));
                    }
                }
                return self.record(&it.path, fields, it.rest.as_deref(), ty);
            }
            (Expr::Call(it), Type::Record { .. })
                if let Expr::Path(name) = &*it.func
                    && name
                        .path
                        .segments
                        .last()
                        .is_some_and(|last| is_capitalised(&last.ident)) =>
            {
                let fields = it
                    .args
                    .iter()
                    .enumerate()
                    .map(|(at, expr)| (at.into(), expr));
                return self.record(&name.path, fields.collect(), None, ty);
            }
            (Expr::Repeat(it), Type::List { item, .. }) => {
                let value = self.repeated(expr, it, item, ty)?;
                // A fit follows other constants into the item through this.
                let helper = (!matches!(*it.expr, Expr::Lit(_)))
                    .then(|| self.loader.expression(self.scope, expr, ty).ok());
                (
                    value,
                    helper.flatten().map_or(Origin::Spelt, Origin::Computed),
                )
            }
            (Expr::Lit(it), _) => (self.literal(expr, &it.lit, ty)?, Origin::Spelt),
            (Expr::Path(it), _) if it.qself.is_none() => {
                let named = self.loader.path_value(self.scope, &it.path)?;
                let is_slice = matches!((&named.ty, ty), (Type::List { item, .. }, Type::List { item: wanted, len: None }) if item == wanted);
                if named.ty != *ty && !is_slice {
                    return Err(self.mismatch(expr, ty, format_args!("`{}`", named.ty)));
                }
                (
                    named.value,
                    named.origin.map_or(Origin::Spelt, Origin::Constant),
                )
            }
            _ => {
                let (value, linked) = self.computed(expr, ty)?;
                (value, Origin::Computed(linked))
            }
        };
        let (text, is_literal) = (text(expr), matches!(expr, Expr::Lit(_)));
        let at = |at: proc_macro2::LineColumn| (at.line as u32, at.column as u32);
        let site = Site {
            literal: value
                .number()
                .filter(|_| is_literal && matches!(value, Value::Number(_))),
            start: at(text.span.start()),
            end: at(text.end),
            text: text.whole,
        };
        self.written.push((
            Written {
                part: self.part.clone(),
                site,
                is_literal,
                names: None,
                helper: None,
            },
            origin,
        ));
        Ok(value)
    }

    fn part(&mut self, position: usize, expr: &Expr, ty: &Type) -> Outcome<Value> {
        self.part.push(position);
        let value = self.value(expr, ty);
        self.part.pop();
        value
    }

    fn check_length(&self, expr: &Expr, ty: &Type, found: u64) -> Outcome<()> {
        match ty {
            &Type::List { len: Some(len), .. } if len as u64 != found => {
                Err(self.mismatch(expr, ty, format_args!("{found} items")))
            }
            _ => Ok(()),
        }
    }

    fn repeated(
        &mut self,
        expr: &Expr,
        it: &syn::ExprRepeat,
        item: &Type,
        ty: &Type,
    ) -> Outcome<Value> {
        let count = match (&*it.len, ty) {
            (Expr::Infer(_), &Type::List { len: Some(len), .. }) => len as u64,
            _ => self.loader.count(self.scope, &it.len)?,
        };
        self.check_length(expr, ty, count)?;
        if count > MAX_REPEATS {
            return Err(self
                .mistake(&it.len, format!("this count is at most {MAX_REPEATS}"))
                .doubted());
        }
        // A value takes about as long to make, and as much memory, as this many steps.
        self.loader.spend(self.scope, expr.span(), 8 * count)?;
        let item = Evaluator::new(self.loader, self.scope).value(&it.expr, item)?;
        Ok(Value::List(
            std::iter::repeat_n(item, count as usize).collect(),
        ))
    }

    fn literal(&self, expr: &Expr, literal: &Lit, ty: &Type) -> Outcome<Value> {
        let suffix = literal.suffix();
        if !suffix.is_empty() && suffix != ty.to_string() {
            return Err(self.mismatch(expr, ty, format_args!("`{suffix}`")));
        }
        let float = |digits: &str| {
            let float = match ty {
                Type::Float32 => digits.parse::<f32>().map(f64::from),
                _ => digits.parse(),
            };
            float.ok().filter(|it| it.is_finite()).map(Value::Float)
        };
        let value = match (literal, ty) {
            (Lit::Int(it), Type::Number { max, .. }) => it
                .base10_parse()
                .ok()
                .filter(|it| it <= max)
                .map(Value::Number),
            (Lit::Byte(it), Type::Number { name: "u8", .. }) => {
                Some(Value::Number(it.value().into()))
            }
            (Lit::Int(it), Type::Float | Type::Float32) if !suffix.is_empty() => {
                float(it.base10_digits())
            }
            (Lit::Int(it), Type::Float | Type::Float32) => {
                return Err(self.mismatch(
                    expr,
                    ty,
                    format_args!("an integer: write `{}.0`", it.base10_digits()),
                ));
            }
            (Lit::Float(it), Type::Float | Type::Float32) => float(it.base10_digits()),
            (Lit::Bool(it), Type::Bool) => Some(Value::Bool(it.value)),
            (Lit::Str(it), Type::Text) => Some(Value::Text(it.value().into())),
            _ => return Err(self.mismatch(expr, ty, format_args!("`{}`", text(expr)))),
        };
        value.ok_or_else(|| self.mistake(expr, format!("`{}` does not fit `{ty}`", text(expr))))
    }

    fn record(
        &mut self,
        path: &Path,
        given: Vec<(Member, &Expr)>,
        base: Option<&Expr>,
        ty: &Type,
    ) -> Outcome<Value> {
        let fields = match ty {
            Type::Record { fields, .. } if self.loader.names_type(self.scope, path, ty)? => fields,
            _ => return Err(self.mistake(path, format!("expected `{ty}`, found `{}`", text(path)))),
        };
        let mut parts = vec![None; fields.len()];
        for (member, expr) in given {
            let (name, place): (_, &dyn Spanned) = match &member {
                Member::Named(name) => (name.unraw().to_string(), name),
                Member::Unnamed(position) => (position.index.to_string(), expr),
            };
            let Some(at) = fields.iter().position(|field| *field.name == name) else {
                let known: Vec<_> = fields
                    .iter()
                    .map(|field| format!("`{}`", field.name))
                    .collect();
                return Err(self.mistake(
                    place,
                    format!("`{ty}` has no field `{name}`: it has {}", known.join(", ")),
                ));
            };
            if parts[at]
                .replace(self.part(at, expr, &fields[at].ty)?)
                .is_some()
            {
                return Err(self.mistake(place, format!("the field `{name}` is given twice")));
            }
        }
        let base = base.map(|base| self.value(base, ty)).transpose()?;
        let parts = parts.into_iter().enumerate().map(|(at, part)| {
            part.or_else(|| Some(base.as_ref()?.parts()[at].clone()))
                .ok_or_else(|| {
                    self.mistake(
                        path,
                        format!("this `{ty}` lacks its field `{}`", fields[at].name),
                    )
                })
        });
        Ok(Value::Record(
            fields.clone(),
            parts.collect::<Outcome<_>>()?,
        ))
    }

    /// The value of any expression, and the helper that gave it.
    fn computed(&mut self, expr: &Expr, ty: &Type) -> Outcome<(Value, Linked)> {
        let span = expr.span();
        self.loader.spend(self.scope, span, 1)?;
        let linked = self.loader.expression(self.scope, expr, ty)?;
        if let Some(obstacle) = linked.obstacle {
            return Err(obstacle);
        }
        let mut machine = Machine::<()>::default();
        let value = machine.evaluate(&linked.model, []);
        let misfit = value
            .as_ref()
            .ok()
            .and_then(|value| plain::misfit(value, ty, &mut machine.steps));
        self.loader.spend(self.scope, span, machine.steps)?;
        let reason = match (value.map_err(|stop| *stop), misfit) {
            (Ok(value), None) => return Ok((value, linked)),
            (Ok(_), Some((number, ty))) => format!("{number} does not fit `{ty}`"),
            (Err(Stop::Domain(failure)), _) => {
                failure.reason().replace(plain::EXPECTED, &ty.to_string())
            }
            (Err(Stop::TooLong), _) => "it takes too many steps".to_owned(),
        };
        Err(self
            .mistake(expr, format!("cannot evaluate this constant: {reason}"))
            .doubted())
    }
}
