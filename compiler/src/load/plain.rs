//! Makes plain Rust, which is a constant's expression or a `const fn` that one calls, safe to run as a helper.
//!
//! A model's integers are all `u64`, and its arithmetic is exact or fails. So it gives Rust's value or
//! an error, except where Rust's value depends on the width of a type. Those places get a check:
//!
//! - `<<` drops high bits, and `saturating_add` and `saturating_mul` stop at the type's maximum. Their
//!   result must fit its type, so that neither has happened. If that type is not written beside them,
//!   it must fit the narrowest type that the code has to do with.
//! - `trailing_zeros` of 0 is the width, so its operand must not be 0.
//! - `f32` arithmetic rounds otherwise, so that type is refused.

use super::{limits::MAX_CONSTANT_STEPS, patterns::part_type};
use crate::parse::{bare, is_capitalised, is_named, is_unsigned};
use cyclecast_ir::{Definition, Type, Value};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{
    BinOp, Block, Expr, ExprBinary, ExprLit, FnArg, Ident, ImplItem, Item, Lit, Pat, PatType,
    Signature, Stmt, Token, parse_quote, parse_quote_spanned,
    spanned::Spanned,
    visit_mut::{self, VisitMut},
};

/// A stand-in for the type of the place whose value an expression gives.
pub const EXPECTED: &str = "__Expected";
/// One for the narrowest integer type.
const NARROWEST: &str = "__Narrowest";
/// One for the same or else `i32`, which a number is if nothing says otherwise.
const DEFAULTED: &str = "__Defaulted";

/// What the rewriting has seen.
#[derive(Default)]
pub struct Rewriter {
    parameters: Vec<Ident>,
    /// The types of `let`s and of literals, which the parser does not record.
    pub types: Vec<syn::Type>,
    /// Whether a number may reach the result without having its type, as through a cast or a comparison.
    loses_types: bool,
    shift_assignments: usize,
}

impl Rewriter {
    /// The type that a stand-in is for, given the other types of the code.
    pub fn stand_in(&self, ty: &syn::Type, definition: &Definition, others: &[Type]) -> Type {
        let callees = definition
            .callees
            .iter()
            .flatten()
            .map(|callee| callee.return_type());
        let constants = definition.constants.iter().map(|constant| &constant.ty);
        let all = definition
            .types
            .iter()
            .chain(others)
            .chain(callees)
            .chain(constants);
        let max = all.map(narrowest).min().unwrap_or(u64::MAX);
        let is_defaulted = self.loses_types && is_named(ty, &[DEFAULTED]);
        Type::Number {
            name: "the narrowest type",
            max: if is_defaulted {
                max.min(i32::MAX as u64)
            } else {
                max
            },
        }
    }

