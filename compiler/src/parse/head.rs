//! The options of the three attributes, and the head of the function under them.

use super::{
    method::is_built_in,
    parser::Parser,
    text::text,
    typed::{Ty, is_capitalised, is_foreign_integer, is_named},
};
use crate::{
    errors::Errors,
    function::{Function, Owner, Parameter, Signature},
};
use cyclecast_ir::{Combine, ErrorKind, FaultId, NumberKind, Op, Role, Trend};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{
    Block, Expr, ExprRange, FnArg, GenericParam, Ident, ImplItem, Item, ItemFn, ItemImpl, LitStr,
    Pat, Path, RangeLimits, ReturnType, Safety, Type, meta::ParseNestedMeta, parse::Parser as _,
    parse_quote, visit::Visit,
};

/// The deepest that brackets may nest in a function.
const MAX_NESTING: usize = 64;

pub fn model(options: TokenStream, item: TokenStream, errors: &mut Errors) -> Option<Function> {
    model_of(options, shallow_item(item, errors)?, errors)
}

/// The same, of an item that is already parsed.
pub fn model_of(options: TokenStream, item: Item, errors: &mut Errors) -> Option<Function> {
    let function = free_function(item, "model", errors)?;
    let (mut signature, body) = with_body(function, errors);
    let mut unit = "cycles".to_owned();
    read_options(options, &mut signature.krate, errors, |option| {
        if !option.path.is_ident("unit") {
            return Err(option.error("a model's options are `unit = ..` and `crate = ..`"));
        }
        let value = option.value()?;
        unit = match value.parse::<Option<Ident>>()? {
            Some(word) => word.to_string(),
            None => value.parse::<LitStr>()?.value(),
        };
        match unit.trim().is_empty() || unit.contains(char::is_control) {
            true => Err(option.error("name the unit, as in `unit = bytes` or `unit = \"pJ\"`")),
            false => Ok(()),
        }
    });
    if !is_named(&signature.returns, &["u64", "f64"]) {
        let message = "a model returns its cost: write `-> u64`, or `-> f64` for fractions";
        let is_alias = matches!(&signature.returns, Type::Path(it) if it.path.get_ident().is_some_and(is_capitalised));
        match &signature.returns {
            Type::Tuple(unit) if unit.elems.is_empty() => errors.at(&signature.name, message),
            ty if is_alias => errors.at(
                ty,
                format!("{message}, as a macro cannot see through an alias"),
            ),
            ty => errors.at(ty, message),
        }
        // A float takes costs of both kinds, and so leads to no other error.
        signature.returns = match is_alias {
            true => parse_quote!(f64),
            false => parse_quote!(u64),
        };
    }
    let mut parser = Parser::new(&signature, Role::Model, &body, errors);
    (parser.definition.unit, parser.costs) = (unit, Ty::of(&signature.returns).kind());
    let mut cost = parser.block(&body, Combine::Sum);
    if parser.kind() == NumberKind::Float {
        "the total is beyond `f64`".clone_into(&mut parser.definition.faults[0].reason);
        cost = Op::Amount(FaultId::TOTAL).of([cost]);
    }
    Some(parser.finish(cost)(signature))
}

/// The helpers of a function or an `impl` block, and what is left of the block.
pub fn helpers(
    options: TokenStream,
    item: TokenStream,
    errors: &mut Errors,
) -> (Vec<Function>, TokenStream) {
    shallow_item(item, errors)
        .map_or_else(Default::default, |item| helpers_of(options, item, errors))
}

/// The same, of an item that is already parsed.
pub fn helpers_of(
    options: TokenStream,
    item: Item,
    errors: &mut Errors,
) -> (Vec<Function>, TokenStream) {
    let mut krate = parse_quote!(::cyclecast);
    read_options(options, &mut krate, errors, |option| {
        Err(option.error("a helper's only option is `crate = ..`"))
    });
    let (functions, rest) = match item {
        Item::Impl(block) => methods(block, errors),
        item => {
            let function = free_function(item, "helper", errors);
            (
                function.map(|it| (it, None)).into_iter().collect(),
                TokenStream::new(),
            )
        }
    };
    let helpers = functions.into_iter().map(|(function, owner)| {
        let (signature, body) = with_body(function, errors);
        helper(
            Signature {
                krate: krate.clone(),
                owner,
                ..signature
            },
            &body,
            errors,
        )
    });
    (helpers.collect(), rest)
}

/// A body that gives a value.
pub fn helper(mut signature: Signature, body: &Block, errors: &mut Errors) -> Function {
    if matches!(&signature.returns, Type::Tuple(unit) if unit.elems.is_empty()) {
        let message = "a helper returns a value: for checks alone, write a `#[model]` and call it as a statement";
        errors.at(&signature.name, message);
    }
    refuse_foreign_integer(&mut signature.returns, errors);
    let mut parser = Parser::new(&signature, Role::Helper, body, errors);
    let value = parser.result(body);
    parser.finish(value)(signature)
}

