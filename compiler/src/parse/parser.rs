//! The state of the parser: the tables that fill while a body is read, and the names in scope.

use super::{
    text::{docs, text},
    typed::{Ty, Typed},
};
use crate::{
    errors::Errors,
    function::{Callee, Function, Lets, LevelSyntax, Signature, Syntax, fresh},
};
use cyclecast_ir::*;
use proc_macro2::{Span, TokenTree};
use quote::ToTokens;
use syn::{Block, Expr, Ident, ext::IdentExt};

pub struct Parser<'a> {
    pub errors: &'a mut Errors,
    pub signature: &'a Signature,
    pub body: &'a Block,
    pub definition: Definition,
    pub syntax: Syntax,
    /// The names in scope, innermost last.
    pub scope: Vec<Binding>,
    /// The variables that must be used and have not been yet.
    pub unused: Vec<(Var, Ident)>,
    /// The level that is being read.
    pub level: LevelId,
    /// The kind of cost that a statement has here. In a block that gives a value it has none.
    pub costs: Option<NumberKind>,
    /// Whether the value that is being read is declared a float, as `sum()` and `into()` must know.
    pub wants_float: bool,
    /// How many expressions are open.
    pub depth: usize,
}

pub struct Binding {
    pub name: String,
    span: Span,
    pub var: Var,
    pub ty: Ty,
    pub is_mutable: bool,
}

impl<'a> Parser<'a> {
    /// Starts on a function, with its parameters in scope.
    pub fn new(
        signature: &'a Signature,
        role: Role,
        body: &'a Block,
        errors: &'a mut Errors,
    ) -> Self {
        let (name, braces) = (&signature.name, body.brace_token.span.join());
        let definition = Definition {
            name: name.unraw().to_string(),
            owner: signature.owner.as_ref().map(|owner| text(&owner.ty).whole),
            docs: docs(&signature.attributes),
            role,
            unit: String::new(),
            is_const: signature.constness.is_some(),
            is_always_inlined: signature.attributes.iter().any(|it| {
                it.path().is_ident("inline")
                    && it.parse_args::<Ident>().is_ok_and(|how| how == "always")
            }),
            file: String::new(),
            source: braces.source_text().unwrap_or_default(),
            source_line: braces.start().line as u32,
            parameters: Vec::new(),
            returns: TypeId::new(signature.parameters.len()),
            levels: Vec::new(),
            faults: Vec::new(),
            variables: Vec::new(),
            types: Vec::new(),
            constants: Vec::new(),
            callees: Vec::new(),
            places: Vec::new(),
            words: Vec::new(),
            records: Vec::new(),
            cost: 0.into(),
            estimator: 0.into(),
            undecided: None,
            nest: None,
            opaque: None,
        };
        let mut parser = Self {
            errors,
            signature,
            body,
            definition,
            syntax: Syntax::default(),
            scope: Vec::new(),
            unused: Vec::new(),
            level: LevelId(0),
            costs: None,
            wants_float: false,
            depth: 0,
        };
        parser.add_level(LevelKind::Model, name.unraw().to_string(), name.span());
        parser.fault(
            ErrorKind::Overflow,
            name.span(),
            "the total overflows 64 bits".to_owned(),
        );
        for parameter in &signature.parameters {
            let (own, ty) = (parameter.name.unraw().to_string(), &parameter.ty);
            let reason = format!("the argument for `{own}` does not fit `{}`", text(ty));
            let fault = parser.fault(ErrorKind::Narrowing, name.span(), reason);
            parser.definition.parameters.push(Parameter {
                name: own,
                ty: Type::U64,
                fault,
                trend: Trend::Unknown,
            });
            parser.syntax.types.push(ty.clone());
            parser.declare(&parameter.name, Ty::of(ty));
        }
        parser.syntax.types.push(signature.returns.clone());
        parser
    }

    /// The function's tables, with this body.
    pub fn finish(mut self, cost: Node) -> impl FnOnce(Signature) -> Function + use<> {
        if self
            .syntax
            .callees
            .iter()
            .any(|callee| matches!(callee, Callee::Method(..)))
        {
            for node in cost.walk() {
                if let Op::Let(var) | Op::LetMut(var) = node.op {
                    self.syntax.bindings.insert(var, node.args[0].clone());
                }
            }
        }
        self.syntax.unused = self.unused.into_iter().map(|(_, name)| name).collect();
        let (definition, syntax) = (
            Definition {
                cost,
                ..self.definition
            },
            self.syntax,
        );
        |signature| Function {
            definition,
            signature,
            syntax,
        }
    }

    /// The kind of number that statements give here.
    pub fn kind(&self) -> NumberKind {
        self.costs.unwrap_or(NumberKind::Integer)
    }

    pub fn fresh(&mut self, name: &str) -> Var {
        fresh(&mut self.definition.variables, name)
    }

    pub fn atom(&mut self, node: Node, lets: &mut Lets, name: &str) -> Node {
        lets.atom(node, &mut self.definition.variables, name)
    }

    /// Brings a name into scope.
    pub fn declare(&mut self, name: &Ident, ty: Ty) -> &mut Binding {
        let (name, span) = (name.unraw().to_string(), name.span());
        let var = self.fresh(&name);
        self.scope.push_mut(Binding {
            name,
            span,
            var,
            ty,
            is_mutable: false,
        })
    }

