//! Patterns, which become a test and some bindings.

use super::{
    arithmetic::compared,
    parser::Parser,
    typed::{Ty, Typed, is_capitalised},
};
use crate::function::Lets;
use cyclecast_ir::*;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Pat, PatIdent, Path, RangeLimits, Token, ext::IdentExt, punctuated::Punctuated};

/// Whether it is a mistake not to use what a pattern binds.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Required,
    Optional,
}

/// Whether some patterns must cover a value between them, with no `_` to catch the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Exhaustive,
    Partial,
}

/// What a pattern does with a value.
pub struct Matched {
    pub test: Node,
    pub bindings: Lets,
    /// The pattern without its bindings, for the compiler to check.
    outline: TokenStream,
    /// Whether the outline matches more than the pattern does.
    loose: bool,
    /// Whether the pattern fits the value without the compiler's help.
    evident: bool,
}

impl Matched {
    /// An arm for [`Parser::covered`].
    pub fn arm(&self, guarded: bool) -> TokenStream {
        let (outline, guard) = (
            &self.outline,
            (guarded || self.loose).then(|| quote!(if true)),
        );
        quote!(#outline #guard => (),)
    }
}

impl Parser<'_> {
    /// Asks for a check that these arms cover the value.
    pub(super) fn covered(&mut self, value: &Typed, arms: TokenStream) -> Node {
        self.syntax.arms.push(arms);
        Pending::Covers(Aside(ArmsId::new(self.syntax.arms.len() - 1))).of([self.stand_in(value)])
    }

    /// Any value of the same type will do for that, and one that is no index leaves a loop closed.
    fn stand_in(&mut self, value: &Typed) -> Node {
        let node = match &value.ty {
            Ty::Integer => 0.into(),
            Ty::Float => NumberKind::Float.zero(),
            Ty::Bool => false.into(),
            Ty::Tuple(parts) => Op::Tuple.of((0..parts.len()).map(|at| {
                let part = self.part(value, at);
                self.stand_in(&part)
            })),
            _ => value.node.clone().adapted(Adapter::Borrow),
        };
        node.at(value.node.span.0)
    }

    /// The value that a pattern is matched with. Patterns see through references, so it drops `*`.
    pub(super) fn subject(&mut self, expr: &Expr) -> Typed {
        self.place(expr).read_in_place()
    }

    /// The value in a form that can be mentioned many times.
    pub(super) fn stable(&mut self, value: Typed, lets: &mut Lets) -> Typed {
        let Typed { mut node, ty } = value;
        if node.op != Op::Tuple {
            return ty.of_node(self.atom(node, lets, "value"));
        }
        node.args = node
            .args
            .into_iter()
            .map(|part| self.atom(part, lets, "part"))
            .collect();
        ty.of_node(node)
    }

    /// Binds a pattern that must match, as in `let` and `for`.
    pub(super) fn bind(&mut self, pattern: &Pat, value: Typed, usage: Usage) -> Lets {
        let mut lets = Lets::default();
        let first_new = self.definition.variables.len();
        let value = match pattern {
            Pat::Ident(PatIdent { subpat: None, .. }) => value,
            _ => self.stable(value, &mut lets),
        };
        self.lend_names(pattern, &value.node, first_new);
        let matched = self.pattern(pattern, &value, usage, Coverage::Exhaustive);
        if !matched.evident {
            lets.check(self.covered(&value, matched.arm(false)));
        }
        lets.append(matched.bindings);
        lets
    }

    /// Lowering keeps the variable that holds a value, and drops the user's `let` of it. So those
    /// that the compiler has added, from this position on, take the user's names.
    pub(super) fn lend_names(&mut self, pattern: &Pat, value: &Node, first_new: usize) {
        match (pattern, value.op) {
            (Pat::Ident(it), Op::Local(var)) if var.index() >= first_new => {
                self.definition.variables[var.index()].name = it.ident.unraw().to_string();
            }
            (Pat::Ident(_), Op::Binary(Binary::Add, _)) if value.args[0].is_zero() => {
                self.lend_names(pattern, &value.args[1], first_new);
            }
            (Pat::Reference(it), _) => self.lend_names(&it.pat, value, first_new),
            (Pat::Tuple(it), Op::Tuple) if it.elems.len() == value.args.len() => {
                for (pattern, part) in it.elems.iter().zip(&value.args) {
                    self.lend_names(pattern, part, first_new);
                }
            }
            _ => {}
        }
    }

    pub(super) fn pattern(
        &mut self,
        pattern: &Pat,
        value: &Typed,
        usage: Usage,
        coverage: Coverage,
    ) -> Matched {
        let mut matched = Matched {
            test: true.into(),
            bindings: Lets::default(),
            outline: TokenStream::new(),
            loose: false,
            evident: true,
        };
        let mut reader = Reader {
            parser: self,
            usage,
            coverage,
            matched: &mut matched,
        };
        let (test, outline) = reader.read(pattern, value);
        Matched {
            test,
            outline,
            ..matched
        }
    }
}