pub fn opaque(options: TokenStream, item: TokenStream, errors: &mut Errors) -> Option<Function> {
    let item = errors.keep(syn::parse2(item))?;
    let function = free_function(item, "opaque", errors)?;
    let mut signature = signature(&function, errors);
    let mut trends = vec![Trend::Unknown; signature.parameters.len()];
    read_options(options, &mut signature.krate, errors, |option| {
        let trend = match option.path.get_ident().map(Ident::to_string).as_deref() {
            Some("increasing") => Trend::Increasing,
            Some("decreasing") => Trend::Decreasing,
            Some("bounds") => {
                signature.bounds = Some(inclusive_bounds(option.value()?.parse()?)?);
                return Ok(());
            }
            _ => {
                return Err(option.error(
                    "the options are `bounds = low..=high`, `increasing(..)`, `decreasing(..)` and `crate = ..`",
                ));
            }
        };
        option.parse_nested_meta(|name| {
            let mut parameters = signature.parameters.iter();
            let position = parameters.position(|parameter| name.path.is_ident(&parameter.name));
            trends[position.ok_or_else(|| name.error("the function has no such parameter"))?] =
                trend;
            Ok(())
        })
    });
    if matches!(function.sig.output, ReturnType::Default) {
        errors.at(
            &signature.name,
            "an opaque function must return a value for a model to use",
        );
    }
    if !errors.is_empty() {
        return None;
    }
    let mut parser = Parser::new(&signature, Role::Opaque, &function.block, errors);
    parser.fault(
        ErrorKind::Requirement,
        signature.name.span(),
        "the result is outside the declared `bounds`".to_owned(),
    );
    for (parameter, trend) in parser.definition.parameters.iter_mut().zip(trends) {
        parameter.trend = trend;
    }
    Some(parser.finish(0.into())(signature))
}

/// The item, unless its brackets nest so deep that parsing it could overflow the stack.
fn shallow_item(item: TokenStream, errors: &mut Errors) -> Option<Item> {
    fn too_deep(tokens: TokenStream, depth: usize) -> Option<TokenTree> {
        tokens.into_iter().find_map(|token| match &token {
            TokenTree::Group(_) if depth == 0 => Some(token),
            TokenTree::Group(group) => too_deep(group.stream(), depth - 1),
            _ => None,
        })
    }
    if let Some(group) = too_deep(item.clone(), MAX_NESTING) {
        let message =
            format!("brackets nest more than {MAX_NESTING} deep: split the model into several");
        errors.push(syn::Error::new(group.span(), message));
        return None;
    }
    errors.keep(syn::parse2(item))
}

fn free_function(item: Item, attribute: &str, errors: &mut Errors) -> Option<ItemFn> {
    let Item::Fn(function) = item else {
        let message = format!(
            "`#[{attribute}]` goes on a function; a struct or enum takes `#[derive(Param)]`"
        );
        errors.push(syn::Error::new(Span::call_site(), message));
        return None;
    };
    let Some(receiver) = function.sig.receiver() else {
        return Some(function);
    };
    let message = match attribute {
        "helper" => "put `#[helper]` on the `impl` block, and not on its methods",
        _ => {
            "this must be a free function: move it out of the `impl`, and take the value as a named parameter"
        }
    };
    errors.at(receiver, message);
    None
}

/// The functions of an `impl` block as free ones, and the block without them.
fn methods(
    mut block: ItemImpl,
    errors: &mut Errors,
) -> (Vec<(ItemFn, Option<Owner>)>, TokenStream) {
    let (Type::Path(owner), None) = (&*block.self_ty, &block.trait_) else {
        errors.at(
            &block.self_ty,
            "`#[helper]` goes on a plain `impl` block of a struct or an enum, with no trait",
        );
        return (Vec::new(), block.into_token_stream());
    };
    // Without its lifetimes, the path serves as a type and in expressions.
    let mut path = owner.path.clone();
    path.segments
        .iter_mut()
        .for_each(|segment| segment.arguments = syn::PathArguments::None);
    let is_function = |item: &mut ImplItem| matches!(item, ImplItem::Fn(_));
    let functions = block.items.extract_if(.., is_function).filter_map(|item| {
        let mut function: ItemFn = errors.keep(syn::parse2(without_self(item.to_token_stream(), &path)))?;
        let (head, name) = (function.sig.clone(), &function.sig.ident);
        if let Some(receiver) = head.receiver() {
            if receiver.to_token_stream().into_iter().any(|token| token.to_string() == "mut") {
                errors.at(receiver, "a helper changes nothing: take `self` or `&self`, and return the new value");
            }
            if is_built_in(&name.to_string()) {
                errors.at(name, format!("in a model, `.{name}(..)` is the built-in method: give this one another name"));
            }
            let this = Ident::new("self", receiver.self_token.span);
            let (attrs, pat) = (Vec::new(), Box::new(Pat::Ident(syn::PatIdent { attrs: Vec::new(), by_ref: None, mutability: None, ident: this, subpat: None })));
            function.sig.inputs[0] = FnArg::Typed(syn::PatType { attrs, pat, colon_token: Default::default(), ty: parse_quote!(&#path) });
        }
        function.sig.generics.params.extend(block.generics.params.clone());
        let owner = Owner { ty: (*block.self_ty).clone(), generics: block.generics.clone(), head };
        Some((function, Some(owner)))
    });
    (functions.collect(), block.into_token_stream())
}

/// The tokens with a type's path in the place of each `Self`.
pub fn without_self(tokens: TokenStream, path: &Path) -> TokenStream {
    let replaced = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Ident(word) if word == "Self" => {
            let mut tokens: Vec<_> = path.to_token_stream().into_iter().collect();
            tokens
                .iter_mut()
                .for_each(|token| token.set_span(word.span()));
            tokens
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), without_self(group.stream(), path));
            replaced.set_span(group.span());
            vec![replaced.into()]
        }
        token => vec![token],
    });
    replaced.collect()
}

