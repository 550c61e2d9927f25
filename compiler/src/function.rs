//! A function between the stages: its definition, and the Rust syntax that goes with that.

use cyclecast_ir::{Definition, LevelId, Node, Op, SpanId, Var, Variable};
use proc_macro2::{Span, TokenStream, TokenTree};
use std::collections::HashMap;
use syn::{Abi, Attribute, Expr, Generics, Ident, Item, Path, Type, Visibility};

pub struct Function {
    /// Until it is lowered, its `cost` is the body as parsed, and it has no `estimator`.
    pub definition: Definition,
    pub signature: Signature,
    pub syntax: Syntax,
}

/// The head of a model, a helper or an opaque function.
pub struct Signature {
    /// The path of the `cyclecast` crate.
    pub krate: Path,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub constness: Option<syn::token::Const>,
    pub abi: Option<Abi>,
    pub name: Ident,
    pub generics: Generics,
    /// A method's `self` is the first, as a reference.
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    pub owner: Option<Owner>,
    /// The least and greatest result that an opaque function declares.
    pub bounds: Option<(Expr, Expr)>,
}

pub struct Parameter {
    pub name: Ident,
    pub ty: Type,
}

/// The `impl` block that a helper is in.
pub struct Owner {
    pub ty: Type,
    pub generics: Generics,
    /// The function's head as its author wrote it.
    pub head: syn::Signature,
}

impl Signature {
    /// Whether it returns a `u64`, as a model does whose costs are whole.
    pub fn counts_integers(&self) -> bool {
        matches!(&self.returns, Type::Path(ty) if ty.path.is_ident("u64"))
    }

    pub fn receiver(&self) -> Option<&syn::Receiver> {
        self.owner.as_ref()?.head.receiver()
    }
}

/// The side table. Each list runs beside the definition's of the same name, or is indexed by the id
/// of that name.
#[derive(Default)]
pub struct Syntax {
    pub spans: Vec<Span>,
    pub types: Vec<Type>,
    /// The types that `let`s declare. Only the loader looks at them.
    pub annotations: Vec<Type>,
    /// A path, or what else only rustc can evaluate: `cfg!(..)` or `size_of::<T>()`.
    pub constants: Vec<Expr>,
    pub callees: Vec<Callee>,
    pub words: Vec<TokenTree>,
    /// The patterns of a `match` or a `let` without their bindings, each as `pattern => (),`.
    pub arms: Vec<TokenStream>,
    pub levels: Vec<LevelSyntax>,
    /// The `const` and `use` items of the body.
    pub items: Vec<Item>,
    /// The names that a `let` binds and nothing uses.
    pub unused: Vec<Ident>,
    /// What each variable is bound to, if the function calls a method.
    pub bindings: HashMap<Var, Node>,
}

pub enum Callee {
    /// A free function.
    Function(Path),
    /// A helper in an `impl` block that takes no `self`, and its type.
    Associated(Path, Ident),
    /// A helper that does, the receiver whose type says which, and how many other arguments it is given.
    Method(Ident, Node, usize),
}

impl Callee {
    /// The path of a free function.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Function(path) => Some(path),
            Self::Associated(..) | Self::Method(..) => None,
        }
    }
}

pub struct LevelSyntax {
    pub span: Span,
    /// Each `#[barrel]` on it.
    pub barrels: Vec<TokenStream>,
    /// Whether a cost, a `require!` or an assignment stands inside it, or a mistake that may have been one.
    pub is_busy: bool,
}

impl Syntax {
    pub fn span(&self, span: SpanId) -> Option<Span> {
        self.spans.get(span.index().checked_sub(1)?).copied()
    }
}

impl Function {
    /// A level and those around it, from the inside out, without the model itself.
    pub fn ancestry(&self, level: LevelId) -> impl Iterator<Item = &LevelSyntax> {
        std::iter::successors(Some(level), |id| {
            Some(self.definition.levels[id.index()].parent)
        })
        .take_while(|id| id.index() != 0)
        .map(|id| &self.syntax.levels[id.index()])
    }
}

/// A new variable. Its name shows in exported code.
pub fn fresh(variables: &mut Vec<Variable>, name: &str) -> Var {
    variables.push(Variable {
        name: name.to_owned(),
        ..Variable::default()
    });
    Var::new(variables.len() - 1)
}

/// Bindings that wait for the expression that they will surround.
#[derive(Clone, Default)]
pub struct Lets(pub Vec<(Op, Node)>);

impl Lets {
    pub fn bind(&mut self, var: Var, value: Node) {
        self.0.push((Op::Let(var), value));
    }

    /// Evaluates a node for its checks and assignments.
    pub fn check(&mut self, node: Node) {
        self.bind(Var::DISCARD, node);
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Gives an atom with the node's value, binding it to a variable of this name if it is none.
    pub fn atom(&mut self, node: Node, variables: &mut Vec<Variable>, name: &str) -> Node {
        if node.is_atom() {
            return node;
        }
        let (var, span) = (fresh(variables, name), node.span.0);
        self.bind(var, node);
        Node::from(var).at(span)
    }

    pub fn around(self, body: Node) -> Node {
        self.0
            .into_iter()
            .rfold(body, |body, (op, value)| op.of([value, body]))
    }
}
