//! What the interpreter tells of a cost while it evaluates it.

use crate::{Amount, Definition, LevelId, Model, Node, NumberKind};

/// Keeps account of a cost, which is evaluated from the inside out.
///
/// Its entries lie on a stack. Those of the cost that was evaluated last are on top, from a *mark*,
/// so a loop multiplies them and a maximum drops them in place. `()` keeps no account.
pub trait Ledger {
    /// Tells apart the places from which a model is called.
    type Scope: Copy;

    /// The form of a model's cost that it keeps account of.
    fn root<'m>(&self, model: &'m Definition) -> &'m Node {
        &model.cost
    }

    /// The top of the stack.
    fn mark(&self) -> usize;

    /// A level calls a model. This gives the scope of that model's levels.
    fn call(&mut self, scope: Self::Scope, level: LevelId, callee: &Model) -> Self::Scope;

    /// A block or a loop is entered this often, and runs this many trips.
    fn enter(&mut self, scope: Self::Scope, level: LevelId, entries: u64, trips: u64);

    /// A site is paid once.
    fn site(&mut self, scope: Self::Scope, level: LevelId, amount: Amount);

    /// The entries from a mark on are multiplied.
    fn scale(&mut self, mark: usize, scale: Scale, factor: u64);

    /// The entries from the first mark to the second compete with those after it. The two cost these
    /// amounts. Of equal ones the first wins.
    fn compete(&mut self, marks: [usize; 2], amounts: [Amount; 2]);

    /// The entries of some samples, which start at these marks, stand for a whole series.
    fn series(&mut self, marks: &[usize], series: Series);

    /// One more trip of a loop has been added to the entries from a mark on. They may be merged now.
    fn trip(&mut self, mark: usize);
}

/// Why a cost is multiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// It runs that many times.
    Times,
    /// It runs once, that many times slower.
    Barrel,
}

/// The sum of a polynomial, by `runtime::Samples` or `runtime::FloatSamples`.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    /// The first index.
    pub start: u64,
    /// One more than the last.
    pub end: u64,
    /// The most that its degree is.
    pub degree: usize,
    /// Which of the two picked its samples.
    pub kind: NumberKind,
}

impl Ledger for () {
    type Scope = ();

    fn mark(&self) -> usize {
        0
    }

    fn call(&mut self, (): (), _: LevelId, _: &Model) {}

    fn enter(&mut self, (): (), _: LevelId, _: u64, _: u64) {}

    fn site(&mut self, (): (), _: LevelId, _: Amount) {}

    fn scale(&mut self, _: usize, _: Scale, _: u64) {}

    fn compete(&mut self, _: [usize; 2], _: [Amount; 2]) {}

    fn series(&mut self, _: &[usize], _: Series) {}

    fn trip(&mut self, _: usize) {}
}