    /// What a name is bound to.
    pub fn binding(&self, name: &Ident) -> Option<&Binding> {
        let wanted = name.unraw().to_string();
        let namesakes: Vec<_> = self.scope.iter().filter(|it| it.name == wanted).collect();
        match namesakes[..] {
            [only] => Some(only),
            // A variable that a declarative macro binds does not shadow one of its caller's.
            _ => namesakes
                .iter()
                .rfind(|it| hygiene(it.span) == hygiene(name.span()))
                .or(namesakes.last())
                .copied(),
        }
    }

    /// The variable of this name, which now counts as used.
    pub fn lookup(&mut self, name: &Ident) -> Option<Typed> {
        let &Binding {
            var,
            ref ty,
            is_mutable,
            ..
        } = self.binding(name)?;
        let (ty, op) = (
            ty.clone(),
            if is_mutable {
                Op::Load(var)
            } else {
                Op::Local(var)
            },
        );
        self.unused.retain(|&(unused, _)| unused != var);
        Some(ty.of_node(op.of([]).at(self.span(name.span()))))
    }

    /// Runs `read` with a scope of its own.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let value = read(self);
        self.scope.truncate(outer);
        value
    }

    pub fn add_level(&mut self, kind: LevelKind, name: String, span: Span) -> LevelId {
        let (parent, line) = (self.level, span.start().line as u32);
        self.definition.levels.push(Level {
            kind,
            name,
            label: None,
            parent,
            line,
            barrel: false,
            parallel: false,
        });
        self.syntax.levels.push(LevelSyntax {
            span,
            barrels: Vec::new(),
            is_busy: false,
        });
        LevelId::new(self.syntax.levels.len() - 1)
    }

    /// Notes that the levels around this place are not empty.
    pub fn mark_busy(&mut self) {
        let mut level = self.level.index();
        while !std::mem::replace(&mut self.syntax.levels[level].is_busy, true) {
            level = self.definition.levels[level].parent.index();
        }
    }

    pub fn fault(&mut self, kind: ErrorKind, span: Span, reason: String) -> FaultId {
        let line = span.start().line as u32;
        self.definition.faults.push(Fault {
            kind,
            line,
            reason,
            holes: Vec::new(),
        });
        FaultId::new(self.definition.faults.len() - 1)
    }

    /// A fault that quotes the user's expression.
    pub fn fault_in(&mut self, kind: ErrorKind, tokens: impl ToTokens, what: &str) -> FaultId {
        let text = text(tokens);
        self.fault(kind, text.span, format!("`{text}` {what}"))
    }

    pub fn span(&mut self, span: Span) -> SpanId {
        self.syntax.spans.push(span);
        SpanId::new(self.syntax.spans.len())
    }

    // Equal names get one id, so that equal expressions are equal nodes.

    pub fn type_id(&mut self, ty: &syn::Type) -> TypeId {
        let (types, written) = (&mut self.syntax.types, ty.to_token_stream().to_string());
        let known = types
            .iter()
            .position(|own| own.to_token_stream().to_string() == written);
        TypeId::new(known.unwrap_or_else(|| {
            types.push(ty.clone());
            types.len() - 1
        }))
    }

    pub fn constant_id(&mut self, constant: Expr) -> ConstantId {
        let (constants, name) = (&mut self.definition.constants, text(&constant).whole);
        ConstantId::new(
            constants
                .iter()
                .position(|own| own.name == name)
                .unwrap_or_else(|| {
                    constants.push(NamedConstant::new(name));
                    self.syntax.constants.push(constant);
                    constants.len() - 1
                }),
        )
    }

    pub fn word_id(&mut self, word: String, token: TokenTree) -> WordId {
        let (words, tokens) = (&mut self.definition.words, &mut self.syntax.words);
        let known = words
            .iter()
            .zip(&*tokens)
            .position(|(own, written)| *own == word && written.to_string() == token.to_string());
        WordId::new(known.unwrap_or_else(|| {
            words.push(word);
            tokens.push(token);
            words.len() - 1
        }))
    }

    pub fn callee_id(&mut self, callee: Callee) -> CalleeId {
        let same_path = |a, b| text::<&syn::Path>(a).whole == text::<&syn::Path>(b).whole;
        let known = self
            .syntax
            .callees
            .iter()
            .position(|own| match (own, &callee) {
                (Callee::Function(own), Callee::Function(path)) => same_path(own, path),
                (Callee::Associated(own, name), Callee::Associated(owner, other)) => {
                    name == other && same_path(own, owner)
                }
                (Callee::Method(name, own, _), Callee::Method(other, receiver, _)) => {
                    name == other && own == receiver
                }
                (Callee::Function(_) | Callee::Associated(..) | Callee::Method(..), _) => false,
            });
        CalleeId::new(known.unwrap_or_else(|| {
            self.syntax.callees.push(callee);
            self.definition.callees.push(None);
            self.syntax.callees.len() - 1
        }))
    }
}

/// Equal for the tokens of one macro expansion. Stable Rust compares spans only through their text.
fn hygiene(span: Span) -> String {
    format!("{:?}", span.located_at(Span::call_site()))
}
