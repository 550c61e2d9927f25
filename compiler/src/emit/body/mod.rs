//! The body of `name::checked`.
//!
//! A failed check breaks out of a labelled block with the number of its fault, so that the
//! function builds an error in one place only.

mod places;
mod trips;

use super::{
    callable::widened,
    names::{self, generated, local, parameter_name},
};
use crate::{
    function::{Function, Syntax},
    parse::is_unsigned,
};
use cyclecast_ir::*;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Lifetime, Type, spanned::Spanned};

/// `convert` turns the function's value into its result.
pub fn value(function: &Function, convert: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
    let reads = function
        .signature
        .parameters
        .iter()
        .enumerate()
        .map(|(position, parameter)| {
            let (var, name, ty) = (
                local(Var::new(position), Span::mixed_site()),
                parameter_name(parameter),
                &parameter.ty,
            );
            let value = match ty {
                Type::Tuple(_) => quote!(#name),
                Type::Reference(_) => {
                    quote_spanned!(generated(ty.span())=> __c::read::<#ty>(#name).wide())
                }
                _ => widened(ty, quote!(#name)),
            };
            quote!(let #var = #value;)
        });
    let writer = Writer { function, depth: 0 };
    let (value, exit) = (
        convert(writer.value(&function.definition.estimator)),
        writer.exit(),
    );
    let (slot, passed_on) = if function.syntax.callees.is_empty() {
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
        let fault: usize = #exit: { return __c::Ok(#value) };
        #passed_on
        __c::Err(__c::error(__FAULTS, fault))
    }
}

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    function: &'a Function,
    /// How many guards are being tried around this place.
    depth: usize,
}

impl<'a> Writer<'a> {
    fn syntax(self) -> &'a Syntax {
        &self.function.syntax
    }

    pub fn span(self, node: &Node) -> Span {
        generated(self.syntax().span(node.span.0))
    }

    /// The label that a failed check breaks to.
    fn exit(self) -> Lifetime {
        Lifetime::new(&format!("'fault{}", self.depth), Span::mixed_site())
    }

    fn leave(self, fault: impl ToTokens) -> TokenStream {
        let exit = self.exit();
        quote!(break #exit #fault)
    }

    pub fn fail(self, fault: FaultId) -> TokenStream {
        self.leave(Literal::u32_unsuffixed(fault.0))
    }

    pub fn unwrap(self, option: TokenStream, check: Check, span: Span) -> TokenStream {
        let otherwise = check.0.map_or(quote!(0 as _), |fault| self.fail(fault));
        quote_spanned!(span=> match #option { __c::Some(value) => value, __c::None => #otherwise })
    }

    /// A node where an operator or a method follows, or a block does.
    pub fn operand(self, node: &Node) -> TokenStream {
        let value = self.value(node);
        if node.is_atom() || matches!(node.op, Op::Load(_) | Op::Constant(_) | Op::Field(_)) {
            return value;
        }
        quote_spanned!(self.span(node)=> (#value))
    }

    pub fn value(self, node: &Node) -> TokenStream {
        let span = self.span(node);
        let value = |position: usize| self.value(&node.args[position]);
        let operand = |position: usize| self.operand(&node.args[position]);
        let each = |template: &dyn Fn(&[TokenStream]) -> TokenStream| {
            template(
                &node
                    .args
                    .iter()
                    .map(|arg| self.value(arg))
                    .collect::<Vec<_>>(),
            )
        };
        let applied = |owner: TokenStream, function: &str| {
            let function = Ident::new(function, span);
            each(&|operands| quote_spanned!(span=> #owner::#function(#(#operands),*)))
        };
        let infix = |sign: &str| {
            let (left, sign, right) = (operand(0), symbol(sign), operand(1));
            quote_spanned!(span=> #left #sign #right)
        };
        match node.op {
            Op::Int(number) => spanned(Literal::u64_suffixed(number), span),
            Op::Float(float) => spanned(Literal::f64_suffixed(float), span),
            Op::Bool(flag) => Ident::new(&flag.to_string(), span).into_token_stream(),
            Op::Text(word) => self.syntax().words[word.index()].to_token_stream(),
            Op::Constant(constant) => self.syntax().constants[constant.index()].to_token_stream(),
            Op::Local(var) | Op::Load(var) => local(var, span).into_token_stream(),
            Op::Let(_) | Op::LetMut(_) => self.lets(node, span),
            Op::Store(fault) => self.store(node, fault, span),
            Op::If => {
                let (test, then, otherwise) = (operand(0), value(1), value(2));
                quote_spanned!(span=> if #test { #then } else { #otherwise })
            }
            Op::Binary(operator, check) => self.binary(operator, check, node, span),
            Op::Unary(operator, check) => self.unwrap(
                applied(quote!(__c::Unary), operator.function()),
                check,
                span,
            ),
            Op::Signed(operator) => {
                let [left, right] = [0, 1].map(|at| match (node.args[at].op, value(at)) {
                    (Op::Signed(_), terms) => terms,
                    (_, term) => quote_spanned!(span=> __c::either(#term).signed()),
                });
                let sign = symbol(operator.spelling().text());
                quote_spanned!(span=> (#left #sign #right))
            }
            Op::Chain { negative, overflow } => {
                let (terms, negative) = (
                    value(0),
                    negative.into_iter().map(|fault| self.fail(fault.0)),
                );
                let total = self.unwrap(
                    quote_spanned!(span=> chain.clamped()),
                    Aside(Some(overflow.0)),
                    span,
                );
                quote_spanned!(span=> match __c::Chain(#terms) { #(chain if chain.is_negative() => #negative,)* chain => #total })
            }
            Op::Less => infix("<"),
            Op::Equal => infix("=="),
            Op::FloatTest(test) => infix(test.spelling().text()),
            Op::Not => {
                let test = operand(0);
                quote_spanned!(span=> !#test)
            }
            Op::Fit(ty, fault) => {
                self.fit(&self.syntax().types[ty.index()], operand(0), fault.0, span)
            }
            Op::FloatBinary(operator) if operator.needs_std() => {
                applied(quote!(f64), operator.function())
            }
            Op::FloatUnary(operator) if operator.needs_std() => {
                applied(quote!(f64), operator.function())
            }
            Op::FloatBinary(operator) => applied(quote!(__c::FloatBinary), operator.function()),
            Op::FloatUnary(operator) => applied(quote!(__c::FloatUnary), operator.function()),
            Op::ToFloat => each(&|number| quote_spanned!(span=> __c::real(#(#number)*) as f64)),
            Op::ToInteger(fault) => {
                self.unwrap(applied(quote!(__c), "to_integer"), Aside(Some(fault)), span)
            }
            Op::Amount(fault) => {
                let (float, fail) = (operand(0), self.fail(fault));
                quote_spanned!(span=> match #float { amount if __c::is_amount(amount) => amount, _ => #fail })
            }
            Op::List(_) => each(&|items| quote_spanned!(span=> [#(#items),*])),
            Op::Repeat => {
                let (item, count) = (value(0), operand(1));
                quote_spanned!(span=> [#item; #count as usize])
            }
            Op::Tuple => each(&|parts| quote_spanned!(span=> (#(#parts,)*))),
            Op::Record(record) => self.record(
                &self.function.definition.records[record.index()],
                &node.args,
                span,
            ),
            Op::Field(member) => {
                let (base, name) = (operand(0), self.member(member, span));
                quote_spanned!(span=> #base.#name)
            }
            Op::Len => {
                let list = operand(0);
                quote_spanned!(span=> #list.len() as u64)
            }
            Op::Item(check) | Op::Slice(check) => self.part(node, check, span),
            Op::Apply(callee) | Op::Call(_, callee) => each(&|arguments| {
                let (call, fail) = (
                    names::call(&self.syntax().callees[callee.index()], arguments, span),
                    self.leave(quote!(__c::IN_CALLEE)),
                );
                let is_whole_cost =
                    matches!(node.op, Op::Call(..)) && self.function.signature.counts_integers();
                let check = is_whole_cost.then(|| quote_spanned!(span=> __c::number));
                quote_spanned! {span=>
                    match #call {
                        __c::Ok(value) => #check(value),
                        __c::Err(error) => { of_callee = __c::Some(error); #fail }
                    }
                }
            }),
            Op::Require(fault) => {
                // What only reports show is written too, so that rustc checks it.
                let (test, fail, shown) = (
                    operand(0),
                    self.fail(fault),
                    (1..node.args.len()).map(value),
                );
                quote_spanned!(span=> if #test { 0_u64 } else { #(let _ = #shown;)* #fail })
            }
            Op::Sum(NumberKind::Integer) => self.sum(&node.args, span),
            Op::Sum(NumberKind::Float) => {
                let terms = (0..node.args.len()).map(operand);
                quote_spanned!(span=> 0.0_f64 #(+ #terms)*)
            }
            Op::Max(NumberKind::Float) => {
                applied(quote!(__c::FloatBinary), FloatBinary::Max.function())
            }
            Op::Times(NumberKind::Integer) => self.binary(Binary::Mul, Check::TOTAL, node, span),
            Op::Times(NumberKind::Float) => {
                let (times, cost) = (operand(0), operand(1));
                quote_spanned!(span=> #times as f64 * #cost)
            }
            Op::Guard(kind) => self.guard(&node.args[0], &node.args[1], kind, span),
            Op::Series(index, degree, kind) => self.trips(index, node).series(degree.into(), kind),
            Op::Loop(index, Combine::Sum, NumberKind::Integer) => self.trips(index, node).sum(),
            Op::Loop(index, combine, kind) => self.trips(index, node).folded(combine, kind),
            Op::While(fault, kind) => trips::repeated(self, node, fault, kind),
            Op::Pending(pending) => self.pending(pending, node, span),
            Op::AsNumber
            | Op::Site(_)
            | Op::Written(_)
            | Op::Enter(_)
            | Op::Trip(_)
            | Op::Barrel(_)
            | Op::Max(NumberKind::Integer) => {
                unreachable!("no estimator has {:?}", node.op)
            }
        }
    }

    /// What depends on types that only rustc knows.
    fn pending(self, pending: Pending, node: &Node, span: Span) -> TokenStream {
        let (first, second) = (
            self.operand(&node.args[0]),
            node.args.get(1).map(|arg| self.value(arg)),
        );
        match pending {
            Pending::Either(operator, check) => {
                let function = Ident::new(operator.function(), span);
                self.unwrap(
                    quote_spanned!(span=> __c::either(#first).#function(#second)),
                    check,
                    span,
                )
            }
            Pending::Compare(FloatTest::Equal) => quote_spanned! {span=>
                match __c::comparable(#first, #second) {
                    (left, right) => __c::read(left).equals(&right, left as u64 == right as u64)
                }
            },
            Pending::Compare(test) => {
                let sign = symbol(test.spelling().text());
                quote_spanned!(span=> __c::arithmetic(#first) #sign (#second))
            }
            Pending::Cast(fault) => {
                let fail = self.fail(fault);
                quote_spanned!(span=> match __c::discrete(#first) { value if __c::read(value).casts() => value as u64, _ => #fail })
            }
            Pending::Is(constant) => {
                let path = &self.syntax().constants[constant.index()];
                quote_spanned!(span=> match #first { #path => true, _ => false })
            }
            Pending::Covers(arms) => {
                let arms = &self.syntax().arms[arms.0.index()];
                quote_spanned!(span=> match #first { #arms })
            }
            Pending::Adapt(Adapter::Read) => quote_spanned!(span=> __c::read(#first).wide()),
            Pending::Adapt(Adapter::Follow) => quote_spanned!(span=> __c::read(#first).followed()),
            Pending::Adapt(Adapter::Integer) => quote_spanned!(span=> __c::number(#first) as u64),
            Pending::Adapt(Adapter::Float) => {
                quote_spanned!(span=> ::core::convert::identity::<f64>(#first))
            }
            Pending::Adapt(Adapter::Borrow) => quote_spanned!(span=> &#first),
            Pending::Adapt(Adapter::Place) => quote_spanned!(span=> *#first),
            Pending::Adapt(Adapter::Few) => first,
            Pending::Adapt(Adapter::Narrow(ty)) => {
                let ty = &self.syntax().types[ty.index()];
                quote_spanned!(span=> #first as #ty)
            }
            Pending::Adapt(Adapter::Untyped) => match node.args[0].op {
                Op::Int(number) => spanned(Literal::u64_unsuffixed(number), span),
                Op::Float(float) => spanned(Literal::f64_unsuffixed(float), span),
                _ => first,
            },
            Pending::For(..) | Pending::Split(..) => {
                unreachable!("lowering has removed each loop as it was parsed")
            }
        }
    }

    fn lets(self, mut node: &Node, span: Span) -> TokenStream {
        let mut lets = TokenStream::new();
        while let Op::Let(var) | Op::LetMut(var) = node.op {
            let mutability = (node.op == Op::LetMut(var)).then(|| quote!(mut));
            let (var, value) = (local(var, span), self.value(&node.args[0]));
            lets.extend(quote_spanned!(span=> let #mutability #var = #value;));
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
            (Binary::DivCeil, _) if is_few(&node.args[1].op) => Ident::new("share", span),
            _ => Ident::new(operator.function(), span),
        };
        self.unwrap(
            quote_spanned!(span=> __c::Binary::#function(#left, #right)),
            check,
            span,
        )
    }

    fn fit(self, ty: &Type, value: TokenStream, fault: FaultId, span: Span) -> TokenStream {
        if is_unsigned(ty) {
            let fail = self.fail(fault);
            return quote_spanned!(span=> match #value { fits if fits <= <#ty as __c::Number>::MAX => fits, _ => #fail });
        }
        widened(
            ty,
            self.unwrap(
                quote_spanned!(span=> __c::slot::<#ty>().narrow(#value)),
                Aside(Some(fault)),
                span,
            ),
        )
    }

    fn sum(self, terms: &[Node], span: Span) -> TokenStream {
        let mut steps = TokenStream::new();
        let mut sum = None;
        for term in terms {
            let mut value = self.value(term);
            if matches!(term.op, Op::Require(_) | Op::Store(_)) {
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
            steps.extend(quote_spanned!(span=> let _sum = #value;));
            sum = Some(quote_spanned!(span=> _sum));
        }
        let sum = sum.unwrap_or(quote!(0_u64));
        quote_spanned!(span=> { #steps #sum })
    }

    /// A guarded cost is 0 anyway where its guard is false. So if it is cheap, it is tried first,
    /// and the guard is tested only if it fails. Whether a loop has trips is hard to predict, and
    /// this way nothing branches on it. A call is cheap if its callee says so.
    fn guard(self, test: &Node, cost: &Node, kind: NumberKind, span: Span) -> TokenStream {
        let is_dear = |op: &Op| matches!(op, Op::Loop(..) | Op::While(..) | Op::Store(_));
        if kind == NumberKind::Float || cost.any(&is_dear) || test.has_effect() {
            let (test, cost, zero) = (
                self.operand(test),
                self.value(cost),
                self.value(&kind.zero()),
            );
            return quote_spanned!(span=> if #test { #cost } else { #zero });
        }
        if !cost.has_effect()
            || (cost.op == Op::Times(kind) && !cost.args.iter().any(Node::has_effect))
        {
            return self.value(cost);
        }
        let trial = Self {
            depth: self.depth + 1,
            ..self
        };
        let done = Lifetime::new(&format!("'done{}", self.depth), Span::mixed_site());
        let callees = self.syntax().callees.iter().enumerate();
        let callees = callees.filter(|&(position, _)| {
            cost.any(
                &|op| matches!(op, Op::Apply(own) | Op::Call(_, own) if own.index() == position),
            )
        });
        let closed: Vec<_> = callees
            .map(|(position, callee)| names::is_closed(callee, position))
            .collect();
        let (test, cost, exit) = (self.operand(test), trial.value(cost), trial.exit());
        let skip = (!closed.is_empty())
            .then(|| quote_spanned!(span=> if !(#(#closed)&&*) && !#test { break #done 0 }));
        let fail = self.leave(quote_spanned!(span=> fault));
        quote_spanned! {span=> #done: {
            #skip
            let fault: usize = #exit: { break #done (#cost) };
            ::core::hint::cold_path();
            if #test { #fail } else { 0 }
        }}
    }
}

pub fn is_few(op: &Op) -> bool {
    *op == Op::Pending(Pending::Adapt(Adapter::Few))
}

fn spanned(mut literal: Literal, span: Span) -> TokenStream {
    literal.set_span(span);
    literal.into_token_stream()
}

fn symbol(sign: &str) -> TokenStream {
    sign.parse().expect("an operator is a token")
}
