//! The code for fields and items: reading them, assigning to them, and building structs.

use super::Writer;
use cyclecast_ir::*;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

impl Writer<'_> {
    /// An item or a sub-slice, as a place.
    pub(super) fn part(self, node: &Node, check: Check, span: Span) -> TokenStream {
        // The compiler knows the range of an item only from its type, and drops checks if it does.
        let is_item = matches!(node.op, Op::Item(_));
        let table = bytes(&node.args[0]).filter(|_| is_item);
        let list = table.as_ref().map_or_else(
            || self.operand(&node.args[0]),
            |table| quote!([#(#table),*]),
        );
        let bounds = node.args[1..].iter().map(|bound| self.value(bound));
        let (names, outside, part) = if is_item {
            (
                quote_spanned!(span=> _at),
                quote_spanned!(span=> _at >= _list.len() as u64),
                quote_spanned!(span=> &_list[_at as usize]),
            )
        } else {
            (
                quote_spanned!(span=> _start, _end),
                quote_spanned!(span=> _start > _end || _end > _list.len() as u64),
                quote_spanned!(span=> _list.split_at(_end as usize).0.split_at(_start as usize).1),
            )
        };
        let check = check
            .0
            .map(|fault| self.fail(fault))
            .map(|fail| quote!(if #outside { #fail }));
        let place = quote_spanned!(span=> *match (&#list, #(#bounds),*) { (_list, #names) => { #check #part } });
        match table {
            Some(_) => quote_spanned!(span=> (#place as u64)),
            None => place,
        }
    }

    pub(super) fn record(
        self,
        Record { ty, fields }: &Record,
        values: &[Node],
        span: Span,
    ) -> TokenStream {
        let path = &self.syntax().types[ty.index()];
        let base = values[fields.len()..].iter().map(|base| self.value(base));
        let fields = fields.iter().zip(values).map(|(&(member, fault), node)| {
            let (name, value) = (&self.syntax().words[member.name.index()], self.value(node));
            // A reference always fits. Written in place, it keeps its list alive in a `let`.
            if node.op == Op::Pending(Pending::Adapt(Adapter::Borrow)) {
                return quote!(#name: #value);
            }
            let slot = quote_spanned!(span=> __c::field_slot(|#path { #name: field, .. }| field));
            let value = self.unwrap(
                quote_spanned!(span=> #slot.narrow(#value)),
                Aside(Some(fault)),
                span,
            );
            quote!(#name: #value)
        });
        quote_spanned!(span=> #path { #(#fields,)* #(..#base)* })
    }

    pub(super) fn store(self, node: &Node, fault: FaultId, span: Span) -> TokenStream {
        let (place, mut value) = (&node.args[0], self.value(&node.args[1]));
        if !matches!(place.op, Op::Load(_)) {
            // Reading the place checks its indices.
            let read = self.operand(place);
            value = self.unwrap(
                quote_spanned!(span=> __c::slot_of(&#read).narrow(#value)),
                Aside(Some(fault)),
                span,
            );
        }
        let place = self.place(place, span);
        quote_spanned!(span=> { #place = #value; 0_u64 })
    }

    pub(super) fn place(self, node: &Node, span: Span) -> TokenStream {
        let base = node.args.first().map(|base| self.place(base, span));
        if let Op::Field(member) = node.op {
            let name = self.member(member, self.span(node));
            quote_spanned!(span=> #base.#name)
        } else if let Op::Item(_) = node.op {
            let index = self.operand(&node.args[1]);
            quote_spanned!(span=> #base[#index as usize])
        } else {
            self.value(node)
        }
    }

    pub(super) fn member(self, member: Member, span: Span) -> TokenStream {
        let mut name = self.syntax().words[member.name.index()].clone();
        name.set_span(span);
        name.into()
    }
}

/// The items of a list of small literals.
fn bytes(list: &Node) -> Option<Vec<u8>> {
    let items = list.args.iter().map(|item| item.int()?.try_into().ok());
    (matches!(list.op, Op::List(_)) && !list.args.is_empty()).then(|| items.collect())?
}
