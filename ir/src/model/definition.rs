//! A function's cost or value, and the tables that it refers to.

use super::{CalleeId, FaultId, LevelId, Member, Model, Node, NumberKind, Opaque, TypeId};
use crate::{ErrorKind, Type, Value};
use serde::{Deserialize, Serialize};

/// A model, a helper or an opaque function. A [`Model`] dereferences to one that is linked.
///
/// [`levels`](Self::levels) is the loop nest as its author wrote it, for reports. The expressions
/// are what that was lowered to, closed forms included.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    /// The function's name.
    pub name: String,
    /// The type whose `impl` block it is in.
    pub owner: Option<String>,
    /// Its doc comment.
    pub docs: String,
    /// Which of the three it is.
    pub role: Role,
    /// What a model counts, such as `cycles`.
    pub unit: String,
    /// Whether it is a `const fn`.
    pub is_const: bool,
    /// Whether it has `#[inline(always)]`.
    pub is_always_inlined: bool,
    /// Its file, as `file!()` or the loader gives it.
    #[serde(skip)]
    pub file: String,
    /// The text of its body, from brace to brace. It is empty if another macro wrote the model.
    pub source: String,
    /// The line that [`source`](Self::source) starts on.
    pub source_line: u32,
    /// Its parameters. Parameter `n` is variable `n`, and has type `n`.
    pub parameters: Vec<Parameter>,
    /// The type that it returns.
    pub returns: TypeId,
    /// Its loops, blocks, sites and calls, in source order. The first is the function itself.
    pub levels: Vec<Level>,
    /// Every way in which it can fail. The first is [`FaultId::TOTAL`].
    pub faults: Vec<Fault>,
    /// Its parameters, `let`s and indices, and those that the compiler added.
    pub variables: Vec<Variable>,
    /// The types that it names.
    #[serde(skip)]
    pub types: Vec<Type>,
    /// The constants and variants that it names.
    pub constants: Vec<NamedConstant>,
    /// What it calls. A method in code that can never run may stay unknown.
    #[serde(skip)]
    pub callees: Vec<Option<Model>>,
    /// Where the numbers that its costs are made of are written.
    pub places: Vec<Site>,
    /// The names of the fields that it uses, and its strings.
    pub words: Vec<String>,
    /// Its struct literals.
    pub records: Vec<Record>,
    /// Its cost, with the marks that say which level each part belongs to. Of a helper, its value.
    pub cost: Node,
    /// The same without those marks, and with fixed work lifted out of its loops. This is what the
    /// Rust function computes, step for step.
    pub estimator: Node,
    /// The same as [`cost`](Self::cost), if a closed form in that rests on which of two costs is
    /// greater. Here such loops run, so it stays true when the amounts of its sites change.
    pub undecided: Option<Node>,
    /// The same as [`cost`](Self::cost) with its loops left as loops, if that may read better.
    pub nest: Option<Node>,
    /// How to call an opaque function. A loaded one has no way.
    #[serde(skip)]
    pub opaque: Option<Opaque>,
}

impl Definition {
    /// The first paragraph of the docs.
    pub fn summary(&self) -> &str {
        self.docs.split("\n\n").next().unwrap_or_default()
    }

    /// What a call in it calls.
    ///
    /// # Panics
    ///
    /// If it is not linked.
    #[inline]
    pub fn callee(&self, callee: CalleeId) -> &Model {
        self.callees[callee.index()]
            .as_ref()
            .expect("linking has found each callee")
    }

    /// The type that it returns.
    pub fn return_type(&self) -> &Type {
        &self.types[self.returns.index()]
    }

    /// The kind of a model's cost.
    #[inline]
    pub fn kind(&self) -> NumberKind {
        match self.return_type() {
            Type::Float => NumberKind::Float,
            _ => NumberKind::Integer,
        }
    }

    /// The bytes that a macro writes it as. They leave out what linking supplies.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a definition is plain data")
    }
}