/// A pattern's test and outline.
type Reading = (Node, TokenStream);

struct Reader<'a, 'p> {
    parser: &'a mut Parser<'p>,
    usage: Usage,
    coverage: Coverage,
    matched: &'a mut Matched,
}

impl Reader<'_, '_> {
    fn read(&mut self, pattern: &Pat, value: &Typed) -> Reading {
        self.matched.evident &= match (pattern, &value.ty) {
            (Pat::Tuple(tuple), Ty::Tuple(parts)) => tuple.elems.len() == parts.len(),
            (Pat::Ident(it), _) => !is_capitalised(&it.ident),
            _ => matches!(pattern, Pat::Wild(_) | Pat::Paren(_) | Pat::Reference(_)),
        };
        match pattern {
            Pat::Wild(it) => (true.into(), it.to_token_stream()),
            Pat::Paren(it) => self.read(&it.pat, value),
            Pat::Reference(it) => {
                let value = value.clone().followed(self.parser.span(it.and_token.span));
                self.read(&it.pat, &value)
            }
            Pat::Ident(it) if is_capitalised(&it.ident) => {
                self.constant(&it.ident.clone().into(), value)
            }
            Pat::Ident(it) => self.binding(it, value),
            Pat::Path(it) => self.constant(&it.path, value),
            Pat::Lit(it) => self.literal(&Expr::Lit(it.clone()), value),
            Pat::Range(it) => self.range(it, value),
            Pat::Or(it) => self.alternatives(it, value),
            Pat::Tuple(it) => {
                let (test, parts) = self.parts(&it.elems, |parser, at| parser.part(value, at));
                (test, quote_spanned!(it.paren_token.span=> (#(#parts,)*)))
            }
            Pat::TupleStruct(it) => {
                let (test, parts) = self.parts(&it.elems, |parser, at| parser.part(value, at));
                let path = &it.path;
                (
                    test,
                    quote_spanned!(it.paren_token.span=> #path(#(#parts,)*)),
                )
            }
            Pat::Slice(it) => self.slice(it, value),
            Pat::Struct(it) => self.record(it, value),
            _ => self.refuse(
                pattern,
                "a model cannot use this pattern: bind a name, and test it with `if`",
            ),
        }
    }

    fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> Reading {
        self.parser.refuse(&tokens, &tokens, message);
        (true.into(), quote!(_))
    }

    fn binding(&mut self, it: &PatIdent, value: &Typed) -> Reading {
        let read = value.clone().read();
        let binding = self.parser.declare(&it.ident, read.ty);
        binding.is_mutable = it.mutability.is_some();
        let var = binding.var;
        if self.usage == Usage::Required && !it.ident.to_string().starts_with('_') {
            self.parser.unused.push((var, it.ident.clone()));
        }
        let op = it.mutability.map_or(Op::Let(var), |_| Op::LetMut(var));
        self.matched.bindings.0.push((op, read.node));
        match &it.subpat {
            Some((_, inner)) => self.read(inner, value),
            None => (true.into(), quote_spanned!(it.ident.span()=> _)),
        }
    }

    fn constant(&mut self, path: &Path, value: &Typed) -> Reading {
        // `K2` or `RELU` may be a number or a variant. Either can be compared, but the compiler must
        // see the variants of an exhaustive `match`.
        let name = path.segments[path.segments.len() - 1].ident.to_string();
        let may_be_number = !name.contains(char::is_lowercase)
            && (self.coverage == Coverage::Partial || name.contains('_'));
        let subject = value.clone().read_in_place();
        if value.ty != Ty::Integer && !may_be_number {
            let variant = self.parser.constant_id(syn::parse_quote!(#path));
            let span = self.parser.span(path.segments[0].ident.span());
            return (
                Pending::Is(variant).of([subject.node]).at(span),
                path.to_token_stream(),
            );
        }
        // A constant may be narrower than the value, which no pattern allows.
        self.matched.loose = true;
        let constant = self.parser.value(&syn::parse_quote!(#path));
        let test = match subject.ty {
            Ty::Integer => Op::Equal.of([subject.node, constant.integer()]),
            _ => Pending::Compare(FloatTest::Equal).of([subject.node, constant.node]),
        };
        (test, quote!(_))
    }

    fn literal(&mut self, literal: &Expr, value: &Typed) -> Reading {
        let expected = self.parser.value(literal).node;
        let value = value.clone().read();
        match expected.op {
            Op::Bool(true) => (value.node, literal.to_token_stream()),
            Op::Bool(false) => (!value.node, literal.to_token_stream()),
            Op::Int(_) => {
                let outline = unsuffixed(&expected);
                (Op::Equal.of([value.integer(), expected]), outline)
            }
            _ => self.refuse(
                literal,
                "a model matches integers and `bool`: compare a float with `if`",
            ),
        }
    }

    fn range(&mut self, it: &syn::PatRange, value: &Typed) -> Reading {
        let value = value.clone().integer();
        let [start, end] =
            [&it.start, &it.end].map(|end| end.as_ref().map(|end| self.parser.integer(end)));
        let ends = [&start, &end].map(|end| end.as_ref().map(unsuffixed));
        let outline = match ends.iter().flatten().any(TokenStream::is_empty) {
            false => {
                let ([start, end], limits) = (ends, it.limits);
                quote!(#start #limits #end)
            }
            true => {
                self.matched.loose = true;
                quote!(_)
            }
        };
        (
            within(Some(NumberKind::Integer), value, [start, end], it.limits),
            outline,
        )
    }

    fn alternatives(&mut self, it: &syn::PatOr, value: &Typed) -> Reading {
        let bound = self.matched.bindings.0.len();
        let (tests, outlines): (Vec<_>, Vec<_>) =
            it.cases.iter().map(|case| self.read(case, value)).unzip();
        if self.matched.bindings.0.len() > bound {
            return self.refuse(
                it,
                "in a model, alternatives bind no names: give each an arm of its own",
            );
        }
        let test = tests
            .into_iter()
            .rfold(false.into(), |rest, test| test.or(rest));
        (test, quote!(#(#outlines)|*))
    }

    fn parts(
        &mut self,
        patterns: &Punctuated<Pat, Token![,]>,
        part: impl Fn(&mut Parser, usize) -> Typed,
    ) -> (Node, Vec<TokenStream>) {
        let readings = patterns
            .iter()
            .enumerate()
            .map(|(at, pattern)| match pattern {
                Pat::Rest(rest) if at + 1 == patterns.len() => {
                    (true.into(), rest.to_token_stream())
                }
                Pat::Rest(rest) => self.refuse(
                    rest,
                    "in a model, `..` comes last: write `_` for each part before",
                ),
                _ => {
                    let part = part(self.parser, at);
                    self.read(pattern, &part)
                }
            });
        let (tests, outlines): (Vec<_>, _) = readings.unzip();
        (all(tests), outlines)
    }

    fn slice(&mut self, it: &syn::PatSlice, value: &Typed) -> Reading {
        // The length is tested first. The check keeps lowering from moving an item out from under that.
        let item = |_: &mut Parser, at| {
            value
                .clone()
                .item((at as u64).into(), Check::TOTAL)
                .read_in_place()
        };
        let (test, parts) = self.parts(&it.elems, item);
        let (len, listed) = (Op::Len.of([value.node.clone()]), it.elems.len() as u64);
        let fits = match it.elems.last() {
            Some(Pat::Rest(_)) => !len.less((listed - 1).into()),
            _ => Op::Equal.of([len, listed.into()]),
        };
        (
            fits.and(test),
            quote_spanned!(it.bracket_token.span=> [#(#parts,)*]),
        )
    }

    fn record(&mut self, it: &syn::PatStruct, value: &Typed) -> Reading {
        let readings = it.fields.iter().map(|syn::FieldPat { member, pat, .. }| {
            let field = self.parser.field(value.clone(), member);
            let (test, outline) = self.read(pat, &field);
            (test, quote!(#member: #outline))
        });
        let (tests, fields): (Vec<_>, Vec<_>) = readings.unzip();
        let (path, rest) = (&it.path, &it.rest);
        (
            all(tests),
            quote_spanned!(it.brace_token.span=> #path { #(#fields,)* #rest }),
        )
    }
}

/// Whether a number lies in a range.
pub fn within(
    kind: Option<NumberKind>,
    value: Node,
    [start, end]: [Option<Node>; 2],
    limits: RangeLimits,
) -> Node {
    let above = start.map(|start| compared(kind, FloatTest::AtMost, vec![start, value.clone()]));
    let below = end.map(|end| match limits {
        RangeLimits::HalfOpen(_) => compared(kind, FloatTest::Less, vec![value, end]),
        RangeLimits::Closed(_) => compared(kind, FloatTest::AtMost, vec![value, end]),
    });
    all(above.into_iter().chain(below).collect())
}

fn all(tests: Vec<Node>) -> Node {
    tests
        .into_iter()
        .rfold(true.into(), |rest, test| test.and(rest))
}

/// A literal number that fits any integer type, or nothing for another expression.
fn unsuffixed(number: &Node) -> TokenStream {
    number
        .int()
        .map(Literal::u64_unsuffixed)
        .into_token_stream()
}
