//! Compiles a function: parses and checks it as the macro does, links its names, and lowers it.

use super::{
    calls::{Calls, depth, name_of},
    limits::MAX_CALL_DEPTH,
    loader::{ItemId, ItemKind, Linked, Loader, ScopeId, ScopeKind},
    plain::{self, Rewriter},
    problem::{Outcome, Problem, Severity},
};
use crate::{
    check,
    errors::Errors,
    function::{Function, Syntax},
    lower,
    parse::{self, is_named},
};
use cyclecast_ir::{LevelId, LevelKind, Linker, Role, Type};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr, Ident, ext::IdentExt, spanned::Spanned, visit_mut::VisitMut};

/// What only plain Rust has.
struct Plain<'a> {
    rewriter: Rewriter,
    /// The type of a constant's expression.
    expected: Option<&'a Type>,
}

impl Loader<'_> {
    pub fn function(&mut self, item: ItemId) -> Outcome<Rc<Linked>> {
        if let Some(known) = self.functions.get(&item) {
            return known.clone();
        }
        let (scope, ItemKind::Function(source)) = (self[item].scope, self[item].kind.clone())
        else {
            return Err(self.mistake_in(item, "this is no function"));
        };
        let outcome = self.working_on(item, |loader| {
            let syntax = source
                .syntax
                .take()
                .ok_or_else(|| loader.mistake_in(item, "only a `const fn` can be called here"))?;
            let (options, span, mut errors) = (
                source.options.clone(),
                loader[item].name.span(),
                Errors::default(),
            );
            let function = match source.role {
                None => return loader.plain(scope, *syntax, span, None),
                Some(Role::Model) => parse::model_of(options, *syntax, &mut errors),
                Some(Role::Helper) => parse::helpers_of(options, *syntax, &mut errors).0.pop(),
                Some(Role::Opaque) => {
                    parse::opaque(options, syntax.into_token_stream(), &mut errors)
                }
            };
            let function = loader.checked(scope, function, errors, span)?;
            loader.link(scope, function, None)
        });
        self.functions
            .entry(item)
            .or_insert(outcome.map(Rc::new))
            .clone()
    }

    /// A constant's expression, as a function with no parameters.
    pub fn expression(&mut self, scope: ScopeId, expr: &Expr, ty: &Type) -> Outcome<Linked> {
        let span = expr.span();
        let returns = Ident::new(
            if *ty == Type::Float {
                "f64"
            } else {
                plain::EXPECTED
            },
            span,
        );
        let mut function: syn::ItemFn =
            syn::parse_quote_spanned!(span=> const fn __constant() -> #returns {});
        match expr {
            Expr::Block(it) if it.label.is_none() => {
                function.block.stmts.clone_from(&it.block.stmts)
            }
            _ => function
                .block
                .stmts
                .push(syn::Stmt::Expr(expr.clone(), None)),
        }
        self.plain(scope, syn::Item::Fn(function), span, Some(ty))
    }

    fn plain(
        &mut self,
        scope: ScopeId,
        mut syntax: syn::Item,
        span: Span,
        expected: Option<&Type>,
    ) -> Outcome<Linked> {
        let (mut rewriter, mut errors) = (Rewriter::default(), Errors::default());
        let items = plain::take_items(&mut syntax);
        let scope = self.body_scope(scope, items);
        rewriter.visit_item_mut(&mut syntax);
        let function = parse::helpers_of(TokenStream::new(), syntax, &mut errors)
            .0
            .pop();
        let function = self
            .checked(scope, function, errors, span)
            .map_err(in_plain_rust)?;
        self.link(scope, function, Some(Plain { rewriter, expected }))
    }

    fn checked(
        &self,
        scope: ScopeId,
        function: Option<Function>,
        mut errors: Errors,
        span: Span,
    ) -> Outcome<Function> {
        if let Some(function) = function
            .as_ref()
            .filter(|it| it.definition.role != Role::Opaque)
        {
            check::function(function, &mut errors);
        }
        match function {
            Some(function) if errors.is_empty() => Ok(function),
            _ => Err(self[scope].file.mistakes(errors, span)),
        }
    }

    fn link(
        &mut self,
        outer: ScopeId,
        mut function: Function,
        plain: Option<Plain>,
    ) -> Outcome<Linked> {
        let name = function.signature.name.clone();
        let scope = self.body_scope(outer, std::mem::take(&mut function.syntax.items));
        self.distinct(
            scope,
            function.signature.parameters.iter().map(|it| &it.name),
        )?;
        function.definition.file.clone_from(&self[scope].file.name);
        self.link_types(scope, &mut function, plain.as_ref())?;
        let Function {
            definition, syntax, ..
        } = &mut function;
        let mut origins = Vec::new();
        for (constant, written) in definition.constants.iter_mut().zip(&syntax.constants) {
            let named = self.named_value(scope, written)?;
            (constant.ty, constant.value) = (named.ty, named.value);
            origins.push(named.origin);
        }
        let mut calls = Calls {
            linked: vec![None; syntax.callees.len()],
            loader: self,
            scope,
            syntax,
            is_plain: plain.is_some(),
            is_const: definition.is_const,
            problem: None,
        };
        for (position, callee) in definition.callees.iter_mut().enumerate() {
            *callee = calls.by_path(position)?;
        }
        let stand_ins = |loader: &mut Loader, definition: &mut _| match &plain {
            Some(plain) => loader.link_stand_ins(scope, definition, syntax, &plain.rewriter),
            None => Ok(()),
        };
        stand_ins(calls.loader, definition)?;
        let parsed = definition.cost.clone();
        // The mistakes after the first may follow from it.
        if let Some(mistake) = Linker::new(definition, &mut calls)
            .check(parsed)
            .into_iter()
            .next()
        {
            let span = syntax
                .span(mistake.span)
                .filter(|span| !span.byte_range().is_empty());
            let is_answer = mistake.message.is_empty();
            let problem = calls
                .loader
                .mistake(scope, span.unwrap_or(name.span()), mistake.message);
            return Err(match calls.problem {
                Some(own) if is_answer => own,
                _ if calls.is_plain => in_plain_rust(problem),
                _ => problem,
            });
        }
        // The types that methods return are known only now.
        stand_ins(calls.loader, definition)?;
        let callees = calls.linked;
        let has_barrel = self.check_barrels(scope, &function, &callees)?;
        let obstacle = self.obstacle(scope, &function.syntax, &callees);
        if function.definition.role != Role::Opaque {
            lower::function(&mut function);
        }
        let mut definition = function.definition;
        Linker::new(&mut definition, &mut ()).finish();
        let deepest_callee = callees.iter().flatten().map(|callee| callee.depth).max();
        let depth =
            depth(&definition.cost).max(depth(&definition.estimator)) + deepest_callee.unwrap_or(0);
        if depth > MAX_CALL_DEPTH {
            let message = format!(
                "with what it calls, this nests more than {MAX_CALL_DEPTH} operations deep: make the chain of calls shorter"
            );
            return Err(self
                .mistake(scope, name.span(), message)
                .with(Severity::Unavailable));
        }
        Ok(Linked {
            model: definition.into(),
            has_barrel,
            depth,
            obstacle,
            origins,
        })
    }

    /// The scope with the items of a body, if it has any.
    fn body_scope(&mut self, outer: ScopeId, items: Vec<syn::Item>) -> ScopeId {
        if items.is_empty() {
            return outer;
        }
        let name = self
            .current()
            .map(|item| self[item].name.unraw().to_string());
        let scope = self.add_inner_scope(outer, ScopeKind::Body, &name.unwrap_or_default());
        self.declare_all(scope, items, None);
        self.resolve_globs(vec![scope]);
        scope
    }

    fn link_types(
        &mut self,
        scope: ScopeId,
        function: &mut Function,
        plain: Option<&Plain>,
    ) -> Outcome<()> {
        for ty in &function.syntax.annotations {
            // A type that models lack is harmless there, but a wrong name is a mistake.
            if let Err(
                problem @ Problem {
                    severity: Severity::Mistake,
                    ..
                },
            ) = self.type_of(scope, ty)
            {
                return Err(problem);
            }
        }
        for ty in &function.syntax.types {
            function.definition.types.push(match plain {
                None => self.param_type(scope, ty)?,
                Some(Plain {
                    expected: Some(expected),
                    ..
                }) if is_named(ty, &[plain::EXPECTED]) => (*expected).clone(),
                Some(_) if plain::is_stand_in(ty) => Type::U64,
                Some(_) => self.type_of(scope, ty)?.ty,
            });
        }
        Ok(())
    }

    fn link_stand_ins(
        &mut self,
        scope: ScopeId,
        definition: &mut cyclecast_ir::Definition,
        syntax: &Syntax,
        rewriter: &Rewriter,
    ) -> Outcome<()> {
        let mut others = Vec::new();
        for written in &rewriter.types {
            let ty = self.type_of(scope, written)?.ty;
            if ty.to_string().contains("f32") {
                let message = "without rustc, a constant is not computed in `f32`: use `f64`";
                return Err(self.mistake(scope, written.span(), message).doubted());
            }
            others.push(ty);
        }
        let stand_ins = syntax
            .types
            .iter()
            .enumerate()
            .filter(|(_, ty)| plain::is_stand_in(ty));
        let types: Vec<_> = stand_ins
            .map(|(at, ty)| (at, rewriter.stand_in(ty, definition, &others)))
            .collect();
        for (at, ty) in types {
            definition.types[at] = ty;
        }
        plain::explain(definition);
        Ok(())
    }

    /// Refuses a barrel that is called inside another, and says whether the function has one.
    fn check_barrels(
        &self,
        scope: ScopeId,
        function: &Function,
        callees: &[Option<Rc<Linked>>],
    ) -> Outcome<bool> {
        let mut has_barrel = false;
        for (id, level) in function.definition.levels.iter().enumerate() {
            let calls_one = matches!(level.kind, LevelKind::Call(callee) if callees[callee.index()].as_ref().is_some_and(|it| it.has_barrel));
            if calls_one
                && function
                    .ancestry(LevelId::new(id))
                    .any(|outer| !outer.barrels.is_empty())
            {
                let message = format!(
                    "`{}` has a barrel and is called inside one, which would slow it down twice: move the call out",
                    level.name
                );
                return Err(self.mistake(scope, function.syntax.levels[id].span, message));
            }
            has_barrel |= level.barrel || calls_one;
        }
        Ok(has_barrel)
    }

    /// The first call that leads to an opaque function.
    fn obstacle(
        &self,
        scope: ScopeId,
        syntax: &Syntax,
        callees: &[Option<Rc<Linked>>],
    ) -> Option<Problem> {
        callees.iter().zip(&syntax.callees).find_map(|(callee, written)| {
            let Linked { model, obstacle, .. } = &**callee.as_ref()?;
            if model.role != Role::Opaque || model.opaque.is_some() {
                return obstacle.clone();
            }
            let message = format!(
                "`{}` is `#[opaque]`, and only rustc can run its body: make it a `#[helper]`, or compile the models into a program that calls `cyclecast_cli::run`",
                model.name
            );
            Some(self.mistake(scope, name_of(written).span(), message).with(Severity::Unavailable))
        })
    }
}

/// The parser's messages speak of models, so this says why they apply.
fn in_plain_rust(problem: Problem) -> Problem {
    let mut diagnostics = problem.diagnostics.to_vec();
    for diagnostic in &mut diagnostics {
        diagnostic.message += " (without rustc, constants follow the rules of models)";
    }
    Problem {
        severity: Severity::Unsupported,
        diagnostics: diagnostics.into(),
    }
}
