//! A model as static data: what `name::MODEL` holds.
//!
//! The description has two parts. [`Model::levels`] is the loop nest as its author wrote it, for
//! reports. [`Model::cost`] is the expression that the macro lowered the nest to, closed forms
//! included. The estimator is compiled from that same expression.

mod expr;
mod types;

pub use cyclecast_ir::{
    Binary, FloatBinary, FloatInterval, FloatTest, FloatUnary, Interval, Unary, to_integer,
};
pub use expr::{Callee, Combine, Expr, FaultId, LevelId, Local, MAX_DEGREE, MAX_TRIPS, Range};
pub use types::{Field, Type, Variant};

pub use crate::error::Fault;
use core::fmt;

/// A loop nest with its costs.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// /// Copies words.
/// #[cyclecast::model]
/// const fn copy(words: u32) -> u64 {
///     'word: for _ in 0..words {
///         cost!(2, "load and store");
///     }
/// }
///
/// let names = copy::MODEL.levels.iter().map(|level| level.name);
/// assert!(names.eq(["copy", "word", "load and store"]));
/// assert_eq!(copy::MODEL.summary(), "Copies words.");
/// ```
#[derive(Debug)]
pub struct Model {
    /// The function's name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// What it counts.
    pub unit: Unit,
    /// Its file, as `file!()` gives it.
    pub file: &'static str,
    /// The text of its body, from brace to brace. It is empty if another macro wrote the model.
    pub source: &'static str,
    /// The line that [`source`](Self::source) starts on.
    pub source_line: u32,
    /// Its parameters. Parameter `n` is [`Local`] `n`.
    pub parameters: &'static [Parameter],
    /// Its loops, blocks, sites and calls, in source order. The first is the model itself.
    pub levels: &'static [Level],
    /// Every way in which it can fail. The first is that the total overflows.
    pub faults: &'static [Fault],
    /// How many [`Local`]s the expression uses.
    pub locals: usize,
    /// Its cost.
    pub cost: &'static Expr,
    /// The same, if a closed form in it rests on which side of a `#[parallel]` is dearer at which
    /// trip. Here such loops run, so it stays true when the amounts of its sites change.
    pub undecided: Option<&'static Expr>,
}

impl Model {
    /// The first paragraph of the docs.
    pub fn summary(&self) -> &'static str {
        self.docs.split("\n\n").next().unwrap_or_default()
    }
}

/// What a model counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Clock cycles.
    Cycles,
    /// Floating-point operations.
    Flops,
    /// Bytes.
    Bytes,
    /// Tiles that are in use.
    Tiles,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cycles => "cycles",
            Self::Flops => "flops",
            Self::Bytes => "bytes",
            Self::Tiles => "tiles",
        })
    }
}

/// A parameter of a model.
#[derive(Debug)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub ty: &'static Type,
    /// What a calling model reports if its number does not fit the type.
    pub fault: FaultId,
}

/// A line of a breakdown: the model, or a loop, block, site or call in it.
#[derive(Debug)]
pub struct Level {
    /// Which of those it is.
    pub kind: LevelKind,
    /// Its `'name:`, the name of a site, or else its source text.
    pub name: &'static str,
    /// Its `#[label]` in a trace.
    pub label: Option<&'static str>,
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
#[derive(Debug)]
pub enum LevelKind {
    /// The model itself.
    Model,
    /// A block with a name or an attribute.
    Block,
    /// A `for` loop.
    Loop(Form),
    /// A `cost!`.
    Site(Site),
    /// A statement that adds another model's cost.
    Call(&'static Model),
}

/// How a loop is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// In closed form: no loop runs.
    Closed,
    /// By visiting the items of a list.
    List,
    /// Trip by trip, because the body uses the index in a way that has no closed form.
    Open,
}

/// Where the amount of a `cost!` is written.
#[derive(Debug)]
pub struct Site {
    /// The amount as source text.
    pub text: &'static str,
    /// The amount, if it is a plain number.
    pub literal: Option<u64>,
    /// The line and column of its first character. Lines count from 1, and columns from 0.
    pub start: (u32, u32),
    /// The line and column just past its last character.
    pub end: (u32, u32),
}

/// An `#[opaque]` function: plain Rust that models call but cannot see into.
#[derive(Debug)]
pub struct Opaque {
    /// The function's name.
    pub name: &'static str,
    /// What it returns.
    pub returns: &'static Type,
    /// The least and greatest result, if it declares `bounds`. Every call checks them.
    pub bounds: Option<(u64, u64)>,
    /// For each parameter, how the result moves as that argument grows.
    pub trends: &'static [Trend],
    #[doc(hidden)]
    pub bridge: crate::runtime::Bridge,
}

#[cfg(feature = "alloc")]
impl Opaque {
    /// Calls the function. It gives `None` if the values do not have its parameters' types.
    pub fn call(&self, arguments: &[crate::Value]) -> Option<Result<crate::Value, crate::Error>> {
        (self.bridge)(arguments, &crate::runtime::Arena::new())
    }
}

/// How the result of an [`Opaque`] function moves as one argument grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// Nothing is declared.
    Unknown,
    /// It never falls.
    Increasing,
    /// It never rises.
    Decreasing,
}