fn read_options(
    options: TokenStream,
    krate: &mut Path,
    errors: &mut Errors,
    mut other: impl FnMut(ParseNestedMeta) -> syn::Result<()>,
) {
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("crate") {
            return other(option);
        }
        *krate = option.value()?.parse()?;
        Ok(())
    });
    errors.keep(parser.parse2(options));
}

fn inclusive_bounds(range: ExprRange) -> syn::Result<(Expr, Expr)> {
    if matches!(range.limits, RangeLimits::HalfOpen(_)) && range.end.is_some() {
        return Err(syn::Error::new_spanned(
            range.limits,
            "bounds include their end: write `..=`",
        ));
    }
    let low = range.start.map_or_else(|| parse_quote!(0), |low| *low);
    let high = range
        .end
        .map_or_else(|| parse_quote!(u64::MAX), |high| *high);
    Ok((low, high))
}

/// The head of a function in the model language, and its body, which binds each `mut` parameter anew.
pub fn with_body(function: ItemFn, errors: &mut Errors) -> (Signature, Block) {
    let signature = signature(&function, errors);
    let mut body = *function.block;
    for (input, Parameter { name, .. }) in function.sig.inputs.iter().zip(&signature.parameters) {
        let FnArg::Typed(syn::PatType { pat, .. }) = input else {
            continue;
        };
        match &**pat {
            Pat::Ident(syn::PatIdent {
                mutability: None, ..
            })
            | Pat::Wild(_) => continue,
            Pat::Ident(_) => {}
            _ => errors.at(
                pat,
                "reports name each parameter: give it a name, and take it apart with `let`",
            ),
        }
        body.stmts.insert(0, parse_quote!(let #pat = #name;));
    }
    (signature, body)
}

fn signature(function: &ItemFn, errors: &mut Errors) -> Signature {
    let head = &function.sig;
    if let Some(token) = head.asyncness {
        errors.at(token, "a cost is computed at once: remove `async`");
    }
    if let Safety::Unsafe(token) = head.safety {
        errors.at(token, "a cost is safe to compute: remove `unsafe`");
    }
    let mut generics = head.generics.params.iter();
    if let Some(generic) = generics.find(|generic| !matches!(generic, GenericParam::Lifetime(_))) {
        errors.at(
            generic,
            "a description needs concrete types: make this an ordinary parameter",
        );
    }
    let returns = match &head.output {
        ReturnType::Type(_, ty) => concrete(ty, errors),
        ReturnType::Default => parse_quote!(()),
    };
    let inputs = head.inputs.iter().enumerate();
    let parameters = inputs.filter_map(|(position, input)| {
        let FnArg::Typed(input) = input else {
            return None;
        };
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("argument_{position}"),
        };
        let mut ty = concrete(&input.ty, errors);
        refuse_foreign_integer(&mut ty, errors);
        Some(Parameter { name, ty })
    });
    Signature {
        krate: parse_quote!(::cyclecast),
        attributes: function.attrs.clone(),
        visibility: function.vis.clone(),
        constness: head.constness,
        abi: head.abi.clone(),
        name: head.ident.clone(),
        generics: head.generics.clone(),
        parameters: parameters.collect(),
        returns,
        owner: None,
        bounds: None,
    }
}

/// The type, or a stand-in if it names no one type.
fn concrete(ty: &Type, errors: &mut Errors) -> Type {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type(&mut self, ty: &Type) {
            self.0 |= matches!(
                ty,
                Type::TraitObject(_) | Type::ImplTrait(_) | Type::Infer(_)
            );
            syn::visit::visit_type(self, ty);
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    if finder.0 {
        errors.at(
            ty,
            "a description needs concrete types: name one, such as `u32` or `&[u32]`",
        );
        return parse_quote!(u64);
    }
    ty.clone()
}

/// Refuses a signed or a 128-bit type, and puts a stand-in there, so that it leads to no other error.
fn refuse_foreign_integer(ty: &mut Type, errors: &mut Errors) {
    if is_foreign_integer(ty) {
        errors.at(
            &ty,
            format!(
                "a model's integers are unsigned and at most 64 bits: use `u32` or `u64` for `{}`",
                text(&ty)
            ),
        );
        *ty = parse_quote!(u64);
    }
}
