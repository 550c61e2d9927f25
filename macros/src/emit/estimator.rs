//! The body of `name::checked`.
//!
//! A failed check breaks out of a labelled block with the number of its fault, so that the
//! function builds an error in one place only.

use super::{generated, trips::Trips};
use crate::{
    ir::*,
    parse::{is_foreign_integer, is_unsigned},
};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, Lifetime, Type, spanned::Spanned};

pub fn body(model: &Model, cost: &Node) -> TokenStream {
    let parameters = model.signature.parameters.iter().enumerate();
    let reads = parameters.map(|(position, Parameter { name, ty })| {
        let (var, span) = (
            local(Var(position), Span::mixed_site()),
            generated(Some(ty.span())),
        );
        match ty {
            _ if is_unsigned(ty) || is_foreign_integer(ty) => quote!(let #var = #name as u64;),
            Type::Array(_) => quote!(let #var = #name;),
            _ => quote_spanned!(span=> let #var = __c::read::<#ty>(#name).wide();),
        }
    });
    let writer = Writer { depth: 0 };
    let (cost, exit) = (writer.value(cost), writer.exit());
    let (slot, passed_on) = if model.callees.is_empty() {
        (quote!(), quote!())
    } else {
        (
            quote_spanned!(Span::mixed_site()=> let mut of_callee: __c::Option<__c::Error> = __c::None;),
            quote_spanned!(Span::mixed_site()=> if let (__c::IN_CALLEE, __c::Some(error)) = (fault, of_callee) { return __c::Err(error) }),
        )
    };
    quote_spanned! {Span::mixed_site()=>
        #(#reads)*
        #slot
        let fault: usize = #exit: { return __c::Ok(#cost) };
        #passed_on
        __c::Err(__FAULTS[fault].error())
    }
}

pub(super) fn local(var: Var, span: Span) -> Ident {
    match var {
        Var::DISCARD => Ident::new("_checked", span),
        Var(number) => Ident::new(&format!("_{number}"), span),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Writer {
    /// How many guards are being tried around this place.
    depth: usize,
}

impl Writer {
    /// The label that a failed check breaks to.
    fn exit(self) -> Lifetime {
        Lifetime::new(&format!("'fault{}", self.depth), Span::mixed_site())
    }

    fn fail(self, fault: impl ToTokens) -> TokenStream {
        let exit = self.exit();
        quote!(break #exit #fault)
    }

    pub(super) fn unwrap(self, option: TokenStream, check: Check, span: Span) -> TokenStream {
        let otherwise = check.0.map_or(quote!(0), |fault| self.fail(fault));
        quote_spanned!(span=> match #option { __c::Some(value) => value, __c::None => #otherwise })
    }

    /// A node where an operator or a method follows, or a block does.
    fn operand(self, node: &Node) -> TokenStream {
        let value = self.value(node);
        match node.op {
            Op::Int(_) | Op::Bool(_) | Op::Local(_) | Op::Constant(_) | Op::Field(_) => value,
            _ => quote_spanned!(generated(node.span.0)=> (#value)),
        }
    }

    pub(super) fn value(self, node: &Node) -> TokenStream {
        let span = generated(node.span.0);
        let value = |position: usize| self.value(&node.args[position]);
        let operand = |position: usize| self.operand(&node.args[position]);
        let values = || {
            node.args
                .iter()
                .map(|arg| self.value(arg))
                .collect::<Vec<_>>()
        };
        let each = |template: &dyn Fn(&[TokenStream]) -> TokenStream| template(&values());
        match &node.op {
            Op::Int(number) => {
                let mut literal = Literal::u64_suffixed(*number);
                literal.set_span(span);
                literal.into_token_stream()
            }
            Op::Bool(flag) => Ident::new(&flag.to_string(), span).into_token_stream(),
            Op::Literal(literal) => literal.to_token_stream(),
            Op::Constant(path) => path.to_token_stream(),
            Op::Local(var) => local(*var, span).into_token_stream(),
            Op::Let(_) => self.lets(node, span),
            Op::If => {
                let (test, then, otherwise) = (operand(0), value(1), value(2));
                quote_spanned!(span=> if #test { #then } else { #otherwise })
            }
            Op::Binary(operator, check) => self.binary(*operator, *check, node, span),
            Op::Times => self.binary(Binary::Mul, Check::TOTAL, node, span),
            Op::Unary(operator, check) => {
                let (function, number) = (Ident::new(unary_name(*operator), span), value(0));
                self.unwrap(
                    quote_spanned!(span=> __c::Unary::#function(#number)),
                    *check,
                    span,
                )
            }
            Op::Less | Op::Equal => {
                let (left, right) = (operand(0), operand(1));
                let relation = if node.op == Op::Less {
                    quote!(<)
                } else {
                    quote!(==)
                };
                quote_spanned!(span=> #left #relation #right)
            }
            Op::Same => each(&|sides| {
                quote_spanned! {span=>
                    match __c::comparable(#(#sides),*) { (left, right) => left as u64 == right as u64 }
                }
            }),
            Op::Is(path) => {
                let subject = operand(0);
                quote_spanned!(span=> match #subject { #path => true, _ => false })
            }
            Op::Not => {
                let test = operand(0);
                quote_spanned!(span=> !#test)
            }
            Op::AsNumber => each(&|value| quote_spanned!(span=> __c::discrete(#(#value)*) as u64)),
            Op::Fit(ty, fault) => {
                let (number, fail) = (operand(0), self.fail(fault));
                quote_spanned!(span=> match #number { fits if fits <= <#ty as __c::Number>::MAX => fits, _ => #fail })
            }
            Op::List => each(&|items| quote_spanned!(span=> [#(#items),*])),
            Op::Tuple => each(&|parts| quote_spanned!(span=> (#(#parts,)*))),
            Op::Record(record) => self.record(record, &node.args, span),
            Op::Field(member) => {
                let base = operand(0);
                quote_spanned!(span=> #base.#member)
            }
            Op::Len => {
                let list = operand(0);
                quote_spanned!(span=> #list.len() as u64)
            }
            Op::Item(check) | Op::Slice(check) => self.part(node, *check, span),
            Op::Apply(callee) | Op::Call(_, callee) => each(&|arguments| {
                let fail = self.fail(quote!(__c::IN_CALLEE));
                quote_spanned! {span=>
                    match #callee::call(#(#arguments),*) {
                        __c::Ok(value) => value,
                        __c::Err(error) => { of_callee = __c::Some(error); #fail }
                    }
                }
            }),
            Op::Adapt(adapter) => self.adapt(adapter, &node.args[0], span),
            Op::Covers(Aside(arms)) => {
                let subject = operand(0);
                quote_spanned!(span=> match #subject { #arms })
            }
            Op::Require(fault) => {
                let (test, fail) = (operand(0), self.fail(fault));
                quote_spanned!(span=> if #test { 0_u64 } else { #fail })
            }
            Op::Sum => self.sum(&node.args, span),
            Op::Guard => self.guard(&node.args[0], &node.args[1], span),
            Op::Series(index, degree) => Trips::of(self, *index, node).series(*degree),
            Op::Loop(index, Combine::Sum) => Trips::of(self, *index, node).sum(),
            Op::Loop(index, Combine::Dearest) => Trips::of(self, *index, node).dearest(),
            Op::Site(_)
            | Op::Written(_)
            | Op::Enter(_)
            | Op::Dearest
            | Op::Contest
            | Op::Barrel
            | Op::For(..) => {
                unreachable!("lowering has removed {:?}", node.op)
            }
        }
    }

    fn lets(self, mut node: &Node, span: Span) -> TokenStream {
        let mut lets = TokenStream::new();
        while let Op::Let(var) = node.op {
            let (var, value) = (local(var, span), self.value(&node.args[0]));
            lets.extend(quote_spanned!(span=> let #var = #value;));
            node = &node.args[1];
        }
        let body = self.value(node);
        quote_spanned!(span=> { #lets #body })
    }

    fn binary(self, operator: Binary, check: Check, node: &Node, span: Span) -> TokenStream {
        let (left, right) = (self.value(&node.args[0]), self.value(&node.args[1]));
        let function = match (operator, check.0) {
            (Binary::Add, None) => return quote_spanned!(span=> u64::wrapping_add(#left, #right)),
            (Binary::Sub, None) => return quote_spanned!(span=> u64::wrapping_sub(#left, #right)),
            (Binary::Mul, None) => return quote_spanned!(span=> u64::wrapping_mul(#left, #right)),
            // The compiler divides by a literal better than any table does.
            (Binary::Share, _) if node.args[1].int().is_some() => Ident::new("div_ceil", span),
            _ => Ident::new(binary_name(operator), span),
        };
        self.unwrap(
            quote_spanned!(span=> __c::Binary::#function(#left, #right)),
            check,
            span,
        )
    }

    fn sum(self, terms: &[Node], span: Span) -> TokenStream {
        let mut steps = TokenStream::new();
        let mut sum = None;
        for term in terms {
            let mut value = self.value(term);
            if matches!(term.op, Op::Require(_)) {
                steps.extend(quote_spanned!(span=> #value;));
                continue;
            }
            if let Some(sum) = &sum {
                value = self.unwrap(
                    quote_spanned!(span=> __c::Binary::plus(#sum, #value)),
                    Check::TOTAL,
                    span,
                );
            }
            steps.extend(quote_spanned!(span=> let sum = #value;));
            sum = Some(quote_spanned!(span=> sum));
        }
        let sum = sum.unwrap_or(quote!(0_u64));
        quote_spanned!(span=> { #steps #sum })
    }

    /// A guarded cost is 0 anyway where its guard is false. So if it is cheap, it is tried first,
    /// and the guard is tested only if it fails. Whether a loop has trips is hard to predict, and
    /// this way nothing branches on it. A call is cheap if its callee says so.
    fn guard(self, test: &Node, cost: &Node, span: Span) -> TokenStream {
        if cost.any(&|op| matches!(op, Op::Loop(..))) || test.can_fail() {
            let (test, cost) = (self.operand(test), self.value(cost));
            return quote_spanned!(span=> if #test { #cost } else { 0 });
        }
        if !cost.can_fail() || (cost.op == Op::Times && !cost.args.iter().any(Node::can_fail)) {
            return self.value(cost);
        }
        let trial = Self {
            depth: self.depth + 1,
        };
        let done = Lifetime::new(&format!("'done{}", self.depth), Span::mixed_site());
        let callees = cost.callees();
        let (test, cost, exit) = (self.operand(test), trial.value(cost), trial.exit());
        let skip = (!callees.is_empty()).then(|| {
            quote_spanned!(span=> if !(#(<#callees as __c::Callable>::IS_CLOSED)&&*) && !#test { break #done 0 })
        });
        let fail = self.fail(quote_spanned!(span=> fault));
        quote_spanned! {span=> #done: {
            #skip
            let fault: usize = #exit: { break #done (#cost) };
            ::core::hint::cold_path();
            if #test { #fail } else { 0 }
        }}
    }

    /// An item or a sub-slice, as a place.
    fn part(self, node: &Node, check: Check, span: Span) -> TokenStream {
        // The compiler knows the range of an item only from its type, and drops checks if it does.
        let table = bytes(&node.args[0]).filter(|_| matches!(node.op, Op::Item(_)));
        let list = table.as_ref().map_or_else(
            || self.operand(&node.args[0]),
            |table| quote!([#(#table),*]),
        );
        let bounds = node.args[1..].iter().map(|bound| self.value(bound));
        let (names, outside, part) = match node.op {
            Op::Item(_) => (
                quote_spanned!(span=> at),
                quote_spanned!(span=> at >= list.len() as u64),
                quote_spanned!(span=> &list[at as usize]),
            ),
            _ => (
                quote_spanned!(span=> start, end),
                quote_spanned!(span=> start > end || end > list.len() as u64),
                quote_spanned!(span=> list.split_at(end as usize).0.split_at(start as usize).1),
            ),
        };
        let check = check
            .0
            .map(|fault| self.fail(fault))
            .map(|fail| quote!(if #outside { #fail }));
        let place = quote_spanned!(span=> *match (&#list, #(#bounds),*) { (list, #names) => { #check #part } });
        match table {
            Some(_) => quote_spanned!(span=> (#place as u64)),
            None => place,
        }
    }

    fn record(self, Record { path, fields }: &Record, values: &[Node], span: Span) -> TokenStream {
        let base = values[fields.len()..].iter().map(|base| self.value(base));
        let fields = fields.iter().zip(values).map(|((member, fault), node)| {
            let value = self.value(node);
            // A reference always fits. Written in place, it keeps its list alive in a `let`.
            if node.op == Op::Adapt(Adapter::Borrow) {
                return quote!(#member: #value);
            }
            let slot = quote_spanned!(span=> __c::field_slot(|#path { #member: field, .. }| field));
            let value = self.unwrap(
                quote_spanned!(span=> #slot.narrow(#value)),
                Aside(Some(*fault)),
                span,
            );
            quote!(#member: #value)
        });
        quote_spanned!(span=> #path { #(#fields,)* #(..#base)* })
    }

    fn adapt(self, adapter: &Adapter, node: &Node, span: Span) -> TokenStream {
        let value = match adapter {
            Adapter::Borrow | Adapter::Place | Adapter::Narrow(_) => self.operand(node),
            _ => self.value(node),
        };
        match adapter {
            Adapter::Read => quote_spanned!(span=> __c::read(#value).wide()),
            Adapter::Follow => quote_spanned!(span=> __c::read(#value).followed()),
            Adapter::Number => quote_spanned!(span=> __c::number(#value) as u64),
            Adapter::Borrow => quote_spanned!(span=> &#value),
            Adapter::Place => quote_spanned!(span=> *#value),
            Adapter::Narrow(ty) => quote_spanned!(span=> #value as #ty),
        }
    }
}

/// The items of a list of small literals.
fn bytes(list: &Node) -> Option<Vec<u8>> {
    let items = list.args.iter().map(|item| item.int()?.try_into().ok());
    (list.op == Op::List && !list.args.is_empty()).then(|| items.collect())?
}

fn binary_name(operator: Binary) -> &'static str {
    match operator {
        Binary::Add => "plus",
        Binary::Sub => "minus",
        Binary::Mul => "times",
        Binary::Div => "over",
        Binary::Rem => "modulo",
        Binary::DivCeil => "div_ceil",
        Binary::Share => "share",
        Binary::Min => "least",
        Binary::Max => "greatest",
        Binary::SaturatingAdd => "saturating_add",
        Binary::SaturatingSub => "saturating_sub",
        Binary::SaturatingMul => "saturating_mul",
        Binary::Pow => "power",
        Binary::Shl => "shift_left",
        Binary::Shr => "shift_right",
        Binary::And => "bit_and",
        Binary::Or => "bit_or",
        Binary::Xor => "bit_xor",
    }
}

fn unary_name(operator: Unary) -> &'static str {
    match operator {
        Unary::Log2 => "ilog2",
        Unary::Sqrt => "isqrt",
        Unary::CountOnes => "count_ones",
        Unary::TrailingZeros => "trailing_zeros",
        Unary::NextPowerOfTwo => "next_power_of_two",
    }
}
