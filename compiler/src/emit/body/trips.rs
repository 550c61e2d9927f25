//! The code for a cost that differs from trip to trip.

use super::{Writer, is_few};
use crate::emit::names::local;
use cyclecast_ir::*;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;

/// A `Series` or a `Loop`.
pub struct Trips<'a> {
    writer: Writer<'a>,
    node: &'a Node,
    span: Span,
    index: Ident,
    /// The cost of the trip that `index` names.
    body: TokenStream,
}

impl<'a> Writer<'a> {
    pub(super) fn trips(self, index: Var, node: &'a Node) -> Trips<'a> {
        let span = self.span(node);
        Trips {
            writer: self,
            node,
            span,
            index: local(index, span),
            body: self.value(&node.args[2]),
        }
    }
}

impl Trips<'_> {
    /// Puts `start` and `end` in scope.
    fn in_range(&self, code: TokenStream) -> TokenStream {
        let [start, end] = [0, 1].map(|at| self.writer.value(&self.node.args[at]));
        quote_spanned!(self.span=> { let (start, end): (u64, u64) = (#start, #end); #code })
    }

    fn checked(&self, option: TokenStream) -> TokenStream {
        self.writer.unwrap(option, Check::TOTAL, self.span)
    }

    pub fn series(&self, degree: usize, kind: NumberKind) -> TokenStream {
        let Self {
            span, index, body, ..
        } = self;
        if kind == NumberKind::Float {
            return self.in_range(quote_spanned! {*span=>
                let mut samples = __c::FloatSamples::new(start, end, #degree);
                while let __c::Some(#index) = samples.next_index() {
                    let sample: f64 = #body;
                    samples.push(sample);
                }
                samples.sum()
            });
        }
        let sum = if degree <= 1 {
            let last = self.checked(quote_spanned!(*span=> __c::Binary::minus(end, 1)));
            quote_spanned! {*span=> __c::arithmetic_sum(
                { let #index = start; #body },
                { let #index = #last; #body },
                u64::wrapping_sub(end, start),
            )}
        } else {
            quote_spanned! {*span=> ({
                let mut samples = __c::Samples::new(start, end, #degree);
                while let __c::Some(#index) = samples.next_index() {
                    let sample: u64 = #body;
                    samples.push(sample as i128);
                }
                samples.sum()
            })}
        };
        self.in_range(self.checked(sum))
    }

    /// Any loop, in the plain way.
    pub fn folded(&self, combine: Combine, kind: NumberKind) -> TokenStream {
        let Self {
            span, index, body, ..
        } = self;
        let neutral = self.writer.value(&crate::lower::neutral(combine, kind));
        let step = step(self.writer, (combine, kind), body, *span);
        self.in_range(quote_spanned! {*span=>
            let (mut #index, mut total) = (start, #neutral);
            while #index < end {
                #step
                #index += 1;
            }
            total
        })
    }

    /// Lists are mostly short, so the main cost of a loop is to start it and to mispredict its end.
    /// A lone trip runs no loop. Nor do the trips that fill no vector, if they can be repeated.
    pub fn sum(&self) -> TokenStream {
        let Self {
            span, index, body, ..
        } = self;
        let cost = &self.node.args[2];
        let (stop, rest) = if cost.has_effect() {
            (quote_spanned!(*span=> end), quote!())
        } else {
            let rest = quote_spanned! {*span=>
                let mut lane = 0;
                while lane < __c::LANES - 1 && start < end {
                    let #index = __c::spare_trip(stop, end, lane);
                    let trip: u64 = #body;
                    total = total.plus(trip & __c::spare_mask(stop, end, lane));
                    lane += 1;
                }
            };
            (quote_spanned!(*span=> __c::whole_vectors(start, end)), rest)
        };
        let sum = self.checked(quote_spanned!(*span=> total.sum()));
        let all = quote_spanned! {*span=>
            let (mut #index, stop, mut total) = (start, #stop, __c::Total::ZERO);
            while #index < stop {
                total = total.plus(#body);
                #index += 1;
            }
            #rest
            #sum
        };
        // A loop that shares out trips needs many registers. This keeps its spills off the lone trip.
        let rare = cost
            .any(&is_few)
            .then(|| quote!(::core::hint::cold_path();));
        // Writing outer loops twice as well would double the code at each level.
        self.in_range(if cost.any(&|op| matches!(op, Op::Loop(..) | Op::While(..))) {
            all
        } else {
            quote_spanned!(*span=> if u64::wrapping_sub(end, start) == 1 { let #index = start; #body } else { #rare #all })
        })
    }
}

/// A `while`.
pub fn repeated(writer: Writer, node: &Node, fault: FaultId, kind: NumberKind) -> TokenStream {
    let (span, zero, fail) = (
        writer.span(node),
        writer.value(&kind.zero()),
        writer.fail(fault),
    );
    let (test, step) = (
        writer.operand(&node.args[0]),
        step(
            writer,
            (Combine::Sum, kind),
            &writer.value(&node.args[1]),
            span,
        ),
    );
    quote_spanned! {span=> {
        let (mut trips, mut total) = (0_u64, #zero);
        while #test {
            if trips == __c::MAX_TRIPS { #fail }
            trips += 1;
            #step
        }
        total
    }}
}

/// Joins one more trip to `total`.
fn step(
    writer: Writer,
    (combine, kind): (Combine, NumberKind),
    body: &TokenStream,
    span: Span,
) -> TokenStream {
    let (on_integers, on_floats) = combine.operator();
    let function = Ident::new(on_floats.function(), span);
    let joined = match kind {
        NumberKind::Integer => {
            let check = Aside(on_integers.failure().map(|_| FaultId::TOTAL));
            writer.unwrap(
                quote_spanned!(span=> __c::Binary::#function(total, trip)),
                check,
                span,
            )
        }
        NumberKind::Float => quote_spanned!(span=> __c::FloatBinary::#function(total, trip)),
    };
    quote_spanned!(span=> let trip = #body; total = #joined;)
}