/// The attribute on a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// `#[model]`: it has a cost.
    Model,
    /// `#[helper]`: the same language, with a value and no cost.
    Helper,
    /// `#[opaque]`: plain Rust that models call but cannot see into.
    Opaque,
}

/// A parameter of a function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(skip)]
    pub ty: Type,
    /// What a calling model reports if its number does not fit the type.
    pub fault: FaultId,
    /// How the result of an opaque function moves as this argument grows.
    pub trend: Trend,
}

/// How a result moves as one number grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trend {
    /// Nothing is known.
    Unknown,
    /// It never falls.
    Increasing,
    /// It never rises.
    Decreasing,
}

/// A parameter, a `let` or an index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variable {
    /// The user's name for it. One that the compiler added may have a word for what it holds.
    pub name: String,
    /// Its type inside the model.
    #[serde(skip)]
    pub ty: Type,
    /// Whether it is a divisor that is likely to be small, as a number of workers is.
    #[serde(skip)]
    pub is_few: bool,
}

/// A constant or a variant that a function names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedConstant {
    /// Its path, as it is written.
    pub name: String,
    /// Its type.
    #[serde(skip)]
    pub ty: Type,
    /// Its value.
    #[serde(skip, default = "unlinked")]
    pub value: Value,
}

impl NamedConstant {
    /// One that is not linked yet.
    pub fn new(name: String) -> Self {
        Self {
            name,
            ty: Type::U64,
            value: unlinked(),
        }
    }
}

fn unlinked() -> Value {
    Value::Number(0)
}

/// A struct literal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// Its type.
    pub ty: TypeId,
    /// The fields that it names, each with what a number that does not fit there reports.
    pub fields: Vec<(Member, FaultId)>,
}

/// One way in which a function can fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// What goes wrong.
    pub kind: ErrorKind,
    /// The line of the check.
    pub line: u32,
    /// The text of the `require!`, or the expression at fault and what it did.
    pub reason: String,
    /// Where the reason has a `{name}`, which reports replace by its value.
    pub holes: Vec<Hole>,
}

/// A `{name}` in the reason of a [`Fault`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hole {
    /// Its bytes.
    pub at: std::ops::Range<usize>,
    /// The decimals that `{name:.2}` asks for.
    pub decimals: Option<u8>,
}

/// A line of a breakdown: the model, or a loop, block, site or call in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Level {
    /// Which of those it is.
    pub kind: LevelKind,
    /// Its `'name:`, the name of a site, or else its source text.
    pub name: String,
    /// Its `#[label]` in a trace.
    pub label: Option<String>,
    /// The level around it. The model is its own parent.
    pub parent: LevelId,
    /// Its line in the model's file.
    pub line: u32,
    /// Whether it has `#[barrel]`.
    pub barrel: bool,
    /// Whether it has `#[parallel]`.
    pub parallel: bool,
}

/// The kinds of [`Level`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LevelKind {
    /// The model itself.
    Model,
    /// A block with a name or an attribute.
    Block,
    /// A `for` or a `while`.
    Loop(Form),
    /// A `cost!`.
    Site(Site),
    /// A statement that adds another model's cost.
    Call(CalleeId),
}

/// How a loop is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// In closed form: no loop runs.
    Closed,
    /// Each share of a `#[split]` in closed form, and the shares one by one.
    Shares,
    /// By visiting the items of a list.
    List,
    /// Trip by trip, because the body uses the index in a way that has no closed form.
    Open,
    /// Trip by trip, because it carries state from one to the next.
    Carried,
}

/// Where the amount of a `cost!`, or a part of one, is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// It as source text.
    pub text: String,
    /// Its number, if it is a plain integer.
    pub literal: Option<u64>,
    /// The line and column of its first character. Lines count from 1, and columns from 0.
    pub start: (u32, u32),
    /// The line and column just past its last character.
    pub end: (u32, u32),
}
