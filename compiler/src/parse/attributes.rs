//! The attributes on a statement.

use super::{parser::Parser, refusal::closest};
use crate::function::Lets;
use cyclecast_ir::*;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Attribute, Expr, ExprGroup, LitStr, Meta, Token, punctuated::Punctuated};

const OURS: [&str; 4] = ["barrel", "split", "parallel", "label"];
/// Each can triple the code of its loop.
const MAX_SPLITS: usize = 4;
/// These mean nothing to a model, but other tools read them.
const IGNORED: [&str; 6] = ["doc", "allow", "expect", "warn", "deny", "rustfmt"];

#[derive(Default)]
pub struct Attributes<'a> {
    pub barrels: Vec<Factor<'a>>,
    pub splits: Vec<Factor<'a>>,
    pub parallel: Option<&'a Attribute>,
    pub label: Option<String>,
}

/// The number in `#[barrel(n)]` or `#[split(n)]`.
pub struct Factor<'a> {
    pub attribute: &'a Attribute,
    pub value: Node,
    /// Reports that it is 0.
    pub fault: FaultId,
    /// Whether a split deals its trips out in turn.
    pub is_round_robin: bool,
}

impl Attributes<'_> {
    pub fn combine(&self) -> Combine {
        self.parallel.map_or(Combine::Sum, |_| Combine::Max)
    }

    pub fn is_empty(&self) -> bool {
        self.barrels.is_empty() && self.parallel.is_none() && self.label.is_none()
    }
}