    /// The type that the result of an operation on `left` must fit.
    fn type_of(&self, left: &Expr, span: Span) -> syn::Type {
        let is_known =
            |name: &Ident| is_capitalised(name) || name == "self" || self.parameters.contains(name);
        let name = match bare(left) {
            Expr::Cast(cast) if !matches!(*cast.ty, syn::Type::Infer(_)) => {
                return (*cast.ty).clone();
            }
            Expr::Lit(ExprLit { lit, .. })
                if ["u8", "u16", "u32", "u64", "usize"].contains(&lit.suffix()) =>
            {
                lit.suffix()
            }
            Expr::Path(it) if it.path.segments.iter().any(|it| is_known(&it.ident)) => NARROWEST,
            Expr::Call(_) => NARROWEST,
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Index(syn::ExprIndex { expr: inner, .. })
            | Expr::Binary(ExprBinary { left: inner, .. })
                if is_named(&self.type_of(inner, span), &[NARROWEST]) =>
            {
                NARROWEST
            }
            _ => DEFAULTED,
        };
        let name = Ident::new(name, span);
        parse_quote!(#name)
    }
}

/// Turns an expression into `(expr) as ty`, which a model checks.
fn cast(expr: &mut Expr, ty: syn::Type, span: Span) {
    let mut template: syn::ExprCast = parse_quote_spanned!(span=> (0) as #ty);
    if let Expr::Paren(inner) = &mut *template.expr {
        std::mem::swap(&mut *inner.expr, expr);
    }
    *expr = Expr::Cast(template);
}

/// The type and the name in a path such as `u32::saturating_add`.
fn integer_function(function: &Expr) -> Option<(syn::Type, Ident)> {
    let Expr::Path(function) = bare(function) else {
        return None;
    };
    let mut segments = function.path.segments.iter().rev();
    let (name, ty) = (segments.next()?, &segments.next()?.ident);
    let ty = syn::parse2(ty.to_token_stream()).ok().filter(is_unsigned)?;
    Some((ty, name.ident.clone()))
}

/// Gives each check that rewriting has added a reason that says what to do.
pub fn explain(definition: &mut Definition) {
    for fault in &mut definition.faults {
        if [NARROWEST, DEFAULTED]
            .iter()
            .any(|name| fault.reason.contains(name))
        {
            let operation = fault
                .reason
                .split(" does not fit")
                .next()
                .unwrap_or_default();
            fault.reason = format!(
                "{operation} may lose bits: write the type of its first operand, as in `1_u64 << n` or `(x as u64) << n`"
            );
        }
    }
}

/// The head and the body of a function, or of the one function of an `impl` block.
fn function(item: &mut Item) -> Option<(&mut Signature, &mut Block)> {
    match item {
        Item::Fn(it) => Some((&mut it.sig, &mut it.block)),
        Item::Impl(it) => match it.items.first_mut()? {
            ImplItem::Fn(it) => Some((&mut it.sig, &mut it.block)),
            _ => None,
        },
        _ => None,
    }
}

/// Takes the items out of a function's body, and turns `mut self` and each pattern among its parameters into a `let`.
/// A helper may have neither.
pub fn take_items(item: &mut Item) -> Vec<Item> {
    let Some((head, body)) = function(item) else {
        return Vec::new();
    };
    let (mut items, mut statements) = (Vec::new(), Vec::new());
    for (position, input) in head.inputs.iter_mut().enumerate() {
        if let FnArg::Typed(PatType { pat, .. }) = input
            && !matches!(**pat, Pat::Ident(_))
        {
            let name = format_ident!("__argument_{position}");
            statements.push(parse_quote!(let #pat = #name;));
            **pat = parse_quote!(#name);
        }
    }
    if let Some(FnArg::Receiver(receiver)) = head.inputs.first_mut()
        && receiver.mutability.is_some()
        && let Ok(renamed) = syn::parse2(without_receiver(body.to_token_stream()))
    {
        (*body, receiver.mutability) = (renamed, None);
        statements.push(parse_quote!(let mut __self = self;));
    }
    for statement in body.stmts.drain(..) {
        match statement {
            Stmt::Item(item) => items.push(item),
            statement => statements.push(statement),
        }
    }
    body.stmts = statements;
    items
}

/// The first integer in a value that does not fit its place in a type.
pub fn misfit<'a>(value: &Value, ty: &'a Type, steps: &mut u64) -> Option<(u64, &'a Type)> {
    *steps += 1;
    let mut parts = value.parts().iter().enumerate();
    match (value, ty) {
        _ if *steps > MAX_CONSTANT_STEPS => None,
        (&Value::Number(number), Type::Number { max, .. }) => {
            (number > *max).then_some((number, ty))
        }
        _ => parts.find_map(|(at, part)| misfit(part, part_type(ty, at), steps)),
    }
}

pub fn is_stand_in(ty: &syn::Type) -> bool {
    is_named(ty, &[NARROWEST, DEFAULTED])
}

/// The least maximum of the integers in a type.
fn narrowest(ty: &Type) -> u64 {
    let least = match ty {
        &Type::Number { max, .. } => Some(max),
        Type::List { item, .. } => Some(narrowest(item)),
        Type::Tuple(parts) => parts.iter().map(|part| narrowest(part)).min(),
        Type::Record { fields, .. } => fields.iter().map(|field| narrowest(&field.ty)).min(),
        Type::Bool | Type::Float | Type::Float32 | Type::Text | Type::Enum { .. } => None,
    };
    least.unwrap_or(u64::MAX)
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let earlier = self.shift_assignments;
        visit_mut::visit_expr_mut(self, expr);
        self.loses_types |= match expr {
            Expr::Cast(_) | Expr::Match(_) => true,
            Expr::Binary(it) => matches!(
                it.op,
                BinOp::Eq(_)
                    | BinOp::Ne(_)
                    | BinOp::Lt(_)
                    | BinOp::Le(_)
                    | BinOp::Gt(_)
                    | BinOp::Ge(_)
            ),
            _ => false,
        };
        let (ty, span) = match expr {
            Expr::Binary(ExprBinary {
                left,
                op: BinOp::Shl(op),
                ..
            }) => (self.type_of(left, op.span()), op.span()),
            Expr::MethodCall(it) if is_saturating(&it.method) => (
                self.type_of(&it.receiver, it.method.span()),
                it.method.span(),
            ),
            Expr::MethodCall(it) if it.method == "trailing_zeros" => {
                return check_not_zero(&mut it.receiver, it.method.span());
            }
            Expr::Call(it) => {
                let Some((ty, name)) = integer_function(&it.func) else {
                    return;
                };
                match it.args.first_mut() {
                    Some(bits) if name == "trailing_zeros" => {
                        return check_not_zero(bits, name.span());
                    }
                    _ if is_saturating(&name) => (ty, name.span()),
                    _ => return,
                }
            }
            Expr::Binary(it) if let BinOp::ShlAssign(op) = it.op => {
                let (left, span) = (it.left.clone(), op.span());
                // The place is written twice, so nested ones would double at each level.
                if self.shift_assignments > earlier {
                    return *expr = parse_quote_spanned!(span=> loop {});
                }
                self.shift_assignments += 1;
                let ty = self.type_of(&left, span);
                it.op = BinOp::Shl(Token![<<](span));
                cast(expr, ty, span);
                let right = std::mem::replace(expr, Expr::PLACEHOLDER).into();
                return *expr = Expr::Assign(syn::ExprAssign {
                    attrs: Vec::new(),
                    left,
                    eq_token: Token![=](span),
                    right,
                });
            }
            _ => return,
        };
        cast(expr, ty, span);
    }

    fn visit_fn_arg_mut(&mut self, parameter: &mut FnArg) {
        if let FnArg::Typed(typed) = parameter
            && let Pat::Ident(name) = &*typed.pat
        {
            self.parameters.push(name.ident.clone());
        }
    }

    fn visit_pat_type_mut(&mut self, it: &mut PatType) {
        self.types.push((*it.ty).clone());
    }

    fn visit_lit_mut(&mut self, literal: &mut Lit) {
        match literal.suffix() {
            "" => {}
            suffix if let Ok(mut name) = syn::parse_str::<Ident>(suffix) => {
                name.set_span(literal.span());
                self.types.push(parse_quote!(#name));
            }
            _ => {}
        }
    }

    /// An `assert!` is a `require!`.
    fn visit_stmt_macro_mut(&mut self, it: &mut syn::StmtMacro) {
        let operands = it
            .mac
            .parse_body_with(syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated);
        if let Some(mut test) = operands
            .ok()
            .and_then(|operands| operands.into_iter().next())
            && ["assert", "debug_assert"]
                .iter()
                .any(|name| it.mac.path.is_ident(name))
        {
            let reason =
                format!("`{}` does not hold", crate::parse::text(&test)).replace(['{', '}'], "");
            self.visit_expr_mut(&mut test);
            it.mac = parse_quote_spanned!(it.mac.path.span()=> require!(#test, #reason));
        }
    }

    /// The constants of a body are rewritten when they are evaluated.
    fn visit_item_const_mut(&mut self, _: &mut syn::ItemConst) {}

    /// So is the length of an array.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

fn is_saturating(method: &Ident) -> bool {
    method == "saturating_add" || method == "saturating_mul"
}

fn check_not_zero(operand: &mut Expr, span: Span) {
    let mut block: syn::ExprBlock = parse_quote_spanned! {span=> {
        let bits = 0;
        require!(bits != 0, "the trailing zeros of 0 depend on its type: write their number");
        bits
    }};
    if let Stmt::Local(syn::Local {
        init: Some(init), ..
    }) = &mut block.block.stmts[0]
    {
        std::mem::swap(&mut *init.expr, operand);
    }
    *operand = Expr::Block(block);
}

/// The tokens with a variable in the place of `self`.
fn without_receiver(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let replaced = std::iter::from_fn(|| {
        let token = tokens.next()?;
        let is_module = matches!(tokens.peek(), Some(TokenTree::Punct(it)) if it.as_char() == ':');
        Some(match token {
            TokenTree::Ident(word) if word == "self" && !is_module => {
                Ident::new("__self", word.span()).into()
            }
            TokenTree::Group(group) => {
                let mut replaced = Group::new(group.delimiter(), without_receiver(group.stream()));
                replaced.set_span(group.span());
                replaced.into()
            }
            token => token,
        })
    });
    replaced.collect()
}