impl Parser<'_> {
    pub(super) fn attributes<'a>(&mut self, attributes: &'a [Attribute]) -> Attributes<'a> {
        let mut found = Attributes::default();
        for attribute in attributes {
            let first = attribute.path().segments.first();
            let name = first
                .map(|segment| segment.ident.to_string())
                .unwrap_or_default();
            match &*name {
                "barrel" | "split" | "parallel" | "label" if self.costs.is_none() => {
                    self.refuse(
                        attribute,
                        attribute,
                        "this attribute is about costs, and nothing here has one",
                    );
                }
                "split" if found.splits.len() == MAX_SPLITS => {
                    self.refuse(
                        attribute,
                        attribute,
                        format!("a loop has at most {MAX_SPLITS} of `#[split]`"),
                    );
                }
                "barrel" => found.barrels.extend(self.factor(attribute, &name)),
                "split" => found.splits.extend(self.factor(attribute, &name)),
                "parallel" if matches!(attribute.meta, Meta::Path(_)) => {
                    found.parallel = Some(attribute)
                }
                "parallel" => {
                    let message = "`#[parallel]` takes no number: to share trips among `n`, write `#[split(n)]`";
                    self.refuse(attribute, attribute, message);
                }
                "label" => match attribute.parse_args::<LitStr>() {
                    Ok(label) => found.label = Some(label.value()),
                    Err(_) => self.errors.at(
                        attribute,
                        "write the label as a string: `#[label(\"KyLoop\")]`",
                    ),
                },
                "cfg" if matches!(attribute.meta, Meta::List(_)) => {}
                _ if IGNORED.contains(&&*name) => {}
                _ => {
                    let way_out = match closest(&name, OURS) {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None => "it has `barrel`, `split`, `parallel` and `label`".to_owned(),
                    };
                    let message = format!("a model has no attribute `{name}`: {way_out}");
                    self.refuse(attribute.path(), attribute, message);
                }
            }
        }
        found
    }

    /// The cost of a statement, which counts only where its `#[cfg]`s hold.
    pub(super) fn configured(&mut self, attributes: &[Attribute], cost: Node) -> Node {
        attributes
            .iter()
            .filter_map(predicate)
            .fold(cost, |cost, predicate| {
                let holds = self.constant(syn::parse_quote!(::core::cfg!(#predicate)));
                holds.node.choose(cost, self.kind().zero())
            })
    }

    /// Refuses attributes where they can have no effect.
    pub(super) fn no_attributes(&mut self, attributes: &[Attribute]) {
        let found = self.attributes(attributes);
        if let Some(first) = attributes.first()
            && !(found.is_empty() && found.splits.is_empty())
        {
            self.errors
                .at(first, "this attribute goes on a loop or a block");
        }
        if let Some(cfg) = attributes.iter().find(|it| predicate(it).is_some()) {
            let message = "in a model, `#[cfg]` goes on a statement that has a cost: choose a value with `if cfg!(..)`";
            self.errors.at(cfg, message);
        }
    }

    pub(super) fn no_splits(&mut self, attributes: &Attributes) {
        for split in &attributes.splits {
            let message = "`#[split]` shares out the trips of a loop over a range: \
                           put it on `for _ in a..b`, or use `#[parallel]`";
            self.errors.at(split.attribute, message);
        }
    }

    /// Reads `inside` as the contents of a new level, which has the attributes' label and barrels.
    pub(super) fn within(
        &mut self,
        level: LevelId,
        attributes: Attributes,
        inside: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let barrels = attributes
            .barrels
            .iter()
            .map(|barrel| barrel.attribute.to_token_stream());
        self.syntax.levels[level.index()].barrels.extend(barrels);
        let own = &mut self.definition.levels[level.index()];
        own.barrel |= !attributes.barrels.is_empty();
        own.parallel |= attributes.parallel.is_some();
        own.label = attributes.label;
        let outer = std::mem::replace(&mut self.level, level);
        let cost = inside(self);
        self.level = outer;
        attributes
            .barrels
            .into_iter()
            .rev()
            .fold(cost, |cost, barrel| {
                let mut lets = Lets::default();
                let factor = self.atom(barrel.value, &mut lets, "slowdown");
                let issues = Op::Require(barrel.fault).of([factor.is_positive()]);
                let kind = self.kind();
                lets.around(
                    Op::Sum(kind).of([kind.of(issues), Op::Barrel(kind).of([factor, cost])]),
                )
            })
    }

    fn factor<'a>(&mut self, attribute: &'a Attribute, name: &str) -> Option<Factor<'a>> {
        let operands = attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let operands: Vec<_> = operands.into_iter().flatten().collect();
        let (count, is_round_robin) = match &operands[..] {
            [count] => (count, false),
            [count, Expr::Path(how)] if name == "split" && how.path.is_ident("round_robin") => {
                (count, true)
            }
            [_, how, ..] if name == "split" => {
                self.refuse(
                    how,
                    attribute,
                    "shares are contiguous, unless you write `#[split(n, round_robin)]`",
                );
                return None;
            }
            _ => {
                self.refuse(
                    attribute,
                    attribute,
                    format!("say among how many: `#[{name}(chip.workers)]`"),
                );
                return None;
            }
        };
        Some(Factor {
            attribute,
            is_round_robin,
            value: self.integer(count),
            fault: self.fault_in(
                ErrorKind::DivisionByZero,
                count,
                &format!("is 0 in `#[{name}]`"),
            ),
        })
    }
}

/// What a `#[cfg(..)]` tests.
fn predicate(attribute: &Attribute) -> Option<&TokenStream> {
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(&list.tokens),
        _ => None,
    }
}

macro_rules! attributes_of {
    ($($kind:ident)*) => {
        /// The attributes of an expression that a model may contain.
        pub fn of(expr: &Expr) -> &[Attribute] {
            match expr {
                $(Expr::$kind(it) => &it.attrs,)*
                _ => &[],
            }
        }

        /// A fragment of a declarative macro, with the attributes that were written before it.
        pub fn ungrouped(group: &ExprGroup) -> Expr {
            let mut expr = (*group.expr).clone();
            match &mut expr {
                $(Expr::$kind(it) => it.attrs = [&group.attrs[..], &it.attrs].concat(),)*
                _ => {}
            }
            expr
        }
    };
}

attributes_of!(
    Array Assign Binary Block Call Cast Field ForLoop Group If Index Lit Macro Match MethodCall Paren Path
    Reference Repeat Struct Tuple Unary While
);
